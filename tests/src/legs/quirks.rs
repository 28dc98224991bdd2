//! The body that is found in rigs with the quirks of real ones, and what `check` makes of their walks.

use glam::{DQuat, DVec3};
use stride_anatomy::{Body, Contacts, Given, Segment, Side, Skeleton};
use stride_review::check::{Check, Kind};
use stride_review::inspect::Inspection;
use stride_scene::{NodeId, Pose, Scene};

use super::{bake_cleanly, planted_feet, text, track, walk};
use crate::disguise::{disguised, rig, rig_text};
use crate::geometry::frames;
use crate::harness::{Studio, without_notes};

const PERSON: &str = "hips chest / neck / head";

/// Each fixture, with its middle, its left legs and its left arms. Twist bones are in brackets.
const RIGS: [(&str, &str, &str, &str); 9] = [
    ("a_pose", PERSON, "thigh_l shin_l: foot_l", "upper_arm_l forearm_l: hand_l"),
    ("detached_feet", PERSON, "thigh_l shin_l: foot_l", "upper_arm_l forearm_l: hand_l"),
    ("pigtails", PERSON, "thigh_l shin_l: foot_l", "upper_arm_l forearm_l: hand_l"),
    ("z_up", PERSON, "thigh_l shin_l: foot_l", "upper_arm_l forearm_l: hand_l"),
    ("no_feet", PERSON, "thigh_l shin_l: shin_l", "upper_arm_l forearm_l: hand_l"),
    ("one_bone_legs", PERSON, "leg_l: leg_l", "arm_l: "),
    (
        "twist_bones",
        PERSON,
        "thigh_l(thigh_twist_l) shin_l(shin_twist_l): foot_l",
        "upper_arm_l(upper_twist_l) forearm_l(fore_twist_l): hand_l",
    ),
    ("long_tail", "hips chest / neck / head", "fore_l_1 fore_l_2: fore_l_tip, hind_l_1 hind_l_2: hind_l_tip", ""),
    ("fins", "tail_tip tail_3 tail_2 tail_1 middle /  / head", "", ""),
];

fn body_of(scene: &Scene) -> Body {
    Body::of(&Skeleton::new(scene, None), &Given::default()).unwrap()
}

/// As in [`RIGS`], by the names that `named` has for the nodes.
fn parts(body: &Body, named: &Scene) -> [String; 3] {
    let names = |joints: &[NodeId]| joints.iter().map(|&joint| &*named[joint].name).collect::<Vec<_>>().join(" ");
    let limb = |segments: &[Segment], end: Option<NodeId>| {
        let segment =
            |Segment { joint, twists }: &Segment| format!("{}({})", names(&[*joint]), names(twists)).replace("()", "");
        format!("{}: {}", segments.iter().map(segment).collect::<Vec<_>>().join(" "), names(end.as_slice()))
    };
    let legs = body.legs.iter().filter(|leg| leg.side == Side::Left).map(|leg| limb(&leg.segments, Some(leg.foot)));
    let arms = body.arms.iter().filter(|arm| arm.side == Side::Left).map(|arm| limb(&arm.segments, arm.hand));
    let middle = [names(&body.trunk), names(&body.neck), names(body.head.as_slice())];
    [middle.join(" / "), legs.collect::<Vec<_>>().join(", "), arms.collect::<Vec<_>>().join(", ")]
}

fn kinds(scene: &Scene) -> Vec<Kind> {
    Check::of(scene, &scene.clips).faults.iter().map(|fault| fault.finding.kind).collect()
}

fn warnings(text: &str) -> Vec<String> {
    let studio = Studio::with_examples();
    studio.write("walk.stride", text);
    studio.try_load("walk.stride").unwrap().1.into_iter().filter_map(|warning| warning.code).collect()
}

#[test]
fn every_fixture_shows_its_parts() {
    for (name, middle, legs, arms) in RIGS {
        let scene = rig(name);
        assert_eq!(parts(&body_of(&scene), &scene), [middle, legs, arms], "{name}");
    }
}

#[test]
fn a_disguise_hides_nothing() {
    // With no feet, only names could tell a person's front from the back.
    for (name, middle, legs, arms) in
        RIGS.into_iter().filter(|rig| !["z_up", "no_feet", "one_bone_legs"].contains(&rig.0))
    {
        let plain = rig(name);
        for seed in 0..12 {
            let (scene, turn) = disguised(&plain, seed);
            let body = body_of(&scene);
            assert_eq!(parts(&body, &plain), [middle, legs, arms], "{name}, seed {seed}");
            assert!(body.forward.distance(turn * DVec3::Z) < 1e-6, "{name}, seed {seed}: {}", body.forward);
        }
    }
}

#[test]
fn fingers_run_from_the_thumb_and_have_partners() {
    let scene = rig("a_pose");
    let body = body_of(&scene);
    let fingers = body.arms[0].fingers.iter().map(|finger| (&*scene[finger.joints[0]].name, finger.thumb));
    assert_eq!(
        fingers.collect::<Vec<_>>(),
        [("thumb_l_1", true), ("index_l_1", false), ("middle_l_1", false), ("little_l_1", false)]
    );
    assert_eq!(body.partner(scene.find_node("index_l_2").unwrap()), scene.find_node("index_r_2"));
    assert_eq!(body.arms[0].collar, [scene.find_node("clavicle_l").unwrap()]);
}

#[test]
fn a_rig_saved_in_mid_kick_stands_as_it_was_bound() {
    let mut scene = rig("a_pose");
    let [thigh, foot] = ["thigh_l", "foot_l"].map(|name| scene.find_node(name).unwrap());
    let bound = Pose::rest(&scene).world_of(&scene, foot).translation;
    scene[thigh].rest.rotation *= DQuat::from_rotation_x(1.4);
    let body = body_of(&scene);
    assert!(!body.stands_at_rest && body.stand.world_of(&scene, foot).translation.distance(bound) < 1e-3);
}

#[test]
fn every_fixture_with_legs_steps_over_hills_when_imported() {
    for (name, ..) in RIGS.into_iter().filter(|rig| !rig.2.is_empty()) {
        let studio = Studio::new();
        studio.save(&rig(name), "rig.glb");
        let world =
            "scene { duration: 3s }\nground { hills { height: 0.3m, wavelength: 8m } }\nrig r { from: \"rig.glb\" }";
        let scene = bake_cleanly(&studio, &format!("{world}\nactor a {{ rig: r, speed: 0.6m/s, step {{}} }}"));
        assert_eq!(kinds(&scene), [], "{name}");
    }
}

#[test]
fn arms_come_down_and_hair_does_not_swing_for_them() {
    let text = format!(
        "{}\nscene {{ duration: 2s }}\nactor a {{ rig: pigtails, speed: 1m/s, step {{}} }}",
        rig_text("pigtails")
    );
    let scene = bake_cleanly(&Studio::new(), &text);
    assert!(track(&scene, "hand_l").iter().all(|hand| hand.y < 1.05));
}

#[test]
fn a_rig_names_any_part_in_a_line() {
    let named = "rig pigtails {\n head: neck, arm one { shoulder: hair_l_1, hand: hair_l_3 }";
    let text =
        rig_text("pigtails").replace("rig pigtails {", named) + "scene { duration: 1s }\nactor a { rig: pigtails }";
    let said = Inspection::of(&Studio::new().bake(&text)).to_string();
    assert!(said.contains("  head: 'neck'\n  left arm: 'hair_l_1', 'hair_l_2', 'hair_l_3'\n"), "{said}");
}

#[test]
fn the_contacts_of_a_take_are_its_plants() {
    let scene = walk("biped", "scene { duration: 4s }", "speed: 1.2m/s, cycle { clip: walk }");
    let (plants, times) = (planted_feet(&scene), frames(&scene));
    let worlds = times.iter().map(|&time| Pose::at(&scene, &scene.clips[0], time).world(&scene));
    let contacts = Contacts::of(&body_of(&scene), worlds, 30.0);
    assert!(contacts.hands.concat().is_empty() && contacts.treadmill.length() == 0.0);
    for (found, foot) in contacts.feet.iter().zip(plants) {
        for plant in foot.plants.iter().filter(|plant| plant.start > 0.0 && plant.end < 3.9) {
            let is_it = |spell: &std::ops::Range<usize>| {
                (times[spell.start] - plant.start).abs() < 0.14 && (times[spell.end - 1] - plant.end).abs() < 0.14
            };
            assert!(found.iter().any(is_it), "{plant:?} is not in {found:?}");
        }
    }
}

#[test]
fn a_walk_that_floats_is_torn_or_lies_on_its_side_has_a_fault() {
    let spoiled = |layer: &str| {
        let actor = format!("speed: 1.2m/s, cycle {{ clip: walk, plant: false }}, animate {layer}");
        kinds(&Studio::with_examples().bake(&text("biped", "scene { duration: 2s }", &actor)))
    };
    assert!(spoiled("hips { move: (0, 12, 0)cm }").contains(&Kind::Float));
    assert!(spoiled("head { move: (0, 90, 0)cm }").contains(&Kind::Torn));
    assert!(spoiled("hips { turn: (0, 0, 90)deg }").contains(&Kind::Toppled));
}

#[test]
fn feet_on_a_path_of_triples_are_measured_against_it() {
    let scene = walk("biped", "path way { through: [(0, 2, 0), (0, 2.6, 5)]m }", "follow: way, cycle { clip: walk }");
    assert!(planted_feet(&scene).iter().all(|foot| foot.plants.len() >= 3));
}

#[test]
fn a_walk_round_a_circle_is_not_in_place() {
    let scene = without_notes(walk(
        "biped",
        "path ring { circle { radius: 2m } }",
        "follow: ring, root: hips, cycle { clip: walk }",
    ));
    assert!(!Check::of(&scene, &scene.clips).actors[0].in_place);
}

#[test]
fn a_walk_that_cannot_be_right_says_so() {
    let scene = "scene { duration: 1s }";
    assert_eq!(warnings(&text("biped", scene, "cycle { clip: walk }")), ["goes-nowhere"]);
    assert_eq!(
        warnings(&text("biped", scene, "at: (20000, 0)m, speed: 1m/s, cycle { clip: walk }")),
        ["far-from-origin"]
    );
}

#[test]
fn a_take_that_stands_still_after_its_cycle_has_the_same_stride() {
    let actor = "speed: 1.2m/s, in_place: true, cycle { clip: walk, plant: false }";
    let mut scene = without_notes(Studio::with_examples().bake(&text("biped", "scene { loop: true }", actor)));
    let stride = |scene: &Scene| {
        let report = serde_json::to_value(Inspection::of(scene)).unwrap();
        report["clips"][0]["actors"][0]["stride"]["length"].as_f64().unwrap()
    };
    let usual = stride(&scene);
    scene.clips[0].duration *= 2.0;
    assert!((stride(&scene) / usual - 1.0).abs() < 0.02);
}

#[test]
fn a_long_foot_on_a_short_leg_does_not_drag_on_the_high_side_of_a_slope() {
    let world = "scene { duration: 4s }\nground { slope { angle: 14deg, toward: (1, 0) } }";
    let actor = "actor a { rig: long_feet, speed: 0.7m/s, cycle { clip: walk } }";
    planted_feet(&bake_cleanly(&Studio::new(), &format!("{}\n{world}\n{actor}", rig_text("long_feet"))));
}

#[test]
fn a_lunge_is_no_gait_to_inspect_or_to_a_bake() {
    // Both feet skid back, and come forward through the air.
    let leg = |side: &str| {
        let turn = |bone: &str, [front, back, raised]: [i8; 3]| {
            let keys = [("0s", front), ("0.5s", back), ("0.65s", raised), ("0.8s", front), ("1.5s", front)];
            let keys = keys.map(|(time, angle)| format!("{time} -> ({angle}, 0, 0)deg")).join(", ");
            format!("animate {bone}_{side} {{ turn: linear({keys}) }}\n")
        };
        turn("thigh", [-12, 12, -30]) + &turn("shin", [0, 0, 60]) + &turn("foot", [12, -12, -30])
    };
    let layers = leg("l") + &leg("r");
    let studio = Studio::with_examples();
    let fight = without_notes(studio.bake(&text("biped", "", &layers)));
    assert!(!Inspection::of(&fight).to_string().contains("stride"));
    studio.save(&fight, "fight.glb");
    studio.write("walk.stride", "rig r { from: \"fight.glb\" }\nactor a { rig: r, speed: 1m/s, cycle {} }");
    assert_eq!(studio.try_load("walk.stride").unwrap().1[0].code.as_deref(), Some("no-gait"));
}
