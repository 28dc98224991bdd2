//! Decoding accessors: packed, interleaved, quantized and sparse.

use bytemuck::Pod;
use gltf::json::accessor::{ComponentType, sparse::Sparse};
use gltf::json::validation::Checked;
use stride_host::Result;

use super::{Reader, find, size};
use crate::fault;

/// What an accessor can be read as.
pub(super) trait Number: Pod {
    /// The component type that needs no conversion.
    const NATIVE: ComponentType;

    fn from_f64(number: f64) -> Self;

    /// A stored number, of which `unit` stands for 1.
    fn scaled(number: f64, unit: f64) -> Self {
        Self::from_f64(if unit == 1.0 { number } else { (number / unit).max(-1.0) })
    }
}

macro_rules! numbers {
    ($($type:ty: $native:ident),*) => {$(
        impl Number for $type {
            const NATIVE: ComponentType = ComponentType::$native;

            fn from_f64(number: f64) -> Self {
                number as Self
            }
        }
    )*};
}

numbers!(f32: F32, u32: U32, u16: U16);

/// How an accessor stores its elements.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    component: ComponentType,
    /// Numbers in one element.
    pub(super) width: usize,
    /// The stored number that stands for 1.
    pub(super) unit: f64,
    pub(super) count: usize,
}

/// Elements that are known to lie within their bytes.
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    layout: Layout,
}

impl Reader<'_> {
    pub(super) fn layout(&self, index: usize) -> Result<Layout> {
        let accessor = find(&self.document.accessors, "accessor", index)?;
        let (Checked::Valid(component), Checked::Valid(shape)) = (accessor.component_type, accessor.shape) else {
            return Err(fault(format!("accessor {index} has an unknown type")));
        };
        let unit = match component.0 {
            ComponentType::I8 if accessor.normalized => i8::MAX.into(),
            ComponentType::U8 if accessor.normalized => u8::MAX.into(),
            ComponentType::I16 if accessor.normalized => i16::MAX.into(),
            ComponentType::U16 if accessor.normalized => u16::MAX.into(),
            _ => 1.0,
        };
        Ok(Layout { component: component.0, width: shape.multiplicity(), unit, count: size(accessor.count) })
    }

    /// An accessor's elements, as one list of numbers.
    pub(super) fn numbers<T: Number, const N: usize>(&self, index: usize) -> Result<Vec<T>> {
        Ok(self.rows::<T, N>(index, None)?.into_flattened())
    }

    /// An accessor's elements: all of them, or those at the `chosen` places, which are sorted.
    pub(super) fn rows<T: Number, const N: usize>(&self, index: usize, chosen: Option<&[u32]>) -> Result<Vec<[T; N]>> {
        let (layout, accessor) = (self.layout(index)?, &self.document.accessors[index]);
        if layout.width != N {
            return Err(fault(format!("accessor {index} has {} numbers to an element, and needs {N}", layout.width)));
        }
        if chosen.and_then(<[u32]>::last).is_some_and(|&last| last as usize >= layout.count) {
            return Err(fault(format!("accessor {index} has fewer elements than its mesh uses")));
        }
        let mut rows = match accessor.buffer_view {
            Some(view) => {
                self.elements(index, view.value(), accessor.byte_offset.map_or(0, size), layout)?.decode(chosen)
            }
            None => vec![[T::zeroed(); N]; chosen.map_or(layout.count, <[u32]>::len)],
        };
        if let Some(sparse) = &accessor.sparse {
            for (place, value) in self.sparse::<T, N>(index, sparse, layout)? {
                let place = chosen.map_or(Some(place as usize), |chosen| chosen.binary_search(&place).ok());
                place.into_iter().for_each(|place| rows[place] = value);
            }
        }
        Ok(rows)
    }

    fn sparse<T: Number, const N: usize>(
        &self,
        index: usize,
        Sparse { count, indices, values, .. }: &Sparse,
        layout: Layout,
    ) -> Result<impl Iterator<Item = (u32, [T; N])> + use<T, N>> {
        let (count, corrupt) = (size(*count), || fault(format!("accessor {index} has corrupt sparse indices")));
        let Checked::Valid(component) = indices.component_type else { return Err(corrupt()) };
        let of_places = Layout { component: component.0, width: 1, unit: 1.0, count };
        let places = self.elements(index, indices.buffer_view.value(), size(indices.byte_offset), of_places)?;
        let places: Vec<u32> = places.decode::<u32, 1>(None).into_flattened();
        if places.iter().any(|&place| place as usize >= layout.count) {
            return Err(corrupt());
        }
        let values =
            self.elements(index, values.buffer_view.value(), size(values.byte_offset), Layout { count, ..layout })?;
        Ok(places.into_iter().zip(values.decode(None)))
    }

    fn elements(&self, accessor: usize, view: usize, offset: usize, layout: Layout) -> Result<Elements<'_>> {
        let (bytes, packed) = (self.buffers.view(view)?, layout.width * layout.component.size());
        let stride = self.document.buffer_views[view].byte_stride.map_or(0, |stride| stride.0).max(packed);
        let length = layout.count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(packed));
        let overrun = || fault(format!("accessor {accessor} runs past the end of buffer view {view}"));
        Ok(Elements { bytes: bytes.get(offset..offset.saturating_add(length)).ok_or_else(overrun)?, stride, layout })
    }
}

impl Elements<'_> {
    fn decode<T: Number, const N: usize>(&self, chosen: Option<&[u32]>) -> Vec<[T; N]> {
        let Layout { component, unit, count, .. } = self.layout;
        if component == T::NATIVE && unit == 1.0 && self.stride == size_of::<[T; N]>() && chosen.is_none() {
            let mut rows = vec![[T::zeroed(); N]; count];
            bytemuck::cast_slice_mut(rows.as_flattened_mut()).copy_from_slice(self.bytes);
            return rows;
        }
        match component {
            ComponentType::I8 => self.convert::<i8, T, N>(chosen),
            ComponentType::U8 => self.convert::<u8, T, N>(chosen),
            ComponentType::I16 => self.convert::<i16, T, N>(chosen),
            ComponentType::U16 => self.convert::<u16, T, N>(chosen),
            ComponentType::U32 => self.convert::<u32, T, N>(chosen),
            ComponentType::F32 => self.convert::<f32, T, N>(chosen),
        }
    }

    fn convert<S: Pod + Into<f64>, T: Number, const N: usize>(&self, chosen: Option<&[u32]>) -> Vec<[T; N]> {
        let row = |place: usize| {
            let element = &self.bytes[place * self.stride..][..N * size_of::<S>()];
            std::array::from_fn(|column| {
                let stored: S = bytemuck::pod_read_unaligned(&element[column * size_of::<S>()..][..size_of::<S>()]);
                T::scaled(stored.into(), self.layout.unit)
            })
        };
        match chosen {
            Some(chosen) => chosen.iter().map(|&place| row(place as usize)).collect(),
            None => (0..self.layout.count).map(row).collect(),
        }
    }
}
