//! The ground's mesh. Actors stand on the very triangles that are exported, rounded to f32 as they are.

mod field;
mod hills;
mod import;
mod lattice;
mod stairs;

use glam::DVec3;
use rayon::prelude::*;
use stride_scene::notes::NodeNotes;
use stride_scene::{Bounds, Ground, Mesh, Node, NodeId, Primitive, Scene, Transform};

use self::field::Field;
use self::lattice::Lattice;
use self::stairs::Staircases;
use crate::problem::OrReport;
use crate::world::shapes::{MeshBuilder, PolygonCorner, chequer};
use crate::{Bound, Problem, Settings, spec};

const NAME: &str = "ground";
const COLOR: [u8; 3] = [196, 200, 190];
/// Darker than any tile, so that steps show in any light.
const RISER_COLOR: [u8; 3] = [132, 138, 132];
/// The brightness of the darker tiles.
const SHADE: f32 = 0.8;
/// Each is worked out at every vertex.
const MOST_HILLS: usize = 64;
/// Of the mesh and the index over it.
const BYTES_PER_TRIANGLE: f64 = 200.0;

/// The ground, to export and to stand on.
pub(crate) struct Terrain {
    /// Its one root is the node `ground`, with its note.
    pub(crate) scene: Scene,
    pub(crate) surface: Ground,
}

/// `reach` holds, in plan, everything that moves.
pub(crate) fn build(
    ground: &spec::Ground,
    reach: Bounds,
    settings: &Settings,
    problems: &mut Vec<Problem>,
) -> Option<Terrain> {
    let mut scene = Scene::default();
    let root = scene.add_node(Node::new(NAME, None, Transform::IDENTITY));
    scene[root].set_notes(&NodeNotes { ground: true, ..NodeNotes::default() });
    if let Some((source, names)) = &ground.import {
        import::add(&mut scene, root, source, names, problems)?;
    }
    if ground.import.is_none() || !ground.features.is_empty() {
        let tiles = tiles(ground, reach, settings, problems)?;
        add_tiles(&mut scene, root, tiles);
    }
    let surface = Ground::of_nodes(&scene, &[root]);
    if surface.is_plane() {
        let problem = Problem::error(ground.origin, "the ground has no surface to stand on");
        problems.push(problem.hint("it needs triangles that are not upright"));
        return None;
    }
    Some(Terrain { scene, surface })
}

/// Whether a ground is the same whatever moves on it.
pub(crate) fn is_fixed(ground: &spec::Ground) -> bool {
    let has_map = ground.features.iter().any(|feature| matches!(feature, spec::Feature::Map(_)));
    ground.size.is_some() || has_map || ground.import.is_some() && ground.features.is_empty()
}

/// A reach that also holds the way onto each flight of stairs, which a route to its top must take.
pub(crate) fn with_stairs(ground: &spec::Ground, reach: Bounds) -> Bounds {
    let feet = ground.features.iter().filter_map(|feature| match *feature {
        spec::Feature::Stairs { at, width: Some(width), .. } => {
            Bounds::of([at - width, at + width].map(|it| DVec3::new(it.x, 0.0, it.y)))
        }
        _ => None,
    });
    feet.fold(reach, Bounds::union)
}

/// The light tiles, the dark ones, and the risers.
fn tiles(
    ground: &spec::Ground,
    reach: Bounds,
    settings: &Settings,
    problems: &mut Vec<Problem>,
) -> Option<[MeshBuilder; 3]> {
    let hills = ground.features.iter().filter(|feature| matches!(feature, spec::Feature::Hills { .. })).count();
    if hills > MOST_HILLS {
        let message = format!("the ground has {hills} `hills` blocks, and may have {MOST_HILLS}");
        problems.push(Problem::error(ground.origin, message).hint("each covers the whole ground, so a few are enough"));
        return None;
    }
    let (field, flights) = (Field::new(&ground.features), Staircases::new(&ground.features));
    let lattice = Lattice::new(ground, reach, problems)?;
    let triangles = 2.0 * lattice.cells() + flights.most_triangles(lattice.xs.len() + lattice.zs.len());
    settings.check(Bound::Bytes, triangles * BYTES_PER_TRIANGLE, ground.origin).or_report(problems)?;

    let row = |&z: &f64| lattice.xs.iter().map(|&x| field.vertex(x, z)).collect();
    let rows: Vec<Vec<PolygonCorner>> = lattice.zs.par_iter().map(row).collect();
    let [mut light, mut dark, mut risers]: [MeshBuilder; 3] = Default::default();
    for [near, far] in rows.array_windows() {
        for (near, far) in near.windows(2).zip(far.windows(2)) {
            let middle = near[0].position.midpoint(far[1].position);
            let sheet = if lattice.is_dark(middle) { &mut dark } else { &mut light };
            flights.lay(&[near[0], far[0], far[1]], sheet, &mut risers);
            flights.lay(&[near[0], far[1], near[1]], sheet, &mut risers);
        }
    }
    Some([light, dark, risers])
}

fn add_tiles(scene: &mut Scene, root: NodeId, tiles: [MeshBuilder; 3]) {
    let ([light, dark], [riser, _]) = (chequer(NAME, COLOR, SHADE), chequer("ground_riser", RISER_COLOR, SHADE));
    let mut primitives = Vec::new();
    for (sheet, mut material) in tiles.into_iter().zip([light, dark, riser]) {
        if !sheet.is_empty() {
            material.double_sided = true;
            primitives.push(Primitive { material: Some(scene.add_material(material)), ..sheet.into_primitive() });
        }
    }
    scene[root].mesh = Some(scene.add_mesh(Mesh { name: NAME.into(), primitives, ..Mesh::default() }));
}

#[cfg(test)]
mod tests;
