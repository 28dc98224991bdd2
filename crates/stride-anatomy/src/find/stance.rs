//! The limbs that carry a body in one pose, with one way taken for up.
//!
//! A leg is one of a pair, reaches the floor and holds the body above it. So a tail is none, and nor is a fin, a
//! skirt or a lock of hair. Each joint counts as no higher than its partner, so a foot in mid-step is still down.

use glam::DVec3;
use stride_scene::NodeId;

use super::mirror::{ALIKE, Mirror};
use super::tree::Figure;

/// A limb shorter than this share of the body's size carries nothing.
const SHORTEST: f64 = 0.04;
/// A leg is at least this share of the longest.
const SHORTEST_BESIDE: f64 = 0.4;
/// A limb whose flesh comes within this share of its length of the floor touches it.
const TOUCHING: f64 = 0.12;
/// Some joint of a leg is this share of its length above the floor.
const RAISED: f64 = 0.12;
/// A limb sprawls if it reaches out by more than this share of how far it reaches down.
const SPRAWLING: f64 = 0.9;
/// A limb that is straighter than this, from end to end over its length, has no knee.
const KNEELESS: f64 = 0.96;
/// How far outside its feet the middle of a standing body may be, as a share of a leg's length.
const BALANCE: f64 = 0.45;
/// Of the legs that share a bone, each is at least this share of the longest.
const SHARING: f64 = 0.5;
/// A marker may be this many times as far off the floor as flesh, as it is inside the flesh or beyond it.
const MARKER_SLACK: f64 = 3.0;
/// A wheel's flesh rises above its joint by more than this share of how far it hangs below.
const ROUND: f64 = 0.6;
/// Limbs whose tops are within this share of a leg's length in height begin side by side.
const LEVEL: f64 = 0.3;
/// A leg is at least this share of the length of the hair or the arm that hangs past it.
const STUBBY: f64 = 0.25;
/// A second chain begins and ends within these shares of a leg's length of it, and a skirt begins within this share.
const DOUBLE: (f64, f64) = (0.02, 0.3);
const SKIRT: f64 = 0.4;
/// One limb is lower than another by more than this share of its length.
const LOWER: f64 = 0.01;

/// How a body stands in one pose.
pub(super) struct Stance {
    pub(super) up: DVec3,
    /// The height of its soles along `up`.
    pub(super) floor: f64,
    pub(super) limbs: Vec<Support>,
    /// How well it stands: about 1 on straight legs, and none if it would fall.
    pub(super) poise: Option<f64>,
}

/// A chain from the trunk to the floor.
pub(super) struct Support {
    pub(super) chain: Vec<NodeId>,
    pub(super) length: f64,
    /// Of its lowest flesh and of its highest joint, along `up`.
    low: f64,
    high: f64,
    /// From its highest joint to its end.
    span: DVec3,
}

impl Stance {
    pub(super) fn of(figure: Figure, mirror: &Mirror, up: DVec3) -> Self {
        let search = Search::new(figure, mirror, up);
        let tops = mirror.pairs.iter().flatten().filter(|&&top| figure.tree[top].reach > SHORTEST * figure.tree.size);
        let mut limbs: Vec<Support> =
            tops.flat_map(|&top| search.chains(top)).map(|chain| search.support(chain)).collect();
        limbs.retain(|limb| {
            limb.length > SHORTEST * figure.tree.size
                && limb.high - limb.low > RAISED * limb.length
                && search.hangs(limb)
        });
        let floor = limbs.iter().map(|limb| limb.low).fold(f64::INFINITY, f64::min);
        limbs.retain(|limb| limb.low < floor + TOUCHING * limb.length);
        let idle: Vec<bool> =
            limbs.iter().map(|limb| limbs.iter().any(|other| search.carries_for(other, limb))).collect();
        let mut limbs: Vec<Support> =
            limbs.into_iter().zip(idle).filter(|(_, idle)| !idle).map(|(limb, _)| limb).collect();
        let longest = limbs.iter().map(|limb| limb.length).fold(0.0, f64::max);
        limbs.retain(|limb| limb.length > SHORTEST_BESIDE * longest);
        if search.are_fins(&limbs, floor) {
            limbs.clear();
        }
        limbs.extend(search.odd_legs(&limbs, floor));
        Self { up, floor, poise: search.poise(&limbs, floor), limbs }
    }
}

struct Search<'a> {
    figure: Figure<'a>,
    mirror: &'a Mirror,
    up: DVec3,
    /// By node index, how low a joint's own flesh comes, and that of all that hangs from it.
    own: Vec<f64>,
    lowest: Vec<f64>,
}

impl<'a> Search<'a> {
    fn new(figure: Figure<'a>, mirror: &'a Mirror, up: DVec3) -> Self {
        let mut own = vec![f64::INFINITY; figure.world.len()];
        figure.tree.joints.iter().for_each(|&joint| own[joint.index()] = -figure.extent(joint, -up));
        let mut lowest = own.clone();
        for &joint in figure.tree.joints.iter().rev() {
            let partner = mirror.partners[joint.index()].unwrap_or(joint);
            let below = figure.tree[joint].children.iter().map(|child| lowest[child.index()]);
            lowest[joint.index()] = below.fold(own[joint.index()].min(own[partner.index()]), f64::min);
        }
        Self { figure, mirror, up, own, lowest }
    }

    fn height(&self, joint: NodeId) -> f64 {
        self.figure.at(joint).dot(self.up)
    }

    /// The chains from a joint to its lowest flesh. There are several where legs share a bone, as a spider's may.
    fn chains(&self, top: NodeId) -> Vec<Vec<NodeId>> {
        let (tree, mut chains, mut open) = (self.figure.tree, Vec::new(), vec![vec![top]]);
        while let Some(mut chain) = open.pop() {
            let (last, walked) = (chain[chain.len() - 1], self.figure.length(&chain));
            let (children, low) = (tree[last].children.iter().copied(), self.lowest[last.index()]);
            let is_leg = |&child: &NodeId| {
                let reach = tree[child].reach;
                reach > walked.max(2.0 * tree[child].offset).max(SHARING * tree[last].reach)
                    && self.lowest[child.index()] < low + 2.0 * TOUCHING * reach
            };
            let is_down = |&child: &NodeId| {
                let slack = if tree[child].is_marker { MARKER_SLACK * TOUCHING } else { TOUCHING };
                self.lowest[child.index()] < low + slack * tree[top].reach
            };
            if children.clone().filter(is_leg).count() > 1 {
                open.extend(children.filter(is_leg).map(|child| vec![child]));
            } else if let Some(next) = children.into_iter().find(is_down) {
                chain.push(next);
                open.push(chain);
            } else {
                chains.push(chain);
            }
        }
        chains
    }

    fn support(&self, chain: Vec<NodeId>) -> Support {
        let (figure, last) = (self.figure, chain[chain.len() - 1]);
        let peak = chain.iter().copied().max_by(|&a, &b| self.height(a).total_cmp(&self.height(b))).unwrap_or(last);
        let end = if figure.tree[last].children.is_empty() { figure.tip(last) } else { figure.at(last) };
        Support {
            length: figure.length(&chain) + end.distance(figure.at(last)),
            low: self.lowest[chain[0].index()],
            high: self.height(peak),
            span: end - figure.at(peak),
            chain,
        }
    }

    /// A leg's flesh hangs from its highest joint, and a wheel's is all round it.
    fn hangs(&self, limb: &Support) -> bool {
        let top = limb.chain.iter().map(|&joint| self.figure.extent(joint, self.up)).fold(f64::MIN, f64::max);
        limb.chain.len() > 2 || top - limb.high < ROUND * (limb.high - limb.low)
    }

    fn sprawls(&self, limb: &Support) -> bool {
        limb.span.reject_from_normalized(self.up).length() > SPRAWLING * (limb.high - limb.low)
    }

    /// Whether one limb does the carrying, and another only hangs to the floor over it or beside it.
    fn carries_for(&self, leg: &Support, other: &Support) -> bool {
        let (figure, [top, other_top]) = (self.figure, [leg, other].map(|limb| limb.chain[0]));
        if top == other_top
            || self.mirror.partners[top.index()] == Some(other_top)
            || self.sprawls(leg)
            || self.sprawls(other)
        {
            return false;
        }
        let apart = figure.at(other_top) - figure.at(top);
        let (rise, aside) = (apart.dot(self.up), apart.reject_from_normalized(self.up).length());
        // Long arms or long hair.
        if rise > LEVEL * leg.length {
            return aside < rise
                && leg.low < other.low + TOUCHING / 2.0 * leg.length
                && leg.length > STUBBY * other.length;
        }
        // A skirt, or a second chain that drives the first.
        let is_double =
            aside < DOUBLE.0 * leg.length && figure.end(top).distance(figure.end(other_top)) < DOUBLE.1 * leg.length;
        let is_unlike = aside < SKIRT * leg.length && figure.tree.unlikeness(top, other_top) > ALIKE;
        let is_lower = (leg.low - other.low).abs() > LOWER * leg.length;
        let is_better =
            if is_lower { leg.low < other.low } else { (leg.chain.len(), other_top) > (other.chain.len(), top) };
        rise > -LEVEL * leg.length && (is_double || is_unlike) && is_better
    }

    /// One pair that sprawls cannot carry a body. Several can if they have knees, or were modelled on the floor.
    fn are_fins(&self, limbs: &[Support], floor: f64) -> bool {
        let is_blade = |limb: &Support| {
            let last = limb.chain[limb.chain.len() - 1];
            let outer = limb.chain.get(1).filter(|_| limb.chain.len() > 2).unwrap_or(&limb.chain[0]);
            let length = limb.length - self.figure.at(*outer).distance(self.figure.at(limb.chain[0]));
            self.figure.tip(last).distance(self.figure.at(*outer)) > KNEELESS * length
                && floor.abs() > TOUCHING * limb.length
        };
        limbs.iter().all(|limb| self.sprawls(limb) && (limbs.len() < 3 || is_blade(limb)))
    }

    /// Those with no partner that are built like the others and stand with them.
    fn odd_legs(&self, limbs: &[Support], floor: f64) -> Vec<Support> {
        let tree = self.figure.tree;
        let is_like = |top: NodeId, limb: &Support| {
            tree[top].parent == tree[limb.chain[0]].parent
                && tree.unlikeness(top, limb.chain[0]) < ALIKE / 2.0
                && self.lowest[top.index()] < floor + TOUCHING * limb.length
        };
        let tops = self.mirror.middle.iter().copied().filter(|&top| limbs.iter().any(|limb| is_like(top, limb)));
        tops.flat_map(|top| self.chains(top)).map(|chain| self.support(chain)).collect()
    }

    fn poise(&self, limbs: &[Support], floor: f64) -> Option<f64> {
        let (figure, tree) = (self.figure, self.figure.tree);
        let mean = |measure: &dyn Fn(&Support) -> f64| limbs.iter().map(measure).sum::<f64>() / limbs.len() as f64;
        let (length, hub) = (mean(&|limb| limb.length), tree[limbs.first()?.chain[0]].parent?);
        // A root or a marker may be anywhere, and a tail may droop through the floor.
        let counts = |joint: &NodeId| match figure.skeleton.has_mesh {
            true => tree[*joint].bulk > 0.0,
            false => !tree[*joint].children.is_empty() && tree.upward(hub).skip(1).all(|above| above != *joint),
        };
        let middle: Vec<NodeId> = self.mirror.middle.iter().copied().filter(counts).chain([hub]).collect();
        let sunk = middle.iter().filter(|joint| self.own[joint.index()] < floor - TOUCHING * length).count();
        let weight = |joint: NodeId| tree[joint].bulk.max(1e-12 * length);
        let centre = middle.iter().map(|&joint| figure.at(joint) * weight(joint)).sum::<DVec3>()
            / middle.iter().map(|&joint| weight(joint)).sum::<f64>();
        let is_over = |way: DVec3| {
            let feet = limbs.iter().map(|limb| figure.at(limb.chain[limb.chain.len() - 1]).dot(way));
            centre.dot(way) < feet.fold(f64::MIN, f64::max) + BALANCE * length
        };
        let along = self.mirror.across.cross(self.up).normalize_or_zero();
        let may_droop = if self.up == DVec3::Y { middle.len() / 3 } else { 0 };
        // Only the usual way up is believed of a body that hangs between its legs.
        let least = if self.up == DVec3::Y { floor } else { floor.midpoint(mean(&|limb| limb.high)) };
        let stands = sunk <= may_droop && centre.dot(self.up) > least && is_over(along) && is_over(-along);
        let sole =
            |limb: &Support| tree.family(limb.chain[0]).map(|joint| self.own[joint.index()]).fold(f64::MAX, f64::min);
        stands.then(|| mean(&|limb| (limb.high - sole(limb) - 2.0 * (sole(limb) - floor)) / limb.length))
    }
}
