//! The plane that a body is mirrored in, and each joint's partner across it.

use glam::DVec3;
use stride_scene::NodeId;

use super::tree::Figure;

/// Two chains whose bones differ by less than this share of their length are of one build.
pub(super) const ALIKE: f64 = 0.15;
/// Two that lie within this share of their length of each other's reflection are a pair, whatever their build.
const MIRRORED: f64 = 0.08;
/// A chain has left the middle once it is this share of its length to one side.
const ASIDE: f64 = 0.03;
/// Two that hold this share of all the bones, and end this share of their length apart, are one body end to end.
const HALVES: f64 = 0.85;
/// How much each joint counts beside the one before it. A pose moves the far end of a limb most.
const FADING: f64 = 0.3;
/// The longest branches of one joint that are paired. A centipede on one bone has fewer.
const MOST_BRANCHES: usize = 128;
/// The planes that are tried, beside those of the axes.
const MOST_PLANES: usize = 6;
/// A plane must fit this many times as well as an earlier, more usual one, to take its place.
const CLEARLY_BETTER: f64 = 1.1;

/// Left and right in one pose, before it is known which is which.
pub(super) struct Mirror {
    /// The plane's normal.
    pub(super) across: DVec3,
    /// The first joints of each pair of branches that hang from the middle, the one toward `across` first.
    pub(super) pairs: Vec<[NodeId; 2]>,
    /// The joints that are in no such branch, parents first.
    pub(super) middle: Vec<NodeId>,
    /// By node index.
    pub(super) partners: Vec<Option<NodeId>>,
    /// How much of the body is paired, and how well.
    fit: f64,
}

impl Mirror {
    /// Tries the planes of the axes, X first as nearly all rigs have it, and those between branches of one build.
    pub(super) fn of(figure: Figure) -> Self {
        let mut best = Self::along(figure, DVec3::X);
        for across in [DVec3::Z, DVec3::Y].into_iter().chain(planes(figure)) {
            let other = Self::along(figure, across);
            if other.fit > CLEARLY_BETTER * best.fit {
                best = other;
            }
        }
        best.pairs.clone().into_iter().for_each(|pair| best.pair_below(figure, pair));
        best
    }

    fn along(figure: Figure, across: DVec3) -> Self {
        let (tree, partners) = (figure.tree, vec![None; figure.world.len()]);
        let mut mirror = Self { across, pairs: Vec::new(), middle: vec![tree.joints[0]], partners, fit: 0.0 };
        let mut done = 0;
        while let Some(&joint) = mirror.middle.get(done) {
            let branches = tree[joint].children.iter().take(MOST_BRANCHES);
            let sided =
                |way: f64| branches.clone().copied().filter(move |&top| way * aside(figure, across, top).1 > 0.0);
            let (ones, others): (Vec<_>, Vec<_>) = (sided(1.0).collect(), sided(-1.0).collect());
            let cost = |a: NodeId, b: NodeId| {
                let (miss, unlike) = (mirror.miss(figure, a, b), tree.unlikeness(a, b));
                let is_long =
                    tree[a].reach > tree[a].offset && (tree[a].offset - tree[b].offset).abs() < ALIKE * tree.span(a);
                let is_pair = (miss < MIRRORED || unlike < ALIKE && is_long) && !are_halves(figure, a, b);
                is_pair.then_some(miss + unlike)
            };
            for [a, b] in cheapest(&ones, &others, cost) {
                mirror.fit += tree[a].total.min(tree[b].total) / (1.0 + mirror.miss(figure, a, b) / MIRRORED);
                (mirror.partners[a.index()], mirror.partners[b.index()]) = (Some(b), Some(a));
                mirror.pairs.push([a, b]);
            }
            mirror.middle.extend(tree[joint].children.iter().filter(|child| mirror.partners[child.index()].is_none()));
            done += 1;
        }
        mirror
    }

    fn pair_below(&mut self, figure: Figure, tops: [NodeId; 2]) {
        let mut open = vec![tops];
        while let Some([a, b]) = open.pop() {
            (self.partners[a.index()], self.partners[b.index()]) = (Some(b), Some(a));
            let [ones, others] =
                [a, b].map(|joint| &figure.tree[joint].children[..]).map(|all| &all[..all.len().min(MOST_BRANCHES)]);
            open.extend(cheapest(ones, others, |a, b| Some(self.miss(figure, a, b) + figure.tree.unlikeness(a, b))));
        }
    }

    /// How far one branch is from the reflection of another, each seen from its parent, as a share of their length.
    fn miss(&self, figure: Figure, a: NodeId, b: NodeId) -> f64 {
        let skip = aside(figure, self.across, a).0.min(aside(figure, self.across, b).0);
        let gaps = course(figure, a).zip(course(figure, b)).skip(skip).map(|(a, b)| a.reflect(self.across).distance(b));
        let (sum, weights, _) = gaps
            .take(4)
            .fold((0.0, 0.0, 1.0), |(sum, all, weight), gap| (sum + gap * weight, all + weight, weight * FADING));
        sum / (weights * figure.tree.span(a).min(figure.tree.span(b))).max(1e-12)
    }

    /// How far the pose is from its own reflection: the mean over paired joints, as a share of the body's size.
    pub(super) fn asymmetry(&self, figure: Figure) -> f64 {
        let gaps = self.pairs.iter().flat_map(|&[top, _]| {
            let origin = figure.at(figure.tree[top].parent.unwrap_or(top));
            figure.tree.chain(top).filter_map(move |joint| {
                Some(
                    (figure.at(joint) - origin)
                        .reflect(self.across)
                        .distance(figure.at(self.partners[joint.index()]?) - origin),
                )
            })
        });
        let (sum, count) = gaps.fold((0.0, 0.0_f64), |(sum, count), gap| (sum + gap, count + 1.0));
        sum / count.max(1.0) / figure.tree.size
    }
}

/// Whether two branches are the fore and hind parts of a long body that hangs from its middle, as a snake may.
fn are_halves(figure: Figure, a: NodeId, b: NodeId) -> bool {
    let (tree, top) = (figure.tree, &figure.tree[figure.tree.joints[0]]);
    let is_straight = figure.end(a).distance(figure.end(b)) > HALVES * (tree.span(a) + tree.span(b));
    is_straight && tree[a].total + tree[b].total > HALVES * (top.total - top.offset)
}

/// The joints of a branch's longest chain and then its end, as seen from its parent.
fn course(figure: Figure, top: NodeId) -> impl Iterator<Item = DVec3> {
    let origin = figure.at(figure.tree[top].parent.unwrap_or(top));
    let end = std::iter::once_with(move || figure.end(top));
    figure.tree.chain(top).map(move |joint| figure.at(joint)).chain(end).map(move |point| point - origin)
}

/// Where a branch first leaves the middle, and to which side; zero if it does not do so early on.
fn aside(figure: Figure, across: DVec3, top: NodeId) -> (usize, f64) {
    let offsets = course(figure, top).take(4).map(|point| point.dot(across)).enumerate();
    offsets.into_iter().find(|(_, offset)| offset.abs() > ASIDE * figure.tree.span(top)).unwrap_or((0, 0.0))
}

/// The normals of the planes between the longest branches that are of one build.
fn planes(figure: Figure) -> Vec<DVec3> {
    let (tree, mut found) = (figure.tree, Vec::new());
    for &joint in &tree.joints {
        let branches = &tree[joint].children[..tree[joint].children.len().min(MOST_BRANCHES)];
        for (index, &a) in branches.iter().enumerate() {
            for &b in branches[index + 1..].iter().take(3).filter(|&&b| tree.unlikeness(a, b) < ALIKE) {
                let mut gaps = course(figure, a).zip(course(figure, b)).map(|(a, b)| a - b);
                found.extend(
                    gaps.find(|gap| gap.length() > 2.0 * ASIDE * tree.span(a))
                        .map(|gap| (tree.span(a), gap.normalize())),
                );
            }
        }
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().take(MOST_PLANES).map(|(_, normal)| normal).collect()
}

/// Pairs one of each list, the cheapest first, for as long as any have a cost.
fn cheapest(ones: &[NodeId], others: &[NodeId], cost: impl Fn(NodeId, NodeId) -> Option<f64>) -> Vec<[NodeId; 2]> {
    let all = ones.iter().flat_map(|&a| others.iter().map(move |&b| [a, b]));
    let mut costs: Vec<(f64, [NodeId; 2])> = all.filter_map(|[a, b]| Some((cost(a, b)?, [a, b]))).collect();
    costs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut pairs: Vec<[NodeId; 2]> = Vec::new();
    for (_, [a, b]) in costs {
        if pairs.iter().all(|pair| pair[0] != a && pair[1] != b) {
            pairs.push([a, b]);
        }
    }
    pairs
}
