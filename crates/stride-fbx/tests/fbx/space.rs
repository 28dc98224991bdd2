//! Reading units, axes, pivots and the inheritance of scale.

use glam::DVec3;
use serde_json::json;
use stride_scene::{Pose, Scene};

use crate::ascii::{Ascii, LINEAR, ROOT, TRIANGLE, prop};
use crate::{assert_all_near, assert_near, at, place, read, surface};

fn assert_unscaled(scene: &Scene) {
    scene.nodes.iter().for_each(|node| assert_near(node.rest.scale, DVec3::ONE));
}

#[test]
fn centimetres_and_z_up_are_converted_in_vertices_keys_shapes_and_binds() {
    let mut file = Ascii::new();
    (file.centimetres_in_unit, file.axes) = (1.0, [(2, 1), (1, -1), (0, 1)]);
    let bone = file.model("bone", ROOT, &[prop("Lcl Translation", [0.0, 0.0, 50.0])]);
    let body = file.model("body", ROOT, &[]);
    let geometry = file.polygon(body, &[[0.0, 0.0, 0.0], [100.0, 0.0, 0.0], [0.0, 0.0, 200.0]], "");
    let skin = file.skin(geometry, "");
    file.cluster(skin, bone, [0.0, 0.0, 50.0], &[1.0; 3]);
    let channel = file.channel(geometry, "dent", &[(100.0, [0.0, -30.0, 0.0])]);
    let (_, layer) = file.take("rise", 0.0, 1.0);
    file.key(layer, bone, "Lcl Translation.Z", LINEAR, &[(0.0, 50.0), (1.0, 150.0)]);
    file.key(layer, channel, "DeformPercent", LINEAR, &[(0.0, 0.0), (1.0, 100.0)]);

    let scene = read(file.text());
    assert_unscaled(&scene);
    assert_all_near(&surface(&scene, &Pose::rest(&scene), "body"), [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]]);
    assert_all_near(&surface(&scene, &at(&scene, 1.0), "body"), [[0.0, 1.0, 0.3], [1.0, 1.0, 0.0], [0.0, 3.0, 0.0]]);
}

#[test]
fn blenders_hundredfold_scale_goes_and_the_artists_stays() {
    let mut file = Ascii::new();
    (file.creator, file.centimetres_in_unit) = ("Blender (stable FBX IO) - 4.2.0 - 5.12.3", 1.0);
    let top = file.model("top", ROOT, &[prop("Lcl Translation", [100.0, 0.0, 0.0]), prop("Lcl Scaling", [200.0; 3])]);
    let child = file.model("child", top, &[prop("Lcl Translation", [0.0, 1.0, 0.0])]);
    file.polygon(child, &TRIANGLE, "");

    let scene = read(file.text());
    assert_near(scene.nodes[0].rest.scale, [2.0; 3]);
    assert_near(scene.nodes[1].rest.scale, [1.0; 3]);
    assert_all_near(
        &surface(&scene, &Pose::rest(&scene), "child"),
        [[1.0, 2.0, 0.0], [3.0, 2.0, 0.0], [1.0, 4.0, 0.0]],
    );
}

#[test]
fn a_group_that_only_changes_units_is_folded_into_its_data() {
    let mut file = Ascii::new();
    let group = file.model("group", ROOT, &[prop("Lcl Scaling", [0.01; 3])]);
    let child = file.model("child", group, &[prop("Lcl Translation", [300.0, 0.0, 0.0])]);
    file.polygon(child, &TRIANGLE, "");

    let scene = read(file.text());
    assert_unscaled(&scene);
    assert_near(surface(&scene, &Pose::rest(&scene), "child")[1], [3.01, 0.0, 0.0]);
}

#[test]
fn a_left_handed_file_is_mirrored_with_no_negative_scale() {
    let mut file = Ascii::new();
    file.axes = [(1, 1), (2, -1), (0, 1)];
    let node = file.model("node", ROOT, &[prop("Lcl Translation", [1.0, 2.0, 3.0])]);
    let (_, layer) = file.take("turn", 0.0, 1.0);
    file.key(layer, node, "Lcl Rotation.Y", LINEAR, &[(0.0, 0.0), (1.0, 90.0)]);

    let scene = read(file.text());
    assert_unscaled(&scene);
    assert_near(place(&scene, &at(&scene, 1.0), "node", DVec3::X), [1.0, 2.0, -2.0]);
}

#[test]
fn pivots_and_pre_rotation_become_one_transform() {
    let mut file = Ascii::new();
    let own =
        [prop("RotationActive", [1.0]), prop("PreRotation", [90.0, 0.0, 0.0]), prop("RotationPivot", [1.0, 0.0, 0.0])];
    let door = file.model("door", ROOT, &own);
    let (_, layer) = file.take("open", 0.0, 1.0);
    file.key(layer, door, "Lcl Rotation.Z", LINEAR, &[(0.0, 0.0), (1.0, 180.0)]);

    let scene = read(file.text());
    assert_eq!(scene.nodes.len(), 1);
    assert_near(place(&scene, &at(&scene, 0.5), "door", DVec3::X), DVec3::X);
    assert_near(place(&scene, &at(&scene, 0.5), "door", DVec3::ZERO), [1.0, 0.0, -1.0]);
}

#[test]
fn each_rotation_order_plays_as_it_rests() {
    for order in 0..6 {
        let mut file = Ascii::new();
        let own = [
            prop("RotationActive", [1.0]),
            prop("RotationOrder", [order.into()]),
            prop("PreRotation", [10.0, 20.0, 30.0]),
            prop("PostRotation", [-40.0, 5.0, 15.0]),
            prop("Lcl Rotation", [25.0, 50.0, 75.0]),
        ];
        let node = file.model("node", ROOT, &own);
        let (_, layer) = file.take("pose", 0.0, 1.0);
        file.key(layer, node, "Lcl Rotation.X", LINEAR, &[(0.0, 0.0), (1.0, 25.0)]);
        let others = |name, value| (prop(name, [0.0]), prop(name, [value]));
        let text =
            [others("d|Y", 50.0), others("d|Z", 75.0)].iter().fold(file.text(), |text, (a, b)| text.replace(a, b));

        let (scene, point) = (read(text), DVec3::new(1.0, 2.0, 3.0));
        assert_near(place(&scene, &at(&scene, 1.0), "node", point), place(&scene, &Pose::rest(&scene), "node", point));
    }
}

#[test]
fn a_geometric_offset_moves_the_mesh_and_not_the_children() {
    let mut file = Ascii::new();
    let node = file.model("node", ROOT, &[prop("GeometricTranslation", [0.0, 0.0, 5.0])]);
    file.polygon(node, &TRIANGLE, "");
    file.model("child", node, &[]);

    let scene = read(file.text());
    assert_eq!(scene.nodes.len(), 2);
    assert_near(surface(&scene, &Pose::rest(&scene), "node")[0], [0.0, 0.0, 5.0]);
    assert_near(place(&scene, &Pose::rest(&scene), "child", DVec3::ZERO), DVec3::ZERO);
}

#[test]
fn a_child_that_ignores_its_parents_scale_is_moved_by_it_but_not_sheared() {
    let mut file = Ascii::new();
    let arm = file.model("arm", ROOT, &[]);
    let own =
        [prop("InheritType", [2.0]), prop("Lcl Translation", [1.0, 0.0, 0.0]), prop("Lcl Rotation", [0.0, 0.0, 45.0])];
    file.model("hand", arm, &own);
    let (_, layer) = file.take("stretch", 0.0, 1.0);
    file.key(layer, arm, "Lcl Scaling.X", LINEAR, &[(0.0, 1.0), (1.0, 3.0)]);

    let scene = read(file.text());
    let diagonal = DVec3::X * 2.0_f64.sqrt();
    assert_near(place(&scene, &at(&scene, 1.0), "hand", diagonal), [4.0, 1.0, 0.0]);
    assert_near(place(&scene, &at(&scene, 0.5), "hand", diagonal), [3.0, 1.0, 0.0]);
}

#[test]
fn pivots_hold_on_both_sides_of_a_scale_that_is_not_inherited() {
    for (front_sign, z) in [(1, 1.0), (-1, -1.0)] {
        let mut file = Ascii::new();
        file.axes[1].1 = front_sign;
        let arm =
            file.model("arm", ROOT, &[prop("ScalingPivot", [0.0, 0.0, -1.0]), prop("Lcl Scaling", [1.0, 1.0, 2.0])]);
        let own = ["Lcl Translation", "RotationOffset"].map(|name| prop(name, [0.0, 0.0, 1.0]));
        file.model("hand", arm, &[&own[..], &[prop("InheritType", [2.0])]].concat());
        let (_, layer) = file.take("stretch", 0.0, 1.0);
        file.key(layer, arm, "Lcl Scaling.Z", LINEAR, &[(0.0, 1.0), (1.0, 3.0)]);

        // The hand is 3 from the pivot, which stays at -1.
        let scene = read(file.text());
        for (pose, scale) in [(Pose::rest(&scene), 2.0), (at(&scene, 0.0), 1.0), (at(&scene, 1.0), 3.0)] {
            assert_near(place(&scene, &pose, "hand", DVec3::ZERO), [0.0, 0.0, z * (3.0 * scale - 1.0)]);
        }
    }
}

#[test]
fn user_properties_keep_their_types_and_hidden_nodes_stay() {
    let mut file = Ascii::new();
    let own = [
        r#"P: "solid", "Bool", "", "A+U",1"#,
        r#"P: "lives", "Integer", "", "A+U",3"#,
        r#"P: "mass", "Number", "", "A+U",2.5"#,
        r#"P: "tag", "KString", "", "U", "door""#,
        r#"P: "aim", "Vector", "", "A+U",1,2,3"#,
        r#"P: "MaxHandle", "int", "Integer", "UH",7"#,
        r#"P: "Visibility", "Visibility", "", "A",0"#,
    ];
    let node = file.model("node", ROOT, &own.map(|line| format!("{line}\n")));
    file.model("child", node, &[]);

    let scene = read(file.text());
    let node = &scene.nodes[0];
    assert!(node.hidden && scene.nodes[1].hidden);
    assert_eq!(
        json!(node.properties),
        json!({"solid": true, "lives": 3, "mass": 2.5, "tag": "door", "aim": [1.0, 2.0, 3.0]})
    );
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    let mut file = Ascii::new();
    let node = file.model("nœud", ROOT, &[]);
    file.polygon(node, &TRIANGLE, "");
    let marked = format!("\u{feff}{}", file.text().replace('\n', "\r\n"));
    let wide = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [marked.into_bytes(), wide, file.text().replace('\n', "\r").into_bytes()] {
        assert_eq!(read(bytes), read(file.text()));
    }
}
