//! Hints as edits.
//!
//! A hint says what to write, but not in place of what, and some only show a form. So each likely place is tried, and
//! an edit is offered only if it mends the error and loses nothing. A new hint needs no work here.

use std::ops::Range;

use stride_host::Diagnostic;

use super::{Draft, Edit, continues_word, escaped, spelled};
use crate::bake::describe;
use crate::report::TextReport;
use crate::syntax::{is_space, is_word};

/// An edit that mends an error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// What a menu shows.
    pub title: String,
    /// What it does.
    pub edit: Edit,
}

/// A hint may list many names, and each try runs the text again.
const MOST_NAMES: usize = 5;

impl Draft<'_> {
    /// The edits that the hints of one of this text's errors ask for.
    pub fn fixes(&self, error: &Diagnostic) -> Vec<Fix> {
        let source = self.source();
        let Some((_, bytes)) = error.span.as_ref().filter(|(own, _)| **own == *source) else { return Vec::new() };
        let proposals = error.hints.iter().flat_map(|hint| self.proposals(hint, bytes, &source.text));
        let fix = |(title, tries): (String, Vec<Edit>)| {
            Some(Fix { title, edit: tries.into_iter().find(|edit| self.mends(edit, error, bytes, &source.text))? })
        };
        proposals.filter_map(fix).collect()
    }

    /// Each thing that a hint says to write, with the edits that might be meant.
    fn proposals(&self, hint: &str, bytes: &Range<usize>, text: &str) -> Vec<(String, Vec<Edit>)> {
        let edit = |bytes: Range<usize>, text: &str| Edit { bytes, text: text.into() };
        let wrong = &text[bytes.clone()];
        if let Some(names) = hint.strip_prefix("did you mean '").and_then(|names| names.strip_suffix("'?")) {
            let names = names.split("', '").flat_map(|names| names.split("' or '")).take(MOST_NAMES);
            // Of a file, only the last part of the name is suggested.
            let folder = wrong.rfind('/').filter(|_| wrong.starts_with('"')).map(|slash| &wrong[..=slash]);
            let tries = |name: &str| {
                let in_folder = folder.map(|folder| format!("{folder}{}\"", escaped(name)));
                let bare = is_word(wrong).then(|| name.to_owned());
                let spellings = in_folder.into_iter().chain([spelled(name, !is_word(wrong))]).chain(bare);
                spellings.map(|spelling| edit(bytes.clone(), &spelling)).collect()
            };
            return names.map(|name| (format!("Change to '{name}'"), tries(name))).collect();
        }
        let item = self.cursor(bytes.start).and_then(|cursor| cursor.item).map(|item| item.span);
        let item = item.map_or(bytes.clone(), |item| item.start..text[..item.end].trim_end().len().max(bytes.end));
        let parts: Vec<&str> = hint.split('`').collect();
        let proposal = |pair: &[&str]| {
            let (lead, new) = (pair[0], *pair.get(1).filter(|new| !new.contains("...") && !new.ends_with(" value"))?);
            if lead.ends_with("put ") {
                Some((format!("Add `{new}`"), vec![edit(bytes.end..bytes.end, new)]))
            } else if lead.ends_with("add a ") {
                let line = &text[text[..item.start].rfind('\n').map_or(0, |end| end + 1)..];
                let indent = &line[..line.len() - line.trim_start_matches(is_space).len()];
                let gap = match (new, text[item.clone()].contains('\n')) {
                    ("}", true) => format!("\n{indent}"),
                    ("}", false) => " ".into(),
                    _ => String::new(),
                };
                Some((format!("Add `{new}`"), vec![edit(item.end..item.end, &(gap + new))]))
            } else if lead.ends_with("write ") || lead.ends_with("quotes: ") {
                let token = bytes.start..text.len() - text[bytes.end..].trim_start_matches(continues_word).len();
                let bare = new.trim_matches('"');
                let quoted = text[item.clone()].rfind(bare).map(|at| item.start + at..item.start + at + bare.len());
                let places = [bytes.clone(), token, bytes.start..item.end, item.clone()].into_iter().chain(quoted);
                Some((format!("Write `{new}`"), places.map(|place| edit(place, new)).collect()))
            } else {
                None
            }
        };
        parts.chunks(2).filter_map(proposal).collect()
    }

    fn mends(&self, edit: &Edit, error: &Diagnostic, bytes: &Range<usize>, text: &str) -> bool {
        let (old, Range { start, end }) = (&text[edit.bytes.clone()], edit.bytes.clone());
        let words =
            |text| -> Vec<&str> { str::split(text, |c| !continues_word(c)).filter(|word| !word.is_empty()).collect() };
        let (had, has) = (words(old), words(&edit.text));
        let loses = |word: &&str| !has.contains(word) && !text[bytes.clone()].contains(word);
        if old == edit.text || had.iter().any(loses) {
            return false;
        }
        let (mended, report) = ([&text[..start], &edit.text, &text[end..]].concat(), TextReport::default());
        describe(mended.as_bytes(), &self.context, &report);
        let line_end = |at: usize| mended[at..].find('\n').map_or(mended.len(), |end| at + end);
        let written = start.min(bytes.start)..start + edit.text.len();
        report.take_errors().0.iter().all(|left| {
            let Some((_, place)) = left.span.as_ref().filter(|(source, _)| source.text == mended) else { return true };
            let is_in_it = place.start <= written.end && written.start < place.end.max(place.start + 1);
            let follows_it = (written.end..=line_end(written.end)).contains(&place.start);
            // Mending punctuation may bring the next error to light, such as a missing unit.
            let is_next = had == has && left.message != error.message && !left.message.starts_with("expected");
            is_next || !(is_in_it || follows_it && left.message.starts_with("expected"))
        })
    }
}
