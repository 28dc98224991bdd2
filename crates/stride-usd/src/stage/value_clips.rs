//! Value clips, by which the time samples of a prim and those below it come from a sequence of other files.

use std::collections::BTreeMap;
use std::rc::Rc;

use stride_host::Result;

use super::Library;
use super::library::MOST_LAYERS;
use super::prim::Site;
use crate::budget::UsdBudget;
use crate::layer::{Fields, PrimSpec, UsdValue};

/// The memory of one sample, in bytes.
const SAMPLE_SIZE: usize = 16;

/// One set of a spec's `clips`.
pub(super) struct Sequence {
    pub(super) assets: Vec<String>,
    /// The prim in those files that stands for the spec's.
    prim: String,
    /// The time code from which each file is used, rising, and its index.
    active: Vec<[f64; 2]>,
    /// Time codes of the spec's layer, rising, and those of the files that they show. With none, they are the same.
    times: Vec<[f64; 2]>,
}

/// A sequence, and the site that names it.
pub(super) struct Anchored {
    pub(super) sequence: Sequence,
    pub(super) site: Site,
    /// The length of the path of the site's prim.
    pub(super) path_length: usize,
}

impl Sequence {
    pub(super) fn all_of(spec: &PrimSpec) -> Vec<Self> {
        let Some(UsdValue::Dictionary(sets)) = spec.fields.get("clips").map(|sets| &**sets) else { return Vec::new() };
        let sets =
            sets.values().filter_map(|set| if let UsdValue::Dictionary(set) = &**set { Some(set) } else { None });
        sets.filter_map(Self::of).collect()
    }

    fn of(set: &BTreeMap<String, Rc<UsdValue>>) -> Option<Self> {
        let prim = set.get("primPath")?.text()?.to_owned();
        if let Some(assets) = set.get("assetPaths") {
            let pairs = |name: &str| {
                let mut pairs = set.get(name).map_or_else(Vec::new, |it| it.doubles().as_chunks::<2>().0.to_vec());
                pairs.retain(|pair| pair.iter().all(|number| number.is_finite()));
                pairs.sort_by(|a, b| a[0].total_cmp(&b[0]));
                pairs
            };
            return Some(Self { assets: assets.texts().into(), prim, active: pairs("active"), times: pairs("times") });
        }
        // A template such as `cache.####.usd` has a file for each frame.
        let template = set.get("templateAssetPath")?.text()?;
        let (before, rest) = template.split_at(template.find('#')?);
        let after = rest.trim_start_matches('#');
        let number = |name: &str| set.get(name)?.number().filter(|number| number.is_finite());
        let (start, end, stride) =
            (number("templateStartTime")?, number("templateEndTime")?, number("templateStride")?);
        let codes =
            (0..=MOST_LAYERS).map(|index| start + index as f64 * stride.max(1.0)).take_while(|code| *code <= end);
        let digits = (rest.len() - after.len()).min(usize::from(u8::MAX));
        let assets = codes.clone().map(|code| format!("{before}{:0digits$}{after}", code as i64)).collect();
        let active = codes.zip(0..).map(|(code, index)| [code, f64::from(index)]).collect();
        Some(Self { assets, prim, active, times: Vec::new() })
    }

    /// Each stretch of time in which one file plays at one speed: its index, and the stretch's ends as in `times`.
    fn stretches(&self) -> Vec<(usize, [[f64; 2]; 2])> {
        let open_ends = self.times.is_empty().then_some([f64::NEG_INFINITY, f64::INFINITY]).into_iter().flatten();
        let mut cuts: Vec<f64> = self.active.iter().chain(&self.times).map(|pair| pair[0]).chain(open_ends).collect();
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
        cuts.push(cuts[cuts.len() - 1]);
        let last_from = |pairs: &[[f64; 2]], code: f64| pairs.partition_point(|it| it[0] <= code).saturating_sub(1);
        let stretch = |ends: &[f64]| {
            let shown = |code: f64| match self.times[last_from(&self.times, ends[0])..] {
                [] => code,
                [[from, first], [to, last], ..] if code > from && to > from => {
                    first + (last - first) * (code - from) / (to - from)
                }
                [[_, first], ..] => first,
            };
            Some((
                self.active.get(last_from(&self.active, ends[0]))?[1] as usize,
                [ends[0], ends[1]].map(|it| [it, shown(it)]),
            ))
        };
        cuts.windows(2).filter_map(stretch).collect()
    }
}

impl Anchored {
    /// A site that holds the samples which the files have for the prim at `path`, if they have any.
    pub(super) fn site(&self, path: &str, library: &Library, budget: &UsdBudget) -> Result<Option<Site>> {
        let Sequence { assets, prim, active, times } = &self.sequence;
        budget.spend(active.len() + times.len(), SAMPLE_SIZE)?;
        let inner = [prim, &path[self.path_length..]].concat();
        let mut joined: BTreeMap<&String, Vec<(f64, Rc<UsdValue>)>> = BTreeMap::new();
        for (file, [[from, first], [to, last]]) in self.sequence.stretches() {
            let layer = assets.get(file).and_then(|asset| library.linked(self.site.layer, asset));
            for (name, fields) in
                layer.and_then(|it| library.layer(it).specs.get(&inner)).iter().flat_map(|it| &it.properties)
            {
                let Some(UsdValue::Samples(samples)) = fields.get("timeSamples").map(|it| &**it) else { continue };
                let up_to = |code: f64| samples.partition_point(|(own, _)| *own <= code);
                let within = &samples[up_to(first.min(last))..up_to(first.max(last))];
                budget.spend(within.len() + 1, SAMPLE_SIZE)?;
                let placed =
                    |own: f64| if times.is_empty() { own } else { from + (to - from) * (own - first) / (last - first) };
                // A stretch starts with the last sample that is not after its start, and the next has its end.
                let start = samples.get(up_to(first).saturating_sub(1)).map(|(_, value)| (from, value));
                let others = within.iter().map(|(own, value)| (placed(*own), value)).filter(|(code, _)| *code < to);
                joined
                    .entry(name)
                    .or_default()
                    .extend(start.into_iter().chain(others).map(|(code, value)| (code, Rc::clone(value))));
            }
        }
        let property =
            |(name, samples): (&String, _)| (name.clone(), Fields::of("timeSamples", UsdValue::samples(samples)));
        let spec = PrimSpec { properties: joined.into_iter().map(property).collect(), ..PrimSpec::default() };
        Ok((!spec.properties.is_empty()).then(|| Site { spec: Rc::new(spec), ..self.site.clone() }))
    }
}
