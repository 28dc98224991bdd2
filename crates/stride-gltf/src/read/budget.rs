//! What a file would decode to, reckoned from its JSON before anything is allocated.
//!
//! A small file can ask for a great deal: an accessor needs no data, and may be used any number of times.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use stride_host::{Limit, Limits, Result};
use stride_scene::{MorphTarget, Node, Property};

use super::{clips, meshes, meshopt, nodes};
use crate::document::{Document, json};

/// Bytes for a material, as parsed and as it is in the scene.
const LARGEST_OBJECT: u64 = 1024;

/// Parsed JSON can be hundreds of times the size of its text.
pub(super) fn check_json(json: &[u8], limits: &Limits) -> Result<()> {
    #[derive(Deserialize)]
    struct Nodes {
        nodes: Vec<IgnoredAny>,
    }
    let count = |sought: u8| json.iter().filter(|&&byte| byte == sought).count() as u64;
    let objects = count(b'{');
    if objects > limits.get(Limit::Nodes) {
        limits.check(Limit::Nodes, serde_json::from_slice(json).map_or(0, |all: Nodes| all.nodes.len() as u64))?;
    }
    limits.check(Limit::DecodedSize, objects * LARGEST_OBJECT + count(b',') * size_of::<Value>() as u64)
}

pub(super) fn check(document: &Document, limits: &Limits) -> Result<()> {
    let mut copies = vec![1; document.nodes.len()];
    for (node, copies) in document.nodes.iter().zip(&mut copies) {
        let attributes = nodes::instance_attributes(node)?.unwrap_or_default();
        *copies = attributes.values().map(|&accessor| count(document, accessor)).max().unwrap_or(0).saturating_add(1);
    }
    let nodes = total(copies.iter().copied());
    limits.check(Limit::Nodes, nodes)?;
    let parts = [
        nodes.saturating_mul(size_of::<Node>() as u64),
        stored(document)?,
        geometry(document),
        weights(document, &copies),
        keys(document, &copies),
        total(document.skins.iter().map(|skin| skin.joints.len() as u64 * 160)),
    ];
    limits.check(Limit::DecodedSize, total(parts))
}

/// Buffers that are not in the file as they are, decompressed views, and images.
fn stored(document: &Document) -> Result<u64> {
    let buffers = document.buffers.iter().filter(|buffer| buffer.uri.is_some()).map(|buffer| buffer.byte_length.0);
    let views = document.buffer_views.iter().map(|view| Ok(meshopt::Packed::of(view)?.map_or(0, |p| p.length())));
    let images = document.images.iter().filter_map(|image| document.buffer_views.get(image.buffer_view?.value()));
    let views = views.collect::<Result<Vec<u64>>>()?;
    Ok(total(buffers.chain(views).chain(images.map(|view| view.byte_length.0))))
}

fn geometry(document: &Document) -> u64 {
    let shared = meshes::shared_positions(document);
    total(document.meshes.iter().flat_map(|mesh| {
        let (targets, shared) = (meshes::target_count(mesh) * size_of::<MorphTarget>(), &shared);
        mesh.primitives.iter().map(move |primitive| {
            let position = primitive.attributes.get("POSITION");
            let indices = primitive.indices.or(position.copied()).map_or(0, |accessor| count(document, accessor));
            let most = if position.is_some_and(|accessor| shared.contains(accessor)) { indices } else { u64::MAX };
            let attributes = primitive.targets.iter().chain([&primitive.attributes]).flat_map(|set| set.values());
            let attributes =
                attributes.map(|&index| count(document, index).min(most).saturating_mul(width(document, index)));
            // A strip or a fan unrolls to three times its indices.
            let index_bytes = if primitive.mode.is_none_or(|mode| mode == 4) { 4 } else { 16 };
            total(attributes.chain([indices.saturating_mul(index_bytes), targets as u64]))
        })
    }))
}

fn weights(document: &Document, copies: &[u64]) -> u64 {
    let targets: Vec<usize> = document.meshes.iter().map(meshes::target_count).collect();
    let weighted = document.nodes.iter().zip(copies).filter(|(node, _)| node.weights.is_some());
    total(
        weighted.filter_map(|(node, copies)| Some(copies.saturating_mul(4 * *targets.get(node.mesh?.value())? as u64))),
    )
}

fn keys(document: &Document, copies: &[u64]) -> u64 {
    total(document.animations.iter().map(|animation| {
        let inputs: BTreeSet<usize> = animation.samplers.iter().map(|sampler| sampler.input.value()).collect();
        let outputs = animation.channels.iter().filter_map(|channel| {
            let output = animation.samplers.get(channel.sampler?.value())?.output.value();
            // Every instance of a node gets its own track of morph weights.
            let weighted = clips::target(channel).ok().filter(|(_, p)| *p == Property::Weights);
            let copies = weighted.and_then(|(node, _)| copies.get(node)).unwrap_or(&1);
            Some(count(document, output).saturating_mul(width(document, output)).saturating_mul(*copies))
        });
        total(outputs.chain(inputs.into_iter().map(|input| count(document, input).saturating_mul(4))))
    }))
}

fn count(document: &Document, accessor: usize) -> u64 {
    document.accessors.get(accessor).map_or(0, |accessor| accessor.count.0)
}

/// Bytes in one decoded element.
fn width(document: &Document, accessor: usize) -> u64 {
    match document.accessors.get(accessor).map(|accessor| accessor.shape) {
        Some(json::validation::Checked::Valid(shape)) => 4 * shape.multiplicity() as u64,
        _ => 0,
    }
}

fn total(amounts: impl IntoIterator<Item = u64>) -> u64 {
    amounts.into_iter().fold(0, u64::saturating_add)
}
