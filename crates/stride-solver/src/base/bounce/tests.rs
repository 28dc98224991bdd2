use glam::{DVec2, Vec3Swizzles};
use stride_scene::Ground;

use super::plan::{Bouncing, Phase};
use super::*;
use crate::Origin;
use crate::travel::fixtures::{level, slope, straight};

const GRAVITY: f64 = 10.0;
const RADIUS: f64 = 0.1;

/// From 1.25m, the first fall takes half a second.
fn bounce(height: f64, restitution: f64, contact: f64) -> spec::Bounce {
    spec::Bounce { origin: Origin(0), height, restitution, squash: 0.6, stretch: 1.3, contact, roll: None }
}

fn flightpath<'a>(ground: &'a Ground, travel: &'a Travel, bounce: &'a spec::Bounce) -> Flightpath<'a> {
    Flightpath { road: Road::new(ground, travel), travel, bounce, radius: RADIUS, gravity: GRAVITY }
}

fn landings(phases: &[Phase]) -> Vec<f64> {
    let start = |phase: &Phase| if let Bouncing::Impact(impact) = phase.motion { Some(impact.start) } else { None };
    phases.iter().filter_map(start).collect()
}

#[test]
fn landings_follow_the_closed_form_and_end_in_a_roll() {
    let (ground, travel, bounce) = (Ground::default(), straight(1.0, 3.0, |_| 0.0), bounce(1.25, 0.5, 0.1));
    let phases = flightpath(&ground, &travel, &bounce).plan();
    let landings = landings(&phases);
    assert_eq!(landings.len(), 4);
    for (landing, expected) in landings.iter().zip([0.5, 1.1, 1.45, 1.675]) {
        assert!((landing - expected).abs() < 1e-6, "{landings:?}");
    }
    assert!(matches!(phases.last().unwrap().motion, Bouncing::Roll));
}

#[test]
fn an_impact_of_no_length_still_shows_on_a_frame() {
    let (ground, travel, bounce) = (Ground::default(), straight(0.0, 1.0, |_| 0.0), bounce(1.0, 0.5, 0.0));
    let flightpath = flightpath(&ground, &travel, &bounce);
    let flattest = shape::shapes(&flightpath, &flightpath.plan())[14];
    assert!((flattest.squash.factor - 0.6).abs() < 1e-9 && (flattest.center.y - 0.6 * RADIUS).abs() < 1e-9);
}

#[test]
fn on_a_slope_it_squashes_along_the_normal_with_its_underside_held() {
    let normal = DVec3::new(0.0, 0.8, 0.6);
    let ground = Ground::new(slope(DVec2::new(0.0, -0.75)));
    let (travel, bounce) = (straight(1.0, 3.0, |z| -0.75 * z), bounce(1.25, 0.5, 0.1));
    let flightpath = flightpath(&ground, &travel, &bounce);
    let shapes = shape::shapes(&flightpath, &flightpath.plan());
    assert!(shapes.iter().any(|shape| (shape.squash.factor - 0.6).abs() < 1e-9));
    for shape in shapes.iter().filter(|shape| shape.squash.factor < 1.0) {
        assert!(shape.squash.axis.abs_diff_eq(normal, 1e-9));
        assert!((shape.center.dot(normal) - RADIUS * shape.squash.factor).abs() < 1e-9);
    }
}

#[test]
fn a_ball_that_rolls_off_a_ledge_falls_and_bounces_again() {
    let ground = Ground::new([level(-1.0..1.0, 0.0), level(1.0..9.0, -1.25)].concat());
    let (travel, bounce) = (straight(2.0, 3.0, |z| if z < 1.0 { 0.0 } else { -1.25 }), bounce(0.0, 0.5, 0.1));
    let flightpath = flightpath(&ground, &travel, &bounce);
    let phases = flightpath.plan();
    assert!((landings(&phases)[0] - 1.0).abs() < 0.04, "{:?}", landings(&phases));
    for (frame, shape) in shape::shapes(&flightpath, &phases).iter().enumerate() {
        let seat = flightpath.road.seat(travel.time(frame), shape.center.xz(), shape.squash.matrix() * RADIUS);
        assert!(shape.center.y > seat.height - 1e-9);
    }
}

#[test]
fn a_looping_spin_ends_where_it_began() {
    let turns: Vec<DVec3> = (0..40).map(|gap| DVec3::new(0.3, 0.0, 0.002 * f64::from(gap))).collect();
    assert!(add_up(&turns, true).0[40].angle_between(DQuat::IDENTITY) < 1e-6);
}
