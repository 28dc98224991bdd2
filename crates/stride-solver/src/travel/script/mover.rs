//! What planning needs to know of a body.

use stride_scene::Bulk;

/// How one actor gets about.
#[derive(Clone, Copy)]
pub(crate) struct Mover {
    /// The length of its legs, or what stands in for that.
    pub(crate) size: f64,
    /// When it is not told, in metres a second.
    pub(crate) speed: f64,
    pub(crate) bulk: Bulk,
    pub(crate) agility: &'static Agility,
    /// Of its tightest easy turn.
    pub(crate) turning_radius: f64,
    /// From its top node to its front.
    pub(crate) nose: f64,
    /// The length of its arms, if it has any.
    pub(crate) arm: Option<f64>,
    pub(crate) gravity: f64,
}

/// How a kind of body starts, stops and turns. Times are in beats, which are the time scale of a pendulum of the body's
/// size: 0.3 s for a person.
pub(crate) struct Agility {
    /// From rest, it sets off on a curve unless its way is farther round than this, in radians.
    pub(super) veers: f64,
    /// On the move, it stops to turn if its way is farther round than this.
    pub(super) rounds: f64,
    /// The beats that a turn on the spot takes to begin and end, and for each radian; none if it cannot make one.
    pub(super) pivots: Option<[f64; 2]>,
    /// The most that it turns on the move, in radians a beat.
    pub(super) turn_rate: f64,
    /// Its easy acceleration along its way and across it, as shares of gravity.
    pub(super) thrust: f64,
    pub(super) grip: f64,
    /// Why it cannot jump, if it cannot.
    pub(super) earthbound: Option<&'static str>,
}

impl Agility {
    /// On two legs, or with none but as tall as it is long.
    pub(crate) const UPRIGHT: Self = Self {
        veers: 0.8,
        rounds: 2.0,
        pivots: Some([1.6, 1.5]),
        turn_rate: 0.6,
        thrust: 0.16,
        grip: 0.3,
        earthbound: None,
    };

    /// An animal would rather walk round than shuffle.
    pub(crate) const LYING: Self =
        Self { veers: 1.9, rounds: 2.0, pivots: Some([2.0, 3.0]), turn_rate: 0.35, ..Self::UPRIGHT };

    /// A snake or a fish has nothing to step round with.
    pub(crate) const LEGLESS: Self = Self {
        veers: f64::INFINITY,
        rounds: f64::INFINITY,
        pivots: None,
        earthbound: Some("it has no legs to push off with"),
        ..Self::LYING
    };

    /// Wheels that steer.
    pub(crate) const STEERED: Self =
        Self { turn_rate: 1.0, thrust: 0.2, earthbound: Some("it is on wheels"), ..Self::LEGLESS };

    /// Wheels that do not, as a tank's or a wheelchair's.
    pub(crate) const SKIDDED: Self = Self { veers: 0.8, rounds: 2.0, pivots: Some([2.0, 3.0]), ..Self::STEERED };
}

impl Mover {
    /// In seconds.
    pub(crate) fn beat(&self) -> f64 {
        (self.size / self.gravity).sqrt()
    }
}
