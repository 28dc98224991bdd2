//! VRM: a GLB whose extensions make it an avatar (`.vrm`, version 0.x or 1.0) or a clip for any avatar (`.vrma`).
//!
//! Only the humanoid map is understood. The rest is carried in [`Scene::avatar`], with its indices kept true.

mod animation;
mod figure;
pub(crate) mod links;

use serde_json::Value;
use stride_host::{Diagnostic, Format, FormatInfo, Keeps, ReadContext, Result, WriteContext};
use stride_scene::{HumanBone, Properties, Scene};

use crate::{read, write};

/// All of version 0.x is in one extension.
pub(crate) const VERSION_0: &str = "VRM";
const VERSION_1: &str = "VRMC_vrm";
const ANIMATION: &str = "VRMC_vrm_animation";

/// Whether an extension is one of VRM's. Those that extend the springs hold no indices of the file's.
pub(crate) fn is_extension(name: &str) -> bool {
    [VERSION_0, VERSION_1, ANIMATION, "VRMC_node_constraint"].contains(&name) || name.starts_with("VRMC_springBone")
}

/// Whether a file's extensions describe an avatar, and not just a clip.
pub(crate) fn is_avatar(extensions: &Properties) -> bool {
    extensions.contains_key(VERSION_0) || extensions.contains_key(VERSION_1)
}

/// Each part of a person that a file's extensions name, with its node's index. A name that VRM lacks is passed over.
pub(crate) fn human_bones(extensions: &Properties) -> Vec<(HumanBone, usize)> {
    let entry = |name: &str, bone: &Value| {
        Some((serde_json::from_value(name.into()).ok()?, usize::try_from(bone["node"].as_u64()?).ok()?))
    };
    let bones = [VERSION_1, ANIMATION, VERSION_0].iter().find_map(|name| extensions.get(*name));
    match bones.map(|extension| &extension["humanoid"]["humanBones"]) {
        Some(Value::Object(bones)) => bones.iter().filter_map(|(name, bone)| entry(name, bone)).collect(),
        Some(Value::Array(bones)) => {
            // Version 0.x names the thumb's joints as a finger's.
            let renamed = |name: &str| {
                name.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal")
            };
            bones.iter().filter_map(|bone| entry(&renamed(bone["bone"].as_str()?), bone)).collect()
        }
        _ => Vec::new(),
    }
}

fn info(ending: &str, summary: &str) -> FormatInfo {
    let (name, summary, extensions) = (ending.into(), summary.into(), vec![ending.into()]);
    FormatInfo { name, summary, extensions, reads: true, writes: true, options: Vec::new() }
}

/// The format of avatars.
pub struct Vrm(FormatInfo);

impl Default for Vrm {
    fn default() -> Self {
        Self(info("vrm", "VRM 0.x and 1.0: an avatar, with its humanoid map, expressions, springs and licence"))
    }
}

impl Format for Vrm {
    fn info(&self) -> &FormatInfo {
        &self.0
    }

    /// It is glTF, whose reader keeps the avatar too.
    fn recognises(&self, _: &[u8]) -> bool {
        false
    }

    fn read(&self, bytes: &[u8], context: &ReadContext) -> Result<Scene> {
        read::scene(bytes, context)
    }

    fn write(&self, scene: &Scene, context: &WriteContext) -> Result<Vec<u8>> {
        let refusal = if !scene.avatar.as_ref().is_some_and(|avatar| is_avatar(&avatar.extensions)) {
            Diagnostic::error("this is not an avatar: it has no licence, and no VRM settings")
                .hint("write a .glb file, or put its clips on an avatar with `stride retarget --onto`")
        } else if scene.meshes.is_empty() {
            Diagnostic::error("an avatar needs its meshes").hint("for the clips alone, write a .vrma file")
        } else {
            return write::file(scene, context);
        };
        Err(refusal.into())
    }

    fn holds_avatar(&self) -> bool {
        true
    }
}

/// The format of clips that play on any avatar.
pub struct Vrma(FormatInfo);

impl Default for Vrma {
    fn default() -> Self {
        Self(info("vrma", "VRM Animation: clips of a humanoid, which play on any avatar"))
    }
}

impl Format for Vrma {
    fn info(&self) -> &FormatInfo {
        &self.0
    }

    fn recognises(&self, _: &[u8]) -> bool {
        false
    }

    fn read(&self, bytes: &[u8], context: &ReadContext) -> Result<Scene> {
        read::scene(bytes, context)
    }

    fn write(&self, scene: &Scene, context: &WriteContext) -> Result<Vec<u8>> {
        write::file(&animation::of(scene, context)?, context)
    }

    fn keeps(&self) -> Keeps {
        Keeps::Humanoid
    }

    /// Its writer tells what it leaves out.
    fn holds_avatar(&self) -> bool {
        true
    }
}
