//! The one rule by which what a user types finds a clip, in a flag or in a `.stride` file.

use crate::Clip;

/// The indices of the clips that a pattern means, by the strictest of these that finds any: the whole name; a part
/// between bars, as Blender names a take `Armature|Walk`; either of those in any letter case, with `*` for any
/// text; and the clip's number, from 1.
pub fn clips_named(clips: &[Clip], pattern: &str) -> Vec<usize> {
    type Rule<'a> = &'a dyn Fn(usize, &str) -> bool;
    let lower = pattern.to_lowercase();
    let rules: [Rule; 5] = [
        &|_, name| name == pattern,
        &|_, name| name.split('|').any(|part| part == pattern),
        &|_, name| fits(&lower, &name.to_lowercase()),
        &|_, name| name.to_lowercase().split('|').any(|part| fits(&lower, part)),
        &|index, _| pattern.parse() == Ok(index + 1),
    ];
    let mut found = rules.iter().map(|rule| (0..clips.len()).filter(|&i| rule(i, &clips[i].name)).collect::<Vec<_>>());
    found.find(|indices| !indices.is_empty()).unwrap_or_default()
}

/// Whether a name fits a pattern in which `*` stands for any text.
fn fits(pattern: &str, name: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(first).and_then(|name| name.strip_suffix(last));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |left, part| Some(left.split_once(part)?.1))).is_some()
}
