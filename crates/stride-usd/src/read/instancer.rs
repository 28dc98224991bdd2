//! Point instancers, whose instances become nodes.

use std::collections::BTreeSet;

use glam::{DQuat, DVec3};
use stride_host::{Limit, Result};
use stride_scene::{Node, NodeId, Transform};

use super::clips::{Animated, TRANSFORM_WIDTH, transform_keys};
use super::nodes::Above;
use super::timeline::ClipKeys;
use super::{UsdReader, malformed};
use crate::stage::{Prim, UsdAttribute};

impl UsdReader<'_> {
    /// Its own children are not drawn, being there to be its prototypes.
    pub(super) fn read_instancer(&mut self, prim: &Prim, above: Above) -> Result<()> {
        self.budget.limits.check(Limit::Nesting, above.instancers + 1)?;
        let paths = prim.targets("prototypes").unwrap_or_default();
        let prototypes = paths.iter().map(|path| self.stage.prim(path)).collect::<Result<Vec<_>>>()?;
        let (chosen, transforms) = (prim.ints("protoIndices"), transforms(prim, None));
        self.budget.limits.check(Limit::Nodes, (self.scene.nodes.len() + 2 * chosen.len()) as u64)?;
        let numbers = |name| prim.value(name).map(|ids| ids.doubles()).unwrap_or_default();
        let ids = numbers("ids");
        let inactive = prim.metadata("inactiveIds").map(|ids| ids.doubles()).unwrap_or_default();
        let unseen: BTreeSet<i64> = numbers("invisibleIds").iter().chain(&*inactive).map(|&id| id as i64).collect();
        let mut instances = Vec::new();
        for (index, &chosen) in chosen.iter().enumerate() {
            let prototype = prototypes.get(chosen as usize).and_then(Option::as_ref);
            let both = prototype.zip(transforms.get(index));
            let (prototype, &rest) =
                both.ok_or_else(|| malformed(prim, "has an instance with no prototype or position"))?;
            let hidden = above.hidden || unseen.contains(&ids.get(index).map_or(index as i64, |&id| id as i64));
            let node = Node { hidden, ..Node::new(format!("{}_{index}", prototype.name()), above.node, rest) };
            let (node, first) = (self.push_node(node)?, self.found.holders.len());
            self.visit(
                prototype,
                prototype.note(),
                Above { node: Some(node), hidden, instancers: above.instancers + 1 },
            )?;
            // The next instance's skeletons will have the same paths.
            self.read_meshes(first)?;
            instances.push((index, node));
        }
        self.found.movers.push(Animated::Instancer { path: prim.path.clone(), instances });
        Ok(())
    }

    pub(super) fn key_instances(
        &self,
        prim: &Prim,
        instances: &[(usize, NodeId)],
        timeline: &mut ClipKeys,
    ) -> Result<()> {
        let attributes = attributes(prim).into_iter().flatten();
        let codes = timeline.codes(attributes, false, 3 * TRANSFORM_WIDTH * instances.len(), &prim.path)?;
        let frames: Vec<Vec<Transform>> = codes.iter().map(|&code| transforms(prim, Some(code))).collect();
        if frames.iter().any(|frame| frame.len() != instances.len()) {
            self.losses.add("dropped-channel", "instances that come and go keep their first places", &prim.path);
        } else if !codes.is_empty() {
            let keys = |&(index, node): &(usize, NodeId)| {
                transform_keys(node, &frames.iter().map(|frame| frame[index]).collect::<Vec<_>>())
            };
            timeline.add(&self.scene, codes, instances.iter().flat_map(keys).collect());
        }
        Ok(())
    }
}

fn attributes(prim: &Prim) -> [Option<UsdAttribute<'_>>; 3] {
    let orientations = prim.attribute("orientationsf").or(prim.attribute("orientations"));
    [prim.attribute("positions"), orientations, prim.attribute("scales")]
}

/// The transform of each instance, at a time code or at rest.
fn transforms(prim: &Prim, code: Option<f64>) -> Vec<Transform> {
    let [positions, orientations, scales] = attributes(prim);
    let [positions, scales] = [positions, scales].map(|it| it.map(|it| it.numbers_at(code)).unwrap_or_default());
    let rotations = orientations.map(|orientations| orientations.rotations_at(code)).unwrap_or_default();
    let transform = |(index, &position): (usize, &[f64; 3])| Transform {
        translation: position.into(),
        rotation: rotations.get(index).copied().unwrap_or(DQuat::IDENTITY),
        scale: scales.as_chunks::<3>().0.get(index).map_or(DVec3::ONE, |&scale| scale.into()),
    };
    positions.as_chunks().0.iter().enumerate().map(transform).collect()
}
