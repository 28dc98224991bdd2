//! A snake has no side slip: all its joints run over one winding track, which is fixed to the ground.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3Swizzles};

use super::spine::attitude;
use super::{Following, Lie, Trail, Wave};
use crate::signal::{blur, envelope, hold, slope};

/// Corners of the way are rounded over this share of a wavelength, so that the windings inside them do not cross.
const ROUNDING: f64 = 0.4;
/// A chord is shorter than its arc, so the search for its end goes on by what it lacks, this many times.
const TRIES: usize = 3;

/// A line through space, with the roll of the ground under it.
struct Winding {
    points: Vec<DVec3>,
    banks: Vec<f64>,
    /// From the first point to each.
    lengths: Vec<f64>,
}

/// The lie at each frame of the travel. `belly` is the height of the straight body's underside.
pub fn slither(following: &Following, wave: Wave, belly: f64) -> Vec<Lie> {
    let Following { spine, travel, ground, .. } = *following;
    let trail = Trail::new(spine, travel, ground, wave.length / TAU, 0.0);
    let length = if trail.lap > 0.0 { trail.lap / (trail.lap / wave.length).round().max(1.0) } else { wave.length };
    let bone = spine.length() / spine.links() as f64;
    let track = Winding::new(&trail, Wave { length, ..wave }, spine.height - belly, bone);
    // The body slides along its track evenly, though that is longer where it crosses the way than at its crests.
    let even = blur(&track.lengths, trail.radius(length));

    let lie = |frame: usize| {
        let mut places = vec![trail.read(&even, trail.along[frame]); spine.stations.len()];
        let ahead = (spine.origin + 1..places.len()).map(|station| (station - 1, station));
        for (from, to) in ahead.chain((0..spine.origin).rev().map(|station| (station + 1, station))) {
            places[to] = track.chord_from(places[from], spine.stations[to] - spine.stations[from]);
        }
        let point = |&place: &f64| trail.passage.to_local(frame, track.at(place).0);
        let points: Vec<DVec3> = places.iter().map(point).collect();
        let turn = |([from, to], [behind, ahead]): (&[DVec3; 2], &[f64; 2])| {
            let (along, bank) = (to - from, track.at(behind.midpoint(*ahead)).1);
            attitude(libm::atan2(along.x, along.z), libm::atan2(along.y, along.xz().length()), bank)
        };
        Lie { turns: points.array_windows().zip(places.array_windows()).map(turn).collect(), points }
    };
    trail.passage.shown.clone().map(lie).collect()
}

impl Winding {
    /// One point for each mark, `clearance` above the ground. It spans hollows that are shorter than two of a `bone`.
    fn new(trail: &Trail, wave: Wave, clearance: f64, bone: f64) -> Self {
        let way: Vec<DVec3> = trail.marks.iter().map(|mark| mark.position).collect();
        let way = blur(&way, trail.radius(ROUNDING * wave.length));
        let lefts = hold(slope(&way).iter().map(|&ahead| DVec3::Y.cross(ahead).try_normalize()).collect(), DVec3::X);
        let start = trail.along[trail.passage.shown.start];
        let aside =
            |mark: usize| wave.width / 2.0 * libm::sin(TAU * (mark as f64 * trail.spacing - start) / wave.length);
        let mut points: Vec<DVec3> = (0..way.len()).map(|mark| way[mark] + lefts[mark] * aside(mark)).collect();

        let heights: Vec<f64> = points.iter().map(|&point| trail.height(point)).collect();
        points.iter_mut().zip(&heights).for_each(|(point, &height)| point.y = height);
        let (steps, radius) = (slope(&points), trail.radius(2.0 * bone.max(clearance)));
        let bank = |(&point, step): (&DVec3, &DVec3)| trail.bank(point, libm::atan2(step.x, step.z), bone / 2.0);
        let banks = blur(&points.iter().zip(&steps).map(bank).collect::<Vec<_>>(), radius);
        // Smoothing cuts into the edges of steps, so it is raised again to lie over them.
        let smooth = blur(&heights, radius);
        let cuts: Vec<f64> = heights.iter().zip(&smooth).map(|(height, smooth)| height - smooth).collect();
        let (cover, grades) = (envelope(&cuts, radius), slope(&smooth));
        for (mark, point) in points.iter_mut().enumerate() {
            let grade = (grades[mark] / steps[mark].xz().length().max(f64::MIN_POSITIVE)).clamp(-1.0, 1.0);
            let slant = (1.0 + grade * grade + libm::tan(banks[mark]).powi(2)).sqrt();
            point.y = smooth[mark] + cover[mark] + clearance * slant;
        }
        let mut lengths = vec![0.0];
        points.array_windows().for_each(|[from, to]| lengths.push(lengths[lengths.len() - 1] + from.distance(*to)));
        Self { points, banks, lengths }
    }

    /// The point and the bank at a length along it.
    fn at(&self, length: f64) -> (DVec3, f64) {
        let next = self.lengths.partition_point(|&reached| reached < length).clamp(1, self.points.len() - 1);
        let (from, to) = (self.lengths[next - 1], self.lengths[next]);
        let share = ((length - from) / (to - from).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        let bank = self.banks[next - 1] + (self.banks[next] - self.banks[next - 1]) * share;
        (self.points[next - 1].lerp(self.points[next], share), bank)
    }

    /// The place that is `chord` from another in a straight line; behind it, if that is negative.
    fn chord_from(&self, from: f64, chord: f64) -> f64 {
        let start = self.at(from).0;
        (0..TRIES).fold(from + chord, |to, _| to + chord - self.at(to).0.distance(start).copysign(chord))
    }
}
