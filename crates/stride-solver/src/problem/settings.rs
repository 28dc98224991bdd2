//! What a caller allows a solve, and what it wants to hear from it.

use crate::{Origin, Problem, ProblemKind};

/// Bounds on a solve, and a place to report progress.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    /// The most frames in one clip.
    pub frames: u64,
    /// The most nodes in the scene.
    pub nodes: u64,
    /// The most bytes of poses, keys and meshes.
    pub bytes: u64,
    /// Whether the machine has the memory for this many bytes now.
    pub has_room: &'a (dyn Fn(u64) -> bool + Sync),
    /// Told, from any thread, how many actors are done and how many there are in all shots.
    pub progress: &'a (dyn Fn(u64, u64) + Sync),
}

/// One thing that [`Settings`] bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// [`Settings::frames`].
    Frames,
    /// [`Settings::nodes`].
    Nodes,
    /// [`Settings::bytes`].
    Bytes,
}

impl Default for Settings<'_> {
    fn default() -> Self {
        Self { frames: 1_000_000, nodes: 1_000_000, bytes: 4 << 30, has_room: &|_| true, progress: &|_, _| () }
    }
}

impl Settings<'_> {
    /// Refuses an amount over the limit. It is a float so that sums and products of input cannot overflow.
    pub(crate) fn check(&self, limit: Bound, amount: f64, origin: Origin) -> Result<(), Problem> {
        if amount <= self.most(limit).0 as f64 {
            let fits = limit != Bound::Bytes || (self.has_room)(amount as u64);
            let refusal = || Problem::error(origin, format!("there is not enough memory for {amount:.0} bytes"));
            return fits.then_some(()).ok_or_else(refusal);
        }
        Err(self.refusal(limit, amount, origin))
    }

    /// The error for an amount that is over the limit.
    pub(crate) fn refusal(&self, limit: Bound, amount: f64, origin: Origin) -> Problem {
        let (most, counted) = self.most(limit);
        let amount = if amount.is_nan() { u64::MAX } else { amount.ceil() as u64 };
        let message = format!("{amount} {counted} is over the limit of {most}");
        Problem { kind: ProblemKind::OverLimit { limit, amount }, ..Problem::error(origin, message) }
    }

    fn most(&self, limit: Bound) -> (u64, &'static str) {
        match limit {
            Bound::Frames => (self.frames, "frames"),
            Bound::Nodes => (self.nodes, "nodes"),
            Bound::Bytes => (self.bytes, "bytes"),
        }
    }
}
