//! Pairs of bones that the user gives, which overrule those that are found.

use stride_scene::{NodeId, Scene};

use super::names::meant;

/// A source bone, and the target bone that follows it. With none, nothing does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    /// A name in the source.
    pub from: String,
    /// A name in the target.
    pub to: Option<String>,
}

/// Pairs whose bones have been found.
#[derive(Clone, Debug, Default)]
pub struct BoneMap(Vec<(NodeId, Option<NodeId>)>);

/// A name in a pair that no node has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownBone {
    /// The pair's index.
    pub pair: usize,
    /// Whether it is the target's name, and not the source's.
    pub in_target: bool,
}

impl BoneMap {
    /// Of the pairs whose names are known, with the faults of the others.
    pub fn new(pairs: &[Pair], source: &Scene, target: &Scene) -> (Self, Vec<UnknownBone>) {
        let (mut map, mut unknown) = (Vec::new(), Vec::new());
        for (pair, Pair { from, to }) in pairs.iter().enumerate() {
            match (meant(source, from), to.as_ref().map(|to| meant(target, to))) {
                (_, Some(None)) => unknown.push(UnknownBone { pair, in_target: true }),
                (None, _) => unknown.push(UnknownBone { pair, in_target: false }),
                (Some(from), to) => map.push((from, to.flatten())),
            }
        }
        (Self(map), unknown)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Changes which source node each target node follows. A source bone that is named leads only those that it is
    /// paired with here, and of two pairs for one target bone the later holds.
    pub(super) fn overrule(&self, follows: &mut [Option<NodeId>]) {
        for found in follows.iter_mut() {
            *found = found.filter(|found| self.0.iter().all(|(from, _)| from != found));
        }
        for &(from, to) in &self.0 {
            match to {
                Some(to) => follows[to.index()] = Some(from),
                None => follows.iter_mut().for_each(|found| *found = found.filter(|&found| found != from)),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_named_bone_leads_only_what_the_map_says() {
        let [a, b, c] = [0, 1, 2].map(NodeId::new);
        let mut follows = [Some(a), Some(b), Some(c)];
        BoneMap(vec![(a, Some(b)), (c, None)]).overrule(&mut follows);
        assert_eq!(follows, [None, Some(a), None]);
    }
}
