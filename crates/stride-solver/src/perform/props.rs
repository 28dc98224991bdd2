//! The motion of props: each lies still until a hand takes it, and is then fixed in that hand.

use glam::{DAffine3, DQuat};
use stride_motion::signal::smoothstep;
use stride_motion::space::yaw_of;
use stride_scene::{Ground, Transform};

use super::hands::Hold;
use crate::world::prop::Prop;

/// What is let go of settles upright on its place in this time, in seconds. It is there already if the arm reached.
const SETTLING: f64 = 0.2;

/// For each prop, its node at each frame, or only at the first if it is never held.
pub(super) fn carried(
    props: &[Prop],
    holds: impl Iterator<Item = Hold>,
    ground: &Ground,
    frames: usize,
    fps: f64,
) -> Vec<Vec<DAffine3>> {
    let mut tracks: Vec<Vec<DAffine3>> = props.iter().map(|prop| vec![prop.start(ground)]).collect();
    let mut holds: Vec<Hold> = holds.filter(|hold| !hold.hand.is_empty()).collect();
    holds.sort_by_key(|hold| hold.first);
    for Hold { prop, first, hand, left_at } in holds {
        let track = &mut tracks[prop];
        track.resize(first + 1, track[track.len() - 1]);
        let in_hand = hand[0].inverse() * track[first];
        track.extend(hand[1..].iter().map(|hand| *hand * in_hand));
        if let Some(translation) = left_at {
            let (from, settling) = (Transform::from_matrix(track[track.len() - 1]), (SETTLING * fps).ceil());
            let to = Transform { translation, rotation: DQuat::from_rotation_y(yaw_of(from.rotation)), ..from };
            track.extend(
                (1..=settling as usize).map(|frame| from.mix(&to, smoothstep(frame as f64 / settling)).matrix()),
            );
        }
    }
    for track in tracks.iter_mut().filter(|track| track.len() > 1) {
        track.resize(frames + 1, track[track.len() - 1]);
    }
    tracks
}
