//! Finding the best single cycle of a take.

use std::ops::Range;

use glam::DVec3;

/// The shortest and the longest cycle, in seconds: a mouse's gallop, and a slow breath.
const PERIODS: Range<f64> = 0.25..6.0;
/// The whole take is searched at about this many frames a second, and then the best part at its own.
const COARSE: f64 = 20.0;
/// Speeds count as the distance that they cover in this many seconds, so that a limb must be going the same way too.
const AHEAD: f64 = 0.1;
/// A take has come back once it is this much nearer its start than it has been, and has left again when it is this far.
const BACK: f64 = 0.45;
const AWAY: f64 = 0.7;
/// Every seam costs this much, in leg lengths, or a figure that stands and waits would make the best loop.
const ANY_SEAM: f64 = 0.01;
/// What it costs to turn by a radian in a cycle, against a seam as wide as the cycle's motion.
const COST_OF_TURNING: f64 = 0.25;
/// A frame that changes by less than this share of the take's mean is a pause. A cycle's share of those adds to its cost.
const PAUSE: f64 = 0.1;
/// What it costs to cut where the motion is twice as sharp as usual, as at a heel's strike, where any seam shows most.
const COST_OF_IMPACT: f64 = 0.3;

/// A take, as the search for a cycle sees it. It has at least one frame.
pub struct Repeats {
    /// For each frame, where the joints are from the spot under the hips, in the axes of the heading and in leg lengths.
    pub shapes: Vec<Vec<DVec3>>,
    /// For each frame, in radians, with no jumps of a whole turn.
    pub headings: Vec<f64>,
    /// Frames a second.
    pub fps: f64,
}

impl Repeats {
    /// The frames at both ends of the part that is most alike at its ends for how much happens between them, and does
    /// not repeat within itself. None if the take never comes back to a pose.
    pub fn best(&self) -> Option<Range<usize>> {
        let (last, every) = (self.shapes.len() - 1, self.frames_in(COARSE.recip()).max(1));
        let changes: Vec<f64> = (0..last).map(|frame| self.apart(frame, frame + 1)).collect();
        let (pause, mut pauses) = (PAUSE * changes.iter().sum::<f64>() / last as f64, vec![0.0]);
        changes.iter().for_each(|&change| pauses.push(pauses[pauses.len() - 1] + f64::from(change < pause)));
        let impacts: Vec<f64> = (0..=last).map(|frame| self.impact(frame, every)).collect();
        let usual = impacts.clone().select_nth_unstable_by(last / 2, f64::total_cmp).1.max(ANY_SEAM);
        let lengths = self.frames_in(PERIODS.start).max(2)..self.frames_in(PERIODS.end);

        let from = |start: usize| {
            let jolt = COST_OF_IMPACT * (impacts[start] / usual - 1.0).max(0.0);
            let (mut farthest, mut best) = (0.0_f64, None::<(f64, Range<usize>)>);
            let ends = (start + every..last).step_by(every).chain([last]).take_while(|end| end - start <= lengths.end);
            for end in ends {
                let now = self.apart(start, end);
                farthest = farthest.max(now);
                if best.is_some() && now > AWAY * farthest {
                    break;
                }
                let cost = (now + ANY_SEAM) / farthest
                    + jolt
                    + COST_OF_TURNING * (self.headings[end] - self.headings[start]).abs()
                    + (pauses[end] - pauses[start]) / (end - start) as f64;
                if end - start >= lengths.start
                    && now < BACK * farthest
                    && best.as_ref().is_none_or(|best| cost < best.0)
                {
                    best = Some((cost, start..end));
                }
            }
            best
        };
        let (_, rough) = (0..last).step_by(every).filter_map(from).min_by(|a, b| a.0.total_cmp(&b.0))?;
        let ends = rough.end.saturating_sub(every).max(rough.start + 2)..=(rough.end + every).min(last);
        Some(rough.start..ends.min_by(|&a, &b| self.apart(rough.start, a).total_cmp(&self.apart(rough.start, b)))?)
    }

    /// How unlike two frames are, in pose and in speed. `a` is the earlier.
    fn apart(&self, a: usize, b: usize) -> f64 {
        // At the take's ends, both speeds are measured on the side that there is.
        let reach = self.frames_in(AHEAD / 2.0).max(1);
        let (back, on) = (reach.min(a), reach.min(self.shapes.len() - 1 - b));
        let gap = |a: usize, b: usize| self.shapes[a].iter().zip(&self.shapes[b]).map(|(a, b)| a - b);
        let speeds = gap(a + on, b + on).zip(gap(a - back, b - back)).map(|(on, back)| (on - back).length_squared());
        ((gap(a, b).map(DVec3::length_squared).sum::<f64>() + speeds.sum::<f64>()) / self.shapes[a].len() as f64).sqrt()
    }

    /// The most that any joint's path bends at a frame, over so many frames each way.
    fn impact(&self, frame: usize, over: usize) -> f64 {
        let [before, after] = [frame.saturating_sub(over), (frame + over).min(self.shapes.len() - 1)];
        let joints = self.shapes[before].iter().zip(&self.shapes[frame]).zip(&self.shapes[after]);
        joints.map(|((a, b), c)| (a - 2.0 * b + c).length()).fold(0.0, f64::max)
    }

    fn frames_in(&self, seconds: f64) -> usize {
        (seconds * self.fps).round() as usize
    }
}
