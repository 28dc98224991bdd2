//! The FBX format: read with ufbx, which knows every version, and written as binary 7.4 with fbxcel.
//!
//! This crate is internal to stride and may change in any release: depend on `stride-kit`.

mod rate;
mod read;
mod record;
mod space;
mod write;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use stride_host::{Context, Diagnostic, Format, FormatInfo, OptionInfo, ReadContext, Result, WriteContext};
use stride_scene::Scene;

/// The `SpecularFactor` that Blender gives a surface which reflects as glTF's do by default.
const USUAL_SPECULAR: f64 = 0.25;

/// Far deeper than any skeleton. ufbx takes time by the square of the depth.
const DEEPEST_NODE: u32 = 4096;

/// The one setting whose keys are kept: a camera's lens.
const FIELD_OF_VIEW: &str = "perspective/yfov";

/// Autodesk FBX.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fbx;

static INFO: LazyLock<FormatInfo> = LazyLock::new(|| {
    let option = |name: &str, help: &str, values: [&str; 2]| OptionInfo {
        name: name.into(),
        help: help.into(),
        values: values.map(String::from).into(),
    };
    FormatInfo {
        name: "fbx".into(),
        summary: "Autodesk FBX: binary or ASCII in, binary out".into(),
        extensions: vec!["fbx".into()],
        reads: true,
        writes: true,
        options: vec![
            option("units", "the unit of length to write (default: cm)", ["cm", "m"]),
            option("up", "the axis to write as up (default: y)", ["y", "z"]),
            option("names", "whether nodes that share a name are told apart (default: keep)", ["keep", "unique"]),
        ],
    }
});

impl Format for Fbx {
    fn info(&self) -> &FormatInfo {
        &INFO
    }

    fn recognises(&self, bytes: &[u8]) -> bool {
        read::recognises(bytes)
    }

    fn read(&self, bytes: &[u8], context: &ReadContext) -> Result<Scene> {
        read::read(bytes, context)
    }

    fn write(&self, scene: &Scene, context: &WriteContext) -> Result<Vec<u8>> {
        write::write(scene, context)
    }
}

/// Gives one warning for all the items that suffer one loss, if any do.
fn warn_of(context: &Context, code: &str, what: &str, items: BTreeSet<String>) {
    const MOST_NAMED: usize = 3;
    if items.is_empty() {
        return;
    }
    let named: Vec<String> = items.iter().take(MOST_NAMED).map(|item| format!("'{item}'")).collect();
    let others = items.len() - named.len();
    let others = if others > 0 { format!(" and {others} more") } else { String::new() };
    context.warn(Diagnostic::warning(code, format!("{what}: {}{others}", named.join(", "))));
}
