use std::sync::Arc;

use stride_scene::{Clip, Property};

use super::{ARM, DOT, assert_at, complaints, node, world};
use crate::harness::{Studio, bake};

#[test]
fn actors_of_one_rig_share_its_mesh_and_binds() {
    let scene = bake(&format!("{DOT}actor a {{ rig: dot }}\nactor b {{ rig: dot, prefix: \"b_\", at: (3, 0)m }}"));
    assert_eq!((scene.meshes.len(), scene.skins.len()), (1, 2));
    assert!(Arc::ptr_eq(&scene.skins[0].inverse_binds, &scene.skins[1].inverse_binds));
    assert_at(&scene, "body", 0.0, [0.0, 1.0, 0.0]);
    assert_at(&scene, "b_body", 0.0, [3.0, 1.0, 0.0]);
}

#[test]
fn scenes_share_a_skeleton_and_each_keys_all_that_any_moves() {
    let scene = bake(&format!(
        "rig r {{ {ARM} }}
        scene wave {{ duration: 2s, actor a {{ rig: r, animate arm {{ turn: (0, 0, 40)deg }} }} }}
        scene hop {{ actor a {{ rig: r, animate chest {{ move: linear(0s -> (0, 0, 0)m, 1s -> (0, 1, 0)m) }} }} }}"
    ));
    let keyed = |clip: &Clip| clip.tracks.iter().map(|track| (track.node, track.property)).collect::<Vec<_>>();
    let expected = [("a", Property::Translation), ("chest", Property::Translation), ("arm", Property::Rotation)];
    assert_eq!(
        scene.clips.iter().map(|clip| (&*clip.name, clip.duration)).collect::<Vec<_>>(),
        [("wave", 2.0), ("hop", 1.0)]
    );
    for clip in &scene.clips {
        assert_eq!(keyed(clip), expected.map(|(name, property)| (node(&scene, name), property)));
    }
    assert_at(&scene, "chest", 1.0, [0.0, 1.0, 0.0]);
}

#[test]
fn a_scene_keys_its_own_actors_even_when_they_are_still_and_no_others() {
    let scene = bake(&format!(
        "rig r {{ {ARM} }}
        scene wave {{ actor a {{ rig: r, animate arm {{ turn: (0, 0, 40)deg }} }} }}
        scene rest {{ actor a {{ rig: r }} }}
        scene other {{ actor b {{ rig: r, prefix: \"b_\", speed: 1m/s }} }}"
    ));
    let keyed = |clip: usize| scene.clips[clip].tracks.iter().map(|track| &*scene[track.node].name).collect::<Vec<_>>();
    assert_eq!([keyed(0), keyed(1), keyed(2)], [vec!["a", "arm"], vec!["a", "arm"], vec!["b"]]);
}

#[test]
fn a_root_bone_carries_the_travel_and_nothing_is_left_behind() {
    let text = |root: &str| {
        format!(
            "path p {{ circle {{ radius: 3m }} }}
            rig r {{ {ARM} bone loose {{ at: (0, 0, 1)m }} }}
            actor a {{ rig: r, follow: p, {root} }}"
        )
    };
    let (plain, rooted) = (bake(&text("")), bake(&text("root: chest")));
    assert_at(&rooted, "a", 4.0, [0.0; 3]);
    for name in ["chest", "hand", "loose"] {
        assert!(world(&plain, name, 4.0).abs_diff_eq(world(&rooted, name, 4.0), 1e-5), "{name}");
    }
}

#[test]
fn in_place_notes_the_travel_that_it_takes_out() {
    let scene = bake(&format!("{DOT}actor a {{ rig: dot, at: (1, 0)m, speed: 2m/s, facing: 1rad, in_place: true }}"));
    assert_eq!(world(&scene, "a", 1.0), glam::DAffine3::IDENTITY);
    assert_eq!(scene.clips[0].notes().travel[0].frames[30], [1.0, 0.0, 2.0, 1.0]);
}

#[test]
fn a_ground_that_is_not_exported_leaves_only_what_is_near_in_the_notes() {
    let ground = "ground { size: (60, 60)m, export: false, hills { height: 1m, wavelength: 8m } }";
    let scene = bake(&format!("{DOT}{ground}\nactor a {{ rig: dot, speed: 2m/s }}"));
    assert_eq!((scene.find_node("ground"), scene.meshes.len()), (None, 1));
    let triangles = scene.clips[0].notes().ground;
    assert!(triangles.as_flattened().iter().all(|[x, _, z]| x.abs() < 2.0 && (-2.0..4.0).contains(z)));
    let place = world(&scene, "a", 1.0).translation;
    let noted = stride_scene::Ground::new(triangles.into_iter().map(|corners| corners.map(Into::into)));
    assert!((noted.nearest(place).unwrap().height - place.y).abs() < 1e-4);
}

#[test]
fn one_run_reports_the_errors_of_paths_rigs_and_actors() {
    let text = format!(
        "{DOT}path still {{ through: [(1, 1), (1, 1)]m }}
        rig unused {{ bone a {{ parent: b, at: (0, 0, 0)m }}, bone b {{ parent: a, at: (0, 1, 0)m }} }}
        rig other {{ {ARM} }}
        scene one {{ actor a {{ rig: dot, follow: still, root: pelvis }} }}
        scene two {{ actor a {{ rig: other, play {{ clip: jump, at: 0s }} }} }}"
    );
    let expected = [
        "path 'still' has no length",
        "'b' is its own ancestor",
        "unknown bone 'pelvis'",
        "actor 'a' has a different rig in an earlier scene",
        "unknown clip 'jump'",
    ];
    assert_eq!(complaints(&Studio::new(), &text), expected);
}
