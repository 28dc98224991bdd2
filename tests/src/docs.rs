//! The `.stride` text that users read: it must bake, and be as `stride fmt` leaves it.

use std::path::Path;

use stride_host::Limits;

use crate::harness::{Studio, example, examples, repository, without_notes};

#[test]
fn every_snippet_bakes_with_no_warning() {
    let studio = Studio::with_examples();
    studio.save(&without_notes(studio.load("character.stride")), "character.glb");
    let faults = snippets().into_iter().filter_map(|(place, text)| {
        studio.write("snippet.stride", text);
        let messages = studio.try_load("snippet.stride").map_or_else(|error| error.0, |(_, warnings)| warnings);
        (!messages.is_empty()).then(|| format!("{place}:\n{}\n", stride_host::Error(messages)))
    });
    let faults: String = faults.collect();
    assert!(faults.is_empty(), "\n{faults}");
}

#[test]
fn snippets_and_examples_are_formatted() {
    let examples = examples().into_iter().map(|name| (format!("examples/{name}.stride"), example(&name)));
    let is_untidy = |(place, text): &(String, String)| {
        let tidy = stride_lang::format(Path::new(place), text.as_bytes(), &Limits::default());
        tidy.unwrap_or_else(|error| panic!("{error}")) != text.replace("\r\n", "\n")
    };
    let untidy: Vec<String> = examples.chain(snippets()).filter(is_untidy).map(|(place, _)| place).collect();
    assert!(untidy.is_empty(), "`stride fmt` would change {untidy:?}");
}

/// Each fenced `stride` block of the README and the docs, with its file and line.
fn snippets() -> Vec<(String, String)> {
    let pages = std::fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut pages: Vec<String> = pages.map(|page| format!("docs/{}", page.display())).collect();
    pages.retain(|page| page.ends_with(".md"));
    pages.push("README.md".into());
    pages.sort();
    let mut snippets = Vec::new();
    for page in pages {
        let text = std::fs::read_to_string(repository(&page)).unwrap();
        let mut lines = text.lines().zip(1..);
        while let Some((fence, number)) = lines.find(|(line, _)| line.trim() == "```stride") {
            let indent = &fence[..fence.len() - fence.trim_start().len()];
            let inside = lines.by_ref().map(|(line, _)| line).take_while(|line| line.trim() != "```");
            let snippet = inside.map(|line| format!("{}\n", line.strip_prefix(indent).unwrap_or(line))).collect();
            snippets.push((format!("{page}:{number}"), snippet));
        }
    }
    assert!(!snippets.is_empty());
    snippets
}
