//! Timing the language server on a long file, as an editor would.

use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

/// The name of the input.
pub(super) const LONG_FILE: &str = "lines_5000.stride";
/// Any address will do, as the text names no file.
const URI: &str = "untitled:long";

/// Some 5,000 lines: the crowd's rig, and 500 actors and paths that are each written out.
pub(super) fn long_file() -> String {
    let actor = |index: usize| {
        format!(
            "path way{index} {{\n  through: [({index}, 0), ({index}.5, 6), ({index}, 12)]m\n}}\n\n\
             actor extra{index} {{\n  rig: walker\n  follow: way{index}\n  step {{}}\n}}\n\n"
        )
    };
    let actors: String = (0..500).map(actor).collect();
    format!("let count = 0\nlet length = 10s\n{}{actors}", include_str!("crowd.stride"))
}

/// Prints what each kind of answer takes, beside the `bake` seconds of the same file.
pub(super) fn run(stride: &Path, bake: f64, runs: usize) -> Result<()> {
    let (mut server, text) = (Server::start(stride)?, long_file());
    // An error keeps it from being baked in the background meanwhile.
    let opened = json!({ "uri": URI, "languageId": "stride", "version": 0, "text": "?" });
    server.tell("textDocument/didOpen", json!({ "textDocument": opened }))?;
    server.receive()?;
    println!("\n| In {LONG_FILE} | Time | Of its bake |\n|---|---|---|");
    let row = |name: &str, work: &mut dyn FnMut() -> Result<()>| -> Result<()> {
        let time = |_| {
            let began = Instant::now();
            work().map(|()| began.elapsed().as_secs_f64())
        };
        let mut seconds: Vec<f64> = (0..runs).map(time).collect::<Result<_>>()?;
        seconds.sort_by(f64::total_cmp);
        println!("| {name} | {:.0} ms | {:.1}% |", seconds[runs / 2] * 1e3, 100.0 * seconds[runs / 2] / bake);
        Ok(())
    };
    let mut version = 0;
    row("errors after a key", &mut || {
        version += 1;
        let changed = json!({ "uri": URI, "version": version });
        server
            .tell("textDocument/didChange", json!({ "textDocument": changed, "contentChanges": [{ "text": text }] }))?;
        server.receive().map(drop)
    })?;
    let line = text.lines().position(|line| line.ends_with("follow: way499"));
    let position = json!({ "line": line, "character": "  follow: w".len() });
    let at = json!({ "textDocument": { "uri": URI }, "position": position, "newName": "last" });
    for method in ["completion", "hover", "definition", "rename"] {
        row(method, &mut || server.ask(&format!("textDocument/{method}"), at.clone()))?;
    }
    Ok(server.process.kill().and_then(|()| server.process.wait()).map(drop)?)
}

struct Server {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Server {
    fn start(stride: &Path) -> Result<Self> {
        let mut process = Command::new(stride).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(process.stdout.take().context("no pipe")?);
        let mut server = Self { process, output };
        server.ask("initialize", json!({ "capabilities": {} }))?;
        server.tell("initialized", json!({}))?;
        Ok(server)
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<()> {
        self.send(&Request::new(0.into(), method.into(), params).into())?;
        let is_answered = matches!(self.receive()?, Message::Response(it) if it.response_result.as_ref().is_ok_and(|it| !it.is_null()));
        ensure!(is_answered, "{method} has no answer");
        Ok(())
    }

    fn tell(&mut self, method: &str, params: Value) -> Result<()> {
        self.send(&Notification::new(method.into(), params).into())
    }

    fn send(&mut self, message: &Message) -> Result<()> {
        Ok(message.write(self.process.stdin.as_mut().context("no pipe")?)?)
    }

    fn receive(&mut self) -> Result<Message> {
        Message::read(&mut self.output)?.context("the server has ended")
    }
}
