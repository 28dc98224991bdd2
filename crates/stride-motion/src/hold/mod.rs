//! Planting a take that carries its own travel, on the floor that it was made on.

mod firm;
pub(crate) mod treads;

use std::ops::Range;

use glam::{DVec2, DVec3};
use stride_anatomy::Contacts;
use stride_scene::{Ground, Pose};

use crate::legs::Creature;
use crate::looping::seam;
use crate::passage::Passage;
use crate::plant::{FootPlan, Planting};
use crate::puppet::Puppet;
use crate::root;
use crate::signal::runs;
use crate::space::Handles;
use crate::take::Take;
use crate::travel::{Spot, Travel};

/// A loop is planted with this many seconds of itself before and after, so that its seam is like any other frame.
const LAPS: f64 = 3.0;
/// And with no more than this many times its own length, however fast its frames come.
const MOST_LAPS: f64 = 8.0;
/// Half the side of what a foot that has climbed stands on, in leg lengths.
const TREAD: f64 = 0.22;
/// The corners of a tread about the ankle, across and ahead, in [`TREAD`]s: most of a foot lies ahead of it.
const TREAD_CORNERS: [(f64, f64); 4] = [(-0.5, -0.6), (0.5, -0.6), (0.5, 1.4), (-0.5, 1.4)];

/// Holds each foot still on y = 0 through its contacts, or at the height of each that `steps` gives.
///
/// A take in place is planted on its treadmill, and one that is `looping` ends in the pose that it begins in.
pub(crate) fn plant(puppet: &Puppet, take: &mut Take, contacts: &Contacts, steps: Option<&[Vec<f64>]>, looping: bool) {
    if take.poses.len() < 2 || contacts.feet.iter().all(Vec::is_empty) {
        return;
    }
    let (scene, handles) = (puppet.scene, Handles::of(puppet.scene));
    let mut own = match looping {
        true => root::measure_even(scene, &puppet.pelvis, &take.poses, take.fps),
        false => root::measure(scene, &puppet.pelvis, &take.poses, take.fps),
    };
    let levels = steps.map(|steps| treads::levels(&contacts.feet, steps, take.poses.len()));
    for (frame, spot) in own.frames.iter_mut().enumerate() {
        spot.position.y = levels.iter().flatten().map(|it| it[frame]).sum::<f64>() / contacts.feet.len() as f64;
    }
    for (pose, spot) in take.poses.iter_mut().zip(&own.frames) {
        let back = spot.rotation().inverse();
        handles.carry(scene, pose, back, back * -spot.position);
    }

    if let Some(creature) = puppet.creature(&take.poses) {
        let travel = Travel { looping: looping && steps.is_none(), ..on_treadmill(&own, contacts.treadmill) };
        plant_along(puppet, &creature, take, &travel, (&contacts.feet, levels.as_deref()));
    }
    for (pose, spot) in take.poses.iter_mut().zip(&own.frames) {
        handles.carry(scene, pose, spot.rotation(), spot.position);
    }
    if looping {
        seam::spread(puppet, take);
    }
}

/// A travel, with the velocity that a take in place lacks.
pub(crate) fn on_treadmill(travel: &Travel, treadmill: DVec2) -> Travel {
    let moved = |(frame, spot): (usize, &Spot)| {
        let way = DVec3::new(treadmill.x, 0.0, treadmill.y) * travel.time(frame);
        Spot { position: spot.position + way, distance: spot.distance + way.length(), ..*spot }
    };
    Travel { frames: travel.frames.iter().enumerate().map(moved).collect(), ..*travel }
}

/// For each foot its contacts and, if it climbs, the height that it is on or between at each frame.
type Footholds<'a> = (&'a [Vec<Range<usize>>], Option<&'a [Vec<f64>]>);

fn plant_along(puppet: &Puppet, creature: &Creature, take: &mut Take, travel: &Travel, (feet, levels): Footholds) {
    let scene = puppet.scene;
    let passage = Passage::new(
        travel,
        &Ground::default(),
        if travel.looping { LAPS.min(MOST_LAPS * travel.duration()) } else { 0.0 },
    );
    let own = |frame: usize| passage.as_shown(frame) - passage.shown.start;
    let mut poses: Vec<Pose> = match travel.looping {
        true => passage.frames().map(|frame| take.poses[own(frame)].clone()).collect(),
        false => std::mem::take(&mut take.poses),
    };
    let plan = |(free, contacts): (_, &Vec<Range<usize>>)| {
        let mut down = vec![false; travel.frames.len()];
        contacts.iter().for_each(|contact| down[contact.clone()].fill(true));
        if let ([first, .., last], true) = (&mut down[..], travel.looping) {
            (*first, *last) = (*first || *last, *first || *last);
        }
        FootPlan { free, contacts: runs(passage.frames().map(|frame| down[own(frame)])), clearance: 0.0 }
    };
    let mut plans: Vec<FootPlan> = creature.placements(scene, &poses).into_iter().zip(feet).map(plan).collect();

    let mut treads = Vec::new();
    for (plan, levels) in plans.iter_mut().zip(levels.unwrap_or_default()) {
        for contact in &plan.contacts {
            let middle = contact.start.midpoint(contact.end - 1);
            let place = passage.to_world(middle, plan.free[middle].position).with_y(levels[middle]);
            let corner =
                |(x, z): (f64, f64)| place + passage.rotation(middle) * DVec3::new(x, 0.0, z) * TREAD * creature.length;
            let [a, b, c, d] = TREAD_CORNERS.map(corner);
            treads.extend([[a, b, c], [a, c, d]]);
        }
        for ((free, level), spot) in plan.free.iter_mut().zip(levels).zip(&passage.spots) {
            free.position.y += spot.position.y - level;
        }
    }
    let ground = if treads.is_empty() { Ground::default() } else { Ground::new(treads) };
    Planting { pivots: Some(treads::touching(&puppet.body)), ..Planting::new(scene, creature, &passage, &ground) }
        .plant(&mut poses, &plans);
    take.poses = poses.drain(passage.shown.clone()).collect();
}
