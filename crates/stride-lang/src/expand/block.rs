//! Blocks and their properties. A method that gives nothing has reported that its item could not be placed.

use super::Pass;
use crate::check::{Block, Checked, Checker, Entry, block_faults, unknown_block, unknown_property};
use crate::eval::{Evaluator, Scope};
use crate::report::{Complaint, listed};
use crate::schema::{BlockKind, Naming, Need, PropertySchema, Type};
use crate::syntax::{self, Contents, Expr, Word};

impl Pass<'_> {
    pub(super) fn block(
        &mut self,
        keyword: &Word,
        name: Option<&Expr>,
        body: &Contents,
        holder: &mut Block,
    ) -> Option<()> {
        let kind =
            self.report.ok(holder.kind.block(&keyword.text).ok_or_else(|| unknown_block(keyword, holder.kind)))?;
        if self.side.is_some() && !kind.mirrors {
            let kinds: Vec<&str> =
                BlockKind::all().iter().filter(|kind| kind.mirrors).map(|kind| kind.keyword).collect();
            let fault = Complaint::new(keyword.span, format!("'{}' cannot be mirrored", kind.keyword));
            return self.report.ok(Err(fault.hint(format!("'mirror' holds {}", listed(&kinds, "and")))));
        }
        let is_scene = kind.keyword == "scene" && self.open_files.len() == 1;
        let before = self.budget.spent();
        if self.wants(kind, holder.kind) && self.budget.spend_block(keyword.span) {
            let mut block = Block::new(kind, keyword.span.to(name.map_or(keyword.span, |name| name.span)));
            (block.extent, block.side) = (keyword.span.to(body.span), self.side.take());
            self.name(&mut block, name);
            self.items(&body.items, Scope::new(), &mut block);
            self.finish(&mut block);
            (self.side, block.cost) = (block.side, self.budget.spent() - before);
            holder.is_sound &= block.is_sound;
            if kind.naming == Naming::Own && block.name.is_none() {
                holder.add_stray(block.span);
            }
            if is_scene { self.scenes.push((self.scene_count, block)) } else { holder.blocks.push(block) }
        }
        self.scene_count += usize::from(is_scene);
        Some(())
    }

    fn name(&self, block: &mut Block, name: Option<&Expr>) {
        let (keyword, header) = (block.kind.keyword, block.kind.header());
        let message = match (block.kind.naming, name) {
            (Naming::None | Naming::Optional, None) => return,
            (Naming::None, Some(name)) if block.kind.property("clip").is_some() => {
                let hint = format!("write `{keyword} {{ clip: {} }}`", self.report.text(name.span));
                block.is_sound = false;
                block.entries.push(Entry { key: "clip", span: Some(name.span), value: None });
                return self.report.add(Complaint::new(name.span, format!("'{keyword}' takes no name")).hint(hint));
            }
            (Naming::None, Some(_)) => format!("'{keyword}' takes no name"),
            (Naming::Own, None) => format!("this {keyword} needs a name"),
            (Naming::Bone, None) => format!("'{keyword}' needs the name of a bone"),
            (_, Some(name)) => {
                let checker = Checker::new(self.report, keyword);
                block.name = self.evaluator().naming(name).and_then(|name| checker.name(&name));
                block.is_sound = block.name.is_some();
                return;
            }
        };
        block.is_sound = false;
        self.report.add(Complaint::new(block.span, message).hint(format!("write `{header} {{ ... }}`")));
    }

    pub(super) fn property(&self, key: &Word, value: &Expr, block: &mut Block) -> Option<()> {
        let property =
            self.report.ok(block.kind.property(&key.text).ok_or_else(|| unknown_property(key, block.kind)))?;
        if self.side.is_some() {
            let fault = Complaint::new(key.span, "a property cannot be mirrored");
            return self.report.ok(Err(fault.hint("move it out of the 'mirror'")));
        }
        let value = self.checked(&self.evaluator(), property, value);
        block.is_sound &= value.is_some();
        match block.entries.iter().find(|entry| entry.key == property.key).and_then(|entry| entry.span) {
            Some(first) => {
                block.is_sound = false;
                self.report.add(self.report.repeated(key.span, first, format!("'{}' is given twice", property.key)));
            }
            None => block.entries.push(Entry { key: property.key, span: Some(key.span), value }),
        }
        Some(())
    }

    fn checked(&self, evaluator: &Evaluator, property: &PropertySchema, expr: &Expr) -> Option<Checked> {
        // A target may be a point in a variable.
        let is_variable = matches!(property.value, Type::Target) && evaluator.is_variable(expr);
        let value =
            if property.value.takes_words() && !is_variable { evaluator.naming(expr) } else { evaluator.value(expr) }?;
        let checker = Checker::new(self.report, property.key);
        self.budget.spend_values(value.size(), value.span).then(|| checker.check(&value, property.value, self.fps))?
    }

    /// Checks a block as a whole, and fills in its defaults.
    pub(super) fn finish(&self, block: &mut Block) {
        if self.budget.is_spent() {
            return;
        }
        for fault in block_faults(block, self.report) {
            block.is_sound = false;
            self.report.add(fault);
        }
        let evaluator = Evaluator { scopes: &[], ..self.evaluator() };
        for property in block.kind.properties {
            let Need::Default(text) = property.need else { continue };
            // A wrong value gives way to the default too, so that the rest of the block can still be looked at.
            let entry = block.entries.iter().position(|entry| entry.key == property.key).unwrap_or_else(|| {
                block.entries.push(Entry { key: property.key, span: None, value: None });
                block.entries.len() - 1
            });
            if block.entries[entry].value.is_none() {
                let default = syntax::parse_value(text, block.span.source, self.report, self.context.limits());
                block.entries[entry].value = self.checked(&evaluator, property, &default);
            }
        }
    }
}
