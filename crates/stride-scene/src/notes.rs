//! What a measurement cannot see in the motion itself.
//!
//! Notes are stored as the custom property `stride` of a node or a clip, so every format that keeps custom
//! properties keeps them. Users' programs read them: fields may be added, and never changed or removed.
//! Nodes are named, not numbered, because formats renumber them.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Clip, HumanBone, Node, Properties};

/// The name of the custom property that holds the notes.
pub const KEY: &str = "stride";

/// Notes on a node.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct NodeNotes {
    /// It is an actor's top node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actor: Option<ActorNote>,
    /// The part of a body that its rig declares it to be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<PartNote>,
    /// It is a wheel.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wheel: Option<WheelNote>,
    /// Its meshes, and those below it, are what actors stand on.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ground: bool,
    /// It is a prop's top node.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub prop: bool,
    /// It is this part of a person, by the word of its source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub human_bone: Option<HumanBone>,
}

/// A joint that a rig names, in place of the one that would be found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PartNote {
    /// The joint that the trunk and the legs hang from.
    Hips,
    /// The last joint of the trunk.
    Chest,
    /// The joint that turns the skull.
    Head,
    /// The first joint of a tail.
    Tail,
    /// The first joint of an arm.
    Shoulder,
    /// The wrist of the arm whose shoulder is above it.
    Hand,
}

/// What an actor is, and what it is held to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ActorNote {
    /// The most that a foot may slide in one plant, in metres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slide: Option<f64>,
    /// The most that it may sink into the ground, in metres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sink: Option<f64>,
    /// It is to keep clear of other actors and of walls.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keeps_clear: bool,
    /// The legs that it walks on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub legs: Vec<LegNote>,
    /// Its meshes squash and stretch at constant volume.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keeps_volume: bool,
}

/// A leg, by the names of its nodes below the actor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LegNote {
    /// Its first joint.
    pub hip: String,
    /// The joint that is planted.
    pub foot: String,
    /// How far it may lengthen, as a factor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stretch: Option<f64>,
}

/// A wheel, centred on its node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WheelNote {
    /// In metres.
    pub radius: f64,
}

/// Notes on a clip.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClipNotes {
    /// Its last pose is meant to be its first, apart from the travel.
    #[serde(rename = "loop", skip_serializing_if = "std::ops::Not::not")]
    pub looping: bool,
    /// Every plant of a foot, for sounds and effects.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub footfalls: Vec<Footfall>,
    /// The travel that `in_place` took out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub travel: Vec<TravelNote>,
    /// When each step of each `do` begins, actor by actor and in the order written.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<StepNote>,
    /// The triangles near the actors of a ground that was not exported.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ground: Vec<[[f64; 3]; 3]>,
}

/// One step of a `do`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepNote {
    /// The name of the actor's top node.
    pub actor: String,
    /// Its keyword, such as `go`.
    pub step: String,
    /// In seconds.
    pub start: f64,
}

/// One plant of one foot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Footfall {
    /// The name of the actor's top node.
    pub actor: String,
    /// The name of the foot's node.
    pub foot: String,
    /// When it lands, in seconds.
    pub start: f64,
    /// When it leaves. In a loop, that may be after the clip's end.
    pub end: f64,
    /// The middle of the footprint, with any travel put back.
    pub place: [f64; 3],
}

/// Where an actor that is held in place would have been.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TravelNote {
    /// The name of the actor's top node.
    pub actor: String,
    /// Evenly spaced from the clip's start to its end: x, y, z, and the heading in radians to the left of +Z.
    pub frames: Vec<[f64; 4]>,
}

impl Node {
    /// Its notes; none if they are missing or garbled.
    pub fn notes(&self) -> NodeNotes {
        read(&self.properties)
    }

    /// Replaces its notes.
    pub fn set_notes(&mut self, notes: &NodeNotes) {
        write(&mut self.properties, notes);
    }
}

impl Clip {
    /// Its notes; none if they are missing or garbled.
    pub fn notes(&self) -> ClipNotes {
        read(&self.properties)
    }

    /// Replaces its notes.
    pub fn set_notes(&mut self, notes: &ClipNotes) {
        write(&mut self.properties, notes);
    }
}

fn read<T: DeserializeOwned + Default>(properties: &Properties) -> T {
    match properties.get(KEY) {
        // FBX properties cannot nest, so there the notes are a string of JSON.
        Some(Value::String(text)) => serde_json::from_str(text).unwrap_or_default(),
        Some(value) => T::deserialize(value).unwrap_or_default(),
        None => T::default(),
    }
}

fn write(properties: &mut Properties, notes: &impl Serialize) {
    match serde_json::to_value(notes) {
        Ok(Value::Object(fields)) if !fields.is_empty() => properties.insert(KEY.into(), fields.into()),
        _ => properties.remove(KEY),
    };
}
