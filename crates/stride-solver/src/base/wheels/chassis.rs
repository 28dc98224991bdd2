//! Setting a body on its wheels at one frame.

use glam::{DAffine3, DMat2, DMat3, DQuat, DVec2, DVec3, Vec3Swizzles};
use stride_motion::travel::Spot;
use stride_scene::Scene;

use super::WheelAtRest;
use super::width::Tread;
use crate::base::hitch::Coupling;
use crate::base::road::{Road, Seat};
use crate::rig::stretch::scaling;

/// A tyre's half width as a share of its radius, which decides how near it passes a kerb without climbing it.
const TYRE: f64 = 0.25;
/// No body tilts further, in radians, whatever its wheels hang over.
const MOST_TILT: f64 = 1.3;
/// A track that climbs more steeply than the body by over this, in radians, is a step and no slope.
const MOST_SKEW: f64 = 0.5;
/// Wheels that are in line to within this share of their radius say nothing about the tilt round that line.
const IN_LINE: f64 = 0.1;
/// The fit stays steady on a wall by taking the body to be at least this upright, as a cosine, and by turning it no
/// more than this at a time, in radians.
const LEAST_UPRIGHT: f64 = 0.2;
const LONGEST_STEP: f64 = 0.5;

/// The wheels of one rig, at rest.
pub(super) struct Chassis<'a> {
    wheels: Vec<(&'a WheelAtRest, Tread)>,
    /// The ground point midway between the unsteered wheels, which follows the path.
    pub(super) anchor: DVec3,
    /// Of those wheels, on average.
    radius: f64,
}

/// A centre where the body holds it, and where the ground would.
type Tyre = (DVec3, Seat);

/// A rig on the ground, in the world.
pub(super) struct Seating {
    /// From the rig's space.
    pub(super) body: DAffine3,
    /// Of each wheel. Four seldom lie in a plane, so each leaves its place in the body as a sprung wheel does.
    pub(super) hubs: Vec<DVec3>,
    /// From where each wheel touches the ground to its hub.
    pub(super) spokes: Vec<DVec3>,
    /// In the rig's space, a move of all but the wheels.
    pub(super) sway: DAffine3,
}

impl<'a> Chassis<'a> {
    pub(super) fn new(scene: &Scene, wheels: &'a [WheelAtRest]) -> Self {
        let all_steer = wheels.iter().all(|wheel| wheel.steer);
        let leading = || wheels.iter().filter(|wheel| all_steer || !wheel.steer);
        let count = leading().count() as f64;
        let anchor = leading().map(|wheel| wheel.hub - DVec3::Y * wheel.radius).sum::<DVec3>() / count;
        let radius = leading().map(|wheel| wheel.radius).sum::<f64>() / count;
        Self { wheels: wheels.iter().zip(Tread::of_all(scene, wheels)).collect(), anchor, radius }
    }

    /// Fits the body's height, pitch and roll by least squares. What the wheels leave open stays upright, as a
    /// bicycle does on a hillside. A trailer has only its pitch and roll to fit, about its hitch.
    pub(super) fn seating(&self, road: &Road, time: f64, spot: &Spot, hitch: Option<Coupling>) -> Seating {
        const MOST_STEPS: usize = 12;
        let grade = self.grade(road, time, spot);
        let mut fit = DVec3::ZERO;
        let mut steps = 0;
        loop {
            let [lift, pitch, roll] = fit.to_array();
            // A rolled axle must turn a little to stay square to a track that climbs otherwise than the body does.
            let square = libm::atan(libm::tan(roll) * libm::tan((grade + pitch).clamp(-MOST_SKEW, MOST_SKEW)));
            let tilt = DQuat::from_rotation_x(pitch) * DQuat::from_rotation_y(square) * DQuat::from_rotation_z(roll);
            let (pivot, place) = hitch.map_or((self.anchor, spot.position + DVec3::Y * lift), |it| (it.eye, it.ball));
            let body =
                DAffine3::from_rotation_translation(spot.rotation() * tilt, place) * DAffine3::from_translation(-pivot);
            let seated = |(wheel, tread): &(&WheelAtRest, Tread)| {
                let placed = tread.centers.iter().map(|&tyre| body.transform_point3(tyre));
                placed
                    .map(|center| (center, seat(road, time, center, body.transform_vector3(wheel.axle), wheel.radius)))
                    .collect()
            };
            let tyres: Vec<Vec<Tyre>> = self.wheels.iter().map(seated).collect();
            let step = self.correction(&body, &tyres.concat(), spot, hitch);
            steps += 1;
            if step.abs().max_element() < 1e-7 || steps == MOST_STEPS {
                let (hubs, spokes) =
                    tyres.iter().zip(&self.wheels).map(|(tyres, (wheel, _))| midway(tyres, wheel.radius)).unzip();
                return Seating { body, hubs, spokes, sway: DAffine3::IDENTITY };
            }
            fit += step;
            (fit.y, fit.z) = (fit.y.clamp(-MOST_TILT, MOST_TILT), fit.z.clamp(-MOST_TILT, MOST_TILT));
        }
    }

    /// Leans a seated body to the left. Wheels that are in line lean with it, about where they touch the ground; any
    /// others stay as they are, and the body rolls between them.
    pub(super) fn lean(&self, seating: &mut Seating, angle: f64) {
        let (turn, mut centers) = (DQuat::from_rotation_z(-angle), self.wheels.iter().flat_map(|(_, it)| &it.centers));
        let about = |pivot: DVec3| DAffine3::from_rotation_translation(turn, pivot - turn * pivot);
        if centers.any(|center| (center.x - self.anchor.x).abs() > IN_LINE * self.radius) {
            seating.sway = about(self.anchor + DVec3::Y * self.radius);
            return;
        }
        let leaning = seating.body * about(self.anchor);
        let (tipped, mut rises) = (leaning * seating.body.inverse(), 0.0);
        let [left, ahead] = [DVec3::X, DVec3::Z].map(|axis| leaning.transform_vector3(axis));
        for ((hub, spoke), (_, tread)) in seating.hubs.iter_mut().zip(&mut seating.spokes).zip(&self.wheels) {
            let (ground, normal) = (*hub - *spoke, spoke.normalize());
            // On a hillside, its angle to the ground is not its lean.
            let touching = tread.touching(libm::asin((-left.dot(normal)).clamp(-1.0, 1.0)));
            let up = normal.reject_from_normalized(left).normalize_or(ahead.cross(left));
            (*hub, *spoke) = (tipped.transform_point3(*hub), up * touching.x - left * touching.y);
            let rise = (ground + *spoke - *hub).dot(normal) / normal.y.max(LEAST_UPRIGHT);
            (hub.y, rises) = (hub.y + rise, rises + rise);
        }
        seating.body = DAffine3::from_translation(DVec3::Y * rises / self.wheels.len() as f64) * leaning;
    }

    /// The angle at which the track climbs at the anchor.
    fn grade(&self, road: &Road, time: f64, spot: &Spot) -> f64 {
        let ahead = (spot.rotation() * DVec3::Z).xz() * self.radius;
        let height = |plan: DVec2| road.seat(time, plan, DMat3::IDENTITY * self.radius).height;
        libm::atan2(height(spot.position.xz() + ahead) - height(spot.position.xz() - ahead), 2.0 * self.radius)
    }

    /// One step of Gauss-Newton: the change of lift, pitch and roll that brings the hubs nearest their seats.
    fn correction(&self, body: &DAffine3, tyres: &[Tyre], spot: &Spot, hitch: Option<Coupling>) -> DVec3 {
        let hubs = || tyres.iter().map(|&(center, _)| center);
        let misses = || tyres.iter().map(|(center, seat)| seat.height - center.y);
        let count = tyres.len() as f64;
        let (middle, mean_miss) = match hitch {
            Some(hitch) => (hitch.ball, 0.0),
            None => (hubs().sum::<DVec3>() / count, misses().sum::<f64>() / count),
        };
        let axes = [spot.rotation() * DVec3::X, body.transform_vector3(DVec3::Z)];
        // How fast a point gains on the ground as the body pitches and rolls.
        let up = body.transform_vector3(DVec3::Y);
        let rates = |arm: DVec3| DVec2::from(axes.map(|axis| axis.cross(arm).dot(up) / up.y.max(LEAST_UPRIGHT)));

        let slack = (IN_LINE * self.radius) * (IN_LINE * self.radius);
        let (mut matrix, mut wanted) = (DMat2::IDENTITY * slack, DVec2::ZERO);
        for (hub, miss) in hubs().zip(misses()) {
            let rate = rates(hub - middle);
            matrix += DMat2::from_cols(rate * rate.x, rate * rate.y);
            wanted += rate * (miss - mean_miss);
        }
        let turn = (matrix.inverse() * wanted).clamp_length_max(LONGEST_STEP);
        let lift = mean_miss - turn.dot(rates(middle - body.transform_point3(self.anchor)));
        DVec3::new(lift, turn.x, turn.y)
    }
}

fn seat(road: &Road, time: f64, center: DVec3, axle: DVec3, radius: f64) -> Seat {
    // A tyre is crowned, so leaning on the ground does not lower its hub.
    let level_axle = axle.reject_from_normalized(road.normal(time, center.xz())).normalize_or(axle);
    road.seat(time, center.xz(), scaling(level_axle, TYRE, 1.0) * radius)
}

/// The hub of a wheel whose tyres are seated, and its spoke.
fn midway(tyres: &[Tyre], radius: f64) -> (DVec3, DVec3) {
    let hub = tyres.iter().map(|(center, seat)| center.with_y(seat.height)).sum::<DVec3>() / tyres.len() as f64;
    (hub, tyres.iter().map(|(_, seat)| seat.normal).sum::<DVec3>().normalize_or(DVec3::Y) * radius)
}
