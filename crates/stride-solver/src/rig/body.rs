//! A rig's body: what it declares of it, and the rest as it is found.

use glam::DVec3;
use stride_anatomy::{Body, Given, GivenLeg, Skeleton};

use super::Rig;

impl Rig {
    /// Found once, when it is first asked for.
    pub(crate) fn body(&self) -> Option<&Body> {
        self.body.get_or_init(|| self.find_body(&Skeleton::new(&self.scene, None))).as_ref()
    }

    fn find_body(&self, skeleton: &Skeleton) -> Option<Body> {
        let legs = self.legs.iter().map(|leg| GivenLeg { hip: leg.hip, foot: leg.foot, toe: leg.toe });
        let given = Given {
            forward: self.forward_given.then_some(DVec3::Z),
            legs: (!self.legs.is_empty()).then(|| legs.collect()),
            ..Given::default()
        };
        Body::of(skeleton, &given)
    }
}
