//! Small grounds and travels for unit tests.

use std::ops::Range;

use glam::{DVec2, DVec3};
use stride_motion::travel::{Spot, Travel};

fn strip(z: Range<f64>, height: impl Fn(DVec2) -> f64) -> [[DVec3; 3]; 2] {
    let [a, b, c, d] = [(-50.0, z.start), (50.0, z.start), (50.0, z.end), (-50.0, z.end)]
        .map(|(x, z)| DVec3::new(x, height(DVec2::new(x, z)), z));
    [[a, b, c], [a, c, d]]
}

pub(crate) fn level(z: Range<f64>, height: f64) -> [[DVec3; 3]; 2] {
    strip(z, |_| height)
}

/// Through the origin.
pub(crate) fn slope(gradient: DVec2) -> [[DVec3; 3]; 2] {
    strip(-50.0..50.0, |plan| gradient.dot(plan))
}

/// Along +Z from the origin at 30 frames a second, with a height for each distance.
pub(crate) fn straight(speed: f64, seconds: f64, height: impl Fn(f64) -> f64) -> Travel {
    let spot = |frame: u32| {
        let distance = speed * f64::from(frame) / 30.0;
        Spot { distance, position: DVec3::new(0.0, height(distance), distance), heading: 0.0 }
    };
    Travel { fps: 30.0, looping: false, grounded: true, frames: (0..=(seconds * 30.0) as u32).map(spot).collect() }
}

/// The twelve triangles of a box.
pub(crate) fn cuboid(min: DVec3, max: DVec3) -> Vec<[DVec3; 3]> {
    let face = |(axis, end): (usize, DVec3)| {
        let corner = |(across, up): (DVec3, DVec3)| {
            let mut corner = end;
            (corner[(axis + 1) % 3], corner[(axis + 2) % 3]) = (across[(axis + 1) % 3], up[(axis + 2) % 3]);
            corner
        };
        let [a, b, c, d] = [(min, min), (max, min), (max, max), (min, max)].map(corner);
        [[a, b, c], [a, c, d]]
    };
    (0..3).flat_map(|axis| [(axis, min), (axis, max)]).flat_map(face).collect()
}
