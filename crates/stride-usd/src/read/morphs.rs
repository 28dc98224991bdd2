//! Blend shapes with their in-betweens, and points that are sampled in time, as morph targets.

use std::collections::HashMap;
use std::rc::Rc;

use stride_host::Result;
use stride_scene::{MorphTarget, NodeId, Property};

use super::clips::moments;
use super::timeline::ClipKeys;
use super::{UsdReader, malformed};
use crate::stage::Prim;

/// The most samples of points that become morph targets. Their weights grow with the square of it.
const MOST_POINT_SAMPLES: usize = 1000;

/// A node whose mesh has blend shapes.
pub(super) struct Morphed {
    pub(super) node: NodeId,
    /// The animation's name for each shape.
    pub(super) channels: Vec<String>,
    pub(super) shapes: Rc<[Inbetweens]>,
}

/// The weight at which each of a blend shape's targets is whole: 1 for its own, and then those of its in-betweens.
pub(super) struct Inbetweens(Vec<f64>);

impl Inbetweens {
    /// The weights of its targets, which are mixed by pairs in the order of their own.
    fn spread(&self, weight: f64) -> Vec<f32> {
        if self.0.len() < 2 {
            return vec![weight as f32; self.0.len()];
        }
        let mut knots: Vec<(f64, Option<usize>)> = self.0.iter().copied().zip((0..).map(Some)).collect();
        knots.push((0.0, None));
        knots.sort_by(|a, b| a.0.total_cmp(&b.0));
        let upper = knots.partition_point(|knot| knot.0 <= weight).clamp(1, knots.len() - 1);
        let (low, high) = (knots[upper - 1], knots[upper]);
        let (share, mut weights) = ((weight - low.0) / (high.0 - low.0), vec![0.0; self.0.len()]);
        for (target, weight) in [(low.1, 1.0 - share), (high.1, share)] {
            target.into_iter().for_each(|target| weights[target] = weight as f32);
        }
        weights
    }
}

/// A mesh's morph targets, with offsets for each of its points.
#[derive(Default)]
pub(super) struct Morphs {
    pub(super) names: Vec<String>,
    pub(super) targets: Vec<MorphTarget>,
    pub(super) shapes: Vec<Inbetweens>,
    /// If the targets are samples of its points: the time code of its rest, and then of each target.
    pub(super) codes: Vec<f64>,
}

impl UsdReader<'_> {
    /// The prim of each of a mesh's blend shapes.
    pub(super) fn shape_prims(&self, prim: &Prim) -> Result<Vec<Option<Rc<Prim>>>> {
        let paths = prim.targets("skel:blendShapeTargets").unwrap_or_default();
        paths.iter().take(prim.texts("skel:blendShapes").len()).map(|path| self.stage.prim(path)).collect()
    }

    pub(super) fn morphs(&self, prim: &Prim, points: &[[f32; 3]]) -> Result<Morphs> {
        let mut morphs = Morphs::default();
        for shape in self.shape_prims(prim)? {
            let Some(shape) = shape else {
                self.losses.add("dropped-attribute", "blend shapes that are missing were dropped", &prim.path);
                morphs.shapes.push(Inbetweens(Vec::new()));
                continue;
            };
            let (name, mut knots) = (shape.real_name(), vec![1.0]);
            morphs.targets.push(self.target(&shape, "offsets", "normalOffsets", points.len())?);
            morphs.names.push(name.clone());
            for between in shape.names_in("inbetweens:").into_iter().filter(|name| !name.contains(':')) {
                let offsets = format!("inbetweens:{between}");
                let weight = shape.field(&offsets, "weight").and_then(|weight| weight.number());
                if let Some(weight) = weight.filter(|it| it.is_normal() && !knots.contains(it)) {
                    morphs.targets.push(self.target(
                        &shape,
                        &offsets,
                        &format!("{offsets}:normalOffsets"),
                        points.len(),
                    )?);
                    morphs.names.push(format!("{name}.{between}"));
                    knots.push(weight);
                }
            }
            morphs.shapes.push(Inbetweens(knots));
        }
        if prim.varying().any(|name| name == "points") && !self.add_point_samples(prim, points, &mut morphs)? {
            self.losses.add("dropped-channel", "animated values keep their first", format!("{}.points", prim.path));
        }
        Ok(morphs)
    }

    fn target(&self, shape: &Prim, positions: &str, normals: &str, points: usize) -> Result<MorphTarget> {
        let indices = shape.ints("pointIndices");
        let spread = |name: &str| {
            let numbers = shape.floats(name);
            let offsets = numbers.as_chunks::<3>().0;
            if offsets.is_empty() && name == normals {
                return Ok(Vec::new());
            }
            self.budget.spend(points.max(offsets.len()), size_of::<[f32; 3]>())?;
            let mut spread = vec![[0.0; 3]; points];
            for (index, &offset) in offsets.iter().enumerate() {
                let point = if indices.is_empty() { Some(index) } else { indices.get(index).map(|&it| it as usize) };
                let place = point.and_then(|point| spread.get_mut(point));
                *place.ok_or_else(|| malformed(shape, "has offsets for points that its mesh lacks"))? = offset;
            }
            Ok::<_, stride_host::Error>(spread)
        };
        Ok(MorphTarget { positions: spread(positions)?, normals: spread(normals)?, tangents: Vec::new() })
    }

    /// Returns whether the samples can be targets: they are few enough, and all of the same points.
    fn add_point_samples(&self, prim: &Prim, rest: &[[f32; 3]], morphs: &mut Morphs) -> Result<bool> {
        let Some(points) = prim.attribute("points") else { return Ok(false) };
        let codes: Vec<f64> = points.codes().collect();
        let remeshes = prim.varying().any(|name| name.starts_with("faceVertex"));
        if remeshes || !(2..=MOST_POINT_SAMPLES).contains(&codes.len()) || !morphs.shapes.is_empty() {
            return Ok(false);
        }
        self.budget.spend(codes.len(), size_of_val(rest))?;
        let target = |&code: &f64| {
            let numbers = points.around(Some(code)).0.floats();
            let offsets = numbers.as_chunks::<3>().0.iter().zip(rest);
            let positions = offsets.map(|(point, rest)| std::array::from_fn(|axis| point[axis] - rest[axis])).collect();
            (numbers.len() == 3 * rest.len()).then_some(MorphTarget { positions, ..MorphTarget::default() })
        };
        let Some(targets) = codes[1..].iter().map(target).collect() else { return Ok(false) };
        morphs.names = codes[1..].iter().map(|code| format!("frame {code}")).collect();
        (morphs.targets, morphs.codes) = (targets, codes);
        Ok(true)
    }

    pub(super) fn key_morphs(&self, animation: &Prim, morphed: &[Morphed], timeline: &mut ClipKeys) -> Result<()> {
        let Some(attribute) = animation.attribute("blendShapeWeights").filter(|_| !morphed.is_empty()) else {
            return Ok(());
        };
        let shapes = || morphed.iter().flat_map(|morphed| &*morphed.shapes);
        let (bends, width) = (shapes().any(|shape| shape.0.len() > 1), shapes().map(|shape| shape.0.len()).sum());
        let codes = timeline.codes([attribute], bends, width, &animation.path)?;
        let slots = channel_slots(animation);
        let mut keys: Vec<_> = morphed.iter().map(|morphed| (morphed.node, Property::Weights, Vec::new())).collect();
        for row in moments(&codes).map(|code| attribute.numbers_at(code)) {
            keys.iter_mut().zip(morphed).for_each(|(keys, morphed)| keys.2.extend(morphed.weights(&slots, &row)));
        }
        timeline.add(&self.scene, codes, keys);
        Ok(())
    }

    /// `sampled` are the time codes of the mesh's rest and targets.
    pub(super) fn key_points(&self, prim: &Prim, node: NodeId, sampled: &[f64], timeline: &mut ClipKeys) -> Result<()> {
        let codes = timeline.codes(prim.attribute("points"), false, sampled.len(), &prim.path)?;
        let weights = |&code: &f64| {
            let after = sampled.partition_point(|own| *own <= code).clamp(1, sampled.len() - 1);
            let share = ((code - sampled[after - 1]) / (sampled[after] - sampled[after - 1])).clamp(0.0, 1.0) as f32;
            (1..sampled.len()).map(move |it| {
                if it == after {
                    share
                } else if it + 1 == after {
                    1.0 - share
                } else {
                    0.0
                }
            })
        };
        let values = codes.iter().flat_map(weights).collect();
        timeline.add(&self.scene, codes, vec![(node, Property::Weights, values)]);
        Ok(())
    }
}

impl Morphed {
    /// Its targets' weights when no clip plays; empty if they are all zero.
    pub(super) fn rest_weights(&self, animation: &Prim) -> Vec<f32> {
        let default = animation.attribute("blendShapeWeights").and_then(|weights| weights.default);
        let weights = default.map(|row| self.weights(&channel_slots(animation), &row.doubles()).collect::<Vec<_>>());
        weights.filter(|weights| weights.iter().any(|&weight| weight != 0.0)).unwrap_or_default()
    }

    fn weights(&self, slots: &HashMap<&str, usize>, row: &[f64]) -> impl Iterator<Item = f32> {
        let weight = |index: usize| row.get(*slots.get(self.channels.get(index)?.as_str())?).copied();
        self.shapes.iter().enumerate().flat_map(move |(index, shape)| shape.spread(weight(index).unwrap_or(0.0)))
    }
}

/// Each channel's place in an animation's weights.
fn channel_slots(animation: &Prim) -> HashMap<&str, usize> {
    animation.texts("blendShapes").iter().map(String::as_str).zip(0..).collect()
}
