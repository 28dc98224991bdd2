//! The whole solve: paths and rigs, then each shot's length and travel, the ground, the actors, and the output.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::DVec3;
use stride_motion::travel::Travel;
use stride_scene::{Bounds, Ground, Scene, Transform};

use crate::base::legs::Repertoires;
use crate::output::{self, Cast, Recording};
use crate::perform::Performer;
use crate::problem::OrReport;
use crate::problem::gather::{distinct, each};
use crate::rig::Rig;
use crate::spec::{Place, Shot, Spec};
use crate::world::path::Path;
use crate::world::terrain;
use crate::{Limit, Origin, Problem, ProblemKind, Settings};

/// The length of a shot in which nothing ends and nothing walks.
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

/// Bakes every shot, on all cores. The result does not depend on their number.
pub fn solve(spec: &Spec, settings: &Settings) -> Solution {
    let mut problems = Vec::new();
    let scene = bake(spec, settings, &mut problems);
    Solution { scene, problems: distinct(problems) }
}

/// A rig, with what is known of its clips.
struct Built {
    rig: Rig,
    repertoires: Repertoires,
    is_sound: bool,
}

fn bake(spec: &Spec, settings: &Settings, problems: &mut Vec<Problem>) -> Option<Scene> {
    let paths: Vec<Option<Path>> = spec.paths.iter().map(|path| Path::new(path, problems)).collect();
    let built = each(0..spec.rigs.len(), problems, |index, problems| build(spec, index, settings, problems));
    let rigs: Vec<&Rig> = built.iter().map(|built| &built.rig).collect();
    let cast = Cast::new(spec, &rigs, settings, problems)?;

    let shots: Vec<Vec<Performer>> =
        spec.shots.iter().map(|shot| performers_of(shot, &built, &paths, problems)).collect();
    let frames = count_frames(spec, &shots, settings).or_report(problems)?;
    let performers = shots
        .iter()
        .zip(frames)
        .flat_map(|(performers, frames)| performers.iter().map(move |performer| (performer, frames)));
    let travels = each(performers.collect::<Vec<_>>(), problems, |(performer, frames), problems| {
        Some((performer, performer.travel(frames).or_report(problems)?))
    });
    let travels: Vec<(&Performer, Travel)> = travels.into_iter().flatten().collect();

    let terrain = spec.ground.as_ref().and_then(|ground| terrain::build(ground, reach(&travels), settings, problems));
    let plane = Ground::default();
    let ground = terrain.as_ref().map_or(&plane, |terrain| &terrain.surface);
    let recordings = perform(travels, ground, settings, problems);
    (!problems.iter().any(Problem::is_error)).then(|| output::assemble(spec, &cast, recordings, terrain.as_ref()))
}

fn build(spec: &Spec, index: usize, settings: &Settings, problems: &mut Vec<Problem>) -> Built {
    let actors = spec.shots.iter().flat_map(|shot| &shot.actors).filter(|actor| actor.rig == index);
    let rig = Rig::build(&spec.rigs[index], &actors.collect::<Vec<_>>(), settings, problems);
    Built { rig, repertoires: Repertoires::default(), is_sound: !problems.iter().any(Problem::is_error) }
}

/// A shot's actors, less those whose rigs have errors.
fn performers_of<'a>(
    shot: &'a Shot,
    built: &'a [Built],
    paths: &'a [Option<Path>],
    problems: &mut Vec<Problem>,
) -> Vec<Performer<'a>> {
    let performers = each(&shot.actors, problems, |actor, problems| {
        let Built { rig, repertoires, is_sound } = &built[actor.rig];
        let path = if let Place::Path(path) = actor.place { paths[path].as_ref() } else { None };
        let performer =
            (!rig.scene.nodes.is_empty()).then(|| Performer::new(actor, shot, (rig, repertoires), path, problems));
        // Anything else may only be an echo of the rig's own errors.
        problems.retain(|problem| *is_sound || matches!(problem.kind, ProblemKind::UnknownName { .. }));
        performer.filter(|_| *is_sound)
    });
    performers.into_iter().flatten().collect()
}

/// The length of each shot, within the limits.
fn count_frames(spec: &Spec, shots: &[Vec<Performer>], settings: &Settings) -> Result<Vec<usize>, Problem> {
    let mut stored = 0.0;
    let count = |(shot, performers): (&Shot, &Vec<Performer>)| {
        let (seconds, origin) = seconds_of(shot, performers);
        // Rounding up lets the last actor arrive. A loop is instead fitted to the frames that it gets.
        let is_fitted = shot.duration.is_some() || shot.looping;
        let frames = if is_fitted { (shot.fps * seconds).round() } else { (shot.fps * seconds - 1e-3).ceil() }.max(1.0);
        settings.check(Limit::Frames, frames, origin)?;

        let nodes = || performers.iter().map(|performer| performer.rig.scene.nodes.len() as f64 + 2.0);
        stored += frames * nodes().sum::<f64>() * BYTES_PER_KEY;
        let posed = frames * nodes().fold(0.0, f64::max) * size_of::<Transform>() as f64;
        settings.check(Limit::Bytes, stored + posed, origin)?;
        Ok(frames as usize)
    };
    spec.shots.iter().zip(shots).map(count).collect()
}

/// How long a shot is, and what makes it so.
fn seconds_of(shot: &Shot, performers: &[Performer]) -> (f64, Origin) {
    let longest = |seconds: fn(&Performer) -> Option<f64>| {
        let lengths =
            performers.iter().filter_map(|performer| Some((seconds(performer)?, performer.actor.name.origin)));
        lengths.max_by(|a, b| a.0.total_cmp(&b.0))
    };
    (shot.duration.map(|seconds| (seconds, shot.name.origin)))
        .or_else(|| longest(|performer| performer.seconds()))
        .or_else(|| longest(|performer| performer.stride_seconds()))
        .unwrap_or((DEFAULT_SECONDS, shot.name.origin))
}

/// A box that holds, in plan, everything that moves.
fn reach(travels: &[(&Performer, Travel)]) -> Bounds {
    let corners = travels.iter().flat_map(|(performer, travel)| {
        let radius = performer.rig.radius();
        travel.frames.iter().flat_map(move |spot| [spot.position - radius, spot.position + radius])
    });
    Bounds::of(corners).unwrap_or(Bounds { min: DVec3::ZERO, max: DVec3::ZERO })
}

fn perform(
    travels: Vec<(&Performer, Travel)>,
    ground: &Ground,
    settings: &Settings,
    problems: &mut Vec<Problem>,
) -> Vec<Recording> {
    let (done, total) = (AtomicU64::new(0), travels.len() as u64);
    each(travels, problems, |(performer, travel), problems| {
        let recording = Recording::new(performer, performer.perform(travel, ground, problems), problems);
        (settings.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, total);
        recording
    })
}
