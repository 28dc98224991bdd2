//! Clips played by distance.

mod blend;
mod clocked;
mod complaints;
mod feet;
mod mix;
mod stride_bone;
mod timing;
mod walk;

use glam::{DVec2, DVec3};
use stride_scene::NodeId;

use self::clocked::Clocked;
use self::complaints::{no_gait, open_seam, softened, unmeasured};
use self::stride_bone::StrideBone;
use super::repertoire::{ClipChoice, Repertoire};
use crate::problem::OrReport;
use crate::rig::Rig;
use crate::spec::{self, StrideSource};
use crate::{Origin, Problem};

/// Clips go opposite ways if the cosine between them is below this.
const OPPOSED: f64 = -0.7;

/// An actor's cycles.
pub(super) struct Cycles {
    /// In the order written, then any that are played backward.
    clips: Vec<Clocked>,
    /// Whether the phase is exactly distance over stride. If not, stride and rate share a change of speed.
    exact: bool,
    planted: bool,
    /// Among the clips, the one whose mean pose it stands in.
    slowest: usize,
    /// For each leg, the mean place of its foot while it is down in the first cycle.
    homes: Vec<DVec3>,
    stride_bone: Option<StrideBone>,
    origin: Origin,
}

/// A cycle's clip and stride bone.
pub(super) fn resolve(rig: &Rig, cycle: &spec::Cycle, problems: &mut Vec<Problem>) -> Option<(usize, Option<NodeId>)> {
    let clip = match (&cycle.clip, &rig.scene.clips[..]) {
        (Some(name), _) => rig.clip(name),
        (None, [_]) => Ok(0),
        (None, []) => Err(Problem::error(cycle.origin, "this rig has no clip to cycle")
            .hint("give the rig a `clip`, or walk with no clip: `step {}`")),
        (None, clips) => {
            let names: Vec<String> = clips.iter().map(|clip| format!("'{}'", clip.name)).collect();
            Err(Problem::error(cycle.origin, "this rig has several clips, so the cycle must name one")
                .hint(format!("write `clip:` and one of {}", names.join(", "))))
        }
    };
    let bone = match &cycle.stride {
        StrideSource::Bone(name, _) => rig.bone(name).map(Some),
        StrideSource::Measured | StrideSource::Given(_) => Ok(None),
    };
    clip.or_report(problems).zip(bone.or_report(problems))
}

impl Cycles {
    pub(super) fn new(
        rig: &Rig,
        repertoire: &Repertoire,
        choice: &ClipChoice,
        specs: &[spec::Cycle],
        problems: &mut Vec<Problem>,
    ) -> Option<Self> {
        let mut stride_bone = None;
        let mut clocked = |(index, spec): (usize, &spec::Cycle)| {
            let ((clip, bone), (cycle, footing)) = (choice.cycles[index], &repertoire.cycles[index]);
            problems.extend(open_seam(repertoire, index, spec.origin, &rig.scene.clips[clip].name));
            problems
                .extend(repertoire.pops[index].map(|time| softened(spec.origin, &rig.scene.clips[clip].name, time)));
            let walks = footing.as_ref().map(|footing| footing.direction);
            let (stride, direction) = match (&spec.stride, footing, bone) {
                (StrideSource::Bone(name, _), ..) if specs.len() > 1 => {
                    return Err(Problem::error(
                        name.origin,
                        "a cycle with a stride bone cannot be blended with others",
                    )
                    .hint("give each cycle a `stride:`, or leave it to be measured"));
                }
                (StrideSource::Bone(name, axis), _, Some(bone)) => {
                    let found = StrideBone::new(rig, cycle, name, bone, *axis, problems)?;
                    (stride_bone.insert(found).stride, DVec2::Y)
                }
                (&StrideSource::Given(stride), ..) if stride < 0.0 => (-stride, DVec2::NEG_Y),
                (&StrideSource::Given(stride), ..) => (stride, walks.unwrap_or(DVec2::Y)),
                (_, Some(footing), _) => {
                    problems.extend((!footing.walks).then(|| no_gait(spec.origin, &rig.scene.clips[clip].name)));
                    (footing.stride, footing.direction)
                }
                _ => return Err(unmeasured(repertoire, spec.origin, &rig.scene.clips[clip].name)),
            };
            Ok(Clocked::new(rig, repertoire, index, stride, direction, spec.offset))
        };
        let clips: Vec<Result<Clocked, Problem>> = specs.iter().enumerate().map(&mut clocked).collect();
        let clips: Vec<Option<Clocked>> = clips.into_iter().map(|clip| clip.or_report(problems)).collect();
        let mut clips: Vec<Clocked> = clips.into_iter().collect::<Option<_>>()?;

        let legs = repertoire.limbs().len();
        let has_contacts = (0..legs).any(|leg| clips.iter().all(|clip| clip.feet[leg].is_some()));
        let adrift = (0..legs).find(|&leg| clips.iter().any(|clip| clip.feet[leg].is_none()));
        if let Some(leg) = adrift.filter(|_| choice.adapts) {
            let message = format!(
                "leg '{}' never stands on the ground in its cycle, so it is not planted",
                repertoire.leg_names[leg]
            );
            let hint = "name the rig's legs, if that is not one, or write `plant: false`";
            problems.push(Problem::warning(specs[0].origin, "unplanted", message).hint(hint));
        }
        let planted = has_contacts && specs.iter().all(|spec| spec.plant);
        let exact = !planted || specs.iter().any(|spec| !matches!(spec.stride, StrideSource::Measured));
        if !exact {
            let unopposed = |clip: &&Clocked| clips.iter().all(|other| other.direction.dot(clip.direction) > OPPOSED);
            let reversed: Vec<Clocked> = clips.iter().filter(unopposed).map(Clocked::reversed).collect();
            clips.extend(reversed);
        }
        clocked::align(&mut clips);
        let slowest = (0..specs.len()).min_by(|&a, &b| clips[a].speed().total_cmp(&clips[b].speed()))?;
        let homes = clips[0].feet.iter().map(|foot| foot.as_ref().map_or(DVec3::ZERO, |foot| foot.home)).collect();
        Some(Self { slowest, homes, clips, exact, planted, stride_bone, origin: specs[0].origin })
    }

    pub(super) fn own_speed(&self) -> f64 {
        self.clips[0].speed()
    }

    pub(super) fn loop_seconds(&self, speed: f64) -> f64 {
        let weights = blend::weights(&self.clips, DVec2::Y * speed.signum(), speed.abs());
        let rate = self.rate(weights.iter().copied(), if speed == 0.0 { self.own_speed() } else { speed.abs() });
        self.strides_in_a_round(|clip| weights[clip] > 0.0) / rate
    }

    pub(super) fn advance(&self, repertoire: &Repertoire, distance: f64) -> f64 {
        let Some(bone) = &self.stride_bone else { return distance };
        let (cycle, start) = (&repertoire.cycles[0].0, self.clips[0].clip_phase(0.0));
        bone.receded(cycle, start + distance / bone.stride) - bone.receded(cycle, start)
    }

    /// Strides a second at a speed, for some weights of the clips.
    fn rate(&self, weights: impl Iterator<Item = f64>, speed: f64) -> f64 {
        /// Outside this, a slow walk looks like slow motion and a fast one like a silent film.
        const PLAY_RATES: (f64, f64) = (0.75, 1.25);
        /// As a share of the clip's own: as far as its legs can reach.
        const LONGEST_STRIDE: f64 = 1.2;
        /// People quicken their steps by this power of their speed, and lengthen them for the rest.
        const QUICKENING: f64 = 0.45;
        let blended =
            self.clips.iter().zip(weights).map(|(clip, weight)| DVec2::new(clip.stride, clip.period) * weight);
        let [stride, period] = blended.sum::<DVec2>().to_array();
        if self.exact {
            return speed / stride;
        }
        let ratio = speed * period / stride;
        libm::pow(ratio, QUICKENING).clamp(PLAY_RATES.0, PLAY_RATES.1).max(ratio / LONGEST_STRIDE) / period
    }

    /// The fewest strides after which each of some clips is back at its start.
    fn strides_in_a_round(&self, is_used: impl Fn(usize) -> bool) -> f64 {
        let counts =
            || self.clips.iter().enumerate().filter(|(index, _)| is_used(*index)).map(|(_, clip)| clip.strides);
        let most = counts().max().unwrap_or(1);
        (1..=most).map(|times| times * most).find(|round| counts().all(|count| round % count == 0)).unwrap_or(most)
            as f64
    }
}
