//! The sum of the features that have no steps in them.

use glam::{DVec2, DVec3};

use super::hills::Hills;
use crate::spec::{Feature, HeightMap};
use crate::world::shapes::PolygonCorner;

/// A height for every point in plan.
#[derive(Default)]
pub(super) struct Field<'a> {
    slope: DVec2,
    hills: Vec<Hills>,
    maps: Vec<&'a HeightMap>,
}

impl<'a> Field<'a> {
    pub(super) fn new(features: &'a [Feature]) -> Self {
        let mut field = Self::default();
        for feature in features {
            match *feature {
                Feature::Slope { angle, toward } => field.slope += toward * libm::tan(angle),
                Feature::Hills { height, wavelength, seed } => field.hills.push(Hills::new(height, wavelength, seed)),
                Feature::Map(ref map) => field.maps.push(map),
                Feature::Stairs { .. } => {}
            }
        }
        field
    }

    /// The surface over a point.
    pub(super) fn vertex(&self, x: f64, z: f64) -> PolygonCorner {
        let plan = DVec2::new(x, z);
        let parts = self.hills.iter().map(|hills| hills.at(plan)).chain(self.maps.iter().map(|map| map.at(plan)));
        let (height, gradient) =
            parts.fold((self.slope.dot(plan), self.slope), |sum, part| (sum.0 + part.0, sum.1 + part.1));
        PolygonCorner {
            position: DVec3::new(x, height, z),
            normal: DVec3::new(-gradient.x, 1.0, -gradient.y).normalize(),
        }
    }
}

impl HeightMap {
    /// The distance between samples. The outermost lie on the map's edges.
    pub(super) fn spacing(&self) -> DVec2 {
        self.size / self.last().max(DVec2::ONE)
    }

    /// The column and row of the last sample.
    fn last(&self) -> DVec2 {
        DVec2::new(self.columns as f64, (self.samples.len() / self.columns.max(1)) as f64) - 1.0
    }

    /// The height and its gradient.
    fn at(&self, plan: DVec2) -> (f64, DVec2) {
        let spacing = self.spacing();
        let place = (plan + self.size / 2.0) / spacing;
        let rise = |step: DVec2| self.between(place + step) - self.between(place - step);
        (self.between(place), DVec2::new(rise(DVec2::X), rise(DVec2::Y)) / (2.0 * spacing))
    }

    /// Bilinear. The edge's height carries on beyond it.
    fn between(&self, place: DVec2) -> f64 {
        let place = place.min(self.last()).max(DVec2::ZERO);
        let (low, high, share) = (place.floor(), place.ceil(), place.fract());
        let sample = |column: f64, row: f64| {
            self.samples.get(row as usize * self.columns + column as usize).map_or(0.0, |&sample| f64::from(sample))
        };
        let along = |row: f64| sample(low.x, row) * (1.0 - share.x) + sample(high.x, row) * share.x;
        (along(low.y) * (1.0 - share.y) + along(high.y) * share.y) * self.height
    }
}
