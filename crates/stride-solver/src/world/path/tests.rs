use std::f64::consts::PI;

use proptest::prelude::*;

use super::*;
use crate::math::testing::{assert_near, seeded};
use crate::spec::Name;
use crate::{Origin, ProblemKind};

const TRAIL: [[f64; 3]; 4] = [[0.0, 0.0, 0.0], [3.0, 0.0, 5.0], [-2.0, 0.0, 10.0], [0.0, 0.0, 15.0]];

fn build(shape: PathShape) -> (Option<Path>, Vec<Problem>) {
    let (name, mut problems) = (Name { text: "way".into(), origin: Origin(0) }, Vec::new());
    (Path::new(&spec::Path { name, shape, level: None }, &mut problems), problems)
}

fn through(points: &[[f64; 3]], corners: Option<f64>, closed: bool) -> PathShape {
    PathShape::Through { points: points.iter().map(|&point| point.into()).collect(), grounded: true, corners, closed }
}

#[track_caller]
fn assert_at(path: &Path, distance: f64, [x, z]: [f64; 2], heading: f64) {
    let (point, found) = path.at(distance);
    assert_near([point.x, point.z, found], [x, z, heading]);
}

/// The figures are those of Barry and Goldman's form of the curve, measured along 100,000 chords between each two
/// points. They are part of the language, and must never change.
#[test]
fn curves_keep_their_frozen_shapes() {
    let check = |points: &[[f64; 3]], closed: bool, length: f64, places: [[f64; 3]; 3]| {
        let path = build(through(points, None, closed)).0.unwrap();
        assert_near([path.length], [length]);
        for (distance, place) in [2.0, 9.0, 15.0].into_iter().zip(places) {
            assert_near(path.at(distance).0.into(), place);
        }
    };
    let open = [[1.1971278, 0.0, 1.5998028], [0.9839253, 0.0, 7.1904743], [-1.7117318, 0.0, 11.7691152]];
    check(&TRAIL, false, 18.6592843, open);
    let closed = [[1.4411338, 0.0, 1.3117748], [1.0865331, 0.0, 7.1186959], [-1.82274, 0.0, 11.6715987]];
    check(&TRAIL, true, 33.9896908, closed);
    let free =
        [[0.9568016, 1.1914007, 1.2879975], [2.0661665, 3.5042999, 6.3544576], [-1.9546942, 0.9791554, 9.8676258]];
    check(&[[0.0; 3], [3.0, 4.0, 5.0], [-2.0, 1.0, 10.0], [0.0, 6.0, 15.0]], false, 22.6505015, free);
}

#[test]
fn a_circle_starts_on_its_x_side_and_keeps_turning_left() {
    let path = build(PathShape::Circle { center: DVec3::Z, grounded: true, radius: 2.0 }).0.unwrap();
    assert_near([path.length], [4.0 * PI]);
    assert_at(&path, 0.0, [2.0, 1.0], PI);
    assert_at(&path, PI, [0.0, -1.0], 1.5 * PI);
    assert_at(&path, 9.0 * PI, [0.0, -1.0], 5.5 * PI);
    assert_at(&path, -PI, [0.0, 3.0], 0.5 * PI);
}

#[test]
fn a_corner_is_an_arc_and_an_open_path_stops_at_its_ends() {
    let (path, problems) = build(through(&[[0.0; 3], [0.0, 0.0, 3.0], [3.0, 0.0, 3.0]], Some(1.0), false));
    let (path, diagonal) = (path.unwrap(), 0.5_f64.sqrt());
    assert_eq!(problems, []);
    assert_near([path.length], [4.0 + PI / 2.0]);
    assert_at(&path, 2.0 + PI / 4.0, [1.0 - diagonal, 2.0 + diagonal], PI / 4.0);
    assert_at(&path, -1.0, [0.0, 0.0], 0.0);
    assert_at(&path, 99.0, [3.0, 3.0], PI / 2.0);
}

#[test]
fn corners_with_no_room_shrink_and_say_so() {
    let square = [[0.0; 3], [0.0, 0.0, 2.0], [2.0, 0.0, 2.0], [2.0, 0.0, 0.0], [0.0; 3]];
    let (path, problems) = build(through(&square, Some(5.0), true));
    assert_near([path.unwrap().length], [TAU]);
    assert_eq!(problems[0].kind, ProblemKind::Warning("tight-corner"));
    assert!(problems[0].message.ends_with("only 1.000m"));
}

#[test]
fn a_path_that_doubles_back_or_goes_straight_up_is_sound() {
    for corners in [None, Some(1.0)] {
        let back = build(through(&[[0.0; 3], [0.0, 0.0, 4.0], [0.0; 3]], corners, false)).0.unwrap();
        assert_near([back.length, back.at(5.0).0.z, back.at(5.0).1.abs()], [8.0, 3.0, PI]);
    }
    let lift = build(through(&[[0.0; 3], [0.0, 4.0, 0.0], [4.0, 4.0, 0.0]], Some(1.0), false)).0.unwrap();
    assert_at(&lift, 1.0, [0.0, 0.0], PI / 2.0);
}

#[test]
fn a_path_of_no_length_is_an_error() {
    let dot = PathShape::Circle { center: DVec3::ZERO, grounded: true, radius: 0.0 };
    for shape in [through(&[[1.0; 3], [1.0; 3]], None, false), through(&[[1.0; 3]; 3], Some(1.0), true), dot] {
        let (path, problems) = build(shape);
        assert!(path.is_none());
        assert_eq!(problems[0].message, "path 'way' has no length");
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn even_distances_give_even_steps_along_the_heading(
        points in prop::collection::vec((-9.0..9.0, -9.0..9.0).prop_map(|(x, z)| [x, 0.0, z]), 3..7),
        corners in prop::option::of(0.2..2.0),
        closed: bool,
    ) {
        let path = build(through(&points, corners, closed)).0.unwrap();
        let step = path.length * if closed { 2.0 } else { 1.0 } / 4000.0;
        let samples: Vec<_> = (0..=4000).map(|index| path.at(f64::from(index) * step)).collect();
        for [(from, before), (to, after)] in samples.array_windows() {
            prop_assert!(from.distance(*to) < 1.02 * step && (after - before).abs() < 1.001 * PI);
            if (after - before).abs() < 0.01 {
                let (x, z) = libm::sincos(before.midpoint(*after));
                prop_assert!((*to - *from).abs_diff_eq(DVec3::new(x, 0.0, z) * step, 0.02 * step));
            }
        }
    }
}
