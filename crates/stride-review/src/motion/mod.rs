//! What a clip's actors do: where they go, and how their feet and wheels meet the ground.
//!
//! Everything is measured from the scene. Its notes add only what cannot be seen, and without them the actors,
//! legs, wheels, ground and travel are inferred.

mod cast;
mod excerpt;
mod feet;
mod inference;
mod levels;
mod rim;
mod travel;
mod wheels;

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use stride_scene::notes::ClipNotes;
use stride_scene::{Clip, Ground, GroundHit, NodeId, Scene};

pub(crate) use self::cast::{Actor, AllowedLeg, Cast};
pub use self::feet::{FootMotion, MeasuredPlant};
pub(crate) use self::travel::{Stride, noted};
pub use self::wheels::WheelMotion;
use crate::player::Player;
use crate::shells::Shells;

/// A longer clip is sampled more thinly.
const MOST_FRAMES: f64 = 100_000.0;
/// A node travels if it ranges over this share of its actor's size.
const TRAVELLING: f64 = 0.25;

/// The measurements of one clip.
#[derive(Debug)]
pub(crate) struct Motion {
    /// The times that were sampled: the clip's frames, from its first key to its end. There is at least one.
    pub(crate) times: Vec<f64>,
    /// What the actors stand on.
    pub(crate) ground: Arc<Ground>,
    /// One for each of [`Cast::actors`] that the clip has keys for.
    pub(crate) actors: Vec<ActorMotion>,
}

/// The measurements of one actor. Each list of samples has one for each of [`Motion::times`].
#[derive(Debug)]
pub(crate) struct ActorMotion {
    /// The name of its top node.
    pub(crate) name: String,
    /// Its place in [`Cast::actors`].
    pub(crate) actor: usize,
    /// Its top node in the whole scene.
    pub(crate) top: NodeId,
    /// Its part in the clip, on the nodes of its excerpt.
    pub(crate) clip: Clip,
    /// The node of its excerpt that carries its travel.
    pub(crate) carrier: NodeId,
    /// Whether it is held in place, so that its travel had to be put back.
    pub(crate) in_place: bool,
    /// What puts that travel back, when multiplied onto a world matrix.
    pub(crate) carry: Vec<DAffine3>,
    /// Where its carrier is.
    pub(crate) path: Vec<DVec3>,
    /// The height of its body above the ground.
    pub(crate) body_heights: Vec<f64>,
    /// One for each leg.
    pub(crate) feet: Vec<FootMotion>,
    /// Its wheels.
    pub(crate) wheels: Vec<WheelMotion>,
    /// What it covers in one cycle, if the clip is a cycle that walks and stride did not bake it.
    pub(crate) stride: Option<Stride>,
}

/// The worst of some measure, and when it happens.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Peak {
    /// Never negative.
    pub value: f64,
    /// In seconds.
    pub time: f64,
}

impl Motion {
    /// Measures a clip of the scene that the cast is of.
    pub(crate) fn measure(scene: &Scene, cast: &Cast, clip: &Clip) -> Self {
        let (notes, times) = (clip.notes(), frames(clip));
        let ground = match notes.ground.is_empty() {
            true => Arc::clone(&cast.surface),
            false => Arc::new(Ground::new(notes.ground.iter().map(|corners| corners.map(DVec3::from)))),
        };
        let (whole, bare) = (Player::new(scene, Some(clip)), excerpt::bare(clip));
        let measure = |place: usize| {
            let actor = &cast.actors[place];
            let clip = actor.excerpt.part_in(&whole, &bare);
            let (player, alone) = (Player::new(&actor.excerpt.scene, Some(&clip)), cast.actors.len() == 1);
            let take = Measurer {
                player,
                shells: &actor.shells,
                alone,
                clip: &clip,
                notes: &notes,
                times: &times,
                ground: &ground,
            };
            take.measure(place, actor, actor.excerpt.own(actor.carrier(&whole, &times, TRAVELLING)))
        };
        let actors = cast.moved_by(clip).into_par_iter().map(measure).collect();
        Self { times, ground, actors }
    }
}

impl ActorMotion {
    /// How far it goes in plan, in metres.
    pub(crate) fn distance(&self) -> f64 {
        self.steps().fold(0.0, |sum, step| sum + step)
    }

    /// Its speed in plan at each of [`Motion::times`].
    pub(crate) fn speeds(&self, times: &[f64]) -> Vec<f64> {
        let between: Vec<f64> = self.steps().zip(times.windows(2)).map(|(step, t)| step / (t[1] - t[0])).collect();
        let speed = |step: usize| between.get(step.min(between.len().saturating_sub(1))).copied().unwrap_or(0.0);
        (0..times.len()).map(|frame| speed(frame.saturating_sub(1)).midpoint(speed(frame))).collect()
    }

    fn steps(&self) -> impl Iterator<Item = f64> {
        self.path.windows(2).map(|pair| pair[0].xz().distance(pair[1].xz()))
    }
}

impl Peak {
    /// Keeps the greater. Of two that are all but equal, it keeps the earlier.
    pub(crate) fn raise(&mut self, value: f64, time: f64) {
        if value > self.value * (1.0 + 1e-4) {
            *self = Self { value, time };
        }
    }
}

/// One actor's part in a clip, ready to be measured.
struct Measurer<'a> {
    player: Player<'a>,
    shells: &'a Shells,
    /// Whether the scene has no other actor.
    alone: bool,
    clip: &'a Clip,
    notes: &'a ClipNotes,
    times: &'a [f64],
    ground: &'a Ground,
}

impl Measurer<'_> {
    fn measure(&self, place: usize, actor: &Actor, carrier: NodeId) -> ActorMotion {
        let travel::PutBack { carry, stride, feet } = self.travel(actor);
        let track = |node: NodeId| -> Vec<DVec3> {
            let places = self.times.iter().map(|&time| self.player.world_of(node, time).translation);
            places.zip(&carry).map(|(place, carry)| carry.transform_point3(place)).collect()
        };
        let floor = MeasuredFloor::of(self.ground, actor);
        ActorMotion {
            name: actor.name.clone(),
            top: actor.top,
            carrier,
            actor: place,
            clip: self.clip.clone(),
            in_place: carry.iter().any(|carry| *carry != DAffine3::IDENTITY),
            path: track(carrier),
            body_heights: track(actor.body).into_iter().map(|place| floor.gap(place).unwrap_or(place.y)).collect(),
            wheels: self.wheels(actor, &carry),
            carry,
            feet,
            stride,
        }
    }
}

/// The ground as one actor meets it.
#[derive(Clone, Copy)]
pub(crate) struct MeasuredFloor<'a> {
    ground: &'a Ground,
    /// How far above a point a surface may be, and still be one that it has sunk into.
    headroom: f64,
    /// The height of the floor where there is no mesh. An actor that stride baked on a mesh has none.
    level: Option<f64>,
    /// How much that floor rises for each metre from the origin along X and Z.
    gradient: DVec2,
}

impl<'a> MeasuredFloor<'a> {
    pub(crate) fn of(ground: &'a Ground, actor: &Actor) -> Self {
        let level = (ground.is_plane() || actor.note.is_none()).then_some(0.0);
        Self { ground, headroom: 0.4 * actor.size, level, gradient: DVec2::ZERO }
    }

    fn under(&self, point: DVec3) -> Option<GroundHit> {
        let on_mesh = (!self.ground.is_plane()).then(|| self.ground.under(point, self.headroom)).flatten();
        on_mesh.or(self.level.map(|level| GroundHit {
            height: level + self.gradient.dot(point.xz()),
            normal: DVec3::new(-self.gradient.x, 1.0, -self.gradient.y).normalize(),
        }))
    }

    fn gap(&self, point: DVec3) -> Option<f64> {
        Some(point.y - self.under(point)?.height)
    }

    /// How deep a point is, forgiving one that a sideways `reach` would take out of a riser.
    pub(crate) fn depth(&self, point: DVec3, reach: f64) -> f64 {
        if self.gap(point).is_none_or(|gap| gap >= 0.0) {
            return 0.0;
        }
        let shifts = [DVec3::ZERO, DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z];
        let depths = shifts.into_iter().filter_map(|shift| self.gap(point + shift * reach)).map(|gap| -gap);
        depths.fold(f64::INFINITY, f64::min).max(0.0)
    }
}

fn frames(clip: &Clip) -> Vec<f64> {
    // A whole multiple or fraction of the clip's own rate, so that samples fall on its keys.
    let own = clip.frame_rate();
    let rate = own * (10.0 / own).ceil() / (own / 120.0).ceil();
    let start = clip.start().min(clip.duration);
    let count = ((clip.duration - start) * rate).round().min(MOST_FRAMES) as usize;
    (0..=count).map(|frame| start + (clip.duration - start) * frame as f64 / count.max(1) as f64).collect()
}
