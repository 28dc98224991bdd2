//! Changes of size that are made in the data, so that no node has to carry them.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};

use crate::{Clip, Mesh, Node, Projection, Property, Scene, Skin, Track};

impl Scene {
    /// Multiplies every length by a positive factor, about the origin.
    pub fn resize(&mut self, factor: f64) {
        self.nodes.iter_mut().for_each(|node| resize_node(node, factor));
        self.meshes.iter_mut().for_each(|mesh| resize_mesh(mesh, factor));
        self.clips.iter_mut().for_each(|clip| resize_clip(clip, factor));
        for skin in &mut self.skins {
            let resized = |bind: &DAffine3| DAffine3 { translation: bind.translation * factor, ..*bind };
            skin.inverse_binds = skin.inverse_binds.iter().map(resized).collect();
        }
        for camera in &mut self.cameras {
            (camera.near, camera.far) = (camera.near * factor, camera.far.map(|far| far * factor));
            if let Projection::Orthographic { half_width, half_height } = &mut camera.projection {
                (*half_width, *half_height) = (*half_width * factor, *half_height * factor);
            }
        }
        for light in &mut self.lights {
            light.range = light.range.map(|range| range * factor);
        }
        self.avatar.iter_mut().for_each(|avatar| avatar.scale *= factor);
    }

    /// Moves each node's even scale at rest, such as an armature's 0.01, into the data below it. Every pose looks the
    /// same afterwards.
    pub fn absorb_scales(&mut self) {
        // For each node: the scale that it gives up, and the product of those that its ancestors do.
        let mut factors: Vec<(f64, f64)> = Vec::with_capacity(self.nodes.len());
        for node in &mut self.nodes {
            let above = node.parent.map_or(1.0, |parent| factors[parent.index()].0 * factors[parent.index()].1);
            let own = even_scale(node.rest.scale);
            node.rest.translation *= above;
            node.rest.scale /= own;
            factors.push((own, above));
        }
        for track in self.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
            let (own, above) = factors[track.node.index()];
            match track.property {
                Property::Translation => multiply(track, above),
                Property::Scale => multiply(track, own.recip()),
                Property::Rotation | Property::Weights => {}
            }
        }
        let totals: Vec<f64> = factors.iter().map(|(own, above)| own * above).collect();
        let skins: Vec<f64> = self.skins.iter_mut().map(|skin| rebind(skin, &totals)).collect();
        self.resize_each_mesh(|index, node| node.skin.map_or(totals[index], |skin| skins[skin.index()]));
    }

    /// Gives each node's mesh that node's factor, copying a mesh whose nodes disagree.
    fn resize_each_mesh(&mut self, factor_of: impl Fn(usize, &Node) -> f64) {
        let mut factors: Vec<Option<f64>> = vec![None; self.meshes.len()];
        let mut copies = BTreeMap::new();
        for id in self.node_ids() {
            let (Some(mesh), factor) = (self[id].mesh, factor_of(id.index(), &self[id])) else { continue };
            if (*factors[mesh.index()].get_or_insert(factor) / factor - 1.0).abs() > 1e-6 {
                self[id].mesh = Some(*copies.entry((mesh, factor.to_bits())).or_insert_with(|| {
                    factors.push(Some(factor));
                    self.add_mesh(self[mesh].clone())
                }));
            }
        }
        for (mesh, factor) in self.meshes.iter_mut().zip(factors) {
            resize_mesh(mesh, factor.unwrap_or(1.0));
        }
    }
}

/// The factor of a scale that is positive and the same on every axis; otherwise 1.
fn even_scale(scale: DVec3) -> f64 {
    let is_even = scale.min_element() > 1e-9 && scale.max_element() / scale.min_element() < 1.001;
    if is_even { scale.y } else { 1.0 }
}

/// Makes up for the scale that each joint has lost, and gives the factor that the skin's meshes must take for the
/// binds to have none either.
fn rebind(skin: &mut Skin, lost: &[f64]) -> f64 {
    let scale = |factor: f64| DAffine3::from_scale(DVec3::splat(factor));
    let binds = || skin.joints.iter().zip(&*skin.inverse_binds).map(|(joint, bind)| scale(lost[joint.index()]) * *bind);
    let lengths = |bind: DAffine3| DVec3::from([0, 1, 2].map(|axis| bind.matrix3.col(axis).length()));
    let factor = binds().next().map_or(1.0, |first| even_scale(lengths(first)));
    skin.inverse_binds = binds().map(|bind| bind * scale(factor.recip())).collect();
    factor
}

fn resize_node(node: &mut Node, factor: f64) {
    node.rest.translation *= factor;
    let before = node.notes();
    let mut notes = before.clone();
    let wheel = notes.wheel.iter_mut().map(|wheel| &mut wheel.radius);
    let limits = notes.actor.iter_mut().flat_map(|actor| actor.slide.iter_mut().chain(&mut actor.sink));
    wheel.chain(limits).for_each(|length| *length *= factor);
    if notes != before {
        node.set_notes(&notes);
    }
}

fn resize_mesh(mesh: &mut Mesh, factor: f64) {
    for primitive in &mut mesh.primitives {
        let offsets = primitive.targets.iter_mut().map(|target| &mut target.positions);
        for points in offsets.chain([&mut primitive.positions]) {
            points.as_flattened_mut().iter_mut().for_each(|length| *length = (f64::from(*length) * factor) as f32);
        }
    }
}

fn resize_clip(clip: &mut Clip, factor: f64) {
    let moves = clip.tracks.iter_mut().filter(|track| track.property == Property::Translation);
    moves.for_each(|track| multiply(track, factor));
    let before = clip.notes();
    let mut notes = before.clone();
    let places = notes.footfalls.iter_mut().flat_map(|footfall| &mut footfall.place);
    let travel = notes.travel.iter_mut().flat_map(|travel| &mut travel.frames).flat_map(|frame| &mut frame[..3]);
    places.chain(travel).chain(notes.ground.as_flattened_mut().as_flattened_mut()).for_each(|length| *length *= factor);
    if notes != before {
        clip.set_notes(&notes);
    }
}

fn multiply(track: &mut Track, factor: f64) {
    track.values.iter_mut().for_each(|value| *value = (f64::from(*value) * factor) as f32);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Influences, Interpolation, NodeId, Pose, Primitive, Transform};

    /// An armature in centimetres with a moving bone, a point that is skinned to it, and one mesh on two props.
    fn character() -> Scene {
        let mut scene = Scene::default();
        let placed =
            |y: f64, scale: f64| Transform { scale: DVec3::splat(scale), ..Transform::from_translation(DVec3::Y * y) };
        let armature = scene.add_node(Node::new("armature", None, placed(0.5, 0.01)));
        let bone = scene.add_node(Node::new("bone", Some(armature), placed(100.0, 1.0)));
        let mut mesh = |influences: Influences| {
            let primitive = Primitive { positions: vec![[10.0, 150.0, 0.0]], influences, ..Primitive::default() };
            Some(scene.add_mesh(Mesh { primitives: vec![primitive], ..Mesh::default() }))
        };
        let (prop, body) =
            (mesh(Influences::default()), mesh(Influences { per_vertex: 1, joints: vec![0], weights: vec![1.0] }));
        let inverse_binds = [DAffine3::from_translation(DVec3::Y * -150.0)].into();
        let skin = Some(scene.add_skin(Skin { name: String::new(), joints: vec![bone], inverse_binds }));
        scene.add_node(Node { mesh: body, skin, ..Node::default() });
        for scale in [1.0, 2.0] {
            scene.add_node(Node { mesh: prop, ..Node::new("prop", Some(bone), placed(0.0, scale)) });
        }
        let (property, interpolation, values) = (Property::Translation, Interpolation::Linear, vec![0.0, 100.0, 30.0]);
        let tracks = vec![Track { node: bone, property, interpolation, times: [0.0].into(), values }];
        scene.clips.push(Clip { tracks, ..Clip::default() });
        scene
    }

    fn assert_points(scene: &Scene, factor: f64) {
        let pose = Pose::at(scene, &scene.clips[0], 0.0);
        for (node, expected) in [(2, [0.1, 1.5, 0.3]), (3, [0.1, 3.0, 0.3]), (4, [0.2, 4.5, 0.3])] {
            let point = scene.surface(NodeId::new(node), &pose, &pose.world(scene))[0].1[0];
            assert!(point.abs_diff_eq(DVec3::from(expected) * factor, 1e-6), "{point}");
        }
    }

    #[test]
    fn resizing_multiplies_every_posed_point() {
        let mut scene = character();
        scene.resize(3.0);
        assert_points(&scene, 3.0);
    }

    #[test]
    fn absorbing_leaves_the_same_points_and_no_scale() {
        let mut scene = character();
        scene.absorb_scales();
        assert_points(&scene, 1.0);
        assert!(scene.nodes.iter().all(|node| node.rest.scale == DVec3::ONE));
        assert!((scene.skins[0].inverse_binds[0].matrix3.determinant() - 1.0).abs() < 1e-12);
    }
}
