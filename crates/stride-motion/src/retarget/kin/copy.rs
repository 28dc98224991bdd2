//! Copying a clip's own keys, where two skeletons are equal.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DAffine3;
use stride_scene::{Clip, NodeId, Pose, Property, Track};

use super::Kin;
use crate::keys::track;

/// The poses in which the copy is compared.
const SAMPLES: u32 = 6;
/// How far a copy may be from the motion, as a share of the skeleton's size. Exporters round by less.
const ROUNDING: f64 = 2e-3;

impl Kin<'_> {
    /// The source's tracks on their twins, if they give the target the same motion as [`Kin::pose`] does.
    pub(in crate::retarget) fn copied(&self) -> Option<Vec<Track>> {
        let keyed: BTreeMap<_, &Track> = self.clip.tracks.iter().map(|it| ((it.node, it.property), it)).collect();
        let start: Arc<[f32]> = [self.clip.start() as f32].into();
        let copy = |(node, twin): (NodeId, NodeId), property: Property| {
            if let Some(&track) = keyed.get(&(twin, property)) {
                return Some(Track { node, ..track.clone() });
            }
            // What the clip leaves at rest must be as it is in its own file.
            let [ours, theirs] = [self.target[node].rest, self.source[twin].rest].map(|rest| match property {
                Property::Translation => rest.translation.as_vec3().to_array().to_vec(),
                Property::Rotation => rest.rotation.as_quat().to_array().to_vec(),
                _ => rest.scale.as_vec3().to_array().to_vec(),
            });
            let differs = ours.iter().zip(&theirs).any(|(ours, theirs)| (ours - theirs).abs() > 1e-6);
            differs.then(|| track(node, property, &start, theirs))
        };
        let all = self.pairs().flat_map(|pair| super::MOVES.map(|property| copy(pair, property)));
        let copy = Clip { tracks: all.flatten().collect(), ..Clip::default() };

        let is_same = |sample: u32| {
            let time = self.clip.duration * f64::from(sample) / f64::from(SAMPLES);
            let [copied, wanted] =
                [Pose::at(self.target, &copy, time), self.pose(time)].map(|it| it.world(self.target));
            self.pairs().all(|(node, _)| self.is_near(&copied[node.index()], &wanted[node.index()]))
        };
        (0..=SAMPLES).all(is_same).then_some(copy.tracks)
    }

    fn is_near(&self, a: &DAffine3, b: &DAffine3) -> bool {
        let scale = a.matrix3.to_cols_array().into_iter().map(f64::abs).fold(0.0, f64::max);
        a.translation.distance(b.translation) <= ROUNDING * self.twins.size
            && a.matrix3.abs_diff_eq(b.matrix3, ROUNDING * scale)
    }
}
