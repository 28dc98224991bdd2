//! Layers composed into prims.
//!
//! `openusd` works out which specs make up each prim, from an outline of each layer that has no properties. Values
//! are then taken from the layers themselves, which copies nothing and shows which prims share their geometry.

mod attribute;
mod bounds;
mod classes;
mod library;
mod outline;
mod package;
mod prim;
mod value_clips;
mod variants;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use openusd::{pcp, sdf, usd};
use stride_host::{Error, Limit, ReadContext, Result};

pub(crate) use self::attribute::UsdAttribute;
use self::bounds::ArcBounds;
pub(crate) use self::library::Library;
pub(crate) use self::prim::Prim;
use self::prim::Site;
use self::value_clips::{Anchored, Sequence};
pub(crate) use self::variants::{Variant, VariantSet};
use crate::budget::UsdBudget;
use crate::layer::{UsdValue, child_path};
use crate::losses::UsdLosses;
use crate::{DEEPEST, fault};

/// The memory of one site of a prim, here and in `openusd`, besides its path, in bytes.
const SITE_SIZE: usize = 1000;

/// A file with all that it includes.
pub(crate) struct ComposedStage<'a> {
    pub(crate) library: Library<'a>,
    budget: &'a UsdBudget<'a>,
    /// None if the file has no arcs and no variants, and so is its own composition.
    composer: Option<(usd::Stage, ArcBounds)>,
    prims: RefCell<HashMap<String, Rc<Prim>>>,
    /// The result of each check of classes; none while it is being made.
    class_steps: RefCell<HashMap<String, Option<usize>>>,
}

impl<'a> ComposedStage<'a> {
    pub(crate) fn open(
        bytes: &[u8],
        context: &'a ReadContext<'a>,
        budget: &'a UsdBudget<'a>,
        losses: &UsdLosses,
    ) -> Result<Self> {
        let library = Library::load(bytes, context, budget, losses)?;
        let wanted = variants::wanted(context.option("variants"), &library)?;
        let bounds = ArcBounds::of(&library, budget.limits)?;
        let composer =
            bounds.map(|bounds| Ok::<_, Error>((outline::compose(&library, &wanted)?, bounds))).transpose()?;
        Ok(Self { library, budget, composer, prims: RefCell::default(), class_steps: RefCell::default() })
    }

    /// The root layer's own metadata.
    pub(crate) fn metadata(&self, name: &str) -> Option<&UsdValue> {
        self.library.layer(0).metadata(name)
    }

    /// The prim at a path, if it is defined and active, and so are those above it.
    pub(crate) fn prim(&self, path: &str) -> Result<Option<Rc<Prim>>> {
        if let Some(prim) = self.prims.borrow().get(path) {
            return Ok(Some(Rc::clone(prim)));
        }
        let mut names = path.strip_prefix('/').unwrap_or_default().split('/');
        let top = self.child(None, names.next().unwrap_or_default())?;
        names.try_fold(top, |parent, name| parent.map_or(Ok(None), |parent| self.child(Some(&parent), name)))
    }

    /// The prims below one, or at the top.
    pub(crate) fn children(&self, parent: Option<&Rc<Prim>>) -> Result<Vec<Rc<Prim>>> {
        let path = parent.map_or("/", |parent| &parent.path);
        let mut names: Vec<String> = match &self.composer {
            Some(_) if parent.is_some_and(|parent| parent.metadata("primChildren").is_none()) => Vec::new(),
            Some((stage, _)) if parent.is_none() => owned(stage.root_prims().map_err(uncomposed)?),
            Some((stage, _)) => owned(stage.prim(path).child_names().map_err(uncomposed)?),
            None => self.library.layer(0).specs.get(path).map_or(&[][..], |it| it.fields.names("primChildren")).into(),
        };
        // Only a damaged file repeats a child, and would double the work at each level.
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        // `openusd` would take the square of their number to reorder them.
        let order = parent.map_or_else(|| self.metadata("primOrder"), |parent| parent.metadata("primOrder"));
        let ranks: HashMap<&String, usize> = order.map_or(&[][..], UsdValue::texts).iter().zip(0..).collect();
        names.sort_by_cached_key(|name| ranks.get(name).copied().unwrap_or(usize::MAX));
        names.iter().filter_map(|name| self.child(parent, name).transpose()).collect()
    }

    fn child(&self, parent: Option<&Rc<Prim>>, name: &str) -> Result<Option<Rc<Prim>>> {
        let path = child_path(parent.map_or("/", |parent| &parent.path), name);
        if let Some(prim) = self.prims.borrow().get(&path) {
            return Ok(Some(Rc::clone(prim)));
        }
        if !outline::is_name(name) {
            return Ok(None);
        }
        if path.matches('/').count() > DEEPEST {
            return Err(fault("prims are nested more than 1,000 deep"));
        }
        let sites = self.sites(&path)?;
        self.budget.spend(sites.len(), SITE_SIZE + path.len())?;
        let mut prim = Prim { path: path.clone(), parent: parent.cloned(), sites, sequences: Vec::new() };
        if !prim.is_present() {
            return Ok(None);
        }
        self.add_value_clips(&mut prim)?;
        let prim = Rc::new(prim);
        let mut prims = self.prims.borrow_mut();
        prims.insert(path, Rc::clone(&prim));
        self.budget.limits.check(Limit::Nodes, prims.len() as u64)?;
        Ok(Some(prim))
    }

    /// The specs that make up a prim, strongest first.
    fn sites(&self, path: &str) -> Result<Vec<Site>> {
        let site = |layer: usize, path: &str, offset, to_stage| {
            let spec = Rc::clone(self.library.layer(layer).specs.get(path)?);
            Some(Site { layer, path: path.into(), spec, offset, to_stage })
        };
        let Some((stage, bounds)) = &self.composer else {
            return Ok(site(0, path, sdf::LayerOffset::IDENTITY, None).into_iter().collect());
        };
        bounds.check(path, self.budget)?;
        self.check_classes(path, 0)?;
        let mut sites = Vec::new();
        for node in stage.prim_index(path).graph().map_err(uncomposed)?.nodes().filter(|node| node.has_specs()) {
            let map = node.map_to_root();
            for (layer, offset) in stage.node_layer_stack(node) {
                let Some(layer) = stage.layer_identifier(layer).and_then(|it| outline::layer_of(&it)) else { continue };
                let offset = map.time_offset().concatenate(&offset).sanitized();
                sites.extend(site(layer, node.path().as_str(), offset, (!map.is_identity()).then(|| map.clone())));
            }
        }
        Ok(sites)
    }

    /// Their samples are weaker than the layer that names them, and stronger than those that it includes.
    fn add_value_clips(&self, prim: &mut Prim) -> Result<()> {
        if let Some(site) = prim.sites.iter().find(|site| site.spec.fields.get("clips").is_some()) {
            let anchored = |sequence| Anchored { sequence, site: site.clone(), path_length: prim.path.len() };
            prim.sequences = Sequence::all_of(&site.spec).into_iter().map(anchored).collect();
        }
        let sequences = prim.lineage().flat_map(|prim| &prim.sequences);
        let sites = sequences.map(|it| it.site(&prim.path, &self.library, self.budget)).collect::<Result<Vec<_>>>()?;
        for site in sites.into_iter().flatten() {
            let weaker = prim.sites.iter().position(|other| other.layer > site.layer);
            prim.sites.insert(weaker.unwrap_or(prim.sites.len()), site);
        }
        Ok(())
    }

    /// Changes a selection. Prims that were taken before it stay as they were.
    pub(crate) fn select(&self, path: &str, set: &str, variant: &str) -> Result<()> {
        let Some((stage, _)) = &self.composer else { return Ok(()) };
        let selected = |selections: Option<sdf::Value>| {
            let mut selections = selections.and_then(sdf::Value::try_as_variant_selection_map).unwrap_or_default();
            selections.insert(set.into(), variant.into());
            sdf::Value::VariantSelectionMap(selections)
        };
        stage.prim(path).update_metadata("variantSelection", selected).map_err(uncomposed)?;
        self.prims.take();
        self.class_steps.take();
        Ok(())
    }

    /// Reports the arcs that could not be followed so far.
    pub(crate) fn report(&self, losses: &UsdLosses) -> Result<()> {
        for error in self.composer.iter().flat_map(|(stage, _)| stage.composition_errors()) {
            match error {
                pcp::Error::ArcCycle(cycle) => {
                    return Err(fault(format!("{} ends up referring to itself", cycle.composing)));
                }
                pcp::Error::UnresolvedPrimPath { site_path, .. } if site_path.as_str() == outline::LOADER => {}
                pcp::Error::UnresolvedPrimPath { site_path, .. }
                | pcp::Error::InvalidPrimPath { site_path, .. }
                | pcp::Error::MissingDefaultPrim { site_path, .. }
                | pcp::Error::InvalidDefaultPrim { site_path, .. } => {
                    losses.add("broken-reference", "a reference leads to no prim", site_path);
                }
                other => losses.add("broken-reference", "layers could not be composed", other),
            }
        }
        Ok(())
    }
}

fn owned(names: Vec<openusd::tf::Token>) -> Vec<String> {
    names.into_iter().map(String::from).collect()
}

fn uncomposed(error: impl std::fmt::Display) -> Error {
    fault(format!("the layers cannot be composed: {error:#}"))
}
