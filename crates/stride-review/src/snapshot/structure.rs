//! The lines for a scene at rest: hierarchy, meshes, skins and materials.

use std::collections::HashSet;

use glam::{DQuat, DVec2, DVec3, DVec4, Vec2, Vec3, Vec4};
use stride_scene::{Bounds, Mesh, NodeId, Pose, Primitive, Scene, Skin};

use super::{Listing, decimals};
use crate::facts::{self, Datum, Fact};
use crate::player::largest_scale;
use crate::tree::outline;

/// Nodes deeper than this are indented no further, and name their parent instead.
const DEEPEST: usize = 48;

pub(super) fn sections(scene: &Scene) -> [Vec<Listing>; 2] {
    let meshes = scene.meshes.iter().map(|mesh| Listing::new(0, "mesh", &mesh.name, of_mesh(scene, mesh)));
    let mut seen = HashSet::new();
    let skins = scene.nodes.iter().filter_map(|node| {
        let (mesh, skin) = node.mesh.zip(node.skin).filter(|(mesh, _)| seen.insert(*mesh))?;
        Some(Listing::new(0, "skin", &node.name, of_skin(&scene[mesh], &scene[skin])))
    });
    let materials = scene.materials.iter().map(|m| Listing::new(0, "material", &m.name, facts::of_material(scene, m)));
    [hierarchy(scene), meshes.chain(skins).chain(materials).collect()]
}

fn hierarchy(scene: &Scene) -> Vec<Listing> {
    let world = Pose::rest(scene).world(scene);
    let entry = |(id, depth): (NodeId, usize)| {
        let node = &scene[id];
        let scale = node.parent.map_or(1.0, |parent| largest_scale(&world[parent.index()]));
        let mut facts = vec![
            Fact::numbers("at", (node.rest.translation * scale * 1e3).to_array(), 1).unless(0.0),
            Fact::numbers("turn", degrees(node.rest.rotation).to_array(), 2).unless(0.0),
            Fact::numbers("scale", node.rest.scale.to_array(), 4).unless(1.0),
            Fact::numbers("morphs", node.weights.iter().copied(), 3).unless(0.0),
        ];
        facts.extend(node.parent.filter(|_| depth > DEEPEST).map(|parent| Fact::text("parent", &scene[parent].name)));
        facts.extend(node.mesh.map(|mesh| Fact::text("mesh", &scene[mesh].name)));
        facts.extend(facts::of_attachments(scene, node));
        // Some programs put a paragraph of them on every bone.
        let properties = Some(facts::of_properties(&node.properties)).filter(Fact::is_printed);
        facts.extend(properties.map(|all| Fact::text("properties", facts::fingerprint(all.to_string().as_bytes()))));
        Listing::new(depth.min(DEEPEST), "node", &node.name, facts)
    };
    outline(scene).into_iter().map(entry).collect()
}

/// Of the two quaternions for a rotation, the one nearer to `near`. Half turns are common and would tie, so the
/// boundary is tilted to where no round angle lies.
pub(super) fn on_side_of(near: DQuat, rotation: DQuat) -> DQuat {
    const TILT: DVec4 = DVec4::new(0.013_1, 0.007_3, 0.003_7, 0.001_9);
    if (DVec4::from(near) + TILT).dot(rotation.into()) < 0.0 { -rotation } else { rotation }
}

/// A rotation's axis times its angle.
fn degrees(rotation: DQuat) -> DVec3 {
    let rotation = on_side_of(DQuat::IDENTITY, rotation);
    let angle = 2.0 * libm::atan2(rotation.xyz().length(), rotation.w);
    rotation.xyz().normalize_or_zero() * angle.to_degrees()
}

fn of_mesh(scene: &Scene, mesh: &Mesh) -> Vec<Fact> {
    let parts = || mesh.primitives.iter();
    let points = || parts().flat_map(|part| &part.positions).map(|&point| Vec3::from(point).as_dvec3());
    let vertices = points().count();
    let share = 1.0 / vertices.max(1) as f64;
    let bounds = Bounds::of(points()).unwrap_or(Bounds { min: DVec3::ZERO, max: DVec3::ZERO });
    // A node may scale the mesh, so the precision follows its size: about a hundred-thousandth of it.
    let fine = decimals(0.01 / bounds.min.abs().max(bounds.max.abs()).max_element().max(1e-6));
    let millimetres = |label, point: DVec3| Fact::numbers(label, (point * 1e3).to_array(), fine);

    let uvs = parts().flat_map(|part| part.uvs.iter().flatten()).map(|&uv| Vec2::from(uv).as_dvec2());
    let colors = parts().flat_map(|part| part.colors.iter().flatten()).map(|&color| Vec4::from(color).as_dvec4());
    let area: f64 = parts().map(area).sum();
    let mut materials: Vec<&str> = parts().filter_map(|part| part.material).map(|id| &*scene[id].name).collect();
    materials.dedup();
    let targets = mesh.target_names.iter().enumerate().flat_map(|(target, name)| {
        let offsets = parts().flat_map(|part| &part.targets[target].positions);
        let moved: f64 = offsets.map(|&offset| Vec3::from(offset).as_dvec3().length()).sum();
        let weight = mesh.weights.get(target).copied().unwrap_or(0.0);
        [Datum::Text(name.clone()), Datum::number(moved * share * 1e3, fine), Datum::number(weight.into(), 3)]
    });
    vec![
        Fact::count("vertices", vertices),
        Fact::count("triangles", parts().map(|part| part.triangles().len()).sum()),
        millimetres("from", bounds.min),
        millimetres("to", bounds.max),
        millimetres("mean", points().sum::<DVec3>() * share),
        Fact::numbers("span", [area.sqrt() * 1e3], (fine - 1).max(1)),
        Fact::numbers("uv", (uvs.sum::<DVec2>() * share).to_array(), 4).unless(0.0),
        Fact::numbers("color", (colors.sum::<DVec4>() * share).to_array(), 3).unless(0.0),
        Fact::new("materials", materials.into_iter().map(|name| Datum::Text(name.into()))).unless(0.0),
        Fact::new("targets", targets).unless(0.0),
    ]
}

fn area(primitive: &Primitive) -> f64 {
    let corners = |face: &[u32; 3]| face.map(|corner| Vec3::from(primitive.positions[corner as usize]).as_dvec3());
    primitive.triangles().iter().map(corners).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

/// The mean place of a vertex in its joints' spaces changes with the weights and with the bind pose.
fn of_skin(mesh: &Mesh, skin: &Skin) -> Vec<Fact> {
    let (mut offset, mut reach, mut vertices, mut influences) = (DVec3::ZERO, 0.0, 0_usize, 0);
    for primitive in &mesh.primitives {
        for (vertex, &point) in primitive.positions.iter().enumerate() {
            for (joint, weight) in primitive.influences.of(vertex) {
                let local =
                    skin.inverse_binds[joint].transform_point3(Vec3::from(point).as_dvec3()) * f64::from(weight);
                (offset, reach) = (offset + local, reach + local.length());
            }
            (vertices, influences) = (vertices + 1, influences.max(primitive.influences.of(vertex).count()));
        }
    }
    let share = 1.0 / vertices.max(1) as f64;
    let fine = decimals(0.002 / (reach * share).max(1e-6));
    vec![
        Fact::count("joints", skin.joints.len()),
        Fact::count("influences", influences),
        Fact::numbers("offset", (offset * share * 1e3).to_array(), fine),
        Fact::numbers("reach", [reach * share * 1e3], fine),
    ]
}
