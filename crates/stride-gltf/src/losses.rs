//! Warnings, gathered so that a fault which many items share is reported once.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;

use stride_host::{Context, Diagnostic};

/// Something in a file, as messages name it.
#[derive(Clone, Copy)]
pub(crate) struct Named<'a> {
    kind: &'static str,
    index: usize,
    name: &'a str,
}

impl<'a> Named<'a> {
    pub(crate) fn new(kind: &'static str, index: usize, name: impl Into<Option<&'a str>>) -> Self {
        Self { kind, index, name: name.into().unwrap_or_default() }
    }
}

impl fmt::Display for Named<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, index, name } = self;
        if name.is_empty() { write!(f, "{kind} {index}") } else { write!(f, "{kind} '{name}'") }
    }
}

/// By each warning's name and text.
#[derive(Default)]
pub(crate) struct Losses(RefCell<BTreeMap<(&'static str, String), Tally>>);

/// The first item that a loss befell, and how many more times it happened.
type Tally = (String, usize);

impl Losses {
    pub(crate) fn add(&self, code: &'static str, item: Named, what: impl Into<String>) {
        let mut losses = self.0.borrow_mut();
        losses.entry((code, what.into())).and_modify(|(_, more)| *more += 1).or_insert_with(|| (item.to_string(), 0));
    }

    pub(crate) fn report(self, context: &Context) {
        for ((code, what), (item, more)) in self.0.into_inner() {
            let others = if more == 0 { String::new() } else { format!(" (and {more} more like it)") };
            context.warn(Diagnostic::warning(code, format!("{item}: {what}{others}")));
        }
    }
}
