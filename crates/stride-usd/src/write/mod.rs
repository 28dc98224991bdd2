//! From a scene to one layer, and its textures.

mod clips;
mod devices;
mod document;
mod encode;
mod keys;
mod losses;
mod materials;
mod mend;
mod meshes;
mod nodes;
mod plan;
mod skeletons;
mod textures;
mod values;

use std::collections::HashMap;

use openusd::sdf::Value;
use stride_host::{Result, WriteContext};
use stride_scene::{NodeId, Scene};

use self::document::UsdDocument;
pub(crate) use self::materials::EXTENSION_INPUTS;
use self::plan::PrimPlan;
use crate::budget::UsdBudget;
use crate::fault;
use crate::losses::UsdLosses;
use crate::note::{Note, TOP};

pub(crate) fn file(scene: &Scene, context: &WriteContext) -> Result<Vec<u8>> {
    let (budget, losses, ending) = (UsdBudget::new(context.limits()), UsdLosses::default(), context.ending());
    let plan = PrimPlan::of(scene, &losses);
    let mut writer = UsdWriter {
        scene,
        plan: &plan,
        budget: &budget,
        losses: &losses,
        document: UsdDocument::default(),
        paths: vec![String::new(); scene.nodes.len()],
        skeletons: Vec::new(),
        materials: Vec::new(),
        originals: HashMap::new(),
        followers: Vec::new(),
    };
    writer.document.define("/", &TOP[1..], if plan.skel_roots.contains(&None) { "SkelRoot" } else { "Xform" });
    writer.write_nodes()?;
    let images = textures::TextureFiles::of(scene, context, ending == "usdz", &losses);
    writer.write_materials(&images);
    writer.write_contents()?;
    let clips = writer.write_clips(context.option("timecodes").map(codes_per_second).transpose()?)?;

    let mut document = writer.document;
    if scene.clips.len() > 1 {
        document.keep_order(TOP);
    }
    document.metadata(TOP, "kind", Value::token("component"));
    document.describe(TOP, None, &scene.properties, Note { helper: true, clips, ..Note::default() });
    document.metadata("/", "defaultPrim", Value::token(&TOP[1..]));
    document.metadata("/", "metersPerUnit", 1.0);
    document.metadata("/", "upAxis", Value::token("Y"));
    if let Some(copyright) = &scene.copyright {
        let data = HashMap::from([("copyright".to_owned(), Value::String(copyright.clone()))]);
        document.metadata("/", "customLayerData", Value::Dictionary(data));
    }
    losses::add(scene, &plan, &losses);
    losses.report(context);
    match ending.as_str() {
        "usdz" => encode::package(&encode::binary(document)?, &images),
        _ => {
            images.iter().try_for_each(|(name, bytes)| context.side_file(name, bytes.to_vec()))?;
            if ending == "usda" { encode::text(document) } else { encode::binary(document) }
        }
    }
}

fn codes_per_second(option: &str) -> Result<f64> {
    let number = option.parse().ok().filter(|number: &f64| number.is_normal() && *number > 0.0);
    number.ok_or_else(|| fault(format!("usd.timecodes must be a positive number, not '{option}'")))
}

/// A layer in the making.
struct UsdWriter<'a> {
    scene: &'a Scene,
    plan: &'a PrimPlan,
    budget: &'a UsdBudget<'a>,
    losses: &'a UsdLosses,
    document: UsdDocument,
    /// The prim of each node that is not a joint.
    paths: Vec<String>,
    /// By the plan's indices.
    skeletons: Vec<skeletons::WrittenSkeleton>,
    /// The prim of each material.
    materials: Vec<String>,
    /// The prims that the users of a shared mesh refer to.
    originals: HashMap<meshes::Use, Vec<String>>,
    /// The prims of cameras and lights, with the joints that they must follow.
    followers: Vec<(String, NodeId)>,
}

impl UsdWriter<'_> {
    /// The prim of a node that is not a joint, or the top.
    fn path(&self, node: Option<NodeId>) -> String {
        node.map_or(TOP, |node| &self.paths[node.index()]).into()
    }
}
