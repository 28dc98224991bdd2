//! What the variants of a prim hold, which tells clips from other choices.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use stride_host::{Diagnostic, Result};

use super::library::arcs;
use super::outline::{is_name, is_variant_name};
use super::{ComposedStage, Library, Prim};
use crate::DEEPEST;
use crate::layer::{Layer, child_path};

/// A choice that a prim offers.
pub(crate) struct VariantSet {
    /// The prim's.
    pub(crate) path: String,
    pub(crate) name: String,
    pub(crate) variants: Vec<Variant>,
    pub(crate) selected: Option<String>,
}

/// One of the choices.
#[derive(Default)]
pub(crate) struct Variant {
    pub(crate) name: String,
    /// The prims that it has opinions on.
    pub(crate) touched: BTreeSet<String>,
    /// It has arcs or variants of its own, whose reach is not known.
    pub(crate) has_arcs: bool,
    /// It gives skeletons another animation.
    pub(crate) binds_animation: bool,
    pub(crate) has_samples: bool,
    /// It holds more than transforms and the animation of skeletons.
    pub(crate) changes_model: bool,
}

impl ComposedStage<'_> {
    pub(crate) fn variant_sets(&self, prim: &Prim) -> Vec<VariantSet> {
        let mut sets: BTreeMap<&str, (Vec<Variant>, HashMap<&str, usize>)> = BTreeMap::new();
        for site in &prim.sites {
            let layer = self.library.layer(site.layer);
            for set in site.spec.fields.names("variantSetChildren").iter().collect::<BTreeSet<_>>() {
                let (variants, indices) = sets.entry(set).or_default();
                let spec = layer.specs.get(&format!("{}{{{set}=}}", site.path));
                let names = spec.map_or(&[][..], |spec| spec.fields.names("variantChildren"));
                for name in names.iter().filter(|name| !name.is_empty() && is_variant_name(name)) {
                    let index = *indices.entry(name).or_insert(variants.len());
                    if index == variants.len() {
                        variants.push(Variant { name: name.clone(), ..Variant::default() });
                    }
                    variants[index].survey(layer, &format!("{}{{{set}={name}}}", site.path), &prim.path, 0);
                }
            }
        }
        let set = |(name, (variants, _)): (&str, _)| {
            let choices = prim.sites.iter().filter_map(|site| site.path.strip_suffix('}')?.rsplit('{').next());
            let selected = choices.filter_map(|it| it.strip_prefix(name)?.strip_prefix('=')).map(String::from).next();
            VariantSet { path: prim.path.clone(), name: name.into(), variants, selected }
        };
        sets.into_iter().filter(|(name, _)| is_variant_name(name)).map(set).collect()
    }
}

impl Variant {
    fn survey(&mut self, layer: &Layer, path: &str, on_stage: &str, depth: usize) {
        let Some(spec) = layer.specs.get(path).filter(|_| depth < DEEPEST) else { return };
        self.touched.insert(on_stage.into());
        self.has_arcs |= !arcs(spec).is_empty() || spec.fields.get("variantSelection").is_some();
        let kind = spec.fields.get("typeName").and_then(|kind| kind.text()).unwrap_or_default();
        self.changes_model |= !matches!(kind, "" | "SkelAnimation") || spec.fields.get("active").is_some();
        for (name, fields) in &spec.properties {
            let of_skeleton = ["joints", "translations", "rotations", "scales", "blendShape", "stride:", "skel:anim"];
            self.binds_animation |= name == "skel:animationSource";
            self.has_samples |= fields.get("timeSamples").is_some();
            self.changes_model |= !name.starts_with("xformOp") && !of_skeleton.iter().any(|it| name.starts_with(it));
        }
        for child in spec.fields.names("primChildren").iter().filter(|name| is_name(name)).collect::<BTreeSet<_>>() {
            self.survey(layer, &child_path(path, child), &child_path(on_stage, child), depth + 1);
        }
    }
}

/// The variant that the user asks for in each set.
pub(super) fn wanted<'a>(option: Option<&'a str>, library: &Library) -> Result<BTreeMap<&'a str, &'a str>> {
    let Some(option) = option else { return Ok(BTreeMap::new()) };
    let paths = library.layers().flat_map(|layer| layer.specs.keys());
    let offered = paths.filter_map(|path| path.strip_suffix('}')?.rsplit('{').next()?.split_once('='));
    let offered: BTreeSet<(&str, &str)> = offered.filter(|(_, variant)| !variant.is_empty()).collect();
    let choice = |choice: &'a str| match choice.split_once(':') {
        Some((set, variant)) if offered.contains(&(set.trim(), variant.trim())) => Ok((set.trim(), variant.trim())),
        _ => {
            let names: Vec<String> = offered.iter().map(|(set, variant)| format!("{set}:{variant}")).collect();
            let hint = if names.is_empty() { "it has none".into() } else { format!("it has {}", names.join(", ")) };
            Err(Diagnostic::error(format!("there is no variant '{choice}'")).hint(hint).into())
        }
    };
    option.split(',').map(choice).collect()
}
