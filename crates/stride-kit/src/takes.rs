//! Putting clips on another character, and cleaning them.

use serde_json::json;
use stride_engine::clean::{self, Clean};
use stride_engine::retarget::{MapSource, Retarget};

use crate::message::messages;
use crate::{Error, Scene, Session};

impl Session {
    /// A character with the clips of some scenes on it, as `stride retarget` makes it. Its warnings are the
    /// character's, and then those of this work.
    ///
    /// ```
    /// use stride_kit::{Retargeting, Session};
    ///
    /// let session = Session::new();
    /// let arm = |name: &str, motion: &str| {
    ///     let bones = format!(
    ///         "bone {name}_base {{ at: (0, 0, 0)m }}
    ///         bone {name}_tip {{ parent: {name}_base, at: (0, 1, 0)m }}"
    ///     );
    ///     session.bake(&format!("rig r {{ {bones} }}\nactor {name} {{ rig: r, {motion} }}"), name)
    /// };
    /// let (wave, crane) = (arm("wave", "animate wave_base { turn: (0, 0, 90)deg }")?, arm("crane", "")?);
    ///
    /// let how = Retargeting::new().map("wave_base = crane_base");
    /// let waving = session.retarget(&[&wave], &crane, &how)?.scene;
    /// let [x, y, _] = waving.pose("wave", 0.0)?.node("crane_tip").unwrap().position;
    /// assert!((x + 1.0).abs() < 1e-4 && y.abs() < 1e-4);
    /// # Ok::<(), stride_kit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there is no clip, a skeleton cannot be matched with the character's, or the map names a bone that none has.
    pub fn retarget(&self, sources: &[&Scene], onto: &Scene, how: &Retargeting) -> Result<Reworked, Error> {
        let (retarget, job) = (Retarget { onto: onto.path.clone(), ..how.0.clone() }, self.engine.job());
        let sources = sources.iter().map(|source| Ok((&*source.path, source.inner.clone())));
        let (inner, report) = retarget.apply(onto.inner.clone(), sources, &job).map_err(|error| onto.blame(error))?;
        let warnings = [onto.warnings.clone(), messages(job.take_warnings())].concat();
        let scene = Scene { inner, path: onto.path.clone(), warnings };
        Ok(Reworked { scene, report: json!(report).to_string() })
    }

    /// A scene with spikes, jitter, a wandering floor, drift and foot slide taken out of its clips, as `stride clean`
    /// makes it.
    ///
    /// ```
    /// use stride_kit::{Cleaning, Session};
    ///
    /// let text = "
    ///     rig arm {
    ///       bone base { at: (0, 0, 0)m }
    ///       bone tip { parent: base, at: (0, 1, 0)m }
    ///     }
    ///     scene { duration: 2s }
    ///     actor arm {
    ///       rig: arm
    ///       animate base { turn: hold(0f -> (0, 0, 0)deg, 30f -> (0, 0, 60)deg, 31f -> (0, 0, 0)deg) }
    ///     }
    /// ";
    /// let session = Session::new();
    /// let spiky = session.bake(text, "spiky.stride")?;
    /// let cleaned = session.clean(&spiky, &Cleaning::new().no_plant())?.scene;
    /// assert!(spiky.pose("1", 1.0)?.node("tip").unwrap().position[1] < 0.6);
    /// assert!(cleaned.pose("1", 1.0)?.node("tip").unwrap().position[1] > 0.99);
    /// # Ok::<(), stride_kit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If it has no clip, or one is over a limit.
    pub fn clean(&self, scene: &Scene, how: &Cleaning) -> Result<Reworked, Error> {
        let (clean, mut cleaned) = (Clean { clips: Vec::new(), cleaning: how.0 }, scene.clone());
        let report = clean.apply(&mut cleaned.inner, &self.engine.host.limits).map_err(|error| scene.blame(error))?;
        Ok(Reworked { scene: cleaned, report: json!(report).to_string() })
    }
}

/// A scene whose clips were retargeted or cleaned.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reworked {
    /// The result.
    pub scene: Scene,
    /// What was done, as JSON: an object with the `clips` that the command gives for a file.
    pub report: String,
}

/// How [`Session::retarget`] works. Each method is the flag of its name.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Retargeting(Retarget);

impl Retargeting {
    /// As the command does with no flag.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps the character's own clips too.
    pub fn keep_clips(mut self) -> Self {
        self.0.keep_clips = true;
        self
    }

    /// Leaves feet and hands where the rotations alone put them.
    pub fn no_plant(mut self) -> Self {
        self.0.no_plant = true;
        self
    }

    /// Overrules the pairs of bones that are found, with the text of a map file: a `FROM = TO` on each line.
    pub fn map(mut self, pairs: &str) -> Self {
        self.0.map.push(MapSource::Line(pairs.into()));
        self
    }
}

/// How [`Session::clean`] works. Each method is the flag of its name.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Cleaning(clean::Cleaning);

impl Cleaning {
    /// As the command does with no flag.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves spikes and jitter.
    pub fn no_smooth(mut self) -> Self {
        self.0.smooth = false;
        self
    }

    /// Leaves the floor, the root and the feet.
    pub fn no_plant(mut self) -> Self {
        self.0.plant = false;
        self
    }
}
