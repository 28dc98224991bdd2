//! How a creature stands, and how far its legs can step from there.

use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use stride_scene::Bounds;

use crate::locomotion::creature::{Creature, Limb};
use crate::locomotion::ik;
use crate::locomotion::study::Study;
use crate::rig::Rig;

/// Measured from the rest pose, facing +Z.
pub(super) struct Stance {
    /// Where each foot's joint is when it stands.
    pub(super) homes: Vec<DVec3>,
    pub(super) feet: Vec<Foot>,
    /// The hips' height or, for a body slung low between its legs, what stands in for that.
    pub(super) height: f64,
    /// The farthest that a planted foot can travel under the body.
    pub(super) sweep: f64,
    /// The share of a contact after which a foot is under its hip.
    pub(super) placing: f64,
    /// How far the middle of the soles is ahead of the top node.
    pub(super) sole_ahead: f64,
    /// How far the hips must come down for the straightest leg to have some bend to work with.
    pub(super) slack: f64,
}

/// A foot as it lies on the ground.
pub(super) struct Foot {
    pub(super) rotation: DQuat,
    /// The points that it rolls on, from its joint.
    pub(super) heel: DVec3,
    pub(super) ball: DVec3,
    /// Whether it is long enough to land on its heel, as a person's is and a hoof is not.
    pub(super) flat: bool,
}

impl Stance {
    pub(super) fn new(rig: &Rig, study: &Study, creature: &Creature) -> Self {
        let world = study.rest.world(&rig.scene);
        let feet: Vec<Foot> = creature.limbs.iter().map(|limb| Foot::new(limb, &world)).collect();
        let homes: Vec<DVec3> = creature.limbs.iter().map(|limb| home(creature, limb, &world)).collect();
        let (length, rolls) = (creature.length, creature.is_biped() && feet.iter().all(|foot| foot.flat));

        // Neighbours on one side move against each other, and must not meet.
        let neighbours = creature.limbs.iter().zip(&homes).flat_map(|(limb, home)| {
            let next = creature
                .limbs
                .iter()
                .zip(&homes)
                .filter(|(other, _)| other.side == limb.side && other.row == limb.row + 1);
            next.map(|(_, other)| home.distance(*other))
        });
        let reach = if rolls { 1.0 } else { 0.85 - 0.35 * creature.sprawl() } * length;
        let slack = |limb: &Limb| {
            let span = world[limb.leg.hip().index()].translation - limb.leg.foot_at(&world);
            if limb.sprawls { 0.0 } else { span.length() - if rolls { 0.993 } else { 0.95 } * limb.leg.length }
        };
        let ahead = |(home, foot): (&DVec3, &Foot)| home.z + foot.heel.z.midpoint(foot.ball.z);
        Self {
            height: creature.center.y.max(0.55 * length),
            sweep: neighbours.map(|apart| 0.85 * apart).fold(reach, f64::min).max(0.15 * length),
            // A foot that peels from its heel reaches farther behind than ahead.
            placing: if rolls { 0.43 } else { 0.5 },
            sole_ahead: homes.iter().zip(&feet).map(ahead).sum::<f64>() / feet.len() as f64,
            slack: creature.limbs.iter().map(slack).fold(0.0, f64::max),
            homes,
            feet,
        }
    }
}

/// Rigs are built with their legs spread or stretched out, which is not how they walk.
fn home(creature: &Creature, limb: &Limb, world: &[DAffine3]) -> DVec3 {
    let (hip, foot) = (world[limb.leg.hip().index()].translation, limb.leg.foot_at(world));
    let foot = foot.with_y(foot.y - limb.leg.sole.lowest(world));
    if creature.is_biped() && !limb.sprawls {
        return DVec3::new(
            creature.center.x + 0.9 * (hip.x - creature.center.x),
            foot.y,
            hip.z - 0.02 * limb.leg.length,
        );
    }
    let room = (0.78 * limb.leg.length).powi(2) - (hip.y - foot.y).powi(2);
    let out = (foot - hip).xz();
    let out = if limb.sprawls && room > 0.0 { out.clamp_length_max(room.sqrt()) } else { out };
    DVec3::new(hip.x + out.x, foot.y, hip.z + out.y)
}

impl Foot {
    fn new(limb: &Limb, world: &[DAffine3]) -> Self {
        let placement = ik::placement(limb, world);
        let sole = Bounds::of(limb.leg.sole.points(world).map(|point| point - placement.position));
        let Bounds { min, max } =
            sole.filter(|_| !limb.leg.pointed).unwrap_or(Bounds { min: DVec3::ZERO, max: DVec3::ZERO });
        let flat = max.z - min.z > 0.13 * limb.leg.length && max.z - min.z > -1.3 * min.y;
        let toe = limb.leg.toe.filter(|_| flat).map(|toe| world[toe.index()].translation.z - placement.position.z);
        let point = |z: f64| DVec3::new(0.0, min.y, z);
        Self { rotation: placement.rotation, heel: point(min.z), ball: point(toe.unwrap_or(max.z)), flat }
    }
}
