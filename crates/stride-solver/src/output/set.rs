//! Props and cameras in the output: a top node for each name, and its keys in each shot.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::DAffine3;
use stride_motion::keys::{push_rotation, track};
use stride_scene::notes::NodeNotes;
use stride_scene::{
    Camera, CameraId, Clip, Copier, Interpolation, Node, NodeId, Projection, Property, Scene, SettingTrack, Subject,
    Track, Transform,
};

use crate::spec::{self, Shot};
use crate::world::prop::Prop;

/// A lens is for a frame of this width, in metres, and this shape.
const FRAME_WIDTH: f64 = 0.036;
const ASPECT: f64 = 16.0 / 9.0;
/// The nearest and the farthest that a camera sees, in metres.
const DEPTH: (f64, f64) = (0.05, 1000.0);
/// Matrices that differ by less are the same but for rounding.
const STILL: f64 = 1e-9;

/// The props and cameras that are in the output so far. Each rests as it starts in its first shot.
#[derive(Default)]
pub(super) struct Set<'a> {
    props: HashMap<&'a str, NodeId>,
    cameras: HashMap<&'a str, (NodeId, CameraId)>,
    /// Those that no shot has moved from there.
    fixtures: HashSet<NodeId>,
}

impl<'a> Set<'a> {
    pub(super) fn prop(&mut self, scene: &mut Scene, clip: &mut Clip, prop: &Prop<'a>, motion: &[DAffine3]) {
        let name = &prop.spec.name.text;
        let node = *self.props.entry(name).or_insert_with(|| {
            let top = scene.add_node(Node::new(name, None, Transform::from_matrix(motion[0])));
            scene[top].set_notes(&NodeNotes { prop: true, ..NodeNotes::default() });
            Copier::with_assets(&prop.scene, scene).place(scene, Some(top), "");
            self.fixtures.insert(top);
            top
        });
        self.key(scene, clip, node, motion);
    }

    pub(super) fn camera(
        &mut self,
        scene: &mut Scene,
        clip: &mut Clip,
        spec: &'a spec::Camera,
        shot: &Shot,
        motion: &[DAffine3],
    ) {
        let (name, view) =
            (&spec.name.text, |time: f64| 2.0 * libm::atan(FRAME_WIDTH / ASPECT / 2.0 / spec.lens.at(time)));
        let projection = Projection::Perspective { vertical_fov: view(0.0), aspect: Some(ASPECT) };
        let (node, camera) = *self.cameras.entry(name).or_insert_with(|| {
            let (near, far, properties) = (DEPTH.0, Some(DEPTH.1), Default::default());
            let camera = scene.add_camera(Camera { name: name.clone(), projection, near, far, properties });
            let node = scene.add_node(Node::new(name, None, Transform::from_matrix(motion[0])));
            // FBX2glTF turns a camera to its own axes at rest, but not in its keys. So the keys go on a parent.
            let lens = Node::new(format!("{name}_lens"), Some(node), Transform::IDENTITY);
            scene.add_node(Node { camera: Some(camera), ..lens });
            self.fixtures.insert(node);
            (node, camera)
        });
        self.key(scene, clip, node, motion);
        if spec.lens.keys.len() <= 1 && scene[camera].projection == projection {
            return;
        }
        let times: Arc<[f32]> = (0..motion.len()).map(|frame| (frame as f64 / shot.fps) as f32).collect();
        let values = times.iter().map(|&time| view(time.into()) as f32).collect();
        let (subject, path) = (Subject::Camera(camera), "perspective/yfov".into());
        clip.settings.push(SettingTrack { subject, path, interpolation: Interpolation::Linear, times, values });
    }

    fn key(&mut self, scene: &Scene, clip: &mut Clip, node: NodeId, motion: &[DAffine3]) {
        let rest = scene[node].rest.matrix();
        if motion.iter().any(|matrix| !matrix.abs_diff_eq(rest, STILL)) {
            self.fixtures.remove(&node);
        }
        key(clip, node, motion);
    }

    /// Takes the keys off what never moves, in each clip that has others to give it its length.
    pub(super) fn leave_fixtures(&self, scene: &mut Scene) {
        let moves = |track: &Track| !self.fixtures.contains(&track.node);
        scene.clips.iter_mut().filter(|clip| clip.tracks.iter().any(moves)).for_each(|clip| clip.tracks.retain(moves));
    }
}

/// Even what stays still is keyed, so that it is back in its place whichever clip played before.
fn key(clip: &mut Clip, node: NodeId, motion: &[DAffine3]) {
    let is_still = motion.iter().all(|matrix| matrix.abs_diff_eq(motion[0], STILL));
    let motion = if is_still { &[motion[0]; 2] } else { motion };
    let times: Arc<[f32]> =
        (0..motion.len()).map(|key| (clip.duration * key as f64 / (motion.len() - 1) as f64) as f32).collect();
    let (mut places, mut turns) = (Vec::new(), Vec::new());
    for transform in motion.iter().map(|&matrix| Transform::from_matrix(matrix)) {
        places.extend(transform.translation.as_vec3().to_array());
        push_rotation(&mut turns, transform.rotation);
    }
    clip.tracks
        .extend([track(node, Property::Translation, &times, places), track(node, Property::Rotation, &times, turns)]);
}
