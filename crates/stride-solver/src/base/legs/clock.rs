//! The clock of a gait: a phase for each frame, which gains 1 with each stride.

use glam::DVec3;
use stride_motion::floor::Floor;
use stride_motion::passage::Passage;
use stride_motion::signal::{blur, runs};

/// The phase from a rate in strides a second, with 0 at the shot's start.
pub(super) fn integrate(passage: &Passage, rates: &[f64]) -> Vec<f64> {
    let mut phases = vec![0.0; rates.len()];
    for frame in 1..rates.len() {
        phases[frame] = phases[frame - 1] + rates[frame - 1].midpoint(rates[frame]) / passage.fps;
    }
    let start = phases[passage.shown.start];
    phases.iter().map(|phase| phase - start).collect()
}

/// Runs the clock on while the actor stands, so that each start finds a foot about to lift, at `lift_off`.
/// `effort` is the pace as a share of an ordinary walk's.
pub(super) fn align_starts(passage: &Passage, phases: &mut [f64], effort: &[f64], lift_off: impl Fn(usize) -> f64) {
    /// Less effort than this is standing.
    const RESTING: f64 = 0.02;
    /// With a sudden start, the first foot must be on its way before the body is: by this share of a stride, if the
    /// body is at full pace within these seconds.
    const LEAD: f64 = 0.2;
    const SUDDEN: f64 = 0.1;
    /// The strides that the feet take to settle after a stop.
    const SETTLING: f64 = 1.2;
    for rest in runs(effort.iter().map(|&effort| effort < RESTING)).into_iter().filter(|rest| rest.end < effort.len()) {
        let lead = LEAD * effort[(rest.end + passage.radius(SUDDEN)).min(effort.len() - 1)].min(1.0);
        let gain = (lift_off(rest.end) + lead - phases[rest.end]).rem_euclid(1.0);
        let settled = rest.clone().find(|&frame| phases[frame] > phases[rest.start] + SETTLING);
        if rest.start == 0 {
            phases.iter_mut().for_each(|phase| *phase += gain);
        } else if let Some(settled) = settled {
            for (frame, phase) in phases.iter_mut().enumerate().skip(settled) {
                *phase += gain * ((frame - settled) as f64 / (rest.end - settled) as f64).min(1.0);
            }
        }
    }
}

/// Speeds or slows the clock so that a loop holds a whole number of `period`s.
pub(super) fn fit_loop(passage: &Passage, phases: &mut [f64], period: f64) {
    let (first, last) = (passage.shown.start, passage.shown.end - 1);
    let (start, natural) = (phases[first], phases[last] - phases[first]);
    if !passage.looping || natural.abs() < 1e-9 {
        return;
    }
    let whole = (natural.abs() / period).round().max(1.0).copysign(natural) * period;
    phases[passage.shown.clone()].iter_mut().for_each(|phase| *phase = start + (*phase - start) * whole / natural);
    for frame in passage.frames().filter(|frame| !passage.shown.contains(frame)) {
        let twin = passage.as_shown(frame);
        phases[frame] = phases[twin] + whole * (frame as f64 - twin as f64) / (last - first) as f64;
    }
}

/// Has two legs take one tread to a step. A foot is placed under the point `ahead` of the top node when the
/// phase is `placing`, and the other half a stride later.
pub(super) fn lock_to_treads(floor: Floor, phases: &mut [f64], placing: f64, ahead: f64) {
    /// The strides before a flight over which the steps are fitted to it.
    const APPROACH: f64 = 2.0;
    /// A tread that passes in less of a stride than this is skipped: a runner takes the steps two at a time.
    const SKIPPED: f64 = 0.19;
    /// The change of pace from one tread to the next is spread over this, in seconds.
    const EASE: f64 = 0.15;
    // Pairs of the natural phase over a tread's middle, and the phase that it should be.
    let mut anchors: Vec<(f64, f64)> = Vec::new();
    for natural in tread_middles(floor, phases, ahead) {
        match anchors.last().copied() {
            None => anchors
                .extend([(natural - APPROACH, natural - APPROACH), (natural, placing + halves(natural - placing))]),
            Some((before, _)) if natural - before < SKIPPED => {}
            Some((before, locked)) => anchors.push((natural, locked + halves(natural - before).max(0.5))),
        }
    }
    let gain = |phase: f64| {
        let next = anchors.partition_point(|&(natural, _)| natural < phase);
        let Some(&(from, from_locked)) = anchors[..next].last() else { return 0.0 };
        let share = |to: f64| (phase - from) / (to - from);
        let onward =
            anchors.get(next).map_or(0.0, |&(to, to_locked)| (to_locked - to - from_locked + from) * share(to));
        from_locked - from + onward
    };
    let gains = blur(&phases.iter().map(|&phase| gain(phase)).collect::<Vec<_>>(), floor.passage.radius(EASE));
    phases.iter_mut().zip(gains).for_each(|(phase, gain)| *phase += gain);
}

fn halves(phase: f64) -> f64 {
    (2.0 * phase).round() / 2.0
}

/// The phases at which the middle of each tread is passed, and of one more at each end of a flight.
fn tread_middles(floor: Floor, phases: &[f64], ahead: f64) -> Vec<f64> {
    /// A tread has room for one foot and no more, in leg lengths.
    const TREAD: std::ops::Range<f64> = 0.2..0.9;
    let Floor { passage, leg_length: length, .. } = floor;
    let plan = |frame: f64| passage.carried(frame, DVec3::Z * ahead).0;
    let (mut covered, mut edges) = (vec![0.0], Vec::new());
    let mut heights = floor.heights();
    for frame in 0..phases.len() - 1 {
        let (from, to) = (plan(frame as f64), plan(frame as f64 + 1.0));
        if let Some(riser) = heights.riser(frame, from, to) {
            edges.push(covered[frame] + from.distance(to) * riser.share);
        }
        covered.push(covered[frame] + from.distance(to));
    }

    let is_tread = |pair: &[f64]| (TREAD.start * length..TREAD.end * length).contains(&(pair[1] - pair[0]));
    let mut middles = Vec::new();
    for flight in runs(edges.windows(2).map(is_tread)) {
        let edges = &edges[flight.start..=flight.end];
        let half_run = (edges[edges.len() - 1] - edges[0]) / (2 * flight.len()) as f64;
        middles.push(edges[0] - half_run);
        middles.extend(edges.windows(2).map(|pair| pair[0].midpoint(pair[1])));
        middles.push(edges[edges.len() - 1] + half_run);
    }
    let phase_at = |distance: f64| {
        let after = covered.partition_point(|&covered| covered < distance);
        let before = after.checked_sub(1).filter(|_| after < covered.len())?;
        let share = (distance - covered[before]) / (covered[after] - covered[before]);
        Some(phases[before] + (phases[after] - phases[before]) * share)
    };
    middles.into_iter().filter_map(phase_at).collect()
}
