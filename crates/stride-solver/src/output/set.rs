//! Props and cameras in the output: a top node for each name, and its keys in each shot.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DAffine3;
use stride_motion::keys::{push_rotation, track};
use stride_scene::notes::NodeNotes;
use stride_scene::{
    Camera, Clip, Copier, Interpolation, Node, NodeId, Projection, Property, Scene, SettingTrack, Subject, Transform,
};

use crate::spec::{self, Shot};
use crate::world::prop::Prop;

/// A lens is for a frame of this width, in metres, and this shape.
const FRAME_WIDTH: f64 = 0.036;
const ASPECT: f64 = 16.0 / 9.0;
/// The nearest and the farthest that a camera sees, in metres.
const DEPTH: (f64, f64) = (0.05, 1000.0);

/// The props and cameras that are in the output so far. Each rests as it starts in its first shot.
#[derive(Default)]
pub(super) struct Set<'a>(HashMap<&'a str, NodeId>);

impl<'a> Set<'a> {
    pub(super) fn prop(&mut self, scene: &mut Scene, clip: &mut Clip, prop: &Prop<'a>, motion: &[DAffine3]) {
        let name = &prop.spec.name.text;
        let node = *self.0.entry(name).or_insert_with(|| {
            let top = scene.add_node(Node::new(name, None, Transform::from_matrix(motion[0])));
            scene[top].set_notes(&NodeNotes { prop: true, ..NodeNotes::default() });
            Copier::with_assets(&prop.scene, scene).place(scene, Some(top), "");
            top
        });
        key(clip, node, motion);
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
        let node = *self.0.entry(name).or_insert_with(|| {
            let (near, far, properties) = (DEPTH.0, Some(DEPTH.1), Default::default());
            let camera = Some(scene.add_camera(Camera { name: name.clone(), projection, near, far, properties }));
            scene.add_node(Node { camera, ..Node::new(name, None, Transform::from_matrix(motion[0])) })
        });
        key(clip, node, motion);
        let Some(camera) =
            scene[node].camera.filter(|&camera| spec.lens.keys.len() > 1 || scene[camera].projection != projection)
        else {
            return;
        };
        let times: Arc<[f32]> = (0..motion.len()).map(|frame| (frame as f64 / shot.fps) as f32).collect();
        let values = times.iter().map(|&time| view(time.into()) as f32).collect();
        let (subject, path) = (Subject::Camera(camera), "perspective/yfov".into());
        clip.settings.push(SettingTrack { subject, path, interpolation: Interpolation::Linear, times, values });
    }
}

/// Even what stays still is keyed, so that it is back in its place whichever clip played before.
fn key(clip: &mut Clip, node: NodeId, motion: &[DAffine3]) {
    let is_still = motion.iter().all(|matrix| matrix.abs_diff_eq(motion[0], 1e-9));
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
