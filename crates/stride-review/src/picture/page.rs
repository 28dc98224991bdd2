//! A web page that plays a scene with three.js. Its markup and scripts are in the crate's `web` folder.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use glam::{DAffine3, DVec3};
use serde_json::{Map, Value, json};
use stride_scene::notes::TravelNote;
use stride_scene::{Bounds, Clip, Scene};

use super::chart::foot_color;
use super::film::tile;
use super::stage::Stage;
use super::{Error, Options};
use crate::motion::{ActorMotion, Cast, Motion, Plant};

/// The release of three.js that the page is tested with. `web/package.json` names the same.
pub const THREE_VERSION: &str = "0.188.0";

/// The files that the page needs from the npm package `three`: the name that each is imported by, and its path.
const THREE_MODULES: [(&str, &str); 6] = [
    ("three", "build/three.module.js"),
    ("three.core.js", "build/three.core.js"),
    ("three/addons/controls/OrbitControls.js", "examples/jsm/controls/OrbitControls.js"),
    ("three/addons/loaders/GLTFLoader.js", "examples/jsm/loaders/GLTFLoader.js"),
    ("utils/BufferGeometryUtils.js", "examples/jsm/utils/BufferGeometryUtils.js"),
    ("utils/SkeletonUtils.js", "examples/jsm/utils/SkeletonUtils.js"),
];

const OWN_MODULES: [(&str, &str); 3] = [
    ("page.js", include_str!("../../web/page.js")),
    ("viewer.js", include_str!("../../web/viewer.js")),
    ("marks.js", include_str!("../../web/marks.js")),
];

/// The page without a scene: its import map, which says where each script comes from.
pub struct Player(Map<String, Value>);

/// A scene as the page wants it: JSON that holds the GLB.
pub struct Model(pub String);

impl Player {
    /// One that loads three.js from a CDN.
    pub fn online() -> Self {
        let address = |path| format!("https://cdn.jsdelivr.net/npm/three@{THREE_VERSION}/{path}");
        Self::with(THREE_MODULES.map(|(name, path)| (name, address(path))))
    }

    /// One that holds three.js. `read` gives a file of the npm package.
    pub fn offline<E>(read: impl Fn(&str) -> Result<Vec<u8>, E>) -> Result<Self, E> {
        let inlined = THREE_MODULES.map(|(name, path)| Ok((name, inline(&String::from_utf8_lossy(&read(path)?)))));
        Ok(Self::with(inlined.into_iter().collect::<Result<Vec<_>, E>>()?))
    }

    fn with(three: impl IntoIterator<Item = (&'static str, String)>) -> Self {
        let own = OWN_MODULES.map(|(name, source)| (name, inline(source)));
        Self(three.into_iter().chain(own).map(|(name, address)| (name.into(), address.into())).collect())
    }

    /// The whole page. With no model, it asks its server for `events` and `model.json`.
    pub fn html(&self, model: Option<&Model>) -> String {
        // `<` occurs in JSON only within strings. Written as an escape, no name can close the script element.
        let model = model.map_or("null".into(), |model| model.0.replace('<', "\\u003c"));
        let imports = json!({ "imports": self.0 }).to_string();
        include_str!("../../web/page.html").replace("{{imports}}", &imports).replace("{{model}}", &model)
    }
}

/// A module as a `data:` address. Such a module has no folder, so its relative imports are made bare names.
fn inline(source: &str) -> String {
    let source = source.replace("from './", "from '").replace("from '../", "from '");
    format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(source))
}

impl Model {
    /// `glb` is the scene in that format. Of the options, the clip, the actor and the skeleton apply.
    pub fn new(name: &str, scene: &Scene, glb: &[u8], options: &Options) -> Result<Self, Error> {
        let (chosen, cast) = (options.clip_of(scene), Cast::of(scene));
        // glTF cannot hold a clip with no tracks.
        let clips: Vec<&Clip> = scene.clips.iter().filter(|clip| !clip.tracks.is_empty()).collect();
        let first = clips.iter().position(|&clip| chosen.is_some_and(|chosen| std::ptr::eq(clip, chosen)));
        let stage = |clip| Stage::new(scene, clip, options.actor.as_deref());
        let takes: Result<Vec<Value>, Error> = if clips.is_empty() {
            Ok(vec![take(stage(None)?, None, &cast)])
        } else {
            clips.iter().enumerate().map(|(index, clip)| Ok(take(stage(Some(clip))?, Some(index), &cast))).collect()
        };
        let (glb, first, skeleton) = (BASE64_STANDARD.encode(glb), first.unwrap_or(0), options.skeleton);
        Ok(Self(json!({ "name": name, "glb": glb, "takes": takes?, "first": first, "skeleton": skeleton }).to_string()))
    }
}

/// A `Take`, as `web/viewer.js` describes it.
fn take(mut stage: Stage, animation: Option<usize>, cast: &Cast) -> Value {
    let (start, end) = stage.span;
    let motion = stage.clip.map(|clip| Motion::measure(stage.scene, cast, clip));
    let actors = motion.as_ref().map_or(&[][..], |motion| &motion.actors);
    if stage.travels.is_empty() {
        stage
            .travels
            .extend(actors.iter().filter(|actor| actor.in_place).map(|actor| inferred_travel(stage.scene, actor)));
    }
    let stage = &stage;
    let steps = ((end - start) * 30.0).clamp(1.0, 1000.0) as u32;
    let places = (0..=steps).map(|step| stage.place(start + (end - start) * f64::from(step) / f64::from(steps)));
    let unexported = stage.terrain.iter().filter(|_| stage.subject.ground.is_empty()).flat_map(|part| &part.points);
    let whole = extent(stage);
    json!({
        "name": stage.clip.map_or("at rest", |clip| &clip.name),
        "animation": animation,
        "start": start,
        "end": end,
        "rate": stage.clip.map_or(30.0, Clip::frame_rate),
        "size": stage.size,
        "reach": whole.map_or(0.0, |whole| whole.size().length()).max(stage.size),
        "aim": rounded(whole.map_or(DVec3::ZERO, |whole| whole.center())),
        "tile": tile(&[stage]),
        "floor": stage.terrain.is_empty().then_some(stage.floor),
        "terrain": unexported.flat_map(|&point| rounded(point)).collect::<Vec<_>>(),
        "places": places.map(rounded).collect::<Vec<_>>(),
        "travels": stage.travels.iter().map(|(_, note)| travel(note)).collect::<Vec<_>>(),
        "footprints": actors.iter().flat_map(|actor| footprints(stage, actor)).collect::<Vec<_>>(),
    })
}

/// The box round the subject, from the place that the camera follows. A ball that bounces fills its whole height.
fn extent(stage: &Stage) -> Option<Bounds> {
    const STEPS: u32 = 12;
    let (start, end) = stage.span;
    let at = |time: f64| {
        let place = stage.place(time);
        Bounds::of(stage.at(time).points().map(|point| point - place))
    };
    (0..=STEPS).filter_map(|step| at(start + (end - start) * f64::from(step) / f64::from(STEPS))).reduce(Bounds::union)
}

/// Another tool's cycle that walks on the spot is carried along too, or it would miss its footprints.
fn inferred_travel(scene: &Scene, actor: &ActorMotion) -> (Vec<bool>, TravelNote) {
    let root = scene.ancestors(actor.top).last().unwrap_or(actor.top);
    let frame = |carry: &DAffine3| carry.translation.extend(libm::atan2(carry.z_axis.x, carry.z_axis.z)).to_array();
    (
        scene.below(&[root]),
        TravelNote { actor: scene[root].name.clone(), frames: actor.carry.iter().map(frame).collect() },
    )
}

/// An angle cannot be interpolated where it wraps round, but its sine and cosine can.
fn travel(note: &TravelNote) -> Value {
    let frames = note.frames.iter().map(|&[x, y, z, heading]| [x, y, z, libm::sin(heading), libm::cos(heading)]);
    json!({ "actor": note.actor, "frames": frames.collect::<Vec<_>>() })
}

fn footprints(stage: &Stage, actor: &ActorMotion) -> Vec<Value> {
    let plants =
        actor.feet.iter().enumerate().flat_map(|(index, foot)| foot.plants.iter().map(move |plant| (index, plant)));
    let footprint = |(foot, plant): (usize, &Plant)| {
        let hit = stage.ground.nearest(plant.place).filter(|_| !stage.ground.is_plane());
        let (height, normal) = hit.map_or((stage.floor, DVec3::Y), |hit| (hit.height, hit.normal));
        json!({
            "place": rounded(plant.place.with_y(height)),
            "normal": rounded(normal),
            "start": plant.start,
            "end": plant.end,
            "color": foot_color(foot),
        })
    };
    plants.map(footprint).collect()
}

/// To a hundredth of a millimetre, which halves the JSON.
fn rounded(point: DVec3) -> [f64; 3] {
    ((point * 1e5).round() / 1e5).to_array()
}
