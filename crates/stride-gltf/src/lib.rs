//! glTF 2.0, as `.glb` and `.gltf`, and VRM, which is built on it.
//!
//! This crate is internal to stride and may change in any release: depend on `stride-kit`.
//!
//! The `gltf` crate gives most of the JSON types. Its validator and importer are not used, as they panic on some
//! broken files, refuse some sound ones and follow any path.

mod document;
mod glb;
mod losses;
mod mend;
mod pointer;
mod read;
mod vrm;
mod write;

use stride_host::{Diagnostic, Error, Format, FormatInfo, OptionInfo, ReadContext, Result, WriteContext};
use stride_scene::Scene;

pub use self::vrm::{Vrm, Vrma};

const _: () = assert!(cfg!(target_endian = "little"), "arrays are copied to and from glTF's buffers as they are");

/// The glTF format.
pub struct Gltf(FormatInfo);

impl Default for Gltf {
    fn default() -> Self {
        Self(FormatInfo {
            name: "gltf".into(),
            summary: "glTF 2.0, binary or text; reads meshopt and Draco compression".into(),
            extensions: vec!["glb".into(), "gltf".into()],
            reads: true,
            writes: true,
            options: vec![OptionInfo {
                name: "embed".into(),
                help: "put a .gltf file's buffer and images inside it, not beside it (default: false)".into(),
                values: vec!["true".into(), "false".into()],
            }],
        })
    }
}

impl Format for Gltf {
    fn info(&self) -> &FormatInfo {
        &self.0
    }

    fn recognises(&self, bytes: &[u8]) -> bool {
        bytes.starts_with(glb::MAGIC) || document::is_gltf(bytes)
    }

    fn read(&self, bytes: &[u8], context: &ReadContext) -> Result<Scene> {
        read::scene(bytes, context)
    }

    fn write(&self, scene: &Scene, context: &WriteContext) -> Result<Vec<u8>> {
        write::file(scene, context)
    }

    fn holds_avatar(&self) -> bool {
        true
    }
}

fn fault(message: impl Into<String>) -> Error {
    Diagnostic::error(message).into()
}
