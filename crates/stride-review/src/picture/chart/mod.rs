//! A clip's measurements as an SVG: the path from above, and then each actor's gait, speed and heights in time.

mod plan;
mod svg;
mod timeline;

use svg::{Svg, Text};

use super::film::range;
use super::stage::PictureStage;
use super::{PictureError, PictureOptions};
use crate::motion::{ActorMotion, Cast, FootMotion, MeasuredPlant, Motion};

const WIDTH: f64 = 900.0;
/// The left and right edges of every panel.
const LEFT: f64 = 130.0;
const RIGHT: f64 = WIDTH - 24.0;
/// A crowd shares the plan, but only this many of it get timelines.
const MOST_TIMELINES: usize = 4;

/// The CSS colour of an actor's foot.
pub(super) fn foot_color(foot: usize) -> &'static str {
    const COLORS: [&str; 8] = ["#2b7de9", "#f06e28", "#1a9e77", "#b455d0", "#d4a72c", "#d1245f", "#18a9c4", "#7a6652"];
    COLORS[foot % COLORS.len()]
}

/// What is charted of one version of a scene.
struct Charted {
    motion: Motion,
    from: f64,
    to: f64,
}

impl Charted {
    fn new(stage: &PictureStage, (from, to): (f64, f64)) -> Option<Self> {
        let mut motion = Motion::measure(stage.scene, &Cast::of(stage.scene), stage.clip?);
        // A node that was asked for may be part of an actor, or hold several.
        let is_shown = |actor: &ActorMotion| stage.subject.members[actor.top.index()];
        if motion.actors.iter().any(is_shown) {
            motion.actors.retain(is_shown);
        }
        Some(Self { motion, from, to })
    }

    /// Those of some values, one for each time, that are in the range shown.
    fn shown<T>(&self, values: impl IntoIterator<Item = T>) -> impl Iterator<Item = (f64, T)> {
        let range = self.from - 1e-6..=self.to + 1e-6;
        self.motion.times.iter().copied().zip(values).filter(move |(time, _)| range.contains(time))
    }

    fn plants<'a>(&self, foot: &'a FootMotion) -> impl Iterator<Item = &'a MeasuredPlant> {
        foot.plants.iter().filter(|plant| plant.end >= self.from && plant.start <= self.to)
    }
}

pub(super) fn svg(
    stage: &PictureStage,
    others: &[PictureStage],
    options: &PictureOptions,
) -> Result<Vec<u8>, PictureError> {
    let stages: Vec<&PictureStage> = others.iter().chain([stage]).collect();
    let range = range(&stages, options)?;
    let (Some(clip), Some(own)) = (stage.clip, Charted::new(stage, range)) else {
        return Err(PictureError::new("there is no clip to chart").hint("a .png shows a scene at rest"));
    };
    let others: Vec<Charted> = others.iter().filter_map(|other| Charted::new(other, range)).collect();
    let all: Vec<&Charted> = others.iter().chain([&own]).collect();

    let mut svg = Svg::default();
    svg.text([24.0, 30.0], Text::Heading, &format!("{} {:.2} to {:.2} s", clip.name, range.0, range.1));
    let mut top = plan::draw(&mut svg, 44.0, &own, &all, &stages, options);
    for actor in own.motion.actors.iter().take(MOST_TIMELINES) {
        top = timeline::draw(&mut svg, top + 16.0, actor, &own, &all);
    }
    if let Some(rest @ 1..) = own.motion.actors.len().checked_sub(MOST_TIMELINES) {
        top += 24.0;
        svg.text([24.0, top], Text::Start, &format!("and {rest} more; --actor chooses one"));
    }
    Ok(svg.finish(WIDTH, top + 16.0).into_bytes())
}
