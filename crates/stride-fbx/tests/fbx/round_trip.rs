//! Scenes written with fbxcel and read back with ufbx.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DQuat, DVec3, EulerRot};
use image::ImageFormat;
use serde_json::json;
use stride_scene::{
    AlphaMode, Clip, Interpolation, Material, Node, NodeId, Pose, Primitive, Projection, Property, Scene, Stage,
    TextureUse, Topology, Track, Transform, UvTransform, Wrap,
};

use crate::scenes::{add_mesh, add_texture, clip, pixel, properties, puppet, track, triangle, turning};
use crate::{as_others_read, assert_near, read, write, write_with};

/// Checks every node and vertex, at rest and between the frames of every clip.
#[track_caller]
fn assert_same_motion(a: &Scene, b: &Scene, tolerance: f64) {
    assert_eq!((a.nodes.len(), a.clips.len()), (b.nodes.len(), b.clips.len()));
    let mut poses = vec![(Pose::rest(a), Pose::rest(b))];
    for (first, second) in a.clips.iter().zip(&b.clips) {
        assert_eq!((&first.name, first.duration, first.rate), (&second.name, second.duration, second.rate));
        let times = (0..=97).map(|step| first.duration * f64::from(step) / 97.0);
        poses.extend(times.map(|time| (Pose::at(a, first, time), Pose::at(b, second, time))));
    }
    for (first, second) in poses {
        let worlds = (first.world(a), second.world(b));
        for id in a.node_ids() {
            assert!(worlds.0[id.index()].abs_diff_eq(worlds.1[id.index()], tolerance), "{} is elsewhere", a[id].name);
            let points = |scene: &Scene, pose, world| -> Vec<DVec3> {
                scene.surface(id, pose, world).into_iter().flat_map(|(_, points)| points).collect()
            };
            let (expected, found) = (points(a, &first, &worlds.0), points(b, &second, &worlds.1));
            assert_eq!(expected.len(), found.len());
            expected.into_iter().zip(found).for_each(|(expected, found)| assert_near(found, expected));
        }
    }
}

/// One node, moved by one track.
fn moving(duration: f64, track: impl FnOnce(NodeId) -> Track) -> Scene {
    let mut scene = Scene::default();
    let node = scene.add_node(Node::new("node", None, Transform::IDENTITY));
    scene.clips.push(clip("take", duration, vec![track(node)]));
    scene
}

fn times(rate: u16, count: u16) -> Vec<f32> {
    (0..=count).map(|key| f32::from(key) / f32::from(rate)).collect()
}

/// The Euler angles that the file holds for its first node, in degrees, at close steps through the first second.
fn angles(scene: &Scene) -> Vec<(f64, DVec3)> {
    let file = ufbx::load_memory(&write(scene), ufbx::LoadOpts::default()).unwrap();
    let value = &file.anim_layers[0].anim_values[0];
    let at = |time| (time, ufbx::evaluate_anim_value_vec3(value, time));
    (0..=600).map(|step| at(f64::from(step) / 600.0)).map(|(time, v)| (time, DVec3::new(v.x, v.y, v.z))).collect()
}

#[test]
fn a_character_comes_back_the_same_in_every_unit_and_axis() {
    let scene = puppet();
    for options in [["cm", "y"], ["cm", "z"], ["m", "y"], ["m", "z"]] {
        let (bytes, warnings) = write_with(&scene, &[("fbx.units", options[0]), ("fbx.up", options[1])]);
        let back = read(bytes);
        assert!(warnings.is_empty());
        assert_same_motion(&scene, &back, 1e-6);
        assert_eq!(back.meshes, scene.meshes);
        assert_eq!((&back.materials, &back.textures, &back.images), (&scene.materials, &scene.textures, &scene.images));
        assert_eq!(back.lights, scene.lights);
        let Projection::Perspective { vertical_fov, aspect } = back.cameras[0].projection else { panic!("it is flat") };
        assert_near(DVec3::new(vertical_fov, aspect.unwrap(), back.cameras[0].near), [0.6, 1.5, 0.25]);
    }
}

#[test]
fn the_options_change_what_the_file_holds() {
    let bytes = write_with(&puppet(), &[("fbx.units", "m"), ("fbx.up", "z")]).0;
    for (bytes, unit, hip) in [(write(&puppet()), 0.01, [0.0, 100.0, 0.0]), (bytes, 1.0, [0.0, 0.0, 1.0])] {
        let file = ufbx::load_memory(&bytes, ufbx::LoadOpts::default()).unwrap();
        let at = file.find_node("hip").unwrap().local_transform.translation;
        assert_eq!((file.settings.unit_meters, [at.x, at.y, at.z]), (unit, hip));
    }
}

#[test]
fn the_same_scene_gives_the_same_bytes_on_any_number_of_threads() {
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| write(&read(write(&puppet()))))
    };
    assert_eq!(on(1), on(4));
}

#[test]
fn custom_properties_of_any_shape_and_name_come_back() {
    let all = properties(json!({
        "stride": {"actor": {"slide": 0.002}}, "flag": false, "count": -3, "huge": 1_u64 << 60, "whole": 2.0,
        "text": "[1]", "aim": [1.0, 2.0, 3.5], "ids": [1, 2, 3], "nothing": null, "Visibility": 0, "LocalStop": 1, "": 1,
    }));
    let mut scene = puppet();
    scene.copyright = Some("Public domain".into());
    let Scene { properties: file, nodes, clips, meshes, materials, .. } = &mut scene;
    for owner in [
        file,
        &mut nodes[0].properties,
        &mut clips[0].properties,
        &mut meshes[0].properties,
        &mut materials[0].properties,
    ] {
        owner.clone_from(&all);
    }
    let back = read(write(&scene));
    for found in [&back.properties, &back.nodes[0].properties, &back.clips[0].properties, &back.meshes[0].properties] {
        assert_eq!(*found, all);
    }
    assert_eq!((&back.materials, &back.copyright, back.nodes[0].hidden), (&scene.materials, &scene.copyright, false));
    assert_same_motion(&scene, &back, 1e-6);
}

#[test]
fn takes_keep_their_own_names_lengths_and_rates() {
    let mut scene = puppet();
    let kick = scene.clips[0].clone();
    scene.clips.push(Clip { duration: 2.0, rate: Some(24.0), ..kick.clone() });
    scene.clips.push(Clip { name: String::new(), duration: 0.25, rate: Some(12.5), ..kick });
    scene.clips.push(clip("still", 1.0, Vec::new()));
    let file = ufbx::load_memory(&write(&scene), ufbx::LoadOpts::default()).unwrap();
    assert_eq!(file.settings.frames_per_second, 24.0);
    assert_same_motion(&scene, &read(write(&scene)), 1e-6);
}

#[test]
fn a_clip_that_ends_a_hair_before_a_frame_ends_on_it() {
    let end = 50.0_f32 / 30.0;
    let scene = moving(end.into(), |node| track(node, Property::Scale, &[0.0, end], &[1.0, 1.0, 1.0, 2.0, 2.0, 2.0]));
    let file = ufbx::load_memory(&write(&scene), ufbx::LoadOpts::default()).unwrap();
    assert_eq!([file.anim_stacks[0].time_end, file.anim_curves[0].max_time], [50.0 / 30.0; 2]);
}

#[test]
fn a_wheel_that_turns_more_than_once_a_frame_keeps_its_keys_between_frames() {
    let scene = moving(1.0, |node| turning(node, &times(150, 150), |time| DQuat::from_rotation_x(40.0 * TAU * time)));
    assert_same_motion(&scene, &read(write(&scene)), 1e-4);
    assert!(angles(&scene).iter().all(|(time, angles)| angles.abs_diff_eq(DVec3::X * 40.0 * 360.0 * time, 0.01)));
}

#[test]
fn a_turn_about_the_middle_axis_goes_on_through_both_poles() {
    let scene = moving(1.0, |node| turning(node, &times(4, 4), |time| DQuat::from_rotation_y(TAU * time)));
    assert!(angles(&scene).iter().all(|(time, angles)| angles.abs_diff_eq(DVec3::Y * 360.0 * time, 0.01)));
}

#[test]
fn euler_curves_follow_the_rotation_between_frames_at_and_near_gimbal_lock() {
    let paths: [fn(f64) -> DQuat; 3] = [
        |time| DQuat::from_rotation_y(FRAC_PI_2) * DQuat::from_rotation_x(9.0 * time),
        |time| DQuat::from_rotation_y(FRAC_PI_2) * DQuat::from_rotation_z(2.0 * time - 1.0),
        |time| DQuat::from_rotation_y(3.0 * time) * DQuat::from_rotation_z(0.01) * DQuat::from_rotation_x(time),
    ];
    for path in paths {
        let scene = moving(1.0, |node| turning(node, &times(30, 30), path));
        for (time, degrees) in angles(&scene) {
            let [x, y, z] = degrees.to_array().map(f64::to_radians);
            let apart =
                DQuat::from_euler(EulerRot::XYZEx, x, y, z).inverse() * scene.clips[0].tracks[0].rotation_at(time);
            assert!(2.0 * apart.xyz().length() < 1.5e-3, "{degrees} at {time}");
        }
    }
}

#[test]
fn steps_and_splines_keep_their_shapes() {
    let shaped = |interpolation, times: &[f32], values: &[f32]| {
        moving(1.0, |node| Track { interpolation, ..track(node, Property::Translation, times, values) })
    };
    let steps = shaped(Interpolation::Step, &[0.1, 0.7], &[1.0, 0.0, 0.0, 0.0, 2.0, 0.0]);
    assert_same_motion(&steps, &read(write(&steps)), 1e-6);
    let knots = [[0.0; 3], [0.0; 3], [9.0, 0.0, 0.0], [0.0, -9.0, 0.0], [1.0; 3], [0.0; 3]];
    let spline = shaped(Interpolation::Cubic, &[0.0, 1.0], knots.as_flattened());
    assert_same_motion(&spline, &read(write(&spline)), 2e-4);
}

#[test]
fn mirrored_flattened_and_hundredfold_scales_are_kept_as_they_are() {
    for scale in [[-1.0, 2.0, 3.0], [1.0, 0.0, 1.0], [0.01; 3], [100.0; 3]] {
        let mut scene = puppet();
        scene.nodes.iter_mut().filter(|node| node.parent.is_none()).for_each(|node| node.rest.scale = scale.into());
        let back = read(write(&scene));
        assert_same_motion(&scene, &back, 1e-4);
        assert_eq!(back.meshes, scene.meshes);
    }
}

#[test]
fn a_node_that_is_everything_at_once_comes_back_as_one() {
    let mut scene = puppet();
    let (camera, light) = (scene.nodes[3].camera, scene.nodes[4].light);
    scene.nodes[2] = Node { name: String::new(), bone: true, hidden: true, camera, light, ..scene.nodes[2].clone() };
    let back = read(write(&scene));
    assert_same_motion(&scene, &back, 1e-6);
    let node = &back.nodes[2];
    assert!(node.name.is_empty() && node.bone && node.hidden && node.camera.is_some() && node.light.is_some());
}

#[test]
fn the_child_of_a_hidden_node_stays_visible() {
    let mut scene = puppet();
    scene.nodes[0].hidden = true;
    let back = read(write(&scene));
    assert_eq!([back.nodes[0].hidden, back.nodes[1].hidden], [true, false]);
}

#[test]
fn a_step_has_happened_at_its_stored_time() {
    let times = times(24, 24);
    let values: Vec<f32> = (0..25_u8).flat_map(|key| [key.into(); 3]).collect();
    let steps = |node| Track { interpolation: Interpolation::Step, ..track(node, Property::Scale, &times, &values) };
    let file = ufbx::load_memory(&write(&moving(1.0, steps)), ufbx::LoadOpts::default()).unwrap();
    for (key, &time) in (0..).zip(&times) {
        assert_eq!(ufbx::evaluate_curve(&file.anim_curves[0], time.into(), -1.0), f64::from(key));
    }
}

#[test]
fn primitives_stay_apart_and_instances_stay_shared() {
    let mut scene = Scene::default();
    let material = Some(scene.add_material(Material::default()));
    let mapped = Primitive { material, uvs: vec![vec![[0.5; 2]; 3], vec![[0.25; 2]; 3]], ..triangle() };
    let lit = Primitive { material, normals: vec![[0.0, 0.0, 1.0]; 3], ..triangle() };
    let first = add_mesh(&mut scene, "parts", vec![mapped, triangle(), lit]);
    scene.add_node(scene[first].clone());
    let back = read(write(&scene));
    assert_eq!((back.meshes, back.materials), (scene.meshes, scene.materials));
}

#[test]
fn an_orthographic_camera_keeps_its_size() {
    let mut scene = puppet();
    scene.cameras[0].projection = Projection::Orthographic { half_width: 3.0, half_height: 1.5 };
    assert_eq!(read(write(&scene)).cameras, scene.cameras);
}

fn painted() -> Scene {
    let mut scene = Scene::default();
    let transform = Some(UvTransform { offset: [0.25, 0.5], rotation: 0.5, scale: [2.0, 4.0] });
    let material = Material {
        base_color: [1.0, 0.25, 0.0, 0.5],
        base_color_texture: Some(TextureUse {
            transform,
            ..add_texture(&mut scene, "a/b", [255; 4], ImageFormat::WebP)
        }),
        roughness: 0.5,
        metallic_roughness_texture: Some(add_texture(&mut scene, "", [0, 100, 200, 255], ImageFormat::Png)),
        normal_texture: Some(add_texture(&mut scene, "", [128, 128, 255, 255], ImageFormat::Png)),
        alpha: AlphaMode::Blend,
        double_sided: true,
        ..Material::default()
    };
    scene.textures[0].wrap = [Wrap::Clamp, Wrap::Repeat];
    let material = Some(scene.add_material(material));
    add_mesh(&mut scene, "sign", vec![Primitive { material, uvs: vec![vec![[0.0; 2]; 3]], ..triangle() }]);
    scene
}

#[test]
fn a_pbr_material_comes_back_exactly() {
    let (scene, back) = (painted(), read(write(&painted())));
    assert_eq!((back.materials, back.textures, back.images), (scene.materials, scene.textures, scene.images));
}

#[test]
fn other_readers_get_a_phong_material_that_looks_the_same() {
    let back = as_others_read(&painted());
    let material = &back.materials[0];
    assert_eq!(pixel(&back, &material.base_color_texture), [255, 137, 0, 128]);
    assert_eq!(pixel(&back, &material.normal_texture), [128, 128, 255, 255]);
    assert_eq!((material.base_color, material.alpha), ([1.0; 4], AlphaMode::Blend));
    let slot = material.base_color_texture.as_ref().unwrap();
    assert_eq!(slot.transform, painted().materials[0].base_color_texture.as_ref().unwrap().transform);
    assert_eq!(
        (back[slot.texture].wrap, &*back[back[slot.texture].image].media_type),
        ([Wrap::Clamp, Wrap::Repeat], "image/png")
    );
}

#[test]
fn what_fbx_cannot_hold_is_named() {
    let mut scene = Scene { variants: vec!["night".into()], ..Scene::default() };
    let shown = add_mesh(&mut scene, "shown", vec![triangle(), Primitive { topology: Topology::Points, ..triangle() }]);
    add_mesh(&mut scene, "elsewhere", vec![triangle()]);
    scene.stages.push(Stage { roots: vec![shown], ..Stage::default() });
    scene.add_material(Material {
        extensions: [("KHR_materials_unlit".into(), Default::default())].into(),
        ..Material::default()
    });
    let (bytes, warnings) = write_with(&scene, &[]);
    assert_eq!(warnings, ["points-and-lines", "material-variants", "other-scenes", "material-feature"]);
    let states: Vec<_> = read(bytes).nodes.iter().map(|node| (node.hidden, node.mesh.is_some())).collect();
    assert_eq!(states, [(false, true), (true, false)]);
}

#[test]
fn a_time_lapse_keeps_its_rate() {
    let mut scene = puppet();
    let drift = track(NodeId::new(0), Property::Translation, &[0.0, 1e5], &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    scene.clips = vec![clip("drift", 1e5, vec![drift])];
    scene.clips[0].rate = Some(0.001);
    let back = read(write(&scene));
    assert_eq!((back.clips[0].duration, back.clips[0].rate), (1e5, Some(0.001)));
}
