//! The rise and fall of a jump, for any body.

use std::ops::Range;

use glam::{DVec2, DVec3};
use stride_motion::signal::{arch, blur, smoothstep};
use stride_motion::space::Placement;
use stride_motion::travel::Travel;

use super::{Staging, Timeline};
use crate::rig::ball::Squash;
use crate::travel::{CueKind, Dip, Leap};

/// The body leaves ahead of its feet, and lands behind them, by at most this share of the way.
const MOST_LEAD: f64 = 0.17;
/// The body is this share of each dip down as it leaves and as it lands. Knees that were straight would snap.
const FLEX: [f64; 2] = [0.15, 0.3];
/// How far forward the arms are thrown as it leaves the ground, and as it lands.
const THROWS: [f64; 2] = [0.6, 0.5];
/// Their swing and the trunk's fold are smoothed over this, in seconds each way.
const THROWING: f64 = 0.17;

/// What a jump asks of the body at one frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Heave {
    /// Above the top node's straight line, in flight.
    pub(super) rise: f64,
    /// How far the body dips, before and after.
    pub(super) dip: f64,
    /// The same, smoothed, which the trunk folds by.
    pub(super) sag: f64,
    /// How far it is ahead of the top node, which goes from rest to full speed in one frame.
    pub(super) lead: f64,
    /// From -1, with the arms drawn back, to 1, with them thrown forward.
    pub(super) throw: f64,
    /// The logarithm of the factor on its height.
    pub(super) stature: f64,
}

/// For each frame of the travel, or for none if it has no jump.
pub(super) fn heaves(staging: &Staging) -> Vec<Heave> {
    let mut heaves = Vec::new();
    for cue in staging.cues {
        let CueKind::Flight(leap) = &cue.kind else { continue };
        heaves.resize(staging.travel.frames.len(), Heave::default());
        let trajectory = Trajectory::new(staging.travel, cue.frames.clone(), leap, staging.shot.gravity);
        let frames = cue.frames.start.saturating_sub(leap.dips[0].frames())..=cue.frames.end + leap.dips[1].frames();
        for (frame, sum) in heaves.iter_mut().enumerate().take(frames.end() + 1).skip(*frames.start()) {
            let Heave { rise, dip, lead, throw, stature, .. } = trajectory.at(frame);
            *sum = Heave {
                rise: sum.rise + rise,
                dip: sum.dip + dip,
                lead: sum.lead + lead,
                throw: sum.throw + throw,
                stature: sum.stature + stature,
                sag: 0.0,
            };
        }
    }
    // Arms and a trunk are too long to swing as quickly as legs push.
    let swings: Vec<DVec2> = heaves.iter().map(|heave| DVec2::new(heave.throw, heave.dip)).collect();
    for (heave, swing) in heaves.iter_mut().zip(blur(&swings, (THROWING * staging.travel.fps) as usize)) {
        [heave.throw, heave.sag] = swing.to_array().map(|value| if value.abs() < 1e-9 { 0.0 } else { value });
    }
    heaves
}

/// Squashes any body that is to, and flies one that has no legs to do it with.
pub(super) fn apply(staging: &Staging, heaves: &[Heave], timeline: &mut Timeline) {
    let statures = heaves.iter().map(|heave| libm::exp(heave.stature));
    if staging.rig.ball.is_some() {
        timeline.squashes = statures.map(|factor| Squash { axis: DVec3::Y, factor }).collect();
    } else {
        timeline.statures = statures.collect();
    }
    if timeline.walk.as_ref().is_none_or(|walk| walk.repertoire.creature.is_none()) {
        // A ball squashes about its middle, which must then sink or rise for it to stay on the ground.
        let middle = staging.rig.ball.as_ref().map_or(0.0, |ball| ball.radius);
        let lift = |heave: &Heave| heave.rise + middle * (libm::exp(heave.stature) - 1.0);
        let carried = |heave: &Heave| Placement { position: DVec3::Y * lift(heave), ..Placement::default() };
        timeline.carriage = heaves.iter().map(carried).collect();
    }
}

/// How far above the straight line a flight of some frames is, at a share of the way.
pub(super) fn rise(frames: usize, share: f64, fps: f64, gravity: f64) -> f64 {
    gravity * (frames as f64 / fps).powi(2) * share * (1.0 - share) / 2.0
}

/// One jump.
struct Trajectory<'a> {
    flight: Range<usize>,
    leap: &'a Leap,
    fps: f64,
    gravity: f64,
    /// At take-off and at landing: how far the body is from over its feet, and the speeds that its legs make up,
    /// upward and along the way, in metres a frame.
    ends: [(f64, DVec2); 2],
}

impl<'a> Trajectory<'a> {
    fn new(travel: &Travel, flight: Range<usize>, leap: &'a Leap, gravity: f64) -> Self {
        let (frames, fps) = (flight.len() as f64, travel.fps);
        let step = |frame: usize| {
            let [from, to] = [frame, frame + 1].map(|frame| travel.at(frame as f64 / fps).position.with_y(0.0));
            from.distance(to)
        };
        let (aloft, grounded) = (step(flight.start), [step(flight.start.saturating_sub(1)), step(flight.end)]);
        let leads = [0, 1].map(|end| {
            let lead = (aloft - grounded[end]) * leap.dips[end].quick_frames as f64 / 2.0;
            lead.clamp(-MOST_LEAD * aloft * frames, MOST_LEAD * aloft * frames)
        });
        let [leaving, landing] = [0, 1].map(|end| leap.heights[end] - FLEX[end] * leap.dips[end].depth);
        let (upward, climb) = (gravity * frames / fps / fps / 2.0, (landing - leaving) / frames);
        let onward = aloft - (leads[0] + leads[1]) / frames;
        let end = |end: usize, climb: f64| (leads[end], DVec2::new(upward + climb, onward - grounded[end]));
        Self { ends: [end(0, climb), end(1, -climb)], flight, leap, fps, gravity }
    }

    fn at(&self, frame: usize) -> Heave {
        let Range { start, end } = self.flight;
        let squash = libm::log(self.leap.squash.unwrap_or(1.0));
        if frame <= start {
            let (heave, push) = self.dipping(0, start - frame, squash);
            let crouch = heave.dip / self.leap.dips[0].depth;
            return Heave {
                throw: if push > 0.0 { (1.0 + THROWS[0]) * smoothstep(push) - 1.0 } else { -crouch },
                ..heave
            };
        }
        if frame >= end {
            let (heave, _) = self.dipping(1, frame - end, squash);
            let throw = THROWS[1] * (1.0 - smoothstep((frame - end) as f64 / self.leap.dips[1].frames() as f64));
            return Heave { lead: -heave.lead, throw, ..heave };
        }
        let share = (frame - start) as f64 / self.flight.len() as f64;
        Heave {
            rise: rise(self.flight.len(), share, self.fps, self.gravity),
            dip: FLEX[0] * self.leap.dips[0].depth * (1.0 - share) + FLEX[1] * self.leap.dips[1].depth * share,
            lead: self.ends[0].0 * (1.0 - share) - self.ends[1].0 * share,
            // From where the push left them, through the top of their swing.
            throw: THROWS[0] + (THROWS[1] - THROWS[0]) * share + (1.0 - THROWS[0]) * arch(share.sqrt()),
            // Longest where it is fastest.
            stature: -squash * (2.0 * share - 1.0).powi(2),
            sag: 0.0,
        }
    }

    /// Some frames away from one end of the flight, and the share of the quick part that lies between it and the bottom.
    fn dipping(&self, end: usize, away: usize, squash: f64) -> (Heave, f64) {
        let (Dip { depth, quick_frames, slow_frames, .. }, (lead, speed)) = (self.leap.dips[end], self.ends[end]);
        if away >= quick_frames {
            let share = 1.0 - smoothstep((away - quick_frames) as f64 / slow_frames as f64);
            return (Heave { dip: depth * share, stature: squash * share, ..Heave::default() }, 0.0);
        }
        // A cubic from rest at the bottom to the flight's own speed.
        let share = 1.0 - away as f64 / quick_frames as f64;
        let cubic =
            |to: f64, speed: f64| to * smoothstep(share) + speed * quick_frames as f64 * share * share * (share - 1.0);
        let way = (1.0 - FLEX[end]) * depth;
        let upward = speed.x.min(3.0 * way / quick_frames as f64);
        let stature = squash * (1.0 - 2.0 * smoothstep(share));
        (Heave { dip: depth - cubic(way, upward), lead: cubic(lead, speed.y), stature, ..Heave::default() }, share)
    }
}
