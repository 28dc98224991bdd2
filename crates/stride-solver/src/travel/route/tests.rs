use super::*;
use crate::travel::fixtures::cuboid;

const PERSON: Bulk = Bulk { radius: 0.3, step: 0.45, height: 1.8 };

/// From the origin, over a floor that is 12 m square and has these solids on it.
fn route(solids: &[[[f64; 3]; 2]], to: [f64; 2]) -> Result<Vec<DVec3>, NoWay> {
    let floor = [[-6.0, -0.2, -2.0], [6.0, 0.0, 10.0]];
    let ground = Ground::new(solids.iter().chain([&floor]).flat_map(|&[min, max]| cuboid(min.into(), max.into())));
    let router = Router { ground: &ground, clutter: &Ground::default(), bulk: PERSON };
    router.route(DVec3::ZERO, Terminus { plan: to.into(), storey: None, within: 0.0 })
}

#[test]
fn an_open_floor_and_the_way_under_a_bridge_are_straight() {
    for solids in [&[][..], &[[[-6.0, 2.2, 3.0], [6.0, 2.5, 5.0]]]] {
        assert_eq!(route(solids, [1.0, 8.0]), Ok(vec![DVec3::ZERO, DVec3::new(1.0, 0.0, 8.0)]));
    }
}

#[test]
fn a_wall_of_no_thickness_a_table_and_a_low_box_are_passed_on_their_nearer_side() {
    for (bottom, top, depth) in [(0.0, 2.5, 0.0), (0.7, 0.75, 1.0), (0.0, 0.4, 1.0)] {
        let corners = route(&[[[-3.0, bottom, 4.0], [1.0, top, 4.0 + depth]]], [0.0, 8.0]).unwrap();
        let widest = corners.iter().map(|corner| corner.x).fold(0.0, f64::max);
        assert!((1.2..1.7).contains(&widest) && corners.iter().all(|corner| corner.y == 0.0), "{corners:?}");
    }
}

#[test]
fn a_landing_is_reached_by_its_stairs() {
    let tread = |step: i32| [[2.0, 0.0, 6.0], [5.0 - 0.3 * f64::from(step), 0.17 * f64::from(step + 1), 7.2]];
    let mut solids: Vec<_> = (0..6).map(tread).collect();
    solids.push([[-2.0, 0.0, 5.0], [2.0, 1.02, 8.0]]);
    let corners = route(&solids, [0.0, 6.5]).unwrap();
    assert!(corners.iter().any(|corner| corner.x > 4.3), "{corners:?}");
    assert!(corners[corners.len() - 1].abs_diff_eq(DVec3::new(0.0, 1.02, 6.5), 1e-9));
}

#[test]
fn a_door_is_used_only_if_it_is_wide_enough() {
    let walls = |gap: f64| [[[-6.0, 0.0, 4.0], [2.0, 2.5, 4.2]], [[2.0 + gap, 0.0, 4.0], [6.0, 2.5, 4.2]]];
    assert!(route(&walls(0.75), [0.0, 8.0]).is_ok());
    assert_eq!(route(&walls(0.35), [0.0, 8.0]), Err(NoWay::Blocked));
    assert_eq!(route(&[], [0.0, 30.0]), Err(NoWay::NoGroundThere));
}
