//! How a creature stands, and how far its legs can step from there.

use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use stride_motion::legs::{Creature, Limb};
use stride_scene::Bounds;

use crate::base::legs::Repertoire;
use crate::base::legs::habit::Habit;
use crate::rig::Rig;

/// How legs reach, in leg lengths, if their feet roll from heel to toe and if they do not.
struct Legwork {
    /// How far a planted foot travels, and how much less if the legs sprawl.
    sweep: f64,
    sweep_lost_sprawling: f64,
    /// How straight the leg is when it stands.
    straightness: f64,
    /// The share of a contact after which the foot is under its hip. One that peels reaches farther behind than ahead.
    placing: f64,
}
const ROLLING: Legwork = Legwork { sweep: 1.0, sweep_lost_sprawling: 0.0, straightness: 0.993, placing: 0.43 };
const STUMPING: Legwork = Legwork { sweep: 0.85, sweep_lost_sprawling: 0.35, straightness: 0.95, placing: 0.5 };
/// Neighbours on one side move against each other and must not meet, so each sweeps this share of the gap at most.
const OF_THE_GAP: f64 = 0.85;
/// The least sweep, in leg lengths, however crowded the legs.
const LEAST_SWEEP: f64 = 0.15;
/// A body that is slung low is timed as if its hips were this high, in leg lengths.
const LEAST_HEIGHT: f64 = 0.55;

/// Measured from the rest pose, facing +Z.
pub(super) struct RestStance {
    /// Where each foot's joint is when it stands.
    pub(super) homes: Vec<DVec3>,
    pub(super) feet: Vec<LaidFoot>,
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
pub(super) struct LaidFoot {
    pub(super) rotation: DQuat,
    /// The points that it rolls on, from its joint.
    pub(super) heel: DVec3,
    pub(super) ball: DVec3,
    /// Whether it is long enough to land on its heel, as a person's is and a hoof is not.
    pub(super) flat: bool,
}

impl RestStance {
    pub(super) fn new(rig: &Rig, repertoire: &Repertoire, creature: &Creature) -> Self {
        let world = repertoire.rest.world(&rig.scene);
        let feet: Vec<LaidFoot> = creature.limbs.iter().map(|limb| LaidFoot::new(limb, &world)).collect();
        let homes: Vec<DVec3> = creature.limbs.iter().map(|limb| home(creature, limb, &world)).collect();
        let rolls = Habit::of(creature).walks_on_a_line && feet.iter().all(|foot| foot.flat);
        let (length, work) = (creature.length, if rolls { ROLLING } else { STUMPING });

        let neighbours = creature.limbs.iter().zip(&homes).flat_map(|(limb, home)| {
            let next = creature
                .limbs
                .iter()
                .zip(&homes)
                .filter(|(other, _)| other.side == limb.side && other.row == limb.row + 1);
            next.map(|(_, other)| home.distance(*other))
        });
        let reach = (work.sweep - work.sweep_lost_sprawling * creature.sprawl()) * length;
        let slack = |limb: &Limb| {
            let span = world[limb.leg.hip().index()].translation - limb.leg.foot_at(&world);
            if limb.sprawls { 0.0 } else { span.length() - work.straightness * limb.leg.length }
        };
        let ahead = |(home, foot): (&DVec3, &LaidFoot)| home.z + foot.heel.z.midpoint(foot.ball.z);
        Self {
            height: creature.center.y.max(LEAST_HEIGHT * length),
            sweep: neighbours.map(|apart| OF_THE_GAP * apart).fold(reach, f64::min).max(LEAST_SWEEP * length),
            placing: work.placing,
            sole_ahead: homes.iter().zip(&feet).map(ahead).sum::<f64>() / feet.len() as f64,
            slack: creature.limbs.iter().map(slack).fold(0.0, f64::max),
            homes,
            feet,
        }
    }
}

/// Rigs are built with their legs spread or stretched out, which is not how they walk.
fn home(creature: &Creature, limb: &Limb, world: &[DAffine3]) -> DVec3 {
    /// Feet on a line are this share of the hips' width apart, and their ankles this far behind them, in leg lengths.
    const WIDTH: f64 = 0.9;
    const BEHIND: f64 = 0.02;
    /// A sprawling leg stands at this share of its length at most, so that it can step either way.
    const SPREAD: f64 = 0.78;
    let (hip, foot) = (world[limb.leg.hip().index()].translation, limb.leg.foot_at(world));
    let foot = foot.with_y(foot.y - limb.leg.sole.lowest(world));
    if Habit::of(creature).walks_on_a_line && !limb.sprawls {
        return DVec3::new(
            creature.center.x + WIDTH * (hip.x - creature.center.x),
            foot.y,
            hip.z - BEHIND * limb.leg.length,
        );
    }
    let room = (SPREAD * limb.leg.length).powi(2) - (hip.y - foot.y).powi(2);
    let out = (foot - hip).xz();
    let out = if limb.sprawls && room > 0.0 { out.clamp_length_max(room.sqrt()) } else { out };
    DVec3::new(hip.x + out.x, foot.y, hip.z + out.y)
}

impl LaidFoot {
    fn new(limb: &Limb, world: &[DAffine3]) -> Self {
        /// A flat foot is longer than this share of its leg, and than this many times its ankle's height.
        const OF_THE_LEG: f64 = 0.13;
        const OF_THE_ANKLE: f64 = 1.3;
        let placement = limb.placement(world);
        let sole = Bounds::of(limb.leg.sole.points(world).map(|point| point - placement.position));
        let Bounds { min, max } =
            sole.filter(|_| !limb.leg.pointed).unwrap_or(Bounds { min: DVec3::ZERO, max: DVec3::ZERO });
        let flat = max.z - min.z > OF_THE_LEG * limb.leg.length && max.z - min.z > -OF_THE_ANKLE * min.y;
        let toe = limb.leg.toe.filter(|_| flat).map(|toe| world[toe.index()].translation.z - placement.position.z);
        let point = |z: f64| DVec3::new(0.0, min.y, z);
        Self { rotation: placement.rotation, heel: point(min.z), ball: point(toe.unwrap_or(max.z)), flat }
    }
}
