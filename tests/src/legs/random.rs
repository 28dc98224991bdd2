//! Random paths, speeds, grounds and creatures.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stride_scene::{Pose, Scene};

use super::{bake_cleanly, planted_feet, walk};
use crate::geometry::{assert_near, frames};
use crate::harness::Studio;

/// A winding path over hills on a slope.
fn world() -> impl Strategy<Value = String> {
    (prop::array::uniform3(-1.5..1.5), 0.01..0.7, 6.0..12.0, 0..100_u8, -8.0..8.0).prop_map(
        |([a, b, c], height, wavelength, seed, slope): ([f64; 3], f64, f64, u8, f64)| {
            format!(
                "scene {{ duration: 5s }}
                 path way {{ through: [(0, 0), ({a}, 4), ({b}, 8), ({c}, 12), (0, 40)]m }}
                 ground {{
                   hills {{ height: {height}m, wavelength: {wavelength}m, seed: {seed} }}
                   slope {{ angle: {slope}deg, toward: (1, 2) }}
                 }}"
            )
        },
    )
}

/// Pairs of legs of two to four bones, which stand upright or sprawl.
fn creature() -> impl Strategy<Value = String> {
    (1..=5_u8, 2..=4_u8, 0.06..0.16, prop_oneof![0.0..0.1, 0.8..1.2], 0.5..0.9).prop_map(
        |(pairs, bones, bend, spread, gap): (u8, u8, f64, f64, f64)| {
            let spread = if pairs == 1 { 0.0 } else { spread };
            let joint = |index: u8| {
                let down = f64::from(index) / f64::from(bones);
                let arch = 4.0 * down * (1.0 - down);
                let zigzag = if index % 2 == 1 { bend } else { -bend } * arch * f64::from(spread < 0.5);
                format!("({}, {}, z + {zigzag})", 0.12 + spread * down, 0.7 * (1.0 - down) + 0.5 * spread * arch)
            };
            let joints: Vec<String> = (0..=bones).map(joint).collect();
            format!(
                "rig beast {{
                   bone body {{ at: (0, 0.7, 0)m, shape: box((0.2, 0.1, {gap} * ({pairs} - 0.7))m) }}
                   for i in 0..{pairs} {{
                     let z = {gap} * (i - ({pairs} - 1) / 2)
                     mirror {{ leg \"leg{{i}}\" {{ parent: body, through: [{}]m }} }}
                   }}
                 }}",
                joints.join(", ")
            )
        },
    )
}

/// Feet neither slide nor sink, and no bone of a leg changes its length.
fn assert_sound(scene: &Scene) {
    let feet = planted_feet(scene);
    assert!(feet.iter().all(|foot| foot.plants.len() >= 2 && foot.sink.value < 0.005), "{feet:?}");
    let hips = scene[scene.find_node("a").unwrap()].notes().actor.unwrap().legs.into_iter().map(|leg| leg.hip);
    let in_legs = scene.below(&hips.filter_map(|hip| scene.find_node(&hip)).collect::<Vec<_>>());
    for pose in frames(scene).into_iter().map(|time| Pose::at(scene, &scene.clips[0], time)) {
        for bone in scene.node_ids().filter(|bone| in_legs[bone.index()]) {
            assert_near(pose[bone].translation.distance(scene[bone].rest.translation), 0.0, 1e-6);
            assert_near(pose[bone].scale.distance(scene[bone].rest.scale), 0.0, 1e-6);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn cycles_are_planted_on_any_path_at_any_speed(world in world(), from in 0.4..3.0, to in 0.4..3.0) {
        let speed = format!("smooth(1s -> {from}m/s, 4s -> {to}m/s)");
        let cycles = "cycle { clip: walk }, cycle { clip: run }";
        assert_sound(&walk("biped", &world, &format!("follow: way, speed: {speed}, {cycles}")));
    }

    #[test]
    fn any_creature_steps(
        world in world(),
        rig in creature(),
        speed in 0.4..1.5,
        gait in prop::sample::select(vec!["auto", "reactive"]),
    ) {
        let actor = format!("actor a {{ rig: beast, follow: way, speed: {speed}m/s, step {{ gait: {gait} }} }}");
        assert_sound(&bake_cleanly(&Studio::new(), &format!("{world}\n{rig}\n{actor}")));
    }
}
