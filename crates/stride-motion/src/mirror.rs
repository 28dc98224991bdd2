//! Swapping left and right in a take, whatever the axes of its bones.
//!
//! Each joint turns from a symmetric pose as its partner does in a mirror. So bones keep their own lengths, which in
//! captures differ from side to side.

use glam::{DAffine3, DQuat, DVec3};
use stride_scene::{NodeId, Scene, Transform};

use crate::puppet::Puppet;
use crate::retarget::{Reference, grown};
use crate::space::ParentSpace;
use crate::take::Take;

/// Nodes whose places mirror each other within this, in leg lengths, are partners.
const OPPOSITE: f64 = 0.02;
/// The ends of the names of shapes that are on one side.
const SIDES: [[&str; 2]; 6] =
    [["Left", "Right"], ["left", "right"], ["_L", "_R"], [".L", ".R"], ["_l", "_r"], [".l", ".r"]];

/// Mirrors a take that has +Y up, and gives each node's partner.
pub fn mirror(puppet: &Puppet, take: &mut Take) -> Vec<Option<NodeId>> {
    let (scene, body) = (puppet.scene, &puppet.body);
    let partners = partners(puppet);
    let reference = Reference::even(puppet, take);
    // A capture has no middle of its own, so it is mirrored across x = 0.
    let is_modelled = body.has_mesh && !puppet.is_lopsided();
    let middle = DVec3::X * puppet.pelvis.place(&puppet.stand).x;
    let own = if is_modelled { DAffine3::from_translation(-middle) * body.squaring() } else { DAffine3::IDENTITY };
    let (back, flip) = (own.inverse(), DVec3::new(-1.0, 1.0, 1.0));
    let in_body = scene.below(&body.carriers);
    let is_jointed = |node: NodeId| in_body[node.index()] && !body.carriers.contains(&node);
    let shapes = shape_partners(scene);

    for pose in &mut take.poses {
        let (was, before) = (pose.clone(), pose.world(scene).into_iter().map(|it| own * it).collect::<Vec<_>>());
        let turn = |node: NodeId| reference.turn(node, &before[node.index()]);
        let mut world: Vec<DAffine3> = Vec::with_capacity(scene.nodes.len());
        for node in scene.node_ids() {
            let parent = scene[node].parent.map_or(DAffine3::IDENTITY, |parent| world[parent.index()]);
            if let Some(partner) = partners[node.index()] {
                let [x, y, z, w] = turn(partner).to_array();
                let turned = DAffine3::from_quat(DQuat::from_xyzw(x, -y, -z, w) * reference.bend(node));
                let wanted = DAffine3 {
                    translation: flip * before[partner.index()].translation,
                    ..turned * puppet.stand[node.index()]
                };
                let mut local = ParentSpace::new(parent).local(back * wanted, body.stand[node].scale);
                let axes = |of: NodeId| Transform::from_matrix(puppet.stand[of.index()]).rotation;
                let [x, y, z, w] = axes(node).to_array();
                local.scale = grown(
                    local.scale,
                    was[partner].scale / body.stand[partner].scale,
                    axes(partner).inverse() * DQuat::from_xyzw(x, -y, -z, w),
                );
                if let Some((ours, theirs)) = scene[node].parent.zip(scene[partner].parent).filter(|_| is_jointed(node))
                {
                    let slide = puppet.stand[theirs.index()]
                        .transform_vector3(was[partner].translation - body.stand[partner].translation);
                    local.translation = body.stand[node].translation
                        + ParentSpace::new(puppet.stand[ours.index()]).offset(flip * slide);
                }
                pose[node] = local;
            }
            world.push(parent * pose[node].matrix());
        }
        for (node, weights) in &mut pose.weights {
            let swaps = scene[*node].mesh.iter().flat_map(|mesh| &shapes[mesh.index()]);
            swaps.filter(|&&[a, b]| a.max(b) < was.weights[node].len()).for_each(|&[a, b]| weights.swap(a, b));
        }
    }
    partners
}

/// For each node, the one that it takes its motion from: itself in the middle of the body. One with none, as a sword
/// in one hand, keeps its own.
fn partners(puppet: &Puppet) -> Vec<Option<NodeId>> {
    let (scene, body) = (puppet.scene, &puppet.body);
    let (children, middle) = (scene.children(), puppet.pelvis.place(&puppet.stand).x);
    let tops: Vec<NodeId> = scene.node_ids().filter(|&node| scene[node].parent.is_none()).collect();
    let holders = body.carriers.iter().flat_map(|&carrier| scene.ancestors(carrier)).chain([body.root]);
    let mut partners: Vec<Option<NodeId>> = vec![None; scene.nodes.len()];
    for node in holders.chain(body.line.iter().copied()).chain(body.trunk.iter().copied()) {
        partners[node.index()] = Some(node);
    }
    let mutual = |node: NodeId| body.partner(node).filter(|&other| body.partner(other) == Some(node));
    let is_joint = crate::retarget::bones(scene);
    for &node in puppet.skeleton.nodes().iter().filter(|node| is_joint[node.index()]) {
        let opposite = puppet.at(node).with_x(2.0 * middle - puppet.at(node).x);
        let off = |other: NodeId| puppet.at(other).distance(opposite);
        let across = || {
            let row = scene[node].parent.map_or(Some(&tops), |it| Some(&children[partners[it.index()]?.index()]))?;
            let free = row.iter().copied().filter(|&other| mutual(other).is_none() && is_joint[other.index()]);
            let near = free.filter(|&other| off(other) < OPPOSITE * body.scale());
            near.min_by(|&a, &b| (b == node).cmp(&(a == node)).then(off(a).total_cmp(&off(b))))
        };
        partners[node.index()] = partners[node.index()].or(mutual(node)).or_else(across);
    }
    partners
}

/// For each mesh, the pairs of its shapes that differ only in their side.
fn shape_partners(scene: &Scene) -> Vec<Vec<[usize; 2]>> {
    let pairs = |names: &[String]| -> Vec<[usize; 2]> {
        let right = |name: &String| {
            let other = SIDES.iter().find_map(|[left, right]| Some(format!("{}{right}", name.strip_suffix(left)?)))?;
            names.iter().position(|known| *known == other)
        };
        names.iter().enumerate().filter_map(|(left, name)| Some([left, right(name)?])).collect()
    };
    scene.meshes.iter().map(|mesh| pairs(&mesh.target_names)).collect()
}
