//! The binding of meshes to skeletons.

use std::collections::HashMap;
use std::sync::Arc;

use stride_host::Result;
use stride_scene::{Influences, Skin, SkinId};

use super::primvar::{FaceCorner, Primvar, Sizes};
use super::xform::matrices;
use super::{UsdReader, malformed};
use crate::stage::Prim;

pub(super) const JOINT_INDICES: &str = "primvars:skel:jointIndices";
const JOINT_WEIGHTS: &str = "primvars:skel:jointWeights";

#[derive(Default)]
pub(super) struct Skins(HashMap<Key, SkinId>);

/// A skin's skeleton, the indices of its joints in that, and the bits of its mesh's bind matrix.
type Key = (usize, Vec<Option<usize>>, [u64; 12]);

impl UsdReader<'_> {
    /// The skeleton that a mesh is bound to. As in Pixar's library, a binding counts only below a `SkelRoot`.
    pub(super) fn skeleton_of(&self, prim: &Prim) -> Option<usize> {
        let path = prim.inherited_target("skel:skeleton")?;
        let index = self.found.skeletons.index(&path).filter(|_| prim.lineage().any(|it| it.kind() == "SkelRoot"));
        if index.is_none() {
            self.losses.add("unbound-skin", "meshes have no SkelRoot or no skeleton, and stay rigid", &prim.path);
        }
        index
    }

    pub(super) fn skin(&mut self, prim: &Prim, index: usize) -> Result<SkinId> {
        let inherited = |name: &str| prim.lineage().find_map(|prim| prim.value(name));
        if inherited("primvars:skel:skinningMethod").and_then(|method| method.text()) == Some("dualQuaternion") {
            self.losses.add("dual-quaternion-skin", "dual-quaternion skins became linear", &prim.path);
        }
        let numbers = inherited("primvars:skel:geomBindTransform").map(|it| it.doubles()).unwrap_or_default();
        let bind = matrices(&numbers).next().unwrap_or_default();
        let skeleton = &self.found.skeletons.all[index];
        let order: Vec<Option<usize>> = match inherited("skel:joints") {
            Some(paths) => paths.texts().iter().map(|path| skeleton.indices.get(path).copied()).collect(),
            None => (0..skeleton.joints.len()).map(Some).collect(),
        };
        self.budget.spend(order.len(), 2 * size_of_val(&bind))?;
        let key = (index, order, bind.to_cols_array().map(f64::to_bits));
        if let Some(&skin) = self.found.skins.0.get(&key) {
            return Ok(skin);
        }
        // A joint that the skeleton lacks stays with the skeleton itself.
        let joint = |joint: &Option<usize>| match joint.map(|joint| &skeleton.joints[joint]) {
            Some(joint) => Some((joint.node?, joint.inverse_bind * bind)),
            None => Some((skeleton.node?, bind)),
        };
        let joints = key.1.iter().map(joint).collect::<Option<(Vec<_>, Vec<_>)>>().filter(|it| !it.0.is_empty());
        let (joints, inverse_binds) = joints.ok_or_else(|| malformed(prim, "is bound to joints that do not exist"))?;
        // The actors of a crowd come one after another.
        let same = self.scene.skins.last().filter(|last| *last.inverse_binds == inverse_binds);
        let inverse_binds = same.map_or_else(|| inverse_binds.into(), |last| Arc::clone(&last.inverse_binds));
        let skin = self.scene.add_skin(Skin { name: prim.note().skin, joints, inverse_binds });
        self.found.skins.0.insert(key, skin);
        Ok(skin)
    }

    /// The joints that move each point, in no more slots than are used.
    pub(super) fn influences(&self, prim: &Prim, sizes: &Sizes) -> Result<Influences> {
        let primvar = |name| {
            let owner = Primvar::owner(prim, name)?;
            Primvar::read(owner, name, 1, sizes, None).filter(|primvar| !primvar.splits_points())
        };
        let both = primvar(JOINT_INDICES).zip(primvar(JOINT_WEIGHTS)).filter(|(a, b)| a.width == b.width);
        let (joints, weights) = both.ok_or_else(|| malformed(prim, "has joint weights that do not fit its points"))?;
        self.budget.spend(sizes.points, joints.width.saturating_mul(size_of::<(u16, f32)>()))?;
        let pulls = |point: usize| {
            let at = FaceCorner { point: point as u32, ..FaceCorner::default() };
            joints.get(at).iter().zip(weights.get(at)).filter(|(_, weight)| **weight > 0.0)
        };
        let per_vertex = (0..sizes.points).map(|point| pulls(point).count()).max().unwrap_or(0).max(1);
        let slots = sizes.points * per_vertex;
        let mut influences = Influences { per_vertex, joints: vec![0; slots], weights: vec![0.0; slots] };
        let mut any_unweighted = false;
        for point in 0..sizes.points {
            let (sum, first) = (pulls(point).map(|(_, weight)| weight).sum::<f32>(), point * per_vertex);
            any_unweighted |= sum == 0.0;
            influences.weights[first] = 1.0;
            for (slot, (&joint, weight)) in (first..).zip(pulls(point)) {
                let joint = u16::try_from(joint as i64).map_err(|_| malformed(prim, format!("names joint {joint}")))?;
                (influences.joints[slot], influences.weights[slot]) = (joint, weight / sum);
            }
        }
        if any_unweighted {
            self.losses.add("unweighted-vertices", "vertices with no weight follow the first joint", &prim.path);
        }
        Ok(influences)
    }
}
