//! The order of footfalls in each gait, for any number of legs.

use crate::locomotion::creature::{Creature, Limb};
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
        4 if creature.sprawl() > 0.5 => &[(Gait::Walk, 0.0), (Gait::Trot, 0.1)],
        4 => &[(Gait::Walk, 0.0), (Gait::Trot, 0.35), (Gait::Gallop, 2.5)],
        3 | 5 => &[(Gait::Wave, 0.0)],
        _ => &[(Gait::Ripple, 0.0), (Gait::Tripod, 0.01)],
    }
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
    let (rows, legs) = (creature.rows as f64, creature.limbs.len() as f64);
    let on_left = creature.limbs.iter().filter(|limb| limb.side > 0.0).count() as f64;
    let touchdown = |limb: &Limb| {
        let (row, right) = (limb.row as f64, f64::from(limb.side < 0.0));
        let fore = row / (rows - 1.0).max(1.0);
        match gait {
            Gait::Walk | Gait::Auto => row / (2.0 * rows) + right / 2.0,
            Gait::Run | Gait::Trot | Gait::Tripod | Gait::Reactive => (row + right) / 2.0,
            Gait::Pace => right / 2.0,
            Gait::Canter => 0.3 * (1.0 - right + fore),
            Gait::Gallop => 0.1 * right + 0.5 * fore,
            Gait::Bound => 0.5 * fore,
            Gait::Ripple => row / 3.0 + right / 2.0,
            Gait::Wave => (row + right * on_left) / legs,
        }
    };
    // The faster it goes, the less of the time a foot is down.
    let hurried = |slow: f64, fast: f64, by: f64| slow + (fast - slow) * (froude / by).sqrt().min(1.0);
    let duty = match gait {
        Gait::Walk | Gait::Auto if creature.is_biped() => hurried(0.66, 0.57, 0.4),
        Gait::Walk | Gait::Auto => hurried(0.75, 0.6, 0.3),
        Gait::Run => hurried(0.42, 0.3, 4.0),
        Gait::Trot if creature.sprawl() > 0.5 => 0.54,
        Gait::Trot => hurried(0.55, 0.37, 2.5),
        Gait::Pace => hurried(0.5, 0.37, 2.5),
        Gait::Canter => hurried(0.45, 0.36, 3.0),
        Gait::Gallop | Gait::Bound => hurried(0.35, 0.25, 8.0),
        Gait::Tripod | Gait::Reactive => 0.56,
        Gait::Ripple => 2.0 / 3.0,
        Gait::Wave => (1.0 - legs.recip()).max(5.0 / 6.0),
    };
    Pattern { touchdowns: creature.limbs.iter().map(touchdown).collect(), duty }
}
