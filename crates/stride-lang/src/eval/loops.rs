//! What `for` counts through, and the form of it that makes values.

use super::{Evaluator, GroupKind, Quantity, Value};
use crate::check::Checker;
use crate::report::Complaint;
use crate::syntax::{Expr, ExprKind};

/// The variable of a `for` within an expression, and those around it.
pub(crate) struct Counter<'a> {
    name: &'a str,
    value: Value,
    outer: Option<&'a Counter<'a>>,
}

impl Evaluator<'_> {
    /// The values that a `for` runs over.
    pub(crate) fn loop_values(&self, over: &Expr) -> Option<Vec<Value>> {
        let over = &self.value(over)?;
        if let Some(items) = over.items(GroupKind::List) {
            return self.budget.spend_passes(items.len() as u64, over.span).then(|| items.to_vec());
        }
        let Some(ends) = over.halves(GroupKind::Range) else {
            let fault = Checker::new(self.report, "for").mismatch(over, "a range or a list");
            let hint = over.quantity().map(|_| format!("write `0..{}`", self.report.text(over.span)));
            return self.report.ok(Err(fault.maybe(hint)));
        };
        let whole = |end: &Value| {
            let fault = || Complaint::new(end.span, "a loop counts in whole numbers, with no unit");
            let hint = "multiply inside the loop, as in `i * 0.5m`";
            self.report.ok(end.quantity().and_then(Quantity::whole).ok_or_else(|| fault().hint(hint)))
        };
        let (start, end) = whole(&ends[0]).zip(whole(&ends[1]))?;
        let Ok(count) = u64::try_from(end - start) else {
            return self
                .report
                .ok(Err(Complaint::new(over.span, format!("this range runs backward, from {start} to {end}"))));
        };
        let value = |number| Value::number(over.span, Quantity::plain(number as f64));
        let is_allowed = self.budget.spend_passes(count, over.span) && self.budget.spend_values(count, over.span);
        is_allowed.then(|| (start..end).map(value).collect())
    }

    /// The values in some brackets, with each `for` unrolled. `evaluate` gives one of them.
    pub(super) fn elements(
        &self,
        exprs: &[Expr],
        evaluate: fn(&Evaluator, &Expr) -> Option<Value>,
    ) -> Option<Vec<Value>> {
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            let ExprKind::Each { value: each, variable, over } = &expr.kind else {
                values.push(evaluate(self, expr));
                continue;
            };
            let pass = |value| {
                let counter = Counter { name: &variable.text, value, outer: self.counter };
                evaluate(&Evaluator { counter: Some(&counter), ..*self }, each)
            };
            match self.loop_values(over).and_then(|counts| counts.into_iter().map(pass).collect::<Option<Vec<_>>>()) {
                Some(unrolled) => values.extend(unrolled.into_iter().map(Some)),
                None => values.push(None),
            }
        }
        values.into_iter().collect()
    }

    pub(super) fn counted(&self, name: &str) -> Option<&Value> {
        let mut counters = std::iter::successors(self.counter, |counter| counter.outer);
        counters.find(|counter| counter.name == name).map(|counter| &counter.value)
    }
}
