//! Keeps count of the work that a file asks for, so that a short one cannot take unbounded time or memory.

use std::cell::Cell;

use stride_host::{Diagnostic, Limit, Limits};

use crate::report::{Complaint, Span, TextReport};

// What is charged against the limit on decoded size. The figures are several times the truth, and nothing is
// given back, so that the default limit is met within seconds and well under a gigabyte.
const VALUE_BYTES: u64 = 256;
const BLOCK_BYTES: u64 = 8192;
const TEXT_BYTES: u64 = 16;

/// What has been spent. Each `spend` says whether work may go on; the first refusal is reported.
pub(crate) struct Budget<'a> {
    pub(crate) limits: &'a Limits,
    report: &'a TextReport,
    bytes: Cell<u64>,
    passes: Cell<u64>,
    refused: Cell<bool>,
}

impl<'a> Budget<'a> {
    pub(crate) fn new(limits: &'a Limits, report: &'a TextReport) -> Self {
        Self { limits, report, bytes: Cell::new(0), passes: Cell::new(0), refused: Cell::new(false) }
    }

    pub(crate) fn spend_values(&self, count: u64, span: Span) -> bool {
        self.spend(&self.bytes, Limit::DecodedSize, count.saturating_mul(VALUE_BYTES), span)
    }

    pub(crate) fn spend_block(&self, span: Span) -> bool {
        self.spend(&self.bytes, Limit::DecodedSize, BLOCK_BYTES, span)
    }

    pub(crate) fn spend_text(&self, length: usize, span: Span) -> bool {
        self.spend(&self.bytes, Limit::DecodedSize, (length as u64).saturating_mul(TEXT_BYTES), span)
    }

    pub(crate) fn spend_passes(&self, count: u64, span: Span) -> bool {
        self.spend(&self.passes, Limit::Loops, count, span)
    }

    /// The measure of memory spent so far.
    pub(crate) fn spent(&self) -> u64 {
        self.bytes.get()
    }

    /// Spends an amount measured by [`Self::spent`].
    pub(crate) fn spend_again(&self, amount: u64, span: Span) -> bool {
        self.spend(&self.bytes, Limit::DecodedSize, amount, span)
    }

    /// Whether all work should stop.
    pub(crate) fn is_spent(&self) -> bool {
        self.refused.get() || self.report.is_full()
    }

    fn spend(&self, spent: &Cell<u64>, limit: Limit, amount: u64, span: Span) -> bool {
        spent.set(spent.get().saturating_add(amount));
        if spent.get() > self.limits.get(limit) && !self.refused.replace(true) {
            // The whole amount is not known yet, and raising the limit to the amount so far would not help.
            let enough = spent.get().max(self.limits.get(limit).saturating_mul(10));
            let refusal = Diagnostic {
                hints: self.limits.refusal(limit, enough).hints,
                ..self.limits.refusal(limit, spent.get())
            };
            self.report.add(Complaint::placed(span, refusal));
        }
        !self.is_spent()
    }
}
