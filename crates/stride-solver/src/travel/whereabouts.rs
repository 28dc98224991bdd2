//! Where the props and the actors of a shot are at any time, for those who go to them, look at them or film them.

use std::collections::{BTreeMap, HashMap};

use glam::DVec3;
use stride_motion::travel::Travel;
use stride_scene::Ground;

use crate::Problem;
use crate::spec::{self, Name, Point, Target};
use crate::world::locate;
use crate::world::prop::Prop;

/// In an actor's heights: how high the middle of its body is, where it carries things, and how high its eyes are.
const MIDDLE: f64 = 0.6;
const HANDS: DVec3 = DVec3::new(0.0, 0.6, 0.22);
const EYES: f64 = 0.92;

/// A target whose name has been looked up.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Thing {
    Point(Point),
    /// Among the shot's props.
    Prop(usize),
    /// Among the shot's actors.
    Actor(usize),
}

/// The names of a shot's props and actors.
pub(crate) struct Roll<'a> {
    shot: &'a spec::Shot,
    things: HashMap<&'a str, Thing>,
}

impl<'a> Roll<'a> {
    pub(crate) fn new(shot: &'a spec::Shot) -> Self {
        let actors =
            shot.actors.iter().enumerate().map(|(index, actor)| (actor.name.text.as_str(), Thing::Actor(index)));
        let props = shot.props.iter().enumerate().map(|(index, prop)| (prop.name.text.as_str(), Thing::Prop(index)));
        Self { shot, things: actors.chain(props).collect() }
    }

    pub(crate) fn find(&self, target: &Target) -> Result<Thing, Problem> {
        match target {
            Target::Point(point) => Ok(Thing::Point(*point)),
            Target::Named(name) => self.things.get(name.text.as_str()).copied().ok_or_else(|| {
                let actors = self.shot.actors.iter().map(|actor| actor.name.text.clone());
                Problem::unknown("prop or actor", name, self.prop_names().chain(actors).collect())
            }),
        }
    }

    pub(crate) fn prop(&self, name: &Name) -> Result<usize, Problem> {
        match self.things.get(name.text.as_str()) {
            Some(&Thing::Prop(prop)) => Ok(prop),
            _ => Err(Problem::unknown("prop", name, self.prop_names().collect())),
        }
    }

    fn prop_names(&self) -> impl Iterator<Item = String> {
        self.shot.props.iter().map(|prop| prop.name.text.clone())
    }
}

/// Where things are through a shot.
pub(crate) struct Whereabouts<'a> {
    pub(crate) ground: &'a Ground,
    pub(crate) props: &'a [Prop<'a>],
    /// Those that anyone needs to find.
    pub(crate) actors: BTreeMap<usize, Silhouette>,
    /// For each prop, each time that it is taken or put down, in order, with the actor that does so.
    pub(crate) moves: Vec<Vec<(f64, usize, Keeping)>>,
}

/// An actor as others see it.
pub(crate) struct Silhouette {
    /// On the ground.
    pub(crate) travel: Travel,
    pub(crate) radius: f64,
    pub(crate) height: f64,
}

/// Where a prop is for a while.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Keeping {
    /// With its origin here.
    Lying(DVec3),
    /// In the hand of this actor.
    Held(usize),
}

/// Something at one moment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sighting {
    /// Its top node.
    pub(crate) origin: DVec3,
    /// What a camera frames, and a hand reaches for.
    pub(crate) middle: DVec3,
    /// What eyes meet.
    pub(crate) face: DVec3,
    /// In plan.
    pub(crate) radius: f64,
}

impl Whereabouts<'_> {
    /// A pair is on the storey nearest `level`.
    pub(crate) fn of(&self, thing: Thing, time: f64, level: f64) -> Sighting {
        match thing {
            Thing::Point(point) => Sighting::at(locate(point, level, self.ground)),
            Thing::Actor(actor) => self.actor(actor, time, DVec3::Y * MIDDLE),
            Thing::Prop(prop) => self.prop(prop, self.keeping(prop, time, None), time),
        }
    }

    /// What was last done with a prop by some time, by any actor `but` one.
    pub(crate) fn keeping(&self, prop: usize, time: f64, but: Option<usize>) -> Option<Keeping> {
        let done = &self.moves[prop][..self.moves[prop].partition_point(|&(at, ..)| at <= time)];
        done.iter().rfind(|&&(_, actor, _)| Some(actor) != but).map(|&(.., keeping)| keeping)
    }

    /// With no keeping, it is where it started.
    pub(crate) fn prop(&self, index: usize, keeping: Option<Keeping>, time: f64) -> Sighting {
        let prop = &self.props[index];
        let start = prop.start(self.ground);
        let to_middle = start.transform_vector3(prop.bounds.center());
        let origin = match keeping {
            None => start.translation,
            Some(Keeping::Lying(origin)) => origin,
            Some(Keeping::Held(actor)) => self.actor(actor, time, HANDS).middle - to_middle,
        };
        Sighting { origin, radius: prop.radius(), ..Sighting::at(origin + to_middle) }
    }

    fn actor(&self, actor: usize, time: f64, middle: DVec3) -> Sighting {
        // One that has an error is nowhere, and the bake will fail.
        let Some(Silhouette { travel, radius, height }) = self.actors.get(&actor) else {
            return Sighting::at(DVec3::ZERO);
        };
        let spot = travel.at(time);
        let own = |point: DVec3| spot.matrix().transform_point3(point * height);
        Sighting { origin: spot.position, middle: own(middle), face: own(DVec3::Y * EYES), radius: *radius }
    }
}

impl Sighting {
    fn at(point: DVec3) -> Self {
        Self { origin: point, middle: point, face: point, radius: 0.0 }
    }
}
