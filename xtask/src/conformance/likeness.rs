//! Whether a conversion looks as its source does. Other converters add, rename and scale nodes, so only vertices count.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use glam::DVec3;
use stride_engine::sources;
use stride_host::{Disk, Options};
use stride_review::diff::Matcher;
use stride_scene::{Bounds, Clip, Pose, Scene};

use crate::measure::Converter;

/// How far a vertex may be from all those of the other file, as a share of the diagonal of the source's box.
const TOLERANCE: f64 = 0.002;
/// The most frames of one clip that are compared.
const MOST_FRAMES: usize = 24;

/// Prints how many of the files in a folder each converter keeps alike, of those that have a mesh.
pub(super) fn print(converters: &[Converter], folder: &Path, ending: &str) -> Result<()> {
    let (host, options) = (stride_engine::host(Arc::new(Disk)), Options::default());
    let load = |path: &Path| host.job(&options).load(path).ok();
    let is_model = |ending: &str| host.format_for(&Path::new("model").with_extension(ending)).is_ok();
    let (mut alike, mut files) = (vec![0; converters.len()], 0);
    for found in sources::find(&[folder.into()], &is_model, None)? {
        let Some(source) = load(&found.path).filter(|scene| !vertices(scene, &Pose::rest(scene)).is_empty()) else {
            continue;
        };
        files += 1;
        for (converter, alike) in converters.iter().zip(&mut alike) {
            let scratch = tempfile::tempdir()?;
            let output = scratch.path().join("output").with_extension(ending);
            let converted = converter.of(&found.path, &output).run().and_then(|_| load(&output));
            *alike += usize::from(converted.is_some_and(|converted| is_alike(&source, &converted)));
        }
    }
    for (converter, alike) in converters.iter().zip(alike) {
        println!("  {} keeps the surfaces of {alike} of {files} files", converter.name);
    }
    Ok(())
}

/// In every clip or, with none, at rest.
fn is_alike(source: &Scene, converted: &Scene) -> bool {
    let mut matcher = Matcher::default();
    let mut agree = |want: Pose, got: Pose| {
        let (want, got) = (vertices(source, &want), vertices(converted, &got));
        let allowed = TOLERANCE * Bounds::of(want.iter().copied()).map_or(0.0, |bounds| bounds.size().length());
        let is_whole = !got.is_empty() && got.iter().all(|point| point.is_finite());
        is_whole && matcher.distance(&want, &got, allowed / 2.0) <= allowed
    };
    if source.clips.is_empty() {
        return agree(Pose::rest(source), Pose::rest(converted));
    }
    source.clips.iter().enumerate().all(|(index, clip)| {
        // A clip that moves nothing may be left out.
        let twin = converted.clips.iter().find(|twin| twin.name == clip.name).or(converted.clips.get(index));
        let played = |time| twin.map_or_else(|| Pose::rest(converted), |twin| Pose::at(converted, twin, time));
        times(clip).all(|time| agree(Pose::at(source, clip, time), played(time)))
    })
}

/// Whole frames, as a converter may keep only those.
fn times(clip: &Clip) -> impl Iterator<Item = f64> {
    let (rate, frames) = (clip.frame_rate(), ((clip.duration * clip.frame_rate()) as usize).saturating_add(1));
    (0..frames).step_by(frames.div_ceil(MOST_FRAMES)).map(move |frame| frame as f64 / rate)
}

fn vertices(scene: &Scene, pose: &Pose) -> Vec<DVec3> {
    let world = pose.world(scene);
    let parts = scene.node_ids().flat_map(|node| scene.surface(node, pose, &world));
    parts.filter(|(primitive, _)| !primitive.triangles().is_empty()).flat_map(|(_, points)| points).collect()
}

#[cfg(test)]
mod tests {
    use stride_scene::{Node, Transform};

    use super::*;

    #[test]
    fn names_and_empty_nodes_do_not_count_but_motion_does() {
        let (host, options) = (stride_engine::host(Arc::new(Disk)), Options::default());
        let source = host.job(&options).load(&crate::workspace::root().join("examples/wheel.stride")).unwrap();
        let mut other = source.clone();
        other.nodes.iter_mut().for_each(|node| node.name.clear());
        other.add_node(Node::new("helper", None, Transform::IDENTITY));
        assert!(is_alike(&source, &other));
        other.clips.clear();
        assert!(!is_alike(&source, &other));
        assert!(!is_alike(&source, &Scene::default()));
    }
}
