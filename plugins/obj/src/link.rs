//! The plugin's side of the protocol: lines of JSON, each followed by as many bytes as its `size` says.

use std::io::{BufRead, Read, StdinLock, StdoutLock, Write};

use anyhow::Result;
use serde_json::{Value, json};

/// The pipes to stride.
pub(crate) struct Link {
    input: StdinLock<'static>,
    output: StdoutLock<'static>,
}

/// What is to be converted.
pub(crate) struct Request {
    /// The name of the OBJ file, with no folder.
    pub(crate) name: String,
    /// The length of its unit, in metres.
    pub(crate) unit: f32,
    pub(crate) bytes: Vec<u8>,
}

impl Link {
    pub(crate) fn open() -> Self {
        Self { input: std::io::stdin().lock(), output: std::io::stdout().lock() }
    }

    pub(crate) fn request(&mut self) -> Result<Request> {
        let (header, bytes) = self.receive()?;
        let unit = match header["options"]["units"].as_str() {
            Some("cm") => 0.01,
            Some("mm") => 0.001,
            _ => 1.0,
        };
        Ok(Request { name: header["name"].as_str().unwrap_or_default().into(), unit, bytes })
    }

    /// A file beside the one being read, or the reason why stride does not give it.
    pub(crate) fn need(&mut self, name: &str) -> Result<Vec<u8>> {
        self.send(&json!({ "type": "need", "name": name }), &[])?;
        let (header, bytes) = self.receive()?;
        header["error"].as_str().map_or(Ok(bytes), |reason| anyhow::bail!("{reason}"))
    }

    pub(crate) fn side_file(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.send(&json!({ "type": "side-file", "name": name, "size": bytes.len() }), bytes)
    }

    pub(crate) fn warn(&mut self, code: &str, message: &str) -> Result<()> {
        self.send(&json!({ "type": "warning", "code": code, "message": message }), &[])
    }

    pub(crate) fn send(&mut self, header: &Value, bytes: &[u8]) -> Result<()> {
        writeln!(self.output, "{header}")?;
        self.output.write_all(bytes)?;
        Ok(self.output.flush()?)
    }

    fn receive(&mut self) -> Result<(Value, Vec<u8>)> {
        let (mut line, mut bytes) = (String::new(), Vec::new());
        self.input.read_line(&mut line)?;
        let header: Value = serde_json::from_str(&line)?;
        (&mut self.input).take(header["size"].as_u64().unwrap_or(0)).read_to_end(&mut bytes)?;
        Ok((header, bytes))
    }
}
