//! The order of footfalls in each gait, for any number of legs.

use stride_motion::legs::{Creature, Limb};

use crate::base::legs::habit::Habit;
use crate::spec::Gait;

/// One stride of a gait.
pub(super) struct Pattern {
    /// For each leg, as a share of the stride.
    pub(super) touchdowns: Vec<f64>,
    /// The share of the stride for which each foot is down.
    pub(super) duty: f64,
}

/// The gaits that `auto` goes through, each with the Froude number at which it begins.
fn ladder(creature: &Creature) -> &'static [(Gait, f64)] {
    match creature.limbs.len() {
        2 => &[(Gait::Walk, 0.0), (Gait::Run, 0.5)],
        4 if sprawls(creature) => &[(Gait::Walk, 0.0), (Gait::Trot, 0.1)],
        4 => &[(Gait::Walk, 0.0), (Gait::Trot, 0.35), (Gait::Gallop, 2.5)],
        3 | 5 => &[(Gait::Wave, 0.0)],
        _ => &[(Gait::Ripple, 0.0), (Gait::Tripod, 0.01)],
    }
}

/// Whether most of its legs do.
fn sprawls(creature: &Creature) -> bool {
    creature.sprawl() > 0.5
}

/// The rung of the ladder for a Froude number. Blurred over time, it makes the change of gait gradual.
pub(super) fn level(creature: &Creature, froude: f64) -> f64 {
    ladder(creature)[1..].iter().filter(|(_, from)| froude >= *from).count() as f64
}

/// A named gait or, for `auto`, the mix of the two that a level lies between.
pub(super) fn pattern(creature: &Creature, gait: Gait, level: f64, froude: f64) -> Pattern {
    if gait != Gait::Auto {
        return named(creature, gait, froude);
    }
    let mut rungs = ladder(creature).iter().map(|&(gait, _)| named(creature, gait, froude));
    let mut pattern = rungs.next().unwrap_or_else(|| named(creature, Gait::Walk, froude));
    for (rung, next) in rungs.enumerate().take_while(|(rung, _)| level > *rung as f64) {
        let share = (level - rung as f64).min(1.0);
        pattern.duty += (next.duty - pattern.duty) * share;
        for (touchdown, next) in pattern.touchdowns.iter_mut().zip(next.touchdowns) {
            // Each foot shifts the short way round.
            *touchdown += (next - *touchdown - (next - *touchdown).round()) * share;
        }
    }
    pattern
}

fn named(creature: &Creature, gait: Gait, froude: f64) -> Pattern {
    /// The share of a stride between the three beats of a canter, and between the two feet of a galloping pair.
    const CANTER_BEAT: f64 = 0.3;
    const GALLOP_LEAD: f64 = 0.1;
    let (rows, legs) = (creature.rows as f64, creature.limbs.len() as f64);
    let on_left = creature.limbs.iter().filter(|limb| limb.side > 0.0).count() as f64;
    let touchdown = |limb: &Limb| {
        let (row, right) = (limb.row as f64, f64::from(limb.side < 0.0));
        let fore = row / (rows - 1.0).max(1.0);
        match gait {
            Gait::Walk | Gait::Auto => row / (2.0 * rows) + right / 2.0,
            Gait::Run | Gait::Trot | Gait::Tripod | Gait::Reactive => (row + right) / 2.0,
            Gait::Pace => right / 2.0,
            Gait::Canter => CANTER_BEAT * (1.0 - right + fore),
            Gait::Gallop => GALLOP_LEAD * right + 0.5 * fore,
            Gait::Bound => 0.5 * fore,
            Gait::Ripple => row / 3.0 + right / 2.0,
            Gait::Wave => (row + right * on_left) / legs,
        }
    };
    // The faster it goes, the less of the time a foot is down.
    let [slow, fast, fast_froude] = duties(creature, gait);
    let duty = slow + (fast - slow) * (froude / fast_froude).sqrt().min(1.0);
    Pattern { touchdowns: creature.limbs.iter().map(touchdown).collect(), duty }
}

/// The share of a stride for which a foot is down when a gait is slow and when it is fast, and the Froude number that
/// is fast for it.
fn duties(creature: &Creature, gait: Gait) -> [f64; 3] {
    let steady = |duty: f64| [duty, duty, 1.0];
    match gait {
        Gait::Walk | Gait::Auto => Habit::of(creature).walking_duty,
        Gait::Run => [0.42, 0.3, 4.0],
        Gait::Trot if sprawls(creature) => steady(0.54),
        Gait::Trot => [0.55, 0.37, 2.5],
        Gait::Pace => [0.5, 0.37, 2.5],
        Gait::Canter => [0.45, 0.36, 3.0],
        Gait::Gallop | Gait::Bound => [0.35, 0.25, 8.0],
        Gait::Tripod | Gait::Reactive => steady(0.56),
        Gait::Ripple => steady(2.0 / 3.0),
        Gait::Wave => steady((1.0 - (creature.limbs.len() as f64).recip()).max(5.0 / 6.0)),
    }
}
