//! From FBX to a scene.

mod attachments;
mod clips;
mod curves;
mod geometry;
mod hierarchy;
mod lens;
mod load;
mod local;
mod losses;
mod materials;
mod math;
mod meshes;
mod morphs;
mod motion;
mod properties;
mod shape_normals;
mod skins;
mod textures;
mod threads;
mod timeline;

use stride_host::{Limit, ReadContext, Result};
use stride_scene::Scene;

use self::hierarchy::Hierarchy;
pub(crate) use self::load::recognises;

pub(crate) fn read(bytes: &[u8], context: &ReadContext) -> Result<Scene> {
    let file = load::load(bytes, context)?;
    context.limits().check(Limit::Nodes, file.nodes.len() as u64)?;

    let (properties, record) = properties::read(&file, &file.metadata.scene_props);
    let mut scene = Scene { properties, copyright: record.copyright, ..Scene::default() };
    let hierarchy = Hierarchy::read(&file, &mut scene);
    attachments::read(&file, &hierarchy, &mut scene, context);
    let materials = materials::read(&file, record.textures, &mut scene, context);
    meshes::read(&file, &hierarchy, &materials, &mut scene, context)?;
    scene.clips = clips::read(&file, &hierarchy, &scene, context)?;
    if context.wants_curves {
        curves::read(&file, &hierarchy, &mut scene, context)?;
    }
    losses::report(&file, context);
    Ok(scene)
}
