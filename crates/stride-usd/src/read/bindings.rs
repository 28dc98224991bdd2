//! Which material a prim has.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use stride_host::Result;

use super::UsdReader;
use crate::layer::UsdValue;
use crate::stage::Prim;

/// The purposes of bindings, best first: for previews, for all, and for final renders.
const PURPOSES: [&str; 3] = [":preview", "", ":full"];

/// The bindings that each prim makes for each purpose, strongest first.
#[derive(Default)]
pub(super) struct Bindings(HashMap<String, Rc<[Vec<MaterialBinding>]>>);

struct MaterialBinding {
    material: String,
    /// It wins over the bindings of the prims below.
    is_stronger: bool,
    /// The paths that its collection includes and excludes. With none, it binds all below.
    collection: Option<[HashSet<String>; 2]>,
}

impl MaterialBinding {
    fn covers(&self, prim: &Prim) -> bool {
        self.collection.as_ref().is_none_or(|[includes, excludes]| {
            let nearest = prim.lineage().find(|it| includes.contains(&it.path) || excludes.contains(&it.path));
            nearest.is_some_and(|it| !excludes.contains(&it.path))
        })
    }
}

impl UsdReader<'_> {
    /// The look of the nearest binding, unless one above it is stronger.
    pub(super) fn bound_look(&mut self, prim: &Prim) -> Result<Option<usize>> {
        let all = prim.lineage().map(|owner| self.bindings(owner)).collect::<Result<Vec<_>>>()?;
        for purpose in 0..PURPOSES.len() {
            let covering = all.iter().filter_map(|own| own[purpose].iter().find(|binding| binding.covers(prim)));
            let Some(binding) = covering.reduce(|below, above| if above.is_stronger { above } else { below }) else {
                continue;
            };
            match self.stage.prim(&binding.material)? {
                Some(material) => return self.look(&material).map(Some),
                None => self.losses.add("broken-reference", "materials that are bound are missing", &binding.material),
            }
        }
        Ok(None)
    }

    fn bindings(&mut self, owner: &Prim) -> Result<Rc<[Vec<MaterialBinding>]>> {
        if !self.found.bindings.0.contains_key(&owner.path) {
            let bindings = PURPOSES.iter().map(|purpose| self.read_bindings(owner, purpose)).collect::<Result<_>>()?;
            self.found.bindings.0.insert(owner.path.clone(), bindings);
        }
        Ok(Rc::clone(&self.found.bindings.0[&owner.path]))
    }

    /// Those through collections come before the direct one.
    fn read_bindings(&self, owner: &Prim, purpose: &str) -> Result<Vec<MaterialBinding>> {
        let prefix = format!("material:binding:collection{purpose}:");
        let names = owner.names_in(&prefix).into_iter().filter(|name| !name.contains(':'));
        let mut bindings = Vec::new();
        for name in names.map(|name| format!("{prefix}{name}")).chain([format!("material:binding{purpose}")]) {
            let targets = owner.targets(&name).unwrap_or_default();
            let (material, collection) = match &targets[..] {
                [collection, material] if name.starts_with(&prefix) => (material, Some(self.collection(collection)?)),
                [material, ..] if !name.starts_with(&prefix) => (material, None),
                _ => continue,
            };
            let is_stronger =
                owner.field(&name, "bindMaterialAs").and_then(UsdValue::text) == Some("strongerThanDescendants");
            bindings.push(MaterialBinding { material: material.clone(), is_stronger, collection });
        }
        Ok(bindings)
    }

    /// The paths that a collection includes and excludes.
    fn collection(&self, path: &str) -> Result<[HashSet<String>; 2]> {
        let (holder, name) = path.rsplit_once('.').unwrap_or_default();
        let holder = self.stage.prim(holder)?;
        let listed = |list| holder.as_ref().and_then(|it| it.targets(&format!("{name}:{list}"))).unwrap_or_default();
        let lists = ["includes", "excludes"].map(listed);
        self.budget.spend(lists.iter().flatten().map(|path| path.len() + size_of::<String>()).sum(), 1)?;
        Ok(lists.map(HashSet::from_iter))
    }
}
