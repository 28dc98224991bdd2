//! Bringing vertex data within what both glTF and the scene promise. Sound data is borrowed, not copied.

use std::borrow::Cow;

use glam::{Vec3, Vec4};
use stride_scene::{Influences, Primitive, face_normals};

use crate::losses::{Losses, Named};

/// Within what the Khronos validator allows for a quaternion, its strictest case.
fn is_unit(length_squared: f32) -> bool {
    (length_squared - 1.0).abs() < 5e-5
}

/// Normals of unit length. One with no direction takes that of its faces.
pub(crate) fn normals<'a>(primitive: &'a Primitive, item: Named, losses: &Losses) -> Cow<'a, [[f32; 3]]> {
    let normals = &primitive.normals;
    if normals.iter().all(|&normal| is_unit(Vec3::from(normal).length_squared())) {
        return normals.into();
    }
    let mut of_faces = None;
    let mended = normals.iter().enumerate().map(|(vertex, &normal)| {
        Vec3::from(normal).try_normalize().unwrap_or_else(|| {
            let of_faces = of_faces.get_or_insert_with(|| {
                losses.add("mended-normals", item, "normals of zero length were made from the faces");
                face_normals(&primitive.positions, primitive.triangles())
            });
            of_faces[vertex].into()
        })
    });
    mended.map(Into::into).collect()
}

/// Tangents of unit length, with a sign of 1 or -1. `normals` are of unit length, or absent.
pub(crate) fn tangents<'a>(tangents: &'a [[f32; 4]], normals: &[[f32; 3]]) -> Cow<'a, [[f32; 4]]> {
    if tangents.iter().all(|&[x, y, z, w]| is_unit(Vec3::new(x, y, z).length_squared()) && w.abs() == 1.0) {
        return tangents.into();
    }
    let mended = tangents.iter().enumerate().map(|(vertex, &[x, y, z, w])| {
        let any = || normals.get(vertex).map_or(Vec3::X, |&normal| Vec3::from(normal).any_orthonormal_vector());
        Vec3::new(x, y, z).try_normalize().unwrap_or_else(any).extend(if w < 0.0 { -1.0 } else { 1.0 }).into()
    });
    mended.collect()
}

/// Rotation keys of unit length. Of cubic keys, `parts` is 3 and the tangents are left alone.
pub(crate) fn rotations(values: Cow<'_, [f32]>, parts: usize) -> Cow<'_, [f32]> {
    let mut keys = values.as_chunks::<4>().0.iter().skip(parts / 2).step_by(parts);
    if keys.all(|&key| is_unit(Vec4::from(key).length_squared())) {
        return values;
    }
    let mut values = values.into_owned();
    for key in values.as_chunks_mut::<4>().0.iter_mut().skip(parts / 2).step_by(parts) {
        *key = Vec4::from(*key).as_dvec4().normalize_or(Vec4::W.into()).as_vec4().into();
    }
    values.into()
}

/// Influences in which a vertex names a joint once, its weights add up to 1, and unused slots name joint 0.
pub(crate) fn influences<'a>(influences: &'a Influences, item: Named, losses: &Losses) -> Cow<'a, Influences> {
    let slots = influences.per_vertex.max(1);
    let mut vertices = influences.joints.chunks_exact(slots).zip(influences.weights.chunks_exact(slots));
    if vertices.all(|(joints, weights)| is_sound(joints, weights)) {
        return Cow::Borrowed(influences);
    }
    let (mut mended, mut all_weighted) = (influences.clone(), true);
    for (joints, weights) in mended.joints.chunks_exact_mut(slots).zip(mended.weights.chunks_exact_mut(slots)) {
        if !is_sound(joints, weights) {
            all_weighted &= mend_vertex(joints, weights);
        }
    }
    if !all_weighted {
        losses.add("unweighted-vertices", item, "vertices with no weight were bound to their first joint");
    }
    Cow::Owned(mended)
}

fn is_sound(joints: &[u16], weights: &[f32]) -> bool {
    let (mut sum, mut used) = (0.0, 0.0);
    for (slot, (&joint, &weight)) in joints.iter().zip(weights).enumerate() {
        if weight > 0.0 {
            if (0..slot).any(|earlier| joints[earlier] == joint && weights[earlier] > 0.0) {
                return false;
            }
            (sum, used) = (sum + weight, used + 1.0);
        } else if weight != 0.0 || joint != 0 {
            return false;
        }
    }
    // The validator allows 2e-7 for each weight.
    (sum - 1.0_f32).abs() <= 1.5e-7 * used
}

/// Returns whether the vertex had any weight.
fn mend_vertex(joints: &mut [u16], weights: &mut [f32]) -> bool {
    for slot in 0..joints.len() {
        weights[slot] = weights[slot].max(0.0);
        if let Some(earlier) = joints[..slot].iter().position(|&joint| joint == joints[slot]) {
            weights[earlier] += std::mem::take(&mut weights[slot]);
        }
    }
    let sum: f64 = weights.iter().copied().map(f64::from).sum();
    if sum > 0.0 {
        weights.iter_mut().for_each(|weight| *weight = (f64::from(*weight) / sum) as f32);
    } else {
        weights[0] = 1.0;
    }
    joints.iter_mut().zip(&*weights).filter(|(_, weight)| **weight == 0.0).for_each(|(joint, _)| *joint = 0);
    sum > 0.0
}
