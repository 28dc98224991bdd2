//! Changes of length at constant volume.
//!
//! A stretched bone is never scaled itself, or its children would be. A leaf joint takes over its skin weights and
//! carries the scale, and the children are moved.

mod axis;
mod carriers;

use std::collections::BTreeMap;

use glam::{DMat3, DVec3};
use stride_scene::{NodeId, Pose};

use self::carriers::End;
use crate::problem::OrReport;
use crate::rig::{DeclaredLeg, Rig};
use crate::spec::{Name, SquashBy};
use crate::{Problem, spec};

/// A curve may overshoot to nothing or less, where no width keeps the volume.
pub(crate) const LEAST_FACTOR: f64 = 0.01;

/// The bones of a rig that are ready to stretch.
#[derive(Default)]
pub(crate) struct Carriers {
    bones: BTreeMap<NodeId, Stretchy>,
}

struct Stretchy {
    /// Of unit length, in the bone's space.
    axis: DVec3,
    /// Those that the rig came with.
    children: Vec<NodeId>,
    /// The joint that carries the scale, and which of its axes lies along the bone.
    scaled: Option<(NodeId, usize)>,
    /// The joint that draws out a chain's tube when nothing may be scaled.
    end: Option<End>,
}

impl Carriers {
    /// Multiplies a bone's length by `factor`. A bone that was not prepared stays as it is.
    pub(crate) fn stretch(&self, pose: &mut Pose, bone: NodeId, factor: f64, squash_by: SquashBy) {
        let Some(bone) = self.bones.get(&bone) else { return };
        let factor = factor.max(LEAST_FACTOR);
        let across = if squash_by == SquashBy::Scale { factor.sqrt().recip() } else { 1.0 };
        for &child in &bone.children {
            pose[child].translation = scaling(bone.axis, factor, across) * pose[child].translation;
        }
        match (squash_by, bone.scaled, bone.end) {
            (SquashBy::Scale, Some((carrier, axis)), _) => {
                let mut scale = DVec3::splat(across);
                scale[axis] = factor;
                pose[carrier].scale *= scale;
            }
            (SquashBy::Translation, _, Some(End { joint: end, length })) => {
                pose[end].translation = (length + pose[end].translation) * factor - length;
            }
            _ => {}
        }
    }

    /// Whether a node was added to carry a bone's skin.
    pub(crate) fn is_carrier(&self, node: NodeId) -> bool {
        let carriers = |bone: &Stretchy| [bone.scaled.map(|(joint, _)| joint), bone.end.map(|end| end.joint)];
        self.bones.values().flat_map(carriers).any(|carrier| carrier == Some(node))
    }
}

/// Scales by one factor along a unit axis, and by another across it.
pub(crate) fn scaling(axis: DVec3, along: f64, across: f64) -> DMat3 {
    let [x, y, z] = DVec3::AXES.map(|unit| unit * across + axis * axis.dot(unit) * (along - across));
    DMat3::from_cols(x, y, z)
}

/// Readies a finished rig for the stretching of its legs, and for that of all its actors in all shots.
pub(super) fn prepare(rig: &mut Rig, declared: &spec::Rig, stretches: &[&spec::Stretch], problems: &mut Vec<Problem>) {
    let mut wanted: Vec<(NodeId, Option<DVec3>, SquashBy)> = Vec::new();
    for leg in &rig.legs {
        let Some((_, squash_by)) = leg.stretch else { continue };
        wanted.extend(leg_bones(rig, leg).into_iter().map(|(bone, axis)| (bone, axis, squash_by)));
    }
    for stretch in stretches {
        let bones = bones(rig, &stretch.bone).or_report(problems).unwrap_or_default();
        wanted.extend(bones.into_iter().map(|bone| (bone, None, stretch.squash_by)));
    }
    if wanted.is_empty() {
        return;
    }
    let children = rig.scene.children();
    let mut bones = BTreeMap::new();
    for &(bone, axis, _) in &wanted {
        bones.entry(bone).or_insert_with(|| {
            let children = children[bone.index()].clone();
            let axis = axis.unwrap_or_else(|| axis::of(&rig.scene, declared, bone, &children));
            Stretchy { axis, children, scaled: None, end: None }
        });
    }
    for (&bone, stretchy) in &mut bones {
        let uses = |squash_by: SquashBy| wanted.iter().any(|&(other, _, by)| other == bone && by == squash_by);
        if uses(SquashBy::Scale) {
            stretchy.scaled = Some(carriers::add_scaled(&mut rig.scene, bone, stretchy.axis));
        }
        let link = rig.chains.iter().flat_map(|chain| chain.joints.windows(2)).find(|link| link[0] == bone);
        if let Some(link) = link.filter(|_| uses(SquashBy::Translation)) {
            let length = rig.scene[link[1]].rest.translation;
            let skinned = stretchy.scaled.map_or(bone, |(carrier, _)| carrier);
            stretchy.end = Some(End::add(&mut rig.scene, bone, skinned, length));
        }
    }
    carriers::weigh_ends(&mut rig.scene, &bones.values().filter_map(|bone| bone.end).collect::<Vec<_>>());
    rig.carriers = Carriers { bones };
}

/// The bones of the chain or leg of this name, or else the one bone.
pub(crate) fn bones(rig: &Rig, name: &Name) -> Result<Vec<NodeId>, Problem> {
    if let Some(chain) = rig.chains.iter().find(|chain| chain.name == name.text) {
        return Ok(chain.joints.windows(2).map(|link| link[0]).collect());
    }
    match (rig.bone(name), rig.legs.iter().find(|leg| leg.name.text == name.text)) {
        (Ok(bone), _) => Ok(vec![bone]),
        (Err(_), Some(leg)) => Ok(leg_bones(rig, leg).into_iter().map(|(bone, _)| bone).collect()),
        (Err(mut problem), None) => {
            if let crate::ProblemKind::UnknownName { known, .. } = &mut problem.kind {
                known.extend(rig.chains.iter().map(|chain| chain.name.clone()));
            }
            Err(problem)
        }
    }
}

/// The bones above the foot, each with the way to the next where that is known.
fn leg_bones(rig: &Rig, leg: &DeclaredLeg) -> Vec<(NodeId, Option<DVec3>)> {
    let scene = &rig.scene;
    let below = scene.below(&[leg.hip]);
    let in_leg = |node: &NodeId| below[node.index()] && !rig.carriers.is_carrier(*node);
    if !in_leg(&leg.foot) {
        // The foot hangs from the root, as a control.
        return scene.node_ids().filter(in_leg).map(|bone| (bone, None)).collect();
    }
    let lower = std::iter::once(leg.foot).chain(scene.ancestors(leg.foot));
    let links = scene.ancestors(leg.foot).take_while(in_leg).zip(lower);
    links.map(|(bone, next)| (bone, scene[next].rest.translation.try_normalize())).collect()
}
