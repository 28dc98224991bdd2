//! What changed in a clip's keys of materials, cameras and lights.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use stride_scene::{Clip, MaterialId, Scene, SettingTrack, Subject};

use super::Comparison;
use super::motion::times;
use super::pairing::Pairing;

/// The least difference that counts, as a share of a value that is over 1: a quarter of a step of an 8-bit colour.
const LEAST: f32 = 1e-3;

/// A setting whose keys differ between two versions of a clip.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SettingDiff {
    /// `material`, `camera` or `light`.
    pub item: &'static str,
    /// Its new name, unless it was removed. Cameras and lights go by the name of their node.
    pub name: String,
    /// Under glTF's names, such as `perspective/yfov`.
    pub setting: String,
    /// When the difference is largest, in seconds; 0 if only one version has keys.
    pub time: f64,
    /// The old value at that time; none if it had no keys.
    pub old: Option<Vec<f32>>,
    /// The new value at that time; none if it has no keys.
    pub new: Option<Vec<f32>>,
}

/// Which material, camera or light of one scene is which of the other, and what each is called.
pub(super) struct Subjects<'a> {
    new_of: HashMap<Subject, Subject>,
    names: [HashMap<Subject, &'a str>; 2],
}

impl<'a> Subjects<'a> {
    pub(super) fn of(old: &'a Scene, new: &'a Scene, nodes: &Pairing, materials: &Pairing) -> Self {
        let material = |index| Subject::Material(MaterialId::new(index));
        let mut new_of: HashMap<_, _> = materials.pairs().map(|(a, b)| (material(a), material(b))).collect();
        for (a, b) in nodes.node_pairs().map(|(a, b)| (&old[a], &new[b])) {
            new_of.extend(a.camera.map(Subject::Camera).zip(b.camera.map(Subject::Camera)));
            new_of.extend(a.light.map(Subject::Light).zip(b.light.map(Subject::Light)));
        }
        let names = [old, new].map(|scene| {
            let held = scene.nodes.iter().rev().flat_map(|node| {
                let subjects = node.camera.map(Subject::Camera).into_iter().chain(node.light.map(Subject::Light));
                subjects.map(|subject| (subject, node.name.as_str()))
            });
            scene
                .materials
                .iter()
                .enumerate()
                .map(|(index, it)| (material(index), it.name.as_str()))
                .chain(held)
                .collect()
        });
        Self { new_of, names }
    }
}

impl Comparison<'_> {
    /// The old clip's settings that differ or are gone, and then the new clip's own.
    pub(super) fn setting_diffs(&self, old: &Clip, new: &Clip) -> Vec<SettingDiff> {
        let Subjects { new_of, names } = &self.subjects;
        let places: HashMap<_, _> =
            new.settings.iter().enumerate().map(|(i, it)| ((it.subject, &it.path), i)).collect();
        let mut unpaired: BTreeMap<usize, &SettingTrack> = new.settings.iter().enumerate().collect();
        let twin = |old: &SettingTrack| unpaired.remove(places.get(&(*new_of.get(&old.subject)?, &old.path))?);
        let twins: Vec<_> = old.settings.iter().map(twin).collect();
        let pairs = old.settings.iter().map(Some).zip(twins).chain(unpaired.into_values().map(|new| (None, Some(new))));
        let diff = |(old, new): (Option<&SettingTrack>, Option<&SettingTrack>)| {
            let track = new.or(old)?;
            // Keys of what no node holds, or an edit has removed, show nothing.
            let name = names[usize::from(new.is_some())].get(&track.subject)?.to_string();
            let time = old.zip(new).map_or(Some(0.0), |(old, new)| worst_time(old, new))?;
            let [old, new] = [old, new].map(|track| Some(track?.as_weights().weights_at(time)));
            Some(SettingDiff { item: item(track.subject), name, setting: track.path.clone(), time, old, new })
        };
        pairs.filter_map(diff).collect()
    }
}

/// When two tracks first differ the most, if that counts.
fn worst_time(old: &SettingTrack, new: &SettingTrack) -> Option<f64> {
    let (old, new) = (old.as_weights(), new.as_weights());
    let gap = |time: f64| {
        let values = old.weights_at(time).into_iter().zip(new.weights_at(time));
        (values.map(|(old, new)| (new - old).abs() / old.abs().max(1.0)).fold(0.0, f32::max), time)
    };
    let gaps = times([&old.times, &new.times].into_iter(), 1).into_iter().map(gap).filter(|&(gap, _)| gap > LEAST);
    gaps.reduce(|worst, next| if next.0 > worst.0 + LEAST { next } else { worst }).map(|(_, time)| time)
}

fn item(subject: Subject) -> &'static str {
    match subject {
        Subject::Material(_) => "material",
        Subject::Camera(_) => "camera",
        Subject::Light(_) => "light",
    }
}
