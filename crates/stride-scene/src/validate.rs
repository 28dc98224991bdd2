//! The one checker of what a scene promises.

use rustc_hash::FxHashSet;

use crate::{Clip, Mesh, Node, NodeId, Primitive, Property, Scene, Skin};

/// A broken promise, with the item that breaks it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{item} {fault}")]
pub struct Invalid {
    item: String,
    fault: &'static str,
}

type Soundness = Result<(), &'static str>;

fn require(holds: bool, fault: &'static str) -> Soundness {
    if holds { Ok(()) } else { Err(fault) }
}

fn finite(numbers: &[f32]) -> bool {
    // No early exit, so that the loop is vectorised.
    numbers.iter().fold(true, |all, number| all & number.is_finite())
}

fn each<T>(kind: &str, items: &[T], check: impl Fn(usize, &T) -> (&str, Soundness)) -> Result<(), Invalid> {
    items.iter().enumerate().try_for_each(|(index, item)| {
        let (name, checked) = check(index, item);
        checked.map_err(|fault| {
            let item = if name.is_empty() { format!("{kind} {index}") } else { format!("{kind} '{name}'") };
            Invalid { item, fault }
        })
    })
}

impl Scene {
    /// Checks that every index is in range, every list has its length, and every number is finite.
    pub fn validate(&self) -> Result<(), Invalid> {
        each("texture", &self.textures, |_, texture| {
            (&texture.name, require(texture.image.index() < self.images.len(), "has a missing image"))
        })?;
        each("material", &self.materials, |_, material| {
            let found = material.textures().all(|slot| slot.texture.index() < self.textures.len());
            (&material.name, require(found, "has a missing texture"))
        })?;
        each("mesh", &self.meshes, |_, mesh| (&mesh.name, self.check_mesh(mesh)))?;
        each("skin", &self.skins, |_, skin| (&skin.name, self.check_skin(skin)))?;
        let highest_joints: Vec<Option<u16>> = self.meshes.iter().map(highest_joint).collect();
        each("node", &self.nodes, |index, node| (&node.name, self.check_node(index, node, &highest_joints)))?;
        each("scene", &self.stages, |_, stage| {
            let is_root = |root: &NodeId| self.nodes.get(root.index()).is_some_and(|node| node.parent.is_none());
            (&stage.name, require(stage.roots.iter().all(is_root), "lists a node that is not a root"))
        })?;
        each("clip", &self.clips, |_, clip| (&clip.name, self.check_clip(clip)))
    }

    fn check_mesh(&self, mesh: &Mesh) -> Soundness {
        let targets = mesh.target_names.len();
        require([0, targets].contains(&mesh.weights.len()), "has the wrong number of morph weights")?;
        require(finite(&mesh.weights), "has a morph weight that is not a finite number")?;
        mesh.primitives.iter().try_for_each(|primitive| {
            require(primitive.targets.len() == targets, "has parts with different numbers of morph targets")?;
            let mut materials = primitive.material.iter().chain(primitive.variants.iter().map(|(_, id)| id));
            require(materials.all(|id| id.index() < self.materials.len()), "has a missing material")?;
            let variants_found = primitive.variants.iter().all(|&(variant, _)| variant < self.variants.len());
            require(variants_found, "has a missing material variant")?;
            check_vertices(primitive)
        })
    }

    fn check_skin(&self, skin: &Skin) -> Soundness {
        require(!skin.joints.is_empty(), "has no joints")?;
        require(skin.joints.iter().all(|joint| joint.index() < self.nodes.len()), "has a missing joint")?;
        require(skin.inverse_binds.len() == skin.joints.len(), "has the wrong number of bind matrices")?;
        require(skin.inverse_binds.iter().all(|bind| bind.is_finite()), "has a bind matrix that is not finite")
    }

    fn check_node(&self, index: usize, node: &Node, highest_joints: &[Option<u16>]) -> Soundness {
        require(node.parent.is_none_or(|parent| parent.index() < index), "comes before its parent")?;
        require(node.rest.is_finite(), "has a transform that is not finite")?;
        require(node.rest.rotation.is_normalized(), "has a rotation that is not of unit length")?;
        require(node.mesh.is_none_or(|id| id.index() < self.meshes.len()), "has a missing mesh")?;
        require(node.skin.is_none_or(|id| id.index() < self.skins.len()), "has a missing skin")?;
        require(node.camera.is_none_or(|id| id.index() < self.cameras.len()), "has a missing camera")?;
        require(node.light.is_none_or(|id| id.index() < self.lights.len()), "has a missing light")?;
        require([0, self.target_count(node)].contains(&node.weights.len()), "has the wrong number of morph weights")?;
        require(finite(&node.weights), "has a morph weight that is not a finite number")?;
        let Some(skin) = node.skin else { return Ok(()) };
        let mesh = node.mesh.ok_or("has a skin but no mesh")?;
        let in_range = highest_joints[mesh.index()].is_none_or(|joint| usize::from(joint) < self[skin].joints.len());
        require(in_range, "has vertices that follow a joint which its skin lacks")
    }

    fn check_clip(&self, clip: &Clip) -> Soundness {
        require(clip.duration.is_finite() && clip.duration >= 0.0, "has a length that is negative or not finite")?;
        require(clip.rate.is_none_or(|rate| rate.is_finite() && rate > 0.0), "has a frame rate that is not positive")?;
        let (mut targets, mut checked_times) = (FxHashSet::default(), FxHashSet::default());
        clip.tracks.iter().try_for_each(|track| {
            let node = self.nodes.get(track.node.index()).ok_or("moves a missing node")?;
            require(targets.insert((track.node, track.property)), "sets one property of a node twice")?;
            if checked_times.insert(track.times.as_ptr()) {
                check_times(&track.times, clip.duration)?;
            }
            let width = match track.property {
                Property::Translation | Property::Scale => 3,
                Property::Rotation => 4,
                Property::Weights => self.target_count(node),
            };
            let count = width * track.times.len() * track.interpolation.values_per_key();
            require(width > 0 && track.values.len() == count, "has the wrong number of values for its keys")?;
            require(finite(&track.values), "has a key that is not a finite number")
        })
    }

    fn target_count(&self, node: &Node) -> usize {
        node.mesh.map_or(0, |mesh| self[mesh].target_names.len())
    }
}

fn highest_joint(mesh: &Mesh) -> Option<u16> {
    mesh.primitives.iter().filter_map(|primitive| primitive.influences.joints.iter().copied().max()).max()
}

fn check_times(times: &[f32], duration: f64) -> Soundness {
    let (Some(&first), Some(&last)) = (times.first(), times.last()) else { return Err("has a track with no keys") };
    require(first >= 0.0 && times.is_sorted_by(|a, b| a < b), "has key times that are negative or do not rise")?;
    require(f64::from(last) <= duration * (1.0 + 1e-6) + 1e-6, "has a key after its end")
}

fn check_vertices(primitive: &Primitive) -> Soundness {
    let Primitive { topology, indices, positions, normals, tangents, uvs, colors, influences, targets, .. } = primitive;
    let count = positions.len();
    require(indices.len().is_multiple_of(topology.corners()), "ends in the middle of a face or a line")?;
    let highest = indices.iter().copied().max();
    require(highest.is_none_or(|index| (index as usize) < count), "has an index past its last vertex")?;

    let offsets = targets.iter().flat_map(|target| [&target.positions, &target.normals, &target.tangents]);
    let optional = [positions, normals].into_iter().chain(offsets).map(|list| (list.as_flattened(), 3));
    let optional = optional.chain([(tangents.as_flattened(), 4)]).filter(|(numbers, _)| !numbers.is_empty());
    let sets = uvs.iter().map(|set| (set.as_flattened(), 2)).chain(colors.iter().map(|set| (set.as_flattened(), 4)));
    for (numbers, width) in optional.chain(sets).chain([(&influences.weights[..], influences.per_vertex)]) {
        require(numbers.len() == count * width, "has attributes of different lengths")?;
        require(finite(numbers), "has a vertex that is not a finite number")?;
    }
    require(influences.joints.len() == influences.weights.len(), "has different numbers of joints and weights")
}
