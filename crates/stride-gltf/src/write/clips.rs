//! Animations.

use std::borrow::Cow;
use std::collections::HashMap;

use gltf::json::accessor::Type;
use gltf::json::animation::{self, Sampler};
use gltf::json::validation::Checked::Valid;
use stride_scene::{Clip, Interpolation, Property, Scene, Track};

use super::binary::{Binary, Role};
use super::nodes::Carriers;
use super::{Writer, extras, index, name, push};
use crate::document::{Animation, Channel, RATE, Target};
use crate::losses::Item;
use crate::mend;

pub(super) fn write(writer: &mut Writer, carriers: &[Carriers]) {
    let mut inputs = Inputs::default();
    for (number, clip) in writer.scene.clips.iter().enumerate() {
        let keys = keys(writer.scene, clip, carriers);
        if keys.is_empty() {
            writer.losses.add(
                "empty-clip",
                Item::new("clip", number, &*clip.name),
                "with no nodes to move, it is dropped",
            );
            continue;
        }
        let mut properties = clip.properties.clone();
        properties.extend(clip.rate.map(|rate| (RATE.into(), rate.into())));
        let mut animation = Animation { name: name(&clip.name), extras: extras(&properties), ..Animation::default() };
        for keys in keys {
            let (nodes, path) = (keys.nodes, path(keys.property));
            let sampler = Some(push(&mut animation.samplers, keys.sampler(&mut writer.binary, &mut inputs)));
            let targets = nodes.into_iter().flatten().map(|node| Target {
                node: Some(node),
                path: path.into(),
                ..Target::default()
            });
            animation.channels.extend(targets.map(|target| Channel { sampler, target: Some(target) }));
        }
        writer.document.animations.push(animation);
    }
}

/// One sampler, and the nodes that it drives.
struct Keys<'a> {
    nodes: Carriers,
    property: Property,
    interpolation: Interpolation,
    times: Cow<'a, [f32]>,
    values: Cow<'a, [f32]>,
}

/// glTF has no length for a clip but its last key, and allows no clip without keys. So a pose may need holding.
fn keys<'a>(scene: &Scene, clip: &'a Clip, carriers: &[Carriers]) -> Vec<Keys<'a>> {
    let keys = clip.tracks.iter().map(|track| Keys::of(track, carriers));
    let mut keys: Vec<Keys> = keys.filter(|keys| keys.nodes != [None; 2]).collect();
    if keys.is_empty() {
        keys.extend(scene.nodes.first().map(|node| Keys {
            nodes: [Some(0), None],
            property: Property::Translation,
            interpolation: Interpolation::Linear,
            times: vec![0.0].into(),
            values: node.rest.translation.as_vec3().to_array().to_vec().into(),
        }));
    }
    let end = (clip.duration as f32).min(f32::MAX);
    let ends_early = keys.iter().all(|keys| keys.times[keys.times.len() - 1] < end * (1.0 - 1e-6));
    if let Some(shortest) = keys.iter_mut().filter(|_| ends_early).min_by_key(|keys| keys.values.len()) {
        shortest.hold_until(end);
    }
    keys
}

impl<'a> Keys<'a> {
    fn of(track: &'a Track, carriers: &[Carriers]) -> Self {
        let (node, property) = (track.node.index(), track.property);
        let nodes = if property == Property::Weights { carriers[node] } else { [Some(node), None] };
        // A spline needs two keys.
        let lone = track.interpolation == Interpolation::Cubic && track.times.len() == 1;
        let (interpolation, values) =
            if lone { (Interpolation::Linear, track.key(0)) } else { (track.interpolation, &track.values[..]) };
        Self { nodes, property, interpolation, times: (&*track.times).into(), values: values.into() }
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

    fn sampler(self, binary: &mut Binary<'a>, inputs: &mut Inputs) -> Sampler {
        let (shape, values) = match self.property {
            Property::Translation | Property::Scale => (Type::Vec3, self.values),
            Property::Rotation => (Type::Vec4, mend::rotations(self.values, self.interpolation.values_per_key())),
            Property::Weights => (Type::Scalar, self.values),
        };
        Sampler {
            input: index(inputs.accessor(self.times, binary)),
            output: index(binary.numbers(values, shape, Role::Keys)),
            interpolation: Valid(match self.interpolation {
                Interpolation::Step => animation::Interpolation::Step,
                Interpolation::Linear => animation::Interpolation::Linear,
                Interpolation::Cubic => animation::Interpolation::CubicSpline,
            }),
            extensions: None,
            extras: None,
        }
    }
}

fn path(property: Property) -> &'static str {
    match property {
        Property::Translation => "translation",
        Property::Rotation => "rotation",
        Property::Scale => "scale",
        Property::Weights => "weights",
    }
}

/// The accessors of key times, so that equal lists are stored once.
#[derive(Default)]
struct Inputs {
    /// Spares the hashing of a list that tracks share.
    by_address: HashMap<*const f32, usize>,
    by_content: HashMap<Vec<u32>, usize>,
}

impl Inputs {
    fn accessor<'a>(&mut self, times: Cow<'a, [f32]>, binary: &mut Binary<'a>) -> usize {
        let address = matches!(times, Cow::Borrowed(_)).then_some(times.as_ptr());
        if let Some(&known) = address.and_then(|address| self.by_address.get(&address)) {
            return known;
        }
        let accessor = *self.by_content.entry(bytemuck::cast_slice(&times).to_vec()).or_insert_with(|| {
            let ends = [[times[0]], [times[times.len() - 1]]];
            let accessor = binary.numbers(times, Type::Scalar, Role::Keys);
            binary.bound(accessor, &ends);
            accessor
        });
        self.by_address.extend(address.map(|address| (address, accessor)));
        accessor
    }
}
