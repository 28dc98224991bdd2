//! Range, split, trim, mirror, loop, in place and root motion.

use glam::DVec3;
use stride_scene::Scene;

use super::{STROLL, apart, folder, load, made, save, track};
use crate::harness::{Studio, bake};

fn mirrored(places: Vec<DVec3>) -> Vec<DVec3> {
    places.into_iter().map(|place| place.with_x(-place.x)).collect()
}

/// The most that a joint's last place and speed differ from its first.
fn seam(scene: &Scene) -> (f64, f64) {
    let each = ["hips", "foot_l", "foot_r", "arm_l_2"].map(|joint| {
        let [first, second, .., before, last] = track(scene, joint)[..] else { panic!("it is too short") };
        (first.distance(last), (second - first).distance(last - before))
    });
    each.into_iter().fold((0.0, 0.0), |most, own| (own.0.max(most.0), own.1.max(most.1)))
}

#[test]
fn a_range_and_a_split_keep_their_parts_from_time_zero() {
    let (folder, whole) = (folder(), track(&STROLL.0, "foot_l"));
    for range in ["2s..3s", "60f..90f"] {
        assert!(
            apart(&track(&made(&folder, &format!("convert stroll.glb --range {range}")), "foot_l"), &whole[60..=90])
                < 1e-5
        );
    }
    let split = made(&folder, "convert stroll.glb --split Start=..1s --split Rest=1s..");
    let parts: Vec<_> = split.clips.iter().map(|clip| (&*clip.name, (clip.duration * 30.0).round() as usize)).collect();
    assert_eq!(parts, [("Start", 30), ("Rest", whole.len() - 31)]);
    folder.stride("convert stroll.glb -o out.glb --range 2s..90s").exits(2).says("is not within its take");
    folder.stride("convert character.glb -o out.glb --split A=0..1s").exits(2).says("pick one with `--clip`");
}

#[test]
fn trimming_drops_the_wait_at_both_ends() {
    let text = "scene { duration: 5s }\nrig r { bone b { at: (0, 1, 0)m } }
        actor a { rig: r, animate b { move: linear(1s -> (0, 0, 0)m, 3s -> (2, 0, 0)m) } }";
    let folder = folder();
    save(&folder, "wait.glb", &bake(text));
    let places = track(&made(&folder, "convert wait.glb --trim"), "b");
    assert!(places.len() == 61 && (places[30].x - 1.0).abs() < 1e-5, "{places:?}");
}

#[test]
fn a_mirror_swaps_the_sides_and_the_path() {
    let flipped = made(&folder(), "convert stroll.glb --mirror");
    for (ours, theirs) in [("nose", "nose"), ("shoe_l", "shoe_r"), ("arm_r_2", "arm_l_2")] {
        let off = apart(&track(&flipped, ours), &mirrored(track(&STROLL.0, theirs)));
        assert!(off < 1e-3, "{ours} is {off} m off");
    }
}

#[test]
fn one_cycle_is_found_closed_and_held_in_place() {
    let cycle = made(&folder(), "convert stroll.glb --find-loop --in-place");
    // The walk was keyed in 32 frames.
    assert!((cycle.clips[0].duration * 30.0 - 32.0).abs() < 1.5 && cycle.clips[0].notes().looping);
    let (place, speed) = seam(&cycle);
    assert!(place < 1e-4 && speed < 0.04, "{place} m, and {speed} m a frame");
    assert!(track(&cycle, "hips").iter().all(|place| place.with_y(0.0).length() < 0.1));
}

#[test]
fn a_part_that_is_not_quite_a_cycle_is_closed() {
    let folder = folder();
    let open = made(&folder, "convert character.glb --clip Walk --range 0f..29f");
    let closed = made(&folder, "convert character.glb --clip Walk --range 0f..29f --loop");
    assert!(seam(&open).0 > 0.03 && seam(&closed).0 < 1e-4, "{:?} and {:?}", seam(&open), seam(&closed));
}

#[test]
fn root_motion_comes_from_the_hips_or_from_the_feet() {
    let folder = folder();
    let rooted = made(&folder, "convert stroll.glb --root-motion=ground");
    let (root, hips) = (track(&rooted, "ground"), track(&rooted, "hips"));
    assert!(apart(&track(&rooted, "foot_l"), &track(&STROLL.0, "foot_l")) < 1e-4);
    assert!(root.iter().zip(hips).all(|(root, hips)| root.y.abs() < 1e-5 && root.distance(hips.with_y(0.0)) < 0.1));

    // This cycle was baked at 1.2 m/s.
    let walk = made(&folder, "convert character.glb --clip Walk --root-motion");
    let root = track(&walk, "root");
    assert!((root[root.len() - 1] / walk.clips[0].duration).distance(DVec3::Z * 1.2) < 0.05, "{root:?}");
    folder.stride("convert stroll.glb -o out.glb --root-motion=head").exits(2).says("not above the body");
}

#[test]
fn a_clip_block_has_the_same_edits() {
    let (folder, studio) = (folder(), Studio::new());
    studio.write("stroll.glb", folder.read("stroll.glb"));
    let text = r#"rig r { from: "stroll.glb", clip lap { range: 1s..5s, mirror: true, find_loop: true, in_place: true } }
        actor a { rig: r, play { clip: lap, fade: 0s, plant: false } }"#;
    folder.stride("convert stroll.glb -o out.glb --range 1s..5s --mirror --find-loop --in-place").exits(0);
    let off = apart(&track(&studio.bake(text), "foot_l")[..30], &track(&load(&folder, "out.glb"), "foot_l")[..30]);
    assert!(off < 0.03, "{off} m");
}
