//! The ball, the bounce and stretching, measured on the skinned mesh.

use glam::DVec3;
use stride_scene::{Pose, Scene};

use crate::geometry::{Skin, assert_near, frames, ground, in_each_format, joint};
use crate::harness::{Folder, Studio, bake, example};

const GRAVITY: f64 = 9.81;
const RADIUS: f64 = 0.25;
const KINDS: [&str; 2] = ["scale", "translation"];

fn ball(world: &str, squash_by: &str, motion: &str) -> String {
    format!(
        "{world}
        rig ball {{ ball {{ radius: {RADIUS}m, squash_by: {squash_by} }} }}
        actor ball {{ rig: ball, {motion} }}"
    )
}

fn skins(scene: &Scene) -> Vec<Skin> {
    frames(scene).into_iter().map(|time| Skin::at(scene, time)).collect()
}

#[track_caller]
fn assert_keeps_volume(scene: &Scene, skins: &[Skin], tolerance: f64) {
    let rest = Skin::at_rest(scene).volume();
    skins.iter().for_each(|skin| assert_near(skin.volume() / rest, 1.0, tolerance));
}

fn is_unscaled(scene: &Scene) -> bool {
    let poses = frames(scene).into_iter().map(|time| Pose::at(scene, &scene.clips[0], time));
    poses.flat_map(|pose| pose.locals).all(|local| local.scale.abs_diff_eq(DVec3::ONE, 1e-5))
}

#[test]
fn apexes_and_contacts_follow_their_closed_forms_at_any_frame_rate() {
    const CONTACT: f64 = 0.1;
    let fall = (2.0 * 2.0 / GRAVITY).sqrt();
    for (fps, kind) in [(24.0, "scale"), (60.0, "translation")] {
        let motion = "speed: 1m/s, bounce { height: 2m, restitution: 70%, contact: 0.1s }";
        for scene in in_each_format(&ball(&format!("scene {{ fps: {fps}, duration: 3s }}"), kind, motion)) {
            assert_keeps_volume(&scene, &skins(&scene), 1e-4);
            let mut landing = fall;
            for kept in [1.0, 0.7, 0.49] {
                let flattest = Skin::at(&scene, ((landing + CONTACT / 2.0) * fps).round() / fps).bounds();
                assert_near(flattest.size().y / (2.0 * RADIUS), 1.0 - 0.4 * kept, 3e-3);
                assert_near(flattest.min.y, 0.0, 1e-3);

                let rise = fall * kept * 0.7;
                let apex = landing + CONTACT + rise;
                let frame = (apex * fps).round().min(3.0 * fps) / fps;
                let expected = GRAVITY / 2.0 * (rise * rise - (frame - apex) * (frame - apex));
                assert_near(Skin::at(&scene, frame).bounds().center().y - RADIUS, expected, 1e-4);
                landing = apex + rise;
            }
        }
    }
}

#[test]
fn both_kinds_of_ball_have_the_same_shape_and_one_has_no_scale() {
    let motion = "speed: 2m/s, facing: 40deg, bounce { height: 1m }
        animate top { move: smooth(0s -> (0, 0, 0)m, 1s -> (0.2, 0.1, 0)m) }";
    let world = "scene { duration: 1s }\nground { hills { height: 1m, wavelength: 5m } }";
    let [scaled, moved] = KINDS.map(|kind| in_each_format(&ball(world, kind, motion)));
    for (scaled, moved) in scaled.iter().zip(&moved) {
        assert!(is_unscaled(moved) && !is_unscaled(scaled));
        for (one, other) in skins(scaled).iter().zip(skins(moved)) {
            assert!(one.points().zip(other.points()).all(|(one, other)| one.abs_diff_eq(other, 1e-4)));
        }
    }
}

#[test]
fn it_stretches_along_its_velocity_and_then_rolls_without_slip() {
    let scene = bake(&ball("scene { duration: 4s }", "scale", "speed: 3m/s, bounce { height: 2m, restitution: 40% }"));
    let (time, center) = (19.0 / 30.0, joint(&scene, "cog", 19.0 / 30.0).translation);
    let along = DVec3::new(0.0, -GRAVITY * time, 3.0).normalize();
    let reach = Skin::at(&scene, time).points().map(|point| (point - center).dot(along)).fold(0.0, f64::max);
    assert_near(reach / RADIUS, 1.3, 5e-3);
    let [from, to] = [3.9, 4.0].map(|time| joint(&scene, "rotor", time).y_axis);
    assert_near(from.angle_between(to) * RADIUS, 0.3, 1e-4);
}

#[test]
fn it_stays_out_of_stairs_and_hills_and_every_rebound_touches() {
    let hills = "scene { duration: 5s }\nground { hills { height: 1m, wavelength: 6m } }";
    for text in [example("ball_down_stairs"), ball(hills, "scale", "speed: 2m/s, bounce { height: 1m }")] {
        let scene = bake(&text);
        let (skins, ground) = (skins(&scene), ground(&scene));
        assert_keeps_volume(&scene, &skins, 1e-4);
        assert!(skins.iter().all(|skin| skin.clearance(&ground) > -1e-4));
        let heights: Vec<f64> =
            frames(&scene).into_iter().map(|time| joint(&scene, "cog", time).translation.y).collect();
        let rebounds: Vec<usize> =
            (1..heights.len() - 1).filter(|&at| heights[at] < heights[at - 1].min(heights[at + 1] - 0.01)).collect();
        assert!(rebounds.len() >= 3 && rebounds.iter().all(|&at| skins[at].clearance(&ground) < 0.01));
    }
}

#[test]
fn a_perfect_bounce_loops_with_no_seam() {
    let circling = "scene { loop: true }\nground { slope { angle: 10deg } }\npath ring { circle { radius: 1m } }";
    for (world, going) in
        [("scene { loop: true }", "at: (0, 0)m"), (circling, "follow: ring, distance: linear(0s -> 0%, 4s -> 100%)")]
    {
        let scene = bake(&ball(world, "scale", &format!("{going}, bounce {{ height: 1m, restitution: 100% }}")));
        let skins = skins(&scene);
        let (first, last) = (&skins[0], skins.last().unwrap());
        assert!(first.points().zip(last.points()).all(|(first, last)| first.abs_diff_eq(last, 2e-3)));
        assert!(skins.iter().any(|skin| skin.bounds().size().y < 0.65 * 2.0 * RADIUS));
    }
}

#[test]
fn the_ball_spans_its_controls_however_it_spins() {
    let motion = "animate top { move: linear(0s -> (0, -0.25, 0)m, 1s -> (0.6, 0.3, 0)m) }
        animate rotor { turn: (50, 20, 0)deg }";
    for scene in KINDS.into_iter().flat_map(|kind| in_each_format(&ball("", kind, motion))) {
        let wide = 0.5 * 2.0_f64.sqrt();
        assert!(Skin::at(&scene, 0.0).bounds().size().abs_diff_eq(DVec3::new(wide, 0.25, wide), 3e-3));
        let along =
            Skin::at(&scene, 1.0).points().map(|point| point.dot(DVec3::new(0.6, 0.8, 0.0))).collect::<Vec<_>>();
        assert_near(along.iter().copied().fold(f64::INFINITY, f64::min), 0.0, 3e-3);
        assert_near(along.iter().copied().fold(0.0, f64::max), 1.0, 3e-3);
    }
}

#[test]
fn an_imported_mesh_becomes_the_ball() {
    let studio = Studio::new();
    let mut crate_ = studio.bake(
        "scene { duration: 1s }\nrig r { bone root { at: (3, 4, 5)m, shape: box((2, 1, 1)m) } }\nactor a { rig: r }",
    );
    crate_.clips.clear();
    studio.save(&crate_, "crate.glb");
    for kind in KINDS {
        let scene = studio.bake(&format!(
            r#"rig r {{ from: "crate.glb", ball {{ squash_by: {kind} }} }}
            actor a {{ rig: r, animate top {{ move: linear(0s -> (0, 0, 0)m, 1s -> (0, 3, 0)m) }} }}"#
        ));
        let bounds = Skin::at(&scene, 1.0).bounds();
        assert!(bounds.min.abs_diff_eq(DVec3::new(-0.5, 0.0, -0.25), 1e-5), "{bounds:?}");
        assert!(bounds.max.abs_diff_eq(DVec3::new(0.5, 4.0, 0.25), 1e-5), "{bounds:?}");
    }
}

const NECK: &str = "rig r {
      chain neck { through: [(0, 0, 0), (0, 0.3, 0.4), (0, 0.6, 0.8)]m, thickness: 10cm }
    }";

#[test]
fn a_stretched_chain_keeps_its_volume_and_does_not_scale_its_children() {
    let text = format!("{NECK}\nactor a {{ rig: r, stretch neck {{ by: linear(0s -> 50%, 1s -> 200%) }} }}");
    for scene in in_each_format(&text) {
        assert_keeps_volume(&scene, &skins(&scene), 1e-4);
        let tip = joint(&scene, "neck_tip", 1.0);
        assert!(tip.translation.abs_diff_eq(DVec3::new(0.0, 1.2, 1.6), 1e-5));
        assert_near(tip.y_axis.length(), 1.0, 1e-5);
    }
}

#[test]
fn by_translation_a_tube_still_reaches_its_tip() {
    let stretch = "stretch neck { by: linear(0s -> 100%, 1s -> 200%), squash_by: translation }";
    for scene in in_each_format(&format!("{NECK}\nactor a {{ rig: r, {stretch} }}")) {
        assert!(is_unscaled(&scene));
        let skin = Skin::at(&scene, 1.0);
        assert_near(skin.points().map(|point| point.dot(DVec3::new(0.0, 0.6, 0.8))).fold(0.0, f64::max), 2.0, 1e-4);
        assert_near(skin.bounds().size().x, 0.1, 1e-3);
    }
}

#[test]
fn an_imported_bone_stretches_toward_its_child_whatever_its_axes() {
    let studio = Studio::new();
    let arm = "rig r {
          bone arm { at: (0, 1, 0)m, shape: box((0.2, 0.2, 0.2)m) }
          bone hand { parent: arm, at: (0.3, 1.4, 0)m, shape: sphere(5cm) }
        }";
    studio.save(&studio.bake(&format!("scene {{ duration: 1s }}\n{arm}\nactor a {{ rig: r }}")), "arm.fbx");
    let scene =
        studio.bake(r#"rig r { from: "arm.fbx" } actor b { rig: r, stretch arm { by: linear(0s -> 1, 1s -> 3) } }"#);
    assert_keeps_volume(&scene, &skins(&scene), 1e-4);
    assert!(joint(&scene, "hand", 1.0).translation.abs_diff_eq(DVec3::new(0.9, 2.2, 0.0), 1e-5));
    assert_near(Skin::at(&scene, 1.0).bounds().size().z, 0.2 / 3.0_f64.sqrt(), 1e-4);
}

#[test]
fn only_a_ball_rolls() {
    let folder = Folder::new();
    folder.write("a.stride", format!("{NECK}\nactor a {{ rig: r, bounce {{ height: 1m, roll: true }} }}"));
    folder.stride("bake a.stride").exits(2).says("only a ball rig can roll");
}

#[test]
fn the_root_does_not_point_at_the_cog_which_blender_would_pin_to_it() {
    let scene = bake(&ball("scene { duration: 1s }", "scale", "at: (0, 0)m"));
    assert_near(joint(&scene, "root", 0.0).y_axis.y, 0.0, 1e-6);
    assert!(joint(&scene, "cog", 0.0).abs_diff_eq(glam::DAffine3::from_translation(DVec3::Y * RADIUS), 1e-6));
}
