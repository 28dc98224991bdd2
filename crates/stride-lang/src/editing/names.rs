//! What names stand for: the blocks that declare them, and the bones and clips that rigs really have.

use std::collections::BTreeMap;
use std::sync::Arc;

use stride_scene::Scene;
use stride_solver::BuiltRig;
use stride_solver::spec::{self, Name, Target};

use super::Draft;
use super::mention::{Mention, Sense};
use crate::check::{Block, Checked, NamedFile};
use crate::lower::lower_rig;
use crate::report::Span;
use crate::schema::{FILE, Naming, Referent};

/// The property that names the file which a block takes its data from.
pub(super) const FROM: &str = "from";

impl Draft<'_> {
    /// What a mention says. One that is worked out in a loop says many things.
    pub(super) fn readings(&self, mention: &Mention) -> Vec<String> {
        let gather = || {
            let mut found = BTreeMap::new();
            self.outer_blocks().for_each(|block| self.gather_names(block, &mut found));
            found
        };
        match &mention.literal {
            Some(text) => vec![text.clone()],
            None => self.worked_out.get_or_init(gather).get(&mention.span).cloned().unwrap_or_default(),
        }
    }

    /// The blocks that declare one reading of a mention. Actors of one name in several scenes are one actor.
    pub(super) fn declarations(&self, mention: &Mention, name: &str) -> Vec<&Block> {
        let at = mention.span.start;
        let among = |keywords: &[&str]| self.declared(keywords).filter(|block| name_of(block) == name).collect();
        let is_clip = match mention.sense {
            Sense::Declaration(kind) if FILE.block(kind.keyword).is_some() => return among(&[kind.keyword]),
            Sense::Name(Referent::Block(keywords)) => return among(keywords),
            Sense::Declaration(kind) => kind.keyword == "clip",
            Sense::Name(Referent::Clip) => true,
            Sense::Name(Referent::Bone | Referent::Leg) => false,
            _ => return Vec::new(),
        };
        let parts = self.rig_at(at).into_iter().flat_map(|rig| &rig.blocks);
        let parts = parts.filter(|part| part.kind.naming == Naming::Own && (part.kind.keyword == "clip") == is_clip);
        parts.filter(|part| gives(part, name)).max_by_key(|part| name_of(part).len()).into_iter().collect()
    }

    /// The named blocks of some kinds, at the top of the file and of those that it uses, and in its scenes.
    pub(super) fn declared<'d>(&'d self, keywords: &[&str]) -> impl Iterator<Item = &'d Block> {
        let in_scenes = self.scenes().flat_map(|scene| &scene.blocks);
        let all = self.outer_blocks().chain(in_scenes);
        all.filter(move |block| block.name.is_some() && keywords.contains(&block.kind.keyword))
    }

    /// The blocks round an offset, from the outermost inward. Of those that a loop makes, it is the first.
    pub(super) fn holders(&self, at: usize) -> Vec<&Block> {
        let holds = |Block { extent, .. }: &&Block| {
            extent.source == self.number && extent.start < extent.end && (extent.start..=extent.end).contains(&at)
        };
        std::iter::successors(self.outer_blocks().find(holds), |block| block.blocks.iter().find(holds)).collect()
    }

    /// The rig whose bones and clips are meant at an offset.
    pub(super) fn rig_at(&self, at: usize) -> Option<&Block> {
        let holders = self.holders(at);
        let other_actor =
            holders.last().filter(|block| at > block.span.end).and_then(|block| self.named(block, "actor"));
        let mut inward = holders.into_iter().chain(other_actor);
        inward
            .rfind(|block| block.kind.keyword == "rig" || block.kind.property("rig").is_some())
            .and_then(|block| if block.kind.keyword == "rig" { Some(block) } else { self.named(block, "rig") })
    }

    /// The nearest file that the blocks round an offset are `from`, and the scene in it.
    pub(super) fn import_at(&self, at: usize) -> Option<Arc<Scene>> {
        self.context.load(&self.holders(at).into_iter().rev().find_map(import)?.path).ok()
    }

    /// The description of all that is sound in a rig.
    pub(super) fn described(&self, rig: &Block) -> Option<spec::Rig> {
        lower_rig(rig, &self.document()?.top, &self.context, &self.report)
    }

    /// A rig as the solver builds it, with none of the clips that it declares, which may be slow to make.
    pub(super) fn skeleton(&self, rig: &Block) -> Option<BuiltRig> {
        Some(BuiltRig::of(&spec::Rig { clips: Vec::new(), ..self.described(rig)? }))
    }

    /// Where a block's name is written.
    pub(super) fn name_span(&self, block: &Block) -> Option<Span> {
        self.report.place(block.name.as_ref()?.origin)
    }

    /// The block that another names, in a property that takes only that kind.
    fn named(&self, block: &Block, keyword: &'static str) -> Option<&Block> {
        let takes_it = |key| {
            let referent = block.kind.property(key).and_then(|property| property.value.referent());
            matches!(referent, Some(Referent::Block(keywords)) if keywords == [keyword])
        };
        let entry = block.entries.iter().find(|entry| takes_it(entry.key))?;
        let Some(Checked::Name(name)) = &entry.value else { return None };
        self.declared(&[keyword]).find(|block| name_of(block) == name.text)
    }

    fn outer_blocks(&self) -> impl Iterator<Item = &Block> {
        self.document().into_iter().flat_map(|document| &document.top.blocks).chain(self.scenes())
    }

    fn scenes(&self) -> impl Iterator<Item = &Block> {
        self.document().into_iter().flat_map(|document| &document.scenes).map(|(scene, _)| scene)
    }

    fn gather_names(&self, block: &Block, found: &mut BTreeMap<Span, Vec<String>>) {
        let names = block.entries.iter().flat_map(|entry| match &entry.value {
            Some(Checked::Name(name) | Checked::Target(Target::Named(name))) => vec![name],
            Some(Checked::Names(names)) => names.iter().collect(),
            Some(Checked::Phases(phases)) => phases.iter().map(|(leg, _)| leg).collect(),
            _ => Vec::new(),
        });
        for Name { text, origin } in names.chain(&block.name) {
            let readings = found.entry(self.report.place(*origin).unwrap_or_default()).or_default();
            if readings.last() != Some(text) {
                readings.push(text.clone());
            }
        }
        block.blocks.iter().for_each(|inner| self.gather_names(inner, found));
    }
}

/// A block's name as it is written, with no side.
pub(super) fn name_of(block: &Block) -> &str {
    block.name.as_ref().map_or("", |name| &name.text)
}

/// The file that a block is `from`.
pub(super) fn import(block: &Block) -> Option<NamedFile> {
    block.kind.property(FROM)?;
    match &block.entries.iter().find(|entry| entry.key == FROM)?.value {
        Some(Checked::File(file)) => Some(file.clone()),
        _ => None,
    }
}

/// Whether a part of a rig gives a name: its own, then a side if it is mirrored, then a joint if it is a chain.
fn gives(part: &Block, name: &str) -> bool {
    let Some(rest) = name.strip_prefix(name_of(part)).filter(|_| part.name.is_some()) else { return false };
    let unsided = ["_l", "_r"].iter().find_map(|side| rest.strip_prefix(side)).filter(|_| part.side.is_some());
    let is_joint = |joint: &str| part.written("through").is_some() && (joint == "tip" || joint.parse::<u32>().is_ok());
    let rest = unsided.unwrap_or(rest);
    rest.is_empty() || rest.strip_prefix('_').is_some_and(is_joint)
}
