//! `stride completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::Cli;
use crate::app::Outcome;
use crate::console::Console;

const EXAMPLES: &str = "\
Examples:
  stride completions bash > ~/.local/share/bash-completion/completions/stride
  stride completions zsh > ~/.zfunc/_stride
  stride completions fish > ~/.config/fish/completions/stride.fish";

/// Print a script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The shell to write it for
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(crate) fn run(args: &Args, console: &Console) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "stride", &mut script);
    let script = String::from_utf8_lossy(&script);
    console.field("script", &script);
    console.print(&script);
    Outcome::Done
}
