//! Animations.

use std::borrow::Cow;
use std::collections::HashMap;

use glam::Vec3;
use gltf::json::accessor::Type;
use gltf::json::animation;
use gltf::json::validation::Checked::Valid;
use serde_json::json;
use stride_scene::{Clip, Interpolation, Property, Scene};

use super::binary::{AccessorRole, Binary, SHAPES};
use super::nodes::MeshNodes;
use super::{Writer, extension, extras_with, index, name, push};
use crate::document::{Animation, Channel, KeySampler, RATE, Target};
use crate::losses::Named;
use crate::{mend, pointer};

pub(super) fn write(writer: &mut Writer, carriers: &[MeshNodes]) {
    let (scene, mut shared) = (writer.scene, SharedKeys::default());
    for (number, clip) in scene.clips.iter().enumerate() {
        // A crowd has a million tracks, so they are gathered only if one must be chosen to hold the last pose.
        let all = || tracks(clip, carriers).chain(settings(clip, scene));
        let is_full = all().any(|keys| keys.lasts(clip));
        let filled = if is_full { Vec::new() } else { fill(all().collect(), clip, scene) };
        let extras = extras_with(&clip.properties, clip.rate.map(|rate| (RATE, rate.into())));
        let mut animation = Animation { name: name(&clip.name), extras, ..Animation::default() };
        for mut keys in filled.into_iter().chain(is_full.then(all).into_iter().flatten()) {
            let targets = std::mem::take(&mut keys.targets);
            if targets.iter().any(|target| target.node.is_none()) {
                writer.extensions.insert(pointer::EXTENSION);
            }
            let sampler = Some(index(push(&mut animation.samplers, keys.sampler(&mut writer.binary, &mut shared))));
            animation.channels.extend(targets.into_iter().map(|target| Channel { sampler, target: Some(target) }));
        }
        if animation.channels.is_empty() {
            let item = Named::new("clip", number, &*clip.name);
            writer.losses.add("empty-clip", item, "with no nodes to move, it is dropped");
        } else {
            writer.document.animations.push(animation);
        }
    }
}

/// One sampler, and what it drives.
struct SamplerKeys<'a> {
    targets: Vec<Target>,
    shape: Type,
    interpolation: Interpolation,
    times: Cow<'a, [f32]>,
    values: Cow<'a, [f32]>,
}

fn tracks<'a>(clip: &'a Clip, carriers: &[MeshNodes]) -> impl Iterator<Item = SamplerKeys<'a>> {
    let all = clip.tracks.iter().map(|track| {
        let (node, values) = (track.node.index(), Cow::from(&track.values));
        let (path, shape, values) = match track.property {
            Property::Translation => ("translation", Type::Vec3, values),
            Property::Rotation => {
                ("rotation", Type::Vec4, mend::rotations(values, track.interpolation.values_per_key()))
            }
            Property::Scale => ("scale", Type::Vec3, values),
            Property::Weights => ("weights", Type::Scalar, values),
        };
        let nodes = if track.property == Property::Weights { carriers[node] } else { [Some(node), None] };
        let targets = nodes.into_iter().flatten().map(|node| {
            if clip.by_pointer { by_pointer(&format!("{}{node}/{path}", pointer::NODES)) } else { of_node(node, path) }
        });
        let times = (&*track.times).into();
        SamplerKeys { targets: targets.collect(), shape, interpolation: track.interpolation, times, values }
    });
    all.filter(|keys| !keys.targets.is_empty())
}

fn settings<'a>(clip: &'a Clip, scene: &Scene) -> impl Iterator<Item = SamplerKeys<'a>> {
    clip.settings.iter().filter_map(|track| {
        let width = track.values.len().checked_div(track.times.len() * track.interpolation.values_per_key())?;
        Some(SamplerKeys {
            targets: vec![by_pointer(&pointer::from_setting(track.subject, &track.path, scene)?)],
            shape: *SHAPES.get(width.checked_sub(1)?)?,
            interpolation: track.interpolation,
            times: (&*track.times).into(),
            values: (&track.values).into(),
        })
    })
}

fn of_node(node: usize, path: &'static str) -> Target {
    Target { node: Some(index(node)), path: path.into(), ..Target::default() }
}

fn by_pointer(to: &str) -> Target {
    Target { node: None, path: "pointer".into(), extensions: extension(pointer::EXTENSION, json!({ "pointer": to })) }
}

/// glTF has no length for a clip but its last key, and allows no clip without keys. So a pose may need holding.
fn fill<'a>(mut keys: Vec<SamplerKeys<'a>>, clip: &Clip, scene: &Scene) -> Vec<SamplerKeys<'a>> {
    if keys.is_empty() {
        keys.extend(scene.nodes.first().map(|node| SamplerKeys {
            targets: vec![of_node(0, "translation")],
            shape: Type::Vec3,
            interpolation: Interpolation::Linear,
            times: vec![0.0].into(),
            values: node.rest.translation.as_vec3().clamp(Vec3::MIN, Vec3::MAX).to_array().to_vec().into(),
        }));
    }
    if let Some(shortest) = keys.iter_mut().min_by_key(|keys| keys.values.len()).filter(|keys| !keys.lasts(clip)) {
        shortest.hold_until(end_of(clip));
    }
    keys
}

fn end_of(clip: &Clip) -> f32 {
    (clip.duration as f32).min(f32::MAX)
}

impl<'a> SamplerKeys<'a> {
    fn lasts(&self, clip: &Clip) -> bool {
        self.times[self.times.len() - 1] >= end_of(clip) * (1.0 - 1e-6)
    }

    fn hold_until(&mut self, time: f32) {
        let (values, parts) = (self.values.to_mut(), self.interpolation.values_per_key());
        let width = values.len() / self.times.len() / parts;
        let last = values.len() - width * parts;
        let value = values[last + width * (parts / 2)..][..width].to_vec();
        if self.interpolation == Interpolation::Cubic {
            // The last key's way out, and the new key's way in, are flat.
            values.truncate(last + 2 * width);
            values.resize(last + 4 * width, 0.0);
        }
        values.extend(value);
        values.resize(last + 2 * width * parts, 0.0);
        self.times.to_mut().push(time);
    }

    fn sampler(mut self, binary: &mut Binary<'a>, shared: &mut SharedKeys) -> KeySampler {
        // A spline needs two keys.
        if self.interpolation == Interpolation::Cubic && self.times.len() == 1 {
            let width = self.values.len() / 3;
            (self.interpolation, self.values) = (Interpolation::Linear, self.values[width..][..width].to_vec().into());
        }
        KeySampler {
            input: index(shared.times(self.times, binary)),
            output: index(shared.values(self.values, self.shape, binary)),
            interpolation: Valid(match self.interpolation {
                Interpolation::Step => animation::Interpolation::Step,
                Interpolation::Linear => animation::Interpolation::Linear,
                Interpolation::Cubic => animation::Interpolation::CubicSpline,
            }),
        }
    }
}

/// The accessors of key times and of held values, so that equal lists are stored once.
#[derive(Default)]
struct SharedKeys {
    /// Spares the hashing of a list that tracks share.
    by_address: HashMap<*const f32, usize>,
    by_content: HashMap<Vec<u32>, usize>,
    /// By the width of a key, and by content.
    held: HashMap<(usize, Vec<u32>), usize>,
}

impl SharedKeys {
    fn values<'a>(&mut self, values: Cow<'a, [f32]>, shape: Type, binary: &mut Binary<'a>) -> usize {
        // Most tracks of a crowd are two keys that hold a finger's pose, the same in every actor.
        if values.len() > 2 * shape.multiplicity() {
            return binary.numbers(values, shape, AccessorRole::Keys);
        }
        let content = (shape.multiplicity(), bytemuck::cast_slice(&values).to_vec());
        *self.held.entry(content).or_insert_with(|| binary.numbers(values, shape, AccessorRole::Keys))
    }

    fn times<'a>(&mut self, times: Cow<'a, [f32]>, binary: &mut Binary<'a>) -> usize {
        let address = matches!(times, Cow::Borrowed(_)).then_some(times.as_ptr());
        if let Some(&known) = address.and_then(|address| self.by_address.get(&address)) {
            return known;
        }
        let accessor = *self.by_content.entry(bytemuck::cast_slice(&times).to_vec()).or_insert_with(|| {
            let ends = [[times[0]], [times[times.len() - 1]]];
            let accessor = binary.numbers(times, Type::Scalar, AccessorRole::Keys);
            binary.bound(accessor, &ends);
            accessor
        });
        self.by_address.extend(address.map(|address| (address, accessor)));
        accessor
    }
}
