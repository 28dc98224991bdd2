//! The shapes that USD gives by a few sizes, as polygons.

use std::f64::consts::{FRAC_PI_2, TAU};

use crate::stage::Prim;

/// The kinds of prim that [`polygons`] knows.
pub(super) const KINDS: [&str; 8] =
    ["Cube", "Plane", "Sphere", "Cylinder", "Cylinder_1", "Cone", "Capsule", "Capsule_1"];
/// Faces round a shape's axis. Their middles are within 0.5% of its radius.
const SIDES: usize = 32;

#[derive(Default)]
pub(super) struct Polygons {
    pub(super) points: Vec<[f32; 3]>,
    pub(super) counts: Vec<i32>,
    pub(super) indices: Vec<i32>,
    pub(super) is_smooth: bool,
}

/// None for a prim of any other kind.
pub(super) fn polygons(prim: &Prim) -> Option<Polygons> {
    let size = |name, default| prim.number(name).unwrap_or(default);
    let radii = |default| ["radiusBottom", "radiusTop"].map(|name| size(name, size("radius", default)));
    let mut shape = match prim.kind() {
        "Cube" => {
            let half = size("size", 2.0) as f32 / 2.0;
            let corner = |bits: u8| [1, 2, 4].map(|bit| if bits & bit == 0 { -half } else { half });
            let indices = vec![0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5];
            Polygons { points: (0..8).map(corner).collect(), counts: vec![4; 6], indices, is_smooth: false }
        }
        "Plane" => {
            let [width, length] = ["width", "length"].map(|name| size(name, 2.0) as f32 / 2.0);
            // The width lies along X, or along Z if the axis is X.
            let (x, y) = if matches!(prim.text("axis"), Some("X" | "Y")) { (length, width) } else { (width, length) };
            let points = vec![[-x, -y, 0.0], [x, -y, 0.0], [x, y, 0.0], [-x, y, 0.0]];
            Polygons { points, counts: vec![4], indices: vec![0, 1, 2, 3], is_smooth: false }
        }
        "Sphere" => lathe(&[capsule([size("radius", 1.0); 2], 0.0)]),
        "Capsule" | "Capsule_1" => lathe(&[capsule(radii(0.5), size("height", 1.0) / 2.0)]),
        kind @ ("Cylinder" | "Cylinder_1" | "Cone") => {
            let ([bottom, top], half) = (radii(1.0), size("height", 2.0) / 2.0);
            let rim = [(0.0, -half), (bottom, -half), (if kind == "Cone" { 0.0 } else { top }, half), (0.0, half)];
            lathe(&rim.windows(2).filter(|pair| pair[0] != pair[1]).map(<[_]>::to_vec).collect::<Vec<_>>())
        }
        _ => return None,
    };
    match prim.text("axis") {
        Some("X") => shape.points.iter_mut().for_each(|point| point.rotate_right(1)),
        Some("Y") => shape.points.iter_mut().for_each(|point| point.rotate_left(1)),
        _ => {}
    }
    Some(shape)
}

/// The outline of two half spheres, whose middles are `half` below and above the origin.
fn capsule([bottom, top]: [f64; 2], half: f64) -> Vec<(f64, f64)> {
    const RINGS: usize = SIDES / 4;
    let arc =
        |ring: usize| if ring == RINGS { (1.0, 0.0) } else { libm::sincos(FRAC_PI_2 * ring as f64 / RINGS as f64) };
    let lower = (0..=RINGS).rev().map(arc).map(|(sine, cosine)| (bottom * cosine, -half - bottom * sine));
    let mut outline: Vec<_> =
        lower.chain((0..=RINGS).map(arc).map(|(sine, cosine)| (top * cosine, half + top * sine))).collect();
    outline.dedup();
    outline
}

/// Turns outlines of radii and heights about Z. Each is smooth, with a crease where it meets the next.
fn lathe(outlines: &[Vec<(f64, f64)>]) -> Polygons {
    let mut shape = Polygons { is_smooth: true, ..Polygons::default() };
    for outline in outlines {
        let first = shape.points.len();
        shape.points.extend(outline.iter().flat_map(|&(radius, z)| {
            let angles = (0..SIDES).map(|side| libm::sincos(TAU * side as f64 / SIDES as f64));
            angles.map(move |(sine, cosine)| [radius * cosine, radius * sine, z].map(|length| length as f32))
        }));
        for (ring, side) in (0..outline.len() - 1).flat_map(|ring| (0..SIDES).map(move |side| (ring, side))) {
            let corners = [(ring, side), (ring, side + 1), (ring + 1, side + 1), (ring + 1, side)];
            // On the axis, one point does for a whole ring.
            let point = |(ring, side): (usize, usize)| {
                first + ring * SIDES + if outline[ring].0 == 0.0 { 0 } else { side % SIDES }
            };
            let mut face = corners.map(|corner| point(corner) as i32).to_vec();
            face.dedup();
            shape.counts.push(face.len() as i32);
            shape.indices.extend(face);
        }
    }
    shape
}
