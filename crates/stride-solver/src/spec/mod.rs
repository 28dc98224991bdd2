//! The description that the solver takes: plain data, with units, loops and mirrors already worked out.
//!
//! The caller checks each value alone (finite, positive where it must be, keys in order). The solver checks what
//! needs a rig or geometry: the names of bones and clips, paths of no length, and the like.

mod actor;
mod body;
mod rig;
mod script;
mod set;
mod world;

pub use crate::math::curve::{Curve, CurveKind};
pub use actor::{Actor, Animate, Bounce, Cycle, Extent, Gait, Pace, Place, Play, Step, Stretch, StrideSource, Wheel};
pub use body::{Hitch, Lean, Medium, Spring, Undulation};
pub use rig::{
    Ball, Bone, Chain, ClipEdits, ClipSource, Import, LegOver, Moment, Part, Rig, RigClip, Shape, Size, SquashBy,
};
pub use script::{Action, Deed, Footstep, Go, Goal, Jump, Look, Point, Purpose, Reach, Script, Target, WhichHand};
pub use set::{Camera, Model, Mount, Prop};
pub use world::{Feature, Ground, HeightMap, Path, PathShape};

/// All that one file describes.
#[derive(Clone, Debug, Default)]
pub struct Spec {
    /// None is the plane y = 0, which is not exported.
    pub ground: Option<Ground>,
    /// What [`Place::Path`] indexes.
    pub paths: Vec<Path>,
    /// What [`Actor::rig`] indexes.
    pub rigs: Vec<Rig>,
    /// Each becomes one clip. Actors of one name in several shots share a skeleton.
    pub shots: Vec<Shot>,
}

/// One `scene` block: a clip of the output.
#[derive(Clone, Debug)]
pub struct Shot {
    /// The clip's name.
    pub name: Name,
    /// Frames a second.
    pub fps: f64,
    /// By default, until the last actor is done.
    pub duration: Option<f64>,
    /// Whether the last pose must equal the first, apart from the travel.
    pub looping: bool,
    /// In metres a second squared.
    pub gravity: f64,
    /// Its own actors, and those that are in every shot.
    pub actors: Vec<Actor>,
    /// Likewise.
    pub props: Vec<Prop>,
    /// Likewise.
    pub cameras: Vec<Camera>,
    /// In place of the file's. It is never exported, as the other clips do not stand on it.
    pub ground: Option<Ground>,
}

/// A caller's tag for a part of the description. The solver only hands it back in problems.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin(pub u32);

/// A name, with where it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    /// The name.
    pub text: String,
    /// Where a problem with it is reported.
    pub origin: Origin,
}
