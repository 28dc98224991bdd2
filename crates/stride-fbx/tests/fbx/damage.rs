//! Files that are empty, cut short, corrupted or too large.

use stride_host::{Limit, Options};
use stride_scene::{NodeId, Property};

use crate::ascii::{Ascii, ROOT, TRIANGLE};
use crate::scenes::{clip, puppet, track};
use crate::{PATH, host, read_with, write, write_with};

fn refusal(bytes: &[u8]) -> String {
    let error = read_with(&host(&[]), bytes).unwrap_err();
    assert_eq!(error.0[0].file.as_deref(), Some(PATH.as_ref()));
    error.0[0].message.clone()
}

#[test]
fn what_is_no_fbx_file_is_called_that() {
    assert_eq!(refusal(b""), "the file is empty");
    assert_eq!(refusal(b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"), "it is not an FBX file");
}

#[test]
fn a_binary_file_cut_anywhere_in_its_data_is_refused() {
    const FOOTER: usize = 200;
    let bytes = write(&puppet());
    for length in (1..bytes.len() - FOOTER).step_by(23) {
        let message = refusal(&bytes[..length]);
        assert!(message.contains("cut short"), "{length}: {message}");
    }
}

#[test]
fn an_ascii_file_cut_within_a_block_or_before_its_connections_is_refused() {
    let mut file = Ascii::new();
    let node = file.model("node", ROOT, &[]);
    file.polygon(node, &TRIANGLE, "");
    let text = file.text();
    for length in 30..text.trim_end().len() {
        let message = refusal(&text.as_bytes()[..length]);
        assert!(message.contains("cut short"), "{length}: {message}");
    }
}

#[test]
fn a_cycle_of_nodes_is_refused() {
    let mut file = Ascii::new();
    let first = file.model("first", 2, &[]);
    file.model("second", first, &[]);
    assert!(refusal(file.text().as_bytes()).contains("cycl"));
}

#[test]
fn a_vertex_that_is_not_a_number_is_mended_with_a_warning() {
    let mut file = Ascii::new();
    let node = file.model("node", ROOT, &[]);
    file.polygon(node, &[[f64::NAN; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], "");
    let (scene, warnings) = read_with(&host(&[]), file.text().as_bytes()).unwrap();
    assert_eq!((scene.meshes[0].primitives[0].positions[0], &*warnings[0]), ([0.0; 3], "damaged-data"));
}

#[test]
fn the_limit_on_decoded_size_is_kept_to() {
    let mut host = host(&[]);
    host.limits.set(Limit::DecodedSize, 10_000);
    let error = read_with(&host, &write(&puppet())).unwrap_err().to_string();
    assert!(error.contains("--limit decoded-size"), "{error}");
}

#[test]
fn a_crowd_whose_copies_of_a_mesh_would_be_too_large_is_refused() {
    let (mut scene, mut host, options) = (puppet(), host(&[]), Options::default());
    scene.nodes.extend(vec![scene.nodes[2].clone(); 1000]);
    host.limits.set(Limit::DecodedSize, 100_000);
    let error = host.job(&options).encode(&scene, PATH.as_ref()).unwrap_err().to_string();
    assert!(error.contains("--limit decoded-size"), "{error}");
}

#[test]
fn corrupted_files_give_an_error_or_a_scene_that_can_be_written() {
    let (sound, host) = (write(&puppet()), host(&[]));
    let mut seed = 1_u64;
    let mut random = move || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) as usize
    };
    let mut refused = 0;
    for _ in 0..1500 {
        let (mut bytes, start) = (sound.clone(), random() % (sound.len() - 4));
        // Lengths and counts near the largest do the most harm.
        let noise = [[0xff, 0xff, 0xff, 0x7f], [0xff; 4], [0; 4], (random() as u32).to_le_bytes()][random() % 4];
        let length = 1 + random() % 4;
        bytes[start..start + length].copy_from_slice(&noise[4 - length..]);
        match read_with(&host, &bytes) {
            Ok((scene, _)) if scene.clips.iter().all(|clip| clip.duration < 100.0) => drop(write_with(&scene, &[])),
            Ok(_) => {}
            Err(_) => refused += 1,
        }
    }
    assert!((100..1400).contains(&refused), "{refused}");
}

#[test]
#[cfg(target_os = "linux")]
fn corrupted_files_need_less_than_a_gigabyte() {
    let capped = "ulimit -d 1048576 && exec \"$0\" corrupted_files_give";
    let mut command = std::process::Command::new("sh");
    let output = command
        .args(["-c", capped])
        .arg(std::env::current_exe().unwrap())
        .env("RAYON_NUM_THREADS", "2")
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
}

#[test]
fn a_key_that_overflows_in_centimetres_is_refused() {
    let mut scene = puppet();
    let far = track(NodeId::new(0), Property::Translation, &[0.0], &[1e37, 0.0, 0.0]);
    scene.clips = vec![clip("far", 0.0, vec![far])];
    let error = host(&[]).job(&Options::default()).encode(&scene, PATH.as_ref()).unwrap_err();
    assert_eq!(error.0[0].message, "in 'far', a key of 'hip' is too large for FBX");
}

#[test]
fn a_material_may_ask_for_any_set_of_uvs() {
    let mut scene = puppet();
    scene.materials[0].textures_mut().for_each(|slot| slot.uv_set = usize::MAX);
    let (back, _) = read_with(&host(&[]), &write(&scene)).unwrap();
    assert_eq!(back.materials[0].textures().next().unwrap().uv_set, usize::MAX);
}
