//! Travel: where an actor's top node is at each frame.

mod course;
mod drive;
#[cfg(test)]
pub(crate) mod fixtures;
mod height;

pub(crate) use course::Course;
pub(crate) use height::settle;
