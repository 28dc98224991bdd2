//! Frame rates, which a file states by a number that it calls the time mode.

use stride_scene::NTSC_RATES;

/// The rate is then in a property of its own.
const CUSTOM: i32 = 14;

/// The modes whose rates are meant exactly. Of two with one rate, the first is written.
const MODES: [(i32, f64); 15] = [
    (1, 120.0),
    (2, 100.0),
    (3, 60.0),
    (4, 50.0),
    (5, 48.0),
    (6, 30.0),
    (9, NTSC_RATES[0]),
    (8, NTSC_RATES[0]),
    (10, 25.0),
    (11, 24.0),
    (12, 1000.0),
    (13, NTSC_RATES[1]),
    (15, 96.0),
    (16, 72.0),
    (17, NTSC_RATES[2]),
];

pub(crate) fn time_mode(rate: f64) -> i32 {
    MODES.into_iter().find(|&(_, known)| known == rate).map_or(CUSTOM, |(mode, _)| mode)
}

/// The rate of a time mode, where ufbx gives it rounded.
pub(crate) fn of_time_mode(mode: i32) -> Option<f64> {
    MODES.into_iter().find(|&(known, _)| known == mode).map(|(_, rate)| rate)
}

/// The whole or NTSC rate that a measured or typed one stands for, such as 30 / 1.001 for 29.97.
pub(crate) fn meant(rate: f64) -> Option<f64> {
    /// In frames a second: a fifth of the least gap between an NTSC rate and its whole one.
    const NEAR: f64 = 0.005;
    NTSC_RATES.into_iter().chain([rate.round()]).find(|known| (rate - known).abs() < NEAR && *known > 0.0)
}
