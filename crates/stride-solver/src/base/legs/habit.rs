//! All that differs between upright and lying bodies, in how they take their steps.

use stride_motion::legs::{Creature, Posture};

/// How a kind of body walks.
pub(super) struct Habit {
    /// Whether the legs turn toward the travel under a chest that faces another way.
    pub(super) twists_at_waist: bool,
    /// Whether it takes stairs a tread to a step.
    pub(super) keeps_to_treads: bool,
    /// The most that one stride turns, in radians, or two legs would tangle.
    pub(super) most_turn: f64,
    /// The most that one stride climbs, in leg lengths, or the hind legs would be left behind.
    pub(super) most_climb: f64,
    /// How far the feet would drift for each radian that it turns, in leg lengths, were they not so close together.
    pub(super) turning_lever: f64,
    /// Whether its feet are drawn in under its hips, and roll from heel to toe if they are long enough.
    pub(super) walks_on_a_line: bool,
    /// The share of a stride for which a foot is down in a slow walk and a fast one, and the Froude number of that.
    pub(super) walking_duty: [f64; 3],
    /// Factors on how far the pelvis twists, rolls and shifts aside.
    pub(super) twist: f64,
    pub(super) roll: f64,
    pub(super) shift: f64,
    /// How far it leans forward in a walk, and further in a run, in radians.
    pub(super) stoop: [f64; 2],
    /// A factor on the rocking from hind legs to fore.
    pub(super) seesaw: f64,
    /// The share of its knees' slack that it stands up out of, at rest.
    pub(super) stands_tall: f64,
    /// How much lower it runs than it walks, in leg lengths.
    pub(super) running_crouch: f64,
    /// The share of a walk's bob that its straight legs make by themselves, as the hips dip to reach each step.
    pub(super) own_bob: f64,
    /// Whether its head is held out ahead, and nods.
    pub(super) nods: bool,
}

impl Habit {
    pub(super) fn of(creature: &Creature) -> &'static Self {
        match creature.bearing.posture {
            Posture::Upright => &Self::UPRIGHT,
            Posture::Lying => &Self::LYING,
        }
    }

    const UPRIGHT: Self = Self {
        twists_at_waist: true,
        keeps_to_treads: true,
        most_turn: 1.3,
        most_climb: f64::INFINITY,
        turning_lever: 0.4,
        walks_on_a_line: true,
        walking_duty: [0.66, 0.57, 0.4],
        twist: 1.0,
        roll: 1.0,
        shift: 1.0,
        stoop: [0.03, 0.14],
        seesaw: 0.0,
        stands_tall: 1.0,
        running_crouch: 0.04,
        own_bob: 0.7,
        nods: false,
    };

    const LYING: Self = Self {
        twists_at_waist: false,
        keeps_to_treads: false,
        most_turn: f64::INFINITY,
        most_climb: 0.7,
        turning_lever: 0.0,
        walks_on_a_line: false,
        walking_duty: [0.75, 0.6, 0.3],
        twist: 0.3,
        roll: 0.4,
        shift: 0.5,
        stoop: [0.0, 0.0],
        seesaw: 1.0,
        stands_tall: 0.0,
        running_crouch: 0.01,
        own_bob: 0.0,
        nods: true,
    };
}
