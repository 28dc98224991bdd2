//! Map files: a pair of bones to a line, as `--show-map` prints them or as people write them.

use std::fmt::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use stride_host::{Diagnostic, Job, Result, Source, text};
use stride_motion::retarget::Pair;

use super::RetargetReport;

/// What may stand between two names, in the order in which they are looked for. A colon may be part of a name.
const SEPARATORS: [&str; 7] = ["->", "=>", "=", "\t", ",", ";", ": "];

/// Where some pairs are written.
#[derive(Clone, Debug)]
pub enum MapSource {
    /// A map file.
    File(PathBuf),
    /// One line of one.
    Line(String),
}

/// All the pairs, in order.
#[derive(Default)]
pub(super) struct WrittenPairs {
    pub(super) pairs: Vec<Pair>,
    places: Vec<Option<(Arc<Source>, Range<usize>)>>,
}

impl WrittenPairs {
    pub(super) fn read(sources: &[MapSource], job: &Job) -> Result<Self> {
        let mut written = Self::default();
        for source in sources {
            let (text, file) = match source {
                MapSource::Line(line) => (line.clone(), None),
                MapSource::File(path) => {
                    let text = text::decode(&job.read(path)?).into_owned();
                    (text.clone(), Some(Arc::new(Source { path: path.clone(), text })))
                }
            };
            let mut start = 0;
            for line in text.split(['\n', '\r']) {
                written.places.push(file.clone().map(|file| (file, start..start + line.len())));
                start += line.len() + 1;
                match pair(line) {
                    Ok(Some(pair)) => written.pairs.push(pair),
                    Ok(None) => drop(written.places.pop()),
                    Err(()) => {
                        let error = Diagnostic::error(format!("'{}' is not a pair of bones", line.trim()));
                        let hint = "write a bone of the clip, `=`, and a bone of the character, or nothing to drop it";
                        return Err(written.place(written.pairs.len(), error.hint(hint)).into());
                    }
                }
            }
        }
        Ok(written)
    }

    /// Points a fault at the line of a pair, if it has one.
    pub(super) fn place(&self, pair: usize, fault: Diagnostic) -> Diagnostic {
        match &self.places[pair] {
            Some((source, bytes)) => fault.at(source, bytes.clone()),
            None => fault,
        }
    }
}

/// None for a line that holds only a comment, or the brackets of JSON.
fn pair(line: &str) -> Result<Option<Pair>, ()> {
    let line = line.trim_matches(' ');
    if line.trim_matches(|it: char| it.is_whitespace() || "{}[],;".contains(it)).is_empty() || is_comment(line.trim()) {
        return Ok(None);
    }
    let (from, rest) = match quoted(line.trim_start()) {
        Some((from, rest)) => {
            let rest = rest.trim_start_matches(' ');
            (from, SEPARATORS.iter().chain(&[":"]).find_map(|it| rest.strip_prefix(it)).ok_or(())?)
        }
        None => {
            let (from, rest) = SEPARATORS.iter().find_map(|it| line.trim_start().split_once(it)).ok_or(())?;
            (from.trim().to_owned(), rest)
        }
    };
    let (to, after) = quoted(rest.trim_start()).unwrap_or_else(|| {
        let comment = rest.match_indices([' ', '\t']).map(|(at, _)| at).find(|&at| is_comment(&rest[at + 1..]));
        (rest[..comment.unwrap_or(rest.len())].trim().trim_end_matches([',', ';']).to_owned(), "")
    });
    let after = after.trim_start_matches([' ', '\t', ',', ';']);
    let is_whole = !from.is_empty() && (after.is_empty() || is_comment(after));
    is_whole.then(|| Some(Pair { from, to: Some(to).filter(|to| !to.is_empty()) })).ok_or(())
}

fn is_comment(text: &str) -> bool {
    text.starts_with('#') || text.starts_with("//")
}

/// The name between the quotes that a text begins with, and what follows them.
fn quoted(text: &str) -> Option<(String, &str)> {
    if text.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
        return Some((strings.next()?.ok()?, &text[strings.byte_offset()..]));
    }
    let (name, rest) = text.strip_prefix(['\'', '“', '‘'])?.split_once(['\'', '”', '’'])?;
    Some((name.into(), rest))
}

/// The pairs of each different skeleton in a report, as a map file.
pub fn map_text(report: &RetargetReport) -> String {
    let name = |name: &str| {
        let is_plain = |it: char| it.is_alphanumeric() || "_.:|".contains(it);
        if !name.is_empty() && name.chars().all(is_plain) {
            name.into()
        } else {
            serde_json::Value::from(name).to_string()
        }
    };
    let mut text = String::new();
    for (index, clip) in report.clips.iter().enumerate() {
        if report.clips[..index].iter().all(|earlier| earlier.pairs != clip.pairs) {
            let _ = writeln!(text, "# {:?}, {}", clip.from, clip.method);
            text.extend(clip.pairs.iter().map(|(from, to)| format!("{} = {}\n", name(from), name(to))));
            text.extend(clip.unpaired.iter().map(|from| format!("# {} =\n", name(from))));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_is_read_as_people_write_it() {
        let wanted = Pair { from: "rig:Left Arm".into(), to: Some("arm.L".into()) };
        for line in [
            "rig:Left Arm=arm.L",
            "  rig:Left Arm  ->  arm.L  # the upper one",
            "rig:Left Arm\tarm.L",
            "rig:Left Arm,arm.L",
            "rig:Left Arm: arm.L",
            "\t\"rig:Left Arm\":\"arm.L\",",
            "“rig:Left Arm” = 'arm.L' // from a document",
        ] {
            assert_eq!(pair(line), Ok(Some(wanted.clone())), "{line}");
        }
    }

    #[test]
    fn nothing_after_the_sign_drops_a_bone() {
        for line in ["Tail=", "Tail = # none", "Tail\t", "\"Tail\": \"\""] {
            assert_eq!(pair(line), Ok(Some(Pair { from: "Tail".into(), to: None })), "{line}");
        }
    }

    #[test]
    fn what_is_no_pair_is_passed_over_or_refused() {
        assert!(["", " # a = b", "{", "},"].iter().all(|line| pair(line) == Ok(None)));
        assert!(["Hips pelvis", "= pelvis", "\"a\" = \"b\" c"].iter().all(|line| pair(line).is_err()));
    }
}
