//! Skeletons, whose joints become nodes, and their animation.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine3, DQuat, Vec3};
use openusd::gf::f16;
use stride_host::Result;
use stride_scene::{Node, NodeId, Property, rotation_keys};

use super::clips::{Animated, moments};
use super::morphs::Morphed;
use super::nodes::Above;
use super::timeline::ClipKeys;
use super::xform::{inverse, matrices, split};
use super::{UsdReader, malformed};
use crate::note::{EXACT_SCALES, Note};
use crate::stage::{Prim, UsdAttribute};

#[derive(Default)]
pub(super) struct Skeletons {
    pub(super) all: Vec<ReadSkeleton>,
    by_path: HashMap<String, usize>,
}

pub(super) struct ReadSkeleton {
    /// The node that its top joints are below.
    pub(super) node: Option<NodeId>,
    pub(super) joints: Vec<SkeletonJoint>,
    /// Each joint's index, by its path.
    pub(super) indices: HashMap<String, usize>,
    /// The path of its animation; empty if it has none.
    source: String,
    /// The meshes whose blend shapes its animation weighs.
    pub(super) morphed: Vec<Morphed>,
}

pub(super) struct SkeletonJoint {
    /// A helper stands for its parent's node.
    pub(super) node: Option<NodeId>,
    is_helper: bool,
    pub(super) inverse_bind: DAffine3,
}

impl Skeletons {
    pub(super) fn index(&self, path: &str) -> Option<usize> {
        self.by_path.get(path).copied()
    }

    pub(super) fn joint(&self, skeleton: usize, joint: usize) -> Option<NodeId> {
        self.all[skeleton].joints.get(joint)?.node
    }

    pub(super) fn source(&self, skeleton: usize) -> &str {
        &self.all[skeleton].source
    }
}

impl UsdReader<'_> {
    pub(super) fn read_skeleton(&mut self, prim: &Prim, note: &Note, above: Above) -> Result<()> {
        let paths = prim.texts("joints");
        let listed = |name| {
            let numbers = prim.value(name).map(|value| value.doubles()).unwrap_or_default();
            match matrices(&numbers).collect::<Vec<_>>() {
                list if list.is_empty() || list.len() == paths.len() => Ok(list),
                list => Err(malformed(prim, format!("has {} joints, but {} {name}", paths.len(), list.len()))),
            }
        };
        let (rests, binds) = (listed("restTransforms")?, listed("bindTransforms")?);
        let source = prim.inherited_target("skel:animationSource").unwrap_or_default();
        let (joints, indices, morphed) = Default::default();
        let mut skeleton = ReadSkeleton { node: above.node, joints, indices, source, morphed };
        // Either list can be made from the other.
        let mut worlds: Vec<DAffine3> = Vec::new();
        for (index, path) in paths.iter().enumerate() {
            self.budget.spend(path.len(), 1)?;
            let parent = path.rmatch_indices('/').find_map(|(end, _)| skeleton.indices.get(&path[..end]).copied());
            let outer = parent.map_or(DAffine3::IDENTITY, |parent| worlds[parent]);
            let rest = rests.get(index).copied().or(binds.get(index).map(|bind| inverse(outer) * *bind));
            let rest = rest.unwrap_or_default();
            worlds.push(binds.get(index).copied().unwrap_or(outer * rest));

            let note = note.joints.get(&index).cloned().unwrap_or_default();
            let mut node = parent.map_or(above.node, |parent| skeleton.joints[parent].node);
            if !note.helper {
                let name = note.name.unwrap_or_else(|| path.rsplit('/').next().unwrap_or_default().into());
                let joint = Node::new(name, node, split(rest, &prim.path, self.losses));
                let (bone, hidden, properties) = (!note.plain, note.hidden, note.properties);
                node = Some(self.push_node(Node { bone, hidden, properties, ..joint })?);
            }
            skeleton.joints.push(SkeletonJoint { node, is_helper: note.helper, inverse_bind: inverse(worlds[index]) });
            skeleton.indices.entry(path.clone()).or_insert(index);
        }
        let index = self.found.skeletons.all.len();
        self.found.skeletons.all.push(skeleton);
        self.found.skeletons.by_path.insert(prim.path.clone(), index);
        self.found.movers.push(Animated::Skeleton { path: prim.path.clone(), index });
        Ok(())
    }

    /// The animation that a skeleton plays.
    pub(super) fn animation(&self, skeleton: &Prim) -> Result<Option<Rc<Prim>>> {
        let Some(path) = skeleton.inherited_target("skel:animationSource") else { return Ok(None) };
        let animation = self.stage.prim(&path)?;
        if animation.is_none() {
            self.losses.add("dropped-channel", "a skeleton's animation is missing", path);
        }
        Ok(animation)
    }

    pub(super) fn key_skeleton(&self, prim: &Prim, index: usize, timeline: &mut ClipKeys) -> Result<()> {
        let Some(animation) = self.animation(prim)? else { return Ok(()) };
        let skeleton = &self.found.skeletons.all[index];
        self.key_morphs(&animation, &skeleton.morphed, timeline)?;

        let listed = animation.texts("joints");
        // Each node's place in the animation's lists.
        let mut slots: Vec<(NodeId, usize)> = (listed.iter().enumerate())
            .filter_map(|(slot, path)| Some((&skeleton.joints[*skeleton.indices.get(path)?], slot)))
            .filter_map(|(joint, slot)| Some((joint.node.filter(|_| !joint.is_helper)?, slot)))
            .collect();
        slots.sort();
        slots.dedup_by_key(|(node, _)| *node);
        let channels =
            [(Property::Translation, "translations"), (Property::Rotation, "rotations"), (Property::Scale, "scales")];
        for (property, name) in channels.into_iter().filter(|_| !slots.is_empty()) {
            let Some(attribute) = animation.attribute(name) else { continue };
            let attribute = if property == Property::Scale { exact_scales(&animation, attribute) } else { attribute };
            let codes = timeline.codes([attribute], false, 4 * listed.len(), &animation.path)?;
            let keys = match property {
                Property::Rotation => {
                    columns(&codes, listed.len(), &slots, |code| attribute.rotations_at(code)).map(|columns| {
                        columns.map(|column: Vec<DQuat>| rotation_keys(column.into_iter())).collect::<Vec<_>>()
                    })
                }
                _ => columns(&codes, listed.len(), &slots, |code| vectors(&attribute.numbers_at(code)))
                    .map(|columns| columns.map(Vec::into_flattened).collect()),
            };
            match keys {
                Some(keys) => {
                    let keys = slots.iter().zip(keys).map(|(&(node, _), values)| (node, property, values));
                    timeline.add(&self.scene, codes, keys.collect());
                }
                None => {
                    let item = format!("{}.{name}", animation.path);
                    self.losses.add("dropped-channel", "lists that are not one for each joint were dropped", item);
                }
            }
        }
        Ok(())
    }
}

fn vectors(numbers: &[f64]) -> Vec<[f32; 3]> {
    numbers.as_chunks().0.iter().map(|&[x, y, z]| Vec3::new(x as f32, y as f32, z as f32).into()).collect()
}

/// For each slot, its value at every time code. None if some sample does not hold `count` values.
fn columns<T: Copy, F: Fn(Option<f64>) -> Vec<T>>(
    codes: &[f64],
    count: usize,
    slots: &[(NodeId, usize)],
    sample: F,
) -> Option<std::vec::IntoIter<Vec<T>>> {
    let mut columns: Vec<Vec<T>> = slots.iter().map(|_| Vec::with_capacity(codes.len())).collect();
    for row in moments(codes).map(sample) {
        if row.len() != count {
            return None;
        }
        columns.iter_mut().zip(slots).for_each(|(column, &(_, slot))| column.push(row[slot]));
    }
    Some(columns.into_iter())
}

/// The scales that stride stored as floats, unless another program has changed the halves since.
fn exact_scales<'a>(animation: &'a Prim, halves: UsdAttribute<'a>) -> UsdAttribute<'a> {
    let agrees = |exact: &UsdAttribute| {
        let codes: Vec<f64> = halves.codes().chain(exact.codes()).collect();
        let rounded = |code| exact.numbers_at(code).into_iter().map(|it| f16::from_f32(it as f32).to_f64());
        moments(&codes).all(|code| rounded(code).eq(halves.numbers_at(code)))
    };
    animation.attribute(EXACT_SCALES).filter(agrees).unwrap_or(halves)
}
