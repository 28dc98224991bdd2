//! Changes to a scene between reading and writing, one to a file. Each leaves a valid scene valid.

mod animation_only;
mod clips;
mod influences;
mod motion;
mod order;
mod parts;
mod reach;
mod reduce;
mod resample;
mod root_bone;

pub use animation_only::animation_only;
pub use clips::{find_clips, pick_clips, rename_clips};
pub use influences::limit_influences;
pub(crate) use motion::{check_size, treat};
pub use order::{Edits, RootMotion};
pub use parts::Moment;
pub use reduce::reduce_keys;
pub use resample::resample;

#[cfg(test)]
mod fixture;
