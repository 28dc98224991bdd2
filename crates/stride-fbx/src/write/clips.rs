//! Clips, as stacks of one layer.

use std::rc::Rc;

use rayon::prelude::*;
use stride_host::{Limit, Result, WriteContext};
use stride_scene::{Clip, Property, Scene, Track};

use super::document::{Document, Id, Names};
use super::element::{element, floats, ints, longs};
use super::geometry::Channels;
use super::keys::{Frames, Keys, ticks};
use super::models::Models;
use super::properties::Props;
use crate::record::Record;

pub(super) fn write<'a>(
    scene: &'a Scene,
    models: &Models,
    channels: &Channels,
    document: &mut Document<'a>,
    context: &WriteContext,
) -> Result<()> {
    let (mut names, mut bytes) = (Names::default(), 0_u64);
    for clip in &scene.clips {
        let frames = Frames::of(clip);
        let count = (frames.duration * frames.rate) as u64;
        context.limits().check(Limit::Frames, count)?;
        // Three curves of twelve bytes a key, for each rotation that moves.
        let turning = clip.tracks.iter().filter(|track| track.property == Property::Rotation && track.times.len() > 1);
        bytes = bytes.saturating_add(count.saturating_mul(36 * turning.count() as u64));
        context.limits().check(Limit::DecodedSize, bytes)?;

        let layer = add_stack(clip, frames, &mut names, document);
        let key = |track: &'a Track| (track, Keys::new(track, models.get(track.node), frames));
        for (track, keys) in clip.tracks.par_iter().map(key).collect::<Vec<_>>() {
            let model = models.get(track.node).id;
            let mut curves = Curves { keys: Rc::new(keys), layer, document };
            match track.property {
                Property::Translation => curves.add_vector("T", model, "Lcl Translation"),
                Property::Rotation => curves.add_vector("R", model, "Lcl Rotation"),
                Property::Scale => curves.add_vector("S", model, "Lcl Scaling"),
                Property::Weights => {
                    for (target, &channel) in channels.get(&track.node).into_iter().flatten().enumerate() {
                        curves.add("DeformPercent", channel, "DeformPercent", &[("d|DeformPercent", target)]);
                    }
                }
            }
        }
    }
    Ok(())
}

/// Adds a stack, and gives its layer.
fn add_stack<'a>(clip: &'a Clip, frames: Frames, names: &mut Names, document: &mut Document<'a>) -> Id {
    let (name, record) = names.unique(&clip.name, "Take");
    let record = Record { rate: Some(frames.rate).filter(|&rate| rate != document.rate), ..record };
    let end = ticks(frames.duration);
    let props = Props::default()
        .time("LocalStart", 0)
        .time("LocalStop", end)
        .time("ReferenceStart", 0)
        .time("ReferenceStop", end)
        .custom(&clip.properties, record);
    let stack = document.add(["AnimationStack", "AnimStack", ""], &name, [props.finish()]);
    // The SDK loses a layer that has no child.
    let layer = document.add(["AnimationLayer", "AnimLayer", ""], "BaseLayer", [Props::default().finish()]);
    document.connect(layer, stack);
    document.add_take(name, frames.duration);
    layer
}

/// Writes the curves of one track.
struct Curves<'a, 'b> {
    keys: Rc<Keys>,
    layer: Id,
    document: &'b mut Document<'a>,
}

impl Curves<'_, '_> {
    /// The SDK needs all three curves, even where only one moves.
    fn add_vector(&mut self, name: &str, model: Id, property: &'static str) {
        self.add(name, model, property, &[("d|X", 0), ("d|Y", 1), ("d|Z", 2)]);
    }

    /// `parts` pairs each channel of the property with its place in a key.
    fn add(&mut self, name: &str, owner: Id, property: &'static str, parts: &[(&'static str, usize)]) {
        let first =
            |props: Props<'static>, &(channel, part): &(_, usize)| props.number(channel, self.keys.values[part].into());
        let props = parts.iter().fold(Props::default(), first);
        let node = self.document.add(["AnimationCurveNode", "AnimCurveNode", ""], name, [props.finish()]);
        self.document.connect(node, self.layer);
        self.document.connect_to_property(node, owner, property);
        for &(channel, part) in parts {
            let curve = self.add_curve(part);
            self.document.connect_to_property(curve, node, channel);
        }
    }

    fn add_curve(&mut self, part: usize) -> Id {
        const CONSTANT: i32 = 2;
        const LINEAR: i32 = 4;
        /// The default tangent weights, a third each, packed into the bits of a float.
        const WEIGHTS: f32 = f32::from_bits(0x0d05_0d05);
        let (times, values) = (Rc::clone(&self.keys), Rc::clone(&self.keys));
        let (count, width, first) = (times.ticks.len(), times.width(), values.values[part]);
        // A number that never changes is keyed only at the ends.
        let is_still = values.values[part..].iter().step_by(width).all(|&value| value == first);
        let kept = (0..count).step_by(if is_still { (count - 1).max(1) } else { 1 });
        let children = [
            element!("Default", f64::from(first)),
            element!("KeyVer", 4008),
            element!("KeyTime", longs(kept.clone().map(move |key| times.ticks[key]))),
            element!("KeyValueFloat", floats(kept.clone().map(move |key| values.values[key * width + part]))),
            element!("KeyAttrFlags", ints([if self.keys.stepped { CONSTANT } else { LINEAR }])),
            element!("KeyAttrDataFloat", floats([0.0, 0.0, WEIGHTS, 0.0])),
            element!("KeyAttrRefCount", ints([kept.len() as i32])),
        ];
        self.document.add(["AnimationCurve", "AnimCurve", ""], "", children)
    }
}
