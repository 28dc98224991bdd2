//! Round surfaces, as a row of rings.

use std::f64::consts::TAU;

use glam::{DQuat, DVec2, DVec3};

use super::PolygonCorner;

/// A circle of vertices. Rings are listed along their axis, so a closed solid starts at its back and ends at its front.
#[derive(Clone, Copy)]
pub(super) struct Ring {
    pub(super) center: DVec3,
    /// Takes +X to the ring's axis.
    pub(super) frame: DQuat,
    pub(super) radius: f64,
    /// Along the axis, and away from it.
    pub(super) normal: DVec2,
    /// The chequer changes colour between bands. This is the band that follows the ring.
    pub(super) band: usize,
    /// Its place along a row of joints: 1.25 is a quarter of the way from following the second to following the third.
    pub(super) joint: f64,
}

impl Ring {
    /// About the X axis.
    pub(super) fn new(x: f64, radius: f64, normal: DVec2, band: usize) -> Self {
        Self { center: DVec3::X * x, frame: DQuat::IDENTITY, radius, normal, band, joint: 0.0 }
    }

    /// The same, turned and then moved.
    pub(super) fn placed(self, at: DVec3, frame: DQuat) -> Self {
        Self { center: at + frame * self.center, frame: frame * self.frame, ..self }
    }

    pub(super) fn vertices(&self, segments: usize) -> Vec<PolygonCorner> {
        let vertex = |segment: usize| {
            let (sine, cosine) = libm::sincos(TAU * segment as f64 / segments as f64);
            let outward = self.frame * DVec3::new(0.0, cosine, sine);
            let normal = self.frame * DVec3::X * self.normal.x + outward * self.normal.y;
            PolygonCorner { position: self.center + outward * self.radius, normal }
        };
        (0..segments).map(vertex).collect()
    }
}

/// The rings of a hemisphere at the origin, from its pole on -X to its equator, as (x, radius) of a unit sphere.
pub(super) fn dome(steps: usize) -> impl DoubleEndedIterator<Item = DVec2> {
    (0..=steps).map(move |step| {
        let sine = |step: usize| libm::sin(TAU / 4.0 * step as f64 / steps as f64);
        DVec2::new(-sine(steps - step), sine(step))
    })
}

/// A sphere drawn out by `length` along +X, in two bands.
pub(super) fn capsule(radius: f64, length: f64, steps: usize) -> Vec<Ring> {
    let back = dome(steps).map(|unit| Ring::new(unit.x * radius, unit.y * radius, unit, 0));
    let front = dome(steps).rev().map(|unit| Ring::new(length - unit.x * radius, unit.y * radius, unit * MIRROR, 1));
    back.chain([Ring::new(length / 2.0, radius, DVec2::Y, 1)]).chain(front).collect()
}

/// Turns a dome's normal to face the other end.
pub(super) const MIRROR: DVec2 = DVec2::new(-1.0, 1.0);
/// The share of a wheel's radius that is hub, which leaves both rings wide enough to be seen turning.
const HUB: f64 = 0.6;

/// Each face has a hub and a tyre, chequered against each other.
pub(super) fn cylinder(radius: f64, width: f64) -> Vec<Ring> {
    let (half, hub) = (width / 2.0, HUB * radius);
    [
        (-half, 0.0, DVec2::NEG_X, 1),
        (-half, hub, DVec2::NEG_X, 0),
        (-half, radius, DVec2::NEG_X, 0),
        (-half, radius, DVec2::Y, 0),
        (half, radius, DVec2::Y, 0),
        (half, radius, DVec2::X, 0),
        (half, hub, DVec2::X, 1),
        (half, 0.0, DVec2::X, 1),
    ]
    .map(|(x, radius, normal, band)| Ring::new(x, radius, normal, band))
    .into()
}

pub(super) fn torus(major: f64, minor: f64) -> Vec<Ring> {
    const STEPS: usize = 24;
    let ring = |step: usize| {
        let (sine, cosine) = libm::sincos(TAU * (step % STEPS) as f64 / STEPS as f64);
        Ring::new(minor * sine, (major + minor * cosine).max(0.0), DVec2::new(sine, cosine), 2 * step / STEPS)
    };
    (0..=STEPS).map(ring).collect()
}
