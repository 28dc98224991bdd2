//! The flags of every command that reads or writes animation.

use std::sync::Arc;

use stride_engine::Engine;
use stride_host::{Disk, Limit, Options, Result};

use crate::app::App;
use crate::console::Console;

#[derive(clap::Args)]
pub(crate) struct GlobalArgs {
    /// Override a `let` of a .stride file, such as speed=2m/s
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment, help_heading = "Settings")]
    set: Vec<(String, String)>,

    /// Set an option of a format, such as fbx.units=m; `stride formats` lists them
    #[arg(short = 'O', long, value_name = "FORMAT.NAME=VALUE", value_parser = assignment, help_heading = "Settings")]
    option: Vec<(String, String)>,

    #[command(flatten)]
    limits: LimitFlags,
}

impl GlobalArgs {
    /// An engine on the disk with these settings, which must be known to their formats.
    pub(crate) fn app<'a>(&self, console: &'a Console) -> Result<App<'a>> {
        let mut app = self.limits.app(console);
        app.engine.options = Options { formats: self.option.clone(), variables: self.set.clone() };
        app.host.check_options(&app.options)?;
        Ok(app)
    }
}

#[derive(clap::Args, Default)]
pub(crate) struct LimitFlags {
    /// Override a bound on input, such as frames=5000000; `stride formats` lists them
    #[arg(long, value_name = "NAME=NUMBER", value_parser = limit, help_heading = "Settings")]
    limit: Vec<(Limit, u64)>,
}

impl LimitFlags {
    /// An engine on the disk with these limits, and no other settings.
    pub(crate) fn app<'a>(&self, console: &'a Console) -> App<'a> {
        let mut engine = Engine::new(Arc::new(Disk));
        for &(limit, most) in &self.limit {
            engine.host.limits.set(limit, most);
        }
        App { engine, console }
    }
}

/// Reads `NAME=VALUE`.
pub(crate) fn assignment(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() => Ok((name.trim().into(), value.trim().into())),
        _ => Err("write a name, then `=`, then a value".into()),
    }
}

fn limit(text: &str) -> Result<(Limit, u64), String> {
    let (name, value) = assignment(text)?;
    let limit = stride_engine::limit_named(&name)?;
    Ok((limit, value.parse().map_err(|_| format!("'{value}' is not a whole number in plain digits"))?))
}
