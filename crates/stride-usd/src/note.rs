//! What USD has no place for, kept as JSON in a prim's `customData`. Other programs need none of it.
//!
//! Files outlive releases, so fields may be added, and never changed or removed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stride_scene::Properties;

/// The default prim of what stride writes. All is below it, so that a reference to the file brings all.
pub(crate) const TOP: &str = "/Root";
/// The note's key in `customData`.
pub(crate) const KEY: &str = "stride";
/// The namespace of custom properties, as Blender has it.
pub(crate) const USER_PROPERTIES: &str = "userProperties:";
/// The attribute of a `SkelAnimation` that holds its scales as floats, where its own halves round them.
pub(crate) const EXACT_SCALES: &str = "stride:scales";

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

macro_rules! sparse {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub(crate) struct $name {
            $($(#[$about])* #[serde(skip_serializing_if = "is_default")] pub(crate) $field: $type,)*
        }
    };
}

sparse! {
    /// A note on a prim, or on a joint.
    Note {
        /// It is there only because USD needs it, and is no node.
        helper: bool,
        /// It is the mesh, camera or light of its parent, and no node of its own.
        held: bool,
        /// With `held`: its holder is not its parent, but this joint of the skeleton beside it.
        joint: Option<usize>,
        /// A mesh that is bound to a joint only to follow it.
        rigid: bool,
        /// A joint's real name. Prims have `displayName`.
        name: Option<String>,
        /// A joint that is not marked as a bone.
        plain: bool,
        /// A node that is hidden, which its children do not inherit.
        hidden: bool,
        /// Custom properties that no attribute can hold.
        properties: Properties,
        /// A skinned mesh's skin's name.
        skin: String,
        /// A camera's aspect follows the viewport.
        any_aspect: bool,
        /// A camera has no far plane.
        endless: bool,
        /// A light's range, in metres.
        range: Option<f64>,
        /// A skeleton's joints, by index.
        joints: BTreeMap<usize, Note>,
        /// The top prim's clips, in order.
        clips: Vec<ClipNote>,
    }
}

sparse! {
    /// A clip, which starts at time code 0.
    ClipNote {
        name: String,
        /// The variant that holds it, if there are several.
        variant: String,
        /// In seconds.
        duration: f64,
        rate: Option<f64>,
        properties: Properties,
    }
}
