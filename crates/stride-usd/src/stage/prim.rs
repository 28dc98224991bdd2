//! A composed prim.

use std::collections::BTreeSet;
use std::rc::Rc;

use openusd::pcp::MapFunction;
use openusd::sdf::{self, LayerOffset, Specifier};

use super::value_clips::Anchored;
use crate::layer::{Fields, PrimSpec, UsdValue};
use crate::note::{self, Note};

/// A prim with every opinion on it.
pub(crate) struct Prim {
    pub(crate) path: String,
    pub(crate) parent: Option<Rc<Prim>>,
    /// Strongest first.
    pub(super) sites: Vec<Site>,
    /// The value clips that it names itself.
    pub(super) sequences: Vec<Anchored>,
}

/// One spec of a prim.
#[derive(Clone)]
pub(super) struct Site {
    pub(super) layer: usize,
    /// In its layer.
    pub(super) path: String,
    pub(super) spec: Rc<PrimSpec>,
    /// From its time codes to the stage's.
    pub(super) offset: LayerOffset,
    /// From its layer's paths to the stage's, if they differ.
    pub(super) to_stage: Option<MapFunction>,
}

impl Prim {
    pub(crate) fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The name that it had before USD's rules for names.
    pub(crate) fn real_name(&self) -> String {
        self.metadata("displayName").and_then(UsdValue::text).unwrap_or(self.name()).into()
    }

    /// Its schema, such as `Mesh`; empty if it has none.
    pub(crate) fn kind(&self) -> &str {
        let kinds = self.sites.iter().filter_map(|site| site.spec.fields.get("typeName")?.text());
        kinds.into_iter().find(|kind| !kind.is_empty()).unwrap_or_default()
    }

    pub(crate) fn metadata(&self, name: &str) -> Option<&UsdValue> {
        self.sites.iter().find_map(|site| Some(&**site.spec.fields.get(name)?))
    }

    /// The entries of `customData`, strongest first.
    pub(crate) fn custom_data(&self) -> impl Iterator<Item = (&String, &Rc<UsdValue>)> {
        let dictionaries = self.sites.iter().filter_map(|site| match &**site.spec.fields.get("customData")? {
            UsdValue::Dictionary(entries) => Some(entries),
            _ => None,
        });
        dictionaries.flatten()
    }

    /// What stride noted when it wrote the prim.
    pub(crate) fn note(&self) -> Note {
        let text = self.custom_data().find(|(key, _)| *key == note::KEY).and_then(|(_, value)| value.text());
        text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    /// Whether it is a `def`, and active.
    pub(super) fn is_present(&self) -> bool {
        let mut specifiers = self.sites.iter().filter_map(|site| site.spec.fields.get("specifier")?.structure());
        specifiers.find(|specifier| **specifier != Specifier::Over.into()) == Some(&Specifier::Def.into())
            && self.metadata("active").and_then(UsdValue::flag) != Some(false)
    }

    /// Itself, its parent, and so on.
    pub(crate) fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |prim| prim.parent.as_deref())
    }

    /// The names of the properties in a namespace, without it.
    pub(crate) fn names_in(&self, prefix: &str) -> BTreeSet<&str> {
        let names = self.sites.iter().flat_map(|site| site.spec.properties.keys());
        names.filter_map(|name| name.strip_prefix(prefix)).collect()
    }

    /// Whether the value of some property changes with time, by samples or by a spline.
    pub(crate) fn varying(&self) -> impl Iterator<Item = &str> {
        let properties = self.sites.iter().flat_map(|site| &site.spec.properties);
        let varies = |fields: &Fields| match fields.get("timeSamples").map(|samples| &**samples) {
            Some(UsdValue::Samples(samples)) => samples.windows(2).any(|pair| pair[0].1 != pair[1].1),
            _ => false,
        };
        properties.filter(move |(_, fields)| varies(fields)).map(|(name, _)| name.as_str())
    }

    pub(crate) fn has_splines(&self) -> bool {
        self.sites.iter().flat_map(|site| site.spec.properties.values()).any(|fields| fields.get("spline").is_some())
    }

    /// The addresses of the specs that hold any property but those that are `ignored`. Prims that have the same are
    /// instances of one original.
    pub(crate) fn origins(&self, ignored: impl Fn(&str) -> bool) -> impl Iterator<Item = usize> {
        let sites = self.sites.iter().filter(move |site| !site.spec.properties.keys().all(|name| ignored(name)));
        sites.map(|site| Rc::as_ptr(&site.spec) as usize)
    }

    pub(super) fn opinions<'a>(&'a self, property: &str) -> impl Iterator<Item = (&'a Site, &'a Fields)> {
        self.sites.iter().filter_map(move |site| Some((site, site.spec.properties.get(property)?)))
    }

    /// A field of a property, such as a primvar's `interpolation`.
    pub(crate) fn field(&self, property: &str, name: &str) -> Option<&UsdValue> {
        self.opinions(property).find_map(|(_, fields)| Some(&**fields.get(name)?))
    }

    /// The paths that a relationship targets, or that an attribute is connected to. None if nothing says.
    pub(crate) fn targets(&self, property: &str) -> Option<Vec<String>> {
        let (mut front, mut backs, mut deleted, mut said) = (Vec::new(), Vec::new(), BTreeSet::new(), false);
        for (site, fields) in self.opinions(property) {
            let list = fields.get("targetPaths").or(fields.get("connectionPaths")).and_then(|list| list.structure());
            let Some(sdf::Value::PathListOp(list)) = list else { continue };
            let kept = |paths: &[sdf::Path]| -> Vec<String> {
                paths.iter().filter_map(|path| site.on_stage(path)).filter(|path| !deleted.contains(path)).collect()
            };
            said = true;
            front.extend(kept(if list.explicit { &list.explicit_items } else { &list.prepended_items }));
            if list.explicit {
                break;
            }
            backs.push([kept(&list.added_items), kept(&list.appended_items)].concat());
            deleted.extend(list.deleted_items.iter().filter_map(|path| site.on_stage(path)));
        }
        let mut seen = BTreeSet::new();
        front.extend(backs.into_iter().rev().flatten());
        front.retain(|path| seen.insert(path.clone()));
        said.then_some(front)
    }

    /// The first target of a relationship, on this prim or the nearest above it that has one.
    pub(crate) fn inherited_target(&self, property: &str) -> Option<String> {
        self.lineage().find_map(|prim| prim.targets(property))?.into_iter().next()
    }
}

impl Site {
    /// None for a path outside of what its arc brings in.
    fn on_stage(&self, path: &sdf::Path) -> Option<String> {
        let path = super::bounds::absolute(&self.path, path).strip_all_variant_selections();
        let path = match &self.to_stage {
            Some(map) => map.map_source_to_target(&path)?,
            None => path,
        };
        Some(path.as_str().into())
    }
}
