use std::f64::consts::PI;

use super::*;
use crate::Origin;
use crate::spec::Name;

fn name() -> Name {
    Name { text: "part".into(), origin: Origin(0) }
}

fn skeleton(points: &[DVec3]) -> (Scene, Vec<NodeId>) {
    let mut scene = Scene::default();
    let joint = |&at: &DVec3| scene.add_node(Node::new("joint", None, Transform::from_translation(at)));
    let joints = points.iter().map(joint).collect();
    (scene, joints)
}

/// Checks that the mesh is closed and that its normals agree with its winding.
fn triangles(scene: &Scene) -> Vec<[DVec3; 3]> {
    scene.validate().unwrap();
    let (mut triangles, mut edges) = (Vec::new(), HashMap::new());
    for primitive in &scene.meshes[0].primitives {
        let vector = |list: &[[f32; 3]], corner: u32| DVec3::from(list[corner as usize].map(f64::from));
        for corners in primitive.triangles() {
            let [a, b, c] = corners.map(|corner| vector(&primitive.positions, corner));
            let normal: DVec3 = corners.iter().map(|&corner| vector(&primitive.normals, corner)).sum();
            assert!((b - a).cross(c - a).dot(normal) > 0.0);
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let [from, to] = [from, to].map(|point| (point + 0.0).to_array().map(f64::to_bits));
                *edges.entry((from.min(to), from.max(to))).or_insert(0) += if from < to { 1 } else { -1 };
            }
            triangles.push([a, b, c]);
        }
    }
    assert!(edges.values().all(|&balance| balance == 0));
    triangles
}

#[test]
fn every_shape_is_closed_and_has_its_volume() {
    let at = DVec3::new(1.0, 2.0, 3.0);
    for (shape, expected) in [
        (Shape::Sphere(0.5), PI / 6.0),
        (Shape::Box(DVec3::new(1.0, 2.0, 3.0)), 6.0),
        (Shape::Cylinder(0.5, 0.2), PI / 20.0),
        (Shape::Torus(1.0, 0.25), PI * PI / 8.0),
        (Shape::Capsule(0.5), PI / 6.0 + PI / 4.0 * 5.0),
    ] {
        let to = Some(at + DVec3::new(0.0, 3.0, 4.0));
        let bone = spec::Bone { name: name(), parent: None, at, to, shape: Some(shape), color: None };
        let (mut scene, joints) = skeleton(&[at]);
        add(&mut scene, "rig", &[Solid::Bone(joints[0], &bone)]);
        let volume: f64 = triangles(&scene).iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum();
        assert!((0.98..1.0001).contains(&(volume / expected)), "{shape:?} {volume}");
    }
}

#[test]
fn a_leg_ends_on_its_tip_and_clears_the_ground_when_it_leans() {
    let through = vec![DVec3::new(0.0, 0.3, 0.0), DVec3::new(0.3, 0.4, 0.0), DVec3::new(0.9, 0.0, 0.0)];
    let (mut scene, joints) = skeleton(&through);
    let thickness = Some(0.06);
    let leg = spec::Chain { name: name(), parent: None, through, thickness, color: None, is_leg: true, stretch: None };
    add(&mut scene, "rig", &[Solid::Chain(joints, &leg)]);
    let lowest = triangles(&scene).into_iter().flatten().min_by(|a, b| a.y.total_cmp(&b.y)).unwrap();
    assert!(lowest.abs_diff_eq(DVec3::X * 0.9, 1e-6));
    for primitive in &scene.meshes[0].primitives {
        let mut joints = (0..primitive.positions.len()).flat_map(|vertex| primitive.influences.of(vertex));
        assert!(joints.all(|(joint, _)| joint < 2), "the tip carries no weight");
    }
}

#[test]
fn more_joints_than_a_skin_can_number_are_refused() {
    let through = vec![DVec3::ZERO; 70_000];
    let joints = (0..through.len()).map(NodeId::new).collect();
    let (thickness, color, stretch) = (None, None, None);
    let chain = spec::Chain { name: name(), parent: None, through, thickness, color, is_leg: false, stretch };
    let problem = check(&[Solid::Chain(joints, &chain)], &Settings::default(), &name()).unwrap_err();
    assert_eq!(problem.message, "rig 'part' has 70000 bones with shapes, and may have 20000");
}
