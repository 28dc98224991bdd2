//! What other programs need of a written file.

use glam::{DVec3, Vec3};
use image::ImageFormat;
use stride_scene::{
    AlphaMode, CameraId, Clip, Interpolation, Material, NTSC_RATES, Node, Primitive, Property, Scene, SettingTrack,
    Subject, Transform,
};

use crate::scenes::{add_mesh, add_texture, clip, puppet, track, triangle};
use crate::{as_others_read, assert_near, at, host, place, read, read_with, without_record, write, write_with};

fn parsed(scene: &Scene) -> ufbx::SceneRoot {
    ufbx::load_memory(&write(scene), Default::default()).unwrap()
}

/// A node that slides, with a clip for each list of key times.
fn sliding(clips: &[(Option<f64>, &[f32])]) -> Scene {
    let mut scene = Scene::default();
    let node = scene.add_node(Node::new("node", None, Transform::IDENTITY));
    for (number, &(rate, times)) in clips.iter().enumerate() {
        let places: Vec<f32> = (0..times.len()).flat_map(|key| [(key % 2) as f32, 0.0, 0.0]).collect();
        let tracks = vec![track(node, Property::Translation, times, &places)];
        scene.clips.push(Clip { rate, ..clip(&number.to_string(), times[times.len() - 1].into(), tracks) });
    }
    scene
}

#[test]
fn ntsc_rates_have_their_own_modes_and_gain_no_keys() {
    for (rate, mode) in NTSC_RATES.into_iter().zip([9, 13, 17, 14]) {
        let times: Vec<f32> = (0..=900).map(|frame| (f64::from(frame) / rate) as f32).collect();
        let scene = sliding(&[(None, &times)]);
        assert_eq!(parsed(&scene).settings.time_mode as i32, mode);
        for clip in [read(write(&scene)), as_others_read(&scene)].map(|mut scene| scene.clips.remove(0)) {
            assert_eq!((clip.rate, &*clip.tracks[0].times), (Some(rate), &*times));
        }
    }
}

#[test]
fn every_take_ends_on_one_of_the_files_frames_and_its_length_is_recorded() {
    let scene = sliding(&[(Some(24.0), &[0.0, 5.0]), (Some(24.0), &[0.0, 1.02]), (Some(30.0), &[0.0, 0.1])]);
    let others = as_others_read(&scene);
    assert_eq!(others.clips.iter().map(|clip| clip.duration).collect::<Vec<_>>(), [5.0, 25.0 / 24.0, 3.0 / 24.0]);
    for (own, again) in scene.clips.iter().zip(read(write(&scene)).clips) {
        assert!((own.duration - again.duration).abs() < 1e-6 && own.rate == again.rate, "{}", again.duration);
        assert_near(again.tracks[0].vector_at(again.duration), DVec3::X);
    }
}

#[test]
fn unique_names_leave_alone_those_that_are_and_come_back() {
    let mut scene = sliding(&[(None, &[0.0, 1.0])]);
    let names = ["node", "node", "node_2", "no.de", "", "node_4"];
    scene.nodes = names.map(|name| Node::new(name, None, Transform::IDENTITY)).into();
    let bytes = write_with(&scene, &[("fbx.names", "unique")]).0;
    let names_of = |scene: &Scene| scene.nodes.iter().map(|node| node.name.clone()).collect::<Vec<_>>();
    assert_eq!(names_of(&read(&bytes)), names);
    let others = without_record(bytes);
    assert_eq!(names_of(&others), ["node", "node_3", "node_2", "no.de_5", "node_4_2", "node_4"]);
    assert_near(place(&others, &at(&others, 1.0), "node", DVec3::ZERO), DVec3::X);
    assert_eq!(names_of(&as_others_read(&scene))[..2], ["node", "node"]);
}

#[test]
fn a_chain_that_is_too_deep_to_read_is_written_with_a_warning() {
    let mut scene = Scene::default();
    for depth in 1..=4097 {
        scene.add_node(Node::new("link", scene.node_ids().next_back(), Transform::IDENTITY));
        if depth >= 4096 {
            let (bytes, warnings) = write_with(&scene, &[]);
            assert_eq!((read_with(&host(&[]), &bytes).is_ok(), warnings.is_empty()), (depth == 4096, depth == 4096));
        }
    }
}

#[test]
fn a_mesh_with_no_normals_is_flat_to_others_and_the_same_to_stride() {
    let mut scene = Scene::default();
    let positions = vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let fold = Primitive { indices: vec![0, 1, 2, 0, 2, 3], positions, ..Primitive::default() };
    add_mesh(&mut scene, "alone", vec![fold.clone()]);
    add_mesh(&mut scene, "mixed", vec![fold, Primitive { normals: vec![[0.0, 1.0, 0.0]; 3], ..triangle() }]);
    assert_eq!(read(write(&scene)).meshes, scene.meshes);
    for mesh in as_others_read(&scene).meshes {
        let part = &mesh.primitives[0];
        let normals = part.indices.iter().map(|&corner| Vec3::from(part.normals[corner as usize]));
        let expected = [Vec3::Z, Vec3::X, Vec3::Y].into_iter().flat_map(|normal| [normal; 3]);
        assert!(normals.zip(expected).all(|(found, expected)| found == expected), "{part:?}");
    }
}

fn painted(image: &str, color: [u8; 4], material: Material) -> Scene {
    let mut scene = Scene::default();
    let base_color_texture = Some(add_texture(&mut scene, image, color, ImageFormat::Png));
    let material = Some(scene.add_material(Material { base_color_texture, ..material }));
    add_mesh(&mut scene, "card", vec![Primitive { material, ..triangle() }]);
    scene
}

#[test]
fn a_picture_has_a_path_that_no_other_picture_shares_by_chance() {
    let path = |name, grey, tint| {
        let file =
            parsed(&painted(name, [grey, grey, grey, 255], Material { base_color: tint, ..Material::default() }));
        let video = file.materials[0].fbx.diffuse_color.texture.as_ref().unwrap().video.as_ref().unwrap();
        assert_eq!(*video.element.props.find_prop("Path").unwrap().value_str, *video.relative_filename);
        video.relative_filename.to_string()
    };
    for name in ["", "Image_0", "baseColor.png", "木目"] {
        assert_ne!(path(name, 10, [1.0; 4]), path(name, 20, [1.0; 4]));
    }
    assert_eq!(path("oak", 10, [1.0; 4]), "oak.png");
    assert_ne!(path("oak", 200, [0.5; 4]), path("oak", 200, [0.25; 4]));
}

#[test]
fn metalness_and_roughness_are_where_the_sdks_readers_look_unless_that_would_cost_the_opacity() {
    let mut scene = painted("oak", [255; 4], Material { metallic: 0.75, roughness: 0.25, ..Material::default() });
    let value = |scene: &Scene, name| Some(parsed(scene).materials[0].element.props.find_prop(name)?.value_vec4.x);
    let names = ["Maya|metallic", "Maya|roughness", "Maya|use_color_map"];
    assert_eq!(names.map(|name| value(&scene, name)), [0.75, 0.25, 1.0].map(Some));
    assert!(parsed(&scene).materials[0].textures.iter().any(|slot| *slot.material_prop == *"Maya|TEX_color_map"));
    scene.materials[0] = Material { base_color: [0.5; 4], alpha: AlphaMode::Blend, ..Material::default() };
    assert_eq!(["Maya|metallic", "Opacity"].map(|name| value(&scene, name)), [None, Some(0.5)]);
}

#[test]
fn a_zoom_is_keyed_as_a_focal_length_and_comes_back() {
    let mut scene = puppet();
    let (subject, path) = (Subject::Camera(CameraId::new(0)), "perspective/yfov".into());
    let (interpolation, times, values) = (Interpolation::Linear, [0.0, 0.1].into(), vec![0.3, 0.9]);
    scene.clips[0].settings.push(SettingTrack { subject, path, interpolation, times, values });
    let (bytes, warnings) = write_with(&scene, &[]);
    let file = parsed(&scene);
    let length = ufbx::evaluate_prop(&file.anim, &file.cameras[0].element, "FocalLength", 0.0).value_vec4.x;
    assert!((length - 12.0 / libm::tan(0.15)).abs() < 1e-3 && warnings.is_empty(), "{length}");
    let zoom = read(bytes).clips.remove(0).settings.remove(0);
    assert!(
        zoom.values.len() == 4 && zoom.values.iter().zip([0.3, 0.5, 0.7, 0.9]).all(|(a, b)| (a - b).abs() < 1e-5),
        "{zoom:?}"
    );
}
