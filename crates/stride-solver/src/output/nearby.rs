//! The part of a ground that is not exported which a check needs.

use std::collections::BTreeSet;

use glam::{DVec3, Vec3Swizzles};
use stride_motion::travel::Travel;
use stride_scene::Ground;

/// The triangles within `reach` of some travels, in plan, and a few more.
pub(super) fn triangles<'a>(
    ground: &Ground,
    travels: impl Iterator<Item = &'a Travel>,
    reach: f64,
) -> Vec<[[f64; 3]; 3]> {
    // Cells of half the reach, so that the margin round a visited one is not much wider than it has to be.
    let cell = |point: DVec3| (point.xz() * 2.0 / reach).floor().to_array().map(|index| index as i64);
    let visited: BTreeSet<[i64; 2]> =
        travels.flat_map(|travel| &travel.frames).map(|spot| cell(spot.position)).collect();
    let is_near = |[a, b, c]: &[DVec3; 3]| {
        let (low, high) = (cell(a.min(*b).min(*c) - reach), cell(a.max(*b).max(*c) + reach));
        visited.range(low..=high).any(|[_, row]| (low[1]..=high[1]).contains(row))
    };
    // A hundredth of a millimetre keeps the text short.
    let rounded = |corner: DVec3| ((corner * 1e5).round() / 1e5).to_array();
    ground.triangles().filter(is_near).map(|corners| corners.map(rounded)).collect()
}
