//! Which bone of the source each bone of the target follows, and whether it keeps its own length.

use std::collections::{BTreeSet, HashMap};

use glam::DVec3;
use stride_scene::{Bounds, Clip, NodeId, Pose, Property, Scene};

use super::Posed;
use crate::rig::clips::varies;
use crate::rig::names::without_namespace;

/// The poses of the clip in which a bone is watched for sliding.
const SAMPLES: u32 = 24;
/// As a share of the skeleton's size, how far a bone slides before it is taken to be placed, not jointed.
const FAR_SLIDE: f64 = 0.1;
/// As a share of the skeleton's size, how near the origin a root on the floor is.
const AT_ORIGIN: f64 = 0.02;

/// By the target's node index.
pub(super) struct Twins(Vec<Option<Twin>>);

/// A target bone's counterpart.
#[derive(Clone, Copy)]
pub(super) struct Twin {
    /// In the source.
    pub(super) node: NodeId,
    /// The target bone's nearest ancestor that has a twin.
    pub(super) anchor: Option<NodeId>,
    /// None for a bone that goes where its twin goes, as hips do.
    pub(super) link: Option<Link>,
}

/// The way from a bone's anchor to it at rest.
#[derive(Clone, Copy)]
pub(super) struct Link {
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
    /// Each scene comes with its rest pose.
    pub(super) fn find((source, theirs): (&Scene, &Posed), clip: &Clip, (target, ours): (&Scene, &Posed)) -> Self {
        let mut twins = Self::by_name(source, clip, target);
        let time = |sample: u32| clip.duration * f64::from(sample) / f64::from(SAMPLES);
        let samples: Vec<Posed> =
            (0..=SAMPLES).map(|it| Posed::new(source, Pose::at(source, clip, time(it)))).collect();
        let size = |places: Vec<DVec3>| Bounds::of(places).map_or(0.0, |bounds| bounds.size().length());
        let places = twins.pairs().map(|(node, twin)| (ours.place(node), samples[0].place(twin.node))).unzip();
        let [our_size, their_size] = <[Vec<DVec3>; 2]>::from(places).map(size);

        for node in target.node_ids() {
            let Some((twin, anchor)) = twins.of(node).and_then(|twin| Some((twin, twin.anchor?))) else { continue };
            let Some(above) = twins.of(anchor) else { continue };
            let offset = |posed: &Posed| posed.offset(above.node, twin.node);
            let first = offset(&samples[0]);
            let hangs_from_root = above.link.is_none() && ours.place(anchor).length() <= AT_ORIGIN * our_size;
            let slide = samples.iter().map(|posed| offset(posed).distance(first)).fold(0.0, f64::max);
            if hangs_from_root || slide > FAR_SLIDE * their_size {
                continue;
            }
            // Some files that hold only a clip have no true rest pose.
            let theirs =
                Some(offset(theirs)).filter(|rest| rest.distance(first) < 0.25 * first.length()).unwrap_or(first);
            let link = Link { anchor, above: above.node, ours: ours.offset(anchor, node), theirs, slide };
            twins.0[node.index()] = Some(Twin { link: Some(link), ..twin });
        }
        twins
    }

    /// Groups and meshes that stand still get no twin, since their axes are the exporter's whim.
    fn by_name(source: &Scene, clip: &Clip, target: &Scene) -> Self {
        // Of nodes of one name, the last into a map wins: the first that is not a mesh.
        let mut named: Vec<NodeId> =
            source.node_ids().rev().filter(|&it| !loose(&source[it].name).is_empty()).collect();
        named.sort_by_key(|&node| source[node].mesh.is_none());
        let by_name: HashMap<&str, NodeId> =
            named.iter().map(|&it| (without_namespace(&source[it].name), it)).collect();
        let by_letters: HashMap<String, NodeId> = named.iter().map(|&it| (loose(&source[it].name), it)).collect();

        let moving = moving(clip);
        let joints: BTreeSet<NodeId> = target.skins.iter().flat_map(|skin| skin.joints.iter().copied()).collect();
        let mut twins: Vec<Option<Twin>> = Vec::with_capacity(target.nodes.len());
        for (id, node) in target.node_ids().zip(&target.nodes) {
            let follows = |twin: &&NodeId| node.bone || joints.contains(&id) || moving.contains(twin);
            let found = by_name.get(without_namespace(&node.name)).or_else(|| by_letters.get(&loose(&node.name)));
            let anchor = || target.ancestors(id).find(|above| twins[above.index()].is_some());
            let twin = found.filter(follows).filter(|_| node.skin.is_none());
            twins.push(twin.map(|&node| Twin { node, anchor: anchor(), link: None }));
        }
        Self(twins)
    }

    pub(super) fn of(&self, node: NodeId) -> Option<Twin> {
        self.0[node.index()]
    }

    /// The target's nodes that have twins, parents first.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (NodeId, Twin)> {
        self.0.iter().enumerate().filter_map(|(index, twin)| Some((NodeId::new(index), (*twin)?)))
    }

    /// The target's leg length over the source's. The leg is the run of bones that drops farthest at rest; with none,
    /// all bones count.
    pub(super) fn leg_ratio(&self, ours: &Posed) -> Option<f64> {
        // The drop, the length in the target, and the length in the source.
        let (mut runs, mut all) = (vec![DVec3::ZERO; self.0.len()], DVec3::ZERO);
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

/// The nodes whose transforms change in a clip.
pub(super) fn moving(clip: &Clip) -> BTreeSet<NodeId> {
    let moves = clip.tracks.iter().filter(|track| track.property != Property::Weights && varies(track));
    moves.map(|track| track.node).collect()
}

/// A name's letters and digits, since exporters write an underscore, or nothing, for a space or a point.
fn loose(name: &str) -> String {
    without_namespace(name).chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
