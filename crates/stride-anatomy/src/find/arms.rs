//! Which pair of branches are arms and which wings, and where an arm's shoulder, elbow and wrist are.

use std::ops::RangeInclusive;

use glam::DVec3;
use stride_scene::NodeId;

use super::hand::fingers;
use super::mirror::ALIKE;
use super::segments::segments;
use super::tree::Figure;
use super::{Oriented, collar};
use crate::{Arm, Flesh, GivenArm, Side};

/// The least length of an arm, as a share of a leg's: of an animal on two legs, and of one on more.
const SHORTEST: (f64, f64) = (0.25, 0.5);
/// On a body that lies, a limb that is this many times as long as a leg is a wing.
const WING: f64 = 1.2;
/// What is usual in an arm, as shares of its length: the upper arm over the forearm, the hand, and how far the
/// shoulder is from the middle.
const UPPER_OVER_FORE: RangeInclusive<f64> = 0.95..=1.3;
const HAND: RangeInclusive<f64> = 0.12..=0.6;
const SHOULDER: RangeInclusive<f64> = 0.2..=0.9;
/// A wing is this share of a leg long, and ends this share of its own length out to the side.
const WING_LENGTH: f64 = 0.5;
const WING_SPREAD: f64 = 0.3;
/// A feather is this share of its wing's length, and points backward by more than this cosine.
const FEATHER: (f64, f64) = (0.12, 0.5);
/// Shoulders are this share of a leg's length toward the head from the hips, and two pairs of hands as far apart.
const APART: f64 = 0.1;
/// An arm ends less than this share of its length above its shoulder, unless it has fingers.
const RAISED: f64 = 0.6;
/// Fingers fork within this share of an arm's length of its end.
const KNUCKLES: f64 = 0.45;
/// What each of a branch's first joints adds to its width, in leg lengths, in the contest to be an arm.
const PER_JOINT: f64 = 0.15;
/// A pair loses this much if one nearer the pelvis has this share of its score, as hair does to the arms under it.
const OUTRANKED: (f64, f64) = (0.9, 0.5);
/// With no wrist, the palm is the flesh within this share of the arm's length of its end.
const STUMP: f64 = 0.2;

/// What counts against a way of cutting an arm. One is as odd as an upper arm that is e times too long for its forearm.
mod odd {
    /// For each share of its length by which twist bones stray from the line.
    pub(super) const DETOUR: f64 = 8.0;
    /// For each share by which the hand, or the shoulder's place, is unusual, and the most that counts.
    pub(super) const HAND: (f64, f64) = (1.5, 0.4);
    pub(super) const SHOULDER: (f64, f64) = (3.0, 0.25);
    pub(super) const NO_HAND: f64 = 0.35;
    /// For each bone, so that the fewest win, and for one shorter than `STUB` of the arm, which is seldom part of it.
    pub(super) const BONE: (f64, f64) = (0.03, 0.2);
    pub(super) const STUB: f64 = 0.08;
    /// For a shoulder from which three limbs grow, which is more likely a chest.
    pub(super) const FORKED: f64 = 1.0;
    /// Taken off for each of the first three branches of the wrist.
    pub(super) const FINGER: f64 = 0.2;
}

/// The pairs of branches that are arms, and those that are wings, of some that are not legs.
pub(super) fn sort(frame: &Oriented, pairs: &[[NodeId; 2]]) -> [Vec<[NodeId; 2]>; 2] {
    let (figure, tree) = (frame.figure, frame.figure.tree);
    let is_wing = |&[top, _]: &[NodeId; 2]| {
        let has_feather = |joint: &NodeId| {
            tree[*joint].children.get(1).is_some_and(|&side| {
                tree[side].reach > FEATHER.0 * tree[top].reach
                    && (figure.end(side) - figure.at(side)).normalize_or_zero().dot(frame.forward) < -FEATHER.1
            })
        };
        let is_long =
            frame.rows > 0 && !frame.upright && tree[top].reach > WING * frame.scale && !has_fingers(figure, top);
        let is_spread = (figure.end(top) - figure.at(top)).dot(frame.left()).abs() > WING_SPREAD * tree[top].reach;
        tree[top].reach > WING_LENGTH * frame.scale
            && (is_long && is_spread || tree.chain(top).filter(has_feather).count() > 1)
    };
    let (wings, others): (Vec<_>, Vec<_>) = pairs.iter().partition(|pair| is_wing(pair));

    let may_be_arm = |&[top, _]: &[NodeId; 2]| {
        let (length, end) = (tree[top].reach, figure.end(top));
        let is_ahead = (figure.at(top) - frame.hips).dot(frame.heading()) > APART * frame.scale;
        let is_jointed = tree.chain(top).count() > 2;
        let fits = match frame.rows {
            0 => frame.upright && length > SHORTEST.0 * frame.scale,
            1 => length > SHORTEST.0 * frame.scale && (frame.upright || is_jointed),
            _ => length > SHORTEST.1 * frame.scale && has_fingers(figure, top),
        };
        // Ears, horns and aerials point up.
        fits && is_ahead && (end.y - figure.at(top).y < RAISED * length || has_fingers(figure, top))
    };
    let others: Vec<[NodeId; 2]> = others.into_iter().filter(may_be_arm).collect();
    // Arms are held out to the sides, where a cape hangs behind. Hair is out there too, but grows above them.
    let spread = |[a, b]: [NodeId; 2]| {
        let middle =
            |top: NodeId| figure.at(top).midpoint(figure.end(top)) - figure.at(tree[top].parent.unwrap_or(top));
        let behind = -middle(a).midpoint(middle(b)).dot(frame.forward);
        let width = (middle(a) - middle(b)).dot(frame.left()).abs();
        let joints = tree.chain(a).take(3).count() as f64;
        (width.min(frame.scale) - 2.0 * behind.max(0.0)) / frame.scale
            + PER_JOINT * joints
            + f64::from(has_fingers(figure, a))
    };
    let depth = |[top, _]: [NodeId; 2]| tree.path(top, frame.pelvis).len();
    let score = |pair: [NodeId; 2]| {
        let is_above = others
            .iter()
            .any(|&other| depth(other) < depth(pair) && spread(other) > OUTRANKED.1 * spread(pair).max(1.0));
        spread(pair) - if is_above { OUTRANKED.0 } else { 0.0 }
    };
    let best = others.iter().copied().max_by(|&a, &b| score(a).total_cmp(&score(b)));
    let is_like = |pair: &[NodeId; 2], best: [NodeId; 2]| {
        let is_apart = figure.end(pair[0]).distance(figure.end(best[0])) > APART * frame.scale;
        is_apart && has_fingers(figure, pair[0]) && tree.unlikeness(pair[0], best[0]) < ALIKE
    };
    let more = others.iter().copied().filter(|pair| best.is_some_and(|best| is_like(pair, best)));
    [best.into_iter().chain(more).collect(), wings]
}

fn has_fingers(figure: Figure, top: NodeId) -> bool {
    let tree = figure.tree;
    tree.chain(top).any(|joint| tree[joint].children.len() > 2 && tree[joint].reach < KNUCKLES * tree[top].reach)
}

/// The two arms that a pair of branches make, cut at the same joints.
pub(super) fn cut(frame: &Oriented, tops: [NodeId; 2]) -> Vec<Arm> {
    let chains = tops.map(|top| frame.figure.tree.chain(top).collect::<Vec<_>>());
    /// No arm has more joints before its wrist, and every three of them are tried.
    const MOST_JOINTS: usize = 14;
    let count = chains[0].len().min(chains[1].len()).min(MOST_JOINTS);
    let all = (0..count).flat_map(|shoulder| {
        (shoulder + 1..count).flat_map(move |elbow| (elbow + 1..=count).map(move |wrist| [shoulder, elbow, wrist]))
    });
    let costs = all.map(|joints| (chains.iter().map(|chain| oddness(frame, chain, joints)).sum::<f64>(), joints));
    let best = costs.filter(|(cost, _)| cost.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, joints)| joints);
    let arm = |chain: &Vec<NodeId>| match best {
        Some([shoulder, elbow, wrist]) => {
            assemble(frame, &chain[shoulder..wrist], Some(elbow - shoulder), chain.get(wrist).copied())
        }
        None => assemble(frame, &chain[..1], None, chain.get(1).copied()),
    };
    let mut arms: Vec<Arm> = chains.iter().map(arm).collect();
    // The two hands may be held differently, but have their knuckles at the same joints.
    if let [one, other] = &mut arms[..] {
        for (like, finger) in one.fingers.iter().zip(&mut other.fingers) {
            let mut all = [&finger.palm[..], &finger.joints].concat();
            if all.len() == like.palm.len() + like.joints.len() {
                finger.joints = all.split_off(like.palm.len());
                finger.palm = all;
            }
        }
    }
    arms
}

/// An arm that is named by its ends.
pub(super) fn given(frame: &Oriented, GivenArm { shoulder, hand }: GivenArm) -> Option<Arm> {
    let figure = frame.figure;
    let above = |joint: &NodeId| figure.tree[*joint].parent.or(figure.skeleton.scene[*joint].parent);
    let mut chain: Vec<NodeId> = std::iter::successors(Some(hand), above).take(figure.world.len()).collect();
    chain.truncate(chain.iter().position(|&joint| joint == shoulder).filter(|&bones| bones > 0)? + 1);
    chain.reverse();
    let wrist = chain.len() - 1;
    let elbow = (1..wrist)
        .min_by(|&a, &b| oddness(frame, &chain, [0, a, wrist]).total_cmp(&oddness(frame, &chain, [0, b, wrist])));
    Some(assemble(frame, &chain[..wrist], elbow, Some(hand)))
}

/// How unlike an arm a chain is with these joints as its shoulder, elbow and wrist, which may be past the last.
fn oddness(frame: &Oriented, chain: &[NodeId], [shoulder, elbow, wrist]: [usize; 3]) -> f64 {
    let (figure, tree) = (frame.figure, frame.figure.tree);
    let at =
        |index: usize| chain.get(index).map_or_else(|| figure.tip(chain[chain.len() - 1]), |&joint| figure.at(joint));
    let outside = |value: f64, usual: RangeInclusive<f64>| (usual.start() - value).max(value - usual.end()).max(0.0);
    let (upper, fore) = (at(shoulder).distance(at(elbow)), at(elbow).distance(at(wrist)));
    let length = upper + fore;
    // The joints in between only twist, so they are in line.
    let detour =
        |from: usize, to: usize| (from..to).map(|index| at(index).distance(at(index + 1))).sum::<f64>() / length;
    let forks = |index: usize| chain.get(index).map_or(0, |&joint| tree[joint].children.len());
    let hand = chain.get(wrist).map(|&hand| outside(tree[hand].reach / length, HAND).min(odd::HAND.1));
    let origin = figure.at(super::hub(figure, frame.mirror, chain[0]));
    let aside = (at(shoulder) - origin).dot(frame.left()).abs();
    let ratio = upper / fore;
    let bone = |bone: usize| if detour(bone, bone + 1) < odd::STUB { odd::BONE.1 } else { odd::BONE.0 };
    let is_chest =
        forks(shoulder) > 2 && tree[chain[shoulder]].children.iter().all(|&child| !tree[child].children.is_empty());
    libm::log(ratio / ratio.clamp(*UPPER_OVER_FORE.start(), *UPPER_OVER_FORE.end())).abs()
        + odd::DETOUR * (detour(shoulder, wrist) - 1.0)
        + hand.map_or(odd::NO_HAND, |hand| odd::HAND.0 * hand)
        + odd::SHOULDER.0 * outside(aside / length, SHOULDER).min(odd::SHOULDER.1)
        + (shoulder..wrist).map(bone).sum::<f64>()
        + odd::FORKED * f64::from(is_chest)
        - odd::FINGER * forks(wrist).clamp(1, 3) as f64
}

fn assemble(frame: &Oriented, bones: &[NodeId], elbow: Option<usize>, hand: Option<NodeId>) -> Arm {
    let (figure, last) = (frame.figure, bones[bones.len() - 1]);
    let (skeleton, end) = (figure.skeleton, hand.map_or(figure.tip(last), |hand| figure.at(hand)));
    let length = figure.length(bones) + figure.at(last).distance(end);
    let mut palm = Flesh::default();
    for flesh in figure.tree.family(hand.unwrap_or(last)).filter_map(|joint| skeleton.flesh_of(joint)) {
        // What is farther from the wrist than this is a sleeve, or something that the hand holds.
        palm.take_from(flesh, figure.world, |point| {
            point.distance(end) < if hand.is_some() { *HAND.end() } else { STUMP } * length
        });
    }
    if palm.is_empty() {
        let local = figure.world[last.index()].inverse().transform_point3(end);
        palm.push(last, if local.is_finite() { local } else { DVec3::ZERO });
    }
    let aside =
        figure.at(bones[0]).midpoint(figure.tip(bones[0])) - figure.at(super::hub(figure, frame.mirror, bones[0]));
    Arm {
        side: if aside.dot(frame.left()) < 0.0 { Side::Right } else { Side::Left },
        collar: collar(figure, frame.mirror, bones[0]),
        segments: segments(figure, bones, end, |index| Some(index) == elbow),
        bones: bones.to_vec(),
        fingers: hand.map_or_else(Vec::new, |hand| fingers(figure, hand, end - figure.at(last), frame.forward)),
        hand,
        length,
        palm,
    }
}
