//! `stretch`: a bone or a chain that changes length over time.

use stride_scene::Pose;

use crate::base::Staging;
use crate::rig::stretch::bones;
use crate::spec::Stretch;

pub(super) fn apply(staging: &Staging, stretch: &Stretch, poses: &mut [Pose]) {
    // An unknown name was reported when the rig was prepared.
    let bones = bones(staging.rig, &stretch.bone).unwrap_or_default();
    for (frame, pose) in poses.iter_mut().enumerate() {
        let factor = stretch.by.at(staging.travel.time(frame));
        bones.iter().for_each(|&bone| staging.rig.carriers.stretch(pose, bone, factor, stretch.squash_by));
    }
}
