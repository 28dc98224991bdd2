//! Cameras and props, in each format.

use stride_scene::Projection;

use super::*;
use crate::geometry::assert_near;

fn aim_off(scene: &Scene, camera: &str, target: DVec3, time: f64) -> f64 {
    let lens = format!("{camera}_lens");
    assert_eq!(scene[scene[scene.find_node(&lens).unwrap()].camera.unwrap()].name, camera);
    let camera = joint(scene, &lens, time);
    camera.transform_vector3(DVec3::NEG_Z).angle_between(target - camera.translation).to_degrees()
}

#[test]
fn a_camera_follows_smoothly_and_keeps_its_lens_in_each_format() {
    let studio = Studio::with_examples();
    let text = format!(
        "actor a {{ {WALKS}, do {{ go {{ to: (3, 3)m }}, jump {{}} }} }}\ncamera eye {{ follow: a, offset: (0, 2, -4)m, lens: 50mm }}"
    );
    let baked = shoot_in(&studio, &text);
    for scene in ["glb", "fbx"].map(|ending| studio.through(&baked, ending)) {
        assert!(
            frames(&scene).into_iter().all(|time| aim_off(&scene, "eye", at(&scene, "a", time) + DVec3::Y, time) < 4.0)
        );
        assert!(track(&scene, "eye").array_windows().all(|[a, b, c]| (a + c - 2.0 * b).length() < 0.002));
        assert_at(
            at(&scene, "eye", end(&scene)),
            (at(&scene, "a", end(&scene)) + DVec3::new(0.0, 2.0, -4.0)).into(),
            0.01,
        );
        let Projection::Perspective { vertical_fov, .. } = scene.cameras[0].projection else { panic!() };
        assert_near(vertical_fov.to_degrees(), 22.9, 0.05);
    }
}

#[test]
fn a_camera_goes_along_a_path_and_zooms_with_no_actor() {
    let scene = shoot(
        "prop vase { shape: sphere(20cm), at: (0, 3)m }
        path rail { through: [(-2, 0), (2, 0)]m }
        camera eye { along: rail, speed: 1m/s, look_at: vase, lens: linear(0s -> 20.25mm, 4s -> 100mm) }",
    );
    assert_near(end(&scene), 4.0, 1e-6);
    assert_at(at(&scene, "vase", 2.0), [0.0, 0.2, 3.0], 1e-3);
    assert_at(at(&scene, "eye", 3.0), [1.0, 1.6, 0.0], 1e-3);
    assert!(aim_off(&scene, "eye", DVec3::new(0.0, 0.2, 3.0), 1.0) < 0.1);
    assert_near(f64::from(scene.clips[0].settings[0].values[0]).to_degrees(), 53.13, 0.01);
}

#[test]
fn a_name_is_one_thing() {
    assert!(error("actor a { rig: dog }\nprop a { shape: sphere(1m) }").contains("'a' is the name of an actor"));
}
