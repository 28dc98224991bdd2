//! `stride clean`, on a take whose faults were put there.

use glam::{DQuat, DVec3, Quat};
use stride_scene::{Property, Scene, SplitMix};

use super::{STROLL, apart, folder, footing, made, save, track};

const SHOE: DVec3 = DVec3::new(0.1, 0.07, 0.24);

/// The stroll with jitter of a degree, a spike in one arm, and hips that wander by 3 cm every way.
fn spoiled() -> Scene {
    let (mut scene, mut random) = (STROLL.0.clone(), SplitMix(1));
    let [hips, arm] = ["hips", "arm_l_1"].map(|name| scene.find_node(name).unwrap());
    for track in scene.clips[0].tracks.iter_mut().filter(|track| track.times.len() > 100 && track.node >= hips) {
        match track.property {
            Property::Rotation => {
                for (frame, key) in track.values.as_chunks_mut().0.iter_mut().enumerate() {
                    let noise = DVec3::from([(); 3].map(|()| 0.035 * (random.share() - 0.5)));
                    let spike = DVec3::X * f64::from(track.node == arm && frame == 50);
                    *key = (Quat::from_array(*key) * DQuat::from_scaled_axis(noise + spike).as_quat()).into();
                }
            }
            Property::Translation if track.node == hips => {
                for (key, time) in track.values.chunks_mut(3).zip(track.times.iter()) {
                    key.iter_mut().zip([2.0, 1.1, 2.7]).for_each(|(it, pace)| *it += 0.03 * libm::sinf(pace * time));
                }
            }
            _ => {}
        }
    }
    scene
}

fn jitter(places: &[DVec3]) -> f64 {
    places.array_windows().map(|[a, b, c]| (a + c - 2.0 * b).length()).sum()
}

#[test]
fn spikes_jitter_drift_and_slide_go_and_it_says_by_how_much() {
    let (folder, spoiled) = (folder(), spoiled());
    save(&folder, "spoiled.glb", &spoiled);
    let cleaned = made(&folder, "clean spoiled.glb");
    let (before, after) = (footing(&spoiled, "shoe", SHOE), footing(&cleaned, "shoe", SHOE));
    assert!(before.0 > 0.02 && after.0 < 0.15 * before.0 && after.1 < 0.015, "{before:?} and {after:?}");
    let [truth, spoiled, cleaned] = [&STROLL.0, &spoiled, &cleaned].map(|scene| {
        track(scene, "arm_l_2")
            .into_iter()
            .zip(track(scene, "hips"))
            .map(|(elbow, hips)| elbow - hips)
            .collect::<Vec<_>>()
    });
    assert!(apart(&truth, &spoiled) > 0.2 && apart(&truth, &cleaned) < 0.1, "{}", apart(&truth, &cleaned));
    assert!(jitter(&cleaned) - jitter(&truth) < 0.3 * (jitter(&spoiled) - jitter(&truth)));

    let run = folder.stride("clean spoiled.glb -o out.glb").exits(0);
    assert!(
        ["spike", "jitter of", "floor off by", "drift of", "foot slide from"].iter().all(|it| run.stdout.contains(it))
    );
    let told = &folder.stride("clean spoiled.glb -o out.glb --no-plant --json").json()["files"][0]["clips"][0];
    assert!(told["spikes"].as_u64() >= Some(1) && told["drift"] == 0.0, "{told}");
}

#[test]
fn a_clean_take_is_hardly_changed() {
    let cleaned = made(&folder(), "clean stroll.glb");
    for joint in ["hips", "arm_r_2", "foot_l"] {
        let off = apart(&track(&cleaned, joint), &track(&STROLL.0, joint));
        assert!(off < 0.04, "{joint} is {off} m off");
    }
}
