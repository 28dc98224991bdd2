//! Embeds the examples as the templates of `stride new`.
//!
//! `templates` is a link to the repository's `examples`, so there is one copy, and `cargo package` follows it.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let mut folder = package.join("templates");
    // Where git makes no links, as on most Windows machines, it leaves a file that holds the target.
    if let Ok(target) = fs::read_to_string(&folder) {
        folder = package.join(target.trim());
    }
    println!("cargo::rerun-if-changed={}", folder.display());

    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    let mut rows = String::new();
    for path in &paths {
        if let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".stride")) {
            rows += &format!("({name:?}, {:?}),\n", fs::read_to_string(path)?);
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("templates.rs"), format!("&[\n{rows}]"))?)
}
