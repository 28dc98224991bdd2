//! Making a take loop: finding one cycle in it, and closing its seam.

pub(crate) mod seam;

use std::ops::Range;

use glam::DVec3;
use stride_anatomy::Repeats;
use stride_scene::Pose;

use crate::puppet::Puppet;
use crate::take::Take;
use crate::travel::{Spot, Travel};
use crate::{hold, root};

/// A cycle that turns by less than this, in radians, is meant to go straight, and one that turns by more is a turn.
const VEERING: f64 = 0.8;
/// Closing a smaller gap than this, in leg lengths, leaves no foot sliding.
const SEAMLESS: f64 = 0.003;

/// The first and the last frame of a take's best single cycle. None if it never comes back to a pose.
pub fn best_cycle(puppet: &Puppet, take: &Take) -> Option<Range<usize>> {
    let shape = |pose: &Pose| seam::shape(puppet, pose).iter().map(|joint| joint / puppet.body.scale()).collect();
    let travel = root::measure(puppet.scene, &puppet.pelvis, &take.poses, take.fps);
    let headings = travel.frames.iter().map(|spot| spot.heading).collect();
    Repeats { shapes: take.poses.iter().map(shape).collect(), headings, fps: take.fps }.best()
}

/// Makes the last pose the first again, carried on by the travel, and the speeds at both the same. Feet that were
/// planted stay still. A take that ends one frame short of its first pose gets that frame.
pub fn close(puppet: &Puppet, take: &mut Take) {
    if take.poses.len() < 2 || seam::gap(puppet, take) < SEAMLESS {
        return seam::in_place(puppet, take, |take, _| seam::close(puppet, take));
    }
    seam::complete(puppet, take);
    let contacts = puppet.contacts(take);
    seam::in_place(puppet, take, |take, travel| {
        seam::close(puppet, take);
        straighten(travel);
    });
    // A take on stairs, or on a floor of its own, stays there.
    let worlds = take.poses.iter().map(|pose| pose.world(puppet.scene));
    let treads = hold::treads::Treads::new(&puppet.body, worlds, &contacts, take.fps);
    if let (Some(floor), None) = (treads.floor(), treads.steps(1.0)) {
        puppet.shift(&mut take.poses, std::iter::repeat(DVec3::NEG_Y * floor));
        hold::plant(puppet, take, &contacts, None, true);
        puppet.shift(&mut take.poses, std::iter::repeat(DVec3::Y * floor));
    }
}

/// Has an even travel that only veers go on as it began.
fn straighten(travel: &mut Travel) {
    let (first, second, last) = (travel.frames[0], travel.frames[1], travel.frames[travel.frames.len() - 1]);
    if root::travels(travel) && (last.heading - first.heading).abs() < VEERING {
        let way = (second.position - first.position).normalize_or_zero();
        for spot in &mut travel.frames {
            *spot = Spot { position: first.position + way * spot.distance, heading: first.heading, ..*spot };
        }
    }
}
