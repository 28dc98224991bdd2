//! BVH in and out, against poses worked out by hand.

use std::path::Path;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use stride_bvh::Bvh;
use stride_host::{Host, Memory, Options, Result};
use stride_scene::{Clip, Interpolation, Node, NodeId, Pose, Property, Scene, Track, Transform};

/// A figure 170 units tall.
const FIGURE: &str = "HIERARCHY
ROOT Hips
{
  OFFSET 1 2 3
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Upper Body
  {
    OFFSET 0 70 0
    CHANNELS 3 Xrotation Yrotation Zrotation
    End Site
    {
      OFFSET 0 100 0
    }
  }
}
MOTION
Frames: 2
Frame Time: .0333333
0 90 0 0 0 0 0 0 0
10 90 0.5 90 90 0 90 0 90
";

/// Runs some work with options, and gives the names of its warnings too.
fn job<T>(options: &[(&str, &str)], work: impl FnOnce(&stride_host::Job) -> Result<T>) -> Result<(T, Vec<String>)> {
    let host = Host::new(Arc::new(Memory::default()), vec![Arc::new(Bvh::default())]);
    let formats = options.iter().map(|&(name, value)| (format!("bvh.{name}"), value.into())).collect();
    let options = Options { formats, ..Options::default() };
    let job = host.job(&options);
    Ok((work(&job)?, job.take_warnings().into_iter().filter_map(|warning| warning.code).collect()))
}

fn read(text: impl AsRef<[u8]>, options: &[(&str, &str)]) -> Result<(Scene, Vec<String>)> {
    job(options, |job| job.decode(Path::new("walk.bvh"), text.as_ref()))
}

fn write(scene: &Scene, options: &[(&str, &str)]) -> (String, Vec<String>) {
    job(options, |job| Ok(String::from_utf8(job.encode(scene, Path::new("walk.bvh"))?.remove(0).bytes).unwrap()))
        .unwrap()
}

fn place(scene: &Scene, name: &str, time: f64) -> DVec3 {
    Pose::at(scene, &scene.clips[0], time).world_of(scene, scene.find_node(name).unwrap()).translation
}

#[track_caller]
fn assert_near(found: DVec3, wanted: impl Into<DVec3>) {
    let wanted = wanted.into();
    assert!(found.abs_diff_eq(wanted, 1e-5), "{found} is not {wanted}");
}

#[test]
fn channels_apply_in_their_own_order_and_a_position_replaces_the_offset() {
    let (scene, warnings) = read(FIGURE, &[]).unwrap();
    assert_eq!((warnings.len(), scene.clips[0].rate, &*scene.clips[0].name), (0, Some(30.0), "walk"));
    assert_near(place(&scene, "Upper Body_end", 0.0), [0.0, 2.6, 0.0]);
    // The hips take +Y to +Z, and +X to +Y. The body takes +Y to -X.
    assert_near(place(&scene, "Upper Body", 1.0), [0.1, 0.9, 0.705]);
    assert_near(place(&scene, "Upper Body_end", 1.0), [0.1, -0.1, 0.705]);
}

#[test]
fn the_unit_is_guessed_from_the_size_and_named_unless_it_is_plain() {
    for (leg, body, metres, warns) in [("0.7", "1", 1.0, 0), ("700", "1000", 0.001, 1), ("27", "40", 0.0254, 1)] {
        let text = FIGURE.replace("0 70 0", &format!("0 {leg} 0")).replace("0 100 0", &format!("0 {body} 0"));
        let (scene, warnings) = read(text, &[]).unwrap();
        assert_near(scene.nodes[0].rest.translation, DVec3::new(1.0, 2.0, 3.0) * metres);
        assert_eq!(warnings, vec!["guessed-units"; warns]);
    }
}

#[test]
fn the_unit_and_the_up_axis_can_be_stated() {
    let (scene, _) = read(FIGURE, &[("units", "0.5"), ("up", "z")]).unwrap();
    assert_near(place(&scene, "Upper Body_end", 1.0), [5.0, 35.25, 5.0]);
    assert_eq!(read(FIGURE, &[("units", "cn")]).unwrap_err().0[0].message, "'cn' is not a unit for bvh.units");
}

#[test]
fn a_rounded_frame_time_gives_the_rate_that_was_meant() {
    for (time, rate) in [
        (".0083333", 120.0),
        ("0.041667", 24.0),
        ("0.033", 30.0),
        ("0.033367", 30.0 / 1.001),
        ("0.4", 2.5),
        ("0.017", 60.0),
        ("0.016000", 62.5),
        ("0.016", 60.0),
        ("0.042", 24.0),
        ("0.008", 120.0),
        ("0.008000", 125.0),
        ("0.0111", 90.0),
        ("0.04", 25.0),
    ] {
        assert_eq!(read(FIGURE.replace(".0333333", time), &[]).unwrap().0.clips[0].rate, Some(rate), "{time}");
    }
}

#[test]
fn files_as_people_save_them_give_the_same_scene() {
    let wide: Vec<u8> = format!("\u{feff}{FIGURE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        FIGURE.replace('\n', "\r\n"),
        FIGURE.replace('\n', "\r"),
        FIGURE.replace('\n', " \t\n\n"),
        FIGURE.replace('.', ","),
        FIGURE.replace("Hips\n{", "Hips {").replace("CHANNELS", "channels").replace("Frames: ", "Frames:"),
        FIGURE.replace("0.5 ", "+5E-1\n"),
        FIGURE.replace('\n', " // a {note}\n"),
        FIGURE.replace('\n', "\t# a note\n"),
        FIGURE.replace('\n', "//a note\n"),
        format!("# made by hand\n{}\0\x1a", FIGURE.trim_end()),
    ];
    for text in texts.map(String::into_bytes).into_iter().chain([wide]) {
        assert_eq!(read(&text, &[]), read(FIGURE, &[]), "{}", String::from_utf8_lossy(&text));
    }
}

#[test]
fn faults_are_named_with_their_place() {
    let cases = [
        (FIGURE.replace("0 70 0", "0 nan 0"), "expected a finite number", Some((8, 14))),
        (FIGURE.replace("3 Xrotation", "3 Wrotation"), "expected a channel, such as Xrotation", Some((9, 16))),
        (
            FIGURE.replace("0 90 0 0 0 ", "0 90 0 0 "),
            "expected a frame with one number for each channel",
            Some((19, 1)),
        ),
        (FIGURE.replace("}\nMOTION", "MOTION"), "expected JOINT, End Site or '}'", Some((15, 1))),
        (FIGURE.replace(".0333333", "0"), "expected a frame time above 0", Some((18, 13))),
        (FIGURE[..FIGURE.len() - 6].into(), "the file is cut short: it ends where a finite number should be", None),
        (
            FIGURE.replace("Frames: 2", "Frames: 999999999"),
            "999999999 frames in a clip is over the limit of 1000000",
            None,
        ),
    ];
    for (text, message, position) in cases {
        let error = read(text, &[]).unwrap_err().0.remove(0);
        assert_eq!((&*error.message, error.position()), (message, position));
    }
}

#[test]
fn a_wrong_count_of_frames_is_a_warning() {
    let (scene, warnings) = read(FIGURE.replace("Frames: 2", "Frames: 3"), &[]).unwrap();
    assert_eq!((scene, warnings), (read(FIGURE, &[]).unwrap().0, vec!["frame-count".into()]));
}

#[test]
fn a_very_deep_skeleton_is_read_and_written() {
    let (open, close) = ("JOINT a\n{ OFFSET 0 1 0\n".repeat(30_000), "}".repeat(30_000));
    let (scene, _) = read(format!("HIERARCHY\n{open}{close} MOTION Frames: 0 Frame Time: 0"), &[]).unwrap();
    assert_eq!(read(write(&scene, &[]).0, &[]).unwrap().0.nodes.len(), 30_000);
}

/// Two trees of bones, with turned and scaled rests, one of which spins twice through gimbal lock.
fn acrobat() -> Scene {
    let mut scene = Scene::default();
    let rest = Transform { translation: DVec3::Y, rotation: DQuat::from_rotation_z(0.7), scale: DVec3::splat(0.5) };
    let holder = scene.add_node(Node::new("armature", None, rest));
    let mut bone = |name: &str, parent| scene.add_node(Node { bone: true, ..Node::new(name, parent, rest) });
    let hips = bone("hips", Some(holder));
    let knee = bone("knee", Some(hips));
    bone("foot", Some(knee));
    bone("prop", None);
    let times: Arc<[f32]> = (0..=48).map(|frame| frame as f32 / 24.0).collect();
    let track = |node: NodeId, property, values| Track {
        node,
        property,
        interpolation: Interpolation::Linear,
        times: Arc::clone(&times),
        values,
    };
    let turn = |time: f32| {
        DQuat::from_axis_angle(DQuat::from_rotation_z(-0.7) * DVec3::X, f64::from(time) * std::f64::consts::TAU)
    };
    let spin = times.iter().flat_map(|&time| (turn(time) * rest.rotation).as_quat().to_array()).collect();
    let slide = times.iter().flat_map(|&time| [time, 1.0, 0.0]).collect();
    let tracks = vec![track(hips, Property::Rotation, spin), track(knee, Property::Translation, slide)];
    scene.clips.push(Clip { duration: 2.0, tracks, ..Clip::default() });
    scene
}

#[test]
fn every_joint_keeps_its_place_through_a_round_trip() {
    let scene = acrobat();
    for options in [[("units", "cm"), ("up", "y")], [("units", "in"), ("up", "z")]] {
        let (text, warnings) = write(&scene, &options);
        let (again, _) = read(text, &options).unwrap();
        assert_eq!((again.clips[0].rate, again.clips[0].duration), (Some(24.0), 2.0));
        assert_eq!(warnings, ["skeleton-only"]);
        for (name, frame) in
            ["hips", "knee", "foot", "prop"].into_iter().flat_map(|name| (0..=48).map(move |at| (name, at)))
        {
            assert_near(place(&again, name, f64::from(frame) / 24.0), place(&scene, name, f64::from(frame) / 24.0));
        }
    }
}

#[test]
fn angles_do_not_jump_between_frames() {
    let (text, _) = write(&acrobat(), &[("units", "cm")]);
    let numbers = |line: &str| line.split(' ').map(|number| number.parse().unwrap()).collect::<Vec<f64>>();
    let frames: Vec<Vec<f64>> = text.lines().rev().take(49).map(numbers).collect();
    let steps = frames.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]).map(|(a, b)| (a - b).abs()));
    assert!((steps.fold(0.0, f64::max) - 15.0).abs() < 0.01, "{text}");
}

#[test]
fn a_file_that_is_read_is_written_with_its_end_sites() {
    let (text, warnings) = write(&read(FIGURE.replace("Upper Body", "Body"), &[]).unwrap().0, &[]);
    assert!(text.contains("\t\tEnd Site\n\t\t{\n\t\t\tOFFSET 0 100 0\n") && warnings.is_empty(), "{text}");
}

#[test]
fn what_cannot_be_written_is_named() {
    let mut scene = acrobat();
    scene.nodes[2].name = "left knee".into();
    scene.clips[0].tracks[1].property = Property::Scale;
    scene.clips.push(Clip::default());
    let expected = ["skeleton-only", "dropped-clips", "dropped-scale", "renamed-joints"];
    assert_eq!(write(&scene, &[("units", "m")]).1, expected);
}

#[test]
fn a_number_sign_may_be_part_of_a_name() {
    for name in ["Bone #2", "Bone#a", "#a"] {
        assert_eq!(read(FIGURE.replace("Hips", name), &[]).unwrap().0.nodes[0].name, name);
    }
}

#[test]
fn a_guessed_encoding_is_a_warning_only_if_a_name_depends_on_it() {
    let (before, after) = FIGURE.split_once("Hips").unwrap();
    let with = |name: &[u8]| read([before.as_bytes(), name, after.as_bytes()].concat(), &[]).unwrap();
    let (scene, warnings) = with(b"H\xfcfte");
    assert_eq!((&*scene.nodes[0].name, warnings), ("Hüfte", vec!["guessed-encoding".into()]));
    assert_eq!(with(b"Hips // H\xfcfte"), read(FIGURE, &[]).unwrap());
}

#[test]
fn the_roots_place_is_all_in_its_channels() {
    let (text, _) = write(&read(FIGURE, &[]).unwrap().0, &[]);
    assert!(text.starts_with("HIERARCHY\nROOT Hips\n{\n\tOFFSET 0 0 0\n"), "{text}");
    assert_near(place(&read(text, &[]).unwrap().0, "Hips", 1.0), [0.1, 0.9, 0.005]);
}

#[test]
fn a_name_that_is_made_up_yields_to_a_joints_own() {
    let mut scene = acrobat();
    for (node, name) in [(1, "left knee"), (2, "left_knee"), (4, "root")] {
        scene.nodes[node].name = name.into();
    }
    let (again, _) = read(write(&scene, &[]).0, &[]).unwrap();
    let names: Vec<&str> = again.nodes.iter().map(|node| &*node.name).collect();
    assert_eq!(names, ["root_2", "left_knee_2", "left_knee", "foot", "root"]);
}

/// A body with a chain from the hips for each offset, held still by the root's six numbers.
fn body(chains: &[&str], frame: &str) -> String {
    let chain = |offset| format!("JOINT chain {{ OFFSET 0 0 0 End Site {{ OFFSET {offset} }} }}\n");
    let channels = "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation";
    let chains: String = chains.iter().map(chain).collect();
    format!("HIERARCHY ROOT hips {{ OFFSET 0 0 0 {channels}\n{chains}}} MOTION Frames: 1 Frame Time: 0.1\n{frame}\n")
}

#[test]
fn only_a_person_who_stands_along_z_is_stood_up() {
    let (along_z, along_y) = (["0 0 80", "10 0 -90", "-10 0 -90"], ["0 80 0", "10 -90 0", "-10 -90 0"]);
    let beast = ["0 10 110", "0 0 -60", "10 -50 -10", "-10 -50 -10"];
    let cases = [
        (body(&along_z, "0 0 0 0 0 0"), true, DVec3::Y),
        (body(&along_y, "0 200 90 0 90 0"), true, DVec3::Y),
        (body(&along_y, "0 10 90 0 90 0"), false, DVec3::Z),
        (body(&along_z, "0 90 0 0 -90 0"), false, DVec3::Y),
        (body(&beast, "0 50 60 0 0 0"), false, DVec3::Z),
    ];
    for (text, is_turned, to_head) in cases {
        let (scene, warnings) = read(&text, &[("units", "cm")]).unwrap();
        assert_eq!(warnings, vec!["guessed-up"; is_turned.into()], "{text}");
        assert!(
            (place(&scene, "chain_end", 0.0) - place(&scene, "hips", 0.0)).normalize().dot(to_head) > 0.9,
            "{text}"
        );
        assert!(read(&text, &[("units", "cm"), ("up", "y")]).unwrap().1.is_empty());
    }
}

#[test]
fn positions_that_would_collapse_a_skeleton_are_added_to_its_offsets() {
    let chain = |frame: &str| {
        let joint = |name: &str| format!("JOINT {name} {{ OFFSET 0 50 0 CHANNELS 3 Xposition Yposition Zposition ");
        let joints = ["a", "b", "c"].map(joint).concat();
        format!(
            "HIERARCHY ROOT top {{ OFFSET 0 20 0 CHANNELS 1 Yposition {joints} End Site {{ OFFSET 0 0 0 }} }} }} }} }}
             MOTION\nFrames: 1\nFrame Time: 0.04\n{frame}\n"
        )
    };
    let (relative, absolute) = (chain("10 1 0 0 0 0 0 0 2 0"), chain("10 1 50 0 0 50 0 0 52 0"));
    for (text, options, height, warnings) in [
        (&relative, &[][..], 1.62, &["guessed-positions"][..]),
        (&relative, &[("positions", "add")], 1.62, &[]),
        (&relative, &[("positions", "replace")], 0.12, &[]),
        (&absolute, &[], 1.62, &[]),
    ] {
        let (scene, warned) = read(text, options).unwrap();
        assert_near(place(&scene, "c", 0.0), [0.01, height, 0.0]);
        assert_eq!(warned, warnings);
    }
}
