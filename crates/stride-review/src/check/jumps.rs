//! Jumps from one frame to the next: pops within a clip, and the seam of a loop.

use std::collections::VecDeque;

use glam::{DAffine3, DVec3};
use stride_anatomy::distance_to_segment;
use stride_scene::{Interpolation, NodeId, Property, Track, Transform};

use super::{Examination, Finding, Kind};
use crate::motion::Peak;

/// The least jump that is a pop, as a share of the actor's size.
const POP: f64 = 0.04;
/// A ball is judged by its top node, which follows the ground down every step while the ball flies.
const BALL_POP: f64 = 0.5;
/// A pop is this many times the changes of velocity round it. A gallop's feet change theirs a lot, all the time.
const SUDDEN: f64 = 6.0;
/// An animator's punch is as sudden, but the step before or after it is at least this share of it, and not back.
const EASED: f64 = 0.15;
/// The steps on each side of a jump that show what is usual.
const AROUND: usize = 12;
/// The largest seam, as a share of the actor's size.
const SEAM: f64 = 0.002;

impl Examination<'_> {
    /// The worst pop, at the topmost joint that has much of it.
    pub(super) fn pop(&self) -> Option<Finding> {
        let (nodes, limit) = (self.visible_nodes(), if self.is_ball() { BALL_POP } else { POP } * self.actor.size);
        let (mut worst, mut count, mut last_pop) = (None::<Finding>, 0, None);
        for (step, pops) in self.jumps(&nodes, limit) {
            let largest = pops.iter().copied().fold(0.0, f64::max);
            let Some(first) = pops.iter().position(|&pop| pop > 0.0 && pop >= 0.5 * largest) else { continue };
            // Out for one frame and back is one pop.
            count += usize::from(last_pop.replace(step).is_none_or(|last| last + 1 < step));
            if worst.as_ref().is_none_or(|worst| pops[first] > 1.01 * worst.value) {
                let peak = Peak { value: pops[first], time: self.motion.times[step + 1] };
                worst = Some(Finding::new(Kind::Pop, &self.player.scene[nodes[first]].name, peak, limit));
            }
        }
        worst.map(|worst| Finding { count, ..worst })
    }

    /// Each step between frames in which any of the nodes jumps, with how far each does.
    fn jumps(&self, nodes: &[NodeId], limit: f64) -> Vec<(usize, Vec<f64>)> {
        let times = &self.motion.times;
        let is_end = |step: usize| step == 0 || step + 2 == times.len();
        let mut world = vec![DAffine3::IDENTITY; self.player.scene.nodes.len()];
        // Stepped keys ask for their jumps.
        let has_steps = |node: NodeId| {
            let tracks = [Property::Translation, Property::Rotation, Property::Scale]
                .map(|property| self.player.track(node, property));
            tracks.into_iter().flatten().any(is_stepped)
        };
        let mut steps = vec![false; world.len()];
        for &node in &self.actor.posed {
            steps[node.index()] =
                has_steps(node) || self.player.scene[node].parent.is_some_and(|parent| steps[parent.index()]);
        }
        let stepped: Vec<bool> = nodes.iter().map(|node| steps[node.index()]).collect();
        let mut window: VecDeque<Vec<[DVec3; 3]>> = VecDeque::new();
        let (mut jumps, mut fastest) = (Vec::new(), vec![0.0_f64; nodes.len()]);
        // The window holds the frames from `AROUND` before a step to `AROUND` after it, as far as there are any.
        for frame in 0..times.len() + AROUND {
            if let Some(&time) = times.get(frame) {
                self.player.place(self.actor.posed.iter().copied(), time, &mut world);
                window.push_back(
                    nodes.iter().map(|&n| self.markers(n, self.moved.carry[frame] * world[n.index()])).collect(),
                );
            }
            let Some(step) = frame.checked_sub(AROUND + 1) else { continue };
            if step > AROUND {
                window.pop_front();
            }
            let at = step.min(AROUND);
            let pops: Vec<f64> = (0..nodes.len())
                .map(|node| if stepped[node] { 0.0 } else { jump(&window, node, at, limit, self.actor.note.is_none()) })
                .collect();
            for node in (0..nodes.len()).filter(|&node| !is_end(step) && pops[node] == 0.0) {
                let moves = window[at][node].iter().zip(window[at + 1][node]).map(|(from, to)| from.distance(to));
                fastest[node] = moves.fold(fastest[node], f64::max);
            }
            if pops.iter().any(|&pop| pop > 0.0) {
                jumps.push((step, pops));
            }
        }
        // The first and the last step have one neighbour, so a foot that lifts or lands there is sudden too. It is no
        // faster than at other times, though.
        for (_, pops) in jumps.iter_mut().filter(|(step, _)| is_end(*step)) {
            pops.iter_mut()
                .zip(&fastest)
                .filter(|(pop, fastest)| **pop < 2.0 * **fastest)
                .for_each(|(pop, _)| *pop = 0.0);
        }
        jumps
    }

    /// For a loop, the joint that ends farthest from where it began, apart from the travel.
    pub(super) fn seam(&self) -> Option<Finding> {
        let is_cycle = self.moved.stride.as_ref().is_some_and(|stride| !stride.root_motion);
        let times = Some(&self.motion.times).filter(|times| times.len() > 2 && (self.looping || is_cycle))?;
        let last = times.len() - 1;
        let pose = |frame: usize| {
            let mut world = vec![DAffine3::IDENTITY; self.player.scene.nodes.len()];
            self.player.place(self.actor.posed.iter().copied(), times[frame], &mut world);
            let carrier = Transform { scale: DVec3::ONE, ..Transform::from_matrix(world[self.moved.carrier.index()]) };
            let back = carrier.matrix().inverse();
            self.visible_nodes().into_iter().map(|node| (node, back * world[node.index()])).collect::<Vec<_>>()
        };
        let widest = |a: usize, b: usize| {
            let gaps =
                pose(a).into_iter().zip(pose(b)).map(|((node, a), (_, b))| (self.actor.shells.gap(node, &a, &b), node));
            gaps.max_by(|a, b| a.0.total_cmp(&b.0))
        };
        let (gap, node) = widest(0, last)?;
        // Other people's cycles often stop a frame short, since the first frame comes next.
        let step = if self.looping { 0.0 } else { 1.5 * widest(0, 1)?.0.max(widest(last - 1, last)?.0) };
        let peak = Peak { value: gap, time: times[last] };
        Some(Finding::new(Kind::Seam, &self.player.scene[node].name, peak, SEAM * self.actor.size + step))
    }

    /// The nodes whose jumps would be seen, parents first. A control may jump as it likes, as a stride bone does,
    /// and so may the joints of a ball as it lands.
    fn visible_nodes(&self) -> Vec<NodeId> {
        if self.is_ball() {
            return vec![self.moved.carrier];
        }
        let has_flesh = |node: NodeId| self.actor.shells.local_box(node).is_some();
        let is_visible = |&node: &NodeId| self.actor.bare || node == self.moved.carrier || has_flesh(node);
        self.actor.nodes.iter().copied().filter(is_visible).collect()
    }

    fn is_ball(&self) -> bool {
        self.keeps_volume() && self.actor.legs.is_empty()
    }

    /// Points that between them show any move or turn of a node.
    fn markers(&self, node: NodeId, matrix: DAffine3) -> [DVec3; 3] {
        [DVec3::ZERO, DVec3::X, DVec3::Y].map(|axis| matrix.transform_point3(axis * self.actor.shells.radius(node)))
    }
}

/// How far a node pops in one step of a window of frames; zero if it does not.
fn jump(window: &VecDeque<Vec<[DVec3; 3]>>, node: usize, at: usize, limit: f64, may_snap: bool) -> f64 {
    let of_marker = |marker: usize| {
        let step = |k: usize| Some(window.get(k + 1)?[node][marker] - window[k][node][marker]);
        let (before, after) = (at.checked_sub(1).and_then(step), step(at + 1));
        let size = distance_to_segment(step(at)?, before.or(after)?, after.or(before)?);
        let own = step(at)?;
        let is_eased =
            |next: DVec3| next.length() > EASED * own.length() && next.dot(own) > -0.3 * next.length() * own.length();
        let goes_back = |next: DVec3| next.dot(own) < -0.5 * own.length_squared();
        let neighbours = || before.into_iter().chain(after);
        if size <= limit || may_snap && neighbours().any(is_eased) && !neighbours().any(goes_back) {
            return None;
        }
        let others = (0..window.len()).filter(|k| k + 2 < at || *k > at + 1);
        let mut changes: Vec<f64> = others.filter_map(|k| Some(step(k + 1)?.distance(step(k)?))).collect();
        changes.sort_by(|a, b| b.total_cmp(a));
        // The two largest may be another pop, such as the way back from this one.
        let usual = changes.get(2)?;
        (size > SUDDEN * usual).then_some(size)
    };
    (0..3).filter_map(of_marker).fold(0.0, f64::max)
}

/// Whether a track changes, and holds its keys or has two all but at once, as FBX's steps are baked.
fn is_stepped(track: &Track) -> bool {
    /// In seconds: far less than any frame.
    const AT_ONCE: f32 = 0.002;
    let is_step =
        |key: usize| track.interpolation == Interpolation::Step || track.times[key] - track.times[key - 1] < AT_ONCE;
    (1..track.times.len())
        .any(|key| is_step(key) && track.key(key).iter().zip(track.key(key - 1)).any(|(a, b)| (a - b).abs() > 1e-3))
}
