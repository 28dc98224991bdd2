//! A body that lies along its way: the hips and the shoulders are each on it, at their own distance, the head looks
//! further along, and the tail lies where the hips have been.

use std::ops::Range;

use glam::{DQuat, DVec3};
use stride_scene::{Ground, Pose, Scene};

use super::gait::{Flexing, Suppleness};
use super::lead::leads;
use super::spine::attitude;
use super::{Lie, Spine, Trail};
use crate::legs::Creature;
use crate::passage::Passage;
use crate::plant::FootPlan;
use crate::signal::{blur, slope, smoothstep};
use crate::space::yaw_of;
use crate::travel::Travel;

/// The most that a back bends from one row of legs to the next, and that a bone of a legless one does, in radians.
const MOST_PER_ROW: f64 = 0.8;
const MOST_PER_BONE: f64 = 0.6;
/// The tightest curve is this many times as wide as the feet stand from the middle, or the inner ones would tangle.
const ROOM_FOR_FEET: f64 = 1.7;
/// Corners are rounded over this share of the trunk.
const ROUNDING: f64 = 0.3;
/// In a turn that is too sharp to follow, each end curls into it by up to this, in radians. That is well under way at
/// this rate, in radians a second, and takes this many seconds to change.
const CURL: f64 = 0.25;
const BRISK_TURN: f64 = 1.5;
const CURLING: f64 = 0.5;
/// The most that a head is turned from the shoulders, and that any part is pitched against the trunk, in radians.
const MOST_NECK: f64 = 0.9;
const MOST_ARCH: f64 = 0.7;
/// The padding that the filters over time need, in seconds.
pub(super) const PADDING: f64 = 1.0;

/// A body on its way.
#[derive(Clone, Copy)]
pub struct Following<'a> {
    /// The skeleton.
    pub scene: &'a Scene,
    /// Its length.
    pub spine: &'a Spine,
    /// What carries it.
    pub travel: &'a Travel,
    /// What it is over.
    pub ground: &'a Ground,
    /// For each frame of the travel, a factor on all the bending.
    pub amounts: &'a [f64],
}

/// What bending did to a body whose feet are still to be planted.
pub struct Bent {
    spine: Spine,
    lies: Vec<Lie>,
    /// For each leg and frame, how far the ground would have to rise to keep up with it.
    rises: Vec<Vec<f64>>,
}

/// The angles of a way, for each mark, as one body takes them.
pub(super) struct Course<'a> {
    pub(super) trail: Trail<'a>,
    turned: Vec<f64>,
    pitches: Vec<f64>,
    /// For each frame of the trail's passage, and each metre ahead of the trunk's middle.
    curls: Vec<f64>,
    trunk: Range<f64>,
}

impl<'a> Following<'a> {
    /// Bends a pose for each frame of the travel, whose feet, if it has any, are not planted.
    pub fn glide(&self, poses: &mut [Pose]) {
        let (spine, course) = (self.spine, self.course_without_feet());
        let banks = course.banks(spine.height.max(spine.length() / spine.links() as f64) / 2.0, spine.height);
        let lie = |(frame, &amount): (usize, &f64)| {
            let turn = |z: f64| {
                let bank = course.trail.read(&banks, course.trail.along[frame] + z);
                attitude(amount * course.yaw(frame, z), amount * course.pitch(frame, z), amount * bank)
            };
            // On the ground it tilts about its underside.
            let up = DVec3::Y * if self.travel.grounded { spine.height } else { 0.0 };
            spine.lie(|from, to| turn(from.midpoint(to))).shifted(turn(0.0) * up - up)
        };
        spine.bend(
            self.scene,
            poses,
            &course.trail.passage.shown.clone().zip(self.amounts).map(lie).collect::<Vec<_>>(),
        );
    }

    /// Bends a pose for each frame of a passage, and moves the plan of each foot with the part that it hangs from.
    /// The tilt of the whole trunk is left to planting, which knows the footprints.
    pub fn walk(
        &self,
        (creature, passage): (&Creature, &Passage),
        suppleness: Suppleness,
        poses: &mut [Pose],
        feet: &mut [FootPlan],
    ) -> Bent {
        let spine = self.spine;
        let home = |plan: &FootPlan| plan.free.iter().map(|free| free.position).sum::<DVec3>() / plan.free.len() as f64;
        let homes: Vec<DVec3> = feet.iter().map(home).collect();
        let stance = homes.iter().map(|home| home.x.abs()).fold(0.0, f64::max);
        let hips = || creature.limbs.iter().map(|limb| limb.hip.z);
        let half = (hips().fold(f64::MIN, f64::max) - hips().fold(f64::MAX, f64::min)).max(creature.length) / 2.0;
        let trunk = creature.center.z - half..creature.center.z + half;
        let tightest = (2.0 * half / (creature.rows.max(2) - 1) as f64 / MOST_PER_ROW).max(ROOM_FOR_FEET * stance);
        let course = Course::new(self, trunk.clone(), tightest, passage.shown.start as f64 / passage.fps);
        // Upright legs keep a back level across a slope.
        let banking = creature.sprawl() * suppleness.tilt.min(1.0);
        let banks = if banking > 0.0 { course.banks(stance, stance) } else { vec![0.0; 2] };
        let (leads, flexing) = (leads(&course.trail.passage), Flexing::new(spine, creature, feet, suppleness));

        let (mut lies, mut rises) =
            (Vec::with_capacity(poses.len()), vec![Vec::with_capacity(poses.len()); feet.len()]);
        for frame in passage.frames() {
            let at = frame + course.trail.passage.shown.start - passage.shown.start;
            let amount = self.amounts[passage.as_shown(frame) - passage.shown.start];
            let (shoulders, tilt) = (course.yaw(at, trunk.end), course.mean_pitch(at));
            let angles = |z: f64| {
                let (mut yaw, neck) = (course.yaw(at, z), (z - trunk.end) / (spine.extent.end - trunk.end));
                if z > trunk.end && spine.extent.end > trunk.end {
                    yaw =
                        shoulders + (yaw - shoulders + leads[at] * smoothstep(1.5 * neck)).clamp(-MOST_NECK, MOST_NECK);
                }
                let pitch = (course.pitch(at, z) - tilt).clamp(-MOST_ARCH, MOST_ARCH);
                amount * DVec3::new(yaw, pitch, banking * course.trail.read(&banks, course.trail.along[at] + z))
            };
            let turn = |angles: DVec3| attitude(angles.x, angles.y, angles.z);
            let on_way = spine.lie(|from, to| turn(angles(from.midpoint(to))));
            for (leg, (plan, limb)) in feet.iter_mut().zip(&creature.limbs).enumerate() {
                let (moved, free) = (spine.carrying_by(spine.holders[leg], &on_way), &mut plan.free[frame]);
                let (yaw, hip) = (DQuat::from_rotation_y(yaw_of(moved.rotation)), limb.hip);
                let position = moved.rotation * hip + moved.position + yaw * (free.position - hip);
                free.position = position.with_y(free.position.y);
                free.rotation = if limb.leg.pointed { free.rotation } else { yaw * free.rotation };
                rises[leg].push((moved.rotation * homes[leg].with_y(hip.y) + moved.position).y - hip.y);
            }
            lies.push(match &flexing {
                None => on_way,
                Some(flexing) => {
                    let flexed = spine.lie(|from, to| {
                        turn(angles(from.midpoint(to)) + amount * flexing.at(frame, from.midpoint(to)))
                    });
                    let apart = |z: f64| DVec3::new(0.0, spine.height, z);
                    let strayed: DVec3 =
                        hips().map(apart).map(|at| spine.bent(at, &flexed) - spine.bent(at, &on_way)).sum();
                    flexed.shifted(-strayed / feet.len() as f64)
                }
            });
        }
        spine.bend(self.scene, poses, &lies);
        Bent { spine: spine.clone(), lies, rises }
    }

    pub(super) fn course_without_feet(&self) -> Course<'a> {
        let spine = self.spine;
        Course::new(self, spine.extent.clone(), spine.length() / spine.links() as f64 / MOST_PER_BONE, 0.0)
    }
}

impl Bent {
    /// Where a point of the straight body is at a frame.
    pub(crate) fn point(&self, frame: usize, point: DVec3) -> DVec3 {
        self.spine.bent(point, &self.lies[frame])
    }

    /// How far the body has already risen over a leg's foot, at each frame.
    pub(crate) fn rises(&self, leg: usize) -> &[f64] {
        &self.rises[leg]
    }
}

impl<'a> Course<'a> {
    fn new(following: &Following<'a>, trunk: Range<f64>, tightest: f64, seconds: f64) -> Self {
        let Following { spine, travel, ground, .. } = *following;
        let (trail, length) = (Trail::new(spine, travel, ground, tightest, seconds + PADDING), trunk.end - trunk.start);
        let turned: Vec<f64> = trail.marks.iter().map(|mark| mark.turned).collect();
        let spots = trail.passage.spots.iter().zip(&trail.along);
        let unfollowed: Vec<f64> = spots.map(|(spot, &along)| spot.heading - trail.read(&turned, along)).collect();
        let rates = blur(&slope(&unfollowed), trail.passage.radius(CURLING));
        let curls = rates.iter().map(|rate| CURL * libm::tanh(rate * travel.fps / BRISK_TURN) * 2.0 / length).collect();
        // A high back spans what a low one has to follow.
        let detail =
            if travel.grounded { spine.height.max(spine.length() / spine.links() as f64) } else { ROUNDING * length };
        let turned = blur(&turned, trail.radius((ROUNDING * length).min(tightest)));
        Self { pitches: trail.pitches(detail), turned, curls, trunk, trail }
    }

    /// How far the way is turned from the top node, at a z of the body.
    pub(super) fn yaw(&self, frame: usize, z: f64) -> f64 {
        let (along, &Range { start, end }) = (self.trail.along[frame], &self.trunk);
        let curl = self.curls[frame] * (z - start.midpoint(end)).clamp(start - end, end - start);
        self.trail.read(&self.turned, along + z) - self.trail.read(&self.turned, along) + curl
    }

    pub(super) fn pitch(&self, frame: usize, z: f64) -> f64 {
        self.trail.read(&self.pitches, self.trail.along[frame] + z)
    }

    fn mean_pitch(&self, frame: usize) -> f64 {
        const PLACES: u8 = 6;
        let z = |place: u8| {
            self.trunk.start + (self.trunk.end - self.trunk.start) * (f64::from(place) + 0.5) / f64::from(PLACES)
        };
        (0..PLACES).map(|place| self.pitch(frame, z(place))).sum::<f64>() / f64::from(PLACES)
    }

    fn banks(&self, aside: f64, detail: f64) -> Vec<f64> {
        let banks: Vec<f64> =
            self.trail.marks.iter().map(|mark| self.trail.bank(mark.position, mark.heading, aside)).collect();
        blur(&banks, self.trail.radius(detail.max(aside)))
    }
}
