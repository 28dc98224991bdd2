//! What the commands that measure a scene find. Each displays as its command prints it, and gives its command's JSON.

use std::fmt;

use serde_json::json;
use stride_engine::{check, diff};

/// What `stride inspect` says of a scene: its nodes, meshes, size, legs and clips, with each cycle's stride.
#[derive(Clone, Debug)]
pub struct Inspection(pub(crate) stride_engine::Inspection);

impl Inspection {
    /// The object that the command gives as `scene`.
    pub fn to_json(&self) -> String {
        json!(self.0).to_string()
    }
}

/// What `stride check` measures in some clips.
#[derive(Clone, Debug)]
pub struct Check(pub(crate) check::Check);

impl Check {
    /// The worst of each kind, for each foot, wheel or actor of each clip. With none, the check passes.
    pub fn faults(&self) -> Vec<Fault> {
        let fault = |check::Fault { clip, actor, finding }: &check::Fault| Fault {
            kind: json!(finding.kind).as_str().unwrap_or_default().into(),
            clip: clip.clone(),
            actor: actor.clone(),
            node: finding.node.clone(),
            time: finding.time,
            value: finding.value,
            limit: finding.limit,
        };
        self.0.faults.iter().map(fault).collect()
    }

    /// An object with the `actors`, `collisions` and `faults` that the command gives for a file.
    pub fn to_json(&self) -> String {
        json!(self.0).to_string()
    }
}

/// Something that is over its limit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// Its name, such as `slide` or `pop`, which never changes. Later releases may add kinds.
    pub kind: String,
    /// The clip's name.
    pub clip: String,
    /// The name of the actor's top node.
    pub actor: String,
    /// The name of the foot, wheel or joint.
    pub node: String,
    /// In seconds.
    pub time: f64,
    /// In metres or, for `slip`, `over-extension` and `volume`, as a share of 1.
    pub value: f64,
    /// In the same unit.
    pub limit: f64,
}

/// What `stride diff` finds between two scenes.
#[derive(Clone, Debug)]
pub struct Diff(pub(crate) diff::Diff);

impl Diff {
    /// Whether they are the same.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The furthest that anything moved, at rest or in a clip that both have, in metres. Within the tolerance, it is 0.
    pub fn distance(&self) -> f64 {
        let moves = self.0.clips.iter().filter_map(|clip| clip.movement.as_ref()).chain(&self.0.rest);
        moves.map(|moved| moved.distance).fold(0.0, f64::max)
    }

    /// The object that the command gives as `diff`.
    pub fn to_json(&self) -> String {
        json!(self.0).to_string()
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
