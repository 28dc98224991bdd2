//! Names for the objects that importers tell apart by name.

use std::collections::HashMap;

use crate::record::Record;

/// Hands out names, each once.
#[derive(Default)]
pub(super) struct Namer {
    /// The last number put after each name that is taken, by its [`likeness`].
    taken: HashMap<String, usize>,
}

impl Namer {
    /// A name that is not empty and not taken, with a record of the wanted one if that differs.
    pub(super) fn unique(&mut self, wanted: &str, fallback: &str) -> (String, Record) {
        let base = if wanted.is_empty() { fallback } else { wanted };
        let mut name = base.to_owned();
        while !self.take(&name) {
            let number = self.taken.entry(likeness(base)).or_default();
            *number += 1;
            name = format!("{base}_{number}");
        }
        let record = Record { name: (name != wanted).then(|| wanted.into()), ..Record::default() };
        (name, record)
    }

    /// Says whether a name was free. It no longer is.
    pub(super) fn take(&mut self, name: &str) -> bool {
        let count = self.taken.len();
        self.taken.entry(likeness(name)).or_insert(1);
        self.taken.len() > count
    }
}

/// What is left of a name in importers: some make a file name of it, and three.js drops what its paths reserve.
fn likeness(name: &str) -> String {
    name.to_lowercase().replace(char::is_whitespace, "_").replace(['[', ']', '.', ':', '/'], "")
}
