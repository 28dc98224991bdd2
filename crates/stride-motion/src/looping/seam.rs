//! The seam between a take's last frame and its first.

use std::ops::{Add, Mul, Sub};

use glam::{DAffine3, DVec3, DVec4};
use stride_scene::{Pose, Property};

use crate::puppet::Puppet;
use crate::take::Take;
use crate::travel::Travel;
use crate::{channels, root};

/// Over how many seconds at each end a gap in pose is closed, and one in speed.
const POSE_OVER: f64 = 1.0;
const SPEED_OVER: f64 = 0.2;
/// A take whose joints all end this near where they began, in leg lengths, is meant to loop.
const CLOSED: f64 = 0.02;

/// Whether the last pose is the first, or nearly, but for where it stands and faces.
pub(crate) fn is_closed(puppet: &Puppet, take: &Take) -> bool {
    gap(puppet, take) < CLOSED
}

/// The farthest that a joint ends from where it began, in leg lengths.
pub(super) fn gap(puppet: &Puppet, take: &Take) -> f64 {
    let [first, .., last] = &take.poses[..] else { return f64::INFINITY };
    apart(&shape(puppet, first), &shape(puppet, last)) / puppet.body.scale()
}

/// Where the joints are from the spot under the pelvis, in the axes of its heading.
pub(super) fn shape(puppet: &Puppet, pose: &Pose) -> Vec<DVec3> {
    let world = pose.world(puppet.scene);
    let own = puppet.pelvis.spot(&world).matrix().inverse();
    puppet.body.joints().map(|joint| own.transform_point3(world[joint.index()].translation)).collect()
}

fn apart(a: &[DVec3], b: &[DVec3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max)
}

/// Adds a frame if going on for one brings the take nearer its first pose, as it does for a cycle that was exported
/// without its repeated frame.
pub(super) fn complete(puppet: &Puppet, take: &mut Take) {
    let [first, .., before, last] = &take.poses[..] else { return };
    let mut next = before.clone();
    next.blend(last, 2.0);
    let [first, now, then] = [first, last, &next].map(|pose| shape(puppet, pose));
    if apart(&first, &then) < 0.5 * apart(&first, &now) {
        take.poses.push(next);
    }
}

/// Does a job on a take with its even travel taken out, and puts back the travel as the job leaves it.
pub(super) fn in_place(puppet: &Puppet, take: &mut Take, job: impl FnOnce(&mut Take, &mut Travel)) {
    let (scene, pelvis) = (puppet.scene, &puppet.pelvis);
    let holder = puppet.root().filter(|&root| root::moves(root, &take.poses));
    let mut travel = root::measure_even(scene, pelvis, &take.poses, take.fps);
    let back: Vec<DAffine3> = travel.frames.iter().map(|spot| spot.matrix().inverse()).collect();
    root::carry(scene, pelvis, &mut take.poses, &back);
    job(take, &mut travel);
    match holder {
        Some(holder) => root::put_on(scene, holder, &mut take.poses, &travel),
        None => {
            root::carry(scene, pelvis, &mut take.poses, &travel.frames.iter().map(|it| it.matrix()).collect::<Vec<_>>())
        }
    }
}

/// Closes every channel of a take in place, in pose and in speed.
pub(super) fn close(puppet: &Puppet, take: &mut Take) {
    let over = [POSE_OVER, SPEED_OVER].map(|seconds| take.frames_in(seconds));
    close_channels(puppet, take, over);
}

/// Closes the gap in pose alone, for a take that was closed and is nearly so still.
pub(crate) fn spread(puppet: &Puppet, take: &mut Take) {
    in_place(puppet, take, |take, _| close_channels(puppet, take, [take.frames_in(POSE_OVER), 0]));
}

/// Each gap is closed over so many frames.
fn close_channels(puppet: &Puppet, take: &mut Take, over: [usize; 2]) {
    let nodes = puppet.skeleton.nodes();
    channels::each(&mut take.poses, nodes, |_, property, values| close_series(values, property, over));
}

fn close_series(values: &mut [DVec4], property: Property, [pose_over, speed_over]: [usize; 2]) {
    let last = values.len() - 1;
    // After a whole turn a rotation's quaternion is the opposite of what it was.
    let sign = if property == Property::Rotation { values[0].dot(values[last]).signum() } else { 1.0 };
    let fading =
        |frame: usize, over: usize| (1.0 - frame as f64 / over.min(last.div_ceil(2)).max(1) as f64).max(0.0).powi(2);
    let gap = (values[0] - sign * values[last]) / 2.0;
    for frame in 0..last.div_ceil(2) {
        values[frame] -= gap * fading(frame, pose_over);
        values[last - frame] += sign * gap * fading(frame, pose_over);
    }
    if last < 4 || speed_over < 2 {
        return;
    }
    // The seam should bend the curve as much as the frames on either side of it do.
    let bend = |[a, b, c]: [DVec4; 3]| a - 2.0 * b + c;
    let [a, b, c, d, e] = [sign * values[last - 2], sign * values[last - 1], values[0], values[1], values[2]];
    let kink = (bend([b, c, d]) - bend([a, b, c]).midpoint(bend([c, d, e]))) / 2.0;
    for frame in 1..last.div_ceil(2) {
        values[frame] -= kink * frame as f64 * fading(frame, speed_over);
        values[last - frame] -= sign * kink * frame as f64 * fading(frame, speed_over);
    }
}

/// Tilts a series until its ends are both at their mean, so that adding it leaves a loop closed.
pub(crate) fn level_ends<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>>(values: &mut [T]) {
    if let [first, .., last] = *values {
        let gaps = (values.len() - 1) as f64;
        values.iter_mut().zip(0..).for_each(|(it, frame)| *it = *it - (last - first) * (f64::from(frame) / gaps - 0.5));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn closed(value: impl Fn(f64) -> f64) -> Vec<f64> {
        let mut values: Vec<DVec4> = (0..=60).map(|frame| DVec4::X * value(f64::from(frame) / 60.0)).collect();
        close_series(&mut values, Property::Translation, [60, 12]);
        values.iter().map(|value| value.x).collect()
    }

    #[test]
    fn a_curve_ends_where_it_begins_and_as_fast() {
        let values = closed(|time| time * time);
        assert!((values[60] - values[0]).abs() < 1e-12);
        assert!((values[1] - values[0] - (values[60] - values[59])).abs() < 0.2 * 2.0 / 60.0);
    }

    #[test]
    fn a_closed_curve_is_left_as_it_is() {
        let wave = |time: f64| libm::cos(std::f64::consts::TAU * time + 1.0);
        assert!(
            closed(wave).iter().zip(0..).all(|(value, frame)| (value - wave(f64::from(frame) / 60.0)).abs() < 1e-4)
        );
    }
}
