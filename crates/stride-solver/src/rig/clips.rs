//! The clips that a rig names: picked from a file or keyed, cut to a range, edited, and put on the rig.

use std::ops::Range;

use stride_motion::clean::Cleaning;
use stride_motion::cut;
use stride_motion::keys::varies;
use stride_motion::puppet::Puppet;
use stride_motion::retarget::{self, Approach, BoneMap, Character, Fit, Mismatch, Pair, UnknownBone, listed};
use stride_motion::take::Take;
use stride_motion::treat::{Refusal, Rooting, Treatment};
use stride_scene::{Clip, Scene};

use super::{Rig, keyed, names};
use crate::problem::OrReport;
use crate::spec::{self, ClipEdits, ClipSource, Import, Moment, Name};
use crate::{Bound, Problem, Settings};

/// Adds the clips, in place of any imported ones of the same names. One that has an error is left empty.
///
/// `fit` is what has been done to the rig's own data. A clip from another file of the same character needs it too.
pub(super) fn add(rig: &mut Rig, spec: &spec::Rig, fit: Fit, settings: &Settings, problems: &mut Vec<Problem>) {
    let mut made = Vec::new();
    for spec::RigClip { name, source, edits } in &spec.clips {
        let request = ClipBlock { name, edits, settings };
        let clip = match source {
            ClipSource::Keyed { length, animate } => {
                keyed::clip(rig, name, *length, animate, problems).map(|clip| request.edit(&rig.scene, clip, true))
            }
            ClipSource::Take { from: None, take, range } => {
                let take = request.pick(&rig.scene.clips, take.as_ref());
                let part = take.and_then(|take| range.as_ref().map_or(Ok(take.clone()), |it| request.part(take, it)));
                Some(part.and_then(|part| request.edit(&rig.scene, part, true)))
            }
            ClipSource::Take { from: Some(from), take, range } => {
                let take = request.pick(&from.scene.clips, take.as_ref());
                let part =
                    take.and_then(|take| range.as_ref().map_or(Ok(keyed_part(take)), |it| request.part(take, it)));
                Some(part.and_then(|part| request.foreign(from, part, rig, fit, problems)))
            }
        };
        made.push(Clip { name: name.text.clone(), ..clip.and_then(|it| it.or_report(problems)).unwrap_or_default() });
    }
    rig.scene.clips.retain(|imported| made.iter().all(|clip| clip.name != imported.name));
    for (clip, spec) in made.into_iter().zip(&spec.clips) {
        if matches!(spec.source, ClipSource::Keyed { .. }) {
            rig.keyed.push(rig.scene.clips.len());
        }
        rig.scene.clips.push(clip);
    }
}

/// From a take's first key to its last.
fn keyed_part(take: &Clip) -> Clip {
    let last_keys = take.tracks.iter().map(|track| f64::from(track.times[track.times.len() - 1]));
    cut::part(take, take.start()..last_keys.fold(0.0, f64::max))
}

/// One `clip` block.
struct ClipBlock<'a> {
    name: &'a Name,
    edits: &'a ClipEdits,
    settings: &'a Settings<'a>,
}

impl ClipBlock<'_> {
    fn pick<'c>(&self, takes: &'c [Clip], take: Option<&Name>) -> Result<&'c Clip, Problem> {
        if let Some(take) = take {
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
                error("several takes to come from").hint(format!("pick one with `take:` from {}", listed(&names)))
            }),
        }
    }

    fn part(&self, take: &Clip, range: &Range<Moment>) -> Result<Clip, Problem> {
        let seconds = cut::seconds(take, range).map_err(|bad| {
            Problem::error(self.name.origin, format!("the range of clip '{}' {}", self.name.text, bad.fault))
                .hint(bad.hint)
        })?;
        Ok(cut::part(take, seconds))
    }

    /// Makes the edits in the scene that a clip belongs to. Its travel stays unless that is `on_rig`, since planting
    /// it on the rig goes by the travel.
    fn edit(&self, scene: &Scene, mut clip: Clip, on_rig: bool) -> Result<Clip, Problem> {
        let ClipEdits { trim, clean, mirror, find_loop, close_loop, in_place, .. } = *self.edits;
        if let Some(moving) = trim.then(|| cut::moving(&clip)).flatten() {
            clip = cut::part(&clip, moving);
        }
        let (clean, travel) = (clean.then(Cleaning::default), (in_place && on_rig).then_some(Rooting::InPlace));
        self.treat(scene, clip, Treatment { clean, mirror, find_loop, close_loop, travel })
    }

    fn treat(&self, scene: &Scene, clip: Clip, treatment: Treatment) -> Result<Clip, Problem> {
        if !treatment.is_needed() {
            return Ok(clip);
        }
        self.check_size(&clip, scene)?;
        let treated = treatment.apply(scene, &Puppet::all(scene), &clip).map_err(|Refusal { fault, hint }| {
            Problem::error(self.name.origin, format!("clip '{}' {fault}", self.name.text)).hint(hint)
        });
        Ok(treated?.0)
    }

    fn foreign(
        &self,
        from: &Import,
        clip: Clip,
        rig: &Rig,
        fit: Fit,
        problems: &mut Vec<Problem>,
    ) -> Result<Clip, Problem> {
        let (given, rig) = (rig.given(), &rig.scene);
        let (name, map) = (&self.name.text, self.map(&from.scene, rig)?);
        [&*from.scene, rig].into_iter().try_for_each(|scene| self.check_size(&clip, scene))?;
        let clip = self.edit(&from.scene, clip, false)?;
        let why = |Mismatch(parts): Mismatch| {
            format!("{}; pair bones with `map: [\"theirs\" -> \"ours\"]`", parts.join("; "))
        };
        // What is played is mixed bone by bone, so every bone that has a partner is keyed.
        let options = Approach { map: &map, plant: true, copy: false, fit };
        let made = retarget::clip(&Character::of(&from.scene), &clip, &Character::with(rig, &given), &options)
            .map_err(|mismatch| {
                Problem::error(from.origin, format!("clip '{name}' moves none of this rig's bones")).hint(why(mismatch))
            })?;
        if let Some(mismatch) = made.mismatch.filter(|_| self.edits.map.is_empty()) {
            let message = format!("clip '{name}' moves {} bones that this rig does not have", made.unpaired.len());
            problems.push(Problem::warning(from.origin, "unmatched-bones", message).hint(why(mismatch)));
        }
        let travel = self.edits.in_place.then_some(Rooting::InPlace);
        self.treat(rig, made.clip, Treatment { travel, ..Treatment::default() })
    }

    fn map(&self, source: &Scene, rig: &Scene) -> Result<BoneMap, Problem> {
        let pair = |(from, to): &(Name, Name)| Pair {
            from: from.text.clone(),
            to: Some(to.text.clone()).filter(|it| !it.is_empty()),
        };
        let (map, unknown) = BoneMap::new(&self.edits.map.iter().map(pair).collect::<Vec<_>>(), source, rig);
        let Some(&UnknownBone { pair, in_target }) = unknown.first() else { return Ok(map) };
        let (name, scene) = if in_target { (&self.edits.map[pair].1, rig) } else { (&self.edits.map[pair].0, source) };
        let known = scene.nodes.iter().filter(|node| !node.name.is_empty()).map(|node| node.name.clone());
        Err(Problem::unknown("bone", name, known.collect()))
    }

    fn check_size(&self, clip: &Clip, scene: &Scene) -> Result<(), Problem> {
        let frames = Take::frames(clip);
        self.settings.check(Bound::Frames, (frames - 1.0).max(clip.frame_rate()), self.name.origin)?;
        self.settings.check(Bound::Bytes, Take::bytes(frames, scene), self.name.origin)
    }
}
