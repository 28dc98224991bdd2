//! Transforms, surfaces, skeletons and the like, as other programs write them.

use std::f64::consts::{FRAC_PI_4, PI};

use glam::{DVec3, Vec3};
use serde_json::json;
use stride_scene::{LightKind, Pose, Projection, Topology};

use crate::{assert_near, at, layer, node, read, read_both, surface};

const TRIANGLE: &str = r#"int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    uniform token subdivisionScheme = "none"
"#;

#[test]
fn stacks_of_operations_place_their_prims() {
    let scene = read_both("transforms", &[]);
    let rest = |name| surface(&scene, &Pose::rest(&scene), name);
    assert_near(&rest("pivoted"), &[[11.0, 0.0, 0.0], [9.0, -2.0, 0.0], [11.0, -2.0, 2.0]]);
    assert_near(&rest("ordered"), &[[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]]);
    assert_near(&rest("oriented"), &[[0.0, 3.0, -1.0], [0.0, 4.0, 0.0], [-1.0, 3.0, 0.0]]);
    assert_near(&rest("reset"), &[[1.0, 0.0, 7.0], [0.0, 1.0, 7.0], [0.0, 0.0, 8.0]]);
    assert_near(&rest("sheared"), &[[1.0, 0.0, -4.0], [0.5, 1.0, -4.0], [0.0, 0.0, -3.0]]);
    assert_eq!(scene.meshes.len(), 1);
}

#[test]
fn a_whole_turn_between_two_samples_is_not_lost() {
    let scene = read_both("transforms", &[]);
    assert_eq!((scene.clips[0].duration, scene.clips[0].rate, scene.clips[0].tracks.len()), (1.0, Some(24.0), 1));
    assert_near(&surface(&scene, &at(&scene, 0.25), "spinning")[..1], &[DVec3::NEG_Z]);
    assert_near(&surface(&scene, &at(&scene, 0.5), "spinning")[..1], &[DVec3::NEG_X]);
}

#[test]
fn subsets_become_primitives_and_corners_become_vertices() {
    let scene = read_both("surfaces", &[]);
    let boards = &scene[node(&scene, "Shelf.001").mesh.unwrap()];
    let [painted, wood] = &boards.primitives[..] else { panic!("{boards:?}") };
    // The two wooden faces share points, but not texture coordinates. The fourth face is a hole.
    assert_eq!([painted, wood].map(|part| (part.triangles().len(), part.positions.len())), [(2, 4), (4, 8)]);
    assert_eq!(painted.uvs, [[[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]], [[0.25, 0.75]; 4]]);
    assert_eq!(painted.normals, [[0.0, 0.0, 1.0]; 4]);
    let corners = [[2.0, 0.0, 0.0], [3.0, 0.0, 0.0], [3.0, 0.0, -1.0], [2.0, 0.0, -1.0]];
    assert_near(&surface(&scene, &Pose::rest(&scene), "Shelf.001")[..4], &corners);

    let [paint, wood] = [painted, wood].map(|part| &scene[part.material.unwrap()]);
    assert_eq!((paint.base_color, paint.double_sided), ([0.0, 0.0, 1.0, 0.5], true));
    assert_eq!((wood.base_color, wood.roughness, wood.metallic), ([0.5, 0.25, 0.0, 1.0], 0.75, 0.0));
}

#[test]
fn a_concave_left_handed_face_keeps_its_area_and_its_side() {
    let scene = read_both("surfaces", &[]);
    let arrow = &scene[node(&scene, "Arrow").mesh.unwrap()].primitives[0];
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| Vec3::from(arrow.positions[corner as usize]));
        (b - a).cross(c - a).z / 2.0
    };
    assert_eq!(arrow.triangles().iter().map(area).collect::<Vec<_>>(), [-0.75; 2]);
    assert_eq!((scene[arrow.material.unwrap()].base_color, arrow.colors.len()), ([1.0, 0.0, 0.0, 1.0], 0));
}

#[test]
fn custom_data_and_user_properties_are_custom_properties() {
    let scene = read_both("surfaces", &[]);
    let shelf = node(&scene, "Shelf.001");
    assert_eq!(json!(shelf.properties), json!({"rig": {"age": -3, "posed": true}, "weight": 2.5}));
    let properties = &scene[shelf.mesh.unwrap()].properties;
    assert_eq!((&properties["steps"][15], &properties["tones"][1]), (&json!(16), &json!(0.25)));
    assert_eq!((scene.copyright.as_deref(), json!(scene.properties)), (Some("CC0"), json!({"tags": []})));
}

#[test]
fn skins_props_and_in_betweens_follow_the_skeleton() {
    let scene = read_both("character", &[]);
    assert!(node(&scene, "elbow").bone);
    assert_near(&surface(&scene, &at(&scene, 1.0), "Skin"), &[[0.0, 0.0, 7.0], [0.5, 1.5, 5.0], [-1.0, 1.0, 5.0]]);
    assert_near(&surface(&scene, &at(&scene, 1.0), "Prop")[..1], &[[-2.0, 1.0, 5.0]]);
    assert_near(&surface(&scene, &at(&scene, 0.5), "Skin")[..1], &[[3.0, 0.0, 5.0]]);
    assert_near(&surface(&scene, &at(&scene, 0.75), "Skin")[..1], &[[1.5, 0.0, 6.0]]);
    assert_eq!(scene[node(&scene, "Skin").mesh.unwrap()].target_names, ["Swell", "Swell.half"]);
}

#[test]
fn a_pose_with_no_samples_is_the_rest() {
    let scene = read(
        &layer(
            r#"def SkelRoot "root" { def Skeleton "bones" {
                uniform token[] joints = ["hip"]
                rel skel:animationSource = </root/pose>
            }
            def SkelAnimation "pose" {
                uniform token[] joints = ["hip"]
                float3[] translations = [(0, 2, 0)]
            } }"#,
        ),
        &[],
    );
    assert_eq!((scene.clips.len(), node(&scene, "hip").rest.translation.y), (0, 2.0));
}

#[test]
fn points_that_are_sampled_become_morph_targets() {
    let points = "point3f[] points.timeSamples = { 12: [(0,0,0), (1,0,0), (0,1,0)], 24: [(0,0,2), (1,0,0), (0,1,0)], \
                  36: [(4,0,2), (1,0,0), (0,1,0)] }";
    let scene = read(&layer(&format!("def Mesh \"cloth\" {{ {TRIANGLE} {points} }}")), &[]);
    assert_eq!(scene.clips[0].duration, 1.0);
    let first = |time| surface(&scene, &at(&scene, time), "cloth")[0];
    assert_near(&[0.0, 0.25, 0.75].map(first), &[[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [2.0, 0.0, 2.0]]);
}

#[test]
fn the_instances_of_an_instancer_share_a_mesh_and_move() {
    let scene = read(
        &layer(
            r#"def PointInstancer "rocks" {
                rel prototypes = [</rocks/kinds/ball>, </rocks/kinds/box>]
                int[] protoIndices = [1, 0, 1]
                int64[] invisibleIds = [1]
                point3f[] positions.timeSamples = { 0: [(0,0,0), (5,0,0), (9,0,0)], 24: [(0,0,0), (5,0,0), (9,4,0)] }
                def Scope "kinds" { def Sphere "ball" {} def Cube "box" { double size = 1 } }
            }"#,
        ),
        &[],
    );
    assert_eq!((scene.meshes.len(), node(&scene, "ball").hidden), (2, true));
    let bounds = scene.bounds(&at(&scene, 0.5)).unwrap();
    assert_near(&[bounds.min, bounds.max], &[[-0.5; 3], [9.5, 2.5, 0.5]]);
}

#[test]
fn shapes_are_closed_and_face_outwards() {
    let volumes = [
        ("Cube", 8.0),
        ("Sphere", PI * 4.0 / 3.0),
        ("Cylinder", 2.0 * PI),
        ("Cone", PI * 2.0 / 3.0),
        ("Capsule", PI * 5.0 / 12.0),
    ];
    for (kind, expected) in volumes {
        let scene = read(&layer(&format!("def {kind} \"shape\" {{ uniform token axis = \"Y\" }}")), &[]);
        let part = &scene.meshes[0].primitives[0];
        let corners = part.triangles().iter().map(|it| it.map(|corner| Vec3::from(part.positions[corner as usize])));
        let volume: f32 = corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        assert!((f64::from(volume) / expected - 1.0).abs() < 0.02, "{kind}: {volume}");
    }
}

#[test]
fn curves_become_lines() {
    let curves = r#"def BasisCurves "wire" {
        uniform token type = "linear"
        uniform token wrap = "periodic"
        int[] curveVertexCounts = [3]
        point3f[] points = [(0,0,0), (1,0,0), (0,1,0)]
    }"#;
    let part = &read(&layer(curves), &[]).meshes[0].primitives[0];
    assert_eq!((part.topology, &part.indices[..]), (Topology::Lines, &[0, 1, 1, 2, 2, 0][..]));
}

#[test]
fn cameras_and_lights_are_in_the_stage_s_unit() {
    let text = br#"#usda 1.0
        def Camera "eye" {
            float focalLength = 12
            float horizontalAperture = 48
            float verticalAperture = 24
            float2 clippingRange = (10, 1000)
        }
        def SphereLight "bulb" {
            float inputs:radius = 100
            float inputs:intensity = 3
            float inputs:exposure = 1
            float inputs:shaping:cone:angle = 45
        }"#;
    let scene = read(text, &[]);
    let (camera, light) = (&scene.cameras[0], &scene.lights[0]);
    assert_eq!(camera.projection, Projection::Perspective { vertical_fov: PI / 2.0, aspect: Some(2.0) });
    assert_eq!((camera.near, camera.far), (0.1, Some(10.0)));
    assert_eq!(light.kind, LightKind::Spot { inner: FRAC_PI_4, outer: FRAC_PI_4 });
    assert!((light.intensity - 6.0 * PI).abs() < 1e-9);
}

#[test]
fn what_is_not_drawn_is_hidden() {
    let scene = read(
        &layer(
            r#"def Xform "off" { token visibility = "invisible" def Xform "below" {} }
            def Cube "guide" { uniform token purpose = "guide" }
            def Xform "asset" {
                def Cube "proxy" { uniform token purpose = "proxy" }
                def Sphere "render" { uniform token purpose = "render" }
            }"#,
        ),
        &[],
    );
    assert_eq!(["below", "guide", "proxy", "render"].map(|name| node(&scene, name).hidden), [true, true, true, false]);
}

#[test]
fn text_is_read_however_it_is_spelled() {
    let text = "\u{feff}#usda 1.1\r\n(colorConfiguration = @aces.ocio@; metersPerUnit = 1.)\r\n// a comment (\r\n\
                def Xform \"Höhe\" (displayName = \"a \\\"b\\\"\\n\") {\r\n uint[] ids = [4294967295]\r\n float größe = 1\r\n\
                double3 xformOp:translate = (.5, -.5, 5.)\r\n uniform token[] xformOpOrder = [\"xformOp:translate\"]\r\n}";
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &wide] {
        assert_eq!(node(&read(bytes, &[]), "a \"b\"\n").rest.translation, DVec3::new(0.5, -0.5, 5.0));
    }
}

#[test]
fn each_loss_has_its_warning() {
    let mesh =
        |more: &str| format!("def Mesh \"m\" {{ point3f[] points = [(0,0,0), (1,0,0), (0,1,0)] {TRIANGLE} {more} }}");
    for (body, warning) in [
        (mesh("uniform token subdivisionScheme = \"catmullClark\""), "subdivision"),
        (mesh("float[] primvars:wetness = [1]"), "dropped-attribute"),
        (mesh("texCoord2f[] primvars:st = [(0,0), (1,1)] (interpolation = \"vertex\")"), "dropped-attribute"),
        (mesh("token visibility.timeSamples = { 0: \"inherited\", 5: \"invisible\" }"), "dropped-channel"),
        (mesh("double size.spline = { bezier, 1: 2; pre (0, 1); post curve (0, 1, autoEase), }"), "dropped-channel"),
        (mesh("rel skel:skeleton = </nowhere>"), "unbound-skin"),
        (mesh("rel material:binding = </nowhere>"), "broken-reference"),
        ("def Mesh \"m\" { uniform token subdivisionScheme = \"none\" }".into(), "empty-mesh"),
        ("def DomeLight \"sky\" {}".into(), "dropped-prim"),
        ("def RectLight \"panel\" {}".into(), "area-light"),
    ] {
        read(&layer(&body), &[warning]);
    }
}
