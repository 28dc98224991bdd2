//! Parsing with ufbx, and its failures in a user's words.

use std::borrow::Cow;

use stride_host::{Diagnostic, Limit, Limits, ReadContext, Result, text};
use ufbx::{AllocatorOpts, ErrorType};

use crate::DEEPEST_NODE;

/// How a binary file starts.
const MAGIC: &[u8] = b"Kaydara FBX Binary  \0";

pub(super) fn load(bytes: &[u8], context: &ReadContext) -> Result<ufbx::SceneRoot> {
    let limits = context.limits();
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(limits),
        result_allocator: allocator(limits),
        // Otherwise OBJ text is accepted too.
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: DEEPEST_NODE,
        // The change of space is left on the root, which `Hierarchy` folds into the data.
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        // Cameras look along X and lights along Y, so this mirror turns neither round.
        handedness_conversion_axis: ufbx::MirrorAxis::Z,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        generate_missing_normals: true,
        use_blender_pbr_material: true,
        thread_opts: super::threads::options(limits.get(Limit::DecodedSize)),
        // Text is seldom large enough to gain.
        force_single_thread_ascii_parsing: true,
        ..Default::default()
    };
    let text = (!bytes.starts_with(MAGIC)).then(|| with_line_feeds(context.text(bytes)));
    match ufbx::load_memory(text.as_deref().map_or(bytes, str::as_bytes), options) {
        Ok(file) if text.is_none_or(|text| is_whole_text(text.as_bytes(), file.metadata.version)) => Ok(file),
        _ if bytes.is_empty() => Err(Diagnostic::error("the file is empty").into()),
        _ if !recognises(bytes) && !MAGIC.starts_with(bytes) => Err(Diagnostic::error("it is not an FBX file").into()),
        Ok(_) => Err(cut_short().into()),
        Err(error) => Err(explain(&error, limits).into()),
    }
}

pub(crate) fn recognises(bytes: &[u8]) -> bool {
    let is_text = || ["; FBX ", "FBXHeaderExtension:"].iter().any(|start| text::start(bytes).starts_with(start));
    bytes.starts_with(MAGIC) || is_text()
}

/// ufbx takes the end of the text for the end of every open block. A whole file closes them all and, from version 6,
/// goes on at least to its connections.
fn is_whole_text(text: &[u8], version: u32) -> bool {
    let (mut depth, mut named, mut connected) = (0_i64, false, false);
    for line in text.split(|&byte| byte == b'\n') {
        named |= depth == 0 && line.trim_ascii_start().starts_with(b"Connections:");
        let mut quoted = false;
        for &byte in line {
            match byte {
                b'"' => quoted = !quoted,
                _ if quoted => {}
                b';' => break,
                b'{' => (depth, connected) = (depth + 1, named),
                b'}' => depth -= 1,
                _ => {}
            }
        }
    }
    depth <= 0 && (connected || (1..6000).contains(&version))
}

const AGAIN: &str = "export or download it again";

fn cut_short() -> Diagnostic {
    Diagnostic::error("the FBX file is cut short").hint(AGAIN)
}

/// To ufbx only a line feed ends a comment, and old Macs end their lines with a carriage return alone.
fn with_line_feeds(text: Cow<'_, str>) -> Cow<'_, str> {
    let is_lone = |(at, _): (usize, &str)| !text[at + 1..].starts_with('\n');
    if text.match_indices('\r').any(is_lone) { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}

pub(super) fn allocator(limits: &Limits) -> AllocatorOpts {
    // To ufbx, 0 is no limit.
    let memory_limit = usize::try_from(limits.get(Limit::DecodedSize)).unwrap_or(usize::MAX).max(1);
    AllocatorOpts { memory_limit, ..Default::default() }
}

pub(super) fn explain(error: &ufbx::Error, limits: &Limits) -> Diagnostic {
    match error.type_ {
        ErrorType::EmptyFile | ErrorType::TruncatedFile | ErrorType::Io => cut_short(),
        ErrorType::UnsupportedVersion => Diagnostic::error("this version of FBX is not known")
            .hint("export it as FBX 2020 or earlier; if it was, the file is damaged"),
        ErrorType::OutOfMemory => Diagnostic::error("the FBX file needs more memory than there is, or is damaged"),
        ErrorType::MemoryLimit | ErrorType::AllocationLimit => {
            let (name, most) = (Limit::DecodedSize.name(), limits.get(Limit::DecodedSize));
            Diagnostic::error(format!("the FBX file decodes to more than the limit of {most} bytes"))
                .hint(format!("if that is meant, raise it with `--limit {name}=BYTES`"))
        }
        ErrorType::NodeDepthLimit => {
            Diagnostic::error(format!("its nodes form a cycle, or are nested more than {DEEPEST_NODE} deep"))
        }
        _ if error.description.starts_with("Failed") => {
            Diagnostic::error("the FBX file is damaged or cut short").hint(AGAIN)
        }
        _ => {
            let cause = error.description.to_lowercase();
            Diagnostic::error(format!("the FBX file is damaged or cut short: {cause}")).hint(AGAIN)
        }
    }
}
