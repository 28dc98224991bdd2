//! All that differs between upright and lying bodies, when their feet are planted.

/// How a body lies to its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Posture {
    /// Over one pair of legs.
    Upright,
    /// Along its way, as a horse or a spider is.
    Lying,
}

/// How a body is carried over its feet.
#[derive(Debug)]
pub struct Bearing {
    /// Which of the two this is, for tables of other crates to go by.
    pub posture: Posture,
    /// Whether a straight leg may fold backward, as a hock does, or only as a knee.
    pub has_hocks: bool,
    /// Whether the body can strike a step, and its legs fold up under it as they climb.
    pub has_belly: bool,
    /// The share of the ground's slope that the body takes on.
    pub follows_ground: f64,
    /// How far it leans forward in a climb, for each unit of the gradient.
    pub leans_uphill: f64,
    /// The shares of the leans that would balance its acceleration to the side and forward.
    pub leans_by: [f64; 2],
    /// How far the hips come down to keep a foot planted before they rather lift it, in leg lengths.
    pub usual_dip: f64,
    /// On stairs they climb while a foot stays, and may come down by this share of the riser too.
    pub stair_dip: f64,
}

impl Bearing {
    /// That of a body with this many legs.
    pub fn of(legs: usize) -> &'static Self {
        if legs == 2 { &Self::UPRIGHT } else { &Self::LYING }
    }

    const UPRIGHT: Self = Self {
        posture: Posture::Upright,
        has_hocks: false,
        has_belly: false,
        follows_ground: 0.0,
        leans_uphill: 0.25,
        leans_by: [0.65, 0.4],
        usual_dip: 0.2,
        stair_dip: 0.0,
    };

    /// With more legs, one that overreaches is better lifted early than allowed to pull the body down.
    const LYING: Self = Self {
        posture: Posture::Lying,
        has_hocks: true,
        has_belly: true,
        follows_ground: 1.0,
        leans_uphill: 0.0,
        leans_by: [0.65, 0.0],
        usual_dip: 0.07,
        stair_dip: 0.9,
    };
}
