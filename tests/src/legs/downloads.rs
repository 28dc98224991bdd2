//! The example biped, changed in each of the ways that downloaded characters differ. None may need a `leg`.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DQuat, DVec3};
use stride_anatomy::{Body, Given, Skeleton};
use stride_review::inspect::Inspection;
use stride_scene::{Interpolation, MeshId, Node, NodeId, Pose, Primitive, Property, Scene, Topology, Track, Transform};

use super::{bake_cleanly, planted_feet, text, track};
use crate::geometry::{frames, joint};
use crate::harness::{Studio, without_notes};

const WALK: &str = "cycle { clip: walk, plant: false }";

/// One stride of the walk, as a file would have it.
fn download(more: &str) -> Scene {
    let actor = format!("speed: 1.2m/s, {WALK}, {more}");
    without_notes(Studio::with_examples().bake(&text("biped", "scene walk { loop: true }", &actor)))
}

/// A rig's walk over hills.
fn hike(studio: &Studio, rig: &str, motion: &str) -> Scene {
    let world = "ground { hills { height: 0.5m, wavelength: 7m } }\npath way { through: [(0, 0), (2, 3), (0, 6)]m }";
    bake_cleanly(
        studio,
        &format!("{world}\nrig r {{ {rig} }}\nactor hiker {{ rig: r, follow: way, speed: 1.1m/s, {motion} }}"),
    )
}

fn hike_of(character: &Scene, ending: &str, more: &str) -> Scene {
    let studio = Studio::new();
    studio.save(character, &format!("character.{ending}"));
    hike(&studio, &format!("from: \"character.{ending}\", {more}"), "cycle {}")
}

/// Both feet are planted, and the joints go where the plain character's do.
#[track_caller]
fn assert_walks_as_usual(scene: &Scene, prefix: &str, tolerance: f64) {
    let feet: Vec<String> = planted_feet(scene).into_iter().map(|foot| foot.name).collect();
    assert_eq!(feet, ["foot_l", "foot_r"].map(|foot| format!("{prefix}{foot}")));
    let usual = hike_of(&download("in_place: true"), "glb", "");
    for name in ["head", "shin_l", "foot_l", "foot_r", "arm_r_tip"] {
        for (found, usual) in track(scene, &format!("{prefix}{name}")).into_iter().zip(track(&usual, name)) {
            assert!(found.distance(usual) < tolerance, "{name} is at {found}, not {usual}");
        }
    }
}

/// Changes the hierarchy, and keys every joint so that it still goes where it did, seen through `space`.
fn rebuild(scene: &mut Scene, space: DAffine3, change: impl FnOnce(&mut Scene)) {
    let (times, rest) = (frames(scene), Pose::rest(scene).world(scene));
    let worlds: Vec<_> = times.iter().map(|&time| Pose::at(scene, &scene.clips[0], time).world(scene)).collect();
    change(scene);
    scene.clips[0].tracks.clear();
    for node in scene.node_ids().filter(|node| node.index() < rest.len()) {
        let parent = scene[node].parent;
        let local = |world: &[DAffine3], space: DAffine3| {
            Transform::from_matrix(parent.map_or(space, |parent| world[parent.index()].inverse()) * world[node.index()])
        };
        scene[node].rest = local(&rest, DAffine3::IDENTITY);
        let keys: Vec<Transform> = worlds.iter().map(|world| local(world, space)).collect();
        let places = keys.iter().flat_map(|key| key.translation.as_vec3().to_array()).collect();
        let turns = keys.iter().flat_map(|key| key.rotation.as_quat().to_array()).collect();
        for (property, values) in [(Property::Translation, places), (Property::Rotation, turns)] {
            let times = times.iter().map(|&time| time as f32).collect();
            scene.clips[0].tracks.push(Track { node, property, interpolation: Interpolation::Linear, times, values });
        }
    }
}

#[test]
fn a_clip_in_place_and_one_with_root_motion_walk_alike_from_any_format() {
    assert_walks_as_usual(&hike_of(&download("in_place: true"), "fbx", ""), "", 0.002);
    assert_walks_as_usual(&hike_of(&download(""), "glb", ""), "", 0.03);
    assert_walks_as_usual(&hike_of(&download("root: hips"), "fbx", ""), "", 0.03);
}

#[test]
fn a_skeleton_with_no_mesh_walks_from_motion_capture() {
    let feet = planted_feet(&hike_of(&download("root: hips"), "bvh", ""));
    assert!(feet.len() == 2 && feet.iter().all(|foot| foot.plants.len() >= 5));
}

#[test]
fn a_capture_that_is_no_whole_cycle_is_told_which_part_is() {
    let studio = Studio::with_examples();
    let actor = "speed: 1.2m/s, cycle { clip: walk, stride: 1.2m, plant: false }";
    studio.save(&without_notes(studio.bake(&text("biped", "scene capture { duration: 1.5s }", actor))), "capture.glb");
    studio.write("walk.stride", "rig r { from: \"capture.glb\" }\nactor a { rig: r, speed: 1m/s, cycle {} }");
    let (_, warnings) = studio.try_load("walk.stride").unwrap();
    assert_eq!(warnings[0].code.as_deref(), Some("open-cycle"));

    let range = warnings[0].hints[0].split('`').nth(3).unwrap();
    let scene = hike(&studio, &format!("from: \"capture.glb\", clip part {{ {range} }}"), "cycle { clip: part }");
    planted_feet(&scene);
}

#[test]
fn rigid_pieces_on_a_skeleton_are_its_flesh() {
    let mut robot = download("in_place: true");
    let (rest, skinned) = (Pose::rest(&robot).world(&robot), robot.find_node("biped_mesh").unwrap());
    let (whole, skin) = (robot[skinned].mesh.take().unwrap(), robot[skinned].skin.take().unwrap());
    for (slot, joint) in robot[skin].joints.clone().into_iter().enumerate() {
        let mut mesh = robot[whole].clone();
        for part in &mut mesh.primitives {
            let follows = |vertex: &usize| part.influences.of(*vertex).any(|(own, weight)| own == slot && weight > 0.5);
            let positions = (0..part.positions.len()).filter(follows).map(|vertex| part.positions[vertex]).collect();
            *part = Primitive { positions, topology: Topology::Points, ..Primitive::default() };
        }
        let piece = Node::new("piece", Some(joint), Transform::from_matrix(rest[joint.index()].inverse()));
        robot.add_node(Node { mesh: Some(MeshId::new(robot.meshes.len())), ..piece });
        robot.meshes.push(mesh);
        robot[joint].bone = true;
    }
    robot.skins.clear();
    let feet: Vec<_> = Body::of(&Skeleton::new(&robot, None), &Given::default())
        .unwrap()
        .legs
        .iter()
        .map(|leg| robot[leg.foot].name.clone())
        .collect();
    assert_eq!(feet, ["foot_l", "foot_r"]);
}

#[test]
fn clips_may_come_as_mixamo_gives_them() {
    let studio = Studio::new();
    let mut character = download("prefix: \"mixamorig:\"");
    character.clips[0].name = "mixamo.com".into();
    character.clips[0].tracks.iter_mut().for_each(|track| {
        (track.times, track.values) = ([0.0].into(), track.key(0).into());
    });
    studio.save(&character, "character.fbx");

    // With no skin, under another namespace, and resting in mid-stride.
    let mut walking = download("prefix: \"mixamorig1:\", root: hips");
    walking.clips[0].name = "mixamo.com".into();
    rebuild(&mut walking, DAffine3::IDENTITY, |_| {});
    let rest = Pose::at(&walking, &walking.clips[0], 0.1);
    for (node, local) in walking.nodes.iter_mut().zip(rest.locals) {
        (node.rest.rotation, node.bone, node.mesh, node.skin) = (local.rotation, node.mesh.is_none(), None, None);
    }
    studio.save(&walking, "Walking.fbx");

    let scene = hike(&studio, "from: \"character.fbx\", clip walk { from: \"Walking.fbx\" }", "cycle { clip: walk }");
    assert_walks_as_usual(&scene, "mixamorig:", 0.03);
}

#[test]
fn feet_need_not_be_children_of_the_shins_and_control_bones_are_no_legs() {
    let mut character = download("in_place: true");
    rebuild(&mut character, DAffine3::IDENTITY, |scene| {
        let top = scene.find_node("a");
        for (foot, x) in [("foot_l", 0.09), ("foot_r", -0.09)] {
            let foot = scene.find_node(foot).unwrap();
            scene[foot].parent = top;
            // A whole chain for IK, from the hip to the floor, that deforms nothing.
            let mut parent = top;
            for offset in [DVec3::new(x, 0.9, 0.0), DVec3::new(0.0, -0.45, 0.1), DVec3::new(0.0, -0.45, -0.1)] {
                let node = Node::new("control", parent, Transform::from_translation(offset));
                parent = Some(scene.add_node(Node { bone: true, ..node }));
            }
        }
    });
    let [detached, usual] = [character, download("in_place: true")].map(|character| hike_of(&character, "glb", ""));
    // Such a foot goes straight between keys, so a landing may round to another frame, in which the body goes 4 cm.
    assert_walks_as_usual(&detached, "", 0.05);
    for (found, usual) in detached.clips[0].notes().footfalls.iter().zip(usual.clips[0].notes().footfalls) {
        assert!(DVec3::from(found.place).distance(usual.place.into()) < 0.005, "{found:?} is not {usual:?}");
    }
}

#[test]
fn a_rig_faces_the_way_that_its_clip_walks_whichever_way_it_rests() {
    let mut clip_turned = download("in_place: true");
    rebuild(&mut clip_turned, DAffine3::from_rotation_y(FRAC_PI_2), |_| {});
    assert_walks_as_usual(&hike_of(&clip_turned, "glb", ""), "", 0.002);

    let mut rest_turned = download("in_place: true");
    rebuild(&mut rest_turned, DAffine3::IDENTITY, |_| {});
    rest_turned[NodeId::new(0)].rest.rotation = DQuat::from_rotation_y(-FRAC_PI_2);
    assert_walks_as_usual(&hike_of(&rest_turned, "glb", ""), "", 0.01);
}

#[test]
fn any_scale_will_do_in_the_data_or_on_a_node() {
    let mut giant = download("in_place: true");
    giant.resize(100.0);
    assert_walks_as_usual(&hike_of(&giant, "glb", "scale: 0.01"), "", 0.002);
    giant[NodeId::new(0)].rest.scale = DVec3::splat(0.01);
    assert_walks_as_usual(&hike_of(&giant, "glb", ""), "", 0.002);
}

#[test]
fn a_declared_leg_overrides_the_guess() {
    let scene = hike_of(&download("in_place: true"), "glb", "mirror { leg leg { hip: thigh, foot: foot } }");
    assert_walks_as_usual(&scene, "", 0.002);
    let lame = hike_of(&download("in_place: true"), "glb", "leg only { hip: thigh_l, foot: foot_l }");
    assert!(lame.clips[0].notes().footfalls.iter().all(|footfall| footfall.foot == "foot_l"));
}

#[test]
fn inspect_finds_the_legs_and_the_stride() {
    let found = Inspection::of(&download("in_place: true")).to_string();
    for fact in
        ["2 legs", "'thigh_l' to 'foot_l' of 'a': 0.820 m", "speed 1.20 m/s toward +z (in place, from the feet)"]
    {
        assert!(found.contains(fact), "{found}");
    }
}

#[test]
fn arms_come_down_from_a_t_pose_and_swing_against_the_legs() {
    let mut character = download("in_place: true");
    character.clips.clear();
    for (arm, side) in [("arm_l_1", 1.0), ("arm_r_1", -1.0)] {
        let arm = character.find_node(arm).unwrap();
        let parent = Pose::rest(&character).world_of(&character, character[arm].parent.unwrap());
        let axis = parent.inverse().transform_vector3(DVec3::Z);
        character[arm].rest.rotation = DQuat::from_axis_angle(axis, 1.45 * side) * character[arm].rest.rotation;
    }
    let studio = Studio::new();
    studio.save(&character, "character.glb");
    let scene = hike(&studio, "from: \"character.glb\"", "step {}");
    planted_feet(&scene);

    let mut agreement = 0.0;
    for time in frames(&scene) {
        let at = |name| (joint(&scene, "hiker", time).inverse() * joint(&scene, name, time)).translation;
        assert!(at("arm_l_tip").y < at("arm_l_1").y - 0.4);
        agreement += ((at("arm_l_tip").z - at("arm_r_tip").z) * (at("foot_r").z - at("foot_l").z)).signum();
    }
    assert!(agreement > 0.8 * frames(&scene).len() as f64);
}

#[test]
fn a_pop_in_a_cycle_is_smoothed_with_a_warning() {
    let (mut character, studio) = (download("in_place: true"), Studio::new());
    let chest = character.find_node("chest").unwrap();
    let is_it = |track: &&mut Track| track.node == chest && track.property == Property::Rotation;
    let key = &mut character.clips[0].tracks.iter_mut().find(is_it).unwrap().values.as_chunks_mut().0[12];
    *key = (DQuat::from_rotation_x(0.5).as_quat() * glam::Quat::from_array(*key)).into();
    studio.save(&character, "character.glb");
    let text = "scene { duration: 3s }\nrig r { from: \"character.glb\" }\nactor a { rig: r, speed: 1.2m/s, cycle {} }";
    studio.write("walk.stride", text);
    let (scene, warnings) = studio.try_load("walk.stride").unwrap();
    assert_eq!(warnings.iter().filter_map(|it| it.code.as_deref()).collect::<Vec<_>>(), ["smoothed-pop"]);
    planted_feet(&scene);
}

#[test]
fn a_leg_that_the_animator_stretched_is_no_fault_of_the_bake() {
    let keys = "0s -> (0, 0, 0)cm, 0.65s -> (0, 0, 0)cm, 0.8s -> (0, -9, 0)cm, 1s -> (0, 0, 0)cm";
    let character = download(&format!("in_place: true, animate shin_l {{ move: smooth({keys}) }}"));
    let scene = hike_of(&character, "glb", "");
    let noted = scene[scene.find_node("hiker").unwrap()].notes().actor.unwrap().legs;
    assert!(noted[0].stretch > Some(1.08) && noted[1].stretch.is_none(), "{noted:?}");
    planted_feet(&scene);
}
