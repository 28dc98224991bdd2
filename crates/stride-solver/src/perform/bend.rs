//! The phase between the layers and planting: bending the body to its way.

use glam::{DAffine3, DVec3};
use stride_anatomy::{Body, Leg};
use stride_motion::bend::{Bent, Following, Spine, Suppleness, lead_with_head, slither, swim};
use stride_motion::signal::blur;
use stride_scene::Pose;

use crate::base::{Staging, Timeline, Undulation};
use crate::spec::Medium;
use crate::travel::CueKind;

/// So many poses show where a body's joints usually are.
const TYPICAL_POSES: usize = 12;
/// A body bends if it has this many bones in a row. With no legs it takes more to tell it from a machine's parts.
const FEWEST_LINKS: usize = 2;
const FEWEST_LEGLESS_LINKS: usize = 3;
/// Bending dies away before a take or a jump, and comes back after, over this, in seconds.
const GIVING_WAY: f64 = 0.4;

/// Gives what planting must know of it, if the body is bent and has feet to plant.
pub(super) fn apply(staging: &Staging, undulation: Option<&Undulation>, timeline: &mut Timeline) -> Option<Bent> {
    let Staging { rig, actor, travel, ground, .. } = *staging;
    let (scene, amounts) = (&rig.scene, &amounts(staging)[..]);
    if let Some(&Undulation { medium, body, wave }) = undulation {
        let following = Following { scene, spine: &body.spine, travel, ground, amounts };
        let beat = if body.has_flukes { DVec3::Y } else { DVec3::X };
        let lies = match medium {
            Medium::Ground => slither(&following, wave, body.belly),
            Medium::Water => swim(&following, wave, beat, actor.lean.as_ref().map_or(1.0, |lean| lean.amount)),
        };
        body.spine.bend(scene, &mut timeline.poses, &lies);
        return None;
    }
    let (walks, walk) = (timeline.walk.is_some(), timeline.walk.as_mut().filter(|walk| walk.is_planted()));
    let body = has_cause(staging, walk.is_some()).then(|| rig.body())??;
    if body.upright {
        let poses = walk.map_or(&mut timeline.poses[..], |walk| &mut walk.poses[walk.passage.shown.clone()]);
        let neck: Vec<_> = body.neck.iter().copied().chain(body.head).filter(|_| walks).collect();
        lead_with_head(scene, &neck, travel, amounts, poses);
        return None;
    }
    let Some(walk) = walk else {
        let spine = spine(staging, body, body.legs.iter().collect(), &timeline.poses)?;
        Following { scene, spine: &spine, travel, ground, amounts }.glide(&mut timeline.poses);
        return None;
    };
    let creature = walk.repertoire.creature.as_ref()?;
    let spine = spine(staging, body, creature.limbs.iter().map(|limb| &limb.leg).collect(), &walk.poses)?;
    let [sway, bob] = actor.step.as_ref().map_or([0.0; 2], |step| [step.sway, step.bob].map(|it| it.unwrap_or(1.0)));
    let (following, suppleness) =
        (Following { scene, spine: &spine, travel, ground, amounts }, Suppleness { sway, bob, tilt: walk.tilt });
    Some(following.walk((creature, &walk.passage), suppleness, &mut walk.poses, &mut walk.feet))
}

/// Whether anything could bend it. That spares most actors the search for their body.
fn has_cause(staging: &Staging, is_planted: bool) -> bool {
    let Staging { rig, actor, travel, ground, .. } = *staging;
    let is_rigid = rig.ball.is_some() || actor.bounce.is_some() || !actor.wheels.is_empty();
    let (first, is_dragged) = (travel.frames[0], actor.hitch.is_some() && !is_planted);
    let turns = travel.frames.iter().any(|spot| spot.heading != first.heading);
    let climbs = travel.frames.iter().any(|spot| spot.position.y != first.position.y);
    let is_uneven = !ground.is_plane() && (is_planted || travel.frames.iter().any(|spot| *spot != first));
    actor.bend > 0.0 && !is_rigid && !is_dragged && (turns || climbs || is_uneven || actor.step.is_some())
}

/// For each frame, the factor on bending. A take has its own, and a jump is not along the ground.
fn amounts(staging: &Staging) -> Vec<f64> {
    let mut amounts = vec![staging.actor.bend; staging.travel.frames.len()];
    for cue in staging.cues.iter().filter(|cue| matches!(cue.kind, CueKind::Take | CueKind::Flight(_))) {
        amounts.iter_mut().take(cue.frames.end + 1).skip(cue.frames.start).for_each(|amount| *amount = 0.0);
    }
    blur(&amounts, (GIVING_WAY * staging.travel.fps) as usize)
}

/// None if the body is too stiff to bend.
fn spine(staging: &Staging, body: &Body, legs: Vec<&Leg>, poses: &[Pose]) -> Option<Spine> {
    let (scene, typical) = (&staging.rig.scene, poses.iter().step_by(poses.len().div_ceil(TYPICAL_POSES)));
    let worlds: Vec<Vec<DAffine3>> = typical.map(|pose| pose.world(scene)).collect();
    // The parts of a machine are nested nodes too, but seldom joints.
    let is_jointed = body.line.iter().any(|&joint| scene[joint].bone);
    let fewest = if legs.is_empty() { FEWEST_LEGLESS_LINKS } else { FEWEST_LINKS };
    Spine::new(scene, body, &legs, &worlds).filter(|spine| spine.links() >= fewest && (is_jointed || !legs.is_empty()))
}
