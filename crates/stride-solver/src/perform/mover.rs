//! An actor's body, as planning and avoidance see it.

use glam::DVec3;
use stride_motion::legs::{Creature, Posture};
use stride_scene::{Bounds, Bulk};

use super::Performer;
use crate::travel::{Agility, Mover};

/// With no cycle to say otherwise, legs walk at this Froude number, and all else goes at this speed in metres a second.
const EASY_WALK: f64 = 0.16;
const DEFAULT_SPEED: f64 = 1.0;
/// Legs take a step of this share of their length, and a wheel one of this share of its radius.
const LEG_STEP: f64 = 0.5;
const WHEEL_STEP: f64 = 0.4;
/// A body is at least this many leg lengths in radius, and this many wider than its feet. Its mesh cannot tell, as its
/// arms or its wings may be spread.
const GIRTH: f64 = 0.33;
const BEYOND_THE_FEET: f64 = 0.15;
/// An easy turn has a radius of this many sizes, or this many lengths of the body if that is more.
const TURN_BY_SIZE: f64 = 1.2;
const TURN_BY_LENGTH: f64 = 1.3;
/// The size of a rig that shows nothing, in metres.
const NO_SIZE: f64 = 1.0;

impl Performer<'_> {
    pub(super) fn mover(&self) -> Mover {
        let (actor, gravity) = (self.actor, self.shot.gravity);
        let bounds = self.rig.bounds.filter(|bounds| bounds.size().max_element() > 0.0);
        let Bounds { min, max } =
            bounds.unwrap_or(Bounds { min: DVec3::splat(-NO_SIZE / 2.0), max: DVec3::splat(NO_SIZE / 2.0) });
        let (extent, repertoire) = (max - min, self.base.repertoire());
        let size = extent.max_element() / 2.0;
        let plain = Mover {
            size,
            speed: self.base.own_speed().unwrap_or(DEFAULT_SPEED),
            bulk: Bulk {
                radius: (extent.x / 2.0).max(BEYOND_THE_FEET * size),
                step: LEG_STEP * size,
                height: extent.y.max(size),
            },
            agility: if actor.undulation.is_some() { &Agility::LEGLESS } else { &Agility::UPRIGHT },
            turning_radius: TURN_BY_SIZE * size,
            nose: max.z.max(0.0),
            arm: None,
            gravity,
        };
        if let Some((radius, wheelbase)) = self.base.wheel_sizes() {
            // One axle alone can pivot, as can several that do not steer.
            let steers = actor.wheels.iter().any(|wheel| wheel.steer);
            return Mover {
                agility: if steers { &Agility::STEERED } else { &Agility::SKIDDED },
                bulk: Bulk { step: WHEEL_STEP * radius, ..plain.bulk },
                turning_radius: plain.turning_radius.max(TURN_BY_LENGTH * wheelbase),
                ..plain
            };
        }
        let Some(creature) = repertoire.and_then(|it| it.creature.as_ref()).filter(|_| self.base.walker.is_some())
        else {
            return plain;
        };
        let (size, (width, length)) = (
            creature.length,
            footprint(creature, &repertoire.map(|it| it.rest.world(&self.rig.scene)).unwrap_or_default()),
        );
        let body = repertoire.and_then(|it| it.body.as_ref());
        let is_upright = creature.bearing.posture == Posture::Upright;
        Mover {
            size,
            speed: self.base.own_speed().unwrap_or((EASY_WALK * gravity * size).sqrt()),
            bulk: Bulk {
                radius: (width + BEYOND_THE_FEET * size).max(GIRTH * size),
                step: LEG_STEP * size,
                ..plain.bulk
            },
            agility: if is_upright { &Agility::UPRIGHT } else { &Agility::LYING },
            turning_radius: (TURN_BY_SIZE * size).max(TURN_BY_LENGTH * length),
            nose: if is_upright { BEYOND_THE_FEET * size } else { plain.nose },
            arm: body.and_then(|body| body.arms.first()).map(|arm| arm.length),
            gravity,
        }
    }
}

/// How far its feet stand to the side, and how far apart its hips are, fore and aft.
fn footprint(creature: &Creature, world: &[glam::DAffine3]) -> (f64, f64) {
    let width = creature.limbs.iter().map(|limb| limb.leg.foot_at(world).x.abs()).fold(0.0, f64::max);
    (width, Bounds::of(creature.limbs.iter().map(|limb| limb.hip)).map_or(0.0, |hips| hips.size().z))
}
