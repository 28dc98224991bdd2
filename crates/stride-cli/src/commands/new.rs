//! `stride new`.

use std::path::{Path, PathBuf};

use serde_json::json;
use stride_host::{Diagnostic, Result, nearest};

use crate::context::{Context, Outcome};

/// The name and text of each example, gathered by the build script.
const TEMPLATES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/templates.rs"));

const EXAMPLES: &str = "\
Examples:
  stride new                      lists the templates
  stride new spider               writes spider.stride
  stride new dog -o rex.stride";

/// Start a .stride file from a template
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The template's name; without it, they are listed
    template: Option<String>,

    /// The file to write, which must not exist [default: TEMPLATE.stride]
    #[arg(short, long, value_name = "FILE", requires = "template")]
    output: Option<PathBuf>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let Some(typed) = &args.template else { return Ok(list(context)) };
    let (name, text) = find(typed)?;
    let named = PathBuf::from(format!("{name}.stride"));
    let path = match &args.output {
        Some(folder) if crate::sources::is_folder(folder) => folder.join(named),
        Some(file) if file.extension().is_none() => file.with_extension("stride"),
        other => other.clone().unwrap_or(named),
    };
    if path.symlink_metadata().is_ok() {
        return Err(Diagnostic::error("this file exists").in_file(&path).hint("name another with `-o`").into());
    }
    context.save(&path, text)?;
    context.console.field("output", &path.to_string_lossy());
    context.console.status(&format!("wrote {0}; next, `stride bake {0}`", path.display()));
    Ok(Outcome::Done)
}

fn find(typed: &str) -> Result<(&'static str, &'static str)> {
    let stem = Path::new(typed).file_stem().unwrap_or_default();
    TEMPLATES.iter().copied().find(|(name, _)| stem.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names: Vec<&str> = TEMPLATES.iter().map(|&(name, _)| name).collect();
        let hint = match nearest(typed, names.iter().copied()) {
            Some(meant) => format!("did you mean '{meant}'?"),
            None => format!("the templates are {}", names.join(", ")),
        };
        Diagnostic::error(format!("there is no template '{typed}'")).hint(hint).into()
    })
}

fn list(context: &Context) -> Outcome {
    let width = TEMPLATES.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let mut rows = Vec::new();
    for (name, text) in TEMPLATES {
        let summary = summary(text);
        context.console.print(&format!("{name:width$}  {summary}\n"));
        rows.push(json!({ "name": name, "summary": summary }));
    }
    context.console.field("templates", &rows);
    Outcome::Done
}

/// The first sentence of a template's opening comment.
fn summary(text: &str) -> String {
    let lines = text.lines().skip_while(|line| !line.starts_with('#')).map_while(|line| line.strip_prefix('#'));
    let comment = lines.map(str::trim).collect::<Vec<_>>().join(" ");
    comment.split(". ").next().unwrap_or_default().trim_end_matches('.').into()
}
