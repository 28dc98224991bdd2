//! From a stage's prims to a scene.

mod bindings;
mod clips;
mod devices;
mod geometry;
mod instancer;
mod materials;
mod meshes;
mod morphs;
mod network;
mod nodes;
mod primvar;
mod properties;
mod shapes;
mod skeletons;
mod skins;
mod textures;
mod timeline;
mod vertices;
mod xform;

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, Quat, Vec3};
use stride_host::{Error, ReadContext, Result};
use stride_scene::{Property, Scene};

use crate::budget::UsdBudget;
use crate::fault;
use crate::layer::UsdValue;
use crate::losses::UsdLosses;
use crate::note::ClipNote;
use crate::stage::{ComposedStage, Prim, VariantSet};

/// A stage that states no unit is in centimetres.
const DEFAULT_UNIT: f64 = 0.01;

pub(crate) fn scene(bytes: &[u8], context: &ReadContext) -> Result<Scene> {
    let (budget, losses) = (UsdBudget::new(context.limits()), UsdLosses::default());
    let stage = ComposedStage::open(bytes, context, &budget, &losses)?;
    let unit = stage.metadata("metersPerUnit").and_then(UsdValue::number).unwrap_or(DEFAULT_UNIT);
    if !(unit.is_normal() && unit > 0.0) {
        return Err(fault(format!("metersPerUnit is {unit}, and must be a positive number")));
    }
    let (stage, budget, losses) = (&stage, &budget, &losses);
    let mut reader = UsdReader { stage, budget, losses, unit, scene: Scene::default(), found: FoundSoFar::default() };
    reader.read_nodes()?;
    let name = context.path().file_stem().unwrap_or_default().to_string_lossy();
    reader.read_clips(&name)?;
    stage.report(losses)?;
    losses.report(context);

    let mut scene = reader.scene;
    if unit != 1.0 {
        scene.resize(unit);
    }
    if stage.metadata("upAxis").and_then(UsdValue::text) == Some("Z") {
        turn(&mut scene, DQuat::from_rotation_x(-FRAC_PI_2));
    }
    Ok(scene)
}

/// A scene in the making, in the stage's own unit and axes.
struct UsdReader<'a> {
    stage: &'a ComposedStage<'a>,
    budget: &'a UsdBudget<'a>,
    losses: &'a UsdLosses,
    /// In metres.
    unit: f64,
    scene: Scene,
    found: FoundSoFar,
}

/// What one step leaves for a later one, or to save it work.
#[derive(Default)]
struct FoundSoFar {
    /// They wait until every skeleton is known.
    holders: Vec<meshes::Holder>,
    meshes: meshes::Meshes,
    skeletons: skeletons::Skeletons,
    skins: skins::Skins,
    bindings: bindings::Bindings,
    materials: materials::UsdMaterials,
    textures: textures::Textures,
    movers: Vec<clips::Animated>,
    variant_sets: Vec<VariantSet>,
    /// The clips that stride noted at the top of the stage.
    clip_notes: Vec<ClipNote>,
}

/// An error in a prim.
fn malformed(prim: &Prim, what: impl std::fmt::Display) -> Error {
    fault(format!("{} {what}", prim.path))
}

/// Turns the whole scene about the origin, by turning its top nodes.
fn turn(scene: &mut Scene, by: DQuat) {
    for node in scene.nodes.iter_mut().filter(|node| node.parent.is_none()) {
        (node.rest.translation, node.rest.rotation) = (by * node.rest.translation, by * node.rest.rotation);
    }
    let (nodes, by) = (&scene.nodes, by.as_quat());
    let tracks = scene.clips.iter_mut().flat_map(|clip| &mut clip.tracks);
    for track in tracks.filter(|track| nodes[track.node.index()].parent.is_none()) {
        match track.property {
            Property::Translation => {
                track.values.as_chunks_mut().0.iter_mut().for_each(|key| *key = (by * Vec3::from_array(*key)).into());
            }
            Property::Rotation => {
                track.values.as_chunks_mut().0.iter_mut().for_each(|key| *key = (by * Quat::from_array(*key)).into());
            }
            Property::Scale | Property::Weights => {}
        }
    }
}
