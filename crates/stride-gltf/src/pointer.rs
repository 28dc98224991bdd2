//! The JSON pointers of `KHR_animation_pointer`.

use stride_scene::{CameraId, LightId, MaterialId, Scene, Subject};

pub(crate) const EXTENSION: &str = "KHR_animation_pointer";

pub(crate) const NODES: &str = "/nodes/";
const MATERIALS: &str = "/materials/";
const CAMERAS: &str = "/cameras/";
const LIGHTS: &str = "/extensions/KHR_lights_punctual/lights/";

/// The index in a list that a pointer goes through, and the rest of its path.
pub(crate) fn within<'a>(list: &str, pointer: &'a str) -> Option<(usize, &'a str)> {
    let (index, path) = pointer.strip_prefix(list)?.split_once('/')?;
    Some((index.parse().ok()?, path))
}

/// The setting that a pointer names, if the scene has its subject.
pub(crate) fn to_setting<'a>(pointer: &'a str, scene: &Scene) -> Option<(Subject, &'a str)> {
    let material = within(MATERIALS, pointer).map(|(index, path)| (Subject::Material(MaterialId::new(index)), path));
    let camera = within(CAMERAS, pointer).map(|(index, path)| (Subject::Camera(CameraId::new(index)), path));
    let light = within(LIGHTS, pointer).map(|(index, path)| (Subject::Light(LightId::new(index)), path));
    material.or(camera).or(light).filter(|&(subject, path)| from_setting(subject, path, scene).is_some())
}

/// The pointer to a setting, if the scene has its subject.
pub(crate) fn from_setting(subject: Subject, path: &str, scene: &Scene) -> Option<String> {
    let (list, index, count) = match subject {
        Subject::Material(id) => (MATERIALS, id.index(), scene.materials.len()),
        Subject::Camera(id) => (CAMERAS, id.index(), scene.cameras.len()),
        Subject::Light(id) => (LIGHTS, id.index(), scene.lights.len()),
    };
    (index < count).then(|| format!("{list}{index}/{path}"))
}
