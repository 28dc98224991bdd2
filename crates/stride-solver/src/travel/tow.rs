//! The way of an axle that is towed: a tractrix.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3, Vec3Swizzles};
use stride_motion::travel::{Spot, Travel};

/// A loop is driven beforehand for this many lengths of the drawbar, but no more than these frames, to find the angle
/// that the trailer keeps.
const SETTLING: f64 = 16.0;
const MOST_SETTLING: f64 = 20_000.0;
/// A tug that is less than this behind the farthest that it has been, in metres, is not going over its own track.
const NO_RETREAT: f64 = 1e-6;

/// The travel of a point that cannot slide sideways, and from which a hitch at these places is at `drawbar`.
///
/// A trailer that is pushed folds up at the least error, which a driver would steer out. So the angles are worked out
/// as if it were pulled from the hindmost place that the tug reaches, and it goes back through them as the tug does.
pub(crate) fn towed(tug: &Travel, hitches: &[DVec3], drawbar: DVec3) -> Travel {
    let (spots, gaps) = (&tug.frames, tug.frames.len() - 1);
    let mut along = vec![0.0];
    for [from, to] in spots.array_windows() {
        let ahead = DQuat::from_rotation_y(from.heading.midpoint(to.heading)) * DVec3::Z;
        along.push(along[along.len() - 1] + (to.position - from.position).dot(ahead));
    }
    let hindmost = (0..=gaps).min_by(|&a, &b| along[a].total_cmp(&along[b])).unwrap_or(0);
    // Each angle is from the tug's heading.
    let pull = |angle: f64, from: usize, to: usize| {
        let (step, heading) = ((hitches[to] - hitches[from]).xz(), spots[from].heading + angle);
        let off = (heading - libm::atan2(step.x, step.y) + PI).rem_euclid(TAU) - PI;
        let left = 2.0 * libm::atan(libm::tan(off / 2.0) * libm::exp(-step.length() / drawbar.z));
        heading + left - off - spots[to].heading
    };
    let sweep = |first: f64, frames: &mut dyn Iterator<Item = usize>, angles: &mut [f64]| {
        let (mut before, mut known) = (hindmost, vec![(along[hindmost], first)]);
        angles[hindmost] = first;
        for frame in frames {
            let (farthest, _) = known[known.len() - 1];
            angles[frame] = if along[frame] < farthest - NO_RETREAT {
                let next = known.partition_point(|known| known.0 < along[frame]).max(1);
                let ((from, was), (to, will_be)) = (known[next - 1], known[next]);
                was + (will_be - was) * (along[frame] - from) / (to - from).max(f64::MIN_POSITIVE)
            } else {
                let angle = pull(angles[before], before, frame);
                known.push((along[frame].max(farthest), angle));
                angle
            };
            before = frame;
        }
    };
    let mut angles = vec![0.0; gaps + 1];
    let mut drive = |first: f64| {
        sweep(first, &mut (hindmost + 1..=gaps), &mut angles);
        sweep(first, &mut (0..hindmost).rev(), &mut angles);
        angles[if along[gaps] < 0.0 { 0 } else { gaps }]
    };
    let is_lap = tug.looping && along[gaps].abs() > NO_RETREAT;
    let laps =
        if is_lap { (SETTLING * drawbar.z / along[gaps].abs()).min(MOST_SETTLING / gaps as f64).ceil() } else { 0.0 };
    (0..=laps as usize).fold(0.0, |first, _| drive(first));

    let mut frames: Vec<Spot> = Vec::with_capacity(gaps + 1);
    for ((spot, angle), hitch) in spots.iter().zip(angles).zip(hitches) {
        let heading = spot.heading + angle;
        let position = (hitch - DQuat::from_rotation_y(heading) * drawbar).with_y(spot.position.y);
        frames.push(frames.last().map_or(Spot { distance: 0.0, position, heading }, |last| {
            let moved = (position - last.position).dot(last.rotation() * DVec3::Z);
            // In space it climbs toward its tug as it turns toward it. On the ground it is set down later.
            let gained = moved.abs() / (moved.abs() + position.distance(spot.position)).max(f64::MIN_POSITIVE);
            let height = last.position.y + (position.y - last.position.y) * gained;
            Spot { distance: last.distance + moved, position: position.with_y(height), heading }
        }));
    }
    Travel { frames, ..*tug }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The radius of the axle at each frame, behind a hitch that is this far round a circle of 5m.
    fn radii(looping: bool, distances: impl Iterator<Item = f64>) -> Vec<f64> {
        let spot = |distance: f64| {
            let position = DQuat::from_rotation_y(distance / 5.0) * DVec3::NEG_X * 5.0;
            Spot { distance, position, heading: distance / 5.0 }
        };
        let tug = Travel { fps: 30.0, looping, grounded: true, frames: distances.map(spot).collect() };
        let hitches: Vec<DVec3> = tug.frames.iter().map(|spot| spot.position).collect();
        towed(&tug, &hitches, DVec3::Z * 3.0).frames.iter().map(|spot| spot.position.length()).collect()
    }

    #[test]
    fn it_settles_on_the_circle_that_its_drawbar_touches_and_a_loop_begins_there() {
        let distances = || (0..=500).map(|frame| f64::from(frame) / 10.0);
        assert!((radii(false, distances())[500] - 4.0).abs() < 1e-3);
        assert!(radii(true, distances().take(20)).iter().all(|radius| (radius - 4.0).abs() < 1e-3));
    }

    #[test]
    fn it_is_pushed_back_along_its_own_track_however_far() {
        let there_and_back = radii(false, (-900..=900).map(|frame: i32| 90.0 - f64::from(frame.abs()) / 10.0));
        assert!(there_and_back.iter().zip(there_and_back.iter().rev()).all(|(a, b)| (a - b).abs() < 1e-6));
        let only_back = radii(false, (0..=900).map(|frame| -f64::from(frame) / 10.0));
        assert!((only_back[0] - 4.0).abs() < 1e-3 && (only_back[900] - libm::hypot(5.0, 3.0)).abs() < 1e-9);
    }
}
