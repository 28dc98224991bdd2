//! A rig laid out straight, to slither or to swim.

use glam::DVec3;
use stride_motion::bend::{Spine, straightened};
use stride_scene::{Bounds, NodeId, Pose};

use super::Rig;

/// A wave needs this many bones in a row.
const FEWEST_LINKS: usize = 2;
/// The last part of a body, as a share of it, which has flukes if it is this many times as wide as it is high.
const TAIL_END: f64 = 0.12;
const FLUKES: f64 = 1.5;

/// A rig that is straight, with its nose toward +Z.
pub(crate) struct Outstretched {
    pub(crate) pose: Pose,
    /// Those that make it so.
    pub(crate) joints: Vec<NodeId>,
    pub(crate) spine: Spine,
    /// The usual height of its underside, and its usual thickness, in metres.
    pub(crate) belly: f64,
    pub(crate) girth: f64,
    /// Whether its tail is flat, as a whale's is, and so beats up and down.
    pub(crate) has_flukes: bool,
}

impl Outstretched {
    /// None if it has no chain of bones that lies along its way.
    pub(super) fn of(rig: &Rig) -> Option<Self> {
        let (scene, body) = (&rig.scene, rig.body().filter(|body| !body.upright)?);
        let pose = straightened(scene, body);
        let worlds = [pose.world(scene)];
        let spine = Spine::new(scene, body, &[], &worlds).filter(|spine| spine.links() >= FEWEST_LINKS)?;
        let flesh = || body.line.iter().filter_map(|joint| rig.flesh().get(joint)).map(|it| it.points(&worlds[0]));
        let parts: Vec<Bounds> = flesh().filter_map(Bounds::of).collect();
        let median = |measure: fn(&Bounds) -> f64| {
            let mut values: Vec<f64> = parts.iter().map(measure).collect();
            values.sort_by(f64::total_cmp);
            values.get(values.len() / 2).copied().unwrap_or(0.0)
        };
        let hindmost = parts.iter().map(|part| part.min.z).fold(f64::MAX, f64::min);
        let tail = Bounds::of(flesh().flatten().filter(|point| point.z < hindmost + TAIL_END * spine.length()));
        let tail = tail.map_or(DVec3::ZERO, |tail| tail.size());
        Some(Self {
            joints: body.line.iter().chain(&body.carriers).copied().collect(),
            belly: median(|part| part.min.y),
            girth: median(|part| part.size().x.max(part.size().y)),
            has_flukes: tail.x > FLUKES * tail.y,
            pose,
            spine,
        })
    }
}
