//! Playing a clip of one skeleton on another.
//!
//! Skeletons that are one, under other names, axes, units or rest poses, are `kin`: each bone follows its twin, and
//! between equal ones the keys are copied. Any others are paired by the parts of the `body`.

mod body;
mod kin;
mod map;
mod morphs;
mod names;

use std::collections::BTreeSet;

use glam::{DQuat, DVec3};
use stride_anatomy::Given;
use stride_scene::notes::{ClipNotes, TravelNote};
use stride_scene::{Clip, NodeId, Property, Scene, Track};

pub(crate) use self::body::Reference;
use self::kin::{Bond, Kin};
pub use self::map::{BoneMap, Pair, UnknownBone};
use self::morphs::Morph;
pub use self::names::{listed, meant, without_namespace};
use crate::keys::varies;
use crate::puppet::Puppet;

/// A scene, with its body if it has one.
pub struct Character<'a> {
    /// Its skeleton.
    pub scene: &'a Scene,
    puppet: Option<Puppet<'a>>,
}

impl<'a> Character<'a> {
    /// Finds the body.
    pub fn of(scene: &'a Scene) -> Self {
        Self::with(scene, &Given::default())
    }

    /// Finds all of the body that is not given.
    pub fn with(scene: &'a Scene, given: &Given) -> Self {
        Self { scene, puppet: Puppet::of(scene, None, given) }
    }
}

/// How to retarget.
#[derive(Clone, Copy, Debug)]
pub struct Approach<'a> {
    /// Overrules the pairs that are found.
    pub map: &'a BoneMap,
    /// Whether to plant feet and hands, and keep arms outside the body.
    pub plant: bool,
    /// Whether equal skeletons get the clip's own keys, and not one on each frame for each bone.
    pub copy: bool,
    /// Holds where the skeletons cannot tell better.
    pub fit: Fit,
}

/// From the source's world to the target's.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    /// For every length.
    pub factor: f64,
    /// About the origin.
    pub turn: DQuat,
}

impl Fit {
    /// Changes nothing.
    pub const NONE: Self = Self { factor: 1.0, turn: DQuat::IDENTITY };
}

/// How bones were paired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// The skeletons are equal, and the keys are the clip's own.
    Copied,
    /// They are one skeleton, with the same names.
    Names,
    /// They are one skeleton, with other names.
    Shape,
    /// By their places in the two bodies.
    Body,
    /// As the user said, with nothing else to go by.
    Map,
}

/// Why two skeletons do not go together: a sentence for each part that has no partner.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch(pub Vec<String>);

/// A clip on the target.
pub struct Retargeted {
    /// At the times of the source's.
    pub clip: Clip,
    /// How it got there.
    pub method: Method,
    /// Source nodes, each with a target node that follows it.
    pub pairs: Vec<(NodeId, NodeId)>,
    /// The source's nodes that move, and that none follows.
    pub unpaired: Vec<NodeId>,
    /// The target's limbs for which the source has none.
    pub idle: Vec<&'static str>,
    /// If only some names happen to match, why the result is not to be trusted.
    pub mismatch: Option<Mismatch>,
}

/// Puts one of the source's clips on the target. It is an error if nothing at all can be paired.
pub fn clip(source: &Character, clip: &Clip, target: &Character, options: &Approach) -> Result<Retargeted, Mismatch> {
    let (from, onto) = (source.scene, target.scene);
    let bodies = source.puppet.as_ref().zip(target.puppet.as_ref());
    let misfit = bodies.and_then(|(source, target)| body::mismatch(source, target));
    let kin = |mut follows: Vec<Option<NodeId>>, bond: Bond| {
        options.map.overrule(&mut follows);
        Kin::new((from, clip), onto, (&follows, bond), options.fit)
    };
    let namesakes = names::namesakes(from, onto);
    let made = match (kinship(source, clip, target, &namesakes, options.fit), bodies) {
        (Some((follows, method)), _) => by_twins(&kin(follows, Bond::Likeness), method, options),
        (None, Some((source, target))) if misfit.is_none() && body::is_whole(source, target, &namesakes) => {
            body::retarget(source, clip, target, &namesakes, options)
        }
        _ if options.map.is_empty() => by_twins(&kin(namesakes, Bond::Likeness), Method::Names, options),
        _ => by_twins(&kin(namesakes, Bond::Map), Method::Map, options),
    };
    let Made { mut tracks, method, pairs, idle, factor } = made;

    let followed: BTreeSet<NodeId> = pairs.iter().map(|&(from, _)| from).collect();
    let (moving, morphs) = (moving(clip), Morph::all(from, clip, onto));
    let unpaired: Vec<NodeId> = moving.difference(&followed).copied().collect();
    let why = || misfit.clone().unwrap_or_else(|| strangers(from, &unpaired, onto));
    if morphs.is_empty() && !clip.tracks.iter().any(|track| followed.contains(&track.node)) {
        return Err(why());
    }
    // A rig with no fingers, or a clip of one arm, is as it should be.
    let is_mostly_still =
        2 * unpaired.len() > moving.len() && 2 * pairs.len() < bones(onto).iter().filter(|it| **it).count();
    let is_chance = method == Method::Names && (is_mostly_still || misfit.is_some() && !unpaired.is_empty());
    tracks.extend(morphs.iter().filter_map(Morph::track));
    let (name, properties) = (clip.name.clone(), clip.properties.clone());
    let mut made =
        Clip { name, duration: clip.duration, rate: Some(clip.frame_rate()), tracks, properties, ..Clip::default() };
    made.set_notes(&notes(clip.notes(), target, factor));
    Ok(Retargeted { clip: made, method, mismatch: is_chance.then(why), pairs, unpaired, idle })
}

/// What still holds of a bake's notes: that it loops, and the travel that it lacks, by which `check` judges its feet.
fn notes(ClipNotes { looping, travel, .. }: ClipNotes, target: &Character, factor: f64) -> ClipNotes {
    let scaled = |(actor, note): (&str, &TravelNote)| {
        let frames = note.frames.iter().map(|&[x, y, z, heading]| [x * factor, y * factor, z * factor, heading]);
        TravelNote { actor: actor.into(), frames: frames.collect() }
    };
    let travel = target.puppet.as_ref().and_then(Puppet::actor).zip(travel.first()).map(scaled);
    ClipNotes { looping, travel: travel.into_iter().collect(), ..ClipNotes::default() }
}

/// What one method makes of a clip.
struct Made {
    tracks: Vec<Track>,
    method: Method,
    pairs: Vec<(NodeId, NodeId)>,
    idle: Vec<&'static str>,
    /// The target's size over the source's.
    factor: f64,
}

/// If the two are one skeleton, the source node that each of the target's follows.
fn kinship(
    source: &Character,
    clip: &Clip,
    target: &Character,
    namesakes: &[Option<NodeId>],
    fit: Fit,
) -> Option<(Vec<Option<NodeId>>, Method)> {
    let (from, onto) = (source.scene, target.scene);
    let kin = |follows: &[Option<NodeId>]| Kin::new((from, clip), onto, (follows, Bond::Likeness), fit);
    let puppets = || source.puppet.iter().chain(&target.puppet);
    let (named, frame) = (kin(namesakes), target.puppet.as_ref().map(|it| body::frame(&it.body)));
    // Bones of other axes are compared at rest, which a skeleton that rests folded up will not do for.
    let can_compare = !named.goes_by_rest || puppets().all(|it| it.body.stands_at_rest || it.body.has_mesh);
    if can_compare && frame.is_some_and(|frame| named.is_proportionate(frame.into_iter())) {
        return Some((namesakes.to_vec(), Method::Names));
    }
    let doubles = kin::shape::doubles(from, onto).filter(|doubles| doubles != namesakes)?;
    let follows: Vec<_> = doubles.iter().zip(namesakes).map(|(double, namesake)| double.or(*namesake)).collect();
    let (shaped, all) = (kin(&follows), onto.node_ids().filter(|node| doubles[node.index()].is_some()));
    let can_compare = !shaped.goes_by_rest || puppets().all(|it| it.body.stands_at_rest || it.body.has_mesh);
    (can_compare && doubles.iter().flatten().count() > 2 && shaped.is_proportionate(all))
        .then_some((follows, Method::Shape))
}

fn by_twins(kin: &Kin, method: Method, options: &Approach) -> Made {
    let pairs = kin.pairs().map(|(to, from)| (from, to)).collect();
    match options.copy.then(|| kin.copied()).flatten() {
        Some(tracks) => Made { tracks, method: Method::Copied, pairs, idle: Vec::new(), factor: kin.factor() },
        None => Made { tracks: kin.sampled(), method, pairs, idle: Vec::new(), factor: kin.factor() },
    }
}

/// For skeletons that are no bodies, some of the names on each side.
fn strangers(source: &Scene, unpaired: &[NodeId], target: &Scene) -> Mismatch {
    let is_bone = bones(target);
    let ours: Vec<NodeId> = target.node_ids().filter(|node| is_bone[node.index()]).collect();
    let (theirs, ours) = (names::some_of(source, unpaired), names::some_of(target, &ours));
    Mismatch(vec![format!("the two have no shape or names in common: the clip moves {theirs}, and the rig has {ours}")])
}

/// For each node, whether it is a bone, or a joint of a skin.
pub(crate) fn bones(scene: &Scene) -> Vec<bool> {
    let mut bones: Vec<bool> = scene.nodes.iter().map(|node| node.bone).collect();
    scene.skins.iter().flat_map(|skin| &skin.joints).for_each(|joint| bones[joint.index()] = true);
    bones
}

/// The nodes whose transforms change in a clip.
fn moving(clip: &Clip) -> BTreeSet<NodeId> {
    let moves = clip.tracks.iter().filter(|track| track.property != Property::Weights && varies(track));
    moves.map(|track| track.node).collect()
}

/// A bone's scale, once it has grown as another has. `axes` is the rotation from its axes to the other's.
pub(crate) fn grown(scale: DVec3, growth: DVec3, axes: DQuat) -> DVec3 {
    let growth = DVec3::from(DVec3::AXES.map(|axis| (axes * axis).map(|along| along * along).dot(growth)));
    if growth.is_finite() { scale * growth } else { scale }
}
