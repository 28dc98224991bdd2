//! Holding a foot on the ground through a contact.
//!
//! A foot is not still while it is down: it rolls from heel to toe. What must not move is the point that touches.
//! So from the frame where it lies flattest, each next frame is placed to leave its lowest point where it was.

use std::ops::Range;

use glam::{DMat3, DQuat, DVec2, DVec3, Vec3Swizzles};
use stride_scene::GroundHit;

use super::Track;
use crate::locomotion::plan::{Placement, yaw_of};
use crate::locomotion::route::{Underfoot, plane_height};

/// Ground that is farther than this from a footprint's plane, in leg lengths, belongs to another tread.
pub(super) const SAME_SURFACE: f64 = 0.03;

/// One plant of a foot.
pub(super) struct Contact {
    pub(super) frames: Range<usize>,
    /// The frames that the plan wanted, of which some may be out of reach.
    pub(super) planned: Range<usize>,
    /// The frame in which the foot lies flattest.
    pub(super) flat: usize,
    /// Where its joint is then.
    pub(super) anchor: DVec2,
    /// The middle of the footprint, and the ground there.
    pub(super) middle: DVec2,
    pub(super) ground: GroundHit,
    /// The highest riser on the way from the footprint before: positive going up, and 0 on smooth ground.
    pub(super) riser: f64,
}

impl Contact {
    /// A foot that flicks over within one frame has left the ground, however low it is: a player would show it
    /// cutting through the ground between those two keys.
    pub(super) fn new(mut frames: Range<usize>, free: &[Placement]) -> Self {
        const FLICK: f64 = 0.4;
        let flicks = |frame: usize| free[frame].rotation.angle_between(free[frame + 1].rotation) > FLICK;
        let middle = frames.start.midpoint(frames.end - 1);
        frames.end = (middle + 1..frames.end - 1).find(|&frame| flicks(frame)).map_or(frames.end, |frame| frame + 1);
        frames.start = (frames.start..middle).rfind(|&frame| flicks(frame)).map_or(frames.start, |frame| frame + 1);
        let ground = GroundHit { height: 0.0, normal: DVec3::Y };
        Self {
            flat: frames.start,
            planned: frames.clone(),
            frames,
            anchor: DVec2::ZERO,
            middle: DVec2::ZERO,
            ground,
            riser: 0.0,
        }
    }
}

/// Places a foot through all its contacts.
pub(super) fn pin(track: &mut Track, floor: Underfoot) {
    for index in 0..track.contacts.len() {
        let placed = roll(track, &track.contacts[index], Some(floor));
        track.placed[track.contacts[index].frames.clone()].copy_from_slice(&placed);
    }
}

/// The foot at each frame of a contact. With no floor, it rolls on the footprint's plane.
pub(super) fn roll(track: &Track, contact: &Contact, floor: Option<Underfoot>) -> Vec<Placement> {
    let (start, leg) = (contact.frames.start, &track.limb.leg);
    let mut placed: Vec<Placement> =
        rotations(track, contact).map(|rotation| Placement { rotation, position: DVec3::ZERO }).collect();

    // The sole's lowest point, and the height that the joint needs for it to touch.
    let settle = |frame: usize, rotation: DQuat, joint: DVec2, floor: Option<Underfoot>| {
        let turn = DMat3::from_quat(rotation);
        let on_plane = |point: &DVec3| {
            let offset = turn * *point;
            (offset, plane_height(&contact.ground, joint + offset.xz() - contact.middle))
        };
        let points = || track.soles.at(frame).iter().map(on_plane);
        let lowest = points().map(|(offset, plane)| plane - offset.y).fold(f64::MIN, f64::max);
        let near = points().enumerate().filter(|(_, (offset, plane))| plane - offset.y >= lowest - 0.015 * leg.length);
        let needs = near.map(|(index, (offset, plane))| {
            let real = floor.map(|floor| floor.at(frame, joint + offset.xz()).height);
            (index, real.filter(|real| (real - plane).abs() < SAME_SURFACE * leg.length).unwrap_or(plane) - offset.y)
        });
        needs.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, lowest))
    };
    let mut place = |frame: usize, from: Option<usize>| {
        let rotation = placed[frame - start].rotation;
        let mut joint = from.map_or(contact.anchor, |from| placed[from - start].position.xz());
        if let Some(from) = from.filter(|_| !leg.pointed) {
            let (before, (pivot, _)) = (placed[from - start], settle(frame, rotation, joint, floor));
            joint += (before.rotation * track.soles.at(from)[pivot] - rotation * track.soles.at(frame)[pivot]).xz();
        }
        placed[frame - start].position = DVec3::new(joint.x, settle(frame, rotation, joint, floor).1, joint.y);
    };
    place(contact.flat, None);
    (contact.flat + 1..contact.frames.end).for_each(|frame| place(frame, Some(frame - 1)));
    (start..contact.flat).rev().for_each(|frame| place(frame, Some(frame + 1)));
    placed
}

/// The plan's own roll, held to one heading and turned to the ground's slope.
fn rotations(track: &Track, contact: &Contact) -> impl Iterator<Item = DQuat> {
    let flat = track.free[contact.flat].rotation.inverse();
    let yaw = move |frame: usize| yaw_of(track.free[frame].rotation * flat);
    let mean = contact.planned.clone().map(yaw).sum::<f64>() / contact.planned.len() as f64;
    let pointed = track.limb.leg.pointed;
    let slope = DQuat::from_rotation_arc(DVec3::Y, contact.ground.normal);
    contact.frames.clone().map(move |frame| match pointed {
        true => track.free[frame].rotation,
        false => slope * DQuat::from_rotation_y(mean - yaw(frame)) * track.free[frame].rotation,
    })
}
