//! The settings with which Godot 4 imports a file as it is. Its defaults drop keys, and know of no loop.

mod config;

use std::path::Path;

use stride_host::{Diagnostic, Output, Result, text};
use stride_scene::{Clip, NodeId, Scene};

use self::config::{Config, quoted};
use crate::Engine;

/// The endings of the files that Godot imports as scenes. Settings that lack these lines are taken to be from an
/// older Godot, which named nodes otherwise and needed another program for FBX.
const IMPORTERS: [(&str, &str); 3] = [
    ("glb", "gltf/naming_version=2\n"),
    ("gltf", "gltf/naming_version=2\n"),
    ("fbx", "fbx/importer=0\nfbx/naming_version=2\n"),
];

/// What makes Godot take a file for a scene's settings. It fills in the rest.
const BLANK: &str = "[remap]\n\nimporter=\"scene\"\nimporter_version=1\n\n[params]\n\n";

/// What Godot turns to `_` in any name.
const RESERVED: [char; 6] = ['.', ':', '@', '/', '"', '%'];

/// The `.import` file of an output. One that is there already keeps all else, such as the UID that scenes use.
pub(super) fn settings(scene: &Scene, output: &Path, engine: &Engine) -> Result<Output> {
    let own = output.extension().unwrap_or_default();
    let Some((_, importer)) = IMPORTERS.iter().find(|(ending, _)| own.eq_ignore_ascii_case(ending)) else {
        let refusal = Diagnostic::error("`--godot` needs an output that Godot imports").in_file(output);
        return Err(refusal.hint("write a .glb, .gltf or .fbx file").into());
    };
    let path = output.with_added_extension("import");
    let old = old_text(&path, engine)?.unwrap_or_else(|| format!("{BLANK}{importer}"));
    let unreadable = || Diagnostic::error("these are not import settings as Godot writes them").in_file(&path);
    let text = merged(scene, &old).ok_or_else(|| unreadable().hint("mend the file, or delete it"))?;
    Ok(Output { path, bytes: text.into() })
}

/// It is read by a job of its own, as it is no input of the conversion.
fn old_text(path: &Path, engine: &Engine) -> Result<Option<String>> {
    let bytes = engine.host.files.resolve(path).is_ok().then(|| engine.job().read(path)).transpose()?;
    Ok(bytes.filter(|bytes| !bytes.is_empty()).map(|bytes| text::decode(&bytes).into()))
}

fn merged(scene: &Scene, old: &str) -> Option<String> {
    let mut config = Config::parse(old)?;
    config.set("animation/fps", &[], &sampling_rate(&scene.clips).to_string())?;
    // A take's length is stated, and a bone that one clip moves is put back by the others.
    config.set("animation/trimming", &[], "false")?;
    config.set("animation/remove_immutable_tracks", &[], "false")?;
    if moves_a_body(scene) {
        config.set("nodes/use_node_type_suffixes", &[], "false")?;
    }
    config.set("_subresources", &["nodes", "PATH:AnimationPlayer", "optimizer/enabled"].map(quoted), "false")?;
    for clip in scene.clips.iter().filter(|clip| clip.notes().looping) {
        const LINEAR: &str = "1";
        config.set(
            "_subresources",
            &["animations", &clip_name(&clip.name), "settings/loop_mode"].map(quoted),
            LINEAR,
        )?;
    }
    Some(config.to_string())
}

/// Godot samples every clip again at one rate. This is the least that meets all their keys, or else a dense one.
fn sampling_rate(clips: &[Clip]) -> f64 {
    /// In frames a second. A wheel at 300 km/h is keyed less densely.
    const DENSEST: f64 = 960.0;
    /// In frames a second: enough for keys at odd times, where no rate is exact.
    const DENSE: f64 = 240.0;
    /// A key within this share of a frame is on it.
    const ON_FRAME: f64 = 0.02;
    let base = clips.iter().map(Clip::frame_rate).reduce(f64::max).unwrap_or(30.0).max(1.0);
    let mut lists: Vec<&[f32]> = clips.iter().flat_map(|clip| &clip.tracks).map(|track| &*track.times).collect();
    lists.dedup_by_key(|times| times.as_ptr());
    let meets = |rate: &f64| {
        let mut frames = lists.iter().flat_map(|times| *times).map(|&time| f64::from(time) * rate);
        frames.all(|frame| (frame - frame.round()).abs() < ON_FRAME)
    };
    let multiples = (1..).map(|factor| base * f64::from(factor));
    multiples.take_while(|&rate| rate <= DENSEST).find(meets).unwrap_or(base * (DENSE / base).ceil())
}

/// Whether Godot would take the name of a node that moves, such as `front_wheel`, for an order to make it a body
/// of the physics engine. Other orders, such as a still floor's `-col`, are the user's to give.
fn moves_a_body(scene: &Scene) -> bool {
    let moved: Vec<NodeId> = scene.clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.node).collect();
    let is_order = |name: &str| {
        let name = name.to_lowercase().replace(RESERVED, "_").replace(['-', '$'], "_");
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || matches!(letter, '_' | ' '));
        ["_wheel", "_vehicle", "_rigid"].iter().any(|order| stem.ends_with(order))
    };
    scene.nodes.iter().zip(scene.below(&moved)).any(|(node, moves)| moves && is_order(&node.name))
}

/// A clip's name without what Godot allows in no animation's.
fn clip_name(name: &str) -> String {
    name.replace(RESERVED, "_").replace([',', '['], "_")
}

#[cfg(test)]
mod tests {
    use stride_scene::notes::ClipNotes;
    use stride_scene::{Interpolation, Node, Property, Track, Transform};

    use super::*;

    fn rolling(name: &str, times: &[f32]) -> Scene {
        let mut scene = Scene::default();
        let node = scene.add_node(Node::new(name, None, Transform::IDENTITY));
        let (property, interpolation, values) = (Property::Scale, Interpolation::Linear, vec![1.0; 3 * times.len()]);
        let tracks = vec![Track { node, property, interpolation, times: times.into(), values }];
        scene.clips.push(Clip { name: "roll,2".into(), duration: 1.0, rate: Some(24.0), tracks, ..Clip::default() });
        scene.clips[0].set_notes(&ClipNotes { looping: true, ..ClipNotes::default() });
        scene
    }

    #[test]
    fn the_rate_meets_keys_that_lie_between_frames() {
        for (times, rate) in [([0.0, 0.5], 24.0), ([1.0 / 72.0, 1.0], 72.0), ([0.001, 0.0025], 240.0)] {
            assert_eq!(sampling_rate(&rolling("hub", &times).clips), rate);
        }
    }

    #[test]
    fn only_a_moving_nodes_name_turns_orders_off() {
        for (name, is_order) in
            [("front_wheel", true), ("Front.Wheel.001", true), ("wheel", false), ("floor-col", false)]
        {
            assert_eq!(merged(&rolling(name, &[0.0]), BLANK).unwrap().contains("suffixes=false"), is_order, "{name}");
        }
    }

    #[test]
    fn the_users_own_settings_stay() {
        let old = r#"[remap]

uid="uid://abc"

[params]

animation/fps=30
_subresources={
"animations": {
"roll_2": {
"save_to_file/path": "res://a \"}\", b.res",
"settings/loop_mode": 0
}
},
"nodes": {
"PATH:hub": {
"primitive/size": Vector3(1, 2, 3)
}
}
}
gltf/naming_version=2
"#;
        let expected = old
            .replace("fps=30", "fps=24")
            .replace("mode\": 0", "mode\": 1")
            .replace("3)\n}", "3)\n},\n\"PATH:AnimationPlayer\": {\n\"optimizer/enabled\": false\n}")
            + "animation/trimming=false\nanimation/remove_immutable_tracks=false\n";
        let scene = rolling("hub", &[0.0]);
        assert_eq!(merged(&scene, old).unwrap(), expected);
        assert_eq!(merged(&scene, &expected).unwrap(), expected);
        assert_eq!(merged(&scene, &old.replace("3)", "3")), None);
    }
}
