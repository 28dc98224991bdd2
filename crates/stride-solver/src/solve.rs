//! The whole solve: paths and rigs; then for each ground, the directing, travel and performing of the shots on it; and
//! the output.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::DVec3;
use stride_scene::{Bounds, Ground, Scene, Transform};

use crate::base::legs::Repertoires;
use crate::output::{self, KeyTimes, Recording, Reel, SharedRigs};
use crate::perform::{Blocking, Company, Performer};
use crate::problem::OrReport;
use crate::problem::gather::{distinct, each};
use crate::rig::Rig;
use crate::spec::{self, Place, Shot, Spec};
use crate::world::path::Path;
use crate::world::terrain::{self, Terrain};
use crate::{Bound, Problem, ProblemKind, Settings};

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
    let scene = bake(spec, settings, LastStage::Frames, &mut problems);
    Solution { scene, problems: distinct(problems) }
}

/// The problems that show before anything moves: those of rigs and paths, and of what actors ask of them. It makes no
/// ground and no frame, and so takes a small part of the time of a solve.
pub fn rehearse(spec: &Spec, settings: &Settings) -> Solution {
    let mut problems = Vec::new();
    bake(spec, settings, LastStage::Casting, &mut problems);
    Solution { scene: None, problems: distinct(problems) }
}

/// The last stage that is run.
#[derive(PartialEq)]
enum LastStage {
    Casting,
    Frames,
}

/// A rig, with what is known of its clips.
struct Built {
    rig: Rig,
    repertoires: Repertoires,
    is_sound: bool,
}

fn bake(spec: &Spec, settings: &Settings, last: LastStage, problems: &mut Vec<Problem>) -> Option<Scene> {
    let paths: Vec<Option<Path>> = spec.paths.iter().map(|path| Path::new(path, problems)).collect();
    let built = each(0..spec.rigs.len(), problems, |index, problems| build(spec, index, settings, problems));
    let rigs: Vec<&Rig> = built.iter().map(|built| &built.rig).collect();
    let cast = SharedRigs::new(spec, &rigs, settings, problems)?;
    let companies = each(&spec.shots, problems, |shot, problems| {
        Company::new(shot, performers(spec, shot, &built, &paths, problems), &paths)
    });
    if last == LastStage::Casting {
        return None;
    }

    let actors = companies.iter().map(|company| company.performers.len() as u64).sum();
    let mut studio = Studio { settings, stored: 0.0, done: AtomicU64::new(0), actors };
    let (shared, own): (Vec<_>, Vec<_>) =
        companies.into_iter().enumerate().partition(|(_, it)| it.shot.ground.is_none());
    let (mut reels, terrain) = studio.film(spec.ground.as_ref(), shared, problems)?;
    for (index, company) in own {
        reels.extend(studio.film(company.shot.ground.as_ref(), vec![(index, company)], problems)?.0);
    }
    reels.sort_by_key(|&(index, _)| index);
    let exported = terrain.filter(|_| spec.ground.as_ref().is_some_and(|ground| ground.export));
    let reels = reels.into_iter().map(|(_, reel)| reel);
    (!problems.iter().any(Problem::is_error)).then(|| output::assemble(&cast, reels, exported.as_ref()))
}

fn build(spec: &Spec, index: usize, settings: &Settings, problems: &mut Vec<Problem>) -> Built {
    let actors = spec.shots.iter().flat_map(|shot| &shot.actors).filter(|actor| actor.rig == index);
    let rig = Rig::build(&spec.rigs[index], &actors.collect::<Vec<_>>(), settings, problems);
    Built { rig, repertoires: Repertoires::default(), is_sound: !problems.iter().any(Problem::is_error) }
}

/// A shot's actors, less those whose rigs have errors, each with its place among them all.
fn performers<'a>(
    spec: &Spec,
    shot: &'a Shot,
    built: &'a [Built],
    paths: &'a [Option<Path>],
    problems: &mut Vec<Problem>,
) -> Vec<(usize, Performer<'a>)> {
    let is_level = spec.ground.is_none() && shot.ground.is_none();
    let performers = each(&shot.actors, problems, |actor, problems| {
        let Built { rig, repertoires, is_sound } = &built[actor.rig];
        let path = if let Place::Path(path) = actor.place { paths[path].as_ref() } else { None };
        let performer = (!rig.scene.nodes.is_empty())
            .then(|| Performer::new(actor, (shot, is_level), (rig, repertoires), path, problems));
        // Anything else may only be an echo of the rig's own errors.
        problems.retain(|problem| *is_sound || matches!(problem.kind, ProblemKind::UnknownName { .. }));
        performer.filter(|_| *is_sound)
    });
    performers.into_iter().enumerate().filter_map(|(index, performer)| Some((index, performer?))).collect()
}

/// What is kept count of across shots.
struct Studio<'a> {
    settings: &'a Settings<'a>,
    /// About the bytes of all the keys so far.
    stored: f64,
    done: AtomicU64,
    actors: u64,
}

/// Shots, each with its place among them all.
type Numbered<T> = Vec<(usize, T)>;

impl Studio<'_> {
    /// Makes the shots that share a ground, and that ground.
    fn film<'a>(
        &mut self,
        ground: Option<&spec::Ground>,
        mut companies: Numbered<Company<'a>>,
        problems: &mut Vec<Problem>,
    ) -> Option<(Numbered<Reel<'a>>, Option<Terrain>)> {
        let (settings, plane) = (self.settings, Ground::default());
        // A ground that is made to fit the travel is made twice if routes need it: first only as far as they may lead.
        let (is_fixed, marks) =
            (ground.is_some_and(terrain::is_fixed), companies.iter().flat_map(|(_, it)| it.marks()));
        let first = ground.and_then(|ground| match Bounds::of(marks) {
            _ if is_fixed => terrain::build(ground, NOWHERE, settings, problems),
            marks => terrain::build(ground, terrain::with_stairs(ground, marks?), settings, &mut Vec::new()),
        });
        let surface = first.as_ref().map_or(&plane, |terrain| &terrain.surface);
        each(&mut companies, problems, |(_, company), problems| company.direct(surface, settings, problems));

        let frames = companies.iter().map(|(_, company)| self.frames(company)).collect::<Result<Vec<_>, _>>();
        let counted: Vec<_> = companies.iter().zip(frames.or_report(problems)?).collect();
        let blockings = each(counted, problems, |((_, company), frames), problems| {
            company.block(frames, if is_fixed { surface } else { &plane }, problems)
        });
        let blockings: Vec<_> = blockings.into_iter().collect::<Option<_>>()?;

        let reach =
            companies.iter().zip(&blockings).filter_map(|((_, it), blocking)| it.reach(blocking)).reduce(Bounds::union);
        let terrain = match is_fixed {
            true => first,
            false => ground.and_then(|ground| terrain::build(ground, reach.unwrap_or(NOWHERE), settings, problems)),
        };
        let surface = terrain.as_ref().map_or(&plane, |terrain| &terrain.surface);
        let reel = |((index, company), blocking): ((usize, Company<'a>), Blocking), problems: &mut Vec<Problem>| {
            let is_exported = company.shot.ground.is_none() && ground.is_some_and(|ground| ground.export);
            let unexported = terrain.as_ref().filter(|_| !is_exported);
            let times = KeyTimes::new(blocking.frames, company.shot.fps);
            let record = |performer: &Performer, performance, problems: &mut Vec<Problem>| {
                let recording = Recording::new(performer, performance, &times, unexported.is_some(), problems);
                (settings.progress)(self.done.fetch_add(1, Ordering::Relaxed) + 1, self.actors);
                recording
            };
            let footage = company.perform(blocking, surface, record, problems);
            (index, Reel::new(company, footage, unexported))
        };
        let reels = each(companies.into_iter().zip(blockings).collect::<Vec<_>>(), problems, reel);
        Some((reels, terrain))
    }

    /// The length of a shot, within the limits.
    fn frames(&mut self, company: &Company) -> Result<usize, Problem> {
        let shot = company.shot;
        let given = shot.duration.map(|seconds| (seconds, shot.name.origin));
        let (seconds, origin) = given.or_else(|| company.seconds()).unwrap_or((DEFAULT_SECONDS, shot.name.origin));
        // Rounding up lets the last actor arrive. A loop is instead fitted to the frames that it gets.
        let is_fitted = shot.duration.is_some() || shot.looping;
        let frames = if is_fitted { (shot.fps * seconds).round() } else { (shot.fps * seconds - 1e-3).ceil() }.max(1.0);
        self.settings.check(Bound::Frames, frames, origin)?;

        let nodes = || company.performers.iter().map(|(_, performer)| performer.rig.scene.nodes.len() as f64 + 2.0);
        let things = (shot.props.len() + shot.cameras.len()) as f64;
        self.stored += frames * (nodes().sum::<f64>() + things) * BYTES_PER_KEY;
        let posed = frames * nodes().fold(0.0, f64::max) * size_of::<Transform>() as f64;
        self.settings.check(Bound::Bytes, self.stored + posed, origin)?;
        Ok(frames as usize)
    }
}

const NOWHERE: Bounds = Bounds { min: DVec3::ZERO, max: DVec3::ZERO };
