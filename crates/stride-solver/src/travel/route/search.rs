//! The search for a route: A* over a lattice that is felt as it is reached, and then pulled taut.

use std::cell::RefCell;
use std::collections::HashMap;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Router, Stand, Terminus};
use pathfinding::prelude::astar;

/// The most places that one search feels: a hundred metres square, for a person.
pub(crate) const MOST_PLACES: usize = 250_000;
/// Overrating what is left by this factor saves most of the search, and pulling the route taut undoes what it costs.
const HASTE: f64 = 1.3;
/// Costs are whole numbers, of so many to a cell.
const TICKS: f64 = 1000.0;
/// A short cut is looked for over no more than this many cells, which keeps a long route linear.
const LONGEST_CUT: usize = 96;

/// Why there is no route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NoWay {
    /// There is no ground where it starts.
    OffTheGround,
    /// Nor where it is to end.
    NoGroundThere,
    /// All that it can get to was searched.
    Blocked,
    /// So many places were searched.
    TooFar(usize),
}

/// A point of the lattice, and its height in quarters of a step, which tells storeys apart.
type Cell = ([i32; 2], i64);

impl Router<'_> {
    pub(super) fn search(&self, start: Stand, mark: Terminus) -> Result<Vec<DVec3>, NoWay> {
        if mark.within == 0.0 && self.ground.nearest(DVec3::new(mark.plan.x, 0.0, mark.plan.y)).is_none() {
            return Err(NoWay::NoGroundThere);
        }
        let (size, ends) = (self.least_room(), [start.point.xz(), mark.plan]);
        let cell = |at: [i32; 2], height: f64| -> Cell { (at, (4.0 * height / self.bulk.step).round() as i64) };
        let first = cell([0, 0], start.point.y);
        let stands = RefCell::new(HashMap::from([(first, start)]));
        let stand = |cell: &Cell| stands.borrow()[cell];
        let ticks = |metres: f64| (metres / size * TICKS) as u64;

        let neighbours = |from: &Cell| {
            let (at, from) = (from.0, stand(from));
            let onto = |at: [i32; 2]| {
                let plan = start.point.xz() + DVec2::from(at.map(f64::from)) * size;
                let hit = self.meets(&from, plan)?;
                let next = cell(at, hit.height);
                let to = *stands.borrow_mut().entry(next).or_insert_with(|| self.on(plan, hit));
                self.passes(&from, &to, ends).then(|| (next, ticks(self.cost(&from, &to))))
            };
            let ways = (-1..=1).flat_map(|x| (-1..=1).map(move |z| [at[0] + x, at[1] + z])).filter(|&next| next != at);
            let is_spent = stands.borrow().len() >= MOST_PLACES;
            if is_spent { Vec::new() } else { ways.filter_map(onto).collect() }
        };
        let left = |cell: &Cell| (stand(cell).point.xz().distance(mark.plan) - mark.within).max(0.0);
        // The last stage, off the lattice.
        let finish = |cell: &Cell| {
            let from = Some(stand(cell)).filter(|_| left(cell) < 2.0 * size)?;
            let to = mark.plan + (from.point.xz() - mark.plan).clamp_length_max(mark.within);
            self.walk(from, to, [ends[0], to], |_, _| ()).filter(|end| mark.is_on(end.point.y))
        };
        let found = astar(&first, neighbours, |cell| ticks(HASTE * left(cell)), |cell| finish(cell).is_some());
        let Some((cells, _)) = found else {
            return Err(if stands.borrow().len() >= MOST_PLACES { NoWay::TooFar(MOST_PLACES) } else { NoWay::Blocked });
        };
        let stands: Vec<Stand> = cells.iter().map(stand).chain(cells.last().and_then(finish)).collect();
        Ok(self.pulled_taut(&stands))
    }

    /// Leaves out each corner that a straight line does no worse without.
    fn pulled_taut(&self, stands: &[Stand]) -> Vec<DVec3> {
        /// A straight line may be this much worse, since it is felt at other places than the lattice was.
        const LENIENCE: f64 = 1.01;
        let ends = [stands[0], stands[stands.len() - 1]].map(|end| end.point.xz());
        let mut so_far = vec![0.0];
        for [from, to] in stands.array_windows() {
            so_far.push(so_far[so_far.len() - 1] + self.cost(from, to));
        }
        let is_cut = |from: usize, to: usize| {
            let mut cost = 0.0;
            let end = self.walk(stands[from], stands[to].point.xz(), ends, |a, b| cost += self.cost(a, b));
            end.is_some_and(|end| (end.point.y - stands[to].point.y).abs() < self.bulk.step)
                && cost <= LENIENCE * (so_far[to] - so_far[from])
        };
        let (mut corners, mut from) = (vec![stands[0].point], 0);
        while from + 1 < stands.len() {
            let farthest = (from + LONGEST_CUT).min(stands.len() - 1);
            from = (from + 2..=farthest).rfind(|&to| is_cut(from, to)).unwrap_or(from + 1);
            corners.push(stands[from].point);
        }
        corners.dedup_by(|next, kept| DVec2::distance(next.xz(), kept.xz()) < 1e-6);
        corners
    }
}
