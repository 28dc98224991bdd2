//! A weight on a damped spring, whose other end is moved.

use glam::{DMat2, DQuat, DVec2, DVec3};

use crate::travel::Travel;

/// A loop is run beforehand until its start has died down by this power of e, but for no more than these frames.
const SETTLED: f64 = 12.0;
const MOST_SETTLING: f64 = 20_000.0;
/// The closed form divides by the rate at which it swings, which is nothing at full damping.
const MOST_DAMPING: f64 = 0.9999;

/// The exact solution over half a frame.
pub(super) struct Oscillator {
    /// In radians a second, with no damping.
    rate: f64,
    /// How fast a swing dies down, in powers of e a second.
    decay: f64,
    /// From an offset and a velocity to the next.
    half_frame: DMat2,
}

/// Of the weight, from where it would rest.
#[derive(Clone, Copy, Default)]
struct State {
    offset: DVec3,
    velocity: DVec3,
}

impl Oscillator {
    pub(super) fn new(rate: f64, damping: f64, fps: f64) -> Self {
        let (damping, time) = (damping.min(MOST_DAMPING), 0.5 / fps);
        let (decay, swing) = (damping * rate, rate * (1.0 - damping * damping).sqrt());
        let (sin, cos) = libm::sincos(swing * time);
        let sin = sin / swing;
        let free =
            DMat2::from_cols(DVec2::new(cos + decay * sin, -rate * rate * sin), DVec2::new(sin, cos - decay * sin));
        Self { rate, decay, half_frame: free * libm::exp(-decay * time) }
    }

    /// For each frame, where the weight was `delay` seconds before, from a point that has these places.
    pub(super) fn trail(&self, places: &[DVec3], travel: &Travel, delay: f64) -> Vec<DVec3> {
        let gaps = places.len() - 1;
        // From the end of a loop to its start.
        let lap = DQuat::from_rotation_y(travel.frames[0].heading - travel.frames[gaps].heading);
        let pushes = accelerations(places, travel, lap);
        let run = |mut state: State| {
            let mut offsets = vec![state.offset];
            for &[before, after] in pushes.array_windows() {
                state = self.advance(self.advance(state, before), after);
                offsets.push(state.offset);
            }
            (offsets, State { offset: lap * state.offset, velocity: lap * state.velocity })
        };
        let settling = if travel.looping { (SETTLED / self.decay * travel.fps).min(MOST_SETTLING) } else { 0.0 };
        let laps = (settling / gaps as f64).ceil() as usize;
        let (mut offsets, _) = run((0..laps).fold(State::default(), |state, _| run(state).1));
        if travel.looping {
            let seam = lap.inverse() * offsets[0] - offsets[gaps];
            offsets.iter_mut().enumerate().for_each(|(frame, offset)| *offset += seam * (frame as f64 / gaps as f64));
        }

        let earlier = |frame: usize| {
            let then = frame as f64 - delay * travel.fps;
            let laps = if travel.looping { (-then / gaps as f64).ceil().max(0.0) } else { 0.0 };
            let then = (then + laps * gaps as f64).max(0.0);
            let before = (then as usize).min(gaps - 1);
            let offset = offsets[before].lerp(offsets[before + 1], then - before as f64);
            if laps > 0.0 { DQuat::from_scaled_axis(lap.to_scaled_axis() * laps) * offset } else { offset }
        };
        (0..=gaps).map(earlier).collect()
    }

    /// Half a frame in which the spring's other end has this acceleration.
    fn advance(&self, state: State, push: DVec3) -> State {
        let (rest, DMat2 { x_axis: by_offset, y_axis: by_velocity }) =
            (-push / (self.rate * self.rate), self.half_frame);
        let (offset, velocity) = (state.offset - rest, state.velocity);
        State {
            offset: rest + offset * by_offset.x + velocity * by_velocity.x,
            velocity: offset * by_offset.y + velocity * by_velocity.y,
        }
    }
}

/// At each frame. Unless it loops, the ends are like their neighbours.
fn accelerations(places: &[DVec3], travel: &Travel, lap: DQuat) -> Vec<DVec3> {
    let steps: Vec<DVec3> = places.array_windows().map(|[from, to]| (to - from) * travel.fps.powi(2)).collect();
    let inner: Vec<DVec3> = steps.array_windows().map(|[before, after]| after - before).collect();
    let [first, last] = if travel.looping {
        let seam = steps[0] - lap * steps[steps.len() - 1];
        [seam, lap.inverse() * seam]
    } else {
        [inner.first(), inner.last()].map(|end| end.copied().unwrap_or_default())
    };
    [first].into_iter().chain(inner).chain([last]).collect()
}
