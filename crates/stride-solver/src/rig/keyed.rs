//! Clips that are keyed in the description.

use std::collections::BTreeMap;

use glam::DVec3;
use stride_motion::keys::Recorder;
use stride_scene::{Clip, NodeId, Pose, Property};

use super::Rig;
use crate::Problem;
use crate::problem::OrReport;
use crate::rig::offset::Offset;
use crate::spec::{Animate, Curve, CurveKind, Name};

/// The straight lines that stand in for a curve between two keys.
const SAMPLES: f64 = 32.0;
/// The most that a bone turns between samples, in radians, while there are no more than [`MOST_SAMPLES`].
const LARGEST_TURN: f64 = 0.1;
const MOST_SAMPLES: f64 = 1024.0;

/// The offsets from the rest pose, as keys. It has one at 0 and one at its end.
pub(super) fn clip(
    rig: &Rig,
    name: &Name,
    length: Option<f64>,
    animate: &[Animate],
    problems: &mut Vec<Problem>,
) -> Option<Clip> {
    let rest = Pose::rest(&rig.scene);
    let mut bones: BTreeMap<NodeId, Vec<Offset>> = BTreeMap::new();
    for offset in animate.iter().filter_map(|spec| Offset::new(rig, &rest, spec).or_report(problems)) {
        bones.entry(offset.node).or_default().push(offset);
    }
    let duration = length.unwrap_or_else(|| animate.iter().map(Animate::end).fold(0.0, f64::max));
    if duration <= 0.0 {
        let message = format!("clip '{}' has no length", name.text);
        problems.push(Problem::error(name.origin, message).hint("give it a `length:`, or keys after 0s"));
        return None;
    }

    let (mut tracks, mut pose) = (Vec::new(), rest.clone());
    for (&node, offsets) in &bones {
        let curves = || offsets.iter().flat_map(|offset| offset.spec.curves());
        let mut times: Vec<f64> = curves().flat_map(|(property, curve)| sample_times(curve, property)).collect();
        times.retain(|time| (0.0..duration).contains(time));
        times.extend([0.0, duration]);
        times.sort_by(f64::total_cmp);
        let mut recorder = Recorder::new(curves().map(|(property, _)| (node, property)).collect());
        for time in times {
            pose[node] = offsets.iter().fold(rest[node], |local, offset| offset.applied(local, time));
            recorder.key(time, &pose);
        }
        tracks.extend(recorder.finish());
    }
    Some(Clip { duration, tracks, ..Clip::default() })
}

/// Times at which keys, joined by straight lines, follow a curve closely.
fn sample_times(curve: &Curve<DVec3>, property: Property) -> impl Iterator<Item = f64> {
    let between = move |&[(start, from), (end, to)]: &[(f64, DVec3); 2]| -> Vec<f64> {
        let samples = match (curve.kind, property) {
            // The last moment before the change that a key's time can tell from it.
            (CurveKind::Hold, _) => return vec![end - 1e-6 * end.abs().max(1.0), end],
            (_, Property::Rotation) => {
                ((to - from).abs().element_sum() / LARGEST_TURN).clamp(SAMPLES, MOST_SAMPLES).ceil()
            }
            (CurveKind::Linear, _) => 1.0,
            _ => SAMPLES,
        };
        (1..=samples as usize).map(|sample| start + (end - start) * sample as f64 / samples).collect()
    };
    curve.keys.array_windows().flat_map(between).chain([curve.keys[0].0])
}
