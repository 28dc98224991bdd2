//! The lines of a clip that are there to be read: travel, footfalls, slide and a few poses.
//!
//! They rest on thresholds, such as when a foot touches, which noise can tip. So they are not compared; any change
//! of motion that alters them also alters a joint's line.

use glam::DVec3;
use serde_json::Value as Json;
use stride_scene::{Clip, Scene};

use crate::motion::{Actor, ActorMotion, Cast, FootMotion, Motion};
use crate::player::Player;
use crate::wording::{count, fixed, length};

const POSES: usize = 5;
const MOST_FOOTFALLS: usize = 16;

pub(super) fn of_clip(scene: &Scene, cast: &Cast, clip: &Clip) -> Vec<String> {
    let (motion, mut remarks) = (Motion::measure(scene, cast, clip), Vec::new());
    for moved in &motion.actors {
        let actor = &cast.actors[moved.actor];
        let player = Player::new(&actor.excerpt.scene, Some(&moved.clip));
        let place = if moved.in_place { ", in place" } else { "" };
        remarks.push(format!("actor {} travels {}{place}", Json::from(&*actor.name), length(moved.distance())));
        remarks.extend(moved.feet.iter().map(footfalls));
        let mut frames: Vec<usize> = (0..POSES).map(|k| k * (motion.times.len() - 1) / (POSES - 1)).collect();
        frames.dedup();
        remarks.extend(frames.into_iter().map(|frame| pose(&player, actor, moved, frame, motion.times[frame])));
    }
    remarks
}

fn footfalls(foot: &FootMotion) -> String {
    let name = Json::from(&*foot.name);
    let Some(worst) = foot.plants.iter().map(|plant| plant.slide).reduce(f64::max) else {
        return format!("foot {name} never lands");
    };
    let times: Vec<String> = foot.plants.iter().take(MOST_FOOTFALLS).map(|plant| fixed(plant.start, 2)).collect();
    let more = if foot.plants.len() > MOST_FOOTFALLS { " ..." } else { "" };
    let (plants, slide) = (count(foot.plants.len(), "plant"), fixed(worst * 1e3, 0));
    format!("foot {name} slides {slide} mm at most in {plants}, at {}{more} s", times.join(" "))
}

fn pose(player: &Player, actor: &Actor, moved: &ActorMotion, frame: usize, time: f64) -> String {
    let point = |point: DVec3| format!("({})", point.to_array().map(|metres| fixed(metres, 2)).join(", "));
    let place = |node| point(moved.carry[frame].transform_point3(player.world_of(node, time).translation));
    let feet: Vec<String> = actor.legs.iter().map(|limb| place(limb.leg.foot)).collect();
    let feet = if feet.is_empty() { String::new() } else { format!(", feet {}", feet.join(" ")) };
    format!("at {} s: body {}{feet}", fixed(time, 2), place(actor.body))
}
