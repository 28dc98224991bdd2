//! Directing: `do` and its steps, notes on single moments, props and cameras.

use glam::DVec3;
use stride_solver::spec::{
    Action, Camera, Curve, Deed, Footstep, Go, Goal, Jump, Look, Model, Mount, Point, Prop, Purpose, Reach, Script,
    Shape, Target,
};

use super::Lowering;
use super::actor::play;
use crate::check::{Block, Placed};
use crate::report::Complaint;

/// The most steps in one `do`.
const MOST_STEPS: usize = 10_000;

impl Lowering<'_> {
    /// That of an actor, if it has a `do`.
    pub(super) fn script(&self, actor: &Block) -> Option<Script> {
        let block = actor.one("do")?;
        if let Some(span) =
            actor.written("facing").filter(|_| actor.get("facing").is_some_and(|it: Curve<f64>| it.keys.len() > 1))
        {
            let fault =
                Complaint::new(span, "beside 'do', 'facing' is only where the actor starts, and cannot be a curve");
            self.report.add(fault.hint("use `turn` steps"));
        }
        if let Some(extra) = block.blocks.get(MOST_STEPS) {
            self.report
                .add(Complaint::new(extra.span, format!("a 'do' may have {MOST_STEPS} steps, and this is one more")));
            return None;
        }
        let action = |step: &Block| Some(Action { origin: self.report.origin(step.span), deed: self.deed(step)? });
        Some(Script {
            origin: self.report.origin(block.span),
            actions: block.blocks.iter().filter_map(action).collect(),
        })
    }

    fn deed(&self, step: &Block) -> Option<Deed> {
        let reach = |purpose| Some(Deed::Reach(Reach { purpose, hand: step.get("hand"), time: step.get("time")? }));
        match step.kind.keyword {
            "go" => {
                let along = step.get("along").and_then(|name| self.find(&self.paths, &name, "path"));
                let goal = along.map(|&path| Goal::Along(path)).or(step.get("to").map(Goal::To))?;
                Some(Deed::Go(Go { goal, speed: step.get("speed") }))
            }
            "turn" => step.get("by").map(Deed::TurnBy).or(step.get("to").map(Deed::TurnTo)),
            "wait" => step.get("time").map(Deed::Wait).or(step.get("until").map(Deed::WaitUntil)),
            "play" => self.untimed(step, &["at"]).and_then(play).map(Deed::Play),
            "jump" => {
                Some(Deed::Jump(Jump { to: point(step, "to"), height: step.get("height"), squash: step.get("squash") }))
            }
            "look" => self.untimed(step, &["from", "until"]).map(|step| Deed::Look(step.get("at"))),
            "reach" => reach(Purpose::Touch(step.get("to")?)),
            "grab" => reach(Purpose::Grab(step.get("prop")?)),
            _ => reach(Purpose::Drop(step.get("prop"), point(step, "at"))),
        }
    }

    /// A step, unless it has one of the times that only the actor's own block of its kind has.
    fn untimed<'b>(&self, step: &'b Block, keys: &[&str]) -> Option<&'b Block> {
        let Some((key, span)) = keys.iter().find_map(|key| Some((key, step.written(key)?))) else { return Some(step) };
        let fault = Complaint::new(span, format!("a step has no '{key}': it begins when the one before it ends"));
        self.report.add(fault.hint("put `wait { until: ... }` before it"));
        None
    }

    pub(super) fn look(&self, block: &Block) -> Look {
        let (origin, from) = (self.report.origin(block.span), block.get("from").unwrap_or(0.0));
        if let Some(span) =
            block.written("until").filter(|_| block.get("until").is_some_and(|until: f64| until <= from))
        {
            self.report.add(Complaint::new(span, "this look does not end after it starts"));
        }
        Look { origin, at: block.get("at"), from, until: block.get("until") }
    }

    pub(super) fn prop(&self, block: &Block) -> Option<Prop> {
        let model = match block.get("shape") {
            Some(Shape::Capsule(_)) => {
                let fault = Complaint::new(block.written("shape")?, "a capsule runs along a bone, and a prop has none");
                return self.report.ok(Err(fault.hint("use `cylinder(radius, height)`")));
            }
            Some(shape) => Model::Shape(shape, block.get("color")),
            None => Model::File(self.import(block)??, block.get("scale").unwrap_or(1.0)),
        };
        Some(Prop { name: block.name.clone()?, model, at: point(block, "at")?, facing: block.get("facing")? })
    }

    pub(super) fn camera(&self, block: &Block) -> Option<Camera> {
        let along = block.get("along").and_then(|name| self.find(&self.paths, &name, "path"));
        let on = point(block, "at").map(Target::Point).or(block.get("follow").map(Target::Named));
        let mount = along.map(|&path| Mount::Along(path, block.get("speed"))).or(on.map(Mount::On))?;
        let (offset, look_at) = (block.get("offset"), block.get("look_at"));
        Some(Camera { name: block.name.clone()?, mount, offset, look_at, lens: block.get("lens")? })
    }
}

pub(super) fn footstep(block: &Block) -> Option<Footstep> {
    let place = block.get("at").or(block.get("move"))?;
    Some(Footstep {
        foot: block.get("foot")?,
        near: block.get("near")?,
        place,
        is_offset: block.written("move").is_some(),
    })
}

fn point(block: &Block, key: &str) -> Option<Point> {
    block.get(key).map(|Placed::<DVec3> { at, grounded }| Point { at, grounded })
}
