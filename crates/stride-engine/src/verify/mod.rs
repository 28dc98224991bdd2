//! Reading an output back, to see how far it is from what was meant.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use stride_host::{Diagnostic, Error, Host, Memory, Options, Output, Result};
use stride_review::diff::worst_error;
use stride_scene::Scene;

use super::places;
use crate::context::Context;
use crate::sources::ending;

/// What was meant and what some files hold, as far as their format lets the two be compared.
pub(super) fn both_sides(meant: Scene, files: &[Output], path: &Path, context: &Context) -> Result<[Scene; 2]> {
    let got = read_back(files, path, context)?;
    Ok(if ending(path).as_deref() == Some("bvh") { [&meant, &got].map(places::of) } else { [meant, got] })
}

/// The scene in some files that are not yet stored.
fn read_back(files: &[Output], path: &Path, context: &Context) -> Result<Scene> {
    let memory = Memory::default();
    for file in files {
        memory.insert(&file.path, file.bytes.clone());
    }
    let host = Host { limits: context.host.limits.clone(), ..stride_engine::host(Arc::new(memory)) };
    // BVH does not state its unit, and there is no need to guess the one that was written. The user's comes later.
    let formats = [("bvh.units".into(), "cm".into())].into_iter().chain(context.options.formats.clone()).collect();
    let options = Options { formats, variables: Vec::new() };
    host.job(&options).load(path).map_err(|mut error: Error| {
        error.0.push(Diagnostic::error("the output cannot be read back, so it was not written").in_file(path));
        error
    })
}

/// The worst pose error, and where it is. Lengths are in metres.
#[derive(Serialize)]
pub(super) struct Verdict {
    pub(super) passed: bool,
    error: f64,
    allowed: Option<f64>,
    size: f64,
    node: Option<String>,
    clip: Option<String>,
    time: Option<f64>,
    /// The clips and mesh nodes that the output lacks.
    missing: Vec<String>,
}

impl Verdict {
    /// `allowed` gives the most error that passes, from the model's size. What is missing passes only if the
    /// writer `warned` of a loss.
    pub(super) fn new(meant: &Scene, got: &Scene, warned: bool, allowed: impl Fn(f64) -> Option<f64>) -> Self {
        let found = worst_error(meant, got);
        let (error, size, allowed) = (found.distance(), found.size, allowed(found.size));
        let gaps = found.joints.into_iter().chain(found.surfaces).filter(|gap| gap.distance > 0.0);
        let worst = gaps.max_by(|a, b| a.distance.total_cmp(&b.distance));
        let (clip, time) = worst.as_ref().and_then(|gap| Some((gap.clip.clone()?, gap.time))).unzip();
        let passed = allowed.is_none_or(|allowed| error <= allowed) && (warned || found.missing.is_empty());
        Self { passed, error, allowed, size, node: worst.map(|gap| gap.node), clip, time, missing: found.missing }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "worst pose error {:.3} mm", self.error * 1000.0)?;
        match (&self.node, self.clip.as_ref().zip(self.time)) {
            (Some(node), Some((clip, time))) => write!(f, " ({node:?}, {time:.2} s into {clip:?})")?,
            (Some(node), None) => write!(f, " ({node:?}, at rest)")?,
            (None, _) => {}
        }
        if let Some(allowed) = self.allowed.filter(|allowed| self.error > *allowed) {
            write!(f, ", over the {:.3} mm allowed", allowed * 1000.0)?;
        }
        if !self.missing.is_empty() {
            write!(f, "; it lacks {:?}", self.missing)?;
        }
        if self.passed { Ok(()) } else { f.write_str(": FAILED") }
    }
}
