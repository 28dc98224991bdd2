//! Animations.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use gltf::json::validation::Checked;
use serde_json::Value;
use stride_host::{Limit, Result};
use stride_scene::{Clip, Interpolation, NodeId, Property, Scene, SettingTrack, Track};

use super::nodes::NodeCopies;
use super::{Reader, find, name, properties};
use crate::document::{Animation, Channel, KeySampler, RATE, json};
use crate::losses::Named;
use crate::{fault, mend, pointer};

pub(super) fn read(reader: &Reader, placed: &[NodeCopies], scene: &Scene) -> Result<Vec<Clip>> {
    let clips = reader.document.animations.iter().enumerate().map(|(index, source)| {
        let item = Named::new("clip", index, source.name.as_deref());
        let times = times(reader, source, item)?;
        let mut properties = properties(&source.extras)?;
        let mut of_nodes = source.channels.iter().filter(|channel| target(channel).is_ok()).peekable();
        Ok(Clip {
            name: name(&source.name),
            duration: times.values().map(|times| f64::from(times[times.len() - 1])).fold(0.0, f64::max),
            rate: properties.remove(RATE).as_ref().and_then(Value::as_f64).filter(|&rate| rate > 0.0),
            tracks: tracks(reader, source, &times, placed, scene, item)?,
            settings: settings(reader, source, &times, scene, item)?,
            by_pointer: of_nodes.peek().is_some() && of_nodes.all(|channel| pointer_of(channel).is_some()),
            properties,
        })
    });
    clips.collect()
}

/// Key times by accessor, none of them empty.
type Times = HashMap<usize, Arc<[f32]>>;

fn times(reader: &Reader, animation: &Animation, item: Named) -> Result<Times> {
    let (mut lists, mut seen) = (Vec::new(), HashSet::new());
    for input in animation.samplers.iter().map(|sampler| sampler.input.value()).filter(|&input| seen.insert(input)) {
        reader.context.limits().check(Limit::Frames, reader.layout(input)?.count as u64)?;
        let times = reader.numbers::<f32, 1>(input)?;
        if !times.iter().all(|time| time.is_finite()) || !times.is_sorted() {
            return Err(fault(format!("{item} has key times that fall or are not finite numbers")));
        }
        lists.extend((!times.is_empty()).then_some((input, times)));
    }
    let start = lists.iter().map(|(_, times)| times[0]).fold(0.0, f32::min);
    if start < 0.0 {
        reader.losses.add("shifted-clip", item, "it starts before 0, and is moved to start at 0");
    }
    let rising = |times: Vec<f32>| {
        // Two keys at one time are some exporters' way to make a jump.
        let after = |last: &mut f32, time: f32| {
            *last = (time - start).max(last.next_up());
            Some(*last)
        };
        times.into_iter().scan(-1.0, after).collect()
    };
    Ok(lists.into_iter().map(|(input, times)| (input, rising(times))).collect())
}

fn tracks(
    reader: &Reader,
    animation: &Animation,
    times: &Times,
    placed: &[NodeCopies],
    scene: &Scene,
    item: Named,
) -> Result<Vec<Track>> {
    let (mut tracks, mut seen) = (Vec::with_capacity(animation.channels.len()), HashSet::new());
    let is_setting = |channel: &Channel| pointer_of(channel).is_some_and(|it| pointer::to_setting(it, scene).is_some());
    for channel in animation.channels.iter().filter(|channel| !is_setting(channel)) {
        let sampler = find(&animation.samplers, "animation sampler", channel.sampler.map_or(0, |it| it.value()))?;
        let usable = target(channel).and_then(|(node, property)| {
            let placed = placed.get(node).ok_or("for a missing node")?;
            let times = times.get(&sampler.input.value()).ok_or("with no keys")?;
            let mesh = scene.nodes[placed.shown_by.start].mesh;
            if property == Property::Weights && mesh.is_none_or(|mesh| scene[mesh].target_names.is_empty()) {
                return Err("of weights for a node with no morph targets".into());
            }
            if seen.insert((node, property)) {
                Ok((placed, property, times))
            } else {
                Err("that repeats another".into())
            }
        });
        match usable {
            Ok((placed, Property::Weights, times)) => {
                let track = track(reader, sampler, placed.id, Property::Weights, times)?;
                tracks.extend(placed.shown_by.clone().map(|node| Track { node: NodeId::new(node), ..track.clone() }));
            }
            Ok((placed, property, times)) => tracks.push(track(reader, sampler, placed.id, property, times)?),
            Err(which) => reader.losses.add("dropped-channel", item, format!("a channel {which} is dropped")),
        }
    }
    Ok(tracks)
}

/// The node and property that a channel sets or, if a scene has no such thing, the words for what it is.
pub(super) fn target(channel: &Channel) -> Result<(usize, Property), String> {
    let target = channel.target.as_ref().ok_or("with no target")?;
    let pointer = pointer_of(channel);
    let (node, path) = match pointer.map(|pointer| pointer::within(pointer::NODES, pointer)) {
        Some(within) => within.map_or((None, ""), |(node, path)| (Some(node), path)),
        None => (target.node.map(|node| node.value()), &*target.path),
    };
    let property = match path {
        "translation" => Property::Translation,
        "rotation" => Property::Rotation,
        "scale" => Property::Scale,
        "weights" => Property::Weights,
        _ => return Err(format!("for '{}'", pointer.unwrap_or(path))),
    };
    Ok((node.ok_or("with no node")?, property))
}

fn pointer_of(channel: &Channel) -> Option<&str> {
    channel.target.as_ref()?.extensions.get(pointer::EXTENSION)?["pointer"].as_str()
}

fn settings(
    reader: &Reader,
    animation: &Animation,
    times: &Times,
    scene: &Scene,
    item: Named,
) -> Result<Vec<SettingTrack>> {
    let (mut settings, mut seen) = (Vec::new(), HashSet::new());
    for channel in &animation.channels {
        let Some((subject, path)) = pointer_of(channel).and_then(|it| pointer::to_setting(it, scene)) else { continue };
        let sampler = find(&animation.samplers, "animation sampler", channel.sampler.map_or(0, |it| it.value()))?;
        let Some(times) = times.get(&sampler.input.value()).filter(|_| seen.insert((subject, path))) else {
            reader.losses.add("dropped-channel", item, "a channel that is empty or repeats another is dropped");
            continue;
        };
        let (output, interpolation) = (sampler.output.value(), interpolation(sampler));
        let layout = reader.layout(output)?;
        let values = match layout.width {
            1 => reader.numbers::<f32, 1>(output)?,
            2 => reader.numbers::<f32, 2>(output)?,
            3 => reader.numbers::<f32, 3>(output)?,
            _ => reader.numbers::<f32, 4>(output)?,
        };
        if layout.count != times.len() * interpolation.values_per_key() || !values.iter().all(|it| it.is_finite()) {
            return Err(fault(format!("{item} does not have one finite value for each key of '{path}'")));
        }
        settings.push(SettingTrack { subject, path: path.into(), interpolation, times: Arc::clone(times), values });
    }
    Ok(settings)
}

fn interpolation(sampler: &KeySampler) -> Interpolation {
    match sampler.interpolation {
        Checked::Valid(json::animation::Interpolation::Step) => Interpolation::Step,
        Checked::Valid(json::animation::Interpolation::CubicSpline) => Interpolation::Cubic,
        _ => Interpolation::Linear,
    }
}

fn track(reader: &Reader, sampler: &KeySampler, node: NodeId, property: Property, times: &Arc<[f32]>) -> Result<Track> {
    let (output, interpolation) = (sampler.output.value(), interpolation(sampler));
    let values = match property {
        Property::Translation | Property::Scale => reader.numbers::<f32, 3>(output)?,
        Property::Rotation => {
            mend::rotations(reader.numbers::<f32, 4>(output)?.into(), interpolation.values_per_key()).into_owned()
        }
        Property::Weights => reader.numbers::<f32, 1>(output)?,
    };
    Ok(Track { node, property, interpolation, times: Arc::clone(times), values })
}
