//! What stepping does to a back: sprawling legs swing their girdles from side to side, and a gallop arches it.

use std::ops::Range;

use glam::DVec2;

use super::Spine;
use crate::legs::Creature;
use crate::plant::FootPlan;
use crate::signal::{blur, smoothstep};

/// A girdle turns by this share of the angle of the line between its feet, and by no more than this, in radians.
const SWING: f64 = 0.8;
const MOST_SWING: f64 = 0.5;
/// The ends of the back pitch by this, in radians, for each leg's length by which the feet are gathered under it.
const ARCH: f64 = 0.3;
const MOST_ARCH: f64 = 0.3;
/// The wave takes this share of a stride to run down the tail.
const DOWN_THE_TAIL: f64 = 0.6;
/// A back is smoother than its feet, over this share of a stride.
const EASE: f64 = 0.15;

/// Factors on how much a walker's back gives.
#[derive(Clone, Copy, Debug)]
pub struct Suppleness {
    /// From side to side with its steps. A clip does that for itself.
    pub sway: f64,
    /// Up and down with its steps.
    pub bob: f64,
    /// With the ground.
    pub tilt: f64,
}

/// The angles that a gait adds along a body.
pub(super) struct Flexing {
    /// From the back, the yaw and pitch of each row of legs at each frame.
    rows: Vec<Vec<DVec2>>,
    /// What each segment of the spine takes from them.
    echoes: Vec<[Echo; 2]>,
}

/// A share of what a row did some frames ago.
#[derive(Clone, Copy, Default)]
struct Echo {
    row: usize,
    delay: usize,
    share: f64,
}

impl Flexing {
    /// None if the back is a plank, or is not to move.
    pub(super) fn new(
        spine: &Spine,
        creature: &Creature,
        feet: &[FootPlan],
        Suppleness { sway, bob, .. }: Suppleness,
    ) -> Option<Self> {
        let leg = |row: usize, side: f64| creature.limbs.iter().position(|limb| limb.row == row && limb.side == side);
        let pairs: Vec<[usize; 2]> =
            (0..creature.rows).filter_map(|row| Some([leg(row, 1.0)?, leg(row, -1.0)?])).collect();
        let [[hind, _], .., [fore, _]] = pairs[..] else { return None };
        if spine.holders[hind] == spine.holders[fore] || sway + bob == 0.0 {
            return None;
        }
        let mut strides: Vec<usize> =
            feet[hind].contacts.array_windows().map(|[from, to]| to.start - from.start).collect();
        strides.sort_unstable();
        let stride = *strides.get(strides.len() / 2)? as f64;

        let frames = 0..feet[hind].free.len();
        let foot = |leg: usize, frame: usize| feet[leg].free[frame].position;
        let middle = |[left, right]: [usize; 2], frame: usize| foot(left, frame).z.midpoint(foot(right, frame).z);
        let spread: Vec<f64> =
            frames.clone().map(|frame| middle(pairs[pairs.len() - 1], frame) - middle(pairs[0], frame)).collect();
        let usual = blur(&spread, 2 * stride as usize);
        let arching = if pairs.len() == 2 { bob * ARCH / creature.length } else { 0.0 };
        let row = |(index, &[left, right]): (usize, &[usize; 2])| {
            let angles = |frame: usize| {
                let across = foot(left, frame) - foot(right, frame);
                let swing = -SWING * libm::atan2(across.z, across.x.abs()) * sway * creature.sprawl();
                let arch = (arching * (usual[frame] - spread[frame])).clamp(-MOST_ARCH, MOST_ARCH);
                DVec2::new(swing.clamp(-MOST_SWING, MOST_SWING), if index == 0 { arch } else { -arch })
            };
            blur(&frames.clone().map(angles).collect::<Vec<_>>(), (EASE * stride) as usize)
        };
        let hips = |&[left, right]: &[usize; 2]| creature.limbs[left].hip.z.midpoint(creature.limbs[right].hip.z);
        let hips: Vec<f64> = pairs.iter().map(hips).collect();
        let segments = spine.stations.array_windows().map(|&[from, to]| from.midpoint(to));
        Some(Self {
            rows: pairs.iter().enumerate().map(row).collect(),
            echoes: segments.map(|z| echoes(z, &hips, &spine.extent, DOWN_THE_TAIL * stride)).collect(),
        })
    }

    /// The yaw and pitch of each segment.
    pub(super) fn at(&self, frame: usize) -> impl Iterator<Item = DVec2> {
        let heard = move |Echo { row, delay, share }: Echo| self.rows[row][frame.saturating_sub(delay)] * share;
        self.echoes.iter().map(move |&[first, second]| heard(first) + heard(second))
    }
}

/// For a z of a body whose rows are at `hips`, and whose tail's tip moves `delay` frames late. The head stays steady.
fn echoes(z: f64, hips: &[f64], extent: &Range<f64>, delay: f64) -> [Echo; 2] {
    let (next, now) = (hips.partition_point(|&hip| hip < z), |row, share| Echo { row, delay: 0, share });
    match (hips.get(next.wrapping_sub(1)), hips.get(next)) {
        (Some(from), Some(to)) => [now(next - 1, (to - z) / (to - from)), now(next, (z - from) / (to - from))],
        (Some(from), None) => {
            [now(next - 1, 1.0 - smoothstep(2.0 * (z - from) / (extent.end - from))), Echo::default()]
        }
        (None, Some(to)) => {
            let late = delay * (to - z) / (to - extent.start).max(to - z).max(f64::MIN_POSITIVE);
            let then = |delay, share| Echo { row: 0, delay, share };
            [then(late as usize, 1.0 - late.fract()), then(late as usize + 1, late.fract())]
        }
        (None, None) => Default::default(),
    }
}
