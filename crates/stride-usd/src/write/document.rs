//! The specs of a layer, as they are gathered.

use std::collections::{HashMap, HashSet};

use openusd::sdf::{self, ListOp, SpecData, SpecType, Specifier, Value, Variability};
use serde_json::Value as Json;
use stride_scene::Properties;

use crate::layer::child_path;
use crate::note::{self, Note, USER_PROPERTIES};

/// The most letters of a name that go into a path, which every spec below it repeats.
const LONGEST_NAME: usize = 100;

#[derive(Default)]
pub(super) struct UsdDocument {
    pub(super) specs: HashMap<sdf::Path, SpecData>,
    /// Of the children of each prim.
    names: HashMap<String, PrimNames>,
    /// The prims whose children other specs have opinions on, by their paths below the top.
    overridden: HashSet<String>,
}

/// Names that USD allows and that differ, each with the next number to try after it.
#[derive(Default)]
pub(super) struct PrimNames(HashMap<String, usize>);

impl PrimNames {
    /// Only ASCII is kept, as releases before 2024 refuse any other letter. `kind` stands in for no name.
    pub(super) fn claim(&mut self, wanted: &str, kind: &str) -> String {
        let wanted = if wanted.is_empty() { kind } else { wanted };
        let letters = wanted.chars().take(LONGEST_NAME).map(|it| if it.is_ascii_alphanumeric() { it } else { '_' });
        let needs_start = wanted.starts_with(|first: char| first.is_ascii_digit());
        let stem: String = needs_start.then_some('_').into_iter().chain(letters).collect();
        let mut name = stem.clone();
        while self.0.contains_key(&name) {
            let next = self.0.entry(stem.clone()).or_default();
            *next += 1;
            name = format!("{stem}_{next}");
        }
        self.0.insert(name.clone(), 0);
        name
    }
}

impl UsdDocument {
    /// Adds a prim under a name like `wanted` or, if that is empty, like its kind, and returns its path.
    pub(super) fn define(&mut self, parent: &str, wanted: &str, kind: &str) -> String {
        let name = self.names.entry(parent.into()).or_default().claim(wanted, kind);
        let path = self.child(parent, &name, Specifier::Def);
        self.metadata(&path, "typeName", Value::token(kind));
        path
    }

    /// Adds a prim that is not drawn, and is there to be referred to.
    pub(super) fn class(&mut self, parent: &str, wanted: &str) -> String {
        let name = self.names.entry(parent.into()).or_default().claim(wanted, "class");
        self.child(parent, &name, Specifier::Class)
    }

    /// The spec below `base` for opinions on the prim at `relative`, which starts with `/`.
    pub(super) fn over(&mut self, base: &str, relative: &str) -> String {
        self.overridden.extend(relative.match_indices('/').map(|(end, _)| relative[..end].to_owned()));
        relative.split('/').skip(1).fold(base.into(), |parent, name| self.child(&parent, name, Specifier::Over))
    }

    fn child(&mut self, parent: &str, name: &str, specifier: Specifier) -> String {
        let path = child_path(parent, name);
        if !self.specs.contains_key(&path.as_str().into()) {
            self.list(parent, "primChildren", name);
            self.metadata(&path, "specifier", specifier);
        }
        path
    }

    /// States the order of the children of the prims at and below `path`. Otherwise those that weaker specs name
    /// would come first.
    pub(super) fn keep_order(&mut self, path: &str) {
        let Some(Value::TokenVec(names)) = self.spec(path).get("primChildren").cloned() else { return };
        if names.len() > 1 {
            self.metadata(path, "primOrder", Value::TokenVec(names.clone()));
        }
        for child in names.iter().map(|name| child_path(path, name)) {
            if self.overridden.contains(&child[super::TOP.len()..]) {
                self.keep_order(&child);
            }
        }
    }

    /// Gives a prim a set of variants with the first selected, and returns their paths.
    pub(super) fn variants(&mut self, path: &str, set: &str, names: &[String]) -> Vec<String> {
        self.list(path, "variantSetChildren", set);
        self.metadata(path, "variantSetNames", Value::StringListOp(ListOp::prepended([set.to_owned()])));
        self.metadata(path, "variantSelection", Value::VariantSelectionMap([(set.into(), names[0].clone())].into()));
        let add = |name: &String| {
            let variant = format!("{path}{{{set}={name}}}");
            self.list(&format!("{path}{{{set}=}}"), "variantChildren", name);
            self.spec(&variant);
            variant
        };
        names.iter().map(add).collect()
    }

    pub(super) fn refer(&mut self, path: &str, to: &str) {
        let reference = sdf::Reference { prim_path: to.into(), ..Default::default() };
        self.metadata(path, "references", Value::ReferenceListOp(ListOp::prepended([reference])));
    }

    /// Applies an API schema, once.
    pub(super) fn apply(&mut self, path: &str, schema: &str) {
        let schemas = Value::TokenListOp(ListOp::prepended([schema.into()]));
        match self.spec(path).get_mut("apiSchemas") {
            Some(Value::TokenListOp(list)) if list.iter().any(|applied| applied == schema) => {}
            Some(Value::TokenListOp(list)) => list.prepended_items.push(schema.into()),
            _ => self.metadata(path, "apiSchemas", schemas),
        }
    }

    /// Sets a field of any spec.
    pub(super) fn metadata(&mut self, path: &str, field: &str, value: impl Into<Value>) {
        self.spec(path).add(field, value);
    }

    /// Declares an attribute of a type such as `float3[]`, and returns its path.
    pub(super) fn declare(&mut self, prim: &str, kind: &str, name: &str) -> String {
        let (path, uniform) = (self.property(prim, name, SpecType::Attribute), kind.strip_prefix("uniform "));
        self.metadata(&path, "typeName", Value::token(uniform.unwrap_or(kind)));
        if uniform.is_some() {
            self.metadata(&path, "variability", Variability::Uniform);
        }
        path
    }

    /// Declares an attribute with a default value, and returns its path.
    pub(super) fn set(&mut self, prim: &str, kind: &str, name: &str, value: impl Into<Value>) -> String {
        let path = self.declare(prim, kind, name);
        self.metadata(&path, "default", value);
        path
    }

    pub(super) fn connect(&mut self, prim: &str, kind: &str, name: &str, source: &str) {
        let path = self.declare(prim, kind, name);
        self.metadata(&path, "connectionPaths", Value::PathListOp(ListOp::explicit([source.into()])));
    }

    pub(super) fn relate<'a>(&mut self, prim: &str, name: &str, targets: impl IntoIterator<Item = &'a String>) {
        let path = self.property(prim, name, SpecType::Relationship);
        let targets = ListOp::explicit(targets.into_iter().map(|target| target.as_str().into()));
        self.metadata(&path, "targetPaths", Value::PathListOp(targets));
    }

    /// Gives a prim its real name if its own is another, its custom properties, and a note.
    pub(super) fn describe(&mut self, path: &str, name: Option<&str>, properties: &Properties, mut note: Note) {
        if let Some(name) = name.filter(|&name| path.rsplit('/').next() != Some(name)) {
            self.metadata(path, "displayName", name.to_owned());
        }
        for (key, json) in properties {
            match attribute(json).filter(|_| PrimNames::default().claim(key, "key") == *key) {
                Some((kind, value)) => {
                    let attribute = self.set(path, kind, &[USER_PROPERTIES, key].concat(), value);
                    self.metadata(&attribute, "custom", true);
                }
                None => drop(note.properties.insert(key.clone(), json.clone())),
            }
        }
        if note != Note::default() {
            let note = Value::String(serde_json::to_string(&note).unwrap_or_default());
            self.metadata(path, "customData", Value::Dictionary([(note::KEY.into(), note)].into()));
        }
    }

    fn property(&mut self, prim: &str, name: &str, kind: SpecType) -> String {
        let path = format!("{prim}.{name}");
        if !self.specs.contains_key(&path.as_str().into()) {
            self.list(prim, "propertyChildren", name);
            self.specs.insert(path.as_str().into(), SpecData::new(kind));
        }
        path
    }

    fn list(&mut self, path: &str, field: &str, name: &str) {
        match self.spec(path).get_mut(field) {
            Some(Value::TokenVec(names)) => names.push(name.into()),
            _ => self.metadata(path, field, Value::token_vec([name])),
        }
    }

    fn spec(&mut self, path: &str) -> &mut SpecData {
        self.specs.entry(path.into()).or_insert_with(|| SpecData::new(crate::layer::kind_of(path)))
    }
}

/// The type and value of an attribute that is read back as this very JSON.
fn attribute(json: &Json) -> Option<(&'static str, Value)> {
    match json {
        Json::Bool(flag) => Some(("bool", (*flag).into())),
        // A binary layer ends its strings with a zero.
        Json::String(text) => (!text.contains('\0')).then(|| ("string", text.clone().into())),
        Json::Number(number) if number.is_f64() => {
            number.as_f64().filter(|it| it.fract() != 0.0).map(|it| ("double", it.into()))
        }
        Json::Number(number) => Some(("int", i32::try_from(number.as_i64()?).ok()?.into())),
        _ => None,
    }
}
