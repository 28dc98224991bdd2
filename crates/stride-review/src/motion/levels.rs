//! The floor under a foot where the scene has no mesh for it, and it is not y = 0.

use glam::{DAffine3, DVec3, Vec3Swizzles};
use stride_anatomy::Contacts;
use stride_scene::Pose;
use stride_scene::notes::Footfall;

use super::{Actor, MeasuredFloor, Measurer};

/// Footprints nearer y = 0 than this, in metres, are on it.
const ON_THE_PLANE: f64 = 1e-4;

impl<'a> Measurer<'a> {
    /// For each leg, its floor at each frame.
    pub(super) fn floors(&self, actor: &Actor, carry: &[DAffine3]) -> Vec<Vec<MeasuredFloor<'a>>> {
        let usual = MeasuredFloor::of(self.ground, actor);
        let everywhere = |floors: Vec<MeasuredFloor<'a>>| vec![floors; actor.legs.len()];
        let footfalls = || self.notes.footfalls.iter().filter(|footfall| footfall.actor == actor.name);
        match &actor.anatomy {
            _ if !self.ground.is_plane() => everywhere(vec![usual; self.times.len()]),
            // A captured floor is never quite level, and may be anywhere.
            Some(body) if actor.note.is_none() && actor.bare => {
                let rate = (self.times.len() - 1) as f64 / (self.times[self.times.len() - 1] - self.times[0]).max(1e-9);
                let contacts = Contacts::of(
                    body,
                    self.times
                        .iter()
                        .map(|&time| Pose::at(self.player.scene, self.clip, time).world(self.player.scene)),
                    rate,
                );
                everywhere(
                    contacts.floor.into_iter().map(|level| MeasuredFloor { level: Some(level), ..usual }).collect(),
                )
            }
            _ if footfalls().any(|footfall| footfall.place[1].abs() > ON_THE_PLANE) => {
                let of_foot = |name: &str| {
                    self.ramps(actor, carry, &footfalls().filter(|footfall| footfall.foot == name).collect::<Vec<_>>())
                };
                actor.legs.iter().map(|limb| of_foot(&self.player.scene[limb.leg.foot].name)).collect()
            }
            _ => everywhere(vec![usual; self.times.len()]),
        }
    }

    /// On a path of triples, a foot stands on a ramp through its nearest footprint, which climbs as the actor does.
    fn ramps(&self, actor: &Actor, carry: &[DAffine3], footfalls: &[&Footfall]) -> Vec<MeasuredFloor<'a>> {
        let usual = MeasuredFloor::of(self.ground, actor);
        let top = |frame: usize| {
            let frame = frame.min(self.times.len() - 1);
            carry[frame].transform_point3(self.player.world_of(actor.nodes[0], self.times[frame]).translation)
        };
        let ramp = |footfall: &&Footfall| {
            let middle = self.times.partition_point(|&time| time < footfall.start.midpoint(footfall.end));
            let (step, place) = (top(middle + 1) - top(middle.saturating_sub(1)), DVec3::from(footfall.place));
            let gradient = (step.xz() * step.y / step.xz().length_squared().max(1e-18)).clamp_length_max(1.0);
            MeasuredFloor { level: Some(place.y - gradient.dot(place.xz())), gradient, ..usual }
        };
        let ramps: Vec<MeasuredFloor> = footfalls.iter().map(ramp).collect();
        let changes: Vec<f64> = footfalls.windows(2).map(|pair| pair[0].end.midpoint(pair[1].start)).collect();
        self.times
            .iter()
            .map(|time| ramps.get(changes.partition_point(|change| change < time)).copied().unwrap_or(usual))
            .collect()
    }
}
