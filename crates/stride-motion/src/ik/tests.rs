use stride_scene::{Node, Pose, Scene, Transform};

use super::*;
use crate::posed::matrices;

const KNEE: Folding = Folding { axis: DVec3::X, either_way: false, telling: 0.3 };

/// Where the joints end up, when those through some points reach for a target from below a parent of this scale.
fn reached(points: &[[f64; 3]], scale: DVec3, target: DVec3) -> Vec<DVec3> {
    let mut scene = Scene::default();
    let mut parent = scene.add_node(Node::new("top", None, Transform { scale, ..Transform::IDENTITY }));
    let (mut joints, mut above) = (Vec::new(), DVec3::ZERO);
    for point in points.iter().copied().map(DVec3::from) {
        let rest = Transform::from_translation((point - above) / scale);
        parent = scene.add_node(Node::new("", Some(parent), rest));
        joints.push(parent);
        above = point;
    }
    let mut pose = Pose::rest(&scene);
    let chain = IkChain::new(joints[..joints.len() - 1].to_vec(), Tip::Joint(parent), &[pose.world(&scene)], KNEE);
    let (nodes, mut world): (Vec<_>, _) = (scene.node_ids().collect(), matrices(&scene));
    chain.reach(&mut Posed::new(&scene, &mut pose, &mut world, &nodes), target, |_, _| DQuat::IDENTITY);
    joints.iter().map(|&joint| pose.world_of(&scene, joint).translation).collect()
}

#[test]
fn a_chain_of_any_length_reaches_and_keeps_its_bones() {
    let target = DVec3::new(0.2, -0.5, 0.3);
    for bones in 2..=9_u8 {
        let zigzag =
            |joint: u8| [0.0, -f64::from(joint) / f64::from(bones), 0.3 * f64::from(joint % 2) / f64::from(bones)];
        let points: Vec<_> = (0..=bones).map(zigzag).collect();
        let joints = reached(&points, DVec3::ONE, target);
        assert!(joints[joints.len() - 1].abs_diff_eq(target, 1e-7), "{bones} bones");
        for ([a, b], [from, to]) in joints.array_windows().zip(points.array_windows()) {
            assert!((a.distance(*b) - DVec3::from(*from).distance(DVec3::from(*to))).abs() < 1e-9);
        }
    }
}

#[test]
fn a_straight_leg_puts_its_knee_forward_below_any_parent() {
    for scale in [DVec3::ONE, DVec3::splat(0.01), DVec3::new(-1.0, 1.0, 1.0)] {
        let joints = reached(&[[0.0; 3], [0.0, -0.5, 0.0], [0.0, -1.0, 0.0]], scale, DVec3::NEG_Y * 0.8);
        assert!(joints[1].abs_diff_eq(DVec3::new(0.0, -0.4, 0.3), 1e-9), "{scale}: {}", joints[1]);
    }
}

#[test]
fn twist_bones_stay_straight() {
    let points = [[0.0; 3], [0.0, -0.2, 0.05], [0.0, -0.4, 0.1], [0.0, -0.6, 0.05], [0.0, -0.8, 0.0]];
    let joints = reached(&points, DVec3::ONE, DVec3::NEG_Y * 0.5);
    assert!(joints[1].abs_diff_eq(joints[0].midpoint(joints[2]), 1e-9));
    assert!(joints[3].abs_diff_eq(joints[2].midpoint(DVec3::NEG_Y * 0.5), 1e-7));
}

#[test]
fn one_bone_and_a_target_out_of_reach_only_aim() {
    let far = DVec3::new(3.0, 0.0, 4.0);
    assert!(reached(&[[0.0; 3], [0.0, -1.0, 0.0]], DVec3::ONE, far)[1].abs_diff_eq(far / 5.0, 1e-9));
    let bent = [[0.0; 3], [0.0, -0.3, 0.4], [0.0, -0.6, 0.0]];
    assert!(reached(&bent, DVec3::ONE, far)[2].abs_diff_eq(far / 5.0, 1e-7));
}

#[test]
fn a_target_on_the_root_or_straight_behind_and_bones_of_no_length_give_no_nan() {
    let (leg, empty) = ([[0.0; 3], [0.0, -0.5, 0.1], [0.0, -1.0, 0.0]], [[0.0; 3]; 3]);
    for (points, target) in [(leg, DVec3::ZERO), (leg, DVec3::Y), (empty, DVec3::X), (empty, DVec3::ZERO)] {
        assert!(reached(&points, DVec3::ONE, target).iter().all(|joint| joint.is_finite()), "{target}");
    }
}
