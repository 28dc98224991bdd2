//! Routes: ways over the ground that go round walls and up stairs.
//!
//! The ground is felt where the search goes, and nowhere else, so a route costs what its own neighbourhood does and
//! not what the level does. A navigation mesh would have to be made for all of it, and again for each size of actor.

mod search;
#[cfg(test)]
mod tests;

use glam::{DVec2, DVec3, Vec3Swizzles};
use stride_motion::floor::plane_height;
use stride_scene::{Bulk, Ground, GroundHit};

pub(crate) use self::search::NoWay;

/// An actor squeezes through a gap of this share of its width, and likes to have this many times its radius.
const SQUEEZE: f64 = 0.7;
const COMFORT: f64 = 1.7;
/// Ground whose normal is less upright than this cannot be walked on.
const STEEPEST: f64 = 0.65;
/// A metre with no room to spare is as bad as this many more in the open.
const COST_OF_CRAMP: f64 = 3.0;
/// The highest step that it can take is as bad as going this many times its height. Lower ones are much less so.
const COST_OF_A_STEP: f64 = 6.0;
/// A break in the ground of less than this share of that step is only roughness.
const ROUGH: f64 = 0.1;
/// One of more than this share is no stair but a ledge, which it does not brush past.
const LEDGE: f64 = 0.7;

/// The ground and what stands on it, as one actor gets about.
#[derive(Clone, Copy)]
pub(crate) struct Router<'a> {
    pub(crate) ground: &'a Ground,
    /// Props that stay where they are. They are walked round, and never on.
    pub(crate) clutter: &'a Ground,
    pub(crate) bulk: Bulk,
}

/// A place where the actor can stand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stand {
    pub(crate) point: DVec3,
    normal: DVec3,
    /// To the nearest obstacle, up to as much as it likes to have.
    room: f64,
    /// Whether the ground beside it falls away, or rises in a ledge.
    is_on_a_brink: bool,
}

/// What a route must end on.
#[derive(Clone, Copy)]
pub(crate) struct Terminus {
    pub(crate) plan: DVec2,
    /// The heights that will do; none for any storey.
    pub(crate) storey: Option<(f64, f64)>,
    /// How near is near enough. With 0, it ends on the very point.
    pub(crate) within: f64,
}

impl Router<'_> {
    /// Whether there is nothing to go round.
    pub(crate) fn is_open(&self) -> bool {
        self.ground.is_plane() && self.clutter.is_empty()
    }

    /// The corners of a way to a mark, from its start to its end. Straight lines between them are clear.
    pub(crate) fn route(&self, from: DVec3, mark: Terminus) -> Result<Vec<DVec3>, NoWay> {
        let start = self.stand(from).ok_or(NoWay::OffTheGround)?;
        let short = (from.xz() - mark.plan).clamp_length_max(mark.within);
        let mut ups_and_downs = DVec2::ZERO;
        let mut is_easy = true;
        let end = self.walk(start, mark.plan + short, [start.point.xz(), mark.plan + short], |from, to| {
            ups_and_downs += DVec2::new(1.0, -1.0).map(|sense| (sense * self.riser(from, to)).max(0.0));
            is_easy &= to.room >= self.bulk.radius.min(from.room) && !to.is_on_a_brink;
        });
        match end.filter(|end| is_easy && ups_and_downs.min_element() == 0.0 && mark.is_on(end.point.y)) {
            Some(end) => Ok(vec![start.point, end.point]),
            None => self.search(start, mark),
        }
    }

    /// Where it ends up by going through some places in plan, if nothing is in the way.
    pub(crate) fn follow(&self, from: DVec3, way: &[DVec2]) -> Option<DVec3> {
        let ends = [from.xz(), *way.last()?];
        way.iter().try_fold(self.stand(from)?, |from, &to| self.walk(from, to, ends, |_, _| ())).map(|end| end.point)
    }

    /// On the storey nearest a point.
    pub(crate) fn stand(&self, point: DVec3) -> Option<Stand> {
        self.ground.nearest(point).map(|hit| self.on(point.xz(), hit))
    }

    /// Whether it could stand on the storey nearest a point, and not be against anything.
    pub(crate) fn has_room(&self, point: DVec3) -> bool {
        self.stand(point).is_some_and(|stand| stand.room >= self.least_room() && stand.normal.y >= STEEPEST)
    }

    fn least_room(&self) -> f64 {
        SQUEEZE * self.bulk.radius
    }

    fn on(&self, plan: DVec2, hit: GroundHit) -> Stand {
        let (point, most) = (DVec3::new(plan.x, hit.height, plan.y), COMFORT * self.bulk.radius);
        let low = Bulk { step: ROUGH * self.bulk.step, ..self.bulk };
        let room =
            self.ground.room(point, hit.normal, self.bulk, most).min(self.clutter.room(point, hit.normal, low, most));
        let breaks = |way: DVec2| {
            let offset = way * self.least_room();
            let beside = DVec3::new(plan.x + offset.x, plane_height(&hit, offset), plan.y + offset.y);
            self.ground
                .under(beside, self.bulk.step)
                .is_none_or(|hit| !(-1.0..LEDGE).contains(&((hit.height - beside.y) / self.bulk.step)))
        };
        let is_on_a_brink = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].into_iter().any(breaks);
        Stand { point, normal: hit.normal, room, is_on_a_brink }
    }

    /// The ground that it meets at a place near where it stands.
    fn meets(&self, from: &Stand, plan: DVec2) -> Option<GroundHit> {
        let onward = plane_height(&GroundHit { height: from.point.y, normal: from.normal }, plan - from.point.xz());
        let hit = self.ground.under(DVec3::new(plan.x, onward.max(from.point.y), plan.y), self.bulk.step)?;
        let rise = (hit.height - onward).abs().min((hit.height - from.point.y).abs());
        (rise <= self.bulk.step && hit.normal.y >= STEEPEST).then_some(hit)
    }

    /// Whether it gets from one place to the next. Near the `ends` of its route, it may be nearer a wall than it would
    /// choose to be.
    fn passes(&self, from: &Stand, to: &Stand, ends: [DVec2; 2]) -> bool {
        let from_an_end = to.point.xz().distance(ends[0]).min(to.point.xz().distance(ends[1]));
        let needed = self.least_room().min(from_an_end / 2.0);
        // With that much room round both, not even a wall of no thickness can lie between them.
        to.room >= needed && from.room + to.room >= from.point.xz().distance(to.point.xz())
    }

    /// Goes in a straight line, and tells of each short stage.
    fn walk(&self, from: Stand, to: DVec2, ends: [DVec2; 2], mut tell: impl FnMut(&Stand, &Stand)) -> Option<Stand> {
        /// No line is felt more often, however long.
        const MOST_STAGES: f64 = 100_000.0;
        let stages = (from.point.xz().distance(to) / (self.least_room() / 2.0)).ceil().min(MOST_STAGES);
        (1..=stages as usize).try_fold(from, |before, stage| {
            let plan = from.point.xz().lerp(to, stage as f64 / stages);
            let next = self.on(plan, self.meets(&before, plan)?);
            tell(&before, &next);
            self.passes(&before, &next, ends).then_some(next)
        })
    }

    /// The rise between two places that their slopes do not explain; 0 on smooth ground.
    fn riser(&self, from: &Stand, to: &Stand) -> f64 {
        let half = (to.point.xz() - from.point.xz()) / 2.0;
        let midway =
            |stand: &Stand, offset| plane_height(&GroundHit { height: stand.point.y, normal: stand.normal }, offset);
        let rise = midway(to, -half) - midway(from, half);
        if rise.abs() > ROUGH * self.bulk.step { rise } else { 0.0 }
    }

    /// How bad a short stage is, in metres of open ground.
    fn cost(&self, from: &Stand, to: &Stand) -> f64 {
        let spare = (to.room / self.bulk.radius - SQUEEZE) / (COMFORT - SQUEEZE);
        let cramp = if to.is_on_a_brink { 1.0 } else { (1.0 - spare).clamp(0.0, 1.0).powi(2) };
        from.point.distance(to.point) * (1.0 + COST_OF_CRAMP * cramp)
            + COST_OF_A_STEP * self.riser(from, to).powi(2) / self.bulk.step
    }
}

impl Terminus {
    fn is_on(&self, height: f64) -> bool {
        self.storey.is_none_or(|(lowest, highest)| (lowest..=highest).contains(&height))
    }
}
