//! Reading meshes, skins and blend shapes.

use glam::{DVec3, Vec3};
use stride_scene::{Pose, Primitive, Scene};

use crate::ascii::{Ascii, LINEAR, ROOT, TRIANGLE, array, by_corner, prop, props};
use crate::{assert_all_near, assert_near, at, host, read, read_with, surface};

fn primitive(scene: &Scene) -> &Primitive {
    &scene.meshes[0].primitives[0]
}

/// For each triangle, a vector out of its front that is as long as its area.
fn areas(primitive: &Primitive) -> Vec<DVec3> {
    let corners = primitive
        .triangles()
        .iter()
        .map(|corners| corners.map(|corner| Vec3::from(primitive.positions[corner as usize])));
    corners.map(|[a, b, c]| (b - a).cross(c - a).as_dvec3() / 2.0).collect()
}

fn normals(primitive: &Primitive) -> Vec<DVec3> {
    primitive.normals.iter().map(|&normal| Vec3::from(normal).as_dvec3()).collect()
}

fn one_polygon(own: &[String], points: &[[f64; 3]], attributes: &str) -> Scene {
    let mut file = Ascii::new();
    let node = file.model("node", ROOT, own);
    file.polygon(node, points, attributes);
    read(file.text())
}

#[test]
fn a_concave_polygon_is_cut_within_its_outline() {
    let outline = [[2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0], [0.0, 0.0], [2.0, 0.0]].map(|[x, y]| [x, y, 0.0]);
    let areas = areas(primitive(&one_polygon(&[], &outline, "")));
    assert!(areas.iter().all(|area| area.z >= 0.0));
    assert_near(areas.into_iter().sum(), [0.0, 0.0, 3.0]);
}

#[test]
fn normals_come_out_of_unit_length_even_from_none() {
    let scene =
        one_polygon(&[], &TRIANGLE, &by_corner("Normal", "Normals", &[0.0, 3.0, 4.0, 0.0, 0.0, 0.0, 0.0, 0.0, 9.0]));
    assert_all_near(&normals(primitive(&scene)), [[0.0, 0.6, 0.8], [0.0, 0.0, 1.0], [0.0, 0.0, 1.0]]);
}

#[test]
fn a_mirroring_geometric_transform_keeps_faces_and_normals_outward() {
    let normal = by_corner("Normal", "Normals", &[0.6, 0.0, 0.8].repeat(3));
    let scene = one_polygon(&[prop("GeometricScaling", [-1.0, 1.0, 1.0])], &TRIANGLE, &normal);
    assert_all_near(&areas(primitive(&scene)), [[0.0, 0.0, 0.5]]);
    assert_near(normals(primitive(&scene))[0], [-0.6, 0.0, 0.8]);
}

#[test]
fn a_mirrored_node_keeps_its_scale_and_its_winding() {
    let scene = one_polygon(&[prop("Lcl Scaling", [-1.0, 1.0, 1.0])], &TRIANGLE, "");
    assert_near(scene.nodes[0].rest.scale, [-1.0, 1.0, 1.0]);
    assert_all_near(&areas(primitive(&scene)), [[0.0, 0.0, 0.5]]);
}

#[test]
fn uvs_are_flipped_and_colours_made_linear_and_legal() {
    let uvs = by_corner("UV", "UV", &[0.0, 0.0, 1.0, 0.25, 0.0, 1.0]);
    let scene = one_polygon(&[], &TRIANGLE, &(uvs + &by_corner("Color", "Colors", &[-1.0, 0.5, 2.0, 0.5].repeat(3))));
    assert_eq!(primitive(&scene).uvs, [[[0.0, 1.0], [1.0, 0.75], [0.0, 0.0]]]);
    assert_eq!(primitive(&scene).colors[0][0], [0.0, 0.214_041_14, 1.0, 0.5]);
}

#[test]
fn instances_share_a_mesh_unless_their_offsets_differ() {
    let mut file = Ascii::new();
    let nodes = [0.0, 0.0, 2.0].map(|z| file.model("node", ROOT, &[prop("GeometricTranslation", [0.0, 0.0, z])]));
    let geometry = file.polygon(nodes[0], &TRIANGLE, "");
    file.connect(geometry, nodes[1]);
    file.connect(geometry, nodes[2]);
    let meshes: Vec<_> = read(file.text()).nodes.iter().map(|node| node.mesh.unwrap().index()).collect();
    assert_eq!(meshes, [0, 0, 1]);
}

#[test]
fn a_nurbs_patch_becomes_triangles() {
    let mut file = Ascii::new();
    let node = file.model("patch", ROOT, &[]);
    let points = [[0, 0, 0, 1], [2, 0, 0, 1], [0, 3, 0, 1], [2, 3, 0, 1]];
    let body = "NurbsSurfaceOrder: 2,2\nDimensions: 2,2\nStep: 4,4\nForm: \"Open\", \"Open\"\n".to_owned()
        + &array("Points", points.as_flattened())
        + &array("KnotVectorU", &[0, 0, 1, 1])
        + &array("KnotVectorV", &[0, 0, 1, 1]);
    let patch = file.object("Geometry", "", "NurbsSurface", &body);
    file.connect(patch, node);
    assert_near(areas(primitive(&read(file.text()))).into_iter().sum(), [0.0, 0.0, 6.0]);
}

#[test]
fn the_bind_pose_is_the_clusters_and_loose_vertices_follow_the_mesh() {
    let mut file = Ascii::new();
    let bone = file.model("bone", ROOT, &[prop("Lcl Translation", [0.0, 5.0, 0.0])]);
    let body = file.model("body", ROOT, &[prop("Lcl Translation", [0.0, 0.0, 7.0])]);
    let geometry = file.polygon(body, &TRIANGLE, "");
    let skin = file.skin(geometry, "");
    file.cluster(skin, bone, [0.0, 1.0, 0.0], &[1.0, 0.25]);
    let scene = read(file.text());
    assert_all_near(&surface(&scene, &Pose::rest(&scene), "body"), [[0.0, 4.0, 0.0], [1.0, 4.0, 0.0], [0.0, 1.0, 7.0]]);
}

#[test]
fn all_of_six_influences_are_kept_and_normalised() {
    let mut file = Ascii::new();
    let body = file.model("body", ROOT, &[]);
    let geometry = file.polygon(body, &TRIANGLE, "");
    let skin = file.skin(geometry, "");
    for height in 1..=6 {
        let bone = file.model("bone", ROOT, &[prop("Lcl Translation", [0.0, height.into(), 0.0])]);
        file.cluster(skin, bone, [0.0; 3], &[0.5; 3]);
    }
    let scene = read(file.text());
    assert_eq!(primitive(&scene).influences.per_vertex, 6);
    assert_near(surface(&scene, &Pose::rest(&scene), "body")[0], [0.0, 3.5, 0.0]);
}

#[test]
fn a_channel_passes_through_its_in_betweens() {
    let mut file = Ascii::new();
    let face = file.model("face", ROOT, &[]);
    let geometry = file.polygon(face, &TRIANGLE, "");
    let channel = file.channel(geometry, "smile", &[(50.0, [0.0, 0.0, 2.0]), (100.0, [-2.0, 0.0, 0.0])]);
    let (_, layer) = file.take("take", 0.0, 2.0);
    file.key(layer, channel, "DeformPercent", LINEAR, &[(0.0, 0.0), (2.0, 100.0)]);
    let scene = read(file.text());
    assert_eq!(scene.meshes[0].target_names, ["smile_50", "smile"]);
    let path = [0.5, 1.0, 1.5, 2.0].map(|time| surface(&scene, &at(&scene, time), "face")[0]);
    assert_all_near(&path, [[0.0, 0.0, 1.0], [0.0, 0.0, 2.0], [-1.0, 0.0, 1.0], [-2.0, 0.0, 0.0]]);
}

#[test]
fn a_channel_that_a_property_of_its_mesh_drives_moves() {
    let mut file = Ascii::new();
    let face = file.model("face", ROOT, &[]);
    let geometry = file.polygon(face, &TRIANGLE, &props(&[prop("smile", [0.0])]));
    let channel = file.channel(geometry, "smile", &[(100.0, [0.0, 0.0, 2.0])]);
    let (_, layer) = file.take("take", 0.0, 1.0);
    file.key(layer, geometry, "smile", LINEAR, &[(0.0, 0.0), (1.0, 100.0)]);
    let link = format!("Connections: {{\nC: \"PP\",{geometry},\"smile\",{channel},\"DeformPercent\"\n");
    let scene = read(file.text().replace("Connections: {\n", &link));
    assert_near(surface(&scene, &at(&scene, 0.5), "face")[0], DVec3::Z);
}

#[test]
fn what_is_approximated_or_dropped_is_named() {
    let mut file = Ascii::new();
    let body = file.model("body", ROOT, &[]);
    let geometry = file.polygon(body, &TRIANGLE, "");
    let skin = file.skin(geometry, "SkinningType: \"DualQuaternion\"\n");
    file.cluster(skin, body, [0.0; 3], &[1.0; 3]);
    let wire = file.model("wire", ROOT, &[]);
    file.polygon(wire, &TRIANGLE[..2], "");
    file.object("Constraint", "aim", "Aim", "Type: \"Aim\"\n");
    let (_, warnings) = read_with(&host(&[]), file.text().as_bytes()).unwrap();
    assert_eq!(warnings, ["dual-quaternion-skin", "points-and-lines", "constraint"]);
}

#[test]
fn a_shape_with_no_normals_turns_the_meshs_own_as_it_turns_the_faces() {
    let mut file = Ascii::new();
    let node = file.model("node", ROOT, &[]);
    let geometry = file.polygon(node, &TRIANGLE, &by_corner("Normal", "Normals", &[0.0, 0.0, 1.0].repeat(3)));
    file.channel(geometry, "tip", &[(100.0, [0.0, 0.0, 1.0])]);
    file.channel(geometry, "spread", &[(100.0, [-1.0, 0.0, 0.0])]);
    let scene = read(file.text());
    let [tip, spread] = &primitive(&scene).targets[..] else { panic!("there are two shapes") };
    let turned = DVec3::ONE.normalize() - DVec3::Z;
    assert_all_near(&tip.normals.iter().map(|&it| Vec3::from(it).into()).collect::<Vec<_>>(), [turned.into(); 3]);
    assert!(spread.normals.is_empty());
}
