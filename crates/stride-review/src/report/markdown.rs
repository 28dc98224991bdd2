//! A review as GitHub's Markdown.

use super::{FileReport, Report, Status};
use crate::check::Fault;
use crate::wording::{Style, count, length, longest_backtick_run, seconds};

/// The most items in one list. A comment on GitHub holds 65,536 characters.
const MOST_ITEMS: usize = 40;
/// The digits of a commit's id that are shown.
const SHORT_ID: usize = 10;

impl Report {
    /// A summary table and then a section for each file. `picture_url` is the folder in which the pictures will be.
    pub fn to_markdown(&self, picture_url: Option<&str>) -> String {
        let picture_url = &picture_url.map_or_else(String::new, |url| escaped(url.trim().trim_end_matches('/')) + "/");
        let mut blocks = vec!["# Animation review".to_owned()];
        if !self.warnings.is_empty() {
            blocks.extend([
                "**This review may be incomplete or list too much.**".into(),
                fenced(&self.warnings.join("\n\n")),
            ]);
        }
        if self.files.is_empty() {
            blocks.push(format!("No animation file changed {}.", self.span()));
        } else {
            blocks.push(format!("{} changed {}.", count(self.files.len(), "file"), self.span()));
            let rows: Vec<String> = self.files.iter().map(FileReport::row).collect();
            blocks.push(format!("| File | Change | Largest move | Checks |\n|---|---|---|---|\n{}", rows.join("\n")));
            blocks.extend(self.files.iter().flat_map(|file| file.section(picture_url)));
        }
        blocks.join("\n\n") + "\n"
    }

    fn span(&self) -> String {
        let head = self.head.as_ref().map_or_else(String::new, |head| format!("in {} ", name(head)));
        match &self.fork {
            Some(commit) => {
                format!("{head}since leaving {} at {}", name(&self.base), name(&format!("{commit:.SHORT_ID$}")))
            }
            None => format!("{head}since {}", name(&self.base)),
        }
    }
}

impl FileReport {
    fn row(&self) -> String {
        let change = match &self.status {
            Status::Added => "added".into(),
            Status::Deleted => "deleted".into(),
            Status::Modified => "modified".into(),
            Status::Renamed { from } => format!("renamed from {}", name(from)),
            Status::ImportsChanged { .. } => "imports changed".into(),
        };
        let checks = match (self.faults.len(), self.old_faults.len()) {
            _ if self.error.is_some() => "**cannot be read**".into(),
            _ if self.status == Status::Deleted => String::new(),
            (0, 0) => "pass".into(),
            (0, old) => format!("{}, as before", count(old, "fault")),
            (new, _) => format!("**{}**", count(new, "new fault")),
        };
        // A table is split at bars before its code spans are read.
        let cells = [name(&self.path), change, self.largest_move(), checks].map(|cell| cell.replace('|', "\\|"));
        format!("| {} |", cells.join(" | "))
    }

    fn largest_move(&self) -> String {
        let Some(diff) = &self.diff else { return String::new() };
        let moves = diff.clips.iter().filter_map(|clip| clip.movement.as_ref()).chain(&diff.rest);
        moves.max_by(|a, b| a.distance.total_cmp(&b.distance)).map_or("none".into(), |moved| {
            format!("{}, by {} at {}", length(moved.distance), name(&moved.cause), seconds(moved.time))
        })
    }

    fn section(&self, picture_url: &str) -> Vec<String> {
        let mut blocks = vec![format!("## {}", name(&self.path))];
        if let Status::ImportsChanged { imports } = &self.status {
            let imports: Vec<String> = imports.iter().map(|path| name(path)).collect();
            blocks.push(format!("It loads {}, which changed.", imports.join(", ")));
        }
        for (heading, error) in
            [("It cannot be read:", &self.error), ("Its old version cannot be read:", &self.base_error)]
        {
            blocks.extend(error.iter().flat_map(|error| [heading.into(), fenced(error)]));
        }
        blocks.extend(match (&self.diff, &self.status) {
            (Some(diff), _) if diff.is_empty() => Some("Its scene is the same.".into()),
            (Some(diff), _) => Some(list(diff.sentences(Style::Markdown))),
            (None, Status::Added) => Some("It is new.".into()),
            (None, Status::Deleted) => Some("It was deleted.".into()),
            (None, _) => None,
        });
        if !self.faults.is_empty() {
            blocks.extend(["**Failed checks**".into(), faults(&self.faults)]);
        }
        if !self.old_faults.is_empty() {
            let summary = "<details><summary>Checks that failed before too</summary>";
            blocks.extend([summary.into(), faults(&self.old_faults), "</details>".into()]);
        }
        for pictures in &self.pictures {
            let subject = pictures.clip.as_ref().map_or("At rest".into(), |clip| format!("Clip {}", name(clip)));
            for (side, picture) in [("before", &pictures.before), ("after", &pictures.after)] {
                let shown = picture.iter().map(|picture| format!("![{side}]({picture_url}{})", picture.name));
                blocks.extend(shown.flat_map(|image| [format!("{subject}, {side}:"), image]));
            }
        }
        blocks
    }
}

fn name(name: &str) -> String {
    Style::Markdown.name(name)
}

/// A URL that cannot end its link, or be read as anything else. Escapes that it has already stay.
fn escaped(url: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~:/?#@!$&*+,=%".contains(&byte);
    url.bytes().map(|byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect()
}

fn faults(faults: &[Fault]) -> String {
    list(faults.iter().map(|fault| fault.sentence(Style::Markdown)).collect())
}

fn list(mut items: Vec<String>) -> String {
    if items.len() > MOST_ITEMS {
        let more = items.drain(MOST_ITEMS..).count();
        items.push(format!("and {more} more"));
    }
    items.iter().map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}

fn fenced(text: &str) -> String {
    let fence = "`".repeat((longest_backtick_run(text) + 1).max(3));
    format!("{fence}text\n{}\n{fence}", text.trim_end())
}
