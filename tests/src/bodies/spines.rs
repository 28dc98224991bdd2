//! Spines that bend with nothing declared.

use glam::{DVec3, Vec3Swizzles};

use super::*;
use crate::geometry::{assert_near, ground};

/// Four upright legs under a back of four bones, a metre from hips to shoulders.
const HOUND: &str = "rig hound {
  chain back { through: [(0, 0.6m, -0.5m + i * 0.25m) for i in 0..5], thickness: 15cm }
  bone head { parent: back_tip, at: (0, 0.7, 0.7)m, to: (0, 0.7, 0.9)m, shape: capsule(7cm) }
  chain tail { parent: back_1, through: [(0, 0.6m, -0.55m - i * 0.2m) for i in 0..4] }
  mirror {
    leg front { parent: back_4, through: [(0.1, 0.55, 0.48), (0.1, 0.3, 0.36), (0.1, 0, 0.48)]m }
    leg hind { parent: back_1, through: [(0.1, 0.55, -0.48), (0.1, 0.3, -0.34), (0.1, 0, -0.48)]m }
  }
}";

/// At each frame, the angles to the left and upward from one joint's way to a second, to that one's way to a third.
fn bends(scene: &Scene, joints: [&str; 3]) -> Vec<(f64, f64)> {
    let [rear, middle, front] = joints.map(|name| track(scene, name));
    let bend = |frame: usize| {
        let (from, to) = ((middle[frame] - rear[frame]).normalize(), (front[frame] - middle[frame]).normalize());
        (to.xz().angle_to(from.xz()), libm::asin(to.y) - libm::asin(from.y))
    };
    (0..rear.len()).map(bend).collect()
}

fn on_ring(rig: &str, radius: f64, actor: &str) -> Scene {
    bake(&format!(
        "scene {{ duration: 3s }}\npath ring {{ circle {{ radius: {radius}m }} }}\n{rig}\nactor a {{ follow: ring, {actor} }}"
    ))
}

#[test]
fn hips_shoulders_and_tail_are_on_the_path_and_the_head_is_inside_it() {
    let scene = on_ring(HOUND, 2.0, "rig: hound, speed: 0.8m/s, step { sway: 0 }");
    for name in ["back_1", "back_3", "back_tip", "tail_tip"] {
        track(&scene, name).iter().for_each(|at| assert_near(at.xz().length(), 2.0, 0.04));
    }
    let gaze = joint(&scene, "head", 1.0);
    assert!(gaze.y_axis.dot(gaze.translation.with_y(0.0).normalize()) < -0.1);
    assert_eq!(faults(&scene), []);
}

#[test]
fn bend_scales_it_and_turns_it_off() {
    for (bend, expected) in [(100, 0.25), (50, 0.125), (0, 0.0)] {
        let scene = on_ring(HOUND, 2.0, &format!("rig: hound, speed: 0.8m/s, bend: {bend}%, step {{}}"));
        assert_near(bends(&scene, ["back_1", "back_3", "back_tip"])[45].0, expected, 0.02);
    }
}

#[test]
fn an_imported_cycle_bends_with_its_feet_planted_and_its_loop_closed() {
    let studio = Studio::new();
    let walk = studio.bake(&format!(
        "scene {{ loop: true }}\n{HOUND}\nactor h {{ rig: hound, speed: 0.8m/s, in_place: true, step {{}} }}"
    ));
    studio.save(&crate::harness::without_notes(walk), "hound.fbx");
    let scene = studio.bake(
        "scene { loop: true }\npath ring { circle { radius: 2m } }\nrig r { from: \"hound.fbx\" }\nactor a { rig: r, follow: ring, cycle {} }",
    );
    bends(&scene, ["back_1", "back_3", "back_tip"]).iter().for_each(|bend| assert_near(bend.0, 0.25, 0.03));
    assert_eq!(faults(&scene), []);
}

#[test]
fn a_back_that_hangs_beside_the_legs_from_one_handle_bends_too() {
    let rig = "rig r {
      bone handle { at: (0, 0.4, 0)m }
      chain back { parent: handle, through: [(0, 0.6m, -0.75m + i * 0.3m) for i in 0..4], thickness: 25cm }
      chain neck { parent: handle, through: [(0, 0.6m + i * 5cm, 0.3m + i * 0.2m) for i in 0..4], thickness: 20cm }
      chain tail { parent: handle, through: [(0, 0.6m, -0.8m - i * 0.3m) for i in 0..4] }
      mirror {
        leg front { parent: handle, through: [(0.1, 0.55, 0.3), (0.1, 0.3, 0.18), (0.1, 0, 0.3)]m }
        leg hind { parent: handle, through: [(0.1, 0.55, -0.4), (0.1, 0.3, -0.26), (0.1, 0, -0.4)]m }
      }
    }";
    let scene = on_ring(rig, 1.5, "rig: r, speed: 0.5m/s, step { sway: 0, tilt: 0 }");
    for name in ["back_1", "back_3", "back_tip", "neck_1", "tail_tip"] {
        track(&scene, name).iter().for_each(|at| assert_near(at.xz().length(), 1.5, 0.02));
    }
}

#[test]
fn a_long_low_body_keeps_its_height_over_hills() {
    let rig = "ground { hills { height: 20cm, wavelength: 1.5m } }
    rig bug {
      chain back { through: [(0, 8cm, -45cm + i * 15cm) for i in 0..7], thickness: 5cm }
      mirror { for i in 0..6 {
        let z = -38cm + i * 15cm
        leg \"leg{i}\" { parent: \"back_{i + 1}\", through: [(2cm, 8cm, z), (10cm, 12cm, z), (16cm, 0, z)] }
      } }
    }";
    let relief = |bend: &str| {
        let scene = on_ring(rig, 1.2, &format!("rig: bug, speed: 0.2m/s, bend: {bend}, step {{}}"));
        let (ground, joints) = (ground(&scene), ["back_1", "back_4", "back_tip"].map(|name| track(&scene, name)));
        range(joints.concat().iter().map(|&at| at.y - ground.nearest(at).unwrap().height))
    };
    assert!(relief("100%") < 0.03 && relief("0%") > 0.07, "{} and {}", relief("100%"), relief("0%"));
}

#[test]
fn a_lizard_waves_from_side_to_side_and_a_gallop_flexes_up_and_down() {
    let swings = |text: &str, joints| {
        let scene = bake(&format!("scene {{ duration: 2s }}\n{text}"));
        assert_eq!(faults(&scene), []);
        let bends = bends(&scene, joints);
        [range(bends.iter().map(|bend| bend.0)), range(bends.iter().map(|bend| bend.1))]
    };
    let hound =
        |pace: &str| swings(&format!("{HOUND}\nactor a {{ rig: hound, {pace} }}"), ["back_1", "back_3", "back_tip"]);
    let lizard = "use \"lizard.stride\"\nactor a { rig: lizard, speed: 0.3m/s, step { gait: trot } }";
    let ([waving, _], gallop) =
        (swings(lizard, ["back_1", "back_3", "back_5"]), hound("speed: 4m/s, step { gait: gallop }"));
    assert!(waving > 0.3 && gallop[1] > 0.15 && gallop[0] < 0.01, "{waving}, {gallop:?}");
    assert!(hound("speed: 1.5m/s, step { gait: trot }").iter().all(|&swing| swing < 0.03));
}

#[test]
fn an_upright_body_leads_with_its_head() {
    let ahead = |bend: &str| {
        let scene = on_ring("use \"biped.stride\"", 2.0, &format!("rig: biped, speed: 1m/s, bend: {bend}, step {{}}"));
        let rest = stride_scene::Pose::rest(&scene).world_of(&scene, scene.find_node("head").unwrap());
        (joint(&scene, "a", 1.5).inverse() * joint(&scene, "head", 1.5) * rest.inverse()).transform_vector3(DVec3::Z)
    };
    assert_near(ahead("100%").xz().angle_to(ahead("0%").xz()), 0.2, 0.03);
}

#[test]
fn a_chain_with_no_legs_bends_and_a_machine_does_not() {
    let worm = "rig r { chain body { through: [(0, 5cm, -i * 20cm) for i in 0..8] } }";
    track(&on_ring(worm, 1.0, "rig: r"), "body_tip").iter().for_each(|at| assert_near(at.xz().length(), 1.0, 0.01));
    let plane = "rig r {
      bone hull { at: (0, 1, 0)m, shape: box((0.5, 0.5, 4)m) }
      bone screw { parent: hull, at: (0, 1, 2)m, shape: box((1, 0.1, 0.1)m) }
      bone fin { parent: hull, at: (0, 1.5, -1.8)m, shape: box((0.05, 0.6, 0.4)m) }
    }";
    assert!(track_in(&on_ring(plane, 5.0, "rig: r"), "a", "fin").iter().all(|at| at.x.abs() < 1e-5));
}
