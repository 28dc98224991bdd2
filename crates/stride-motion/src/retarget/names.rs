//! Pairing nodes by name, whatever exporters have put before and after the names.

use std::collections::HashMap;

use stride_scene::{NodeId, Scene};

/// Text that this share of a skeleton's names begin or end with is the exporter's, and no part of them.
const COMMON: f64 = 0.8;
/// In fewer names than this, it may be chance.
const FEWEST: usize = 5;

/// For each of the target's nodes, the source's of the same name.
pub(super) fn namesakes(source: &Scene, target: &Scene) -> Vec<Option<NodeId>> {
    let by = |key: &dyn Fn(&Scene) -> Vec<String>| {
        let theirs = key(source);
        // Of nodes of one name, the last into the map wins: the first that is not a mesh.
        let mut named: Vec<NodeId> =
            source.node_ids().rev().filter(|it| !loose(&theirs[it.index()]).is_empty()).collect();
        named.sort_by_key(|&node| source[node].mesh.is_none());
        let known: HashMap<&str, NodeId> = named.iter().map(|&node| (&*theirs[node.index()], node)).collect();
        key(target).iter().map(|name| known.get(&**name).copied()).collect::<Vec<_>>()
    };
    let exact = by(&|scene| scene.nodes.iter().map(|node| without_namespace(&node.name).into()).collect());
    let lettered = by(&|scene| scene.nodes.iter().map(|node| loose(&node.name)).collect());
    let plain: Vec<_> = exact.into_iter().zip(lettered).map(|(exact, lettered)| exact.or(lettered)).collect();
    let stripped = by(&bare);
    if stripped.iter().flatten().count() > plain.iter().flatten().count() { stripped } else { plain }
}

/// The node that a user means by a name: the one that has it or, failing that, the only one that nearly does.
pub fn meant(scene: &Scene, name: &str) -> Option<NodeId> {
    // A mesh often has the name of the bone that carries it.
    let mut nodes: Vec<NodeId> = scene.node_ids().collect();
    nodes.sort_by_key(|&node| scene[node].mesh.is_some());
    let only = |fits: &dyn Fn(NodeId) -> bool| match nodes.iter().filter(|&&node| fits(node)).collect::<Vec<_>>()[..] {
        [&only] => Some(only),
        _ => None,
    };
    let (letters, bare) = (Some(loose(name)).filter(|it| !it.is_empty()), bare(scene));
    (nodes.iter().copied().find(|&node| scene[node].name == name))
        .or_else(|| only(&|node| Some(loose(&scene[node].name)) == letters))
        .or_else(|| only(&|node| Some(&bare[node.index()]) == letters.as_ref()))
}

/// The names of the first few of some nodes.
pub(super) fn some_of(scene: &Scene, nodes: &[NodeId]) -> String {
    listed(&nodes.iter().map(|&node| &*scene[node].name).collect::<Vec<_>>())
}

/// The first few of some names.
pub fn listed(names: &[&str]) -> String {
    const SHOWN: usize = 4;
    let shown: Vec<String> = names.iter().take(SHOWN).map(|name| format!("'{name}'")).collect();
    match names.len() {
        0 => "none".into(),
        1..=SHOWN => shown.join(", "),
        count => format!("{} and {} more", shown.join(", "), count - SHOWN),
    }
}

/// `Hips`, from `mixamorig:Hips` or `Armature|Hips`.
pub fn without_namespace(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

/// A name's letters and digits, since exporters write an underscore, or nothing, for a space or a point.
pub(super) fn loose(name: &str) -> String {
    without_namespace(name).chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// `hips`, from `mixamorigHips`, `DEF-hips`, `Hips_Armature` or Sketchfab's `Hips_01`, where most bones are so.
fn bare(scene: &Scene) -> Vec<String> {
    let is_bone = super::bones(scene);
    let bones = |names: &[String]| -> Vec<String> {
        names.iter().zip(&is_bone).filter(|(_, is_bone)| **is_bone).map(|(name, _)| name.clone()).collect()
    };
    let mut names: Vec<String> = scene.nodes.iter().map(|node| node.name.clone()).collect();
    let most = (COMMON * bones(&names).len() as f64).max(FEWEST as f64);
    let unnumbered = |name: &str| {
        let (stem, number) = name.rsplit_once('_')?;
        number.bytes().all(|digit| digit.is_ascii_digit()).then(|| stem.to_owned())
    };
    if bones(&names).iter().filter_map(|name| unnumbered(name)).count() as f64 >= most {
        names = names.into_iter().map(|name| unnumbered(&name).unwrap_or(name)).collect();
    }
    names = names.iter().map(|name| loose(name)).collect();
    // The second time round the names are reversed, and so lose a suffix, and are put back.
    for _ in 0..2 {
        let prefix = common_prefix(bones(&names), most.ceil() as usize);
        names = names.iter().map(|name| name.strip_prefix(&prefix).unwrap_or(name).chars().rev().collect()).collect();
    }
    names
}

/// The longest that at least `count` of the names have.
fn common_prefix(mut names: Vec<String>, count: usize) -> String {
    names.sort();
    let shared = |run: &[String]| {
        let pairs = run[0].chars().zip(run[count - 1].chars());
        pairs.take_while(|(a, b)| a == b).map(|(letter, _)| letter).collect::<String>()
    };
    names.windows(count).map(shared).max_by_key(String::len).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use stride_scene::{Node, Transform};

    use super::*;

    fn skeleton(name: impl Fn(usize, &str) -> String) -> Scene {
        let parts = ["Hips", "Spine", "Spine1", "Head", "LeftArm", "RightArm"].into_iter().enumerate();
        let bone = |(index, part)| Node { bone: true, ..Node::new(name(index, part), None, Transform::IDENTITY) };
        Scene { nodes: parts.map(bone).collect(), ..Scene::default() }
    }

    #[test]
    fn what_exporters_add_to_every_name_does_not_count() {
        let source = skeleton(|_, part| format!("mixamorig:{part}"));
        for target in [
            skeleton(|_, part| format!("mixamorig_{part}")),
            skeleton(|_, part| format!("mixamorig{part}")),
            skeleton(|index, part| format!("mixamorig:{part}_0{index}")),
            skeleton(|_, part| format!("{}_Armature", part.to_lowercase())),
        ] {
            assert_eq!(namesakes(&source, &target), source.node_ids().map(Some).collect::<Vec<_>>());
            assert_eq!((meant(&target, "left arm"), meant(&target, "Arm")), (Some(NodeId::new(4)), None));
        }
    }
}
