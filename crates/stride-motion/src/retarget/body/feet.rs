//! Feet that are longer for their legs than the source's. Rolled as far, they would lift the heel to the knee.

use glam::{DAffine3, DQuat, DVec3};
use stride_anatomy::Leg;

use super::parts::Parts;
use crate::puppet::Puppet;
use crate::signal::smoothstep;

/// From a person's ankle to the farthest point of the sole, in leg lengths. A capture's is taken to be no less.
const USUAL_FOOT: f64 = 0.22;
/// A foot that is lifted this far, in leg lengths, has room to point as it likes.
const CLEAR: f64 = 0.5;
/// The upward share of a sole's normal below which a foot is upside down, and is not levelled at all.
const UPSIDE_DOWN: f64 = -0.7;

/// For each pair of legs, the share of a foot's tilt that is kept on the ground.
pub(super) struct KeptTilts(Vec<f64>);

impl KeptTilts {
    pub(super) fn new(source: &Puppet, target: &Puppet, parts: &Parts) -> Self {
        let reach = |of: &Puppet, leg: &Leg| {
            let ankle = leg.foot_at(&of.stand);
            leg.sole.points(&of.stand).map(|point| point.distance(ankle)).fold(0.0, f64::max) / leg.length
        };
        let share = |[their, our]: &[&Leg; 2]| (reach(source, their).max(USUAL_FOOT) / reach(target, our)).min(1.0);
        Self(parts.legs.iter().filter(|_| parts.legs_alike).map(share).collect())
    }

    /// Levels the source's turns of feet and toes, by node index, given its world matrices and its floor.
    pub(super) fn level(&self, parts: &Parts, (world, floor): (&[DAffine3], f64), turns: &mut [DQuat]) {
        for ([leg, _], &share) in parts.legs.iter().zip(&self.0).filter(|(_, share)| **share < 1.0) {
            let up = turns[leg.foot.index()] * DVec3::Y;
            // One that lies on its side or its toes does not roll, and has no nearest way to be level.
            let stands = smoothstep((up.y - UPSIDE_DOWN) / -UPSIDE_DOWN)
                * (1.0 - smoothstep((leg.sole.lowest(world) - floor) / (CLEAR * leg.length)));
            let level = DQuat::IDENTITY.slerp(DQuat::from_rotation_arc(up, DVec3::Y), (1.0 - share) * stands);
            if let Some(toe) = leg.toe {
                // Its bend from the foot shrinks as the foot's tilt does, so a toe that lay flat still does.
                let bent = turns[leg.foot.index()].slerp(turns[toe.index()], 1.0 - (1.0 - share) * stands);
                turns[toe.index()] = level * bent;
            }
            turns[leg.foot.index()] = level * turns[leg.foot.index()];
        }
    }
}
