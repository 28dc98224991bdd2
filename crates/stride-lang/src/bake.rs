//! From text to a scene: the stages in order, and the solver's problems put back on the lines that caused them.

use std::collections::{BTreeMap, BTreeSet};

use stride_host::{Diagnostic, Limit, ReadContext, Result};
use stride_scene::Scene;
use stride_solver::spec::{Name, Spec};
use stride_solver::{Problem, ProblemKind, Settings, rehearse, solve};

use crate::expand::expand;
use crate::lower::lower;
use crate::report::{Complaint, TextReport};

/// A loop may give a thousand actors the same trouble.
const MOST_ALIKE_WARNINGS: usize = 8;

pub(crate) fn bake(bytes: &[u8], context: &ReadContext) -> Result<Scene> {
    perform(bytes, context, RunFor::Scene)
}

/// What a file is run for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RunFor {
    Scene,
    /// Only the errors that show before anything moves, which an editor wants after every key. There is no scene.
    Errors,
}

pub(crate) fn perform(bytes: &[u8], context: &ReadContext, goal: RunFor) -> Result<Scene> {
    let report = TextReport::default();
    let mut spec = describe(bytes, context, &report);
    let is_sound = !report.has_errors();
    if !is_sound {
        // There will be no scene, and one frame is enough to find the rest of the errors.
        spec.shots.iter_mut().for_each(|shot| (shot.duration, shot.looping) = (Some(shot.fps.recip()), false));
    } else if goal == RunFor::Scene
        && spec.shots.iter().all(|shot| shot.actors.is_empty() && shot.props.is_empty() && shot.cameras.is_empty())
    {
        let warning = Diagnostic::warning("no-actors", "this file has no actor, so nothing moves");
        context.warn(warning.hint("add one, as in `actor NAME { rig: NAME }`, or `use` this file from another"));
        spec.shots.clear();
    }
    let limits = context.limits();
    let (frames, nodes, bytes) = (limits.get(Limit::Frames), limits.get(Limit::Nodes), limits.get(Limit::DecodedSize));
    let has_room = &|bytes| limits.check(Limit::DecodedSize, bytes).is_ok();
    let run = if goal == RunFor::Scene { solve } else { rehearse };
    let solution = run(
        &spec,
        &Settings { frames, nodes, bytes, has_room, progress: &|done, total| context.progress(done, total) },
    );

    let (errors, warnings): (Vec<_>, Vec<_>) = solution.problems.into_iter().partition(Problem::is_error);
    for error in &errors {
        let span = report.place(error.origin).unwrap_or_default();
        // In a block with a fault, other problems may come only of what was left out as wrong.
        let is_real = is_sound || report.is_intact(span) || matches!(error.kind, ProblemKind::UnknownName { .. });
        if is_real && !report.is_settled(span) {
            report.add(Complaint::placed(span, message(error, context, &report)));
        }
    }
    if is_sound && goal == RunFor::Scene {
        warn(&warnings, context, &report);
    }
    solution.scene.filter(|_| !report.has_errors()).ok_or_else(|| report.take_errors())
}

/// The solver's description of all that is sound in a file.
pub(crate) fn describe(bytes: &[u8], context: &ReadContext, report: &TextReport) -> Spec {
    let document = expand(report.add_source(context.path(), bytes), context, report);
    document.map(|document| lower(&document, context, report)).unwrap_or_default()
}

fn warn(warnings: &[Problem], context: &ReadContext, report: &TextReport) {
    let mut alike: BTreeMap<_, Vec<Diagnostic>> = BTreeMap::new();
    for warning in warnings {
        let diagnostic = message(warning, context, report);
        alike.entry((report.place(warning.origin), diagnostic.code.clone())).or_default().push(diagnostic);
    }
    for ((span, _), mut warnings) in alike {
        warnings.dedup();
        let hidden = warnings.len().saturating_sub(MOST_ALIKE_WARNINGS);
        warnings.truncate(MOST_ALIKE_WARNINGS);
        if let Some(last) = warnings.last_mut().filter(|_| hidden > 0) {
            last.hints.push(format!("this line has {hidden} more like it"));
        }
        for warning in warnings {
            context.warn(span.into_iter().fold(warning, |warning, span| report.locate(span, warning)));
        }
    }
}

fn message(problem: &Problem, context: &ReadContext, report: &TextReport) -> Diagnostic {
    let diagnostic = match &problem.kind {
        ProblemKind::Warning(code) => Diagnostic::warning(*code, &problem.message),
        ProblemKind::Error => Diagnostic::error(&problem.message),
        ProblemKind::UnknownName { name, known } => {
            let name = Name { text: name.clone(), origin: problem.origin };
            let mut seen = BTreeSet::new();
            let known: Vec<&str> = known.iter().map(String::as_str).filter(|name| seen.insert(*name)).collect();
            let hint = report.suggest_name(&name, &known, "the choices are");
            Diagnostic::error(&problem.message).hint(hint.unwrap_or("there are none".into()))
        }
        ProblemKind::OverLimit { limit, amount } => {
            let limit = match limit {
                stride_solver::Bound::Frames => Limit::Frames,
                stride_solver::Bound::Nodes => Limit::Nodes,
                stride_solver::Bound::Bytes => Limit::DecodedSize,
            };
            context.limits().refusal(limit, *amount)
        }
    };
    problem.hint.iter().fold(diagnostic, Diagnostic::hint)
}
