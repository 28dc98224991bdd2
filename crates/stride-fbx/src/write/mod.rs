//! From a scene to binary FBX 7.4.
//!
//! ufbx and Blender forgive much that the Autodesk SDK does not, and Maya, Unity and Unreal read with the SDK.
//! What looks needless here is mostly what the SDK insists on.

mod attachments;
mod clips;
mod document;
mod element;
mod euler;
mod geometry;
mod keys;
mod lens;
mod losses;
mod materials;
mod models;
mod morphs;
mod names;
mod pictures;
mod properties;
mod shading;
mod skins;
mod takes;

use glam::DQuat;
use stride_host::{Limit, Result, WriteContext};
use stride_scene::Scene;

use self::document::FbxDocument;
use self::models::Models;
use self::takes::Takes;
use crate::space::{Basis, Y_TO_Z};

pub(crate) fn write(scene: &Scene, context: &WriteContext) -> Result<Vec<u8>> {
    let space = Basis {
        turn: if context.option("up") == Some("z") { Y_TO_Z } else { DQuat::IDENTITY },
        factor: if context.option("units") == Some("m") { 1.0 } else { 100.0 },
    };
    let of_nodes = scene.nodes.len() as u64 * models::BYTES_EACH;
    context.limits().check_bound(Limit::DecodedSize, geometry::size_of_copies(scene).saturating_add(of_nodes))?;
    context.limits().check(Limit::DecodedSize, of_nodes)?;
    let takes = Takes::of(scene);
    clips::check_size(scene, &takes, context.limits())?;
    let mut document = FbxDocument::new(scene, space, &takes, context.spool());
    let models = Models::write(scene, space, &mut document, context);
    let materials = materials::write(scene, &mut document, context);
    let channels = geometry::write(scene, &models, &materials, &mut document);
    clips::write(scene, &takes, &models, &channels, &mut document)?;
    losses::report(scene, context);
    Ok(context.unspool(document.finish()?))
}
