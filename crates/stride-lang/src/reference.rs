//! Writes `docs/reference.md` from the tables that the checker reads.

use crate::eval::FUNCTIONS;
use crate::schema::{BlockKind, FILE, Measure, Need, PropertySchema, Rule, Type};
use crate::units::UNITS;

const HEAD: &str = "\
<!-- Written from crates/stride-lang/src/schema by `UPDATE_EXPECT=1 cargo test -p stride-lang`. -->

# Language reference

Every block, property, unit and function of a `.stride` file. [The language](language.md) explains the syntax and
how the parts work together.

A percentage needs its `%`. A factor may be written either way: `2` or `200%`.
";

/// The reference to the language, in Markdown.
pub fn reference() -> String {
    let blocks: Vec<String> = BlockKind::all().into_iter().map(block).collect();
    format!("{HEAD}\nA file holds {}.\n\n{}\n{}\n{}", links(FILE.blocks), blocks.join("\n"), units(), functions())
}

fn block(kind: &BlockKind) -> String {
    let level = if FILE.block(kind.keyword).is_some() { "##" } else { "###" };
    let mut text = format!("{level} {}\n\n`{} {{ ... }}`\n\n{}\n\n", kind.keyword, kind.header(), kind.help);
    text += "| Property | Value | Default | Meaning |\n|---|---|---|---|\n";
    text.extend(kind.properties.iter().map(property));
    let notes = [
        (!kind.blocks.is_empty()).then(|| format!("It holds {}.", links(kind.blocks))),
        kind.once.then(|| "There can be only one.".into()),
        kind.mirrors.then(|| "It can stand in a `mirror`.".into()),
    ];
    let notes: Vec<String> = notes.into_iter().flatten().chain(kind.rules.iter().map(rule)).collect();
    if notes.is_empty() { text } else { format!("{text}\n{}\n", notes.join("\n")) }
}

fn property(property: &PropertySchema) -> String {
    let default = match property.need {
        Need::Required => "required".into(),
        Need::Optional => String::new(),
        Need::Default(text) => format!("`{text}`"),
    };
    format!("| `{}` | {} | {default} | {} |\n", property.key, value(property.value), property.help)
}

pub(crate) fn value(wanted: Type) -> String {
    match wanted {
        Type::Number(measure, bounds) => format!("{} {}", wanted.noun(), bounds.describe(measure)).trim_end().into(),
        Type::Whole(bounds) => format!("{} {}", wanted.noun(), bounds.describe(Measure::NUMBER)).trim_end().into(),
        Type::Timed(inner) => format!("{}, or a curve over time", value(*inner)),
        _ if wanted.keywords().is_empty() => wanted.noun(),
        _ => code(&wanted.keywords(), "or"),
    }
}

pub(crate) fn rule(rule: &Rule) -> String {
    match rule {
        Rule::Apart(these, those) => format!("{} cannot go with {}.", code(these, "and"), code(those, "or")),
        Rule::Needs(this, that) => format!("`{this}` needs `{that}`."),
        Rule::AnyOf(these) => format!("It needs {}.", code(these, "or")),
    }
}

fn units() -> String {
    let mut dimensions: Vec<_> = UNITS.iter().map(|unit| unit.dimension).collect();
    dimensions.dedup();
    let rows = dimensions.into_iter().map(|dimension| {
        let noun = if dimension == Measure::SHARE.dimension { Measure::SHARE.noun() } else { dimension.noun() };
        format!("| {noun} | {} |\n", code(&dimension.units(), "or"))
    });
    format!("## Units\n\n| Quantity | Units |\n|---|---|\n{}", rows.collect::<String>())
}

fn functions() -> String {
    let rows = FUNCTIONS.iter().map(|function| format!("| `{}` | {} |\n", function.signature(), function.help));
    format!("## Functions\n\n| Function | Meaning |\n|---|---|\n{}", rows.collect::<String>())
}

fn links(kinds: &[&BlockKind]) -> String {
    crate::report::sentence(kinds.iter().map(|kind| format!("[`{0}`](#{0})", kind.keyword)).collect(), "and")
}

fn code(words: &[&str], conjunction: &str) -> String {
    crate::report::sentence(words.iter().map(|word| format!("`{word}`")).collect(), conjunction)
}
