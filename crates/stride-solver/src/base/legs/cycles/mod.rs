//! Clips played by distance.

mod blend;
mod feet;
mod mix;
mod stride_bone;
mod take;
mod timing;
mod walk;

use glam::{DVec2, DVec3};
use stride_scene::{NodeId, Pose};

use self::stride_bone::StrideBone;
use self::take::Take;
use super::study::{Study, Subject};
use crate::problem::OrReport;
use crate::rig::Rig;
use crate::spec::{self, StrideSource};
use crate::{Origin, Problem};

/// An actor's cycles.
pub(super) struct Cycles {
    /// In the order written, then any that are played backward.
    takes: Vec<Take>,
    /// Whether the phase is exactly distance over stride. If not, stride and rate share a change of speed.
    exact: bool,
    planted: bool,
    /// The slowest cycle's mean pose, with each leg as it is at mid-stance.
    stand: Pose,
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
        study: &Study,
        subject: &Subject,
        specs: &[spec::Cycle],
        problems: &mut Vec<Problem>,
    ) -> Option<Self> {
        let mut stride_bone = None;
        let mut take = |(index, spec): (usize, &spec::Cycle)| {
            let ((clip, bone), (cycle, footing)) = (subject.cycles[index], &study.cycles[index]);
            problems.extend(open_seam(study, index, spec.origin, &rig.scene.clips[clip].name));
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
                (_, Some(footing), _) => (footing.stride, footing.direction),
                _ => return Err(unmeasured(study, spec.origin, &rig.scene.clips[clip].name)),
            };
            Ok(Take::new(rig, study, index, stride, direction, spec.offset))
        };
        let takes: Vec<Result<Take, Problem>> = specs.iter().enumerate().map(&mut take).collect();
        let takes: Vec<Option<Take>> = takes.into_iter().map(|take| take.or_report(problems)).collect();
        let mut takes: Vec<Take> = takes.into_iter().collect::<Option<_>>()?;

        let legs = study.creature.as_ref().map_or(0, |creature| creature.limbs.len());
        let has_contacts = (0..legs).any(|leg| takes.iter().all(|take| take.feet[leg].is_some()));
        let planted = has_contacts && specs.iter().all(|spec| spec.plant);
        let exact = !planted || specs.iter().any(|spec| !matches!(spec.stride, StrideSource::Measured));
        if !exact {
            let unopposed = |take: &&Take| takes.iter().all(|other| other.direction.dot(take.direction) > -0.7);
            let reversed: Vec<Take> = takes.iter().filter(unopposed).map(Take::reversed).collect();
            takes.extend(reversed);
        }
        take::align(&mut takes);
        let slowest = takes[..specs.len()].iter().min_by(|a, b| a.speed().total_cmp(&b.speed()))?;
        let homes = takes[0].feet.iter().map(|foot| foot.as_ref().map_or(DVec3::ZERO, |foot| foot.home)).collect();
        Some(Self { stand: slowest.stand(study), homes, takes, exact, planted, stride_bone, origin: specs[0].origin })
    }

    pub(super) fn own_speed(&self) -> f64 {
        self.takes[0].speed()
    }

    pub(super) fn loop_seconds(&self, speed: f64) -> f64 {
        let weights = blend::weights(&self.takes, DVec2::Y * speed.signum(), speed.abs());
        let rate = self.rate(weights.iter().copied(), if speed == 0.0 { self.own_speed() } else { speed.abs() });
        self.strides_in_a_round(|take| weights[take] > 0.0) / rate
    }

    pub(super) fn advance(&self, study: &Study, distance: f64) -> f64 {
        let Some(bone) = &self.stride_bone else { return distance };
        let (cycle, start) = (&study.cycles[0].0, self.takes[0].clip_phase(0.0));
        bone.receded(cycle, start + distance / bone.stride) - bone.receded(cycle, start)
    }

    /// Strides a second at a speed, for some weights of the takes.
    fn rate(&self, weights: impl Iterator<Item = f64>, speed: f64) -> f64 {
        /// Outside this, a slow walk looks like slow motion and a fast one like a silent film.
        const PLAY_RATES: (f64, f64) = (0.75, 1.25);
        const LONGEST_STRIDE: f64 = 1.2;
        let blended =
            self.takes.iter().zip(weights).map(|(take, weight)| DVec2::new(take.stride, take.period) * weight);
        let [stride, period] = blended.sum::<DVec2>().to_array();
        if self.exact {
            return speed / stride;
        }
        let ratio = speed * period / stride;
        libm::pow(ratio, 0.45).clamp(PLAY_RATES.0, PLAY_RATES.1).max(ratio / LONGEST_STRIDE) / period
    }

    /// The fewest strides after which each of some takes is back at its start.
    fn strides_in_a_round(&self, is_used: impl Fn(usize) -> bool) -> f64 {
        let counts =
            || self.takes.iter().enumerate().filter(|(index, _)| is_used(*index)).map(|(_, take)| take.strides);
        let most = counts().max().unwrap_or(1);
        (1..=most).map(|times| times * most).find(|round| counts().all(|count| round % count == 0)).unwrap_or(most)
            as f64
    }
}

fn open_seam(study: &Study, index: usize, origin: Origin, clip: &str) -> Option<Problem> {
    let (part, seam) = (study.better_parts[index].as_ref()?, study.cycles[index].0.seam * 1000.0);
    let message = format!("'{clip}' is no whole cycle: it ends {seam:.0} mm from the pose that it starts in");
    let hint = format!(
        "this part of it closes best; cut it out with a `clip` block: `range: {:.3}s..{:.3}s`",
        part.start, part.end
    );
    Some(Problem::warning(origin, "open-cycle", message).hint(hint))
}

fn unmeasured(study: &Study, origin: Origin, clip: &str) -> Problem {
    let problem = |cause: &str| Problem::error(origin, format!("the stride of '{clip}' cannot be measured: {cause}"));
    match study.creature {
        Some(_) => problem("it has no root motion, and no foot travels along the ground")
            .hint("write the distance of one whole clip, such as `stride: 1.4m`; a clip for standing goes in `idle`"),
        None => problem("it has no root motion, and no legs were found").hint(
            "write the distance of one whole clip, such as `stride: 1.4m`, \
             or name each leg in the rig: `leg left { hip: \"Thigh.L\", foot: \"Foot.L\" }`",
        ),
    }
}
