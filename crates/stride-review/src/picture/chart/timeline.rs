//! One actor against time: which feet are down, its speed, and the heights of its body and feet.

use super::plan::{describe, number};
use super::svg::{INK, PANEL, RULE, Svg, Text};
use super::{Charted, LEFT, RIGHT, foot_color};
use crate::motion::ActorMotion;
use crate::picture::film::round_length;
use crate::wording::{fixed, length};

const FOOT_HEIGHT: f64 = 16.0;
const LETTER_WIDTH: f64 = 5.6;
const GRAPH_HEIGHT: f64 = 80.0;
const SPACING: f64 = 14.0;

/// A quantity that is drawn as curves.
struct Graph {
    title: &'static str,
    unit: &'static str,
    /// Whether its axis takes in zero, however far the values are from it.
    from_zero: bool,
    curves: fn(&Charted, &ActorMotion) -> Vec<Series>,
}

/// A value for each time, and a colour.
type Series = (Vec<f64>, &'static str);

const GRAPHS: [Graph; 3] = [
    Graph {
        title: "speed",
        unit: "m/s",
        from_zero: true,
        curves: |version, actor| vec![(actor.speeds(&version.motion.times), INK)],
    },
    Graph {
        title: "body height",
        unit: "m",
        from_zero: false,
        curves: |_, actor| vec![(actor.body_heights.clone(), INK)],
    },
    Graph {
        title: "foot height",
        unit: "m",
        from_zero: true,
        curves: |_, actor| {
            actor.feet.iter().enumerate().map(|(index, foot)| (foot.heights.clone(), foot_color(index))).collect()
        },
    },
];

/// Draws an actor of `own` from `top` down, on axes that suit it in `all`. Gives the lowest row used.
pub(super) fn draw(svg: &mut Svg, mut top: f64, actor: &ActorMotion, own: &Charted, all: &[&Charted]) -> f64 {
    svg.text([24.0, top + 14.0], Text::Heading, &format!("{} travels {}", actor.name, length(actor.distance())));
    top += 26.0;
    if !actor.feet.is_empty() {
        top = gait(svg, top, actor, own) + SPACING;
    }
    for graph in &GRAPHS {
        let curves = (graph.curves)(own, actor);
        if !curves.is_empty() {
            graph.draw(svg, top, own, curves, &graph.axis(&actor.name, all));
            top += GRAPH_HEIGHT + SPACING;
        }
    }
    let ticks = Ticks::within(own.from, own.to, 12.0);
    for time in ticks.values() {
        svg.text([own.column(time), top], Text::Middle, &format!("{} s", ticks.label(time)));
    }
    top
}

fn gait(svg: &mut Svg, top: f64, actor: &ActorMotion, own: &Charted) -> f64 {
    let height = actor.feet.len() as f64 * FOOT_HEIGHT;
    panel(svg, top, height, own);
    for (index, foot) in actor.feet.iter().enumerate() {
        let row = top + index as f64 * FOOT_HEIGHT;
        svg.text([LEFT - 10.0, row + 12.0], Text::End, &tail(&foot.name));
        for plant in own.plants(foot) {
            let (start, end) = (own.column(plant.start), own.column(plant.end));
            let size = [(end - start).max(1.0), FOOT_HEIGHT - 4.0];
            svg.rectangle([start, row + 2.0], size, foot_color(index), &describe(foot, plant));
            // The time is one to give a `footstep`. A narrow plant has room only for its number, or for neither.
            let (number, time) = (number(foot, plant), fixed(plant.start.midpoint(plant.end), 1));
            let fits = |label: &String| label.chars().count() as f64 * LETTER_WIDTH < end - start;
            if let Some(label) = [format!("{number}: {time} s"), number.to_string()].iter().find(|label| fits(label)) {
                svg.text([start.midpoint(end), row + 12.0], Text::Tag, label);
            }
        }
    }
    top + height
}

/// As much of a name as fits the margin. Its end is kept, since rigs put their namespaces first.
fn tail(name: &str) -> String {
    const FITS: usize = 17;
    match name.chars().count().checked_sub(FITS) {
        Some(excess @ 2..) => format!("…{}", name.chars().skip(excess).collect::<String>()),
        _ => name.into(),
    }
}

fn panel(svg: &mut Svg, top: f64, height: f64, own: &Charted) {
    svg.rectangle([LEFT, top], [RIGHT - LEFT, height], PANEL, "");
    for column in Ticks::within(own.from, own.to, 12.0).values().map(|time| own.column(time)) {
        svg.line([[column, top], [column, top + height]], 1.0, RULE);
    }
}

impl Charted {
    fn column(&self, time: f64) -> f64 {
        LEFT + (RIGHT - LEFT) * ((time - self.from) / (self.to - self.from).max(1e-9)).clamp(0.0, 1.0)
    }
}

impl Graph {
    fn axis(&self, actor: &str, all: &[&Charted]) -> Ticks {
        let mut values: Vec<f64> = self.from_zero.then_some(0.0).into_iter().collect();
        for version in all {
            let namesakes = version.motion.actors.iter().filter(|other| other.name == actor);
            let curves = namesakes.flat_map(|actor| (self.curves)(version, actor));
            values.extend(curves.flat_map(|(curve, _)| version.shown(curve)).map(|(_, value)| value));
        }
        values.retain(|value| value.is_finite());
        let extreme = |pick: fn(f64, f64) -> f64| values.iter().copied().reduce(pick).unwrap_or(0.0);
        Ticks::round(extreme(f64::min), extreme(f64::max))
    }

    fn draw(&self, svg: &mut Svg, top: f64, own: &Charted, curves: Vec<Series>, axis: &Ticks) {
        let row = |value: f64| top + GRAPH_HEIGHT * (axis.last - value / axis.step) / (axis.last - axis.first);
        panel(svg, top, GRAPH_HEIGHT, own);
        svg.text([24.0, top + 0.5 * GRAPH_HEIGHT - 2.0], Text::Start, self.title);
        svg.text([24.0, top + 0.5 * GRAPH_HEIGHT + 12.0], Text::Start, self.unit);
        for value in axis.values() {
            svg.line([[LEFT, row(value)], [RIGHT, row(value)]], 1.0, RULE);
            svg.text([LEFT - 6.0, row(value) + 4.0], Text::End, &axis.label(value));
        }
        for (curve, color) in curves {
            svg.line(own.shown(curve).map(|(time, value)| [own.column(time), row(value)]), 1.4, color);
        }
    }
}

/// The multiples of a round step, from `first` times it to `last` times it.
struct Ticks {
    step: f64,
    first: f64,
    last: f64,
}

impl Ticks {
    /// At most `most` steps, none outside the range.
    fn within(low: f64, high: f64, most: f64) -> Self {
        let step = round_length(2.5 * (high - low).max(1e-3) / most);
        Self { step, first: (low / step - 1e-6).ceil(), last: (high / step + 1e-6).floor() }
    }

    /// A few steps that take in the range. A value just past a tick does not add a whole step.
    fn round(low: f64, high: f64) -> Self {
        let step = round_length(0.7 * (high - low).max(0.01));
        let first = (low / step + 0.05).floor();
        Self { step, first, last: (high / step - 0.05).ceil().max(first + 1.0) }
    }

    fn values(&self) -> impl Iterator<Item = f64> + use<> {
        let Self { step, first, last } = *self;
        (0..=(last - first) as i32).map(move |tick| (first + f64::from(tick)) * step)
    }

    fn label(&self, value: f64) -> String {
        fixed(value, (-libm::log10(self.step) - 1e-6).ceil() as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(ticks: &Ticks) -> Vec<String> {
        ticks.values().map(|value| ticks.label(value)).collect()
    }

    #[test]
    fn an_axis_takes_in_its_values_in_round_steps() {
        assert_eq!(labels(&Ticks::round(-0.001, 1.4)), ["0.0", "0.5", "1.0", "1.5"]);
        assert_eq!(labels(&Ticks::round(0.87, 0.93)), ["0.86", "0.88", "0.90", "0.92", "0.94"]);
        assert_eq!(labels(&Ticks::round(0.0, 0.0)), ["0.000", "0.005"]);
    }

    #[test]
    fn times_are_ticked_only_within_the_range() {
        assert_eq!(labels(&Ticks::within(3.0, 15.0, 12.0)), ["4", "6", "8", "10", "12", "14"]);
    }
}
