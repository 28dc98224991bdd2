//! A clip that is played whole: it carries the actor, and brings its own contacts.

use glam::DVec3;
use stride_anatomy::Contacts;
use stride_motion::plant::FootPlan;
use stride_motion::root::{self, Pelvis};
use stride_motion::signal::runs;
use stride_motion::splice::Piece;
use stride_motion::travel::{Spot, Travel};
use stride_scene::{Clip, Pose};

use super::Repertoire;
use crate::rig::Rig;
use crate::spec::Play;

/// A take that begins within this of straight ahead, in radians, is only standing askew, and is not turned.
const ASKEW: f64 = 0.7;
/// One that is faster than this at an end, in legs a second, is under way there.
const UNDER_WAY: f64 = 0.3;

/// A clip, sampled at the shot's frames, with its travel taken out.
pub(crate) struct PlayedTake {
    /// From the origin: one for each pose.
    pub(crate) spots: Vec<Spot>,
    /// Turned as the repertoire's poses are.
    pub(super) piece: Piece,
    /// In frames.
    pub(super) fade: usize,
}

impl PlayedTake {
    /// From `skip` seconds into the clip. `fades` says at which ends it meets a body at rest. None if there are no legs,
    /// or if it leaves them alone.
    pub(crate) fn new(
        (rig, repertoire): (&Rig, &Repertoire),
        (clip, play): (&Clip, &Play),
        skip: f64,
        fades: [bool; 2],
        fps: f64,
    ) -> Option<Self> {
        let (scene, creature, body) = (&rig.scene, repertoire.creature.as_ref()?, repertoire.body.as_ref()?);
        clip.tracks.iter().find(|track| creature.nodes.contains(&track.node))?;
        // What it does not key is as the actor stands.
        let mut standing = repertoire.idle.as_ref().map_or_else(|| Pose::rest(scene), |idle| idle.poses[0].clone());
        rig.handles.nodes().for_each(|root| standing[root] = scene[root].rest);
        let frames = ((clip.duration - clip.start() - skip) * fps).round().max(1.0) as usize;
        let sample = |frame: usize| {
            let mut pose = standing.clone();
            pose.apply(clip, clip.start() + skip + frame as f64 / fps);
            rig.reorient(&mut pose, repertoire.yaw, DVec3::ZERO);
            pose
        };
        let mut poses: Vec<Pose> = (0..=frames).map(sample).collect();
        let contacts = Contacts::of(body, poses.iter().map(|pose| pose.world(scene)), fps);
        let pelvis = Pelvis::of(scene, creature, &repertoire.rest.world(scene));
        let travel = root::extract(scene, &pelvis, &mut poses, fps);

        let first = travel.frames[0];
        let start = Spot { heading: if first.heading.abs() < ASKEW { 0.0 } else { first.heading }, ..first };
        let askew = first.heading - start.heading;
        for (pose, floor) in poses.iter_mut().zip(&contacts.floor) {
            rig.reorient(pose, askew, DVec3::NEG_Y * floor);
        }
        let own = |spot: &Spot| Spot { heading: spot.heading - first.heading, ..start.until(spot) };
        let travel = Travel { frames: travel.frames.iter().map(own).collect(), ..travel };

        let fade = ((play.fade * fps).round() as usize).min(frames / 4);
        let is_under_way = |frame: usize| {
            (travel.frames[frame + 1].distance - travel.frames[frame].distance) * fps > UNDER_WAY * creature.length
        };
        let eases = [(0, fades[0]), (frames - 1, fades[1])].map(|(frame, fades)| fades && is_under_way(frame));
        let times = eased(frames, eases.map(|eases| if eases { fade } else { 0 }));
        let between = |&time: &f64| {
            let before = (time as usize).min(frames - 1);
            let mut pose = poses[before].clone();
            pose.blend(&poses[before + 1], time - before as f64);
            pose
        };
        let poses: Vec<Pose> = times.iter().map(between).collect();
        let plan = |(free, limb): (_, &stride_motion::legs::Limb)| {
            let own = body.legs.iter().position(|leg| leg.hip() == limb.leg.hip()).filter(|_| play.plant);
            let is_down = |time: &f64| {
                own.is_some_and(|leg| contacts.feet[leg].iter().any(|it| it.contains(&(time.round() as usize))))
            };
            FootPlan { free, contacts: runs(times.iter().map(is_down)), clearance: 0.0 }
        };
        let feet = creature.placements(scene, &poses).into_iter().zip(&creature.limbs).map(plan).collect();
        let spots = times.iter().map(|time| travel.at(time / fps)).collect();
        let fade = if eases.contains(&true) { 2 * fade } else { fade };
        Some(Self { spots, piece: Piece { poses, feet, anchor: 0 }, fade })
    }

    /// Whether it goes anywhere, or turns.
    pub(crate) fn travels(&self) -> bool {
        self.spots.iter().any(|spot| *spot != self.spots[0])
    }
}

/// The frame of a take to show at each frame. One that is under way at an end would start or stop dead there, so that
/// many of its frames take twice as long, and speed up from rest or slow down to it.
fn eased(frames: usize, [first, last]: [usize; 2]) -> Vec<f64> {
    let ramp = |frames: usize| (0..2 * frames).map(move |frame| (frame * frame) as f64 / (4 * frames) as f64);
    let steady = (first..=frames - last).map(|frame| frame as f64);
    ramp(first).chain(steady).chain(ramp(last).rev().map(|early| frames as f64 - early)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_eased_take_starts_and_stops_gently_and_shows_all_of_itself() {
        assert_eq!(super::eased(6, [2, 1]), [0.0, 0.125, 0.5, 1.125, 2.0, 3.0, 4.0, 5.0, 5.75, 6.0]);
    }
}
