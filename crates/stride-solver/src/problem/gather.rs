//! Gathering the problems of work that is done in parallel, in an order that does not depend on the threads.

use std::collections::HashSet;

use rayon::prelude::*;

use crate::{Origin, Problem};

/// Nobody reads more, and each may hold the name of every bone.
pub(crate) const MOST_ERRORS: usize = 100;
/// Work is cut into at least so many runs, if it has the items, so that no core waits long for another's last.
const RUNS: usize = 128;

/// Maps in parallel, and adds the problems in the items' order.
pub(crate) fn each<I: IntoParallelIterator<Iter: IndexedParallelIterator>, T: Send>(
    items: I,
    problems: &mut Vec<Problem>,
    work: impl Fn(I::Item, &mut Vec<Problem>) -> T + Sync,
) -> Vec<T> {
    let add = |(mut results, mut gathered): (Vec<T>, Gathered), item| {
        let mut found = Vec::new();
        results.push(work(item, &mut found));
        gathered.add(found);
        (results, gathered)
    };
    let items = items.into_par_iter();
    let longest = items.len().div_ceil(RUNS);
    let (results, gathered): (Vec<_>, Vec<_>) = items.with_max_len(longest).fold(Default::default, add).unzip();
    problems.extend(distinct(gathered.into_iter().flat_map(|gathered| gathered.problems)));
    results.into_iter().flatten().collect()
}

/// Each problem once, as the actors of a crowd all have the same ones, and no more than [`MOST_ERRORS`] errors.
pub(crate) fn distinct(problems: impl IntoIterator<Item = Problem>) -> Vec<Problem> {
    let mut gathered = Gathered::default();
    gathered.add(problems);
    gathered.problems
}

#[derive(Default)]
struct Gathered {
    problems: Vec<Problem>,
    seen: HashSet<(Origin, String)>,
    errors: usize,
}

impl Gathered {
    fn add(&mut self, problems: impl IntoIterator<Item = Problem>) {
        for problem in problems {
            let has_room = !problem.is_error() || self.errors < MOST_ERRORS;
            if has_room && self.seen.insert((problem.origin, problem.message.clone())) {
                self.errors += usize::from(problem.is_error());
                self.problems.push(problem);
            }
        }
    }
}
