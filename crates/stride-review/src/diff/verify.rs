//! How faithful a conversion was, as one figure for joints and one for surfaces.

use serde::Serialize;
use stride_scene::{Clip, NodeId, Pose, Scene};

use super::Comparison;
use super::cloud::Matcher;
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
    let Comparison { old, new, .. } = *comparison;
    let meshes = comparison.nodes.node_pairs().filter(|&(a, b)| old[a].mesh.is_some() && new[b].mesh.is_some());
    let mut meshes: Vec<_> = meshes.map(|pair| (pair, Matcher::default())).collect();
    let mut worst: Option<Gap> = None;
    for &clips in takes {
        for share in &MOMENTS[..if clips.is_some() { MOMENTS.len() } else { 1 }] {
            let time = clips.map_or(0.0, |(clip, _)| clip.duration * share);
            let poses = match clips {
                Some((a, b)) => (Pose::at(old, a, time), Pose::at(new, b, time)),
                None => (Pose::rest(old), Pose::rest(new)),
            };
            let worlds = (poses.0.world(old), poses.1.world(new));
            for ((a, b), matcher) in &mut meshes {
                let points = rayon::join(
                    || Surface::new(old, *a, &poses.0, &worlds.0).points(),
                    || Surface::new(new, *b, &poses.1, &worlds.1).points(),
                );
                let floor = worst.as_ref().map_or(0.0, |gap| gap.distance);
                let distance = matcher.distance(&points.0, &points.1, floor);
                if distance > floor * (1.0 + 1e-9) {
                    let clip = clips.map(|(clip, _)| clip.name.clone());
                    worst = Some(Gap { distance, node: old[*a].name.clone(), clip, time });
                }
            }
        }
    }
    worst
}
