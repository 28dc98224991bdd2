//! The way that a body takes, by distance and not by time.

use std::collections::VecDeque;

use glam::{DQuat, DVec3, Vec3Swizzles};
use stride_scene::{Feeler, Ground};

use super::Spine;
use crate::passage::Passage;
use crate::signal::{blur, slope};
use crate::travel::{Spot, Travel};

/// A body's length has this many marks, unless that would be more than this many for each frame.
const MARKS_PER_BODY: f64 = 96.0;
const MOST_MARKS_PER_FRAME: f64 = 32.0;
/// A loop is repeated until the body lies wholly on it, but for no more than these frames.
const MOST_PADDING: f64 = 20_000.0;
/// The trail runs on beyond the body by this share of its length, for filters to settle in.
const MARGIN: f64 = 1.0;
/// However low the body, it takes an ordinary stair, in metres, for a step and not a ceiling.
const A_STAIR: f64 = 0.25;
/// A very short shot still has marks for this many lengths of the body.
const FEWEST_BODIES: f64 = 8.0;
/// The sine of the steepest climb that a trail is carried on at, so that a wall still leaves it some way to go.
const STEEPEST_ONWARD: f64 = 0.9;

/// Marks at even distances along a travel, and beyond both its ends. Where it goes back over itself they stay as they
/// were first made, so a body backs up along the curve that it came by.
pub struct Trail<'a> {
    /// The travel, padded.
    pub(super) passage: Passage,
    /// For each frame of that, the distance from the first mark.
    pub(super) along: Vec<f64>,
    pub(super) spacing: f64,
    pub(super) marks: Vec<Trailmark>,
    /// The distance of one round of a loop, or else 0.
    pub(super) lap: f64,
    ground: &'a Ground,
    headroom: f64,
}

/// The top node at one distance.
#[derive(Clone, Copy)]
pub(super) struct Trailmark {
    distance: f64,
    pub(super) position: DVec3,
    pub(super) heading: f64,
    /// The sum of its turns so far, less what was too sharp for the body, such as those on the spot.
    pub(super) turned: f64,
}

impl<'a> Trail<'a> {
    /// For a body that can follow a curve of radius `tightest`. It covers `seconds` before and after the travel.
    pub(super) fn new(spine: &Spine, travel: &Travel, ground: &'a Ground, tightest: f64, seconds: f64) -> Self {
        let beyond = spine.reach() + MARGIN * spine.length();
        let lap = if travel.looping { advances(&travel.frames).sum::<f64>().abs() } else { 0.0 };
        let lap = if lap > spine.length() / MARKS_PER_BODY { lap } else { 0.0 };
        let repeats = if lap > 0.0 { (beyond / lap + 1.0) * travel.duration() } else { 0.0 };
        let passage = Passage::new(travel, ground, seconds + repeats.min(MOST_PADDING / travel.fps));
        let (along, visited) = first_visits(&passage, tightest);

        let (low, high) = (visited[0].distance - beyond, visited[visited.len() - 1].distance + beyond);
        let most = MOST_MARKS_PER_FRAME * along.len() as f64 + FEWEST_BODIES * MARKS_PER_BODY;
        let spacing = (spine.length() / MARKS_PER_BODY).max((high - low) / most);
        // With a whole number of marks to a lap, it ends exactly as it began.
        let spacing = if lap > spacing { lap / (lap / spacing).round() } else { spacing };
        let along = along.iter().map(|distance| distance - low).collect();
        let headroom = spine.height.max(A_STAIR);
        let mut trail = Self { passage, along, spacing, marks: Vec::new(), lap, ground, headroom };

        let distances = || (0..=((high - low) / spacing).ceil() as usize).map(|mark| low + mark as f64 * spacing);
        let (first, last) = (visited[0], visited[visited.len() - 1]);
        let behind: Vec<f64> = distances().take_while(|&distance| distance < first.distance).collect();
        let within = distances().skip(behind.len()).take_while(|&distance| distance <= last.distance);
        let mut marks = trail.onward(first, between(&visited, first.distance + spacing), behind.into_iter().rev());
        marks.reverse();
        marks.extend(within.map(|distance| between(&visited, distance)));
        marks.extend(trail.onward(last, between(&visited, last.distance - spacing), distances().skip(marks.len())));
        trail.marks = marks;
        trail
    }

    /// One of some values, which are for each mark, at a distance.
    #[inline]
    pub(super) fn read(&self, values: &[f64], distance: f64) -> f64 {
        // Processors turn a float into a narrow integer, and back, in one step.
        let last = values.len() as i32 - 1;
        let mark = (distance / self.spacing).clamp(0.0, f64::from(last));
        let before = (mark as i32).min(last - 1);
        let [from, to] = [before, before + 1].map(|mark| values[mark as usize]);
        from + (to - from) * (mark - f64::from(before))
    }

    /// A filter's radius in marks.
    pub(super) fn radius(&self, metres: f64) -> usize {
        ((metres / self.spacing).round() as usize).min(self.marks.len())
    }

    /// The height of the storey that a point is on or, in space, its own.
    pub(super) fn height(&self, point: DVec3) -> f64 {
        self.ground.under(point, self.headroom).filter(|_| self.passage.grounded).map_or(point.y, |hit| hit.height)
    }

    /// For each mark, the angle at which it climbs, with all that is shorter than `detail` smoothed away.
    pub(super) fn pitches(&self, detail: f64) -> Vec<f64> {
        let mut feeler = Feeler::new(self.ground);
        let mut felt = |point: DVec3| feeler.recall(point.xz()).or_else(|| feeler.search(point, self.headroom));
        let height =
            |mark: &Trailmark| self.passage.grounded.then(|| felt(mark.position)).flatten().unwrap_or(mark.position.y);
        let heights: Vec<f64> = self.marks.iter().map(height).collect();
        let rises = slope(&blur(&heights, self.radius(detail)));
        rises.iter().map(|rise| libm::asin((rise / self.spacing).clamp(-1.0, 1.0))).collect()
    }

    /// The angle at which the ground rises to the left of a heading, across a body that reaches `aside`.
    pub(super) fn bank(&self, point: DVec3, heading: f64, aside: f64) -> f64 {
        /// Anything steeper, in radians, is an edge and no slope.
        const STEEPEST: f64 = 0.7;
        if self.ground.is_plane() {
            return 0.0;
        }
        let left = DQuat::from_rotation_y(heading) * DVec3::X * aside;
        libm::atan2(self.height(point + left) - self.height(point - left), 2.0 * aside).clamp(-STEEPEST, STEEPEST)
    }

    /// Marks beyond an end, which go on curving as the way did between `inner` and it.
    fn onward(&self, end: Trailmark, inner: Trailmark, distances: impl Iterator<Item = f64>) -> Vec<Trailmark> {
        let rate =
            |change: f64| Some(change / (end.distance - inner.distance)).filter(|it| it.is_finite()).unwrap_or(0.0);
        let (curvature, climb) = (rate(end.turned - inner.turned), rate(end.position.y - inner.position.y));
        let next = |(mark, climb): &mut (Trailmark, f64), distance: f64| {
            let (step, level) = (distance - mark.distance, (1.0 - *climb * *climb).max(0.0).sqrt());
            let ahead = DQuat::from_rotation_y(mark.heading + curvature * step / 2.0) * DVec3::new(0.0, *climb, level);
            let mut position = mark.position + ahead * step;
            if self.passage.grounded {
                position.y = self.height(position.with_y(mark.position.y));
                let (rise, run) = (position.y - mark.position.y, position.xz().distance(mark.position.xz()));
                *climb = (rise / libm::hypot(rise, run).max(f64::MIN_POSITIVE) * step.signum())
                    .clamp(-STEEPEST_ONWARD, STEEPEST_ONWARD);
            }
            let turn = curvature * step;
            *mark = Trailmark { distance, position, heading: mark.heading + turn, turned: mark.turned + turn };
            Some(*mark)
        };
        distances.scan((end, climb), next).collect()
    }
}

/// How far each frame takes the body the way that it faces. Going sideways does not count, and climbing does.
fn advances(spots: &[Spot]) -> impl Iterator<Item = f64> {
    spots.array_windows().map(|[from, to]| {
        let step = DQuat::from_rotation_y(-from.heading.midpoint(to.heading)) * (to.position - from.position);
        step.length() * step.xz().try_normalize().map_or(1.0, |way| way.y)
    })
}

/// The distance at each frame, and the frames that broke new ground, in order of distance.
fn first_visits(passage: &Passage, tightest: f64) -> (Vec<f64>, Vec<Trailmark>) {
    let spots = &passage.spots;
    let start = Trailmark { distance: 0.0, position: spots[0].position, heading: spots[0].heading, turned: 0.0 };
    let (mut along, mut visited) = (vec![0.0], VecDeque::from([start]));
    for ([from, to], advance) in spots.array_windows().zip(advances(spots)) {
        let distance = along[along.len() - 1] + advance;
        along.push(distance);
        let curvature = ((to.heading - from.heading) / advance).clamp(-tightest.recip(), tightest.recip());
        let beyond = |end: Trailmark| Trailmark {
            distance,
            position: to.position,
            heading: to.heading,
            turned: end.turned + curvature * (distance - end.distance),
        };
        let (first, last) = (visited[0], visited[visited.len() - 1]);
        if distance > last.distance {
            visited.push_back(beyond(last));
        } else if distance < first.distance {
            visited.push_front(beyond(first));
        }
    }
    (along, visited.into())
}

/// The mark at a distance, or else the nearer end.
fn between(visited: &[Trailmark], distance: f64) -> Trailmark {
    let next = visited.partition_point(|mark| mark.distance < distance);
    let (Some(from), Some(to)) = (visited.get(next.wrapping_sub(1)), visited.get(next)) else {
        return visited[next.min(visited.len() - 1)];
    };
    let share = (distance - from.distance) / (to.distance - from.distance);
    let mix = |from: f64, to: f64| from + (to - from) * share;
    let position = from.position.lerp(to.position, share);
    Trailmark { distance, position, heading: mix(from.heading, to.heading), turned: mix(from.turned, to.turned) }
}
