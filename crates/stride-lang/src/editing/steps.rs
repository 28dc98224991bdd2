//! When a step of a `do` begins, which only a bake can tell.

use stride_scene::Scene;

use super::Draft;
use super::hover::{MOST_SHOWN, code};
use super::names::name_of;
use crate::report::Span;

impl Draft<'_> {
    /// The times of the step whose keyword is at `keyword`, in Markdown. Loops and scenes may run it many times.
    /// Nothing, if it is no step.
    pub(super) fn step_times(&self, keyword: Span, baked: Option<&Scene>) -> Option<String> {
        let holders = self.holders(keyword.start);
        holders.iter().rev().nth(1).filter(|holder| holder.kind.keyword == "do")?;
        let Some(baked) = baked else { return Some("*Save the file to see when it begins.*".into()) };
        let mut times = Vec::new();
        for ((scene, top), clip) in self.document()?.scenes.iter().zip(&baked.clips) {
            let notes = clip.notes().steps;
            for actor in top.all("actor").chain(scene.all("actor")) {
                let steps = actor.one("do").map_or(&[][..], |script| &script.blocks);
                let is_it = |&index: &usize| {
                    (steps[index].span.source, steps[index].span.start) == (keyword.source, keyword.start)
                };
                for index in (0..steps.len()).filter(is_it) {
                    let start = notes.iter().filter(|note| note.actor == name_of(actor)).nth(index)?.start;
                    let within = (baked.clips.len() > 1).then(|| format!(" in {}", code(&clip.name)));
                    let who = code(name_of(actor)) + &within.unwrap_or_default();
                    times.push(format!("{who} begins it at **{start:.2} s**, frame {:.0}", start * clip.frame_rate()));
                    if times.len() > MOST_SHOWN {
                        times[MOST_SHOWN] = "and more".into();
                        return Some(times.join("  \n"));
                    }
                }
            }
        }
        Some(times.join("  \n"))
    }
}
