//! `hitch` and `lean`, and what `check` makes of them.

use glam::{DQuat, Vec3Swizzles};
use stride_scene::Transform;

use super::*;
use crate::geometry::{Skin, assert_near, ground};
use crate::harness::without_notes;

/// Trailers for an actor `a` of the lorry's rig.
fn convoy(world: &str, driving: &str) -> String {
    format!(
        "use \"lorry.stride\"\n{world}
        actor c {{ rig: trailer, prefix: c_, hitch eye {{ to: b, bone: hook }}, mirror {{ wheel side {{}} }} }}
        actor b {{ rig: trailer, prefix: b_, hitch eye {{ to: a, bone: plate }}, mirror {{ wheel side {{}} }} }}
        actor a {{ rig: lorry, {driving}, mirror {{ wheel rear {{}}, wheel front {{ steer: true }} }} }}"
    )
}

#[test]
fn trailers_stay_hitched_and_roll_true_over_hills_forward_and_in_reverse() {
    let world = "ground { hills { height: 2m, wavelength: 30m } }\npath way { through: [(0, 0), (5, 20), (25, 25)]m }";
    for driving in ["distance: smooth(0s -> 0m, 6s -> 40m, 10s -> 10m)", "start: 100%, speed: -5m/s"] {
        let scene = bake(&convoy(world, &format!("follow: way, {driving}")));
        for [eye, ball] in [["b_eye", "plate"], ["c_eye", "b_hook"]] {
            assert!(track(&scene, eye).iter().zip(track(&scene, ball)).all(|(eye, ball)| eye.distance(ball) < 1e-4));
        }
        let check = Check::of(&scene, &scene.clips);
        for wheel in check.actors.iter().flat_map(|actor| &actor.wheels) {
            assert!(wheel.slip < 0.005 * wheel.distance && wheel.distance > 25.0, "{driving}: {wheel:?}");
        }
        assert_eq!(check.faults, []);
    }
}

#[test]
fn in_a_loop_each_trailer_runs_on_the_circle_that_its_drawbar_touches() {
    let scene =
        bake(&convoy("scene { loop: true }\npath ring { circle { radius: 20m } }", "follow: ring, speed: 10m/s"));
    let first = 20.0_f64.powi(2) + 0.2_f64.powi(2) - 5.4_f64.powi(2);
    for (name, squared) in [("b", first), ("c", first + 1.2_f64.powi(2) - 5.4_f64.powi(2))] {
        track(&scene, name).iter().for_each(|at| assert_near(at.length(), squared.sqrt(), 0.005));
    }
}

#[test]
fn a_sledge_hangs_from_a_dog_that_walks() {
    let scene = bake(
        "use \"dog.stride\"
        path ring { circle { radius: 2m } }
        rig sledge { bone bed { at: (0, 5, 0)cm, shape: box((40, 10, 60)cm) }, bone pole { parent: bed, at: (0, 0.55, 1)m } }
        actor a { rig: dog, follow: ring, step {} }
        actor b { rig: sledge, hitch pole { to: a, bone: body } }",
    );
    assert!(track(&scene, "pole").iter().zip(track(&scene, "body")).all(|(eye, ball)| eye.distance(ball) < 1e-4));
    assert!(track(&scene, "bed").iter().all(|at| (at.y - 0.05).abs() < 0.02));
}

#[test]
fn a_hitch_that_cannot_work_says_why() {
    let trailer = |name: &str, hitch: &str| format!("actor {name} {{ rig: trailer, hitch {hitch} }}\n");
    let says = |actors: String, words: &str| {
        let said = messages(&format!("use \"lorry.stride\"\nactor tug {{ rig: lorry, speed: 1m/s }}\n{actors}"));
        assert!(said.contains(words), "{said}");
    };
    says(trailer("b", "eye { to: tugg, bone: plate }"), "did you mean 'tug'?");
    says(trailer("b", "eye { to: tug, bone: hook }"), "unknown bone 'hook'");
    says(trailer("b", "hook { to: tug, bone: plate }"), "'hook' is not ahead of the middle");
    says(trailer("b", "eye { to: b, bone: hook }"), "go round in a circle");
    says(
        trailer("b", "eye { to: c, bone: hook }") + &trailer("c", "eye { to: b, bone: hook }"),
        "go round in a circle",
    );
}

#[test]
fn a_bicycle_leans_as_balance_asks_on_a_rim_that_neither_slips_nor_sinks() {
    let actor = "rig: bicycle, follow: ring, speed: 6m/s, lean: 100%, wheel rear {}, wheel front { steer: true }";
    let text = format!(
        "use \"bicycle.stride\"\nscene {{ duration: 2s }}\npath ring {{ circle {{ radius: 5m }} }}\nactor a {{ {actor} }}"
    );
    let (baked, studio) = (bake(&text), Studio::new());
    for scene in [studio.through(&baked, "glb"), studio.through(&baked, "fbx"), baked] {
        let (lean, hub) = (libm::atan(36.0 / 9.81 / 5.0), |time| Transform::from_matrix(joint(&scene, "rear", time)));
        assert_near(libm::asin(-joint(&scene, "saddle", 1.0).x_axis.y), lean, 0.003);
        assert_near(Skin::at(&scene, 1.0).clearance(&ground(&scene)), 0.0, 0.003);
        // The tyre touches where the bottom of its tube is.
        let (from, to) = (hub(1.0), hub(1.0 + 1.0 / 30.0));
        let (yaw, axle) = (DQuat::from_rotation_y(0.04), from.rotation * DVec3::X);
        let spin = (yaw * from.rotation).angle_between(to.rotation);
        let touching = from.translation - DVec3::Y.reject_from(axle).normalize() * 0.31;
        assert_near(spin * (0.31 + 0.03 * libm::cos(lean)), 0.04 * touching.xz().length(), 0.003);
        assert_eq!((faults(&scene), faults(&without_notes(scene.clone()))), (vec![], vec![]));
    }
}

#[test]
fn a_bicycle_that_leans_into_a_hillside_and_away_from_it_stays_on_it() {
    let scene = bake(
        "use \"bicycle.stride\"
        ground { slope { angle: 15deg } }
        path ring { circle { radius: 5m } }
        actor a { rig: bicycle, follow: ring, speed: 5m/s, lean: 100%, wheel rear {}, wheel front { steer: true } }",
    );
    let ground = ground(&scene);
    frames(&scene)
        .iter()
        .step_by(10)
        .for_each(|&time| assert_near(Skin::at(&scene, time).clearance(&ground), 0.0, 0.005));
    assert_eq!(faults(&scene), []);
}

#[test]
fn a_lorry_rolls_between_its_wheels_and_a_glider_banks_whole() {
    let on_ring = |actor: &str| {
        bake(&format!(
            "use \"lorry.stride\"\npath ring {{ circle {{ radius: 20m }} }}\nactor a {{ rig: lorry, follow: ring, speed: 10m/s, {actor} }}"
        ))
    };
    let (balanced, left_up) =
        (libm::atan(5.0 / 9.81), |scene: &Scene, name| libm::asin(joint(scene, name, 1.0).x_axis.y));
    let lorry = on_ring("lean: -20%, mirror { wheel rear {}, wheel front { steer: true } }");
    assert_near(left_up(&lorry, "cab"), 0.2 * balanced, 1e-3);
    assert_near(left_up(&lorry, "front_l"), 0.0, 1e-4);
    assert_eq!(faults(&lorry), []);
    assert_near(left_up(&on_ring("lean: 100%"), "front_l"), -balanced, 1e-3);
}

#[test]
fn tracks_may_scrub_as_they_turn_but_not_skid_and_a_car_must_steer() {
    let vehicle = |axles: u32, apart: f64, driving: &str| {
        faults(&bake(&format!(
            "scene {{ duration: 3s }}
            path ring {{ circle {{ radius: 8m }} }}
            rig r {{
              bone hull {{ at: (0, 0.8, 0)m, shape: box((1.6, 0.5, 3)m) }}
              mirror {{ for i in 0..{axles} {{
                bone \"w{{i}}\" {{ parent: hull, at: (1m, 0.3m, i * {apart}m - 1.2m), shape: cylinder(0.3m, 0.3m) }}
              }} }}
            }}
            actor a {{ rig: r, {driving}, mirror {{ for i in 0..{axles} {{ wheel \"w{{i}}\" {{}} }} }} }}"
        )))
    };
    let pivot = "facing: linear(0s -> 0deg, 3s -> 180deg)";
    assert_eq!([vehicle(4, 0.8, pivot), vehicle(2, 2.4, pivot), vehicle(4, 0.8, "follow: ring, speed: 3m/s")], [[]; 3]);
    assert_eq!(vehicle(4, 0.8, "speed: 3m/s, facing: 20deg"), [Kind::Slip; 8]);
    assert_eq!(vehicle(2, 2.4, "follow: ring, speed: 3m/s"), [Kind::Slip; 4]);
}
