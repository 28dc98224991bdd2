//! A check on inherits and specializes.
//!
//! Before `openusd` composes a prim, it recurses through the classes of that prim and of its parent, and never notices
//! a loop. So the same walk is made here first.

use std::collections::BTreeSet;

use openusd::{sdf, usd};
use stride_host::{Limit, Result};

use super::bounds::{ArcBounds, MOST_SITES, absolute};
use super::library::CLASS_FIELDS;
use super::{ComposedStage, outline, uncomposed};
use crate::layer::child_path;
use crate::{DEEPEST, fault};

impl ComposedStage<'_> {
    /// Refuses a prim whose classes lead back to it, or are too many. Returns how many steps the walk takes.
    /// `depth` counts the classes that lead to it.
    pub(super) fn check_classes(&self, path: &str, depth: u64) -> Result<usize> {
        let Some((stage, bounds)) = self.composer.as_ref().filter(|(_, bounds)| bounds.has_classes) else {
            return Ok(1);
        };
        if let Some(steps) = self.class_steps.borrow().get(path) {
            return steps.ok_or_else(|| fault(format!("{path} ends up referring to itself")));
        }
        self.budget.limits.check(Limit::Nesting, depth)?;
        self.budget.spend(path.len(), 1)?;
        if path.matches('/').count() > DEEPEST {
            return Err(fault("prims are nested more than 1,000 deep"));
        }
        let (parent, name) = path.rsplit_once('/').unwrap_or_default();
        if !parent.is_empty() {
            self.check_classes(parent, depth)?;
        }
        bounds.check(path, self.budget)?;
        self.class_steps.borrow_mut().insert(path.into(), None);
        let mut steps = 1;
        for class in self.classes(stage, bounds, parent, name)? {
            steps += self.check_classes(&class, depth + 1)?;
        }
        if steps > MOST_SITES {
            return Err(fault(format!("{path} draws on more than 4,096 layers and arcs")));
        }
        self.class_steps.borrow_mut().insert(path.into(), Some(steps));
        Ok(steps)
    }

    /// The classes that a parent and its child name, both as they are written and as arcs bring them to the stage.
    fn classes(&self, stage: &usd::Stage, bounds: &ArcBounds, parent: &str, name: &str) -> Result<BTreeSet<String>> {
        let (mut sites, mut maps) = (Vec::<(usize, String)>::new(), Vec::new());
        if parent.is_empty() {
            sites.extend(bounds.root_stack().iter().map(|&layer| (layer, "/".into())));
        } else {
            for node in stage.prim_index(parent).graph().map_err(uncomposed)?.all_nodes() {
                let layers = stage.node_layer_stack(node).into_iter();
                let layers = layers.filter_map(|(layer, _)| outline::layer_of(&stage.layer_identifier(layer)?));
                sites.extend(layers.map(|layer| (layer, node.path().as_str().into())));
                maps.push(node.map_to_root().clone());
            }
        }
        let mut classes = BTreeSet::new();
        for (layer, path) in
            sites.iter().flat_map(|(layer, path)| [(*layer, path.clone()), (*layer, child_path(path, name))])
        {
            let Some(spec) = self.library.layer(layer).specs.get(&path) else { continue };
            for list in CLASS_FIELDS.iter().filter_map(|field| spec.fields.get(field)?.structure()) {
                let sdf::Value::PathListOp(list) = list else { continue };
                for written in list.iter().map(|class| absolute(&path, class)).filter(outline::is_prim_path) {
                    let mapped = maps.iter().filter_map(|map| map.map_source_to_target(&written));
                    classes.extend(mapped.filter(outline::is_prim_path).map(|class| class.to_string()));
                    classes.insert(written.to_string());
                }
            }
        }
        Ok(classes)
    }
}
