//! What users read when a file is wrong. Each file has many faults, and each must give one message.

use insta::assert_snapshot;

use super::{Project, RIG};

fn errors(text: &str) -> String {
    Project::default().errors(text)
}

/// The errors of a file that is right but for the items of its actor, given one a line.
fn in_actors(items: &[&str]) -> String {
    let actors = items.iter().enumerate().map(|(number, item)| format!("actor a{number} {{ rig: r, {item} }}\n"));
    errors(&format!("{RIG}{}", actors.collect::<String>()))
}

#[test]
fn syntax() {
    let messages = in_actors(&[
        "speed 2m/s",
        "speed: 2m/s side: 1m",
        "speed: 2 kph",
        "side: 2x",
        "side: 1m +",
        "side: (1m",
        "side: 7 % 2",
        "side: 2 ^ 2",
        "side: linear(0s => 1m)",
        "at: (1 2)m",
        "root: mixamorig:Hips",
        "prefix: \"a{\"",
        "step",
        "step: {}",
        "animate left-arm { scale: 2 }",
        "for i in 0..=3 {}",
        "/* why */",
        "side: 1m)",
    ]);
    assert_snapshot!(messages);
}

#[test]
fn syntax_of_whole_lines() {
    let messages = errors(
        "scene { fps: 30fps }
stride 1
use rigs.stride
rig r {
  from: Fox.glb
  bone b {
    color: #cc4433
    at: (0, 1, 0m
    parent: \"hips
  }
}
}
var x = 3
",
    );
    assert_snapshot!(messages);
}

#[test]
fn a_missing_brace_is_found_by_indentation() {
    let messages = errors(
        "rig r {
  bone a {
    at: (0, 1, 0)m
  bone b { shape: sphere(1m)
}

path p {
  circle { radius: 1m }

actor a { rig: r, follow: p, sped: 1m/s }
actor b { rig: r, step {}
rig s { bone b { color: #c43 } }
",
    );
    assert_snapshot!(messages);
}

#[test]
fn decimal_commas() {
    let messages = in_actors(&[
        "speed: 1,5m/s",
        "at: (1,5, 2,5)m",
        "at: (1,5; 2)m",
        "side: linear(0s -> 0,5m)",
        "let s = sphere(0,25m)",
    ]);
    assert_snapshot!(messages);
}

#[test]
fn units() {
    let messages = in_actors(&[
        "speed: 2",
        "speed: 2m",
        "speed: 2 m / s",
        "at: (1, 2)",
        "let v = 2, speed: v",
        "side: 1 + 2",
        "side: 1m + 2",
        "side: 1m + 2s",
        "side: linear(0 -> 0m, 2 -> 1m)",
        "side: sin(30) * 1m",
        "for i in 0..1 { side: i }",
        "bounce { height: 1m, restitution: 0.7, stretch: 130 }",
        "distance: 2s",
    ]);
    assert_snapshot!(messages);
}

#[test]
fn values() {
    let messages = in_actors(&[
        "in_place: yes",
        "let width = 1m, side: widht",
        "side: 1m / 0",
        "side: 1e400m",
        "side: 1e12m",
        "side: sqrt(-1) * 1m",
        "side: [1m][1]",
        "side: ease(0s -> 1m)",
        "side: [0s -> 1m, 1s -> 2m]",
        "side: linear(1s -> 1m, 1s -> 2m)",
        "side: random(1m, 2m)",
        "at: [1, 2]m",
        "at: linear(0s -> (1, 2)m)",
        "prefix: \"{1m}\"",
        "step { gait: galop, duty: 100%, lift: 50% }",
        "cycle { stride: 0m }",
        "step { phases: [a -> 0, a -> 50%], bob: 2cm }",
        "for i in 3 {}",
        "side: (i for i in 0..1)",
        "for i in 0m..1m {}",
    ]);
    assert_snapshot!(messages);
}

#[test]
fn items() {
    let messages = errors(
        "speed: 2m/s
scene { length: 2s, path p { through: [(0, 0), (1, 1)]m } }
ground { hills { hieght: 1m }, stairs { at: (0, 0)m, count: 2.5, rise: 1m, run: 1m } }
ground { from: \"map.png\" }
path { through: [(0, 0)]m }
path mixed { through: [(0, 0), (1,5, 2)]m }
path empty {}
path ring { radius: 2m }
rig r { bone b { colour: \"red\", color: \"red\", shape: capsule(1m) }, leg l { hip: b }, mirror { clip c {} } }
actor a { rig: r, speed: 1m/s, speed: 2m/s, distance: 1m, clip: walk }
actor b { rig: r, cycle walk {}, cycel {}, speed { }, bone b {} }
let x = 1, let x = 2
",
    );
    assert_snapshot!(messages);
}

#[test]
fn names() {
    let messages = errors(
        "grund {}
rig fox { bone Hips { shape: sphere(1) }, bone Tail { parent: Hips }, clip Walk { length: 1s } }
path trail { circle { radius: 1m } }
let route = \"trail\"
actor a { rig: fax, follow: road }
actor b { rig: fox, follow: route, animate Hip { scale: 2 }, play { clip: Jump } }
for i in 0..3 { actor c { rig: fox } }
path trail { circle { radius: 2m } }
scene {}
scene {}
",
    );
    assert_snapshot!(messages);
}

#[test]
fn the_solvers_errors_come_in_the_same_run_where_they_are_real() {
    let project = Project::default();
    let errors = project.read(
        std::sync::Arc::new(crate::StrideFormat::default()),
        b"path dot { through: [(0, 0), (0, 0)]m }
rig r { bone b { shape: sphere(1m) } }
actor real { rig: r, cycle {} }
actor not_real { rig: r, follow: gone, distance: 50% }",
    );
    let lines: Vec<usize> = errors.unwrap_err().0.iter().map(|error| error.position().unwrap().0).collect();
    assert_eq!(lines, [1, 3, 4]);
}

#[test]
fn other_files() {
    let project = Project::default()
        .with("a.stride", "use \"b.stride\"\nlet size = 1 +")
        .with("b.stride", "use \"a.stride\"")
        .with("broken.png", "text")
        .with("fox.glb", "");
    let messages = project.errors(
        "use \"a.stride\"
use \"gone.stride\"
use \"fox.glb\"
ground { from: \"broken.png\", size: (1, 1)m, height: size }
rig r { from: \"gone.glb\", use \"a.stride\" }
rig me { from: \"main.stride\" }
actor a { rig: from_gone, speed: also_from_gone }
",
    );
    assert_snapshot!(messages);
}

#[test]
fn overrides() {
    let project = Project::default().set("cuont", "3").set("speed", "2").set("far", "2 +");
    let messages = project.errors("let count = 1\nlet speed = 1m/s\nlet far = 1m");
    assert_snapshot!(messages);
}

#[test]
fn files_that_are_not_version_1() {
    let messages = [errors("stride 2\nwhatever comes"), errors("glTF\0\0\0\x02"), errors("# Soon.\n")].join("\n\n");
    assert_snapshot!(messages);
}
