//! The frame rate, which a file gives as a frame time of only a few digits.

use crate::parse::Timing;

/// The rates that cameras and capture systems have, the likelier first.
const COMMON: [f64; 10] = [30.0, 60.0, 24.0, 25.0, 120.0, 50.0, 100.0, 48.0, 90.0, 240.0];

/// Frames a second: `0.0333` means 30, and `0.017` means 60.
pub(crate) fn of(timing: &Timing) -> f64 {
    let time = timing.frame_time;
    if time == 0.0 {
        return COMMON[0];
    }
    let is_meant = |rate: &f64| {
        let shortened = [1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9].map(|scale| (scale / rate, scale * time));
        shortened
            .into_iter()
            .any(|(exact, given)| [exact.round(), exact.floor()].iter().any(|it| (it - given).abs() < 1e-4))
    };
    // `0.008` is 120, but `0.008000` is the 125 that it says.
    if timing.is_padded && (2.0 / time).fract() == 0.0 {
        return time.recip();
    }
    let whole = time.recip().round();
    COMMON.into_iter().chain([whole, whole / 1.001]).find(is_meant).unwrap_or(time.recip())
}
