use glam::DVec3;
use stride_scene::{Clip, Pose, Scene};

use super::{ARM, assert_at, assert_vector, complaints, node, world};
use crate::harness::{Studio, bake};

/// `arm.glb`: the rig under an armature of scale 0.5, with namespaced bones and two takes named as Blender names them.
fn studio() -> Studio {
    let lift = "animate chest { move: linear(0s -> (0, 0, 0)m, 2s -> (4, 0, 0)m) }";
    let studio = Studio::new();
    let mut scene = studio.bake(&format!(
        "ground {{ size: (90, 90)m }}
        rig r {{ {ARM} }}
        scene \"Armature|Slide\" {{ fps: 24, actor armature {{ rig: r, prefix: \"ns:\", {lift} }} }}
        scene \"Take 001\" {{ actor armature {{ rig: r, prefix: \"ns:\" }} }}"
    ));
    scene.nodes[0].rest.scale = DVec3::splat(0.5);
    studio.save(&scene, "arm.glb");
    studio
}

fn imported(rig: &str, actor: &str) -> Scene {
    studio().bake(&format!("rig r {{ from: \"arm.glb\", {rig} }}\nactor a {{ rig: r, {actor} }}"))
}

#[test]
fn bones_may_come_in_any_order_and_point_their_y_at_their_ends() {
    let scene = bake(
        "rig r {
            bone claw { parent: tail_tip, at: (0, 3, 4)m, to: (0, 3, 9)m }
            chain tail { through: [(0, 0, 0), (0, 3, 4)]m }
        }
        actor a { rig: r }",
    );
    assert_eq!(scene[node(&scene, "claw")].parent, Some(node(&scene, "tail_tip")));
    assert_vector(world(&scene, "tail_1", 0.0).matrix3.y_axis, [0.0, 0.6, 0.8]);
    assert_vector(world(&scene, "claw", 0.0).matrix3.y_axis, [0.0, 0.0, 1.0]);
    assert_at(&scene, "claw", 0.0, [0.0, 3.0, 4.0]);
}

#[test]
fn a_declared_rig_is_resized_and_turned_with_its_clips() {
    let clip = "clip push { length: 1s, animate chest { move: (1, 0, 0)m } }";
    let scene = bake(&format!(
        "rig r {{ height: 4m, forward: +x, {ARM}{clip} }}\nactor a {{ rig: r, play {{ clip: push, at: 0s }} }}"
    ));
    assert_at(&scene, "hand", 0.5, [0.0, 2.0, 4.0]);
}

#[test]
fn a_height_resizes_the_data_and_leaves_no_scale_and_no_old_ground() {
    let scene = imported("height: 3m", "play { clip: Slide, at: 0s }");
    assert!((scene.bounds(&Pose::rest(&scene)).unwrap().size().y - 3.0).abs() < 1e-5);
    assert!(scene.nodes.iter().all(|node| node.rest.scale.abs_diff_eq(DVec3::ONE, 1e-6) && node.name != "ground"));
    assert_at(&scene, "ns:hand", 2.0, [7.5, 1.5, 0.0]);
}

#[test]
fn what_is_added_to_an_import_is_in_metres_whatever_its_scale() {
    let scene = imported("bone torch { parent: hand, at: (2, 2, 2)m }", "animate hand { move: (0, 1, 0)m }");
    assert!(world(&scene, "torch", 0.0).abs_diff_eq(glam::DAffine3::from_translation([2.0, 3.0, 2.0].into()), 1e-5));
}

#[test]
fn a_range_is_in_the_files_frames_and_the_one_take_that_moves_is_the_default() {
    let scene = imported("clip part { range: 12f..36f }", "play { clip: part, at: 0s }");
    assert!(matches!(scene.clips[..], [Clip { duration: 1.0, .. }]));
    assert_at(&scene, "ns:chest", 0.0, [0.5, 0.5, 0.0]);
    assert_at(&scene, "ns:chest", 1.0, [1.5, 0.5, 0.0]);
}

#[test]
fn each_fault_of_a_rig_is_named() {
    let studio = studio();
    for (rig, message) in [
        ("bone a { at: (0, 1, 0)m, to: (0, 1, 0)m }", "bone 'a' has no length"),
        ("chain c { through: [(0, 0, 0), (0, 1, 0), (0, 1, 0)]m }", "bone 'c_2' has no length"),
        (
            "bone c_tip { at: (0, 1, 0)m }, chain c { through: [(0, 0, 0), (0, 1, 0)]m }",
            "the rig already has a bone 'c_tip'",
        ),
        ("bone a { parent: b, at: (0, 1, 0)m }", "unknown bone 'b'"),
        ("height: 1m, bone a { at: (0, 1, 0)m }", "rig 'r' has no height to resize"),
        ("from: \"arm.glb\", clip c { take: Walk }", "unknown take 'Walk'"),
        ("from: \"arm.glb\", clip c { range: 1s..9s }", "the range of clip 'c' is not within its take"),
        ("from: \"arm.glb\", leg l { hip: hand, foot: arm }", "the foot of leg 'l' is not beyond its hip"),
        ("bone a { at: (0, 1, 0)m }, clip c { from: \"arm.glb\" }", "clip 'c' moves none of this rig's bones"),
    ] {
        assert_eq!(complaints(&studio, &format!("rig r {{ {rig} }}\nactor a {{ rig: r }}")), [message]);
    }
}

#[test]
fn a_clip_is_found_as_the_command_finds_it_but_must_be_the_only_one() {
    let text = |name: &str| {
        let clip = |name: &str, seconds| {
            format!("clip \"{name}\" {{ length: {seconds}s, animate arm {{ turn: (0, 0, 9)deg }} }}")
        };
        let clips = [clip("Wave", 2), clip("Rig|Hop", 3), clip("Wave_Back", 4)].join("\n");
        format!("rig r {{ {ARM}\n{clips} }}\nactor a {{ rig: r, play {{ clip: \"{name}\", at: 0s }} }}")
    };
    let seconds = |name| crate::harness::bake(&text(name)).clips[0].duration;
    assert_eq!(["wave", "hop", "*back", "2"].map(seconds), [2.0, 3.0, 4.0, 3.0]);
    assert_eq!(complaints(&Studio::new(), &text("w*")), ["clip 'w*' could be 'Wave' or 'Wave_Back'"]);
}
