//! The tree that an FBX file is, and its encoding.

use std::borrow::Cow;

use fbxcel::writer::v7400::binary::{AttributesWriter, Result, Writer};
use glam::{DAffine3, DMat4};
use stride_host::Spool;

/// A record of the file.
pub(super) struct Element<'a> {
    pub(super) name: &'static str,
    pub(super) attributes: Vec<Attribute<'a>>,
    pub(super) children: Vec<Element<'a>>,
}

/// An element from its name and attributes.
macro_rules! element {
    ($name:expr $(, $attribute:expr)* $(,)?) => {
        $crate::write::element::Element { name: $name, attributes: vec![$($attribute.into()),*], children: Vec::new() }
    };
}
pub(super) use element;

/// Arrays are made as they are written, so that a mesh is never held twice. They are not compressed, which would
/// take several times as long as all the rest.
type Array<'a> = Box<dyn FnOnce(&mut AttributesWriter<Spool>) -> Result<()> + 'a>;

pub(super) enum Attribute<'a> {
    /// ufbx reads fbxcel's false as true, so there is only this.
    True,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Text(Cow<'a, str>),
    Bytes(&'a [u8]),
    Array(Array<'a>),
}

macro_rules! attributes {
    ($($from:ty => $variant:ident,)*) => {$(
        impl<'a> From<$from> for Attribute<'a> {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

attributes! {
    i32 => Int,
    i64 => Long,
    f64 => Double,
    &'a str => Text,
    String => Text,
    &'a [u8] => Bytes,
}

macro_rules! arrays {
    ($($name:ident: $item:ty => $append:ident,)*) => {$(
        pub(super) fn $name<'a>(items: impl IntoIterator<Item = $item> + 'a) -> Attribute<'a> {
            Attribute::Array(Box::new(|attributes| attributes.$append(None, items)))
        }
    )*};
}

arrays! {
    ints: i32 => append_arr_i32_from_iter,
    longs: i64 => append_arr_i64_from_iter,
    floats: f32 => append_arr_f32_from_iter,
    doubles: f64 => append_arr_f64_from_iter,
}

pub(super) fn matrix(matrix: DAffine3) -> Attribute<'static> {
    doubles(DMat4::from(matrix).to_cols_array())
}

impl Element<'_> {
    pub(super) fn with(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    pub(super) fn encode(self, writer: &mut Writer<Spool>) -> Result<()> {
        let mut attributes = writer.new_node(self.name)?;
        for attribute in self.attributes {
            match attribute {
                Attribute::True => attributes.append_bool(true),
                Attribute::Int(value) => attributes.append_i32(value),
                Attribute::Long(value) => attributes.append_i64(value),
                Attribute::Float(value) => attributes.append_f32(value),
                Attribute::Double(value) => attributes.append_f64(value),
                Attribute::Text(text) => attributes.append_string_direct(&text),
                Attribute::Bytes(bytes) => attributes.append_binary_direct(bytes),
                Attribute::Array(append) => append(&mut attributes),
            }?;
        }
        self.children.into_iter().try_for_each(|child| child.encode(writer))?;
        writer.close_node()
    }
}
