//! Text in; a description, messages or text out.

mod diagnostics;
mod files;
mod formatting;
mod generated;
mod limits;
mod meaning;
mod random_files;
mod values;

use std::path::Path;
use std::sync::{Arc, Mutex};

use stride_host::{Format, FormatInfo, Host, Limits, Memory, Options, ReadContext, Result};
use stride_scene::Scene;
use stride_solver::spec::{Actor, Spec};

use crate::StrideFormat;
use crate::report::TextReport;

const MAIN: &str = "main.stride";
/// A rig for tests that are about something else.
const RIG: &str = "rig r { bone b { shape: sphere(1m) } }\n";

/// Files in memory, and what the user sets.
#[derive(Default)]
struct Project {
    files: Arc<Memory>,
    limits: Limits,
    options: Options,
}

impl Project {
    fn with(self, path: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.files.insert(path, bytes);
        self
    }

    fn set(mut self, name: &str, value: &str) -> Self {
        self.options.variables.push((name.into(), value.into()));
        self
    }

    fn read(&self, format: Arc<dyn Format>, bytes: &[u8]) -> Result<Scene> {
        self.files.insert(MAIN, bytes);
        let host = Host { limits: self.limits.clone(), ..Host::new(self.files.clone(), vec![format]) };
        host.job(&self.options).load(Path::new(MAIN))
    }

    /// What the solver would be given.
    fn describe(&self, bytes: impl AsRef<[u8]>) -> Result<Spec> {
        let describer = Arc::new(Describer::default());
        self.read(describer.clone(), bytes.as_ref())?;
        Ok(describer.spec.lock().unwrap().clone())
    }

    #[track_caller]
    fn spec(&self, text: &str) -> Spec {
        self.describe(text).unwrap_or_else(|error| panic!("{error}"))
    }

    /// The messages of a bake that must fail.
    #[track_caller]
    fn errors(&self, text: &str) -> String {
        match self.read(Arc::new(StrideFormat::default()), text.as_bytes()) {
            Ok(_) => panic!("no error in:\n{text}"),
            Err(error) => error.to_string(),
        }
    }
}

/// The format, stopping short of the solver.
#[derive(Default)]
struct Describer {
    format: StrideFormat,
    spec: Mutex<Spec>,
}

impl Format for Describer {
    fn info(&self) -> &FormatInfo {
        self.format.info()
    }

    fn recognises(&self, _: &[u8]) -> bool {
        false
    }

    fn read(&self, bytes: &[u8], context: &ReadContext) -> Result<Scene> {
        let report = TextReport::default();
        *self.spec.lock().unwrap() = crate::bake::describe(bytes, context, &report);
        if report.has_errors() { Err(report.take_errors()) } else { Ok(Scene::default()) }
    }
}

#[track_caller]
fn spec(text: &str) -> Spec {
    Project::default().spec(text)
}

/// The actor that has these items.
#[track_caller]
fn actor(items: &str) -> Actor {
    spec(&format!("{RIG}actor a {{\nrig: r\n{items}\n}}")).shots.remove(0).actors.remove(0)
}

/// All that a text means: its description, or the gist of its errors.
fn meaning(bytes: impl AsRef<[u8]>) -> String {
    match Project::default().describe(bytes) {
        Ok(spec) => format!("{spec:?}"),
        Err(error) => error.0.iter().map(|error| error.message.to_lowercase() + "\n").collect(),
    }
}

#[track_caller]
fn format(bytes: impl AsRef<[u8]>) -> String {
    crate::format(Path::new(MAIN), bytes.as_ref(), &Limits::default()).unwrap_or_else(|error| panic!("{error}"))
}
