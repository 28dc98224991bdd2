//! The top node's height: exactly the ground's where that is unbroken, and a ramp over steps.

use std::ops::Range;

use glam::{DVec3, Vec3Swizzles};
use stride_motion::travel::Travel;
use stride_scene::{Ground, GroundHit};

use super::{Cue, CueKind, Leap};
use crate::math::numeric::threshold;

/// How often the ground is felt, in metres: less than any tread.
const FEEL: f64 = 0.05;
/// The most that it is felt in one frame, however fast the actor.
const MOST_FEELS: f64 = 64.0;
/// A smaller break in the ground is no step.
const LEAST_RISE: f64 = 0.002;
/// A tread of more than this many rises is a landing.
const LANDING: f64 = 8.0;
/// A step with no neighbour is ramped over this many rises to either side.
const LONE_RAMP: f64 = 3.0;

/// A point on the ground.
#[derive(Clone, Copy)]
struct Foothold {
    point: DVec3,
    normal: DVec3,
}

/// A break in the ground's height.
#[derive(Clone, Copy)]
struct Break {
    /// In plan, along the actor's track.
    at: f64,
    /// The first frame that has the height beyond it. `at` cannot tell that of a frame on the very edge.
    frame: usize,
    rise: f64,
}

/// Sets a grounded travel on the ground, as [`settle_stretch`] does. Through a jump, it goes in a straight line.
pub(crate) fn settle(travel: &mut Travel, cues: &[Cue], ground: &Ground, mut level: f64, headroom: f64) -> Option<f64> {
    let flights: Vec<(&Range<usize>, &Leap)> = cues
        .iter()
        .filter_map(|cue| if let CueKind::Flight(leap) = &cue.kind { Some((&cue.frames, leap)) } else { None })
        .collect();
    if flights.is_empty() || !travel.grounded {
        return settle_stretch(travel, ground, level, headroom);
    }
    let (mut start, last, mut left_mesh) = (0, travel.frames.len() - 1, None);
    for flight in flights.into_iter().map(Some).chain([None]) {
        let end = flight.map_or(last, |(frames, _)| frames.start.min(last));
        let Some(spots) = travel.frames.get(start..=end).filter(|spots| !spots.is_empty()) else { break };
        let mut stretch = Travel { frames: spots.to_vec(), looping: false, ..*travel };
        left_mesh =
            left_mesh.or(settle_stretch(&mut stretch, ground, level, headroom).map(|time| time + travel.time(start)));
        travel.frames[start..=end].copy_from_slice(&stretch.frames);
        let Some((frames, leap)) = flight else { break };
        let from = travel.frames[end].position.y;
        for (frame, spot) in travel.frames[end..].iter_mut().enumerate().take(frames.len()) {
            spot.position.y = from + (leap.heights[1] - from) * frame as f64 / frames.len() as f64;
        }
        (start, level) = (frames.end, leap.heights[1]);
    }
    left_mesh
}

/// Sets a grounded travel on the surface nearest `level`, and keeps it on that storey: it climbs onto what is at
/// most `headroom` above it, and passes under the rest. Gives the time at which it first leaves the mesh.
fn settle_stretch(travel: &mut Travel, ground: &Ground, level: f64, headroom: f64) -> Option<f64> {
    if !travel.grounded || ground.is_plane() {
        return None;
    }
    let first_hit = travel.frames.iter().find_map(|spot| ground.nearest(spot.position.with_y(level)));
    let start = travel.frames[0].position.with_y(first_hit.map_or(level, |hit| hit.height));
    let mut touch = Foothold { point: start, normal: first_hit.map_or(DVec3::Y, |hit| hit.normal) };
    let mut left_mesh = ground.nearest(start).is_none().then_some(0);
    let (mut steps, mut track, mut along) = (Vec::new(), Vec::new(), 0.0);
    for (frame, spot) in travel.frames.iter_mut().enumerate() {
        let (from, length) = (touch.point, touch.point.xz().distance(spot.position.xz()));
        let feels = (length / FEEL).ceil().min(MOST_FEELS);
        for feel in 1..=feels as usize {
            let (point, gap) = (from.lerp(spot.position, feel as f64 / feels), length / feels);
            let next = touch.toward(point, ground, headroom + gap).unwrap_or_else(|| {
                left_mesh.get_or_insert(frame);
                Foothold { point: point.with_y(touch.point.y), normal: DVec3::Y }
            });
            let step = touch.step_before(next, ground, headroom + gap);
            steps.extend(step.map(|(share, rise)| Break { at: along + share * gap, frame, rise }));
            (touch, along) = (next, along + gap);
        }
        spot.position.y = touch.point.y;
        track.push(along);
    }
    if travel.looping && touch.point.distance(start) < LEAST_RISE {
        let lap = |shift: f64, frame| steps.iter().map(move |step| Break { at: step.at + shift, frame, ..*step });
        steps = lap(-along, 0).chain(steps.iter().copied()).chain(lap(along, usize::MAX)).collect();
    }
    ramp(travel, &steps, &track);
    left_mesh.map(|frame| travel.time(frame))
}

/// Spreads each step's rise as far as its neighbours. The slopes of an even flight then add up to a straight line,
/// which is entered and left with no kink.
fn ramp(travel: &mut Travel, steps: &[Break], track: &[f64]) {
    for (index, step) in steps.iter().enumerate() {
        let rise = step.rise.abs();
        let neighbours = [index.wrapping_sub(1), index + 1].into_iter().filter_map(|other| steps.get(other));
        let treads = neighbours.map(|other| (other.at - step.at).abs()).filter(|&tread| tread < LANDING * rise);
        let reach = treads.reduce(f64::max).unwrap_or(LONE_RAMP * rise).max(rise);
        let [first, end] = [-reach, reach].map(|edge| track.partition_point(|&at| at < step.at + edge));
        for (frame, at) in (first..end).zip(&track[first..]) {
            let nearness = 1.0 - (at - step.at).abs() / reach;
            let side = if frame < step.frame { 1.0 } else { -1.0 };
            travel.frames[frame].position.y += side * step.rise * nearness * nearness / 2.0;
        }
    }
}

impl Foothold {
    /// The ground at another place in plan, coming from here.
    fn toward(self, place: DVec3, ground: &Ground, headroom: f64) -> Option<Self> {
        let GroundHit { height, normal } = ground.under(place.with_y(self.point.y), headroom)?;
        Some(Self { point: place.with_y(height), normal })
    }

    /// How far a point is above the plane of this one.
    fn clearance(self, point: DVec3) -> f64 {
        (point - self.point).dot(self.normal) / self.normal.y
    }

    /// The share of the way to the next touch at which the ground breaks, and its rise there.
    fn step_before(self, next: Self, ground: &Ground, headroom: f64) -> Option<(f64, f64)> {
        // The two planes of a mere crease cross between the touches.
        let (from_here, from_next) = (self.clearance(next.point), -next.clearance(self.point));
        if from_here * from_next <= 0.0 || from_here.abs().min(from_next.abs()) < LEAST_RISE {
            return None;
        }
        let feel = |share: f64| self.toward(self.point.lerp(next.point, share), ground, headroom).unwrap_or(self).point;
        let is_past = |point: DVec3| next.clearance(point).abs() < self.clearance(point).abs();
        let share = threshold(0.0, 1.0, |share| is_past(feel(share)));
        let rise = feel(share).y - feel(share - 1e-4).y;
        (rise.abs() >= LEAST_RISE).then_some((share, rise))
    }
}

#[cfg(test)]
mod tests {
    use stride_motion::travel::Spot;

    use super::*;
    use crate::math::testing::assert_near;

    /// A strip across Z, from one `(z, height)` to another.
    fn strip(from: (f64, f64), to: (f64, f64)) -> [[DVec3; 3]; 2] {
        let [a, b, c, d] = [(-1.0, from), (1.0, from), (1.0, to), (-1.0, to)].map(|(x, (z, y))| DVec3::new(x, y, z));
        [[a, b, c], [a, c, d]]
    }

    /// The height every 10 cm along 5 m of +Z, and the time at which the mesh was left.
    fn heights(strips: &[[[DVec3; 3]; 2]], level: f64) -> (Vec<f64>, Option<f64>) {
        let spot = |frame: i32| Spot { distance: 0.0, position: DVec3::Z * f64::from(frame) / 10.0, heading: 0.0 };
        let mut travel = Travel { fps: 10.0, looping: false, grounded: true, frames: (0..=50).map(spot).collect() };
        let left = settle_stretch(&mut travel, &Ground::new(strips.concat()), level, 0.5);
        (travel.frames.iter().map(|spot| spot.position.y).collect(), left)
    }

    #[test]
    fn unbroken_ground_is_followed_exactly() {
        let (heights, left) = heights(&[strip((0.0, 0.0), (2.03, 2.03)), strip((2.03, 2.03), (5.0, -0.94))], 0.0);
        assert_near([10, 20, 21, 50].map(|frame| heights[frame]), [1.0, 2.0, 1.96, -0.94]);
        assert_eq!(left, None);
    }

    #[test]
    fn stairs_on_a_floor_become_a_straight_ramp() {
        let tread = |step: i32| (1.0 + 0.3 * f64::from(step), 0.15 * f64::from(step + 1));
        let mut strips: Vec<_> = (0..6).map(|step| strip(tread(step), (5.0, tread(step).1))).collect();
        strips.push(strip((0.0, 0.0), (5.0, 0.0)));
        let (heights, _) = heights(&strips, 0.0);
        assert_near([heights[6], heights[29]], [0.0, 0.9]);
        assert!(heights[10..=25].array_windows().all(|[a, b]| (b - a - 0.05).abs() < 1e-6), "{heights:?}");
    }

    #[test]
    fn frames_on_the_very_edges_of_a_descent_are_on_its_ramp() {
        let tread = |step: i32| [step, step + 1].map(|edge| (0.5 * f64::from(edge), -0.2 * f64::from(step)));
        let (heights, _) = heights(&(0..10).map(tread).map(|[from, to]| strip(from, to)).collect::<Vec<_>>(), 0.0);
        assert!(heights[5..=45].array_windows().all(|[a, b]| (b - a + 0.04).abs() < 1e-6), "{heights:?}");
    }

    #[test]
    fn an_actor_keeps_to_its_storey_and_to_its_height_beyond_the_mesh() {
        let storeys = [strip((0.0, 0.0), (5.0, 0.0)), strip((0.0, 3.0), (5.0, 3.0))];
        assert_eq!(heights(&storeys, 0.4), (vec![0.0; 51], None));
        assert_eq!(heights(&storeys, 2.5), (vec![3.0; 51], None));
        assert_eq!(heights(&[strip((0.0, 1.0), (1.95, 1.0))], 0.0), (vec![1.0; 51], Some(2.0)));
    }
}
