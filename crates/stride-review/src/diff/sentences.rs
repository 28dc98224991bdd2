//! A diff in words.

use std::fmt;

use super::{Change, ClipDiff, Diff, Difference, Movement, SettingDiff};
use crate::wording::{Style, fixed, length, seconds};

/// Of a run of like changes, such as a whole skeleton that was added, only this many are spelled out.
const MOST_ALIKE: usize = 12;

impl Diff {
    /// One for each difference, motion first.
    pub(crate) fn sentences(&self, style: Style) -> Vec<String> {
        let mut sentences: Vec<String> = self.clips.iter().flat_map(|clip| clip.sentences(style)).collect();
        sentences.extend(self.rest.iter().map(|moved| format!("rest pose: {}{}", moved.what(style), moved.why(style))));
        let alike = |a: &Change, b: &Change| a.item == b.item && a.edit.verb() == b.edit.verb();
        for run in self.changes.chunk_by(alike) {
            sentences.extend(run.iter().take(MOST_ALIKE).map(|change| change.sentence(style)));
            if let Some(next) = run.get(MOST_ALIKE) {
                sentences.push(format!("and {} more {}", run.len() - MOST_ALIKE, next.edit.verb()));
            }
        }
        sentences
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return writeln!(f, "no differences");
        }
        self.sentences(Style::Text).iter().try_for_each(|sentence| writeln!(f, "{sentence}"))
    }
}

impl ClipDiff {
    fn sentences(&self, style: Style) -> Vec<String> {
        let mut parts = Vec::new();
        parts.extend(self.duration.map(|[old, new]| format!("lasts {}, was {}", seconds(new), seconds(old))));
        if let Some(moved) = &self.movement {
            let ([from, to], cause) = (moved.during.map(seconds), style.name(&moved.cause));
            parts
                .extend(moved.travel.map(|[old, new]| format!("{cause} travels {}, was {}", length(new), length(old))));
            let (what, when, why) = (moved.what(style), seconds(moved.time), moved.why(style));
            parts.push(format!("{what} at {when}{why} (poses differ from {from} to {to})"));
        }
        parts.extend(self.settings.iter().take(MOST_ALIKE).map(|setting| setting.sentence(style)));
        let more = self.settings.len().saturating_sub(MOST_ALIKE);
        parts.extend((more > 0).then(|| format!("the keys of {more} more settings differ")));
        parts.iter().map(|part| format!("clip {}: {part}", style.name(&self.name))).collect()
    }
}

impl SettingDiff {
    fn sentence(&self, style: Style) -> String {
        let (subject, setting) = (format!("{} {}", self.item, style.name(&self.name)), style.name(&self.setting));
        let numbers = |values: &[f32]| values.iter().map(|&it| fixed(it.into(), 3)).collect::<Vec<_>>().join(" ");
        match (&self.old, &self.new) {
            (Some(old), Some(new)) => {
                format!("{subject} has {setting} {} at {}, was {}", numbers(new), seconds(self.time), numbers(old))
            }
            (None, _) => format!("{subject} gains keys of {setting}"),
            (_, None) => format!("{subject} loses its keys of {setting}"),
        }
    }
}

impl Movement {
    fn what(&self, style: Style) -> String {
        format!("{} moved by {}", style.name(&self.joint), length(self.distance))
    }

    fn why(&self, style: Style) -> String {
        if self.cause == self.joint { String::new() } else { format!(", because of {}", style.name(&self.cause)) }
    }
}

impl Change {
    fn sentence(&self, style: Style) -> String {
        let detail = match &self.edit {
            Difference::Added | Difference::Removed => String::new(),
            Difference::Renamed { from } => format!(" from {}", style.name(from)),
            Difference::Reparented { parent } => {
                format!(" to {}", parent.as_ref().map_or("the top".into(), |p| style.name(p)))
            }
            Difference::Changed { parts } => format!(": {}", parts.join("; ")),
        };
        format!("{} {} {}{detail}", self.item, style.name(&self.name), self.edit.verb())
    }
}

impl Difference {
    fn verb(&self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Renamed { .. } => "renamed",
            Self::Reparented { .. } => "reparented",
            Self::Changed { .. } => "changed",
        }
    }
}
