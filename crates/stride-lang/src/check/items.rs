//! Which items a block has, and which it must not.

use std::collections::BTreeMap;

use stride_host::nearest;

use super::Block;
use crate::report::{Fault, Report, listed};
use crate::schema::{BlockKind, FILE, Need, Rule};
use crate::syntax::Word;

/// What is missing from a whole block, repeated in it or at odds in it.
pub(crate) fn block_faults(block: &Block, report: &Report) -> Vec<Fault> {
    let mut faults: Vec<Fault> = missing(block).into_iter().chain(repeated(block, report)).collect();
    let first = |words: &[&'static str]| words.iter().filter_map(|&word| Some((block.written(word)?, word))).min();
    for rule in block.kind.rules {
        match *rule {
            Rule::Apart(these, those) if let Some((this, that)) = first(these).zip(first(those)) => {
                let ((_, earlier), (span, later)) = (this.min(that), this.max(that));
                faults.push(Fault::new(span, format!("'{later}' cannot go with '{earlier}'")).hint("keep one of them"));
            }
            _ if block.has_strays => {}
            Rule::Needs(this, that) if let (Some(span), None) = (block.written(this), block.written(that)) => {
                faults.push(Fault::new(span, format!("'{this}' needs '{that}' beside it")));
            }
            Rule::AnyOf(these) if first(these).is_none() => {
                faults
                    .push(Fault::new(block.span, format!("this {} needs {}", block.kind.keyword, listed(these, "or"))));
            }
            _ => {}
        }
    }
    faults
}

fn missing(block: &Block) -> Option<Fault> {
    let required = block.kind.properties.iter().filter(|property| property.need == Need::Required);
    let missing: Vec<_> = required.filter(|property| block.written(property.key).is_none()).collect();
    let keys: Vec<&str> = missing.iter().map(|property| property.key).collect();
    (!keys.is_empty() && !block.has_strays).then(|| {
        let fault = Fault::new(block.span, format!("'{}' needs {}", block.kind.keyword, listed(&keys, "and")));
        missing
            .iter()
            .fold(fault, |fault, property| fault.hint(format!("'{}' is {}", property.key, property.value.noun())))
    })
}

fn repeated(block: &Block, report: &Report) -> Vec<Fault> {
    let mut firsts = BTreeMap::new();
    let single = block.blocks.iter().filter(|inner| inner.kind.once);
    let faults = single.filter_map(|inner| {
        let first = *firsts.entry(inner.kind.keyword).or_insert(inner);
        let message = || format!("there can be only one '{}' in this {}", inner.kind.keyword, block.kind.keyword);
        (!std::ptr::eq(first, inner)).then(|| report.repeated(inner.span, first.span, message()))
    });
    faults.take(crate::report::MOST_ERRORS).collect()
}

pub(crate) fn unknown_property(key: &Word, holder: &BlockKind) -> Fault {
    let homes = homes(|kind| kind.property(&key.text).is_some());
    let keys: Vec<&str> = holder.properties.iter().map(|property| property.key).collect();
    let inner = holder.blocks.iter().filter(|kind| kind.property(&key.text).is_some()).map(|kind| kind.keyword);
    let hints = match (inner.collect::<Vec<_>>().as_slice(), nearest(&key.text, keys.iter().copied())) {
        _ if let Some(block) = holder.block(&key.text).filter(|_| !holder.is_file() || homes.is_empty()) => {
            vec![format!("'{}' is a block: write `{} {{ ... }}`", block.keyword, block.header())]
        }
        ([], Some(near)) => vec![format!("did you mean '{near}'?")],
        ([], None) if holder.is_file() => {
            let home = (!homes.is_empty()).then(|| format!("it belongs in {}", listed(&homes, "or")));
            home.into_iter().chain([format!("for a variable, write `let {} = ...`", key.text)]).collect()
        }
        ([], None) => {
            let home = (!homes.is_empty()).then(|| format!("it belongs in {}", listed(&homes, "or")));
            home.into_iter().chain([format!("'{}' has {}", holder.keyword, listed(&keys, "and"))]).collect()
        }
        (inner, _) => vec![format!("it belongs inside {}", listed(inner, "or"))],
    };
    hints
        .into_iter()
        .fold(Fault::new(key.span, format!("unknown property '{}' {}", key.text, within(holder))), Fault::hint)
}

pub(crate) fn unknown_block(keyword: &Word, holder: &BlockKind) -> Fault {
    let word = keyword.text.as_str();
    let homes = homes(|kind| kind.block(word).is_some());
    let keywords: Vec<&str> = holder.blocks.iter().map(|kind| kind.keyword).collect();
    let is_known = !homes.is_empty() || FILE.block(word).is_some();
    let hint = match nearest(word, keywords.iter().copied().chain(["mirror"])) {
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
    Fault::new(keyword.span, format!("{message} {}", within(holder))).hint(hint)
}

/// The kinds of block that take some item.
fn homes(takes: impl Fn(&BlockKind) -> bool) -> Vec<&'static str> {
    BlockKind::all().into_iter().filter(|kind| takes(kind)).map(|kind| kind.keyword).collect()
}

fn within(holder: &BlockKind) -> String {
    if holder.is_file() { "at the top level".into() } else { format!("in '{}'", holder.keyword) }
}
