//! `go`, `turn` and `wait`.

use super::*;
use crate::geometry::assert_near;

const CAR: &str = "rig: car, mirror { wheel rear {}, wheel front { steer: true } }";

#[test]
fn any_body_ends_on_its_mark() {
    for body in [WALKS, "rig: biped", "rig: dog", CAR] {
        let scene = shoot(&format!(
            "actor a {{ {body}, do {{ go {{ to: (9, 9)m }}, go {{ to: (9, -3)m, speed: 1.3m/s }} }} }}"
        ));
        assert_at(at(&scene, "a", 0.0), [0.0; 3], 1e-6);
        assert_at(at(&scene, "a", starts(&scene)[1]), [9.0, 0.0, 9.0], 0.05);
        assert_at(at(&scene, "a", end(&scene)), [9.0, 0.0, -3.0], 1e-4);
    }
}

#[test]
fn one_go_runs_on_into_the_next_and_a_wait_stops_it() {
    let speed_between = |between: &str| {
        let scene = shoot(&format!(
            "actor a {{ {WALKS}, do {{ go {{ to: (0, 3)m, speed: 1m/s }}, {between} go {{ to: (1, 6)m, speed: 1m/s }} }} }}"
        ));
        let time = starts(&scene)[1];
        at(&scene, "a", time).distance(at(&scene, "a", time + 0.1)) / 0.1
    };
    assert_near(speed_between(""), 1.0, 0.02);
    assert_near(speed_between("look {},"), 1.0, 0.02);
    assert_near(speed_between("wait { time: 1s },"), 0.0, 1e-6);
}

#[test]
fn it_turns_on_the_spot_by_an_angle_toward_a_thing_and_before_going_back() {
    let steps = "turn { by: 90deg }, turn { to: post }, go { to: (0, 4)m }";
    let scene = shoot(&format!(
        "let here = (0, 1)m\nprop post {{ shape: sphere(10cm), at: (-2, -1)m }}\nactor a {{ {WALKS}, at: here, do {{ {steps}, turn {{ to: here }} }} }}"
    ));
    let starts = starts(&scene);
    assert_near(heading(&scene, "a", starts[1]), 90.0, 0.01);
    assert_near(heading(&scene, "a", starts[2]), -135.0, 0.01);
    assert_at(at(&scene, "a", starts[2] + 1.0), [0.0, 0.0, 1.0], 1e-6);
    assert_near(heading(&scene, "a", end(&scene)).abs(), 180.0, 0.01);
}

#[test]
fn until_is_kept_and_being_late_is_a_warning() {
    let text = |until: &str| {
        format!("actor a {{ {WALKS}, do {{ go {{ to: (0, 3)m }}, wait {{ until: {until} }}, turn {{ by: 45deg }} }} }}")
    };
    assert_near(starts(&shoot(&text("7s")))[2], 7.0, 1e-6);
    assert_eq!(try_shoot(&Studio::with_examples(), &text("1s")).unwrap().1, ["late"]);
}

#[test]
fn a_route_goes_round_a_prop_and_up_by_the_foot_of_the_stairs() {
    let world = "ground { stairs { at: (3, 4)m, toward: (-1, 0), count: 6, rise: 17cm, run: 30cm, width: 2m } }
        prop wall { shape: box((6, 2, 0.1)m), at: (-1, 1.5)m }";
    let scene = shoot(&format!("{world}\nactor a {{ {WALKS}, do {{ go {{ to: (0, 4)m }} }} }}"));
    assert_at(at(&scene, "a", end(&scene)), [0.0, 1.02, 4.0], 1e-3);
    let way = track(&scene, "a");
    assert!(way.iter().filter(|at| (at.z - 1.5).abs() < 0.1).all(|at| at.x > 2.2));
    assert!(way.iter().any(|at| at.x > 2.6 && at.z > 2.9));
}

#[test]
fn it_meets_another_where_that_one_will_be() {
    let scene = shoot(&format!(
        "path lane {{ through: [(-3, 5), (1, 5)]m }}\nactor b {{ {WALKS}, follow: lane, ease: 0.5s }}
        actor a {{ {WALKS}, prefix: a, do {{ go {{ to: b }} }} }}"
    ));
    let apart = at(&scene, "a", end(&scene)).distance(DVec3::new(1.0, 0.0, 5.0));
    assert!((0.6..1.0).contains(&apart), "{apart}");
}

#[test]
fn along_joins_a_path_and_keeps_to_it() {
    let scene = shoot(&format!(
        "path ring {{ circle {{ center: (0, 4)m, radius: 2m }} }}\nactor a {{ {WALKS}, do {{ go {{ along: ring }} }} }}"
    ));
    assert_at(at(&scene, "a", end(&scene)), [2.0, 0.0, 4.0], 1e-3);
    let way = track(&scene, "a");
    assert!(way[way.len() / 2..].iter().all(|at| (at.distance(DVec3::Z * 4.0) - 2.0).abs() < 1e-3));
}

#[test]
fn a_step_that_cannot_be_taken_says_why() {
    let pen = "for i in 0..4 { prop \"side{i}\" { shape: box((3, 2, 0.1)m), facing: i * 90deg, at: (1.5m * sin(i * 90deg), 1.5m * cos(i * 90deg)) } }";
    let errors = [
        format!("{pen}\nactor a {{ {WALKS}, do {{ go {{ to: (0, 5)m }} }} }}"),
        format!("actor a {{ {CAR}, do {{ turn {{ by: 90deg }}, jump {{}} }} }}"),
        "prop cup { shape: sphere(5cm) }\nactor a { rig: dog, do { grab { prop: cup }, look { at: cop } } }".into(),
        format!("actor a {{ {WALKS}, do {{ drop {{}}, wait {{ time: 1000000s }} }} }}"),
        format!("actor a {{ {WALKS}, speed: 1m/s, do {{ play {{ clip: run, at: 1s }} }} }}"),
    ];
    insta::assert_snapshot!(errors.map(|text| error(&text)).join("\n"));
}
