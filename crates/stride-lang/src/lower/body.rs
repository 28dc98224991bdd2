//! How a body gives and follows through as it travels.

use stride_solver::spec::Spring;

use super::Lowering;
use super::mirror::Twins;
use crate::check::Block;

impl Lowering<'_> {
    pub(super) fn springs(&self, actor: &Block, twins: &Twins) -> Vec<Spring> {
        let spring = |(_, block): (String, &Block)| {
            Some(Spring {
                bone: twins.bone(block.name.clone()?, block),
                lag: block.get("lag"),
                damping: block.get("damping")?,
                gravity: block.get("gravity")?,
            })
        };
        self.distinct(actor.all("spring")).into_iter().filter_map(spring).collect()
    }
}
