//! What planting knows of one leg at each frame, and what it has decided so far.

use glam::{DVec3, Vec3Swizzles};
use stride_scene::Pose;

use super::contact::Plant;
use super::sole::Soles;
use super::{FootPlan, Planting};
use crate::legs::Limb;
use crate::posed::{matrices, update};
use crate::space::Placement;

/// One leg through the whole passage. Placements and hips are in the world.
pub(super) struct LegMotion<'a> {
    /// Among the creature's limbs.
    pub(super) index: usize,
    pub(super) limb: &'a Limb,
    /// Where the poses have the foot, in the legs' own space.
    pub(super) posed: Vec<DVec3>,
    /// Where the plan has the foot, with heights from y = 0.
    pub(super) free: Vec<Placement>,
    /// Where it really goes.
    pub(super) placed: Vec<Placement>,
    /// How much lower it could go in a swing, and still be off the ground.
    pub(super) leeway: Vec<f64>,
    pub(super) plants: Vec<Plant>,
    pub(super) clearance: f64,
    pub(super) pivots: Option<f64>,
    pub(super) soles: Soles<'a>,
    pub(super) hips: Vec<DVec3>,
    pub(super) reaches: Vec<Extension>,
    /// How far the foot ends up from its place.
    pub(super) misses: Vec<f64>,
}

impl<'a> LegMotion<'a> {
    /// The legs that have any contacts.
    pub(super) fn of_all(planting: &Planting<'a>, poses: &[Pose], feet: &[FootPlan]) -> Vec<Self> {
        let Planting { scene, creature, passage, .. } = *planting;
        let motion = |(index, (limb, plan)): (usize, (&'a Limb, &FootPlan))| {
            let in_world = |(frame, free): (usize, &Placement)| Placement {
                position: passage.to_world(frame, free.position).with_y(free.position.y),
                rotation: passage.rotation(frame) * free.rotation,
            };
            let free: Vec<Placement> = plan.free.iter().enumerate().map(in_world).collect();
            let plants = plan.contacts.iter().map(|frames| Plant::new(frames.clone(), &free)).collect();
            let (posed, hips, reaches) = Default::default();
            let soles = Soles::new(limb, poses.len());
            let (placed, clearance, misses) = (free.clone(), plan.clearance, vec![0.0; poses.len()]);
            Self {
                index,
                limb,
                posed,
                free,
                placed,
                leeway: vec![0.0; poses.len()],
                plants,
                clearance,
                pivots: planting.pivots,
                soles,
                hips,
                reaches,
                misses,
            }
        };
        let planned = creature.limbs.iter().zip(feet).enumerate().filter(|(_, (_, plan))| !plan.contacts.is_empty());
        let mut legs: Vec<Self> = planned.map(motion).collect();

        let (mut world, is_rigid) = (matrices(scene), planting.has_rigid_soles());
        for (frame, pose) in poses.iter().enumerate() {
            update(scene, pose, &mut world, &creature.nodes);
            for leg in &mut legs {
                leg.posed.push(leg.limb.leg.foot_at(&world));
                leg.reaches.push(Extension::new(&leg.limb.chain.segments(&world), planting));
                // A soft sole is measured again before any swing is lifted.
                if is_rigid || leg.is_down(frame) || leg.is_tight(frame) {
                    leg.soles.measure(frame, &world);
                }
                leg.hips.push(passage.to_world(frame, world[leg.limb.leg.hip().index()].translation));
            }
        }
        legs
    }

    fn is_down(&self, frame: usize) -> bool {
        let next = self.plants.partition_point(|plant| plant.frames.end <= frame);
        self.plants.get(next).is_some_and(|plant| plant.frames.start <= frame)
    }

    /// From the hip to the ankle when straight, at rest.
    pub(super) fn length(&self) -> f64 {
        self.limb.leg.length
    }

    /// How far from the hip the ankle may be, with all the stretch that is allowed.
    pub(super) fn utmost(&self, frame: usize) -> f64 {
        self.reaches[frame].most * self.limb.stretch.unwrap_or(1.0)
    }

    /// Whether its knee may run out of fold. A take's performer may kneel, and a leg of one bone slides up into the body.
    pub(super) fn may_cramp(&self) -> bool {
        self.pivots.is_none() && !self.limb.sprawls && self.limb.leg.bones.len() > 1
    }

    /// Whether it has a foot, and comes near enough to that at a frame for the foot's roll to matter.
    pub(super) fn is_tight(&self, frame: usize) -> bool {
        /// The factor on the folded leg's length within which the poses have the ankle.
        const TIGHT: f64 = 3.0;
        self.may_cramp() && !self.limb.leg.pointed && self.reaches[frame].posed < TIGHT * self.limb.chain.shortest
    }

    /// How far the hip must come down for the leg to reach its foot; infinite if no drop would do.
    pub(super) fn drop_to_reach(&self, frame: usize) -> f64 {
        let span = self.hips[frame] - self.placed[frame].position;
        let upright = self.utmost(frame).powi(2) - span.xz().length_squared();
        if upright > 0.0 { span.y - upright.sqrt() } else { f64::INFINITY }
    }
}

/// How far from the hip the ankle may be at one frame, before any stretch.
pub(super) struct Extension {
    /// With the knee about as bent as the animator has it, and well short of locking.
    pub(super) easy: f64,
    /// A knee snaps as it nears straight, so this stops short of that, unless the animator has it straighter.
    pub(super) most: f64,
    /// As the poses have it.
    pub(super) posed: f64,
    /// The sum of the bones' lengths.
    pub(super) straight: f64,
}

impl Extension {
    fn new(bones: &[DVec3], &Planting { keeps_knees, pivots, .. }: &Planting) -> Self {
        /// A knee that nobody has posed straightens as far as it stands, within these shares of the leg.
        const UNPOSED: (f64, f64) = (0.97, 0.995);
        /// A posed one gives up this share of its bend at most, and at ease this share of that.
        const GIVE: f64 = 0.7;
        const EASY_GIVE: f64 = 0.25;
        /// Past this share of the leg, a knee is locked.
        const LOCKED: f64 = 0.99;
        /// Past this, it has no play left for the least error. Only a take may ask for that.
        const DEAD_STRAIGHT: f64 = 0.998;
        /// And past this it is no longer at ease.
        const STRAINED: f64 = 0.98;
        let (straight, now) =
            (bones.iter().map(|bone| bone.length()).sum::<f64>(), bones.iter().sum::<DVec3>().length());
        let most = match bones.len() {
            2 if !keeps_knees => now.clamp(UNPOSED.0 * straight, UNPOSED.1 * straight),
            2 => now.max(now + GIVE * (LOCKED * straight - now)),
            _ => now + GIVE * (straight - now),
        };
        let most = if pivots.is_some() { most } else { most.min(DEAD_STRAIGHT * straight) };
        let easy = if keeps_knees { now + EASY_GIVE * (most - now) } else { most };
        Self { easy: if pivots.is_some() { easy } else { easy.min(STRAINED * straight) }, most, posed: now, straight }
    }
}
