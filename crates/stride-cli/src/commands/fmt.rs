//! `stride fmt`.

use std::io::Read;
use std::path::{Path, PathBuf};

use stride_engine::sources;
use stride_host::{Diagnostic, Limit, Result, text};

use crate::app::{App, Outcome};
use crate::settings::LimitFlags;

const EXAMPLES: &str = "\
Examples:
  stride fmt                      tidies every .stride file in this folder and below
  stride fmt --check scenes       lists the untidy ones, for CI
  stride fmt - < walk.stride      prints the result, for editors";

/// Tidy .stride files, keeping their comments
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Files, folders to search, or - for standard input
    #[arg(value_name = "FILE", default_value = ".")]
    files: Vec<PathBuf>,

    /// Change nothing: list the files that would change, and exit with 1 if there are any
    #[arg(long)]
    check: bool,

    #[command(flatten)]
    pub(super) limits: LimitFlags,
}

pub(crate) fn run(args: &Args, app: &App) -> Result<Outcome> {
    let (mut outcome, mut changed) = (Outcome::Done, Vec::new());
    for source in sources::find(&args.files, &|ending| ending == "stride", None)? {
        let tidied = tidy(&source.path, args.check, app).map(|untidy| {
            changed.extend(untidy.then(|| source.path.to_string_lossy().into_owned()));
            if untidy && args.check { Outcome::Failed } else { Outcome::Done }
        });
        outcome = outcome.max(app.console.settle(tidied));
    }
    app.console.field("changed", &changed);
    Ok(outcome)
}

/// Tidies or checks one file, and says whether it was untidy.
fn tidy(path: &Path, check: bool, app: &App) -> Result<bool> {
    let (piped, console) = (path == Path::new("-"), app.console);
    let bytes = if piped { standard_input(app)? } else { app.job().read(path)? };
    let text = stride_lang::format(path, &bytes, &app.host.limits)?;
    let (typed, guess) = text::decode_with_guess(&bytes);
    // Git on Windows checks tidy files out with CRLF.
    let untidy = text != typed.replace("\r\n", "\n");
    if let Some(encoding) = guess.filter(|_| !check && (untidy || piped)) {
        let refusal = Diagnostic::error(format!("the text is not sound UTF-8, and {encoding} is only a guess"));
        return Err(refusal.in_file(path).hint("nothing was changed: save it as UTF-8, and tidy it then").into());
    }
    match (check, piped, untidy) {
        (true, _, true) => console.print(&format!("{}\n", path.display())),
        (false, true, _) => {
            console.field("text", &text);
            console.print(&text);
        }
        (false, false, true) => {
            app.save(path, text)?;
            console.status(&format!("tidied {}", path.display()));
        }
        _ => {}
    }
    Ok(untidy)
}

fn standard_input(app: &App) -> Result<Vec<u8>> {
    let (limits, mut bytes) = (&app.host.limits, Vec::new());
    let read = std::io::stdin().take(limits.get(Limit::FileSize).saturating_add(1)).read_to_end(&mut bytes);
    read.map_err(|error| Diagnostic::error(format!("cannot read standard input: {error}")))?;
    limits.check(Limit::FileSize, bytes.len() as u64)?;
    Ok(bytes)
}
