//! The values of `random`. Version 1 of the language freezes them: a change here moves every user's crowd.

use stride_scene::SplitMix;

/// A share from 0 up to 1: the first output of SplitMix64, seeded with the number's bits.
pub(super) fn of_number(seed: f64) -> f64 {
    // Adding makes a negative zero positive.
    share((seed + 0.0).to_bits())
}

/// The same, seeded with the FNV-1a hash of the text.
pub(super) fn of_text(seed: &str) -> f64 {
    share(
        seed.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)),
    )
}

fn share(seed: u64) -> f64 {
    SplitMix(seed).share()
}
