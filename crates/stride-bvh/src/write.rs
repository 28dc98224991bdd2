//! From a scene to text.
//!
//! BVH has no rest rotation and no scale. So each joint is given the scene's own axes at rest, and its motion is
//! taken from world matrices, which keeps every joint's place exactly.

use std::collections::HashMap;
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::fmt::{self, Write};

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use stride_host::{Diagnostic, Limit, Result, WriteContext};
use stride_scene::{Clip, NodeId, Pose, Scene, Transform};

use crate::{END, space};

/// A joint in the file's units and axes.
struct WrittenJoint {
    name: String,
    /// None for a root that is added over several.
    node: Option<NodeId>,
    parent: Option<usize>,
    offset: DVec3,
    /// Its place and rotation in its parent, on each frame.
    frames: Vec<(DVec3, DQuat)>,
}

pub(crate) fn text(scene: &Scene, context: &WriteContext) -> Result<String> {
    if scene.nodes.is_empty() {
        return Err(Diagnostic::error("there are no nodes to write as a skeleton").into());
    }
    let still = Clip::default();
    let clip = scene.clips.first().unwrap_or(&still);
    // Beyond these rates, the frame time could not be printed.
    let (rate, start) = (clip.frame_rate().clamp(1e-3, 1e5), clip.start());
    let frames = (((clip.duration - start) * rate).round() as u64).saturating_add(1);
    context.limits().check(Limit::Frames, frames)?;
    let kept = kept(scene);
    let count = kept.iter().filter(|&&kept| kept).count() as u64;
    // A joint's numbers on each frame, and its place in the hierarchy, both as they are held and as text.
    context
        .limits()
        .check(Limit::DecodedSize, count.saturating_mul(frames.saturating_mul(128).saturating_add(1024)))?;

    let mut joints = skeleton(scene, &kept);
    let chosen = space::chosen_unit(context)?;
    let scale = DVec3::splat(chosen.unwrap_or(space::CENTIMETRE.1).recip());
    let to_file = DAffine3::from_scale_rotation_translation(scale, space::axes(context).inverse(), DVec3::ZERO);
    let times = (0..frames).map(|frame| start + frame as f64 / rate);
    let scaled = sample(&mut joints, scene, clip, times, to_file);
    warn_of_losses(scene, &joints, scaled, context);
    if chosen.is_none() {
        warn_of_units(&joints, context);
    }
    let mut text = String::new();
    print(&mut text, &joints, rate).map_err(|_| Diagnostic::error("the motion is too large to write"))?;
    Ok(text)
}

/// For each node, whether it is written: the bones are or, where there are none, all the nodes.
fn kept(scene: &Scene) -> Vec<bool> {
    let mut kept: Vec<bool> = scene.nodes.iter().map(|node| node.bone).collect();
    scene.skins.iter().flat_map(|skin| &skin.joints).for_each(|joint| kept[joint.index()] = true);
    if !kept.contains(&true) {
        kept.fill(true);
    }
    kept
}

/// The kept nodes, depth first, and below one root.
fn skeleton(scene: &Scene, kept: &[bool]) -> Vec<WrittenJoint> {
    let (mut above, mut children) = (Vec::<Option<NodeId>>::new(), HashMap::<_, Vec<NodeId>>::new());
    for id in scene.node_ids() {
        above.push(
            scene[id].parent.and_then(|parent| if kept[parent.index()] { Some(parent) } else { above[parent.index()] }),
        );
        if kept[id.index()] {
            children.entry(above[id.index()]).or_default().push(id);
        }
    }
    let mut waiting = match children.get(&None).map(Vec::as_slice) {
        None => Vec::new(),
        Some(&[root]) => vec![(Some(root), None)],
        Some(_) => vec![(None, None)],
    };
    let mut joints = Vec::new();
    while let Some((node, parent)) = waiting.pop() {
        waiting.extend(children.get(&node).into_iter().flatten().rev().map(|&child| (Some(child), Some(joints.len()))));
        let name = node.map_or("root", |node| &scene[node].name).into();
        joints.push(WrittenJoint { name, node, parent, offset: DVec3::ZERO, frames: Vec::new() });
    }
    // A name that will do as it is stays with its first owner, so those that are made up come last.
    let mut taken = HashMap::new();
    let mut keeps = |joint: &WrittenJoint| {
        joint.node.is_some() && word(&joint.name) == joint.name && taken.insert(joint.name.clone(), 1).is_none()
    };
    let others: Vec<&mut WrittenJoint> = joints.iter_mut().filter(|joint| !keeps(joint)).collect();
    others.into_iter().for_each(|joint| joint.name = unique(word(&joint.name), &mut taken));
    joints
}

/// Most readers take one word for a name.
fn word(name: &str) -> String {
    let word = name.replace(|letter: char| letter.is_whitespace() || letter.is_control() || "{}".contains(letter), "_");
    if word.is_empty() { "joint".into() } else { word.replace("//", "__") }
}

/// Readers bind by name. `taken` counts the uses of each.
fn unique(mut word: String, taken: &mut HashMap<String, usize>) -> String {
    while let Some(uses) = taken.get_mut(&word) {
        *uses += 1;
        word = format!("{word}_{uses}");
    }
    taken.insert(word.clone(), 1);
    word
}

/// Sets the joints' offsets and frames. Returns a joint whose scale changes, if one does.
fn sample(
    joints: &mut [WrittenJoint],
    scene: &Scene,
    clip: &Clip,
    times: impl Iterator<Item = f64>,
    to_file: DAffine3,
) -> Option<usize> {
    let nodes: Vec<Option<NodeId>> = joints.iter().map(|joint| joint.node).collect();
    let placed = |pose: &Pose| -> Vec<Transform> {
        let world = pose.world(scene);
        let place = |node: NodeId| Transform::from_matrix(to_file * world[node.index()]);
        nodes.iter().map(|node| node.map_or(Transform::IDENTITY, place)).collect()
    };
    let mut pose = Pose::rest(scene);
    let (rest, mut scaled) = (placed(&pose), None);
    for (joint, at_rest) in joints.iter_mut().zip(&rest) {
        // three.js adds the root's offset to its position, and other readers replace it. Only none suits both.
        joint.offset = joint.parent.map_or(DVec3::ZERO, |parent| at_rest.translation - rest[parent].translation);
    }
    for time in times {
        pose.apply(clip, time);
        let now = placed(&pose);
        let turn = |joint: usize| now[joint].rotation * rest[joint].rotation.inverse();
        for (index, joint) in joints.iter_mut().enumerate() {
            let (origin, back) =
                joint.parent.map_or((DVec3::ZERO, DQuat::IDENTITY), |up| (now[up].translation, turn(up).inverse()));
            joint.frames.push((back * (now[index].translation - origin), (back * turn(index)).normalize()));
            if !now[index].scale.abs_diff_eq(rest[index].scale, 1e-3 * rest[index].scale.length()) {
                scaled.get_or_insert(index);
            }
        }
    }
    scaled
}

fn warn_of_losses(scene: &Scene, joints: &[WrittenJoint], scaled: Option<usize>, context: &WriteContext) {
    let has_properties = scene.nodes.iter().any(|node| !node.properties.is_empty());
    let contents = [
        ("meshes", !scene.meshes.is_empty()),
        ("materials", !scene.materials.is_empty()),
        ("cameras", !scene.cameras.is_empty()),
        ("lights", !scene.lights.is_empty()),
        ("custom properties", has_properties || scene.clips.iter().any(|clip| !clip.properties.is_empty())),
        ("nodes that are not bones", joints.iter().filter(|joint| joint.node.is_some()).count() < scene.nodes.len()),
    ];
    let dropped: Vec<&str> = contents.iter().filter(|(_, held)| *held).map(|&(what, _)| what).collect();
    if !dropped.is_empty() {
        let message = format!("BVH holds only a skeleton, so these are dropped: {}", dropped.join(", "));
        context.warn(Diagnostic::warning("skeleton-only", message));
    }
    if let [first, _, ..] = &scene.clips[..] {
        let message = format!("BVH holds one clip, so of {} only '{}' is written", scene.clips.len(), first.name);
        context.warn(Diagnostic::warning("dropped-clips", message).hint("choose another with `--clip NAME`"));
    }
    if let Some(joint) = scaled {
        let message =
            format!("the changing scale of '{}' is dropped, though joints keep their places", joints[joint].name);
        context.warn(Diagnostic::warning("dropped-scale", message));
    }
    let mut renamed = joints.iter().filter_map(|joint| Some((&scene[joint.node?].name, &joint.name)));
    if let Some((old, new)) = renamed.find(|(old, new)| old != new && !old.is_empty()) {
        let message = format!("each joint needs one word of its own for a name, so '{old}' becomes '{new}'");
        context.warn(Diagnostic::warning("renamed-joints", message));
    }
}

fn warn_of_units(joints: &[WrittenJoint], context: &WriteContext) {
    let (guess, _) = space::guess_unit(space::size(joints.iter().map(|joint| (joint.parent, joint.offset))));
    if guess != space::CENTIMETRE.0 {
        let message = format!("the file is in cm, but from its skeleton's size a reader would guess {guess}");
        context.warn(Diagnostic::warning("guessed-units", message).hint("read it with `-O bvh.units=cm`"));
    }
}

/// Fails only on a number too large for a reader to hold.
fn print(text: &mut String, joints: &[WrittenJoint], rate: f64) -> fmt::Result {
    let size = space::size(joints.iter().map(|joint| (joint.parent, joint.offset)));
    let slides =
        |joint: &WrittenJoint| joint.frames.iter().any(|(place, _)| !place.abs_diff_eq(joint.offset, 1e-6 * size));
    let mut columns = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    writeln!(text, "HIERARCHY")?;
    for (index, joint) in joints.iter().enumerate() {
        let next_parent = joints.get(index + 1).and_then(|next| next.parent);
        let (is_leaf, slides) = (next_parent != Some(index), joint.parent.is_none() || slides(joint));
        let is_end = joint.parent.is_some_and(|parent| joint.name.strip_suffix(END) == Some(&joints[parent].name))
            && is_leaf
            && !slides
            && joint.frames.iter().all(|(_, rotation)| rotation.xyz().length() < 1e-6);
        let tabs = indent(open.len());
        if is_end {
            print_end(text, &tabs, joint.offset)?;
        } else {
            let keyword = if joint.parent.is_none() { "ROOT" } else { "JOINT" };
            let positions = if slides { "6 Xposition Yposition Zposition" } else { "3" };
            writeln!(text, "{tabs}{keyword} {}\n{tabs}{{\n{tabs}\tOFFSET {}", joint.name, Three(joint.offset))?;
            writeln!(text, "{tabs}\tCHANNELS {positions} Zrotation Xrotation Yrotation")?;
            columns.push((joint, slides, DVec3::ZERO));
            open.push(index);
            if is_leaf {
                print_end(text, &indent(open.len()), DVec3::ZERO)?;
            }
        }
        while open.pop_if(|last| Some(*last) != next_parent).is_some() {
            writeln!(text, "{}}}", indent(open.len()))?;
        }
    }
    print_motion(text, &mut columns, rate)
}

fn indent(depth: usize) -> String {
    "\t".repeat(depth.min(32))
}

fn print_end(text: &mut String, tabs: &str, offset: DVec3) -> fmt::Result {
    writeln!(text, "{tabs}End Site\n{tabs}{{\n{tabs}\tOFFSET {}\n{tabs}}}", Three(offset))
}

/// Each of `columns` is a joint, whether it has position channels, and its latest angles.
fn print_motion(text: &mut String, columns: &mut [(&WrittenJoint, bool, DVec3)], rate: f64) -> fmt::Result {
    let frames = columns[0].0.frames.len();
    writeln!(text, "MOTION\nFrames: {frames}\nFrame Time: {:.8}", rate.recip())?;
    for frame in 0..frames {
        for (joint, slides, angles) in &mut *columns {
            let (place, rotation) = joint.frames[frame];
            *angles = angles_near(rotation, *angles);
            if *slides {
                write!(text, "{} ", Three(place))?;
            }
            write!(text, "{} ", Three(angles.map(f64::to_degrees)))?;
        }
        text.pop();
        text.push('\n');
    }
    Ok(())
}

/// Of all the Z, X and Y angles that make a rotation, those nearest the last, so that curves do not jump.
fn angles_near(rotation: DQuat, last: DVec3) -> DVec3 {
    let (z, x, y) = rotation.to_euler(EulerRot::ZXY);
    // At gimbal lock Z and Y turn about one axis, and only their total means anything.
    let is_locked = FRAC_PI_2 - x.abs() < 1e-5;
    let (z, y) = if is_locked { (z + (y - last.z) * x.signum(), last.z) } else { (z, y) };
    let [first, second] = [DVec3::new(z, x, y), DVec3::new(z + PI, PI - x, y + PI)]
        .map(|angles| angles + ((last - angles) / TAU).round() * TAU);
    if second.distance_squared(last) < first.distance_squared(last) { second } else { first }
}

/// Three numbers, to six places, with no exponent and no negative zero.
struct Three(DVec3);

impl fmt::Display for Three {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rounded = (self.0 * 1e6).round() / 1e6 + 0.0;
        if rounded.as_vec3().is_finite() {
            write!(f, "{} {} {}", rounded.x, rounded.y, rounded.z)
        } else {
            Err(fmt::Error)
        }
    }
}
