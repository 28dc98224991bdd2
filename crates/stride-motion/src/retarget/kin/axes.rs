//! How the axes of each bone lie in its twin's.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use glam::{DQuat, DVec3};

use super::twins::{AnchorLink, Twins};
use super::{Bond, PlacedPose};
use crate::retarget::Fit;

/// Links whose lengths are not within this ratio join different places on the body, and their directions say nothing.
const ALIKE: Range<f64> = 0.6..1.7;
/// The cosine between two links, each in its bone's axes, above which the bones have the same axes.
const SAME_AXES: f64 = 0.9;
/// The cosine between two links in the world above which they differ only by rounding.
const SAME_REST: f64 = 0.9999;
/// Motion capture has bones that begin on their parents' joints, as a collarbone on the spine, only to reach out. Their
/// links are under this share of their twins'.
const STRUT: f64 = 0.05;
/// The links of a hub, such as the hips, differ with its proportions. So a misfit under 16 degrees, of whose half this
/// is the cosine, is not a pose.
const MISFIT: f64 = 0.99;

/// For each of the target's nodes, the rotation from its axes to its twin's; and the turn from the source's world to
/// the target's, which is the fit's unless the rest poses tell another. None if the axes are the same.
pub(super) fn find(
    twins: &Twins,
    [ours, theirs]: [&PlacedPose; 2],
    fit: Fit,
    bond: Bond,
) -> Option<(Vec<DQuat>, DQuat)> {
    let Fit { factor, turn } = fit;
    let is_alike = |link: &AnchorLink| {
        link.ours.length() > 1e-6 && ALIKE.contains(&(factor * link.theirs.length() / link.ours.length()))
    };
    let links: Vec<AnchorLink> = twins.pairs().filter_map(|(_, twin)| twin.link).filter(is_alike).collect();
    let in_world =
        |link: &AnchorLink| (ours.rotation(link.anchor) * link.ours, theirs.rotation(link.above) * link.theirs);
    let mut axes = vec![DQuat::IDENTITY; ours.rotations.len()];

    // Bones that have their children where their twins do have the same axes, whatever the two rest poses are.
    // They may still be rolled about their lengths, which only the same rest pose in both can show.
    let agreeing = links.iter().filter(|link| cosine(link.ours, link.theirs) > SAME_AXES).count();
    let same_rest = links.iter().map(in_world).all(|(ours, theirs)| cosine(ours, turn * theirs) > SAME_REST);
    if bond != Bond::Map && (links.is_empty() || (10 * agreeing >= 9 * links.len() && !same_rest)) {
        return None;
    }

    // Otherwise the rest poses tell, once the target's has been bent into the source's, as from an A to a T.
    let turn = quarter_turns(links.iter().map(in_world)).unwrap_or(turn);
    let mut children = vec![Vec::new(); axes.len()];
    links.iter().for_each(|link| children[link.anchor.index()].push(in_world(link)));
    let mut bends = axes.clone();
    for (node, twin) in twins.pairs() {
        let inherited = twin.anchor.map_or(turn.inverse(), |anchor| bends[anchor.index()]);
        let is_strut = twin.link.is_some_and(|link| factor * link.theirs.length() < STRUT * link.ours.length());
        bends[node.index()] = if is_strut { inherited } else { bend(inherited, &children[node.index()]) };
        axes[node.index()] = theirs.rotation(twin.node).inverse() * bends[node.index()] * ours.rotation(node);
    }
    Some((axes, turn))
}

fn cosine(a: DVec3, b: DVec3) -> f64 {
    a.normalize().dot(b.normalize())
}

/// The turn about +Y that best makes the source face as the target does. Files differ in that by quarter turns.
fn quarter_turns(links: impl Iterator<Item = (DVec3, DVec3)>) -> Option<DQuat> {
    let (sine, cosine, size) = links.fold((0.0, 0.0, 0.0), |(sine, cosine, size), (ours, theirs)| {
        (sine + theirs.cross(ours).y, cosine + theirs.with_y(0.0).dot(ours), size + ours.length() * theirs.length())
    });
    let angle = (libm::atan2(sine, cosine) / FRAC_PI_2).round() * FRAC_PI_2;
    // An upright pole faces no way.
    (libm::hypot(sine, cosine) > 1e-3 * size).then(|| DQuat::from_rotation_y(angle))
}

/// The rotation, as near an inherited one as it can be, that turns a bone's links to their twins' directions.
fn bend(inherited: DQuat, links: &[(DVec3, DVec3)]) -> DQuat {
    let links: Vec<_> = links.iter().map(|(ours, theirs)| (inherited * ours.normalize(), theirs.normalize())).collect();
    if let [(ours, theirs)] = links[..] {
        return DQuat::from_rotation_arc(ours, theirs) * inherited;
    }
    // The iteration of Müller and others (2016) for the rotation that fits best.
    let improve = |fit: DQuat, _| {
        let torque: DVec3 = links.iter().map(|&(ours, theirs)| (fit * ours).cross(theirs)).sum();
        let agreement: f64 = links.iter().map(|&(ours, theirs)| (fit * ours).dot(theirs).abs()).sum();
        (DQuat::from_scaled_axis((torque / (agreement + 1e-9)).clamp_length_max(0.5)) * fit).normalize()
    };
    let fit = (0..64).fold(DQuat::IDENTITY, improve);
    if fit.w.abs() > MISFIT { inherited } else { fit * inherited }
}
