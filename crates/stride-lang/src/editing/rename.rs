//! Where a name is declared, where else it is written, and giving it another.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use stride_host::Source;

use super::mention::{Mention, Sense};
use super::names::{import, name_of};
use super::{Draft, Edit, Location, spelled};
use crate::report::Span;
use crate::schema::Referent;
use crate::syntax::is_word;

/// Something that a `.stride` file declares. It is the same from every file that uses that one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// What it is called.
    pub name: String,
    /// The resolved path of the file that declares it.
    pub file: PathBuf,
    /// Where that first does so.
    start: usize,
}

impl Draft<'_> {
    /// Where the word at an offset is declared. For what a rig imports, that is where its file is named.
    pub fn definitions(&self, at: usize) -> Vec<Location> {
        let Some(mention) = self.mention_at(at) else { return Vec::new() };
        let readings = self.readings(&mention);
        let mut spans: Vec<Span> = readings.iter().flat_map(|name| self.declared_at(&mention, name)).collect();
        let file = match mention.sense {
            Sense::File => {
                let paths = readings.iter().map(|name| self.beside(mention.span, name));
                let sources = paths.filter(|path| path.extension().is_some_and(|ending| ending == "stride"));
                let start = |path| Location { source: Arc::new(Source { path, text: String::new() }), bytes: 0..0 };
                return sources.map(start).collect();
            }
            Sense::Name(Referent::Bone | Referent::Clip) if spans.is_empty() => self.rig_at(at).and_then(import),
            Sense::Name(Referent::Take | Referent::Node) => self.holders(at).into_iter().rev().find_map(import),
            _ => None,
        };
        spans.extend(file.map(|file| file.span));
        spans.sort();
        spans.dedup();
        spans.into_iter().map(|span| self.locate(span)).collect()
    }

    /// The word at an offset and what it stands for, or why it is nothing that a `.stride` file declares.
    pub fn symbol(&self, at: usize) -> Result<(Range<usize>, Symbol), String> {
        let is_name =
            |mention: &Mention| matches!(mention.sense, Sense::Variable(_) | Sense::Declaration(_) | Sense::Name(_));
        let mention = self.mention_at(at).filter(is_name).ok_or("there is no name here")?;
        let name = mention.literal.as_ref().ok_or("this name is worked out from variables")?;
        let symbol = self.symbol_of(&mention, name).ok_or_else(|| format!("no .stride file declares '{name}'"))?;
        Ok((mention.span.start..mention.span.end, symbol))
    }

    /// Every place in this text that stands for a symbol, its declaration too.
    pub fn references(&self, symbol: &Symbol) -> Vec<Range<usize>> {
        let mentions = self.mentions().into_iter().filter(|mention| self.stands_for(mention, symbol));
        mentions.map(|mention| mention.span.start..mention.span.end).collect()
    }

    /// Whether one of a symbol's references is its first declaration.
    pub fn declares(&self, symbol: &Symbol, reference: &Range<usize>) -> bool {
        reference.start == symbol.start && self.context.resolve(self.context.path()) == symbol.file
    }

    /// The edits that give a symbol a new name in this text, or why they would change what the text means.
    pub fn rename(&self, symbol: &Symbol, new: &str) -> Result<Vec<Edit>, String> {
        let (own, others): (Vec<_>, Vec<_>) = self.mentions().into_iter().partition(|it| self.stands_for(it, symbol));
        let edit = |mention: &Mention| {
            let old = mention.literal.as_ref().ok_or_else(|| {
                format!("'{}' is worked out from variables on {}", symbol.name, self.line_of(mention.span))
            })?;
            // A side or a joint stays as it is.
            let new = format!("{new}{}", &old[symbol.name.len()..]);
            if let Some(clash) = self.clash(mention, &new, symbol, &others)? {
                return Err(format!("'{new}' is declared already, on {}", self.line_of(clash)));
            }
            let text = spelled(&new, !is_word(&self.report.text(mention.span)) && is_word(old));
            Ok(Edit { bytes: mention.span.start..mention.span.end, text })
        };
        match new.trim().is_empty() || new.contains(char::is_control) {
            true => Err("a name is one line of text".into()),
            false => own.iter().map(edit).collect(),
        }
    }

    /// Where something else is declared that would be confused with a mention under its new name.
    fn clash(&self, mention: &Mention, new: &str, symbol: &Symbol, others: &[Mention]) -> Result<Option<Span>, String> {
        let Sense::Variable(declared) = mention.sense else {
            let is_other = self.symbol_of(mention, new).is_some_and(|other| other != *symbol);
            return Ok(self.declared_at(mention, new).first().copied().filter(|_| is_other));
        };
        if !is_word(new) || ["true", "false"].iter().any(|flag| flag.eq_ignore_ascii_case(new)) {
            return Err(format!("'{new}' cannot name a variable"));
        }
        // Either this mention would find the other variable, or one of the other's would find this.
        let is_seen = |at: usize, name: &str, wanted: Option<Span>| {
            let seen = self.cursor(at).and_then(|cursor| cursor.variables.get(name).copied());
            seen.filter(|&seen| wanted.is_none_or(|wanted| wanted == seen))
        };
        let namesakes = others.iter().filter(|other| mention.span == declared && other.literal.as_deref() == Some(new));
        let mut namesakes = namesakes.filter_map(|other| match other.sense {
            Sense::Variable(theirs) => is_seen(other.span.start, &symbol.name, Some(declared)).map(|_| theirs),
            _ => None,
        });
        Ok(is_seen(mention.span.start, new, None).filter(|&seen| seen != declared).or_else(|| namesakes.next()))
    }

    fn stands_for(&self, mention: &Mention, symbol: &Symbol) -> bool {
        let mut readings = self.readings(mention).into_iter().filter(|name| name.starts_with(&symbol.name));
        let may_add_to_it = !matches!(mention.sense, Sense::Name(Referent::Block(_)) | Sense::Variable(_));
        readings.any(|name| {
            (may_add_to_it || name == symbol.name) && self.symbol_of(mention, &name).as_ref() == Some(symbol)
        })
    }

    fn symbol_of(&self, mention: &Mention, name: &str) -> Option<Symbol> {
        let (span, name) = match mention.sense {
            Sense::Variable(declared) => (declared, name),
            _ => {
                let blocks = self.declarations(mention, name).into_iter();
                blocks.filter_map(|block| Some((self.name_span(block)?, name_of(block)))).min()?
            }
        };
        let file = self.context.resolve(&self.report.source(span.source).path);
        Some(Symbol { name: name.into(), file, start: span.start })
    }

    fn declared_at(&self, mention: &Mention, name: &str) -> Vec<Span> {
        match mention.sense {
            Sense::Variable(declared) => vec![declared],
            _ => self.declarations(mention, name).into_iter().filter_map(|block| self.name_span(block)).collect(),
        }
    }

    fn line_of(&self, span: Span) -> String {
        let source = self.report.source(span.source);
        let line = source.text[..span.start].matches('\n').count() + 1;
        format!("line {line} of {}", source.path.file_name().unwrap_or_default().display())
    }
}
