//! Warnings, gathered so that a loss which many prims share is reported once.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use stride_host::{Context, Diagnostic};

/// How many of the items that a loss befell are named.
const NAMED: usize = 3;

/// The items, by each warning's name and text.
#[derive(Default)]
pub(crate) struct UsdLosses(RefCell<BTreeMap<(&'static str, &'static str), BTreeSet<String>>>);

impl UsdLosses {
    pub(crate) fn add(&self, code: &'static str, what: &'static str, item: impl ToString) {
        self.0.borrow_mut().entry((code, what)).or_default().insert(item.to_string());
    }

    pub(crate) fn report(&self, context: &Context) {
        for ((code, what), items) in self.0.take() {
            let named: Vec<&str> = items.iter().take(NAMED).map(String::as_str).collect();
            let others = if items.len() > NAMED { format!(" and {} more", items.len() - NAMED) } else { String::new() };
            context.warn(Diagnostic::warning(code, format!("{what}: {}{others}", named.join(", "))));
        }
    }
}
