//! Animations.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use gltf::json::validation::Checked;
use serde_json::Value;
use stride_host::{Limit, Result};
use stride_scene::{Clip, Interpolation, NodeId, Property, Scene, Track};

use super::nodes::Placed;
use super::{Reader, find, name, properties};
use crate::document::{Animation, Channel, RATE, json};
use crate::losses::Item;
use crate::{fault, mend};

pub(super) const POINTER: &str = "KHR_animation_pointer";

pub(super) fn read(reader: &Reader, placed: &[Placed], scene: &Scene) -> Result<Vec<Clip>> {
    let clips = reader.document.animations.iter().enumerate().map(|(index, source)| {
        let item = Item::new("clip", index, source.name.as_deref());
        let times = times(reader, source, item)?;
        let mut properties = properties(&source.extras)?;
        Ok(Clip {
            name: name(&source.name),
            duration: times.values().map(|times| f64::from(times[times.len() - 1])).fold(0.0, f64::max),
            rate: properties.remove(RATE).as_ref().and_then(Value::as_f64).filter(|&rate| rate > 0.0),
            tracks: tracks(reader, source, &times, placed, scene, item)?,
            properties,
        })
    });
    clips.collect()
}

/// Key times by accessor, none of them empty.
type Times = HashMap<usize, Arc<[f32]>>;

fn times(reader: &Reader, animation: &Animation, item: Item) -> Result<Times> {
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
    placed: &[Placed],
    scene: &Scene,
    item: Item,
) -> Result<Vec<Track>> {
    let (mut tracks, mut seen) = (Vec::with_capacity(animation.channels.len()), HashSet::new());
    for channel in &animation.channels {
        let sampler = find(&animation.samplers, "animation sampler", channel.sampler.unwrap_or(0))?;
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
    let pointer = target.extensions.get(POINTER).and_then(|extension| extension["pointer"].as_str());
    let (node, path) = match pointer {
        Some(pointer) => {
            let (node, path) =
                pointer.strip_prefix("/nodes/").and_then(|rest| rest.split_once('/')).unwrap_or_default();
            (node.parse().ok(), path)
        }
        None => (target.node, target.path.as_str()),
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

fn track(
    reader: &Reader,
    sampler: &json::animation::Sampler,
    node: NodeId,
    property: Property,
    times: &Arc<[f32]>,
) -> Result<Track> {
    let interpolation = match sampler.interpolation {
        Checked::Valid(json::animation::Interpolation::Step) => Interpolation::Step,
        Checked::Valid(json::animation::Interpolation::CubicSpline) => Interpolation::Cubic,
        _ => Interpolation::Linear,
    };
    let output = sampler.output.value();
    let values = match property {
        Property::Translation | Property::Scale => reader.numbers::<f32, 3>(output)?,
        Property::Rotation => {
            mend::rotations(reader.numbers::<f32, 4>(output)?.into(), interpolation.values_per_key()).into_owned()
        }
        Property::Weights => reader.numbers::<f32, 1>(output)?,
    };
    Ok(Track { node, property, interpolation, times: Arc::clone(times), values })
}
