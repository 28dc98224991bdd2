//! Blend shapes. Each of a channel's in-betweens is a morph target of its own.

use glam::{DAffine3, DVec3};
use stride_scene::MorphTarget;
use ufbx::{BlendChannel, BlendShape};

use super::geometry::{Corners, normal_matrix};
use super::{math, properties};

/// A mesh's channels, in the order of its targets.
pub(super) fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

/// The shape of each target.
pub(super) fn shapes(mesh: &ufbx::Mesh) -> Vec<&BlendShape> {
    channels(mesh).flat_map(|channel| &channel.keyframes).map(|key| &*key.shape).collect()
}

/// The name and the rest weight of each target.
pub(super) fn names_and_weights(file: &ufbx::Scene, mesh: &ufbx::Mesh) -> (Vec<String>, Vec<f32>) {
    let (mut names, mut weights) = (Vec::new(), Vec::new());
    for channel in channels(mesh) {
        let recorded = properties::read(file, &channel.element.props).1.name;
        let name = recorded.as_deref().unwrap_or_else(|| channel_name(channel));
        for (index, key) in channel.keyframes.iter().enumerate() {
            let is_last = index + 1 == channel.keyframes.len();
            names.push(if is_last { name.into() } else { format!("{name}_{:.0}", key.target_weight * 100.0) });
        }
        push_weights(channel, channel.weight, &mut weights);
    }
    if weights.iter().all(|&weight| weight == 0.0) {
        weights.clear();
    }
    (names, weights)
}

/// Maya puts the deformer's name before the one that the artist gave.
fn channel_name(channel: &BlendChannel) -> &str {
    let name = &*channel.element.name;
    let is_a_shape = |rest: &&str| channel.keyframes.iter().any(|key| *key.shape.element.name == **rest);
    name.split_once('.').map(|(_, rest)| rest).filter(is_a_shape).unwrap_or(name)
}

/// Appends the weight of each of a channel's shapes. The channel passes from the base mesh at 0 through its shapes
/// in turn, and goes straight on beyond the outermost.
pub(super) fn push_weights(channel: &BlendChannel, amount: f64, weights: &mut Vec<f32>) {
    let (keys, first) = (&channel.keyframes, weights.len());
    weights.resize(first + keys.len(), 0.0);
    if keys.is_empty() {
        return;
    }
    let base = keys.iter().rposition(|key| key.target_weight < 0.0).map_or(0, |last| last + 1);
    // The stops are the shapes with the base mesh put among them.
    let shape = |stop: usize| (stop != base).then(|| stop - usize::from(stop > base));
    let at = |stop: usize| shape(stop).map_or(0.0, |shape| keys[shape].target_weight);
    let upper = (1..keys.len()).find(|&stop| at(stop) > amount).unwrap_or(keys.len());
    let share = (amount - at(upper - 1)) / (at(upper) - at(upper - 1));
    for (stop, weight) in [(upper - 1, 1.0 - share), (upper, share)] {
        if let Some(shape) = shape(stop).filter(|_| weight.is_finite()) {
            weights[first + shape] = weight as f32;
        }
    }
}

/// Most exporters write zeros.
pub(super) fn has_normals(shape: &BlendShape) -> bool {
    shape.normal_offsets.iter().any(|&offset| math::vector(offset) != DVec3::ZERO)
}

/// The offsets of one primitive's vertices.
pub(super) fn targets(
    shapes: &[&BlendShape],
    split: &Corners,
    normals: &[[f32; 3]],
    placement: DAffine3,
) -> Vec<MorphTarget> {
    let spread = |shape: &BlendShape, offsets: &[ufbx::Vec3], convert: &dyn Fn(DVec3) -> DVec3| {
        let mut dense = vec![[0.0; 3]; split.points.len()];
        for (index, (&point, &offset)) in shape.offset_vertices.iter().zip(offsets).enumerate() {
            let offset = convert(math::vector(offset)) * shape.offset_weights.get(index).copied().unwrap_or(1.0);
            let first = split.points.partition_point(|&other| other < point);
            for vertex in (first..dense.len()).take_while(|&vertex| split.points[vertex] == point) {
                dense[vertex] = (glam::Vec3::from(dense[vertex]) + offset.as_vec3()).into();
            }
        }
        dense
    };
    let turn = normal_matrix(placement.matrix3);
    let target = |shape: &&BlendShape| {
        let bends = !normals.is_empty() && has_normals(shape);
        let turned = |offset: DVec3| (turn * offset).normalize_or_zero() * offset.length();
        MorphTarget {
            positions: spread(shape, &shape.position_offsets, &|offset| placement.transform_vector3(offset)),
            normals: if bends { spread(shape, &shape.normal_offsets, &turned) } else { Vec::new() },
            tangents: Vec::new(),
        }
    };
    shapes.iter().map(target).collect()
}
