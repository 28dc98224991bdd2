//! A node's transform in its parent.
//!
//! Where children must not inherit a scale, ufbx moves it to a helper node, and then misplaces whatever has a pivot:
//! the node no longer scales about its own, and its children's no longer move with the scale. Both are put right here.

use glam::DVec3;
use stride_scene::Transform;
use ufbx::{Anim, MirrorAxis, Node, PropFlags};

use super::math;

/// A time in a take; none for the rest pose.
pub(super) type TakeTime<'a> = Option<(&'a Anim, f64)>;

pub(super) fn transform(node: &Node, moment: TakeTime) -> Transform {
    let mut local = uncorrected(node, moment);
    let place = |name| mirrored(node, vector(node, name, moment).unwrap_or_default());
    let mut about_pivot = DVec3::ZERO;
    if let Some(helper) = &node.scale_helper {
        let scale = vector(helper, "Lcl Scaling", moment).unwrap_or(DVec3::ONE);
        about_pivot = local.rotation * (place("ScalingPivot") * (1.0 - scale));
    }
    match node.parent.as_ref().and_then(|parent| parent.scale_helper.as_ref()).filter(|_| !node.is_scale_helper) {
        Some(helper) => {
            let (scale, own) = (uncorrected(helper, moment).scale, place("Lcl Translation"));
            let of_pivots = local.translation - scale * own + about_pivot;
            local.translation = scale * (own + of_pivots);
        }
        None => local.translation += about_pivot,
    }
    local
}

fn uncorrected(node: &Node, moment: TakeTime) -> Transform {
    math::transform(moment.map_or(node.local_transform, |(anim, time)| ufbx::evaluate_transform(anim, node, time)))
}

fn vector(node: &Node, name: &str, moment: TakeTime) -> Option<DVec3> {
    let Some((anim, time)) = moment else { return Some(math::triple(node.element.props.find_prop(name)?.value_vec4)) };
    let prop = ufbx::evaluate_prop(anim, &node.element, name, time);
    (!prop.flags.has_any(PropFlags::NOT_FOUND)).then(|| math::triple(prop.value_vec4))
}

/// Properties stay as a left-handed file has them. It is only ever mirrored along Z.
fn mirrored(node: &Node, place: DVec3) -> DVec3 {
    if node.adjust_mirror_axis == MirrorAxis::None { place } else { place.with_z(-place.z) }
}
