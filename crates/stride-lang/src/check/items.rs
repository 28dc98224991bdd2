//! Which items a block has, and which it must not.

use std::collections::BTreeMap;

use stride_host::nearest;

use super::Block;
use crate::report::{Complaint, TextReport, listed};
use crate::schema::{BlockKind, FILE, Need, Rule, SYNONYMS};
use crate::syntax::Word;

/// What is missing from a whole block, repeated in it or at odds in it.
pub(crate) fn block_faults(block: &Block, report: &TextReport) -> Vec<Complaint> {
    let mut faults: Vec<Complaint> = missing(block, report).into_iter().chain(repeated(block, report)).collect();
    let first = |words: &[&'static str]| words.iter().filter_map(|&word| Some((block.written(word)?, word))).min();
    for rule in block.kind.rules {
        match *rule {
            Rule::Apart(these, those) if let Some((this, that)) = first(these).zip(first(those)) => {
                let ((_, earlier), (span, later)) = (this.min(that), this.max(that));
                faults.push(
                    Complaint::new(span, format!("'{later}' cannot go with '{earlier}'")).hint("keep one of them"),
                );
            }

            Rule::Needs(this, that) if let Some(span) = block.written(this).filter(|_| block.lacks(that, report)) => {
                faults.push(Complaint::new(span, format!("'{this}' needs '{that}' beside it")));
            }
            Rule::AnyOf(these) if first(these).is_none() && !block.has_strays() => {
                faults.push(Complaint::new(
                    block.span,
                    format!("this {} needs {}", block.kind.keyword, listed(these, "or")),
                ));
            }
            _ => {}
        }
    }
    faults
}

fn missing(block: &Block, report: &TextReport) -> Option<Complaint> {
    let required = block.kind.properties.iter().filter(|property| property.need == Need::Required);
    let missing: Vec<_> = required.filter(|property| block.lacks(property.key, report)).collect();
    let keys: Vec<&str> = missing.iter().map(|property| property.key).collect();
    (!keys.is_empty()).then(|| {
        let fault = Complaint::new(block.span, format!("'{}' needs {}", block.kind.keyword, listed(&keys, "and")));
        missing
            .iter()
            .fold(fault, |fault, property| fault.hint(format!("'{}' is {}", property.key, property.value.noun())))
    })
}

fn repeated(block: &Block, report: &TextReport) -> Vec<Complaint> {
    let mut firsts = BTreeMap::new();
    let single = block.blocks.iter().filter(|inner| inner.kind.once);
    let faults = single.filter_map(|inner| {
        let first = *firsts.entry(inner.kind.keyword).or_insert(inner);
        let message = || format!("there can be only one '{}' in this {}", inner.kind.keyword, block.kind.keyword);
        (!std::ptr::eq(first, inner)).then(|| report.repeated(inner.span, first.span, message()))
    });
    faults.take(crate::report::MOST_ERRORS).collect()
}

pub(crate) fn unknown_property(key: &Word, holder: &BlockKind) -> Complaint {
    let word = key.text.as_str();
    let fault = Complaint::new(key.span, format!("unknown property '{word}' {}", within(holder)));
    let homes = homes(|kind| kind.property(word).is_some());
    let keys: Vec<&str> = holder.properties.iter().map(|property| property.key).collect();
    let inner: Vec<&str> = homes.iter().copied().filter(|home| holder.block(home).is_some()).collect();
    if let Some(block) = holder.block(word) {
        fault.hint(format!("'{}' is a block: write `{} {{ ... }}`", block.keyword, block.header()))
    } else if !inner.is_empty() && !holder.is_file() {
        fault.hint(format!("it belongs inside {}", listed(&inner, "or")))
    } else if let Some(meant) = meant_by(word, &keys) {
        fault.hint(format!("did you mean '{meant}'?"))
    } else {
        let fault = fault.maybe((!homes.is_empty()).then(|| format!("it belongs in {}", listed(&homes, "or"))));
        let variable = || format!("for a variable, write `let {word} = ...`");
        fault.hint(if holder.is_file() {
            variable()
        } else {
            format!("'{}' has {}", holder.keyword, listed(&keys, "and"))
        })
    }
}

/// The known word that another is a slip for, or another name for.
fn meant_by<'k>(word: &str, known: &[&'k str]) -> Option<&'k str> {
    let is_synonym = |others: &[&str]| others.iter().any(|other| other.eq_ignore_ascii_case(word));
    let stands_for = |known: &&str| SYNONYMS.iter().any(|(ours, others)| ours == known && is_synonym(others));
    known.iter().copied().find(stands_for).or_else(|| nearest(word, known.iter().copied()))
}

pub(crate) fn unknown_block(keyword: &Word, holder: &BlockKind) -> Complaint {
    let word = keyword.text.as_str();
    let homes = homes(|kind| kind.block(word).is_some());
    let keywords: Vec<&str> = holder.blocks.iter().map(|kind| kind.keyword).collect();
    let is_known = !homes.is_empty() || FILE.block(word).is_some();
    let hint = match meant_by(word, &[&keywords[..], &["mirror"]].concat()) {
        _ if let Some(property) = holder.property(word) => {
            format!("here '{0}' is a property, which takes {1}: write `{0}: ...`", property.key, property.value.noun())
        }
        _ if FILE.block(word).is_some() => "it belongs at the top level of the file".into(),
        _ if is_known => format!("it belongs in {}", listed(&homes, "or")),
        Some(near) => format!("did you mean '{near}'?"),
        None if keywords.is_empty() => format!("'{}' holds only properties", holder.keyword),
        None => format!("the blocks here are {}", listed(&keywords, "and")),
    };
    let message = if is_known { format!("'{word}' cannot stand") } else { format!("unknown block '{word}'") };
    Complaint::new(keyword.span, format!("{message} {}", within(holder))).hint(hint)
}

/// The kinds of block that take some item.
fn homes(takes: impl Fn(&BlockKind) -> bool) -> Vec<&'static str> {
    BlockKind::all().into_iter().filter(|kind| takes(kind)).map(|kind| kind.keyword).collect()
}

fn within(holder: &BlockKind) -> String {
    if holder.is_file() { "at the top level".into() } else { format!("in '{}'", holder.keyword) }
}
