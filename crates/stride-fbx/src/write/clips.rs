//! Clips, as stacks of one layer.

use rayon::prelude::*;
use stride_host::{Diagnostic, Limit, Limits, Result};
use stride_scene::{Clip, Property, Scene, Track};

use super::document::{FbxDocument, Id};
use super::element::{element, floats, ints, longs};
use super::geometry::Channels;
use super::keys::{CurveKeys, ticks};
use super::lens;
use super::models::Models;
use super::properties::Props;
use super::takes::{FbxTake, Takes};

/// Rotations are keyed on every frame, so two keys far apart can ask for a great deal.
pub(super) fn check_size(scene: &Scene, takes: &Takes, limits: &Limits) -> Result<()> {
    let mut bytes = 0_u64;
    for (clip, FbxTake { frames, .. }) in scene.clips.iter().zip(&takes.list) {
        let count = (frames.duration * frames.rate) as u64;
        limits.check(Limit::Frames, count)?;
        // Three curves of twelve bytes a key, for each rotation that moves.
        let turning = clip.tracks.iter().filter(|track| track.property == Property::Rotation && track.times.len() > 1);
        bytes = bytes.saturating_add(count.saturating_mul(36 * turning.count() as u64));
    }
    limits.check_bound(Limit::DecodedSize, bytes)
}

pub(super) fn write(
    scene: &Scene,
    takes: &Takes,
    models: &Models,
    channels: &Channels,
    document: &mut FbxDocument,
) -> Result<()> {
    /// Tracks are keyed in batches, each while the one before is encoded, so that few keys are held at a time.
    const BATCH: usize = 32;
    for (clip, take) in scene.clips.iter().zip(&takes.list) {
        let (layer, mut ready) = (add_stack(clip, take, document), Vec::new());
        let key = |track: &Track| CurveKeys::new(track, models.get(track.node), take.frames);
        for batch in clip.tracks.chunks(BATCH).chain([&[][..]]) {
            let encode = || {
                for (track, keys) in ready {
                    CurveWriter { keys: &keys, layer, document }.add_track(track, models, channels);
                }
            };
            ((), ready) = rayon::join(encode, || batch.par_iter().map(|track| (track, key(track))).collect());
            if let Some((track, _)) = ready.iter().find(|(_, keys)| !keys.are_finite()) {
                let (node, take) = (&scene[track.node].name, &take.name);
                return Err(Diagnostic::error(format!("in '{take}', a key of '{node}' is too large for FBX")).into());
            }
        }
        add_zooms(scene, clip, take, layer, models, document)?;
    }
    Ok(())
}

fn add_zooms(
    scene: &Scene,
    clip: &Clip,
    take: &FbxTake,
    layer: Id,
    models: &Models,
    document: &mut FbxDocument,
) -> Result<()> {
    for (track, (camera, aspect)) in clip.settings.iter().filter_map(|it| Some((it, lens::camera(it, scene)?))) {
        let keys = lens::keys(track, aspect, take.frames);
        if !keys.are_finite() {
            let message = format!("in '{}', camera '{}' has a field of view of 0", take.name, scene[camera].name);
            return Err(Diagnostic::error(message).into());
        }
        for lens in scene.node_ids().filter(|&id| scene[id].camera == Some(camera)).filter_map(|id| models.get(id).lens)
        {
            CurveWriter { keys: &keys, layer, document }.add(
                "FocalLength",
                lens,
                "FocalLength",
                &[("d|FocalLength", 0)],
            );
        }
    }
    Ok(())
}

/// Adds a stack, and gives its layer.
fn add_stack(clip: &Clip, take: &FbxTake, document: &mut FbxDocument) -> Id {
    let end = ticks(take.frames.duration);
    let props = Props::default()
        .time("LocalStart", 0)
        .time("LocalStop", end)
        .time("ReferenceStart", 0)
        .time("ReferenceStop", end)
        .custom(&clip.properties, take.record.clone());
    let stack = document.add(["AnimationStack", "AnimStack", ""], &take.name, [props.finish()]);
    // The SDK loses a layer that has no child.
    let layer = document.add(["AnimationLayer", "AnimLayer", ""], "BaseLayer", [Props::default().finish()]);
    document.connect(layer, stack);
    layer
}

/// Writes the curves of one track.
struct CurveWriter<'a, 'b> {
    keys: &'b CurveKeys,
    layer: Id,
    document: &'b mut FbxDocument<'a>,
}

impl CurveWriter<'_, '_> {
    fn add_track(&mut self, track: &Track, models: &Models, channels: &Channels) {
        let model = models.get(track.node).id;
        match track.property {
            Property::Translation => self.add_vector("T", model, "Lcl Translation"),
            Property::Rotation => self.add_vector("R", model, "Lcl Rotation"),
            Property::Scale => self.add_vector("S", model, "Lcl Scaling"),
            Property::Weights => {
                for (target, &channel) in channels.get(&track.node).into_iter().flatten().enumerate() {
                    self.add("DeformPercent", channel, "DeformPercent", &[("d|DeformPercent", target)]);
                }
            }
        }
    }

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
        let (keys, width) = (self.keys, self.keys.width());
        let (count, first) = (keys.ticks.len(), keys.values[part]);
        // A number that never changes is keyed only at the ends.
        let is_still = keys.values[part..].iter().step_by(width).all(|&value| value == first);
        let every = if is_still { (count - 1).max(1) } else { 1 };
        let (ticks, values) = (keys.ticks.iter().step_by(every), keys.values[part..].iter().step_by(every * width));
        let kept = ticks.len() as i32;
        let children = [
            element!("Default", f64::from(first)),
            element!("KeyVer", 4008),
            element!("KeyTime", longs(ticks.copied())),
            element!("KeyValueFloat", floats(values.copied())),
            element!("KeyAttrFlags", ints([if self.keys.stepped { CONSTANT } else { LINEAR }])),
            element!("KeyAttrDataFloat", floats([0.0, 0.0, WEIGHTS, 0.0])),
            element!("KeyAttrRefCount", ints([kept])),
        ];
        self.document.add(["AnimationCurve", "AnimCurve", ""], "", children)
    }
}
