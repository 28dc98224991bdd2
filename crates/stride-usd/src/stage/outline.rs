//! What `openusd` is given to compose: each layer's prims and arcs, well formed, under a name that is its index.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Cursor};

use openusd::ar::{Asset, ResolvedPath, Resolver};
use openusd::sdf::{self, PathComponent, SpecData};
use openusd::{usd, usdc};
use stride_host::Result;

use super::bounds::absolute;
use super::library::ARC_FIELDS;
use super::{Library, uncomposed};
use crate::DEEPEST;
use crate::layer::{PrimSpec, UsdValue, kind_of};

/// The path of [`loader`], which no real prim can have.
pub(super) const LOADER: &str = "/every-layer";

/// `wanted` overrides the selections of variant sets, by their names.
pub(super) fn compose(library: &Library, wanted: &BTreeMap<&str, &str>) -> Result<usd::Stage> {
    let encode = |layer: usize| {
        let outline = StageOutline { library, layer, wanted };
        let specs = library.layer(layer).specs.iter().filter(|(path, _)| is_path(path));
        let specs = specs.map(|(path, spec)| (path.as_str().into(), outline.spec(path, spec)));
        let data = sdf::Data::from_specs(specs.chain((layer == 0).then(|| loader(library))).collect());
        let mut bytes = Cursor::new(Vec::new());
        usdc::CrateWriter::write(&data, &mut bytes).map_err(uncomposed)?;
        Ok(bytes.into_inner())
    };
    let outlines = Outlines((0..library.layers().len()).map(encode).collect::<Result<_>>()?);
    let stage = usd::Stage::builder().resolver(outlines).open(&identifier(0)).map_err(uncomposed)?;
    stage.prim_index(LOADER).graph().map_err(uncomposed)?;
    Ok(stage)
}

/// A prim that refers to nothing in every layer. `openusd` goes over all its layers each time it loads some, so this
/// has it load them at once.
fn loader(library: &Library) -> (sdf::Path, SpecData) {
    let to = |layer| sdf::Reference { asset_path: identifier(layer), prim_path: LOADER.into(), ..Default::default() };
    let mut spec = SpecData::new(kind_of(LOADER));
    spec.add("references", sdf::ListOp::explicit((1..library.layers().len()).map(to)));
    (LOADER.into(), spec)
}

fn identifier(layer: usize) -> String {
    format!("{layer}.usdc")
}

pub(super) fn layer_of(identifier: &str) -> Option<usize> {
    identifier.strip_suffix(".usdc")?.parse().ok()
}

/// Whether a prim may be called this. Pixar's rule is narrower, but nothing here depends on that.
pub(super) fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

pub(super) fn is_prim_path(path: &sdf::Path) -> bool {
    path.as_str().strip_prefix('/').is_some_and(|names| names.split('/').all(is_name))
}

pub(super) fn is_variant_name(name: &str) -> bool {
    name.chars().all(|letter| letter.is_alphanumeric() || "_-|.".contains(letter))
}

/// Whether a path is of prims and variants alone, and not too deep to be used.
fn is_path(text: &str) -> bool {
    let path = sdf::Path::from(text);
    let mut components = path.components();
    let sound = components.by_ref().take(DEEPEST + 1).all(|component| match component {
        PathComponent::Prim(name) => is_name(name),
        PathComponent::Variant { set, selection } => {
            !set.is_empty() && is_variant_name(set) && is_variant_name(selection)
        }
    });
    sound && components.remainder().is_empty() && text.starts_with('/') && !text.starts_with("/{")
}

struct StageOutline<'a> {
    library: &'a Library<'a>,
    layer: usize,
    wanted: &'a BTreeMap<&'a str, &'a str>,
}

impl StageOutline<'_> {
    /// Instancing is left out, so that an instance's prims are composed like any others.
    fn spec(&self, path: &str, spec: &PrimSpec) -> SpecData {
        let mut outline = SpecData::new(kind_of(path));
        type IsSound = fn(&str) -> bool;
        let lists: [(&str, IsSound); 3] =
            [("primChildren", is_name), ("variantSetChildren", is_variant_name), ("variantChildren", is_variant_name)];
        for (field, is_sound) in lists.into_iter().filter(|(field, _)| spec.fields.get(field).is_some()) {
            let names = spec.fields.names(field).iter().filter(|name| !name.is_empty() && is_sound(name));
            outline.add(field, sdf::Value::token_vec(names));
        }
        if path == "/" {
            self.add_root_fields(spec, &mut outline);
            return outline;
        }
        let structure = |field| spec.fields.get(field)?.structure();
        if let Some(specifier @ sdf::Value::Specifier(_)) = structure("specifier") {
            outline.add("specifier", specifier.clone());
        }
        for field in ARC_FIELDS {
            if let Some(arcs) = structure(field).and_then(|arcs| self.arcs(path, arcs.clone())) {
                outline.add(field, arcs);
            }
        }
        let selections = structure("variantSelection").cloned().and_then(sdf::Value::try_as_variant_selection_map);
        let mut selections: HashMap<String, String> = selections.unwrap_or_default();
        for set in spec.fields.names("variantSetChildren").iter().filter(|set| self.wanted.contains_key(set.as_str())) {
            selections.entry(set.clone()).or_default();
        }
        for (set, variant) in &mut selections {
            if let Some(&wanted) = self.wanted.get(set.as_str()) {
                *variant = wanted.into();
            }
        }
        selections.retain(|set, variant| is_variant_name(set) && is_variant_name(variant));
        if !selections.is_empty() {
            outline.add("variantSelection", sdf::Value::VariantSelectionMap(selections));
        }
        outline
    }

    fn add_root_fields(&self, spec: &PrimSpec, outline: &mut SpecData) {
        let default = spec.fields.get("defaultPrim").and_then(|value| value.text());
        if let Some(default) = default.filter(|name| name.trim_start_matches('/').split('/').all(is_name)) {
            outline.add("defaultPrim", sdf::Value::token(default));
        }
        for field in ["timeCodesPerSecond", "framesPerSecond"] {
            if let Some(rate) = spec.fields.get(field).and_then(|it| it.number()).filter(|rate| *rate > 0.0) {
                outline.add(field, rate);
            }
        }
        let offsets = match spec.fields.get("subLayerOffsets").map(|value| UsdValue::structure(value)) {
            Some(Some(sdf::Value::LayerOffsetVec(offsets))) => &offsets[..],
            _ => &[],
        };
        let sublayers = spec.fields.names("subLayers").iter().enumerate().filter_map(|(index, asset)| {
            Some((identifier(self.library.linked(self.layer, asset)?), offsets.get(index).copied().unwrap_or_default()))
        });
        let (names, offsets) = sublayers.unzip();
        outline.add("subLayers", sdf::Value::StringVec(names));
        outline.add("subLayerOffsets", sdf::Value::LayerOffsetVec(offsets));
    }

    /// A list of arcs, without those to missing layers or malformed paths.
    fn arcs(&self, path: &str, arcs: sdf::Value) -> Option<sdf::Value> {
        let prim = |target: sdf::Path| {
            let target = if target.is_empty() { return Some(target) } else { absolute(path, &target) };
            Some(target).filter(is_prim_path)
        };
        let layer = |asset: String| {
            if asset.is_empty() { Some(asset) } else { self.library.linked(self.layer, &asset).map(identifier) }
        };
        Some(match arcs {
            sdf::Value::ReferenceListOp(list) => sdf::Value::ReferenceListOp(list.filter_map(|it| {
                let (asset_path, prim_path) = (layer(it.asset_path)?, prim(it.prim_path)?);
                Some(sdf::Reference { asset_path, prim_path, layer_offset: it.layer_offset, ..Default::default() })
            })),
            sdf::Value::PayloadListOp(list) => sdf::Value::PayloadListOp(list.filter_map(|it| {
                Some(sdf::Payload { asset_path: layer(it.asset_path)?, prim_path: prim(it.prim_path)?, ..it })
            })),
            sdf::Value::PathListOp(list) => {
                sdf::Value::PathListOp(list.filter_map(|it| prim(it).filter(|it| !it.is_empty())))
            }
            _ => return None,
        })
    }
}

/// The encoded outlines. As a resolver, it never reaches the file system.
struct Outlines(Vec<Vec<u8>>);

impl Resolver for Outlines {
    fn create_identifier(&self, asset_path: &str, _: Option<&ResolvedPath>) -> String {
        asset_path.into()
    }

    fn resolve(&self, asset_path: &str) -> Option<ResolvedPath> {
        layer_of(asset_path).map(|_| ResolvedPath::new(asset_path))
    }

    fn resolve_for_new_asset(&self, _: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, path: &ResolvedPath) -> io::Result<Box<dyn Asset>> {
        let bytes = layer_of(&path.to_string()).and_then(|layer| self.0.get(layer)).ok_or(io::ErrorKind::NotFound)?;
        Ok(Box::new(Cursor::new(bytes.clone())))
    }
}
