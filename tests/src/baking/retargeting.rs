//! A clip file that differs from the rig's in each of the ways that real ones do must still give the same motion.

use glam::{DAffine3, DQuat, DVec3};
use stride_scene::{Interpolation, MorphTarget, Pose, Property, Scene, Track, Transform};

use super::world;
use crate::harness::{Studio, bake};

const BONES: &str = "
    bone hips { at: (0, 1, 0)m, to: (0, 1.5, 0)m, shape: sphere(0.1m) }
    bone chest { parent: hips, at: (0, 1.5, 0)m, to: (0, 1.8, 0)m }
    mirror {
        chain shank { parent: hips, through: [(0.1, 0.95, 0), (0.1, 0.5, 0.05), (0.1, 0, 0)]m }
        chain arm { parent: chest, through: [(0.2, 1.5, 0), (0.5, 1.5, -0.05), (0.8, 1.5, 0)]m }
    }
";
const MOTION: &str = "
    animate hips {
        move: linear(0s -> (0, -0.1, 0)m, 1s -> (0.1, 0, 2)m)
        turn: linear(0s -> (0, 0, 0)deg, 1s -> (10, 30, 0)deg)
    }
    animate shank_l_1 { turn: linear(0s -> (-40, 0, 0)deg, 1s -> (30, 0, 10)deg) }
    animate shank_l_2 { turn: (50, 0, 0)deg }
    animate arm_r_1 { turn: linear(0s -> (0, 0, 70)deg, 1s -> (40, 20, 60)deg) }
    animate arm_r_2 { turn: (0, 45, 0)deg }
";
const PLAY: &str = r#"
    rig r { from: "character.glb", scale: 2, clip move { from: "clip.glb" } }
    actor a { rig: r, play { clip: move, fade: 0s, plant: false } }
"#;

fn character() -> Scene {
    bake(&format!("rig r {{ {BONES} }}\nactor character {{ rig: r }}"))
}

/// The skeleton and its motion, with a namespace.
fn original() -> Scene {
    bake(&format!("rig r {{ {BONES} }}\nactor armature {{ rig: r, prefix: \"mocap:\", {MOTION} }}"))
}

/// Changes the rest pose, and keys every bone so that the clip is as it was.
fn rebuild(scene: &mut Scene, rest: impl Fn(&Scene, Pose) -> Pose, frame: impl Fn(&Scene, Pose) -> Pose) {
    let model = scene.clips[0].tracks.iter().find(|track| track.times.len() == 31).unwrap().clone();
    let poses: Vec<Pose> =
        model.times.iter().map(|&time| frame(scene, Pose::at(scene, &scene.clips[0], time.into()))).collect();
    let keyed = |node, property, values| Track { node, property, values, ..model.clone() };
    let tracks = scene.node_ids().filter(|&node| scene[node].mesh.is_none()).flat_map(|node| {
        let places = poses.iter().flat_map(|pose| pose[node].translation.as_vec3().to_array()).collect();
        let turns = poses.iter().flat_map(|pose| pose[node].rotation.as_quat().to_array()).collect();
        [keyed(node, Property::Translation, places), keyed(node, Property::Rotation, turns)]
    });
    scene.clips[0].tracks = tracks.collect();
    let rest = rest(scene, Pose::rest(scene));
    scene.nodes.iter_mut().zip(rest.locals).for_each(|(node, local)| node.rest = local);
}

/// Gives each node other axes, and leaves it where it is.
fn reorient(scene: &mut Scene, axes: impl Fn(usize, DQuat) -> DQuat) {
    let rest = Pose::rest(scene).world(scene);
    let axes = |node: usize| DAffine3::from_quat(axes(node, Transform::from_matrix(rest[node]).rotation));
    let change = |scene: &Scene, mut pose: Pose| {
        for node in scene.node_ids() {
            let parent = scene[node].parent.map_or(DAffine3::IDENTITY, |parent| axes(parent.index()));
            pose[node] = Transform::from_matrix(parent.inverse() * pose[node].matrix() * axes(node.index()));
        }
        pose
    };
    rebuild(scene, change, change);
}

/// Rests in the clip's middle pose.
fn repose(scene: &mut Scene) {
    rebuild(scene, |scene, _| Pose::at(scene, &scene.clips[0], 0.5), |_, pose| pose);
}

/// Rests with its arms lowered.
fn lower_arms(scene: &mut Scene) {
    let lower = |scene: &Scene, mut pose: Pose| {
        for (name, angle) in [("mocap:arm_l_1", -0.8), ("mocap:arm_r_1", 0.8)] {
            let arm = super::node(scene, name);
            let parent = Transform::from_matrix(pose.world_of(scene, scene[arm].parent.unwrap())).rotation;
            let across = pose.world_of(scene, arm).transform_vector3(pose.locals[arm.index() + 1].translation);
            let axis = DVec3::Z.reject_from(across).normalize();
            pose[arm].rotation = DQuat::from_axis_angle(parent.inverse() * axis, angle) * pose[arm].rotation;
        }
        pose
    };
    rebuild(scene, lower, |_, pose| pose);
}

/// Plays a file's clip on the rig at twice its size, and compares every bone with the original.
#[track_caller]
fn assert_same_motion(clip_file: &Scene) {
    let studio = Studio::new();
    studio.save(&character(), "character.glb");
    studio.save(clip_file, "clip.glb");
    let played = studio.bake(PLAY);
    let original = original();
    for (node, time) in
        original.nodes.iter().filter(|node| node.bone).flat_map(|node| [0.0, 0.4, 1.0].map(|time| (node, time)))
    {
        let mut expected = world(&original, &node.name, time);
        expected.translation *= 2.0;
        let found = world(&played, node.name.trim_start_matches("mocap:"), time);
        assert!(found.abs_diff_eq(expected, 1e-3), "{} at {time}s: {found} is not {expected}", node.name);
    }
}

#[test]
fn another_namespace_and_size() {
    let mut file = original();
    file.resize(100.0);
    assert_same_motion(&file);
}

#[test]
fn an_armature_that_is_scaled_and_has_z_up() {
    let mut file = original();
    file.resize(100.0);
    file.nodes[0].rest.scale = DVec3::splat(0.01);
    reorient(
        &mut file,
        |node, _| if node == 0 { DQuat::from_rotation_x(90_f64.to_radians()) } else { DQuat::IDENTITY },
    );
    assert_same_motion(&file);
}

#[test]
fn a_rest_pose_that_is_a_frame_of_the_clip() {
    let mut file = original();
    repose(&mut file);
    assert_same_motion(&file);
}

#[test]
fn bones_that_are_rolled_about_their_lengths() {
    let mut file = original();
    let is_limb = |node: usize| node > 2;
    reorient(&mut file, |node, _| DQuat::from_rotation_y(if is_limb(node) { node as f64 } else { 0.0 }));
    assert_same_motion(&file);
}

#[test]
fn bones_with_the_worlds_axes_and_arms_that_hang() {
    let mut file = original();
    lower_arms(&mut file);
    reorient(&mut file, |_, rest| rest.inverse());
    assert_same_motion(&file);
}

#[test]
fn a_clip_of_the_same_skeleton_under_other_names_is_played() {
    let (studio, mut file) = (Studio::new(), original());
    file.nodes.iter_mut().enumerate().for_each(|(index, node)| node.name = format!("j{index}"));
    studio.save(&file, "clip.glb");
    studio.save(&character(), "character.glb");
    let (found, wanted) = (world(&studio.bake(PLAY), "arm_r_2", 0.4), world(&original(), "mocap:arm_r_2", 0.4));
    assert!(found.translation.abs_diff_eq(2.0 * wanted.translation, 1e-3), "{found}");
}

#[test]
fn a_clip_of_another_kind_of_body_is_warned_of() {
    let studio = Studio::new();
    let worm = "rig r { bone hips { at: (0, 0.1, 0)m }
        chain body { parent: hips, through: [(0, 0.1, -0.2), (0, 0.1, -0.4), (0, 0.1, -0.6), (0, 0.1, -0.8)]m } }
        let sway = linear(0s -> (0, 0, 0)deg, 1s -> (0, 30, 0)deg)
        actor a { rig: r, animate hips { turn: sway }, animate body_1 { turn: sway }, animate body_2 { turn: sway } }";
    studio.save(&bake(worm), "clip.glb");
    let text = format!("rig r {{ {BONES} clip move {{ from: \"clip.glb\" }} }}\nactor a {{ rig: r }}");
    // Of the three bones that move, only the hips are found.
    assert_eq!(super::complaints(&studio, &text), ["unmatched-bones"]);
}

#[test]
fn blend_shapes_are_matched_by_name() {
    let with_shapes = |mut scene: Scene, names: [&str; 2]| {
        let mesh = &mut scene.meshes[0];
        mesh.target_names = names.map(String::from).into();
        for primitive in &mut mesh.primitives {
            let positions = vec![[0.0, 0.1, 0.0]; primitive.positions.len()];
            primitive.targets = vec![MorphTarget { positions, ..MorphTarget::default() }; 2];
        }
        scene
    };
    let (studio, mut file) = (Studio::new(), with_shapes(original(), ["smile", "blink"]));
    let (node, times, values) = (super::node(&file, "mocap:r_mesh"), [0.0, 1.0].into(), vec![0.0, 0.0, 1.0, 0.5]);
    file.clips[0].tracks.push(Track {
        node,
        property: Property::Weights,
        interpolation: Interpolation::Linear,
        times,
        values,
    });
    studio.save(&file, "clip.glb");
    studio.save(&with_shapes(character(), ["blink", "frown"]), "character.glb");
    let played = studio.bake(PLAY);
    let pose = Pose::at(&played, &played.clips[0], 0.5);
    assert_eq!(pose.weights_of(&played, super::node(&played, "r_mesh")), [0.25, 0.0]);
}
