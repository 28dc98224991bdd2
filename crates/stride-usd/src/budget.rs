//! A running count of the memory that one file asks for.

use std::cell::Cell;

use stride_host::{Limit, Limits, Result};

/// Everything that can be larger than the bytes which describe it is paid for here, before it is made.
pub(crate) struct UsdBudget<'a> {
    pub(crate) limits: &'a Limits,
    spent: Cell<u64>,
    /// The host's check tries for the memory, which is too slow to do for every array.
    next_check: Cell<u64>,
}

impl<'a> UsdBudget<'a> {
    pub(crate) fn new(limits: &'a Limits) -> Self {
        Self { limits, spent: Cell::new(0), next_check: Cell::new(0) }
    }

    /// Pays for `count` items of `size` bytes.
    pub(crate) fn spend(&self, count: usize, size: usize) -> Result<()> {
        let spent = self.spent.get().saturating_add((count as u64).saturating_mul(size as u64));
        self.spent.set(spent);
        if spent > self.next_check.get() {
            self.limits.check(Limit::DecodedSize, spent)?;
            self.next_check.set(spent.saturating_add(spent / 4).min(self.limits.get(Limit::DecodedSize)));
        }
        Ok(())
    }

    /// In bytes.
    pub(crate) fn spent(&self) -> u64 {
        self.spent.get()
    }
}
