//! The phase that moves and squashes a rig as a whole, once its own joints are settled.

use glam::DVec3;
use stride_motion::legs::{Creature, Limb};
use stride_motion::posed::{Posed, matrices};
use stride_motion::space::Placement;

use crate::base::Timeline;
use crate::rig::Rig;
use crate::rig::figure::SquashNode;

/// Applies the timeline's carriage and statures. `creature` is the rig's, if its feet were planted.
pub(super) fn apply(rig: &Rig, creature: Option<&Creature>, timeline: &mut Timeline) {
    let Timeline { poses, carriage, statures, .. } = timeline;
    for (pose, moved) in poses.iter_mut().zip(&*carriage) {
        rig.handles.carry(&rig.scene, pose, moved.rotation, moved.position);
    }
    let Some(figure) = rig.figure else { return };
    let (mut world, underside) = (matrices(&rig.scene), rig.underside());
    for (frame, (pose, &stature)) in poses.iter_mut().zip(&*statures).enumerate().filter(|(_, (_, it))| **it != 1.0) {
        let about = match (creature, carriage.get(frame)) {
            (Some(creature), _) => {
                hold_feet(creature, &mut Posed::new(&rig.scene, pose, &mut world, &creature.nodes), stature)
            }
            (None, Some(moved)) => moved.position + moved.rotation * underside,
            (None, None) => underside,
        };
        figure.squash(pose, stature, about);
    }
}

/// Draws the feet in by as much as the squash will spread them, so that none slides. Gives the point midway between.
fn hold_feet(creature: &Creature, posed: &mut Posed, stature: f64) -> DVec3 {
    let soles: Vec<DVec3> = creature.limbs.iter().map(|limb| underfoot(limb, posed)).collect();
    let about = soles.iter().sum::<DVec3>() / soles.len() as f64;
    for (limb, sole) in creature.limbs.iter().zip(soles) {
        let (foot, held) = (limb.placement(posed.world), about + (sole - about) / SquashNode::scale(stature));
        limb.reach(posed, Placement { position: foot.position + held - sole, ..foot });
    }
    about
}

/// The middle of the part of a sole that is lowest.
fn underfoot(limb: &Limb, posed: &Posed) -> DVec3 {
    /// A point counts for less the higher it is, and for nothing at this height, in leg lengths.
    const TOUCHING: f64 = 0.02;
    let (sole, reach) = (&limb.leg.sole, TOUCHING * limb.leg.length);
    let lowest = sole.lowest(posed.world);
    let weighed = sole.points(posed.world).map(|point| point.extend(1.0) * (lowest + reach - point.y).max(0.0));
    let sum: glam::DVec4 = weighed.sum();
    if sum.w > 0.0 { (sum.truncate() / sum.w).with_y(lowest) } else { limb.leg.foot_at(posed.world) }
}
