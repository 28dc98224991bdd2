//! The ground and the paths over it.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use stride_scene::Scene;

use super::Origin;
use super::{Import, Name};

/// What actors stand on. Pairs are `(x, z)`.
#[derive(Clone, Debug)]
pub struct Ground {
    /// The block.
    pub origin: Origin,
    /// Centred on the origin; by default it covers everything that moves.
    pub size: Option<DVec2>,
    /// Whether it is in the output.
    pub export: bool,
    /// Their heights add up.
    pub features: Vec<Feature>,
    /// Meshes to stand on, with the nodes to take; naming none takes all.
    pub import: Option<(Arc<Scene>, Vec<Name>)>,
}

/// One part of the ground's height.
#[derive(Clone, Debug)]
pub enum Feature {
    /// A plane through the origin.
    Slope {
        /// From level.
        angle: f64,
        /// The way that it rises; of unit length.
        toward: DVec2,
    },
    /// Smooth noise.
    Hills {
        /// From lowest to highest.
        height: f64,
        /// About crest to crest.
        wavelength: f64,
        /// Picks the landscape.
        seed: i64,
    },
    /// A flight with upright risers, and a landing after it.
    Stairs {
        /// The foot of the first riser.
        at: DVec2,
        /// The way that it runs; of unit length.
        toward: DVec2,
        /// The number of risers.
        count: u32,
        /// Of one step; negative descends.
        rise: f64,
        /// Of one tread.
        run: f64,
        /// By default, the whole ground's.
        width: Option<f64>,
    },
    /// An image of heights.
    Map(HeightMap),
}

/// A grid of heights, centred on the origin.
#[derive(Clone, Debug)]
pub struct HeightMap {
    /// Samples in a row, along +X.
    pub columns: usize,
    /// From 0 to 1, row by row along +Z.
    pub samples: Arc<[f32]>,
    /// Its extent in plan.
    pub size: DVec2,
    /// The height of a sample of 1.
    pub height: f64,
}

/// A line to go along.
#[derive(Clone, Debug)]
pub struct Path {
    /// Its name.
    pub name: Name,
    /// Its line.
    pub shape: PathShape,
    /// An actor starts on the surface nearest this height: by default 0, or that of a drawn curve's start.
    pub level: Option<f64>,
}

/// The line of a path.
#[derive(Clone, Debug)]
pub enum PathShape {
    /// A centripetal Catmull-Rom curve, or straight lines with rounded corners.
    Through {
        /// At least two. On the ground, their y is 0.
        points: Vec<DVec3>,
        /// Whether the points were pairs, which lie on the ground and are measured in plan.
        grounded: bool,
        /// The radius of the corners; none gives the curve.
        corners: Option<f64>,
        /// Whether the ends are joined.
        closed: bool,
    },
    /// The same, through the points of a curve in another file. One that ends where it starts is closed.
    Drawn {
        /// The file.
        from: Import,
        /// May be left out when it has only one curve.
        node: Option<Name>,
        /// Whether it lies on the ground, whatever its own height.
        grounded: bool,
        /// The radius of the corners; none gives the curve.
        corners: Option<f64>,
        /// Whether the ends are joined in any case.
        closed: bool,
    },
    /// It starts on its +X side and turns left.
    Circle {
        /// On the ground, its y is 0.
        center: DVec3,
        /// Whether the centre was a pair.
        grounded: bool,
        /// Its radius.
        radius: f64,
    },
}
