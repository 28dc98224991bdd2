//! The clips that a rig names: picked from a file, cut to a range, or keyed.

use std::ops::Range;

use glam::DQuat;
use stride_motion::keys::Recorder;
use stride_scene::{Clip, Pose, Property, Scene, Track};

use super::retarget::Retarget;
use super::{Rig, keyed, names};
use crate::problem::OrReport;
use crate::spec::{self, ClipSource, Import, Moment, Name};
use crate::{Limit, Problem, Settings};

/// What has been done to the rig's own data. A clip from another file of the same character needs it too.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    pub(super) factor: f64,
    pub(super) turn: DQuat,
}

impl Fit {
    pub(super) const NONE: Self = Self { factor: 1.0, turn: DQuat::IDENTITY };
}

/// Adds the clips, in place of any imported ones of the same names. One that has an error is left empty.
pub(super) fn add(rig: &mut Rig, spec: &spec::Rig, fit: Fit, settings: &Settings, problems: &mut Vec<Problem>) {
    let mut made = Vec::new();
    for spec::RigClip { name, source } in &spec.clips {
        let clip = match source {
            ClipSource::Keyed { length, animate } => keyed::clip(rig, name, *length, animate, problems),
            ClipSource::Take { from, take, range } => {
                let cut = Cut { name, take: take.as_ref(), range: range.as_ref(), settings };
                let clip = from
                    .as_ref()
                    .map_or_else(|| cut.own(&rig.scene), |from| cut.foreign(from, &rig.scene, fit, problems));
                clip.or_report(problems)
            }
        };
        made.push(Clip { name: name.text.clone(), ..clip.unwrap_or_default() });
    }
    rig.scene.clips.retain(|imported| made.iter().all(|clip| clip.name != imported.name));
    for (clip, spec) in made.into_iter().zip(&spec.clips) {
        if matches!(spec.source, ClipSource::Keyed { .. }) {
            rig.keyed.push(rig.scene.clips.len());
        }
        rig.scene.clips.push(clip);
    }
}

/// A request for a take, or for part of one.
struct Cut<'a> {
    name: &'a Name,
    take: Option<&'a Name>,
    range: Option<&'a Range<Moment>>,
    settings: &'a Settings<'a>,
}

impl Cut<'_> {
    fn own(&self, scene: &Scene) -> Result<Clip, Problem> {
        let take = self.pick(&scene.clips)?;
        if self.range.is_none() {
            return Ok(take.clone());
        }
        let targets = take.tracks.iter().map(|track| (track.node, track.property)).collect();
        self.sample(take, Recorder::new(targets), |time| Pose::at(scene, take, time))
    }

    fn foreign(&self, from: &Import, scene: &Scene, fit: Fit, problems: &mut Vec<Problem>) -> Result<Clip, Problem> {
        let (take, name) = (self.pick(&from.scene.clips)?, &self.name.text);
        let hint = |theirs: &[&str]| {
            let ours: Vec<&str> = scene.nodes.iter().filter(|node| node.bone).map(|node| node.name.as_str()).collect();
            format!("bones are matched by name: the clip has {}, and the rig has {}", some_of(theirs), some_of(&ours))
        };
        let retarget = Retarget::new(&from.scene, take, scene, fit).ok_or_else(|| {
            let mut keyed: Vec<&str> = take.tracks.iter().map(|track| from.scene[track.node].name.as_str()).collect();
            keyed.dedup();
            Problem::error(from.origin, format!("clip '{name}' moves none of this rig's bones")).hint(hint(&keyed))
        })?;
        if let Some(strangers) = retarget.strangers() {
            let message = format!("clip '{name}' moves {} bones that this rig does not have", strangers.len());
            problems.push(Problem::warning(from.origin, "unmatched-bones", message).hint(hint(&strangers)));
        }
        self.sample(take, Recorder::new(retarget.targets()), |time| retarget.pose(time))
    }

    fn pick<'c>(&self, takes: &'c [Clip]) -> Result<&'c Clip, Problem> {
        if let Some(take) = self.take {
            return names::clip(takes, "take", take).map(|index| &takes[index]);
        }
        let moving: Vec<&Clip> = takes.iter().filter(|take| take.tracks.iter().any(varies)).collect();
        let error = |fault: &str| Problem::error(self.name.origin, format!("clip '{}' has {fault}", self.name.text));
        match (&moving[..], takes) {
            (&[only], _) | (_, [only]) => Ok(only),
            (_, []) => {
                Err(error("no take to come from")
                    .hint("name a file that is animated with `from:`, or `animate` a bone"))
            }
            _ => names::clip(takes, "take", self.name).map(|index| &takes[index]).map_err(|_| {
                let names: Vec<&str> = takes.iter().map(|take| take.name.as_str()).collect();
                error("several takes to come from").hint(format!("pick one with `take:` from {}", some_of(&names)))
            }),
        }
    }

    /// Keys the range at the take's own rate.
    fn sample(&self, take: &Clip, mut recorder: Recorder, pose: impl Fn(f64) -> Pose) -> Result<Clip, Problem> {
        let rate = take.frame_rate();
        let Range { start, end } = self.seconds(take, rate)?;
        let frames = ((end - start) * rate - 0.02).ceil().max(0.0);
        self.settings.check(Limit::Frames, frames, self.name.origin)?;
        self.settings.check(Limit::Bytes, frames * recorder.bytes_per_key() as f64, self.name.origin)?;
        for frame in 0..=frames as usize {
            let time = (end - start) * frame as f64 / frames.max(1.0);
            recorder.key(time, &pose(start + time));
        }
        Ok(Clip { duration: end - start, rate: Some(rate), tracks: recorder.finish(), ..Clip::default() })
    }

    fn seconds(&self, take: &Clip, rate: f64) -> Result<Range<f64>, Problem> {
        let Some(range) = self.range else {
            let last_keys = take.tracks.iter().map(|track| f64::from(track.times[track.times.len() - 1]));
            return Ok(take.start()..last_keys.fold(0.0, f64::max));
        };
        let [start, end] = [range.start, range.end].map(|moment| moment.seconds + moment.frames / rate);
        if 0.0 <= start && start < end.min(take.duration) && end <= take.duration + 1.01 / rate {
            return Ok(start..end.min(take.duration));
        }
        let fault = if start < end { "is not within its take" } else { "is empty" };
        let (seconds, frames) = (take.duration, (take.duration * rate).round());
        let hint = format!("the take runs from 0s to {seconds:.3}s, which is 0f..{frames}f at {rate} frames a second");
        Err(Problem::error(self.name.origin, format!("the range of clip '{}' {fault}", self.name.text)).hint(hint))
    }
}

/// The first few of some names.
fn some_of(names: &[&str]) -> String {
    const SHOWN: usize = 4;
    let shown: Vec<String> = names.iter().take(SHOWN).map(|name| format!("'{name}'")).collect();
    match names.len() {
        0 => "none".into(),
        1..=SHOWN => shown.join(", "),
        count => format!("{} and {} more", shown.join(", "), count - SHOWN),
    }
}

/// Whether a track's keys differ by more than an exporter's rounding.
pub(super) fn varies(track: &Track) -> bool {
    let first = track.key(0);
    let size = first.iter().fold(0.0_f32, |size, value| size.max(value.abs()));
    let differs = |key: usize, sign: f32| {
        track.key(key).iter().zip(first).any(|(value, first)| (sign * value - first).abs() > 1e-5 + 1e-4 * size)
    };
    (1..track.times.len()).any(|key| differs(key, 1.0) && (track.property != Property::Rotation || differs(key, -1.0)))
}
