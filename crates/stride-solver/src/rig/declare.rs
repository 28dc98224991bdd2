//! Bones, chains and legs that are written in a rig.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DMat3, DQuat, DVec3};
use stride_motion::space::ParentSpace;
use stride_scene::{Node, NodeId, Pose, Scene, Transform};

use super::{DeclaredChain, DeclaredLeg, Rig, names};
use crate::problem::OrReport;
use crate::problem::gather::MOST_ERRORS;
use crate::spec::{self, LegOver, Name, Part};
use crate::world::shapes::{self, Solid};
use crate::{Problem, ProblemKind, Settings};

/// Points nearer than this, in metres, give a bone no direction.
const NO_LENGTH: f64 = 1e-9;

/// Adds the parts, each after its parent, and one mesh of their shapes.
pub(super) fn add_parts(rig: &mut Rig, spec: &spec::Rig, settings: &Settings, problems: &mut Vec<Problem>) {
    let mut skeleton = Scaffold::new(&mut rig.scene);
    let mut joints: Vec<Vec<NodeId>> = vec![Vec::new(); spec.parts.len()];
    let (order, circular) = parents_first(&spec.parts, problems);
    for index in order {
        let part = &spec.parts[index];
        let parent = parent_of(part).filter(|_| !circular[index] && problems.len() < MOST_ERRORS);
        let mut parent = parent.and_then(|name| skeleton.find(name, &spec.parts).or_report(problems));
        for (name, at, toward) in joints_of(part, problems) {
            parent = Some(skeleton.add(name, parent, at, toward, problems));
            joints[index].extend(parent);
        }
    }

    let mut solids = Vec::new();
    for (part, joints) in spec.parts.iter().zip(joints) {
        match part {
            Part::Bone(bone) => solids.extend(bone.shape.map(|_| Solid::Bone(joints[0], bone))),
            Part::Chain(chain) => {
                if chain.is_leg {
                    let (name, hip, foot) = (chain.name.clone(), joints[0], joints[joints.len() - 1]);
                    rig.legs.push(DeclaredLeg { name, hip, foot, toe: None, stretch: chain.stretch });
                }
                rig.chains.push(DeclaredChain { name: chain.name.text.clone(), joints: joints.clone() });
                solids.push(Solid::Chain(joints, chain));
            }
        }
    }
    problems.extend(shapes::check(&solids, settings, &spec.name).err());
    if !solids.is_empty() && !problems.iter().any(Problem::is_error) {
        shapes::add(&mut rig.scene, &format!("{}_mesh", spec.name.text), &solids);
    }
}

/// A leg over bones that exist. Its foot need not be below its hip: many rigs hang their feet from the root.
pub(super) fn leg_over(rig: &Rig, leg: &LegOver, problems: &mut Vec<Problem>) -> Option<DeclaredLeg> {
    let mut find = |name: &Name| rig.bone(name).or_report(problems);
    let (hip, foot, toe) = (find(&leg.hip), find(&leg.foot), leg.toe.as_ref().map(find));
    let (hip, foot) = (hip?, foot?);
    if hip == foot || rig.scene.ancestors(hip).any(|above| above == foot) {
        let message = format!("the foot of leg '{}' is not beyond its hip", leg.name.text);
        problems.push(
            Problem::error(leg.foot.origin, message).hint("`hip` is the leg's first joint, and `foot` its ankle"),
        );
        return None;
    }
    Some(DeclaredLeg { name: leg.name.clone(), hip, foot, toe: toe.flatten(), stretch: leg.stretch })
}

/// A scene to which bones are being added.
struct Scaffold<'a> {
    scene: &'a mut Scene,
    world: Vec<DAffine3>,
    by_name: HashMap<String, NodeId>,
}

impl<'a> Scaffold<'a> {
    fn new(scene: &'a mut Scene) -> Self {
        let bones = scene.node_ids().rev().filter(|&id| scene[id].mesh.is_none());
        let by_name = bones.map(|id| (scene[id].name.clone(), id)).collect();
        Self { world: Pose::rest(scene).world(scene), by_name, scene }
    }

    fn find(&self, name: &Name, parts: &[Part]) -> Result<NodeId, Problem> {
        let found = self.by_name.get(&name.text).copied().map_or_else(|| names::bone(self.scene, name), Ok);
        found.map_err(|mut problem| {
            if let ProblemKind::UnknownName { known, .. } = &mut problem.kind {
                known.extend(parts.iter().flat_map(bone_names).filter(|name| !self.by_name.contains_key(name)));
            }
            problem
        })
    }

    /// The bone is of unit size in the rig, whatever its parent's scale.
    fn add(
        &mut self,
        name: Name,
        parent: Option<NodeId>,
        at: DVec3,
        toward: DVec3,
        problems: &mut Vec<Problem>,
    ) -> NodeId {
        let above = parent.map_or(DAffine3::IDENTITY, |parent| self.world[parent.index()]);
        let (space, axes) = (ParentSpace::new(above), DMat3::from_quat(aim(toward)));
        let columns = [axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| space.offset(axis));
        let mut rest = Transform::from_matrix(DAffine3::from_cols(columns[0], columns[1], columns[2], space.point(at)));
        if rest.scale.abs_diff_eq(DVec3::ONE, 1e-5) {
            rest.scale = DVec3::ONE;
        }
        self.world.push(above * rest.matrix());
        let id = self.scene.add_node(Node { bone: true, ..Node::new(&name.text, parent, rest) });
        if self.by_name.insert(name.text.clone(), id).is_some() {
            problems.push(Problem::error(name.origin, format!("the rig already has a bone '{}'", name.text)));
        }
        id
    }
}

/// The rotation that points +Y along a direction, and keeps +X as near the rig's as it can: so a limb that is drawn
/// in a side view bends about its own X, and a mirrored one has mirrored axes.
fn aim(toward: DVec3) -> DQuat {
    let Some(y) = toward.try_normalize() else { return DQuat::IDENTITY };
    let across = DVec3::X.reject_from_normalized(y);
    let x = if across.length() > 1e-6 { across.normalize() } else { y.cross(DVec3::Z).normalize() };
    DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y)))
}

/// The name, place and direction of each of a part's joints.
fn joints_of(part: &Part, problems: &mut Vec<Problem>) -> Vec<(Name, DVec3, DVec3)> {
    let (Name { text, origin }, names) = (name_of(part), bone_names(part));
    let places: Vec<(DVec3, DVec3)> = match part {
        Part::Bone(bone) => vec![(bone.at, bone.to.map_or(DVec3::Y, |to| to - bone.at))],
        Part::Chain(chain) => {
            let bones: Vec<_> = chain.through.array_windows().map(|&[from, to]| (from, to - from)).collect();
            let tip = bones.last().map(|&(from, toward)| (from + toward, toward));
            bones.into_iter().chain(tip).collect()
        }
    };
    if let Some(index) = places.iter().position(|(_, toward)| toward.length() < NO_LENGTH) {
        let hint = match part {
            Part::Bone(_) => "move `to` away from `at`, or leave it out".to_string(),
            Part::Chain(_) => format!("points {} and {} of '{text}' are the same", index + 1, index + 2),
        };
        problems.push(Problem::error(*origin, format!("bone '{}' has no length", names[index])).hint(hint));
    }
    names.into_iter().zip(places).map(|(text, (at, toward))| (Name { text, origin: *origin }, at, toward)).collect()
}

/// The parts' indices, with each after the part that holds its parent, and for each whether its parent must be ignored
/// to break a circle.
fn parents_first(parts: &[Part], problems: &mut Vec<Problem>) -> (Vec<usize>, Vec<bool>) {
    let named =
        parts.iter().enumerate().flat_map(|(index, part)| bone_names(part).into_iter().map(move |it| (it, index)));
    let holders: HashMap<String, usize> = named.collect();
    let (mut order, mut placed, mut circular) = (Vec::new(), vec![false; parts.len()], vec![false; parts.len()]);
    for first in 0..parts.len() {
        let (mut line, mut seen, mut next) = (Vec::new(), HashSet::new(), Some(first));
        while let Some(index) = next.filter(|&index| !placed[index]) {
            line.push(index);
            seen.insert(index);
            let Some(parent) = parent_of(&parts[index]) else { break };
            next = holders.get(&parent.text).copied();
            if next.is_some_and(|holder| seen.contains(&holder)) {
                let message = format!("'{}' is its own ancestor", name_of(&parts[index]).text);
                problems.push(Problem::error(parent.origin, message));
                (circular[index], next) = (true, None);
            }
        }
        line.iter().for_each(|&index| placed[index] = true);
        order.extend(line.into_iter().rev());
    }
    (order, circular)
}

fn bone_names(part: &Part) -> Vec<String> {
    let stem = &name_of(part).text;
    match part {
        Part::Bone(_) => vec![stem.clone()],
        Part::Chain(chain) => {
            (1..chain.through.len()).map(|number| format!("{stem}_{number}")).chain([format!("{stem}_tip")]).collect()
        }
    }
}

fn name_of(part: &Part) -> &Name {
    match part {
        Part::Bone(bone) => &bone.name,
        Part::Chain(chain) => &chain.name,
    }
}

fn parent_of(part: &Part) -> Option<&Name> {
    match part {
        Part::Bone(bone) => bone.parent.as_ref(),
        Part::Chain(chain) => chain.parent.as_ref(),
    }
}
