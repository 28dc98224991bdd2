//! The `stride` command: the only part of the project that prints.
//!
//! It is a library only so that the end-to-end tests can build it as a program of their own. It offers nothing to
//! other crates and may change in any release: depend on `stride-kit`.

mod app;
mod commands;
mod console;
mod conversion;
mod memory;
mod quantity;
mod settings;
mod watch;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::console::Console;

const EXAMPLES: &str = "\
Examples:
  stride new spider && stride bake spider.stride
  stride preview spider.stride -o spider.gif
  stride convert hero.fbx -o hero.glb --verify
  stride diff old.glb new.glb

Exit codes: 0 done, 1 a difference or a failed check, 2 an error.";

/// Animation as code: bake .stride files, retarget, convert between glTF, FBX, USD and BVH, and review motion
#[derive(Parser)]
#[command(name = "stride", bin_name = "stride", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print no progress, status lines or warnings
    #[arg(short, long, global = true, help_heading = "Output")]
    quiet: bool,

    /// Print the report as one JSON object
    #[arg(long, global = true, help_heading = "Output")]
    json: bool,

    /// The most threads to use; the output is the same with any number [default: one for each core]
    #[arg(short = 'j', long, global = true, value_name = "N", help_heading = "Output")]
    threads: Option<NonZeroUsize>,
}

/// Runs the command line of this process.
#[doc(hidden)]
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    if cli.json {
        memory::report_as_json();
    }
    if let Some(threads) = cli.threads {
        // Thousands of idle threads would spin against each other for minutes.
        let most = 4 * std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        // This fails only if no thread can start, and then rayon works on the calling one.
        let _ = rayon::ThreadPoolBuilder::new().num_threads(threads.get().min(most)).build_global();
    }
    let console = Console::new(cli.quiet, cli.json);
    ExitCode::from(console.finish(cli.command.run(&console)) as u8)
}
