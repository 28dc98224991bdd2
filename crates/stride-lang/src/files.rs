//! The other files that a source names. A function that gives nothing has reported why, at the name.

use std::sync::Arc;

use glam::DVec2;
use image::ImageFormat;
use stride_host::{Diagnostic, Limit, ReadContext, Result, picture};
use stride_scene::Scene;
use stride_solver::spec::HeightMap;

use crate::check::NamedFile;
use crate::report::{Complaint, TextReport};

/// The text of a file that is `use`d.
pub(crate) fn used(file: &NamedFile, context: &ReadContext, report: &TextReport) -> Option<Vec<u8>> {
    let bytes = blame(context.named_file(&file.path), file, report)?;
    let is_model = ["glb", "gltf", "fbx", "bvh"]
        .iter()
        .any(|ending| file.path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending)));
    if is_model {
        let hint = format!("for a model, write `rig NAME {{ from: {} }}`", report.text(file.span));
        return report.ok(Err(Complaint::new(file.span, "'use' takes a .stride file").hint(hint)));
    }
    Some(context.text_of(&file.path, &bytes).into_owned().into_bytes())
}

pub(crate) fn scene(file: &NamedFile, context: &ReadContext, report: &TextReport) -> Option<Arc<Scene>> {
    blame(context.load(&file.path), file, report)
}

/// The same, with the curves that a scene usually leaves out, since a rig's controls are curves too.
pub(crate) fn curves(file: &NamedFile, context: &ReadContext, report: &TextReport) -> Option<Arc<Scene>> {
    blame(context.load_with_curves(&file.path), file, report)
}

pub(crate) fn is_image(file: &NamedFile) -> bool {
    ImageFormat::from_path(&file.path).is_ok()
}

pub(crate) fn height_map(
    file: &NamedFile,
    size: DVec2,
    height: f64,
    context: &ReadContext,
    report: &TextReport,
) -> Option<HeightMap> {
    let decode = || {
        let pixels = picture::decode(&context.named_file(&file.path)?, context.limits())?;
        let (columns, rows) = (pixels.width(), pixels.height());
        if columns < 2 || rows < 2 {
            return Err(Diagnostic::error("a height map needs at least 2 pixels each way").into());
        }
        context.limits().check(Limit::DecodedSize, u64::from(columns) * u64::from(rows) * size_of::<f64>() as u64)?;
        let samples = pixels.into_luma16().iter().map(|&sample| f32::from(sample) / f32::from(u16::MAX)).collect();
        Ok(HeightMap { columns: columns as usize, samples, size, height })
    };
    blame(decode(), file, report)
}

/// Reports another file's errors at the line that names it, unless they have lines of their own.
fn blame<T>(result: Result<T>, file: &NamedFile, report: &TextReport) -> Option<T> {
    let report_one = |mut diagnostic: Diagnostic| {
        if diagnostic.span.is_none() {
            let path = diagnostic.file.as_deref().unwrap_or(&file.path).display();
            if diagnostic.message.starts_with("cannot read")
                && diagnostic.hints.is_empty()
                && !report.text(file.span).starts_with("\"/")
            {
                diagnostic.hints.push("a file name is relative to the file that holds it".into());
            }
            if !diagnostic.message.starts_with(&format!("'{path}'")) {
                diagnostic.message = format!("'{path}': {}", diagnostic.message);
            }
        }
        report.add(Complaint::placed(file.span, diagnostic));
    };
    result.map_err(|error| error.0.into_iter().for_each(report_one)).ok()
}
