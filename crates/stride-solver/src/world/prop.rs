//! Props: what they look like, and where they first are.

use glam::{DAffine3, DQuat, DVec3};
use stride_scene::{Bounds, Ground, Pose, Scene};

use super::shapes;
use crate::spec::{self, Model, Point};

/// A prop that is ready to be placed.
pub(crate) struct Prop<'a> {
    pub(crate) spec: &'a spec::Prop,
    /// What hangs from its top node.
    pub(crate) scene: Scene,
    /// Round that.
    pub(crate) bounds: Bounds,
}

impl<'a> Prop<'a> {
    pub(crate) fn new(spec: &'a spec::Prop) -> Self {
        let mut scene = Scene::default();
        match &spec.model {
            Model::Shape(shape, color) => {
                shapes::add_rigid(&mut scene, &format!("{}_mesh", spec.name.text), *shape, *color)
            }
            Model::File(import, factor) => {
                scene = Scene { clips: Vec::new(), ..super::shown(&import.scene) };
                scene.resize(*factor);
            }
        }
        let bounds = scene.bounds(&Pose::rest(&scene)).unwrap_or(Bounds { min: DVec3::ZERO, max: DVec3::ZERO });
        Self { spec, scene, bounds }
    }

    /// Its top node before anyone moves it.
    pub(crate) fn start(&self, ground: &Ground) -> DAffine3 {
        let origin = self.origin_at(self.spec.at, 0.0, ground);
        DAffine3::from_rotation_translation(DQuat::from_rotation_y(self.spec.facing), origin)
    }

    /// Where its origin is when it is put at a point. On the ground, it stands on the storey nearest `level`.
    pub(crate) fn origin_at(&self, point: Point, level: f64, ground: &Ground) -> DVec3 {
        let lift = if point.grounded { -self.bounds.min.y } else { 0.0 };
        super::locate(point, level, ground) + DVec3::Y * lift
    }

    /// The farthest that it reaches from its middle along an axis, in plan.
    pub(crate) fn radius(&self) -> f64 {
        self.bounds.size().with_y(0.0).max_element() / 2.0
    }

    /// Its surface where it starts.
    pub(crate) fn triangles(&self, ground: &Ground) -> Vec<[DVec3; 3]> {
        let (start, tops) = (self.start(ground), self.scene.node_ids().collect::<Vec<_>>());
        self.scene.triangles(&tops).map(|corners| corners.map(|corner| start.transform_point3(corner))).collect()
    }
}
