//! A scene as a short text that can be committed, read in a pull request, and checked by tolerance.
//!
//! The text is promised for ever. A change to what a version 1 line holds, or to how its numbers are worked out,
//! would fail every stored snapshot, so it needs a new version. Remarks are never compared, and may change.

mod compare;
mod joints;
mod parse;
mod remarks;
mod structure;
#[cfg(test)]
mod tests;

use std::fmt;

use serde_json::Value as Json;
use stride_scene::Scene;

pub use self::compare::Deviation;
use self::joints::JointLines;
pub use self::parse::ParseError;
use crate::facts::Fact;
use crate::motion::Cast;
use crate::shells::Shells;

const HEADER: &str = "stride snapshot";
const VERSION: u32 = 1;
/// Begins a line that is there only to be read.
const REMARK: char = '~';

/// A summary of a scene. It displays as the text of a `.snap` file.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    lines: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq)]
enum Line {
    Blank,
    Remark(String),
    Entry(Listing),
}

/// One named thing. It belongs to the nearest entry above it that is indented less.
#[derive(Clone, Debug, PartialEq)]
struct Listing {
    indent: usize,
    kind: String,
    name: String,
    facts: Vec<Fact>,
    /// Whether it is left out when it has no fact to print.
    optional: bool,
}

impl Snapshot {
    /// Summarises a scene.
    pub fn of(scene: &Scene) -> Self {
        let cast = Cast::of(scene);
        let (joints, mut lines) = (JointLines::of(scene, &Shells::of(scene)), Vec::new());
        for section in structure::sections(scene).into_iter().filter(|section| !section.is_empty()) {
            lines.push(Line::Blank);
            lines.extend(section.into_iter().map(Line::Entry));
        }
        for clip in &scene.clips {
            let length = Fact::numbers("seconds", [clip.duration], 3);
            lines.extend([Line::Blank, Line::Entry(Listing::new(0, "clip", &clip.name, vec![length]))]);
            lines.extend(remarks::of_clip(scene, &cast, clip).into_iter().map(Line::Remark));
            lines.extend(joints.of_clip(clip).into_iter().map(Line::Entry));
        }
        Self { lines }
    }

    fn entries(&self) -> impl Iterator<Item = &Listing> {
        self.lines.iter().filter_map(|line| if let Line::Entry(entry) = line { Some(entry) } else { None })
    }
}

impl Listing {
    fn new(indent: usize, kind: &str, name: &str, facts: Vec<Fact>) -> Self {
        Self { indent, kind: kind.into(), name: name.into(), facts, optional: false }
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADER} {VERSION}")?;
        self.lines.iter().try_for_each(|line| match line {
            Line::Blank => writeln!(f),
            Line::Remark(remark) => writeln!(f, " {REMARK} {remark}"),
            Line::Entry(entry) if entry.optional && !entry.facts.iter().any(Fact::is_printed) => Ok(()),
            Line::Entry(entry) => writeln!(f, "{entry}"),
        })
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{} {}", " ".repeat(self.indent), self.kind, Json::from(self.name.as_str()))?;
        self.facts.iter().filter(|fact| fact.is_printed()).try_for_each(|fact| write!(f, " {fact}"))
    }
}

/// The decimals at which one step of a number moves the surface by at most 0.2 mm, given how far a whole unit does.
fn decimals(metres_per_unit: f64) -> usize {
    // A little over, so that round sizes do not sit on a boundary.
    const STEP: f64 = 0.000_203;
    (libm::log10(metres_per_unit / STEP).ceil() as usize).clamp(1, 6)
}
