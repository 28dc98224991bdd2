//! Skeletons, meshes and clips, imported or declared.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;
pub use stride_motion::cut::Moment;
use stride_scene::Scene;
use stride_scene::notes::PartNote;

use super::Origin;
use super::{Animate, Name};

/// Something that can be animated.
#[derive(Clone, Debug)]
pub struct Rig {
    /// Its name.
    pub name: Name,
    /// What it starts from.
    pub import: Option<Import>,
    /// Resizes the data.
    pub size: Option<Size>,
    /// The level direction, of unit length, that the data faces. By default, the way that its cycle walks.
    pub forward: Option<DVec3>,
    /// Declared bones, in any order: a parent may come after its child.
    pub parts: Vec<Part>,
    /// Legs over bones that exist.
    pub legs: Vec<LegOver>,
    /// Bones that are said to be parts of its body. Each hand comes right after its shoulder.
    pub joints: Vec<(PartNote, Name)>,
    /// Clips beside those of the import, which they replace where a name is the same.
    pub clips: Vec<RigClip>,
    /// The ball rig.
    pub ball: Option<Ball>,
}

/// The scene in another file.
#[derive(Clone, Debug)]
pub struct Import {
    /// Where the file is named.
    pub origin: Origin,
    /// What it holds.
    pub scene: Arc<Scene>,
}

/// How a rig is resized.
#[derive(Clone, Copy, Debug)]
pub enum Size {
    /// To this height of its mesh at rest.
    Height(f64),
    /// By this factor.
    Scale(f64),
}

/// Declared bones.
#[derive(Clone, Debug)]
pub enum Part {
    /// One bone.
    Bone(Bone),
    /// Several in a tube.
    Chain(Chain),
}

/// One bone. Points are in the rig's space.
#[derive(Clone, Debug)]
pub struct Bone {
    /// Its name.
    pub name: Name,
    /// A declared or imported bone.
    pub parent: Option<Name>,
    /// Its joint.
    pub at: DVec3,
    /// Where its +Y points.
    pub to: Option<DVec3>,
    /// What it carries.
    pub shape: Option<Shape>,
    /// In sRGB.
    pub color: Option<[u8; 3]>,
}

/// A solid, centred on its bone's joint in the rig's axes. Round ones are about X.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Of this radius.
    Sphere(f64),
    /// Of this size.
    Box(DVec3),
    /// Of this radius and width.
    Cylinder(f64, f64),
    /// Of these major and minor radii.
    Torus(f64, f64),
    /// Of this radius, from the bone's `at` to its `to`.
    Capsule(f64),
}

/// The bones `name_1`, `name_2`, ... and `name_tip`, in a skinned tube.
#[derive(Clone, Debug)]
pub struct Chain {
    /// The stem of its bones' names.
    pub name: Name,
    /// A declared or imported bone.
    pub parent: Option<Name>,
    /// At least two joints, in the rig's space.
    pub through: Vec<DVec3>,
    /// The tube's diameter; by default in proportion to its length.
    pub thickness: Option<f64>,
    /// In sRGB.
    pub color: Option<[u8; 3]>,
    /// Whether its tip is a foot.
    pub is_leg: bool,
    /// For a leg, the factor by which it may lengthen, and how.
    pub stretch: Option<(f64, SquashBy)>,
}

/// A leg over bones that exist.
#[derive(Clone, Debug)]
pub struct LegOver {
    /// Its name.
    pub name: Name,
    /// Its first joint.
    pub hip: Name,
    /// The joint that is planted.
    pub foot: Name,
    /// The ball of the foot.
    pub toe: Option<Name>,
    /// The factor by which it may lengthen, and how.
    pub stretch: Option<(f64, SquashBy)>,
}

/// How a change of shape is keyed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SquashBy {
    /// By scaling joints.
    #[default]
    Scale,
    /// By moving joints only.
    Translation,
}

/// The ball rig, standing on the origin.
#[derive(Clone, Debug)]
pub struct Ball {
    /// The block.
    pub origin: Origin,
    /// By default that of the imported mesh.
    pub radius: Option<f64>,
    /// How it squashes.
    pub squash_by: SquashBy,
    /// In sRGB.
    pub color: Option<[u8; 3]>,
}

/// A clip that a rig names.
#[derive(Clone, Debug)]
pub struct RigClip {
    /// Its name.
    pub name: Name,
    /// Its motion.
    pub source: ClipSource,
    /// What is then done to it.
    pub edits: ClipEdits,
}

/// Where a clip's motion comes from.
#[derive(Clone, Debug)]
pub enum ClipSource {
    /// A take of a file.
    Take {
        /// By default, the rig's own file.
        from: Option<Import>,
        /// May be left out when only one take moves.
        take: Option<Name>,
        /// The part to keep.
        range: Option<Range<Moment>>,
    },
    /// Keys written in the rig.
    Keyed {
        /// By default, until the last key.
        length: Option<f64>,
        /// Offsets from the rest pose.
        animate: Vec<Animate>,
    },
}

/// What is done to a clip, in this order.
#[derive(Clone, Debug, Default)]
pub struct ClipEdits {
    /// Whether to drop the time at either end in which nothing moves.
    pub trim: bool,
    /// Whether to take out noise and foot slide.
    pub clean: bool,
    /// Whether to swap left and right.
    pub mirror: bool,
    /// Whether to cut out the best cycle, and close that.
    pub find_loop: bool,
    /// Whether to close the seam.
    pub close_loop: bool,
    /// Bones of its file, each with the rig's that follows it. An empty name drops one.
    pub map: Vec<(Name, Name)>,
    /// Whether to take the travel out.
    pub in_place: bool,
}
