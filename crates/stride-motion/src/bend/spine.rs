//! The joints that lie along a body, and bending them to a curve.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DAffine3, DQuat, DVec3};
use stride_anatomy::{Body, Leg};
use stride_scene::{NodeId, Pose, Scene};

use crate::posed::{Posed, matrices, with_ancestors};
use crate::space::Placement;

/// Joints that are nearer than this share of the body's length, fore and aft, are at one station.
const SAME_STATION: f64 = 1e-3;
/// Hips that are farther apart than this share of a leg, fore and aft, are of different rows.
const OTHER_ROW: f64 = 0.25;

/// A body that lies along Z, in the space of its top node.
#[derive(Clone)]
pub struct Spine {
    /// The z of its joints, of its ends and of the top node, in order. Its segments lie between them.
    pub(super) stations: Vec<f64>,
    /// Which of them is the top node's.
    pub(super) origin: usize,
    /// From its tail's tip to its nose.
    pub(super) extent: Range<f64>,
    /// Of the line that is bent, which runs through the joints.
    pub(super) height: f64,
    /// The angle at which its joints rise toward its nose, on the whole.
    pub(super) incline: f64,
    /// Parents first.
    vertebrae: Vec<Vertebra>,
    /// For each leg, the index of the vertebra that it hangs from.
    pub(super) holders: Vec<usize>,
    /// The vertebrae and all that is above them.
    nodes: Vec<NodeId>,
}

/// A joint that turns with a part of the body's length.
#[derive(Clone)]
struct Vertebra {
    joint: NodeId,
    /// The segments that it stands for. Never empty.
    span: Range<usize>,
    /// The one that it hangs from. With none it is moved as well as turned; all others keep their bones' lengths.
    above: Option<usize>,
}

/// How a body lies at one frame, in the space of its top node.
#[derive(Clone, Debug)]
pub struct Lie {
    /// Where each station is.
    pub(super) points: Vec<DVec3>,
    /// How each segment is turned.
    pub(super) turns: Vec<DQuat>,
}

impl Spine {
    /// `worlds` are typical poses, as world matrices. None if the body has no length along Z.
    pub fn new(scene: &Scene, body: &Body, legs: &[&Leg], worlds: &[Vec<DAffine3>]) -> Option<Self> {
        let place = |joint: NodeId, local: DVec3| {
            worlds.iter().map(|world| world[joint.index()].transform_point3(local)).sum::<DVec3>() / worlds.len() as f64
        };
        let z = |joint: NodeId| place(joint, DVec3::ZERO).z;
        let axial = axial_joints(body);
        let mut joints: Vec<NodeId> = axial.iter().chain(&body.carriers).copied().collect();
        joints.sort_unstable();
        joints.dedup();
        let above = |node: NodeId| scene.ancestors(node).find_map(|ancestor| joints.binary_search(&ancestor).ok());
        let holders: Vec<usize> = legs.iter().map(|leg| above(leg.hip()).unwrap_or(0)).collect();

        // Each stands for the length from its own joint to those that it leads to.
        let mut spans: Vec<Range<f64>> = joints.iter().map(|&joint| z(joint)..z(joint)).collect();
        let mut leads_on = vec![false; joints.len()];
        for (index, joint) in axial.iter().filter_map(|&joint| Some((above(joint)?, joint))) {
            (spans[index], leads_on[index]) = (including(&spans[index], z(joint)), true);
        }
        for (index, &joint) in joints.iter().enumerate().filter(|&(index, _)| !leads_on[index]) {
            let snout = body.line.first().copied().filter(|_| Some(joint) == body.head).unwrap_or(joint);
            spans[index] = including(&spans[index], place(snout, body.tip(snout).unwrap_or_default()).z);
        }
        // One bone under several rows of legs is a plank, which lies from its first hips to its last.
        let mut planks: BTreeMap<usize, Range<f64>> = BTreeMap::new();
        for (leg, &holder) in legs.iter().zip(&holders) {
            let hips = planks.entry(holder).or_insert(z(leg.hip())..z(leg.hip()));
            *hips = including(hips, z(leg.hip()));
            if hips.end - hips.start > OTHER_ROW * leg.length {
                spans[holder] = hips.clone();
            }
        }
        for (leg, &holder) in legs.iter().zip(&holders) {
            joints.binary_search(&leg.foot).into_iter().for_each(|detached| spans[detached] = spans[holder].clone());
        }

        let mut stations: Vec<f64> = spans.iter().flat_map(|span| [span.start, span.end]).collect();
        stations.sort_by(f64::total_cmp);
        let extent = *stations.first()?..*stations.last()?;
        let near = SAME_STATION * (extent.end - extent.start);
        if !near.is_normal() || extent.end - extent.start < SAME_STATION * body.size {
            return None;
        }
        stations.retain(|station| station.abs() > near);
        stations.dedup_by(|next, kept| *next - *kept <= near);
        let origin = stations.partition_point(|&station| station < 0.0);
        stations.insert(origin, 0.0);

        let last = stations.len() - 1;
        let station = |z: f64| stations.partition_point(|&station| station < z - near).min(last);
        let vertebra = |(&joint, span): (&NodeId, &Range<f64>)| {
            let (from, to) = (station(span.start), station(span.end));
            let span = if from < to { from..to } else { from.saturating_sub(1)..(to + 1).min(last) };
            Vertebra { joint, span, above: above(joint) }
        };
        let vertebrae = joints.iter().zip(&spans).map(vertebra).collect();
        let height = body.trunk.iter().map(|&joint| place(joint, DVec3::ZERO).y).sum::<f64>() / body.trunk.len() as f64;
        let incline = incline(&axial.iter().map(|&joint| place(joint, DVec3::ZERO)).collect::<Vec<_>>());
        Some(Self {
            stations,
            origin,
            extent,
            height,
            incline,
            vertebrae,
            holders,
            nodes: with_ancestors(scene, joints.clone()),
        })
    }

    /// From its tail's tip to its nose.
    pub fn length(&self) -> f64 {
        self.extent.end - self.extent.start
    }

    /// The most bones in a row that have a part of its length to themselves. It takes two to bend.
    pub fn links(&self) -> usize {
        let mut spans: Vec<&Range<usize>> = self.vertebrae.iter().map(|vertebra| &vertebra.span).collect();
        spans.sort_by_key(|span| span.end);
        let in_a_row = |(count, end), span: &&Range<usize>| match span.start >= end {
            true => (count + 1, span.end),
            false => (count, end),
        };
        spans.iter().fold((0, 0), in_a_row).0
    }

    /// Adds a lie to each pose.
    pub fn bend(&self, scene: &Scene, poses: &mut [Pose], lies: &[Lie]) {
        let (mut world, mut turns) = (matrices(scene), Vec::with_capacity(self.vertebrae.len()));
        for (pose, lie) in poses.iter_mut().zip(lies) {
            let mut posed = Posed::new(scene, pose, &mut world, &self.nodes);
            turns.clear();
            for Vertebra { joint, span, above } in &self.vertebrae {
                let Placement { position, rotation } = self.carrying(span.clone(), lie);
                if above.is_none() {
                    posed.place(*joint, rotation * posed.at(*joint) + position);
                }
                posed.turn(*joint, above.map_or(rotation, |above| DQuat::inverse(turns[above]) * rotation));
                turns.push(rotation);
            }
        }
    }

    /// How far it reaches from its top node.
    pub(super) fn reach(&self) -> f64 {
        self.extent.end.max(-self.extent.start)
    }

    /// The lie whose segments are turned so, given the z of their ends, and whose top node's station stays put.
    pub(super) fn lie(&self, turn: impl Fn(f64, f64) -> DQuat) -> Lie {
        let turns: Vec<DQuat> = self.stations.array_windows().map(|&[from, to]| turn(from, to)).collect();
        let mut points = Vec::with_capacity(self.stations.len());
        points.push(DVec3::ZERO);
        for (index, [from, to]) in self.stations.array_windows().enumerate() {
            points.push(points[index] + turns[index] * DVec3::Z * (to - from));
        }
        let shift = DVec3::Y * self.height - points[self.origin];
        Lie { points, turns }.shifted(shift)
    }

    /// The move that a lie makes of what hangs from a vertebra.
    pub(super) fn carrying_by(&self, vertebra: usize, lie: &Lie) -> Placement {
        self.carrying(self.vertebrae[vertebra].span.clone(), lie)
    }

    /// Where a lie takes a point of the straight body.
    pub(super) fn bent(&self, point: DVec3, lie: &Lie) -> DVec3 {
        let segment = self.stations.partition_point(|&station| station < point.z).clamp(1, lie.turns.len()) - 1;
        lie.points[segment] + lie.turns[segment] * (point - DVec3::new(0.0, self.height, self.stations[segment]))
    }

    fn carrying(&self, span: Range<usize>, lie: &Lie) -> Placement {
        let weighed = |segment: usize| {
            let turn = lie.turns[segment];
            turn * (self.stations[segment + 1] - self.stations[segment]).copysign(turn.dot(lie.turns[span.start]))
        };
        let rotation =
            if span.len() == 1 { lie.turns[span.start] } else { span.clone().map(weighed).sum::<DQuat>().normalize() };
        let middle = DVec3::new(0.0, self.height, self.stations[span.start].midpoint(self.stations[span.end]));
        Placement { position: lie.points[span.start].midpoint(lie.points[span.end]) - rotation * middle, rotation }
    }
}

impl Lie {
    pub(super) fn shifted(mut self, shift: DVec3) -> Self {
        self.points.iter_mut().for_each(|point| *point += shift);
        self
    }
}

/// Turned to the left, then nose up, then left side up, in radians.
pub(super) fn attitude(yaw: f64, pitch: f64, roll: f64) -> DQuat {
    let about =
        |axis: DVec3, angle: f64| if angle == 0.0 { DQuat::IDENTITY } else { DQuat::from_axis_angle(axis, angle) };
    about(DVec3::Y, yaw) * about(DVec3::NEG_X, pitch) * about(DVec3::Z, roll)
}

/// From the skull, which is rigid, to the tips of the tails.
pub(super) fn axial_joints(body: &Body) -> Vec<NodeId> {
    let skull = body.line.iter().position(|&joint| Some(joint) == body.head).unwrap_or(0);
    body.line[skull..].iter().chain(body.tails.iter().skip(1).flatten()).copied().collect()
}

/// Of the line that best fits some points, seen from the side.
fn incline(points: &[DVec3]) -> f64 {
    let middle = points.iter().sum::<DVec3>() / points.len() as f64;
    let moments: DVec3 = points.iter().map(|point| (point - middle) * (point.z - middle.z)).sum();
    libm::atan2(moments.y, moments.z)
}

fn including(span: &Range<f64>, z: f64) -> Range<f64> {
    span.start.min(z)..span.end.max(z)
}
