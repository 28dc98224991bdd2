//! Paths and footprints, seen from above.

use glam::{DVec2, DVec3, Vec3Swizzles};
use stride_scene::Bounds;

use super::svg::{INK, PANEL, RULE, Svg, Text};
use super::{Charted, LEFT, RIGHT, foot_color};
use crate::motion::{ActorMotion, FootMotion, MeasuredPlant};
use crate::picture::camera::PictureCamera;
use crate::picture::film::{Framing, course, round_length, size};
use crate::picture::stage::PictureStage;
use crate::picture::{PictureOptions, View, label};
use crate::wording::{length, seconds};

const SIZE: DVec2 = DVec2::new(RIGHT - LEFT, 300.0);

/// Draws `own` from `top` down, in a frame that holds `all`. Gives the lowest row used.
pub(super) fn draw(
    svg: &mut Svg,
    top: f64,
    own: &Charted,
    all: &[&Charted],
    stages: &[&PictureStage],
    options: &PictureOptions,
) -> f64 {
    let camera = camera(all, stages, options);
    let tile = round_length(90.0 / camera.scale);
    svg.within(DVec2::new(LEFT, top), SIZE, |svg| {
        svg.rectangle(DVec2::ZERO, SIZE, PANEL, "");
        grid(svg, &camera, tile);
        let radius = (0.02 * size(stages) * camera.scale).clamp(1.5, 6.0);
        for actor in &own.motion.actors {
            track(svg, &camera, own, actor, radius);
        }
    });
    svg.text([LEFT - 10.0, top + 14.0], Text::End, "from above");
    svg.text([LEFT - 10.0, top + 30.0], Text::End, &format!("squares of {}", label::length(tile)));
    top + SIZE.y
}

fn camera(all: &[&Charted], stages: &[&PictureStage], options: &PictureOptions) -> PictureCamera {
    let axes = View::Top.axes(course(stages, all[0].from, all[0].to));
    let mut places: Vec<DVec3> = Vec::new();
    for (version, actor) in
        all.iter().flat_map(|version| version.motion.actors.iter().map(move |actor| (version, actor)))
    {
        places.extend(version.shown(&actor.path).map(|(_, place)| place));
        places.extend(actor.feet.iter().flat_map(|foot| version.plants(foot)).map(|plant| plant.place));
    }
    let extent = Bounds::of(places.into_iter().map(|place| axes.transpose() * place));
    let Bounds { min, max } = extent.unwrap_or(Bounds { min: DVec3::ZERO, max: DVec3::ZERO });
    let margin = 0.1 * size(stages);
    let (extent, pixels) = (Bounds { min: min - margin, max: max + margin }, SIZE.to_array().map(|side| side as u32));
    Framing::new(View::Top, extent, pixels, options.scale).camera(axes, DVec3::ZERO, pixels)
}

fn grid(svg: &mut Svg, camera: &PictureCamera, tile: f64) {
    let (origin, pitch) = (camera.project(DVec3::ZERO).xy(), tile * camera.scale);
    for (across, along) in [(DVec2::X, DVec2::Y), (DVec2::Y, DVec2::X)] {
        let offsets = (0..).map(|line| origin.dot(across).rem_euclid(pitch) + f64::from(line) * pitch);
        for offset in offsets.take_while(|&offset| offset < SIZE.dot(across)) {
            svg.line([across * offset, across * offset + along * SIZE], 1.0, RULE);
        }
    }
}

fn track(svg: &mut Svg, camera: &PictureCamera, own: &Charted, actor: &ActorMotion, radius: f64) {
    let path: Vec<(f64, DVec2)> =
        own.shown(&actor.path).map(|(time, &place)| (time, camera.project(place).xy())).collect();
    svg.line(path.iter().map(|(_, place)| *place), 1.2, INK);
    let is_alone = own.motion.actors.len() == 1;
    let is_crowd = own.motion.actors.len() > super::MOST_TIMELINES;
    for (index, foot) in actor.feet.iter().enumerate() {
        for plant in own.plants(foot) {
            let tip = if is_crowd { String::new() } else { describe(foot, plant) };
            svg.dot(camera.project(plant.place).xy(), radius, foot_color(index), &tip);
        }
    }
    let Some(&(first, start)) = path.first() else { return };
    svg.dot(start, 3.0, INK, &actor.name);
    if !is_crowd {
        svg.text(
            start - DVec2::Y * 8.0,
            Text::Tag,
            &if is_alone { format!("{first:.1} s") } else { actor.name.clone() },
        );
    }
    let mut marked = vec![start];
    for pair in path.windows(2).filter(|pair| is_alone && pair[0].0.floor() < pair[1].0.floor()) {
        let (time, place) = pair[1];
        if marked.iter().all(|other| other.distance(place) > 40.0) {
            marked.push(place);
            svg.dot(place, 2.0, INK, "");
            svg.text(place - DVec2::Y * 8.0, Text::Tag, &format!("{time:.0} s"));
        }
    }
}

pub(super) fn describe(foot: &FootMotion, plant: &MeasuredPlant) -> String {
    let (start, end, slide) = (seconds(plant.start), seconds(plant.end), length(plant.slide));
    format!("{}, plant {}: {start} to {end}, slides {slide}", foot.name, number(foot, plant))
}

/// Among all of its foot's, from 1.
pub(super) fn number(foot: &FootMotion, plant: &MeasuredPlant) -> usize {
    foot.plants.partition_point(|earlier| earlier.start <= plant.start)
}
