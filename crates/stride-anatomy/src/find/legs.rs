//! Where the hip, the knee and the foot are in a chain that reaches the floor. Lengths are shares of the chain's.

use glam::{DVec3, Vec3Swizzles};
use stride_scene::NodeId;

use super::mirror::Mirror;
use super::segments::segments;
use super::tree::Figure;
use crate::{Ankle, GivenLeg, Leg, Side};

/// A joint lower than this, with less than `SHORT_FOOT` after it, is a foot.
const FOOT_HEIGHT: f64 = 0.2;
const SHORT_FOOT: f64 = 0.22;
/// What follows two bones of this length, if it is shorter than `FOOT_ON_TIPTOE`, is a foot however it is held.
const LONG_BONE: f64 = 0.3;
const FOOT_ON_TIPTOE: f64 = 0.27;
/// The ankle of a long foot on a short leg may be this high.
const HIGH_ANKLE: f64 = 0.36;
/// Flesh this near the floor is sole.
const SOLE: f64 = 0.03;
/// A bone that leads out to the hip is shorter than this. One that is level or begins in the middle may be longer.
const COLLAR: (f64, f64) = (0.1, 0.25);
/// A joint that bends by less than this many radians only twists. A person's leg has one knee, so there it may be more.
const STRAIGHT: (f64, f64) = (0.04, 0.3);
/// A foot runs at least this far along the floor for each length that it drops: if its flesh shows a heel, and if not.
const LEVEL_FOOT: (f64, f64) = (0.3, 0.78);
/// A foot is under its leg if it is less than this share of the leg's height to the side.
const UNDER: f64 = 0.8;
/// A bone leads out, and not down, if it drops by less than this share of its own length.
const OUTWARD: f64 = 0.75;
/// A leg within this of the middle of all the legs is on neither side.
const CENTRAL: f64 = 0.005;
/// The knee is the joint nearest the middle, and each radian of bend is worth this much of that distance.
const PER_RADIAN: f64 = 0.5;

/// The leg that a chain makes. `floor` is the height of the ground.
pub(super) fn cut(figure: Figure, mirror: &Mirror, chain: &[NodeId], floor: f64) -> Option<Leg> {
    let (skeleton, scene) = (figure.skeleton, figure.skeleton.scene);
    let partner = |joint: NodeId| mirror.partners[joint.index()].unwrap_or(joint);
    let height = |index: usize| figure.at(chain[index]).y.min(figure.at(partner(chain[index])).y) - floor;
    let bone = |index: usize| figure.at(chain[index + 1]) - figure.at(chain[index]);
    let remaining = |from: usize| figure.length(&chain[from..]);
    let drop = height(chain.len() - 1).max(0.0);
    let total = remaining(0) + drop;

    // A spider's hips are low too, so look for the foot below the highest joint.
    let peak = (0..chain.len()).max_by(|&a, &b| height(a).total_cmp(&height(b)).then(b.cmp(&a)))?;
    let has_heel = |index: usize| {
        let Some(ahead) = (index + 1 < chain.len()).then(|| bone(index)) else { return false };
        let is_heel = |point: DVec3| {
            point.y < floor + SOLE * total && (point - figure.at(chain[index])).xz().dot(ahead.xz()) <= 0.0
        };
        match skeleton.flesh_of(chain[index]).filter(|_| skeleton.has_mesh) {
            Some(flesh) => {
                flesh.points(figure.world).any(is_heel) && ahead.xz().length() > LEVEL_FOOT.0 * ahead.y.abs()
            }
            None => !skeleton.has_mesh && ahead.xz().length() > LEVEL_FOOT.1 * ahead.y.abs(),
        }
    };
    let stands_under =
        |index: usize| (figure.at(chain[index]) - figure.at(chain[peak])).xz().length() < UNDER * height(peak);
    let is_foot = |&index: &usize| {
        let (rest, is_second) = (remaining(index), index == peak + 1);
        let ends_long_bones =
            peak == 0 && index >= 2 && (index - 2..index).all(|above| bone(above).length() > LONG_BONE * total);
        let is_flat = index + 1 < chain.len() && bone(index).xz().length() > bone(index).y.abs() && stands_under(index);
        height(index) < FOOT_HEIGHT * total && rest < if is_flat { LONG_BONE } else { SHORT_FOOT } * total + drop
            || ends_long_bones && rest < FOOT_ON_TIPTOE * total && rest > 0.0
            || !is_second && height(index) < HIGH_ANKLE * total && stands_under(index) && has_heel(index)
    };
    let is_detached = |&index: &usize| scene[chain[index]].parent != Some(chain[index - 1]);
    let detached = (peak + 1..chain.len()).find(|index| is_detached(index) && height(*index) < HIGH_ANKLE * total);
    let last = chain.len() - 1;
    let has_no_end = last > 0 && (!skeleton.has_mesh || skeleton.flesh_of(chain[last]).is_none());
    let foot = detached.or_else(|| (peak + 1..chain.len()).find(is_foot)).or(has_no_end.then_some(last));
    let ankle = foot.unwrap_or(chain.len());

    let is_collar = |index: usize| {
        let along = bone(index);
        let from_the_middle = figure.at(chain[index]).distance(figure.at(partner(chain[index]))) < SOLE * total;
        let leads_out = from_the_middle || along.y.abs() < OUTWARD * along.length();
        // A short bone in line with the next is the top of a thigh that twists.
        let is_in_line = along.angle_between(bone(index + 1)) < STRAIGHT.1 && along.length() > SOLE * total;
        along.length() < total * if leads_out { COLLAR.1 } else { COLLAR.0 } && (leads_out || !is_in_line)
    };
    let latest = ankle.saturating_sub(2);
    let hip = (0..latest).find(|&index| !is_collar(index)).unwrap_or(latest);
    // The bones that bend must be each other's children.
    let hip = (hip + 1..ankle).rfind(is_detached).unwrap_or(hip);
    // Below a foot with no flesh of its own comes the whole shoe, which does not bend.
    let bends = |toe: &NodeId| {
        let is_bone = skeleton.children(*toe).next().is_some() || skeleton.flesh_of(*toe).is_some();
        is_bone && skeleton.flesh_of(chain[ankle]).is_some() && scene[*toe].parent == Some(chain[ankle])
    };
    let toe = chain.get(ankle + 1).copied().filter(bends);
    let bones = chain[hip..ankle].to_vec();
    Leg::new(skeleton, bones, foot.map(|index| chain[index]), toe, std::slice::from_ref(&skeleton.rest))
}

/// A leg that is named by its ends. One that was found between the same joints knows better how they meet.
pub(super) fn given(figure: Figure, found: &[Leg], GivenLeg { hip, foot, toe }: GivenLeg) -> Option<Leg> {
    match found.iter().find(|leg| leg.hip() == hip && leg.foot == foot && leg.ankle != Ankle::Joint) {
        Some(leg) => Some(Leg { toe, ..leg.clone() }),
        None => Leg::over(figure.skeleton, hip, foot, toe),
    }
}

/// Gives each leg its side, row, collar and segments.
pub(super) fn arrange(figure: Figure, mirror: &Mirror, legs: &mut [Leg], forward: DVec3) {
    /// Legs are ordered by a point this far from the hip to the foot, as several may share a hip.
    const ORDERED_AT: f64 = 0.3;
    let place = |leg: &Leg| figure.at(leg.hip()).lerp(leg.foot_at(figure.world), ORDERED_AT);
    let middle = legs.iter().map(place).sum::<DVec3>() / legs.len() as f64;
    let side = |leg: &Leg| match (place(leg) - middle).dot(DVec3::Y.cross(forward)) / leg.length {
        CENTRAL.. => Side::Left,
        aside if aside < -CENTRAL => Side::Right,
        _ => Side::Middle,
    };
    let places: Vec<(Side, f64)> = legs.iter().map(|leg| (side(leg), place(leg).dot(forward))).collect();
    for (leg, &(side, ahead)) in legs.iter_mut().zip(&places) {
        (leg.side, leg.row) = (side, places.iter().filter(|other| other.0 == side && other.1 < ahead).count());
        leg.collar = super::collar(figure, mirror, leg.hip());
        let points: Vec<DVec3> =
            leg.bones.iter().map(|&bone| figure.at(bone)).chain([leg.end_at(figure.world)]).collect();
        let bend = |index: usize| (points[index] - points[index - 1]).angle_between(points[index + 1] - points[index]);
        let off_middle = |index: usize| {
            (figure.length(&leg.bones[..=index]) / leg.length - 0.5).abs() - PER_RADIAN * bend(index).min(STRAIGHT.1)
        };
        let knee = (1..leg.bones.len()).min_by(|&a, &b| off_middle(a).total_cmp(&off_middle(b)));
        let least = if places.len() == 2 && !leg.pointed { STRAIGHT.1 } else { STRAIGHT.0 };
        leg.segments =
            segments(figure, &leg.bones, points[leg.bones.len()], |index| Some(index) == knee || bend(index) > least);
    }
}
