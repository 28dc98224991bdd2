//! What a format must offer.

use stride_scene::Scene;

use crate::{Diagnostic, ReadContext, Result, WriteContext};

/// A way to store a scene in bytes.
pub trait Format: Send + Sync {
    /// Its name, endings and options.
    fn info(&self) -> &FormatInfo;

    /// Whether a file's content is certainly of this format, whatever its name.
    fn recognises(&self, bytes: &[u8]) -> bool;

    /// Decodes a file. The host validates the scene and names the file in any message.
    fn read(&self, bytes: &[u8], context: &ReadContext) -> Result<Scene>;

    /// Encodes a valid scene, with a warning for all that is lost. Called only if [`FormatInfo::writes`].
    fn write(&self, _scene: &Scene, _context: &WriteContext) -> Result<Vec<u8>> {
        Err(Diagnostic::error(format!("{} files can be read, but not written", self.info().name)).into())
    }

    /// For a format that may compute the names of the files that it uses, or that uses other scenes: a way to ask the
    /// context for each of them, with none of the rest of the work. Any other spells out the names of its side files.
    fn survey(&self) -> Option<fn(&[u8], &ReadContext)> {
        None
    }

    /// How much of a scene's motion its files hold, and so how much can be verified.
    fn keeps(&self) -> Keeps {
        Keeps::Everything
    }

    /// Whether its files hold [`Scene::avatar`]. If not, the host warns of the loss.
    fn holds_avatar(&self) -> bool {
        false
    }

    /// What its writer assumes and its files do not state, as `(OPTION, VALUE)`: a reader would have to guess.
    fn unstated(&self) -> &[(&str, &str)] {
        &[]
    }
}

/// How much of a scene's motion a format holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keeps {
    /// Every joint and surface in every clip, but for what the writer warns of.
    Everything,
    /// Only where each joint is on each frame of the first clip.
    JointPlaces,
    /// The same, of [`Scene::keyed_humanoid`] alone.
    Humanoid,
}

/// How a format describes itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct FormatInfo {
    /// Short and in lower case, such as `gltf`.
    pub name: String,
    /// One line for `stride formats`.
    pub summary: String,
    /// File endings, in lower case and with no dot.
    pub extensions: Vec<String>,
    /// Whether it can be read.
    pub reads: bool,
    /// Whether it can be written.
    pub writes: bool,
    /// What users may set.
    pub options: Vec<OptionInfo>,
}

/// One option of a format. Users write `FORMAT.NAME=VALUE`.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct OptionInfo {
    /// In lower case, such as `units`.
    pub name: String,
    /// What it does, and its default.
    pub help: String,
    /// The values allowed, which the host checks. Empty allows any.
    pub values: Vec<String>,
}

/// What the user set for one job.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Options of formats, as `(FORMAT.NAME, VALUE)`.
    pub formats: Vec<(String, String)>,
    /// Values for a file's own variables, as `(NAME, VALUE)`. Files that it loads in turn do not see them.
    pub variables: Vec<(String, String)>,
}
