//! Integration and root finding.

/// The area under a smooth function, by Gauss's rule of five points: exact for a polynomial up to the ninth degree.
/// The ends are not sampled, so the function may jump there.
pub(crate) fn integral(from: f64, to: f64, function: impl Fn(f64) -> f64) -> f64 {
    const CENTER_WEIGHT: f64 = 128.0 / 225.0;
    const PAIRS: [(f64, f64); 2] =
        [(0.538_469_310_105_683_1, 0.478_628_670_499_366_5), (0.906_179_845_938_664, 0.236_926_885_056_189_1)];
    let (middle, half) = (from.midpoint(to), (to - from) / 2.0);
    let pair = |(node, weight): (f64, f64)| weight * (function(middle - node * half) + function(middle + node * half));
    half * (CENTER_WEIGHT * function(middle) + pair(PAIRS[0]) + pair(PAIRS[1]))
}

/// The input at which a test begins to hold, given that it fails at `before` and holds at `after`.
pub(crate) fn threshold(mut before: f64, mut after: f64, holds: impl Fn(f64) -> bool) -> f64 {
    /// Nearly all the bits that there are.
    const HALVINGS: usize = 48;
    for _ in 0..HALVINGS {
        let middle = before.midpoint(after);
        *(if holds(middle) { &mut after } else { &mut before }) = middle;
    }
    after
}
