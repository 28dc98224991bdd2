//! The names and values of what stands in a `mirror`.

use std::collections::BTreeSet;

use glam::DVec3;
use stride_solver::spec::Name;

use crate::check::{Block, MirrorCopy};

/// The bones and chains that a rig declares in mirrors, by the names that are written there.
pub(super) struct MirroredNames {
    bones: BTreeSet<String>,
    chains: BTreeSet<String>,
}

impl MirroredNames {
    pub(super) fn of(rig: &Block) -> Self {
        let mirrored = |is_chain: bool| {
            let parts = rig
                .blocks
                .iter()
                .filter(move |part| part.side.is_some() && part.written("through").is_some() == is_chain);
            let parts = parts.filter(move |part| is_chain || part.kind.keyword == "bone");
            parts.filter_map(|part| Some(part.name.as_ref()?.text.clone())).collect()
        };
        Self { bones: mirrored(false), chains: mirrored(true) }
    }

    /// A bone that a block acts on, on the block's side: `arm` is `arm_l`, and `front_tip` of a chain is `front_l_tip`.
    pub(super) fn bone(&self, name: Name, block: &Block) -> Name {
        match self.joint(&name.text) {
            Some((chain, joint)) => Name { text: format!("{chain}{}_{joint}", suffix(block)), origin: name.origin },
            None => sided(name, block),
        }
    }

    /// A block's parent, which has a side only if it is mirrored itself.
    pub(super) fn parent(&self, block: &Block) -> Option<Name> {
        let name: Name = block.get("parent")?;
        let is_twin = self.bones.contains(&name.text) || self.joint(&name.text).is_some();
        Some(if is_twin { self.bone(name, block) } else { name })
    }

    /// The mirrored chain and the joint of it that a name stands for.
    fn joint<'n>(&self, name: &'n str) -> Option<(&'n str, &'n str)> {
        let is_joint = |(chain, joint): &(&str, &str)| {
            self.chains.contains(*chain) && (*joint == "tip" || joint.parse::<u32>().is_ok())
        };
        name.rsplit_once('_').filter(is_joint).filter(|_| !self.bones.contains(name) && !self.chains.contains(name))
    }
}

/// A name with the suffix of a block's side.
pub(super) fn sided(name: Name, block: &Block) -> Name {
    Name { text: name.text + suffix(block), ..name }
}

fn suffix(block: &Block) -> &'static str {
    match block.side {
        None => "",
        Some(MirrorCopy::Left) => "_l",
        Some(MirrorCopy::Right) => "_r",
    }
}

/// A point or an offset on a block's side. Subtracting gives no negative zero.
pub(super) fn point(point: DVec3, block: &Block) -> DVec3 {
    if block.side == Some(MirrorCopy::Right) { point.with_x(0.0 - point.x) } else { point }
}

/// Angles on a block's side: a mirror reverses the turns about the two axes that lie in it.
pub(super) fn angles(angles: DVec3, block: &Block) -> DVec3 {
    if block.side == Some(MirrorCopy::Right) { (DVec3::ZERO - angles).with_x(angles.x) } else { angles }
}
