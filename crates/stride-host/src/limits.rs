//! Bounds on what an input may ask for.

use crate::{Diagnostic, Result};

/// One thing that is bounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Bytes in one input file.
    FileSize,
    /// Bytes that one file may decode or solve to.
    DecodedSize,
    /// Depth of brackets, blocks and files that use files.
    Nesting,
    /// Passes through `for` loops in one file.
    Loops,
    /// Nodes in one scene.
    Nodes,
    /// Frames in one clip.
    Frames,
    /// Seconds that an external plugin may run.
    PluginSeconds,
}

impl Limit {
    /// Every limit.
    pub const ALL: [Self; 7] =
        [Self::FileSize, Self::DecodedSize, Self::Nesting, Self::Loops, Self::Nodes, Self::Frames, Self::PluginSeconds];

    /// Its name, what it counts, and its default.
    fn row(self) -> (&'static str, &'static str, u64) {
        match self {
            Self::FileSize => ("file-size", "bytes in a file", 2 << 30),
            Self::DecodedSize => ("decoded-size", "bytes of decoded data", 4 << 30),
            Self::Nesting => ("nesting", "levels of nesting", 64),
            Self::Loops => ("loops", "passes through loops", 100_000),
            Self::Nodes => ("nodes", "nodes", 1_000_000),
            Self::Frames => ("frames", "frames in a clip", 1_000_000),
            Self::PluginSeconds => ("plugin-seconds", "seconds for a plugin", 120),
        }
    }

    /// What users call it in `--limit NAME=VALUE`.
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// What it counts, such as "bytes in a file".
    pub fn counted(self) -> &'static str {
        self.row().1
    }
}

/// The value of every limit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits([u64; Limit::ALL.len()]);

impl Default for Limits {
    fn default() -> Self {
        Self(Limit::ALL.map(|limit| limit.row().2))
    }
}

impl Limits {
    /// The most that is allowed.
    pub fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize]
    }

    /// Overrides a limit.
    pub fn set(&mut self, limit: Limit, most: u64) {
        self.0[limit as usize] = most;
    }

    /// Refuses an amount over the limit, and a decoded size that there is no memory for. Call it before
    /// allocating or looping.
    pub fn check(&self, limit: Limit, amount: u64) -> Result<()> {
        self.check_bound(limit, amount)?;
        if limit == Limit::DecodedSize && !fits_in_memory(amount) {
            return Err(
                Diagnostic::error(format!("there is not enough memory for {amount} {}", limit.counted())).into()
            );
        }
        Ok(())
    }

    /// Refuses only an amount over the limit: for bytes that pass through memory, and do not stay there.
    pub fn check_bound(&self, limit: Limit, amount: u64) -> Result<()> {
        if amount > self.get(limit) { Err(self.refusal(limit, amount).into()) } else { Ok(()) }
    }

    /// The message for an amount over the limit.
    pub fn refusal(&self, limit: Limit, amount: u64) -> Diagnostic {
        let (name, counted, _) = limit.row();
        Diagnostic::error(format!("{amount} {counted} is over the limit of {}", self.get(limit)))
            .hint(format!("if that is meant, raise it with `--limit {name}={amount}`"))
    }
}

/// A failed allocation ends the process, so room for the data and an output of its size is tried for first.
/// The pages are never touched, and cost nothing.
fn fits_in_memory(bytes: u64) -> bool {
    const TRIFLE: u64 = 16 << 20;
    let mut room = Vec::<u8>::new();
    let fits = bytes < TRIFLE
        || usize::try_from(bytes.saturating_mul(2))
            .is_ok_and(|it| crate::memory::attempt(|| room.try_reserve(it)).is_ok());
    std::hint::black_box(room);
    fits
}
