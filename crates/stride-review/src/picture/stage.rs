//! One clip of one scene, ready to be posed and drawn.

use std::borrow::Cow;

use glam::{DAffine3, DMat3, DVec3, Vec3};
use stride_scene::notes::TravelNote;
use stride_scene::{Bounds, Clip, Ground, MaterialId, NodeId, Pose, Primitive, Scene};

use super::PictureError;
use super::bones::{self, PosedLink, StickFigure};
use super::paint::DecodedTextures;
use super::subject::PictureSubject;
use crate::motion::noted;

pub(super) struct PictureStage<'a> {
    pub(super) scene: &'a Scene,
    pub(super) clip: Option<&'a Clip>,
    pub(super) subject: PictureSubject,
    /// The diagonal of the box round one actor, in metres.
    pub(super) size: f64,
    /// The ground's meshes. With none, it is a level floor.
    pub(super) terrain: Vec<StagePart<'a>>,
    /// The same, for finding heights.
    pub(super) ground: Ground,
    /// The height of a level floor.
    pub(super) floor: f64,
    /// The times of the clip's first key and of its end.
    pub(super) span: (f64, f64),
    pub(super) textures: DecodedTextures<'a>,
    skeleton: StickFigure,
    /// For each actor that is held in place, the nodes that its travel would have moved.
    pub(super) travels: Vec<(Vec<bool>, TravelNote)>,
}

/// A primitive where it is at one moment.
#[derive(Clone)]
pub(super) struct StagePart<'a> {
    pub(super) primitive: Cow<'a, Primitive>,
    pub(super) points: Vec<DVec3>,
    /// Of any length. With none, it is shaded flat.
    pub(super) normals: Vec<Vec3>,
}

impl StagePart<'_> {
    pub(super) fn of_triangles(triangles: &[[DVec3; 3]]) -> Self {
        let points = triangles.as_flattened().to_vec();
        let primitive = Primitive { indices: (0..points.len() as u32).collect(), ..Primitive::default() };
        Self { primitive: Cow::Owned(primitive), points, normals: Vec::new() }
    }
}

/// All that stands on the ground at one moment.
#[derive(Default)]
pub(super) struct StageMoment<'a> {
    pub(super) subject: Vec<StagePart<'a>>,
    pub(super) scenery: Vec<StagePart<'a>>,
    pub(super) bones: Vec<PosedLink>,
}

impl StageMoment<'_> {
    pub(super) fn points(&self) -> impl Iterator<Item = DVec3> {
        self.subject.iter().flat_map(|part| part.points.iter().copied())
    }
}

impl<'a> PictureStage<'a> {
    pub(super) fn new(scene: &'a Scene, clip: Option<&'a Clip>, actor: Option<&str>) -> Result<Self, PictureError> {
        let subject = PictureSubject::find(scene, clip, actor)?;
        let notes = clip.map(Clip::notes).unwrap_or_default();
        let moved = |travel: TravelNote| {
            let is_top = |id: &NodeId| scene[*id].name == travel.actor && scene[*id].notes().actor.is_some();
            Some((scene.below(&[scene.node_ids().find(is_top)?]), travel))
                .filter(|(_, travel)| !travel.frames.is_empty())
        };
        let mut stage = Self {
            scene,
            clip,
            size: 1.0,
            terrain: Vec::new(),
            ground: Ground::default(),
            floor: 0.0,
            span: clip.map_or((0.0, 0.0), |clip| (clip.start().min(clip.duration), clip.duration)),
            textures: DecodedTextures::new(scene),
            skeleton: StickFigure::of(scene, &subject),
            travels: notes.travel.into_iter().filter_map(moved).collect(),
            subject,
        };
        stage.lay_ground(&notes.ground);
        stage.measure()?;
        Ok(stage)
    }

    fn lay_ground(&mut self, unexported: &[[[f64; 3]; 3]]) {
        let rest = Pose::rest(self.scene);
        self.terrain = self.parts(&self.subject.ground, &rest, &rest.world(self.scene));
        if self.terrain.is_empty() && !unexported.is_empty() {
            let triangles: Vec<_> = unexported.iter().map(|corners| corners.map(DVec3::from)).collect();
            self.terrain.push(StagePart::of_triangles(&triangles));
        }
        self.ground = Ground::new(self.terrain.iter().flat_map(|part| {
            part.primitive.triangles().iter().map(|corners| corners.map(|corner| part.points[corner as usize]))
        }));
    }

    fn measure(&mut self) -> Result<(), PictureError> {
        const FARTHEST: f64 = 1e12;
        let (meshes, (start, end)) = (self.subject.meshes_of_first(self.scene), self.span);
        let first = self.bounds(&meshes, start);
        let first = first.ok_or_else(|| PictureError::new("there is nothing to draw: no triangles and no bones"))?;
        if !(first.size().is_finite() && first.min.abs().max(first.max.abs()).max_element() < FARTHEST) {
            return Err(PictureError::new("the scene is too large to draw"));
        }
        self.size = Some(first.size().length()).filter(|&size| size > 1e-9).unwrap_or(1.0);
        if self.subject.actors.is_empty() {
            // Another tool's model may be centred on the origin, or be far above it, and not stand at y = 0.
            // A character stands on its skin, whatever a sword in its hand goes through.
            let skinned: Vec<NodeId> = meshes.iter().copied().filter(|&id| self.scene[id].skin.is_some()).collect();
            let body = if skinned.is_empty() { &meshes } else { &skinned };
            let moments = (0..=8).filter_map(|step| self.bounds(body, start + (end - start) * f64::from(step) / 8.0));
            let lowest = moments.reduce(Bounds::union).unwrap_or(first).min.y.max(-FARTHEST);
            self.floor = if (-0.05..1.0).contains(&(lowest / self.size)) { 0.0 } else { lowest };
        }
        Ok(())
    }

    /// The box round some meshes or, if they have no triangles, round the bones.
    fn bounds(&self, meshes: &[NodeId], time: f64) -> Option<Bounds> {
        let (pose, world) = self.pose(time);
        let vertices = self.parts(meshes, &pose, &world).into_iter().flat_map(|part| part.points);
        let joints = || self.skeleton.bones(&world).into_iter().flat_map(|bone| [bone.head, bone.tail]);
        Bounds::of(vertices).or_else(|| Bounds::of(joints()))
    }

    /// Whether the ground is all of one colour.
    pub(super) fn has_plain_ground(&self) -> bool {
        let is_textured = |id: MaterialId| self.scene[id].base_color_texture.is_some();
        self.terrain.iter().map(|part| &part.primitive).all(|primitive| {
            let Primitive { material, colors, .. } = &**primitive;
            *material == self.terrain[0].primitive.material && colors.is_empty() && !material.is_some_and(is_textured)
        })
    }

    /// The pose at a time, and its world matrices with any travel put back.
    pub(super) fn pose(&self, time: f64) -> (Pose, Vec<DAffine3>) {
        let pose = self.clip.map_or_else(|| Pose::rest(self.scene), |clip| Pose::at(self.scene, clip, time));
        let mut world = pose.world(self.scene);
        for (moved, travel) in &self.travels {
            let (start, end) = self.span;
            let carry = noted(travel, (time - start) / (end - start).max(f64::MIN_POSITIVE));
            for (matrix, _) in world.iter_mut().zip(moved).filter(|(_, moved)| **moved) {
                *matrix = carry * *matrix;
            }
        }
        (pose, world)
    }

    pub(super) fn at(&self, time: f64) -> StageMoment<'a> {
        let (pose, world) = self.pose(time);
        let (mut subject, bones) = (self.parts(&self.subject.meshes, &pose, &world), self.skeleton.bones(&world));
        if subject.is_empty() {
            subject.push(bones::solid(&bones, self.size));
        }
        StageMoment { subject, scenery: self.parts(&self.subject.scenery, &pose, &world), bones }
    }

    pub(super) fn parts(&self, nodes: &[NodeId], pose: &Pose, world: &[DAffine3]) -> Vec<StagePart<'a>> {
        let scene = self.scene;
        let of_node = |&id: &NodeId| {
            let joints: Vec<DMat3> = scene[id].skin.map_or_else(Vec::new, |skin| {
                let binds = scene[skin].joints.iter().zip(&*scene[skin].inverse_binds);
                binds.map(|(joint, bind)| for_normals(world[joint.index()] * *bind)).collect()
            });
            let surfaces = scene.surface(id, pose, world).into_iter();
            surfaces.filter(|(primitive, _)| !primitive.triangles().is_empty()).map(move |(primitive, points)| {
                let normals = turn_normals(primitive, &joints, for_normals(world[id.index()]));
                StagePart { primitive: Cow::Borrowed(primitive), points, normals }
            })
        };
        nodes.iter().flat_map(of_node).collect()
    }
}

/// The cofactor matrix, which unlike the inverse exists for a flattened node.
fn for_normals(matrix: DAffine3) -> DMat3 {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix.matrix3;
    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
}

fn turn_normals(primitive: &Primitive, joints: &[DMat3], rigid: DMat3) -> Vec<Vec3> {
    let skinned = !joints.is_empty() && primitive.influences.per_vertex > 0;
    let turn = |(vertex, &normal): (usize, &[f32; 3])| {
        let normal = Vec3::from(normal).as_dvec3();
        let pull = |(joint, weight): (usize, f32)| joints[joint] * normal * f64::from(weight);
        let turned: DVec3 = if skinned { primitive.influences.of(vertex).map(pull).sum() } else { rigid * normal };
        turned.normalize_or_zero().as_vec3()
    };
    primitive.normals.iter().enumerate().map(turn).collect()
}
