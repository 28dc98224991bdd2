//! `slither` and `swim`.

use glam::Vec3Swizzles;

use super::*;
use crate::geometry::{assert_near, ground};

/// One body, as chains that hang from its front, its back and its middle, with the names of its two ends.
const HANGINGS: [(&str, [&str; 2]); 3] = [
    ("chain c { through: [(0, 3cm, 80cm - i * 10cm) for i in 0..17], thickness: 6cm }", ["c_1", "c_tip"]),
    ("chain c { through: [(0, 3cm, -80cm + i * 10cm) for i in 0..17], thickness: 6cm }", ["c_tip", "c_1"]),
    (
        "chain c { through: [(0, 3cm, i * 10cm) for i in 0..9], thickness: 6cm }
         chain d { parent: c_1, through: [(0, 3cm, -i * 10cm) for i in 0..9], thickness: 6cm }",
        ["c_tip", "d_tip"],
    ),
];

#[test]
fn a_snakes_tail_passes_where_its_head_did_however_it_is_rigged() {
    for (chains, [head, tail]) in HANGINGS {
        let scene = bake(&format!(
            "scene {{ duration: 8s }}
            ground {{ hills {{ height: 30cm, wavelength: 3m }} }}
            path way {{ through: [(0, 0), (0, 2), (2, 2)]m, corners: 40cm }}
            rig r {{ {chains} }}
            actor a {{ rig: r, follow: way, speed: 0.6m/s, ease: 1s, slither {{ wavelength: 70cm, width: 20cm }} }}"
        ));
        let (head, tail, ground) = (track(&scene, head), track(&scene, tail), ground(&scene));
        for at in &tail[140..] {
            assert!(head.iter().any(|passed| passed.distance(*at) < 0.02), "{chains}: {at}");
            assert_near(at.y - ground.nearest(*at).unwrap().height, 0.03, 0.008);
        }
        assert_near(range(head[..55].iter().map(|at| at.x)), 0.2, 0.02);
    }
}

#[test]
fn a_fishs_tail_sweeps_wider_than_its_head_and_faster_with_its_speed() {
    for (chains, [head, tail]) in HANGINGS {
        let beats = |speed: f64| {
            let swim = "swim { wavelength: 1.6m, width: 30cm }";
            let scene = bake(&format!(
                "scene {{ duration: 8s }}\nrig r {{ {chains} }}\nactor a {{ rig: r, at: (0, 2, 0)m, speed: {speed}m/s, {swim} }}"
            ));
            let [head, tail] = [head, tail].map(|name| track(&scene, name).iter().map(|at| at.x).collect::<Vec<_>>());
            (range(head), range(tail.clone()), tail.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count())
        };
        let (still, slow, fast) = (beats(0.0), beats(1.5), beats(3.0));
        assert_near(fast.1, 0.3, 0.04);
        assert!(fast.0 < 0.08 && (0.05..0.12).contains(&still.1), "{chains}: {fast:?}, {still:?}");
        assert!(fast.2.abs_diff(2 * slow.2) <= 2 && slow.2 > 2 * still.2, "{still:?}, {slow:?}, {fast:?}");
    }
}

#[test]
fn a_tail_with_flukes_beats_up_and_down() {
    let flukes = "bone flukes { parent: c_16, at: (0, 3, -80)cm, shape: box((50, 2, 15)cm) }";
    let rig = format!("rig r {{ {}, {flukes} }}", HANGINGS[0].0);
    let tail = track(&bake(&format!("{rig}\nactor a {{ rig: r, at: (0, 2, 0)m, speed: 2m/s, swim {{}} }}")), "c_tip");
    assert!(range(tail.iter().map(|at| at.y)) > 0.15 && range(tail.iter().map(|at| at.x)) < 1e-5);
}

#[test]
fn a_fish_pitches_up_a_climb_and_banks_into_a_turn() {
    let swim = |path: &str| {
        bake(&format!(
            "use \"fish.stride\"\npath way {{ {path} }}\nactor a {{ rig: fish, follow: way, speed: 2m/s, swim {{ width: 0m }} }}"
        ))
    };
    assert_near(joint(&swim("through: [(0, 1, 0), (0, 4, 4)]m"), "head", 1.0).y_axis.y, 0.6, 1e-3);
    let fin = joint(&swim("circle { center: (0, 2, 0)m, radius: 2m }"), "dorsal", 1.0);
    assert!(fin.y_axis.xz().dot(fin.translation.xz().normalize()) < -0.25);
}

#[test]
fn a_body_that_cannot_carry_a_wave_says_why() {
    assert!(messages("rig r { ball {} }\nactor a { rig: r, slither {} }").contains("needs a chain of bones"));
    let short = format!("rig r {{ {} }}\nactor a {{ rig: r, swim {{ wavelength: 1mm }} }}", HANGINGS[0].0);
    assert!(messages(&short).contains("too short for bones of 0.100m"));
}
