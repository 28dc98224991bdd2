//! What a scene holds: nodes, meshes, size, legs, and each clip's stride and speed.

mod body;

use std::fmt;

use serde::Serialize;
use stride_scene::notes::StepNote;
use stride_scene::{Clip, Mesh, Pose, Scene};

use self::body::BodyRow;
use crate::motion::{Actor, Cast, Motion, Stride};
use crate::tree::outline;
use crate::wording::{Style, count, fixed, length, printable, seconds};

/// Deeper nodes are indented no further.
const DEEPEST: usize = 40;

/// A description of a scene.
#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    /// The extent at rest along X, Y and Z, in metres.
    size: [f64; 3],
    /// Each is followed by all that is below it.
    nodes: Vec<NodeRow>,
    meshes: Vec<MeshRow>,
    materials: Vec<String>,
    legs: Vec<LegRow>,
    bodies: Vec<BodyRow>,
    clips: Vec<ClipRow>,
}

#[derive(Clone, Debug, Serialize)]
struct NodeRow {
    name: String,
    depth: usize,
    /// Any of `mesh`, `skin`, `camera` and `light`.
    holds: Vec<&'static str>,
}

#[derive(Clone, Debug, Serialize)]
struct MeshRow {
    name: String,
    vertices: usize,
    triangles: usize,
    morph_targets: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
struct LegRow {
    actor: String,
    hip: String,
    foot: String,
    length: f64,
}

#[derive(Clone, Debug, Serialize)]
struct ClipRow {
    name: String,
    duration: f64,
    fps: f64,
    /// The actors that go anywhere in it.
    actors: Vec<TravelRow>,
    /// When each step of each `do` begins.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steps: Vec<StepNote>,
}

#[derive(Clone, Debug, Serialize)]
struct TravelRow {
    name: String,
    travel: f64,
    in_place: bool,
    stride: Option<Stride>,
}

impl Inspection {
    /// Describes a scene.
    pub fn of(scene: &Scene) -> Self {
        let cast = Cast::of(scene);
        let node = |(id, depth)| {
            let node: &stride_scene::Node = &scene[id];
            let parts = [node.mesh.map(|_| "mesh"), node.skin.map(|_| "skin"), node.camera.map(|_| "camera")];
            let holds = parts.into_iter().chain([node.light.map(|_| "light")]).flatten().collect();
            NodeRow { name: node.name.clone(), depth, holds }
        };
        Self {
            size: scene.bounds(&Pose::rest(scene)).map_or([0.0; 3], |bounds| bounds.size().to_array()),
            nodes: outline(scene).into_iter().map(node).collect(),
            meshes: scene.meshes.iter().map(MeshRow::of).collect(),
            materials: scene.materials.iter().map(|material| material.name.clone()).collect(),
            legs: cast.actors.iter().flat_map(LegRow::all).collect(),
            bodies: cast.actors.iter().filter_map(BodyRow::of).collect(),
            clips: scene.clips.iter().map(|clip| ClipRow::of(scene, &cast, clip)).collect(),
        }
    }
}

impl MeshRow {
    fn of(mesh: &Mesh) -> Self {
        Self {
            name: mesh.name.clone(),
            vertices: mesh.primitives.iter().map(|primitive| primitive.positions.len()).sum(),
            triangles: mesh.primitives.iter().map(|primitive| primitive.triangles().len()).sum(),
            morph_targets: mesh.target_names.clone(),
        }
    }
}

impl LegRow {
    fn all(actor: &Actor) -> Vec<Self> {
        let scene = &*actor.excerpt.scene;
        let rows = actor.legs.iter().map(|limb| Self {
            actor: actor.name.clone(),
            hip: scene[limb.leg.hip()].name.clone(),
            foot: scene[limb.leg.foot].name.clone(),
            length: limb.leg.length,
        });
        rows.collect()
    }
}

impl ClipRow {
    fn of(scene: &Scene, cast: &Cast, clip: &Clip) -> Self {
        let actors = Motion::measure(scene, cast, clip).actors.into_iter().map(|moved| TravelRow {
            travel: moved.distance(),
            name: moved.name,
            in_place: moved.in_place,
            stride: moved.stride,
        });
        let actors = actors.filter(|actor| actor.travel > 0.001 || actor.stride.is_some()).collect();
        let steps = clip.notes().steps;
        Self { name: clip.name.clone(), duration: clip.duration, fps: clip.frame_rate(), actors, steps }
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |name: &str| Style::Text.name(name);
        section(f, "node", &self.nodes, |node| {
            let holds = if node.holds.is_empty() { String::new() } else { format!(" ({})", node.holds.join(", ")) };
            let shown = if node.name.is_empty() { "(unnamed)".into() } else { printable(&node.name) };
            format!("{}{shown}{holds}", "  ".repeat(node.depth.min(DEEPEST)))
        })?;
        section(f, "mesh", &self.meshes, |MeshRow { name: mesh, vertices, triangles, morph_targets }| {
            let targets = Some(morph_targets.len()).filter(|&targets| targets > 0);
            let targets = targets.map_or_else(String::new, |targets| format!(", {}", count(targets, "morph target")));
            format!("{}: {vertices} vertices, {}{targets}", name(mesh), count(*triangles, "triangle"))
        })?;
        section(f, "material", &self.materials, |material| name(material))?;
        let [x, y, z] = self.size.map(|metres| fixed(metres, 3));
        writeln!(f, "size: {x} m wide, {y} m high, {z} m deep")?;
        section(f, "leg", &self.legs, |leg| {
            format!("{} to {} of {}: {} m", name(&leg.hip), name(&leg.foot), name(&leg.actor), fixed(leg.length, 3))
        })?;
        self.bodies.iter().try_for_each(|body| write!(f, "{body}"))?;
        section(f, "clip", &self.clips, |clip| {
            let travels: Vec<String> = clip.actors.iter().map(|actor| actor.describe(clip.duration)).collect();
            let travels = match (&travels[..], &clip.actors[..]) {
                ([only], _) => format!(", {only}"),
                (_, actors) => {
                    actors.iter().zip(&travels).map(|(a, text)| format!("\n    {}: {text}", name(&a.name))).collect()
                }
            };
            let scripts = clip.steps.chunk_by(|a, b| a.actor == b.actor).map(|steps| {
                let starts: Vec<String> =
                    steps.iter().map(|it| format!("{} at {}", printable(&it.step), seconds(it.start))).collect();
                format!("\n    {} does: {}", name(&steps[0].actor), starts.join(", "))
            });
            let scripts: String = scripts.collect();
            format!(
                "{}: {} at {} fps{travels}{scripts}",
                name(&clip.name),
                seconds(clip.duration),
                (clip.fps * 100.0).round() / 100.0
            )
        })
    }
}

fn section<T>(f: &mut fmt::Formatter<'_>, noun: &str, rows: &[T], line: impl Fn(&T) -> String) -> fmt::Result {
    writeln!(f, "{}", count(rows.len(), noun))?;
    rows.iter().try_for_each(|row| writeln!(f, "  {}", line(row)))
}

impl TravelRow {
    fn describe(&self, duration: f64) -> String {
        let Some(Stride { length: stride, speed, direction: [x, z], root_motion, .. }) = self.stride else {
            let place = if self.in_place { ", in place" } else { "" };
            return format!("travels {} at {} m/s{place}", length(self.travel), fixed(self.travel / duration, 2));
        };
        let source = if root_motion { "from root motion" } else { "in place, from the feet" };
        let toward = way(x, z);
        format!("stride {} m, speed {} m/s toward {toward} ({source})", fixed(stride, 3), fixed(speed, 2))
    }
}

/// A level direction, by its axis if it has one.
fn way(x: f64, z: f64) -> String {
    match (x, z) {
        (_, 0.99..) => "+z".into(),
        (_, ..-0.99) => "-z".into(),
        (0.99.., _) => "+x".into(),
        (..-0.99, _) => "-x".into(),
        _ => format!("({}, {})", fixed(x, 2), fixed(z, 2)),
    }
}
