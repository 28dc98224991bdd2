//! The frame of a file: its header, settings, objects and their connections.

use std::collections::{BTreeMap, HashSet};

use glam::DQuat;
use stride_host::{Diagnostic, Result};
use stride_scene::Scene;

use super::element::{self, Attribute, Element, element};
use super::keys::ticks;
use super::properties::Props;
use crate::record::{self, Record};
use crate::space::Basis;

// The SDK derives each of these three from the others, and gives an empty scene if they do not match.
// One fixed set also keeps the output reproducible.
const CREATION_TIME: &str = "1970-01-01 10:00:00:000";
const FILE_ID: [u8; 16] = 0x28b3_2aeb_b624_ccc2_bfc8_b02a_a92b_fcf1_u128.to_be_bytes();
const FOOTER_ID: [u8; 16] = 0xfabc_ab09_d0c8_d466_b176_fb83_1cf7_267e_u128.to_be_bytes();

/// An object's number.
pub(super) type Id = i64;

/// The parent of the top models.
pub(super) const ROOT: Id = 0;

const DOCUMENT: Id = 1_000_000;

pub(super) struct Document<'a> {
    scene: &'a Scene,
    space: Basis,
    objects: Vec<Element<'a>>,
    connections: Vec<Element<'a>>,
    /// The name and the length in ticks of each take.
    takes: Vec<(String, i64)>,
    /// The file's one frame rate: the one at which its clips spend the most time.
    pub(super) rate: f64,
}

impl<'a> Document<'a> {
    pub(super) fn new(scene: &'a Scene, space: Basis) -> Self {
        let mut seconds = BTreeMap::new();
        scene.clips.iter().for_each(|clip| *seconds.entry(clip.frame_rate().to_bits()).or_insert(0.0) += clip.duration);
        let rate = seconds
            .into_iter()
            .max_by(|a, b| f64::total_cmp(&a.1, &b.1))
            .map_or(30.0, |(rate, _)| f64::from_bits(rate));
        Self { scene, space, objects: Vec::new(), connections: Vec::new(), takes: Vec::new(), rate }
    }

    /// Adds an object. `kind` is its element's name, its class and its subclass.
    pub(super) fn add(
        &mut self,
        kind: [&'static str; 3],
        name: &str,
        children: impl IntoIterator<Item = Element<'a>>,
    ) -> Id {
        let [element, class, subclass] = kind;
        let id = DOCUMENT + 1 + self.objects.len() as Id;
        let name = format!("{}\0\x01{class}", name.replace('\0', " "));
        self.objects.push(element!(element, id, name, subclass).with(children));
        id
    }

    pub(super) fn connect(&mut self, child: Id, parent: Id) {
        self.connections.push(element!("C", "OO", child, parent));
    }

    pub(super) fn connect_to_property(&mut self, child: Id, parent: Id, property: &'a str) {
        self.connections.push(element!("C", "OP", child, parent, property));
    }

    pub(super) fn add_take(&mut self, name: String, duration: f64) {
        self.takes.push((name, ticks(duration)));
    }

    pub(super) fn finish(self) -> Result<Vec<u8>> {
        let current = self.takes.first().map(|(name, _)| name.clone()).unwrap_or_default();
        let document =
            [Props::default().text("ActiveAnimStackName", current.clone()).finish(), element!("RootNode", ROOT)];
        let takes = self.takes.iter().map(|(name, length)| {
            let range = |name| element!(name, 0_i64, *length);
            let file = element!("FileName", format!("{name}.tak"));
            element!("Take", name.clone()).with([file, range("LocalTime"), range("ReferenceTime")])
        });
        let elements = vec![
            header(self.scene),
            element!("FileId", &FILE_ID[..]),
            element!("CreationTime", CREATION_TIME),
            element!("Creator", record::CREATOR),
            self.settings(),
            element!("Documents")
                .with([element!("Count", 1), element!("Document", DOCUMENT, "Scene", "Scene").with(document)]),
            element!("References"),
            self.definitions(),
            element!("Objects").with(self.objects),
            element!("Connections").with(self.connections),
            element!("Takes").with([element!("Current", current)]).with(takes),
        ];
        let failed = |error| Diagnostic::error(format!("the scene does not fit in an FBX file: {error}"));
        Ok(element::encode(elements, &FOOTER_ID).map_err(failed)?)
    }

    fn settings(&self) -> Element<'a> {
        let (up, front, front_sign) = if self.space.turn == DQuat::IDENTITY { (1, 2, 1) } else { (2, 1, -1) };
        let centimetres = 100.0 / self.space.factor;
        let props = Props::default()
            .int("UpAxis", up)
            .int("UpAxisSign", 1)
            .int("FrontAxis", front)
            .int("FrontAxisSign", front_sign)
            .int("CoordAxis", 0)
            .int("CoordAxisSign", 1)
            .int("OriginalUpAxis", up)
            .int("OriginalUpAxisSign", 1)
            .double("UnitScaleFactor", centimetres)
            .double("OriginalUnitScaleFactor", centimetres)
            .choice("TimeMode", time_mode(self.rate))
            .time("TimeSpanStart", 0)
            .time("TimeSpanStop", self.takes.first().map_or(ticks(1.0), |&(_, length)| length))
            .double("CustomFrameRate", self.rate);
        element!("GlobalSettings").with([element!("Version", 1000), props.finish()])
    }

    /// The SDK skips objects of a type that is not listed.
    fn definitions(&self) -> Element<'a> {
        let mut counts = BTreeMap::from([("GlobalSettings", 1)]);
        self.objects.iter().for_each(|object| *counts.entry(object.name).or_default() += 1);
        let total: i32 = counts.values().sum();
        let types =
            counts.into_iter().map(|(name, count)| element!("ObjectType", name).with([element!("Count", count)]));
        element!("Definitions").with([element!("Version", 100), element!("Count", total)]).with(types)
    }
}

fn header(scene: &Scene) -> Element<'_> {
    let stamp = [("Version", 1000), ("Year", 1970), ("Month", 1), ("Day", 1), ("Hour", 10)];
    let stamp = stamp.into_iter().chain(["Minute", "Second", "Millisecond"].map(|name| (name, 0)));
    let textures = scene.textures.iter().map(Into::into).collect();
    let record = Record { textures, copyright: scene.copyright.clone(), ..Record::default() };
    let comment = element!("Comment", scene.copyright.as_deref().unwrap_or_default());
    let info = [
        element!("Type", "UserData"),
        element!("Version", 100),
        element!("MetaData").with([element!("Version", 100), comment]),
        Props::default().text("Original|ApplicationName", record::CREATOR).custom(&scene.properties, record).finish(),
    ];
    element!("FBXHeaderExtension").with([
        element!("FBXHeaderVersion", 1003),
        element!("FBXVersion", 7400),
        element!("EncryptionType", 0),
        element!("CreationTimeStamp").with(stamp.map(|(name, value)| element!(name, Attribute::Int(value)))),
        element!("Creator", record::CREATOR),
        element!("SceneInfo", "GlobalInfo\0\x01SceneInfo", "UserData").with(info),
    ])
}

fn time_mode(rate: f64) -> i32 {
    const CUSTOM: i32 = 14;
    let known = [(120, 1), (100, 2), (60, 3), (50, 4), (48, 5), (30, 6), (25, 10), (24, 11), (96, 15), (72, 16)];
    known.into_iter().find(|&(known, _)| f64::from(known) == rate).map_or(CUSTOM, |(_, mode)| mode)
}

/// Hands out names for the objects that importers tell apart by name.
#[derive(Default)]
pub(super) struct Names(HashSet<String>);

impl Names {
    /// A name that is not empty and not taken, with a record of the wanted one if that differs.
    pub(super) fn unique(&mut self, wanted: &str, fallback: &str) -> (String, Record) {
        let base = if wanted.is_empty() { fallback } else { wanted };
        let (mut name, mut number) = (base.to_owned(), self.0.len());
        // Names become file names in some importers, and so must differ in more than case.
        while !self.0.insert(name.to_lowercase()) {
            number += 1;
            name = format!("{base}_{number}");
        }
        let record = Record { name: (name != wanted).then(|| wanted.into()), ..Record::default() };
        (name, record)
    }
}
