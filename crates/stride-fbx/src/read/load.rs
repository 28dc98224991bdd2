//! Parsing with ufbx, and its failures in a user's words.

use stride_host::{Diagnostic, Limit, Limits, Result};
use ufbx::{AllocatorOpts, ErrorType};

/// How a binary file starts.
pub(crate) const MAGIC: &[u8] = b"Kaydara FBX Binary  \0";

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
    let file = ufbx::load_memory(without_byte_order_mark(bytes), options).map_err(|error| explain(&error, limits))?;
    Ok(file)
}

/// Some editors put one before an ASCII file.
pub(crate) fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}

pub(super) fn allocator(limits: &Limits) -> AllocatorOpts {
    // To ufbx, 0 is no limit.
    let memory_limit = usize::try_from(limits.get(Limit::DecodedSize)).unwrap_or(usize::MAX).max(1);
    AllocatorOpts { memory_limit, ..Default::default() }
}

pub(super) fn explain(error: &ufbx::Error, limits: &Limits) -> Diagnostic {
    let again = "export or download it again";
    match error.type_ {
        ErrorType::EmptyFile => Diagnostic::error("the file is empty"),
        ErrorType::TruncatedFile | ErrorType::Io => Diagnostic::error("the FBX file is cut short").hint(again),
        ErrorType::UnrecognizedFileFormat => Diagnostic::error("it is not an FBX file"),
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
        ErrorType::Unknown => Diagnostic::error("the FBX file is damaged or cut short").hint(again),
        _ => Diagnostic::error(format!("the FBX file is damaged: {}", error.description.to_lowercase())).hint(again),
    }
}
