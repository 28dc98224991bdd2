//! Moved footsteps, drawn paths, and a game's set of clips.

use stride_scene::{Mesh, Node, Pose, Primitive, Topology, Transform};

use super::*;
use crate::geometry::assert_near;

#[test]
fn one_footstep_moves_and_the_others_stay() {
    let places = |footstep: &str| -> Vec<(bool, DVec3)> {
        let falls = shoot(&format!("scene {{ duration: 5s }}\nactor a {{ {WALKS}, speed: 1m/s, {footstep} }}")).clips
            [0]
        .notes()
        .footfalls;
        let away = |fall: &stride_scene::notes::Footfall| (fall.start - 2.5).max(2.5 - fall.end);
        let nearest = falls.iter().filter(|fall| fall.foot == "foot_l").map(away).fold(9.0, f64::min);
        falls.iter().map(|fall| (fall.foot == "foot_l" && away(fall) == nearest, fall.place.into())).collect()
    };
    let (plain, moved) = (places(""), places("footstep { foot: foot_l, near: 2.5s, move: (0.15, -0.05)m }"));
    assert_eq!(plain.len(), moved.len());
    for (&(is_it, from), &(_, to)) in plain.iter().zip(&moved) {
        assert_at(to - from, if is_it { [0.15, 0.0, -0.05] } else { [0.0; 3] }, 1e-5);
    }
    let z = plain.iter().find(|place| place.0).unwrap().1.z;
    let put = places(&format!("footstep {{ foot: foot_l, near: 2.5s, at: (0.2, {z})m }}"));
    assert_at(put.iter().find(|place| place.0).unwrap().1, [0.2, 0.0, z], 1e-5);
}

#[test]
fn a_path_is_drawn_by_lines_by_children_or_by_a_track() {
    let (studio, mut level) = (Studio::with_examples(), Scene::default());
    let positions = vec![[0.0, 1.0, 0.0], [0.0, 1.0, 2.0], [2.0, 1.0, 4.0]];
    let primitives = vec![Primitive {
        topology: Topology::Lines,
        indices: vec![0, 1, 2, 1],
        positions: positions.clone(),
        ..Primitive::default()
    }];
    let (mesh, aside) =
        (Some(level.add_mesh(Mesh { primitives, ..Mesh::default() })), Transform::from_translation(DVec3::X));
    level.add_node(Node { mesh, ..Node::new("Lines", None, aside) });
    let marks = Some(level.add_node(Node::new("Marks", None, aside)));
    for position in positions {
        level.add_node(Node::new("", marks, Transform::from_translation(position.map(f64::from).into())));
    }
    studio.save(&level, "level.glb");
    let mover = "use \"dog.stride\"\npath p { through: [(1, 1, 0), (1, 1, 2), (3, 1, 4)]m }\nactor Mover { rig: dog, follow: p }";
    studio.save(&studio.bake(mover), "track.fbx");

    for from in ["\"level.glb\"", "\"level.glb\", node: Marks", "\"track.fbx\", node: Mover"] {
        for (free, height) in [(false, 0.0), (true, 1.0)] {
            let scene = shoot_in(
                &studio,
                &format!(
                    "path p {{ from: {from}, free: {free} }}\nrig pea {{ ball {{}} }}\nactor a {{ rig: pea, follow: p }}"
                ),
            );
            assert_at(at(&scene, "a", 0.0), [1.0, height, 0.0], 1e-4);
            assert_at(at(&scene, "a", end(&scene)), [3.0, height, 4.0], 1e-3);
            assert!(track(&scene, "a").iter().any(|at| at.distance(DVec3::new(1.0, height, 2.0)) < 0.03));
        }
    }
}

#[test]
fn each_clip_of_a_set_begins_at_the_origin_and_goes_its_own_way() {
    let scene = Studio::with_examples().load("game_set.stride");
    assert_eq!(Check::of(&scene, &scene.clips).faults, []);
    let hero = scene.find_node("hero").unwrap();
    let rates = |name: &str| {
        let clip = scene.clips.iter().find(|clip| clip.name == name).unwrap();
        let [start, end] = [0.0, clip.duration].map(|time| Pose::at(&scene, clip, time)[hero]);
        assert!(start.matrix().abs_diff_eq(glam::DAffine3::IDENTITY, 1e-6), "{name}");
        (end.translation / clip.duration, end.rotation.to_scaled_axis().y.to_degrees() / clip.duration)
    };
    assert_at(rates("strafe_right").0, [-0.6, 0.0, 0.0], 1e-5);
    assert_at(rates("uphill").0, [0.0, 0.2126, 1.0], 1e-3);
    assert_at(rates("turn_left").0, [0.0; 3], 1e-6);
    assert_near(rates("turn_left").1, 60.0, 1e-3);
    assert_near(rates("curve_right").1, -45.0, 1e-3);
    assert!(scene.find_node("ground").is_none());

    for notes in scene.clips.iter().map(|clip| clip.notes()).filter(|notes| notes.looping) {
        let mut feet: Vec<&str> =
            notes.footfalls.iter().filter(|it| it.end > it.start).map(|it| it.foot.as_str()).collect();
        feet.sort_unstable();
        assert_eq!((feet, notes.footfalls.len()), (vec!["foot_l", "foot_r"], 2));
    }
}
