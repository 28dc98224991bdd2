//! `stride lsp`.

use stride_host::Result;

use crate::app::{App, Outcome};
use crate::settings::LimitFlags;

/// Serve an editor: errors, completion, hover, renaming and formatting for .stride files
#[derive(clap::Args)]
#[command(
    after_help = "Editors start this themselves, and speak the Language Server Protocol on its standard input and output.\n\n\
                  Examples:\n  stride lsp"
)]
pub(crate) struct Args {
    /// Some editors add this to every server's command
    #[arg(long, hide = true)]
    stdio: bool,

    #[command(flatten)]
    pub(super) limits: LimitFlags,
}

pub(crate) fn run(app: &App) -> Result<Outcome> {
    // The protocol asks for the code 1 if the editor leaves with no warning.
    Ok(if stride_lsp::serve(app.host.limits.clone())? { Outcome::Done } else { Outcome::Failed })
}
