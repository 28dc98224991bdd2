//! Actors and their motion.

use glam::DVec3;
use stride_solver::spec::{
    Actor, Animate, Bounce, Curve, Cycle, Name, Pace, Place, Play, Step, Stretch, StrideSource, Wheel,
};

use super::mirror::{self, MirroredNames};
use super::{KnownRig, Lowering};
use crate::check::{Block, Placed};

impl Lowering<'_> {
    pub(super) fn actor(&self, block: &Block) -> Option<Actor> {
        let path = block.get("follow").and_then(|name| self.find(&self.paths, &name, "path"));
        let KnownRig { index, twins, is_sound } = self.find(&self.rigs, &block.get("rig")?, "rig")?;
        self.note_if_intact(block, *is_sound && path.is_some() == block.written("follow").is_some());
        let Placed { at, grounded } = block.get("at")?;
        let expected = |key| block.one("expect").and_then(|expect| expect.get(key));
        Some(Actor {
            name: block.name.clone()?,
            rig: *index,
            prefix: block.get("prefix").map(|prefix: Name| prefix.text).unwrap_or_default(),
            root: block.get("root"),
            place: path.map_or(Place::Point { at, grounded }, |&path| Place::Path(path)),
            start: block.get("start")?,
            side: block.get("side"),
            pace: block.get("speed").map(Pace::Speed).or_else(|| block.get("distance").map(Pace::Distance)),
            ease: block.get("ease").filter(|&ease| ease > 0.0),
            facing: block.get("facing"),
            turning: block.get("turning"),
            heading: block.get("heading"),
            script: self.script(block),
            looks: block.all("look").map(|look| self.look(look)).collect(),
            footsteps: block.all("footstep").filter_map(super::shot::footstep).collect(),
            avoid: block.get("avoid"),
            in_place: block.get("in_place")?,
            cycles: block.all("cycle").filter_map(|cycle| self.cycle(cycle)).collect(),
            idle: block.one("idle").and_then(|idle| idle.get("clip")),
            step: block.one("step").and_then(|step| self.step(step)),
            bounce: block.one("bounce").and_then(|bounce| self.bounce(bounce)),
            undulation: self.undulation(block),
            hitch: block.one("hitch").and_then(super::body::hitch),
            lean: self.lean(block),
            bend: block.get("bend")?,
            wheels: self
                .distinct(block.all("wheel"))
                .into_iter()
                .filter_map(|(_, block)| wheel(block, twins))
                .collect(),
            plays: block.all("play").filter_map(play).collect(),
            animate: block.all("animate").filter_map(|block| animate(block, twins)).collect(),
            stretches: block.all("stretch").filter_map(|block| stretch(block, twins)).collect(),
            springs: self.springs(block, twins),
            expect_slide: expected("slide"),
            expect_sink: expected("sink"),
        })
    }

    fn cycle(&self, block: &Block) -> Option<Cycle> {
        let stride = match (block.get("stride"), block.get("stride_bone")) {
            (_, Some(bone)) => StrideSource::Bone(bone, block.get("axis")?),
            (Some(length), None) => StrideSource::Given(length),
            (None, None) => StrideSource::Measured,
        };
        let origin = self.report.origin(block.span);
        Some(Cycle {
            origin,
            clip: block.get("clip"),
            stride,
            offset: block.get("offset")?,
            plant: block.get("plant")?,
        })
    }

    fn step(&self, block: &Block) -> Option<Step> {
        Some(Step {
            origin: self.report.origin(block.span),
            gait: block.get("gait")?,
            length: block.get("length"),
            height: block.get("height"),
            duty: block.get("duty"),
            swing: block.get("swing"),
            lift: block.get("lift"),
            phases: block.get("phases").unwrap_or_default(),
            bob: block.get("bob"),
            sway: block.get("sway"),
            tilt: block.get("tilt"),
        })
    }

    fn bounce(&self, block: &Block) -> Option<Bounce> {
        Some(Bounce {
            origin: self.report.origin(block.span),
            height: block.get("height")?,
            restitution: block.get("restitution")?,
            squash: block.get("squash")?,
            stretch: block.get("stretch")?,
            contact: block.get("contact")?,
            roll: block.get("roll"),
        })
    }
}

fn wheel(block: &Block, twins: &MirroredNames) -> Option<Wheel> {
    let bone = twins.bone(block.name.clone()?, block);
    Some(Wheel { bone, radius: block.get("radius"), axle: block.get("axle")?, steer: block.get("steer")? })
}

pub(super) fn play(block: &Block) -> Option<Play> {
    Some(Play {
        clip: block.get("clip")?,
        at: block.get("at")?,
        fade: block.get("fade")?,
        only: block.get("only"),
        plant: block.get("plant")?,
    })
}

pub(super) fn animate(block: &Block, twins: &MirroredNames) -> Option<Animate> {
    let on_side = |key, reflect: fn(DVec3, &Block) -> DVec3| {
        let mut curve: Curve<DVec3> = block.get(key)?;
        curve.keys.iter_mut().for_each(|(_, value)| *value = reflect(*value, block));
        Some(curve)
    };
    let (translation, turn) = (on_side("move", mirror::point), on_side("turn", mirror::angles));
    Some(Animate { bone: twins.bone(block.name.clone()?, block), translation, turn, scale: block.get("scale") })
}

fn stretch(block: &Block, twins: &MirroredNames) -> Option<Stretch> {
    Some(Stretch {
        bone: twins.bone(block.name.clone()?, block),
        by: block.get("by")?,
        squash_by: block.get("squash_by")?,
    })
}
