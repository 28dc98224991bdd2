//! An index of triangles in plan.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::Bounds;

/// Square cells in plan. The faces over cell `i` are `members[starts[i]..starts[i + 1]]`.
#[derive(Clone, Debug, Default)]
pub(super) struct Grid {
    origin: DVec2,
    cells_per_metre: f64,
    columns: usize,
    rows: usize,
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Grid {
    pub(super) fn new(faces: &[impl AsRef<[DVec3; 3]>]) -> Self {
        let Some(bounds) = Bounds::of(faces.iter().flat_map(|face| *face.as_ref())) else { return Self::default() };
        let (origin, size) = (bounds.min.xz(), bounds.size().xz());
        let count = faces.len() as f64;
        let mut cell = (size.element_product() / count).sqrt().max(size.max_element() / count);
        // Many large faces would each fill a fine grid, so coarsen it until the index is in proportion.
        let covered = |cell: f64| -> f64 {
            let sizes = faces.iter().filter_map(|face| Bounds::of(*face.as_ref())).map(|bounds| bounds.size().xz());
            sizes.map(|size| (size / cell + 1.0).element_product()).sum()
        };
        while covered(cell) > 16.0 * count {
            cell *= 2.0;
        }
        let cells = (size / cell).floor() + 1.0;
        let (columns, rows) = (cells.x as usize, cells.y as usize);
        let mut grid = Self { origin, cells_per_metre: cell.recip(), columns, rows, ..Self::default() };

        let mut starts = vec![0_u32; columns * rows + 1];
        for cell in faces.iter().flat_map(|face| grid.cells_of(face.as_ref())) {
            starts[cell] += 1;
        }
        for cell in 1..starts.len() {
            starts[cell] += starts[cell - 1];
        }
        let mut members = vec![0; starts[columns * rows] as usize];
        for (index, face) in faces.iter().enumerate() {
            for cell in grid.cells_of(face.as_ref()) {
                starts[cell] -= 1;
                members[starts[cell] as usize] = index as u32;
            }
        }
        (grid.starts, grid.members) = (starts, members);
        grid
    }

    #[inline]
    fn cell(&self, plan: DVec2) -> (usize, usize) {
        let place = (plan - self.origin) * self.cells_per_metre;
        ((place.x as usize).min(self.columns - 1), (place.y as usize).min(self.rows - 1))
    }

    fn cells_of(&self, corners: &[DVec3; 3]) -> impl Iterator<Item = usize> + use<> {
        let [a, b, c] = corners.map(DVec3::xz);
        self.cells_in(a.min(b).min(c), a.max(b).max(c))
    }

    fn cells_in(&self, min: DVec2, max: DVec2) -> impl Iterator<Item = usize> + use<> {
        let (low, high, columns) = (self.cell(min), self.cell(max), self.columns);
        (low.1..=high.1).flat_map(move |row| (low.0..=high.0).map(move |column| row * columns + column))
    }

    #[inline]
    pub(super) fn at(&self, plan: DVec2) -> &[u32] {
        let (column, row) = self.cell(plan);
        self.members_of(row * self.columns + column)
    }

    /// The faces within `reach` of a place, with some that are farther and some repeated.
    pub(super) fn near(&self, plan: DVec2, reach: f64) -> impl Iterator<Item = usize> {
        let cells = (!self.members.is_empty()).then(|| self.cells_in(plan - reach, plan + reach));
        cells.into_iter().flatten().flat_map(|cell| self.members_of(cell)).map(|&face| face as usize)
    }

    /// The faces that share a cell with a triangle, with some repeated.
    pub(super) fn around(&self, corners: &[DVec3; 3]) -> impl Iterator<Item = usize> {
        self.cells_of(corners).flat_map(|cell| self.members_of(cell)).map(|&face| face as usize)
    }

    #[inline]
    fn members_of(&self, cell: usize) -> &[u32] {
        &self.members[self.starts[cell] as usize..self.starts[cell + 1] as usize]
    }
}
