//! Finding the nearest triangle at each point of a grid.

use glam::DVec3;

/// What each sample sees. Sample (x, y) lies at (x + 0.5, y + 0.5).
pub(super) struct Raster {
    width: usize,
    height: usize,
    depths: Vec<f32>,
    ids: Vec<u32>,
}

impl Raster {
    const NOTHING: u32 = u32::MAX;

    pub(super) fn new(width: usize, height: usize) -> Self {
        Self { width, height, depths: vec![f32::INFINITY; width * height], ids: vec![Self::NOTHING; width * height] }
    }

    /// The id of the nearest triangle at a sample.
    pub(super) fn id(&self, x: usize, y: usize) -> Option<u32> {
        Some(self.ids[y * self.width + x]).filter(|&id| id != Self::NOTHING)
    }

    /// Its depth; infinite where there is none.
    pub(super) fn depth(&self, x: usize, y: usize) -> f32 {
        self.depths[y * self.width + x]
    }

    /// Draws a triangle of either winding where it is the nearest so far and `keep` allows a sample and its depth.
    /// A sample on an edge belongs to the triangle on its right or below it, so a mesh has no gaps and no overlaps.
    pub(super) fn fill(&mut self, corners: [DVec3; 3], id: u32, keep: impl Fn(usize, usize, f64) -> bool) {
        let first_sample = |at: f64, count: usize| ((at - 0.5).ceil() as usize).min(count);
        let (least, most) = (corners[0].min(corners[1]).min(corners[2]), corners[0].max(corners[1]).max(corners[2]));
        if most.x < 0.0 || most.y < 0.0 || least.x > self.width as f64 || least.y > self.height as f64 {
            return;
        }
        let mut sorted = corners;
        sorted.sort_unstable_by(|a, b| a.y.total_cmp(&b.y));
        let [top, middle, bottom] = sorted;
        let normal = (middle - top).cross(bottom - top);
        let (per_x, per_y) = (-normal.x / normal.z, -normal.y / normal.z);
        if !(per_x.is_finite() && per_y.is_finite()) {
            return;
        }
        for y in first_sample(top.y, self.height)..first_sample(bottom.y, self.height) {
            let row = y as f64 + 0.5;
            // Always from the upper end, so that both triangles of an edge round alike.
            let crossing = |from: DVec3, to: DVec3| from.x + (to.x - from.x) * (row - from.y) / (to.y - from.y);
            let long = crossing(top, bottom);
            let short = if row < middle.y { crossing(top, middle) } else { crossing(middle, bottom) };
            let at_left = top.z + (row - top.y) * per_y + (0.5 - top.x) * per_x;
            for x in first_sample(long.min(short), self.width)..first_sample(long.max(short), self.width) {
                let (depth, sample) = (at_left + x as f64 * per_x, y * self.width + x);
                if (depth as f32) < self.depths[sample] && keep(x, y, depth) {
                    (self.depths[sample], self.ids[sample]) = (depth as f32, id);
                }
            }
        }
    }
}

/// The share of each corner in the point of a triangle that is seen at (x, y).
pub(super) fn shares([a, b, c]: [DVec3; 3], x: f64, y: f64) -> DVec3 {
    let area = |p: DVec3, q: DVec3| (p.x - x) * (q.y - y) - (p.y - y) * (q.x - x);
    let areas = DVec3::new(area(b, c), area(c, a), area(a, b));
    areas / areas.element_sum()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    fn corners(corners: [[f64; 3]; 3]) -> [DVec3; 3] {
        corners.map(DVec3::from)
    }

    #[test]
    fn a_fan_covers_every_sample_exactly_once() {
        // The hub and the diagonals lie exactly on samples.
        let rim = [[-1.5, -1.5], [4.5, -3.0], [10.5, -1.5], [13.3, 7.1], [10.5, 10.5], [-1.5, 10.5], [-9.0, 4.5]];
        let (mut raster, visits) = (Raster::new(9, 9), vec![Cell::new(0); 81]);
        for (&[x, y], &[next_x, next_y]) in rim.iter().zip(rim.iter().cycle().skip(1)) {
            raster.fill(corners([[4.5, 4.5, 0.0], [x, y, 0.0], [next_x, next_y, 0.0]]), 0, |x, y, _| {
                visits[y * 9 + x].update(|visits| visits + 1);
                false
            });
        }
        assert!(visits.iter().all(|visits| visits.get() == 1), "{visits:?}");
    }

    #[test]
    fn crossing_triangles_each_win_where_they_are_nearer_in_either_order() {
        let sloping = corners([[0.0, -9.0, 0.0], [0.0, 9.0, 0.0], [20.0, 0.0, 20.0]]);
        let level = corners([[0.0, 9.0, 2.0], [0.0, -9.0, 2.0], [20.0, 0.0, 2.0]]);
        for order in [[(sloping, 0), (level, 1)], [(level, 1), (sloping, 0)]] {
            let mut raster = Raster::new(4, 1);
            order.into_iter().for_each(|(triangle, id)| raster.fill(triangle, id, |_, _, _| true));
            let seen = [0, 1, 2, 3].map(|x| (raster.id(x, 0).unwrap(), raster.depth(x, 0)));
            assert_eq!(seen, [(0, 0.5), (0, 1.5), (1, 2.0), (1, 2.0)]);
        }
    }

    #[test]
    fn flat_and_boundless_triangles_draw_nothing() {
        let mut raster = Raster::new(4, 4);
        for far in [[4.0, 4.0, 0.0], [f64::NAN, 3.0, 0.0], [f64::INFINITY, 3.0, 0.0]] {
            raster.fill(corners([[0.0, 0.0, 0.0], [2.0, 2.0, 0.0], far]), 0, |_, _, _| true);
        }
        assert!(raster.ids.iter().all(|&id| id == Raster::NOTHING));
    }

    #[test]
    fn shares_rebuild_the_point() {
        let triangle = corners([[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 8.0, 0.0]]);
        assert_eq!(shares(triangle, 1.0, 4.0), DVec3::new(0.25, 0.25, 0.5));
    }
}
