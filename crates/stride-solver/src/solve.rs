//! The whole solve: paths and rigs, then each take's length and travel, the ground, the actors, and the output.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::DVec3;
use stride_scene::{Bounds, Ground, Scene, Transform};

use crate::actor::{Performance, Role};
use crate::gather::{distinct, each};
use crate::locomotion::Studies;
use crate::output::{self, Cast};
use crate::path::Route;
use crate::problem::OrReport;
use crate::rig::Rig;
use crate::spec::{Place, Spec, Take};
use crate::travel::Travel;
use crate::{Limit, Origin, Problem, ProblemKind, Settings, terrain};

/// The length of a take in which nothing ends and nothing walks.
const DEFAULT_SECONDS: f64 = 1.0;
/// Of a moving node in one frame: a rotation and, for a few, a translation.
const BYTES_PER_KEY: f64 = 20.0;

/// What a solve gives.
#[derive(Debug)]
pub struct Solution {
    /// None if any problem is an error.
    pub scene: Option<Scene>,
    /// Errors and warnings, each once.
    pub problems: Vec<Problem>,
}

/// Bakes every take, on all cores. The result does not depend on their number.
pub fn solve(spec: &Spec, settings: &Settings) -> Solution {
    let mut problems = Vec::new();
    let scene = bake(spec, settings, &mut problems);
    Solution { scene, problems: distinct(problems) }
}

/// A rig, with what is known of its clips.
struct Built {
    rig: Rig,
    studies: Studies,
    is_sound: bool,
}

fn bake(spec: &Spec, settings: &Settings, problems: &mut Vec<Problem>) -> Option<Scene> {
    let routes: Vec<Option<Route>> = spec.paths.iter().map(|path| Route::new(path, problems)).collect();
    let built = each(0..spec.rigs.len(), problems, |index, problems| build(spec, index, settings, problems));
    let rigs: Vec<&Rig> = built.iter().map(|built| &built.rig).collect();
    let cast = Cast::new(spec, &rigs, settings, problems)?;

    let takes: Vec<Vec<Role>> = spec.takes.iter().map(|take| cast_roles(take, &built, &routes, problems)).collect();
    let frames = count_frames(spec, &takes, settings).or_report(problems)?;
    let roles = takes.iter().zip(frames).flat_map(|(roles, frames)| roles.iter().map(move |role| (role, frames)));
    let travels = each(roles.collect::<Vec<_>>(), problems, |(role, frames), problems| {
        Some((role, role.travel(frames).or_report(problems)?))
    });
    let travels: Vec<(&Role, Travel)> = travels.into_iter().flatten().collect();

    let terrain = spec.ground.as_ref().and_then(|ground| terrain::build(ground, reach(&travels), settings, problems));
    let plane = Ground::default();
    let ground = terrain.as_ref().map_or(&plane, |terrain| &terrain.surface);
    let performances = perform(travels, ground, settings, problems);
    (!problems.iter().any(Problem::is_error)).then(|| output::assemble(spec, &cast, performances, terrain.as_ref()))
}

fn build(spec: &Spec, index: usize, settings: &Settings, problems: &mut Vec<Problem>) -> Built {
    let actors = spec.takes.iter().flat_map(|take| &take.actors).filter(|actor| actor.rig == index);
    let stretches: Vec<_> = actors.flat_map(|actor| &actor.stretches).collect();
    let rig = Rig::build(&spec.rigs[index], &stretches, settings, problems);
    Built { rig, studies: Studies::default(), is_sound: !problems.iter().any(Problem::is_error) }
}

/// The roles of a take's actors, less those whose rigs have errors.
fn cast_roles<'a>(
    take: &'a Take,
    built: &'a [Built],
    routes: &'a [Option<Route>],
    problems: &mut Vec<Problem>,
) -> Vec<Role<'a>> {
    let roles = each(&take.actors, problems, |actor, problems| {
        let Built { rig, studies, is_sound } = &built[actor.rig];
        let route = if let Place::Path(path) = actor.place { routes[path].as_ref() } else { None };
        let role = (!rig.scene.nodes.is_empty()).then(|| Role::new(actor, take, (rig, studies), route, problems));
        // Anything else may only be an echo of the rig's own errors.
        problems.retain(|problem| *is_sound || matches!(problem.kind, ProblemKind::UnknownName { .. }));
        role.filter(|_| *is_sound)
    });
    roles.into_iter().flatten().collect()
}

/// The length of each take, within the limits.
fn count_frames(spec: &Spec, takes: &[Vec<Role>], settings: &Settings) -> Result<Vec<usize>, Problem> {
    let mut stored = 0.0;
    let count = |(take, roles): (&Take, &Vec<Role>)| {
        let (seconds, origin) = seconds_of(take, roles);
        // Rounding up lets the last actor arrive. A loop is instead fitted to the frames that it gets.
        let is_fitted = take.duration.is_some() || take.looping;
        let frames = if is_fitted { (take.fps * seconds).round() } else { (take.fps * seconds - 1e-3).ceil() }.max(1.0);
        settings.check(Limit::Frames, frames, origin)?;

        let nodes = || roles.iter().map(|role| role.rig.scene.nodes.len() as f64 + 2.0);
        stored += frames * nodes().sum::<f64>() * BYTES_PER_KEY;
        let posed = frames * nodes().fold(0.0, f64::max) * size_of::<Transform>() as f64;
        settings.check(Limit::Bytes, stored + posed, origin)?;
        Ok(frames as usize)
    };
    spec.takes.iter().zip(takes).map(count).collect()
}

/// How long a take is, and what makes it so.
fn seconds_of(take: &Take, roles: &[Role]) -> (f64, Origin) {
    let longest = |seconds: fn(&Role) -> Option<f64>| {
        let lengths = roles.iter().filter_map(|role| Some((seconds(role)?, role.actor.name.origin)));
        lengths.max_by(|a, b| a.0.total_cmp(&b.0))
    };
    (take.duration.map(|seconds| (seconds, take.name.origin)))
        .or_else(|| longest(|role| role.seconds()))
        .or_else(|| longest(|role| role.stride_seconds()))
        .unwrap_or((DEFAULT_SECONDS, take.name.origin))
}

/// A box that holds, in plan, everything that moves.
fn reach(travels: &[(&Role, Travel)]) -> Bounds {
    let corners = travels.iter().flat_map(|(role, travel)| {
        let radius = role.rig.radius();
        travel.frames.iter().flat_map(move |spot| [spot.position - radius, spot.position + radius])
    });
    Bounds::of(corners).unwrap_or(Bounds { min: DVec3::ZERO, max: DVec3::ZERO })
}

fn perform(
    travels: Vec<(&Role, Travel)>,
    ground: &Ground,
    settings: &Settings,
    problems: &mut Vec<Problem>,
) -> Vec<Performance> {
    let (done, total) = (AtomicU64::new(0), travels.len() as u64);
    each(travels, problems, |(role, travel), problems| {
        let performance = role.perform(travel, ground, problems);
        (settings.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, total);
        performance
    })
}
