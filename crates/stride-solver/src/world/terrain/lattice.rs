//! Where the ground's vertices and tiles lie in plan.

use glam::{DVec2, DVec3, Vec3Swizzles};
use stride_scene::Bounds;

use crate::Problem;
use crate::spec::{self, Feature};

/// Neighbouring facets of hills then differ by a few degrees.
const CELLS_PER_WAVELENGTH: f64 = 24.0;
/// With fewer, hills are no longer smooth.
const FEWEST_CELLS_PER_WAVELENGTH: f64 = 6.0;
const MOST_CELLS: f64 = 512.0 * 512.0;
/// A height map's detail was asked for, sample by sample, so it gets more.
const MOST_MAP_CELLS: f64 = 1024.0 * 1024.0;
const MOST_TILES_ACROSS: f64 = 64.0;
const FEWEST_TILES_ACROSS: f64 = 4.0;
/// Beyond this, f32 no longer tells one metre from the next.
const FARTHEST: f64 = 1e7;
/// Ground goes on past the actors by this share of their reach, within these bounds in metres, so that a picture of
/// them does not show its edge.
const MARGIN_SHARE: f64 = 0.1;
const MARGIN_BOUNDS: (f64, f64) = (1.0, 5.0);

/// Lines along both axes. They are counted from a fixed point, so a larger ground only adds more of them.
pub(super) struct Lattice {
    pub(super) xs: Vec<f64>,
    pub(super) zs: Vec<f64>,
    anchor: DVec2,
    /// A whole number of cells.
    tile: DVec2,
}

impl Lattice {
    pub(super) fn new(ground: &spec::Ground, reach: Bounds, problems: &mut Vec<Problem>) -> Option<Self> {
        let map = ground.features.iter().find_map(|feature| match feature {
            Feature::Map(map) => Some(map),
            _ => None,
        });
        let given = ground.size.or(map.map(|map| map.size));
        let (mut low, mut high) = given.map_or_else(|| with_margin(reach), |size| (-size / 2.0, size / 2.0));
        let size = high - low;
        if !(low.abs().max(high.abs()).cmplt(DVec2::splat(FARTHEST)).all() && size.min_element() > 1e-6) {
            let problem = Problem::error(ground.origin, "the ground is too large or too small to be made");
            problems.push(problem.hint("keep it over 1mm across, and keep it and the actors within 10000km"));
            return None;
        }
        let tile = tile_width(size.max_element());
        let wavelength = shortest_wavelength(&ground.features);
        let finest = power_of_two_below((wavelength / CELLS_PER_WAVELENGTH).clamp(tile * 1e-6, tile));
        let (anchor, wanted, most) = match map {
            Some(map) if wavelength.is_finite() => (-map.size / 2.0, halved_to(map.spacing(), finest), MOST_MAP_CELLS),
            Some(map) => (-map.size / 2.0, map.spacing(), MOST_MAP_CELLS),
            None => (DVec2::ZERO, DVec2::splat(finest), MOST_CELLS),
        };
        let mut cell = wanted.max(size * 1e-9);
        while (size / cell).round().max(DVec2::ONE).element_product() > most {
            cell *= 2.0;
        }
        let coarsest = DVec2::splat(wavelength / FEWEST_CELLS_PER_WAVELENGTH);
        if cell.cmpgt(map.map_or(coarsest, |map| coarsest.min(map.spacing()))).any() {
            problems.push(too_coarse(ground, cell.max_element()));
        }
        let tile = (tile / cell).round().max(DVec2::ONE) * cell;
        if given.is_none() {
            (low, high) = ((low / tile).floor() * tile, (high / tile).ceil() * tile);
        }
        let [xs, zs] = [0, 1].map(|axis| lines(low[axis], high[axis], anchor[axis], cell[axis]));
        Some(Self { xs, zs, anchor, tile })
    }

    pub(super) fn cells(&self) -> f64 {
        self.xs.len() as f64 * self.zs.len() as f64
    }

    /// Whether a point is over one of the chequer's dark tiles.
    pub(super) fn is_dark(&self, point: DVec3) -> bool {
        ((point.xz() - self.anchor) / self.tile).floor().element_sum().rem_euclid(2.0) != 0.0
    }
}

fn with_margin(reach: Bounds) -> (DVec2, DVec2) {
    let margin = (MARGIN_SHARE * reach.size().xz().max_element()).clamp(MARGIN_BOUNDS.0, MARGIN_BOUNDS.1);
    (reach.min.xz() - margin, reach.max.xz() + margin)
}

/// A metre, unless that makes too few tiles or too many.
fn tile_width(across: f64) -> f64 {
    power_of_two_below(1.0_f64.clamp(2.0 * across / MOST_TILES_ACROSS, across / FEWEST_TILES_ACROSS))
}

fn shortest_wavelength(features: &[Feature]) -> f64 {
    let wavelength = |feature: &Feature| match *feature {
        Feature::Hills { height, wavelength, .. } if height != 0.0 => wavelength,
        _ => f64::INFINITY,
    };
    features.iter().map(wavelength).fold(f64::INFINITY, f64::min)
}

fn power_of_two_below(length: f64) -> f64 {
    libm::exp2(libm::log2(length).floor())
}

fn halved_to(spacing: DVec2, most: f64) -> DVec2 {
    spacing.map(|spacing| spacing * power_of_two_below((most / spacing).min(1.0)))
}

/// Both ends, and the lines between them that leave no sliver.
fn lines(low: f64, high: f64, anchor: f64, step: f64) -> Vec<f64> {
    const SLIVER: f64 = 0.01;
    let first = ((low - anchor) / step + SLIVER).ceil() as i64;
    let last = ((high - anchor) / step - SLIVER).floor() as i64;
    [low].into_iter().chain((first..=last).map(|line| anchor + line as f64 * step)).chain([high]).collect()
}

fn too_coarse(ground: &spec::Ground, cell: f64) -> Problem {
    let message = format!("the ground is too large for its detail, so its vertices are {cell:.3}m apart");
    Problem::warning(ground.origin, "coarse-ground", message)
        .hint("use a smaller area, longer hills, or a height map of at most 1025 by 1025 samples")
}
