//! Checking a scene's snapshot against a stored one.

use std::collections::{HashMap, HashSet};
use std::fmt;

use serde::Serialize;

use super::{Listing, Snapshot};
use crate::facts::{self, Fact};
use crate::wording::{Style, printable};

/// A line that is out of tolerance.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Deviation {
    /// The clip that it is in.
    pub clip: Option<String>,
    /// The line as it is stored; none if it is new.
    pub stored: Option<String>,
    /// The line as it is now; none if it is gone.
    pub now: Option<String>,
}

impl Snapshot {
    /// Where this snapshot of a scene, whose numbers are not yet rounded, disagrees with a stored one.
    pub fn mismatches(&self, stored: &Self) -> Vec<Deviation> {
        let mut identities = Identities::default();
        let (old, new) = (identities.of(stored), identities.of(self));
        let old_by_id: HashMap<usize, &Listing> = old.iter().map(|placed| (placed.id, placed.entry)).collect();
        let new_ids: HashSet<usize> = new.iter().map(|placed| placed.id).collect();
        let mismatch = |placed: &Identified, stored: Option<&Listing>, now: Option<&Listing>| {
            let text = |entry: &Listing| entry.to_string().trim_start().to_owned();
            Deviation { clip: placed.clip.map(String::from), stored: stored.map(text), now: now.map(text) }
        };
        let changed = new.iter().filter_map(|placed| {
            let (old, new) = (old_by_id.get(&placed.id).copied(), placed.entry);
            let agrees = match old {
                Some(old) => facts::changed(&old.facts, &new.facts).is_empty(),
                None => new.optional && new.facts.iter().all(Fact::may_be_absent),
            };
            (!agrees).then(|| mismatch(placed, old, Some(new)))
        });
        let gone = old.iter().filter(|placed| !new_ids.contains(&placed.id));
        changed.chain(gone.map(|placed| mismatch(placed, Some(placed.entry), None))).collect()
    }
}

impl fmt::Display for Deviation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self.clip.as_ref().map_or_else(String::new, |clip| format!("{}: ", Style::Text.name(clip)));
        let mut sides = [('-', &self.stored), ('+', &self.now)].into_iter();
        sides.try_for_each(|(sign, line)| {
            line.iter().try_for_each(|line| writeln!(f, "{sign} {place}{}", printable(line)))
        })
    }
}

/// Gives entries the same number if they have the same kind, name and owner, and as many twins before them.
#[derive(Default)]
struct Identities<'a>(HashMap<(Address<'a>, usize), usize>);

type Address<'a> = (Option<usize>, &'a str, &'a str);

struct Identified<'a> {
    id: usize,
    entry: &'a Listing,
    clip: Option<&'a str>,
}

impl<'a> Identities<'a> {
    fn of(&mut self, snapshot: &'a Snapshot) -> Vec<Identified<'a>> {
        let (mut owners, mut twins) = (Vec::<(usize, &Listing)>::new(), HashMap::<Address, usize>::new());
        let place = |entry: &'a Listing| {
            owners.truncate(owners.partition_point(|(_, owner)| owner.indent < entry.indent));
            let place = (owners.last().map(|&(id, _)| id), entry.kind.as_str(), entry.name.as_str());
            let twin = *twins.entry(place).and_modify(|count| *count += 1).or_default();
            let next = self.0.len();
            let id = *self.0.entry((place, twin)).or_insert(next);
            let clip = owners.first().filter(|(_, owner)| owner.kind == "clip").map(|(_, clip)| clip.name.as_str());
            owners.push((id, entry));
            Identified { id, entry, clip }
        };
        snapshot.entries().map(place).collect()
    }
}
