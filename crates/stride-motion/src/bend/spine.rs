//! The joints that lie along a body, and bending them to a curve.

use std::ops::Range;

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3};
use stride_anatomy::{Body, Leg};
use stride_scene::{NodeId, Pose, Scene};

use super::joints::{Axial, Typical, line};
use crate::posed::{Posed, matrices, with_ancestors};
use crate::space::{Placement, renormalized, turn_about};

/// Joints that are nearer than this share of the body's length, fore and aft, are at one station.
const SAME_STATION: f64 = 1e-3;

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
    /// All that is above the vertebrae, and those of them that float.
    nodes: Vec<NodeId>,
}

/// An [`Axial`] joint, by its segments.
#[derive(Clone)]
struct Vertebra {
    joint: NodeId,
    /// The segments that it stands for. Never empty.
    span: Range<usize>,
    above: Option<usize>,
    floats: bool,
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
        let typical = Typical { scene, body, worlds };
        let (axials, holders) = typical.axials(legs);
        let mut stations: Vec<f64> = axials.iter().flat_map(|it| [it.span.start, it.span.end]).collect();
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
        let vertebra = |&Axial { joint, ref span, above, floats }: &Axial| {
            let (from, to) = (station(span.start), station(span.end));
            let span = if from < to { from..to } else { from.saturating_sub(1)..(to + 1).min(last) };
            Vertebra { joint, span, above, floats }
        };
        Some(Self {
            vertebrae: axials.iter().map(vertebra).collect(),
            height: body.trunk.iter().map(|&joint| typical.at(joint).y).sum::<f64>() / body.trunk.len() as f64,
            incline: incline(&line(body).into_iter().map(|joint| typical.at(joint)).collect::<Vec<_>>()),
            nodes: with_ancestors(
                scene,
                axials.iter().filter_map(|it| if it.floats { Some(it.joint) } else { scene[it.joint].parent }),
            ),
            stations,
            origin,
            extent,
            holders,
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
        let (mut world, mut turns) = (matrices(scene), Vec::<DQuat>::with_capacity(self.vertebrae.len()));
        for (pose, lie) in poses.iter_mut().zip(lies) {
            let mut posed = Posed::new(scene, pose, &mut world, &self.nodes);
            turns.clear();
            for (index, &Vertebra { joint, ref span, above, floats }) in self.vertebrae.iter().enumerate() {
                let (turn, back) = (self.turn_of(span, lie), above.map_or(DQuat::IDENTITY, |it| turns[it].inverse()));
                if floats {
                    let shift = |vertebra: usize| self.carrying_by(vertebra, lie).position;
                    posed.place(
                        joint,
                        back * (turn * posed.at(joint) + shift(index) - above.map_or(DVec3::ZERO, shift)),
                    );
                }
                posed.turn(joint, back * turn);
                turns.push(turn);
            }
        }
    }

    /// How far it reaches from its top node.
    pub(super) fn reach(&self) -> f64 {
        self.extent.end.max(-self.extent.start)
    }

    /// The lie whose segments are turned so, given the z of their ends, and whose top node's station stays put.
    pub(super) fn lie(&self, turn: impl Fn(f64, f64) -> DQuat) -> Lie {
        let turns = self.stations.array_windows().map(|&[from, to]| turn(from, to)).collect();
        let lie = self.joined(Lie { points: vec![DVec3::ZERO; self.stations.len()], turns });
        let shift = DVec3::Y * self.height - lie.points[self.origin];
        lie.shifted(shift)
    }

    /// The same lie with a small yaw and pitch added to each segment. The point that has these `shares` stays put.
    pub(super) fn flexed(&self, mut lie: Lie, angles: impl Iterator<Item = DVec2>, shares: &[f64]) -> Lie {
        let held = |lie: &Lie| lie.points.iter().zip(shares).map(|(point, share)| point * share).sum::<DVec3>();
        let before = held(&lie);
        for (turn, half) in lie.turns.iter_mut().zip(angles.map(|angles| angles / 2.0)) {
            // For small angles this is near enough, and spares every frame of a walk its sines and roots.
            *turn *= renormalized(DQuat::from_xyzw(-half.y, half.x, 0.0, 1.0 - half.length_squared() / 2.0));
        }
        let lie = self.joined(lie);
        let shift = before - held(&lie);
        lie.shifted(shift)
    }

    /// How much each station counts toward the mean of some points of the line, given their z.
    pub(super) fn shares(&self, places: &[f64]) -> Vec<f64> {
        let mut shares = vec![0.0; self.stations.len()];
        for &z in places {
            let segment = self.segment_at(z);
            let along = (z - self.stations[segment]) / (self.stations[segment + 1] - self.stations[segment]);
            shares[segment] += (1.0 - along) / places.len() as f64;
            shares[segment + 1] += along / places.len() as f64;
        }
        shares
    }

    /// A lie with its points laid end to end along its segments, from the first.
    fn joined(&self, mut lie: Lie) -> Lie {
        let mut end = lie.points[0];
        for ((point, turn), [from, to]) in lie.points[1..].iter_mut().zip(&lie.turns).zip(self.stations.array_windows())
        {
            end += DMat3::from_quat(*turn).z_axis * (to - from);
            *point = end;
        }
        lie
    }

    /// The move that a lie makes of what hangs from a vertebra.
    pub(super) fn carrying_by(&self, vertebra: usize, lie: &Lie) -> Placement {
        let span = &self.vertebrae[vertebra].span;
        let rotation = self.turn_of(span, lie);
        let middle = DVec3::new(0.0, self.height, self.stations[span.start].midpoint(self.stations[span.end]));
        Placement { position: lie.points[span.start].midpoint(lie.points[span.end]) - rotation * middle, rotation }
    }

    /// Where a lie takes a point of the straight body.
    pub(super) fn bent(&self, point: DVec3, lie: &Lie) -> DVec3 {
        let segment = self.segment_at(point.z);
        lie.points[segment] + lie.turns[segment] * (point - DVec3::new(0.0, self.height, self.stations[segment]))
    }

    /// Beyond an end, the last one.
    fn segment_at(&self, z: f64) -> usize {
        self.stations.partition_point(|&station| station < z).clamp(1, self.stations.len() - 1) - 1
    }

    /// The mean turn of some segments.
    #[inline]
    fn turn_of(&self, span: &Range<usize>, lie: &Lie) -> DQuat {
        let weighed = |segment: usize| {
            let turn = lie.turns[segment];
            turn * (self.stations[segment + 1] - self.stations[segment]).copysign(turn.dot(lie.turns[span.start]))
        };
        if span.len() == 1 { lie.turns[span.start] } else { span.clone().map(weighed).sum::<DQuat>().normalize() }
    }
}

impl Lie {
    pub(super) fn shifted(mut self, shift: DVec3) -> Self {
        self.points.iter_mut().for_each(|point| *point += shift);
        self
    }
}

/// Turned to the left, then nose up, then left side up, in radians.
#[inline(always)]
pub(super) fn attitude(yaw: f64, pitch: f64, roll: f64) -> DQuat {
    // Their product, less all the terms that are zero.
    let (left, up) = (turn_about(DVec3::Y, yaw), turn_about(DVec3::NEG_X, pitch));
    let level = DQuat::from_xyzw(left.w * up.x, left.y * up.w, -left.y * up.x, left.w * up.w);
    if roll == 0.0 { level } else { level * turn_about(DVec3::Z, roll) }
}

/// Of the line that best fits some points, seen from the side.
fn incline(points: &[DVec3]) -> f64 {
    let middle = points.iter().sum::<DVec3>() / points.len() as f64;
    let moments: DVec3 = points.iter().map(|point| (point - middle) * (point.z - middle.z)).sum();
    libm::atan2(moments.y, moments.z)
}
