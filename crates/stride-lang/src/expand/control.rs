//! `for`, `mirror` and `use`. A method that gives nothing has reported why its item could not be run.

use super::Pass;
use crate::check::{Block, Checker, MirrorCopy};
use crate::eval::Scope;
use crate::files;
use crate::report::Complaint;
use crate::syntax::{Contents, Expr, Word};

impl Pass<'_> {
    pub(super) fn repeat(&mut self, variable: &Word, over: &Expr, body: &Contents, block: &mut Block) -> Option<()> {
        let Some(values) = self.evaluator().loop_values(over) else {
            // The body's own faults are still worth finding.
            let scope = Scope::from([(variable.text.clone(), None)]);
            self.items(&body.items, scope, &mut Block::new(block.kind, block.span));
            return None;
        };
        for value in values {
            if self.budget.is_spent() {
                return None;
            }
            self.items(&body.items, Scope::from([(variable.text.clone(), Some(value))]), block);
        }
        Some(())
    }

    pub(super) fn mirror(&mut self, keyword: &Word, body: &Contents, block: &mut Block) -> Option<()> {
        if self.side.is_some() {
            return self.report.ok(Err(Complaint::new(keyword.span, "a 'mirror' cannot stand in another")));
        }
        for side in [MirrorCopy::Left, MirrorCopy::Right] {
            self.side = Some(side);
            self.items(&body.items, Scope::new(), block);
        }
        self.side = None;
        Some(())
    }

    pub(super) fn use_file(&mut self, name: &Expr, top: &mut Block) -> Option<()> {
        let variables = self.used_variables(name, top);
        self.lost_variables |= variables.is_none();
        let variables = variables.filter(|variables| self.budget.spend_values(variables.len() as u64, name.span))?;
        self.scopes.last_mut()?.extend(variables);
        Some(())
    }

    /// A file's rigs and paths are added only the first time, so that two files may use a third.
    fn used_variables(&mut self, name: &Expr, top: &mut Block) -> Option<Scope> {
        if !top.kind.is_file() || self.side.is_some() {
            return self.report.ok(Err(Complaint::new(name.span, "'use' belongs at the top level of the file")));
        }
        let file = Checker::new(self.report, "use").file(&self.evaluator().value(name)?)?;
        let resolved = self.context.resolve(&file.path);
        if self.open_files.contains(&resolved) {
            let fault = Complaint::new(file.span, format!("'{}' ends up using itself", file.path.display()));
            return self.report.ok(Err(fault.hint("move what the files share to another, which uses neither")));
        }
        if !self.used_files.contains_key(&resolved) {
            let bytes = files::used(&file, self.context, self.report)?;
            self.open_files.push(resolved.clone());
            let variables = self.file(self.report.add_source(&file.path, &bytes), top);
            self.open_files.pop();
            self.used_files.insert(resolved.clone(), variables);
        }
        self.used_files.get(&resolved).cloned()
    }
}
