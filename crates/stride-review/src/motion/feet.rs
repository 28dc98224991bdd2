//! When feet are down, and how far they slide and sink.
//!
//! A foot that rolls or pivots is not sliding: at each moment some point of it is still. So from frame to frame
//! a foot slides by as little as any of its joints, or any point that touches the ground, moves in plan.

use glam::{DAffine3, DVec3, Vec3Swizzles};
use serde::Serialize;
use stride_anatomy::Leg;
use stride_scene::NodeId;

use super::travel::between;
use super::{Actor, AllowedLeg, MeasuredFloor, Measurer, Peak};

/// A point touches the ground within this share of its leg's length.
const TOUCH: f64 = 0.005;
/// A foot has left the ground, and not just flickered, once it is this high.
const LIFTED: f64 = 4.0 * TOUCH;
/// A foot that never comes down, but does come this near, is taken to stand at its lowest.
const FLOATING: f64 = 0.05;
/// The same for a bare skeleton, whose joints are well above the soles that it lacks.
const BARE_FLOATING: f64 = 0.15;
/// A captured floor is never quite level, so another tool's foot stands at its lowest within this many seconds.
const NEARBY: f64 = 0.6;
/// A clip whose lowest sole is this near y = 0, in leg lengths, was made on it.
const OWN_FLOOR: std::ops::Range<f64> = -0.3..0.5;
/// A leg whose hip is less than this share of its usual height above its foot lies on the ground and bears nothing.
const LYING: f64 = 0.3;
/// How far into a riser a toe may be.
const RISER: f64 = 0.01;

/// What one foot does in a clip.
#[derive(Clone, Debug, Serialize)]
pub struct FootMotion {
    /// The name of its joint.
    pub name: String,
    /// Of its lowest point above the ground, at each frame.
    #[serde(skip)]
    pub heights: Vec<f64>,
    /// In order of time.
    pub plants: Vec<MeasuredPlant>,
    /// Its deepest point below the ground, in metres.
    pub sink: Peak,
    /// Its leg's greatest length, as a share of the usual.
    pub extension: Peak,
    /// The same while it is planted. In the air, animators stretch legs on purpose.
    #[serde(skip)]
    pub planted_extension: Peak,
}

/// One stay of a foot on the ground.
#[derive(Clone, Debug, Serialize)]
pub struct MeasuredPlant {
    /// The first frame at which it touches, in seconds.
    pub start: f64,
    /// The last.
    pub end: f64,
    /// The middle of the footprint.
    #[serde(serialize_with = "as_array")]
    pub place: DVec3,
    /// How far it slides from frame to frame, in all, in metres.
    pub slide: f64,
    /// The farthest that it strays between two frames, as a player interpolates.
    pub between_keys: f64,
}

fn as_array<S: serde::Serializer>(point: &DVec3, serializer: S) -> Result<S::Ok, S::Error> {
    point.to_array().serialize(serializer)
}

impl Measurer<'_> {
    pub(super) fn feet(&self, actor: &Actor, carry: &[DAffine3]) -> Vec<FootMotion> {
        if actor.legs.is_empty() {
            return Vec::new();
        }
        let mut world = vec![DAffine3::IDENTITY; self.player.scene.nodes.len()];
        let mut floors = self.floors(actor, carry);
        let feet: Vec<FootTrace> = actor.legs.iter().map(|limb| FootTrace::new(self, actor, &limb.leg)).collect();
        let mut posed: Vec<NodeId> = feet.iter().flat_map(|foot| foot.posed(self)).collect();
        posed.sort_unstable();
        posed.dedup();
        let mut pose = |place: f64, each: &mut dyn FnMut(usize, Sample)| {
            let (frame, carry) = (place as usize, between(carry, place));
            let next = self.times[(frame + 1).min(self.times.len() - 1)];
            self.player.place(
                posed.iter().copied(),
                self.times[frame] + (next - self.times[frame]) * place.fract(),
                &mut world,
            );
            feet.iter().enumerate().for_each(|(index, foot)| each(index, foot.sample(&world, &carry)));
        };

        let mut heights = vec![Vec::new(); feet.len()];
        (0..self.times.len()).for_each(|frame| {
            pose(frame as f64, &mut |index, sample| heights[index].push(least(&sample.gaps(&floors[index][frame]))));
        });
        // Other people's clips are not always made on y = 0. Feet that never come near it have another floor.
        let (bottom, length) = (least(&heights.concat()), actor.legs[0].leg.length);
        if actor.note.is_none() && self.ground.is_plane() && !actor.bare && !OWN_FLOOR.contains(&(bottom / length)) {
            floors.iter_mut().flatten().for_each(|floor| floor.level = Some(bottom));
            heights.iter_mut().flatten().for_each(|height| *height -= bottom);
        }

        let walk = |(((foot, heights), floors), limb): (((_, Vec<f64>), _), &AllowedLeg)| {
            // Only another tool's clips may roll about on the floor.
            let stand = actor.anatomy.as_ref().filter(|_| actor.note.is_none()).map(|body| &body.stand);
            let (scene, leg) = (self.player.scene, &limb.leg);
            let rise = stand.map(|stand| (stand.world_of(scene, leg.hip()).translation - leg.foot_in(scene, stand)).y);
            let least_rise = rise.filter(|&rise| rise > 0.5 * leg.length).map_or(f64::MIN, |rise| LYING * rise);
            FootTally::new(foot, floors, self.standing_heights(actor, foot, &heights), least_rise)
        };
        let mut walks: Vec<FootTally> = feet.iter().zip(heights).zip(floors).zip(&actor.legs).map(walk).collect();
        for (frame, &time) in self.times.iter().enumerate() {
            pose(frame as f64, &mut |index, sample| walks[index].add(time, sample));
            pose(frame as f64 + 0.5, &mut |index, sample| walks[index].halfway = sample.points);
        }
        walks.into_iter().map(|walk| walk.finish(self.times)).collect()
    }

    /// At each frame, the height above the floor at which a foot is down, given those of its lowest point.
    fn standing_heights(&self, actor: &Actor, foot: &FootTrace, heights: &[f64]) -> Vec<f64> {
        let most = if actor.bare { BARE_FLOATING } else { FLOATING };
        let standing =
            |lowest: f64| if (0.5 * TOUCH..most).contains(&(lowest / foot.leg.length)) { lowest } else { 0.0 };
        if actor.note.is_some() {
            return vec![standing(least(heights)); heights.len()];
        }
        let frame = |time: f64| self.times.partition_point(|&other| other < time);
        self.times.iter().map(|time| standing(least(&heights[frame(time - NEARBY)..frame(time + NEARBY)]))).collect()
    }
}

fn least(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::INFINITY, f64::min)
}

/// The length of a leg's bones in a pose, with any gap between them and a detached foot.
fn span(leg: &Leg, world: &[DAffine3]) -> f64 {
    let joints: Vec<DVec3> =
        leg.bones.iter().map(|bone| world[bone.index()].translation).chain([leg.foot_at(world)]).collect();
    joints.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

struct FootTrace<'a> {
    name: &'a str,
    leg: &'a Leg,
    /// The foot's joint and those below it.
    joints: Vec<NodeId>,
}

/// A foot at one time.
struct Sample {
    /// Its sole, and then its joints.
    points: Vec<DVec3>,
    sole: usize,
    span: f64,
    /// How far its hip is above it.
    rise: f64,
}

impl<'a> FootTrace<'a> {
    fn new(take: &'a Measurer, actor: &Actor, leg: &'a Leg) -> Self {
        let scene = take.player.scene;
        let mut joints = vec![leg.foot];
        for &node in &actor.nodes {
            if scene[node].parent.is_some_and(|parent| joints.binary_search(&parent).is_ok()) {
                joints.push(node);
            }
        }
        Self { name: &scene[leg.foot].name, leg, joints }
    }

    /// All that must be posed to place it, with repeats.
    fn posed(&self, take: &Measurer) -> Vec<NodeId> {
        let mut own: Vec<NodeId> =
            self.leg.sole.joints().chain(self.joints.iter().chain(&self.leg.bones).copied()).collect();
        own.sort_unstable();
        own.dedup();
        own.iter().flat_map(|&node| take.player.scene.ancestors(node).chain([node])).collect()
    }

    fn sample(&self, world: &[DAffine3], carry: &DAffine3) -> Sample {
        let mut points: Vec<DVec3> = self.leg.sole.points(world).collect();
        let sole = points.len();
        points
            .extend(self.joints.iter().map(|joint| world[joint.index()].translation).chain([self.leg.foot_at(world)]));
        points.iter_mut().for_each(|point| *point = carry.transform_point3(*point));
        Sample {
            points,
            sole,
            span: span(self.leg, world),
            rise: (world[self.leg.hip().index()].translation - self.leg.foot_at(world)).y,
        }
    }
}

impl Sample {
    /// Of each point of the sole above the ground; infinite beyond its edge.
    fn gaps(&self, floor: &MeasuredFloor) -> Vec<f64> {
        self.points[..self.sole].iter().map(|&point| floor.gap(point).unwrap_or(f64::INFINITY)).collect()
    }
}

/// A foot's measurements so far.
struct FootTally<'a> {
    foot: &'a FootTrace<'a>,
    /// At each frame.
    floors: Vec<MeasuredFloor<'a>>,
    /// How far above it its hip must be for it to be planted.
    least_rise: f64,
    /// The height at which it is down, at each frame.
    standing: Vec<f64>,
    motion: FootMotion,
    spans: Vec<f64>,
    /// Its points at the last frame, and whether each of the sole's touched.
    last: (Vec<DVec3>, Vec<bool>),
    halfway: Vec<DVec3>,
    lifted: bool,
    /// The most points that have touched at once in this plant.
    flattest: usize,
}

impl<'a> FootTally<'a> {
    fn new(foot: &'a FootTrace<'a>, floors: Vec<MeasuredFloor<'a>>, standing: Vec<f64>, least_rise: f64) -> Self {
        let (name, peak) = (foot.name.into(), Peak::default());
        Self {
            foot,
            floors,
            least_rise,
            standing,
            motion: FootMotion {
                name,
                heights: Vec::new(),
                plants: Vec::new(),
                sink: peak,
                extension: peak,
                planted_extension: peak,
            },
            spans: Vec::new(),
            last: Default::default(),
            halfway: Vec::new(),
            lifted: true,
            flattest: 0,
        }
    }

    fn add(&mut self, time: f64, sample: Sample) {
        let floor = self.floors[self.motion.heights.len()];
        let (gaps, length) = (sample.gaps(&floor), self.foot.leg.length);
        let standing = self.standing[self.motion.heights.len()];
        let touching: Vec<bool> =
            gaps.iter().map(|gap| gap - standing < TOUCH * length && sample.rise > self.least_rise).collect();
        let sunk = sample.points.iter().zip(&gaps).filter(|(_, gap)| -**gap > self.motion.sink.value);
        let depth = sunk.map(|(&point, _)| floor.depth(point, RISER * length)).fold(0.0, f64::max);
        self.motion.sink.raise(depth, time);
        if touching.contains(&true) {
            self.stand(time, &sample, &touching);
        }
        let height = least(&gaps);
        self.lifted |= height - standing > LIFTED * length;
        self.motion.heights.push(if height.is_finite() { height } else { sample.points[0].y });
        self.spans.push(sample.span);
        self.last = (sample.points, touching);
    }

    fn stand(&mut self, time: f64, sample: &Sample, touching: &[bool]) {
        if std::mem::take(&mut self.lifted) {
            self.flattest = 0;
            self.motion.plants.push(MeasuredPlant {
                start: time,
                end: time,
                place: DVec3::ZERO,
                slide: 0.0,
                between_keys: 0.0,
            });
        }
        let Some(plant) = self.motion.plants.last_mut() else { return };
        plant.end = time;
        let print: Vec<DVec3> =
            sample.points.iter().zip(touching).filter(|(_, t)| **t).map(|(point, _)| *point).collect();
        if print.len() > self.flattest {
            (self.flattest, plant.place) = (print.len(), print.iter().sum::<DVec3>() / print.len() as f64);
        }
        let (before, touched) = &self.last;
        if !touched.contains(&true) {
            return;
        }
        let may_be_still = |&point: &usize| point >= sample.sole || touching[point] || touched[point];
        let moved = |point: usize| before[point].xz().distance(sample.points[point].xz());
        if let Some(still) = (0..before.len()).filter(may_be_still).min_by(|&a, &b| moved(a).total_cmp(&moved(b))) {
            let stray = self.halfway[still].xz().distance(before[still].midpoint(sample.points[still]).xz());
            (plant.slide, plant.between_keys) = (plant.slide + moved(still), plant.between_keys.max(stray));
        }
    }

    fn finish(mut self, times: &[f64]) -> FootMotion {
        // A clip from another rig may hold the bones at other lengths throughout.
        let mut sorted = self.spans.clone();
        let usual = sorted.select_nth_unstable_by(times.len() / 4, f64::total_cmp).1.max(self.foot.leg.length);
        self.spans.iter().zip(times).for_each(|(span, &time)| self.motion.extension.raise(span / usual, time));
        for plant in &self.motion.plants {
            let frames =
                times.partition_point(|&time| time < plant.start)..times.partition_point(|&time| time <= plant.end);
            frames.for_each(|frame| self.motion.planted_extension.raise(self.spans[frame] / usual, times[frame]));
        }
        self.motion
    }
}
