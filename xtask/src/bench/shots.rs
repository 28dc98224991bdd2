//! Inputs in pairs, with and without the work of a shot: avoidance in a crowd, and a route through a large level.

use std::path::Path;

use anyhow::Result;
use stride_scene::{Mesh, Node, Primitive, Scene};

/// What to time, each after the input that it is to be compared with.
pub(super) const BAKES: [&str; 4] =
    ["throng_1000.stride", "throng_1000_avoiding.stride", "level_walk.stride", "level_route.stride"];
/// The level is this many squares each way, of two triangles each: a million in all.
const SQUARES: u32 = 708;
/// The side of a square, in metres.
const SQUARE: f32 = 0.1;

/// Writes them into a folder. `save` writes a scene there by its name.
pub(super) fn generate(folder: &Path, save: impl Fn(&Scene, String) -> Result<()>) -> Result<()> {
    let rig = format!("let count = 0\nlet length = 10s\n{}", include_str!("crowd.stride"));
    std::fs::write(folder.join("walker.stride"), rig)?;
    for (name, count, avoid) in
        [("1000", 1_000, ""), ("1000_avoiding", 1_000, "avoid: 30cm"), ("10000_avoiding", 10_000, "avoid: 30cm")]
    {
        let text = format!("let walkers = {count}\n{}", include_str!("throng.stride").replace("# avoid", avoid));
        std::fs::write(folder.join(format!("throng_{name}.stride")), text)?;
    }
    let stage = "use \"walker.stride\"\nground { from: \"level.glb\", export: false }\n";
    let walk = "path way { through: [(2, 2), (2, 42)]m }\nactor a { rig: walker, follow: way, step {} }";
    let route = "actor a { rig: walker, at: (2, 2)m, step {}, do { go { to: (32, 22)m } } }";
    for (name, text) in [("walk", walk), ("route", route)] {
        std::fs::write(folder.join(format!("level_{name}.stride")), format!("{stage}{text}\n"))?;
    }
    save(&level(), "level.glb".into())
}

/// A floor with walls across it, every 5 m, whose doors do not line up.
fn level() -> Scene {
    let corner = |index: u32| {
        let (x, z) = (index % (SQUARES + 1), index / (SQUARES + 1));
        let is_wall = x > 0 && x % 50 == 0 && (z + x) % 100 > 15;
        [x as f32 * SQUARE, if is_wall { 2.5 } else { 0.0 }, z as f32 * SQUARE]
    };
    let square = |index: u32| {
        let (near, far) = (index + index / SQUARES, index + index / SQUARES + SQUARES + 1);
        [near, far, near + 1, near + 1, far, far + 1]
    };
    let floor = Primitive {
        positions: (0..(SQUARES + 1).pow(2)).map(corner).collect(),
        indices: (0..SQUARES.pow(2)).flat_map(square).collect(),
        ..Primitive::default()
    };
    let mut scene = Scene::default();
    let mesh = Some(scene.add_mesh(Mesh { primitives: vec![floor], ..Mesh::default() }));
    scene.add_node(Node { name: "level".into(), mesh, ..Node::default() });
    scene
}
