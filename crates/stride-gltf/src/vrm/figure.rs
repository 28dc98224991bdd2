//! The bones of a humanoid alone, each in the space of the one above it.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use stride_host::{Limit, Result, WriteContext};
use stride_scene::{Clip, HumanBone, Interpolation, NodeId, Pose, Property, Scene, Track, Transform, rotation_keys};

use super::animation::is_still;

/// In metres: how far a bone may leave its place on its parent before the loss is worth a warning.
const SLIDE: f64 = 1e-3;

pub(super) struct Humanoid<'a> {
    scene: &'a Scene,
    /// Parents first, and so the hips.
    pub(super) joints: Vec<FigureJoint>,
    /// For each node, whether it is a joint or above one.
    bears: Vec<bool>,
    /// What makes it face +Z.
    turn: DQuat,
}

pub(super) struct FigureJoint {
    pub(super) bone: HumanBone,
    pub(super) node: NodeId,
    /// An index into the joints.
    pub(super) parent: Option<usize>,
}

impl<'a> Humanoid<'a> {
    /// None if the scene's map has no hips.
    pub(super) fn of(scene: &'a Scene) -> Option<Self> {
        let (bones, turn) = scene.keyed_humanoid()?;
        let (mut joints, mut bears) = (Vec::<FigureJoint>::new(), vec![false; scene.nodes.len()]);
        for (bone, node) in bones {
            let parent = scene.ancestors(node).find_map(|above| joints.iter().position(|joint| joint.node == above));
            scene.ancestors(node).chain([node]).for_each(|id| bears[id.index()] = true);
            joints.push(FigureJoint { bone, node, parent });
        }
        Some(Self { scene, joints, bears, turn })
    }

    /// Whether a track's motion goes into the joints.
    pub(super) fn carries(&self, track: &Track) -> bool {
        self.bears[track.node.index()] && track.property != Property::Weights
    }

    /// Each joint's place and rotation in a pose of the scene, with no scale.
    pub(super) fn locals(&self, pose: &Pose) -> Vec<Transform> {
        let world = pose.world(self.scene);
        let placed = self.joints.iter().map(|joint| Transform::from_matrix(world[joint.node.index()]));
        let placed: Vec<Transform> = placed.collect();
        let local = |(joint, own): (&FigureJoint, &Transform)| {
            let above = joint.parent.map(|parent| (placed[parent].translation, placed[parent].rotation.inverse()));
            let (origin, back) = above.unwrap_or((DVec3::ZERO, self.turn));
            let rotation = (back * own.rotation).normalize();
            Transform { translation: back * (own.translation - origin), rotation, scale: DVec3::ONE }
        };
        self.joints.iter().zip(&placed).map(local).collect()
    }

    /// A clip's tracks for the joints, which are the first nodes of `result`. Joints that slide go into `lost`.
    pub(super) fn tracks(
        &self,
        clip: &Clip,
        result: &Scene,
        lost: &mut BTreeSet<NodeId>,
        context: &WriteContext,
    ) -> Result<Vec<Track>> {
        let times = self.times(clip, context)?;
        let (mut pose, mut rotations, mut places) =
            (Pose::rest(self.scene), vec![Vec::new(); self.joints.len()], Vec::new());
        for &time in &*times {
            pose.apply(clip, time.into());
            for (index, local) in self.locals(&pose).into_iter().enumerate() {
                rotations[index].push(local.rotation);
                if index == 0 {
                    places.extend(local.translation.as_vec3().clamp(glam::Vec3::MIN, glam::Vec3::MAX).to_array());
                } else if local.translation.distance(result.nodes[index].rest.translation) > SLIDE {
                    lost.insert(self.joints[index].node);
                }
            }
        }
        let track = |index, property, values| Track {
            node: NodeId::new(index),
            property,
            interpolation: Interpolation::Linear,
            times: times.clone(),
            values,
        };
        let turns = rotations.into_iter().enumerate().filter_map(|(index, rotations)| {
            let keys = rotation_keys(rotations.into_iter());
            let rest = rotation_keys([result.nodes[index].rest.rotation].into_iter());
            (!is_still(&keys, &rest)).then(|| track(index, Property::Rotation, keys))
        });
        // A clip that leaves the hips alone leaves them to the player.
        let travels = !is_still(&places, &result.nodes[0].rest.translation.as_vec3().to_array());
        Ok(travels.then(|| track(0, Property::Translation, places)).into_iter().chain(turns).collect())
    }

    /// The clip's frames, and any keys between them.
    fn times(&self, clip: &Clip, context: &WriteContext) -> Result<Arc<[f32]>> {
        /// Times closer than this share of a frame are one.
        const SAME: f64 = 0.01;
        /// Roughly what one joint takes at one time, as it is gathered and as it is written.
        const BYTES_EACH: u64 = 64;
        let (start, rate) = (clip.start(), clip.frame_rate());
        let frames = ((clip.duration - start) * rate) as u64;
        context.limits().check(Limit::Frames, frames)?;
        let mut lists: Vec<&[f32]> = clip.tracks.iter().filter(|it| self.carries(it)).map(|it| &*it.times).collect();
        lists.dedup_by_key(|times| times.as_ptr());
        let mut times = lists.concat();
        times.extend(
            (0..=frames).map(|frame| start + frame as f64 / rate).chain([clip.duration]).map(|time| time as f32),
        );
        times.retain(|time| time.is_finite());
        times.sort_by(f32::total_cmp);
        times.dedup_by(|later, earlier| f64::from(*later - *earlier) * rate < SAME);
        context.limits().check(Limit::DecodedSize, (times.len() * self.joints.len()) as u64 * BYTES_EACH)?;
        Ok(times.into())
    }
}
