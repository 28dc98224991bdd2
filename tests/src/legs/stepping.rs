//! Directing a `step`, and taking it anywhere.

use glam::DVec3;
use stride_scene::{Pose, Scene};

use super::{bake_cleanly, extent, feet_down, planted_feet, stride, track, track_in_actor, walk};
use crate::geometry::{assert_near, frames, joint};
use crate::harness::Studio;

fn dog(step: &str) -> Scene {
    walk("dog", "scene { duration: 5s, fps: 60 }", &format!("speed: 0.5m/s, step {{ gait: walk, {step} }}"))
}

/// Where a foot is in one swing, from its lift-off to its landing.
fn swing(scene: &Scene) -> Vec<DVec3> {
    let foot = planted_feet(scene).remove(0);
    let [from, to] = [foot.plants[1].end, foot.plants[2].start].map(|time| (time * 60.0).round() as usize);
    let places = track(scene, &foot.name);
    places[from..=to].iter().map(|place| place - places[from]).collect()
}

#[test]
fn length_and_height_are_as_given() {
    let scene = dog("length: 45cm, height: 12cm");
    planted_feet(&scene).iter().for_each(|foot| assert_near(stride(foot), 0.45, 0.005));
    assert_near(extent(swing(&scene).iter().map(|place| place.y)).1, 0.12, 0.005);
}

#[test]
fn the_two_curves_shape_a_step_separately() {
    let shaped = |swing: &str, peak: u8| {
        let lift = format!("linear(0% -> 0%, {peak}% -> 100%, 100% -> 0%)");
        self::swing(&dog(&format!("length: 50cm, height: 10cm, duty: 60%, swing: {swing}, lift: {lift}")))
    };
    let early = "linear(0% -> 0%, 50% -> 80%, 100% -> 100%)";
    for (swing, peak, halfway) in [(early, 25, 0.8), (early, 75, 0.8), ("linear(0% -> 0%, 100% -> 100%)", 25, 0.5)] {
        let places = shaped(swing, peak);
        let highest = (0..places.len()).max_by(|&a, &b| places[a].y.total_cmp(&places[b].y)).unwrap();
        assert_near(highest as f64 / (places.len() - 1) as f64, f64::from(peak) / 100.0, 0.06);
        assert_near(places[places.len() / 2].z / 0.5, halfway, 0.06);
    }
}

#[test]
fn bob_sway_and_tilt_scale_the_life_of_the_body() {
    let range = |step: &str, axis: usize| {
        let (least, most) = extent(track_in_actor(&dog(step), "hind_l_1").iter().map(|place| place[axis]));
        most - least
    };
    assert!(range("bob: 300%", 1) > 1.5 * range("", 1));
    assert!(range("sway: 0%", 0) < 1e-4 && range("", 0) > 0.005);

    let climb = |tilt: &str| {
        let world = "scene { duration: 2s }\nground { slope { angle: 12deg } }";
        let scene = walk("dog", world, &format!("speed: 0.5m/s, step {{ tilt: {tilt} }}"));
        libm::asin(joint(&scene, "body", 1.0).matrix3.y_axis.y).to_degrees()
    };
    assert_near(climb("100%"), 12.0, 1.5);
    assert_near(climb("0%"), 0.0, 1.5);
}

#[test]
fn any_creature_goes_any_way_without_crossing_its_legs() {
    let world = "scene { duration: 5s }\nground { hills { height: 0.2m, wavelength: 5m } }";
    let ways = ["speed: -0.4m/s", "speed: 0.3m/s, facing: -90deg", "facing: smooth(0s -> 0deg, 5s -> 270deg)"];
    for (rig, travel) in ["biped", "dog", "spider"].into_iter().flat_map(|rig| ways.map(|way| (rig, way))) {
        let scene = walk(rig, world, &format!("{travel}, step {{}}"));
        let feet = planted_feet(&scene);
        assert!(feet.iter().all(|foot| foot.plants.len() >= 3), "{rig}, {travel}");
        for left in feet.iter().map(|foot| &foot.name).filter(|name| name.contains("_l")) {
            let pairs = track(&scene, left).into_iter().zip(track(&scene, &left.replace("_l", "_r")));
            assert!(extent(pairs.map(|(left, right)| left.distance(right))).0 > 0.055, "{rig}, {travel}: {left}");
        }
    }
}

#[test]
fn feet_settle_under_the_body_when_it_stops() {
    let world = "scene { duration: 8s }\npath way { through: [(0, 0), (0.5, 1), (0, 2)]m }";
    for (rig, gait) in [("biped", "auto"), ("dog", "auto"), ("robot", "auto"), ("spider", "reactive")] {
        let scene = walk(rig, world, &format!("follow: way, speed: 0.6m/s, ease: 0.8s, step {{ gait: {gait} }}"));
        let feet = planted_feet(&scene);
        assert!(feet_down(&scene, &feet)[210..].iter().all(|&down| down == feet.len()), "{rig}");
        for places in feet.iter().map(|foot| track_in_actor(&scene, &foot.name)) {
            assert_near(places[240].distance(places[0]), 0.0, 0.08);
        }
    }
}

#[test]
fn no_foot_lands_on_the_edge_of_a_stair() {
    let world = "scene { duration: 9s }\nground { stairs { at: (0, 1.5)m, count: 6, rise: 9cm, run: 30cm } }";
    for rig in ["dog", "robot", "spider"] {
        let feet = planted_feet(&walk(rig, world, "speed: 0.5m/s, step {}"));
        for plant in feet.iter().flat_map(|foot| &foot.plants) {
            let to_edges = (0..6).map(|edge| (plant.place.z - 1.5 - 0.3 * f64::from(edge)).abs());
            assert!(extent(to_edges).0 > 0.015, "{rig} stands at {}", plant.place);
        }
    }
}

#[test]
fn a_leg_with_no_foot_does_not_lean_into_a_riser() {
    for start in [1.56, 1.6, 1.7] {
        let stairs = format!("stairs {{ at: (0, {start})m, count: 5, rise: 12cm, run: 30cm }}");
        planted_feet(&walk(
            "dog",
            &format!("scene {{ duration: 4s }}\nground {{ {stairs} }}"),
            "speed: 0.9m/s, step {}",
        ));
    }
}

#[test]
fn a_biped_strikes_with_its_heel_and_leaves_from_its_toes() {
    let scene = walk("biped", "scene { duration: 4s }", "speed: 1.3m/s, step {}");
    let plant = &planted_feet(&scene)[0].plants[1];
    let rest = Pose::rest(&scene).world_of(&scene, scene.find_node("foot_l").unwrap());
    let toes_up = |time| (joint(&scene, "foot_l", time) * rest.inverse()).matrix3.z_axis.y;
    assert!(toes_up(plant.start) > 0.15 && toes_up(plant.end) < -0.4);
    assert_near(toes_up(0.6 * plant.start + 0.4 * plant.end), 0.0, 0.01);
}

#[test]
fn every_kind_of_gait_loops_in_place() {
    for (rig, gait) in [("biped", "auto"), ("dog", "gallop"), ("spider", "reactive")] {
        let scene =
            walk(rig, "scene { loop: true }", &format!("speed: 1.2m/s, in_place: true, step {{ gait: {gait} }}"));
        planted_feet(&scene);
        let [first, last] = [0.0, scene.clips[0].duration].map(|time| Pose::at(&scene, &scene.clips[0], time));
        assert!(first.world(&scene).iter().zip(last.world(&scene)).all(|(a, b)| a.abs_diff_eq(b, 1e-5)), "{rig}");
    }
}

#[test]
fn a_stretchy_leg_lengthens_at_constant_volume_before_the_body_drops() {
    let toon = |stretch: &str| {
        let through = "through: [(0.1, 0.6, 0), (0.1, 0.3, 0.05), (0.1, 0, 0)]m";
        let rig =
            format!("bone body {{ at: (0, 0.7, 0)m }}, mirror {{ leg leg {{ parent: body, {through}, {stretch} }} }}");
        let actor = "actor a { rig: toon, speed: 1m/s, step { gait: walk, length: 1.2m } }";
        bake_cleanly(&Studio::with_examples(), &format!("scene {{ duration: 3s }}\nrig toon {{ {rig} }}\n{actor}"))
    };
    let lowest = |scene: &Scene| extent(track(scene, "body").iter().map(|body| body.y)).0;
    for (squash_by, scales) in [("scale", true), ("translation", false)] {
        let scene = toon(&format!("stretch: 150%, squash_by: {squash_by}"));
        planted_feet(&scene);
        assert!(lowest(&scene) > lowest(&toon("")) + 0.05);
        let thigh = track(&scene, "leg_l_1").into_iter().zip(track(&scene, "leg_l_2")).map(|(a, b)| a.distance(b));
        assert!((1.1..1.5).contains(&(extent(thigh).1 / libm::hypot(0.3, 0.05))));

        let poses = frames(&scene).into_iter().flat_map(|time| Pose::at(&scene, &scene.clips[0], time).locals);
        let factors: Vec<DVec3> = poses.map(|local| local.scale).collect();
        assert_eq!(factors.iter().any(|scale| scale.max_element() > 1.1), scales);
        factors.iter().for_each(|scale| assert_near(scale.element_product(), 1.0, 1e-5));
    }
}
