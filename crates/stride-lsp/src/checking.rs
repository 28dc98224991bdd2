//! The two threads that find errors and warnings.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::Builder;
use std::time::{Duration, SystemTime};

use lsp_types::Url;
use stride_scene::{Clip, Scene};

use crate::LanguageServer;
use crate::documents::{Bake, resolved};

/// Keys that come faster than this are checked together.
const PAUSE: Duration = Duration::from_millis(40);
/// How often the files that were read are looked at, as another program may export a rig anew.
const POLL: Duration = Duration::from_millis(500);

/// A text has been opened, changed, saved or closed.
pub(crate) struct TextChange {
    pub(crate) uri: Url,
    /// Whether it is as on the disk, and so is to be baked.
    pub(crate) is_saved: bool,
}

/// The time of change and the size of each file that has been read or looked for.
type FileStamps = BTreeMap<PathBuf, Option<(SystemTime, u64)>>;

/// Starts the threads, which end when what this gives is dropped.
pub(crate) fn start(server: &'static LanguageServer) -> Result<Sender<TextChange>, Box<dyn Error>> {
    /// That of a main thread, which the language's limit on nesting is set for.
    const STACK_BYTES: usize = 8 << 20;
    let ((changes, changed), (saves, saved)) = (channel(), channel());
    // On the common pool, a check would queue behind all the actors of a bake.
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
    Builder::new().stack_size(STACK_BYTES).spawn(move || server.check_changes(&changed, &saves))?;
    Builder::new().spawn(move || {
        while let Ok(first) = saved.recv() {
            let mut uris: Vec<Url> = [first].into_iter().chain(saved.try_iter()).collect();
            uris.sort();
            uris.dedup();
            uris.iter().for_each(|uri| pool.install(|| server.bake(uri)));
        }
    })?;
    Ok(changes)
}

impl LanguageServer {
    fn check_changes(&self, changed: &Receiver<TextChange>, saves: &Sender<Url>) {
        let (mut stamps, mut stamped) = (FileStamps::new(), SystemTime::now());
        loop {
            let mut due = BTreeMap::<Url, bool>::new();
            loop {
                match changed.recv_timeout(if due.is_empty() { POLL } else { PAUSE }) {
                    Ok(TextChange { uri, is_saved }) => drop(due.insert(uri, is_saved)),
                    Err(RecvTimeoutError::Timeout) => break,
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
            let others = self.outdated(&due, &mut stamps);
            for (uri, is_saved) in due.into_iter().chain(others) {
                if self.check(&uri) && is_saved {
                    drop(saves.send(uri));
                }
            }
            // A file that is new here was read since the last time. If it was also written since, there is no telling
            // which came first, so it gets no stamp, and is read again. File times lag the clock a little.
            let since = std::mem::replace(&mut stamped, SystemTime::now()) - POLL;
            for input in self.workspace.job.inputs() {
                stamps.entry(input).or_insert_with_key(|input| stamp(input).filter(|&(changed, _)| changed < since));
            }
        }
    }

    /// Forgets what has changed of all that was read, and gives the other texts that may have depended on it. Each
    /// says whether it is as it was last baked, and so is to be baked again.
    fn outdated(&self, due: &BTreeMap<Url, bool>, stamps: &mut FileStamps) -> Vec<(Url, bool)> {
        let edited: Vec<PathBuf> = due.keys().map(|uri| resolved(&self.path_of(uri))).collect();
        let (mut is_edited, mut is_stored, mut is_data) = (false, false, false);
        for (path, last) in stamps {
            let has_changed = std::mem::replace(last, stamp(path)) != *last;
            is_edited |= !edited.is_empty() && is_source(path) && edited.contains(&resolved(path));
            is_stored |= has_changed;
            is_data |= has_changed && !is_source(path);
        }
        if !is_edited && !is_stored {
            return Vec::new();
        }
        // Which scene a texture or a buffer went into is not recorded, but only a `.stride` file reads another.
        self.workspace.job.forget(|scene| is_data || is_source(scene));
        let others = self.documents.opened().into_iter().filter(|(uri, _)| !due.contains_key(uri));
        others.map(|(uri, open)| (uri, is_stored && open.current_bake().is_some())).collect()
    }

    /// Says whether the text is open, and has no errors.
    fn check(&self, uri: &Url) -> bool {
        let Some(checked) = self.documents.get(uri) else {
            self.withdraw(uri);
            return false;
        };
        let errors: Arc<[_]> = self.workspace.errors(&checked.path, &checked.text).into();
        self.publish(uri, &checked, |open| open.errors = errors.clone());
        errors.is_empty()
    }

    fn bake(&self, uri: &Url) {
        let Some(baked) = self.documents.get(uri) else { return };
        let result = self.workspace.bake(&baked.path, &baked.text);
        let mut messages = self.workspace.job.take_warnings();
        // The others are about a rig's own file, or about a file with no actor, which is fine in one that is used.
        messages.retain(|warning| warning.span.is_some());
        let notes = |scene: Scene| {
            let clips = scene.clips.into_iter().map(|clip| Clip { tracks: Vec::new(), ..clip });
            Scene { clips: clips.collect(), ..Scene::default() }
        };
        let scene = result.map(notes).map_err(|error| messages.extend(error.0)).ok();
        let bake = Arc::new(Bake { text: baked.text, messages, scene });
        self.documents.update(uri, |open| open.bake = Some(bake));
        // If the text has changed meanwhile, its own check shows the warnings.
        self.documents
            .get(uri)
            .filter(|open| open.current_bake().is_some())
            .inspect(|open| self.publish(uri, open, |_| ()));
    }
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("stride"))
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
