//! Reading an output back, to see how far it is from what was meant.

mod places;

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use stride_host::{Diagnostic, Error, Format, Keeps, Memory, Options, Output, Result};
use stride_review::diff::{PoseError, worst_error};
use stride_scene::Scene;

use crate::Engine;

/// How far some files, not yet stored, are from the scene that they are to hold, in all that their format keeps.
/// The main one is at `path`.
pub fn error(meant: &Scene, files: &[Output], path: &Path, engine: &Engine) -> Result<PoseError> {
    let format = engine.host.format_for(path)?;
    let got = read_back(files, path, format, engine)?;
    Ok(match format.keeps() {
        Keeps::Everything => worst_error(meant, &got),
        Keeps::JointPlaces => places::error(meant, &got),
        Keeps::Humanoid => worst_error(&places::of_humanoid(meant), &places::of_humanoid(&got)),
    })
}

fn read_back(files: &[Output], path: &Path, format: &dyn Format, engine: &Engine) -> Result<Scene> {
    let memory = Memory::default();
    for file in files {
        memory.insert(&file.path, file.bytes.clone());
    }
    let key = |name| format!("{}.{name}", format.info().name);
    let unstated = format.unstated().iter().map(|&(name, value)| (key(name), value.into()));
    // The user's own options come later, and so count.
    let formats = unstated.chain(engine.options.formats.clone()).collect();
    let reader = Engine { options: Options { formats, variables: Vec::new() }, ..engine.on(Arc::new(memory)) };
    reader.job().load(path).map_err(|mut error: Error| {
        error.0.push(Diagnostic::error("the output cannot be read back, so it was not written").in_file(path));
        error
    })
}

/// How much pose error passes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Allowance {
    /// What a sound conversion of such a model shows.
    Usual,
    /// This many metres.
    Length(f64),
}

impl Allowance {
    /// In metres, for a model of some size whose edits may cost some error. None if any error passes.
    pub(crate) fn most(self, size: f64, edits: Option<f64>) -> Option<f64> {
        /// Two pixels, where the model fills a screen.
        const SHARE_OF_SIZE: f64 = 0.002;
        /// In metres. A lone node has no size, and its keys are still rounded.
        const ROUNDING: f64 = 1e-5;
        match self {
            Self::Usual => Some((SHARE_OF_SIZE * size).max(ROUNDING) + edits?),
            Self::Length(most) => Some(most),
        }
    }
}

/// The worst pose error, and where it is. Lengths are in metres.
#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    /// Whether the error is allowed, and nothing is missing in silence.
    pub passed: bool,
    /// The furthest that a joint or a vertex is from its place.
    pub error: f64,
    /// None if any error passes.
    pub allowed: Option<f64>,
    /// The model's longest side at rest.
    pub size: f64,
    /// None if there is no error.
    pub node: Option<String>,
    /// None at rest.
    pub clip: Option<String>,
    /// In seconds; none at rest.
    pub time: Option<f64>,
    /// The clips and mesh nodes that the output lacks.
    pub missing: Vec<String>,
}

impl Verdict {
    /// What is missing passes only if the writer `warned` of a loss.
    pub(crate) fn new(found: PoseError, allowed: Option<f64>, warned: bool) -> Self {
        let (error, size) = (found.distance(), found.size);
        let gaps = found.joints.into_iter().chain(found.surfaces).filter(|gap| gap.distance > 0.0);
        let worst = gaps.max_by(|a, b| a.distance.total_cmp(&b.distance));
        let (clip, time) = worst.as_ref().and_then(|gap| Some((gap.clip.clone()?, gap.time))).unzip();
        let passed = allowed.is_none_or(|allowed| error <= allowed) && (warned || found.missing.is_empty());
        Self { passed, error, allowed, size, node: worst.map(|gap| gap.node), clip, time, missing: found.missing }
    }
}
