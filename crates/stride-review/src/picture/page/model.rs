//! What the page is told of a scene, beside its GLB. `web/model.js` describes each part.

use std::cell::LazyCell;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use glam::{DAffine3, DVec3};
use serde_json::{Value, json};
use stride_scene::notes::TravelNote;
use stride_scene::{Bounds, Clip, Interpolation, Projection, Scene, SettingTrack, Subject};

use super::trees::Trees;
use crate::motion::{ActorMotion, Cast, MeasuredPlant, Motion};
use crate::picture::chart::foot_color;
use crate::picture::film::tile;
use crate::picture::lens::{Lens, keys_of};
use crate::picture::stage::PictureStage;
use crate::picture::{PictureError, PictureOptions};

/// The most actors that the page offers to follow. `--actor` picks any other.
const MOST_FOLLOWED: usize = 64;

/// A scene as the page wants it.
pub struct PageScene {
    fields: Value,
    pub(super) has_ktx2: bool,
}

impl PageScene {
    /// `glb` is the scene, once [`Self::prepare`]d, in that format. Of the options, the clip, the actor, the
    /// skeleton and a named camera apply.
    pub fn new(name: &str, scene: &Scene, glb: &[u8], options: &PictureOptions) -> Result<Self, PictureError> {
        let (cast, trees) = (LazyCell::new(|| Cast::of(scene)), Trees::of(scene).filter(|_| options.actor.is_none()));
        let whole = |clip, index| Ok(take(PictureStage::new(scene, clip, options.actor.as_deref())?, index, &cast));
        let partial = |clip, index| {
            let part = trees.as_ref()?.moved_by(clip);
            Some(take(PictureStage::new(&part, part.clips.first(), None).ok()?, index, &Cast::of(&part)))
        };
        let each = |(index, clip)| partial(clip, Some(index)).map_or_else(|| whole(Some(clip), Some(index)), Ok);
        let takes: Result<Vec<Value>, PictureError> = match scene.clips.is_empty() {
            true => whole(None, None).map(|at_rest| vec![at_rest]),
            false => scene.clips.iter().enumerate().map(each).collect(),
        };
        let lenses = Lens::all(scene);
        let through = options.through.as_deref().map(|name| Lens::named(scene, name)).transpose()?;
        let mut fields = json!({
            "name": name,
            "first": options.clip.unwrap_or(0),
            "skeleton": options.skeleton,
            "cameras": lenses.iter().map(|lens| camera(scene, lens)).collect::<Vec<_>>(),
            "camera": through.and_then(|through| lenses.iter().position(|lens| lens.node == through.node)),
        });
        // Moved in, as the macro would copy them.
        fields["takes"] = takes?.into();
        fields["glb"] = BASE64_STANDARD.encode(glb).into();
        Ok(Self { fields, has_ktx2: scene.images.iter().any(|image| image.media_type == "image/ktx2") })
    }

    /// Readies a scene to be written for three.js, which plays a node's keys only from the usual kind of channel.
    pub fn prepare(scene: &mut Scene) {
        scene.clips.iter_mut().for_each(|clip| clip.by_pointer = false);
    }

    /// The same, with another to be shown beside it.
    pub fn with(mut self, companion: Self) -> Self {
        self.fields["companion"] = companion.fields;
        Self { has_ktx2: self.has_ktx2 || companion.has_ktx2, ..self }
    }

    /// As JSON that holds the GLB.
    pub fn json(&self) -> String {
        self.fields.to_string()
    }
}

fn take(mut stage: PictureStage, animation: Option<usize>, cast: &Cast) -> Value {
    let (start, end) = stage.span;
    let motion = stage.clip.map(|clip| Motion::measure(stage.scene, cast, clip));
    let actors = motion.as_ref().map_or(&[][..], |motion| &motion.actors);
    if stage.travels.is_empty() {
        stage
            .travels
            .extend(actors.iter().filter(|actor| actor.in_place).map(|actor| inferred_travel(stage.scene, actor)));
    }
    let stage = &stage;
    let unexported = stage.terrain.iter().filter(|_| stage.subject.ground.is_empty()).flat_map(|part| &part.points);
    json!({
        "name": stage.clip.map_or("at rest", |clip| &clip.name),
        "animation": animation,
        "start": start,
        "end": end,
        "rate": stage.clip.map_or(30.0, Clip::frame_rate),
        "size": stage.size,
        "subjects": subjects(stage),
        "tile": tile(&[stage]),
        "floor": stage.terrain.is_empty().then_some(stage.floor),
        "terrain": unexported.flat_map(|&point| rounded(point)).collect::<Vec<_>>(),
        "travels": stage.travels.iter().map(|(_, note)| travel(note)).collect::<Vec<_>>(),
        "footprints": actors.iter().flat_map(|actor| footprints(stage, actor)).collect::<Vec<_>>(),
        "settings": stage.clip.iter().flat_map(|clip| &clip.settings).map(setting).collect::<Vec<_>>(),
    })
}

/// What the view can follow: all that moves and then, of several actors, each.
fn subjects(stage: &PictureStage) -> Vec<Value> {
    /// How many moments tell the room that a subject needs. A ball that bounces fills its whole height.
    const GLANCES: u32 = 12;
    let (scene, (start, end)) = (stage.scene, stage.span);
    let times = |steps: u32| (0..=steps).map(move |step| start + (end - start) * f64::from(step) / f64::from(steps));
    let steps = ((end - start) * 30.0).clamp(1.0, 1000.0) as u32;
    let actors = &stage.subject.actors;
    let singled = &actors[..if actors.len() > 1 { actors.len().min(MOST_FOLLOWED) } else { 0 }];
    let places = |time| -> Vec<DVec3> {
        let each = if singled.is_empty() { Vec::new() } else { stage.places(time) };
        [stage.place(time)].into_iter().chain(each).take(1 + singled.len()).collect()
    };
    let meshes: Vec<_> = singled.iter().map(|&top| stage.subject.meshes_of(scene, top)).collect();
    let rooms = |time| -> Vec<Option<Bounds>> {
        let (pose, world) = stage.pose(time);
        let points =
            |meshes: &Vec<_>| stage.parts(meshes, &pose, &world).into_iter().flat_map(|part| part.points).collect();
        let all = [stage.at(time).points().collect::<Vec<_>>()].into_iter().chain(meshes.iter().map(points));
        all.zip(places(time)).map(|(points, place)| Bounds::of(points.into_iter().map(|point| point - place))).collect()
    };
    let (places, rooms): (Vec<_>, Vec<_>) = (times(steps).map(places).collect(), times(GLANCES).map(rooms).collect());
    let subject = |(index, name): (usize, &str)| {
        let room = rooms.iter().filter_map(|rooms| rooms[index]).reduce(Bounds::union);
        let reach =
            room.map(|room| room.size().length()).filter(|&reach| index > 0 && reach > 0.0 || reach > stage.size);
        json!({
            "name": name,
            "places": places.iter().map(|places| rounded(places[index])).collect::<Vec<_>>(),
            "reach": reach.unwrap_or(stage.size),
            "aim": rounded(room.map_or(DVec3::ZERO, |room| room.center())),
        })
    };
    [""].into_iter().chain(singled.iter().map(|&top| scene[top].name.as_str())).enumerate().map(subject).collect()
}

fn camera(scene: &Scene, lens: &Lens) -> Value {
    let camera = &scene[lens.camera];
    let mut settings = match camera.projection {
        Projection::Perspective { vertical_fov, aspect } => json!({ "yfov": vertical_fov, "aspectRatio": aspect }),
        Projection::Orthographic { half_width, half_height } => json!({ "xmag": half_width, "ymag": half_height }),
    };
    (settings["znear"], settings["zfar"]) = (json!(camera.near), json!(camera.far));
    json!({ "name": lens.name, "node": lens.node.index(), "camera": lens.camera.index(), "settings": settings })
}

/// The page joins a spline's keys by straight lines.
fn setting(track: &SettingTrack) -> Value {
    let (subject, index) = match track.subject {
        Subject::Material(id) => ("material", id.index()),
        Subject::Camera(id) => ("camera", id.index()),
        Subject::Light(id) => ("light", id.index()),
    };
    let (keys, steps) = (keys_of(track), track.interpolation == Interpolation::Step);
    let values: Vec<f32> = (0..track.times.len()).flat_map(|key| keys.key(key)).copied().collect();
    json!({ "subject": subject, "index": index, "path": track.path, "steps": steps, "times": *track.times, "values": values })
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

fn footprints(stage: &PictureStage, actor: &ActorMotion) -> Vec<Value> {
    let plants =
        actor.feet.iter().enumerate().flat_map(|(index, foot)| foot.plants.iter().map(move |plant| (index, plant)));
    let footprint = |(foot, plant): (usize, &MeasuredPlant)| {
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
