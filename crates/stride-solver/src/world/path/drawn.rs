//! The points of a curve that was drawn in another program.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use stride_scene::{NodeId, Pose, Scene, Topology};

use crate::Problem;
use crate::spec::{Import, Name};

/// A track is sampled no more than this many times.
const MOST_SAMPLES: f64 = 100_000.0;
/// A moving node's samples are at least this share of its whole way apart, so that a pause leaves no knot.
const LEAST_GAP: f64 = 1e-3;

/// In order, and in the file's world. A closed curve ends on its first point. With no name, the file must hold one
/// curve.
pub(super) fn points(from: &Import, node: Option<&Name>) -> Result<Vec<DVec3>, Problem> {
    let scene = &*from.scene;
    let name = |id: NodeId| scene[id].name.clone();
    let node = match node {
        Some(wanted) => scene.find_node(&wanted.text).ok_or_else(|| {
            Problem::unknown("node", wanted, scene.node_ids().map(name).filter(|name| !name.is_empty()).collect())
        })?,
        None => match scene.node_ids().filter(|&id| has_lines(scene, id)).collect::<Vec<_>>()[..] {
            [only] => only,
            ref curves => {
                let names: Vec<String> = curves.iter().take(4).map(|&id| format!("'{}'", name(id))).collect();
                let such_as =
                    if names.is_empty() { String::new() } else { format!(", such as {}", names.join(" or ")) };
                return Err(Problem::error(from.origin, format!("this file has {} curves", curves.len()))
                    .hint(format!("name a node with `node:`{such_as}")));
            }
        },
    };
    let fault = |fault: &str| Problem::error(from.origin, format!("'{}' {fault}", name(node)));
    let (pose, children) = (Pose::rest(scene), &scene.children()[node.index()]);
    let world = pose.world(scene);
    // Some exporters hang a curve's mesh from an empty of its name.
    if let Some(&holder) = [node].iter().chain(children).find(|&&id| has_lines(scene, id)) {
        let parts = scene.surface(holder, &pose, &world);
        let lines = parts.iter().filter(|(primitive, _)| primitive.topology == Topology::Lines);
        let edges = lines.flat_map(|(primitive, points)| {
            primitive.indices.as_chunks().0.iter().map(|ends: &[u32; 2]| ends.map(|end| points[end as usize]))
        });
        return strung(edges).ok_or_else(|| fault("branches, or is in pieces").hint("a path is one unbroken curve"));
    }
    track(scene, node)
        .or_else(|| {
            (children.len() > 1).then(|| children.iter().map(|child| world[child.index()].translation).collect())
        })
        .ok_or_else(|| {
            fault("is no curve: it has no lines or loose edges, no children and no motion")
                .hint("Blender writes a curve to glTF or FBX only with \"Loose Edges\" on, and with no bevel")
        })
}

fn has_lines(scene: &Scene, node: NodeId) -> bool {
    scene[node].mesh.is_some_and(|mesh| scene[mesh].primitives.iter().any(|part| part.topology == Topology::Lines))
}

/// Edges in any order, joined where their ends are in one place. It starts from the end that is written first.
fn strung(edges: impl Iterator<Item = [DVec3; 2]>) -> Option<Vec<DVec3>> {
    let (mut numbers, mut points, mut links) = (BTreeMap::new(), Vec::new(), Vec::<BTreeSet<usize>>::new());
    for ends in edges {
        let [from, to] = ends.map(|end| {
            *numbers.entry((end.as_vec3() + 0.0).to_array().map(f32::to_bits)).or_insert_with(|| {
                points.push(end);
                links.push(BTreeSet::new());
                points.len() - 1
            })
        });
        if from != to {
            links[from].insert(to);
            links[to].insert(from);
        }
    }
    if links.iter().any(|others| others.len() > 2) {
        return None;
    }
    let mut at = links.iter().position(|others| others.len() == 1).unwrap_or(0);
    let mut line = vec![*points.get(at)?];
    while let Some(next) = links[at].pop_first() {
        links[next].remove(&at);
        line.push(points[next]);
        at = next;
    }
    links.iter().all(BTreeSet::is_empty).then_some(line)
}

/// The way that a node goes in the first clip that moves it.
fn track(scene: &Scene, node: NodeId) -> Option<Vec<DVec3>> {
    scene.clips.iter().find_map(|clip| {
        let samples = (clip.duration * clip.frame_rate()).ceil().clamp(1.0, MOST_SAMPLES);
        let mut pose = Pose::rest(scene);
        let place = |sample: usize| {
            pose.apply(clip, clip.duration * sample as f64 / samples);
            pose.world_of(scene, node).translation
        };
        let mut points: Vec<DVec3> = (0..=samples as usize).map(place).collect();
        let (last, length) =
            (points[points.len() - 1], points.array_windows().map(|[a, b]| a.distance(*b)).sum::<f64>());
        points.dedup_by(|next, kept| next.distance(*kept) < LEAST_GAP * length);
        *points.last_mut()? = last;
        (length > super::SAME_POINT).then_some(points)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(edges: &[[u8; 2]]) -> Option<Vec<u8>> {
        let line = strung(edges.iter().map(|ends| ends.map(|end| DVec3::X * f64::from(end))))?;
        Some(line.iter().map(|point| point.x as u8).collect())
    }

    #[test]
    fn edges_in_any_order_make_one_line_or_one_ring() {
        assert_eq!(order(&[[2, 3], [1, 2], [4, 3], [2, 1]]), Some(vec![1, 2, 3, 4]));
        assert_eq!(order(&[[1, 2], [3, 1], [2, 3]]), Some(vec![1, 2, 3, 1]));
    }

    #[test]
    fn a_fork_two_pieces_and_nothing_are_no_path() {
        for edges in [&[[1, 2], [2, 3], [2, 4]][..], &[[1, 2], [3, 4]], &[]] {
            assert_eq!(order(edges), None);
        }
    }
}
