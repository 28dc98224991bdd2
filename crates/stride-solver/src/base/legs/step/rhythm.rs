//! The rhythm of a walk, taken from the footfalls themselves, so that it suits any gait and dies away when the steps do.

use glam::DVec3;
use stride_motion::legs::{Creature, Limb};
use stride_motion::passage::Passage;
use stride_motion::signal::{arch, blur, smoothstep};

use super::feet::Steps;
use super::{Beat, Stepper};

/// How much signals are smoothed, in seconds for hips a metre high. The body's bob keeps up with each foot, its twist
/// and rocking with each step, and its weight shifts more slowly. What is usual is the mean of a whole stride.
const BOBBING: f64 = 0.07;
const TWISTING: f64 = 0.13;
const SHIFTING: f64 = 0.2;
const USUAL: f64 = 0.7;
/// At this share of an ordinary walk's effort the body is wholly moving, and it gets there over these seconds.
const UNDER_WAY: f64 = 0.4;
const STARTING: f64 = 0.35;

/// Signals taken from the footfalls, each within about -1 to 1, for each frame.
pub(super) struct Rhythm {
    /// From 0 when standing to 1.
    pub(super) moving: Vec<f64>,
    /// The left hind foot's lead over the right, in leg lengths.
    pub(super) scissor: Vec<f64>,
    /// How much more the left feet are in the air than the right.
    pub(super) lopsided: Vec<f64>,
    /// How much more the feet are at mid-swing than usual, which is when a walking body is highest.
    pub(super) vaulting: Vec<f64>,
    /// How much more of that is the fore feet's than the hind's.
    pub(super) seesaw: Vec<f64>,
    /// How much more they are at mid-stance than usual, which is when a running body is lowest.
    pub(super) load: Vec<f64>,
    /// How much more of that load is on the fore feet than on the hind.
    pub(super) rocking: Vec<f64>,
}

impl Rhythm {
    pub(super) fn new(
        stepper: &Stepper,
        creature: &Creature,
        passage: &Passage,
        beats: &[Beat],
        steps: &[Steps],
    ) -> Self {
        let humps = |runs: &mut dyn Iterator<Item = std::ops::Range<usize>>| {
            let mut humps = vec![0.0; passage.spots.len()];
            for run in runs {
                run.clone()
                    .for_each(|frame| humps[frame] = arch((frame + 1 - run.start) as f64 / (run.len() + 1) as f64));
            }
            humps
        };
        let swings = |steps: &Steps| humps(&mut steps.plan.contacts.windows(2).map(|pair| pair[0].end..pair[1].start));
        let in_air: Vec<Vec<f64>> = steps.iter().map(swings).collect();
        let loaded: Vec<Vec<f64>> = steps.iter().map(|steps| humps(&mut steps.plan.contacts.iter().cloned())).collect();
        let ahead = |(steps, home): (&Steps, &DVec3)| {
            steps.plan.free.iter().map(|free| (free.position.z - home.z) / creature.length).collect()
        };
        let ahead: Vec<Vec<f64>> = steps.iter().zip(&stepper.stance.homes).map(ahead).collect();

        let sum = |signals: &[Vec<f64>], weight: &dyn Fn(&Limb) -> f64, seconds: f64| {
            let at = |frame: usize| {
                signals.iter().zip(&creature.limbs).map(|(signal, limb)| signal[frame] * weight(limb)).sum::<f64>()
            };
            blur(&passage.frames().map(at).collect::<Vec<_>>(), passage.radius(seconds * stepper.stance.height.sqrt()))
        };
        let each = 2.0 / creature.limbs.len() as f64;
        let swell = |signals: &[Vec<f64>]| {
            let usual = sum(signals, &|_| each, USUAL);
            sum(signals, &|_| each, BOBBING).iter().zip(usual).map(|(now, usual)| now - usual).collect()
        };
        let fore = |limb: &Limb| 2.0 * limb.row as f64 / (creature.rows - 1).max(1) as f64 - 1.0;
        Self {
            moving: blur(
                &beats.iter().map(|beat| smoothstep(beat.effort / UNDER_WAY)).collect::<Vec<_>>(),
                passage.radius(STARTING),
            ),
            scissor: sum(&ahead, &|limb| if limb.row == 0 { limb.side } else { 0.0 }, TWISTING),
            lopsided: sum(&in_air, &|limb| limb.side * each, SHIFTING),
            vaulting: swell(&in_air),
            seesaw: sum(&in_air, &|limb| 2.0 * fore(limb) * each, TWISTING),
            load: swell(&loaded),
            rocking: sum(&loaded, &|limb| fore(limb) * each, TWISTING),
        }
    }
}
