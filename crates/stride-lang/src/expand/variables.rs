//! `let`, and the values that the user sets in its place.

use std::collections::BTreeMap;
use std::path::Path;

use super::Pass;
use crate::eval::{Data, Notation, Scope, Value};
use crate::report::{Complaint, Span, suggest};
use crate::syntax::{self, Expr, Word};

/// What messages call the text of an override.
const OVERRIDE_SOURCE: &str = "--set";

impl Pass<'_> {
    /// `declared` holds the `let`s before it in the same braces.
    pub(super) fn declare<'t>(
        &mut self,
        name: &'t Word,
        expr: &Expr,
        declared: &mut BTreeMap<&'t str, Span>,
    ) -> Option<()> {
        let mut value = self.evaluator().value(expr);
        if let Some(first) = declared.insert(&name.text, name.span) {
            self.report.add(self.report.repeated(name.span, first, format!("'{}' is declared twice", name.text)));
        } else if ["true", "false"].iter().any(|flag| flag.eq_ignore_ascii_case(&name.text)) {
            self.report
                .add(Complaint::new(name.span, format!("'{}' is a value, and cannot name a variable", name.text)));
        }
        let is_top = self.scopes.len() == 1;
        if let Some((_, text)) = self.context.variables().iter().rfind(|(key, _)| is_top && *key == name.text) {
            self.overridden.insert(name.text.clone());
            value = value.and_then(|original| self.overriding(text, name, &original));
        }
        self.scopes.last_mut()?.insert(name.text.clone(), value);
        Some(())
    }

    fn overriding(&self, text: &str, name: &Word, original: &Value) -> Option<Value> {
        let source = self.report.add_source(Path::new(OVERRIDE_SOURCE), text.as_bytes());
        let span = Span { source, start: 0, end: text.len() };
        // A shell takes the quotes off a string.
        let value = if matches!(original.data, Data::Text(..)) && !text.starts_with('"') {
            Value { span, data: Data::Text(text.into(), source) }
        } else {
            let text = &self.report.source(source).text;
            self.evaluator().value(&syntax::parse_value(text, source, self.report, self.context.limits()))?
        };
        match (&original.data, &value.data) {
            // As a file name it is relative to the same folder as the one that it replaces.
            (_, Data::Text(text, _)) => Some(Value { span, data: Data::Text(text.clone(), name.span.source) }),
            (Data::Number(old), Data::Number(new))
                if new.form == Notation::Plain && new.is_bare() && !old.is_bare() =>
            {
                let unit = if old.form == Notation::Percent { "%".into() } else { old.dimension.usual_unit() };
                let fault = Complaint::new(span, format!("'{}' is {}, and needs a unit", name.text, original.noun()));
                self.report.ok(Err(fault.hint(format!("write `--set {}={text}{unit}`", name.text))))
            }
            _ => Some(value),
        }
    }

    /// `scope` holds the variables at the top of the main file.
    pub(super) fn report_unknown_overrides(&self, scope: &Scope) {
        let known: Vec<&str> = scope.keys().map(String::as_str).collect();
        let is_unknown =
            |name: &str| !self.overridden.contains(name) && !self.lost_variables && !self.budget.is_spent();
        for (name, text) in self.context.variables().iter().filter(|(name, _)| is_unknown(name)) {
            let source = self.report.add_source(Path::new(OVERRIDE_SOURCE), format!("{name}={text}").as_bytes());
            let message = format!("'{}' has no `let {name}` at its top level", self.context.path().display());
            let fault = Complaint::new(Span { source, start: 0, end: name.len() }, message);
            self.report.add(fault.maybe(suggest(name, &known, "it has")));
        }
    }
}
