//! One file of opinions, from text or binary, before any composition.

pub(crate) mod binary;
mod screen;
mod text;
mod value;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::rc::Rc;

use openusd::sdf::SpecType;
use stride_host::Result;

pub(crate) use self::value::UsdValue;
use crate::budget::UsdBudget;
use crate::fault;

/// How a text layer starts.
pub(crate) const TEXT_MAGIC: &str = "#usda";

/// The specs of a layer's prims and variants by their paths, and its own under `/`.
#[derive(Default)]
pub(crate) struct Layer {
    pub(crate) specs: HashMap<String, Rc<PrimSpec>>,
}

/// What one layer says of one prim.
#[derive(Clone, Default)]
pub(crate) struct PrimSpec {
    pub(crate) fields: Fields,
    pub(crate) properties: BTreeMap<String, Fields>,
}

/// Named values. A binary file shares equal sets, and so does this.
#[derive(Clone, Default)]
pub(crate) struct Fields(Rc<[(String, Rc<UsdValue>)]>);

impl Fields {
    pub(crate) fn of(name: &str, value: UsdValue) -> Self {
        Self([(name.into(), Rc::new(value))].into())
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Rc<UsdValue>> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// A list of names, such as `primChildren`.
    pub(crate) fn names(&self, name: &str) -> &[String] {
        self.get(name).map_or(&[], |value| value.texts())
    }
}

impl Layer {
    /// Decodes a layer by its content. `path` is for messages.
    pub(crate) fn decode(bytes: &[u8], path: &Path, budget: &UsdBudget) -> Result<Self> {
        if bytes.starts_with(openusd::usdc::MAGIC) {
            return binary::layer(bytes, budget);
        }
        let text = stride_host::text::decode(bytes);
        if !text.trim_start().starts_with(TEXT_MAGIC) {
            return Err(fault("this is not a USD file: it starts with neither '#usda' nor 'PXR-USDC'"));
        }
        text::layer(&text, path, budget)
    }

    /// The layer's own metadata.
    pub(crate) fn metadata(&self, name: &str) -> Option<&UsdValue> {
        Some(self.specs.get("/")?.fields.get(name)?)
    }

    fn add_prim(&mut self, path: &str, fields: Fields) {
        self.spec(path).fields = fields;
    }

    fn add_property(&mut self, path: &str, fields: Fields) {
        if let Some((prim, name)) = path.rsplit_once('.') {
            self.spec(prim).properties.insert(name.into(), fields);
        }
    }

    fn spec(&mut self, path: &str) -> &mut PrimSpec {
        Rc::make_mut(self.specs.entry(path.into()).or_default())
    }
}

/// The path of a child of a prim, of a variant, or of the root.
pub(crate) fn child_path(parent: &str, name: &str) -> String {
    [parent, if parent.ends_with(['/', '}']) { "" } else { "/" }, name].concat()
}

/// The kind of the spec at a path that is not a property's.
pub(crate) fn kind_of(path: &str) -> SpecType {
    match path {
        "/" => SpecType::PseudoRoot,
        _ if path.ends_with("=}") => SpecType::VariantSet,
        _ if path.ends_with('}') => SpecType::Variant,
        _ => SpecType::Prim,
    }
}
