//! `stride new`.

use std::path::{Path, PathBuf};

use serde_json::json;
use stride_host::{Diagnostic, Output, Result, nearest};

use crate::app::{App, Outcome};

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

pub(crate) fn run(args: &Args, app: &App) -> Result<Outcome> {
    let Some(typed) = &args.template else { return Ok(list(app)) };
    let (name, text) = find(typed)?;
    let named = PathBuf::from(format!("{name}.stride"));
    let path = match &args.output {
        Some(folder) if stride_engine::sources::is_folder(folder) => folder.join(named),
        Some(file) if file.extension().is_none() => file.with_extension("stride"),
        other => other.clone().unwrap_or(named),
    };
    if path.symlink_metadata().is_ok() {
        return Err(Diagnostic::error("this file exists").in_file(&path).hint("name another with `-o`").into());
    }
    let mut files = vec![Output { path: path.clone(), bytes: text.into() }];
    for (file, text) in used_by(text) {
        let beside = path.with_file_name(&file);
        if beside == path {
            let clash = Diagnostic::error(format!("the template uses a file of this name, '{file}'")).in_file(&path);
            return Err(clash.hint("name another with `-o`").into());
        }
        // One that is there already came with another template, and may have been edited since.
        files.extend(beside.symlink_metadata().is_err().then(|| Output { path: beside, bytes: text.into() }));
    }
    app.job().commit(&files)?;
    let written: Vec<_> = files.iter().map(|file| file.path.to_string_lossy()).collect();
    app.console.field("output", &written[0]);
    app.console.field("written", &written);
    let main = stride_engine::shell::word(&files[0].path);
    app.console.status(&format!("wrote {}; next, `stride bake {main}`", written.join(" and ")));
    Ok(Outcome::Done)
}

/// The file name and text of each template that this one brings in with `use`.
fn used_by(text: &str) -> impl Iterator<Item = (String, &'static str)> {
    let files = TEMPLATES.iter().map(|&(name, text)| (format!("{name}.stride"), text));
    files.filter(|(file, _)| text.lines().any(|line| line == format!("use \"{file}\"")))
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

fn list(app: &App) -> Outcome {
    let width = TEMPLATES.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let mut rows = Vec::new();
    for (name, text) in TEMPLATES {
        let summary = summary(text);
        app.console.print(&format!("{name:width$}  {summary}\n"));
        rows.push(json!({ "name": name, "summary": summary }));
    }
    app.console.field("templates", &rows);
    Outcome::Done
}

/// The first sentence of a template's opening comment.
fn summary(text: &str) -> String {
    let lines = text.lines().skip_while(|line| !line.starts_with('#')).map_while(|line| line.strip_prefix('#'));
    let comment = lines.map(str::trim).collect::<Vec<_>>().join(" ");
    comment.split(". ").next().unwrap_or_default().trim_end_matches('.').into()
}
