//! From a file to a scene.

mod accessors;
mod avatar;
mod budget;
mod buffers;
mod clips;
mod devices;
mod draco;
mod materials;
mod meshes;
mod meshopt;
mod nodes;
mod textures;

use serde::de::DeserializeOwned;
use serde_json::Value;
use stride_host::{Diagnostic, ReadContext, Result};
use stride_scene::{Properties, Scene};

use self::buffers::Buffers;
use crate::document::{self, Document, json};
use crate::losses::{Losses, Named};
use crate::{fault, glb, pointer, vrm};

/// What all the steps of reading share.
struct Reader<'a> {
    document: &'a Document,
    buffers: Buffers<'a>,
    context: &'a ReadContext<'a>,
    losses: Losses,
}

pub(crate) fn scene(bytes: &[u8], context: &ReadContext) -> Result<Scene> {
    let (json, binary) = if bytes.starts_with(glb::MAGIC) { glb::split(bytes)? } else { (bytes, &[][..]) };
    budget::check_json(json, context.limits())?;
    let document = &Document::parse(&context.text(json))?;
    check_extensions(document, context)?;
    budget::check(document, context.limits())?;
    let buffers = Buffers::load(document, binary, context)?;
    let reader = Reader { document, buffers, context, losses: Losses::default() };

    let mut scene = Scene { properties: properties(&document.extras)?, ..Scene::default() };
    if let Some(asset) = &document.asset {
        scene.copyright.clone_from(&asset.copyright);
        let extras = properties(&asset.extras)?;
        scene.properties.extend((!extras.is_empty()).then(|| (document::ASSET.into(), extras.into())));
    }
    let images = textures::images(&reader, &mut scene)?;
    let textures = textures::read(&reader, &images, &mut scene)?;
    materials::read(&reader, &textures, &mut scene)?;
    meshes::read(&reader, &mut scene)?;
    devices::read(&reader, &mut scene)?;
    let placed = nodes::read(&reader, &mut scene)?;
    scene.clips = clips::read(&reader, &placed, &scene)?;
    avatar::read(&reader, &placed, &images, &textures, &mut scene);
    reader.losses.report(context);
    Ok(scene)
}

impl Reader<'_> {
    /// Warns of extras on an item that has no custom properties in a scene.
    fn drop_extras(&self, item: Named, extras: &json::Extras) -> Result<()> {
        if !properties(extras)?.is_empty() {
            self.losses.add("dropped-extras", item, "its extras are dropped");
        }
        Ok(())
    }
}

fn check_extensions(document: &Document, context: &ReadContext) -> Result<()> {
    use document::{IMAGE_EXTENSIONS, LIGHTS, UV_TRANSFORM, VARIANTS, VISIBILITY};
    let is_known = |name: &str| {
        [LIGHTS, UV_TRANSFORM, VARIANTS, VISIBILITY, "KHR_mesh_quantization"].contains(&name)
            || [pointer::EXTENSION, draco::EXTENSION, nodes::INSTANCING].contains(&name)
            || meshopt::EXTENSIONS.contains(&name)
            || IMAGE_EXTENSIONS.iter().any(|&(_, extension)| extension == name)
            || materials::is_kept(name)
            || vrm::is_extension(name)
    };
    if let Some(name) = document.extensions_required.iter().find(|name| !is_known(name)) {
        let refusal = Diagnostic::error(format!("the file cannot be read without the unknown extension {name}"));
        return Err(refusal.hint("export it again without that extension").into());
    }
    let unknown: Vec<&str> = document.extensions_used.iter().map(String::as_str).filter(|n| !is_known(n)).collect();
    if !unknown.is_empty() {
        let message = format!("unknown extensions are dropped: {}", unknown.join(", "));
        context.warn(Diagnostic::warning("unknown-extension", message));
    }
    Ok(())
}

/// The item that an index in the file names.
fn find<'a, T>(items: &'a [T], kind: &str, index: usize) -> Result<&'a T> {
    let missing = || fault(format!("{kind} {index} is used, but the file has only {}", items.len()));
    items.get(index).ok_or_else(missing)
}

/// An item's extension of this name, if it has it.
fn extension<'a, T: DeserializeOwned>(all: impl Into<Option<&'a Properties>>, name: &str) -> Result<Option<T>> {
    let value = all.into().and_then(|all| all.get(name));
    value.map(T::deserialize).transpose().map_err(|error| fault(format!("{name} is malformed: {error}")))
}

fn properties(extras: &json::Extras) -> Result<Properties> {
    let value = extras.as_ref().map(|raw| serde_json::from_str(raw.get())).transpose();
    Ok(as_properties(value.map_err(|error| fault(format!("some extras cannot be read: {error}")))?))
}

/// Extras need not be an object, and then become one property.
fn as_properties(extras: Option<Value>) -> Properties {
    match extras {
        None | Some(Value::Null) => Properties::new(),
        Some(Value::Object(properties)) => properties,
        Some(value) => Properties::from_iter([("extras".into(), value)]),
    }
}

fn name(name: &Option<String>) -> String {
    name.clone().unwrap_or_default()
}

/// A size from the file. One too large for this machine fails the next check of bounds.
fn size(size: json::validation::USize64) -> usize {
    usize::try_from(size.0).unwrap_or(usize::MAX)
}
