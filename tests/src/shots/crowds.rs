//! `avoid`, and what a check says of actors that do not.

use stride_review::check::Kind;

use super::*;

/// Balls that all start on a ring, and are to cross it through its middle at the same time.
fn ring(count: usize, avoid: &str) -> String {
    format!(
        "rig pea {{ ball {{ radius: 25cm }} }}
        for i in 0..{count} {{
          let way = (sin(i * 1turn / {count}), cos(i * 1turn / {count}))
          path \"p{{i}}\" {{ through: [4m * way, -4m * way] }}
          actor \"a{{i}}\" {{ rig: pea, follow: \"p{{i}}\", ease: 1s, {avoid} }}
        }}"
    )
}

#[test]
fn even_a_perfect_tie_is_broken_with_no_touch_and_no_dithering() {
    for count in [2, 4, 9] {
        let scene = shoot(&ring(count, "avoid: 30cm"));
        let ways: Vec<Vec<DVec3>> = (0..count).map(|index| track(&scene, &format!("a{index}"))).collect();
        for (index, way) in ways.iter().enumerate() {
            assert_at(way[way.len() - 1], (-way[0]).into(), 0.02);
            assert!(
                way.array_windows().all(|[a, b, c]| (a + c - 2.0 * b).length() < 0.004),
                "a{index} of {count} jerks"
            );
            for other in &ways[..index] {
                assert!(way.iter().zip(other).all(|(a, b)| a.distance(*b) > 0.58), "a{index} of {count} touches");
            }
        }
    }
}

#[test]
fn one_that_cannot_get_through_says_so_and_stays_clear() {
    let text = "rig pea { ball { radius: 25cm } }
        path way { through: [(0, 0), (0, 2)]m }
        for i in 0..12 { actor \"post{i}\" { rig: pea, at: 1m * (sin(i * 30deg), cos(i * 30deg)) } }
        actor a { rig: pea, follow: way, avoid: 30cm }";
    let (scene, warnings) = try_shoot(&Studio::with_examples(), text).unwrap();
    assert_eq!(warnings, ["stuck"]);
    assert!(track(&scene, "a").iter().all(|at| at.length() < 0.5));
}

#[test]
fn alone_it_goes_as_it_would_without() {
    let [with, without] = ["avoid: 30cm", ""].map(|avoid| track(&shoot(&ring(1, avoid)), "a0"));
    assert!(with.len() == without.len() && with.iter().zip(without).all(|(a, b)| a.distance(b) < 1e-3));
}

#[test]
fn a_do_goes_round_one_who_stands_in_its_way_and_then_does_the_rest() {
    let steps = "go { to: (0, 6)m }, wait { until: 12s }, jump { to: (0, 7)m }";
    let scene = shoot(&format!(
        "actor b {{ {WALKS}, prefix: b, at: (0, 3)m }}\nactor a {{ {WALKS}, avoid: 30cm, do {{ {steps} }} }}"
    ));
    assert!(track(&scene, "a").iter().all(|at| at.distance(DVec3::Z * 3.0) > 0.55));
    assert!((starts(&scene)[2] - 12.0).abs() < 0.1);
    assert_at(at(&scene, "a", end(&scene)), [0.0, 0.0, 7.0], 0.01);
}

#[test]
fn passing_through_is_listed_and_is_a_fault_only_for_the_directed() {
    let check = |text: &str| {
        let scene = try_shoot(&Studio::with_examples(), text).unwrap().0;
        let check = Check::of(&scene, &scene.clips);
        let others: Vec<_> = check.collisions.iter().map(|collision| collision.other.clone()).collect();
        (others, check.faults.iter().filter(|fault| fault.finding.kind == Kind::Collision).count())
    };
    assert_eq!(check(&ring(2, "")), (vec![Some("a1".into())], 0));
    let bystander = format!("actor b {{ {WALKS}, prefix: b, at: (0, 3)m }}");
    assert_eq!(
        check(&format!("actor a {{ {WALKS}, do {{ go {{ to: (0, 6)m }} }} }}\n{bystander}")),
        (vec![Some("b".into())], 1)
    );

    let wall = "ground { stairs { at: (0, 2)m, count: 1, rise: 3m, run: 1m } }";
    assert_eq!(check(&format!("{wall}\nactor a {{ {WALKS}, do {{ go {{ to: (0, 1.5)m }} }} }}")), (vec![], 0));
    let fence =
        "ground { stairs { at: (0, 2)m, count: 1, rise: 3m, run: 1cm } }\npath way { through: [(0, 0), (0, 4)]m }";
    assert_eq!(check(&format!("{fence}\nactor a {{ {WALKS}, follow: way }}")), (vec![None], 0));
}
