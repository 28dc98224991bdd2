//! Follow-through: bones that trail, overshoot and settle.
//!
//! A chain of springs, each hung on the last, rings louder at every strand and depends on how many there are. So here
//! the end of every bone drives a damped oscillator of its own, all of one period, from where the poses have it. Each
//! bone then turns by its share of a bent beam's slope, a little later than the one before. The oscillators are
//! solved exactly, so nothing depends on the frame rate but what the poses show.

mod oscillator;
mod strand;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DAffine3, DQuat, DVec3};
use stride_anatomy::Flesh;
use stride_scene::{Ground, NodeId, Pose, Scene};

use self::oscillator::Oscillator;
use self::strand::Strand;
use crate::posed::{Posed, matrices, with_descendants};
use crate::signal::smoothstep;
use crate::travel::{Spot, Travel};

/// The usual lag, in seconds for each root of a metre: long things swing slowly, as pendulums do.
const USUAL_LAG: f64 = 0.22;
/// Enough for two or three swings to show.
const USUAL_DAMPING: f64 = 0.3;
/// The tip moves later than the base by this share of the lag, which is what makes it whip.
const WHIP: f64 = 0.6;
/// No bone is turned farther from its pose, in radians.
const MOST_TURN: f64 = 1.2;
/// What is within this of straight up, in radians, is balanced, and droops less.
const BALANCED: f64 = 0.5;

/// A bone and all those below it.
pub struct Spring {
    /// How long the tip takes to catch up, in seconds: a quarter of a whole swing.
    pub lag: f64,
    /// As a share of the damping that just stops it overshooting.
    pub damping: f64,
    /// The share of the way by which its tip droops toward hanging straight down.
    pub gravity: f64,
    /// The bone's parent, in whose space all is worked out, since what is above may be squashed.
    mount: Option<NodeId>,
    /// Parents first.
    nodes: Vec<NodeId>,
    strands: Vec<Strand>,
}

impl Spring {
    /// One that rings a few times, at a rate that suits its length. `flesh` is by joint, and `is_bone` tells bones from
    /// nodes that only ride on them. None if nothing below `top` has any length.
    pub fn new(
        scene: &Scene,
        flesh: &BTreeMap<NodeId, Flesh>,
        top: NodeId,
        is_bone: impl Fn(NodeId) -> bool,
    ) -> Option<Self> {
        let nodes = with_descendants(scene, &[top]);
        let (strands, length) = Strand::of_all(scene, flesh, &nodes, is_bone);
        let (lag, mount) = (USUAL_LAG * length.sqrt(), scene[top].parent);
        (!strands.is_empty()).then_some(Self { lag, damping: USUAL_DAMPING, gravity: 0.0, mount, nodes, strands })
    }

    /// Whether it moves a node.
    pub fn moves(&self, node: NodeId) -> bool {
        self.nodes.binary_search(&node).is_ok()
    }

    /// Turns its bones in each of the poses that a travel carries.
    pub fn apply(&self, scene: &Scene, travel: &Travel, ground: &Ground, poses: &mut [Pose]) {
        let mount = |(pose, spot): (&Pose, &Spot)| {
            self.mount.map_or(spot.matrix(), |mount| spot.matrix() * pose.world_of(scene, mount))
        };
        let mounts: Vec<DAffine3> = poses.iter().zip(&travel.frames).map(mount).collect();
        let (mut world, mut ends) = (matrices(scene), vec![Vec::with_capacity(poses.len()); self.strands.len()]);
        for (pose, mount) in poses.iter_mut().zip(&mounts) {
            let posed = Posed::new(scene, pose, &mut world, &self.nodes);
            self.strands
                .iter()
                .zip(&mut ends)
                .for_each(|(strand, ends)| ends.push(mount.transform_point3(strand.end(&posed))));
        }
        let oscillator = Oscillator::new(FRAC_PI_2 / self.lag, self.damping, travel.fps);
        let trail =
            |(strand, ends): (&Strand, &Vec<DVec3>)| oscillator.trail(ends, travel, WHIP * self.lag * strand.along);
        let trails: Vec<Vec<DVec3>> = self.strands.iter().zip(&ends).map(trail).collect();

        for (frame, (pose, mount)) in poses.iter_mut().zip(&mounts).enumerate() {
            let (mut posed, from_world) = (Posed::new(scene, pose, &mut world, &self.nodes), mount.inverse());
            let aim = |(strand, trail): (&Strand, &Vec<DVec3>)| {
                let bone = mount.transform_vector3(strand.end(&posed) - posed.at(strand.joint));
                from_world.transform_vector3(self.aim(strand, bone, trail[frame]))
            };
            let aims: Vec<DVec3> = self.strands.iter().zip(&trails).map(aim).collect();
            let mut strands = self.strands.iter().zip(aims).peekable();
            for &node in &self.nodes {
                posed.update(&[node]);
                let Some((strand, aim)) = strands.next_if(|(strand, _)| strand.joint == node) else { continue };
                posed.update(&strand.next);
                let (joint, bone) = (posed.at(node), strand.end(&posed) - posed.at(node));
                let mut aim = aim.normalize_or_zero() * bone.length();
                if travel.grounded {
                    let in_world = [joint, joint + aim].map(|point| mount.transform_point3(point));
                    aim = from_world.transform_vector3(strand.above(ground, in_world, travel.frames[frame].position.y));
                }
                if let Some((from, to)) = bone.try_normalize().zip(aim.try_normalize()) {
                    posed.turn(node, DQuat::from_rotation_arc(from, to));
                    posed.update(&[node]);
                }
            }
        }
    }

    /// Which way a bone points in the world, given how far its end trails.
    fn aim(&self, strand: &Strand, bone: DVec3, trail: DVec3) -> DVec3 {
        let (mut axis, length) = bone.normalize_and_length();
        // A beam that is fixed at one end bends most there. This is 1 on average.
        let slope = 1.5 * strand.along * (2.0 - strand.along);
        if self.gravity > 0.0 {
            let raised = libm::acos((-axis.y).clamp(-1.0, 1.0));
            let droop = self.gravity * slope.min(1.0) * raised * smoothstep((PI - raised) / BALANCED);
            axis = DQuat::from_axis_angle(DVec3::Y.cross(axis).normalize_or(DVec3::X), droop) * axis;
        }
        let (aside, far) = trail.reject_from_normalized(axis).normalize_and_length();
        let (sin, cos) = libm::sincos(MOST_TURN * libm::tanh(slope * far * strand.share / length / MOST_TURN));
        axis * cos + aside * sin
    }
}
