//! From text to a scene.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use stride_host::{Diagnostic, Error, Limit, ReadContext, Result, Source};
use stride_scene::{Clip, Interpolation, Node, NodeId, Property, Scene, Track, Transform, rotation_keys};

use crate::parse::{self, Column, Expected, Joint, Timing};
use crate::{END, positions, rate, space, up};

pub(crate) fn scene(text: &str, context: &ReadContext) -> Result<Scene> {
    let (limits, failed) = (context.limits(), |error| syntax_error(error, text, context));
    let (rest, joints) = parse::hierarchy(text, limits.get(Limit::Nodes)).map_err(failed)?;
    limits.check(Limit::Nodes, joints.len() as u64)?;
    let (rest, timing) = parse::timing(rest).map_err(failed)?;
    let mut motion = FrameTable::read(rest, &joints, &timing, context, failed)?;
    positions::settle(&joints, &mut motion.numbers, context);

    let (unit, rate) = (unit(&joints, context)?, rate::of(&timing));
    let name = context.path().file_stem().unwrap_or_default().to_string_lossy();
    let with_axes = |axes| build(&joints, &motion, Space { unit, axes }, rate, &name);
    let scene = with_axes(space::axes(context));
    if context.option("up").is_some() || !up::is_z(&scene) {
        return Ok(scene);
    }
    let warning = Diagnostic::warning("guessed-up", "the figure stands along Z, so that is taken to be the up axis");
    context.warn(warning.hint("state it with `-O bvh.up=z`, or keep the figure as it lies with `-O bvh.up=y`"));
    drop(scene);
    Ok(with_axes(space::Z_UP))
}

fn build(joints: &[Joint], motion: &FrameTable, space: Space, rate: f64, name: &str) -> Scene {
    let times: Arc<[f32]> = (0..motion.frames).map(|frame| (frame as f64 / rate) as f32).collect();
    let (mut scene, mut tracks, mut ids, mut column) = (Scene::default(), Vec::new(), Vec::new(), 0);
    for (index, joint) in joints.iter().enumerate() {
        // Every leaf must have an end, so one of no length means nothing.
        let is_parent = joints.get(index + 1).is_some_and(|next| next.parent == Some(index));
        let is_needed = joint.name.is_some() || joint.offset != DVec3::ZERO || is_parent;
        let node = is_needed.then(|| node(joint, joint.parent.and_then(|at| ids[at]), &scene, space));
        let id = node.map(|node| scene.add_node(node));
        if let Some(id) = id.filter(|_| motion.frames > 0) {
            let frames = motion.numbers.chunks_exact(motion.columns.max(1)).map(|frame| &frame[column..]);
            tracks.extend(joint_tracks(joint, id, frames, &times, space));
        }
        ids.push(id);
        column += joint.channels.len();
    }
    if !tracks.is_empty() {
        let duration = (motion.frames - 1) as f64 / rate;
        scene.clips.push(Clip { name: name.into(), duration, rate: Some(rate), tracks, ..Clip::default() });
    }
    scene
}

fn syntax_error(error: nom::Err<Expected>, text: &str, context: &ReadContext) -> Error {
    let (nom::Err::Error(Expected { what, at }) | nom::Err::Failure(Expected { what, at })) = error else {
        return Diagnostic::error("the file is cut short").into();
    };
    if at.is_empty() {
        return Diagnostic::error(format!("the file is cut short: it ends where {what} should be")).into();
    }
    let (start, length) = (text.len() - at.len(), parse::word(at).map_or(1, |(_, word)| word.len()));
    // No more is copied than a message can show.
    let shown = &text[..text.ceil_char_boundary(start + 200)];
    let source = Arc::new(Source { path: context.path().to_owned(), text: shown.into() });
    Diagnostic::error(format!("expected {what}")).at(&source, start..start + length).into()
}

/// The numbers of every frame.
struct FrameTable {
    numbers: Vec<f64>,
    columns: usize,
    frames: usize,
}

impl FrameTable {
    /// The frames that are there count, as in Blender: the stated number is often off by one.
    fn read<'a>(
        text: &'a str,
        joints: &[Joint],
        timing: &Timing,
        context: &ReadContext,
        failed: impl Fn(nom::Err<Expected<'a>>) -> Error,
    ) -> Result<Self> {
        context.limits().check(Limit::Frames, timing.frames as u64)?;
        let columns: usize = joints.iter().map(|joint| joint.channels.len()).sum();
        let most = text.split_ascii_whitespace().count();
        // Each number is held as it is and, at worst, as a whole quaternion.
        context.limits().check(Limit::DecodedSize, most as u64 * 24)?;
        let (mut motion, mut text) =
            (Self { numbers: Vec::with_capacity(most), columns, frames: 0 }, parse::skip(text));
        while columns > 0 && !text.is_empty() {
            motion.frames += 1;
            context.limits().check(Limit::Frames, motion.frames as u64)?;
            (text, ()) = parse::frame(text, columns, &mut motion.numbers).map_err(&failed)?;
        }
        if columns > 0 && motion.frames != timing.frames {
            let message = format!("the file has {} frames, but says {}", motion.frames, timing.frames);
            let cause = if motion.frames < timing.frames { "it may be cut short" } else { "all of them are used" };
            context.warn(Diagnostic::warning("frame-count", format!("{message}: {cause}")));
        }
        Ok(motion)
    }
}

/// From the file's lengths and axes to the scene's.
#[derive(Clone, Copy)]
struct Space {
    unit: f64,
    axes: DQuat,
}

impl Space {
    fn place(self, place: DVec3) -> DVec3 {
        self.axes * place * self.unit
    }
}

fn unit(joints: &[Joint], context: &ReadContext) -> Result<f64> {
    if let Some(chosen) = space::chosen_unit(context)? {
        return Ok(chosen);
    }
    let size = space::size(joints.iter().map(|joint| (joint.parent, joint.offset)));
    let (name, metres) = space::guess_unit(size);
    // A person in metres or centimetres is no guess.
    if !(["m", "cm"].contains(&name) && (1.2..2.2).contains(&(size * metres))) {
        let message = format!("the unit is taken to be {name}, which makes the skeleton {:.2} m", size * metres);
        context
            .warn(Diagnostic::warning("guessed-units", message).hint(format!("state it with `-O bvh.units={name}`")));
    }
    Ok(metres)
}

fn node(joint: &Joint, parent: Option<NodeId>, scene: &Scene, space: Space) -> Node {
    let end = || format!("{:.200}{END}", parent.map_or("", |parent| &scene[parent].name));
    let rest = Transform::from_translation(space.place(joint.offset));
    Node { bone: true, ..Node::new(joint.name.map_or_else(end, String::from), parent, rest) }
}

/// Each of `frames` starts with the joint's own numbers.
fn joint_tracks<'a>(
    joint: &Joint,
    node: NodeId,
    frames: impl Iterator<Item = &'a [f64]>,
    times: &Arc<[f32]>,
    space: Space,
) -> impl Iterator<Item = Track> {
    let has = |kind: fn(usize) -> Column| (0..3).any(|axis| joint.channels.contains(&kind(axis)));
    let (moves, turns, scales) = (has(Column::Position), has(Column::Rotation), has(Column::Scale));
    let (mut places, mut rotations, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
    for numbers in frames {
        let pose = pose(joint, numbers);
        places.extend(moves.then(|| space.place(pose.translation).as_vec3().to_array()));
        rotations.extend(turns.then(|| space.axes * pose.rotation * space.axes.inverse()));
        sizes.extend(scales.then(|| (space.axes * pose.scale * (space.axes * DVec3::ONE)).as_vec3().to_array()));
    }
    let tracks = [
        (Property::Translation, places.into_flattened()),
        (Property::Rotation, rotation_keys(rotations.into_iter())),
        (Property::Scale, sizes.into_flattened()),
    ];
    tracks.into_iter().filter(|(_, values)| !values.is_empty()).map(move |(property, values)| Track {
        node,
        property,
        interpolation: Interpolation::Linear,
        times: Arc::clone(times),
        values,
    })
}

/// A position replaces the offset, as in Blender and MotionBuilder. The first rotation named is the outermost.
fn pose(joint: &Joint, numbers: &[f64]) -> Transform {
    let mut pose = Transform::from_translation(joint.offset);
    for (&channel, &number) in joint.channels.iter().zip(numbers) {
        match channel {
            Column::Position(axis) => pose.translation[axis] = number,
            Column::Rotation(axis) => pose.rotation *= DQuat::from_axis_angle(DVec3::AXES[axis], number.to_radians()),
            Column::Scale(axis) => pose.scale[axis] = number,
        }
    }
    pose
}
