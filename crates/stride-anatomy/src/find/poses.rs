//! The pose in which a body stands.
//!
//! The nodes' own pose may be mid-jump, on its back or folded along one axis, so the bind pose, the pose with no
//! rotations and the clips' frames are tried too, each with every axis for up.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use stride_scene::{Bounds, NodeId, Pose, Skin, Transform};

use super::mirror::Mirror;
use super::stance::Stance;
use super::tree::{Figure, Tree};
use crate::Skeleton;

/// What is added to a stance's poise for being what the file shows, or what the mesh was modelled in.
const AT_REST: f64 = 0.15;
const AS_BOUND: f64 = 0.11;
/// The axes that may be up, with what is added for each: most files are right, and most others have Z up.
const UPS: [(DVec3, f64); 6] = [
    (DVec3::Y, 0.3),
    (DVec3::Z, 0.1),
    (DVec3::NEG_Z, 0.05),
    (DVec3::X, 0.0),
    (DVec3::NEG_X, 0.0),
    (DVec3::NEG_Y, -0.2),
];
/// What is taken off for each share of the body's size by which its two sides differ.
const LOPSIDED: f64 = 3.0;
/// A pose whose sides differ by less than this share of the body's size was made to be stood in.
const EVEN: f64 = 0.02;
/// What is taken off a rest pose whose soles are this share of the body's size above y = 0, as in a jump.
const AIRBORNE: (f64, f64) = (0.1, 0.05);
/// What is within this share of the body's size of a plane through the origin was put there.
const ON_THE_FLOOR: f64 = 0.01;
/// How many clips are looked at, and how many frames of each.
const CLIPS_TRIED: usize = 8;
const FRAMES_TRIED: u8 = 6;
/// A pose whose bones are shorter than this share of their usual length has collapsed.
const COLLAPSED: f64 = 0.5;
/// An axis is up only if its cosine with the line from side to side is below this, and with the clips' legs above it.
const ALIGNED: f64 = 0.5;
/// A bind pose whose bones are all within this share of the body's size of the rest pose's is that pose.
const SAME_POSE: f64 = 1e-3;

/// The best pose that was found.
pub(super) struct Standing {
    /// With +Y up.
    pub(super) pose: Pose,
    pub(super) is_rest: bool,
    /// The axis that is up in the clips.
    pub(super) up: DVec3,
}

struct Trial {
    pose: Pose,
    is_rest: bool,
    stance: Stance,
    score: f64,
    is_even: bool,
}

impl Standing {
    /// The rest pose, if it stands in none.
    pub(super) fn of(skeleton: &Skeleton, tree: &Tree) -> Self {
        let (scene, rest) = (skeleton.scene, Pose::rest(skeleton.scene));
        let better = |a: Trial, b: Trial| if b.score > a.score { b } else { a };
        // A mesh that was set down on y = 0 is the right way up, though its ears or its arms could pass for legs.
        let is_on_floor = |height: f64| height.abs() < ON_THE_FLOOR * tree.size;
        let lowest = skeleton.flesh().map(|(_, flesh)| flesh.lowest(&skeleton.rest)).fold(f64::INFINITY, f64::min);
        let sits = skeleton.has_mesh && is_on_floor(lowest);
        let is_likely = |trial: &Trial| !sits || trial.stance.up == DVec3::Y || is_on_floor(trial.stance.floor);
        let try_pose = |(pose, bonus): (Pose, f64)| Trial::of(skeleton, tree, pose, bonus).filter(is_likely);
        let has_branches = tree.joints.iter().any(|&joint| tree[joint].children.len() > 1);
        let made = [(rest.clone(), AT_REST)].into_iter().chain(bind_pose(skeleton, tree).map(|pose| (pose, AS_BOUND)));
        let mut best = made.filter(|_| has_branches).filter_map(try_pose).reduce(better);
        // A fish's fins pass for legs in some frame or other, so a mesh that is even and lies level is believed.
        let is_settled = match &best {
            Some(best) => best.is_even && best.stance.up == DVec3::Y,
            None => !has_branches || skeleton.has_mesh && swims(Figure { skeleton, tree, world: &skeleton.rest }),
        };
        if !is_settled {
            let mut unturned = rest.clone();
            tree.joints[1..].iter().for_each(|&joint| unturned[joint].rotation = DQuat::IDENTITY);
            let unturned = (!skeleton.has_mesh).then_some((unturned, 0.0)).and_then(try_pose);
            let framed: Vec<Option<Trial>> = frames(skeleton).map(|pose| try_pose((pose, 0.0))).collect();
            // A folded skeleton may seem to stand on its hands, with some other way up than its clips have.
            let is_usual = |trial: &Trial| trial.stance.up == DVec3::Y;
            let is_y_up = 3 * framed.iter().flatten().filter(|trial| is_usual(trial)).count() > framed.len();
            let all = best.into_iter().chain(unturned).chain(framed.into_iter().flatten());
            best = all.filter(|trial| !is_y_up || is_usual(trial)).reduce(better);
        }
        let Some(Trial { mut pose, is_rest, stance, .. }) =
            best.filter(|best| !(best.is_rest && best.stance.up == DVec3::Y))
        else {
            return Self { pose: rest, is_rest: true, up: DVec3::Y };
        };

        // A rest pose on its back may have clips that stand it up.
        let rises = |pose: Pose| {
            let world = pose.world(scene);
            let at = |joint: NodeId| world[joint.index()].translation;
            stance.limbs.iter().map(|limb| at(limb.chain[0]) - at(limb.chain[limb.chain.len() - 1])).sum::<DVec3>()
        };
        let rise =
            frames(skeleton).map(rises).reduce(|a, b| a + b).unwrap_or(if is_rest { stance.up } else { DVec3::Y });
        let up = if rise.dot(stance.up) > rise.y.max(ALIGNED * rise.length()) { stance.up } else { DVec3::Y };

        let turn = DQuat::from_rotation_arc(stance.up, DVec3::Y);
        for root in scene.node_ids().filter(|&id| scene[id].parent.is_none()) {
            pose[root].translation = turn * pose[root].translation - DVec3::Y * stance.floor;
            pose[root].rotation = turn * pose[root].rotation;
        }
        Self { pose, is_rest: false, up }
    }
}

impl Trial {
    fn of(skeleton: &Skeleton, tree: &Tree, pose: Pose, bonus: f64) -> Option<Self> {
        let world = pose.world(skeleton.scene);
        let (figure, is_rest) = (Figure { skeleton, tree, world: &world }, bonus == AT_REST);
        // Some captures key every joint's position as zero.
        let bones = tree
            .joints
            .iter()
            .filter_map(|&joint| Some((tree[joint].offset, figure.length(&[tree[joint].parent?, joint]))));
        if bones.map(|(usual, now)| now - COLLAPSED * usual).sum::<f64>() < 0.0 {
            return None;
        }
        let mirror = Mirror::of(figure);
        let asymmetry = mirror.asymmetry(figure);
        let scored = |&(up, usual): &(DVec3, f64)| {
            let stance = Stance::of(figure, &mirror, up);
            let is_airborne = is_rest && skeleton.has_mesh && stance.floor > AIRBORNE.1 * tree.size;
            Some((
                stance.poise? + bonus + usual - LOPSIDED * asymmetry - if is_airborne { AIRBORNE.0 } else { 0.0 },
                stance,
            ))
        };
        let mut stances = UPS.iter().filter(|(up, _)| up.dot(mirror.across).abs() < ALIGNED).filter_map(scored);
        let first = stances.next().filter(|(score, _)| score.is_finite())?;
        // A spider's legs are longer end on than it is high, so no other way up is weighed against the usual one.
        let is_usual = first.1.up == DVec3::Y && skeleton.has_mesh;
        let (score, stance) = stances.take_while(|_| !is_usual).fold(first, |a, b| if b.0 > a.0 { b } else { a });
        Some(Self { pose, is_rest, stance, score, is_even: asymmetry < EVEN })
    }
}

/// Whether a figure is even, and has nothing that could be a leg however it were held.
fn swims(figure: Figure) -> bool {
    /// A leg has a foot or a knee, so from hip to toe it is less than this share of its length.
    const BENT: f64 = 0.96;
    let mirror = Mirror::of(figure);
    let is_fin = |&[top, _]: &[NodeId; 2]| {
        let outer = figure.tree.chain(top).nth(1).unwrap_or(top);
        figure.end(outer).distance(figure.at(outer)) >= BENT * figure.tree[outer].reach
    };
    mirror.asymmetry(figure) < EVEN && mirror.pairs.iter().all(is_fin)
}

/// Some frames of some of the clips that move it.
fn frames(skeleton: &Skeleton) -> impl Iterator<Item = Pose> {
    let scene = skeleton.scene;
    let moves_it = |clip: &&stride_scene::Clip| clip.tracks.iter().any(|track| skeleton.flesh_of(track.node).is_some());
    let clips: Vec<_> = scene.clips.iter().filter(moves_it).collect();
    let every = clips.len().div_ceil(CLIPS_TRIED).max(1);
    clips.into_iter().step_by(every).flat_map(move |clip| {
        let count = if every == 1 && scene.clips.len() < 3 { 4 * FRAMES_TRIED } else { FRAMES_TRIED };
        (0..count).map(move |step| Pose::at(scene, clip, clip.duration * f64::from(step) / f64::from(count)))
    })
}

/// The pose that the largest skin was bound in, if that is not the rest pose. A skin's matrices are in its mesh's
/// own units and axes, so it takes the size of the rest pose and the quarter turns that bring it nearest.
fn bind_pose(skeleton: &Skeleton, tree: &Tree) -> Option<Pose> {
    let scene = skeleton.scene;
    let skins = skeleton.nodes.iter().filter_map(|&node| Some(&scene[scene[node].skin?]));
    let skin: &Skin = skins.max_by_key(|skin| skin.joints.len())?;
    let mut bound: Vec<Option<DAffine3>> = vec![None; scene.nodes.len()];
    for (joint, inverse) in skin.joints.iter().zip(&*skin.inverse_binds) {
        bound[joint.index()] = Some(inverse.inverse()).filter(DAffine3::is_finite);
    }
    let at = |joint: NodeId| Some(bound[joint.index()]?.translation);
    let bone = |&joint: &NodeId| {
        let parent = tree[joint].parent?;
        Some((at(joint)? - at(parent)?, skeleton.at(joint) - skeleton.at(parent)))
            .filter(|(bound, _)| bound.length() > 0.0)
    };
    let bones: Vec<(DVec3, DVec3)> = tree.joints.iter().filter_map(bone).collect();
    let mut scales: Vec<f64> = bones.iter().map(|(bound, rest)| rest.length() / bound.length()).collect();
    scales.sort_by(f64::total_cmp);
    let scale = scales.get(scales.len() / 2).copied().filter(|scale| scale.is_normal())?;
    let nearness = |turn: &DMat3| bones.iter().map(|(bound, rest)| (*turn * *bound).dot(*rest)).sum::<f64>();
    let ways = UPS.map(|(way, _)| way);
    let turns = ways
        .iter()
        .flat_map(|&x| ways.iter().filter(move |y| y.dot(x) == 0.0).map(move |&y| DMat3::from_cols(x, y, x.cross(y))));
    let turn = turns.max_by(|a, b| nearness(a).total_cmp(&nearness(b)))? * scale;
    if bones.iter().all(|(bound, rest)| (turn * *bound).distance(*rest) < SAME_POSE * tree.size) {
        return None;
    }

    let middle = Bounds::of(tree.joints.iter().filter_map(|&joint| at(joint)))?.center();
    let aside = (turn * middle).with_y(0.0);
    let shift = if aside.length() > tree.size { -aside } else { DVec3::ZERO };
    let (space, mut pose, mut world) =
        (DAffine3::from_mat3_translation(turn, shift), Pose::rest(scene), skeleton.rest.clone());
    for id in scene.node_ids() {
        let parent = scene[id].parent.map_or(DAffine3::IDENTITY, |parent| world[parent.index()]);
        let local = bound[id.index()].map(|bound| Transform::from_matrix(parent.inverse() * space * bound));
        pose[id] = local.filter(Transform::is_finite).unwrap_or(pose[id]);
        world[id.index()] = parent * pose[id].matrix();
    }
    Some(pose)
}
