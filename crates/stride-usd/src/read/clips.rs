//! The stage's animation as one clip, or a set of variants as several.

use std::collections::{BTreeSet, HashMap};

use stride_host::Result;
use stride_scene::{Clip, NodeId, Pose, Property, Transform, rotation_keys};

use super::UsdReader;
use super::timeline::ClipKeys;
use super::xform::Stack;
use crate::note::ClipNote;
use crate::stage::{Variant, VariantSet};

/// The numbers in the keys of a whole transform.
pub(super) const TRANSFORM_WIDTH: usize = 10;

/// A prim that may move some nodes.
pub(super) enum Animated {
    Xform {
        path: String,
        node: NodeId,
    },
    /// By its index among those that were found.
    Skeleton {
        path: String,
        index: usize,
    },
    /// Each instance's index and node.
    Instancer {
        path: String,
        instances: Vec<(usize, NodeId)>,
    },
    /// A mesh whose points at these time codes are its rest, and then its morph targets.
    Points {
        path: String,
        node: NodeId,
        codes: Vec<f64>,
    },
}

impl Animated {
    fn path(&self) -> &str {
        let (Self::Xform { path, .. }
        | Self::Skeleton { path, .. }
        | Self::Instancer { path, .. }
        | Self::Points { path, .. }) = self;
        path
    }
}

impl UsdReader<'_> {
    /// `name` is for a clip that has none of its own.
    pub(super) fn read_clips(&mut self, name: &str) -> Result<()> {
        let sets = std::mem::take(&mut self.found.variant_sets);
        let of_clips = sets.iter().position(holds_clips);
        for (_, set) in sets.iter().enumerate().filter(|(index, _)| Some(*index) != of_clips) {
            if set.variants.len() > usize::from(set.selected.is_some()) {
                let item = format!("{} ({})", set.path, set.name);
                self.losses.add("dropped-variants", "only the selected variants were read (see usd.variants)", item);
            }
        }
        if let Some(index) = of_clips {
            self.scene.clips = self.clips_of_variants(&sets[index])?;
            return Ok(());
        }
        let note = self.found.clip_notes.first().filter(|note| note.variant.is_empty());
        let (clip, _) =
            self.clip(0..self.found.movers.len(), ClipKeys::new(self.stage, self.budget, self.losses), name, note)?;
        if note.is_some() || clip.tracks.iter().any(|track| track.times.len() > 1) {
            self.scene.clips.push(clip);
            return Ok(());
        }
        // Nothing moves, so what the stage shows is its rest.
        let pose = Pose::at(&self.scene, &clip, 0.0);
        self.scene.nodes.iter_mut().zip(pose.locals).for_each(|(node, local)| node.rest = local);
        pose.weights.into_iter().for_each(|(node, weights)| self.scene[node].weights = weights);
        Ok(())
    }

    /// The selected variant comes first. Each of the others is searched only where it can differ from that.
    fn clips_of_variants(&self, set: &VariantSet) -> Result<Vec<Clip>> {
        let notes: HashMap<&str, (usize, &ClipNote)> =
            self.found.clip_notes.iter().enumerate().map(|(index, note)| (&*note.variant, (index, note))).collect();
        let mut variants: Vec<&Variant> = set.variants.iter().collect();
        variants.sort_by_key(|it| (Some(&it.name) != set.selected.as_ref(), notes.get(&*it.name).map(|note| note.0)));

        let movers = &self.found.movers;
        let (mut by_path, mut skeletons) = (HashMap::<String, Vec<usize>>::new(), Vec::new());
        for (index, mover) in movers.iter().enumerate() {
            by_path.entry(mover.path().into()).or_default().push(index);
            if let Animated::Skeleton { index: skeleton, .. } = mover {
                skeletons.push(index);
                by_path.entry(self.found.skeletons.source(*skeleton).into()).or_default().push(index);
            }
        }
        let (mut clips, mut moving) = (Vec::new(), Vec::new());
        for (order, variant) in variants.iter().enumerate() {
            if order > 0 || set.selected.as_ref() != Some(&variant.name) {
                self.stage.select(&set.path, &set.name, &variant.name)?;
            }
            let mut searched: BTreeSet<usize> = moving.iter().copied().collect();
            searched.extend(variant.touched.iter().filter_map(|path| by_path.get(path)).flatten());
            searched.extend(skeletons.iter().filter(|_| variant.binds_animation));
            searched.extend(if order == 0 || variant.has_arcs { 0..movers.len() } else { 0..0 });
            let note = notes.get(&*variant.name).map(|note| note.1);
            let mut timeline = ClipKeys::new(self.stage, self.budget, self.losses);
            // The stage's range suits only the selected variant.
            let noted = note.map(|note| (0.0, note.duration.max(0.0) * timeline.codes_per_second));
            timeline.range = noted.or(timeline.range.filter(|_| order == 0));
            let (clip, moved) = self.clip(searched, timeline, &variant.name, note)?;
            clips.push(clip);
            if order == 0 {
                moving = moved;
            }
        }
        Ok(clips)
    }

    /// The clip that some movers make, and those of them that have samples.
    fn clip(
        &self,
        movers: impl IntoIterator<Item = usize>,
        mut timeline: ClipKeys,
        name: &str,
        note: Option<&ClipNote>,
    ) -> Result<(Clip, Vec<usize>)> {
        let mut moved = Vec::new();
        for index in movers {
            let (mover, before) = (&self.found.movers[index], timeline.additions());
            let Some(prim) = self.stage.prim(mover.path())? else { continue };
            match mover {
                Animated::Xform { path, node } => {
                    let stack = Stack::of(&prim);
                    let codes = timeline.codes(stack.attributes(), !stack.moves_as_keyed(), TRANSFORM_WIDTH, path)?;
                    let transforms: Vec<_> = moments(&codes).map(|code| stack.transform(code, self.losses)).collect();
                    timeline.add(&self.scene, codes, transform_keys(*node, &transforms).into());
                }
                Animated::Skeleton { index, .. } => self.key_skeleton(&prim, *index, &mut timeline)?,
                Animated::Instancer { instances, .. } => self.key_instances(&prim, instances, &mut timeline)?,
                Animated::Points { node, codes, .. } => self.key_points(&prim, *node, codes, &mut timeline)?,
            }
            moved.extend((timeline.additions() > before).then_some(index));
        }
        let clip = Clip { name: name.into(), ..timeline.finish()? };
        let noted = |note: &ClipNote| (note.name.clone(), note.rate, note.properties.clone());
        let (name, rate, properties) = note.map_or((clip.name.clone(), clip.rate, Default::default()), noted);
        Ok((Clip { name, rate, properties, ..clip }, moved))
    }
}

/// Whether a set's variants differ only in how things move. What arcs bring in is not known, so there its name decides.
fn holds_clips(set: &VariantSet) -> bool {
    let is_named_so = ["anim", "clip"].iter().any(|word| set.name.to_lowercase().contains(word));
    let moves = |variant: &Variant| variant.has_samples || variant.binds_animation;
    set.variants.len() > 1
        && set.variants.iter().all(|variant| !variant.changes_model && (is_named_so || !variant.has_arcs))
        && (is_named_so || set.variants.iter().any(moves))
}

/// Each time code or, if there are none, the rest.
pub(super) fn moments(codes: &[f64]) -> impl Iterator<Item = Option<f64>> {
    codes.iter().copied().map(Some).chain(codes.is_empty().then_some(None))
}

pub(super) fn transform_keys(node: NodeId, transforms: &[Transform]) -> [(NodeId, Property, Vec<f32>); 3] {
    let transforms = || transforms.iter();
    [
        (node, Property::Translation, transforms().flat_map(|it| it.translation.as_vec3().to_array()).collect()),
        (node, Property::Rotation, rotation_keys(transforms().map(|it| it.rotation))),
        (node, Property::Scale, transforms().flat_map(|it| it.scale.as_vec3().to_array()).collect()),
    ]
}
