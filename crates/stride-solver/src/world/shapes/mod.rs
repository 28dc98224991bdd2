//! The skinned mesh of declared bones. Every solid is closed and wound outward.

mod builder;
mod lathe;
mod tube;

use std::collections::{BTreeMap, HashMap};

use glam::{DQuat, DVec3};
use stride_scene::{Influences, Mesh, Node, NodeId, Pose, Primitive, Scene, Skin, Transform};

pub(crate) use self::builder::{MeshBuilder, PolygonCorner, chequer};
use self::lathe::Ring;
use self::tube::Cap;
use crate::spec::{self, Shape};
use crate::{Bound, Problem, Settings};

const DEFAULT_COLOR: [u8; 3] = [222, 170, 96];
const PROP_COLOR: [u8; 3] = [90, 140, 210];
/// The brightness of a chequer's second colour.
const SHADE: f32 = 0.35;
/// A wheel of so many is within 0.22% of its radius.
const ROLLING: Roundness = Roundness { segments: 48, sectors: 8 };
const LIMB: Roundness = Roundness { segments: 24, sectors: 4 };
/// The thickness of a chain that gives none, as a share of its length: about that of a limb.
const SLENDER: f64 = 0.08;

/// One part of the mesh. Points are in the rig's space.
pub(crate) enum Solid<'a> {
    /// A bone that has a shape.
    Bone(NodeId, &'a spec::Bone),
    /// A chain, with a joint for each of its points.
    Chain(Vec<NodeId>, &'a spec::Chain),
}

/// How a ring is divided.
#[derive(Clone, Copy)]
struct Roundness {
    segments: usize,
    /// Of the chequer.
    sectors: usize,
}

/// Refuses solids that would be too many for one skin, or take too much memory.
pub(crate) fn check(solids: &[Solid], settings: &Settings, rig: &spec::Name) -> Result<(), Problem> {
    /// Stretching may give each joint two more, and a skin numbers them in 16 bits.
    const MOST_JOINTS: usize = 20_000;
    let size = |solid: &Solid| match solid {
        Solid::Bone(_, spec::Bone { shape: Some(Shape::Box(_)), .. }) => (1, 1_000),
        Solid::Bone(..) => (1, 100_000),
        Solid::Chain(joints, _) => (joints.len(), 20_000 * joints.len()),
    };
    let (joints, bytes) = solids.iter().map(size).fold((0, 0.0), |sum, size| (sum.0 + size.0, sum.1 + size.1 as f64));
    if joints > MOST_JOINTS {
        let message = format!("rig '{}' has {joints} bones with shapes, and may have {MOST_JOINTS}", rig.text);
        return Err(Problem::error(rig.origin, message).hint("split it into several rigs"));
    }
    settings.check(Bound::Bytes, bytes, rig.origin)
}

/// Adds one skinned mesh, on a root node of this name. The joints are at rest.
pub(crate) fn add(scene: &mut Scene, name: &str, solids: &[Solid]) {
    let mut parts = Solids::default();
    let children = scene.children();
    for solid in solids {
        match solid {
            Solid::Bone(joint, bone) => parts.add_bone(*joint, bone),
            Solid::Chain(joints, chain) => {
                let carries = joints.last().is_some_and(|tip| !children[tip.index()].is_empty());
                parts.add_chain(joints, chain, carries);
            }
        }
    }
    parts.attach(scene, name);
}

/// Adds a mesh with no skin: a chequered sphere that stands on the origin.
pub(crate) fn add_sphere(scene: &mut Scene, name: &str, radius: f64, color: [u8; 3]) {
    let mut parts = Solids::default();
    parts.add_rings(&sphere(radius, DVec3::Y * radius), ROLLING, color, 0);
    parts.attach_rigid(scene, name);
}

/// Adds a mesh with no skin: a shape about the origin, and round about Y if it is round.
pub(crate) fn add_rigid(scene: &mut Scene, name: &str, shape: Shape, color: Option<[u8; 3]>) {
    let mut parts = Solids::default();
    let upright = DQuat::from_rotation_arc(DVec3::X, DVec3::Y);
    parts.add_shape(shape, [DVec3::ZERO, DVec3::Y], upright, color.unwrap_or(PROP_COLOR), 0);
    parts.attach_rigid(scene, name);
}

fn sphere(radius: f64, at: DVec3) -> Vec<Ring> {
    let rings = lathe::capsule(radius, 0.0, ROLLING.segments / 4);
    rings.into_iter().map(|ring| ring.placed(at, DQuat::IDENTITY)).collect()
}

/// Solids, sorted into one primitive for each material.
#[derive(Default)]
struct Solids {
    joints: Vec<NodeId>,
    /// By colour, and whether it is the chequer's second.
    primitives: BTreeMap<([u8; 3], usize), Primitive>,
}

impl Solids {
    fn add_bone(&mut self, joint: NodeId, bone: &spec::Bone) {
        let Some(shape) = bone.shape else { return };
        let (color, ends) = (bone.color.unwrap_or(DEFAULT_COLOR), [bone.at, bone.to.unwrap_or(bone.at)]);
        self.add_shape(shape, ends, DQuat::IDENTITY, color, self.joints.len());
        self.joints.push(joint);
    }

    /// About `at` or, for a capsule, from there `to` another point. `axle` turns X to the axis of what is round.
    fn add_shape(&mut self, shape: Shape, [at, to]: [DVec3; 2], axle: DQuat, color: [u8; 3], slot: usize) {
        let (rings, frame, roundness) = match shape {
            Shape::Box(size) => return self.add_sheet(cuboid(at, size), (color, 0), |_| slot as f64),
            Shape::Sphere(radius) => (sphere(radius, DVec3::ZERO), axle, ROLLING),
            Shape::Cylinder(radius, width) => (lathe::cylinder(radius, width), axle, ROLLING),
            Shape::Torus(major, minor) => (lathe::torus(major, minor), axle, ROLLING),
            Shape::Capsule(radius) => {
                let (along, length) = (to - at).normalize_and_length();
                (lathe::capsule(radius, length, LIMB.segments / 4), DQuat::from_rotation_arc(DVec3::X, along), LIMB)
            }
        };
        let rings: Vec<Ring> = rings.into_iter().map(|ring| ring.placed(at, frame)).collect();
        self.add_rings(&rings, roundness, color, slot);
    }

    /// `carries` says whether a bone hangs from the tip, as a foot does from an ankle.
    fn add_chain(&mut self, joints: &[NodeId], chain: &spec::Chain, carries: bool) {
        let length: f64 = chain.through.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
        let radius = chain.thickness.unwrap_or(SLENDER * length) / 2.0;
        let start = if chain.parent.is_some() { Cap::Socket } else { Cap::Round };
        let raised = chain.through.last().is_some_and(|tip| tip.y >= radius);
        let end = match (carries && raised, chain.is_leg) {
            (true, _) => Cap::Socket,
            (false, true) => Cap::Point,
            (false, false) => Cap::Round,
        };
        let rings = tube::rings(&chain.through, radius, [start, end]);
        self.add_rings(&rings, LIMB, chain.color.unwrap_or(DEFAULT_COLOR), self.joints.len());
        self.joints.extend(joints);
    }

    /// `slot` is the place in the skin of the first joint that the rings follow.
    fn add_rings(&mut self, rings: &[Ring], Roundness { segments, sectors }: Roundness, color: [u8; 3], slot: usize) {
        let key = |position: [f32; 3]| position.map(f32::to_bits);
        let circles: Vec<Vec<PolygonCorner>> = rings.iter().map(|ring| ring.vertices(segments)).collect();
        let mut follows = HashMap::new();
        for (ring, circle) in rings.iter().zip(&circles) {
            follows.extend(circle.iter().map(|vertex| (key(vertex.position.as_vec3().into()), ring.joint)));
        }
        let mut sheets = [MeshBuilder::default(), MeshBuilder::default()];
        for (ring, pair) in rings.iter().zip(circles.windows(2)) {
            for segment in 0..segments {
                let next = (segment + 1) % segments;
                let sheet = &mut sheets[(ring.band + segment * sectors / segments) % 2];
                sheet.add_polygon(&[pair[0][segment], pair[0][next], pair[1][next], pair[1][segment]]);
            }
        }
        for (shade, sheet) in sheets.into_iter().enumerate() {
            self.add_sheet(sheet, (color, shade), |position| slot as f64 + follows[&key(position)]);
        }
    }

    /// `follows` gives a vertex's place among the skin's joints; between two, it follows both.
    fn add_sheet(&mut self, sheet: MeshBuilder, look: ([u8; 3], usize), follows: impl Fn([f32; 3]) -> f64) {
        if sheet.is_empty() {
            return;
        }
        let (part, whole) = (sheet.into_primitive(), self.primitives.entry(look).or_default());
        let first = whole.positions.len() as u32;
        whole.indices.extend(part.indices.iter().map(|index| first + index));
        whole.influences.per_vertex = 2;
        for place in part.positions.iter().map(|&position| follows(position)) {
            let share = place.fract() as f32;
            whole.influences.joints.extend([place as u16, if share > 0.0 { place.ceil() as u16 } else { 0 }]);
            whole.influences.weights.extend([1.0 - share, share]);
        }
        whole.positions.extend(part.positions);
        whole.normals.extend(part.normals);
    }

    fn mesh(&mut self, scene: &mut Scene, name: &str) -> Mesh {
        let primitives = std::mem::take(&mut self.primitives).into_iter().map(|((color, shade), primitive)| {
            let [red, green, blue] = color;
            let materials = chequer(&format!("{name}_{red:02x}{green:02x}{blue:02x}"), color, SHADE);
            Primitive { material: Some(scene.add_material(materials[shade].clone())), ..primitive }
        });
        Mesh { name: name.into(), primitives: primitives.collect(), ..Mesh::default() }
    }

    fn attach_rigid(mut self, scene: &mut Scene, name: &str) {
        let mut mesh = self.mesh(scene, name);
        for primitive in &mut mesh.primitives {
            primitive.influences = Influences::default();
        }
        let mesh = Some(scene.add_mesh(mesh));
        scene.add_node(Node { mesh, ..Node::new(name, None, Transform::IDENTITY) });
    }

    fn attach(mut self, scene: &mut Scene, name: &str) {
        if self.primitives.is_empty() {
            return;
        }
        let mesh = self.mesh(scene, name);
        let world = Pose::rest(scene).world(scene);
        let inverse_binds = self.joints.iter().map(|joint| world[joint.index()].inverse()).collect();
        let skin = Some(scene.add_skin(Skin { name: name.into(), joints: self.joints, inverse_binds }));
        let mesh = Some(scene.add_mesh(mesh));
        scene.add_node(Node { mesh, skin, ..Node::new(name, None, Transform::IDENTITY) });
    }
}

fn cuboid(center: DVec3, size: DVec3) -> MeshBuilder {
    let mut sheet = MeshBuilder::default();
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let (normal, across) = (DVec3::AXES[axis] * sign, DVec3::AXES[(axis + 1) % 3]);
        let up = normal.cross(across);
        let corners = [across + up, up - across, -across - up, across - up];
        sheet.add_polygon(
            &corners.map(|corner| PolygonCorner { position: center + (normal + corner) * size / 2.0, normal }),
        );
    }
    sheet
}

#[cfg(test)]
mod tests;
