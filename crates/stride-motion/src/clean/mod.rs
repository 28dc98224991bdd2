//! Cleaning captured motion: spikes, jitter, a floor that wanders, a root that drifts and feet that slide.

mod jitter;
mod pops;
mod spikes;

use glam::{DVec2, DVec3};
use stride_anatomy::Contacts;
use stride_scene::{NodeId, Property};

pub use self::pops::soften_pops;
use crate::hold::treads::Treads;
use crate::looping::seam;
use crate::puppet::Puppet;
use crate::take::Take;
use crate::{channels, hold};

/// The least spike: in a quaternion's numbers, which is some 10 degrees, and in leg lengths.
const LEAST_TURN: f64 = 0.09;
const LEAST_MOVE: f64 = 0.03;

/// What to clean.
#[derive(Clone, Copy, Debug)]
pub struct Cleaning {
    /// Spikes and jitter.
    pub smooth: bool,
    /// The floor, the root and the feet.
    pub plant: bool,
}

impl Default for Cleaning {
    fn default() -> Self {
        Self { smooth: true, plant: true }
    }
}

/// What cleaning changed, in metres.
#[derive(Clone, Copy, Debug, Default)]
pub struct Changes {
    /// How many spikes there were.
    pub spikes: usize,
    /// The farthest that one had moved a joint.
    pub worst_spike: f64,
    /// How far smoothing moved a joint, on average.
    pub jitter: f64,
    /// The farthest that the floor was from y = 0.
    pub floor: f64,
    /// The farthest that the root had drifted.
    pub drift: f64,
    /// The farthest that a foot slides in one plant, before and after.
    pub slide: [f64; 2],
}

/// Cleans a take that has +Y up.
pub fn clean(puppet: &Puppet, take: &mut Take, cleaning: Cleaning) -> Changes {
    let mut changes = Changes::default();
    if cleaning.smooth {
        smooth(puppet, take, &mut changes);
    }
    if cleaning.plant && !puppet.body.legs.is_empty() {
        steady(puppet, take, &mut changes);
    }
    changes
}

fn smooth(puppet: &Puppet, take: &mut Take, changes: &mut Changes) {
    let (scene, nodes, fps) = (puppet.scene, puppet.skeleton.nodes(), take.fps);
    let places = |take: &Take| -> Vec<DVec3> {
        let worlds = take.poses.iter().map(|pose| pose.world(scene));
        worlds.flat_map(|world| puppet.body.joints().map(move |joint| world[joint.index()].translation)).collect()
    };
    let moves =
        |from: &[DVec3], to: &[DVec3]| from.iter().zip(to).map(|(from, to)| from.distance(*to)).collect::<Vec<_>>();
    let unit = |node: NodeId| scene[node].parent.map_or(1.0, |it| puppet.stand[it.index()].matrix3.x_axis.length());

    let raw = places(take);
    // A blink or a part that is scaled away is meant to be sudden.
    channels::each(&mut take.poses, nodes, |node, property, values| match property {
        Property::Rotation => changes.spikes += spikes::bridge(values, fps, LEAST_TURN),
        Property::Translation => {
            changes.spikes += spikes::bridge(values, fps, LEAST_MOVE * puppet.body.scale() / unit(node))
        }
        Property::Scale | Property::Weights => {}
    });
    let bridged = places(take);
    changes.worst_spike = moves(&raw, &bridged).into_iter().fold(0.0, f64::max);
    channels::each(&mut take.poses, nodes, |_, property, values| {
        if matches!(property, Property::Rotation | Property::Translation) {
            jitter::smooth(values, fps);
        }
    });
    changes.jitter = moves(&bridged, &places(take)).into_iter().sum::<f64>() / raw.len().max(1) as f64;
}

fn steady(puppet: &Puppet, take: &mut Take, changes: &mut Changes) {
    fn treads<'a>(puppet: &Puppet, take: &Take, contacts: &'a Contacts) -> Treads<'a> {
        Treads::new(&puppet.body, take.poses.iter().map(|pose| pose.world(puppet.scene)), contacts, take.fps)
    }
    let (first, is_closed) = (puppet.contacts(take), seam::is_closed(puppet, take));
    let before = treads(puppet, take, &first);
    let (lifts, drift) = (before.lifts(before.steps(1.0).as_deref()), before.drift());
    let mut shifts: Vec<DVec3> =
        lifts.iter().zip(&drift).map(|(&y, &DVec2 { x, y: z })| DVec3::new(-x, y, -z)).collect();
    if is_closed {
        seam::level_ends(&mut shifts);
    }
    changes.floor = shifts.iter().map(|shift| shift.y.abs()).fold(0.0, f64::max);
    changes.drift = shifts.iter().map(|shift| shift.with_y(0.0).length()).fold(0.0, f64::max);
    puppet.shift(&mut take.poses, shifts);

    // With the drift gone, plants show that it had hidden.
    let contacts = puppet.contacts(take);
    let steps = treads(puppet, take, &contacts).steps(1.0);
    hold::plant(puppet, take, &contacts, steps.as_deref(), is_closed);
    changes.slide = [before.slide(), treads(puppet, take, &contacts).slide()];
}
