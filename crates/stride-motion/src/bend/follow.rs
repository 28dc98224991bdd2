//! A body that lies along its way: the hips and the shoulders are each on it, at their own distance, the head looks
//! further along, and the tail lies where the hips have been.

use glam::{DVec2, DVec3};
use stride_scene::{Ground, Pose, Scene};

use super::curves::Curves;
use super::gait::{Flexing, Suppleness};
use super::lead::leads;
use super::spine::attitude;
use super::{Lie, Spine};
use crate::legs::Creature;
use crate::passage::Passage;
use crate::plant::FootPlan;
use crate::signal::smoothstep;
use crate::space::yaw_part;
use crate::travel::Travel;

/// The most that a back bends from one row of legs to the next, and that a bone of a legless one does, in radians.
const MOST_PER_ROW: f64 = 0.8;
const MOST_PER_BONE: f64 = 0.6;
/// The tightest curve is this many times as wide as the feet stand from the middle, or the inner ones would tangle.
const ROOM_FOR_FEET: f64 = 1.7;
/// The most that a head is turned from the shoulders, and that any part is pitched against the trunk, in radians.
const MOST_NECK: f64 = 0.9;
const MOST_ARCH: f64 = 0.7;
/// In a climb, feet come down farther ahead by this share of the leg for each unit of the slope's sine.
const UPHILL: f64 = 0.4;
/// The head's lead is spread over the first two thirds of the neck, so that the skull turns as one.
const LEAD_TAPER: f64 = 1.5;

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

impl<'a> Following<'a> {
    /// Bends a pose for each frame of the travel, whose feet, if it has any, are not planted.
    pub fn glide(&self, poses: &mut [Pose]) {
        let (spine, curves) = (self.spine, self.curves_without_feet());
        let banks = curves.banks(spine.height.max(spine.length() / spine.links() as f64) / 2.0, spine.height);
        let lie = |(frame, &amount): (usize, &f64)| {
            let yaw_at = curves.yaws(frame);
            let turn = |z: f64| {
                let bank = curves.trail.read(&banks, curves.trail.along[frame] + z);
                attitude(amount * yaw_at(z), amount * curves.pitch(frame, z), amount * bank)
            };
            // On the ground it tilts about its underside.
            let up = DVec3::Y * if self.travel.grounded { spine.height } else { 0.0 };
            spine.lie(|from, to| turn(from.midpoint(to))).shifted(turn(0.0) * up - up)
        };
        spine.bend(
            self.scene,
            poses,
            &curves.trail.passage.shown.clone().zip(self.amounts).map(lie).collect::<Vec<_>>(),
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
        let curves = Curves::new(self, trunk.clone(), tightest, passage.shown.start as f64 / passage.fps);
        let is_plank = spine.holders.iter().all(|&holder| holder == spine.holders[0]);
        // Upright legs keep a back level across a slope.
        let banking = creature.sprawl() * suppleness.tilt.min(1.0);
        let banks = if banking > 0.0 { curves.banks(stance, stance) } else { Vec::new() };
        let (leads, flexing) = (leads(&curves.trail.passage), Flexing::new(spine, creature, feet, suppleness));
        let hip_shares = spine.shares(&hips().collect::<Vec<_>>());

        let (mut lies, mut rises) =
            (Vec::with_capacity(poses.len()), vec![Vec::with_capacity(poses.len()); feet.len()]);
        for frame in passage.frames() {
            let at = frame + curves.trail.passage.shown.start - passage.shown.start;
            let amount = self.amounts[passage.as_shown(frame) - passage.shown.start];
            let (yaw_at, tilt) = (curves.yaws(at), curves.mean_pitch(at));
            let shoulders = yaw_at(trunk.end);
            let turn = |z: f64| {
                let (mut yaw, neck) = (yaw_at(z), (z - trunk.end) / (spine.extent.end - trunk.end));
                if z > trunk.end && spine.extent.end > trunk.end {
                    yaw = shoulders
                        + (yaw - shoulders + leads[at] * smoothstep(LEAD_TAPER * neck)).clamp(-MOST_NECK, MOST_NECK);
                }
                let arches = !(is_plank && trunk.contains(&z));
                let pitch = if arches { (curves.pitch(at, z) - tilt).clamp(-MOST_ARCH, MOST_ARCH) } else { 0.0 };
                let bank =
                    if banking > 0.0 { banking * curves.trail.read(&banks, curves.trail.along[at] + z) } else { 0.0 };
                attitude(amount * yaw, amount * pitch, amount * bank)
            };
            let climb = DVec2::from_angle(tilt * suppleness.tilt.min(1.0));
            let on_way = spine.lie(|from, to| turn(from.midpoint(to)));
            for (leg, (plan, limb)) in feet.iter_mut().zip(&creature.limbs).enumerate() {
                let (moved, free) = (spine.carrying_by(spine.holders[leg], &on_way), &mut plan.free[frame]);
                let (yaw, hip) = (yaw_part(moved.rotation), limb.hip);
                let position = moved.rotation * hip + moved.position + yaw * (free.position - hip);
                free.position = position.with_y(free.position.y) + DVec3::Z * for_slope(creature, leg, climb);
                free.rotation = if limb.leg.pointed { free.rotation } else { yaw * free.rotation };
                rises[leg].push((moved.rotation * homes[leg].with_y(hip.y) + moved.position).y - hip.y);
            }
            lies.push(match &flexing {
                None => on_way,
                Some(flexing) => spine.flexed(on_way, flexing.at(frame).map(|angles| amount * angles), &hip_shares),
            });
        }
        spine.bend(self.scene, poses, &lies);
        Bent { spine: spine.clone(), lies, rises }
    }

    pub(super) fn curves_without_feet(&self) -> Curves<'a> {
        let spine = self.spine;
        Curves::new(self, spine.extent.clone(), spine.length() / spine.links() as f64 / MOST_PER_BONE, 0.0)
    }
}

/// How far forward a foot's plan moves when the trunk climbs in a direction. The trunk is then shorter in plan, and the
/// ground behind an upright leg falls out of its reach.
fn for_slope(creature: &Creature, leg: usize, climb: DVec2) -> f64 {
    let (limb, [cosine, sine]) = (&creature.limbs[leg], climb.to_array());
    let uphill = if limb.sprawls { 0.0 } else { UPHILL * limb.leg.length * sine.max(0.0) };
    uphill - (limb.hip.z - creature.center.z) * (1.0 - cosine)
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
