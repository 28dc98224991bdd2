//! Which cycles to play for a direction and a speed.

use std::f64::consts::TAU;

use glam::DVec2;

use super::take::Take;
use crate::curve::smoothstep;

/// Takes whose directions are this near, in radians, go the same way.
const SAME_WAY: f64 = 0.35;

/// A weight for each take, adding up to 1.
pub(super) fn weights(takes: &[Take], direction: DVec2, speed: f64) -> Vec<f64> {
    let mut weights = vec![0.0; takes.len()];
    for (way, share) in ways(takes, direction) {
        let going = || takes.iter().enumerate().filter(|(_, take)| take.direction.angle_to(way).abs() < SAME_WAY);
        let by_speed = |a: &(usize, &Take), b: &(usize, &Take)| a.1.speed().total_cmp(&b.1.speed());
        let slower = going().filter(|(_, take)| take.speed() <= speed).max_by(by_speed);
        let faster = going().filter(|(_, take)| take.speed() > speed).min_by(by_speed);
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

/// The directions of the takes on either side of the travel, each with its share.
fn ways(takes: &[Take], direction: DVec2) -> [(DVec2, f64); 2] {
    let nearest = |sense: f64| {
        let angles =
            takes.iter().map(|take| ((sense * direction.angle_to(take.direction)).rem_euclid(TAU), take.direction));
        angles.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, direction))
    };
    let ((to_first, first), (to_second, second)) = (nearest(1.0), nearest(-1.0));
    let apart = to_first + to_second;
    let share = if apart < 2.0 {
        to_second / apart.max(1e-9)
    } else {
        // Opposite walks cancel if mixed, so take one. Going straight sideways, take the one that faces forward.
        f64::from(to_first - 0.2 * first.y < to_second - 0.2 * second.y)
    };
    [(first, share), (second, 1.0 - share)]
}
