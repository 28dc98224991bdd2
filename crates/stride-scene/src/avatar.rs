//! Avatars: which bone is which part of a person, and all else that a VRM file says of one.

use std::collections::BTreeMap;

use glam::DQuat;
use serde::{Deserialize, Serialize};

use crate::{NodeId, Pose, Properties, Scene};

/// What makes a scene an avatar or an avatar's clip, besides its [humanoid map](Scene::humanoid): the licence,
/// expressions, gaze, springs and constraints. It is carried through, and takes no part in a pose.
#[derive(Clone, Debug, PartialEq)]
pub struct Avatar {
    /// VRM's extensions of the whole file, by name. Their indices are the scene's, but those of nodes are into `nodes`.
    pub extensions: Properties,
    /// The name and VRM's extensions of each node, as the scene was read. An edit may add or move nodes, so a writer
    /// finds them again by name.
    pub nodes: Vec<(String, Properties)>,
    /// What the lengths in the extensions are to be multiplied by.
    pub scale: f64,
}

impl Scene {
    /// The node of each part of a person, where the source says: the first whose notes name that part. The nodes at
    /// rest are then a T-pose, which faces -Z if the source is VRM 0.x.
    pub fn humanoid(&self) -> BTreeMap<HumanBone, NodeId> {
        let mut map = BTreeMap::new();
        for (bone, id) in self.node_ids().filter_map(|id| Some((self[id].notes().human_bone?, id))) {
            map.entry(bone).or_insert(id);
        }
        map
    }

    /// The bones that an avatar's clip keys, parents first, and the turn that makes them face +Z. They are the hips
    /// and those below, but for the eyes, which follow the gaze. None if the map has no hips.
    pub fn keyed_humanoid(&self) -> Option<(Vec<(HumanBone, NodeId)>, DQuat)> {
        use HumanBone::{Hips, LeftEye, LeftUpperLeg, RightEye, RightUpperLeg};
        let (map, rest) = (self.humanoid(), Pose::rest(self));
        let below = self.below(&[*map.get(&Hips)?]);
        let x = |bone| Some(rest.world_of(self, *map.get(&bone)?).translation.x);
        let faces_back = x(LeftUpperLeg).zip(x(RightUpperLeg)).is_some_and(|(left, right)| left < right);
        let is_keyed = |&(bone, id): &(HumanBone, NodeId)| below[id.index()] && !matches!(bone, LeftEye | RightEye);
        let mut bones: Vec<(HumanBone, NodeId)> = map.into_iter().filter(is_keyed).collect();
        bones.sort_by_key(|&(_, id)| id);
        Some((bones, if faces_back { DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0) } else { DQuat::IDENTITY }))
    }
}

/// A part of a person, as VRM 1.0 names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum HumanBone {
    Hips,
    Spine,
    Chest,
    UpperChest,
    Neck,
    Head,
    Jaw,
    LeftEye,
    RightEye,
    LeftUpperLeg,
    LeftLowerLeg,
    LeftFoot,
    LeftToes,
    LeftShoulder,
    LeftUpperArm,
    LeftLowerArm,
    LeftHand,
    LeftThumbMetacarpal,
    LeftThumbProximal,
    LeftThumbDistal,
    LeftIndexProximal,
    LeftIndexIntermediate,
    LeftIndexDistal,
    LeftMiddleProximal,
    LeftMiddleIntermediate,
    LeftMiddleDistal,
    LeftRingProximal,
    LeftRingIntermediate,
    LeftRingDistal,
    LeftLittleProximal,
    LeftLittleIntermediate,
    LeftLittleDistal,
    RightUpperLeg,
    RightLowerLeg,
    RightFoot,
    RightToes,
    RightShoulder,
    RightUpperArm,
    RightLowerArm,
    RightHand,
    RightThumbMetacarpal,
    RightThumbProximal,
    RightThumbDistal,
    RightIndexProximal,
    RightIndexIntermediate,
    RightIndexDistal,
    RightMiddleProximal,
    RightMiddleIntermediate,
    RightMiddleDistal,
    RightRingProximal,
    RightRingIntermediate,
    RightRingDistal,
    RightLittleProximal,
    RightLittleIntermediate,
    RightLittleDistal,
}
