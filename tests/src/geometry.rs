//! Measuring baked scenes, for tests that compare them with closed forms.

use glam::{DAffine3, DVec3};
use stride_scene::{Bounds, Ground, Pose, Scene};

use crate::harness::Studio;

/// A scene as it is baked, and after a round trip through each format.
pub(crate) fn in_each_format(text: &str) -> [Scene; 3] {
    let studio = Studio::new();
    let baked = studio.bake(text);
    [studio.through(&baked, "glb"), studio.through(&baked, "fbx"), baked]
}

/// The time of each frame of the first clip.
pub(crate) fn frames(scene: &Scene) -> Vec<f64> {
    let (rate, duration) = (scene.clips[0].frame_rate(), scene.clips[0].duration);
    (0..=(duration * rate).round() as u32).map(|frame| f64::from(frame) / rate).collect()
}

pub(crate) fn joint(scene: &Scene, name: &str, time: f64) -> DAffine3 {
    let node = scene.find_node(name).unwrap_or_else(|| panic!("no node is named {name}"));
    Pose::at(scene, &scene.clips[0], time).world_of(scene, node)
}

pub(crate) fn ground(scene: &Scene) -> Ground {
    Ground::of_nodes(scene, scene.find_node("ground").as_slice())
}

/// The triangles of every skinned mesh.
pub(crate) struct Skin(Vec<[DVec3; 3]>);

impl Skin {
    pub(crate) fn at(scene: &Scene, time: f64) -> Self {
        Self::posed(scene, &Pose::at(scene, &scene.clips[0], time))
    }

    pub(crate) fn at_rest(scene: &Scene) -> Self {
        Self::posed(scene, &Pose::rest(scene))
    }

    fn posed(scene: &Scene, pose: &Pose) -> Self {
        let (world, mut triangles) = (pose.world(scene), Vec::new());
        for node in scene.node_ids().filter(|&node| scene[node].skin.is_some()) {
            for (primitive, points) in scene.surface(node, pose, &world) {
                let corners = |triangle: &[u32; 3]| triangle.map(|corner| points[corner as usize]);
                triangles.extend(primitive.triangles().iter().map(corners));
            }
        }
        Self(triangles)
    }

    pub(crate) fn points(&self) -> impl Iterator<Item = DVec3> {
        self.0.iter().flatten().copied()
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::of(self.points()).unwrap()
    }

    pub(crate) fn volume(&self) -> f64 {
        let center = self.bounds().center();
        self.0.iter().map(|[a, b, c]| (a - center).dot((b - center).cross(c - center)) / 6.0).sum()
    }

    /// The least height of a vertex over the ground.
    pub(crate) fn clearance(&self, ground: &Ground) -> f64 {
        self.points().map(|point| point.y - ground.nearest(point).unwrap().height).fold(f64::INFINITY, f64::min)
    }
}

#[track_caller]
pub(crate) fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}
