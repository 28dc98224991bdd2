//! The generated inputs.

use std::f64::consts::TAU;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use anyhow::Result;
use glam::{DAffine3, DQuat, DVec3};
use stride_host::{Disk, Job, Options};
use stride_scene::{
    Clip, Influences, Interpolation, Mesh, Node, NodeId, Primitive, Property, Scene, Skin, Track, Transform,
};

use super::{editing, shots};
use crate::workspace;

/// Vertices round the tube.
const SIDES: usize = 100;
/// The length of each bone, in metres.
const BONE: f64 = 0.1;

/// Writes every input into a folder.
pub(super) fn generate(folder: &Path) -> Result<()> {
    let (host, options) = (stride_engine::host(Arc::new(Disk)), Options::default());
    let job = host.job(&options);
    for (name, triangles, bones, frames) in [
        ("triangles_50000", 50_000, 20, 60),
        ("triangles_500000", 500_000, 20, 60),
        ("frames_600", 2_000, 100, 600),
        ("frames_6000", 2_000, 100, 6_000),
    ] {
        let scene = tentacle(triangles, bones, frames);
        for ending in ["glb", "fbx", "usdc", "usda"] {
            job.commit(&job.encode(&scene, &folder.join(format!("{name}.{ending}")))?)?;
        }
    }
    for (actors, seconds) in [(1, 10), (100, 10), (1000, 10), (100, 100)] {
        let text = format!("let count = {actors}\nlet length = {seconds}s\n{}", include_str!("crowd.stride"));
        std::fs::write(folder.join(format!("actors_{actors}_for_{seconds}s.stride")), text)?;
    }
    std::fs::write(folder.join(editing::LONG_FILE), editing::long_file())?;
    let save = |scene: &Scene, name: String| job.commit(&job.encode(scene, &folder.join(name))?);
    for count in [100, 1000] {
        let crowd = job.load(&folder.join(format!("actors_{count}_for_10s.stride")))?;
        save(&crowd, format!("actors_{count}_for_10s.glb"))?;
        save(&crowd, format!("actors_{count}_for_10s.usdc"))?;
        save(&shards(3 * count, 1), format!("clips_{}.usdc", 3 * count))?;
        let text = format!("let count = {count}\n{}", include_str!("scenes.stride"));
        std::fs::write(folder.join(format!("scenes_{count}.stride")), text)?;
        save(&shards(10 * count, 10 * count), format!("movers_{}.glb", 10 * count))?;
        save(&shards(3 * count, 1), format!("clips_{}.glb", 3 * count))?;
        repository(&folder.join(format!("repository_{count}")), count)?;
    }
    for (name, bend) in [("pack_rigid", 0), ("pack_bending", 100)] {
        let text = format!("let bend = {bend}%\n{}", include_str!("pack.stride"));
        std::fs::write(folder.join(format!("{name}.stride")), text)?;
    }
    shots::generate(folder, |scene, name| Ok(save(scene, name)?))?;
    takes(&job, folder)
}

/// The examples' biped walking round a ring, for long and in many short files, and another body to put that on.
fn takes(job: &Job, folder: &Path) -> Result<()> {
    let save = |scene: &Scene, name: String| job.commit(&job.encode(scene, &folder.join(name))?);
    save(&job.load(&workspace::root().join("fixtures/rigs/ogre.stride"))?, "ogre.glb".into())?;
    let stroll = |seconds: usize| {
        let text = format!(
            "use \"biped.stride\"\nscene {{ duration: {seconds}s }}\npath ring {{ circle {{ radius: 5m }} }}\n\
             actor walker {{ rig: biped, follow: ring, speed: 1.2m/s, cycle {{ clip: walk }} }}"
        );
        job.decode(&workspace::root().join("examples/stroll.stride"), text.as_bytes())
    };
    let short = stroll(3)?;
    for (seconds, files) in [(60, 100), (600, 1000)] {
        save(&stroll(seconds)?, format!("stroll_{seconds}.glb"))?;
        (0..files).try_for_each(|file| save(&short, format!("strolls_{files}/{file}.glb")))?;
    }
    Ok(())
}

/// Loose triangles that each move a metre in a second, so many to a clip.
fn shards(count: usize, per_clip: usize) -> Scene {
    let (mut scene, times) = (Scene::default(), Arc::<[f32]>::from([0.0, 1.0]));
    let positions = vec![[0.0; 3], [0.1, 0.0, 0.0], [0.0, 0.1, 0.0]];
    let primitives = vec![Primitive { positions, indices: vec![0, 1, 2], ..Primitive::default() }];
    let mesh = Some(scene.add_mesh(Mesh { primitives, ..Mesh::default() }));
    let mut tracks = Vec::new();
    for x in (0..count).map(|index| index as f32) {
        let rest = Transform::from_translation(DVec3::new(x.into(), 1.0, 0.0));
        let node = scene.add_node(Node { mesh, ..Node::new(format!("shard{x}"), None, rest) });
        let (times, values) = (Arc::clone(&times), vec![x, 1.0, 0.0, x, 1.0, 1.0]);
        tracks.push(Track {
            node,
            property: Property::Translation,
            interpolation: Interpolation::Linear,
            times,
            values,
        });
    }
    for (tracks, number) in tracks.chunks(per_clip).zip(1..) {
        scene.clips.push(Clip {
            name: format!("clip{number}"),
            duration: 1.0,
            tracks: tracks.into(),
            ..Clip::default()
        });
    }
    scene
}

/// A git repository of so many walkers, one of which has since changed.
fn repository(folder: &Path, files: usize) -> Result<()> {
    let walker = |seconds| format!("let count = 1\nlet length = {seconds}s\n{}", include_str!("crowd.stride"));
    std::fs::create_dir_all(folder)?;
    for file in 0..files {
        std::fs::write(folder.join(format!("walk{file}.stride")), walker(10))?;
    }
    for step in ["init --quiet", "add --all", "-c user.name=bench -c user.email=bench commit --quiet --message walks"] {
        workspace::run(Command::new("git").args(step.split(' ')).current_dir(folder))?;
    }
    Ok(std::fs::write(folder.join("walk0.stride"), walker(11))?)
}

/// A skinned tube round a chain of bones, every one of which turns on every frame.
fn tentacle(triangles: usize, bones: usize, frames: usize) -> Scene {
    let (mut scene, mut joints) = (Scene::default(), Vec::new());
    for bone in 0..bones {
        let rest = Transform::from_translation(DVec3::Y * BONE);
        joints.push(scene.add_node(Node::new(format!("bone{bone}"), joints.last().copied(), rest)));
    }
    let times: Arc<[f32]> = (0..=frames).map(|frame| frame as f32 / 30.0).collect();
    let tracks = joints.iter().map(|&joint| wave(joint, &times)).collect();
    scene.clips.push(Clip { name: "wave".into(), duration: frames as f64 / 30.0, tracks, ..Clip::default() });

    let inverse_binds = (1..=bones).map(|bone| DAffine3::from_translation(DVec3::NEG_Y * BONE * bone as f64)).collect();
    let skin = Some(scene.add_skin(Skin { name: "tentacle".into(), joints, inverse_binds }));
    let mesh = Some(scene.add_mesh(Mesh { primitives: vec![tube(triangles, bones)], ..Mesh::default() }));
    scene.add_node(Node { name: "tentacle".into(), mesh, skin, ..Node::default() });
    scene
}

fn wave(node: NodeId, times: &Arc<[f32]>) -> Track {
    let turn = |&time: &f32| {
        let angles = [1.0, 1.7, 2.3].map(|pace| 0.2 * libm::sin(pace * f64::from(time) + node.index() as f64));
        DQuat::from_scaled_axis(angles.into()).as_quat().to_array()
    };
    let (times, values) = (Arc::clone(times), times.iter().flat_map(turn).collect());
    Track { node, property: Property::Rotation, interpolation: Interpolation::Linear, times, values }
}

fn tube(triangles: usize, bones: usize) -> Primitive {
    let (bands, mut uvs) = (triangles / (2 * SIDES), Vec::new());
    let mut tube =
        Primitive { influences: Influences { per_vertex: 2, ..Influences::default() }, ..Primitive::default() };
    for (ring, side) in (0..=bands).flat_map(|ring| (0..SIDES).map(move |side| (ring, side))) {
        let (up, round) = (ring as f64 / bands as f64, side as f64 / SIDES as f64);
        // The twist keeps rings from repeating, which would flatter any compression.
        let (sine, cosine) = libm::sincos(TAU * (round + up));
        let (normal, along) = (DVec3::new(sine, 0.0, cosine), up * (bones - 1) as f64);
        tube.positions.push(((normal + DVec3::Y * (along + 1.0)) * BONE).as_vec3().into());
        tube.normals.push(normal.as_vec3().into());
        uvs.push([round as f32, up as f32]);
        let below = (along as usize).min(bones - 2);
        let share = (along - below as f64) as f32;
        tube.influences.joints.extend([below as u16, below as u16 + 1]);
        tube.influences.weights.extend([1.0 - share, share]);
        if ring < bands {
            let (a, b) = (ring * SIDES + side, ring * SIDES + (side + 1) % SIDES);
            tube.indices.extend([a, b, b + SIDES, a, b + SIDES, a + SIDES].map(|index| index as u32));
        }
    }
    Primitive { uvs: vec![uvs], ..tube }
}
