//! Runs a file: unrolls its loops and mirrors, follows its `use`s, and checks each block against the schema.
//!
//! `f` is a frame at the scene's rate, even in a `let` above the scene or in an actor that several scenes share. So
//! a first pass finds only the scenes' rates, and then the file is run once for each rate that there is.

mod block;
mod control;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;

use stride_host::{Diagnostic, ReadContext};

use crate::budget::Budget;
use crate::check::{Block, MirrorCopy};
use crate::eval::{Evaluator, Scope};
use crate::report::{Complaint, Span, TextReport, decimal_comma};
use crate::schema::{BlockKind, FILE, SCENE};
use crate::syntax::{self, Item, ItemKind};

/// The rate of the first pass, which matters only if a scene's `fps` is itself worked out from frames.
const ANY_RATE: f64 = 30.0;

/// All that a file describes.
pub(crate) struct Document {
    /// The top of the file at the first scene's rate, for its ground, paths and rigs.
    pub(crate) top: Rc<Block>,
    /// Each scene, with the top of the file at its rate, for the actors that are in every scene.
    pub(crate) scenes: Vec<(Block, Rc<Block>)>,
}

/// Runs the file that is the report's source number `source`. Nothing, if it was stopped short.
pub(crate) fn expand(source: usize, context: &ReadContext, report: &TextReport) -> Option<Document> {
    let budget = Budget::new(context.limits(), report);
    let (_, scenes) = Pass::new(context, report, &budget, ANY_RATE, None).run(source);
    let rates: Vec<f64> = scenes.iter().map(|(_, scene)| scene.get("fps").unwrap_or(ANY_RATE)).collect();
    // Whatever was wrong is found again, and at the right rate.
    report.take_errors();

    let budget = Budget::new(context.limits(), report);
    let run = |fps| {
        let (top, scenes) = Pass::new(context, report, &budget, fps, Some(&rates)).run(source);
        let top = Rc::new(top);
        (Rc::clone(&top), scenes.into_iter().map(move |(number, scene)| (number, (scene, Rc::clone(&top)))))
    };
    let first = rates.first().copied().unwrap_or(ANY_RATE);
    let (top, scenes) = run(first);
    let mut scenes: BTreeMap<_, _> = scenes.collect();
    for (number, &fps) in rates.iter().enumerate() {
        if !scenes.contains_key(&number) && fps != first && !budget.is_spent() {
            scenes.extend(run(fps).1);
        }
    }
    (!budget.is_spent()).then(|| Document { top, scenes: scenes.into_values().collect() })
}

/// One run through a file, at one rate.
struct Pass<'a> {
    context: &'a ReadContext<'a>,
    report: &'a TextReport,
    budget: &'a Budget<'a>,
    fps: f64,
    /// The rate of each scene; not known in the first pass.
    rates: Option<&'a [f64]>,
    /// The scenes at this rate, with their numbers among all.
    scenes: Vec<(usize, Block)>,
    scene_count: usize,
    scopes: Vec<Scope>,
    lost_variables: bool,
    /// The variables that the user set, of those that have been declared.
    overridden: BTreeSet<String>,
    /// The resolved paths of the files being run, from the main one inward.
    open_files: Vec<PathBuf>,
    /// The variables of each file that has been used.
    used_files: BTreeMap<PathBuf, Scope>,
    /// Of blocks and files together.
    depth: usize,
    side: Option<MirrorCopy>,
}

impl<'a> Pass<'a> {
    fn new(
        context: &'a ReadContext<'a>,
        report: &'a TextReport,
        budget: &'a Budget<'a>,
        fps: f64,
        rates: Option<&'a [f64]>,
    ) -> Self {
        let (scenes, scopes, overridden, used_files) = Default::default();
        let open_files = vec![context.resolve(context.path())];
        Self {
            context,
            report,
            budget,
            fps,
            rates,
            scenes,
            scene_count: 0,
            scopes,
            lost_variables: false,
            overridden,
            open_files,
            used_files,
            depth: 0,
            side: None,
        }
    }

    /// The top of the file, and the scenes at this rate.
    fn run(mut self, source: usize) -> (Block, Vec<(usize, Block)>) {
        let span = Span { source, ..Span::default() };
        let mut top = Block::new(&FILE, span);
        let scope = self.file(source, &mut top);
        self.finish(&mut top);
        self.report_unknown_overrides(&scope);
        if self.scene_count == 0 {
            let mut scene = Block::new(&SCENE, span);
            self.finish(&mut scene);
            self.scenes.push((0, scene));
        }
        // Each scene gets its own copy of the actors outside it.
        let shared: u64 = top.all("actor").map(|actor| actor.cost).sum();
        self.budget.spend_again(shared.saturating_mul(self.scenes.len().saturating_sub(1) as u64), span);
        (top, self.scenes)
    }

    /// Runs a source with no variables from outside it, and gives its own.
    fn file(&mut self, source: usize, top: &mut Block) -> Scope {
        let length = self.report.source(source).text.len();
        if !self.budget.spend_text(length, Span { source, ..Span::default() }) {
            return Scope::new();
        }
        let file = syntax::parse(self.report, source, self.context.limits());
        self.warn_of_commas(&file.doubtful_commas);
        if file.items.is_empty() && self.open_files.len() == 1 {
            let fault = Complaint::new(Span { source, ..Span::default() }, "this file has nothing in it to bake");
            self.report.add(fault.hint("`stride new` writes a file to start from"));
        }
        let outer = std::mem::take(&mut self.scopes);
        let scope = self.items(&file.items, Scope::new(), top);
        self.scopes = outer;
        scope
    }

    fn warn_of_commas(&self, pairs: &[Span]) {
        /// More would only say the same again.
        const MOST: usize = 10;
        for &pair in pairs.iter().take(MOST) {
            let warning = Diagnostic::warning("decimal-comma", "this comma separates two values");
            let warning = decimal_comma(&self.report.text(pair)).into_iter().fold(warning, Diagnostic::hint);
            self.context.warn(self.report.locate(pair, warning.hint("if they are two, put a space after the comma")));
        }
    }

    /// Adds what some items make to a block. They have a scope of their own, which begins as `scope`.
    fn items(&mut self, items: &[Item], scope: Scope, block: &mut Block) -> Scope {
        self.scopes.push(scope);
        self.depth += 1;
        let mut declared = BTreeMap::new();
        for item in items {
            let too_deep =
                syntax::check_depth(self.depth - 1, Span { end: item.span.start, ..item.span }, self.context.limits());
            if !self.budget.spend_values(1, item.span) || self.report.ok(too_deep).is_none() {
                block.add_stray(item.span);
                break;
            }
            let done = match &item.kind {
                ItemKind::Version => Some(()),
                ItemKind::Use(file) => self.use_file(file, block),
                ItemKind::Let { name, value } => self.declare(name, value, &mut declared),
                ItemKind::For { variable, over, body } => self.repeat(variable, over, body, block),
                ItemKind::Mirror { keyword, body } => self.mirror(keyword, body, block),
                ItemKind::Block { keyword, name, body } => self.block(keyword, name.as_ref(), body, block),
                ItemKind::Property { key, value } => self.property(key, value, block),
                ItemKind::Broken => None,
            };
            if done.is_none() {
                block.add_stray(item.span);
            }
        }
        self.depth -= 1;
        self.scopes.pop().unwrap_or_default()
    }

    /// Whether this pass is the one to run the next block of a kind.
    fn wants(&self, kind: &BlockKind, holder: &BlockKind) -> bool {
        let is_used = self.open_files.len() > 1;
        match (kind.keyword, self.rates) {
            ("scene", None) => !is_used,
            (_, None) => false,
            _ if !holder.is_file() => true,
            ("rig" | "path", Some(rates)) => rates.first().is_none_or(|&first| first == self.fps),
            _ if is_used => false,
            ("scene", Some(rates)) => rates.get(self.scene_count).or(rates.first()) == Some(&self.fps),
            _ => true,
        }
    }

    fn evaluator(&self) -> Evaluator<'_> {
        let Self { report, budget, fps, lost_variables, .. } = *self;
        Evaluator { report, budget, scopes: &self.scopes, counter: None, fps, lost_variables }
    }
}
