//! The outermost vertices of each bone: enough of a mesh to tell where it touches the ground.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3, Vec3};
use stride_scene::{NodeId, Primitive, Scene};

/// A joint with this weight has a vertex to itself, and one with less than `SLIGHT` hardly moves it.
const WHOLE: f64 = 0.995;
const SLIGHT: f64 = 0.05;
/// The slopes, down over sideways, at which a rolling sole is outlined more finely.
const STEEP: [f64; 2] = [-2.5, -8.0];

/// Points that follow joints, as skinned vertices do.
#[derive(Clone, Debug, Default)]
pub struct Flesh {
    points: Vec<Vec<Pull>>,
}

/// One joint's part in placing a point.
#[derive(Clone, Copy, Debug)]
pub struct Pull {
    /// What pulls.
    pub joint: NodeId,
    /// The point in the joint's space.
    pub local: DVec3,
    /// Those of one point add up to 1.
    pub weight: f64,
}

/// What else pulls on a joint's vertex. Each kind bulges in its own way as joints bend, so has its own outline.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Blend {
    None,
    Neighbours,
    /// A distant joint, as a slip in painting weights leaves it.
    Stray,
}

impl Blend {
    fn of(scene: &Scene, main: &Pull, pulls: &[Pull]) -> Self {
        let is_near = |a: NodeId, b: NodeId| a == b || scene.ancestors(a).take(2).any(|ancestor| ancestor == b);
        let strays =
            |pull: &Pull| pull.weight > SLIGHT && !is_near(pull.joint, main.joint) && !is_near(main.joint, pull.joint);
        match main.weight {
            WHOLE.. => Self::None,
            _ if pulls.iter().any(strays) => Self::Stray,
            _ => Self::Neighbours,
        }
    }
}

/// A node that may hold a mesh.
#[derive(Clone, Copy)]
pub(crate) struct MeshHolder {
    pub(crate) node: NodeId,
    /// What the mesh follows if it has no skin: the node itself, or its parent.
    pub(crate) owner: NodeId,
}

impl Flesh {
    /// The points in a pose, given its world matrices.
    #[inline]
    pub fn points(&self, world: &[DAffine3]) -> impl Iterator<Item = DVec3> {
        self.points.iter().map(|pulls| place(pulls, world))
    }

    /// The height of the lowest point; infinite if there are none.
    pub fn lowest(&self, world: &[DAffine3]) -> f64 {
        self.points(world).map(|point| point.y).fold(f64::INFINITY, f64::min)
    }

    /// How many points there are.
    pub fn len(&self) -> usize {
        self.points.len()
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    /// For each point, what moves it.
    pub fn pulls(&self) -> impl Iterator<Item = &[Pull]> {
        self.points.iter().map(Vec::as_slice)
    }

    /// Every joint that moves a point, with repeats.
    pub fn joints(&self) -> impl Iterator<Item = NodeId> {
        self.points.iter().flatten().map(|pull| pull.joint)
    }

    /// Adds a point that is fixed in a joint's space.
    pub(crate) fn push(&mut self, joint: NodeId, local: DVec3) {
        self.points.push(vec![Pull { joint, local, weight: 1.0 }]);
    }

    /// Takes off the last point, unless it is the only one, and says whether it did.
    pub(crate) fn pop(&mut self) -> bool {
        self.points.len() > 1 && self.points.pop().is_some()
    }

    /// Adds those of another's points whose place in a pose passes a test.
    pub(crate) fn take_from(&mut self, other: &Self, world: &[DAffine3], keep: impl Fn(DVec3) -> bool) {
        self.points.extend(other.points.iter().filter(|pulls| keep(place(pulls, world))).cloned());
    }

    /// For each joint, the outermost of the vertices that follow it more than any other.
    pub(crate) fn by_joint(scene: &Scene, parts: &[MeshHolder], world: &[DAffine3]) -> BTreeMap<NodeId, Self> {
        let directions = directions();
        let mut outermost: BTreeMap<(NodeId, Blend), Vec<(f64, FleshPoint)>> = BTreeMap::new();
        let mut pulls = Vec::new();
        for vertex in vertices(scene, parts) {
            vertex.pulls(scene, &mut pulls);
            let Some(main) = pulls.iter().max_by(|a, b| a.weight.total_cmp(&b.weight)) else { continue };
            let point = place(&pulls, world);
            let best = outermost
                .entry((main.joint, Blend::of(scene, main, &pulls)))
                .or_insert_with(|| vec![(f64::MIN, vertex); directions.len()]);
            for (direction, best) in directions.iter().zip(best) {
                if point.dot(*direction) > best.0 {
                    *best = (point.dot(*direction), vertex);
                }
            }
        }
        let mut by_joint: BTreeMap<NodeId, Self> = BTreeMap::new();
        for ((joint, _), best) in outermost {
            let mut kept = Vec::new();
            for (_, vertex) in best {
                vertex.pulls(scene, &mut pulls);
                if !kept.contains(&place(&pulls, world)) {
                    kept.push(place(&pulls, world));
                    by_joint.entry(joint).or_default().points.push(pulls.clone());
                }
            }
        }
        by_joint
    }
}

#[inline]
fn place(pulls: &[Pull], world: &[DAffine3]) -> DVec3 {
    pulls.iter().map(|pull| world[pull.joint.index()].transform_point3(pull.local) * pull.weight).sum()
}

/// Every way, and more finely downward, where a rolling sole meets the ground.
fn directions() -> Vec<DVec3> {
    let grid = |sideways: &'static [f64], up: &'static [f64]| {
        let pairs = sideways.iter().flat_map(move |&x| sideways.iter().map(move |&z| (x, z)));
        pairs.flat_map(move |(x, z)| up.iter().map(move |&y| DVec3::new(x, y, z)))
    };
    let all = grid(&[-1.0, 0.0, 1.0], &[-1.0, 0.0, 1.0]).chain(grid(&[-1.0, 0.0, 1.0], &STEEP));
    all.filter_map(DVec3::try_normalize).collect()
}

#[derive(Clone, Copy)]
struct FleshPoint<'a> {
    part: MeshHolder,
    primitive: &'a Primitive,
    index: usize,
}

fn vertices<'a>(scene: &'a Scene, parts: &'a [MeshHolder]) -> impl Iterator<Item = FleshPoint<'a>> {
    let shown = parts.iter().copied().filter(|part| !scene[part.node].hidden);
    let meshes = shown.filter_map(|part| Some((part, scene[part.node].mesh?)));
    let primitives =
        meshes.flat_map(|(part, mesh)| scene[mesh].primitives.iter().map(move |primitive| (part, primitive)));
    primitives.flat_map(|(part, primitive)| {
        (0..primitive.positions.len()).map(move |index| FleshPoint { part, primitive, index })
    })
}

impl FleshPoint<'_> {
    fn pulls(&self, scene: &Scene, pulls: &mut Vec<Pull>) {
        let position = Vec3::from(self.primitive.positions[self.index]).as_dvec3();
        let MeshHolder { node, owner } = self.part;
        pulls.clear();
        match scene[node].skin.filter(|_| self.primitive.influences.per_vertex > 0) {
            Some(skin) => pulls.extend(self.primitive.influences.of(self.index).map(|(slot, weight)| Pull {
                joint: scene[skin].joints[slot],
                local: scene[skin].inverse_binds[slot].transform_point3(position),
                weight: f64::from(weight),
            })),
            None if owner == node => pulls.push(Pull { joint: node, local: position, weight: 1.0 }),
            None => pulls.push(Pull {
                joint: owner,
                local: scene[node].rest.matrix().transform_point3(position),
                weight: 1.0,
            }),
        }
    }
}
