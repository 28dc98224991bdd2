//! Known edits to one scene, and what a diff says of them.

use glam::{DQuat, DVec3};
use stride_scene::{Influences, MorphTarget, Node, Primitive, Property, Transform};

use super::*;
use crate::fixture::{arm, key, node, nudged, turn};

fn said(edit: impl FnOnce(&mut Scene)) -> String {
    let mut scene = arm();
    edit(&mut scene);
    scene.validate().unwrap();
    Diff::between(&arm(), &scene, TOLERANCE).to_string().trim_end().into()
}

fn movement(changed: &Scene) -> Movement {
    Diff::between(&arm(), changed, TOLERANCE).clips.remove(0).movement.unwrap()
}

fn sleeve(scene: &mut Scene) -> &mut Primitive {
    &mut scene.meshes[0].primitives[0]
}

#[test]
fn a_shift_is_measured_timed_and_held_to_the_tolerance() {
    let changed = nudged(&arm(), "elbow", 7.0, Transform::from_translation(DVec3::X * 0.004));
    let moved = movement(&changed);
    assert!((moved.distance - 0.004).abs() < 1e-6);
    assert_eq!((&*moved.joint, &*moved.cause, moved.time), ("elbow", "elbow", 7.0));
    assert!((moved.during[0] - 7.0).abs() < 0.02 && (moved.during[1] - 8.0).abs() < 0.02);
    assert!(Diff::between(&arm(), &changed, 0.005).is_empty());
}

#[test]
fn the_topmost_cause_is_blamed_and_not_a_slight_change_above_it() {
    let changed = nudged(&arm(), "shoulder", 3.0, turn(DVec3::X, 0.1));
    let moved = movement(&nudged(&changed, "base", 3.0, Transform::from_translation(DVec3::X * 0.002)));
    assert_eq!((&*moved.joint, &*moved.cause), ("hand", "shoulder"));
    // The hand is nearly a metre from the shoulder, and its shell reaches a tenth farther.
    assert!((0.1..0.112).contains(&moved.distance), "{moved:?}");
}

#[test]
fn a_twist_that_moves_no_joint_counts_by_how_far_it_moves_the_skin() {
    let moved = movement(&nudged(&arm(), "hand", 0.0, turn(DVec3::Y, 0.2)));
    assert_eq!(moved.joint, "hand");
    assert!((moved.distance - 0.02).abs() < 3e-4, "{moved:?}");
}

#[test]
fn a_change_of_speed_is_told_as_travel() {
    let faster = said(|scene| key(scene, "base", Property::Translation, |time| vec![0.0, 0.0, time * 0.6]));
    let moved = "clip 'wave': 'base' moved by 2.00 m at 20.00 s (poses differ from 0.02 s to 20.00 s)";
    assert_eq!(faster, format!("clip 'wave': 'base' travels 12.00 m, was 10.00 m\n{moved}"));
}

#[test]
fn a_morph_weight_counts_by_how_far_it_moves_a_vertex() {
    let mut scene = arm();
    key(&mut scene, "sleeve", Property::Weights, |_| vec![0.0]);
    let moved = movement(&scene);
    assert_eq!((&*moved.joint, moved.time), ("sleeve", 20.0));
    assert!((moved.distance - 0.02_f64.sqrt()).abs() < 1e-6);
}

#[test]
fn items_are_added_removed_renamed_and_reparented() {
    assert_eq!(said(|scene| scene.nodes[2].name = "knee".into()), "node 'knee' renamed from 'elbow'");
    assert_eq!(said(|scene| scene.clips[0].name = "hail".into()), "clip 'hail' renamed from 'wave'");
    assert_eq!(said(|scene| scene.materials[0].name = "silk".into()), "material 'silk' renamed from 'cloth'");
    assert_eq!(said(|scene| scene.clips.clear()), "clip 'wave' removed");
    assert_eq!(said(|scene| scene.nodes.push(Node::new("ring", None, Transform::IDENTITY))), "node 'ring' added");
    assert!(
        said(|scene| scene.nodes[3].parent = Some(node(scene, "base"))).ends_with("node 'hand' reparented to 'base'")
    );
}

#[test]
fn each_part_of_a_surface_is_told_apart() {
    let changed = |part: &str| format!("mesh 'sleeve' changed: {part}");
    assert_eq!(said(|scene| sleeve(scene).positions[5][0] -= 0.003), changed("shape, by up to 3.0 mm"));
    assert_eq!(said(|scene| sleeve(scene).uvs[0][5][0] += 0.01), changed("texture coordinates"));
    assert_eq!(said(|scene| sleeve(scene).indices.swap(0, 1)), changed("faces"));
    assert_eq!(said(|scene| sleeve(scene).indices.truncate(69)), changed("23 triangles, was 24"));
    assert_eq!(said(|scene| sleeve(scene).colors = vec![vec![[0.5; 4]; 16]]), changed("vertex colours"));
    assert_eq!(said(|scene| sleeve(scene).material = None), changed("assignment of materials"));
    assert_eq!(said(|scene| sleeve(scene).targets[0].positions[5][1] = 0.01), changed("morph targets"));
    assert_eq!(said(|scene| sleeve(scene).influences.joints[5] = 2), "skin 'sleeve' changed: weights");
    assert_eq!(said(|scene| scene.materials[0].roughness = 0.5), "material 'cloth' changed: roughness");
}

#[test]
fn a_joint_moved_at_rest_is_not_a_changed_mesh() {
    let text = said(|scene| scene.nodes[2].rest.rotation = DQuat::from_rotation_x(0.1));
    assert_eq!(text, "rest pose: 'hand' moved by 60.0 mm, because of 'elbow'");
}

#[test]
fn vertices_split_and_reordered_as_another_format_would_are_the_same_mesh() {
    let unweld = |scene: &mut Scene| {
        let old = sleeve(scene).clone();
        let order = || old.indices.chunks(3).rev().flatten().map(|&vertex| vertex as usize);
        let joints = order().map(|vertex| old.influences.joints[vertex]).collect();
        let bulge = order().map(|vertex| old.targets[0].positions[vertex]).collect();
        *sleeve(scene) = Primitive {
            indices: (0..72).collect(),
            positions: order().map(|vertex| old.positions[vertex]).collect(),
            uvs: vec![order().map(|vertex| old.uvs[0][vertex]).collect()],
            influences: Influences { per_vertex: 1, joints, weights: vec![1.0; 72] },
            targets: vec![MorphTarget { positions: bulge, ..MorphTarget::default() }],
            ..old.clone()
        };
    };
    assert_eq!(said(unweld), "no differences");
}

#[test]
fn a_conversion_that_keeps_the_joints_but_spoils_the_skin_is_found_out() {
    let mut spoilt = arm();
    sleeve(&mut spoilt).influences.joints[15] = 0;
    let error = worst_error(&arm(), &spoilt);
    assert_eq!(error.joints, None);
    assert!(error.distance() > 0.3 && error.surfaces.is_some_and(|gap| gap.clip.is_some()));
    assert_eq!(worst_error(&arm(), &arm()).distance(), 0.0);
}

#[test]
fn keys_of_materials_cameras_and_lights_are_compared_whatever_their_order() {
    use stride_scene::{CameraId, Interpolation, LightId, MaterialId, SettingTrack, Subject};

    let keys = |subject, path: &str, times: &[f32], values: &[f32]| {
        let (path, interpolation) = (path.into(), Interpolation::Linear);
        SettingTrack { subject, path, interpolation, times: times.into(), values: values.into() }
    };
    let with = |settings: Vec<SettingTrack>| {
        let mut scene = arm();
        scene.clips[0].settings = settings;
        scene
    };
    let (camera, light) = (Subject::Camera(CameraId::new(0)), Subject::Light(LightId::new(0)));
    let glow = |green| {
        keys(Subject::Material(MaterialId::new(0)), "emissiveFactor", &[0.0, 2.0], &[0.0, 0.0, 0.0, 1.0, green, 0.0])
    };
    let old = with(vec![glow(0.5), keys(light, "intensity", &[0.0, 2.0], &[40.0, 80.0])]);
    let rekeyed = with(vec![keys(light, "intensity", &[0.0, 1.0, 2.0], &[40.0, 60.0, 80.0]), glow(0.5)]);
    assert!(Diff::between(&old, &rekeyed, TOLERANCE).is_empty());

    let new = with(vec![keys(camera, "perspective/yfov", &[0.0], &[0.5]), glow(0.25)]);
    let expected = r#"clip 'wave': material 'cloth' has 'emissiveFactor' 1.000 0.250 0.000 at 2.00 s, was 1.000 0.500 0.000
clip 'wave': light 'caméra "1"\' loses its keys of 'intensity'
clip 'wave': camera 'caméra "1"\' gains keys of 'perspective/yfov'
"#;
    assert_eq!(Diff::between(&old, &new, TOLERANCE).to_string(), expected);
}

#[test]
fn what_a_clip_leaves_still_counts_if_it_rests_elsewhere() {
    let mut moved = arm();
    moved.nodes.last_mut().unwrap().rest.translation.x += 0.25;
    let found = movement(&moved);
    assert!((found.distance - 0.25).abs() < 1e-9 && found.joint.starts_with("caméra"), "{found:?}");
    assert_eq!(found.during, [0.0, 20.0]);
}
