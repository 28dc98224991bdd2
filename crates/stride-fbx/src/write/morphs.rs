//! Morph targets, each as a blend shape channel with one shape.

use glam::Vec3;

use super::document::{FbxDocument, Id};
use super::element::{doubles, element, ints};
use super::geometry::Faces;
use super::names::Namer;
use super::properties::Props;

/// Gives a geometry its mesh's targets, and returns their channels.
pub(super) fn write(faces: Faces, geometry: Id, weights: &[f32], document: &mut FbxDocument) -> Vec<Id> {
    if faces.mesh.target_names.is_empty() {
        return Vec::new();
    }
    let deformer = document.add(["Deformer", "Deformer", "BlendShape"], &faces.mesh.name, [element!("Version", 100)]);
    document.connect(deformer, geometry);
    let mut names = Namer::default();
    let channel = |(target, name): (usize, &String)| {
        let (name, record) = names.unique(name, &format!("shape_{target}"));
        let percent = 100.0 * f64::from(weights.get(target).copied().unwrap_or(0.0));
        let children = [
            element!("Version", 100),
            Props::default().number("DeformPercent", percent).record(record).finish(),
            element!("DeformPercent", percent),
            element!("FullWeights", doubles([100.0])),
        ];
        let channel = document.add(["Deformer", "SubDeformer", "BlendShapeChannel"], &name, children);
        document.connect(channel, deformer);
        let shape = add_shape(faces, target, &name, document);
        document.connect(shape, channel);
        channel
    };
    faces.mesh.target_names.iter().enumerate().map(channel).collect()
}

fn add_shape(faces: Faces, target: usize, name: &str, document: &mut FbxDocument) -> Id {
    // Each control point that moves or turns, with its offset and its normal's.
    let moved = move || {
        let all = faces.numbered().flat_map(move |(first, primitive)| {
            let target = &primitive.targets[target];
            (0..primitive.positions.len()).map(move |vertex| {
                let offset = |offsets: &[[f32; 3]]| offsets.get(vertex).map_or(Vec3::ZERO, |&offset| offset.into());
                (first + vertex as i32, offset(&target.positions).as_dvec3(), offset(&target.normals).as_dvec3())
            })
        });
        // The first always stays, as importers drop a shape that is empty.
        all.filter(|(point, offset, turn)| *point == 0 || offset.length_squared() + turn.length_squared() > 0.0)
    };
    let children = [
        element!("Version", 100),
        element!("Indexes", ints(moved().map(|(point, ..)| point))),
        element!("Vertices", doubles(moved().flat_map(move |(_, offset, _)| (offset * faces.factor).to_array()))),
        element!("Normals", doubles(moved().flat_map(|(.., turn)| turn.to_array()))),
    ];
    document.add(["Geometry", "Geometry", "Shape"], name, children)
}
