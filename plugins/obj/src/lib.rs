//! Wavefront OBJ, with its materials, as an external plugin of stride.
//!
//! It uses none of stride's crates: only the protocol of `docs/plugins.md`, which `link` speaks.

mod glb;
mod link;
mod read;
mod write;

use anyhow::{Result, bail};
use serde_json::json;

use crate::link::Link;

/// Does what the program's one argument asks.
pub fn run() -> Result<()> {
    let mut link = Link::open();
    let convert = match std::env::args().nth(1).as_deref() {
        Some("describe") => return link.send(&description(), &[]),
        Some("read") => read::to_glb,
        Some("write") => write::from_glb,
        _ => bail!("this is a plugin: put it on PATH, and run `stride formats`"),
    };
    let request = link.request()?;
    match convert(&request, &mut link) {
        Ok(result) => link.send(&json!({ "type": "result", "size": result.len() }), &result),
        Err(error) => link.send(&json!({ "type": "error", "message": format!("{error:#}") }), &[]),
    }
}

fn description() -> serde_json::Value {
    json!({
        "protocol": 1,
        "summary": "Wavefront OBJ: still meshes and their materials",
        "extensions": ["obj"],
        "reads": true,
        "writes": true,
        "options": [{ "name": "units", "help": "the file's unit (default: m)", "values": ["m", "cm", "mm"] }],
    })
}
