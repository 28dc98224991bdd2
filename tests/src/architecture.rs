//! The invariants of `ARCHITECTURE.md` that can be read from the manifests and the source.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::harness::{Run, repository};

/// Each crate, less its `stride-`, with all that it may depend on, directly or not.
const MAY_KNOW: [(&str, &str); 16] = [
    // The example plugin shows that the protocol is enough.
    ("format-obj", ""),
    ("scene", ""),
    ("anatomy", "scene"),
    ("motion", "scene anatomy"),
    ("solver", "scene anatomy motion"),
    ("review", "scene anatomy"),
    ("host", "scene"),
    ("gltf", "scene host"),
    ("fbx", "scene host"),
    ("bvh", "scene host"),
    ("usd", "scene host"),
    ("lang", "scene host anatomy motion solver"),
    ("engine", "scene host anatomy motion solver gltf fbx bvh usd lang review"),
    ("kit", "scene host anatomy motion solver gltf fbx bvh usd lang review engine"),
    ("lsp", "scene host anatomy motion solver gltf fbx bvh usd lang engine review"),
    ("cli", "scene host anatomy motion solver gltf fbx bvh usd lang engine review lsp"),
];

/// The direct dependencies of each published crate on the others, less those of its tests.
fn graph() -> BTreeMap<String, BTreeSet<String>> {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let metadata = Run::of(Command::new(env!("CARGO")).args(arguments)).exits(0).json();
    let own = |item: &serde_json::Value| Some(item["name"].as_str()?.strip_prefix("stride-")?.to_owned());
    let published = metadata["packages"].as_array().unwrap().iter().filter(|package| package["publish"].is_null());
    let edges = |package: &serde_json::Value| {
        package["dependencies"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|used| used["kind"] != "dev")
            .filter_map(own)
            .collect()
    };
    published.map(|package| (own(package).unwrap(), edges(package))).collect()
}

#[test]
fn no_crate_knows_more_than_it_may() {
    let (graph, allowed) = (graph(), BTreeMap::from(MAY_KNOW));
    assert!(graph.keys().eq(allowed.keys()), "the crates are {:?}", graph.keys());
    for (name, used) in &graph {
        for dependency in used.iter().chain(used.iter().flat_map(|direct| &graph[direct])) {
            let may = allowed[name.as_str()].split(' ').any(|known| known == dependency);
            assert!(may, "stride-{name} must not know stride-{dependency}");
        }
    }
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let all = paths.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|ending| ending == "rs")).collect()
}

#[test]
fn only_the_host_the_engine_and_the_command_reach_the_machine() {
    for name in ["scene", "anatomy", "motion", "solver", "review", "gltf", "fbx", "bvh", "usd", "lang"] {
        let files = rust_files(&repository(&format!("crates/stride-{name}/src")));
        for path in files.iter().filter(|path| !path.iter().any(|part| part == "tests" || part == "tests.rs")) {
            let text = std::fs::read_to_string(path).unwrap();
            let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            for word in ["std::fs", "std::net", "std::process", "std::env", "std::time"] {
                assert!(!product.contains(word), "{} uses {word}", path.display());
            }
        }
    }
}

#[test]
fn no_import_of_the_solver_goes_back_up_its_phases() {
    const PHASES: [&str; 12] = [
        "math", "spec", "problem", "world", "rig", "travel", "base", "layers", "perform", "output", "solve", "measure",
    ];
    let source = repository("crates/stride-solver/src");
    for path in rust_files(&source).iter().filter(|path| !path.ends_with("lib.rs")) {
        let top = path.strip_prefix(&source).unwrap().iter().next().unwrap().to_string_lossy().replace(".rs", "");
        let own = PHASES.iter().position(|&phase| phase == top).unwrap_or_else(|| panic!("{top} is no phase"));
        let text = std::fs::read_to_string(path).unwrap();
        for later in &PHASES[own + 1..] {
            assert!(!text.contains(&format!("crate::{later}")), "{} uses {later}", path.display());
        }
    }
}

/// A request in `spec/`, and a promised type of the kit, take the name of the thing that they stand for.
#[test]
fn no_two_types_share_a_name() {
    let crates = std::fs::read_dir(repository("crates")).unwrap().map(|entry| entry.unwrap().path());
    let sources = crates.filter(|folder| !folder.ends_with("stride-kit")).map(|folder| folder.join("src"));
    let mut homes: BTreeMap<String, PathBuf> = BTreeMap::new();
    let is_exempt =
        |path: &PathBuf| path.parent().is_some_and(|folder| folder.ends_with("spec") || folder.ends_with("tests"));
    for path in sources.flat_map(|folder| rust_files(&folder)).filter(|path| !is_exempt(path)) {
        for line in std::fs::read_to_string(&path).unwrap().lines() {
            let item = line.split_once(' ').filter(|_| line.starts_with("pub")).map_or(line, |(_, item)| item);
            let declared = ["struct ", "enum ", "trait ", "type "].iter().find_map(|kind| item.strip_prefix(kind));
            let name = declared.and_then(|rest| rest.split(|letter: char| !letter.is_alphanumeric()).next());
            // Each command has its own `Args`.
            if let Some(name) = name.filter(|&name| name != "Args")
                && let Some(other) = homes.insert(name.to_owned(), path.clone())
            {
                panic!("{name} is declared in {} and in {}", other.display(), path.display());
            }
        }
    }
    assert!(homes.contains_key("Body"), "no types were found");
}
