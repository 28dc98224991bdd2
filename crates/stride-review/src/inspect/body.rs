//! The parts of an actor's body, by name.

use std::fmt;

use serde::Serialize;
use stride_anatomy::{Arm, Side};
use stride_scene::NodeId;

use super::way;
use crate::motion::Actor;
use crate::wording::{Style, count};

/// With no legs, a shorter line of joints is a prop and no body.
const SHORTEST_LINE: usize = 4;

#[derive(Clone, Debug, Serialize)]
pub(super) struct BodyRow {
    actor: String,
    upright: bool,
    /// A unit `(x, z)`.
    forward: [f64; 2],
    stands_at_rest: bool,
    hips: String,
    trunk: Vec<String>,
    neck: Vec<String>,
    head: Option<String>,
    tails: Vec<Vec<String>>,
    arms: Vec<ArmRow>,
    wings: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Serialize)]
struct ArmRow {
    side: &'static str,
    shoulder: String,
    elbow: Option<String>,
    hand: Option<String>,
    fingers: usize,
}

impl BodyRow {
    pub(super) fn of(actor: &Actor) -> Option<Self> {
        let (scene, body) = (&actor.excerpt.scene, actor.anatomy.as_ref()?);
        let is_jointed = body.line.len() >= SHORTEST_LINE && (!scene.skins.is_empty() || scene[body.root].bone);
        let name = |joint: NodeId| scene[joint].name.clone();
        let names = |joints: &Vec<NodeId>| joints.iter().copied().map(name).collect();
        let arm = |arm: &Arm| ArmRow {
            side: if arm.side == Side::Left { "left" } else { "right" },
            shoulder: name(arm.shoulder()),
            elbow: arm.elbow().map(name),
            hand: arm.hand.map(name),
            fingers: arm.fingers.len(),
        };
        (!body.legs.is_empty() || is_jointed).then(|| Self {
            actor: actor.name.clone(),
            upright: body.upright,
            forward: [body.forward.x + 0.0, body.forward.z + 0.0],
            stands_at_rest: body.stands_at_rest,
            hips: name(body.root),
            trunk: names(&body.trunk),
            neck: names(&body.neck),
            head: body.head.map(name),
            tails: body.tails.iter().map(names).collect(),
            arms: body.arms.iter().map(arm).collect(),
            wings: body.appendages.iter().filter(|part| part.is_wing).map(|wing| names(&wing.chain)).collect(),
        })
    }
}

impl fmt::Display for BodyRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |name: &String| Style::Text.name(name);
        let posture = if self.upright { "upright" } else { "level" };
        let pose = if self.stands_at_rest { "" } else { ", in a pose other than its rest pose" };
        writeln!(
            f,
            "body of {}: {posture}, facing {}{pose}",
            name(&self.actor),
            way(self.forward[0], self.forward[1])
        )?;
        let single = [
            ("hips", std::slice::from_ref(&self.hips)),
            ("trunk", &self.trunk),
            ("neck", &self.neck),
            ("head", self.head.as_slice()),
        ];
        let several =
            self.tails.iter().map(|tail| ("tail", &tail[..])).chain(self.wings.iter().map(|wing| ("wing", &wing[..])));
        for (part, joints) in single.into_iter().chain(several) {
            match joints {
                [] => {}
                [only] => writeln!(f, "  {part}: {}", name(only))?,
                [first, .., last] => {
                    writeln!(f, "  {part}: {} to {}, {}", name(first), name(last), count(joints.len(), "joint"))?
                }
            }
        }
        self.arms.iter().try_for_each(|arm| {
            let joints: Vec<String> =
                [&arm.shoulder].into_iter().chain(&arm.elbow).chain(&arm.hand).map(name).collect();
            let fingers = if arm.fingers > 0 { format!(", {}", count(arm.fingers, "finger")) } else { String::new() };
            writeln!(f, "  {} arm: {}{fingers}", arm.side, joints.join(", "))
        })
    }
}
