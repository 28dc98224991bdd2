//! A check in words.

use std::fmt;

use super::{Check, Collision, Fault, Finding, Kind, Measured};
use crate::motion::{FootMotion, WheelMotion};
use crate::wording::{Style, count, fixed, length, percent, seconds};

/// Text lists this many plants of a foot, and this many collisions that are no fault. JSON has them all.
const MOST_PLANTS: usize = 24;
const MOST_COLLISIONS: usize = 12;

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Measured { clip, actor, travel, in_place, feet, wheels } in &self.actors {
            let (clip, actor) = (Style::Text.name(clip), Style::Text.name(actor));
            let place = if *in_place { ", in place" } else { "" };
            writeln!(f, "clip {clip}: {actor} travels {}{place}", length(*travel))?;
            feet.iter().map(foot).chain(wheels.iter().map(wheel)).try_for_each(|line| writeln!(f, "  {line}"))?;
        }
        let allowed: Vec<&Collision> = self.collisions.iter().filter(|collision| !collision.forbidden).collect();
        allowed.iter().take(MOST_COLLISIONS).try_for_each(|it| writeln!(f, "note: {}", collision(it)))?;
        if allowed.len() > MOST_COLLISIONS {
            writeln!(f, "note: {} in all; `avoid` keeps actors apart", count(allowed.len(), "collision"))?;
        }
        self.faults.iter().try_for_each(|fault| writeln!(f, "fault: {}", fault.sentence(Style::Text)))
    }
}

fn collision(Collision { clip, actor, other, time, depth, .. }: &Collision) -> String {
    let [clip, actor] = [clip, actor].map(|name| Style::Text.name(name));
    let other = other.as_ref().map_or_else(|| "a wall".into(), |other| Style::Text.name(other));
    format!("clip {clip}: {actor} passes through {other}, {} deep at {}", length(*depth), seconds(*time))
}

fn foot(foot: &FootMotion) -> String {
    let name = Style::Text.name(&foot.name);
    let Some(between) = foot.plants.iter().map(|plant| plant.between_keys).reduce(f64::max) else {
        return format!("foot {name}: never lands");
    };
    let slides: Vec<String> = foot.plants.iter().take(MOST_PLANTS).map(|plant| fixed(plant.slide * 1e3, 1)).collect();
    let more = if foot.plants.len() > MOST_PLANTS { " ..." } else { "" };
    let (plants, slides) = (count(foot.plants.len(), "plant"), slides.join(" "));
    let [between, sink] = [between, foot.sink.value].map(|metres| fixed(metres * 1e3, 1));
    format!("foot {name}: {plants}, slide {slides}{more} mm, between keys {between} mm, sink {sink} mm")
}

fn wheel(wheel: &WheelMotion) -> String {
    let [slip, sink] = [wheel.slip, wheel.sink.value].map(|metres| fixed(metres * 1e3, 1));
    format!("wheel {}: slip {slip} mm in {}, sink {sink} mm", Style::Text.name(&wheel.name), length(wheel.distance))
}

impl Fault {
    pub(crate) fn sentence(&self, style: Style) -> String {
        let Finding { kind, node, time, value, limit, count: times } = &self.finding;
        let unit: fn(f64) -> String = match kind {
            Kind::Slip | Kind::OverExtension | Kind::Volume => percent,
            Kind::Toppled => |radians| format!("{} degrees", fixed(radians.to_degrees(), 0)),
            _ => length,
        };
        let (name, value, time) = (style.name(node), unit(*value), seconds(*time));
        let what = match kind {
            Kind::Slide => format!("{name} slides {value} in its plant at {time}"),
            Kind::SlideBetweenKeys => format!("{name} slides {value} between keys in its plant at {time}"),
            Kind::Sink => format!("{name} sinks {value} into the ground at {time}"),
            Kind::Slip => format!("{name} slips {value} of its distance, most at {time}"),
            Kind::Pop => format!("{name} pops by {value} at {time}"),
            Kind::OverExtension => format!("the leg of {name} is over-extended by {value} at {time}"),
            Kind::Float => format!("{name} floats {value} above the ground at {time}"),
            Kind::Torn => format!("{name} is torn {value} from its place at {time}"),
            Kind::Toppled => format!("{name} is toppled by {value} at {time}"),
            Kind::Seam => format!("{name} ends {value} from where the loop begins, at {time}"),
            Kind::Volume => format!("the volume of {name} drifts by {value} at {time}"),
            Kind::Collision => format!("it passes through {name}, {value} deep at {time}"),
            Kind::ThroughWall => format!("{name} passes through a wall, {value} deep at {time}"),
        };
        let actor = if *node == self.actor { String::new() } else { format!(", actor {}", style.name(&self.actor)) };
        let repeats = if *times > 1 { format!("; the worst of {times}") } else { String::new() };
        format!("clip {}{actor}: {what} (limit {}{repeats})", style.name(&self.clip), unit(*limit))
    }
}
