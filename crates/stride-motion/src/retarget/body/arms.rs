//! What rotations alone get wrong of arms: they pass through a stouter body, hands that met miss each other, and
//! hands that leaned on the ground slide over it. After Gleicher (1998) and Villegas and others (2021).

use std::ops::Range;

use glam::{DAffine3, DQuat, DVec2, DVec3};
use stride_anatomy::Arm;
use stride_scene::{Bounds, NodeId, Transform};

use super::Acted;
use super::girth::Girth;
use super::parts::Parts;
use crate::ik::{Folding, IkChain, Tip};
use crate::posed::{Posed, with_descendants};
use crate::puppet::Puppet;
use crate::signal::{blur, bridge, smoothstep};
use crate::take::Take;

/// Flesh gives, so only this share of an arm's thickness must be clear of the body.
const FIRM: f64 = 0.5;
/// The most that an arm is swung out, in radians, since more makes another gesture of it; and how far ahead and back
/// that is smoothed, in seconds.
const MOST_SWING: f64 = 0.36;
const SWINGING: f64 = 0.12;
/// Hands have met when they are this near, in arm lengths, and have nothing to do with each other this much farther.
const MET: f64 = 0.25;
const PARTED: f64 = 0.25;
/// A hand leaves its own path for its place on the ground over this many seconds.
const LEANING: f64 = 0.2;
/// The sine of the least bend that shows an elbow's plane.
const TELLING: f64 = 0.05;

/// Mends the target's arms through a take that stands on y = 0. `treadmill` is the velocity that the take lacks.
pub(super) fn mend(acted: &Acted, target: &Puppet, parts: &Parts, take: &mut Take, treadmill: DVec2) {
    let is_led = |arms: &&[&Arm; 2]| parts.arms_alike && parts.leader(arms[1].shoulder()).is_some();
    let arms: Vec<[&Arm; 2]> = parts.arms.iter().filter(is_led).copied().collect();
    if arms.is_empty() {
        return;
    }
    let (scene, mut worlds) = (target.scene, take.worlds(target.scene));
    let nodes: Vec<Vec<NodeId>> = arms.iter().map(|[_, arm]| with_descendants(scene, &[arm.shoulder()])).collect();
    let girths = [acted.puppet, target].map(Girth::of);
    for (&[their, our], nodes) in arms.iter().zip(&nodes) {
        let thickness = [thickness(acted.puppet, their), thickness(target, our)];
        let swing = |(theirs, ours): (&Vec<DAffine3>, &Vec<DAffine3>)| {
            let points = joints(acted.puppet, their, theirs);
            let allowed = points.map(|point| girths[0].way_out(theirs, point, thickness[0]).1);
            swing_out(
                &girths[1],
                ours,
                (joints(target, our, ours), thickness[1]),
                ours[our.shoulder().index()].translation,
                allowed,
            )
        };
        let swings = blur(&acted.worlds.iter().zip(&worlds).map(swing).collect::<Vec<_>>(), take.frames_in(SWINGING));
        for ((pose, world), swing) in
            take.poses.iter_mut().zip(&mut worlds).zip(swings).filter(|(_, it)| it.length() > 1e-6)
        {
            let mut posed = Posed::new(scene, pose, world, &[]);
            posed.turn(our.shoulder(), DQuat::from_scaled_axis(swing));
            posed.update(nodes);
        }
    }

    let mut moves = vec![vec![DVec3::ZERO; worlds.len()]; arms.len()];
    if let ([left, right, ..], [left_moves, right_moves, ..]) = (&arms[..], &mut moves[..]) {
        *left_moves = meeting(acted, target, [*left, *right], &worlds);
        *right_moves = left_moves.iter().map(|half| -*half).collect();
    }
    for (([their, our], moves), nodes) in arms.iter().zip(&mut moves).zip(&nodes) {
        let index = acted.puppet.body.arms.iter().position(|arm| arm.shoulder() == their.shoulder());
        lean(
            target,
            our,
            &worlds,
            index.map_or(&[], |index| &acted.contacts.hands[index]),
            (treadmill, take.fps),
            moves,
        );
        reach(target, our, nodes, take, &mut worlds, moves);
    }
}

/// Where an arm ends.
pub(super) fn wrist(puppet: &Puppet, arm: &Arm, world: &[DAffine3]) -> DVec3 {
    let last = arm.bones[arm.bones.len() - 1];
    let tip = || world[last.index()].transform_point3(puppet.body.tip(last).unwrap_or_default());
    arm.hand.map_or_else(tip, |hand| world[hand.index()].translation)
}

/// The middle of the hand.
fn palm(puppet: &Puppet, arm: &Arm, world: &[DAffine3]) -> DVec3 {
    /// How far beyond the wrist that is, in arm lengths. Rigs say too little of their hands to tell.
    const PALM: f64 = 0.13;
    let (stood, last) = (wrist(puppet, arm, &puppet.stand), arm.hand.unwrap_or(arm.bones[arm.bones.len() - 1]));
    let along = (stood - puppet.at(arm.elbow().unwrap_or(arm.shoulder()))).normalize_or_zero();
    (world[last.index()] * puppet.stand[last.index()].inverse()).transform_point3(stood + along * PALM * arm.length)
}

/// The elbow, the middle of the forearm, the wrist and the palm.
fn joints(puppet: &Puppet, arm: &Arm, world: &[DAffine3]) -> [DVec3; 4] {
    let (shoulder, wrist) = (world[arm.shoulder().index()].translation, wrist(puppet, arm, world));
    let elbow = arm.elbow().map_or(shoulder.midpoint(wrist), |elbow| world[elbow.index()].translation);
    [elbow, elbow.midpoint(wrist), wrist, palm(puppet, arm, world)]
}

/// The part of a forearm's radius that does not give.
fn thickness(puppet: &Puppet, arm: &Arm) -> f64 {
    let joint = arm.elbow().unwrap_or(arm.shoulder());
    let way = (wrist(puppet, arm, &puppet.stand) - puppet.at(joint)).normalize_or(DVec3::X);
    let points = puppet.skeleton.flesh_of(joint).into_iter().flat_map(|flesh| flesh.points(&puppet.stand));
    let bounds = Bounds::of(points.map(|point| DQuat::from_rotation_arc(way, DVec3::X) * point));
    FIRM * bounds.map_or(0.0, |bounds| bounds.size().y.min(bounds.size().z) / 2.0)
}

/// The turn about the shoulder, as an axis times an angle, that leaves each point no deeper than it is allowed.
fn swing_out(
    girth: &Girth,
    world: &[DAffine3],
    (points, radius): ([DVec3; 4], f64),
    shoulder: DVec3,
    allowed: [f64; 4],
) -> DVec3 {
    const ROUNDS: usize = 3;
    let mut turn = DQuat::IDENTITY;
    for (point, allowed) in points.into_iter().zip(allowed).cycle().take(ROUNDS * points.len()) {
        let lever = turn * (point - shoulder);
        let (way, depth) = girth.way_out(world, shoulder + lever, radius);
        if depth > allowed {
            turn =
                DQuat::from_scaled_axis(lever.cross(way) * (1.0 - allowed / depth) / lever.length_squared().max(1e-18))
                    * turn;
        }
    }
    turn.to_scaled_axis().clamp_length_max(MOST_SWING)
}

/// For each frame, half of what the left hand must move by to be as near the right as the source's is.
fn meeting(acted: &Acted, target: &Puppet, [left, right]: [[&Arm; 2]; 2], worlds: &[Vec<DAffine3>]) -> Vec<DVec3> {
    let half = |(theirs, ours): (&Vec<DAffine3>, &Vec<DAffine3>)| {
        let wanted = (palm(acted.puppet, left[0], theirs) - palm(acted.puppet, right[0], theirs)) / left[0].length;
        let now = palm(target, left[1], ours) - palm(target, right[1], ours);
        (wanted * left[1].length - now) / 2.0 * (1.0 - smoothstep((wanted.length() - MET) / PARTED))
    };
    acted.worlds.iter().zip(worlds).map(half).collect()
}

/// Changes a hand's moves so that it stays on one spot of the ground while it leans there.
fn lean(
    target: &Puppet,
    arm: &Arm,
    worlds: &[Vec<DAffine3>],
    leans: &[Range<usize>],
    (treadmill, fps): (DVec2, f64),
    moves: &mut [DVec3],
) {
    let place = |frame: usize| {
        let over_ground =
            palm(target, arm, &worlds[frame]) + DVec3::new(treadmill.x, 0.0, treadmill.y) * frame as f64 / fps;
        over_ground.with_y(arm.palm.lowest(&worlds[frame]))
    };
    let (mut held, mut weights) = (vec![None; moves.len()], vec![0.0_f64; moves.len()]);
    let fade = (LEANING * fps).ceil() as usize;
    for lean in leans {
        let spot = (lean.clone().map(place).sum::<DVec3>() / lean.len() as f64).with_y(0.0);
        lean.clone().for_each(|frame| held[frame] = Some(spot - place(frame)));
        for (frame, weight) in
            weights.iter_mut().enumerate().take(lean.end + fade).skip(lean.start.saturating_sub(fade))
        {
            let away = lean.start.saturating_sub(frame).max(frame.saturating_sub(lean.end - 1));
            *weight = weight.max(1.0 - smoothstep(away as f64 / fade as f64));
        }
    }
    for ((own, held), weight) in moves.iter_mut().zip(bridge(&held, DVec3::ZERO)).zip(weights) {
        *own = own.lerp(held, weight);
    }
}

/// Moves a hand by so much in each frame, and leaves it turned as it was.
fn reach(target: &Puppet, arm: &Arm, nodes: &[NodeId], take: &mut Take, worlds: &mut [Vec<DAffine3>], moves: &[DVec3]) {
    if moves.iter().all(|it| *it == DVec3::ZERO) {
        return;
    }
    let last = arm.bones[arm.bones.len() - 1];
    let tip = arm.hand.map_or(Tip::Point(target.body.tip(last).unwrap_or_default()), Tip::Joint);
    let bones = arm.segments.iter().map(|it| it.joint).collect();
    let chain = IkChain::new(bones, tip, worlds, Folding { axis: DVec3::NEG_X, either_way: false, telling: TELLING });
    for ((pose, world), by) in take.poses.iter_mut().zip(worlds).zip(moves).filter(|(_, by)| **by != DVec3::ZERO) {
        let mut posed = Posed::new(target.scene, pose, world, &[]);
        let hand =
            |posed: &Posed| arm.hand.map(|hand| (hand, Transform::from_matrix(posed.world[hand.index()]).rotation));
        let (was, wanted) = (hand(&posed), chain.tip_at(posed.world) + *by);
        chain.reach(&mut posed, wanted, |_, _| DQuat::IDENTITY);
        posed.update(nodes);
        if let Some(((joint, was), (_, now))) = was.zip(hand(&posed)) {
            posed.turn(joint, was * now.inverse());
        }
    }
}
