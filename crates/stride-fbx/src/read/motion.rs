//! One property of one node, sampled through a take.
//!
//! Rotations are sampled as Euler angles and only then made quaternions, or a whole turn between two keys would be
//! no motion. Layers, scale helpers and mirrored axes are left to ufbx's evaluator. The usual take has none, and is
//! composed here several times faster.

use glam::{DQuat, DVec3, EulerRot};
use stride_scene::{Interpolation, Property, rotation_keys};
use ufbx::{AnimCurve, AnimProp, AnimStack, Element, RotationOrder};

use super::timeline::{Response, TakeSpan};
use super::{lens, local, math, morphs};
use crate::space::Rebase;

const TRANSLATION: &str = "Lcl Translation";
const ROTATION: &str = "Lcl Rotation";
const SCALING: &str = "Lcl Scaling";
const PIVOTS: [&str; 4] = ["RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot"];

/// Whether animation of a property is carried into the scene.
pub(super) fn is_sampled(element: &Element, name: &str) -> bool {
    match element.type_ {
        ufbx::ElementType::Node => {
            [TRANSLATION, ROTATION, SCALING, "PreRotation", "PostRotation"].contains(&name) || PIVOTS.contains(&name)
        }
        ufbx::ElementType::BlendChannel => name == "DeformPercent",
        ufbx::ElementType::Camera => lens::PROPERTIES.contains(&name),
        kind => kind == ufbx::ElementType::AnimLayer,
    }
}

/// A property's name, and the keys that drive it.
type Keyed<'a> = (&'a str, &'a AnimProp);

/// Samples of a property.
pub(super) struct Samples {
    pub(super) moments: Vec<f64>,
    pub(super) interpolation: Interpolation,
    pub(super) values: Vec<f32>,
}

/// A node in a take.
pub(super) struct NodeMotion<'a> {
    stack: &'a AnimStack,
    node: &'a ufbx::Node,
    /// All that is animated and bears on its transform.
    animated: Vec<Keyed<'a>>,
    is_plain: bool,
}

impl<'a> NodeMotion<'a> {
    pub(super) fn new(stack: &'a AnimStack, node: &'a ufbx::Node) -> Self {
        let parent = node.parent.as_deref();
        let scalers = std::iter::successors(parent, |node| node.inherit_scale_node.as_deref());
        // Its own scale moves it only if that is about a pivot.
        let scalers = scalers.chain((fixed(node, "ScalingPivot") != DVec3::ZERO).then_some(node));
        let helpers: Vec<&ufbx::Node> = scalers.filter_map(|node| node.scale_helper.as_deref()).collect();
        let movers = helpers.iter().copied().chain([node]);
        let animated: Vec<Keyed> = movers.flat_map(|node| animated(stack, &node.element)).collect();
        let is_plain = stack.layers.len() == 1
            && helpers.is_empty()
            && node.adjust_mirror_axis == ufbx::MirrorAxis::None
            && animated.iter().all(|(name, _)| [TRANSLATION, ROTATION, SCALING].contains(name))
            && node.element.connections_dst.iter().all(|link| link.src_prop.is_empty());
        Self { stack, node, animated, is_plain }
    }

    /// The curves that a property depends on, and how; none if the take does not key it.
    fn curves(&self, property: Property) -> Option<(Vec<&'a AnimCurve>, Response)> {
        let (props, response): (Vec<Keyed>, _) = match property {
            Property::Weights => {
                let channels = || self.node.mesh.iter().flat_map(|mesh| morphs::channels(mesh));
                let is_linear = self.stack.layers.len() == 1 && channels().all(|channel| channel.keyframes.len() == 1);
                let props = channels().flat_map(|channel| animated(self.stack, &channel.element));
                (props.collect(), if is_linear { Response::Linear } else { Response::Curved })
            }
            Property::Rotation => (self.named(|name| name.ends_with("Rotation")), Response::Angles),
            Property::Scale => {
                (self.named(|name| name == SCALING), if self.is_plain { Response::Linear } else { Response::Curved })
            }
            Property::Translation if self.has_pivots() => (self.animated.clone(), Response::Curved),
            Property::Translation if self.is_plain => (self.named(|name| name == TRANSLATION), Response::Linear),
            Property::Translation => (self.named(|name| !name.ends_with("Rotation")), Response::Curved),
        };
        if props.is_empty() {
            return None;
        }
        let fades = self.stack.layers.iter().flat_map(|layer| animated(self.stack, &layer.element));
        let curves = props.into_iter().chain(fades).flat_map(|(_, prop)| prop.anim_value.curves.iter().flatten());
        Some((curves.map(|curve| &**curve).collect(), response))
    }

    pub(super) fn sample(&self, property: Property, span: &TakeSpan, rebase: &Rebase) -> Option<Samples> {
        let (curves, response) = self.curves(property)?;
        let (moments, interpolation) = span.moments(&curves, response);
        let is_direct = self.is_plain && !(property == Property::Translation && self.has_pivots());
        let evaluate = |&moment: &f64| local::transform(self.node, Some((&self.stack.anim, moment)));
        let translation = |value: DVec3| rebase.translation(value).as_vec3().to_array();
        let rotation = |value: DQuat| rebase.rotation(value);
        let scale = |value: DVec3| rebase.scale(value).as_vec3().to_array();
        let values = match property {
            Property::Weights => self.weights(&moments),
            Property::Translation if is_direct => flat(self.vectors(TRANSLATION, &moments).map(translation)),
            Property::Translation => flat(moments.iter().map(evaluate).map(|local| translation(local.translation))),
            Property::Scale if is_direct => {
                flat(self.vectors(SCALING, &moments).map(|value| scale(value * self.node.adjust_post_scale)))
            }
            Property::Scale => flat(moments.iter().map(evaluate).map(|local| scale(local.scale))),
            Property::Rotation if is_direct => rotation_keys(self.rotations(&moments).map(rotation)),
            Property::Rotation => rotation_keys(moments.iter().map(evaluate).map(|local| rotation(local.rotation))),
        };
        Some(Samples { moments, interpolation, values })
    }

    fn named(&self, wanted: impl Fn(&str) -> bool) -> Vec<Keyed<'a>> {
        self.animated.iter().copied().filter(|(name, _)| wanted(name)).collect()
    }

    /// With a pivot, turning or scaling a node moves its origin.
    fn has_pivots(&self) -> bool {
        PIVOTS.iter().any(|name| fixed(self.node, name) != DVec3::ZERO)
            || !self.named(|name| PIVOTS.contains(&name)).is_empty()
    }

    fn vectors(&self, name: &str, moments: &[f64]) -> impl ExactSizeIterator<Item = DVec3> {
        let value = self.named(|other| other == name).first().map(|(_, prop)| &*prop.anim_value);
        let fallback = value.map_or_else(|| fixed(self.node, name), |value| math::vector(value.default_value));
        let mut cursors: [CurveReader; 3] = std::array::from_fn(|axis| CurveReader {
            curve: value.and_then(|value| value.curves[axis].as_deref()),
            fallback: fallback[axis],
            next: 0,
        });
        moments.iter().map(move |&moment| cursors.each_mut().map(|cursor| cursor.value_at(moment)).into())
    }

    fn rotations(&self, moments: &[f64]) -> impl ExactSizeIterator<Item = DQuat> {
        let active = self.node.use_rotation_space;
        let turn = |name| if active { euler(fixed(self.node, name), RotationOrder::Xyz) } else { DQuat::IDENTITY };
        let (before, after) = (turn("PreRotation"), turn("PostRotation").inverse());
        let order = if active { self.node.rotation_order } else { RotationOrder::Xyz };
        self.vectors(ROTATION, moments).map(move |degrees| before * euler(degrees, order) * after)
    }

    fn weights(&self, moments: &[f64]) -> Vec<f32> {
        let mut weights = Vec::new();
        for &moment in moments {
            for channel in self.node.mesh.iter().flat_map(|mesh| morphs::channels(mesh)) {
                let amount = ufbx::evaluate_blend_weight(&self.stack.anim, channel, moment);
                morphs::push_weights(channel, amount, &mut weights);
            }
        }
        weights
    }
}

/// The sampled properties of an element that a take keys, each with its name. Before version 7.2 a blend shape
/// channel has no keys of its own, and is driven by a property of its mesh.
pub(super) fn animated<'a>(stack: &'a AnimStack, element: &'a Element) -> impl Iterator<Item = Keyed<'a>> {
    stack.layers.iter().flat_map(move |layer| {
        let own = ufbx::find_anim_props(layer, element).iter().map(|prop| (&*prop.prop_name, prop));
        let links = element.connections_dst.iter().filter(|link| !link.src_prop.is_empty());
        let driven =
            links.filter_map(|link| Some((&*link.dst_prop, ufbx::find_anim_prop(layer, &link.src, &link.src_prop)?)));
        own.chain(driven).filter(|(name, _)| is_sampled(element, name))
    })
}

/// A property's value at rest.
fn fixed(node: &ufbx::Node, name: &str) -> DVec3 {
    node.element.props.find_prop(name).map_or(DVec3::ZERO, |prop| math::triple(prop.value_vec4))
}

fn flat<const N: usize>(values: impl Iterator<Item = [f32; N]>) -> Vec<f32> {
    values.collect::<Vec<_>>().into_flattened()
}

fn euler(degrees: DVec3, order: RotationOrder) -> DQuat {
    let [x, y, z] = degrees.to_array().map(f64::to_radians);
    match order {
        RotationOrder::Xyz => DQuat::from_euler(EulerRot::XYZEx, x, y, z),
        RotationOrder::Xzy => DQuat::from_euler(EulerRot::XZYEx, x, z, y),
        RotationOrder::Yzx => DQuat::from_euler(EulerRot::YZXEx, y, z, x),
        RotationOrder::Yxz => DQuat::from_euler(EulerRot::YXZEx, y, x, z),
        RotationOrder::Zxy => DQuat::from_euler(EulerRot::ZXYEx, z, x, y),
        RotationOrder::Zyx => DQuat::from_euler(EulerRot::ZYXEx, z, y, x),
        // As ufbx has it at rest.
        RotationOrder::Spheric => DQuat::IDENTITY,
    }
}

/// Reads a curve at rising moments, with no search where they fall on keys.
struct CurveReader<'a> {
    curve: Option<&'a AnimCurve>,
    fallback: f64,
    next: usize,
}

impl CurveReader<'_> {
    fn value_at(&mut self, moment: f64) -> f64 {
        /// Far less than a frame, and more than the rounding of one to FBX's ticks.
        const ON_KEY: f64 = 1e-9;
        let Some(curve) = self.curve else { return self.fallback };
        while let Some(key) = curve.keyframes.get(self.next).filter(|key| key.time <= moment + ON_KEY) {
            self.next += 1;
            if key.time >= moment - ON_KEY {
                return key.value;
            }
        }
        ufbx::evaluate_curve(curve, moment, self.fallback)
    }
}
