//! Which cycles to play for a direction and a speed.

use std::f64::consts::TAU;

use glam::DVec2;
use smallvec::SmallVec;
use stride_motion::signal::smoothstep;

use super::clocked::Clocked;

/// Clips whose directions have at least this cosine between them go the same way.
const SAME_WAY: f64 = 0.94;
/// Those that are farther apart than this, in radians, cancel if mixed.
const MIXABLE: f64 = 2.0;
/// Between two such, the one that faces forward wins by this much, in radians.
const FORWARD_BIAS: f64 = 0.2;

/// A weight for each clip, adding up to 1.
pub(super) fn weights(clips: &[Clocked], direction: DVec2, speed: f64) -> Vec<f64> {
    let mut weights = vec![0.0; clips.len()];
    for (way, share) in ways(clips, direction).into_iter().filter(|&(_, share)| share > 0.0) {
        let going = || clips.iter().enumerate().filter(|(_, clip)| clip.direction.dot(way) > SAME_WAY);
        let by_speed = |a: &(usize, &Clocked), b: &(usize, &Clocked)| a.1.speed().total_cmp(&b.1.speed());
        let slower = going().filter(|(_, clip)| clip.speed() <= speed).max_by(by_speed);
        let faster = going().filter(|(_, clip)| clip.speed() > speed).min_by(by_speed);
        match (slower, faster) {
            (Some((slow, from)), Some((fast, to))) => {
                let onward = smoothstep((speed - from.speed()) / (to.speed() - from.speed()));
                weights[slow] += share * (1.0 - onward);
                weights[fast] += share * onward;
            }
            (Some((only, _)), None) | (None, Some((only, _))) => weights[only] += share,
            (None, None) => {}
        }
    }
    weights
}

/// The directions of the clips on either side of the travel, each with its share.
fn ways(clips: &[Clocked], direction: DVec2) -> [(DVec2, f64); 2] {
    let angles: SmallVec<[f64; 4]> = clips.iter().map(|clip| direction.angle_to(clip.direction)).collect();
    let nearest = |sense: f64| {
        let onward = |angle: f64| if angle < 0.0 { angle + TAU } else { angle };
        let angles = angles.iter().zip(clips).map(|(angle, clip)| (onward(sense * angle), clip.direction));
        angles.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, direction))
    };
    let ((to_first, first), (to_second, second)) = (nearest(1.0), nearest(-1.0));
    let apart = to_first + to_second;
    let share = if apart < MIXABLE {
        to_second / apart.max(1e-9)
    } else {
        f64::from(to_first - FORWARD_BIAS * first.y < to_second - FORWARD_BIAS * second.y)
    };
    [(first, share), (second, 1.0 - share)]
}
