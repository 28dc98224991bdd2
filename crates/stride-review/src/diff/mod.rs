//! What changed between two scenes, of any formats.

mod cloud;
mod gaps;
mod motion;
mod moving;
mod pairing;
mod sentences;
mod settings;
mod surface;
#[cfg(test)]
mod tests;
mod verify;

use std::collections::HashSet;

use serde::Serialize;
use stride_scene::{Clip, NodeId, Scene};

pub use self::cloud::Matcher;
use self::gaps::Baseline;
pub use self::motion::Movement;
use self::moving::AtRest;
use self::pairing::Pairing;
pub use self::settings::SettingDiff;
use self::settings::Subjects;
use self::surface::Rests;
pub use self::verify::{Gap, PoseError, worst_error};
use crate::facts;
use crate::shells::Shells;

/// The default tolerance, in metres.
pub const TOLERANCE: f64 = 0.001;

/// Every difference between two scenes.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Diff {
    /// What was added, removed, renamed or edited.
    pub changes: Vec<Change>,
    /// How the rest pose moved.
    pub rest: Option<Movement>,
    /// The clips that both scenes have, and that differ.
    pub clips: Vec<ClipDiff>,
}

/// One item that differs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// `node`, `mesh`, `skin`, `material` or `clip`.
    pub item: &'static str,
    /// Its new name, unless it was removed. Meshes and skins go by the name of their node.
    pub name: String,
    /// What happened to it.
    #[serde(flatten)]
    pub edit: Difference,
}

/// What happened to an item.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "change", rename_all = "lowercase")]
pub enum Difference {
    /// Only the new scene has it.
    Added,
    /// Only the old scene has it.
    Removed,
    /// It has another name.
    Renamed {
        /// The old name.
        from: String,
    },
    /// It has another parent.
    Reparented {
        /// The new parent's name; none for a root.
        parent: Option<String>,
    },
    /// It holds something else.
    Changed {
        /// The parts that differ, in words.
        parts: Vec<String>,
    },
}

/// How one clip differs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClipDiff {
    /// Its new name.
    pub name: String,
    /// Its length in seconds, before and after, if that changed.
    pub duration: Option<[f64; 2]>,
    /// The largest difference of its poses, if that is out of tolerance.
    pub movement: Option<Movement>,
    /// The materials, cameras and lights whose keys differ.
    pub settings: Vec<SettingDiff>,
}

impl Diff {
    /// Compares two scenes. Distances up to `tolerance`, in metres, do not count.
    pub fn between(old: &Scene, new: &Scene, tolerance: f64) -> Self {
        let comparison = Comparison::new(old, new, tolerance);
        let clips = comparison.pair_clips();
        let mut changes = comparison.node_changes();
        changes.extend(comparison.mesh_changes());
        changes.extend(comparison.material_changes());
        changes.extend(membership("clip", &clips, |clip| &old.clips[clip].name, |clip| &new.clips[clip].name));
        let clips = clips.pairs().filter_map(|(a, b)| comparison.clip_diff(&old.clips[a], &new.clips[b]));
        Self { changes, rest: comparison.movement(None), clips: clips.collect() }
    }

    /// Whether the scenes are the same.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.rest.is_none() && self.clips.is_empty()
    }
}

/// Two scenes with their nodes and materials paired.
struct Comparison<'a> {
    old: &'a Scene,
    new: &'a Scene,
    tolerance: f64,
    nodes: Pairing,
    materials: Pairing,
    subjects: Subjects<'a>,
    /// Of the old scene.
    shells: Shells,
    /// The old scene and the new.
    rests: [AtRest<'a>; 2],
    baseline: Baseline,
}

impl<'a> Comparison<'a> {
    fn new(old: &'a Scene, new: &'a Scene, tolerance: f64) -> Self {
        let looks =
            |scene: &Scene| -> Vec<_> { scene.materials.iter().map(|m| facts::of_material(scene, m)).collect() };
        let (old_looks, new_looks) = (looks(old), looks(new));
        let mut materials = Pairing::by_name(&old.materials, &new.materials, |material| &material.name);
        materials.join_rest(|a, b| facts::changed(&old_looks[a], &new_looks[b]).is_empty());
        materials.join_rest(|a, b| old.materials[a].name.is_empty() || new.materials[b].name.is_empty());
        let (nodes, shells, rests) = (Pairing::of_nodes(old, new), Shells::of(old), [old, new].map(AtRest::of));
        let (subjects, baseline) = (Subjects::of(old, new, &nodes, &materials), Baseline::default());
        let comparison = Self { old, new, tolerance, nodes, materials, subjects, shells, rests, baseline };
        Self { baseline: Baseline::of(&comparison), ..comparison }
    }

    /// By name, then by motion. A file's only clip is the same clip whatever its name, which often is the file's.
    fn pair_clips(&self) -> Pairing {
        let (old, new) = (&self.old.clips, &self.new.clips);
        let mut clips = Pairing::by_name(old, new, |clip| &clip.name);
        clips.join_rest(|a, b| (old.len(), new.len()) == (1, 1) || old[a].name.is_empty() || new[b].name.is_empty());
        clips.join_rest(|a, b| same_length(&old[a], &new[b]) && self.clip_diff(&old[a], &new[b]).is_none());
        clips
    }

    fn clip_diff(&self, old: &Clip, new: &Clip) -> Option<ClipDiff> {
        let duration = (!same_length(old, new)).then_some([old.duration, new.duration]);
        let (movement, settings) = (self.movement(Some((old, new))), self.setting_diffs(old, new));
        let differs = duration.is_some() || movement.is_some() || !settings.is_empty();
        differs.then(|| ClipDiff { name: new.name.clone(), duration, movement, settings })
    }

    fn node_changes(&self) -> Vec<Change> {
        let Self { old, new, .. } = *self;
        let mut changes = membership("node", &self.nodes, |node| &old.nodes[node].name, |node| &new.nodes[node].name);
        for (a, b) in self.nodes.node_pairs() {
            let parent = old[a].parent.map(|parent| self.nodes.new_of(parent.index()));
            // A skin places its mesh, so formats hang the mesh's node where they like.
            if parent != new[b].parent.map(|parent| Some(parent.index())) && new[b].skin.is_none() {
                let parent = new[b].parent.map(|parent| new[parent].name.clone());
                changes.push(Change::new("node", &new[b].name, Difference::Reparented { parent }));
            }
            let holds = |scene: &Scene, node: NodeId| {
                [facts::of_attachments(scene, &scene[node]), vec![facts::of_properties(&scene[node].properties)]]
                    .concat()
            };
            changes.extend(Change::of_parts("node", &new[b].name, facts::changed(&holds(old, a), &holds(new, b))));
        }
        changes
    }

    fn mesh_changes(&self) -> Vec<Change> {
        let (rests, mut seen, mut changes) = (Rests::of(self), HashSet::new(), Vec::new());
        for (a, b) in self.nodes.node_pairs() {
            let name = &self.new[b].name;
            match (self.old[a].mesh, self.new[b].mesh) {
                (None, Some(_)) => changes.push(Change::new("mesh", name, Difference::Added)),
                (Some(_), None) => changes.push(Change::new("mesh", name, Difference::Removed)),
                (Some(old), Some(new)) if seen.insert((old, new)) => {
                    let (parts, reweighted) = self.surface_changes((a, b), &rests);
                    changes.extend(Change::of_parts("mesh", name, parts));
                    changes.extend(Change::of_parts("skin", name, reweighted.then_some("weights")));
                }
                _ => {}
            }
        }
        changes
    }

    fn material_changes(&self) -> Vec<Change> {
        let (old, new) = (&self.old.materials, &self.new.materials);
        let mut changes = membership("material", &self.materials, |index| &old[index].name, |index| &new[index].name);
        changes.extend(self.materials.pairs().filter_map(|(a, b)| {
            let looks = (facts::of_material(self.old, &old[a]), facts::of_material(self.new, &new[b]));
            Change::of_parts("material", &new[b].name, facts::changed(&looks.0, &looks.1))
        }));
        changes
    }
}

impl Change {
    fn new(item: &'static str, name: &str, edit: Difference) -> Self {
        Self { item, name: name.into(), edit }
    }

    fn of_parts(item: &'static str, name: &str, parts: impl IntoIterator<Item = impl Into<String>>) -> Option<Self> {
        let parts: Vec<String> = parts.into_iter().map(Into::into).collect();
        (!parts.is_empty()).then(|| Self::new(item, name, Difference::Changed { parts }))
    }
}

/// What was removed, added and renamed. A name made up for what had none is no change.
fn membership<'a>(
    item: &'static str,
    pairing: &Pairing,
    old: impl Fn(usize) -> &'a String,
    new: impl Fn(usize) -> &'a String,
) -> Vec<Change> {
    let removed = pairing.removed().into_iter().map(|index| Change::new(item, old(index), Difference::Removed));
    let added = pairing.added().into_iter().map(|index| Change::new(item, new(index), Difference::Added));
    let names = pairing.pairs().map(|(a, b)| (old(a), new(b)));
    let renamed = names.filter(|(from, to)| from != to && !from.is_empty() && !to.is_empty());
    let renamed = renamed.map(|(from, to)| Change::new(item, to, Difference::Renamed { from: from.clone() }));
    removed.chain(added).chain(renamed).collect()
}

fn same_length(old: &Clip, new: &Clip) -> bool {
    (old.duration - new.duration).abs() <= 1e-3 + 1e-6 * old.duration
}
