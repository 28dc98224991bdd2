//! What changed in a mesh or its skin.
//!
//! Vertices cannot be compared by index, so each attribute is turned into a displacement of the surface, and the
//! displaced surfaces are compared as clouds of points.

use glam::{DAffine3, DVec3, Vec3, Vec4};
use stride_scene::{Bounds, Mesh, NodeId, Pose, Primitive, Scene};

use super::Comparison;
use super::cloud::Matcher;
use super::pairing::Pairing;
use crate::wording::length;

/// The least change that counts in a texture coordinate, and in a normal, a colour or a skin weight.
const FINE: f64 = 1e-3;
const COARSE: f64 = 0.02;

/// One node's mesh, posed.
pub(super) struct Surface<'a> {
    parts: Vec<(&'a Primitive, Vec<DVec3>)>,
}

impl<'a> Surface<'a> {
    pub(super) fn new(scene: &'a Scene, node: NodeId, pose: &Pose, world: &[DAffine3]) -> Self {
        Self { parts: scene.surface(node, pose, world) }
    }

    pub(super) fn points(&self) -> Vec<DVec3> {
        self.displaced(0.0, |_, _| DVec3::ZERO)
    }

    /// The vertices that are drawn, each moved by `scale` times an attribute.
    fn displaced(&self, scale: f64, attribute: impl Fn(&Primitive, usize) -> DVec3) -> Vec<DVec3> {
        let mut cloud = Vec::new();
        for (primitive, points) in &self.parts {
            let mut drawn = vec![false; points.len()];
            primitive.indices.iter().for_each(|&vertex| drawn[vertex as usize] = true);
            let vertices = (0..points.len()).filter(|&vertex| drawn[vertex]);
            cloud.extend(vertices.map(|vertex| points[vertex] + attribute(primitive, vertex) * scale));
        }
        cloud
    }

    /// The middle of each triangle, lifted on its front, so that a flipped face shows.
    fn faces(&self, lift: f64) -> Vec<DVec3> {
        let faces = self.parts.iter().flat_map(|(primitive, points)| {
            primitive.triangles().iter().map(|corners| corners.map(|corner| points[corner as usize]))
        });
        // The lift shrinks with the face, since the normal of a sliver is noise.
        let lifted = |[a, b, c]: [DVec3; 3]| {
            let longest = a.distance(b).max(b.distance(c)).max(c.distance(a)).max(lift);
            (a + b + c) / 3.0 + ((b - a).cross(c - a) / longest).clamp_length_max(lift)
        };
        faces.map(lifted).collect()
    }

    fn most(&self, count: impl Fn(&Primitive) -> usize) -> usize {
        self.parts.iter().map(|(primitive, _)| count(primitive)).max().unwrap_or(0)
    }

    fn triangles(&self) -> usize {
        self.parts.iter().map(|(primitive, _)| primitive.triangles().len()).sum()
    }
}

/// Both rest poses.
pub(super) struct Rests {
    poses: [Pose; 2],
    worlds: [Vec<DAffine3>; 2],
    /// The new nodes where their old selves rest, so that a moved joint is not taken for a changed mesh.
    borrowed: Vec<DAffine3>,
}

impl Rests {
    pub(super) fn of(comparison: &Comparison) -> Self {
        let poses = [Pose::rest(comparison.old), Pose::rest(comparison.new)];
        let worlds = [poses[0].world(comparison.old), poses[1].world(comparison.new)];
        let mut borrowed = worlds[1].clone();
        comparison.nodes.pairs().for_each(|(old, new)| borrowed[new] = worlds[0][old]);
        Self { poses, worlds, borrowed }
    }
}

/// Two versions of a surface that have the same shape.
struct SameShapes<'a> {
    old: Surface<'a>,
    new: Surface<'a>,
    /// Well above the distance between the two.
    noise: f64,
    matcher: Matcher,
}

impl SameShapes<'_> {
    /// Whether an attribute differs anywhere by more than `least`. It is told which side it reads: 0 is the old.
    fn differ(&mut self, least: f64, attribute: impl Fn(usize, &Primitive, usize) -> DVec3) -> bool {
        let old = self.old.displaced(self.noise / least, |primitive, vertex| attribute(0, primitive, vertex));
        let new = self.new.displaced(self.noise / least, |primitive, vertex| attribute(1, primitive, vertex));
        self.apart(&old, &new)
    }

    fn apart(&mut self, old: &[DVec3], new: &[DVec3]) -> bool {
        self.matcher.distance(old, new, self.noise) > self.noise * 1.001
    }
}

impl Comparison<'_> {
    /// What changed in the mesh of a pair of nodes, and whether their skin weights did.
    pub(super) fn surface_changes(&self, pair: (NodeId, NodeId), rests: &Rests) -> (Vec<String>, bool) {
        let old = Surface::new(self.old, pair.0, &rests.poses[0], &rests.worlds[0]);
        let (points, mut matcher) = (old.points(), Matcher::default());
        let rounding = Bounds::of(points.iter().copied()).map_or(0.0, |b| b.min.abs().max(b.max.abs()).length() * 1e-5);
        let mut compare = |world| {
            let new = Surface::new(self.new, pair.1, &rests.poses[1], world);
            (matcher.distance(&points, &new.points(), rounding), new)
        };
        let own = compare(&rests.worlds[1]);
        let borrowed = (own.0 > 2.0 * rounding).then(|| compare(&rests.borrowed));
        let (gap, new) = borrowed.filter(|borrowed| borrowed.0 < own.0).unwrap_or(own);

        let mut changes = Vec::new();
        if old.triangles() != new.triangles() {
            changes.push(format!("{} triangles, was {}", new.triangles(), old.triangles()));
        }
        if gap > self.tolerance.max(2.0 * rounding) {
            changes.push(format!("shape, by up to {}", length(gap)));
        }
        if !changes.is_empty() {
            return (changes, false);
        }
        let mut twins = SameShapes { old, new, noise: (4.0 * gap).max(1e-9), matcher };
        let changes = self.attribute_changes(pair, &mut twins);
        (changes.into_iter().map(String::from).collect(), self.weights_differ(pair, &mut twins))
    }

    fn attribute_changes(&self, pair: (NodeId, NodeId), twins: &mut SameShapes) -> Vec<&'static str> {
        let sets =
            |twins: &SameShapes, count: fn(&Primitive) -> usize| twins.old.most(count).max(twins.new.most(count));
        let uvs = (0..sets(twins, |primitive| primitive.uvs.len())).any(|set| {
            twins.differ(FINE, |_, primitive, vertex| {
                primitive
                    .uvs
                    .get(set)
                    .map_or(DVec3::ZERO, |uvs| DVec3::new(uvs[vertex][0].into(), uvs[vertex][1].into(), 0.0))
            })
        });
        let colors = (0..sets(twins, |primitive| primitive.colors.len())).any(|set| {
            twins.differ(COARSE, |_, primitive, vertex| {
                let color = primitive.colors.get(set).map_or(Vec4::ONE, |colors| colors[vertex].into()).as_dvec4();
                color.truncate() + scatter(0) * color.w
            })
        });
        // Where one file leaves normals to the renderer, another format may have had to make them up.
        let all_have_normals = sets(twins, |primitive| primitive.normals.is_empty().into()) == 0;
        let normals =
            all_have_normals && twins.differ(COARSE, |_, primitive, vertex| vector(&primitive.normals, vertex));
        let materials = twins.differ(COARSE, |side, primitive, _| {
            let index = primitive.material.map(|material| material.index());
            // Materials that only one side has are reported as added or removed.
            let paired = |index| {
                if side == 0 { self.materials.new_of(index).and(Some(index)) } else { self.materials.old_of(index) }
            };
            index.and_then(paired).map_or(DVec3::ZERO, scatter)
        });
        let (old_faces, new_faces) = (twins.old.faces(4.0 * twins.noise), twins.new.faces(4.0 * twins.noise));
        let faces = Matcher::default().distance(&old_faces, &new_faces, twins.noise) > 3.0 * twins.noise;
        let found = [
            (faces, "faces"),
            (normals, "normals"),
            (uvs, "texture coordinates"),
            (colors, "vertex colours"),
            (materials, "assignment of materials"),
            (self.targets_differ(pair, twins), "morph targets"),
        ];
        found.into_iter().filter_map(|(differs, what)| differs.then_some(what)).collect()
    }

    fn targets_differ(&self, pair: (NodeId, NodeId), twins: &mut SameShapes) -> bool {
        let Some((old, new)) = self.old[pair.0].mesh.zip(self.new[pair.1].mesh) else { return false };
        let targets = pair_targets(&self.old[old], &self.new[new]);
        let positions = self.old[old].primitives.iter().flat_map(|primitive| &primitive.positions);
        let size = Bounds::of(positions.map(|&p| Vec3::from(p).as_dvec3())).map_or(0.0, |b| b.size().max_element());
        !(targets.added().is_empty() && targets.removed().is_empty())
            || targets.pairs().any(|(old, new)| {
                let offset = |side, primitive: &Primitive, vertex| {
                    vector(&primitive.targets[if side == 0 { old } else { new }].positions, vertex)
                };
                twins.differ((FINE * size).max(1e-9), offset)
            })
    }

    fn weights_differ(&self, pair: (NodeId, NodeId), twins: &mut SameShapes) -> bool {
        let Some((old, new)) = self.old[pair.0].skin.zip(self.new[pair.1].skin) else {
            return self.old[pair.0].skin.is_some() != self.new[pair.1].skin.is_some();
        };
        let old_self = |joint: &NodeId| self.nodes.old_of(joint.index()).unwrap_or(self.old.nodes.len());
        let pulls: [Vec<DVec3>; 2] = [
            self.old[old].joints.iter().map(|joint| scatter(joint.index())).collect(),
            self.new[new].joints.iter().map(old_self).map(scatter).collect(),
        ];
        twins.differ(COARSE, |side, primitive, vertex| {
            primitive.influences.of(vertex).map(|(joint, weight)| pulls[side][joint] * f64::from(weight)).sum()
        })
    }
}

/// Morph targets by name and then, for those that were unnamed, by place.
pub(super) fn pair_targets(old: &Mesh, new: &Mesh) -> Pairing {
    let (old, new) = (&old.target_names, &new.target_names);
    let mut pairing = Pairing::by_name(old, new, |name| name);
    pairing.join_rest(|a, b| a == b && (old[a].is_empty() || new[b].is_empty()));
    pairing
}

fn vector(list: &[[f32; 3]], vertex: usize) -> DVec3 {
    list.get(vertex).map_or(DVec3::ZERO, |&value| Vec3::from(value).as_dvec3())
}

/// A point for each index, far from those of its neighbours.
fn scatter(index: usize) -> DVec3 {
    (DVec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5) * (index + 1) as f64).fract() * 2.0 - 1.0
}
