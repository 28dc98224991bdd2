//! The files of `fixtures/`: one motion in each format, and what the first release stored.

use std::collections::BTreeSet;

use glam::DVec3;
use stride_review::snapshot::Snapshot;
use stride_scene::Pose;

use crate::harness::{Studio, repository, without_notes};

/// A studio that holds a folder of fixtures, and their names in order.
fn studio_with(folder: &str) -> (Studio, Vec<String>) {
    let (studio, mut names) = (Studio::new(), Vec::new());
    for entry in std::fs::read_dir(repository(&format!("fixtures/{folder}"))).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        studio.write(&name, std::fs::read(entry.path()).unwrap());
        names.push(name);
    }
    names.sort();
    (studio, names)
}

#[test]
fn the_hinge_moves_alike_in_every_format() {
    let (studio, names) = studio_with("formats");
    let hinges: Vec<&String> = names.iter().filter(|name| name.starts_with("hinge.")).collect();
    for format in studio.host.formats.iter().map(|format| format.info()) {
        let is_its = |name: &&String| format.extensions.iter().any(|ending| name.ends_with(&format!(".{ending}")));
        assert!(hinges.iter().any(is_its), "fixtures/formats has no hinge in {}", format.name);
    }
    let lean = 0.5 * std::f64::consts::FRAC_1_SQRT_2;
    for name in hinges {
        let scene = studio.load(name);
        for (time, place) in [(0.0, [0.0, 1.5, 0.0]), (0.5, [-lean, 1.0 + lean, 1.0]), (1.0, [-0.5, 1.0, 2.0])] {
            let tip = Pose::at(&scene, &scene.clips[0], time).world_of(&scene, scene.find_node("tip").unwrap());
            assert!(tip.translation.abs_diff_eq(DVec3::from(place), 1e-5), "{name} at {time} s: {}", tip.translation);
        }
    }
}

#[test]
fn every_scene_of_the_first_release_bakes_with_all_its_nodes_and_clips() {
    let (studio, names) = studio_with("released/1");
    studio.save(&without_notes(studio.load("character.stride")), "character.glb");
    // Poses may improve, so only what was there is compared.
    let items = |snapshot: &str| -> BTreeSet<String> {
        let lines = snapshot.lines().map(str::trim).filter(|line| line.starts_with("node") || line.starts_with("clip"));
        lines.map(|line| line.split_inclusive('"').take(2).collect()).collect()
    };
    let scenes: Vec<&String> = names.iter().filter(|name| name.ends_with(".stride")).collect();
    assert_eq!(scenes.len(), 35);
    for name in scenes {
        let scene = studio.load(name);
        assert!(scene.clips.iter().any(|clip| !clip.tracks.is_empty()), "nothing moves in {name}");
        if names.contains(&format!("{name}.snap")) {
            let stored = String::from_utf8(studio.read(&format!("{name}.snap"))).unwrap();
            let lost = &items(&stored) - &items(&Snapshot::of(&scene).to_string());
            assert!(lost.is_empty(), "{name} has lost {lost:?}");
        }
    }
}

#[test]
fn every_snapshot_of_the_first_release_opens_whole_and_a_models_still_agrees() {
    let (studio, names) = studio_with("released/1");
    let snapshots: Vec<&str> = names.iter().filter_map(|name| name.strip_suffix(".snap")).collect();
    assert_eq!(snapshots.len(), 20);
    for name in snapshots {
        let text = String::from_utf8(studio.read(&format!("{name}.snap"))).unwrap();
        let stored = Snapshot::parse(&text).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(stored.to_string(), text, "{name}");
        if name.starts_with("walker.") {
            assert_eq!(Snapshot::of(&studio.load(name)).mismatches(&stored), [], "{name}");
        }
    }
}
