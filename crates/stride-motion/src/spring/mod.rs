//! Follow-through: bones that trail, overshoot and settle.
//!
//! A chain of springs, each hung on the last, rings louder at every link and depends on how many there are. So here
//! the end of every bone drives a damped oscillator of its own, all of one period, from where the poses have it. Each
//! bone then turns by its share of a bent beam's slope, a little later than the one before. The oscillators are
//! solved exactly, so nothing depends on the frame rate but what the poses show.

mod oscillator;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DAffine3, DQuat, DVec3};
use stride_anatomy::Flesh;
use stride_scene::{Ground, NodeId, Pose, Scene};

use self::oscillator::Oscillator;
use crate::posed::{Posed, matrices, with_descendants};
use crate::signal::smoothstep;
use crate::travel::{Spot, Travel};

/// The usual lag, in seconds for each root of a metre: long things swing slowly, as pendulums do.
const USUAL_LAG: f64 = 0.22;
/// The tip moves later than the base by this share of the lag, which is what makes it whip.
const WHIP: f64 = 0.6;
/// No bone is turned farther from its pose, in radians.
const MOST_TURN: f64 = 1.2;
/// What is within this of straight up, in radians, is balanced, and droops less.
const BALANCED: f64 = 0.5;
/// A bone that is shorter than this, in metres, points nowhere.
const NO_LENGTH: f64 = 1e-6;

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
    links: Vec<Link>,
}

/// A bone that has a length.
struct Link {
    joint: NodeId,
    /// The joints that it leads to, whose middle is its end.
    next: Vec<NodeId>,
    /// With none, its end in its own space.
    tip: DVec3,
    /// Where its middle is, from 0 at the base to 1 at the farthest tip beyond it.
    along: f64,
    /// Its share of that whole length.
    share: f64,
    /// How far its end stays above the ground, in metres.
    clearance: f64,
}

impl Spring {
    /// One that rings a few times, at a rate that suits its length. `flesh` is by joint, and `is_bone` tells bones from nodes that only ride
    /// on them. None if nothing below `top` has any length.
    pub fn new(
        scene: &Scene,
        flesh: &BTreeMap<NodeId, Flesh>,
        top: NodeId,
        is_bone: impl Fn(NodeId) -> bool,
    ) -> Option<Self> {
        let (nodes, rest, children) =
            (with_descendants(scene, &[top]), Pose::rest(scene).world(scene), scene.children());
        let is_bone = |node: NodeId| is_bone(node) && (scene[node].mesh.is_none() || flesh.contains_key(&node));
        let at = |node: NodeId| rest[node.index()].translation;
        // How far each joint is from the base, and the farthest tip beyond it.
        let (mut from_base, mut farthest) = (vec![0.0; scene.nodes.len()], vec![0.0_f64; scene.nodes.len()]);
        let mut links = Vec::new();
        for &joint in nodes.iter().filter(|&&node| is_bone(node)) {
            let (below, start) = (&children[joint.index()], from_base[joint.index()]);
            below.iter().for_each(|&child| from_base[child.index()] = start + at(child).distance(at(joint)));
            let leads_on = |child: &NodeId| is_bone(*child) && at(*child).distance(at(joint)) > NO_LENGTH;
            let next: Vec<NodeId> = below.iter().copied().filter(leads_on).collect();
            let owners = below.iter().copied().filter(|&child| !is_bone(child)).chain([joint]);
            let flesh: Vec<DVec3> =
                owners.filter_map(|owner| flesh.get(&owner)).flat_map(|flesh| flesh.points(&rest)).collect();
            let end = mean(next.iter().map(|&child| at(child)))
                .or_else(|| Some(2.0 * mean(flesh.iter().copied())? - at(joint)))
                .unwrap_or(at(joint));
            let (axis, length) = (end - at(joint)).normalize_and_length();
            let girth = mean(flesh.iter().map(|point| DVec3::X * (point - end).reject_from_normalized(axis).length()));
            let (tip, girth) = (rest[joint.index()].inverse().transform_point3(end), girth.map_or(0.0, |it| it.x));
            // Flesh that is all round its joint, as a bead's is, points nowhere either.
            if length > NO_LENGTH && tip.is_finite() && !(next.is_empty() && length < girth) {
                farthest[joint.index()] = start + length;
                let clearance = girth.min(end.y.max(0.0));
                links.push(Link { joint, next, tip, along: start + length / 2.0, share: length, clearance });
            }
        }
        for &node in nodes[1..].iter().rev() {
            let parent = scene[node].parent?.index();
            farthest[parent] = farthest[parent].max(farthest[node.index()]);
        }
        for link in &mut links {
            (link.along, link.share) = [link.along, link.share].map(|it| it / farthest[link.joint.index()]).into();
        }
        let lag = USUAL_LAG * farthest[top.index()].sqrt();
        (!links.is_empty()).then_some(Self { lag, damping: 0.3, gravity: 0.0, mount: scene[top].parent, nodes, links })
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
        let (mut world, mut ends) = (matrices(scene), vec![Vec::with_capacity(poses.len()); self.links.len()]);
        for (pose, mount) in poses.iter_mut().zip(&mounts) {
            let posed = Posed::new(scene, pose, &mut world, &self.nodes);
            self.links
                .iter()
                .zip(&mut ends)
                .for_each(|(link, ends)| ends.push(mount.transform_point3(link.end(&posed))));
        }
        let oscillator = Oscillator::new(FRAC_PI_2 / self.lag, self.damping, travel.fps);
        let trail = |(link, ends): (&Link, &Vec<DVec3>)| oscillator.trail(ends, travel, WHIP * self.lag * link.along);
        let trails: Vec<Vec<DVec3>> = self.links.iter().zip(&ends).map(trail).collect();

        for (frame, (pose, mount)) in poses.iter_mut().zip(&mounts).enumerate() {
            let (mut posed, from_world) = (Posed::new(scene, pose, &mut world, &self.nodes), mount.inverse());
            let aim = |(link, trail): (&Link, &Vec<DVec3>)| {
                let bone = mount.transform_vector3(link.end(&posed) - posed.at(link.joint));
                from_world.transform_vector3(self.aim(link, bone, trail[frame]))
            };
            let aims: Vec<DVec3> = self.links.iter().zip(&trails).map(aim).collect();
            let mut links = self.links.iter().zip(aims).peekable();
            for &node in &self.nodes {
                posed.update(&[node]);
                let Some((link, aim)) = links.next_if(|(link, _)| link.joint == node) else { continue };
                posed.update(&link.next);
                let (joint, bone) = (posed.at(node), link.end(&posed) - posed.at(node));
                let mut aim = aim.normalize_or_zero() * bone.length();
                if travel.grounded {
                    let in_world = [joint, joint + aim].map(|point| mount.transform_point3(point));
                    aim = from_world.transform_vector3(link.above(ground, in_world, travel.frames[frame].position.y));
                }
                if let Some((from, to)) = bone.try_normalize().zip(aim.try_normalize()) {
                    posed.turn(node, DQuat::from_rotation_arc(from, to));
                    posed.update(&[node]);
                }
            }
        }
    }

    /// Which way a bone points in the world, given how far its end trails.
    fn aim(&self, link: &Link, bone: DVec3, trail: DVec3) -> DVec3 {
        let (mut axis, length) = bone.normalize_and_length();
        // A beam that is fixed at one end bends most there. This is 1 on average.
        let slope = 1.5 * link.along * (2.0 - link.along);
        if self.gravity > 0.0 {
            let raised = libm::acos((-axis.y).clamp(-1.0, 1.0));
            let droop = self.gravity * slope.min(1.0) * raised * smoothstep((PI - raised) / BALANCED);
            axis = DQuat::from_axis_angle(DVec3::Y.cross(axis).normalize_or(DVec3::X), droop) * axis;
        }
        let (aside, far) = trail.reject_from_normalized(axis).normalize_and_length();
        let (sin, cos) = libm::sincos(MOST_TURN * libm::tanh(slope * far * link.share / length / MOST_TURN));
        axis * cos + aside * sin
    }
}

impl Link {
    fn end(&self, posed: &Posed) -> DVec3 {
        mean(self.next.iter().map(|&next| posed.at(next)))
            .unwrap_or_else(|| posed.world[self.joint.index()].transform_point3(self.tip))
    }

    /// The bone from a joint toward an end, raised as far as it must be to clear the storey at `level`.
    fn above(&self, ground: &Ground, [joint, end]: [DVec3; 2], level: f64) -> DVec3 {
        /// Raising it moves it over other ground, so it is tried again.
        const TRIES: usize = 3;
        let (mut bone, length) = (end - joint, end.distance(joint));
        for _ in 0..TRIES {
            let Some(hit) = ground.under((joint + bone).with_y(joint.y.max(level)), length) else { break };
            let rise = (hit.height + self.clearance - joint.y).min(length);
            if bone.y >= rise {
                break;
            }
            bone = (bone.with_y(0.0).normalize_or(DVec3::NEG_Z) * (length * length - rise * rise).sqrt()).with_y(rise);
        }
        bone
    }
}

fn mean(points: impl Iterator<Item = DVec3>) -> Option<DVec3> {
    let (sum, count) = points.fold((DVec3::ZERO, 0.0), |(sum, count), point| (sum + point, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
