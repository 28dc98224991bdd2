//! As much of GLB as a plugin needs. What stride sends is valid and regular, so reading it takes few checks.

use serde_json::{Value, json};

const SHORT: u64 = 5123;
const INTEGER: u64 = 5125;
const FLOAT: u64 = 5126;

pub(crate) struct Glb {
    pub(crate) json: Value,
    binary: Vec<u8>,
}

impl Glb {
    pub(crate) fn new() -> Self {
        Self { json: json!({ "asset": { "version": "2.0" } }), binary: Vec::new() }
    }

    pub(crate) fn parse(file: &[u8]) -> Option<Self> {
        let length = u32::from_le_bytes(*file.get(12..)?.first_chunk()?);
        let (json, rest) = file.get(20..)?.split_at_checked(length as usize)?;
        Some(Self { json: serde_json::from_slice(json).ok()?, binary: rest.get(8..).unwrap_or_default().into() })
    }

    pub(crate) fn into_bytes(mut self) -> Vec<u8> {
        self.push("buffers", json!({ "byteLength": self.binary.len() }));
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + json.len() + self.binary.len()), word(json.len()), *b"JSON"];
        [header.as_flattened(), &json, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    /// The item of a list that an index names; null if the index is.
    pub(crate) fn item(&self, list: &str, index: &Value) -> &Value {
        index.as_u64().map_or(&Value::Null, |index| &self.json[list][index as usize])
    }

    pub(crate) fn view(&self, index: &Value) -> &[u8] {
        let view = self.item("bufferViews", index);
        &self.binary[whole(&view["byteOffset"])..][..whole(&view["byteLength"])]
    }

    /// The numbers of a mesh's accessor, which has a packed view to itself. Empty if the index is null.
    pub(crate) fn numbers(&self, index: &Value) -> Vec<f64> {
        let accessor = self.item("accessors", index);
        let bytes = self.view(&accessor["bufferView"]);
        match accessor["componentType"].as_u64() {
            Some(SHORT) => bytes.as_chunks().0.iter().map(|&it| u16::from_le_bytes(it).into()).collect(),
            Some(INTEGER) => bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it).into()).collect(),
            _ => bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it).into()).collect(),
        }
    }

    /// Appends to one of the top lists, and returns the index.
    pub(crate) fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items = if let Value::Array(items) = self.json[list].take() { items } else { Vec::new() };
        items.push(item);
        let index = items.len() - 1;
        self.json[list] = items.into();
        index
    }

    pub(crate) fn push_vectors(&mut self, numbers: impl Iterator<Item = f32>, width: usize) -> usize {
        self.push_accessor(numbers.map(f32::to_le_bytes).collect(), FLOAT, &format!("VEC{width}"), width)
    }

    pub(crate) fn push_indices(&mut self, indices: &[u32]) -> usize {
        self.push_accessor(indices.iter().map(|index| index.to_le_bytes()).collect(), INTEGER, "SCALAR", 1)
    }

    /// Stride works out the bounds of positions itself, so none are given.
    fn push_accessor(&mut self, numbers: Vec<[u8; 4]>, component: u64, shape: &str, width: usize) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": 4 * numbers.len() });
        let (view, count) = (self.push("bufferViews", view), numbers.len() / width);
        self.binary.extend(numbers.as_flattened());
        self.push("accessors", json!({ "bufferView": view, "componentType": component, "type": shape, "count": count }))
    }
}

/// The items of an array; none if it is absent.
pub(crate) fn items(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

fn whole(number: &Value) -> usize {
    number.as_u64().unwrap_or(0) as usize
}
