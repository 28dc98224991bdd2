//! The stride bone: a marker that recedes through a clip as the ground would.

use glam::DVec3;
use stride_anatomy::Cycle;
use stride_scene::NodeId;

use crate::Problem;
use crate::rig::Rig;
use crate::spec::Name;

/// An overshoot of less than this share of the stride is an exporter's rounding.
const ROUNDING: f64 = 0.002;

pub(super) struct StrideBone {
    /// Its travel over the clip; positive.
    pub(super) stride: f64,
    /// How far it has gone at each of the cycle's samples.
    travel: Vec<f64>,
}

impl StrideBone {
    /// `axis` is one of the bone's own.
    pub(super) fn new(
        rig: &Rig,
        cycle: &Cycle,
        name: &Name,
        bone: NodeId,
        axis: DVec3,
        problems: &mut Vec<Problem>,
    ) -> Result<Self, Problem> {
        let start = cycle.poses[0].world_of(&rig.scene, bone);
        let axis = start.transform_vector3(axis).normalize_or_zero();
        let along =
            cycle.poses.iter().map(|pose| (pose.world_of(&rig.scene, bone).translation - start.translation).dot(axis));
        let mut travel: Vec<f64> = along.collect();
        let end = travel[travel.len() - 1];
        if end.abs() < 1e-6 {
            return Err(Problem::error(name.origin, format!("stride bone '{}' ends where it starts", name.text)).hint(
                "key it to move back by one stride over the clip, and give the `axis` of its own that it moves along",
            ));
        }
        travel.iter_mut().for_each(|along| *along *= end.signum());

        let stride = end.abs();
        let overshoot = travel.iter().map(|&along| (-along).max(along - stride)).fold(0.0, f64::max);
        if overshoot > ROUNDING * stride {
            let message =
                format!("stride bone '{}' overshoots its own ends by {:.0} mm", name.text, overshoot * 1000.0);
            let hint = "the actor goes backward there; keep the bone between its first and last keys";
            problems.push(Problem::warning(name.origin, "stride-bone-overshoot", message).hint(hint));
        }
        Ok(Self { stride, travel })
    }

    /// How far it has gone in all by a phase of its cycle.
    pub(super) fn receded(&self, cycle: &Cycle, phase: f64) -> f64 {
        let (sample, share) = cycle.locate(phase);
        let laps = (phase - (sample as f64 + share) / (self.travel.len() - 1) as f64).round();
        laps * self.stride + self.travel[sample] + (self.travel[sample + 1] - self.travel[sample]) * share
    }
}
