//! The unit and the up axis, neither of which a file states.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DQuat, DVec3};
use stride_host::{Context, Diagnostic, Result, nearest};
use stride_scene::Bounds;

/// A name, and a length in metres.
pub(crate) type BvhUnit = (&'static str, f64);

pub(crate) const CENTIMETRE: BvhUnit = ("cm", 0.01);

/// `asf` is the unit of Acclaim skeletons, which the CMU library and all that derives from it use.
const UNITS: [BvhUnit; 7] =
    [("m", 1.0), ("ft", 0.3048), ("dm", 0.1), ("asf", 0.0254 / 0.45), ("in", 0.0254), CENTIMETRE, ("mm", 0.001)];

pub(crate) fn unit_names() -> [&'static str; UNITS.len()] {
    UNITS.map(|(name, _)| name)
}

/// The length in metres of the unit that the user chose.
pub(crate) fn chosen_unit(context: &Context) -> Result<Option<f64>> {
    let Some(typed) = context.option("units") else { return Ok(None) };
    let named = UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(typed)).map(|&(_, metres)| metres);
    let unit = named.or(typed.parse().ok()).filter(|metres| (1e-9..=1e9).contains(metres));
    unit.map(Some).ok_or_else(|| {
        let hint = match nearest(typed, unit_names()) {
            Some(name) => format!("did you mean '{name}'?"),
            None => format!("use {}, or a number of metres", unit_names().join(", ")),
        };
        Diagnostic::error(format!("'{typed}' is not a unit for bvh.units")).hint(hint).into()
    })
}

/// The longest side of the box round a skeleton, given each joint's parent and offset, parents first.
pub(crate) fn size(joints: impl IntoIterator<Item = (Option<usize>, DVec3)>) -> f64 {
    let mut places: Vec<DVec3> = Vec::new();
    for (parent, offset) in joints {
        places.push(parent.map_or(DVec3::ZERO, |parent| places[parent] + offset));
    }
    Bounds::of(places).map_or(0.0, |bounds| bounds.size().max_element())
}

/// The unit that brings a skeleton of this size nearest to a person's.
pub(crate) fn guess_unit(size: f64) -> BvhUnit {
    const PERSON: f64 = 1.7;
    let misfit = |(_, metres): &BvhUnit| (size * metres / PERSON).max(PERSON / (size * metres));
    UNITS.into_iter().filter(|_| size > 0.0).min_by(|a, b| misfit(a).total_cmp(&misfit(b))).unwrap_or(CENTIMETRE)
}

/// The rotation to the scene's axes from those of a file whose up axis is +Z.
pub(crate) const Z_UP: DQuat = DQuat::from_xyzw(-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2);

/// The rotation to the scene's axes from those that the user chose.
pub(crate) fn axes(context: &Context) -> DQuat {
    if context.option("up") == Some("z") { Z_UP } else { DQuat::IDENTITY }
}
