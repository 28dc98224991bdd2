//! A rig's body: what it declares of it, and the rest as it is found.

use glam::DVec3;
use stride_anatomy::{Body, Given, GivenLeg, Skeleton};
use stride_scene::notes::{NodeNotes, PartNote};

use super::Rig;
use crate::problem::OrReport;
use crate::{Problem, spec};

impl Rig {
    /// Found once, when it is first asked for.
    pub(crate) fn body(&self) -> Option<&Body> {
        self.body.get_or_init(|| self.find_body(&Skeleton::new(&self.scene, None))).as_ref()
    }

    /// The same, for a caller that has the skeleton of the rig's scene already.
    pub(crate) fn body_in(&self, skeleton: &Skeleton) -> Option<&Body> {
        self.body.get_or_init(|| self.find_body(skeleton)).as_ref()
    }

    fn find_body(&self, skeleton: &Skeleton) -> Option<Body> {
        Body::of(
            skeleton,
            &Given { forward: (self.forward_given || !self.imported).then_some(DVec3::Z), ..self.given() },
        )
    }

    /// Its declared legs. Its other parts are noted on their nodes.
    pub(super) fn given(&self) -> Given {
        let legs = self.legs.iter().map(|leg| GivenLeg { hip: leg.hip, foot: leg.foot, toe: leg.toe });
        Given { legs: (!self.legs.is_empty()).then(|| legs.collect()), ..Given::default() }
    }
}

/// Notes the parts that a rig names on their nodes, so that whatever looks at its bakes finds the same body.
pub(super) fn note_parts(rig: &mut Rig, spec: &spec::Rig, problems: &mut Vec<Problem>) {
    let mut shoulder = None;
    for (part, name) in &spec.joints {
        let bone = rig.bone(name).or_report(problems);
        let above = std::mem::replace(&mut shoulder, bone).filter(|_| *part == PartNote::Hand);
        let Some(bone) = bone else { continue };
        if above.is_some_and(|shoulder| rig.scene.ancestors(bone).all(|above| above != shoulder)) {
            let message = format!("the hand '{}' is not below its shoulder", name.text);
            problems
                .push(Problem::error(name.origin, message).hint("`shoulder` is the upper arm, and `hand` the wrist"));
        }
        let notes = NodeNotes { part: Some(*part), ..rig.scene[bone].notes() };
        rig.scene[bone].set_notes(&notes);
    }
}
