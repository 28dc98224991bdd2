//! The moments at which curves must be sampled for straight lines between the samples to follow them.

use stride_scene::Interpolation;
use ufbx::{AnimCurve, ExtrapolationMode, Interpolation as Shape, Keyframe};

/// Moments closer than this share of a frame are one.
const SAME: f64 = 1e-4;

/// The share of a frame over which a step happens, among keys that are otherwise joined by lines.
const STEP: f64 = 0.01;

/// The most that an angle may turn between samples, in degrees. Quaternions take the short way round.
const WIDEST_TURN: f64 = 90.0;

/// The most samples in a frame that a fast turn may ask for.
const DENSEST: f64 = 64.0;

/// A take's range, in the file's seconds.
#[derive(Clone, Copy)]
pub(super) struct TakeSpan {
    pub(super) begin: f64,
    pub(super) end: f64,
    pub(super) rate: f64,
}

/// How a track's value depends on its curves.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Response {
    /// In proportion, so that straight curves need only their keys.
    Linear,
    /// In some other way.
    Curved,
    /// As a rotation on Euler angles.
    Angles,
}

impl TakeSpan {
    pub(super) fn frames(&self) -> f64 {
        (self.end - self.begin) * self.rate
    }

    /// The rising moments at which to sample some curves, from the take's start to its end, and how to join them.
    pub(super) fn moments(&self, curves: &[&AnimCurve], response: Response) -> (Vec<f64>, Interpolation) {
        let moving: Vec<&AnimCurve> = curves.iter().copied().filter(|curve| moves(curve)).collect();
        let endless = moving.iter().any(|curve| extrapolates(curve));
        let all = |shape: Shape| !endless && moving.iter().all(|curve| is_all(self.keys(curve), shape));
        let stepped = !moving.is_empty() && all(Shape::ConstantPrev);

        let mut moments = vec![self.begin, self.end];
        for curve in &moving {
            moments = self.merge(&moments, self.keys(curve).iter().map(|key| key.time));
        }
        if stepped {
            return (self.trim(moments), Interpolation::Step);
        }
        if !(response == Response::Linear && all(Shape::Linear)) {
            let from = moving.iter().map(|curve| curve.min_time).fold(f64::INFINITY, f64::min);
            let to = moving.iter().map(|curve| curve.max_time).fold(f64::NEG_INFINITY, f64::max);
            let (from, to) = if endless { (self.begin, self.end) } else { (from, to) };
            moments = self.merge(&moments, self.grid(from, to, 1.0));
        }
        for curve in &moving {
            let extra = self.between_frames(self.keys(curve), response);
            if !extra.is_empty() {
                moments = self.merge(&moments, extra.into_iter());
            }
        }
        (self.trim(moments), Interpolation::Linear)
    }

    /// The keys within the take, and one on either side.
    fn keys<'a>(&self, curve: &'a AnimCurve) -> &'a [Keyframe] {
        let keys = &*curve.keyframes;
        let first = keys.partition_point(|key| key.time <= self.begin).saturating_sub(1);
        let last = (keys.partition_point(|key| key.time < self.end) + 1).min(keys.len());
        keys.get(first..last).unwrap_or_default()
    }

    /// The take's frames between two times, each cut into `parts`.
    fn grid(&self, from: f64, to: f64, parts: f64) -> impl Iterator<Item = f64> + use<> {
        let (begin, rate) = (self.begin, self.rate * parts);
        let first = ((from.max(begin) - begin) * rate).ceil() as i64;
        let last = ((to.min(self.end) - begin) * rate).floor() as i64;
        (first..=last).map(move |step| begin + step as f64 / rate)
    }

    /// The edges of steps, and enough samples of a fast turn.
    fn between_frames(&self, keys: &[Keyframe], response: Response) -> Vec<f64> {
        let mut extra = Vec::new();
        for (index, [from, to]) in keys.array_windows().enumerate() {
            let (seconds, change) = (to.time - from.time, (to.value - from.value).abs());
            let edge = (STEP / self.rate).min(seconds / 2.0);
            match from.interpolation {
                _ if change == 0.0 => {}
                Shape::ConstantPrev => extra.push(to.time - edge),
                Shape::ConstantNext => extra.push(from.time + edge),
                _ if response == Response::Angles && change > WIDEST_TURN && !self.is_wrap(keys, index) => {
                    // An eased curve is up to half as fast again as its mean.
                    let ease = if from.interpolation == Shape::Cubic { 1.5 } else { 1.0 };
                    let parts = (ease * change / (seconds * self.rate) / WIDEST_TURN).ceil().min(DENSEST);
                    extra.extend(self.grid(from.time, to.time, parts.max(1.0)));
                }
                _ => {}
            }
        }
        extra
    }

    /// Baked curves jump by a half or a whole turn in one frame where their angles wrap. That is no motion, and
    /// is told from a fast spin by the frames beside it.
    fn is_wrap(&self, keys: &[Keyframe], index: usize) -> bool {
        let change = |index: usize| Some(keys.get(index.checked_add(1)?)?.value - keys[index].value);
        let own = keys[index + 1].value - keys[index].value;
        let continues = |other: f64| (0.5..2.0).contains(&(other / own));
        (keys[index + 1].time - keys[index].time) * self.rate < 1.5
            && keys.len() > 2
            && ![index.wrapping_sub(1), index + 1].into_iter().filter_map(change).any(continues)
    }

    /// Adds rising moments to others. Of two that are the same but for rounding the later stays, as a step has
    /// happened by then.
    fn merge(&self, moments: &[f64], more: impl Iterator<Item = f64>) -> Vec<f64> {
        let same = SAME / self.rate;
        let mut merged: Vec<f64> = Vec::with_capacity(moments.len().max(more.size_hint().0) + 2);
        let mut push = |moment: f64| match merged.last_mut() {
            Some(last) if moment - *last < same => *last = last.max(moment),
            _ => merged.push(moment),
        };
        let mut old = moments.iter().copied().peekable();
        for moment in more {
            while let Some(earlier) = old.next_if(|&earlier| earlier <= moment) {
                push(earlier);
            }
            push(moment);
        }
        old.for_each(push);
        merged
    }

    /// Keeps the moments within the take that stay apart as 32-bit times.
    fn trim(&self, mut moments: Vec<f64>) -> Vec<f64> {
        moments.retain(|&moment| moment >= self.begin && moment <= self.end + SAME / self.rate);
        moments.dedup_by_key(|moment| self.key_time(*moment));
        if moments.is_empty() { vec![self.begin] } else { moments }
    }

    /// A moment as the time of a key in the clip, exactly on a frame or an end if it is one.
    pub(super) fn key_time(&self, moment: f64) -> f32 {
        let frame = (moment - self.begin) * self.rate;
        let whole = (frame + 0.5) as u64 as f64;
        let frame = if (frame - whole).abs() <= SAME { whole } else { frame };
        (frame / self.rate).min(self.duration()) as f32
    }

    /// In seconds, and whole frames if it is but for rounding.
    pub(super) fn duration(&self) -> f64 {
        let whole = (self.frames() + 0.5) as u64 as f64;
        if (self.frames() - whole).abs() <= SAME { whole / self.rate } else { self.end - self.begin }
    }
}

/// Whether a curve's value ever changes.
pub(super) fn moves(curve: &AnimCurve) -> bool {
    curve.keyframes.array_windows().any(|[from, to]| {
        from.value != to.value || from.interpolation == Shape::Cubic && (from.right.dy != 0.0 || to.left.dy != 0.0)
    })
}

fn extrapolates(curve: &AnimCurve) -> bool {
    [&curve.pre_extrapolation, &curve.post_extrapolation].iter().any(|end| end.mode != ExtrapolationMode::Constant)
}

fn is_all(keys: &[Keyframe], shape: Shape) -> bool {
    keys.array_windows().all(|[from, _]| from.interpolation == shape)
}
