//! Changes to a scene.

use std::num::NonZeroUsize;
use std::ops::Range;

use stride_engine::edit::{Moment, RootMotion};
use stride_host::Diagnostic;

/// The edits of `stride convert`, for [`Session::edit`](crate::Session::edit). Each method is the flag of its name, and
/// they are made in the command's order, whatever the order of the calls.
///
/// A clip is named as `--clip` takes it: by its name, by a pattern with `*`, or by its number from 1.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Edits(stride_engine::edit::Edits);

impl Edits {
    /// None at all.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps only this clip, and any others that are so named, in that order.
    pub fn clip(mut self, name: &str) -> Self {
        self.0.clips.push(name.into());
        self
    }

    /// Renames a clip. `{file}` in the new name stands for that of the scene's file, without its ending.
    pub fn rename_clip(mut self, old: &str, new: &str) -> Self {
        self.0.renames.push((old.into(), new.into()));
        self
    }

    /// Keeps that part of every clip, in seconds, from time 0. Its end may be infinite.
    pub fn range(mut self, seconds: Range<f64>) -> Self {
        self.0.range = Some(moments(seconds));
        self
    }

    /// Makes a clip of this name from that part of the only one, in seconds. Each call makes another.
    pub fn split(mut self, name: &str, seconds: Range<f64>) -> Self {
        self.0.splits.push((name.into(), moments(seconds)));
        self
    }

    /// Drops the time at either end in which nothing moves.
    pub fn trim(mut self) -> Self {
        self.0.trim = true;
        self
    }

    /// Swaps left and right.
    pub fn mirror(mut self) -> Self {
        self.0.mirror = true;
        self
    }

    /// Closes the seam, as `--loop` does.
    pub fn close_loop(mut self) -> Self {
        self.0.close_loop = true;
        self
    }

    /// Cuts out the best single cycle, and closes it.
    pub fn find_loop(mut self) -> Self {
        self.0.find_loop = true;
        self
    }

    /// Takes the travel and the turning out. It overrules an earlier [`Self::root_motion`].
    pub fn in_place(mut self) -> Self {
        self.0.root_motion = RootMotion::InPlace;
        self
    }

    /// Puts the travel on a bone or, with none, on the skeleton's root. It overrules an earlier [`Self::in_place`].
    pub fn root_motion(mut self, bone: Option<&str>) -> Self {
        self.0.root_motion = RootMotion::OnRoot(bone.map(String::from));
        self
    }

    /// Multiplies every length by a factor above 0, and leaves no scale on any node.
    pub fn scale(mut self, factor: f64) -> Self {
        self.0.scale = Some(factor);
        self
    }

    /// Leaves out meshes, materials and textures.
    pub fn animation_only(mut self) -> Self {
        self.0.animation_only = true;
        self
    }

    /// Keys every clip again at this many frames a second: at least 1.
    pub fn fps(mut self, rate: f64) -> Self {
        self.0.fps = Some(rate);
        self
    }

    /// Keeps only this many joints for each vertex.
    pub fn max_influences(mut self, most: NonZeroUsize) -> Self {
        self.0.max_influences = Some(most);
        self
    }

    /// Drops keys, moving no joint or vertex by more than this many metres.
    pub fn reduce(mut self, error: f64) -> Self {
        self.0.reduce = Some(error);
        self
    }

    /// Refuses the numbers that the command's flags do.
    pub(crate) fn checked(&self) -> stride_host::Result<&stride_engine::edit::Edits> {
        let edits = &self.0;
        let check = |name: &str, value: Option<f64>, bound: &str, is_sound: fn(f64) -> bool| match value {
            Some(value) if !(value.is_finite() && is_sound(value)) => Err(stride_host::Error::from(Diagnostic::error(
                format!("`{name}` must be a number {bound}, and is {value}"),
            ))),
            _ => Ok(()),
        };
        check("scale", edits.scale, "above 0", |factor| factor > 0.0)?;
        check("fps", edits.fps, "of at least 1", |rate| rate >= 1.0)?;
        check("reduce", edits.reduce, "of at least 0", |error| error >= 0.0)?;
        Ok(edits)
    }
}

fn moments(seconds: Range<f64>) -> Range<Moment> {
    Moment { seconds: seconds.start, frames: 0.0 }..Moment { seconds: seconds.end, frames: 0.0 }
}
