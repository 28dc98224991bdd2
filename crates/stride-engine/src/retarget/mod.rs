//! Putting the clips of any files on one character, which is also how clips are merged.

mod map_file;
mod naming;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;
use stride_host::{Diagnostic, Error, Job, Result, nearest};
use stride_motion::keys::varies;
use stride_motion::retarget::{self, Approach, BoneMap, Character, Fit, Method, Mismatch, Retargeted, UnknownBone};
use stride_scene::{Clip, NodeId, Scene};

use self::map_file::WrittenPairs;
pub use self::map_file::{MapSource, map_text};
use crate::convert::{Operation, Task};
use crate::edit::{check_size, find_clips};
use crate::sources::true_name;

/// The operation of `retarget`: the scene is the rig's, with the clips of the task's files.
#[derive(Clone, Debug, Default)]
pub struct Retarget {
    /// The character.
    pub onto: PathBuf,
    /// Patterns for the clips to take from the files; with none, all are taken.
    pub clips: Vec<String>,
    /// Whether the character keeps its own clips too.
    pub keep_clips: bool,
    /// Whether to leave feet and hands where the rotations alone put them.
    pub no_plant: bool,
    /// Pairs that overrule those that are found. Later ones overrule earlier.
    pub map: Vec<MapSource>,
}

/// What was put on the character.
#[derive(Clone, Debug, Default, Serialize)]
pub struct RetargetReport {
    /// In the output's order.
    pub clips: Vec<RetargetedClip>,
}

/// How one clip was put on the character.
#[derive(Clone, Debug, Serialize)]
pub struct RetargetedClip {
    /// In the output, before any edit.
    pub name: String,
    /// The file that it came from.
    pub from: String,
    /// `copied`, `by name`, `by shape`, `by body` or `by map`.
    pub method: &'static str,
    /// Source bones, each with a bone of the character that follows it.
    pub pairs: Vec<(String, String)>,
    /// The source's bones that move, and that none follows.
    pub unpaired: Vec<String>,
}

/// One file, with only the clips that are wanted.
struct SourceFile<'a> {
    path: &'a Path,
    scene: Scene,
    wanted: Vec<usize>,
    map: BoneMap,
}

impl Operation for Retarget {
    type Report = RetargetReport;

    fn make(&self, task: &Task, job: &Job) -> Result<(Scene, RetargetReport)> {
        self.apply(job.load(&self.onto)?, task.inputs.iter().map(|path| Ok((&**path, job.load(path)?))), job)
    }
}

impl Retarget {
    /// The same, for a character and files that the caller loads.
    pub fn apply<'a>(
        &self,
        mut rig: Scene,
        mut files: impl ExactSizeIterator<Item = Result<(&'a Path, Scene)>>,
        job: &Job,
    ) -> Result<(Scene, RetargetReport)> {
        let written = WrittenPairs::read(&self.map, job)?;
        let mut asked = Asked { patterns: vec![None; self.clips.len()], pairs: vec![None; written.pairs.len()] };
        let onto = Character::of(&rig);
        let (mut made, mut warnings) = (Vec::new(), Vec::new());
        // Files are read in order, so that their warnings are, and few at a time, which bounds the memory.
        while files.len() > 0 {
            let few = files.by_ref().take(rayon::current_num_threads());
            let sources = few.map(|file| self.source(file?, &rig, &written, &mut asked, job));
            let sources = sources.collect::<Result<Vec<SourceFile>>>()?;
            for clips in sources.par_iter().map(|source| self.clips_of(source, &onto)).collect::<Vec<_>>() {
                for (clip, report, more) in clips? {
                    made.push((clip, report));
                    warnings.extend(more);
                }
            }
        }
        drop(onto);
        asked.patterns.into_iter().chain(asked.pairs).flatten().collect::<Result<()>>()?;
        if made.is_empty() {
            return Err(Diagnostic::error("there is no clip to retarget")
                .hint("the character goes after `--onto`")
                .into());
        }
        warnings.into_iter().for_each(|warning| job.warn(warning));

        if !self.keep_clips {
            rig.clips.clear();
        }
        let origins: Vec<_> = made.iter().map(|(clip, report)| (&*clip.name, Path::new(&report.from))).collect();
        let (names, mut report) = (naming::names(&origins, &rig.clips), RetargetReport::default());
        for ((clip, told), name) in made.into_iter().zip(names) {
            report.clips.push(RetargetedClip { name: name.clone(), ..told });
            rig.clips.push(Clip { name, ..clip });
        }
        rig.validate().map_err(|invalid| Diagnostic::error(format!("after retargeting, {invalid}")))?;
        Ok((rig, report))
    }
}

/// A `.vrma` file keys expressions and the gaze on nodes of their own, apart from its skeleton.
fn keys_a_face(clip: &Clip, scene: &Scene) -> bool {
    let Some((bones, _)) = scene.keyed_humanoid().filter(|_| scene.avatar.is_some() && scene.meshes.is_empty()) else {
        return false;
    };
    let above: Vec<NodeId> = bones.iter().flat_map(|&(_, id)| scene.ancestors(id)).collect();
    clip.tracks.iter().any(|track| !scene[track.node].bone && !above.contains(&track.node) && varies(track))
}

/// For each pattern and each pair, whether any file so far has what it names, or else the first one's fault.
struct Asked {
    patterns: Vec<Option<Result<()>>>,
    pairs: Vec<Option<Result<()>>>,
}

fn note(so_far: &mut Option<Result<()>>, now: Result<()>) {
    if so_far.is_none() || now.is_ok() {
        *so_far = Some(now);
    }
}

impl Retarget {
    fn source<'a>(
        &self,
        (path, scene): (&'a Path, Scene),
        rig: &Scene,
        written: &WrittenPairs,
        asked: &mut Asked,
        job: &Job,
    ) -> Result<SourceFile<'a>> {
        let is_rig = true_name(path) == true_name(&self.onto);
        // Mixamo writes an empty take beside the real one, and a character's own file has its T-pose for a take.
        let is_filler = |clip: &Clip| naming::is_meaningless(&clip.name) && !clip.tracks.iter().any(varies);
        let has_better = is_rig || !scene.clips.iter().all(is_filler);
        let mut wanted: Vec<usize> = Vec::new();
        if self.clips.is_empty() {
            let is_wanted = |clip: &Clip| !(clip.tracks.is_empty() || has_better && is_filler(clip));
            wanted.extend((0..scene.clips.len()).filter(|&index| is_wanted(&scene.clips[index])));
            if wanted.is_empty() && !is_rig {
                job.warn(Diagnostic::warning("no-clips", "this file has no clip to retarget").in_file(path));
            }
        }
        for (pattern, asked) in self.clips.iter().zip(&mut asked.patterns) {
            let found = find_clips(&scene.clips, pattern).map_err(|error| error.in_file(path));
            note(
                asked,
                found.map(|found| {
                    wanted.extend(found.into_iter().filter(|it| !wanted.contains(it)).collect::<Vec<_>>())
                }),
            );
        }
        for &index in &wanted {
            [&scene, rig]
                .into_iter()
                .try_for_each(|it| check_size(&scene.clips[index], it, job.limits()))
                .map_err(|it| it.in_file(path))?;
        }

        let (map, unknown) = BoneMap::new(&written.pairs, &scene, rig);
        for (index, asked) in asked.pairs.iter_mut().enumerate() {
            let fault = |&UnknownBone { in_target, .. }: &UnknownBone| {
                let pair = &written.pairs[index];
                let (name, scene, file) = match &pair.to {
                    Some(to) if in_target => (to, rig, &*self.onto),
                    _ => (&pair.from, &scene, path),
                };
                let meant = nearest(name, scene.nodes.iter().map(|node| &*node.name));
                let hint = meant
                    .map_or("a pair is a bone of the clip, `=`, and a bone of the character".into(), |name| {
                        format!("did you mean '{name}'?")
                    });
                written.place(index, Diagnostic::error(format!("'{}' has no bone '{name}'", file.display())).hint(hint))
            };
            note(asked, unknown.iter().find(|it| it.pair == index).map_or(Ok(()), |it| Err(fault(it).into())));
        }
        Ok(SourceFile { path, scene, wanted, map })
    }

    fn clips_of(&self, source: &SourceFile, onto: &Character) -> Result<Vec<(Clip, RetargetedClip, Vec<Diagnostic>)>> {
        let SourceFile { path, scene, wanted, map } = source;
        let from = Character::of(scene);
        let options = Approach { map, plant: !self.no_plant, copy: true, fit: Fit::NONE };
        let one = |&index: &usize| {
            let made = retarget::clip(&from, &scene.clips[index], onto, &options);
            let Retargeted { clip, method, pairs, unpaired, mismatch, idle } =
                made.map_err(|it| self.refusal(it, path))?;
            if let Some(mismatch) = mismatch.filter(|_| self.map.is_empty()) {
                return Err(self.refusal(mismatch, path));
            }
            let mut warnings = Vec::new();
            if !idle.is_empty() {
                let message = format!("nothing in this file moves the character's {}", idle.join(" or "));
                warnings.push(Diagnostic::warning("unmatched-bones", message).hint(MAP_HINT).in_file(path));
            }
            if keys_a_face(&scene.clips[index], scene) {
                let message = format!("clip '{}' loses its expressions and gaze", clip.name);
                warnings.push(Diagnostic::warning("keys-without-mesh", message).in_file(path));
            }
            if !scene.clips[index].settings.is_empty() {
                let message = format!("clip '{}' loses its keys of materials, cameras and lights", clip.name);
                warnings.push(Diagnostic::warning("keys-without-mesh", message).in_file(path));
            }
            let name = |node: NodeId| scene[node].name.clone();
            let report = RetargetedClip {
                name: clip.name.clone(),
                from: path.to_string_lossy().into(),
                method: in_words(method),
                pairs: pairs.into_iter().map(|(from, to)| (name(from), onto.scene[to].name.clone())).collect(),
                unpaired: unpaired.into_iter().map(name).collect(),
            };
            Ok((clip, report, warnings))
        };
        wanted.par_iter().map(one).collect::<Vec<_>>().into_iter().collect()
    }

    fn refusal(&self, Mismatch(parts): Mismatch, path: &Path) -> Error {
        let error =
            Diagnostic::error(format!("this skeleton cannot be matched with that of '{}'", self.onto.display()));
        parts.into_iter().fold(error, Diagnostic::hint).hint(MAP_HINT).in_file(path).into()
    }
}

const MAP_HINT: &str = "pair bones with `--map FROM=TO`, or with `--map FILE` and one such pair to a line";

fn in_words(method: Method) -> &'static str {
    match method {
        Method::Copied => "copied",
        Method::Names => "by name",
        Method::Shape => "by shape",
        Method::Body => "by body",
        Method::Map => "by map",
    }
}
