//! Animation as code: bake `.stride` files, and convert, edit and check glTF, FBX, USD and BVH.
//!
//! A [`Session`] holds settings. It loads a file of any format, or bakes `.stride` text, to a [`Scene`], and writes
//! a scene in the format of a file's ending. Loading a `.stride` file solves its motion.
//!
//! ```
//! use stride_kit::Session;
//!
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! let text = "
//!     let pace = 1m/s
//!     path road { through: [(0, 0), (0, 6)]m }
//!     rig hoop { bone rim { at: (0, 0.5, 0)m, shape: torus(0.45m, 0.05m) } }
//!     actor hoop { rig: hoop, follow: road, speed: pace, wheel rim { radius: 0.5m } }
//! ";
//! let mut session = Session::new();
//! session.set_variable("pace", "2m/s");
//! let scene = session.bake(text, "hoop.stride")?;
//! for warning in session.write(&scene, "hoop.fbx")? {
//!     eprintln!("{warning}");
//! }
//!
//! let again = session.load("hoop.fbx")?;
//! assert!(again.node_names().any(|name| name == "rim"));
//! assert!((again.clips()[0].duration - 3.0).abs() < 1e-6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Call |
//! |---|---|
//! | read a file, bytes or text | [`Session::load`], [`Session::load_bytes`], [`Session::bake`] |
//! | write a file or bytes | [`Session::write`], [`Session::write_bytes`] |
//! | cut, loop, mirror, resize or key again | [`Session::edit`] |
//! | put clips on another character, or clean a capture | [`Session::retarget`], [`Session::clean`] |
//! | describe, measure or compare | [`Scene::inspect`], [`Scene::check`], [`Scene::diff`] |
//! | find where nodes are | [`Scene::pose`], [`Scene::rest_pose`] |
//!
//! In their examples, `scene` is a `cart` whose `body` is 0.5 m up. Its clip `slow` goes 2 m in 2 s, and `fast` 3 m in 1 s.
//!
//! Nothing here prints. Work runs on all cores, and gives the same bytes on any number of them. As with the
//! `stride` command, a file that no built-in format fits is offered to the `stride-format-*` programs on `PATH`.
//!
//! This is the only one of the `stride-*` crates that keeps its interface from release to release.

mod edits;
mod message;
mod pose;
mod reports;
mod scene;
mod session;
mod takes;

pub use edits::Edits;
pub use message::{Error, Message};
pub use pose::{NodePose, Pose};
pub use reports::{Check, Diff, Fault, Inspection};
pub use scene::{ClipInfo, Scene};
pub use session::{Encoded, Session};
pub use takes::{Cleaning, Retargeting, Reworked};
