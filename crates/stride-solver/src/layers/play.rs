//! `play`: a clip played once, over other motion.

use stride_motion::signal::smoothstep;
use stride_motion::travel::Travel;
use stride_scene::{Clip, Pose, Track};

use crate::Problem;
use crate::base::Staging;
use crate::problem::OrReport;
use crate::rig::Rig;
use crate::spec::Play;

/// A clip that is played once. What it does not key goes on moving as before.
pub(super) struct Playback<'a> {
    pub(super) spec: &'a Play,
    /// The action of a `do` that says when it begins.
    pub(super) action: Option<usize>,
    clip: &'a Clip,
    tracks: Vec<&'a Track>,
}

impl<'a> Playback<'a> {
    pub(super) fn new(
        rig: &'a Rig,
        spec: &'a Play,
        action: Option<usize>,
        problems: &mut Vec<Problem>,
    ) -> Option<Self> {
        let clip = rig.clip(&spec.clip).or_report(problems);
        let moved = match &spec.only {
            Some(only) => rig.scene.below(&[rig.bone(only).or_report(problems)?]),
            None => vec![true; rig.scene.nodes.len()],
        };
        let clip = &rig.scene.clips[clip?];
        Some(Self {
            spec,
            action,
            clip,
            tracks: clip.tracks.iter().filter(|track| moved[track.node.index()]).collect(),
        })
    }

    pub(super) fn seconds(&self) -> f64 {
        self.clip.duration - self.clip.start()
    }

    pub(super) fn apply(&self, staging: &Staging, poses: &mut [Pose]) {
        let (scene, travel) = (&staging.rig.scene, staging.travel);
        let cue = staging.cues.iter().find(|cue| Some(cue.action) == self.action);
        let at = cue.map_or(self.spec.at, |cue| travel.time(cue.frames.start));
        for (frame, pose) in poses.iter_mut().enumerate() {
            let weight = self.weight(at, travel.time(frame), travel);
            if weight > 0.0 {
                let time = self.clip.start() + travel.time(frame) - at;
                self.tracks.iter().for_each(|track| pose.blend_track(scene, track, time, weight));
            }
        }
    }

    /// When it begins `at` some time.
    fn weight(&self, at: f64, time: f64, travel: &Travel) -> f64 {
        // There is nothing to fade from before a shot, or to after it, unless it loops round to other motion.
        let end = at + self.seconds();
        let (opens, closes) = (at <= 0.0, end > travel.duration() - 1.0 / travel.fps);
        let is_cut = !travel.looping || (opens && closes);
        let fade = self.spec.fade.min(self.seconds() / 2.0);
        let faded = |inside: f64| if fade > 0.0 { smoothstep(inside / fade) } else { f64::from(inside > -1e-6) };
        let entry = if is_cut && opens { 1.0 } else { faded(time - at) };
        entry * if is_cut && closes { 1.0 } else { faded(end - time) }
    }
}
