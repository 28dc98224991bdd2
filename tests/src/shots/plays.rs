//! Clips that travel, and carry the actor.

use super::*;
use crate::geometry::assert_near;
use crate::harness::without_notes;

/// With a rig `walker`, whose clip `stroll` goes 2 m along +Z in 2 s.
fn studio() -> (Studio, &'static str) {
    let studio = Studio::with_examples();
    let text = format!(
        "use \"biped.stride\"\nscene stroll {{ duration: 2s }}\nactor h {{ {WALKS}, root: hips, speed: 1m/s }}"
    );
    studio.save(&without_notes(studio.bake(&text)), "stroll.glb");
    (studio, "rig walker { from: \"stroll.glb\" }\n")
}

#[test]
fn it_is_planted_on_real_ground_and_stays_where_it_ends() {
    let (studio, rig) = studio();
    let world = "scene { duration: 4s }\nground { slope { angle: 10deg, toward: (1, 0) } }";
    let scene = shoot_in(
        &studio,
        &format!("{rig}{world}\nactor a {{ rig: walker, facing: 90deg, play {{ clip: stroll, at: 0.5s }} }}"),
    );
    assert_at(at(&scene, "a", 0.5), [0.0; 3], 1e-6);
    assert_at(at(&scene, "a", 4.0), [2.0, 0.353, 0.0], 0.03);
    assert_near(at(&scene, "hips", 4.0).x, 2.0, 0.1);
}

#[test]
fn in_a_do_each_play_goes_on_from_the_last() {
    let (studio, rig) = studio();
    let steps = "play { clip: stroll }, play { clip: stroll }, turn { by: -90deg }, play { clip: stroll }";
    let scene = shoot_in(&studio, &format!("{rig}actor a {{ rig: walker, do {{ {steps} }} }}"));
    assert_at(at(&scene, "a", end(&scene)), [-2.0, 0.0, 4.0], 0.1);
}

#[test]
fn in_place_takes_its_travel_out() {
    let (studio, rig) = studio();
    let scene = shoot_in(&studio, &format!("{rig}actor a {{ rig: walker, in_place: true, play {{ clip: stroll }} }}"));
    assert!(track(&scene, "hips").iter().all(|at| at.z.abs() < 0.1));
}
