//! Which end of a body is its front. No one sign is sure, so each has a vote, from -1 to 1 times its weight.

use glam::DVec3;
use stride_scene::{Bounds, NodeId};

use super::mirror::Mirror;
use super::tree::Figure;
use crate::Leg;

/// Toes point ahead, and knees mostly do.
const TOES: f64 = 4.0;
const KNEES: f64 = 1.0;
/// The end with the head is higher, thicker and more branched than the tail, and farther from the top joint.
const HIGHER: f64 = 1.0;
const THICKER: f64 = 1.0;
const BRANCHED: f64 = 1.2;
const ROOTED: f64 = 0.6;
/// Names say left and right, but are sometimes those of the viewer.
const NAMES: f64 = 1.5;
/// glTF asks for +Z, and most files comply.
const CONVENTION: f64 = 0.9;
/// A way within this cosine of an axis is along it: the rest is a modeller's slip or an actor's stance.
const SQUARE: f64 = 0.995;
/// What earns a whole vote. For toes and knees it is a share of the leg, and for the ends a share of the body's size.
const TOES_TELL: f64 = 0.06;
const KNEES_TELL: f64 = 0.03;
const HEIGHT_TELLS: f64 = 0.1;
const WIDTH_TELLS: f64 = 0.03;
/// +X has this share of the vote of +Z, so that a body which lies across has some front.
const CROSSWISE: f64 = 0.1;
/// A body lies along its way if its middle runs for this share of its size.
const LYING: f64 = 0.35;
/// Its ends are the joints beyond this share of the way from its middle.
const END: f64 = 0.7;
/// A top joint this share of the way from the middle to an end earns a whole vote.
const ROOT_TELLS: f64 = 1.0 / 3.0;

/// The level way that a figure faces.
pub(super) fn forward(figure: Figure, mirror: &Mirror, legs: &[Leg]) -> DVec3 {
    let way = lengthwise(figure, mirror, legs);
    let vote =
        |measure: f64, telling: f64| if measure.is_finite() { (measure / telling).clamp(-1.0, 1.0) } else { 0.0 };
    let of_legs = |measure: &dyn Fn(&Leg) -> DVec3| {
        legs.iter().map(|leg| measure(leg).dot(way) / leg.length).sum::<f64>() / legs.len() as f64
    };
    let toes = of_legs(&|leg| {
        let sole = Bounds::of(leg.sole.points(figure.world)).filter(|_| !leg.pointed || legs.len() == 2);
        sole.map_or(DVec3::ZERO, |sole| sole.center() - leg.foot_at(figure.world))
    });
    let knees = of_legs(&|leg| match leg.bones[..] {
        [hip, knee] if legs.len() == 2 => {
            (figure.at(knee) - figure.at(hip)).reject_from(leg.end_at(figure.world) - figure.at(hip))
        }
        _ => DVec3::ZERO,
    });
    let named = mirror.pairs.iter().flatten().map(|&top| {
        let aside = (figure.end(top) - figure.at(figure.tree.joints[0])).dot(DVec3::Y.cross(way));
        side_in_name(&figure.skeleton.scene[top].name) * aside.signum()
    });
    let votes = TOES * vote(toes, TOES_TELL)
        + KNEES * vote(knees, KNEES_TELL)
        + NAMES * vote(named.sum(), 2.0)
        + CONVENTION * (way.z + CROSSWISE * way.x)
        + ends(figure, mirror, way, !legs.is_empty());
    if votes < 0.0 { -way } else { way }
}

/// The level line from tail to nose, or from nose to tail.
fn lengthwise(figure: Figure, mirror: &Mirror, legs: &[Leg]) -> DVec3 {
    let hips =
        legs.iter().filter_map(|leg| Some(figure.at(leg.hip()) - figure.at(mirror.partners[leg.hip().index()]?)));
    let across: DVec3 = hips.map(|apart| apart * apart.dot(mirror.across).signum()).sum();
    let way = match (mirror.pairs.is_empty(), Bounds::of(mirror.middle.iter().map(|&joint| figure.at(joint)))) {
        (true, Some(bounds)) if bounds.size().x > 2.0 * bounds.size().z => DVec3::X,
        (true, _) => DVec3::Z,
        (false, _) => across.normalize_or(mirror.across).cross(DVec3::Y).normalize_or(DVec3::Z),
    };
    [DVec3::Z, DVec3::X].into_iter().find(|axis| axis.dot(way).abs() > SQUARE).unwrap_or(way)
}

/// The votes of the two ends of a body that lies along `way`. One that stands on end has none.
fn ends(figure: Figure, mirror: &Mirror, way: DVec3, has_legs: bool) -> f64 {
    let (tree, at) = (figure.tree, |joint: NodeId| figure.at(joint));
    let counts = |joint: &NodeId| !figure.skeleton.has_mesh || tree[*joint].bulk > 0.0;
    let joints: Vec<NodeId> = mirror.middle.iter().copied().filter(counts).collect();
    let along = || joints.iter().map(|&joint| at(joint).dot(way));
    let (back, front) = (along().fold(f64::MAX, f64::min), along().fold(f64::MIN, f64::max));
    if front - back < LYING * tree.size {
        return 0.0;
    }
    let place = |joint: NodeId| 2.0 * (at(joint).dot(way) - back) / (front - back) - 1.0;
    let compare = |measure: &dyn Fn(NodeId) -> f64, telling: f64| {
        let end = |sign: f64| {
            joints
                .iter()
                .filter(|&&joint| sign * place(joint) > END)
                .map(|&joint| measure(joint))
                .fold(f64::MIN, f64::max)
        };
        ((end(1.0) - end(-1.0)) / telling).clamp(-1.0, 1.0)
    };
    let width = |joint: NodeId| figure.extent(joint, mirror.across) + figure.extent(joint, -mirror.across);
    HIGHER * compare(&|joint| at(joint).y, HEIGHT_TELLS * tree.size)
        + THICKER * compare(&width, WIDTH_TELLS * tree.size)
        + BRANCHED * compare(&|joint| tree[joint].children.len().max(1) as f64, 1.0)
        - if has_legs { ROOTED * (place(joints[0]) / ROOT_TELLS).clamp(-1.0, 1.0) } else { 0.0 }
}

/// 1 if a name says left, as `LeftArm`, `arm.L` and `l-arm` do; -1 if it says right; and else 0.
fn side_in_name(name: &str) -> f64 {
    let name = name.to_lowercase();
    let says =
        |word: &str| name.contains(word) || name.split(|c: char| !c.is_alphabetic()).any(|part| part == &word[..1]);
    f64::from(i8::from(says("left")) - i8::from(says("right")))
}
