//! Knowing a file that was moved, where git does not.
//!
//! Git compares bytes, and only those of files that it tracks. It misses a plain `mv`, a file in Git LFS, whose
//! pointer changes wholly with any edit, and most that were exported again. So the scenes themselves are compared.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use rayon::prelude::*;
use stride_scene::Scene;

use super::changes::ChangedFile;
use crate::Engine;
use crate::sources::ending;

/// The share of their names that two versions of a file have in common, at least. Git asks the same of its bytes.
const ALIKE: f64 = 0.5;
/// The most pairs of files that are compared with each other, as with git's `diff.renameLimit`.
const MOST_PAIRS: usize = 1_000_000;

/// Joins each deleted file with the added one that it became. `sides` reads the old files and the new ones.
pub(super) fn join(files: &mut Vec<ChangedFile>, sides: [&Engine; 2]) {
    let endings = |is_new: bool| -> BTreeSet<_> {
        files.iter().filter_map(alone).filter(|it| it.1 == is_new).filter_map(|it| ending(it.0)).collect()
    };
    let endings: BTreeSet<String> = &endings(false) & &endings(true);
    let look = |(index, file)| {
        let (path, is_new) = alone(file)?;
        let side = sides[usize::from(is_new)];
        ending(path).filter(|ending| endings.contains(ending) && side.reads(ending))?;
        Some(Orphan::new(index, path, is_new, side))
    };
    let mut orphans: Vec<Orphan> = files.par_iter().enumerate().filter_map(look).collect();

    let mut moves = pair(&mut orphans, |it| it.bytes, |_, _| Some(1.0));
    let file_name = |it: &Orphan| Some(it.path.file_name()?.to_string_lossy().to_lowercase());
    // One that a move has broken tells nothing but its name.
    let namesakes =
        |old: &Orphan, new: &Orphan| old.traits.as_ref().zip(new.traits.as_ref()).map_or(Some(0.0), likeness);
    moves.extend(pair(&mut orphans, file_name, namesakes));
    // Many files have one skeleton, so one of another name must have kept a clip too.
    let strangers = |old: &Orphan, new: &Orphan| {
        let (old, new) = old.traits.as_ref().zip(new.traits.as_ref())?;
        likeness((old, new)).filter(|_| old.clips == new.clips || !old.clips.is_disjoint(&new.clips))
    };
    moves.extend(pair(&mut orphans, |it| ending(it.path), strangers));

    for (old, new) in moves {
        files[new].old = files[old].old.take();
    }
    files.retain(|file| file.paths().next().is_some());
}

/// The path of a file that only one side has, and whether that is the new one.
fn alone(file: &ChangedFile) -> Option<(&Path, bool)> {
    match (&file.old, &file.new) {
        (Some(old), None) => Some((&old.path, false)),
        (None, Some(new)) => Some((new, true)),
        _ => None,
    }
}

/// A file that was added or deleted.
struct Orphan<'a> {
    /// Among the changes.
    index: usize,
    path: &'a Path,
    is_new: bool,
    /// Their hash, if they can be read.
    bytes: Option<u64>,
    /// None if it cannot be loaded.
    traits: Option<Traits>,
}

/// What an edit mostly leaves as it was, as hashes.
struct Traits {
    /// Of the nodes, meshes and materials.
    names: BTreeSet<u64>,
    /// The name and the length of each.
    clips: BTreeSet<u64>,
}

impl<'a> Orphan<'a> {
    fn new(index: usize, path: &'a Path, is_new: bool, side: &Engine) -> Self {
        let job = side.job();
        let bytes = job.read(path).ok();
        let scene = bytes.as_ref().and_then(|bytes| job.decode(path, bytes).ok());
        Self { index, path, is_new, bytes: bytes.map(hash), traits: scene.map(|scene| Traits::of(&scene)) }
    }
}

impl Traits {
    fn of(scene: &Scene) -> Self {
        let nodes = scene.nodes.iter().map(|node| hash(("node", &node.name)));
        let meshes = scene.meshes.iter().map(|mesh| hash(("mesh", &mesh.name)));
        let materials = scene.materials.iter().map(|material| hash(("material", &material.name)));
        let clips = scene.clips.iter().flat_map(|clip| [hash(&clip.name), hash((clip.duration * 1e3).round() as u64)]);
        Self { names: nodes.chain(meshes).chain(materials).collect(), clips: clips.collect() }
    }
}

/// Higher for files that are more alike; none for two that are different things.
fn likeness((old, new): (&Traits, &Traits)) -> Option<f64> {
    let share = |a: &BTreeSet<u64>, b: &BTreeSet<u64>| match (a.intersection(b).count(), a.len().max(b.len())) {
        (_, 0) => 1.0,
        (common, most) => common as f64 / most as f64,
    };
    Some(share(&old.names, &new.names))
        .filter(|&names| names >= ALIKE)
        .map(|names| names + share(&old.clips, &new.clips))
}

/// Takes out pairs of an old and a new file that have the same key, the most alike first and then those with the most
/// alike paths, and gives their indices.
fn pair<K: Ord>(
    orphans: &mut Vec<Orphan>,
    key: impl Fn(&Orphan) -> Option<K>,
    likeness: impl Fn(&Orphan, &Orphan) -> Option<f64>,
) -> Vec<(usize, usize)> {
    let mut groups: BTreeMap<K, [Vec<&Orphan>; 2]> = BTreeMap::new();
    for (key, orphan) in orphans.iter().filter_map(|orphan| Some((key(orphan)?, orphan))) {
        groups.entry(key).or_default()[usize::from(orphan.is_new)].push(orphan);
    }
    let (mut taken, mut moves) = (BTreeSet::new(), Vec::new());
    for [olds, news] in groups.values().filter(|[olds, news]| olds.len().saturating_mul(news.len()) <= MOST_PAIRS) {
        let pairs = olds.iter().flat_map(|old| news.iter().map(move |new| (old, new)));
        let rank = |(old, new): (&&Orphan, &&Orphan)| {
            Some((likeness(old, new)?, nearness(old.path, new.path), old.index, new.index))
        };
        let mut ranked: Vec<_> = pairs.filter_map(rank).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
        for (.., old, new) in ranked {
            if !taken.contains(&old) && !taken.contains(&new) {
                taken.extend([old, new]);
                moves.push((old, new));
            }
        }
    }
    orphans.retain(|orphan| !taken.contains(&orphan.index));
    moves
}

/// How many bytes two paths share at their two ends.
fn nearness(a: &Path, b: &Path) -> usize {
    let [a, b] = [a, b].map(|path| path.as_os_str().as_encoded_bytes().iter());
    let is_same = |(a, b): &(&u8, &u8)| a == b;
    a.clone().zip(b.clone()).take_while(is_same).count() + a.rev().zip(b.rev()).take_while(is_same).count()
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
