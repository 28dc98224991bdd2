//! The protocol: a plugin as a [`Format`].

use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};
use stride_scene::Scene;

use super::PREFIX;
use super::process::Process;
use crate::{Context, Diagnostic, Error, Format, FormatInfo, Limit, Limits, ReadContext, Result, WriteContext};

const PROTOCOL: u64 = 1;
/// Describing is no work, and a stuck plugin must not hold up `stride formats` for minutes.
const SECONDS_TO_DESCRIBE: u64 = 10;
const LONGEST_LINE: u64 = 1 << 20;
const MOST_MESSAGES: usize = 10_000;

/// A plugin that has described itself.
pub(super) struct External {
    program: PathBuf,
    info: FormatInfo,
    signatures: Vec<String>,
}

#[derive(Deserialize)]
struct Description {
    #[serde(default)]
    signatures: Vec<String>,
    #[serde(flatten)]
    info: FormatInfo,
}

/// A line from a plugin. Those with a `size` are followed by so many bytes.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
enum Reply {
    Need { name: String },
    SideFile { name: String, size: u64 },
    Warning { code: String, message: String },
    Error { message: String },
    Result { size: u64 },
}

/// The side files that a conversation may ask for, or may give.
#[derive(Clone, Copy)]
enum SideFiles<'a> {
    Reading(&'a ReadContext<'a>),
    Writing(&'a WriteContext<'a>),
}

impl External {
    /// Asks a program what it is. The error names the program.
    pub(super) fn describe(name: &str, program: &Path, limits: &Limits) -> Result<Self, String> {
        let describe = || {
            let seconds = limits.get(Limit::PluginSeconds).min(SECONDS_TO_DESCRIBE);
            let mut process = Process::start(program, "describe", seconds)?;
            process.close_input();
            let mut text = Vec::new();
            (&mut process).take(LONGEST_LINE).read_to_end(&mut text).map_err(|error| error.to_string())?;
            if text.len() as u64 == LONGEST_LINE {
                return Err("describes itself without end".to_owned());
            }
            process.finish()?;
            let garbled = |error| format!("does not describe itself as the protocol asks: {error}");
            let value: Value = serde_json::from_slice(&text).map_err(garbled)?;
            if value["protocol"] != PROTOCOL {
                return Err(format!("speaks protocol {}, and this stride speaks {PROTOCOL}", value["protocol"]));
            }
            Description::deserialize(value).map_err(garbled)
        };
        let Description { mut info, mut signatures } = describe().map_err(|cause| blame(name, &cause))?;
        info.name = name.into();
        info.extensions.iter_mut().for_each(|ending| *ending = ending.trim_start_matches('.').to_lowercase());
        signatures.retain(|signature| !signature.is_empty());
        Ok(Self { program: program.into(), info, signatures })
    }

    /// Hands the plugin some bytes, serves it, and returns the bytes of its result.
    fn converse(&self, input: Vec<u8>, side: SideFiles) -> Result<Vec<u8>> {
        let (verb, context): (_, &Context) = match side {
            SideFiles::Reading(context) => ("read", context),
            SideFiles::Writing(context) => ("write", context),
        };
        let seconds = context.limits().get(Limit::PluginSeconds);
        let mut process = Process::start(&self.program, verb, seconds).map_err(|cause| self.fault(&cause))?;
        let options =
            self.info.options.iter().filter_map(|it| Some((it.name.clone(), context.option(&it.name)?.into())));
        let name = context.path().file_name().unwrap_or_default().to_string_lossy();
        let options = Value::Object(options.collect());
        process.send(&json!({ "protocol": PROTOCOL, "name": name, "options": options, "size": input.len() }), input);

        let mut received: u64 = 0;
        let mut payload = |process: &mut Process, size: u64| {
            received = received.saturating_add(size);
            let too_much = |error: Error| self.fault(&format!("sent too much: {}", error.0[0].message));
            context.limits().check(Limit::FileSize, received).map_err(too_much)?;
            self.payload(process, size)
        };
        for _ in 0..MOST_MESSAGES {
            match (self.message(&mut process)?, side) {
                (Reply::Need { name }, SideFiles::Reading(context)) => match context.side_file(&name) {
                    Ok(bytes) => process.send(&json!({ "size": bytes.len() }), bytes),
                    Err(error) => process.send(&json!({ "error": error.0[0].message }), Vec::new()),
                },
                (Reply::SideFile { name, size }, SideFiles::Writing(context)) => {
                    context.side_file(&name, payload(&mut process, size)?)?;
                }
                (Reply::Need { .. }, _) => return Err(self.fault("asked for a file while writing")),
                (Reply::SideFile { .. }, _) => return Err(self.fault("sent a side file while reading")),
                (Reply::Warning { code, message }, _) => context.warn(Diagnostic::warning(code, message)),
                (Reply::Error { message }, _) => return Err(Diagnostic::error(message).into()),
                (Reply::Result { size }, _) => {
                    let result = payload(&mut process, size)?;
                    return process.finish().map(|()| result).map_err(|cause| self.fault(&cause));
                }
            }
        }
        Err(self.fault(&format!("sent {MOST_MESSAGES} messages and no result")))
    }

    fn message(&self, process: &mut Process) -> Result<Reply> {
        let mut line = Vec::new();
        let read = process.take(LONGEST_LINE).read_until(b'\n', &mut line);
        if read.map_err(|error| self.fault(&error.to_string()))? == 0 {
            return Err(self.ended_early(process));
        }
        serde_json::from_slice(&line).map_err(|error| {
            let start = String::from_utf8_lossy(&line[..line.len().min(40)]);
            self.fault(&format!("sent {:?}, which is not a message: {error}", start.trim_end()))
        })
    }

    fn payload(&self, process: &mut Process, size: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        process.take(size).read_to_end(&mut bytes).map_err(|error| self.fault(&error.to_string()))?;
        if bytes.len() as u64 == size { Ok(bytes) } else { Err(self.ended_early(process)) }
    }

    fn ended_early(&self, process: &mut Process) -> Error {
        self.fault(&process.finish().err().unwrap_or_else(|| "ended before it gave its whole result".into()))
    }

    fn fault(&self, cause: &str) -> Error {
        Diagnostic::error(blame(&self.info.name, cause)).into()
    }
}

fn blame(name: &str, cause: &str) -> String {
    format!("the plugin {PREFIX}{name} {cause}")
}

impl Format for External {
    fn info(&self) -> &FormatInfo {
        &self.info
    }

    fn recognises(&self, bytes: &[u8]) -> bool {
        self.signatures.iter().any(|signature| bytes.starts_with(signature.as_bytes()))
    }

    fn read(&self, bytes: &[u8], context: &ReadContext) -> Result<Scene> {
        let glb = self.converse(bytes.to_vec(), SideFiles::Reading(context))?;
        context.read_exchanged(&glb).map_err(|error| self.fault(&format!("gave a bad GLB: {}", error.0[0].message)))
    }

    fn write(&self, scene: &Scene, context: &WriteContext) -> Result<Vec<u8>> {
        self.converse(context.write_exchanged(scene)?, SideFiles::Writing(context))
    }
}
