//! `stride bake`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use super::{HOOP, folder, seconds};
use crate::harness::{Folder, example, examples};

#[test]
fn the_output_goes_beside_the_input_unless_it_is_named() {
    let folder = folder();
    folder.stride("bake hoop.stride").exits(0).says("wrote hoop.glb");
    folder.stride("bake hoop.stride -o deep/down/HOOP.FBX").exits(0);
    assert!(folder.read("hoop.glb").starts_with(b"glTF"));
    assert!(folder.read("deep/down/HOOP.FBX").starts_with(b"Kaydara FBX Binary"));
    assert_eq!(seconds(&folder, "hoop.glb"), 3.0);
}

#[test]
fn set_overrides_a_let_and_a_slip_is_an_error() {
    let folder = folder();
    folder.stride("bake hoop.stride --set pace=3m/s").exits(0);
    assert_eq!(seconds(&folder, "hoop.glb"), 2.0);
    folder.stride("bake hoop.stride --set pase=3m/s").exits(2).says("pace");
}

#[test]
fn a_limit_refuses_until_it_is_raised() {
    let folder = folder();
    folder.stride("bake hoop.stride --limit frames=10").exits(2).says("--limit frames=");
    folder.stride("bake hoop.stride --limit frame=10").exits(2).says("did you mean 'frames'");
    folder.stride("bake hoop.stride --limit frames=100").exits(0);
}

#[test]
fn the_bytes_are_the_same_on_one_thread_or_many() {
    let folder = folder();
    folder.write(
        "in/crowd.stride",
        format!("{HOOP}for i in 0..9 {{ actor \"h{{i}}\" {{ rig: hoop, speed: (i + 1) * 1m/s }} }}"),
    );
    for name in examples() {
        folder.write(&format!("in/{name}.stride"), example(&name));
    }
    for ending in ["glb", "fbx"] {
        for threads in [1, 5] {
            folder.stride(&format!("bake in -o {threads} --to {ending} -j {threads}")).exits(0);
        }
    }
    assert_eq!(folder.list("1").len(), 2 * folder.list("in").len());
    for name in folder.list("1") {
        assert!(folder.read(&format!("1/{name}")) == folder.read(&format!("5/{name}")), "{name} differs");
    }
}

/// [`HOOP`] with its speed in `parts/my pace.stride`.
fn in_two_files() -> Folder {
    let folder = folder();
    folder.write("hoop.stride", HOOP.replace("let pace = 2m/s", "use \"parts/my pace.stride\""));
    folder.write("parts/my pace.stride", "let pace = 2m/s");
    folder
}

#[test]
fn the_depfile_names_all_that_was_used() {
    let folder = in_two_files();
    folder.stride("bake hoop.stride -o out/hoop.glb --depfile out/hoop.d").exits(0);
    let rules = "out/hoop.glb: hoop.stride parts/my\\ pace.stride\nhoop.stride:\nparts/my\\ pace.stride:\n";
    assert_eq!(folder.text("out/hoop.d"), rules);
    folder.stride("bake hoop.stride --depfile hoop.stride").exits(2).says("an input would be overwritten");
}

/// A running `--watch`, with its reports.
struct Watch(Child, Receiver<Value>);

impl Watch {
    fn new(folder: &Folder) -> Self {
        let mut command = folder.command(Folder::STRIDE);
        command.args(["bake", "hoop.stride", "--watch", "--json"]).stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut child, (sender, reports)) = (command.spawn().unwrap(), mpsc::channel());
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        std::thread::spawn(move || lines.map(|line| line.parse().unwrap()).try_for_each(|report| sender.send(report)));
        Self(child, reports)
    }

    /// Waits for a round that ends this way. A file that is half saved may cause another first.
    #[track_caller]
    fn until(&self, outcome: &str) {
        while self.1.recv_timeout(Duration::from_secs(60)).unwrap()["outcome"] != json!(outcome) {}
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn watch_follows_a_used_file_through_its_loss_and_return() {
    let folder = in_two_files();
    let watch = Watch::new(&folder);
    watch.until("done");

    std::fs::remove_dir_all(folder.path("parts")).unwrap();
    watch.until("error");
    assert_eq!(seconds(&folder, "hoop.glb"), 3.0);

    folder.write("parts/my pace.stride", "let pace = 1.5m/s");
    watch.until("done");
    assert_eq!(seconds(&folder, "hoop.glb"), 4.0);
}
