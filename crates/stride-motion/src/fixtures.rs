//! Small skeletons and grounds for unit tests.

use std::ops::Range;

use glam::DVec3;
use stride_anatomy::{Leg, Skeleton};
use stride_scene::{Node, Pose, Scene, Transform};

use crate::legs::Creature;
use crate::travel::{Spot, Travel};

/// Hips and two legs with bent knees. Its joints are named `hip`, `knee`, `ankle` and `toe`, with `_1` on the left.
pub(crate) fn biped() -> (Scene, Creature) {
    let mut scene = Scene::default();
    let mut joint = |name: String, parent, offset: [f64; 3]| {
        scene.add_node(Node { bone: true, ..Node::new(name, parent, Transform::from_translation(offset.into())) })
    };
    let pelvis = joint("pelvis".into(), None, [0.0, 0.9, 0.0]);
    let ends = [1.0, -1.0].map(|side: f64| {
        let hip = joint(format!("hip_{side}"), Some(pelvis), [0.1 * side, 0.0, 0.0]);
        let knee = joint(format!("knee_{side}"), Some(hip), [0.0, -0.4, 0.15]);
        let ankle = joint(format!("ankle_{side}"), Some(knee), [0.0, -0.4, -0.15]);
        (hip, ankle, joint(format!("toe_{side}"), Some(ankle), [0.0, -0.1, 0.15]))
    });
    let skeleton = Skeleton::new(&scene, None);
    let legs = ends.map(|(hip, ankle, toe)| Leg::over(&skeleton, hip, ankle, Some(toe)).unwrap());
    let creature = Creature::new(&scene, &skeleton, legs.into(), &[Pose::rest(&scene).world(&scene)]).unwrap();
    (scene, creature)
}

/// Level ground across a range of z.
pub(crate) fn strip(z: Range<f64>, height: f64) -> [[DVec3; 3]; 2] {
    let [a, b, c, d] =
        [(-9.0, z.start), (9.0, z.start), (9.0, z.end), (-9.0, z.end)].map(|(x, z)| DVec3::new(x, height, z));
    [[a, b, c], [a, c, d]]
}

/// Joints at these places, each a child of the one before.
pub(crate) fn chain(places: impl IntoIterator<Item = DVec3>) -> Scene {
    let (mut scene, mut last) = (Scene::default(), (None, DVec3::ZERO));
    for place in places {
        let joint = Node::new("joint", last.0, Transform::from_translation(place - last.1));
        last = (Some(scene.add_node(Node { bone: true, ..joint })), place);
    }
    scene
}

/// On the ground, with a place and a heading for each time.
pub(crate) fn travel(fps: f64, seconds: f64, at: impl Fn(f64) -> (DVec3, f64)) -> Travel {
    let spots = (0..=(seconds * fps).round() as u32).map(|frame| at(f64::from(frame) / fps));
    let frames = spots.map(|(position, heading)| Spot { distance: 0.0, position, heading }).collect();
    Travel { fps, looping: false, grounded: true, frames }
}
