//! One file for each command, with its flags and help (`Args`) and its work (`run`).

mod bake;
mod check;
mod clean;
mod completions;
mod convert;
mod diff;
mod fmt;
mod formats;
mod inspect;
mod lsp;
mod new;
mod preview;
mod retarget;
mod review;
mod snapshot;

use stride_host::Result;

use crate::app::{App, Outcome};
use crate::console::Console;
use crate::settings::{GlobalArgs, LimitFlags};

// Doc comments here would replace the help that each command gives itself.
#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Bake(WithSettings<bake::Args>),
    Convert(WithSettings<convert::Args>),
    Retarget(WithSettings<retarget::Args>),
    Clean(WithSettings<clean::Args>),
    Inspect(WithSettings<inspect::Args>),
    Check(WithSettings<check::Args>),
    Preview(WithSettings<preview::Args>),
    Snapshot(WithSettings<snapshot::Args>),
    Diff(WithSettings<diff::Args>),
    Review(WithSettings<review::Args>),
    Fmt(fmt::Args),
    Lsp(lsp::Args),
    New(new::Args),
    Formats(formats::Args),
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(&self, console: &Console) -> Result<Outcome> {
        match self {
            Self::Bake(command) => command.run(bake::run, console),
            Self::Convert(command) => command.run(convert::run, console),
            Self::Retarget(command) => command.run(retarget::run, console),
            Self::Clean(command) => command.run(clean::run, console),
            Self::Inspect(command) => command.run(inspect::run, console),
            Self::Check(command) => command.run(check::run, console),
            Self::Preview(command) => command.run(preview::run, console),
            Self::Snapshot(command) => command.run(snapshot::run, console),
            Self::Diff(command) => command.run(diff::run, console),
            Self::Review(command) => command.run(review::run, console),
            Self::Fmt(args) => fmt::run(args, &args.limits.app(console)),
            Self::Lsp(args) => lsp::run(&args.limits.app(console)),
            Self::New(args) => new::run(args, &LimitFlags::default().app(console)),
            Self::Formats(args) => Ok(formats::run(args, &LimitFlags::default().app(console))),
            Self::Completions(args) => Ok(completions::run(args, console)),
        }
    }
}

#[derive(clap::Args)]
pub(crate) struct WithSettings<A: clap::Args> {
    #[command(flatten)]
    args: A,
    #[command(flatten)]
    settings: GlobalArgs,
}

impl<A: clap::Args> WithSettings<A> {
    fn run(&self, run: fn(&A, &App) -> Result<Outcome>, console: &Console) -> Result<Outcome> {
        run(&self.args, &self.settings.app(console)?)
    }
}
