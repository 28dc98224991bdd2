//! A loaded scene, and what can be asked of it.

use std::fmt;
use std::path::PathBuf;

use stride_engine::edit::find_clips;
use stride_engine::{check, diff};
use stride_host::Diagnostic;

use crate::{Check, Diff, Error, Inspection, Message, Pose};

/// All that one file holds: nodes, meshes, skins, materials and clips.
#[derive(Clone)]
pub struct Scene {
    pub(crate) inner: stride_scene::Scene,
    /// Of the file that it came from.
    pub(crate) path: PathBuf,
    pub(crate) warnings: Vec<Message>,
}

impl Scene {
    /// What was dropped, approximated or suspect in loading or changing it.
    pub fn warnings(&self) -> &[Message] {
        &self.warnings
    }

    /// The name of each node, parents before their children. Names may be empty, and need not be unique.
    pub fn node_names(&self) -> impl Iterator<Item = &str> {
        self.inner.nodes.iter().map(|node| node.name.as_str())
    }

    /// Its animations, in order.
    pub fn clips(&self) -> Vec<ClipInfo> {
        self.inner.clips.iter().map(|clip| ClipInfo { name: clip.name.clone(), duration: clip.duration }).collect()
    }

    /// Describes it, as `stride inspect` does.
    ///
    /// ```
    /// # let session = stride_kit::Session::new();
    /// # let scene = session.bake(include_str!("example.stride"), "cart.stride")?;
    /// let facts: serde_json::Value = serde_json::from_str(&scene.inspect().to_json()).unwrap();
    /// assert_eq!(facts["clips"][1]["actors"][0]["travel"], 3.0);
    /// # Ok::<(), stride_kit::Error>(())
    /// ```
    pub fn inspect(&self) -> Inspection {
        Inspection(stride_engine::Inspection::of(&self.inner))
    }

    /// Measures the motion of some clips or, with none named, of all, as `stride check` does. Each is named as `--clip`
    /// takes it: by its name, by a pattern with `*`, or by its number from 1.
    ///
    /// ```
    /// let text = "
    ///     rig hoop {
    ///       bone rim { at: (0, 0.5, 0)m, shape: torus(0.45m, 0.05m) }
    ///       clip roll { length: 1s, animate rim { turn: linear(0s -> (0, 0, 0)deg, 1s -> (360, 0, 0)deg) } }
    ///     }
    ///     actor hoop { rig: hoop, speed: 2m/s, cycle { clip: roll, stride: 2m } }
    /// ";
    /// let check = stride_kit::Session::new().bake(text, "hoop.stride")?.check(&[])?;
    /// let faults = check.faults();
    /// assert_eq!((&*faults[0].kind, &*faults[0].node), ("slip", "rim"));
    /// println!("{check}");
    /// # Ok::<(), stride_kit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a name finds no clip.
    pub fn check(&self, clips: &[&str]) -> Result<Check, Error> {
        let clips: Vec<String> = clips.iter().map(|&clip| clip.into()).collect();
        check::check(&self.inner, &clips).map(Check).map_err(|error| self.blame(error))
    }

    /// What changed from this scene to a new one, as `stride diff` finds. A distance of up to `tolerance`, in metres,
    /// is no difference; the command's is 0.001.
    ///
    /// ```
    /// # let session = stride_kit::Session::new();
    /// # let scene = session.bake(include_str!("example.stride"), "cart.stride")?;
    /// let fbx = session.write_bytes(&scene, "cart.fbx")?;
    /// assert!(scene.diff(&session.load_bytes(&fbx.bytes, "cart.fbx")?, 0.001).is_empty());
    ///
    /// let larger = session.edit(&scene, &stride_kit::Edits::new().scale(2.0))?;
    /// assert!(scene.diff(&larger, 0.001).distance() > 3.0);
    /// # Ok::<(), stride_kit::Error>(())
    /// ```
    pub fn diff(&self, new: &Self, tolerance: f64) -> Diff {
        Diff(diff::Diff::between(&self.inner, &new.inner, tolerance.max(0.0)))
    }

    /// Where every node is, some seconds into a clip that is named as for [`Self::check`]. Before its first keys and
    /// after its last, a clip holds still.
    ///
    /// ```
    /// # let session = stride_kit::Session::new();
    /// # let scene = session.bake(include_str!("example.stride"), "cart.stride")?;
    /// let pose = scene.pose("slow", 1.5)?;
    /// let body = pose.node("body").unwrap();
    /// assert_eq!((body.translation, body.position), ([0.0, 0.5, 0.0], [0.0, 0.5, 1.5]));
    /// assert!(scene.pose("*", 0.0).is_err());
    /// # Ok::<(), stride_kit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the name finds no clip, or several.
    pub fn pose(&self, clip: &str, time: f64) -> Result<Pose, Error> {
        let scene = &self.inner;
        let [index] = find_clips(&scene.clips, clip).map_err(|error| self.blame(error))?[..] else {
            let several = Diagnostic::error(format!("several clips fit '{clip}'"));
            return Err(self.blame(several.hint("give its whole name, or its number from 1").into()));
        };
        Ok(Pose::new(scene, &stride_scene::Pose::at(scene, &scene.clips[index], time)))
    }

    /// Where every node is when no clip plays.
    ///
    /// ```
    /// # let session = stride_kit::Session::new();
    /// # let scene = session.bake(include_str!("example.stride"), "cart.stride")?;
    /// assert_eq!(scene.rest_pose().node("body").unwrap().position, [0.0, 0.5, 0.0]);
    /// # Ok::<(), stride_kit::Error>(())
    /// ```
    pub fn rest_pose(&self) -> Pose {
        Pose::new(&self.inner, &stride_scene::Pose::rest(&self.inner))
    }

    pub(crate) fn blame(&self, error: stride_host::Error) -> Error {
        Error::new(error.in_file(&self.path))
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("nodes", &self.inner.nodes.len())
            .field("clips", &self.clips())
            .finish_non_exhaustive()
    }
}

/// The facts of one animation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipInfo {
    /// May be empty.
    pub name: String,
    /// In seconds.
    pub duration: f64,
}
