//! The example biped's keyed clips, planted.

use glam::Vec3Swizzles;
use stride_review::check::{Check, Kind};
use stride_scene::Pose;

use super::{bake_cleanly, closest, extent, feet_down, planted_feet, stride, track, track_in_actor, walk};
use crate::geometry::{assert_near, joint};
use crate::harness::{Studio, example, without_notes};

const WINDING_HILLS: &str = "
    ground { hills { height: 0.8m, wavelength: 8m } }
    path way { through: [(0, 0), (2, 3), (-1, 6), (1, 9)]m }";

#[test]
fn planting_cures_the_slide_of_a_clip_on_bends_and_hills() {
    let scene = |plant| walk("biped", WINDING_HILLS, &format!("follow: way, cycle {{ clip: walk, plant: {plant} }}"));
    let loose = scene(false);
    assert!(Check::of(&loose, &loose.clips).faults.iter().any(|fault| fault.finding.kind == Kind::Slide));
    for ending in ["glb", "fbx"] {
        let planted = Studio::with_examples().through(&scene(true), ending);
        assert!(!feet_down(&planted, &planted_feet(&planted)).contains(&0), "a walk has no flight");
    }
}

#[test]
fn on_level_ground_at_its_own_speed_a_clip_is_barely_touched() {
    let world = "scene { duration: 4s }\npath way { through: [(0, 0), (0, 20)]m }";
    let [planted, loose] = [true, false]
        .map(|plant| walk("biped", world, &format!("follow: way, cycle {{ clip: walk, plant: {plant} }}")));
    // The clip slides by 4 cm in each contact, which its legs must make up.
    for (name, most) in [("head", 0.02), ("hips", 0.02), ("shin_l", 0.07), ("foot_r", 0.07)] {
        let moved = track(&planted, name).into_iter().zip(track(&loose, name)).map(|(a, b)| a.distance(b));
        let (_, farthest) = extent(moved);
        assert!(farthest < most, "{name} is moved by {farthest} m");
    }
}

#[test]
fn a_planted_foot_still_rolls_from_heel_to_toe() {
    let scene = walk("biped", WINDING_HILLS, "follow: way, cycle { clip: walk }");
    let plant = &planted_feet(&scene)[0].plants[3];
    let toes_up = |time| {
        let rest = Pose::rest(&scene).world_of(&scene, scene.find_node("foot_l").unwrap());
        (joint(&scene, "foot_l", time) * rest.inverse()).matrix3.z_axis.y
    };
    assert!(toes_up(plant.start) - toes_up(plant.end) > 0.5);
}

#[test]
fn a_given_stride_is_exact_and_a_measured_one_shortens_when_slow() {
    let at = |speed: f64, more: &str| {
        let actor = format!("speed: {speed}m/s, cycle {{ clip: walk, {more} }}");
        stride(&planted_feet(&walk("biped", "scene { duration: 12s }", &actor))[0])
    };
    assert_near(at(0.5, "stride: 1.2m"), 1.2, 0.01);
    assert_near(at(1.2, "stride: 1.2m"), 1.2, 0.01);
    assert!(at(0.5, "") < 0.7 * at(1.2, ""));
}

#[test]
fn stairs_are_taken_a_tread_to_a_step_and_away_from_their_edges() {
    for rise in [0.16, -0.16] {
        let world = format!(
            "scene {{ duration: 7s }}\nground {{ stairs {{ at: (0, 2)m, count: 7, rise: {rise}m, run: 34cm }} }}"
        );
        let scene = walk("biped", &world, "speed: 0.9m/s, cycle { clip: walk }");
        let feet = planted_feet(&scene);
        assert!(!feet_down(&scene, &feet).contains(&0));
        let mut plants: Vec<_> = feet.iter().flat_map(|foot| &foot.plants).collect();
        plants.sort_by(|a, b| a.start.total_cmp(&b.start));
        plants.retain(|plant| (0.5..6.5).contains(&(plant.place.y / rise)));
        assert_eq!(plants.len(), 6);
        for (plant, tread) in plants.into_iter().zip(0..6) {
            assert_near(plant.place.y, rise * f64::from(tread + 1), 0.002);
            // The shoe is 24 cm long, so it has 5 cm to spare at each end.
            assert_near(plant.place.z, 2.17 + 0.34 * f64::from(tread), 0.05);
        }
    }
}

#[test]
fn a_path_through_space_is_walked_as_a_ramp() {
    let actor = "follow: way, speed: 1m/s, cycle { clip: walk }";
    let scene = walk("biped", "path way { through: [(0, 1, 0), (0, 3, 8)]m }", actor);
    for footfall in scene.clips[0].notes().footfalls {
        assert_near(footfall.place[1], 1.0 + footfall.place[2] / 4.0, 1e-3);
    }
    assert!(Check::of(&scene, &scene.clips).faults.iter().all(|fault| fault.finding.kind != Kind::Pop));
}

#[test]
fn it_starts_from_idle_and_stops_into_it_with_its_feet_together() {
    let world = "scene { duration: 9s }\npath way { through: [(0, 0), (1, 2), (0, 4)]m }";
    let scene = walk("biped", world, "follow: way, speed: 1m/s, ease: 1s, idle { clip: idle }, cycle { clip: walk }");
    let down = feet_down(&scene, &planted_feet(&scene));
    assert!(down[0] == 2 && down[210..].iter().all(|&feet| feet == 2));
    for foot in ["foot_l", "foot_r"] {
        let places = track_in_actor(&scene, foot);
        assert!(places[0].z.abs() < 0.06 && places[270].z.abs() < 0.06, "{} {}", places[0], places[270]);
    }
}

#[test]
fn a_walk_blends_into_a_run_which_leaves_the_ground() {
    let actor = "speed: linear(2s -> 1.1m/s, 6s -> 3m/s), cycle { clip: walk }, cycle { clip: run }";
    let scene = walk("biped", "scene { duration: 8s }", actor);
    let down = feet_down(&scene, &planted_feet(&scene));
    assert!(!down[..60].contains(&0) && down[180..].contains(&0) && !down[180..].contains(&2));
}

#[test]
fn two_legs_go_any_way_without_crossing() {
    let world = "scene { duration: 6s }\npath ring { circle { radius: 0.7m } }";
    // The shins are 10 cm thick.
    let ways = [
        ("speed: -0.8m/s", 0.1),
        ("speed: 0.6m/s, facing: 90deg", 0.1),
        ("facing: smooth(0s -> 0deg, 4s -> 360deg)", 0.1),
        ("speed: 1m/s, follow: ring", 0.1),
        ("speed: 0.8m/s, facing: linear(0s -> 0deg, 6s -> 270deg)", 0.1),
    ];
    for ((travel, least), motion) in ways.into_iter().flat_map(|way| [(way, "cycle { clip: walk }"), (way, "step {}")])
    {
        let scene = walk("biped", world, &format!("{travel}, {motion}"));
        assert!(planted_feet(&scene).iter().all(|foot| foot.plants.len() >= 3), "{travel}, {motion}");
        let gap = closest(&scene, [["shin_l", "foot_l"], ["shin_r", "foot_r"]]);
        assert!(gap > least, "{travel}, {motion}: the shins come within {gap} m");
    }
}

#[test]
fn a_cycle_that_strafes_is_blended_in_by_direction() {
    let studio = Studio::with_examples();
    let clip = |name: &str, facing: u8| {
        format!(
            "scene {name} {{ loop: true, actor c {{ rig: biped, speed: 0.8m/s, in_place: true, facing: -{facing}deg, step {{}} }} }}"
        )
    };
    let clips = studio.bake(&format!("use \"biped.stride\"\n{}\n{}", clip("ahead", 0), clip("left", 90)));
    studio.save(&without_notes(clips), "character.glb");
    let lag = |facing: u8, cycles: &str| {
        let actor = format!("actor a {{ rig: r, speed: 0.8m/s, facing: -{facing}deg, {cycles} }}");
        let scene =
            bake_cleanly(&studio, &format!("scene {{ duration: 4s }}\nrig r {{ from: \"character.glb\" }}\n{actor}"));
        planted_feet(&scene);
        let hips = track_in_actor(&scene, "thigh_l").into_iter().zip(track_in_actor(&scene, "thigh_r"));
        hips.map(|(left, right)| (right - left).z).sum::<f64>() / 121.0
    };
    // The strafing clip has its left hip well behind its right, and any mix of it shows there.
    let both = "cycle { clip: ahead }, cycle { clip: left }";
    let strafing = lag(90, both);
    assert!(strafing > 0.1, "{strafing}");
    assert_near(lag(0, both), 0.0, 0.01);
    assert_near(lag(45, both), strafing / 2.0, 0.03);
}

#[test]
fn the_body_leans_into_a_turn() {
    let world = "scene { duration: 3s }\npath ring { circle { radius: 4m } }";
    let scene = walk("biped", world, "follow: ring, speed: 3m/s, cycle { clip: run }");
    let (least, most) = extent(track_in_actor(&scene, "head").iter().map(|head| head.x));
    // A true balance would put the head 1.6 m * v² / (g r) = 37 cm to the left.
    assert!(least > 0.15 && most < 0.37, "{least} {most}");
}

#[test]
fn lowering_the_hips_bends_the_knees() {
    let [upright, low] = [0, -15].map(|by| {
        let actor = format!("speed: 1m/s, cycle {{ clip: walk }}, animate hips {{ move: (0, {by}, 0)cm }}");
        walk("biped", "scene { duration: 6s }", &actor)
    });
    assert_near(stride(&planted_feet(&low)[0]), stride(&planted_feet(&upright)[0]), 0.01);
    assert_near(joint(&upright, "hips", 1.0).translation.y - joint(&low, "hips", 1.0).translation.y, 0.15, 0.02);
}

#[test]
fn every_clip_of_a_set_loops_and_in_place_only_takes_out_the_travel() {
    let scene = Studio::with_examples().bake(&example("clip_set"));
    let (hero, clip) = (scene.find_node("hero").unwrap(), |name| scene.clips.iter().find(|clip| clip.name == name));
    let assert_same = |a: &Pose, b: &Pose| {
        let mut bones = scene.node_ids().filter(|&node| node != hero);
        assert!(bones.all(|node| a[node].matrix().abs_diff_eq(b[node].matrix(), 1e-5)));
    };
    for clip in &scene.clips {
        assert_same(&Pose::at(&scene, clip, 0.0), &Pose::at(&scene, clip, clip.duration));
    }
    let [moving, held] = ["run", "run_in_place"].map(|name| Pose::at(&scene, clip(name).unwrap(), 0.4));
    assert_same(&moving, &held);
    assert_near(moving[hero].translation.z, 1.2, 1e-5);
    assert_near(held[hero].translation.length(), 0.0, 0.0);
}

#[test]
fn exported_footfalls_are_where_and_when_the_feet_are_down() {
    let baked = walk("biped", WINDING_HILLS, "follow: way, cycle { clip: walk }");
    for scene in ["glb", "fbx"].map(|ending| Studio::with_examples().through(&baked, ending)) {
        let footfalls = scene.clips[0].notes().footfalls;
        for foot in planted_feet(&scene) {
            let exported: Vec<_> = footfalls.iter().filter(|footfall| footfall.foot == foot.name).collect();
            assert_eq!(exported.len(), foot.plants.len());
            for (footfall, plant) in exported.into_iter().zip(&foot.plants).skip(1) {
                assert_near(footfall.start, plant.start, 0.04);
                assert_near(footfall.end, plant.end, 0.04);
                assert_near(glam::DVec3::from(footfall.place).xz().distance(plant.place.xz()), 0.0, 0.13);
            }
        }
    }
}
