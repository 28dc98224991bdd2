//! How faithful a conversion was, as one figure for joints and one for surfaces.

use std::collections::BTreeSet;

use glam::DAffine3;
use serde::Serialize;
use stride_scene::{Clip, NodeId, Pose, Scene};

use super::Comparison;
use super::cloud::Matcher;
use super::moving::{AtRest, Moving};
use super::surface::Surface;

/// When surfaces are compared, as shares of a clip. They are uneven so as to fall between keys.
const MOMENTS: [f64; 5] = [0.0, 0.213, 0.477, 0.739, 1.0];

/// The worst differences in world space between two scenes.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct PoseError {
    /// Of the joints, at rest and at and between all keys. None if they are the same.
    pub joints: Option<Gap>,
    /// Of the vertices, at rest and at five moments of each clip. None if they are the same.
    pub surfaces: Option<Gap>,
    /// The first scene's longest side at rest, in metres.
    pub size: f64,
    /// The clips, and the nodes with a mesh, that the second scene lacks.
    pub missing: Vec<String>,
}

/// A difference, with where and when it is.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Gap {
    /// In metres.
    pub distance: f64,
    /// The node's name.
    pub node: String,
    /// The clip's name; none at rest.
    pub clip: Option<String>,
    /// In seconds.
    pub time: f64,
}

impl PoseError {
    /// The larger of the two, in metres.
    pub fn distance(&self) -> f64 {
        self.joints.iter().chain(&self.surfaces).map(|gap| gap.distance).fold(0.0, f64::max)
    }
}

/// Compares a scene with its conversion.
pub fn worst_error(source: &Scene, converted: &Scene) -> PoseError {
    let comparison = Comparison::new(source, converted, 0.0);
    let mut clips = comparison.pair_clips();
    clips.join_rest(|_, _| true);
    let paired = clips.pairs().map(|(old, new)| Some((&source.clips[old], &converted.clips[new])));
    let takes: Vec<Option<(&Clip, &Clip)>> = std::iter::once(None).chain(paired).collect();

    let joints = takes.iter().filter_map(|&clips| {
        let moved = comparison.movement(clips)?;
        let clip = clips.map(|(clip, _)| clip.name.clone());
        Some(Gap { distance: moved.distance, node: moved.joint, clip, time: moved.time })
    });
    let kept = |node: &NodeId| comparison.nodes.new_of(node.index()).is_some_and(|n| converted.nodes[n].mesh.is_some());
    let lost_meshes = source.node_ids().filter(|node| source[*node].mesh.is_some() && !kept(node));
    let lost_clips = clips.removed().into_iter().map(|clip| source.clips[clip].name.clone());
    PoseError {
        joints: joints.max_by(|a, b| a.distance.total_cmp(&b.distance)),
        surfaces: worst_surface(&comparison, &takes),
        size: source.bounds(&Pose::rest(source)).map_or(0.0, |bounds| bounds.size().max_element()),
        missing: lost_clips.chain(lost_meshes.map(|node| source[node].name.clone())).collect(),
    }
}

fn worst_surface(comparison: &Comparison, takes: &[Option<(&Clip, &Clip)>]) -> Option<Gap> {
    let Comparison { old, new, ref rests, .. } = *comparison;
    let meshes = comparison.nodes.node_pairs().filter(|&(a, b)| old[a].mesh.is_some() && new[b].mesh.is_some());
    let mut meshes: Vec<_> = meshes.map(|pair| (pair, Matcher::default())).collect();
    let mut was = PosedMeshes::new(old, &rests[0], meshes.iter().map(|(pair, _)| pair.0));
    let mut is = PosedMeshes::new(new, &rests[1], meshes.iter().map(|(pair, _)| pair.1));
    let mut worst: Option<Gap> = None;
    for &clips in takes {
        let (old_clip, new_clip) = clips.unzip();
        let sides = [rests[0].playing(old_clip), rests[1].playing(new_clip)];
        // What a clip leaves still is as it was at rest.
        let (moved, moments): (BTreeSet<usize>, _) = match clips {
            Some(_) => (was.meshes_moved(&sides[0]).chain(is.meshes_moved(&sides[1])).collect(), &MOMENTS[..]),
            None => ((0..meshes.len()).collect(), &MOMENTS[..1]),
        };
        for share in moments {
            let time = old_clip.map_or(0.0, |clip| clip.duration * share);
            was.play(old_clip, &sides[0], time);
            is.play(new_clip, &sides[1], time);
            for &mesh in &moved {
                let ((a, b), matcher) = &mut meshes[mesh];
                let points = rayon::join(|| was.surface(*a).points(), || is.surface(*b).points());
                let floor = worst.as_ref().map_or(0.0, |gap| gap.distance);
                let distance = matcher.distance(&points.0, &points.1, floor);
                if distance > floor * (1.0 + 1e-9) {
                    let clip = old_clip.map(|clip| clip.name.clone());
                    worst = Some(Gap { distance, node: old[*a].name.clone(), clip, time });
                }
            }
        }
        was.rest(&sides[0], &rests[0]);
        is.rest(&sides[1], &rests[1]);
    }
    worst
}

/// A scene that is posed by one clip after another, with some of its meshes.
struct PosedMeshes<'a> {
    scene: &'a Scene,
    /// Only its morph weights are of use.
    pose: Pose,
    world: Vec<DAffine3>,
    /// For each node, the places in the list of the meshes that it holds or bends.
    carried: Vec<Vec<usize>>,
}

impl<'a> PosedMeshes<'a> {
    fn new(scene: &'a Scene, rest: &AtRest, meshes: impl Iterator<Item = NodeId>) -> Self {
        let mut carried = vec![Vec::new(); scene.nodes.len()];
        for (place, mesh) in meshes.enumerate() {
            let joints = scene[mesh].skin.iter().flat_map(|&skin| &scene[skin].joints);
            joints.chain([&mesh]).for_each(|node| carried[node.index()].push(place));
        }
        Self { scene, pose: Pose::rest(scene), world: rest.world.clone(), carried }
    }

    fn meshes_moved(&self, moving: &Moving) -> impl Iterator<Item = usize> {
        moving.nodes.iter().flat_map(|node| self.carried[node.index()].iter().copied())
    }

    fn play(&mut self, clip: Option<&Clip>, moving: &Moving, time: f64) {
        clip.into_iter().for_each(|clip| self.pose.apply(clip, time));
        moving.player.place(moving.nodes.iter().copied(), time, &mut self.world);
    }

    fn rest(&mut self, moving: &Moving, rest: &AtRest) {
        self.pose.weights.clear();
        moving.nodes.iter().for_each(|node| self.world[node.index()] = rest.world[node.index()]);
    }

    fn surface(&self, node: NodeId) -> Surface<'a> {
        Surface::new(self.scene, node, &self.pose, &self.world)
    }
}
