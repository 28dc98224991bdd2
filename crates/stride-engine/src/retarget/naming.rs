//! Naming the clips of many files, so that each can be found in one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use stride_scene::Clip;

/// What exporters call a take that nobody has named, without digits, points and spaces.
const DEFAULTS: [&str; 16] = [
    "",
    "action",
    "anim",
    "animation",
    "animstack",
    "armature",
    "armatureaction",
    "baselayer",
    "clip",
    "default",
    "defaulttake",
    "layer",
    "mixamocom",
    "scene",
    "take",
    "unrealtake",
];

/// Whether a name, as `mixamo.com`, `Take 001` or `Armature|Take 001|BaseLayer`, says nothing of its clip.
pub(super) fn is_meaningless(name: &str) -> bool {
    let letters = |part: &str| part.chars().filter(|it| it.is_alphabetic()).collect::<String>().to_lowercase();
    // Blender puts the object's name first.
    name.split('|').skip(usize::from(name.contains('|'))).all(|part| DEFAULTS.contains(&&*letters(part)))
}

/// A name for each clip, given its own and its file. One that is meaningless or that another has takes its file's.
pub(super) fn names(clips: &[(&str, &Path)], kept: &[Clip]) -> Vec<String> {
    let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
    let mut in_file: BTreeMap<&Path, usize> = BTreeMap::new();
    for name in clips.iter().map(|(name, _)| *name).chain(kept.iter().map(|clip| &*clip.name)) {
        *uses.entry(name).or_default() += 1;
    }
    clips.iter().for_each(|(_, file)| *in_file.entry(file).or_default() += 1);
    let keeps = |name: &str| uses[name] == 1 && !is_meaningless(name);
    let mut taken: BTreeSet<String> = kept.iter().map(|clip| clip.name.clone()).collect();
    taken.extend(clips.iter().filter(|(name, _)| keeps(name)).map(|(name, _)| (*name).into()));

    let name = |&(own, file): &(&str, &Path)| {
        if keeps(own) {
            return own.to_owned();
        }
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let plain = if in_file[file] == 1 || is_meaningless(own) { stem.into() } else { format!("{stem}_{own}") };
        let numbered = (2..).map(|number| format!("{plain}_{number}"));
        [plain.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.clone())).unwrap_or_default()
    };
    clips.iter().map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_meaningless_or_clashing_name_gives_way_to_the_files() {
        let clips = [
            ("mixamo.com", "in/Walking.fbx", "Walking"),
            ("Rig|Take 001|BaseLayer", "Jump.fbx", "Jump_2"),
            ("Jump", "pack.glb", "Jump"),
            ("Idle", "pack.glb", "pack_Idle"),
            ("Run", "a/fast.fbx", "fast"),
            ("Run", "b/fast.fbx", "fast_2"),
        ];
        let kept = [Clip { name: "Idle".into(), ..Clip::default() }];
        assert_eq!(names(&clips.map(|(own, file, _)| (own, Path::new(file))), &kept), clips.map(|(.., wanted)| wanted));
    }
}
