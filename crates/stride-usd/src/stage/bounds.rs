//! How large composition can grow, reckoned before it starts.
//!
//! A few lines in which each prim refers twice to the next compose to billions, and `openusd` has no limit of its own.
//! The reckoning follows every arc, selected or not, so it errs on the high side.

use std::collections::HashMap;

use openusd::sdf;
use stride_host::{Limit, Limits, Result};

use super::Library;
use super::library::{CLASS_FIELDS, arcs};
use crate::budget::UsdBudget;
use crate::layer::{UsdValue, child_path};
use crate::{DEEPEST, fault};

/// The most specs that one prim may draw on, through sublayers and arcs.
pub(super) const MOST_SITES: usize = 4096;
/// What following one arc is charged, in bytes.
const ARC_SIZE: usize = 100;

/// The arcs of a library.
pub(super) struct ArcBounds {
    /// For each layer, itself and all its sublayers.
    stacks: Vec<Vec<usize>>,
    /// For each layer, the arcs of each prim and its variants.
    arcs: Vec<HashMap<String, Vec<ArcTarget>>>,
    /// Whether any are inherits or specializes.
    pub(super) has_classes: bool,
}

/// A prim in another layer's stack, or in the same.
type ArcTarget = (Option<usize>, String);

impl ArcBounds {
    /// None if there is nothing to compose. Refuses a stage of more prims than the limit on nodes.
    pub(super) fn of(library: &Library, limits: &Limits) -> Result<Option<Self>> {
        let mut specs = library.layers().flat_map(|layer| layer.specs.values());
        let has_classes = specs.any(|spec| CLASS_FIELDS.iter().any(|field| spec.fields.get(field).is_some()));
        let mut bounds = Self { stacks: Vec::new(), arcs: Vec::new(), has_classes };
        let mut composes = library.layers().len() > 1;
        for (index, layer) in library.layers().enumerate() {
            let mut stack = Vec::new();
            add_sublayers(library, &mut vec![index], &mut stack)?;
            bounds.stacks.push(stack);
            let mut by_prim: HashMap<String, Vec<ArcTarget>> = HashMap::new();
            for path in layer.specs.keys() {
                let targets = targets(library, index, path);
                composes |= !targets.is_empty() || path.ends_with('}');
                if !targets.is_empty() {
                    by_prim.entry(without_variants(path)).or_default().extend(targets);
                }
            }
            // Hash order must not choose the error.
            by_prim.values_mut().for_each(|targets| targets.sort());
            bounds.arcs.push(by_prim);
        }
        if composes {
            let mut census = Census { library, stacks: &bounds.stacks, known: HashMap::new() };
            limits.check(Limit::Nodes, census.prim(0, "/", 0)?)?;
        }
        Ok(composes.then_some(bounds))
    }

    /// The root layer and its sublayers.
    pub(super) fn root_stack(&self) -> &[usize] {
        &self.stacks[0]
    }

    /// Refuses a prim that draws on too much.
    pub(super) fn check(&self, path: &str, budget: &UsdBudget) -> Result<()> {
        let mut sites = 0;
        self.follow(&mut vec![(0, path.into())], &mut sites, budget.limits)?;
        if sites > MOST_SITES {
            return Err(fault(format!("{path} draws on more than 4,096 layers and arcs")));
        }
        budget.spend(sites, ARC_SIZE)
    }

    /// Counts the sites that the last of a chain leads to, by its own arcs and those of the prims above it.
    fn follow(&self, chain: &mut Vec<(usize, String)>, sites: &mut usize, limits: &Limits) -> Result<()> {
        limits.check(Limit::Nesting, chain.len() as u64 - 1)?;
        let Some((root, path)) = chain.last().cloned() else { return Ok(()) };
        *sites += self.stacks[root].len();
        for arcs in self.stacks[root].iter().map(|&layer| &self.arcs[layer]).filter(|arcs| !arcs.is_empty()) {
            for end in path.match_indices('/').map(|(at, _)| at).skip(1).chain([path.len()]) {
                for (layer, target) in arcs.get(&path[..end]).into_iter().flatten() {
                    let site = (layer.unwrap_or(root), [target, &path[end..]].concat());
                    let nests =
                        |a: &str, b: &str| a.strip_prefix(b).is_some_and(|it| it.is_empty() || it.starts_with('/'));
                    // Composition stops at a cycle, and reports it.
                    let cycles =
                        chain.iter().any(|it| it.0 == site.0 && (nests(&it.1, &site.1) || nests(&site.1, &it.1)));
                    *sites += usize::from(cycles);
                    if *sites > MOST_SITES {
                        return Ok(());
                    }
                    if !cycles {
                        chain.push(site);
                        self.follow(chain, sites, limits)?;
                        chain.pop();
                    }
                }
            }
        }
        Ok(())
    }
}

/// Adds the last layer of a chain to a stack, and then its sublayers.
fn add_sublayers(library: &Library, chain: &mut Vec<usize>, stack: &mut Vec<usize>) -> Result<()> {
    let Some((&layer, above)) = chain.split_last() else { return Ok(()) };
    if above.contains(&layer) {
        return Err(fault(format!("'{}' ends up as a sublayer of itself", library.label(layer))));
    }
    if stack.len() == MOST_SITES {
        return Err(fault("a layer has more than 4,096 sublayers"));
    }
    stack.push(layer);
    for asset in library.layer(layer).metadata("subLayers").map_or(&[][..], UsdValue::texts) {
        if let Some(sublayer) = library.linked(layer, asset) {
            chain.push(sublayer);
            add_sublayers(library, chain, stack)?;
            chain.pop();
        }
    }
    Ok(())
}

fn targets(library: &Library, layer: usize, path: &str) -> Vec<ArcTarget> {
    let target = |(asset, prim): (&str, &sdf::Path)| {
        let other = if asset.is_empty() { None } else { Some(library.linked(layer, asset)?) };
        if !prim.is_empty() {
            return Some((other, absolute(path, prim).as_str().into()));
        }
        let default = library.layer(other.unwrap_or(layer)).metadata("defaultPrim")?.text()?;
        Some((other, child_path("/", default.trim_start_matches('/'))))
    };
    library
        .layer(layer)
        .specs
        .get(path)
        .map_or_else(Vec::new, |spec| arcs(spec).into_iter().filter_map(target).collect())
}

/// An arc's target, which may be given from the spec that holds it.
pub(super) fn absolute(spec: &str, target: &sdf::Path) -> sdf::Path {
    if target.is_abs() { target.clone() } else { sdf::Path::from(without_variants(spec)).make_absolute(target) }
}

fn without_variants(path: &str) -> String {
    sdf::Path::from(path).strip_all_variant_selections().as_str().into()
}

/// Counts the specs of a whole stage, with the largest variant of each set.
struct Census<'a> {
    library: &'a Library<'a>,
    stacks: &'a [Vec<usize>],
    /// By the stack's root, the layer and the path. A spec counts as none while it is being counted.
    known: HashMap<(usize, usize, String), u64>,
}

impl Census<'_> {
    fn prim(&mut self, root: usize, path: &str, depth: usize) -> Result<u64> {
        let stack = &self.stacks[root];
        stack.iter().try_fold(0, |sum: u64, &layer| Ok(sum.saturating_add(self.spec(root, layer, path, depth)?)))
    }

    fn spec(&mut self, root: usize, layer: usize, path: &str, depth: usize) -> Result<u64> {
        let specs = &self.library.layer(layer).specs;
        let (key, Some(spec)) = ((root, layer, path.to_owned()), specs.get(path)) else { return Ok(0) };
        if let Some(&count) = self.known.get(&key) {
            return Ok(count);
        }
        if depth > 2 * DEEPEST {
            return Err(fault("prims are nested more than 1,000 deep"));
        }
        self.known.insert(key.clone(), 0);
        let mut count: u64 = 1;
        for child in spec.fields.names("primChildren") {
            count = count.saturating_add(self.spec(root, layer, &child_path(path, child), depth + 1)?);
        }
        for set in spec.fields.names("variantSetChildren") {
            let mut largest = 0;
            for variant in
                specs.get(&format!("{path}{{{set}=}}")).iter().flat_map(|it| it.fields.names("variantChildren"))
            {
                largest = largest.max(self.spec(root, layer, &format!("{path}{{{set}={variant}}}"), depth + 1)?);
            }
            count = count.saturating_add(largest);
        }
        for (other, target) in targets(self.library, layer, path) {
            count = count.saturating_add(self.prim(other.unwrap_or(root), &target, depth + 1)?);
        }
        self.known.insert(key, count);
        Ok(count)
    }
}
