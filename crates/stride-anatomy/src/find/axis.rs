//! The joints down the middle of a body: trunk, neck, head and tails.

use glam::DVec3;
use stride_scene::NodeId;

use super::Oriented;
use super::mirror::Mirror;
use super::tree::Figure;
use crate::Given;

/// A head has this share of the bulk of the largest bone beyond the chest. One with ears or eyes need have less.
const HEAD_BULK: (f64, f64) = (0.4, 0.1);
/// A tail ends this share of a leg's length behind the hips.
const TAIL_BEHIND: f64 = 0.2;
/// The head of a body with no legs is in this share of its length.
const FORE_PART: f64 = 0.25;
/// Two joints within this share of the body's size are at one place.
const COINCIDENT: f64 = 0.01;
/// An animal carries its head ahead and up, at this slope.
const HEAD_SLOPE: f64 = 0.5;
/// A line this share of the longest's length may still be the body's.
const NEARLY_LONGEST: f64 = 0.85;
/// An eye is shorter than this share of the body, and a fin longer.
const EYE: f64 = 0.05;

pub(super) struct Axis {
    pub(super) trunk: Vec<NodeId>,
    pub(super) neck: Vec<NodeId>,
    pub(super) head: Option<NodeId>,
    /// What the head leads to, as far as the nose.
    pub(super) snout: Vec<NodeId>,
    pub(super) tails: Vec<Vec<NodeId>>,
}

impl Axis {
    /// Of a body with limbs. `chest` holds the foremost, unless it has only one pair.
    pub(super) fn of(frame: &Oriented, chest: Option<NodeId>, shoulders: Option<f64>, given: &Given) -> Self {
        let (figure, tree) = (frame.figure, frame.figure.tree);
        let start = given.chest.or(chest).unwrap_or(frame.pelvis);
        let mut trunk = tree.path(frame.pelvis, start);
        let way = if frame.upright { DVec3::Y } else { (frame.forward + HEAD_SLOPE * DVec3::Y).normalize() };
        let leads = |path: &Vec<NodeId>| {
            let bulk = path.iter().map(|&joint| tree[joint].bulk).fold(0.0, f64::max);
            figure.extent(path[path.len() - 1], way) + libm::cbrt(bulk) + 1e-6 * tree.size * path.len() as f64
        };
        let is_beyond = |path: &Vec<NodeId>| {
            figure.extent(path[path.len() - 1], way) > figure.at(start).dot(way) + COINCIDENT * tree.size
        };
        let mut neck = match given.head {
            Some(head) => tree.path(start, head).into_iter().filter(|joint| !trunk.contains(joint)).collect(),
            None => paths(frame, start, &trunk)
                .into_iter()
                .filter(is_beyond)
                .max_by(|a, b| leads(a).total_cmp(&leads(b)))
                .unwrap_or_default(),
        };
        let skull = if given.head.is_some() {
            neck.len().checked_sub(1)
        } else {
            skull(figure, &neck, frame.upright, |joint| {
                !trunk.contains(&joint) && (!figure.skeleton.has_mesh || frame.mirror.partners[joint.index()].is_some())
            })
        };
        let mut snout = neck.split_off(skull.unwrap_or(0));
        let head = given.head.or(skull.map(|_| snout[0]));
        snout.retain(|&joint| Some(joint) != head);

        if chest.is_none() && given.chest.is_none() {
            trunk.extend(neck.drain(..neck.len() - usize::from(neck.len() > 1)));
        }
        // 3ds Max hangs the clavicles from the neck.
        let is_neck = shoulders.is_some_and(|height| figure.at(start).y > height - COINCIDENT * tree.size);
        if frame.upright && neck.is_empty() && head.is_some() && trunk.len() > 3 && is_neck && given.chest.is_none() {
            neck.extend(trunk.pop());
        }
        let taken: Vec<NodeId> = trunk.iter().chain(&neck).copied().chain(head).collect();
        Self { tails: tails(frame, &taken, given), trunk, neck, head, snout }
    }

    /// Of a body with no limbs to go by: the longest line through it, whichever of its joints the others hang from.
    pub(super) fn of_line(figure: Figure, mirror: &Mirror, heading: DVec3, given: &Given) -> Self {
        let tree = figure.tree;
        let is_end = |joint: &NodeId| {
            tree[*joint].children.iter().all(|child| mirror.partners[child.index()].is_some())
                || *joint == first_bone(figure)
        };
        let ends: Vec<NodeId> = mirror.middle.iter().copied().filter(is_end).collect();
        let farthest = |from: NodeId| {
            let lengths: Vec<f64> = ends
                .iter()
                .map(|&end| figure.length(&tree.path(from, end)) + figure.at(end).distance(figure.tip(end)))
                .collect();
            let longest = lengths.iter().copied().fold(0.0, f64::max);
            // A jaw may be longer than the snout, but reaches less far.
            let long =
                ends.iter().zip(lengths).filter(|(_, length)| *length >= NEARLY_LONGEST * longest).map(|(&end, _)| end);
            let far = |end: NodeId| figure.at(from).distance(figure.at(end));
            long.max_by(|&a, &b| far(a).total_cmp(&far(b))).unwrap_or(from)
        };
        let one = farthest(given.head.unwrap_or(first_bone(figure)));
        let mut trunk = tree.path(one, farthest(one));
        let is_backward = match given.head {
            Some(_) => false,
            None => (figure.at(trunk[trunk.len() - 1]) - figure.at(one)).dot(heading) < 0.0,
        };
        if is_backward {
            trunk.reverse();
        }
        let whole = figure.length(&trunk);
        let mut left = whole;
        let hind = trunk.windows(2).take_while(|pair| {
            left -= figure.length(pair);
            left > FORE_PART * whole
        });
        let fore = 1 + hind.count();
        // A jaw or an eye, and not a fin.
        let is_feature = |joint: NodeId| {
            !trunk.contains(&joint) && (mirror.partners[joint.index()].is_none() || tree[joint].reach < EYE * whole)
        };
        let named = trunk.iter().position(|&joint| Some(joint) == given.head).filter(|&index| index > 0);
        let skull = named.or_else(|| Some(fore + skull(figure, &trunk[fore..], false, is_feature)?));
        let mut snout = trunk.split_off(skull.unwrap_or(trunk.len()));
        let head = (!snout.is_empty()).then(|| snout.remove(0));
        Self { trunk, neck: Vec::new(), head, snout, tails: Vec::new() }
    }
}

/// The first joint from the top that has flesh or, with no mesh, that is more than a root.
pub(super) fn first_bone(figure: Figure) -> NodeId {
    let (tree, top) = (figure.tree, figure.tree.joints[0]);
    let is_bone = |joint: &NodeId| figure.skeleton.flesh_of(*joint).is_some() || tree[*joint].children.len() > 1;
    tree.chain(top).find(is_bone).unwrap_or(top)
}

/// The place of the head in a run of joints that leads to the nose or the crown.
/// The first that holds a feature of a face has it, and failing that the size of the flesh decides.
fn skull(figure: Figure, path: &[NodeId], upright: bool, is_feature: impl Fn(NodeId) -> bool) -> Option<usize> {
    let tree = figure.tree;
    let most = path.iter().map(|&joint| tree[joint].bulk).fold(0.0, f64::max);
    let has_face = |index: usize| {
        let beside = |child: &&NodeId| !path.contains(child) && is_feature(**child);
        let feature = *tree[path[index]].children.iter().find(beside)?;
        // Horns and jaws are often hung from the neck, at the place of the head.
        let is_more = |next: NodeId| {
            tree[next].bulk > tree[path[index]].bulk || tree[next].children.iter().any(|&child| tree[child].bulk > 0.0)
        };
        let is_there =
            |next: &NodeId| is_more(*next) && figure.at(*next).distance(figure.at(feature)) < COINCIDENT * tree.size;
        let index = index + usize::from(path.get(index + 1).is_some_and(is_there));
        (tree[path[index]].bulk >= HEAD_BULK.1 * most).then_some(index)
    };
    let is_bulky = |joint: &NodeId| tree[*joint].bulk >= HEAD_BULK.0 * most && !tree[*joint].is_marker;
    let by_bulk = if upright && most > 0.0 { path.iter().position(is_bulky) } else { path.iter().rposition(is_bulky) };
    (0..path.len())
        .find_map(has_face)
        .or(by_bulk)
        .or(path.len().checked_sub(1).filter(|_| most == 0.0 && !figure.skeleton.has_mesh))
}

/// Each run of joints in the middle that leads away from one to an end, and passes none of some others.
fn paths(frame: &Oriented, from: NodeId, taken: &[NodeId]) -> Vec<Vec<NodeId>> {
    let (figure, tree) = (frame.figure, frame.figure.tree);
    let is_middle = |joint: &NodeId| frame.mirror.partners[joint.index()].is_none() && !frame.limbs.contains(joint);
    let is_end = |joint: &NodeId| {
        !tree[*joint].children.iter().any(is_middle) || *joint == first_bone(figure) && tree[*joint].bulk > 0.0
    };
    let is_free =
        |path: &Vec<NodeId>| !path.is_empty() && path.iter().all(|joint| !taken.contains(joint) && is_middle(joint));
    frame
        .mirror
        .middle
        .iter()
        .copied()
        .filter(is_end)
        .map(|end| tree.path(from, end).split_off(1))
        .filter(is_free)
        .collect()
}

/// A single bone is more likely a shell or a turret than a tail.
fn tails(frame: &Oriented, taken: &[NodeId], given: &Given) -> Vec<Vec<NodeId>> {
    let (figure, tree) = (frame.figure, frame.figure.tree);
    if let Some(tops) = &given.tails {
        return tops.iter().map(|&top| tree.chain(top).collect()).collect();
    }
    let behind = |path: &[NodeId]| {
        path.iter().map(|&joint| (frame.hips - figure.tip(joint)).dot(frame.forward)).fold(0.0, f64::max)
    };
    let mut all = paths(frame, frame.pelvis, taken);
    // The pelvis may be a twig of the joint that holds the tail.
    all.iter_mut().for_each(|path| path.retain(|&joint| tree.upward(frame.pelvis).all(|above| above != joint)));
    let goes_back =
        |path: &Vec<NodeId>| (figure.tip(path[path.len() - 1]) - figure.at(path[0])).dot(frame.forward) < 0.0;
    let bones = |path: &Vec<NodeId>| path.iter().filter(|&&joint| !tree[joint].is_marker).count();
    all.retain(|path| bones(path) > 1 && goes_back(path) && behind(path) > TAIL_BEHIND * frame.scale);
    all.sort_by(|a, b| figure.length(b).total_cmp(&figure.length(a)));
    let mut tails: Vec<Vec<NodeId>> = Vec::new();
    for path in all {
        if tails.iter().all(|tail| tail[0] != path[0]) {
            tails.push(path);
        }
    }
    tails
}
