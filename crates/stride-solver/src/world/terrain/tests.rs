use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};

use super::*;
use crate::Origin;
use crate::spec::{Feature, HeightMap, Name};

fn ground(size: Option<f64>, features: Vec<Feature>) -> spec::Ground {
    spec::Ground { origin: Origin(0), size: size.map(DVec2::splat), export: true, features, import: None }
}

fn attempt(ground: &spec::Ground, reach: f64) -> (Option<Terrain>, Vec<Problem>) {
    let mut problems = Vec::new();
    let reach = Bounds { min: DVec3::splat(-reach), max: DVec3::splat(reach) };
    (build(ground, reach, &Settings::default(), &mut problems), problems)
}

fn built(ground: &spec::Ground, reach: f64) -> Terrain {
    let (terrain, problems) = attempt(ground, reach);
    assert_eq!(problems, []);
    let terrain = terrain.unwrap();
    terrain.scene.validate().unwrap();
    terrain
}

fn height(terrain: &Terrain, x: f64, z: f64) -> f64 {
    terrain.surface.nearest(DVec3::new(x, 0.0, z)).unwrap().height
}

fn stairs(toward: DVec2, rise: f64, width: Option<f64>) -> Feature {
    Feature::Stairs { at: DVec2::ZERO, toward, count: 4, rise, run: 0.3, width }
}

#[test]
fn hills_do_not_depend_on_the_size_of_the_ground() {
    let hills = ground(None, vec![Feature::Hills { height: 1.0, wavelength: 8.0, seed: 3 }]);
    let (small, large) = (built(&hills, 3.0), built(&hills, 20.0));
    for (x, z) in [(0.0, 0.0), (1.234, -2.9), (-2.6, 0.77)] {
        assert_eq!(height(&small, x, z), height(&large, x, z));
    }
}

#[test]
fn a_narrow_slanting_flight_adds_to_a_slope() {
    let toward = DVec2::new(0.6, 0.8);
    let slope = Feature::Slope { angle: libm::atan(0.1), toward: DVec2::X };
    let terrain = built(&ground(Some(10.0), vec![slope, stairs(toward, 0.2, Some(1.0))]), 0.0);
    for (along, across, level) in [
        (-0.001, 0.0, 0.0),
        (0.001, 0.0, 0.2),
        (0.599, 0.499, 0.4),
        (0.601, -0.499, 0.6),
        (3.0, 0.0, 0.8),
        (1.0, 0.501, 0.0),
    ] {
        let plan = toward * along + toward.perp() * across;
        assert!((height(&terrain, plan.x, plan.y) - 0.1 * plan.x - level).abs() < 1e-5, "{along} {across}");
    }
}

#[test]
fn risers_are_upright_and_face_down_the_flight() {
    for (rise, facing) in [(0.2, -1.0), (-0.2, 1.0)] {
        let terrain = built(&ground(Some(10.0), vec![stairs(DVec2::Y, rise, None)]), 0.0);
        let areas = terrain.scene.meshes[0].primitives.iter().flat_map(|primitive| {
            primitive.triangles().iter().map(|corners| {
                let [a, b, c] = corners.map(|corner| Vec3::from(primitive.positions[corner as usize]).as_dvec3());
                (b - a).cross(c - a) / 2.0
            })
        });
        let (treads, risers): (Vec<DVec3>, Vec<DVec3>) = areas.partition(|area| area.y != 0.0);
        assert!(treads.iter().sum::<DVec3>().abs_diff_eq(DVec3::Y * 100.0, 1e-4));
        assert!(risers.iter().sum::<DVec3>().abs_diff_eq(DVec3::Z * 8.0 * facing, 1e-4));
    }
}

#[test]
fn a_height_map_passes_through_its_samples() {
    let samples = [0.0, 0.5, 1.0, 0.25, 0.25, 0.0].into();
    let map = HeightMap { columns: 3, samples, size: DVec2::new(6.0, 2.0), height: 2.0 };
    let terrain = built(&ground(None, vec![Feature::Map(map)]), 0.0);
    for (x, z, expected) in [(-3.0, -1.0, 0.0), (0.0, -1.0, 1.0), (3.0, -1.0, 2.0), (0.0, 1.0, 0.5), (1.5, -1.0, 1.5)] {
        assert!((height(&terrain, x, z) - expected).abs() < 1e-6, "{x} {z}");
    }
}

#[test]
fn absurd_grounds_are_refused_before_they_are_made() {
    let endless =
        Feature::Stairs { at: DVec2::ZERO, toward: DVec2::Y, count: u32::MAX, rise: 0.1, run: 1e-9, width: None };
    for (ground, reach) in
        [(ground(None, vec![endless]), 5.0), (ground(None, vec![]), 1e300), (ground(Some(1e-300), vec![]), 1.0)]
    {
        let (terrain, problems) = attempt(&ground, reach);
        assert!(terrain.is_none() && problems[0].is_error());
    }
}

#[test]
fn hills_by_the_hundred_are_refused() {
    let hills = (0..100).map(|seed| Feature::Hills { height: 1.0, wavelength: 4.0, seed }).collect();
    assert_eq!(attempt(&ground(None, hills), 1.0).1[0].message, "the ground has 100 `hills` blocks, and may have 64");
}

#[test]
fn only_the_named_meshes_of_a_level_are_taken() {
    let mut level = built(&ground(Some(4.0), vec![]), 0.0).scene;
    let deck = Node::new("deck", None, Transform::from_translation(DVec3::Y * 3.0));
    level.add_node(Node { mesh: level.nodes[0].mesh, ..deck });
    let level = Arc::new(level);
    let only = |name: &str| {
        let names = vec![Name { text: name.into(), origin: Origin(1) }];
        spec::Ground { import: Some((level.clone(), names)), ..ground(None, vec![]) }
    };
    assert_eq!(height(&built(&only("deck"), 0.0), 1.0, 1.0), 3.0);
    assert_eq!(attempt(&only("dock"), 0.0).1[0].message, "unknown node 'dock'");
}
