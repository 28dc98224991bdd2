//! A biped's spine and arms, found from their shape.

use glam::{DAffine3, DQuat, DVec3};
use stride_anatomy::Skeleton;
use stride_motion::legs::Limb;
use stride_motion::posed::Posed;
use stride_scene::{NodeId, Scene};

/// A collar bone begins within this many half widths of the hips from the middle.
const COLLAR: f64 = 1.1;
/// An elbow is about this share of the way from the shoulder to the fingertips.
const ELBOW: f64 = 0.42;
/// Anything shorter, in leg lengths, is no arm.
const SHORTEST_ARM: f64 = 0.3;

/// All that is above a biped's legs.
pub(super) struct Trunk {
    /// From the first joint that turns without the legs, up to the one that carries the arms.
    pub(super) spine: Vec<NodeId>,
    pub(super) neck: Option<NodeId>,
    /// Both or neither, the left first.
    pub(super) arms: Vec<Arm>,
}

pub(super) struct Arm {
    pub(super) shoulder: NodeId,
    pub(super) elbow: NodeId,
    /// The next joint below the elbow.
    pub(super) wrist: NodeId,
}

impl Trunk {
    /// The arms are the two chains that reach farthest to the sides. `world` is a standing pose that faces +Z.
    pub(super) fn find(scene: &Scene, skeleton: &Skeleton, limbs: &[Limb], world: &[DAffine3]) -> Option<Self> {
        let at = |node: NodeId| world[node.index()].translation;
        let hips = [limbs[0].leg.hip(), limbs[1].leg.hip()];
        let (middle, half_width) = (at(hips[0]).midpoint(at(hips[1])), (at(hips[0]).x - at(hips[1]).x).abs() / 2.0);
        let in_legs = scene.below(&[hips[0], hips[1], limbs[0].leg.foot, limbs[1].leg.foot]);
        let moves_legs = |node: NodeId| hips.iter().any(|&hip| scene.ancestors(hip).any(|ancestor| ancestor == node));
        let upper = |node: &NodeId| !in_legs[node.index()] && !moves_legs(*node);
        // Each run of joints from the pelvis outward, ending on flesh or on the tip after it.
        let line = |end: NodeId| {
            let mut line: Vec<NodeId> = [end].into_iter().chain(scene.ancestors(end)).take_while(upper).collect();
            line.reverse();
            line
        };
        let has_flesh = |node: NodeId| skeleton.flesh_of(node).is_some();
        let ends = || {
            skeleton
                .nodes()
                .iter()
                .copied()
                .filter(upper)
                .filter(|&id| has_flesh(id) || scene[id].parent.is_some_and(has_flesh))
        };
        let length = |line: &[NodeId]| line.windows(2).map(|pair| at(pair[0]).distance(at(pair[1]))).sum::<f64>();
        let hand = |side: f64| {
            let lines = ends().filter(|&end| side * (at(end).x - middle.x) > half_width).map(line);
            lines.max_by(|a, b| length(a).total_cmp(&length(b)))
        };
        let head = line(ends().max_by(|&a, &b| at(a).y.total_cmp(&at(b).y))?);

        let arm = |line: &[NodeId]| {
            let has_collar = line.len() > 3
                && (at(line[0]).x - middle.x).abs() < COLLAR * half_width
                && length(&line[..2]) < length(&line[1..3]);
            let line = line.get(usize::from(has_collar)..).filter(|line| line.len() >= 3)?;
            let off_middle = |joint: &usize| (length(&line[..=*joint]) - ELBOW * length(line)).abs();
            let elbow = (1..line.len() - 1).min_by(|a, b| off_middle(a).total_cmp(&off_middle(b)))?;
            (length(line) > SHORTEST_ARM * limbs[0].leg.length).then(|| Arm {
                shoulder: line[0],
                elbow: line[elbow],
                wrist: line[elbow + 1],
            })
        };
        let armed = hand(1.0).zip(hand(-1.0)).and_then(|(left, right)| {
            let shared = left.iter().zip(&right).take_while(|(a, b)| a == b).count();
            Some((left[..shared].to_vec(), vec![arm(&left[shared..])?, arm(&right[shared..])?]))
        });
        let (spine, arms) = armed.unwrap_or_else(|| (head[..1].to_vec(), Vec::new()));
        let on_arm = |node: &NodeId| arms.iter().any(|arm| arm.shoulder == *node);
        let neck = head.get(spine.len()).copied().filter(|neck| head.starts_with(&spine) && !on_arm(neck));
        Some(Self { spine, neck, arms })
    }

    /// Turns the chest against the pelvis, spread along the spine.
    pub(super) fn twist(&self, posed: &mut Posed, angle: f64) {
        let turn = DQuat::from_rotation_y(angle / self.spine.len().max(1) as f64);
        self.spine.iter().for_each(|&joint| posed.turn(joint, turn));
    }

    /// The line from the right shoulder to the left.
    pub(super) fn shoulders(&self, world: &[DAffine3]) -> Option<DVec3> {
        let [left, right] = &self.arms[..] else { return None };
        Some(world[left.shoulder.index()].translation - world[right.shoulder.index()].translation)
    }
}
