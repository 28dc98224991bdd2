//! How a body gives and follows through as it travels.

use stride_solver::spec::{Hitch, Lean, Medium, Spring, Undulation};

use super::Lowering;
use super::mirror::MirroredNames;
use crate::check::Block;

impl Lowering<'_> {
    pub(super) fn undulation(&self, actor: &Block) -> Option<Undulation> {
        let (block, medium) =
            (actor.one("slither").zip(Some(Medium::Ground))).or(actor.one("swim").zip(Some(Medium::Water)))?;
        let origin = self.report.origin(block.span);
        Some(Undulation { origin, medium, wavelength: block.get("wavelength"), width: block.get("width") })
    }

    pub(super) fn lean(&self, actor: &Block) -> Option<Lean> {
        Some(Lean { origin: self.report.origin(actor.written("lean")?), amount: actor.get("lean")? })
    }

    pub(super) fn springs(&self, actor: &Block, twins: &MirroredNames) -> Vec<Spring> {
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

pub(super) fn hitch(block: &Block) -> Option<Hitch> {
    Some(Hitch { eye: block.name.clone()?, tug: block.get("to")?, ball: block.get("bone")? })
}
