//! The one buffer, and its accessors. It borrows the scene's arrays, so they are copied only into the output.

use std::borrow::Cow;
use std::io::{self, Write};

use bytemuck::Pod;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType, Type, sparse};
use gltf::json::buffer::{Target, View};
use gltf::json::validation::Checked::Valid;

use super::{index, push};
use crate::document::{Accessor, Document};

/// The types of elements of one to four numbers.
pub(super) const SHAPES: [Type; 4] = [Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4];

/// A number that glTF can store.
pub(super) trait Component: Pod {
    const TYPE: ComponentType;

    fn piece(numbers: Cow<'_, [Self]>) -> BufferRun<'_>;
}

/// A run of numbers in the buffer.
pub(super) enum BufferRun<'a> {
    U8(Cow<'a, [u8]>),
    U16(Cow<'a, [u16]>),
    U32(Cow<'a, [u32]>),
    F32(Cow<'a, [f32]>),
}

macro_rules! components {
    ($($type:ty: $name:ident),*) => {
        $(impl Component for $type {
            const TYPE: ComponentType = ComponentType::$name;

            fn piece(numbers: Cow<'_, [Self]>) -> BufferRun<'_> {
                BufferRun::$name(numbers)
            }
        })*

        impl BufferRun<'_> {
            fn bytes(&self) -> &[u8] {
                match self {
                    $(Self::$name(numbers) => bytemuck::cast_slice(numbers),)*
                }
            }
        }
    };
}

components!(u8: U8, u16: U16, u32: U32, f32: F32);

/// What an accessor is for, which decides its view.
#[derive(Clone, Copy)]
pub(super) enum AccessorRole {
    Vertices,
    Indices,
    Matrices,
    /// Neighbours share a view, which keeps the JSON of a crowd small.
    Keys,
}

#[derive(Default)]
pub(super) struct Binary<'a> {
    /// Each is padded to four bytes.
    pieces: Vec<BufferRun<'a>>,
    length: usize,
    views: Vec<View>,
    accessors: Vec<Accessor>,
    last_view_is_shared: bool,
}

impl<'a> Binary<'a> {
    /// Adds a view of its own, and returns its index.
    pub(super) fn view<T: Component>(&mut self, numbers: Cow<'a, [T]>, target: Option<Target>) -> usize {
        self.last_view_is_shared = false;
        let view = View {
            buffer: index(0),
            byte_length: size_of_val(&*numbers).into(),
            byte_offset: Some(self.length.into()),
            byte_stride: None,
            name: None,
            target: target.map(Valid),
            extensions: None,
            extras: None,
        };
        self.add(numbers);
        push(&mut self.views, view)
    }

    /// Adds an accessor, and returns its index.
    pub(super) fn numbers<T: Component>(&mut self, numbers: Cow<'a, [T]>, shape: Type, role: AccessorRole) -> usize {
        let count = numbers.len() / shape.multiplicity();
        let (view, offset) = match role {
            AccessorRole::Vertices => (self.view(numbers, Some(Target::ArrayBuffer)), 0),
            AccessorRole::Indices => (self.view(numbers, Some(Target::ElementArrayBuffer)), 0),
            AccessorRole::Matrices => (self.view(numbers, None), 0),
            AccessorRole::Keys => self.shared_view(numbers),
        };
        let (buffer_view, byte_offset) = (Some(index(view)), (offset > 0).then(|| offset.into()));
        push(&mut self.accessors, Accessor { buffer_view, byte_offset, ..accessor(T::TYPE, shape, count) })
    }

    /// Adds an accessor of vertices, and returns its index.
    pub(super) fn vertices<T: Component, const N: usize>(&mut self, rows: impl Into<Cow<'a, [[T; N]]>>) -> usize {
        let numbers = match rows.into() {
            Cow::Borrowed(rows) => rows.as_flattened().into(),
            Cow::Owned(rows) => rows.into_flattened().into(),
        };
        self.numbers(numbers, SHAPES[N - 1], AccessorRole::Vertices)
    }

    /// Adds the offsets of a morph target, as a sparse accessor if few of them move. Empty means `count` zeros.
    pub(super) fn offsets(&mut self, offsets: &'a [[f32; 3]], count: usize) -> usize {
        let moved = || (0..).zip(offsets).filter(|(_, offset)| **offset != [0.0; 3]);
        if moved().count() > count / 2 {
            return self.vertices(offsets);
        }
        let (mut places, mut values): (Vec<u32>, Vec<[f32; 3]>) = moved().unzip();
        if places.is_empty() {
            // Some importers fail on an accessor with no data at all.
            (places, values) = (vec![0], vec![[0.0; 3]]);
        }
        let sparse = sparse::Sparse {
            count: places.len().into(),
            indices: sparse::Indices {
                buffer_view: index(self.view(places.into(), None)),
                byte_offset: 0_usize.into(),
                component_type: Valid(IndexComponentType(ComponentType::U32)),
                extensions: None,
                extras: None,
            },
            values: sparse::Values {
                buffer_view: index(self.view(values.into_flattened().into(), None)),
                byte_offset: 0_usize.into(),
                extensions: None,
                extras: None,
            },
            extensions: None,
            extras: None,
        };
        push(&mut self.accessors, Accessor { sparse: Some(Box::new(sparse)), ..accessor(f32::TYPE, Type::Vec3, count) })
    }

    /// States the range of an accessor, as positions and times must. No rows stand for all zeros.
    pub(super) fn bound<const N: usize>(&mut self, accessor: usize, rows: &[[f32; N]]) {
        let (mut min, mut max) = rows.first().map_or(([0.0; N], [0.0; N]), |&first| (first, first));
        for row in rows {
            for axis in 0..N {
                min[axis] = if row[axis] < min[axis] { row[axis] } else { min[axis] };
                max[axis] = if row[axis] > max[axis] { row[axis] } else { max[axis] };
            }
        }
        let accessor = &mut self.accessors[accessor];
        (accessor.min, accessor.max) = (Some(Box::new(min[..].into())), Some(Box::new(max[..].into())));
    }

    /// Hands the views and accessors to the document, and returns the buffer's length.
    pub(super) fn lay_out(&mut self, document: &mut Document) -> usize {
        document.buffer_views = std::mem::take(&mut self.views);
        document.accessors = std::mem::take(&mut self.accessors);
        self.length
    }

    /// Each piece is padded to a multiple of four bytes.
    pub(super) fn append_to(&self, output: &mut impl Write) -> io::Result<()> {
        self.pieces.iter().map(|piece| piece.bytes()).try_for_each(|bytes| {
            output.write_all(bytes)?;
            output.write_all(&[0; 3][..bytes.len().next_multiple_of(4) - bytes.len()])
        })
    }

    fn add<T: Component>(&mut self, numbers: Cow<'a, [T]>) {
        self.length += size_of_val(&*numbers).next_multiple_of(4);
        self.pieces.push(T::piece(numbers));
    }

    /// Returns the view and the offset in it.
    fn shared_view<T: Component>(&mut self, numbers: Cow<'a, [T]>) -> (usize, u64) {
        if !self.last_view_is_shared {
            self.view::<u8>(Cow::default(), None);
            self.last_view_is_shared = true;
        }
        let (view, start) = (self.views.len() - 1, self.length);
        self.add(numbers);
        let offset = self.views[view].byte_length.0;
        self.views[view].byte_length.0 += (self.length - start) as u64;
        (view, offset)
    }
}

fn accessor(component: ComponentType, shape: Type, count: usize) -> Accessor {
    Accessor {
        buffer_view: None,
        byte_offset: None,
        count: count.into(),
        component_type: Valid(GenericComponentType(component)),
        shape: Valid(shape),
        min: None,
        max: None,
        normalized: false,
        name: None,
        sparse: None,
    }
}
