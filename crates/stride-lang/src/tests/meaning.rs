//! Blocks, scopes, mirrors and scenes.

use glam::DVec3;
use stride_solver::spec::{ClipSource, Gait, Moment, Name, Pace, Part, PathShape, Place, Rig, SquashBy, StrideSource};

use super::{RIG, actor, spec};

/// Each part's name, parent and first x.
fn parts(rig: &Rig) -> Vec<String> {
    let line = |name: &Name, parent: &Option<Name>, at: DVec3| {
        format!("{} {} {}", name.text, parent.as_ref().map_or("-", |parent| &parent.text), at.x)
    };
    let part = |part: &Part| match part {
        Part::Bone(bone) => line(&bone.name, &bone.parent, bone.at),
        Part::Chain(chain) => line(&chain.name, &chain.parent, chain.through[0]),
    };
    rig.parts.iter().map(part).collect()
}

#[test]
fn what_is_left_out_has_its_default() {
    let shot = spec(RIG).shots.remove(0);
    assert_eq!(
        (shot.name.text.as_str(), shot.fps, shot.duration, shot.looping, shot.gravity),
        ("main", 30.0, None, false, 9.81)
    );
    let bounce = actor("bounce { height: 1m }").bounce.unwrap();
    assert_eq!(
        (bounce.restitution, bounce.squash, bounce.stretch, bounce.contact, bounce.roll),
        (0.7, 0.6, 1.3, 2.0 / 30.0, None)
    );
    let actor = actor("cycle { stride_bone: b }, wheel b {}, play { clip: c }");
    assert!(matches!(actor.cycles[0].stride, StrideSource::Bone(_, DVec3::Y)) && actor.cycles[0].plant);
    assert_eq!((actor.wheels[0].axle, actor.wheels[0].steer, actor.plays[0].fade), (DVec3::X, false, 0.2));
}

#[test]
fn no_word_is_reserved_and_each_kind_has_its_own_names() {
    let spec = spec(
        "actor for { follow: floor, rig: for, let let = 2m, let use = let, side: use }
         rig for { bone mirror {}, bone 足 { parent: mirror }, forward: -x }
         path for { circle { radius: 1m } }
         path floor { through: [(0, 0), (1,5)]m }",
    );
    assert!(matches!(spec.shots[0].actors[0].place, Place::Path(1)));
    assert_eq!(
        (parts(&spec.rigs[0]), spec.rigs[0].forward),
        (vec!["mirror - 0".into(), "足 mirror 0".into()], Some(DVec3::NEG_X))
    );
    assert!(
        matches!(&spec.paths[1].shape, PathShape::Through { points, grounded: true, .. } if points[1] == DVec3::new(1.0, 0.0, 5.0))
    );
}

#[test]
fn a_bare_word_is_itself_where_a_name_is_wanted() {
    let step = actor("let trot = \"pace\", let leg = \"x\"\nstep { gait: trot, phases: [leg -> 0, \"{leg}\" -> 50]% }")
        .step
        .unwrap();
    let phases: Vec<_> = step.phases.iter().map(|(leg, share)| (leg.text.as_str(), *share)).collect();
    assert_eq!((step.gait, phases), (Gait::Trot, vec![("leg", 0.0), ("x", 0.5)]));
    assert_eq!(actor("let trot = \"pace\"\nstep { gait: \"{trot}\" }").step.unwrap().gait, Gait::Pace);
}

#[test]
fn a_let_is_seen_in_the_rest_of_its_block() {
    let spec = spec(
        "let x = 1m
         rig r {
           bone a { at: (x, 0, 0) }
           for i in 1..3 { let x = x + i * 1m, bone \"b{i}\" { at: (x, 0, 0) } }
           for i in 0..0 { bone never {} }
           for name in [\"c\"] { bone \"{name}\" { at: (x, 0, 0) } }
         }",
    );
    assert_eq!(parts(&spec.rigs[0]), ["a - 1", "b1 - 2", "b2 - 3", "c - 1"]);
}

#[test]
fn a_mirror_makes_twins() {
    let spec = spec(
        "rig r {
           bone body {}
           mirror {
             bone paw { parent: front_tip, at: (3, 0, 0)m }
             leg front { parent: blade, through: [(2, 1, 0), (2, 0, 0)]m, stretch: 115% }
             bone blade { parent: body, at: (1, 1, 0)m }
             leg hind { hip: thigh, foot: foot }
           }
           mirror { bone claw { parent: paw } }
         }",
    );
    let rig = &spec.rigs[0];
    let expected = "body - 0, paw_l front_l_tip 3, front_l blade_l 2, blade_l body 1, \
        paw_r front_r_tip -3, front_r blade_r -2, blade_r body -1, claw_l paw_l 0, claw_r paw_r 0";
    assert_eq!(parts(rig).join(", "), expected);
    assert!(matches!(&rig.parts[2], Part::Chain(leg) if leg.is_leg && leg.stretch == Some((1.15, SquashBy::Scale))));
    assert_eq!(
        [&rig.legs[1].name, &rig.legs[1].hip, &rig.legs[1].foot].map(|name| &name.text),
        ["hind_r", "thigh_r", "foot_r"]
    );
}

#[test]
fn a_mirror_reflects_motion() {
    let actor = actor("mirror { animate arm { move: (1, 2, 3)m, turn: (1, 2, 3)rad, scale: 2 }, wheel hub {} }");
    let right = &actor.animate[1];
    let values =
        [&right.translation, &right.turn, &right.scale].map(|curve| curve.as_ref().unwrap().keys[0].1.to_array());
    assert_eq!(values, [[-1.0, 2.0, 3.0], [1.0, -2.0, -3.0], [2.0; 3]]);
    assert_eq!(
        [&actor.animate[0].bone.text, &right.bone.text, &actor.wheels[1].bone.text],
        ["arm_l", "arm_r", "hub_r"]
    );
}

#[test]
fn frames_are_counted_at_each_scenes_own_rate() {
    let spec = spec(
        "let beat = 10f
         rig r { bone b {}, clip keyed { length: beat }, clip part { range: beat..1s + 2 * beat } }
         actor shared { rig: r, speed: 1m / beat }
         scene fast { duration: beat, fps: 50, actor own { rig: r, side: linear(30f -> 0m, 1s -> 1m) } }
         scene slow { fps: 10, duration: beat }
         scene again { fps: 50 }",
    );
    let shots = spec.shots.iter().map(|shot| {
        let Some(Pace::Speed(speed)) = &shot.actors[0].pace else { panic!() };
        (shot.name.text.as_str(), shot.duration, shot.actors.len(), speed.keys[0].1)
    });
    assert_eq!(
        shots.collect::<Vec<_>>(),
        [("fast", Some(0.2), 2, 5.0), ("slow", Some(1.0), 1, 1.0), ("again", None, 1, 5.0)]
    );
    assert!(matches!(spec.rigs[0].clips[0].source, ClipSource::Keyed { length: Some(0.2), .. }));
    let ClipSource::Take { range: Some(range), .. } = &spec.rigs[0].clips[1].source else { panic!() };
    assert_eq!((range.start, range.end.frames), (Moment { seconds: 0.0, frames: 10.0 }, 20.0));
    assert!((range.end.seconds - 1.0).abs() < 1e-12);
}

#[test]
fn colours_are_six_digits_or_three() {
    let spec = spec("rig r { ball { color: \"#CC4433\" }, bone b { color: \"#c43\" } }");
    let Part::Bone(bone) = &spec.rigs[0].parts[0] else { panic!() };
    assert_eq!([spec.rigs[0].ball.as_ref().unwrap().color, bone.color], [Some([0xcc, 0x44, 0x33]); 2]);
}
