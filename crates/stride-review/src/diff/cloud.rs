//! The distance between two sets of points, whatever their order. Formats split, merge and reorder vertices.

use std::cell::OnceCell;

use glam::DVec3;

/// Compares pairs of clouds that keep their order from call to call, remembering which points were nearest.
#[derive(Default)]
pub struct Matcher {
    hints: [Vec<usize>; 2],
}

impl Matcher {
    /// The farthest that a point of either cloud lies from the other cloud, or `floor` if that is more.
    pub fn distance(&mut self, a: &[DVec3], b: &[DVec3], floor: f64) -> f64 {
        let [forward, backward] = &mut self.hints;
        farthest(b, a, backward, farthest(a, b, forward, floor * floor)).sqrt()
    }
}

/// Distances here are squared.
fn farthest(from: &[DVec3], to: &[DVec3], hints: &mut Vec<usize>, mut worst: f64) -> f64 {
    if hints.len() != from.len() {
        *hints = (0..from.len()).collect();
    }
    let tree = OnceCell::new();
    for (point, hint) in from.iter().zip(hints).filter(|(point, _)| point.is_finite()) {
        let mut best = (to.get(*hint).map_or(f64::INFINITY, |hinted| hinted.distance_squared(*point)), *hint);
        if best.0 > worst {
            search(tree.get_or_init(|| tree_of(to)), 0, *point, worst, &mut best);
            *hint = best.1;
            worst = if best.0.is_finite() { worst.max(best.0) } else { worst };
        }
    }
    worst
}

/// A k-d tree in a slice: its middle splits it along an axis that changes with depth.
fn tree_of(points: &[DVec3]) -> Vec<(DVec3, usize)> {
    fn arrange(points: &mut [(DVec3, usize)], axis: usize) {
        if points.len() > 1 {
            let (low, _, high) =
                points.select_nth_unstable_by(points.len() / 2, |a, b| a.0[axis].total_cmp(&b.0[axis]));
            rayon::join(|| arrange(low, (axis + 1) % 3), || arrange(high, (axis + 1) % 3));
        }
    }
    let mut tree: Vec<_> = points.iter().copied().zip(0..).filter(|(point, _)| point.is_finite()).collect();
    arrange(&mut tree, 0);
    tree
}

/// Improves `best`, stopping at any point that is near `enough` not to be the farthest.
fn search(tree: &[(DVec3, usize)], axis: usize, point: DVec3, enough: f64, best: &mut (f64, usize)) {
    let (low, rest) = tree.split_at(tree.len() / 2);
    let Some((&(middle, index), high)) = rest.split_first() else { return };
    if middle.distance_squared(point) < best.0 {
        *best = (middle.distance_squared(point), index);
    }
    let across = point[axis] - middle[axis];
    let (near, far) = if across < 0.0 { (low, high) } else { (high, low) };
    search(near, (axis + 1) % 3, point, enough, best);
    if across * across < best.0 && best.0 > enough {
        search(far, (axis + 1) % 3, point, enough, best);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_and_repeats_do_not_count_but_one_stray_point_does() {
        let grid: Vec<DVec3> =
            (0..500).map(|i| DVec3::new((i % 10).into(), (i / 10 % 5).into(), (i / 50).into())).collect();
        let mut shuffled: Vec<DVec3> = (0..700).map(|i| grid[i * 37 % 500]).collect();
        assert_eq!(Matcher::default().distance(&grid, &shuffled, 0.0), 0.0);
        shuffled.push(DVec3::new(3.0, 4.25, 2.0));
        assert_eq!(Matcher::default().distance(&grid, &shuffled, 0.0), 0.25);
    }
}
