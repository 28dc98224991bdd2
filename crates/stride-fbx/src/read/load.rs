//! Parsing with ufbx, and its failures in a user's words.

use stride_host::{Diagnostic, Limit, Limits, Result};
use ufbx::{AllocatorOpts, ErrorType};

/// How a binary file starts.
const MAGIC: &[u8] = b"Kaydara FBX Binary  \0";

/// Far deeper than any skeleton. ufbx takes time by the square of the depth.
const DEEPEST_NODE: u32 = 4096;

pub(super) fn load(bytes: &[u8], limits: &Limits) -> Result<ufbx::SceneRoot> {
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
        ..Default::default()
    };
    let is_binary = bytes.starts_with(MAGIC);
    match ufbx::load_memory(without_byte_order_mark(bytes), options) {
        Ok(file) if is_binary || is_whole_text(bytes, file.metadata.version) => Ok(file),
        _ if bytes.is_empty() => Err(Diagnostic::error("the file is empty").into()),
        _ if !recognises(bytes) && !MAGIC.starts_with(bytes) => Err(Diagnostic::error("it is not an FBX file").into()),
        Ok(_) => Err(cut_short().into()),
        Err(error) => Err(explain(&error, limits).into()),
    }
}

pub(crate) fn recognises(bytes: &[u8]) -> bool {
    let text = without_byte_order_mark(bytes).trim_ascii_start();
    bytes.starts_with(MAGIC) || text.starts_with(b"; FBX ") || text.starts_with(b"FBXHeaderExtension:")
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

/// Some editors put one before an ASCII file.
fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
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
