//! How late and how far aside an actor is, and putting that into its travel.

use glam::{DVec2, DVec3, Vec3Swizzles};
use stride_motion::signal::{blur, slope, smoothstep};
use stride_motion::travel::{Spot, Travel};

use super::crowd::SMOOTHING;
use crate::Problem;
use crate::spec::Name;
use crate::travel::script::lateness;
use crate::travel::{Cue, CueKind};

/// The body turns toward the way that it really goes by at most this, in radians, and steps aside for the rest.
const MOST_VEER: f64 = 0.9;
/// Below this share of its top speed it turns less, and standing it does not turn at all.
const UNDER_WAY: f64 = 0.5;

/// What avoiding others does to one actor, at each frame.
pub(crate) struct Detour {
    /// The frame of its own travel that it has got to. It never falls.
    frames: Vec<f64>,
    /// From where that has it.
    offsets: Vec<DVec2>,
    /// Whether the scene gave up waiting for it.
    is_stuck: bool,
}

impl Detour {
    /// `record` has the delay in frames and the offset at every `tick` frames.
    pub(super) fn new(record: &[(f64, DVec2)], tick: usize, frames: usize, fps: f64, is_stuck: bool) -> Self {
        let radius = (SMOOTHING * fps).round() as usize;
        let at = |frame: usize| {
            let [from, to] = [0, 1].map(|next| record[(frame / tick + next).min(record.len() - 1)]);
            from.1.extend(from.0).lerp(to.1.extend(to.0), (frame % tick) as f64 / tick as f64)
        };
        // Mirrored through both ends, so that smoothing neither moves the start nor brakes at the end.
        let padded = |index: usize| match index.checked_sub(radius) {
            None => -at((radius - index).min(frames)),
            Some(frame) if frame > frames => 2.0 * at(frames) - at((2 * frames).saturating_sub(frame)),
            Some(frame) => at(frame),
        };
        let smooth = blur(&(0..=frames + 2 * radius).map(padded).collect::<Vec<DVec3>>(), radius);
        let smooth = &smooth[radius..=radius + frames];
        let onward = |latest: &mut f64, (frame, both): (usize, &DVec3)| {
            *latest = latest.max(frame as f64 - both.z.max(0.0));
            Some(*latest)
        };
        Self {
            frames: smooth.iter().enumerate().scan(0.0, onward).collect(),
            offsets: smooth.iter().map(|it| it.xy()).collect(),
            is_stuck,
        }
    }

    /// Delays and moves a travel of as many frames, and its cues. `name` is the actor's.
    pub(crate) fn apply(&self, travel: &mut Travel, cues: &mut [Cue], name: &Name, problems: &mut Vec<Problem>) {
        if self.is_stuck {
            let problem = Problem::warning(name.origin, "stuck", format!("'{}' never gets past the others", name.text));
            problems.push(problem.hint("give it another way or a later start, or a smaller `avoid`"));
        }
        let own: Vec<Spot> = self.frames.iter().map(|frame| travel.at(frame / travel.fps)).collect();
        let onward = slope(&own.iter().map(|spot| spot.position.xz()).collect::<Vec<_>>());
        let fastest = onward.iter().map(|step| step.length()).fold(1e-9, f64::max);
        let veer = |(onward, aside): (&DVec2, DVec2)| {
            let angle = libm::atan2(aside.perp_dot(*onward), onward.length_squared() + aside.dot(*onward).max(0.0));
            angle.clamp(-MOST_VEER, MOST_VEER) * smoothstep(onward.length() / (UNDER_WAY * fastest))
        };
        let veers: Vec<f64> = onward.iter().zip(slope(&self.offsets)).map(veer).collect();
        let veers = blur(&veers, (SMOOTHING * travel.fps) as usize);
        let moved = |((spot, offset), veer): ((Spot, &DVec2), f64)| Spot {
            position: spot.position + DVec3::new(offset.x, 0.0, offset.y),
            heading: spot.heading + veer,
            ..spot
        };
        travel.frames = own.into_iter().zip(&self.offsets).zip(veers).map(moved).collect();

        let reaches = |frame: usize| {
            let late = self.frames.partition_point(|&own| own < frame as f64 - 0.5);
            // What it has not got to by the end is as far beyond that.
            late + (frame as f64 - self.frames[self.frames.len() - 1] - 1.0).max(0.0) as usize
        };
        for cue in cues {
            let start = reaches(cue.frames.start);
            if matches!(cue.kind, CueKind::Slack) && !cue.frames.is_empty() && start < self.frames.len() {
                problems.extend(lateness(&name.text, cue.origin, (start as f64 - cue.frames.end as f64) / travel.fps));
            }
            cue.frames = start..start + cue.frames.len();
        }
    }
}
