//! From checked blocks to the solver's description.
//!
//! What is wrong is left out, so that the solver can still look for errors in the rest.

mod actor;
mod body;
mod mirror;
mod rig;
mod shot;
mod world;

use std::collections::{BTreeMap, BTreeSet};

use stride_host::ReadContext;
use stride_solver::spec::{Name, Rig, Shot, Spec};

use crate::check::Block;
use crate::expand::Document;
use crate::report::{Complaint, TextReport};
use mirror::MirroredNames;

/// The description of all that is sound in a document.
pub(crate) fn lower(document: &Document, context: &ReadContext, report: &TextReport) -> Spec {
    let top = &document.top;
    debug_assert!(top.is_sound || report.has_errors(), "something was left out with no error");
    let mut lowering = Lowering::new(top, context, report);
    let mut spec = Spec { ground: top.one("ground").and_then(|ground| lowering.ground(ground)), ..Spec::default() };
    // A library may hold many rigs, each with files to load; those that no actor names are not worth the time.
    let cast = document.scenes.iter().flat_map(|(scene, top)| top.all("actor").chain(scene.all("actor")));
    let wanted: BTreeSet<String> = cast.filter_map(|actor| actor.get("rig").map(|rig: Name| rig.text)).collect();
    for (name, block) in lowering.distinct(top.all("path")) {
        let index = lowering.path(block).map(|path| push(&mut spec.paths, path));
        lowering.note_if_intact(block, true);
        lowering.paths.insert(name, index);
    }
    for (name, block) in lowering.distinct(top.all("rig")) {
        let (twins, is_wanted) =
            (MirroredNames::of(block), wanted.contains(&name) || block.span.source == top.span.source);
        let index = is_wanted.then(|| lowering.rig(block, &twins)).flatten().map(|rig| push(&mut spec.rigs, rig));
        lowering.note_if_intact(block, true);
        lowering.rigs.insert(name, index.map(|index| KnownRig { index, twins, is_sound: block.is_sound }));
    }
    spec.shots = lowering.shots(document);
    // With no other clip to be wrong in, a scene's ground can be exported.
    if let [only] = &mut spec.shots[..] {
        spec.ground = only.ground.take().or(spec.ground);
    }
    spec
}

/// The description of all that is sound in one rig, even if a bake would leave the whole rig out.
pub(crate) fn lower_rig(rig: &Block, top: &Block, context: &ReadContext, report: &TextReport) -> Option<Rig> {
    Lowering::new(top, context, report).sound_part_of_rig(rig, &MirroredNames::of(rig)).map(|(rig, _)| rig)
}

/// What each declared name stands for; nothing, if its block was wrong.
type Names<T> = BTreeMap<String, Option<T>>;

/// What an actor needs of its rig.
struct KnownRig {
    index: usize,
    twins: MirroredNames,
    is_sound: bool,
}

struct Lowering<'a> {
    context: &'a ReadContext<'a>,
    report: &'a TextReport,
    paths: Names<usize>,
    rigs: Names<KnownRig>,
    top: &'a Block,
}

impl<'a> Lowering<'a> {
    fn new(top: &'a Block, context: &'a ReadContext<'a>, report: &'a TextReport) -> Self {
        Self { context, report, top, paths: Names::new(), rigs: Names::new() }
    }

    fn shots(&self, document: &Document) -> Vec<Shot> {
        let stem = self.context.path().file_stem().unwrap_or_default().to_string_lossy();
        let mut firsts = BTreeMap::new();
        let shots = document.scenes.iter().filter_map(|(scene, top)| {
            let unnamed = || Name { text: stem.to_string(), origin: self.report.origin(scene.span) };
            let name = scene.name.clone().unwrap_or_else(unnamed);
            if let Some(first) = firsts.insert(name.text.clone(), scene.span).filter(|_| scene.is_sound) {
                let fault =
                    self.report.repeated(scene.span, first, format!("there are two scenes called '{}'", name.text));
                self.report.add(fault.hint("each scene becomes a clip, and needs its own name: `scene walk { ... }`"));
            }
            let all = |keyword| self.distinct(top.all(keyword).chain(scene.all(keyword))).into_iter().map(|(_, it)| it);
            Some(Shot {
                name,
                actors: all("actor").filter_map(|actor| self.actor(actor)).collect(),
                props: all("prop").filter_map(|prop| self.prop(prop)).collect(),
                cameras: all("camera").filter_map(|camera| self.camera(camera)).collect(),
                ground: scene.one("ground").and_then(|ground| self.ground(ground)),
                fps: scene.get("fps")?,
                duration: scene.get("duration"),
                looping: scene.get("loop")?,
                gravity: scene.get("gravity")?,
            })
        });
        shots.collect()
    }

    /// `needs_are_met` says whether the other blocks that it names are sound too.
    fn note_if_intact(&self, block: &Block, needs_are_met: bool) {
        if block.is_sound && needs_are_met {
            self.report.note_intact(block.extent);
        }
    }

    /// The blocks with their names, less those that repeat one, which are reported.
    fn distinct<'b>(&self, blocks: impl Iterator<Item = &'b Block>) -> Vec<(String, &'b Block)> {
        let mut firsts: BTreeMap<(&str, _), &Block> = BTreeMap::new();
        let distinct = blocks.filter_map(|block| {
            let name = &block.name.as_ref()?.text;
            let first = *firsts.entry((name, block.side)).or_insert(block);
            if std::ptr::eq(first, block) {
                return Some((name.clone(), block));
            }
            if !self.report.is_settled(block.span) {
                let message = format!("{} '{name}' is declared twice", block.kind.keyword);
                let numbered = (first.span == block.span).then(|| format!("number it, as in `\"{name}{{i}}\"`"));
                self.report.add(self.report.repeated(block.span, first.span, message).maybe(numbered));
            }
            None
        });
        distinct.collect()
    }

    /// What a name stands for. `what` is its kind of block.
    fn find<'n, T>(&self, names: &'n Names<T>, name: &Name, what: &str) -> Option<&'n T> {
        let span = self.report.place(name.origin)?;
        if !names.contains_key(&name.text)
            && !self.report.is_settled(span)
            && !self.top.may_declare(&name.text, self.report)
        {
            let known: Vec<&str> = names.keys().map(String::as_str).collect();
            let declare = || format!("declare it with `{what} NAME {{ ... }}`, or `use` the file that does");
            let hint = self.report.suggest_name(name, &known, &format!("the {what}s are")).unwrap_or_else(declare);
            self.report.add(Complaint::new(span, format!("unknown {what} '{}'", name.text)).hint(hint));
        }
        names.get(&name.text)?.as_ref()
    }
}

/// Adds an item and gives its index.
fn push<T>(items: &mut Vec<T>, item: T) -> usize {
    items.push(item);
    items.len() - 1
}
