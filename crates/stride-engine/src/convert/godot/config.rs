//! Changing single values in one of Godot's settings files, and leaving the rest as it is written.

use std::fmt;

/// The lines of a file. A value in brackets is one, however many it spans.
pub(super) struct Config(Vec<String>);

impl Config {
    /// None if a bracket or a string is not closed.
    pub(super) fn parse(text: &str) -> Option<Self> {
        Some(Self(split(text.replace("\r\n", "\n").trim_end(), '\n')?.into_iter().map(String::from).collect()))
    }

    /// Sets an importer's parameter or, along some quoted keys, a value in its dictionaries. None if something else
    /// is in the way.
    pub(super) fn set(&mut self, name: &str, keys: &[String], value: &str) -> Option<()> {
        let first = self.0.iter().position(|line| line == "[params]")? + 1;
        let end = (first..self.0.len()).find(|&at| self.0[at].starts_with('[')).unwrap_or(self.0.len());
        let start = format!("{name}=");
        let at = (first..end).find(|&at| self.0[at].starts_with(&start)).unwrap_or_else(|| {
            self.0.insert(end, format!("{start}{{}}"));
            end
        });
        self.0[at] = format!("{start}{}", with(&self.0[at][start.len()..], keys, value)?);
        Some(())
    }
}

impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// A dictionary with one value set, however deep.
fn with(dictionary: &str, keys: &[String], value: &str) -> Option<String> {
    let Some((key, deeper)) = keys.split_first() else { return Some(value.into()) };
    let entries = split(dictionary.trim().strip_prefix('{')?.strip_suffix('}')?, ',')?.into_iter().map(str::trim);
    let mut entries: Vec<String> = entries.filter(|entry| !entry.is_empty()).map(String::from).collect();
    let at = entries.iter().position(|entry| entry.starts_with(key)).unwrap_or_else(|| {
        entries.push(format!("{key}: {{}}"));
        entries.len() - 1
    });
    entries[at] = format!("{key}: {}", with(entries[at][key.len()..].trim_start().strip_prefix(':')?, deeper, value)?);
    Some(format!("{{\n{}\n}}", entries.join(",\n")))
}

/// The parts between the separators that are in no brackets and no string.
fn split(text: &str, separator: char) -> Option<Vec<&str>> {
    let (mut depth, mut in_string, mut escaped) = (0_i64, false, false);
    let is_separator = |letter: char| {
        match letter {
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = in_string,
            '"' => in_string = !in_string,
            _ if in_string => {}
            '{' | '[' | '(' => depth += 1,
            '}' | ']' | ')' => depth -= 1,
            _ => return letter == separator && depth == 0,
        }
        false
    };
    let parts = text.split(is_separator).collect();
    (depth == 0 && !in_string).then_some(parts)
}
