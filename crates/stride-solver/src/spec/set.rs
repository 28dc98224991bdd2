//! What stands in a shot beside its actors: props and cameras.

use glam::DVec3;

use super::{Curve, Import, Name, Point, Shape, Target};

/// Something to look at, to walk round or to pick up. Those of one name in several shots share a node.
#[derive(Clone, Debug)]
pub struct Prop {
    /// The name of its top node.
    pub name: Name,
    /// What it looks like.
    pub model: Model,
    /// Its origin or, on the ground, the place under that.
    pub at: Point,
    /// To the left of +Z.
    pub facing: f64,
}

/// What a prop looks like.
#[derive(Clone, Debug)]
pub enum Model {
    /// All that a file shows, at rest, and a factor on its size.
    File(Import, f64),
    /// A solid of this colour, in sRGB. Round ones are about Y.
    Shape(Shape, Option<[u8; 3]>),
}

/// A camera. Those of one name in several shots share a node.
#[derive(Clone, Debug)]
pub struct Camera {
    /// The name of its node.
    pub name: Name,
    /// What carries it.
    pub mount: Mount,
    /// From the mount, in the world's axes.
    pub offset: Option<Curve<DVec3>>,
    /// By default what it follows, or the way along its path, or the first actor.
    pub look_at: Option<Target>,
    /// The focal length, for a frame that is 36 mm wide.
    pub lens: Curve<f64>,
}

/// What carries a camera.
#[derive(Clone, Debug)]
pub enum Mount {
    /// It stays at a point, or goes with a prop or an actor.
    On(Target),
    /// It goes along one of [`Spec::paths`](super::Spec::paths): at a speed, or else from end to end in the shot.
    Along(usize, Option<Curve<f64>>),
}
