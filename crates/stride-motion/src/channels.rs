//! A take as one series of numbers for each thing that moves in it.

use glam::{DQuat, DVec4};
use stride_scene::{NodeId, Pose, Property};

/// Changes the series of each property of some nodes that is not constant. A rotation's quaternions are each on the
/// side of the one before, and each morph weight is a series of its own.
pub(crate) fn each(poses: &mut [Pose], nodes: &[NodeId], mut change: impl FnMut(NodeId, Property, &mut [DVec4])) {
    for &node in nodes {
        let mut one = |property, get: &dyn Fn(&Pose) -> DVec4, set: &dyn Fn(&mut Pose, DVec4)| {
            let mut values: Vec<DVec4> = poses.iter().map(get).collect();
            for frame in (1..values.len()).filter(|_| property == Property::Rotation) {
                values[frame] = values[frame] * values[frame].dot(values[frame - 1]).signum();
            }
            if values.iter().any(|value| *value != values[0]) {
                change(node, property, &mut values);
                poses.iter_mut().zip(values).for_each(|(pose, value)| set(pose, value));
            }
            poses.first().and_then(|pose| pose.weights.get(&node)).map_or(0, Vec::len)
        };
        one(Property::Translation, &|it| it[node].translation.extend(0.0), &|it, to| {
            it[node].translation = to.truncate()
        });
        one(Property::Rotation, &|it| it[node].rotation.into(), &|it, to| {
            it[node].rotation = DQuat::from_vec4(to.normalize_or(DVec4::W));
        });
        let shapes = one(Property::Scale, &|it| it[node].scale.extend(0.0), &|it, to| it[node].scale = to.truncate());
        for shape in 0..shapes {
            one(Property::Weights, &|it| DVec4::X * f64::from(it.weights[&node][shape]), &|it, to| {
                it.weights.entry(node).and_modify(|weights| weights[shape] = to.x as f32);
            });
        }
    }
}
