//! What a name means, given the prefixes that other programs put on bones and takes.

use stride_motion::retarget::without_namespace;
use stride_scene::{Clip, NodeId, Scene, clips_named};

use crate::Problem;
use crate::spec::Name;

/// The node of this name or, failing that, the only one that has it after a namespace.
pub(super) fn bone(scene: &Scene, name: &Name) -> Result<NodeId, Problem> {
    // A mesh often has the name of the bone that carries it.
    let mut nodes: Vec<NodeId> = scene.node_ids().filter(|&id| !scene[id].name.is_empty()).collect();
    nodes.sort_by_key(|&id| scene[id].mesh.is_some());
    let names: Vec<&str> = nodes.iter().map(|&id| scene[id].name.as_str()).collect();
    find(&names, "bone", name, |index| without_namespace(names[index]) == name.text).map(|index| nodes[index])
}

/// The index of the one clip that this name finds. `what` is the word for a clip in the message.
pub(super) fn clip(clips: &[Clip], what: &str, name: &Name) -> Result<usize, Problem> {
    let names: Vec<&str> = clips.iter().map(|clip| clip.name.as_str()).collect();
    let found = clips_named(clips, &name.text);
    find(&names, what, name, |index| found.binary_search(&index).is_ok())
}

fn find(names: &[&str], what: &str, name: &Name, fits: impl Fn(usize) -> bool) -> Result<usize, Problem> {
    if let Some(exact) = names.iter().position(|&known| known == name.text) {
        return Ok(exact);
    }
    match (0..names.len()).filter(|&index| fits(index)).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        [] => {
            let known = names.iter().filter(|known| !known.is_empty()).map(ToString::to_string).collect();
            Err(Problem::unknown(what, name, known))
        }
        [first, second, ..] => {
            let message = format!("{what} '{}' could be '{}' or '{}'", name.text, names[first], names[second]);
            Err(Problem::error(name.origin, message).hint("write the whole name"))
        }
    }
}
