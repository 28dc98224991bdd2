//! Every layer that a file includes, and the images that they name.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

use openusd::sdf;
use stride_host::{Diagnostic, Limit, ReadContext, Result, picture};
use stride_scene::Image;

use super::package::Package;
use super::value_clips::Sequence;
use crate::budget::UsdBudget;
use crate::fault;
use crate::layer::{Layer, PrimSpec, UsdValue};
use crate::losses::UsdLosses;

/// The most layers in one stage. `openusd` takes the square of their number to order them.
pub(super) const MOST_LAYERS: usize = 4096;

/// Layers by index, with the root first. Those of variants that are not selected are here too.
pub(crate) struct Library<'a> {
    context: &'a ReadContext<'a>,
    budget: &'a UsdBudget<'a>,
    entries: Vec<LibraryEntry>,
}

struct LibraryEntry {
    layer: Layer,
    place: LayerPlace,
    /// How many files lead to it.
    depth: u64,
    /// The layer that each of its asset paths means, if that exists.
    links: HashMap<String, usize>,
}

/// A file, by its path within a package or else from the root file's folder.
#[derive(Clone)]
struct LayerPlace {
    package: Option<Rc<Package>>,
    name: String,
}

impl LayerPlace {
    /// Where an asset path in this file may lead, best first. One that has no `./` may also start at the root.
    fn beside(&self, asset: &str) -> [Self; 2] {
        let asset = asset.replace('\\', "/");
        let is_absolute = asset.starts_with('/') || asset.contains(':');
        let folder = self.name.rsplit_once('/').filter(|_| !is_absolute).map_or("", |(folder, _)| folder);
        let near = if folder.is_empty() { tidy(&asset) } else { tidy(&format!("{folder}/{asset}")) };
        let far = if asset.starts_with('.') { near.clone() } else { tidy(&asset) };
        [near, far].map(|name| Self { package: self.package.clone(), name })
    }

    fn label(&self) -> String {
        self.package.as_ref().map_or_else(|| self.name.clone(), |package| format!("{}[{}]", package.label, self.name))
    }
}

/// A path without `.`, or a `..` that can be taken back.
fn tidy(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/').filter(|&part| part != ".") {
        if part != ".." || parts.pop_if(|last| !matches!(*last, ".." | "")).is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

impl<'a> Library<'a> {
    pub(super) fn load(
        bytes: &[u8],
        context: &'a ReadContext<'a>,
        budget: &'a UsdBudget<'a>,
        losses: &UsdLosses,
    ) -> Result<Self> {
        let mut library = Self { context, budget, entries: Vec::new() };
        let name = context.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut known = HashMap::from([(name.clone(), Some(0))]);
        library.add(LayerPlace { package: None, name }, bytes.into(), None, 0)?;
        known.insert(library.entries[0].place.label(), Some(0));
        let mut next = 0;
        while let Some(entry) = library.entries.get(next) {
            let (place, depth) = (entry.place.clone(), entry.depth + 1);
            for asset in assets(&entry.layer) {
                match library.link(&place, &asset, depth, &mut known)? {
                    Some(index) => drop(library.entries[next].links.insert(asset, index)),
                    None => losses.add("missing-layer", "files that it includes are missing", asset),
                }
            }
            next += 1;
        }
        Ok(library)
    }

    /// The layer that an asset path means. `known` holds each place that has been tried.
    fn link(
        &mut self,
        from: &LayerPlace,
        asset: &str,
        depth: u64,
        known: &mut HashMap<String, Option<usize>>,
    ) -> Result<Option<usize>> {
        let (file, inner) = asset.strip_suffix(']').and_then(|it| it.split_once('[')).unzip();
        for place in from.beside(file.unwrap_or(asset)) {
            let label = inner.map_or_else(|| place.label(), |inner| format!("{}[{inner}]", place.label()));
            if !known.contains_key(&label) {
                let bytes = match &place.package {
                    Some(package) => package.file(&place.name, self.budget)?,
                    None => self.context.included_file(&place.name)?,
                };
                let added = bytes.map(|bytes| self.add(place, bytes.into(), inner, depth)).transpose()?;
                known.insert(label.clone(), added);
            }
            if known[&label].is_some() {
                return Ok(known[&label]);
            }
        }
        Ok(None)
    }

    /// A package stands for its `inner` layer, or else its first.
    fn add(&mut self, mut place: LayerPlace, mut bytes: Cow<[u8]>, inner: Option<&str>, depth: u64) -> Result<usize> {
        self.budget.limits.check(Limit::Nesting, depth)?;
        if self.entries.len() == MOST_LAYERS {
            return Err(fault("the stage has more than 4,096 layers"));
        }
        let path = self.context.path().with_file_name("");
        let path = |place: &LayerPlace| -> PathBuf { path.join(place.label()) };
        if bytes.starts_with(Package::MAGIC) {
            let outer = path(&place);
            let (package, name, first) =
                Package::open(place.label(), &bytes, inner, self.budget).map_err(|error| error.in_file(&outer))?;
            (place, bytes) = (LayerPlace { package: Some(Rc::new(package)), name }, first.into());
        }
        let path = path(&place);
        let layer = Layer::decode(&bytes, &path, self.budget).map_err(|error| error.in_file(&path))?;
        self.entries.push(LibraryEntry { layer, place, depth, links: HashMap::new() });
        Ok(self.entries.len() - 1)
    }

    pub(crate) fn layers(&self) -> impl ExactSizeIterator<Item = &Layer> {
        self.entries.iter().map(|entry| &entry.layer)
    }

    pub(super) fn layer(&self, index: usize) -> &Layer {
        &self.entries[index].layer
    }

    pub(super) fn label(&self, index: usize) -> String {
        self.entries[index].place.label()
    }

    /// The layer that an asset path in another means.
    pub(super) fn linked(&self, from: usize, asset: &str) -> Option<usize> {
        self.entries[from].links.get(asset).copied()
    }

    /// A name for the image that a layer names, which is the same whichever layer does.
    pub(crate) fn image_key(&self, layer: usize, asset: &str) -> String {
        self.entries[layer].place.beside(asset)[0].label()
    }

    /// The image that a layer names. If there is none, that is a warning.
    pub(crate) fn image(&self, layer: usize, asset: &str) -> Result<Option<Image>> {
        let place = &self.entries[layer].place;
        let [near, far] = place.beside(asset).map(|place| place.name);
        let bare = near.rsplit('/').next().unwrap_or_default();
        let Some(package) = &place.package else {
            // A path from another machine may still have its file's name right.
            let [moved, _] = place.beside(bare).map(|place| place.name);
            return Ok(self.context.texture(&[&near, &far, &moved]));
        };
        for name in [&near, &far] {
            if let Some(bytes) = package.file(name, self.budget)?
                && let Some(media_type) = picture::media_type(&bytes)
            {
                let name = bare.rsplit_once('.').map_or(bare, |(stem, _)| stem).into();
                return Ok(Some(Image { name, media_type: media_type.into(), bytes: bytes.into() }));
            }
        }
        let message = format!("texture '{near}' is missing or not an image");
        self.context.warn(Diagnostic::warning("missing-texture", message));
        Ok(None)
    }
}

/// The other files that a layer names in its arcs and value clips.
fn assets(layer: &Layer) -> BTreeSet<String> {
    let sublayers = layer.metadata("subLayers").map_or(&[][..], UsdValue::texts).iter().map(String::as_str);
    let arcs = layer.specs.values().flat_map(|spec| arcs(spec)).map(|(asset, _)| asset);
    let clips = layer.specs.values().flat_map(|spec| Sequence::all_of(spec)).flat_map(|sequence| sequence.assets);
    sublayers.chain(arcs).map(String::from).chain(clips).filter(|asset| !asset.is_empty()).collect()
}

/// The fields that hold arcs to other prims.
pub(super) const ARC_FIELDS: [&str; 4] = ["references", "payload", CLASS_FIELDS[0], CLASS_FIELDS[1]];
pub(super) const CLASS_FIELDS: [&str; 2] = ["inheritPaths", "specializes"];

/// The asset path, which is empty for the same stack of layers, and the prim of each of a spec's arcs.
pub(super) fn arcs(spec: &PrimSpec) -> Vec<(&str, &sdf::Path)> {
    let mut arcs = Vec::new();
    for value in ARC_FIELDS.iter().filter_map(|field| spec.fields.get(field)?.structure()) {
        match value {
            sdf::Value::ReferenceListOp(list) => arcs.extend(list.iter().map(|it| (&*it.asset_path, &it.prim_path))),
            sdf::Value::PayloadListOp(list) => arcs.extend(list.iter().map(|it| (&*it.asset_path, &it.prim_path))),
            sdf::Value::PathListOp(list) => arcs.extend(list.iter().map(|path| ("", path))),
            _ => {}
        }
    }
    arcs
}
