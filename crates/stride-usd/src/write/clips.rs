//! Clips: one as time samples, and several as variants of the top prim, since a stage plays only one.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use openusd::gf::{self, f16};
use openusd::sdf::Value;
use stride_host::Result;
use stride_scene::{Clip, NodeId, Pose, Property, Track, Transform};

use super::document::PrimNames;
use super::keys::{KeyMoment, moments};
use super::nodes::{PARTS, operation};
use super::{TOP, UsdWriter, values};
use crate::note::{ClipNote, EXACT_SCALES};

const VARIANT_SET: &str = "clip";
/// The share of a scale that a half may lose unremarked.
const HALF_ERROR: f32 = 1e-5;
/// The memory of one sample besides its numbers, in bytes.
const SAMPLE_SIZE: usize = 300;

/// A clip, and where its opinions go.
struct ClipOpinions<'a> {
    /// The top prim, or a variant of it.
    base: &'a str,
    /// Frames a second.
    rate: f64,
    codes_per_frame: f64,
    tracks: BTreeMap<(NodeId, Property), &'a Track>,
}

impl ClipOpinions<'_> {
    fn code(&self, moment: &KeyMoment) -> f64 {
        moment.frame * self.codes_per_frame
    }
}

impl UsdWriter<'_> {
    /// Returns the notes that tell the clips' names and lengths. By default, a time code is a frame of the first.
    pub(super) fn write_clips(&mut self, codes_per_second: Option<f64>) -> Result<Vec<ClipNote>> {
        let clips = &self.scene.clips;
        let Some(first) = clips.first() else { return Ok(Vec::new()) };
        let rate = first.frame_rate();
        let codes = codes_per_second.unwrap_or(rate);
        let end = KeyMoment::new(first.duration, rate).frame * (codes / rate);
        for (field, value) in
            [("startTimeCode", 0.0), ("endTimeCode", end), ("timeCodesPerSecond", codes), ("framesPerSecond", rate)]
        {
            self.document.metadata("/", field, value);
        }
        let mut names = PrimNames::default();
        let name = |clip: &Clip| if clips.len() == 1 { String::new() } else { names.claim(&clip.name, "clip") };
        let variants: Vec<String> = clips.iter().map(name).collect();
        let bases =
            if clips.len() == 1 { vec![TOP.into()] } else { self.document.variants(TOP, VARIANT_SET, &variants) };
        let mut weighers: HashMap<NodeId, Vec<usize>> = HashMap::new();
        for (index, skeleton) in self.plan.skeletons.iter().enumerate() {
            skeleton.morphed.iter().for_each(|&node| weighers.entry(node).or_default().push(index));
        }
        for (clip, base) in clips.iter().zip(&bases) {
            let tracks = clip.tracks.iter().map(|track| ((track.node, track.property), track)).collect();
            self.write_clip(&ClipOpinions { base, rate, codes_per_frame: codes / rate, tracks }, &weighers)?;
        }
        let note = |(clip, variant): (&Clip, String)| {
            let Clip { name, duration, rate, properties, .. } = clip;
            ClipNote { name: name.clone(), variant, duration: *duration, rate: *rate, properties: properties.clone() }
        };
        Ok(clips.iter().zip(variants).map(note).collect())
    }

    /// `weighers` holds the skeletons whose animations weigh each node's morph targets.
    fn write_clip(&mut self, clip: &ClipOpinions, weighers: &HashMap<NodeId, Vec<usize>>) -> Result<()> {
        let (mut moved, mut weighed) = (BTreeSet::new(), BTreeSet::new());
        for (&(node, part), &track) in &clip.tracks {
            match (part, self.plan.joints[node.index()]) {
                (Property::Weights, _) => weighed.extend(weighers.get(&node).into_iter().flatten().copied()),
                (_, Some((skeleton, _))) => drop(moved.insert(skeleton)),
                (_, None) => {
                    let (moments, path) = (self.moments(clip, [track], false, 1)?, self.path(Some(node)));
                    let at = |moment: &KeyMoment| sample(track, Transform::IDENTITY, moment.seconds);
                    self.write_operation(clip, &path, part, &moments, moments.iter().map(at));
                }
            }
        }
        moved.into_iter().try_for_each(|skeleton| self.write_joints(clip, skeleton))?;
        weighed.into_iter().try_for_each(|skeleton| self.write_morphs(clip, skeleton))?;
        for (path, joint) in self.followers.clone() {
            let tracks = |joint| PARTS.iter().filter_map(move |&part| clip.tracks.get(&(joint, part)).copied());
            let moments = self.moments(clip, self.chain(joint).flat_map(tracks), true, PARTS.len())?;
            let local =
                |joint, seconds| tracks(joint).fold(self.scene[joint].rest, |local, it| sample(it, local, seconds));
            let at = |moment: &KeyMoment| self.in_skeleton(joint, |joint| local(joint, moment.seconds));
            let transforms: Vec<Transform> = moments.iter().map(at).collect();
            for part in PARTS.into_iter().filter(|_| !moments.is_empty()) {
                self.write_operation(clip, &path, part, &moments, transforms.iter().copied());
            }
        }
        Ok(())
    }

    /// An animation has one list for all its joints at each time code, and needs all three parts.
    fn write_joints(&mut self, clip: &ClipOpinions, skeleton: usize) -> Result<()> {
        let scene = self.scene;
        let track = |node, part| clip.tracks.get(&(node, part)).copied();
        // A joint that is left out keeps its rest, with a scale that is not rounded.
        let is_listed = |node: NodeId| {
            fits_halves(scene[node].rest.scale.as_vec3().into())
                || PARTS.iter().any(|&part| track(node, part).is_some())
        };
        let joints = self.plan.skeletons[skeleton].joints.iter().zip(&self.skeletons[skeleton].joints);
        let (nodes, names): (Vec<NodeId>, Vec<&String>) =
            joints.filter_map(|(joint, name)| Some((joint.node.filter(|&node| is_listed(node))?, name))).unzip();
        self.budget.spend(names.iter().map(|name| name.len()).sum(), 1)?;
        let path = self.document.over(clip.base, &self.skeletons[skeleton].animation[TOP.len()..]);
        self.document.set(&path, "uniform token[]", "joints", Value::token_vec(names));

        for part in PARTS {
            let tracks: Vec<Option<&Track>> = nodes.iter().map(|&node| track(node, part)).collect();
            let moments = self.moments(clip, tracks.iter().flatten().copied(), false, 1)?;
            self.budget.spend(moments.len(), nodes.len() * size_of::<[f32; 4]>())?;
            let times = || moments.iter().map(|moment| moment.seconds).chain(moments.is_empty().then_some(0.0));
            let row = |seconds: f64| {
                let local = move |(&node, track): (&NodeId, &Option<&Track>)| {
                    track.map_or(scene[node].rest, |track| sample(track, Transform::IDENTITY, seconds))
                };
                nodes.iter().zip(&tracks).map(local)
            };
            let mut write = |kind, name, rows| self.write_rows(clip, &path, kind, name, &moments, rows);
            match part {
                Property::Translation => {
                    let rows = times().map(|time| values::vectors(row(time).map(|it| it.translation.as_vec3().into())));
                    write("float3[]", "translations", rows.collect());
                }
                Property::Rotation => {
                    let quaternions = |time| row(time).map(|it| values::quaternion(it.rotation)).collect();
                    write("quatf[]", "rotations", times().map(|time| Value::QuatfVec(quaternions(time))).collect());
                }
                _ => {
                    let scales = |time| row(time).map(|it| it.scale.as_vec3().to_array()).collect::<Vec<_>>();
                    let rows: Vec<Vec<[f32; 3]>> = times().map(scales).collect();
                    let halves =
                        |row: &Vec<[f32; 3]>| row.iter().map(|it| gf::Vec3h::from(it.map(f16::from_f32))).collect();
                    write("half3[]", "scales", rows.iter().map(|row| Value::Vec3hVec(halves(row))).collect());
                    if !rows.iter().flatten().all(|&scale| fits_halves(scale)) {
                        self.write_exact_scales(clip, &path, &moments, rows);
                    }
                }
            }
        }
        Ok(())
    }

    fn write_exact_scales(&mut self, clip: &ClipOpinions, path: &str, moments: &[KeyMoment], rows: Vec<Vec<[f32; 3]>>) {
        self.write_rows(clip, path, "float3[]", EXACT_SCALES, moments, rows.into_iter().map(values::vectors).collect());
        self.document.metadata(&format!("{path}.{EXACT_SCALES}"), "custom", true);
        let item = openusd::sdf::Path::from(path).strip_all_variant_selections();
        self.losses.add("rounded-scale", "other programs will read the scales of joints up to 0.05% off", item);
    }

    fn write_morphs(&mut self, clip: &ClipOpinions, skeleton: usize) -> Result<()> {
        let morphed = self.plan.skeletons[skeleton].morphed.iter();
        let tracks: Vec<&Track> =
            morphed.filter_map(|&node| clip.tracks.get(&(node, Property::Weights)).copied()).collect();
        let moments = self.moments(clip, tracks.iter().copied(), false, 1)?;
        self.budget.spend(moments.len(), size_of_val(&self.weights(skeleton, &Pose::default())[..]))?;
        let sample = |moment: &KeyMoment| {
            let weights = tracks.iter().map(|track| (track.node, track.weights_at(moment.seconds))).collect();
            (clip.code(moment), self.weights(skeleton, &Pose { locals: Vec::new(), weights }).into())
        };
        let samples = Value::TimeSamples(moments.iter().map(sample).collect());
        let path = self.document.over(clip.base, &self.skeletons[skeleton].animation[TOP.len()..]);
        let attribute = self.document.declare(&path, "float[]", "blendShapeWeights");
        self.document.metadata(&attribute, "timeSamples", samples);
        Ok(())
    }

    /// The moments for some tracks, at each of which `samples` values will be stored.
    fn moments<'t>(
        &self,
        clip: &ClipOpinions,
        tracks: impl IntoIterator<Item = &'t Track>,
        curves: bool,
        samples: usize,
    ) -> Result<Vec<KeyMoment>> {
        let moments = moments(tracks, curves, clip.rate, self.budget.limits)?;
        self.budget.spend(moments.len(), samples * SAMPLE_SIZE)?;
        Ok(moments)
    }

    fn write_operation(
        &mut self,
        clip: &ClipOpinions,
        prim: &str,
        part: Property,
        moments: &[KeyMoment],
        transforms: impl Iterator<Item = Transform>,
    ) {
        let (kind, name, _) = operation(part, &Transform::IDENTITY);
        let path = self.document.over(clip.base, &prim[TOP.len()..]);
        let samples = moments
            .iter()
            .zip(transforms)
            .map(|(moment, transform)| (clip.code(moment), operation(part, &transform).2));
        let attribute = self.document.declare(&path, kind, name);
        self.document.metadata(&attribute, "timeSamples", Value::TimeSamples(samples.collect()));
    }

    /// A row for each moment or, if they are all the same, one default.
    fn write_rows(
        &mut self,
        clip: &ClipOpinions,
        prim: &str,
        kind: &str,
        name: &str,
        moments: &[KeyMoment],
        mut rows: Vec<Value>,
    ) {
        let attribute = self.document.declare(prim, kind, name);
        if rows.iter().all(|row| *row == rows[0]) {
            return self.document.metadata(&attribute, "default", rows.swap_remove(0));
        }
        let samples = moments.iter().map(|moment| clip.code(moment)).zip(rows).collect();
        self.document.metadata(&attribute, "timeSamples", Value::TimeSamples(samples));
    }
}

/// A transform with the part that a track sets as it is at some time.
fn sample(track: &Track, transform: Transform, seconds: f64) -> Transform {
    match track.property {
        Property::Translation => Transform { translation: track.vector_at(seconds), ..transform },
        Property::Rotation => Transform { rotation: track.rotation_at(seconds), ..transform },
        Property::Scale => Transform { scale: track.vector_at(seconds), ..transform },
        Property::Weights => transform,
    }
}

fn fits_halves(scale: [f32; 3]) -> bool {
    scale.iter().all(|&it| (f16::from_f32(it).to_f32() - it).abs() <= HALF_ERROR * it.abs())
}
