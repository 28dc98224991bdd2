//! Which item of one scene is which of the other.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use stride_scene::{NodeId, Scene};

/// A one-to-one match between some items of an old list and some of a new one, by index.
#[derive(Clone, Debug)]
pub(super) struct Pairing {
    new_of: Vec<Option<usize>>,
    old_of: Vec<Option<usize>>,
}

impl Pairing {
    /// Pairs equal names, in order.
    pub(super) fn by_name<T>(old: &[T], new: &[T], name: impl Fn(&T) -> &str) -> Self {
        let mut pairing = Self::empty(old.len(), new.len());
        pairing.join_by(|index| Some(name(&old[index])), |index| Some(name(&new[index])));
        pairing
    }

    /// Pairs nodes by name under a paired parent, then by name anywhere, and takes what is left under one parent
    /// as renamed if it rests in the same place or has the same child.
    pub(super) fn of_nodes(old: &Scene, new: &Scene) -> Self {
        let mut pairing = Self::empty(old.nodes.len(), new.nodes.len());
        let (old_family, new_family) = (Family::of(old), Family::of(new));
        // Names first at every level, so that a rename is only assumed for a name that the other scene lacks.
        pairing.descend(&old_family, &new_family, false);
        let (old_names, new_names) = (old_family.unique_names(), new_family.unique_names());
        pairing.join_by(|index| old_names[index], |index| new_names[index]);
        pairing.descend(&old_family, &new_family, true);
        let named = |scene: &'_ Scene, index: usize| Some(scene.nodes[index].name.clone()).filter(|n| !n.is_empty());
        pairing.join_by(|index| named(old, index), |index| named(new, index));
        pairing
    }

    fn empty(old: usize, new: usize) -> Self {
        Self { new_of: vec![None; old], old_of: vec![None; new] }
    }

    pub(super) fn new_of(&self, old: usize) -> Option<usize> {
        self.new_of[old]
    }

    pub(super) fn old_of(&self, new: usize) -> Option<usize> {
        self.old_of[new]
    }

    pub(super) fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.new_of.iter().enumerate().filter_map(|(old, new)| Some((old, (*new)?)))
    }

    pub(super) fn node_pairs(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.pairs().map(|(old, new)| (NodeId::new(old), NodeId::new(new)))
    }

    pub(super) fn removed(&self) -> Vec<usize> {
        (0..self.new_of.len()).filter(|&old| self.new_of[old].is_none()).collect()
    }

    pub(super) fn added(&self) -> Vec<usize> {
        (0..self.old_of.len()).filter(|&new| self.old_of[new].is_none()).collect()
    }

    /// Pairs each old item that is left with the first new one left that is the `same`.
    pub(super) fn join_rest(&mut self, same: impl Fn(usize, usize) -> bool) {
        /// Beyond this many candidates, a search for renames would take longer than it is worth.
        const MOST_TRIED: usize = 256;
        let mut added = self.added();
        for old in self.removed() {
            if let Some(place) = added.iter().take(MOST_TRIED).position(|&new| same(old, new)) {
                self.join(old, added.remove(place));
            }
        }
    }

    fn join(&mut self, old: usize, new: usize) {
        (self.new_of[old], self.old_of[new]) = (Some(new), Some(old));
    }

    fn join_by<K: Hash + Eq>(&mut self, old: impl Fn(usize) -> Option<K>, new: impl Fn(usize) -> Option<K>) {
        self.join_among(&self.removed(), &self.added(), old, new);
    }

    fn join_among<K: Hash + Eq>(
        &mut self,
        olds: &[usize],
        news: &[usize],
        old_key: impl Fn(usize) -> Option<K>,
        new_key: impl Fn(usize) -> Option<K>,
    ) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (key, &new) in
            news.iter().filter(|&&new| self.old_of[new].is_none()).filter_map(|n| Some((new_key(*n)?, n)))
        {
            waiting.entry(key).or_default().push_back(new);
        }
        for &old in olds {
            if self.new_of[old].is_none()
                && let Some(new) = old_key(old).and_then(|key| waiting.get_mut(&key)?.pop_front())
            {
                self.join(old, new);
            }
        }
    }

    /// Pairs the roots, and then the children of each pair.
    fn descend(&mut self, old: &Family, new: &Family, renames: bool) {
        for parent in std::iter::once(None).chain((0..self.new_of.len()).map(Some)) {
            let Some(twin) = parent.map_or(Some(None), |parent| self.new_of[parent].map(Some)) else { continue };
            let (olds, news) = (old.children(parent), new.children(twin));
            self.join_among(olds, news, |i| Some((old.name(i), old.place(i))), |i| Some((new.name(i), new.place(i))));
            self.join_among(olds, news, |i| Some(old.name(i)), |i| Some(new.name(i)));
            if renames {
                self.join_among(olds, news, |i| old.eldest_child(i), |i| new.eldest_child(i));
                self.join_among(olds, news, |i| Some(old.place(i)), |i| Some(new.place(i)));
                // Formats that need a name make one up, and may round a place the other way.
                self.join_among(olds, news, |i| old.name(i).is_empty().then_some(()), |_| Some(()));
            }
        }
    }
}

/// A scene's nodes by parent.
struct Family<'a> {
    scene: &'a Scene,
    /// The roots, then the children of each node.
    children: Vec<Vec<usize>>,
}

impl<'a> Family<'a> {
    fn of(scene: &'a Scene) -> Self {
        let mut children = vec![Vec::new(); scene.nodes.len() + 1];
        for (index, node) in scene.nodes.iter().enumerate() {
            children[node.parent.map_or(0, |parent| parent.index() + 1)].push(index);
        }
        Self { scene, children }
    }

    fn children(&self, parent: Option<usize>) -> &[usize] {
        &self.children[parent.map_or(0, |parent| parent + 1)]
    }

    fn name(&self, index: usize) -> &'a str {
        &self.scene.nodes[index].name
    }

    fn eldest_child(&self, index: usize) -> Option<&'a str> {
        self.children(Some(index)).first().map(|&child| self.name(child)).filter(|name| !name.is_empty())
    }

    /// Where it rests to a tenth of a millimetre, and whether it holds a mesh and children.
    fn place(&self, index: usize) -> ([i64; 3], bool, bool) {
        let node = &self.scene.nodes[index];
        let place = node.rest.translation.to_array().map(|metres| (metres * 1e4).round() as i64);
        (place, node.mesh.is_some(), self.children(Some(index)).is_empty())
    }

    fn unique_names(&self) -> Vec<Option<&'a str>> {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        self.scene.nodes.iter().for_each(|node| *counts.entry(&node.name).or_default() += 1);
        let names = self.scene.nodes.iter().map(|node| node.name.as_str());
        names.map(|name| (counts[name] == 1 && !name.is_empty()).then_some(name)).collect()
    }
}
