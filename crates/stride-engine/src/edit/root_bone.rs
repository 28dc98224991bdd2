//! The bone that root motion goes on.

use stride_host::{Diagnostic, Result, nearest};
use stride_motion::puppet::Puppet;
use stride_motion::retarget::meant;
use stride_scene::{Node, NodeId, Scene, Transform};

/// What a bone is called that is added unasked. Unreal and Godot look for this.
const ROOT: &str = "root";

/// The bone that the user names; none if each body is to use its own. A skeleton that begins at its hips, as
/// Mixamo's and most captures do, is given a root, which takes the name.
pub(super) fn root_bone(scene: &mut Scene, name: Option<&str>) -> Result<Option<NodeId>> {
    if let Some(named) = name.and_then(|name| meant(scene, name)) {
        return Ok(Some(named));
    }
    let rootless = match &Puppet::all(scene)[..] {
        [only] if only.root().is_none() => Some(only.body.carriers.clone()),
        _ => None,
    };
    match (rootless, name) {
        (Some(carriers), _) => {
            let free = (1..).map(|nth| if nth == 1 { ROOT.into() } else { format!("{ROOT}_{nth}") });
            let mut free = name.map(String::from).into_iter().chain(free).filter(|it| scene.find_node(it).is_none());
            let name = free.next().unwrap_or_default();
            Ok(Some(insert_above(scene, &carriers, name)))
        }
        (None, None) => Ok(None),
        (None, Some(name)) => {
            let error = Diagnostic::error(format!("there is no bone '{name}' to put the root motion on"));
            let meant = nearest(name, scene.nodes.iter().map(|node| &*node.name));
            Err(meant.into_iter().fold(error, |error, meant| error.hint(format!("did you mean '{meant}'?"))).into())
        }
    }
}

/// Adds a bone that moves nothing as the parent of the first of some nodes, and of those beside it.
fn insert_above(scene: &mut Scene, nodes: &[NodeId], name: String) -> NodeId {
    let (new, parent) = (nodes[0], scene[nodes[0]].parent);
    let moved = |node: NodeId| if node < new { node } else { NodeId::new(node.index() + 1) };
    let children: Vec<NodeId> = nodes.iter().copied().filter(|&node| scene[node].parent == parent).map(moved).collect();
    scene.nodes.iter_mut().for_each(|node| node.parent = node.parent.map(moved));
    scene.nodes.insert(new.index(), Node { bone: true, ..Node::new(name, parent, Transform::IDENTITY) });
    children.iter().for_each(|&child| scene[child].parent = Some(new));
    scene.clips.iter_mut().flat_map(|clip| &mut clip.tracks).for_each(|track| track.node = moved(track.node));
    for stage in &mut scene.stages {
        stage.roots.iter_mut().for_each(|root| *root = moved(*root));
        if stage.roots.extract_if(.., |root| children.contains(root)).count() > 0 {
            stage.roots.push(new);
        }
    }
    // An importer makes a bone only of what a skin lists.
    let first = scene[moved(new)].rest.matrix();
    for skin in &mut scene.skins {
        skin.joints.iter_mut().for_each(|joint| *joint = moved(*joint));
        if let Some(slot) = skin.joints.iter().position(|&joint| joint == moved(new)) {
            skin.joints.push(new);
            skin.inverse_binds = skin.inverse_binds.iter().copied().chain([first * skin.inverse_binds[slot]]).collect();
        }
    }
    new
}
