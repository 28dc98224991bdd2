//! A running plugin, which cannot block the host beyond a deadline and is stopped when dropped.
//!
//! Each pipe has a thread. None is joined, as a child of the plugin may keep a pipe open for ever.

use std::io::{self, BufRead, Cursor, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

/// In mebibytes: far more than any log. The pipe is then closed, which stops most programs.
const MOST_ERROR_OUTPUT: u64 = 16;

/// Errors are the words that follow "the plugin NAME". Reading gives its standard output.
pub(super) struct Process {
    child: Child,
    started: Instant,
    seconds: u64,
    input: Option<SyncSender<Vec<u8>>>,
    output: Receiver<Vec<u8>>,
    unread: Cursor<Vec<u8>>,
    /// The end of its standard error, once that is closed.
    last_words: Receiver<String>,
    /// Whether its standard error was closed for being too long.
    flooded: Arc<AtomicBool>,
}

impl Process {
    pub(super) fn start(program: &Path, verb: &str, seconds: u64) -> Result<Self, String> {
        let failed = |error: io::Error| format!("cannot be started: {error}");
        let mut command = Command::new(program);
        command.arg(verb).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(failed)?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        // The queues are short, so neither side can fill memory with what the other does not read.
        let ((input, to_send), (heard, output)) = (mpsc::sync_channel::<Vec<u8>>(4), mpsc::sync_channel(16));
        let (said, last_words) = mpsc::channel();
        let (started, input, unread) = (Instant::now(), Some(input), Cursor::default());
        let process = Self { child, started, seconds, input, output, unread, last_words, flooded: Arc::default() };
        let flooded = Arc::clone(&process.flooded);
        let (Some(mut stdin), Some(mut stdout), Some(stderr)) = pipes else { return Err("has no pipes".into()) };

        spawn(move || drop(to_send.iter().try_for_each(|bytes| stdin.write_all(&bytes)))).map_err(failed)?;
        spawn(move || drop(said.send(tail(stderr, &flooded)))).map_err(failed)?;
        let listen = move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(length @ 1..) = stdout.read(&mut buffer)
                && heard.send(buffer[..length].to_vec()).is_ok()
            {}
        };
        spawn(listen).map_err(failed)?;
        Ok(process)
    }

    /// Sends a line of JSON and then some bytes. A plugin that has stopped reading gets nothing more.
    pub(super) fn send(&mut self, header: &Value, bytes: Vec<u8>) {
        for part in [format!("{header}\n").into_bytes(), bytes] {
            self.input.take_if(|input| input.try_send(part).is_err());
        }
    }

    pub(super) fn close_input(&mut self) {
        self.input = None;
    }

    /// Waits for it to exit well, with nothing more said.
    pub(super) fn finish(&mut self) -> Result<(), String> {
        self.close_input();
        let status = loop {
            let exited = self.child.try_wait().map_err(|error| format!("cannot be waited for: {error}"))?;
            if self.unread.position() < self.unread.get_ref().len() as u64 || self.output.try_recv().is_ok() {
                return Err("kept writing after its result".into());
            }
            match exited {
                Some(status) => break status,
                None if self.time_left().is_zero() => return Err(self.too_slow()),
                None => thread::sleep(Duration::from_millis(1)),
            }
        };
        if status.success() {
            return Ok(());
        }
        let words = self.last_words.recv_timeout(Duration::from_secs(1)).ok().filter(|words| !words.is_empty());
        let cause = self.flood().unwrap_or_else(|| format!("failed ({status})"));
        Err(words.map_or(cause.clone(), |words| format!("{cause}: {words}")))
    }

    /// Whatever a plugin does once its standard error is closed, the flood was the cause.
    fn flood(&self) -> Option<String> {
        let flooded = self.flooded.load(Ordering::SeqCst);
        flooded.then(|| format!("flooded its standard error with more than {MOST_ERROR_OUTPUT} MiB, and was stopped"))
    }

    fn time_left(&self) -> Duration {
        Duration::from_secs(self.seconds).saturating_sub(self.started.elapsed())
    }

    fn too_slow(&self) -> String {
        let late =
            || format!("did not finish within {} s, and was stopped (see `--limit plugin-seconds`)", self.seconds);
        self.flood().unwrap_or_else(late)
    }
}

impl BufRead for Process {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.unread.fill_buf()?.is_empty() {
            let time_left = self.time_left();
            match self.output.recv_timeout(time_left) {
                Ok(bytes) if !time_left.is_zero() => self.unread = Cursor::new(bytes),
                Err(RecvTimeoutError::Disconnected) => {}
                _ => return Err(io::Error::other(self.too_slow())),
            }
        }
        self.unread.fill_buf()
    }

    fn consume(&mut self, length: usize) {
        self.unread.consume(length);
    }
}

impl Read for Process {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.unread.read(buffer)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Either fails only if it has ended already.
        drop(self.child.kill().and_then(|()| self.child.wait()));
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().spawn(work).map(drop)
}

/// The last lines of a pipe.
fn tail(mut stderr: ChildStderr, flooded: &AtomicBool) -> String {
    let (mut bytes, most) = (Vec::new(), MOST_ERROR_OUTPUT << 20);
    drop((&mut stderr).take(most + 1).read_to_end(&mut bytes));
    flooded.store(bytes.len() as u64 > most, Ordering::SeqCst);
    let text = String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(600)..]);
    let lines: Vec<&str> = text.trim().lines().collect();
    lines[lines.len().saturating_sub(5)..].join("\n")
}
