//! Softening the few frames of a cycle in which a joint jumps, as where an animator's IK flipped or had yet to settle.
//!
//! Once is a blemish. In a cycle it comes back with every stride.

use stride_anatomy::{Body, Cycle, distance_to_segment};
use stride_scene::{Pose, Scene};

use crate::signal::{envelope, median};

/// A joint pops if it jumps by this many leg lengths, and by this
/// many times its usual change of step. The snap of a stock run comes to about nine times.
const POP: f64 = 0.12;
const SUDDEN: f64 = 14.0;
/// Poses are averaged over this many frames each way.
const OVER: f64 = 2.5;

/// Smooths a cycle, of a clip with `fps` frames a second, wherever it pops. Gives the time of the worst such place.
pub fn soften_pops(scene: &Scene, body: &Body, cycle: &mut Cycle, fps: f64) -> Option<f64> {
    let (frames, samples) = ((cycle.period * fps).round() as usize, cycle.poses.len() - 1);
    let per_frame = samples.checked_div(frames).filter(|&each| each * frames == samples)?;
    let worlds: Vec<_> = (0..frames).map(|frame| cycle.poses[frame * per_frame].world(scene)).collect();
    let mut pops = vec![0.0_f64; frames];
    for joint in body.joints() {
        let at = |frame: usize| worlds[frame % frames][joint.index()].translation;
        let step = |frame: usize| at(frame + 1) - at(frame);
        let usual = median((0..frames).map(|frame| step(frame + 1).distance(step(frame))))?;
        for (frame, pop) in pops.iter_mut().enumerate() {
            let size = distance_to_segment(step(frame), step(frame + frames - 1), step(frame + 1));
            *pop = pop.max(if size > (POP * body.scale()).max(SUDDEN * usual) { size } else { 0.0 });
        }
    }
    let worst = (0..frames).filter(|&frame| pops[frame] > 0.0).max_by(|&a, &b| pops[a].total_cmp(&pops[b]))?;

    // Three laps, so that the middle one has no ends.
    let reach = (OVER * per_frame as f64) as usize;
    let is_near = |sample: usize| (0..3).any(|by| pops[(sample / per_frame + frames + by - 1) % frames] > 0.0);
    let shares = envelope(&(0..3 * samples).map(|sample| f64::from(is_near(sample))).collect::<Vec<_>>(), reach);
    let soft = |sample: usize| {
        cycle.poses[sample]
            .mix(&mean(&cycle.poses[..samples], sample, reach), shares[samples + sample % samples].min(1.0))
    };
    cycle.poses = (0..=samples).map(soft).collect();
    Some(worst as f64 / fps)
}

/// Of the poses of a ring that are within `reach` of one, with the nearest counting most.
fn mean(ring: &[Pose], middle: usize, reach: usize) -> Pose {
    let (mut mean, mut total) = (ring[middle % ring.len()].clone(), reach as f64);
    for away in 1..reach {
        for sample in [middle + away, middle + ring.len() * reach - away] {
            total += (reach - away) as f64;
            mean.blend(&ring[sample % ring.len()], (reach - away) as f64 / total);
        }
    }
    mean
}
