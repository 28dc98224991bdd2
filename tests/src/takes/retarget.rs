//! `stride retarget`, and a `clip` of another skeleton.

use glam::DVec3;
use stride_scene::Scene;

use super::{OGRE, STROLL, apart, folder, footing, load, made, save, track};
use crate::harness::{Studio, bake, example, without_notes};

const CLOG: DVec3 = DVec3::new(0.17, 0.08, 0.28);

/// The mean angle between the directions from one joint to another in two scenes, in degrees.
fn degrees(ours: (&Scene, [&str; 2]), theirs: (&Scene, [&str; 2])) -> f64 {
    let [ours, theirs] = [ours, theirs].map(|(scene, [from, to])| {
        track(scene, from).into_iter().zip(track(scene, to)).map(|(from, to)| to - from).collect::<Vec<_>>()
    });
    ours.iter().zip(&theirs).map(|(a, b)| a.angle_between(*b).to_degrees()).sum::<f64>() / ours.len() as f64
}

fn names(scene: &Scene) -> Vec<&str> {
    scene.clips.iter().map(|clip| &*clip.name).collect()
}

#[test]
fn another_body_walks_the_same_way_on_its_own_soles_and_is_unchanged() {
    let folder = folder();
    let (ogre, before) = (made(&folder, "retarget stroll.glb --onto ogre.glb --strict"), load(&folder, "ogre.glb"));
    assert!(ogre.nodes == before.nodes && ogre.meshes == before.meshes && ogre.skins == before.skins);
    let (slide, height) = footing(&ogre, "clog", CLOG);
    assert!(slide < 0.002 && height < 0.002, "{slide} m of slide, {height} m off the ground");
    assert!(degrees((&ogre, ["ham_l", "calf_l"]), (&STROLL.0, ["thigh_l", "shin_l"])) < 10.0);

    // Its legs are 0.56 m long, and the biped's 0.82 m.
    let [ours, theirs] = [track(&ogre, "seat"), track(&STROLL.0, "hips")].map(|it| it[it.len() - 1] - it[0]);
    assert!((ours - theirs * 0.56 / 0.82).with_y(0.0).length() < 0.05, "{ours} for {theirs}");
}

#[test]
fn limbs_point_as_the_sources_do_from_any_rest_pose_and_arms_then_leave_a_stout_body() {
    let folder = folder();
    let bare = made(&folder, "retarget stroll.glb --onto ogre.glb --no-plant");
    for (ours, theirs) in
        [(["biceps_r", "cubit_r"], ["arm_r_1", "arm_r_2"]), (["calf_l", "heel_l"], ["shin_l", "foot_l"])]
    {
        assert!(degrees((&bare, ours), (&STROLL.0, theirs)) < 0.01, "{ours:?}");
    }
    let fat = OGRE.replace("sphere(0.29m)", "sphere(0.45m)");
    save(&folder, "fat.glb", &without_notes(bake(&fat)));
    let room = |scene: &Scene| {
        let (elbows, bellies) = (track(scene, "cubit_l"), track(scene, "belly"));
        elbows.iter().zip(bellies).map(|(elbow, belly)| elbow.distance(belly)).fold(f64::MAX, f64::min)
    };
    let mended = made(&folder, "retarget stroll.glb --onto fat.glb");
    assert!(room(&bare) < 0.42 && room(&mended) > 0.45, "{} and {}", room(&bare), room(&mended));
}

#[test]
fn hands_that_meet_still_do_between_broader_shoulders() {
    let clap = "use \"biped.stride\"\nscene { duration: 1s }\nactor a { rig: biped
        animate arm_l_1 { turn: linear(0s -> (0, 0, 0)deg, 0.5s -> (-80, -20, 0)deg) }
        animate arm_r_1 { turn: linear(0s -> (0, 0, 0)deg, 0.5s -> (-80, 20, 0)deg) } }";
    let (folder, clap) = (folder(), without_notes(Studio::with_examples().bake(clap)));
    save(&folder, "clap.glb", &clap);
    let gap = |scene: &Scene, [left, right]: [&str; 2]| track(scene, left)[30].distance(track(scene, right)[30]);
    let [bare, met] =
        ["--no-plant", ""].map(|flag| made(&folder, &format!("retarget clap.glb --onto ogre.glb {flag}")));
    let gaps =
        [gap(&clap, ["arm_l_tip", "arm_r_tip"]), gap(&bare, ["fist_l", "fist_r"]), gap(&met, ["fist_l", "fist_r"])];
    assert!(gaps[0] < 0.14 && gaps[1] > 0.25 && gaps[2] < 0.2, "{gaps:?}");
}

#[test]
fn stairs_are_still_climbed() {
    let (folder, studio) = (folder(), Studio::with_examples());
    let climb = studio.load("biped_stairs.stride");
    save(&folder, "climb.glb", &climb);
    let ogre = made(&folder, "retarget climb.glb --onto ogre.glb");
    let rise = |places: Vec<DVec3>| places.iter().map(|place| place.y - places[0].y).fold(0.0, f64::max);
    let (ours, theirs) = (rise(track(&ogre, "seat")), rise(track(&climb, "hips")));
    assert!(theirs > 0.5 && (ours / theirs - 0.56 / 0.82).abs() < 0.08, "{ours} m for {theirs} m");
}

#[test]
fn a_cycle_in_place_stays_in_place_and_closed() {
    let ogre = made(&folder(), "retarget character.glb --clip Walk --onto ogre.glb");
    assert!(track(&ogre, "seat").iter().all(|place| place.with_y(0.0).length() < 0.05));
    for joint in ["seat", "heel_l", "heel_r", "fist_l"] {
        let places = track(&ogre, joint);
        assert!(places[0].distance(places[places.len() - 1]) < 1e-4, "{joint}");
    }
}

#[test]
fn a_folder_of_downloads_is_merged_exactly_and_named_by_its_files() {
    let folder = folder();
    let whole = load(&folder, "character.glb");
    for (clip, file) in whole.clips.iter().zip(["Walking", "Running", "Breathing"]) {
        let mut download = Scene { clips: vec![clip.clone()], ..whole.clone() };
        download.clips[0].name = "mixamo.com".into();
        download.nodes.iter_mut().for_each(|node| node.name.insert_str(0, "mixamorig:"));
        save(&folder, &format!("downloads/{file}.glb"), &download);
    }
    let merged = made(&folder, "retarget downloads --onto character.glb --strict");
    assert_eq!(names(&merged), ["Breathing", "Running", "Walking"]);
    let of_bones: Vec<_> = whole.clips[0].tracks.iter().filter(|track| whole[track.node].bone).collect();
    assert!(of_bones.len() > 5 && of_bones.iter().all(|track| merged.clips[2].tracks.contains(track)));

    for _ in 0..2 {
        folder.stride("retarget downloads --onto character.glb -o downloads/all.glb").exits(0);
    }
    assert_eq!(load(&folder, "downloads/all.glb").clips.len(), 3);

    let kept = made(&folder, "retarget downloads character.glb --onto character.glb --keep-clips --clip Idle");
    assert_eq!(names(&kept), ["Walk", "Run", "Idle", "character"]);
}

#[test]
fn each_file_gives_one_in_a_folder_and_the_same_on_any_number_of_threads() {
    let folder = folder();
    for (threads, output) in [(1, "one"), (4, "four")] {
        folder.stride(&format!("retarget stroll.glb character.glb --onto ogre.glb -o {output}/ -j {threads}")).exits(0);
    }
    assert_eq!(folder.list("one"), ["character.glb", "stroll.glb"]);
    assert!(folder.read("one/character.glb") == folder.read("four/character.glb"));
}

#[test]
fn the_map_that_is_shown_gives_the_same_file_however_it_is_saved() {
    let folder = folder();
    let map = folder.stride("retarget stroll.glb --onto ogre.glb --show-map -o plain.glb").exits(0).stdout;
    assert!(
        ["hips = seat", "head = skull", "arm_l_2 = cubit_l", "foot_r = heel_r"].iter().all(|it| map.contains(it)),
        "{map}"
    );
    let as_notepad: Vec<u8> =
        format!("\u{feff}{}", map.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    folder.write("bones.map", as_notepad);
    made(&folder, "retarget stroll.glb --onto ogre.glb --map bones.map");
    assert!(folder.read("out.glb") == folder.read("plain.glb"));
}

#[test]
fn a_map_drops_and_changes_pairs_and_its_faults_are_pointed_at() {
    let folder = folder();
    let map =
        folder.stride("retarget stroll.glb --onto ogre.glb --show-map --map head= --map nose=skull").exits(0).stdout;
    assert!(map.contains("nose = skull") && !map.contains("\nhead ="), "{map}");
    folder.write("bones.map", "# mine\nhips = seat\nhead = skul\n");
    let run = folder.stride("retarget stroll.glb --onto ogre.glb --map bones.map -o out.glb");
    run.exits(2).says("'ogre.glb' has no bone 'skul'").says("did you mean 'skull'").says("bones.map:3");
}

#[test]
fn bodies_with_other_numbers_of_legs_are_refused() {
    let folder = folder();
    save(&folder, "dog.glb", &without_notes(bake(&example("dog"))));
    let run = folder.stride("retarget dog.glb --onto ogre.glb -o out.glb").exits(2);
    run.says("the clip's body has 4 legs, and the rig has 2").says("have no partners").says("--map FROM=TO");
    assert!(!folder.path("out.glb").exists());
}

#[test]
fn a_clip_block_takes_another_skeletons_clip_as_the_command_does() {
    let (folder, studio) = (folder(), Studio::new());
    ["ogre.glb", "stroll.glb"].iter().for_each(|name| studio.write(name, folder.read(name)));
    let text = r#"rig r { from: "ogre.glb", clip stroll { from: "stroll.glb", map: ["nose" -> ""] } }
        actor a { rig: r, play { clip: stroll, fade: 0s } }"#;
    let (played, command) = (studio.bake(text), made(&folder, "retarget stroll.glb --onto ogre.glb"));
    let [played, command] = [&played, &command].map(|scene| {
        track(scene, "fist_l")
            .into_iter()
            .zip(track(scene, "seat"))
            .map(|(a, b)| DVec3::X * a.distance(b))
            .collect::<Vec<_>>()
    });
    assert!(apart(&played[..60], &command[..60]) < 0.01);
}

#[test]
fn a_clip_block_goes_by_the_parts_that_its_rig_names() {
    let (folder, studio) = (folder(), Studio::new());
    ["ogre.glb", "stroll.glb"].iter().for_each(|name| studio.write(name, folder.read(name)));
    let turns = |parts: &str| {
        let rig = format!("rig r {{ from: \"ogre.glb\", {parts} clip stroll {{ from: \"stroll.glb\" }} }}");
        let scene = studio.bake(&format!("{rig}\nactor a {{ rig: r, play {{ clip: stroll }} }}"));
        let shoulder = scene.find_node("biceps_l").unwrap();
        scene.clips[0].tracks.iter().any(|track| track.node == shoulder)
    };
    assert!(turns(""));
    assert!(!turns("mirror { arm arm { shoulder: cubit, hand: fist } },"));
}
