//! Looking through one of a scene's own cameras.

use glam::{DMat3, DVec3};
use stride_scene::{CameraId, NodeId, Projection, Property, Scene, SettingTrack, Subject, Track};

use super::camera::PictureCamera;
use super::stage::PictureStage;
use super::{Choice, Follow, PictureError};

/// Width over height, for a camera that leaves it to the viewer.
const USUAL_ASPECT: f64 = 16.0 / 9.0;

/// A node that has a camera.
#[derive(Clone, Debug)]
pub(super) struct Lens {
    /// That of the node or, failing that, of the camera.
    pub(super) name: String,
    pub(super) node: NodeId,
    pub(super) camera: CameraId,
}

impl Lens {
    pub(super) fn all(scene: &Scene) -> Vec<Self> {
        let shown = scene.shown();
        let mounted = scene.node_ids().filter(|id| shown[id.index()]).filter_map(|id| Some((id, scene[id].camera?)));
        let lens = |((node, camera), number): ((NodeId, CameraId), usize)| {
            let name = [&scene[node].name, &scene[camera].name].into_iter().find(|name| !name.is_empty());
            Self { name: name.cloned().unwrap_or_else(|| format!("camera {number}")), node, camera }
        };
        mounted.zip(1..).map(lens).collect()
    }

    /// The one of this name, or of this number from 1.
    pub(super) fn named(scene: &Scene, name: &str) -> Result<Self, PictureError> {
        let all = Self::all(scene);
        let numbered = || all.get(name.parse::<usize>().ok()?.checked_sub(1)?);
        let found = all.iter().find(|lens| lens.name == name).or_else(numbered);
        found.or_else(|| all.iter().find(|lens| scene[lens.camera].name == name)).cloned().ok_or_else(|| {
            let unknown = PictureError::unknown("camera", name, all.iter().map(|lens| lens.name.as_str()));
            let others: Vec<&str> = Follow::ALL.iter().map(|(name, _)| *name).collect();
            let hint = format!("{}; any file has {}", unknown.hint.as_deref().unwrap_or_default(), others.join(", "));
            unknown.hint(hint)
        })
    }

    /// A frame of its own shape whose longer side is `side`.
    pub(super) fn frame(&self, scene: &Scene, side: u32) -> [u32; 2] {
        let aspect = match scene[self.camera].projection {
            Projection::Perspective { aspect, .. } => aspect.unwrap_or(USUAL_ASPECT),
            Projection::Orthographic { half_width, half_height } => (half_width / half_height).abs(),
        };
        [aspect.min(1.0), aspect.recip().min(1.0)].map(|share| ((share * f64::from(side)).round() as u32).max(16))
    }

    /// What it sees at a time. A frame of another shape than its own shows the same height. The scale of a camera
    /// with perspective holds as far away as `subject`.
    pub(super) fn at(&self, stage: &PictureStage, time: f64, subject: DVec3, size: [u32; 2]) -> PictureCamera {
        let (mount, camera) = (stage.pose(time).1[self.node.index()], &stage.scene[self.camera]);
        // A camera takes no scale from its node.
        let depth = (-mount.matrix3.z_axis).normalize_or(DVec3::NEG_Z);
        let right = depth.cross(mount.matrix3.y_axis).normalize_or(depth.any_orthonormal_vector());
        let (axes, eye) = (DMat3::from_cols(right, depth.cross(right), depth), mount.translation);
        let keyed = |path: &str| {
            let is_it = |track: &&SettingTrack| track.subject == Subject::Camera(self.camera) && track.path == path;
            keys_of(stage.clip?.settings.iter().find(is_it)?).weights_at(time).first().copied().map(f64::from)
        };
        let half = f64::from(size[1]) / 2.0;
        let (scale, focal) = match camera.projection {
            Projection::Perspective { vertical_fov, .. } => {
                let angle = keyed("perspective/yfov").unwrap_or(vertical_fov).clamp(1e-4, 3.1);
                let focal = half / libm::tan(angle / 2.0);
                (focal / eye.distance(subject).max(stage.size), Some(focal))
            }
            Projection::Orthographic { half_height, .. } => {
                (half / keyed("orthographic/ymag").unwrap_or(half_height).abs().max(1e-6), None)
            }
        };
        PictureCamera {
            focal,
            near: camera.near.max(1e-4 * stage.size) * scale,
            ..PictureCamera::aimed(axes, eye, scale, size)
        }
    }
}

/// A setting's keys as a track, which can be sampled. Only weights may be of any width.
pub(super) fn keys_of(setting: &SettingTrack) -> Track {
    let (interpolation, times, values) = (setting.interpolation, setting.times.clone(), setting.values.clone());
    Track { node: NodeId::new(0), property: Property::Weights, interpolation, times, values }
}
