//! Biovision Hierarchy, the text format of motion capture.
//!
//! This crate is internal to stride and may change in any release: depend on `stride-kit`.

mod parse;
mod positions;
mod rate;
mod read;
mod space;
mod up;
mod write;

use stride_host::{Format, FormatInfo, Keeps, OptionInfo, ReadContext, Result, WriteContext, text};
use stride_scene::Scene;

/// The end of the name of a node that stands for an `End Site`, as Blender and FBX tools have it.
const END: &str = "_end";

/// The BVH format.
pub struct Bvh(FormatInfo);

impl Default for Bvh {
    fn default() -> Self {
        let units = format!(
            "the file's unit: {}, or a number of metres (default: guessed when read, cm when written)",
            space::unit_names().join(", ")
        );
        Self(FormatInfo {
            name: "bvh".into(),
            summary: "Biovision motion capture: one skeleton and one clip".into(),
            extensions: vec!["bvh".into()],
            reads: true,
            writes: true,
            options: vec![
                OptionInfo { name: "units".into(), help: units, values: Vec::new() },
                OptionInfo {
                    name: "up".into(),
                    help: "the file's up axis (default: guessed when read, y when written)".into(),
                    values: vec!["y".into(), "z".into()],
                },
                OptionInfo {
                    name: "positions".into(),
                    help: "what a position channel does to its joint's offset when read (default: guessed)".into(),
                    values: vec!["replace".into(), "add".into()],
                },
            ],
        })
    }
}

impl Format for Bvh {
    fn info(&self) -> &FormatInfo {
        &self.0
    }

    fn recognises(&self, bytes: &[u8]) -> bool {
        parse::is_bvh(&text::start(bytes))
    }

    fn read(&self, bytes: &[u8], context: &ReadContext) -> Result<Scene> {
        read::scene(&context.text(bytes), context)
    }

    fn write(&self, scene: &Scene, context: &WriteContext) -> Result<Vec<u8>> {
        write::text(scene, context).map(String::into_bytes)
    }

    fn keeps(&self) -> Keeps {
        Keeps::JointPlaces
    }

    fn unstated(&self) -> &[(&str, &str)] {
        &[("units", space::CENTIMETRE.0), ("up", "y"), ("positions", "replace")]
    }
}
