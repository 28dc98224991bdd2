//! USD, as `.usda`, `.usdc`, `.usd` and `.usdz`.
//!
//! This crate is internal to stride and may change in any release: depend on `stride-kit`.
//!
//! Reading has three steps: `layer` decodes each file, `stage` composes them, and `read` makes a scene of the prims.
//! `write` makes one layer. The `openusd` crate parses text, composes, and writes text, binary and packages; where it
//! is unsafe on damaged input or differs from Pixar's library, the module beside it says so.

mod budget;
mod layer;
mod losses;
mod note;
mod read;
mod stage;
mod write;

use stride_host::{Diagnostic, Error, Format, FormatInfo, OptionInfo, ReadContext, Result, WriteContext};
use stride_scene::Scene;

const _: () = assert!(cfg!(target_endian = "little"), "arrays are copied from binary layers as they are");

/// The most levels of prims, and of brackets in text. `openusd` recurses through both.
const DEEPEST: usize = 1000;
/// Enough for [`DEEPEST`] levels, in bytes. Only what is used is ever touched.
const STACK: usize = 64 << 20;

/// The USD format.
pub struct Usd(FormatInfo);

impl Default for Usd {
    fn default() -> Self {
        Self(FormatInfo {
            name: "usd".into(),
            summary: "Universal Scene Description, as text, binary or a package".into(),
            extensions: ["usd", "usda", "usdc", "usdz"].map(String::from).into(),
            reads: true,
            writes: true,
            options: vec![
                OptionInfo {
                    name: "variants".into(),
                    help: "the variants to read, as SET:VARIANT,SET:VARIANT (default: those that the file selects)"
                        .into(),
                    values: Vec::new(),
                },
                OptionInfo {
                    name: "timecodes".into(),
                    help: "the time codes a second to write (default: one for each frame)".into(),
                    values: Vec::new(),
                },
            ],
        })
    }
}

impl Format for Usd {
    fn info(&self) -> &FormatInfo {
        &self.0
    }

    fn recognises(&self, bytes: &[u8]) -> bool {
        bytes.starts_with(openusd::usdc::MAGIC) || bytes.starts_with(b"#usda 1.")
    }

    fn read(&self, bytes: &[u8], context: &ReadContext) -> Result<Scene> {
        on_deep_stack(|| read::scene(bytes, context))
    }

    fn write(&self, scene: &Scene, context: &WriteContext) -> Result<Vec<u8>> {
        on_deep_stack(|| write::file(scene, context))
    }

    /// Binary layers compress the names of their files, and a texture is named only once its material is composed.
    fn survey(&self) -> Option<fn(&[u8], &ReadContext)> {
        Some(|bytes, context| drop(on_deep_stack(|| read::scene(bytes, context))))
    }
}

fn on_deep_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work);
        let worker = worker.map_err(|error| fault(format!("there is not enough memory for a thread: {error}")))?;
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn fault(message: impl Into<String>) -> Error {
    Diagnostic::error(message).into()
}
