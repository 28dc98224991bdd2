//! How far an error in a track can move anything, at worst.

use glam::{DAffine3, DVec3, Vec3};
use stride_scene::{Bounds, Clip, Interpolation, Mesh, Node, Pose, Primitive, Property, Scene, Track};

/// For each node, the distance in its own space to the farthest point that it moves directly.
pub(super) fn own_radii(scene: &Scene) -> Vec<f64> {
    let mut radii = shells(scene);
    for (index, node) in scene.nodes.iter().enumerate() {
        for primitive in node.mesh.iter().flat_map(|&mesh| &scene[mesh].primitives) {
            let skin = node.skin.filter(|_| primitive.influences.per_vertex > 0).map(|skin| &scene[skin]);
            for (vertex, &point) in primitive.positions.iter().enumerate() {
                let (point, slack) = (Vec3::from(point).as_dvec3(), morph_slack(primitive, vertex));
                let Some(skin) = skin else {
                    radii[index] = radii[index].max(point.length() + slack);
                    continue;
                };
                for (joint, _) in primitive.influences.of(vertex) {
                    let (bind, radius) = (&skin.inverse_binds[joint], &mut radii[skin.joints[joint].index()]);
                    *radius = radius.max(bind.transform_point3(point).length() + slack * magnification(bind));
                }
            }
        }
    }
    radii
}

/// Every node is taken to hold something a twentieth of its hierarchy's size away, so that a bare joint's twist counts.
fn shells(scene: &Scene) -> Vec<f64> {
    let world = Pose::rest(scene).world(scene);
    let mut bounds: Vec<Bounds> = world.iter().map(|at| Bounds { min: at.translation, max: at.translation }).collect();
    let mut roots = Vec::with_capacity(world.len());
    for (index, node) in scene.nodes.iter().enumerate() {
        let root = node.parent.map_or(index, |parent| roots[parent.index()]);
        bounds[root] = bounds[root].union(bounds[index]);
        roots.push(root);
    }
    let or_one = |value: f64, least: f64| if value > least { value } else { 1.0 };
    let shell = |(root, matrix): (usize, &DAffine3)| {
        0.05 * or_one(bounds[root].size().max_element(), 1e-4) / or_one(magnification(matrix), 1e-9)
    };
    roots.into_iter().zip(&world).map(shell).collect()
}

/// How far all the morph targets together can take a vertex.
fn morph_slack(primitive: &Primitive, vertex: usize) -> f64 {
    primitive.targets.iter().filter_map(|target| target.positions.get(vertex)).map(length).sum()
}

fn length(vector: &[f32; 3]) -> f64 {
    Vec3::from(*vector).as_dvec3().length()
}

fn magnification(matrix: &DAffine3) -> f64 {
    matrix.matrix3.to_cols_array_2d().map(|axis| DVec3::from(axis).length()).into_iter().fold(0.0, f64::max)
}

/// Bounds that hold all through one clip, by node index.
pub(super) struct Leverage<'a> {
    scene: &'a Scene,
    /// The greatest scale of the node's space against the world.
    scales: Vec<f64>,
    /// The distance, in the node's space, to the farthest thing that it or its descendants move.
    radii: Vec<f64>,
}

impl<'a> Leverage<'a> {
    pub(super) fn new(scene: &'a Scene, clip: &Clip, own_radii: &[f64]) -> Self {
        let mut offsets: Vec<f64> = scene.nodes.iter().map(|node| node.rest.translation.length()).collect();
        let mut stretches: Vec<f64> = scene.nodes.iter().map(|node| node.rest.scale.abs().max_element()).collect();
        for track in &clip.tracks {
            match track.property {
                Property::Translation => offsets[track.node.index()] = greatest(track, DVec3::length),
                Property::Scale => stretches[track.node.index()] = greatest(track, |scale| scale.abs().max_element()),
                Property::Rotation | Property::Weights => {}
            }
        }
        let mut scales: Vec<f64> = Vec::with_capacity(stretches.len());
        for (node, stretch) in scene.nodes.iter().zip(&stretches) {
            scales.push(stretch * node.parent.map_or(1.0, |parent| scales[parent.index()]));
        }
        let mut radii = own_radii.to_vec();
        for (index, node) in scene.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                radii[parent.index()] = radii[parent.index()].max(offsets[index] + stretches[index] * radii[index]);
            }
        }
        Self { scene, scales, radii }
    }

    /// The metres that one unit of error in the track can cause: a unit of length, of scale, of summed morph
    /// weight, or a radian.
    pub(super) fn leverage(&self, track: &Track) -> f64 {
        let (index, node) = (track.node.index(), &self.scene[track.node]);
        let outer = node.parent.map_or(1.0, |parent| self.scales[parent.index()]);
        match track.property {
            Property::Translation => outer,
            Property::Rotation => self.scales[index] * self.radii[index],
            Property::Scale => outer * self.radii[index],
            Property::Weights => {
                let scale = self.skin_scale(node).max(self.scales[index]);
                node.mesh.map_or(0.0, |mesh| scale * longest_offset(&self.scene[mesh]))
            }
        }
    }

    fn skin_scale(&self, node: &Node) -> f64 {
        let binds =
            node.skin.iter().flat_map(|&skin| self.scene[skin].joints.iter().zip(&*self.scene[skin].inverse_binds));
        binds.map(|(joint, bind)| self.scales[joint.index()] * magnification(bind)).fold(0.0, f64::max)
    }
}

fn longest_offset(mesh: &Mesh) -> f64 {
    // A target that only turns normals still shows.
    const LEAST: f64 = 0.01;
    let targets = mesh.primitives.iter().flat_map(|primitive| &primitive.targets);
    targets.flat_map(|target| &target.positions).map(length).fold(LEAST, f64::max)
}

/// The greatest size of a track's vectors. Cubic keys overshoot, so they are also tried in between.
fn greatest(track: &Track, size: impl Fn(DVec3) -> f64) -> f64 {
    let keys = (0..track.times.len()).map(|key| Vec3::from_slice(track.key(key)).as_dvec3());
    let curved = track.times.windows(2).take_while(|_| track.interpolation == Interpolation::Cubic);
    let between = curved.flat_map(|ends| (1..8_u8).map(|step| ends[0] + (ends[1] - ends[0]) * f32::from(step) / 8.0));
    keys.chain(between.map(|time| track.vector_at(time.into()))).map(size).fold(0.0, f64::max)
}
