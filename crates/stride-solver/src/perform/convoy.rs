//! Actors that tow others. A trailer's travel comes from its tug's whole motion, so they are worked out in order.

use std::collections::HashMap;

use glam::DVec3;
use stride_motion::travel::Travel;
use stride_scene::{Ground, NodeId, Pose};

use super::{Performance, Performer};
use crate::Problem;
use crate::base::Staging;
use crate::problem::OrReport;
use crate::problem::gather::each;
use crate::spec::Shot;
use crate::travel::Cue;

type Moves = (Travel, Vec<Cue>);

/// The hitches of one shot, in ranks: first those whose tugs go their own way, and then those behind each.
pub(super) struct Convoy(Vec<Vec<Towline>>);

/// Between two performers, by their indices.
#[derive(Clone, Copy)]
struct Towline {
    tug: usize,
    /// The tug's joint.
    ball: NodeId,
    trailer: usize,
}

impl Convoy {
    /// Any hitch that has an error is left out.
    pub(super) fn new(shot: &Shot, performers: &[(usize, Performer)], problems: &mut Vec<Problem>) -> Self {
        let named = performers.iter().enumerate().map(|(index, (_, it))| (it.actor.name.text.as_str(), index));
        let (by_name, mut behind): (HashMap<&str, usize>, _) = (named.collect(), vec![Vec::new(); performers.len()]);
        let mut is_towed = vec![false; performers.len()];
        for (trailer, (_, performer)) in performers.iter().enumerate() {
            let Some(hitch) = &performer.actor.hitch else { continue };
            let Some(&tug) = by_name.get(hitch.tug.text.as_str()) else {
                // One that is in the shot and no performer has errors of its own.
                let names: Vec<String> = shot.actors.iter().map(|actor| actor.name.text.clone()).collect();
                problems
                    .extend((!names.contains(&hitch.tug.text)).then(|| Problem::unknown("actor", &hitch.tug, names)));
                continue;
            };
            if performers[tug].1.actor.in_place && !performer.actor.in_place {
                let message = format!("'{}' stays in place, so its trailer would drive off without it", hitch.tug.text);
                problems.push(Problem::error(hitch.tug.origin, message).hint("give both `in_place`, or neither"));
            }
            let Some(ball) = performers[tug].1.rig.bone(&hitch.ball).or_report(problems) else { continue };
            behind[tug].push(Towline { tug, ball, trailer });
            is_towed[trailer] = true;
        }

        let (mut ranks, mut tugs) = (Vec::new(), (0..performers.len()).filter(|&it| !is_towed[it]).collect::<Vec<_>>());
        while !tugs.is_empty() {
            let rank: Vec<Towline> = tugs.iter().flat_map(|&tug| std::mem::take(&mut behind[tug])).collect();
            tugs = rank.iter().map(|line| line.trailer).collect();
            ranks.extend((!rank.is_empty()).then_some(rank));
        }
        if let Some(hitch) = behind.concat().first().and_then(|line| performers[line.trailer].1.actor.hitch.as_ref()) {
            let message = format!("the hitches from '{}' on go round in a circle", hitch.tug.text);
            problems.push(Problem::error(hitch.tug.origin, message).hint("the first of them needs a path or a speed"));
        }
        Self(ranks)
    }

    /// Gives each trailer a rough travel, from its tug at rest on level ground, for the ground to be made to fit.
    pub(super) fn line_up(&self, performers: &[(usize, Performer)], moves: &mut [Moves]) {
        for &Towline { tug, ball, trailer } in self.0.iter().flatten() {
            let (scene, travel) = (&performers[tug].1.rig.scene, &moves[tug].0);
            let ball = Pose::rest(scene).world_of(scene, ball).translation;
            let balls: Vec<DVec3> = travel.frames.iter().map(|spot| spot.matrix().transform_point3(ball)).collect();
            if let Some(hitch) = &performers[trailer].1.base.hitch {
                moves[trailer].0 = hitch.travel(travel, &balls);
            }
        }
    }

    /// Gives each trailer its true travel, from a rehearsal of its tug.
    pub(super) fn tow(
        &self,
        performers: &[(usize, Performer)],
        moves: &mut [Moves],
        ground: &Ground,
        rehearse: impl Fn(&Performer, Moves) -> Performance + Sync,
    ) {
        for rank in &self.0 {
            let travels = each(rank, &mut Vec::new(), |&Towline { tug, ball, trailer }, _| {
                let Performance { travel, timeline, .. } = rehearse(&performers[tug].1, moves[tug].clone());
                let places = timeline.poses.iter().map(|pose| pose.world_of(&performers[tug].1.rig.scene, ball));
                let balls = places.zip(&travel.frames).map(|(place, spot)| (spot.matrix() * place).translation);
                let Performer { rig, shot, actor, ref base, .. } = performers[trailer].1;
                let staging = Staging { rig, shot, actor, travel: &travel, cues: &[], ground, begins: 0.0 };
                Some((trailer, base.hitch.as_ref()?.couple(&staging, balls.collect())))
            });
            travels.into_iter().flatten().for_each(|(trailer, travel)| moves[trailer].0 = travel);
        }
    }
}
