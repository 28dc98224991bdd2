//! What stepping does to a back: sprawling legs swing their girdles from side to side, and a gallop arches it.

use glam::DVec3;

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
    /// From the back, the z of each row of legs, and its yaw and pitch at each frame.
    rows: Vec<(f64, Vec<DVec3>)>,
    /// The lengths beyond the last row and the first.
    tail: f64,
    neck: f64,
    /// How much later the tail's tip moves, in frames.
    delay: f64,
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
                DVec3::new(swing.clamp(-MOST_SWING, MOST_SWING), if index == 0 { arch } else { -arch }, 0.0)
            };
            let z = creature.limbs[left].hip.z.midpoint(creature.limbs[right].hip.z);
            (z, blur(&frames.clone().map(angles).collect::<Vec<_>>(), (EASE * stride) as usize))
        };
        let rows: Vec<_> = pairs.iter().enumerate().map(row).collect();
        let (tail, neck) = (rows[0].0 - spine.extent.start, spine.extent.end - rows[rows.len() - 1].0);
        Some(Self { rows, tail, neck, delay: DOWN_THE_TAIL * stride })
    }

    /// The yaw, pitch and roll at a z of the body. The head stays steady.
    pub(super) fn at(&self, frame: usize, z: f64) -> DVec3 {
        let next = self.rows.partition_point(|&(row, _)| row < z);
        match (self.rows.get(next.wrapping_sub(1)), self.rows.get(next)) {
            (Some((from, behind)), Some((to, ahead))) => behind[frame].lerp(ahead[frame], (z - from) / (to - from)),
            (Some((from, shoulders)), None) => shoulders[frame] * (1.0 - smoothstep(2.0 * (z - from) / self.neck)),
            (None, Some((to, hips))) => {
                let then =
                    (frame as f64 - self.delay * (to - z) / self.tail.max(to - z).max(f64::MIN_POSITIVE)).max(0.0);
                hips[then as usize].lerp(hips[(then as usize + 1).min(frame)], then.fract())
            }
            (None, None) => DVec3::ZERO,
        }
    }
}
