//! How much wheels rub and sink.

use glam::{DAffine3, DQuat, DVec3};
use serde::Serialize;
use stride_scene::{GroundHit, NodeId, Property, Track, Transform};

use super::rim::{Rim, Scrub};
use super::travel::between;
use super::{Actor, MeasuredFloor, Measurer, Peak};
use crate::player::largest_scale;

/// A fast wheel turns more than half a turn in a frame, which only samples between frames can see.
const SAMPLES_PER_FRAME: usize = 8;
/// A wheel rubs only while it is within this share of its radius of the ground.
const TOUCH: f64 = 0.1;

/// What one wheel does in a clip.
#[derive(Clone, Debug, Default, Serialize)]
pub struct WheelMotion {
    /// The name of its node.
    pub name: String,
    /// In metres.
    pub radius: f64,
    /// How far its hub goes while it is on the ground.
    pub distance: f64,
    /// How far its tread rubs over the ground, in all.
    pub slip: f64,
    /// When it rubs the most, in seconds.
    pub worst_time: f64,
    /// Its deepest point below the ground.
    pub sink: Peak,
}

impl Measurer<'_> {
    /// The wheels that are noted, and any other round part that spins while it travels at the height of its radius.
    pub(super) fn wheels(&self, actor: &Actor, carry: &[DAffine3]) -> Vec<WheelMotion> {
        let floor = MeasuredFloor::of(self.ground, actor);
        let may_infer = actor.legs.is_empty() && !actor.note.as_ref().is_some_and(|note| note.keeps_volume);
        let rim = |&node: &NodeId| {
            let radius = match self.player.scene[node].notes().wheel {
                Some(note) => note.radius,
                None => {
                    self.player.track(node, Property::Rotation).filter(|track| may_infer && goes_round(track))?;
                    self.shells.round_radius(node)? * largest_scale(&self.player.world_of(node, 0.0))
                }
            };
            let turns = self.times.iter().map(|&time| Transform::from_matrix(self.player.world_of(node, time)));
            Some((node, Rim::new(radius, turns)))
        };
        let (nodes, rims): (Vec<NodeId>, Vec<Rim>) = actor.nodes.iter().filter_map(rim).unzip();
        let wheel = |(node, rim): (NodeId, &Rim)| {
            let (wheel, turned) = self.roll(node, (rim, rim.scrub(&rims)), &floor, carry);
            let rolls = wheel.distance > rim.radius && turned > std::f64::consts::PI;
            (rolls || self.player.scene[node].notes().wheel.is_some()).then_some(wheel)
        };
        nodes.into_iter().zip(&rims).filter_map(wheel).collect()
    }

    /// Its motion, and how far it turns about level axes while on the ground, in radians.
    fn roll(
        &self,
        node: NodeId,
        (rim, scrub): (&Rim, Scrub),
        floor: &MeasuredFloor,
        carry: &[DAffine3],
    ) -> (WheelMotion, f64) {
        let at =
            |place: f64, time: f64| Transform::from_matrix(between(carry, place) * self.player.world_of(node, time));
        let (name, radius) = (self.player.scene[node].name.clone(), rim.radius);
        let (mut wheel, half_axle) = (WheelMotion { name, radius, ..WheelMotion::default() }, self.half_axle(node));
        let (mut before, mut worst, mut turned) = (at(0.0, self.times[0]), Peak::default(), 0.0);
        for (frame, pair) in self.times.windows(2).enumerate() {
            // Summed over a frame, since within one the hub follows a chord while the wheel turns along an arc.
            let (mut rubs, mut moved, mut yaw) = ([DVec3::ZERO; 2], 0.0, 0.0);
            for share in (1..=SAMPLES_PER_FRAME).map(|sample| sample as f64 / SAMPLES_PER_FRAME as f64) {
                let time = pair[0] + (pair[1] - pair[0]) * share;
                let now = at(frame as f64 + share, time);
                let (shift, turn) =
                    (now.translation - before.translation, angle(now.rotation * before.rotation.inverse()));
                before = now;
                let Some(hit) = under(floor, &now, half_axle) else { continue };
                let height = (now.translation.y - hit.height) * hit.normal.y;
                let spokes = rim.spokes(now.rotation, hit.normal, height);
                let clearance = height - spokes[0].dot(hit.normal);
                wheel.sink.raise(-clearance, time);
                if -TOUCH * radius < clearance && height < radius + TOUCH * radius {
                    for (rub, spoke) in rubs.iter_mut().zip(spokes) {
                        *rub += (shift - turn.cross(spoke)).reject_from_normalized(hit.normal);
                    }
                    (moved, yaw) = (moved + shift.length(), yaw + turn.dot(hit.normal));
                    turned += turn.cross(hit.normal).length();
                }
            }
            let rub = scrub.less(least_between(rubs), rim.axle_under(before.rotation), moved, yaw).length();
            (wheel.distance, wheel.slip) = (wheel.distance + moved, wheel.slip + rub);
            worst.raise(rub, pair[0]);
        }
        (WheelMotion { worst_time: worst.time, ..wheel }, turned)
    }

    /// In its own space, from the hub to one end of a wheel that is wider than its diameter; otherwise zero.
    fn half_axle(&self, node: NodeId) -> DVec3 {
        let half = self.shells.local_box(node).map_or(DVec3::ZERO, |bounds| bounds.size() / 2.0);
        let is_wide = self.shells.round_radius(node).is_some_and(|radius| half.max_element() > 1.1 * radius);
        if is_wide { half * DVec3::AXES[half.max_position()] } else { DVec3::ZERO }
    }
}

/// The shortest vector on the line between two.
fn least_between([from, to]: [DVec3; 2]) -> DVec3 {
    from.lerp(to, (from.dot(from - to) / from.distance_squared(to).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0))
}

/// The ground midway between the ends of an axle, which may straddle a ridge or a dip.
fn under(floor: &MeasuredFloor, hub: &Transform, half_axle: DVec3) -> Option<GroundHit> {
    let [left, right] = [half_axle, -half_axle].map(|end| floor.under(hub.matrix().transform_point3(end)));
    let (left, right) = left.zip(right)?;
    Some(GroundHit { height: left.height.midpoint(right.height), normal: (left.normal + right.normal).normalize() })
}

/// Whether a joint gets over a quarter turn from where it began, as a wheel does and a link of a tail does not.
fn goes_round(track: &Track) -> bool {
    let key = |index: usize| track.rotation_at(track.times[index].into());
    (1..track.times.len()).any(|index| key(index).dot(key(0)).abs() < std::f64::consts::FRAC_1_SQRT_2)
}

/// A rotation's axis times its angle, the short way round.
fn angle(rotation: DQuat) -> DVec3 {
    let sine = rotation.xyz().length();
    rotation.xyz().normalize_or_zero() * 2.0 * libm::atan2(sine, rotation.w.abs()) * rotation.w.signum()
}
