//! Takes. Each keeps its own range, starts at 0, and has the file's frames and any keys between them.

use std::collections::HashSet;
use std::sync::Arc;

use glam::DVec4;
use rayon::prelude::*;
use stride_host::{Limit, ReadContext, Result};
use stride_scene::{Clip, NodeId, Pose, Property, Scene, Track};
use ufbx::{AnimCurve, AnimStack};

use super::motion::{NodeMotion, Samples};
use super::timeline::{self, TakeSpan};
use super::{Hierarchy, lens, properties};
use crate::rate;

const PROPERTIES: [Property; 4] = [Property::Translation, Property::Rotation, Property::Scale, Property::Weights];

/// Values that differ by less are the same but for an exporter's rounding: a micrometre, or a ten-thousandth of a degree.
const NOISE: f32 = 1e-6;

pub(super) fn read(
    file: &ufbx::SceneRoot,
    hierarchy: &Hierarchy,
    scene: &Scene,
    context: &ReadContext,
) -> Result<Vec<Clip>> {
    // ufbx's own references cannot cross threads, so nodes go by number.
    let nodes: Vec<_> = hierarchy.nodes(file).iter().map(|(node, id)| (node.element.typed_id as usize, *id)).collect();
    let mut takes = Vec::new();
    let mut bytes = 0_u64;
    for stack in &file.anim_stacks {
        let (properties, record) = properties::read(file, &stack.element.props);
        let span = span(stack, frame_rate(file, record.rate));
        let end = record.duration.filter(|&seconds| seconds >= 0.0).map_or(span.end, |seconds| span.begin + seconds);
        let span = TakeSpan { end, ..span };
        if curves(stack).any(timeline::moves) {
            context.limits().check(Limit::Frames, span.frames() as u64)?;
        }
        bytes = bytes.saturating_add(size(stack, &span));
        context.limits().check(Limit::DecodedSize, bytes)?;
        let rate = if properties::is_ours(file) { span.rate } else { keyed_rate(stack).max(span.rate) };
        let name = record.name.unwrap_or_else(|| stack.element.name.to_string());
        let settings = lens::tracks(file, stack, &span, hierarchy, scene);
        takes.push((
            span,
            Clip { name, duration: span.duration(), rate: Some(rate), settings, properties, ..Clip::default() },
        ));
    }

    let sample = |(take, (span, clip)): (usize, (TakeSpan, Clip))| {
        let tracks = nodes.par_iter().flat_map_iter(|&(node, id)| {
            let node = &file.nodes[node];
            let (motion, rebase) = (NodeMotion::new(&file.anim_stacks[take], node), hierarchy.place(node).rebase);
            let has_targets =
                node.mesh.is_some() && scene[id].mesh.is_some_and(|mesh| !scene[mesh].target_names.is_empty());
            let wanted = PROPERTIES.into_iter().filter(move |&property| property != Property::Weights || has_targets);
            wanted
                .filter_map(move |property| Some(track(id, property, motion.sample(property, &span, &rebase)?, &span)))
        });
        Clip { tracks: share_times(tracks.collect()), ..clip }
    };
    let mut clips: Vec<Clip> = takes.into_par_iter().enumerate().map(sample).collect();
    drop_idle_tracks(&mut clips, scene);
    // Exporters write a take whether or not anything is animated.
    let is_empty = |clip: &Clip| clip.tracks.is_empty() && clip.settings.is_empty() && clip.properties.is_empty();
    clips.retain(|clip| !is_empty(clip) || properties::is_ours(file));
    Ok(clips)
}

fn curves(stack: &AnimStack) -> impl Iterator<Item = &AnimCurve> {
    let values = stack.layers.iter().flat_map(|layer| &layer.anim_values);
    values
        .flat_map(|value| value.curves.iter().flatten())
        .map(|curve| &**curve)
        .filter(|curve| !curve.keyframes.is_empty())
}

/// A rate that makes no sense becomes 30. Our own files have their clips' rates, however slow.
fn frame_rate(file: &ufbx::Scene, recorded: Option<f64>) -> f64 {
    let slowest = if properties::is_ours(file) { f64::MIN_POSITIVE } else { 0.01 };
    let stated = rate::of_time_mode(file.settings.time_mode as i32).unwrap_or(file.settings.frames_per_second);
    let rate = recorded.unwrap_or(stated);
    if (slowest..=100_000.0).contains(&rate) { rate } else { 30.0 }
}

/// A take that states no range lasts as long as its keys.
fn span(stack: &AnimStack, rate: f64) -> TakeSpan {
    if stack.time_end > stack.time_begin {
        return TakeSpan { begin: stack.time_begin, end: stack.time_end, rate };
    }
    let ranges = curves(stack).filter(|curve| timeline::moves(curve)).map(|curve| (curve.min_time, curve.max_time));
    let (begin, end) =
        ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((stack.time_begin, stack.time_begin));
    TakeSpan { begin, end: end.max(begin), rate }
}

/// Roughly the bytes of a take's tracks.
fn size(stack: &AnimStack, span: &TakeSpan) -> u64 {
    (curves(stack).filter(|curve| timeline::moves(curve)).count() as u64).saturating_mul(8 * span.frames() as u64)
}

/// A file has one rate, but a take may be captured at another: this is that of its densest curve, if evenly keyed.
fn keyed_rate(stack: &AnimStack) -> f64 {
    let densest = curves(stack).max_by_key(|curve| curve.keyframes.len()).filter(|curve| curve.keyframes.len() > 8);
    let Some(curve) = densest else { return 0.0 };
    let rate = (curve.keyframes.len() - 1) as f64 / (curve.max_time - curve.min_time);
    let is_even = curve.keyframes.array_windows().all(|[from, to]| ((to.time - from.time) * rate - 1.0).abs() < 0.01);
    rate::meant(rate).filter(|_| is_even).unwrap_or(0.0)
}

/// A value that never changes is keyed only at the ends.
fn track(node: NodeId, property: Property, samples: Samples, span: &TakeSpan) -> Track {
    let Samples { mut moments, interpolation, mut values } = samples;
    let width = values.len() / moments.len();
    let first = &values[..width];
    if moments.len() > 2 && values.chunks_exact(width).all(|value| is_near(value, first)) {
        values = first.repeat(2);
        moments.drain(1..moments.len() - 1);
    }
    let times = moments.iter().map(|&moment| span.key_time(moment)).collect();
    Track { node, property, interpolation, times, values }
}

fn is_near(a: &[f32], b: &[f32]) -> bool {
    a.iter().zip(b).all(|(a, b)| (a - b).abs() <= NOISE)
}

fn share_times(mut tracks: Vec<Track>) -> Vec<Track> {
    /// Nearly all tracks have every frame or only the ends, and those lists are met early.
    const MOST_LISTS: usize = 32;
    let mut lists: Vec<Arc<[f32]>> = Vec::new();
    for track in &mut tracks {
        match lists.iter().find(|times| **times == track.times) {
            Some(times) => track.times = Arc::clone(times),
            None if lists.len() < MOST_LISTS => lists.push(Arc::clone(&track.times)),
            None => {}
        }
    }
    tracks
}

/// Baked takes key everything. What no take moves from rest needs no track; what one does keeps its tracks in all,
/// so that a player which changes clips resets it.
fn drop_idle_tracks(clips: &mut [Clip], scene: &Scene) {
    let rest = Pose::rest(scene);
    let tracks = clips.iter().flat_map(|clip| &clip.tracks);
    let moved: HashSet<_> =
        tracks.filter(|track| !is_at_rest(track, &rest, scene)).map(|track| (track.node, track.property)).collect();
    for clip in clips {
        let is_moved = |track: &Track| moved.contains(&(track.node, track.property));
        if clip.tracks.iter().any(is_moved) {
            clip.tracks.retain(is_moved);
        } else {
            // A held pose is still a clip.
            clip.tracks.truncate(1);
        }
    }
}

fn is_at_rest(track: &Track, rest: &Pose, scene: &Scene) -> bool {
    let local = rest[track.node];
    let mut value: Vec<f32> = match track.property {
        Property::Translation => local.translation.as_vec3().to_array().into(),
        Property::Scale => local.scale.as_vec3().to_array().into(),
        Property::Rotation => {
            let side = DVec4::from(local.rotation).dot(track.rotation_at(0.0).into()).signum();
            (local.rotation * side).as_quat().to_array().into()
        }
        Property::Weights => rest.weights_of(scene, track.node).into(),
    };
    value.resize(track.width(), 0.0);
    track.values.chunks_exact(value.len()).all(|key| is_near(key, &value))
}
