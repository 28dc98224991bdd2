//! The typed properties of an object: FBX's own, the user's, and the record.

use glam::DVec3;
use serde_json::Value;
use stride_scene::Properties;

use super::element::{Attribute, Element, element};
use crate::record::{self, Record};

/// Names, or starts of names, that readers would take for FBX's own even on a user property.
const RESERVED: [&str; 16] = [
    "Lcl ",
    "Geometric",
    "PreRotation",
    "PostRotation",
    "RotationOffset",
    "RotationPivot",
    "RotationOrder",
    "RotationActive",
    "RotationSpaceForLimitOnly",
    "ScalingOffset",
    "ScalingPivot",
    "InheritType",
    "Visibility",
    "LookAtProperty",
    "Original|",
    record::PROPERTY,
];

/// A `Properties70` element in the making.
#[derive(Default)]
pub(super) struct Props<'a>(Vec<Element<'a>>);

impl<'a> Props<'a> {
    fn add<const N: usize>(mut self, head: [&'a str; 4], values: [impl Into<Attribute<'a>>; N]) -> Self {
        let attributes = head.into_iter().map(Attribute::from).chain(values.map(Into::into)).collect();
        self.0.push(Element { attributes, ..element!("P") });
        self
    }

    pub(super) fn int(self, name: &'a str, value: i32) -> Self {
        self.add([name, "int", "Integer", ""], [value])
    }

    pub(super) fn choice(self, name: &'a str, value: i32) -> Self {
        self.add([name, "enum", "", ""], [value])
    }

    pub(super) fn flag(self, name: &'a str, value: bool) -> Self {
        self.add([name, "bool", "", ""], [i32::from(value)])
    }

    pub(super) fn double(self, name: &'a str, value: f64) -> Self {
        self.add([name, "double", "Number", ""], [value])
    }

    /// A number that can be animated.
    pub(super) fn number(self, name: &'a str, value: f64) -> Self {
        self.add([name, "Number", "", "A"], [value])
    }

    /// Numbers that can be animated, and whose type has the property's own name.
    pub(super) fn own_type<const N: usize>(self, name: &'a str, values: [impl Into<Attribute<'a>>; N]) -> Self {
        self.add([name, name, "", "A"], values)
    }

    pub(super) fn vector(self, name: &'a str, value: DVec3) -> Self {
        self.add([name, "Vector", "", "A"], value.to_array())
    }

    pub(super) fn color(self, name: &'a str, value: [f32; 3]) -> Self {
        self.add([name, "Color", "", "A"], value.map(f64::from))
    }

    pub(super) fn text(self, name: &'a str, value: impl Into<Attribute<'a>>) -> Self {
        self.add([name, "KString", "", ""], [value])
    }

    pub(super) fn path(self, name: &'a str, file: String) -> Self {
        self.add([name, "KString", "XRefUrl", ""], [file])
    }

    /// The parent of the properties whose names are its own, a `|`, and theirs.
    pub(super) fn compound(self, name: &'a str) -> Self {
        self.add([name, "Compound", "", ""], [0; 0])
    }

    /// One of a Maya shader's numbers.
    pub(super) fn single(self, name: &'a str, value: f32) -> Self {
        self.add([name, "Float", "", "A"], [Attribute::Float(value)])
    }

    /// One of a Maya shader's colours, or a socket for a texture.
    pub(super) fn triple(self, name: &'a str, value: [f32; 3]) -> Self {
        self.add([name, "Vector3D", "Vector", ""], value.map(f64::from))
    }

    pub(super) fn time(self, name: &'a str, ticks: i64) -> Self {
        self.add([name, "KTime", "Time", ""], [ticks])
    }

    /// Adds custom properties and the record. Call it last, so that it sees which names are taken.
    pub(super) fn custom(mut self, properties: &'a Properties, mut record: Record) -> Self {
        let own = self.0.len();
        for (name, value) in properties {
            let is_named = |prop: &Element| matches!(&prop.attributes[0], Attribute::Text(text) if text == name);
            let is_reserved =
                RESERVED.iter().any(|start| name.starts_with(start)) || self.0[..own].iter().any(is_named);
            if is_reserved || name.is_empty() || name.contains(['|', '\0']) {
                record.reserved.insert(name.clone(), value.clone());
            } else {
                self = self.user(name, value, &mut record);
            }
        }
        self.record(record)
    }

    fn user(self, name: &'a str, value: &'a Value, record: &mut Record) -> Self {
        let float = |value: &Value| value.as_f64().filter(|_| value.is_f64());
        if let Some(flag) = value.as_bool() {
            self.add([name, "Bool", "", "A+U"], [i32::from(flag)])
        } else if let Some(whole) = value.as_i64().and_then(|whole| i32::try_from(whole).ok()) {
            self.add([name, "Integer", "", "A+U"], [whole])
        } else if let Some(number) = float(value) {
            self.add([name, "Number", "", "A+U"], [number])
        } else if let Some(text) = value.as_str().filter(|text| !text.contains('\0')) {
            self.add([name, "KString", "", "U"], [text])
        } else if let Some([x, y, z]) = value.as_array().map(Vec::as_slice)
            && let [Some(x), Some(y), Some(z)] = [x, y, z].map(float)
        {
            self.add([name, "Vector", "", "A+U"], [x, y, z])
        } else {
            record.json.push(name.into());
            self.add([name, "KString", "", "U"], [value.to_string()])
        }
    }

    /// Adds a record, unless it says nothing.
    pub(super) fn record(self, record: Record) -> Self {
        match (record != Record::default()).then(|| serde_json::to_string(&record)) {
            Some(Ok(json)) => self.add([record::PROPERTY, "KString", "", "H"], [json]),
            _ => self,
        }
    }

    pub(super) fn finish(self) -> Element<'a> {
        element!("Properties70").with(self.0)
    }
}
