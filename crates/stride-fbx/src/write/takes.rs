//! The names and lengths of the clips, which a file states both before and after their curves.

use std::collections::BTreeMap;

use stride_scene::{Clip, Scene};

use super::element::{Element, element};
use super::keys::{Frames, ticks};
use super::names::Namer;
use crate::rate;
use crate::record::Record;

pub(super) struct Takes {
    /// One for each clip.
    pub(super) list: Vec<FbxTake>,
    /// The file's one frame rate: the one at which its clips spend the most time.
    pub(super) rate: f64,
}

pub(super) struct FbxTake {
    pub(super) name: String,
    pub(super) frames: Frames,
    pub(super) record: Record,
}

impl Takes {
    pub(super) fn of(scene: &Scene) -> Self {
        let (frames, mut seconds) = (scene.clips.iter().map(Frames::of).collect::<Vec<_>>(), BTreeMap::new());
        frames.iter().for_each(|clip| *seconds.entry(clip.rate.to_bits()).or_insert(0.0) += clip.duration);
        let longest = seconds.into_iter().max_by(|a, b| f64::total_cmp(&a.1, &b.1));
        let rate = longest.map_or(30.0, |(rate, _)| f64::from_bits(rate));
        let (rate, mut names) = (rate::meant(rate).unwrap_or(rate), Namer::default());
        let take = |(clip, frames): (&Clip, Frames)| {
            let (name, record) = names.unique(&clip.name, "Take");
            let padded = frames.ending_on_a_frame(rate);
            let record = Record {
                rate: Some(frames.rate).filter(|&own| own != rate),
                duration: Some(frames.duration).filter(|&own| ticks(own) != ticks(padded.duration)),
                ..record
            };
            FbxTake { name, frames: padded, record }
        };
        Self { list: scene.clips.iter().zip(frames).map(take).collect(), rate }
    }

    /// The name of the take that an importer shows.
    pub(super) fn current(&self) -> &str {
        self.list.first().map_or("", |take| &take.name)
    }

    pub(super) fn element(&self) -> Element<'_> {
        let takes = self.list.iter().map(|take| {
            let range = |name| element!(name, 0_i64, ticks(take.frames.duration));
            let file = element!("FileName", format!("{}.tak", take.name));
            element!("Take", &*take.name).with([file, range("LocalTime"), range("ReferenceTime")])
        });
        element!("Takes").with([element!("Current", self.current())]).with(takes)
    }
}
