//! Choosing clips by name, to keep or to rename.

use stride_host::{Diagnostic, Result, nearest};
use stride_scene::{Clip, Scene, clips_named};

/// Keeps only the clips that the patterns find, in the patterns' order.
pub fn pick_clips(scene: &mut Scene, patterns: &[String]) -> Result<()> {
    let found = patterns.iter().map(|pattern| find_clips(&scene.clips, pattern)).collect::<Result<Vec<_>>>()?;
    let mut clips: Vec<Option<Clip>> = scene.clips.drain(..).map(Some).collect();
    scene.clips = found.concat().into_iter().filter_map(|index| clips[index].take()).collect();
    Ok(())
}

/// Gives the clip that each pattern finds its new name. Patterns see the old names, so two clips can swap.
pub fn rename_clips(scene: &mut Scene, renames: &[(String, String)]) -> Result<()> {
    let mut names: Vec<String> = scene.clips.iter().map(|clip| clip.name.clone()).collect();
    for (pattern, name) in renames {
        for index in find_clips(&scene.clips, pattern)? {
            names[index].clone_from(name);
        }
    }
    if let Some((_, name)) = renames.iter().find(|(_, name)| names.iter().filter(|other| *other == name).count() > 1) {
        return Err(Diagnostic::error(format!("several clips would be named '{name}'"))
            .hint(listing(&scene.clips))
            .into());
    }
    for (clip, name) in scene.clips.iter_mut().zip(names) {
        clip.name = name;
    }
    Ok(())
}

/// The indices of the clips that a pattern means. To find none is an error.
pub fn find_clips(clips: &[Clip], pattern: &str) -> Result<Vec<usize>> {
    Some(clips_named(clips, pattern)).filter(|found| !found.is_empty()).ok_or_else(|| {
        let meant = nearest(pattern, clips.iter().map(|clip| clip.name.as_str()).filter(|name| !name.is_empty()));
        let hint = meant.map_or_else(|| listing(clips), |name| format!("did you mean '{name}'?"));
        Diagnostic::error(format!("there is no clip '{pattern}'")).hint(hint).into()
    })
}

fn listing(clips: &[Clip]) -> String {
    let names: Vec<String> = clips.iter().zip(1..).map(|(clip, number)| format!("{number} '{}'", clip.name)).collect();
    if names.is_empty() { "this file has no clips".into() } else { format!("its clips are {}", names.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scene() -> Scene {
        let clip = |name: &str| Clip { name: name.into(), ..Clip::default() };
        Scene { clips: ["Walk", "walk", "Rig|Run", "Walk_Back", ""].map(clip).into(), ..Scene::default() }
    }

    fn names(scene: Scene) -> Vec<String> {
        scene.clips.into_iter().map(|clip| clip.name).collect()
    }

    fn picked(patterns: &[&str]) -> Result<Vec<String>> {
        let (mut scene, patterns) = (scene(), patterns.iter().map(|&pattern| pattern.into()).collect::<Vec<_>>());
        pick_clips(&mut scene, &patterns).map(|()| names(scene))
    }

    #[test]
    fn clips_are_found_by_name_action_pattern_or_number() {
        assert_eq!(picked(&["walk"]).unwrap(), ["walk"]);
        assert_eq!(picked(&["run", "Walk", "Walk"]).unwrap(), ["Rig|Run", "Walk"]);
        assert_eq!(picked(&["w*k"]).unwrap(), ["Walk", "walk", "Walk_Back"]);
        assert_eq!(picked(&["*_*a*"]).unwrap(), ["Walk_Back"]);
        assert_eq!(picked(&["5"]).unwrap(), [""]);
    }

    #[test]
    fn a_missing_clip_is_an_error_with_a_suggestion() {
        assert_eq!(picked(&["Walk_Bak"]).unwrap_err().0[0].hints, ["did you mean 'Walk_Back'?"]);
        assert!(picked(&["6"]).unwrap_err().0[0].hints[0].contains("3 'Rig|Run'"));
    }

    #[test]
    fn clips_may_swap_names_but_not_share_one() {
        let rename = |old: &str, new: &str| (old.to_owned(), new.to_owned());
        let mut swapped = scene();
        rename_clips(&mut swapped, &[rename("Walk", "walk"), rename("walk", "Walk")]).unwrap();
        assert_eq!(names(swapped)[..2], ["walk", "Walk"]);
        let clash = rename_clips(&mut scene(), &[rename("Run", "Walk")]).unwrap_err();
        assert_eq!(clash.0[0].message, "several clips would be named 'Walk'");
    }
}
