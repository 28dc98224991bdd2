//! A hand's fingers, and which of them is the thumb.

use glam::DVec3;
use stride_scene::NodeId;

use super::tree::Figure;
use crate::Finger;

/// A hand with more branches is a brush.
const MOST_FINGERS: usize = 12;
/// The bones of one finger.
const PHALANGES: usize = 3;
/// A bone that is longer than its joint is from the wrist, by this factor, lies in the palm.
const IN_THE_PALM: f64 = 1.3;
/// A thumb stands out from the finger that is next most like one by this much. See [`thumbness`].
const OPPOSED: f64 = 0.08;
/// What being in front adds to that, beside an angle in radians. It only breaks ties.
const IN_FRONT: f64 = 0.2;

/// The thumb first, and then away from it. `along` is the way of the forearm.
pub(super) fn fingers(figure: Figure, hand: NodeId, along: DVec3, forward: DVec3) -> Vec<Finger> {
    let (tree, wrist) = (figure.tree, figure.at(hand));
    let finger = |last: NodeId| {
        let mut palm = tree.path(hand, last).split_off(1);
        let knuckle = palm.iter().rposition(|&joint| tree[joint].children.len() > 1).map_or(0, |fork| fork + 1);
        let mut joints = palm.split_off(knuckle);
        joints.retain(|&joint| !tree[joint].is_marker);
        (!joints.is_empty()).then_some(Finger { thumb: false, palm, joints })
    };
    let lasts = tree.family(hand).filter(|&joint| joint != hand && tree[joint].children.is_empty());
    let mut fingers: Vec<Finger> = lasts.filter_map(finger).collect();
    // A single bone beside jointed fingers holds a sword, and so does a single chain.
    if fingers.iter().filter(|finger| finger.joints.len() > 1).count() > 2 {
        fingers.retain(|finger| finger.joints.len() > 1);
    }
    if !(2..=MOST_FINGERS).contains(&fingers.len()) {
        return Vec::new();
    }

    let middle = |finger: &Finger| {
        let points = finger.joints.iter().map(|&joint| figure.at(joint).midpoint(figure.tip(joint)) - wrist);
        points.sum::<DVec3>() / finger.joints.len() as f64
    };
    let middles: Vec<DVec3> = fingers.iter().map(middle).collect();
    let mut scores: Vec<(f64, usize)> =
        (0..fingers.len()).map(|own| (thumbness(&middles, own, along, forward), own)).collect();
    scores.sort_by(|a, b| b.0.total_cmp(&a.0));
    fingers[scores[0].1].thumb = scores[0].0 > scores[1].0 + OPPOSED;
    for Finger { thumb, palm, joints } in fingers.iter_mut().filter(|finger| finger.joints.len() > 1) {
        let first = figure.at(joints[0]);
        if !*thumb && first.distance(figure.at(joints[1])) > IN_THE_PALM * first.distance(wrist) {
            palm.push(joints.remove(0));
        }
        let has_sign = joints.iter().any(|&joint| !tree[joint].is_idle);
        while has_sign && joints.len() > PHALANGES && joints.pop_if(|last| tree[*last].is_idle).is_some() {}
        palm.extend(joints.drain(..joints.len().saturating_sub(PHALANGES)));
    }

    let knuckle = |finger: &Finger| figure.at(finger.joints[0]) - wrist;
    let knuckles: Vec<DVec3> = fingers.iter().filter(|finger| !finger.thumb).map(knuckle).collect();
    let spans = knuckles.iter().flat_map(|a| knuckles.iter().map(move |b| *a - *b));
    let across = spans.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or(forward);
    let centre = knuckles.iter().sum::<DVec3>() / knuckles.len() as f64;
    let first = fingers.iter().find(|finger| finger.thumb).map_or(forward, |thumb| middle(thumb).reject_from(centre));
    let away = across * -across.dot(first).signum();
    fingers.sort_by(|a, b| b.thumb.cmp(&a.thumb).then(knuckle(a).dot(away).total_cmp(&knuckle(b).dot(away))));
    fingers
}

/// A thumb is nearer the wrist than the fingers are, points away from them and, as arms are modelled, is in front.
fn thumbness(middles: &[DVec3], own: usize, along: DVec3, forward: DVec3) -> f64 {
    let others = (middles.iter().sum::<DVec3>() - middles[own]) / (middles.len() - 1) as f64;
    let (axis, own) = (if middles.len() > 2 { others } else { along }, middles[own]);
    let score = axis.angle_between(own) + 1.0 - own.length() / others.length()
        + IN_FRONT * (own - others).normalize_or_zero().dot(forward);
    if score.is_finite() { score } else { 0.0 }
}
