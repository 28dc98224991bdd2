//! Values that vary over a surface.

use std::borrow::Cow;

use crate::layer::UsdValue;
use crate::stage::Prim;

/// How many of each thing a surface has.
pub(super) struct Sizes {
    pub(super) faces: usize,
    pub(super) corners: usize,
    pub(super) points: usize,
}

/// One corner of one face, and its point.
#[derive(Clone, Copy, Default)]
pub(super) struct FaceCorner {
    pub(super) face: u32,
    pub(super) corner: u32,
    pub(super) point: u32,
}

/// What a primvar has one value for.
#[derive(Clone, Copy, PartialEq)]
enum Each {
    Surface,
    Face,
    Point,
    Corner,
}

/// A primvar that is known to have a value for every element.
pub(super) struct Primvar<'a> {
    numbers: Cow<'a, [f32]>,
    /// The numbers in one value.
    pub(super) width: usize,
    each: Each,
    /// Empty if the values are in order.
    indices: &'a [i32],
}

impl<'a> Primvar<'a> {
    /// The prim that gives another a primvar: itself or, for a constant one, the nearest above it.
    pub(super) fn owner(prim: &'a Prim, name: &str) -> Option<&'a Prim> {
        let owner = prim.lineage().find(|prim| prim.attribute(name).is_some())?;
        let is_constant =
            || owner.field(name, "interpolation").and_then(UsdValue::text).is_none_or(|it| it == "constant");
        (std::ptr::eq(owner, prim) || is_constant()).then_some(owner)
    }

    /// A primvar whose type has `width` numbers, at a time code or else as it first is. None if it does not fit.
    pub(super) fn read(prim: &'a Prim, name: &str, width: usize, sizes: &Sizes, code: Option<f64>) -> Option<Self> {
        let at =
            |name: &str| prim.attribute(name).map(|it| if code.is_some() { it.around(code).0 } else { it.first() });
        let numbers = at(name)?.floats();
        let element_size = prim.field(name, "elementSize").and_then(UsdValue::number).unwrap_or(1.0).max(1.0);
        let width = width.checked_mul(element_size as usize)?;
        let (values, indices) = (numbers.len() / width, at(&format!("{name}:indices")).map_or(&[][..], UsdValue::ints));
        let count = if indices.is_empty() { values } else { indices.len() };
        let counts =
            [(Each::Point, sizes.points), (Each::Corner, sizes.corners), (Each::Surface, 1), (Each::Face, sizes.faces)];
        let stated = match prim.field(name, "interpolation").and_then(UsdValue::text) {
            Some("vertex" | "varying") => Some(counts[0]),
            Some("faceVarying") => Some(counts[1]),
            Some("constant") => Some(counts[2]),
            Some("uniform") => Some(counts[3]),
            _ => None,
        };
        // Where the interpolation is missing or cannot be right, the count says what was meant.
        let (each, _) = stated.filter(|it| it.1 <= count).or(counts.into_iter().find(|it| it.1 == count))?;
        indices.iter().all(|&index| (index as usize) < values).then_some(Self { numbers, width, each, indices })
    }

    /// A value for each point.
    pub(super) fn of_points(values: Vec<[f32; 3]>) -> Self {
        Self { numbers: values.into_flattened().into(), width: 3, each: Each::Point, indices: &[] }
    }

    pub(super) fn is_constant(&self) -> bool {
        self.each == Each::Surface
    }

    /// Whether one point can have several values.
    pub(super) fn splits_points(&self) -> bool {
        matches!(self.each, Each::Face | Each::Corner)
    }

    pub(super) fn get(&self, element: FaceCorner) -> &[f32] {
        let index = match self.each {
            Each::Surface => 0,
            Each::Face => element.face,
            Each::Point => element.point,
            Each::Corner => element.corner,
        } as usize;
        let index = self.indices.get(index).map_or(index, |&index| index as usize);
        &self.numbers[index * self.width..][..self.width]
    }

    /// The value as `N` numbers, with ones for any that it lacks.
    pub(super) fn array<const N: usize>(&self, element: FaceCorner) -> [f32; N] {
        let value = self.get(element);
        std::array::from_fn(|index| value.get(index).copied().unwrap_or(1.0))
    }
}
