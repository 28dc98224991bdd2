//! `cargo xtask slide`.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::workspace;

/// An actor that goes less far than this, in metres, has no distance to set its slide against.
const LEAST_TRAVEL: f64 = 1.0;

/// Measure how far planted feet slide and sink, and print a Markdown table
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files in any format, from any tool [default: the examples]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let files = if args.files.is_empty() { workspace::examples()? } else { args.files.clone() };
    let (stride, mut walks) = (workspace::stride()?, Vec::new());
    println!("| File | Slide | Sinking |\n|---|---|---|");
    for file in files {
        if let Some(footwork) = Footwork::of(&stride, &file)? {
            println!("| {} | {footwork} |", file.file_name().unwrap_or_default().display());
            walks.push(footwork);
        }
    }
    let worst = walks.iter().copied().reduce(Footwork::worse).context("nothing walks in these files")?;
    println!("| The worst of {} | {worst} |", walks.len());
    Ok(())
}

/// The worst that any foot does, as `stride check` measures it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Footwork {
    /// In all its plants, as a share of the distance that its actor goes.
    slide: f64,
    /// In metres.
    sink: f64,
}

impl Footwork {
    /// None if nothing walks in the file.
    pub(crate) fn of(stride: &Path, file: &Path) -> Result<Option<Self>> {
        let report = workspace::report(Command::new(stride).arg("check").arg(file))?;
        let actors = report["files"][0]["actors"].as_array();
        Ok(Self::among(actors.with_context(|| format!("stride cannot check {}", file.display()))?))
    }

    fn among(actors: &[Value]) -> Option<Self> {
        let number = |value: &Value| value.as_f64().unwrap_or_default();
        let walkers = actors.iter().filter(|actor| number(&actor["travel"]) >= LEAST_TRAVEL);
        let feet = walkers.flat_map(|actor| {
            items(&actor["feet"]).map(move |foot| Self {
                slide: items(&foot["plants"]).map(|plant| number(&plant["slide"])).sum::<f64>()
                    / number(&actor["travel"]),
                sink: number(&foot["sink"]["value"]),
            })
        });
        feet.reduce(Self::worse)
    }

    fn worse(self, other: Self) -> Self {
        Self { slide: self.slide.max(other.slide), sink: self.sink.max(other.sink) }
    }
}

/// Two cells of a table.
impl fmt::Display for Footwork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2}% | {:.1} mm", self.slide * 1e2, self.sink * 1e3)
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_foot_sums_its_plants_and_one_that_goes_nowhere_is_left_out() {
        let foot = |slides: [f64; 2], sink| json!({ "plants": slides.map(|it| json!({ "slide": it })), "sink": { "value": sink } });
        let walker = json!({ "travel": 4.0, "feet": [foot([0.25, 0.75], 0.1), foot([0.5, 0.0], 0.2)] });
        let idler = json!({ "travel": 0.0, "feet": [foot([1.0, 1.0], 1.0)] });
        assert_eq!(Footwork::among(&[walker, idler]), Some(Footwork { slide: 0.25, sink: 0.2 }));
    }
}
