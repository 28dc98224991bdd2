//! How stout a body is: enough of its shape to tell when an arm is inside it.

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use stride_scene::Bounds;

use crate::puppet::Puppet;
use crate::signal::smoothstep;

/// A section fades away over this share of its width beyond each of its ends.
const ROUNDING: f64 = 0.5;

/// An upright oval tube round each joint of the trunk and the head.
pub(super) struct Girth(Vec<CrossSection>);

struct CrossSection {
    joint: usize,
    /// From the tube's middle, in the axes of the standing body, to the joint's own space.
    frame: DAffine3,
    half: DVec3,
}

impl Girth {
    /// Empty if the body has no mesh.
    pub(super) fn of(puppet: &Puppet) -> Self {
        let (body, stand) = (&puppet.body, &puppet.stand);
        let section = |&joint| {
            let bounds = Bounds::of(puppet.skeleton.flesh_of(joint)?.points(stand))?;
            let frame = stand[joint.index()].inverse() * DAffine3::from_translation(bounds.center());
            let half = bounds.size() / 2.0;
            (half.min_element() > 0.0 && frame.is_finite()).then_some(CrossSection {
                joint: joint.index(),
                frame,
                half,
            })
        };
        Self(body.trunk.iter().chain(&body.head).filter(|_| body.has_mesh).filter_map(section).collect())
    }

    /// The shortest way out for a ball, and how deep it is as a share of the body's width there. Zero if it is outside.
    pub(super) fn way_out(&self, world: &[DAffine3], middle: DVec3, radius: f64) -> (DVec3, f64) {
        let way_out = |section: &CrossSection| {
            let frame = world[section.joint] * section.frame;
            let (point, half) = (frame.inverse().transform_point3(middle), section.half.xz() + radius);
            let out = (point.xz() / half).length();
            let within =
                1.0 - smoothstep((point.y.abs() - section.half.y / 2.0) / (section.half.y / 2.0 + ROUNDING * radius));
            let depth = (1.0 - out).max(0.0) * within;
            let way: DVec2 = point.xz() / out.max(1e-9) * depth;
            Some((frame.transform_vector3(DVec3::new(way.x, 0.0, way.y)), depth)).filter(|(way, _)| way.is_finite())
        };
        self.0.iter().filter_map(way_out).max_by(|a, b| a.0.length().total_cmp(&b.0.length())).unwrap_or_default()
    }
}
