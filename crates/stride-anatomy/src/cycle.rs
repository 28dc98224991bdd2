//! A clip as an endless cycle: its period found, its seam closed and its root motion taken out.

use std::ops::Range;

use glam::{DAffine3, DQuat, DVec3};
use stride_scene::{Clip, NodeId, Pose, Scene, Transform};

use crate::{Leg, Repeats, Skeleton};

/// A clip, sampled evenly over one period.
#[derive(Clone, Debug)]
pub struct Cycle {
    /// In seconds.
    pub period: f64,
    /// How far the body travelled in one period before that was taken out.
    pub travel: DVec3,
    /// One more than there are intervals. The last is the first again, apart from any stride bone.
    pub poses: Vec<Pose>,
    /// How far the joint that moved most had to, to close the seam, in metres.
    pub seam: f64,
    /// If the clip is no whole cycle, the part of it that was taken, in seconds, and the seam of the whole, in metres.
    pub cut: Option<(Range<f64>, f64)>,
}

/// What is known of a clip beyond its keys.
#[derive(Clone, Copy, Debug, Default)]
pub struct CycleHints {
    /// Its period is its duration, wherever its keys lie.
    pub exact_length: bool,
    /// A bone whose travel is no part of the seam.
    pub stride_bone: Option<NodeId>,
}

impl Cycle {
    /// The cycle in a clip of a creature with some legs. Any time for which its feet stand still at the end is left
    /// out, and if its ends are far apart, the part that closes best is taken.
    pub fn find(skeleton: &Skeleton, clip: &Clip, hints: CycleHints, legs: &[Leg]) -> Self {
        /// A wider seam than this, in leg lengths, shows when it is spread over a cycle.
        const WIDEST_SEAM: f64 = 0.25;
        /// A clip that is still for this share of its length has stopped, and does not merely pause.
        const STOPPED: f64 = 0.15;
        if hints.exact_length || hints.stride_bone.is_some() || legs.is_empty() {
            return Self::new(skeleton, clip, hints);
        }
        let leg = legs.iter().map(|leg| leg.length).sum::<f64>() / legs.len() as f64;
        let stop = last_step(skeleton.scene, clip, legs)
            .filter(|stop| clip.duration - stop > STOPPED * (clip.duration - clip.start()));
        let whole = Self::over(skeleton, clip, clip.start()..stop.unwrap_or(clip.duration), hints);
        let part = (whole.seam > WIDEST_SEAM * leg).then(|| best_part(skeleton, clip, legs, leg)).flatten();
        let exact = CycleHints { exact_length: true, ..hints };
        let cut =
            part.map(|part| Self { cut: Some((part.clone(), whole.seam)), ..Self::over(skeleton, clip, part, exact) });
        cut.filter(|cut| cut.seam < whole.seam).unwrap_or(whole)
    }

    /// A clip lasts from its first key to its last, and a frame more if its last pose is not its first again.
    pub fn new(skeleton: &Skeleton, clip: &Clip, hints: CycleHints) -> Self {
        Self::over(skeleton, clip, if hints.exact_length { 0.0 } else { clip.start() }..clip.duration, hints)
    }

    fn over(skeleton: &Skeleton, clip: &Clip, times: Range<f64>, hints: CycleHints) -> Self {
        const SAMPLES: std::ops::RangeInclusive<f64> = 96.0..=4096.0;
        let (scene, frame) = (skeleton.scene, clip.frame_rate().recip());
        let at = |time: f64| Pose::at(scene, clip, times.start + time);
        let keyed = times.end - times.start;
        let (first, second, last, before_last) = (at(0.0), at(frame), at(keyed), at(keyed - frame));

        let step = turning(&first, &second).midpoint(turning(&before_last, &last));
        let closes = hints.exact_length || turning(&last, &first) <= step / 2.0;
        let period = if closes { keyed.max(frame) } else { keyed + frame };
        let mut end = last.clone();
        if !closes {
            // Go on for a frame, at the mean of the speeds on either side of the seam.
            for (index, local) in end.locals.iter_mut().enumerate() {
                Correction::between(&before_last.locals[index], &last.locals[index]).apply(local, 0.5);
                Correction::between(&first.locals[index], &second.locals[index]).apply(local, 0.5);
            }
        }

        let seams: Vec<Correction> =
            end.locals.iter().zip(&first.locals).map(|(a, b)| Correction::between(a, b)).collect();
        let frames = (period / frame).round().max(1.0);
        let count = (frames * (SAMPLES.start() / frames).ceil()).min(*SAMPLES.end());
        let sample = |index: usize| {
            let share = index as f64 / count;
            let mut pose = at(share * period);
            let beyond = (share * period - keyed) / frame;
            for (id, local) in scene.node_ids().zip(&mut pose.locals) {
                if beyond > 0.0 {
                    *local = local.mix(&end[id], beyond);
                }
                if Some(id) != hints.stride_bone {
                    seams[id.index()].apply(local, share);
                }
            }
            pose
        };
        let (travel, seam) = travel_and_seam(skeleton, &first, &end, hints);
        Self { period, travel, seam, cut: None, poses: (0..=count as usize).map(sample).collect() }
    }

    /// Turns it about the origin.
    pub fn turn(&mut self, scene: &Scene, turn: DQuat) {
        self.travel = turn * self.travel;
        for pose in &mut self.poses {
            for root in scene.node_ids().filter(|&id| scene[id].parent.is_none()) {
                (pose[root].translation, pose[root].rotation) =
                    (turn * pose[root].translation, turn * pose[root].rotation);
            }
        }
    }

    /// The two samples round a phase, where 1 is a whole period, and the share of the way between them.
    pub fn locate(&self, phase: f64) -> (usize, f64) {
        let intervals = self.poses.len() - 1;
        // Rounding must not leave a whole phase at the end of the period, where a stride bone has not yet gone back.
        let place = (phase - (phase + 1e-9).floor()).max(0.0) * intervals as f64;
        let index = (place as usize).min(intervals - 1);
        (index, place - index as f64)
    }

    /// The pose at a phase, where 1 is a whole period.
    pub fn pose(&self, phase: f64) -> Pose {
        let (index, share) = self.locate(phase);
        self.poses[index].mix(&self.poses[index + 1], share)
    }

    /// The world matrices of every sample but the last.
    pub fn worlds(&self, scene: &Scene) -> Vec<Vec<DAffine3>> {
        self.poses[..self.poses.len() - 1].iter().map(|pose| pose.world(scene)).collect()
    }
}

/// The seconds of a clip's best single cycle. Its joints are compared in the world's axes, since a cycle is played
/// straight ahead and only a part that goes so will close.
fn best_part(skeleton: &Skeleton, clip: &Clip, legs: &[Leg], leg: f64) -> Option<Range<f64>> {
    /// So many frames a second are searched, for at most this many seconds.
    const RATE: f64 = 60.0;
    const LONGEST: f64 = 15.0;
    let time = |frame: usize| clip.start() + frame as f64 / RATE;
    let shape = |frame: usize| {
        let world = Pose::at(skeleton.scene, clip, time(frame)).world(skeleton.scene);
        let hips = legs.iter().map(|leg| world[leg.hip().index()].translation).sum::<DVec3>() / legs.len() as f64;
        skeleton.flesh().map(|(joint, _)| (world[joint.index()].translation - hips) / leg).collect()
    };
    let frames = 1 + ((clip.duration - clip.start()).min(LONGEST) * RATE) as usize;
    let best = Repeats { shapes: (0..frames).map(shape).collect(), headings: vec![0.0; frames], fps: RATE }.best()?;
    Some(time(best.start)..time(best.end))
}

/// The time from which no foot moves, if any ever does.
fn last_step(scene: &Scene, clip: &Clip, legs: &[Leg]) -> Option<f64> {
    /// A foot that moves less than this share of its leg has not moved.
    const UNMOVED: f64 = 0.002;
    /// A take that is still for more frames than this is no cycle at all.
    const MOST_FRAMES: usize = 3000;
    let (rate, last) = (clip.frame_rate(), Pose::at(scene, clip, clip.duration));
    let times = (1..MOST_FRAMES).map(|frame| clip.duration - frame as f64 / rate);
    let has_moved = |time: &f64| {
        let pose = Pose::at(scene, clip, *time);
        legs.iter().any(|leg| leg.foot_in(scene, &pose).distance(leg.foot_in(scene, &last)) > UNMOVED * leg.length)
    };
    Some(times.take_while(|&time| time >= clip.start()).find(has_moved)? + rate.recip())
}

/// How far two poses are apart, by their rotations alone, which root motion leaves as they are.
fn turning(a: &Pose, b: &Pose) -> f64 {
    let apart = |(a, b): (&Transform, &Transform)| (a.rotation.inverse() * b.rotation).xyz().length();
    a.locals.iter().zip(&b.locals).map(apart).sum()
}

/// The median of the joints' displacements, so that a prop or a stride bone does not count, and the most that any
/// other joint differs from that.
fn travel_and_seam(skeleton: &Skeleton, first: &Pose, last: &Pose, hints: CycleHints) -> (DVec3, f64) {
    let (first, last) = (first.world(skeleton.scene), last.world(skeleton.scene));
    let moved = |joint: NodeId| last[joint.index()].translation - first[joint.index()].translation;
    let joints = || skeleton.flesh().map(|(joint, _)| joint);
    let mut moves: Vec<DVec3> = joints().map(moved).collect();
    moves.sort_by(|a, b| a.length().total_cmp(&b.length()));
    let travel = moves.get(moves.len() / 2).copied().unwrap_or_default();
    let seams = joints().filter(|&joint| Some(joint) != hints.stride_bone).map(|joint| moved(joint).distance(travel));
    (travel, seams.fold(0.0, f64::max))
}

/// What takes one transform to another.
struct Correction {
    translation: DVec3,
    turn: DVec3,
    scale: DVec3,
}

impl Correction {
    fn between(from: &Transform, to: &Transform) -> Self {
        let turn = to.rotation * from.rotation.inverse();
        let turn = if turn.w < 0.0 { -turn } else { turn };
        Self {
            translation: to.translation - from.translation,
            turn: turn.to_scaled_axis(),
            scale: to.scale - from.scale,
        }
    }

    fn apply(&self, local: &mut Transform, share: f64) {
        local.translation += self.translation * share;
        local.scale += self.scale * share;
        if self.turn != DVec3::ZERO {
            local.rotation = DQuat::from_scaled_axis(self.turn * share) * local.rotation;
        }
    }
}
