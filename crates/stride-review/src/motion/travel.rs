//! Which node carries an actor along, and the travel that a clip in place lacks.

use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use serde::Serialize;
use stride_anatomy::{Cycle, CycleHints, Footing, Skeleton};
use stride_scene::notes::TravelNote;
use stride_scene::{Bounds, NodeId, Property};

use super::{Actor, FootMotion, Measurer};
use crate::player::Player;

/// A longer take is not taken for a cycle, in seconds.
const LONGEST_CYCLE: f64 = 60.0;

/// A cycle whose hips range over less than this, in leg lengths, is in place.
const IN_PLACE: f64 = 1.0;

/// What a cycle covers.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Stride {
    /// The distance of one whole cycle, in metres.
    pub(crate) length: f64,
    /// In seconds.
    pub(crate) period: f64,
    /// In metres a second.
    pub(crate) speed: f64,
    /// A unit `(x, z)`.
    pub(crate) direction: [f64; 2],
    /// Whether it was measured from root motion, and not from the feet.
    pub(crate) root_motion: bool,
}

/// The travel, with the feet that it was judged by.
pub(super) struct PutBack {
    pub(super) carry: Vec<DAffine3>,
    pub(super) stride: Option<Stride>,
    pub(super) feet: Vec<FootMotion>,
}

impl Actor<'_> {
    /// The highest node on the way to the body that ranges over a share of its size; failing that, the top node.
    /// The player and the answer are of the whole scene.
    pub(crate) fn carrier(&self, player: &Player, times: &[f64], share: f64) -> NodeId {
        let range = |node: NodeId| {
            let places = times.iter().map(|&time| player.world_of(node, time).translation);
            Bounds::of(places).map_or(0.0, |bounds| bounds.size().xz().length())
        };
        let travels = |&node: &NodeId| {
            (node == self.top || player.track(node, Property::Translation).is_some()) && range(node) > share * self.size
        };
        let body = self.excerpt.source(self.body);
        let mut spine: Vec<NodeId> = player.scene.ancestors(body).filter(|&node| node >= self.top).collect();
        spine.reverse();
        spine.into_iter().chain([body]).find(travels).unwrap_or(self.top)
    }
}

impl Measurer<'_> {
    pub(super) fn travel(&self, actor: &Actor) -> PutBack {
        let with = |carry: Vec<DAffine3>, stride| PutBack { feet: self.feet(actor, &carry), carry, stride };
        if let Some(note) = self.notes.travel.iter().find(|note| note.actor == actor.name && !note.frames.is_empty()) {
            return with(
                self.times.iter().map(|time| noted(note, time / self.clip.duration.max(1e-9))).collect(),
                None,
            );
        }
        let as_it_is = with(vec![DAffine3::IDENTITY; self.times.len()], None);
        let Some(stride) = self.stride(actor) else { return as_it_is };
        if stride.root_motion {
            return PutBack { stride: Some(stride), ..as_it_is };
        }
        let velocity = DVec3::new(stride.direction[0], 0.0, stride.direction[1]) * stride.speed;
        let carry = self.times.iter().map(|time| DAffine3::from_translation(velocity * (time - self.times[0])));
        let walking = with(carry.collect(), Some(stride));
        // Feet also shuffle in a dance or a fight, and a walk round a circle ends where it began.
        let hips = self.times.iter().map(|&time| self.player.world_of(actor.body, time).translation);
        let range = Bounds::of(hips).map_or(0.0, |bounds| bounds.size().xz().length());
        if range < IN_PLACE * actor.legs.first().map_or(actor.size, |limb| limb.leg.length) {
            walking
        } else {
            as_it_is
        }
    }

    /// That of the cycle which a bake would find in the clip, if it walks.
    fn stride(&self, actor: &Actor) -> Option<Stride> {
        let may_be_cycle = actor.note.is_none() && self.times.len() > 2 && self.clip.duration <= LONGEST_CYCLE;
        let skeleton = &(may_be_cycle && (!actor.legs.is_empty() || self.alone))
            .then(|| Skeleton::new(self.player.scene, actor.scope))?;
        let body = actor.anatomy.as_ref().filter(|body| !body.legs.is_empty());
        let mut cycle = Cycle::find(skeleton, self.clip, CycleHints::default(), body.map_or(&[], |body| &body.legs));
        if let Some(body) = body.filter(|body| body.up != DVec3::Y) {
            cycle.turn(self.player.scene, body.righting());
        }
        let legs = body.map_or_else(Vec::new, |body| body.legs_in(skeleton, &cycle.worlds(self.player.scene)));
        let Footing { stride, direction, root_motion, walks, .. } = Footing::measure(skeleton, &legs, &cycle)?;
        let (period, direction) = (cycle.period, direction.to_array());
        walks.then_some(Stride { length: stride, period, speed: stride / period, direction, root_motion })
    }
}

/// The noted travel at a share of its clip. The note has at least one frame.
pub(crate) fn noted(note: &TravelNote, share: f64) -> DAffine3 {
    let place = share.clamp(0.0, 1.0) * (note.frames.len() - 1) as f64;
    let ends = [place.floor(), place.ceil()].map(|frame| {
        let [x, y, z, heading] = note.frames[frame as usize];
        DAffine3::from_rotation_translation(DQuat::from_rotation_y(heading), DVec3::new(x, y, z))
    });
    between(&ends, place.fract())
}

/// The rigid motion at a place in a list of them, where 1.5 is halfway from the second to the third.
pub(super) fn between(carry: &[DAffine3], place: f64) -> DAffine3 {
    let index = (place as usize).min(carry.len() - 1);
    let (from, to) = (carry[index], carry[(index + 1).min(carry.len() - 1)]);
    if from == to {
        return from;
    }
    let rotation = DQuat::from_mat3(&from.matrix3).slerp(DQuat::from_mat3(&to.matrix3), place.fract());
    DAffine3::from_rotation_translation(rotation, from.translation.lerp(to.translation, place.fract()))
}
