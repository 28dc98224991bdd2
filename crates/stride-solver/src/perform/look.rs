//! `look`, in an actor or in its `do`, once the feet are planted.

use glam::DVec3;
use stride_motion::gaze::{GLANCE, Gaze};
use stride_scene::Pose;

use crate::base::Staging;
use crate::base::legs::Repertoire;
use crate::problem::OrReport;
use crate::travel::{CueKind, Roll, Thing, Whereabouts};
use crate::{Origin, Problem};

/// From when to when an actor looks at something, or ahead. Where several hold, the last does.
struct Glance {
    origin: Origin,
    from: f64,
    until: f64,
    at: Option<Thing>,
}

pub(super) fn apply(
    staging: &Staging,
    repertoire: Option<&Repertoire>,
    (roll, whereabouts): (&Roll, &Whereabouts),
    poses: &mut [Pose],
    problems: &mut Vec<Problem>,
) {
    let (travel, scene) = (staging.travel, &staging.rig.scene);
    let cued = staging.cues.iter().filter_map(|cue| match cue.kind {
        CueKind::Look(at) => {
            Some(Glance { origin: cue.origin, from: travel.time(cue.frames.start), until: f64::INFINITY, at })
        }
        _ => None,
    });
    let timed = staging.actor.looks.iter().filter_map(|look| {
        let at = look.at.as_ref().map(|target| roll.find(target)).transpose().or_report(problems)?;
        Some(Glance { origin: look.origin, from: look.from, until: look.until.unwrap_or(f64::INFINITY), at })
    });
    let mut glances: Vec<Glance> = cued.chain(timed).collect();
    glances.sort_by(|a, b| a.from.total_cmp(&b.from));
    let Some(first) = glances.first() else { return };
    let Some(gaze) = repertoire.and_then(|it| Gaze::new(scene, it.body.as_ref()?)) else {
        let message = format!("'{}' has no head that can turn", staging.actor.name.text);
        return problems.push(Problem::error(first.origin, message).hint("name it in the rig: `head: BONE`"));
    };
    let target = |frame: usize| -> Option<DVec3> {
        // The turn begins at the time that is asked for. At the start of the shot, it has been made.
        let (time, spot) = (travel.time(frame), travel.frames[frame]);
        let asked = (time - GLANCE).max(0.0);
        let begun = &glances[..glances.partition_point(|glance| glance.from <= asked)];
        let thing = begun.iter().rfind(|glance| asked < glance.until)?.at?;
        Some(spot.matrix().inverse().transform_point3(whereabouts.of(thing, time, spot.position.y).face))
    };
    let targets: Vec<Option<DVec3>> = (0..poses.len()).map(target).collect();
    gaze.look(scene, poses, &targets, travel.fps);
}
