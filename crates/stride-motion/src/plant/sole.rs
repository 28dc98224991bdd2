//! The shape of a sole at each frame.
//!
//! Planting spends more on the points of soles than on anything else, so they are handled four at a time. They are
//! measured from the foot's joint, where 32 bits are true to a ten-millionth of the foot.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DVec3, Mat3, Vec3, Vec4};
use stride_anatomy::Pull;
use stride_scene::NodeId;

use crate::legs::Limb;

const LANES: usize = 4;

/// The sole of one leg, through a passage.
pub(super) struct Soles<'a> {
    limb: &'a Limb,
    /// For each joint that moves any point, its pulls.
    skin: Vec<(NodeId, Vec<FourPulls>)>,
    /// Frame after frame. The last point of each is repeated, to fill its four.
    points: Vec<FourPoints>,
}

/// The points of a sole at one frame, from its joint and in its own axes.
#[derive(Clone, Copy)]
pub(super) struct Sole<'a> {
    pub(super) fours: &'a [FourPoints],
    len: usize,
}

/// Points, each in one lane of three vectors.
#[derive(Clone, Copy, Default)]
pub(super) struct FourPoints {
    pub(super) x: Vec4,
    pub(super) y: Vec4,
    pub(super) z: Vec4,
}

/// One joint's part in placing four points.
#[derive(Default)]
struct FourPulls {
    /// Which four.
    four: usize,
    /// In the joint's space, and times their weights.
    weighted: FourPoints,
    weights: Vec4,
}

impl<'a> Soles<'a> {
    /// With no frame measured yet.
    pub(super) fn new(limb: &'a Limb, frames: usize) -> Self {
        let (sole, mut skin) = (&limb.leg.sole, BTreeMap::<NodeId, Vec<FourPulls>>::new());
        let filled =
            sole.pulls().chain(sole.pulls().last().into_iter().cycle()).take(sole.len().next_multiple_of(LANES));
        for (index, pulls) in filled.enumerate() {
            let (four, lane) = (index / LANES, index % LANES);
            for &Pull { joint, local, weight } in pulls {
                let fours = skin.entry(joint).or_default();
                if fours.last().is_none_or(|last| last.four != four) {
                    fours.push(FourPulls { four, ..FourPulls::default() });
                }
                let last = fours.len() - 1;
                fours[last].add(lane, (local * weight).as_vec3(), weight as f32);
            }
        }
        let points = vec![FourPoints::default(); sole.len().div_ceil(LANES) * frames];
        Self { limb, skin: skin.into_iter().collect(), points }
    }

    pub(super) fn at(&self, frame: usize) -> Sole<'_> {
        let len = self.limb.leg.sole.len();
        Sole { fours: &self.points[frame * len.div_ceil(LANES)..][..len.div_ceil(LANES)], len }
    }

    /// Takes the points of one frame from its world matrices.
    pub(super) fn measure(&mut self, frame: usize, world: &[DAffine3]) {
        let (foot, each) = (self.limb.placement(world), self.limb.leg.sole.len().div_ceil(LANES));
        let into_foot = DMat3::from_quat(foot.rotation.inverse());
        let points = &mut self.points[frame * each..][..each];
        points.fill(FourPoints::default());
        for (joint, pulls) in &self.skin {
            let joint = &world[joint.index()];
            let turn = (into_foot * joint.matrix3).as_mat3();
            let shift = (into_foot * (joint.translation - foot.position)).as_vec3();
            for FourPulls { four, weighted, weights } in pulls {
                let points = &mut points[*four];
                points.x += weighted.dot(turn.row(0)) + weights * shift.x;
                points.y += weighted.dot(turn.row(1)) + weights * shift.y;
                points.z += weighted.dot(turn.row(2)) + weights * shift.z;
            }
        }
    }
}

impl Sole<'_> {
    pub(super) fn point(self, index: usize) -> DVec3 {
        let (FourPoints { x, y, z }, lane) = (&self.fours[index / LANES], index % LANES);
        Vec3::new(x.as_ref()[lane], y.as_ref()[lane], z.as_ref()[lane]).as_dvec3()
    }

    pub(super) fn points(self) -> impl Iterator<Item = DVec3> {
        (0..self.len).map(move |index| self.point(index))
    }

    /// The least that any point has of a vector.
    pub(super) fn least(self, along: DVec3) -> f64 {
        let along = along.as_vec3();
        self.fours.iter().map(|four| four.dot(along)).fold(Vec4::MAX, Vec4::min).min_element().into()
    }

    /// The mean of what its points have of a vector.
    pub(super) fn mean(self, along: DVec3) -> f64 {
        let sum = self.fours.iter().map(|four| four.dot(along.as_vec3())).sum::<Vec4>().as_dvec4().element_sum();
        let repeated = (self.len..self.fours.len() * LANES).map(|index| self.point(index).dot(along));
        (sum - repeated.sum::<f64>()) / self.len as f64
    }

    /// The point that has least of a vector.
    pub(super) fn lowest(self, along: DVec3) -> DVec3 {
        self.point(least_lane(self.fours.iter().map(|four| four.dot(along.as_vec3())).enumerate()))
    }
}

/// The index of the first point whose cost is least, given those of some fours, each with its own index.
pub(super) fn least_lane(costs: impl Iterator<Item = (usize, Vec4)>) -> usize {
    let (mut least, mut index) = (f32::MAX, 0);
    for (four, costs) in costs {
        if costs.min_element() < least {
            (least, index) = (costs.min_element(), four * LANES + costs.min_position());
        }
    }
    index
}

impl FourPoints {
    pub(super) fn dot(&self, vector: Vec3) -> Vec4 {
        self.x * vector.x + self.y * vector.y + self.z * vector.z
    }

    pub(super) fn turned(&self, turn: &Mat3) -> Self {
        Self { x: self.dot(turn.row(0)), y: self.dot(turn.row(1)), z: self.dot(turn.row(2)) }
    }

    pub(super) fn distances(&self, other: &Self) -> Vec4 {
        let (x, y, z) = (self.x - other.x, self.y - other.y, self.z - other.z);
        (x * x + y * y + z * z).sqrt()
    }
}

impl FourPulls {
    fn add(&mut self, lane: usize, weighted: Vec3, weight: f32) {
        self.weighted.x[lane] += weighted.x;
        self.weighted.y[lane] += weighted.y;
        self.weighted.z[lane] += weighted.z;
        self.weights[lane] += weight;
    }
}

#[cfg(test)]
mod tests {
    use glam::DQuat;
    use stride_scene::Pose;

    use super::*;
    use crate::fixtures::biped;

    #[test]
    fn its_points_are_those_of_the_flesh_and_the_spare_lanes_count_for_nothing() {
        let (scene, creature) = biped();
        let (limb, mut pose) = (&creature.limbs[0], Pose::rest(&scene));
        pose[limb.leg.hip()].rotation = DQuat::from_scaled_axis(DVec3::new(0.4, -0.7, 0.2));
        let (world, mut soles) = (pose.world(&scene), Soles::new(limb, 2));
        soles.measure(1, &world);

        let (sole, foot) = (soles.at(1), limb.placement(&world));
        let pulled = |pull: &Pull| world[pull.joint.index()].transform_point3(pull.local) * pull.weight;
        let places = limb.leg.sole.pulls().map(|pulls| pulls.iter().map(pulled).sum::<DVec3>());
        let points: Vec<DVec3> = places.map(|place| foot.rotation.inverse() * (place - foot.position)).collect();
        assert!(!points.len().is_multiple_of(LANES));
        assert_eq!(sole.points().count(), points.len());
        assert!(sole.points().zip(&points).all(|(got, &point)| got.abs_diff_eq(point, 1e-7)));

        let along = DVec3::new(0.1, 0.6, -0.8);
        let shares = || points.iter().map(|point| point.dot(along));
        assert!((sole.mean(along) - shares().sum::<f64>() / points.len() as f64).abs() < 1e-7);
        assert!((sole.least(along) - shares().fold(f64::MAX, f64::min)).abs() < 1e-7);
        assert!((sole.lowest(along).dot(along) - sole.least(along)).abs() < 1e-7);
    }
}
