//! Which bone of the source each bone of the target follows, and whether it keeps its own length.

use glam::DVec3;
use stride_scene::{Bounds, Clip, NodeId, Pose, Scene};

use super::PlacedPose;
use crate::retarget::{bones, moving};

/// The poses of the clip in which a bone is watched for sliding.
const SAMPLES: u32 = 24;
/// As a share of the skeleton's size, how far a bone slides before it is taken to be placed, not jointed.
const FAR_SLIDE: f64 = 0.1;
/// As a share of the skeleton's size, how near the origin a root on the floor is.
const AT_ORIGIN: f64 = 0.02;
/// Some files that hold only a clip have no true rest pose: their links are this share of a length from the first frame's.
const FALSE_REST: f64 = 0.25;

/// The counterparts of a target's bones.
pub(super) struct Twins {
    /// By the target's node index.
    twins: Vec<Option<Twin>>,
    /// From corner to corner of the target's bones that have one.
    pub(super) size: f64,
}

/// A target bone's counterpart.
#[derive(Clone, Copy)]
pub(super) struct Twin {
    /// In the source.
    pub(super) node: NodeId,
    /// The target bone's nearest ancestor that has a twin.
    pub(super) anchor: Option<NodeId>,
    /// None for a bone that goes where its twin goes, as hips do.
    pub(super) link: Option<AnchorLink>,
}

/// The way from a bone's anchor to it at rest.
#[derive(Clone, Copy)]
pub(super) struct AnchorLink {
    pub(super) anchor: NodeId,
    /// The anchor's twin.
    pub(super) above: NodeId,
    /// In the target, along the anchor's axes.
    pub(super) ours: DVec3,
    /// In the source, along the axes of the anchor's twin.
    pub(super) theirs: DVec3,
    /// The farthest that the clip takes the twin from where it starts.
    pub(super) slide: f64,
}

impl Twins {
    /// Each scene comes with its rest pose. `follows` gives a source node for each of the target's.
    pub(super) fn new(
        (source, theirs): (&Scene, &PlacedPose),
        clip: &Clip,
        (target, ours): (&Scene, &PlacedPose),
        follows: &[Option<NodeId>],
    ) -> Self {
        let mut twins = Self::unlinked(clip, target, follows);
        let time = |sample: u32| clip.duration * f64::from(sample) / f64::from(SAMPLES);
        let samples: Vec<PlacedPose> =
            (0..=SAMPLES).map(|it| PlacedPose::new(source, Pose::at(source, clip, time(it)))).collect();
        let size = |places: Vec<DVec3>| Bounds::of(places).map_or(0.0, |bounds| bounds.size().length());
        let places = twins.pairs().map(|(node, twin)| (ours.place(node), samples[0].place(twin.node))).unzip();
        let [our_size, their_size] = <[Vec<DVec3>; 2]>::from(places).map(size);

        for node in target.node_ids() {
            let Some((twin, anchor)) = twins.of(node).and_then(|twin| Some((twin, twin.anchor?))) else { continue };
            let Some(above) = twins.of(anchor) else { continue };
            let offset = |posed: &PlacedPose| posed.offset(above.node, twin.node);
            let first = offset(&samples[0]);
            let hangs_from_root = above.link.is_none() && ours.place(anchor).length() <= AT_ORIGIN * our_size;
            let slide = samples.iter().map(|posed| offset(posed).distance(first)).fold(0.0, f64::max);
            if hangs_from_root || slide > FAR_SLIDE * their_size {
                continue;
            }
            let theirs =
                Some(offset(theirs)).filter(|rest| rest.distance(first) < FALSE_REST * first.length()).unwrap_or(first);
            let link = AnchorLink { anchor, above: above.node, ours: ours.offset(anchor, node), theirs, slide };
            twins.twins[node.index()] = Some(Twin { link: Some(link), ..twin });
        }
        Self { size: our_size, ..twins }
    }

    /// Groups and meshes that stand still get no twin, since their axes are the exporter's whim.
    fn unlinked(clip: &Clip, target: &Scene, follows: &[Option<NodeId>]) -> Self {
        let (moving, is_bone) = (moving(clip), bones(target));
        let mut twins: Vec<Option<Twin>> = Vec::with_capacity(target.nodes.len());
        for (id, node) in target.node_ids().zip(&target.nodes) {
            let counts = |twin: &NodeId| node.skin.is_none() && (is_bone[id.index()] || moving.contains(twin));
            let anchor = || target.ancestors(id).find(|above| twins[above.index()].is_some());
            twins.push(follows[id.index()].filter(counts).map(|node| Twin { node, anchor: anchor(), link: None }));
        }
        Self { twins, size: 0.0 }
    }

    pub(super) fn of(&self, node: NodeId) -> Option<Twin> {
        self.twins[node.index()]
    }

    /// The target's nodes that have twins, parents first.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (NodeId, Twin)> {
        self.twins.iter().enumerate().filter_map(|(index, twin)| Some((NodeId::new(index), (*twin)?)))
    }

    /// The target's leg length over the source's. The leg is the run of bones that drops farthest at rest; with none,
    /// all bones count.
    pub(super) fn leg_ratio(&self, ours: &PlacedPose) -> Option<f64> {
        // The drop, the length in the target, and the length in the source.
        let (mut runs, mut all) = (vec![DVec3::ZERO; self.twins.len()], DVec3::ZERO);
        for (node, link) in self.pairs().filter_map(|(node, twin)| Some((node, twin.link?))) {
            let drop = ours.place(link.anchor).y - ours.place(node).y;
            let measures = DVec3::new(drop, link.ours.length(), link.theirs.length());
            all += measures;
            if drop > 0.5 * link.ours.length() {
                runs[node.index()] = runs[link.anchor.index()] + measures;
            }
        }
        let leg = runs.into_iter().max_by(|a, b| a.x.total_cmp(&b.x)).filter(|leg| leg.x > 0.0).unwrap_or(all);
        Some(leg.y / leg.z).filter(|ratio| ratio.is_normal())
    }
}
