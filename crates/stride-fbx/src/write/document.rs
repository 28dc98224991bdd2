//! The frame of a file: its header, settings, objects and their connections.

use std::io::{Seek, Write};

use fbxcel::low::FbxVersion;
use fbxcel::writer::v7400::binary::{self, FbxFooter, Writer};
use glam::DQuat;
use stride_host::{Diagnostic, Error, Result, Spool};
use stride_scene::Scene;

use super::element::{Attribute, Element, element};
use super::keys::ticks;
use super::properties::Props;
use super::takes::Takes;
use crate::rate::time_mode;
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

/// Every kind of object. The SDK skips those of a kind that the definitions do not list.
const KINDS: [&str; 13] = [
    "GlobalSettings",
    "Model",
    "NodeAttribute",
    "Geometry",
    "Deformer",
    "Pose",
    "Material",
    "Texture",
    "Video",
    "AnimationStack",
    "AnimationLayer",
    "AnimationCurveNode",
    "AnimationCurve",
];

/// A file that is being written. Each object is encoded as it is added, so little is held.
pub(super) struct FbxDocument<'a> {
    head: Head<'a>,
    /// Within the list of objects, or the first failure.
    writer: Result<Writer<Spool>>,
    last: Id,
    connections: Vec<Connection>,
}

/// A child, its parent, and the parent's property that it drives.
type Connection = (Id, Id, Option<&'static str>);

/// All that comes before the objects. Only the counts change as they are added, and so its length never does.
struct Head<'a> {
    scene: &'a Scene,
    space: Basis,
    takes: &'a Takes,
    /// For each of [`KINDS`].
    counts: [i32; KINDS.len()],
}

impl<'a> FbxDocument<'a> {
    pub(super) fn new(scene: &'a Scene, space: Basis, takes: &'a Takes, spool: Spool) -> Self {
        let head = Head { scene, space, takes, counts: KINDS.map(|kind| i32::from(kind == "GlobalSettings")) };
        let writer = head.encode(spool).and_then(|mut writer| {
            writer.new_node("Objects")?;
            Ok(writer)
        });
        Self { head, writer: writer.map_err(explain), last: DOCUMENT, connections: Vec::new() }
    }

    /// Adds an object. `kind` is its element's name, its class and its subclass.
    pub(super) fn add<'b>(
        &mut self,
        kind: [&'static str; 3],
        name: &str,
        children: impl IntoIterator<Item = Element<'b>>,
    ) -> Id {
        let [element, class, subclass] = kind;
        self.head.counts[KINDS.iter().position(|&kind| kind == element).expect("every kind is listed")] += 1;
        self.last += 1;
        let name = format!("{}\0\x01{class}", name.replace('\0', " "));
        if let Ok(writer) = &mut self.writer
            && let Err(error) = element!(element, self.last, name, subclass).with(children).encode(writer)
        {
            self.writer = Err(explain(error));
        }
        self.last
    }

    pub(super) fn connect(&mut self, child: Id, parent: Id) {
        self.connections.push((child, parent, None));
    }

    pub(super) fn connect_to_property(&mut self, child: Id, parent: Id, property: &'static str) {
        self.connections.push((child, parent, Some(property)));
    }

    pub(super) fn finish(self) -> Result<Spool> {
        self.head.complete(self.writer?, &self.connections).map_err(explain)
    }
}

fn explain(error: binary::Error) -> Error {
    let message = match error {
        binary::Error::Io(error) => format!("the FBX file cannot be made: {error}"),
        error => format!("the scene does not fit in an FBX file: {error}"),
    };
    Diagnostic::error(message).into()
}

impl Head<'_> {
    /// Ends a file whose objects are all written.
    fn complete(&self, mut writer: Writer<Spool>, connections: &[Connection]) -> binary::Result<Spool> {
        writer.close_node()?;
        writer.new_node("Connections")?;
        for &(child, parent, property) in connections {
            match property {
                None => element!("C", "OO", child, parent),
                Some(property) => element!("C", "OP", child, parent, property),
            }
            .encode(&mut writer)?;
        }
        writer.close_node()?;
        self.takes.element().encode(&mut writer)?;
        let mut file = writer.finalize(&FbxFooter { unknown1: Some(&FOOTER_ID), ..FbxFooter::default() })?;

        // Now that the objects are counted, the head is made again. fbxcel gives up its bytes only with a footer.
        let (_, head) = self.encode(Spool::default())?.finalize(&FbxFooter::default())?.into_parts();
        file.rewind()?;
        file.write_all(&head[..end_of_records(&head)])?;
        Ok(file)
    }

    fn encode(&self, spool: Spool) -> binary::Result<Writer<Spool>> {
        let active = Props::default().text("ActiveAnimStackName", self.takes.current()).finish();
        let document = element!("Document", DOCUMENT, "Scene", "Scene").with([active, element!("RootNode", ROOT)]);
        let elements = [
            header(self.scene),
            element!("FileId", &FILE_ID[..]),
            element!("CreationTime", CREATION_TIME),
            element!("Creator", record::CREATOR),
            self.settings(),
            element!("Documents").with([element!("Count", 1), document]),
            element!("References"),
            self.definitions(),
        ];
        let mut writer = Writer::new(spool, FbxVersion::V7_4)?;
        elements.into_iter().try_for_each(|element| element.encode(&mut writer))?;
        Ok(writer)
    }

    fn settings(&self) -> Element<'static> {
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
            .choice("TimeMode", time_mode(self.takes.rate))
            .time("TimeSpanStart", 0)
            .time("TimeSpanStop", ticks(self.takes.list.first().map_or(1.0, |take| take.frames.duration)))
            .double("CustomFrameRate", self.takes.rate);
        element!("GlobalSettings").with([element!("Version", 1000), props.finish()])
    }

    fn definitions(&self) -> Element<'static> {
        let kinds = KINDS.into_iter().zip(self.counts);
        let kinds = kinds.map(|(kind, count)| element!("ObjectType", kind).with([element!("Count", count)]));
        let total: i32 = self.counts.iter().sum();
        element!("Definitions").with([element!("Version", 100), element!("Count", total)]).with(kinds)
    }
}

/// Where a file's last record ends. Each starts with the offset of its own end, and after the last comes a 0.
fn end_of_records(file: &[u8]) -> usize {
    const FIRST: usize = 27;
    let next = |&start: &usize| Some(u32::from_le_bytes(*file[start..].first_chunk()?) as usize).filter(|&end| end > 0);
    std::iter::successors(Some(FIRST), next).last().unwrap_or(FIRST)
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
