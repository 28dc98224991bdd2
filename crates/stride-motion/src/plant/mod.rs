//! Planting: from a plan on level ground to feet that hold still on the real one.
//!
//! After Kovar, Schreiner and Gleicher, "Footskate Cleanup for Motion Capture Editing" (2002). Every footfall is
//! known beforehand, so each footprint is fixed first, then the body is fitted to all of them, and then each leg.

mod body;
mod contact;
mod footprint;
mod layers;
mod peel;
mod report;
mod swing;
mod trim;

use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use stride_scene::Pose;

use self::contact::Contact;
use super::creature::{Creature, Limb};
use super::ik::{self, Posed};
use super::plan::{FootPlan, Placement};
use super::route::{Route, Underfoot};
use super::{Plant, Walk};
use crate::Problem;
use crate::stage::Stage;

/// One leg through the whole route. Placements and hips are in the world.
struct Track<'a> {
    limb: &'a Limb,
    /// Where the base pose has the foot, in the legs' own space.
    posed: Vec<DVec3>,
    /// Where the plan has the foot, with heights from y = 0.
    free: Vec<Placement>,
    /// Where it really goes.
    placed: Vec<Placement>,
    contacts: Vec<Contact>,
    clearance: f64,
    soles: Soles,
    hips: Vec<DVec3>,
    reaches: Vec<Reach>,
}

/// How far from the hip the ankle may be at one frame, before any stretch.
struct Reach {
    /// With the knee about as bent as the animator has it, and well short of locking.
    easy: f64,
    /// A knee snaps as it nears straight, so this stops short of that, unless the animator has it straighter.
    most: f64,
    /// The sum of the bones' lengths.
    straight: f64,
}

impl Reach {
    fn new(bones: &[DVec3], procedural: bool) -> Self {
        let (straight, now) = (length(bones), bones.iter().sum::<DVec3>().length());
        let most = match bones.len() {
            2 if procedural => now.clamp(0.97 * straight, 0.995 * straight),
            2 => now.max(now + 0.7 * (0.99 * straight - now)),
            _ => now + 0.7 * (straight - now),
        };
        let easy = if procedural { most } else { now + 0.25 * (most - now) };
        Self { easy: easy.min(0.98 * straight), most, straight }
    }
}

/// The points of a sole at each frame, from its joint and in its own axes.
#[derive(Default)]
struct Soles {
    points: Vec<DVec3>,
    each: usize,
}

impl Soles {
    fn at(&self, frame: usize) -> &[DVec3] {
        &self.points[frame * self.each..][..self.each]
    }

    fn push(&mut self, limb: &Limb, world: &[DAffine3]) {
        let (foot, before) = (ik::placement(limb, world), self.points.len());
        let into_foot = glam::DMat3::from_quat(foot.rotation.inverse());
        self.points.extend(limb.leg.sole.points(world).map(|point| into_foot * (point - foot.position)));
        self.each = self.points.len() - before;
    }
}

pub(super) fn plant(
    stage: &Stage,
    creature: &Creature,
    mut walk: Walk,
    take: &mut [Pose],
    problems: &mut Vec<Problem>,
) -> Vec<Plant> {
    layers::merge(stage, creature, &mut walk, take);
    let Walk { route, mut poses, feet, origin, tilt } = walk;
    let floor = Underfoot::new(stage, &route, creature.length);

    let mut tracks = tracks(stage, creature, &route, &poses, &feet);
    footprint::place_all(&mut tracks, &route, floor);
    tracks.iter_mut().for_each(|track| contact::pin(track, None));
    let carriage = body::fit(stage, creature, &route, &mut tracks, tilt);

    // A sole that the shin pulls on changes shape as the leg bends, so it is measured and placed again.
    let passes = if tracks.iter().all(|track| track.limb.rigid_sole) { 1 } else { 3 };
    let mut misses = vec![vec![0.0; poses.len()]; tracks.len()];
    let mut world = vec![DAffine3::IDENTITY; stage.rig.scene.nodes.len()];
    for pass in 1..=passes {
        // Feeling the ground is slow, and does little to a sole's shape, so only the last pass does.
        let floor = (pass == passes).then_some(floor);
        if pass > 1 {
            tracks.iter_mut().for_each(|track| contact::pin(track, floor));
        }
        swing::fill(&mut tracks, &route, floor);
        tracks.iter_mut().for_each(|track| track.soles.points.clear());
        for (frame, pose) in poses.iter_mut().enumerate() {
            let mut posed = Posed::new(&stage.rig.scene, pose, &mut world, &creature.nodes);
            if pass == 1 {
                creature.carry(&mut posed, carriage[frame].rotation, carriage[frame].position);
                posed.update(&creature.nodes);
            }
            for (track, misses) in tracks.iter_mut().zip(&mut misses) {
                misses[frame] = reach_for(stage, &route, &mut posed, track, frame);
                if pass < passes {
                    track.soles.push(track.limb, posed.world);
                }
            }
            if pass == passes && route.twist[frame] != 0.0 {
                creature.carry(&mut posed, DQuat::from_rotation_y(route.twist[frame]), DVec3::ZERO);
            }
        }
    }

    take.swap_with_slice(&mut poses[route.take.clone()]);
    problems.extend(report::shortfalls(stage, &route, &tracks, &misses, origin));
    problems.extend(report::close_loop(stage, creature, take, origin));
    report::plants(&route, &tracks)
}

/// For each leg, where its foot is in each of some poses.
pub(super) fn placements(stage: &Stage, creature: &Creature, poses: &[Pose]) -> Vec<Vec<Placement>> {
    let mut placements = vec![Vec::with_capacity(poses.len()); creature.limbs.len()];
    let mut world = vec![DAffine3::IDENTITY; stage.rig.scene.nodes.len()];
    for pose in poses {
        ik::update(&stage.rig.scene, pose, &mut world, &creature.nodes);
        for (limb, placements) in creature.limbs.iter().zip(&mut placements) {
            placements.push(ik::placement(limb, &world));
        }
    }
    placements
}

fn tracks<'a>(
    stage: &Stage,
    creature: &'a Creature,
    route: &Route,
    poses: &[Pose],
    feet: &[FootPlan],
) -> Vec<Track<'a>> {
    let track = |(limb, plan): (&'a Limb, &FootPlan)| {
        let in_world = |(frame, free): (usize, &Placement)| Placement {
            position: route.to_world(frame, free.position).with_y(free.position.y),
            rotation: route.rotation(frame) * free.rotation,
        };
        let free: Vec<Placement> = plan.free.iter().enumerate().map(in_world).collect();
        let contacts = plan.contacts.iter().map(|frames| Contact::new(frames.clone(), &free)).collect();
        let (posed, soles, hips, reaches) = Default::default();
        Track { limb, posed, placed: free.clone(), free, contacts, clearance: plan.clearance, soles, hips, reaches }
    };
    let planned = creature.limbs.iter().zip(feet).filter(|(_, plan)| !plan.contacts.is_empty());
    let mut tracks: Vec<Track> = planned.map(track).collect();

    let mut world = vec![DAffine3::IDENTITY; stage.rig.scene.nodes.len()];
    for (frame, pose) in poses.iter().enumerate() {
        ik::update(&stage.rig.scene, pose, &mut world, &creature.nodes);
        for track in &mut tracks {
            track.posed.push(track.limb.leg.foot_at(&world));
            track.soles.push(track.limb, &world);
            track.hips.push(route.to_world(frame, world[track.limb.leg.hip().index()].translation));
            track.reaches.push(Reach::new(&ik::bones(track.limb, &world), stage.actor.step.is_some()));
        }
    }
    tracks
}

fn length(bones: &[DVec3]) -> f64 {
    bones.iter().map(|bone| bone.length()).sum()
}

/// Bends one leg to its foot's place, stretching it first if it may, and returns by how much it misses.
fn reach_for(stage: &Stage, route: &Route, posed: &mut Posed, track: &Track, frame: usize) -> f64 {
    let (limb, placed) = (track.limb, track.placed[frame]);
    let rotation = if limb.leg.pointed { DQuat::IDENTITY } else { route.rotation(frame).inverse() * placed.rotation };
    let mut target = Placement { position: route.to_local(frame, placed.position), rotation };
    if !limb.sprawls {
        // A leg that is folded past its own hip would flip over, unless the animator has it there.
        let highest = (posed.at(limb.leg.hip()).y - 0.15 * limb.leg.length).max(track.free[frame].position.y);
        target.position.y = target.position.y.min(highest);
    }
    if let Some((most, squash_by)) = limb.stretch {
        let wanted = (target.position.distance(posed.at(limb.leg.hip())) / track.reaches[frame].most).clamp(1.0, most);
        // An earlier pass may have stretched it already.
        let factor = wanted * track.reaches[frame].straight / length(&ik::bones(limb, posed.world));
        limb.leg.bones.iter().for_each(|&bone| stage.rig.carriers.stretch(posed.pose, bone, factor, squash_by));
        posed.update(&limb.nodes);
    }
    ik::solve(posed, limb, target)
}

impl Track<'_> {
    /// How far from the hip the ankle may be, with all the stretch that is allowed.
    fn utmost(&self, frame: usize) -> f64 {
        self.reaches[frame].most * self.limb.stretch.map_or(1.0, |(most, _)| most)
    }

    /// How far the hip must come down for the leg to reach its foot; infinite if no drop would do.
    fn drop_to_reach(&self, frame: usize) -> f64 {
        let span = self.hips[frame] - self.placed[frame].position;
        let upright = self.utmost(frame).powi(2) - span.xz().length_squared();
        if upright > 0.0 { span.y - upright.sqrt() } else { f64::INFINITY }
    }
}
