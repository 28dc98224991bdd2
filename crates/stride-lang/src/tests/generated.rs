//! Files that are kept in step with the tables. `UPDATE_EXPECT=1` rewrites them.

use expect_test::expect_file;
use serde_json::{Value, json};

use super::Project;
use crate::check::Checker;
use crate::eval::FUNCTIONS;
use crate::schema::{BlockKind, Need, Rule};
use crate::units::UNITS;

#[test]
fn the_reference_is_current() {
    expect_file!["../../../../docs/reference.md"].assert_eq(&crate::reference());
}

#[test]
fn the_grammar_is_current() {
    let text = serde_json::to_string_pretty(&grammar()).unwrap() + "\n";
    expect_file!["../../../../editors/syntaxes/stride.tmLanguage.json"].assert_eq(&text);
}

#[test]
fn rules_name_items_that_exist() {
    for kind in BlockKind::all() {
        let words = kind.rules.iter().flat_map(|rule| match *rule {
            Rule::Apart(these, those) => [these, those].concat(),
            Rule::Needs(this, that) => vec![this, that],
            Rule::AnyOf(these) => these.to_vec(),
        });
        words.for_each(|word| {
            assert!(kind.property(word).is_some() != kind.block(word).is_some(), "{word} in {}", kind.keyword)
        });
    }
}

#[test]
fn defaults_and_examples_fit_their_properties() {
    for property in BlockKind::all().into_iter().flat_map(|kind| kind.properties) {
        let default = if let Need::Default(text) = property.need { Some(text) } else { None };
        for text in default.into_iter().chain(property.value.example()) {
            let (report, limits) = (crate::report::TextReport::default(), Project::default().limits);
            let expr = crate::syntax::parse_value(
                text,
                report.add_source("value".as_ref(), text.as_bytes()),
                &report,
                &limits,
            );
            let budget = crate::budget::Budget::new(&limits, &report);
            let evaluator = crate::eval::Evaluator {
                report: &report,
                budget: &budget,
                scopes: &[],
                counter: None,
                fps: 30.0,
                lost_variables: false,
            };
            let value = if property.value.takes_words() { evaluator.naming(&expr) } else { evaluator.value(&expr) };
            let checked = Checker::new(&report, property.key).check(&value.unwrap(), property.value, 30.0);
            assert!(checked.is_some(), "{}", report.take_errors());
        }
    }
}

/// A pattern for any of some words, in any letter case. The longest come first, so that `m/s` is not taken for `m`.
fn any_of<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let mut words: Vec<&str> = words.into_iter().collect();
    words.sort_by_key(|word| (std::cmp::Reverse(word.len()), *word));
    words.dedup();
    format!("(?i:{})", words.join("|").replace('^', "\\^"))
}

/// A rule whose groups have these scopes.
fn rule(pattern: &str, scopes: &[&str]) -> Value {
    let captures =
        scopes.iter().zip(1..).map(|(scope, group)| (format!("{group}"), json!({ "name": format!("{scope}.stride") })));
    json!({ "match": pattern, "captures": Value::Object(captures.collect()) })
}

fn string(quotes: &str, scope: &str) -> Value {
    let brace = json!({ "0": { "name": "punctuation.definition.template-expression.stride" } });
    let fill = json!({
        "name": "meta.template.expression.stride", "contentName": "meta.embedded.line.stride",
        "begin": r"\{", "end": r"\}|$", "captures": brace, "patterns": [{ "include": "#values" }],
    });
    let doubled = json!({ "name": "constant.character.escape.stride", "match": format!(r"([{{}}{quotes}])\1") });
    json!({
        "name": format!("string.quoted.{scope}.stride"), "begin": format!("[{quotes}]"), "end": format!("[{quotes}]|$"),
        "applyEndPatternLast": true, "patterns": [doubled, fill],
    })
}

/// The TextMate grammar.
fn grammar() -> Value {
    let kinds = BlockKind::all();
    let properties = || kinds.iter().flat_map(|kind| kind.properties);
    let blocks = any_of(kinds.iter().map(|kind| kind.keyword));
    let keys = any_of(properties().map(|property| property.key));
    let chosen =
        any_of(properties().filter(|property| !property.value.keywords().is_empty()).map(|property| property.key));
    let choices =
        any_of(properties().flat_map(|property| property.value.keywords()).map(|word| word.trim_start_matches('-')));
    let functions = any_of(FUNCTIONS.iter().map(|function| function.name));
    let units = any_of(UNITS.iter().flat_map(|unit| unit.aliases.iter().copied().chain([unit.name])));
    let items = [
        rule("((?:#|//).*)", &["comment.line"]),
        rule(r"^\s*((?i:stride))\s+(\d+)", &["keyword.other.version", "constant.numeric"]),
        rule(r"\b((?i:let))\s+(\w+)", &["storage.modifier", "variable.other"]),
        rule(r"\b((?i:for))\s+(\w+)\s+((?i:in))\b", &["keyword.control", "variable.other", "keyword.control"]),
        rule(r#"\b((?i:use)(?=\s*["“'‘])|(?i:mirror)(?=\s*(?:\{|$)))"#, &["keyword.control"]),
        rule(
            &format!(r"\b({chosen})\s*[:=]\s*([+-]?{choices})\b"),
            &["support.type.property-name", "support.constant"],
        ),
        rule(&format!(r"\b({keys})(?=\s*[:=])"), &["support.type.property-name"]),
        rule(
            &format!(r#"(?:^|(?<=[{{}},;]))\s*({blocks})\b\s*(\w+)?(?=\s*(?:[{{"“'‘#]|$))"#),
            &["storage.type", "entity.name.type"],
        ),
        json!({ "include": "#values" }),
    ];
    let values = [
        string("\"“”„", "double"),
        string("'‘’‚", "single"),
        rule(&format!(r"(?:(?<=[\d)\]])|(?<=\d\.))\s*({units})(?![\w(])"), &["keyword.other.unit"]),
        rule(r"(->|→|\.\.|[-−+*/])", &["keyword.operator"]),
        rule(r"((?:\d+(?:\.(?!\.)\d*)?|\.\d+)(?:[eE][-+]?\d+)?)", &["constant.numeric"]),
        rule(&format!(r"\b({functions})(?=\s*\()"), &["support.function"]),
        rule(r"\b((?i:true|false|pi))\b", &["constant.language"]),
        rule(r"(\w+)", &["variable.other"]),
    ];
    json!({
        "comment": "Written from the language's tables by `UPDATE_EXPECT=1 cargo test -p stride-lang`.",
        "name": "stride", "scopeName": "source.stride", "fileTypes": ["stride"],
        "patterns": items, "repository": { "values": { "patterns": values } },
    })
}
