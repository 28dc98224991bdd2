//! Distance from a speed: integrated, eased, and stopped by the ends of a path.

use std::ops::RangeInclusive;

use stride_motion::signal::smoothstep;

use crate::math::numeric::{integral, threshold};
use crate::spec::Curve;

/// The distance that a speed covers over time.
pub(super) struct Drive {
    speed: Curve<f64>,
    ease: f64,
    /// The distances that there is room for, which include 0.
    room: RangeInclusive<f64>,
    /// In order of time. After the last, the speed is constant.
    marks: Vec<Milestone>,
    /// When it last stops on an end of the room.
    last_stop: Option<f64>,
}

/// A time whose distance is known.
#[derive(Clone, Copy, Default)]
struct Milestone {
    time: f64,
    distance: f64,
    /// The time of the stop that it brakes for, from here on.
    stop: Option<f64>,
}

impl Drive {
    pub(super) fn new(speed: Curve<f64>, ease: f64, room: RangeInclusive<f64>) -> Self {
        let mut drive = Self { speed, ease, room, marks: vec![Milestone::default()], last_stop: None };
        for time in drive.checkpoints() {
            drive.extend_to(time);
        }
        let Milestone { time, distance, .. } = drive.last_mark();
        let speed = drive.final_speed();
        let left = (drive.end_toward(speed) - distance) / speed;
        if left > 0.0 && left.is_finite() {
            drive.extend_to(time + 2.0 * left);
        }
        drive
    }

    /// The distance at a time.
    pub(super) fn at(&self, time: f64) -> f64 {
        let mark = self.marks[self.marks.partition_point(|mark| mark.time <= time).saturating_sub(1)];
        self.confine(mark.distance + self.covered(mark.time, time, mark.stop))
    }

    /// When it has stopped for good on an end of its room or, if it never does, its last key.
    pub(super) fn settles(&self) -> f64 {
        let distance = self.last_mark().distance;
        let is_at_end = distance == *self.room.start() || distance == *self.room.end();
        self.last_stop.filter(|_| is_at_end).unwrap_or(self.speed.end())
    }

    /// Whether it has a speed, and an end of its room keeps it from ever moving.
    pub(super) fn is_held(&self) -> bool {
        let speed = self.final_speed();
        speed != 0.0 && self.end_toward(speed) == 0.0 && self.marks.iter().all(|mark| mark.distance == 0.0)
    }

    /// When it is first this far from its start, either way.
    pub(super) fn reaches(&self, distance: f64) -> Option<f64> {
        let Milestone { time, distance: covered, .. } = self.last_mark();
        let speed = self.final_speed();
        match self.marks.array_windows().find(|[_, after]| after.distance.abs() >= distance) {
            Some([before, after]) => Some(threshold(before.time, after.time, |time| self.at(time).abs() >= distance)),
            None => (speed != 0.0).then(|| time + (distance.copysign(speed) - covered) / speed),
        }
    }

    /// Every key, the end of the ease and the times between, close enough that no arrival at an end is missed.
    fn checkpoints(&self) -> Vec<f64> {
        const BETWEEN: usize = 8;
        let keys = self.speed.keys.iter().map(|key| key.0);
        let mut times: Vec<f64> = keys.chain([self.ease]).filter(|&time| time > 0.0).chain([0.0]).collect();
        times.sort_by(f64::total_cmp);
        let split = |&[from, to]: &[f64; 2]| {
            let inside = (1..BETWEEN).map(move |part| from + (to - from) * part as f64 / BETWEEN as f64);
            // Where the speed changes sign, an actor that an end has held leaves it.
            let backward = self.speed.at(to) < 0.0;
            let reversal = threshold(from, to, |time| (self.speed.at(time) < 0.0) == backward);
            inside.chain([to]).chain(((self.speed.at(from) < 0.0) != backward).then_some(reversal))
        };
        let mut times: Vec<f64> = times.array_windows().flat_map(split).collect();
        times.sort_by(f64::total_cmp);
        times
    }

    /// Adds a mark, braking for an end if it would be passed by then.
    fn extend_to(&mut self, time: f64) {
        let Milestone { time: from, distance, .. } = self.last_mark();
        let free = distance + self.covered(from, time, None);
        if time <= from || !free.is_finite() {
            return;
        }
        let end = self.end_toward(free - distance);
        if distance != end && (free == end || self.confine(free) != free) {
            let arrival = threshold(from, time, |time| self.covered(from, time, None).abs() >= (end - distance).abs());
            self.stop_on(end, arrival);
        }
        if time > self.last_mark().time {
            self.marks.push(Milestone { time, distance: self.at(time), stop: None });
        }
    }

    /// Replaces the way to an end, which it would reach at `arrival` unbraked, with one that stops there.
    fn stop_on(&mut self, end: f64, arrival: f64) {
        let earliest = self.last_stop.unwrap_or(0.0);
        let braking_from = |stop: f64| (stop - self.ease).max(earliest);
        let direction = (end - self.last_mark().distance).signum();
        let gets_there = |stop: f64| {
            let from = braking_from(stop);
            (self.at(from) + self.covered(from, stop, Some(stop)) - end) * direction >= 0.0
        };
        // A speed that turns round just after the end leaves no time to brake in, and the stop is sudden.
        let onward = |time: f64| self.speed.at(time) * direction > 0.0;
        let keys = self.speed.keys.iter().map(|key| key.0).filter(|time| (arrival..arrival + self.ease).contains(time));
        let turned = keys.chain([arrival + self.ease]).find(|&time| !onward(time));
        let latest = turned.map_or(arrival + self.ease, |time| threshold(arrival, time, |time| !onward(time)));
        let stop = if gets_there(latest) { threshold(arrival, latest, gets_there) } else { arrival };
        let braking = if gets_there(latest) { braking_from(stop) } else { stop };
        let distance = self.at(braking);
        self.marks.retain(|mark| mark.time < braking);
        self.marks.push(Milestone { time: braking, distance, stop: Some(stop) });
        self.marks.push(Milestone { time: stop, distance: end, stop: None });
        self.last_stop = Some(stop);
    }

    /// The area under the eased speed, braking for a stop if there is one.
    fn covered(&self, from: f64, to: f64, stop: Option<f64>) -> f64 {
        let ramp = |time: f64| if self.ease > 0.0 { smoothstep(time / self.ease) } else { 1.0 };
        let eased = |time: f64| self.speed.at(time) * ramp(time) * stop.map_or(1.0, |stop| ramp(stop - time));
        let keys = &self.speed.keys[self.speed.keys.partition_point(|key| key.0 <= from)..];
        let kinks = keys.iter().map(|key| key.0).take_while(|&time| time < to).chain([to]);
        let piece = |(start, area): (f64, f64), end: f64| {
            let eased_in = self.ease.max(start).min(end);
            let first = if eased_in > start { integral(start, eased_in, eased) } else { 0.0 };
            (end, area + first + integral(eased_in, end, eased))
        };
        kinks.fold((from, 0.0), piece).1
    }

    fn last_mark(&self) -> Milestone {
        self.marks[self.marks.len() - 1]
    }

    fn final_speed(&self) -> f64 {
        self.speed.at(self.speed.end())
    }

    fn end_toward(&self, direction: f64) -> f64 {
        *if direction < 0.0 { self.room.start() } else { self.room.end() }
    }

    fn confine(&self, distance: f64) -> f64 {
        distance.max(*self.room.start()).min(*self.room.end())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::math::testing::{assert_near, seeded};
    use crate::spec::CurveKind;

    const ENDLESS: RangeInclusive<f64> = f64::NEG_INFINITY..=f64::INFINITY;

    fn curve(kind: CurveKind, keys: &[(f64, f64)]) -> Curve<f64> {
        Curve { kind, keys: keys.to_vec() }
    }

    #[test]
    fn a_rising_speed_covers_the_area_under_it() {
        let drive = Drive::new(curve(CurveKind::Linear, &[(0.0, 0.6), (10.0, 1.6)]), 0.0, ENDLESS);
        assert_near([4.0, 10.0, 12.0].map(|time| drive.at(time)), [3.2, 11.0, 14.2]);
        assert_near([drive.reaches(3.2).unwrap(), drive.reaches(14.2).unwrap()], [4.0, 12.0]);
    }

    #[test]
    fn an_ease_costs_half_its_time_at_each_end() {
        let drive = Drive::new(Curve::constant(2.0), 1.0, 0.0..=10.0);
        assert_near([drive.settles()], [6.0]);
        assert_near([1.0, 3.0, 5.0, 5.5, 6.0, 9.0].map(|time| drive.at(time)), [1.0, 5.0, 9.0, 9.8125, 10.0, 10.0]);
    }

    #[test]
    fn an_actor_held_by_an_end_leaves_it_as_soon_as_it_reverses() {
        let drive = Drive::new(curve(CurveKind::Hold, &[(0.0, 1.0), (10.0, -2.0)]), 0.0, 0.0..=4.0);
        assert_near([4.0, 10.0, 11.0, 20.0].map(|time| drive.at(time)), [4.0, 4.0, 2.0, 0.0]);
        assert_near([drive.settles()], [12.0]);
    }

    #[test]
    fn a_speed_that_falls_to_nothing_settles_at_its_last_key() {
        let drive = Drive::new(curve(CurveKind::Smooth, &[(0.0, 2.0), (3.0, 0.0)]), 0.0, 0.0..=10.0);
        assert_near([drive.settles(), drive.at(8.0)], [3.0, 3.0]);
        assert_eq!(drive.reaches(10.0), None);
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn it_stays_in_its_room_and_never_outruns_its_speed(
            speeds in prop::collection::vec(-3.0..3.0_f64, 1..6),
            kind in prop::sample::select(vec![CurveKind::Linear, CurveKind::Smooth, CurveKind::Hold]),
            ease in prop_oneof![Just(0.0), 0.1..4.0],
            length in 0.1..8.0,
        ) {
            let keys = speeds.iter().enumerate().map(|(index, &speed)| (2.0 * index as f64, speed)).collect();
            let drive = Drive::new(Curve { kind, keys }, ease, 0.0..=length);
            let distances: Vec<f64> = (0..1500).map(|step| drive.at(f64::from(step) / 100.0)).collect();
            prop_assert!(distances.iter().all(|distance| (0.0..=length).contains(distance)));
            prop_assert!(distances.array_windows().all(|[a, b]| (b - a).abs() < 0.0301));
        }
    }
}
