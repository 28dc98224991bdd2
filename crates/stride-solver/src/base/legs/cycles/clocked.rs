//! One cycle on the gait's clock, which counts strides of the legs. A clip may hold several.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use stride_anatomy::{Ankle, Contact};
use stride_motion::legs::{Creature, Limb};
use stride_motion::posed::{Posed, matrices};
use stride_motion::space::Placement;
use stride_scene::{Pose, Scene};

use crate::base::legs::Repertoire;
use crate::base::legs::habit::Habit;
use crate::rig::Rig;

/// So many samples give the mean of a contact, and of a whole cycle.
const CONTACT_SAMPLES: u8 = 16;
const CYCLE_SAMPLES: u8 = 24;
/// A leg stands as it is this share of the way through its contact: before the middle, while the heel is still down.
const STANDING: f64 = 0.4;

/// A cycle's clip, in strides.
#[derive(Clone)]
pub(super) struct Clocked {
    /// An index into the repertoire's cycles.
    pub(super) cycle: usize,
    /// How many strides the clip holds.
    pub(super) strides: usize,
    /// The length of one stride, in metres.
    pub(super) stride: f64,
    /// The time of one stride, in seconds.
    pub(super) period: f64,
    /// The way that it goes, as a unit `(x, z)`.
    pub(super) direction: DVec2,
    /// For each leg, if it touches the ground.
    pub(super) feet: Vec<Option<ClockedFoot>>,
    /// -1 if it is played backward.
    sense: f64,
    /// Its own count of strides when the clock reads 0.
    offset: f64,
}

#[derive(Clone)]
pub(super) struct ClockedFoot {
    /// Each landing and lift-off in turn, in the clip's own strides.
    events: Vec<f64>,
    /// The mean place of its joint while it is down.
    pub(super) home: DVec3,
    /// From `home` along the way that the clip goes forward, at each of the cycle's samples, in metres.
    excursion: Arc<[f64]>,
    /// The stride that those excursions make.
    pub(super) own_stride: f64,
}

impl Clocked {
    /// `stride` is that of the whole clip, and `offset` a time in it.
    pub(super) fn new(
        rig: &Rig,
        repertoire: &Repertoire,
        cycle: usize,
        stride: f64,
        direction: DVec2,
        offset: f64,
    ) -> Self {
        let (clip, footing) = &repertoire.cycles[cycle];
        let strides = footing.iter().flat_map(|footing| &footing.contacts).map(Vec::len).max().unwrap_or(0).max(1);
        let count = strides as f64;
        let foot = |leg: usize| {
            let (footing, limb) = (footing.as_ref()?, &repertoire.creature.as_ref()?.limbs[leg]);
            let contacts = Some(&footing.contacts[leg]).filter(|contacts| !contacts.is_empty())?;
            let track: Vec<DVec3> = clip.poses.iter().map(|pose| limb.leg.foot_in(&rig.scene, pose)).collect();
            let samples = |contact: &Contact| {
                let Contact { start, end } = *contact;
                (0..CONTACT_SAMPLES).map(move |part| {
                    clip.locate(start + (end - start) * (f64::from(part) + 0.5) / f64::from(CONTACT_SAMPLES)).0
                })
            };
            let home = contacts.iter().flat_map(samples).map(|sample| track[sample]).sum::<DVec3>()
                / (f64::from(CONTACT_SAMPLES) * count);
            Some(ClockedFoot {
                events: contacts.iter().flat_map(|contact| [contact.start * count, contact.end * count]).collect(),
                home,
                excursion: track.iter().map(|place| (place - home).xz().dot(direction)).collect(),
                own_stride: footing.stride / count,
            })
        };
        let feet = (0..repertoire.limbs().len()).map(foot).collect();
        let shortening = shortening(&rig.scene, repertoire, cycle, stride);
        let (stride, period) = (shortening * stride / count, shortening * clip.period / count);
        Self { cycle, strides, stride, period, direction, feet, sense: 1.0, offset: shortening * offset / period }
    }

    /// The same clip played backward, for walking the other way.
    pub(super) fn reversed(&self) -> Self {
        let mut clip = Self { direction: -self.direction, sense: -self.sense, ..self.clone() };
        for foot in clip.feet.iter_mut().flatten() {
            foot.events = foot.events.iter().rev().map(|event| -event).collect();
        }
        clip
    }

    pub(super) fn speed(&self) -> f64 {
        self.stride / self.period
    }

    /// The phase of the whole clip when the clock reads this.
    pub(super) fn clip_phase(&self, clock: f64) -> f64 {
        self.sense * (clock + self.offset) / self.strides as f64
    }

    /// What the clock reads at one of a leg's events: even ones are landings, and odd ones lift-offs.
    pub(super) fn event(&self, leg: usize, index: i64) -> f64 {
        let Some(foot) = &self.feet[leg] else { return index as f64 / 2.0 };
        let count = foot.events.len() as i64;
        foot.events[index.rem_euclid(count) as usize] + (index.div_euclid(count) * count / 2) as f64 - self.offset
    }

    /// How far a foot is ahead of its home when the clock reads this.
    pub(super) fn excursion(&self, repertoire: &Repertoire, foot: &ClockedFoot, clock: f64) -> f64 {
        let (sample, share) = repertoire.cycles[self.cycle].0.locate(self.clip_phase(clock));
        self.sense * (foot.excursion[sample] + (foot.excursion[sample + 1] - foot.excursion[sample]) * share)
    }

    /// A pose to stand in: the mean of the clip, with each leg as it is at mid-stance.
    pub(super) fn stand(&self, scene: &Scene, repertoire: &Repertoire) -> Pose {
        let cycle = &repertoire.cycles[self.cycle].0;
        let mut stand = cycle.pose(0.0);
        for sample in 1..CYCLE_SAMPLES {
            stand.blend(&cycle.pose(f64::from(sample) / f64::from(CYCLE_SAMPLES)), f64::from(sample + 1).recip());
        }
        for (leg, limb) in repertoire.limbs().iter().enumerate() {
            let pose =
                cycle.pose(self.clip_phase((1.0 - STANDING) * self.event(leg, 0) + STANDING * self.event(leg, 1)));
            limb.nodes.iter().for_each(|&node| stand[node] = pose[node]);
        }
        if let Some(creature) = repertoire.creature.as_ref().filter(|creature| Habit::of(creature).stands_tall > 0.0) {
            straighten(scene, creature, &repertoire.rest, &mut stand);
        }
        stand
    }

    fn mid_stance(&self, leg: usize) -> f64 {
        self.event(leg, 0).midpoint(self.event(leg, 1))
    }

    /// Shifts this clip so that its footfalls are nearest another's, and numbers them alike.
    fn align_with(&mut self, other: &Self) {
        let legs: Vec<usize> =
            (0..self.feet.len()).filter(|&leg| self.feet[leg].is_some() && other.feet[leg].is_some()).collect();
        let late = |clip: &Self, leg: usize| clip.mid_stance(leg) - other.mid_stance(leg);
        self.offset += legs.iter().map(|&leg| DVec2::from_angle(TAU * late(self, leg))).sum::<DVec2>().to_angle() / TAU;
        for leg in legs {
            let first = -2 * late(self, leg).round() as i64;
            let events =
                (first..first + 2 * self.strides as i64).map(|index| self.event(leg, index) + self.offset).collect();
            self.feet[leg].iter_mut().zip([events]).for_each(|(foot, events)| foot.events = events);
        }
    }
}

/// Aligns each clip after the first with the earlier one that is most like it.
pub(super) fn align(clips: &mut [Clocked]) {
    for index in 1..clips.len() {
        let (earlier, later) = clips.split_at_mut(index);
        let clip = &mut later[0];
        let unlike = |other: &&Clocked| (other.direction * other.speed()).distance(clip.direction * clip.speed());
        if let Some(other) = earlier.iter().min_by(|a, b| unlike(a).total_cmp(&unlike(b))) {
            clip.align_with(other);
        }
    }
}

/// A walk's knees are bent even at mid-stance. Raises a body until they are as straight as in the pose that it rests in.
fn straighten(scene: &Scene, creature: &Creature, rest: &Pose, stand: &mut Pose) {
    /// Short of locking the knee, as a share of the leg.
    const STRAIGHTEST: f64 = 0.992;
    let (rest, mut world) = (rest.world(scene), matrices(scene));
    let mut posed = Posed::new(scene, stand, &mut world, &creature.nodes);
    let grounded = |limb: &Limb| {
        let foot = limb.placement(posed.world);
        Placement { position: foot.position - DVec3::Y * limb.leg.sole.lowest(posed.world), ..foot }
    };
    let feet: Vec<Placement> = creature.limbs.iter().map(grounded).collect();
    let room = |(limb, foot): (&Limb, &Placement)| {
        let hip = limb.leg.hip();
        let usual = rest[hip.index()].translation.distance(limb.leg.foot_at(&rest)).min(STRAIGHTEST * limb.leg.length);
        let span = posed.at(hip) - foot.position;
        (usual * usual - span.xz().length_squared()).max(0.0).sqrt() - span.y
    };
    let rise = creature.limbs.iter().zip(&feet).map(room).fold(f64::INFINITY, f64::min);
    if rise > 0.0 {
        creature.carry(&mut posed, DQuat::IDENTITY, DVec3::Y * rise);
        posed.update(&creature.nodes);
        creature.limbs.iter().zip(feet).for_each(|(limb, foot)| _ = limb.reach(&mut posed, foot));
    }
}

/// A detached foot may be planted farther out than its leg can follow. Such a clip takes shorter and quicker steps at the
/// same speed, by this factor, unless it was given a stride.
fn shortening(scene: &Scene, repertoire: &Repertoire, cycle: usize, stride: f64) -> f64 {
    /// How far a foot may be from its hip, in leg lengths, for a dip of the body to make up the rest.
    const FARTHEST: f64 = 1.07;
    /// The factor falls by this much for each leg length beyond that, and to no less than this.
    const SHORTER: (f64, f64) = (4.0, 0.65);
    let (clip, Some(footing)) = &repertoire.cycles[cycle] else { return 1.0 };
    let legs = repertoire.limbs().iter().map(|limb| &limb.leg).zip(&footing.contacts);
    let spans = legs.filter(|(leg, _)| matches!(leg.ankle, Ankle::Detached(_))).flat_map(|(leg, contacts)| {
        let poses = contacts.iter().flat_map(|contact| [contact.start, contact.end]).map(|phase| clip.pose(phase));
        poses.map(move |pose| {
            pose.world_of(scene, leg.hip()).translation.distance(leg.foot_in(scene, &pose)) / leg.length
        })
    });
    let beyond = if footing.stride == stride { spans.fold(FARTHEST, f64::max) - FARTHEST } else { 0.0 };
    (1.0 - SHORTER.0 * beyond).max(SHORTER.1)
}
