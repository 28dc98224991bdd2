//! Nodes, and the cameras and lights that they place.

use crate::{CameraId, LightId, MeshId, NodeId, Properties, SkinId, Transform};

/// A named place in the hierarchy.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// May be empty, and need not be unique.
    pub name: String,
    /// Comes earlier in the scene's list.
    pub parent: Option<NodeId>,
    /// Its place in the parent when no clip moves it.
    pub rest: Transform,
    /// What it shows.
    pub mesh: Option<MeshId>,
    /// With a skin, as in glTF, the joints alone place the mesh and this node's own transform does not.
    pub skin: Option<SkinId>,
    /// The rest weight of each of the mesh's morph targets. Empty means the mesh's own.
    pub weights: Vec<f32>,
    /// Looks down this node's -Z, with +Y up.
    pub camera: Option<CameraId>,
    /// Shines down this node's -Z.
    pub light: Option<LightId>,
    /// Marked as a bone even if no skin uses it, as in motion capture.
    pub bone: bool,
    /// Kept, but not drawn.
    pub hidden: bool,
    /// Custom properties.
    pub properties: Properties,
}

impl Node {
    /// A node that holds nothing.
    pub fn new(name: impl Into<String>, parent: Option<NodeId>, rest: Transform) -> Self {
        Self { name: name.into(), parent, rest, ..Self::default() }
    }
}

/// A camera.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// May be empty.
    pub name: String,
    /// Its lens.
    pub projection: Projection,
    /// The near plane's distance, in metres.
    pub near: f64,
    /// The far plane's distance; none is infinite.
    pub far: Option<f64>,
    /// Custom properties.
    pub properties: Properties,
}

/// How a camera sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Through a point.
    Perspective {
        /// The vertical field of view, in radians.
        vertical_fov: f64,
        /// Width over height; none follows the viewport.
        aspect: Option<f64>,
    },
    /// Along parallel rays.
    Orthographic {
        /// Half the view's width, in metres.
        half_width: f64,
        /// Half the view's height, in metres.
        half_height: f64,
    },
}

/// A light, as in glTF's `KHR_lights_punctual`.
#[derive(Clone, Debug, PartialEq)]
pub struct Light {
    /// May be empty.
    pub name: String,
    /// Its shape.
    pub kind: LightKind,
    /// Linear RGB.
    pub color: [f32; 3],
    /// In candela, or in lux for a directional light.
    pub intensity: f64,
    /// Where it has faded out, in metres.
    pub range: Option<f64>,
    /// Custom properties.
    pub properties: Properties,
}

/// The shape of a light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    /// Parallel rays.
    Directional,
    /// Every way from a point.
    Point,
    /// A cone.
    Spot {
        /// From the axis to where the fade begins, in radians.
        inner: f64,
        /// From the axis to where the fade ends, in radians.
        outer: f64,
    },
}
