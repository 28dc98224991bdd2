//! The names and the files that could be written.

use std::collections::BTreeSet;
use std::path::Path;

use image::ImageFormat;
use stride_scene::{NodeId, Scene};

use super::{Completion, CompletionKind, Typed};
use crate::check::{Block, MirrorCopy};
use crate::editing::Draft;
use crate::editing::cursor::Cursor;
use crate::editing::names::name_of;
use crate::schema::{BlockKind, Referent};

impl Draft<'_> {
    pub(super) fn names(&self, referent: Referent, cursor: &Cursor, typed: &Typed) -> Vec<Completion> {
        let mut seen = BTreeSet::new();
        let known = self.known(referent, typed.start, cursor.is_mirrored).unwrap_or_default();
        let distinct = known.iter().filter(|(name, _)| !name.is_empty() && !name.contains('\n') && seen.insert(name));
        distinct.map(|(name, detail)| typed.offer_text(name, name, CompletionKind::Name, detail)).collect()
    }

    /// Each with a few words about it.
    fn known(&self, referent: Referent, at: usize, is_mirrored: bool) -> Option<Vec<(String, String)>> {
        let declared = |block: &Block| (name_of(block).to_owned(), block.kind.keyword.to_owned());
        let clips = |scene: &Scene| -> Vec<_> {
            scene.clips.iter().map(|clip| (clip.name.clone(), format!("{:.2} s", clip.duration))).collect()
        };
        Some(match referent {
            Referent::Block(keywords) => self.declared(keywords).map(declared).collect(),
            Referent::Bone => bones(self.skeleton(self.rig_at(at)?)?.scene(), is_mirrored),
            Referent::Clip => {
                let rig = self.rig_at(at)?;
                let imported = self.described(rig).and_then(|rig| rig.import).map(|import| clips(&import.scene));
                rig.all("clip").map(declared).chain(imported.unwrap_or_default()).collect()
            }
            // Legs that are found, and not declared, go by their bones.
            Referent::Leg if self.rig_at(at)?.one("leg").is_none() => {
                return self.known(Referent::Bone, at, is_mirrored);
            }
            Referent::Leg => {
                let side = |leg: &Block| leg.side.map_or("", |side| if side == MirrorCopy::Left { "_l" } else { "_r" });
                self.rig_at(at)?
                    .all("leg")
                    .map(|leg| (format!("{}{}", name_of(leg), side(leg)), "leg".into()))
                    .collect()
            }
            Referent::Take => clips(&*self.import_at(at)?),
            Referent::Node => self.import_at(at)?.nodes.iter().map(|node| (node.name.clone(), "node".into())).collect(),
        })
    }

    /// The folders, and the files that `fit`, in the folder that has been typed so far.
    pub(super) fn files(&self, typed: &Typed, fits: &dyn Fn(&Path) -> bool) -> Vec<Completion> {
        let (folder, text) = typed.text.split_at(typed.text.rfind(['/', '\\']).map_or(0, |slash| slash + 1));
        let typed = Typed { start: typed.start + folder.len(), text, ..*typed };
        let (files, own) = (&self.workspace.host.files, self.context.path());
        let folder = own.with_file_name(".").join(folder.replace('\\', "/"));
        let offer = |name: &Path| {
            let (path, name) = (folder.join(name), name.to_str().filter(|name| !name.starts_with('.'))?);
            if files.size(&path).is_err() {
                let name = format!("{name}/");
                return Some(typed.offer_text(&name, &name, CompletionKind::Folder, ""));
            }
            (fits(&path) && path != own).then(|| typed.offer_text(name, name, CompletionKind::File, ""))
        };
        let mut offers: Vec<_> =
            files.list(&folder).unwrap_or_default().iter().filter_map(|name| offer(name)).collect();
        offers.sort_by_key(|offer| offer.kind == CompletionKind::Folder);
        offers
    }

    /// Whether a kind of block could be `from` a file.
    pub(super) fn is_importable(&self, path: &Path, kind: &BlockKind) -> bool {
        match ImageFormat::from_path(path) {
            Ok(_) => kind.keyword == "ground",
            Err(_) => self.workspace.host.format_for(path).is_ok_and(|format| format.info().reads),
        }
    }
}

/// The nodes that can be posed, with their parents. In a `mirror`, a pair of twins goes by its name with no side.
fn bones(scene: &Scene, is_mirrored: bool) -> Vec<(String, String)> {
    let names: BTreeSet<&str> = scene.nodes.iter().map(|node| node.name.as_str()).collect();
    let unsided = |name: &str| {
        let mut sides = [("_l", "_r"), ("_r", "_l")].into_iter().filter(|_| is_mirrored);
        let twinned = sides.find_map(|(side, other)| {
            let (stem, joint) = name.rsplit_once(side)?;
            names.contains(&*format!("{stem}{other}{joint}")).then(|| format!("{stem}{joint}"))
        });
        twinned.unwrap_or_else(|| name.to_owned())
    };
    let posed = scene.nodes.iter().filter(|node| node.bone || node.skin.is_none());
    let below = |parent: NodeId| format!("below {}", unsided(&scene[parent].name));
    posed.map(|node| (unsided(&node.name), node.parent.map_or("bone".into(), below))).collect()
}
