//! The review of a change to some files: what moved, what fails, and pictures of before and after.

mod markdown;

use std::collections::HashMap;
use std::mem::discriminant;

use serde::Serialize;
use stride_scene::Scene;

use crate::check::{Check, Fault};
use crate::diff::{Diff, Difference, Movement, TOLERANCE};
use crate::picture::{self, PictureKind, PictureOptions};

/// The most clips of one file that are drawn.
const MOST_CLIPS: usize = 3;
const FRAMES: usize = 6;
/// A fault that grows by more than this factor is a new one.
const WORSE: f64 = 1.1;

/// The review of every animation file that changed.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The revision that the files are compared with, as the user named it.
    pub base: String,
    /// The commit at which the reviewed history left the base, if the base has gone on since.
    pub fork: Option<String>,
    /// The revision that is reviewed, as the user named it; none for the work tree.
    pub head: Option<String>,
    /// What could not be compared, as plain text.
    pub warnings: Vec<String>,
    /// In order of path.
    pub files: Vec<FileReport>,
}

/// The review of one file.
#[derive(Clone, Debug, Serialize)]
pub struct FileReport {
    /// From the top of the repository, with `/` between folders.
    pub path: String,
    /// Why it is in the review.
    #[serde(flatten)]
    pub status: Status,
    /// Why it cannot be read now.
    pub error: Option<String>,
    /// Why it cannot be read as it was.
    pub base_error: Option<String>,
    /// None unless both versions can be read.
    pub diff: Option<Diff>,
    /// The faults that are new, or worse.
    pub faults: Vec<Fault>,
    /// The faults that it had before too.
    pub old_faults: Vec<Fault>,
    /// Of the clips that changed the most.
    pub pictures: Vec<Pictures>,
}

/// Why a file is in a review.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum Status {
    /// It is new.
    Added,
    /// It is gone.
    Deleted,
    /// Its bytes changed.
    Modified,
    /// It moved, and may have changed too.
    Renamed {
        /// Its old path.
        from: String,
    },
    /// It is the same, but files that it loads are not.
    ImportsChanged {
        /// Their paths.
        imports: Vec<String>,
    },
}

/// One clip, before and after, at the same times and scale.
#[derive(Clone, Debug, Serialize)]
pub struct Pictures {
    /// Its new name; none for the rest pose.
    pub clip: Option<String>,
    /// None for what is new.
    pub before: Option<Picture>,
    /// None for what is gone.
    pub after: Option<Picture>,
}

/// A PNG, which serialises as its file name.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Picture {
    /// Safe in a path and in a URL.
    pub name: String,
    /// The encoded file.
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

/// One version of a file: none if it does not exist, or else its scene or why it cannot be read.
pub type Version = Option<Result<Scene, String>>;

impl Report {
    /// Reviews one more file.
    pub fn add(&mut self, path: String, status: Status, before: Version, after: Version) {
        let split = |version: Version| match version.transpose() {
            Ok(scene) => (scene, None),
            Err(error) => (None, Some(error)),
        };
        let ((mut old, base_error), (new, error)) = (split(before), split(after));
        let diff = old.as_ref().zip(new.as_ref()).map(|(old, new)| Diff::between(old, new, TOLERANCE));
        if let Some((old, diff)) = old.as_mut().zip(diff.as_ref()) {
            follow_renames(old, diff);
        }
        let (old_faults, faults) = faults(old.as_ref(), new.as_ref(), diff.as_ref());
        let clips =
            if error.is_some() { Vec::new() } else { worth_drawing(new.as_ref().or(old.as_ref()), diff.as_ref()) };
        let pictures = clips.into_iter().filter_map(|clip| {
            let changed = diff.iter().flat_map(|diff| &diff.clips).find(|changed| Some(&changed.name) == clip.as_ref());
            Pictures::draw(old.as_ref(), new.as_ref(), clip, changed.and_then(|changed| changed.movement.as_ref()))
        });
        let mut pictures: Vec<Pictures> = pictures.take(self.room_for_pictures()).collect();
        let earlier: usize = self.files.iter().map(|file| file.pictures.len()).sum();
        pictures.iter_mut().zip(earlier + 1..).for_each(|(pictures, number)| pictures.name(number));
        self.files.push(FileReport { path, status, error, base_error, diff, faults, old_faults, pictures });
    }

    /// Every picture, to be stored beside the Markdown.
    pub fn pictures(&self) -> impl Iterator<Item = &Picture> {
        self.files.iter().flat_map(|file| &file.pictures).flat_map(|pair| pair.before.iter().chain(&pair.after))
    }

    /// How many more clips may be drawn: GitHub shows at most 25 images.
    fn room_for_pictures(&self) -> usize {
        (24_usize.saturating_sub(self.pictures().count()) / 2).min(MOST_CLIPS)
    }
}

/// Gives the old clips their new names, by which faults and pictures find them.
fn follow_renames(old: &mut Scene, diff: &Diff) {
    for change in diff.changes.iter().filter(|change| change.item == "clip") {
        if let Difference::Renamed { from } = &change.edit {
            old.clips.iter_mut().filter(|clip| clip.name == *from).for_each(|clip| clip.name.clone_from(&change.name));
        }
    }
}

/// The new scene's faults: those that the old one had too, and the rest.
fn faults(old: Option<&Scene>, new: Option<&Scene>, diff: Option<&Diff>) -> (Vec<Fault>, Vec<Fault>) {
    let of = |scene: Option<&Scene>| scene.map_or_else(Vec::new, |scene| Check::of(scene, &scene.clips).faults);
    let now = of(new);
    let nodes = diff.iter().flat_map(|diff| &diff.changes).filter(|change| change.item == "node");
    let renames: HashMap<&String, &String> = nodes
        .filter_map(
            |change| if let Difference::Renamed { from } = &change.edit { Some((from, &change.name)) } else { None },
        )
        .collect();
    let renamed = |name: &String| renames.get(name).map_or(name, |new| new).clone();
    let mut worst = HashMap::new();
    for Fault { clip, actor, finding } in of(old.filter(|_| !now.is_empty())) {
        let value =
            worst.entry((clip, renamed(&actor), renamed(&finding.node), discriminant(&finding.kind))).or_insert(0.0);
        *value = finding.value.max(*value);
    }
    now.into_iter().partition(|Fault { clip, actor, finding }| {
        let before = worst.get(&(clip.clone(), actor.clone(), finding.node.clone(), discriminant(&finding.kind)));
        before.is_some_and(|before| finding.value <= WORSE * before)
    })
}

/// The clips that moved, the most first, and those that are new. Failing any, a changed scene's first or its rest.
fn worth_drawing(scene: Option<&Scene>, diff: Option<&Diff>) -> Vec<Option<String>> {
    let Some(scene) = scene.filter(|_| diff.is_none_or(|diff| !diff.is_empty())) else { return Vec::new() };
    let mut names: Vec<&String> = scene.clips.iter().map(|clip| &clip.name).collect();
    if let Some(diff) = diff {
        let mut moved: Vec<_> =
            diff.clips.iter().map(|c| (c.movement.as_ref().map_or(0.0, |m| m.distance), &c.name)).collect();
        moved.sort_by(|a, b| b.0.total_cmp(&a.0));
        let added = diff.changes.iter().filter(|change| change.item == "clip" && change.edit == Difference::Added);
        names = moved.into_iter().map(|(_, name)| name).chain(added.map(|change| &change.name)).collect();
    }
    if names.is_empty() {
        return vec![scene.clips.first().map(|clip| clip.name.clone())];
    }
    names.into_iter().cloned().map(Some).collect()
}

/// The first and last of evenly spaced moments that lie where a clip differs, one of which is the worst.
fn moments(moved: &Movement, start: f64, end: f64) -> (f64, f64) {
    let [first, worst, last] = [moved.during[0], moved.time, moved.during[1]].map(|time| time.clamp(start, end));
    let step = (last - first) / FRAMES as f64;
    let before = if step > 0.0 { ((worst - first) / step).floor().min(FRAMES as f64 - 1.0) } else { 0.0 };
    ((worst - before * step).max(first), (worst + (FRAMES as f64 - 1.0 - before) * step).min(last))
}

impl Pictures {
    /// None if neither version has anything to draw.
    fn draw(old: Option<&Scene>, new: Option<&Scene>, clip: Option<String>, moved: Option<&Movement>) -> Option<Self> {
        let versions =
            old.iter().chain(&new).flat_map(|scene| &scene.clips).filter(|it| Some(&it.name) == clip.as_ref());
        let (start, end) =
            versions.fold((f64::MAX, 0.0_f64), |span, it| (span.0.min(it.start()), span.1.max(it.duration)));
        let (from, to) = moved.map(|moved| moments(moved, start.min(end), end)).unzip();
        let frames = clip.is_some().then_some(FRAMES);
        let draw = |scene: Option<&Scene>, other: Option<&Scene>| {
            let (scene, size) = (scene?, Some([200, 240]));
            let index = |name: &String| scene.clips.iter().position(|clip| clip.name == *name);
            let clip = if let Some(name) = &clip { Some(index(name)?) } else { None };
            let options = PictureOptions { clip, from, to, frames, columns: frames, size, ..PictureOptions::default() };
            Some(Picture {
                name: String::new(),
                bytes: picture::draw(scene, other, PictureKind::Sheet, &options).ok()?,
            })
        };
        let (before, after) = (draw(old, new), draw(new, old));
        (before.is_some() || after.is_some()).then_some(Self { clip, before, after })
    }

    fn name(&mut self, number: usize) {
        for (picture, side) in [(&mut self.before, "before"), (&mut self.after, "after")] {
            picture.iter_mut().for_each(|picture| picture.name = format!("{number}-{side}.png"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pictures_show_the_worst_moment_of_a_short_change() {
        let (joint, cause) = (String::new(), String::new());
        let moved = Movement { distance: 1.0, joint, time: 11.25, cause, during: [11.0, 14.0], travel: None };
        assert_eq!(moments(&moved, 0.0, 20.0), (11.25, 13.75));
        assert_eq!(moments(&Movement { time: 14.0, ..moved.clone() }, 0.0, 20.0), (11.5, 14.0));
        assert_eq!(moments(&moved, 0.0, 5.0), (5.0, 5.0));
    }
}
