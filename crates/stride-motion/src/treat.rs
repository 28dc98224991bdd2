//! Which jobs are asked for on a clip, and the order in which they are done. Flags and `clip` blocks both come here.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use glam::DVec3;
use stride_scene::notes::TravelNote;
use stride_scene::{Clip, NodeId, Scene};

use crate::clean::{Changes, Cleaning, clean};
use crate::puppet::Puppet;
use crate::take::Take;
use crate::travel::{Spot, Travel};
use crate::{cut, hold, looping, mirror, root};

/// Jobs on a clip. The default does none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Treatment {
    /// What to clean.
    pub clean: Option<Cleaning>,
    /// Whether to swap left and right.
    pub mirror: bool,
    /// Whether to cut out the best cycle, and close that.
    pub find_loop: bool,
    /// Whether to close the seam.
    pub close_loop: bool,
    /// What becomes of the travel.
    pub travel: Option<Rooting>,
}

/// Where a take's travel goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rooting {
    /// Nowhere.
    InPlace,
    /// On this node or, with none, on each body's own root.
    OnRoot(Option<NodeId>),
}

/// What was done to a clip.
#[derive(Clone, Debug, Default)]
pub struct Treated {
    /// For each body that was cleaned.
    pub cleaned: Vec<Changes>,
    /// The cycle that was found, in the seconds of the clip as it was.
    pub cycle: Option<Range<f64>>,
}

/// Why a job cannot be done.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// To follow the clip's name.
    pub fault: String,
    /// What to do about it.
    pub hint: &'static str,
}

impl Treatment {
    /// Whether it has any job to do.
    pub fn is_needed(&self) -> bool {
        self.clean.is_some() || self.mirror || self.find_loop || self.close_loop || self.travel.is_some()
    }

    /// The clip with every job done, for each of the scene's puppets. The first one's cycle is that of all.
    pub fn apply(&self, scene: &Scene, puppets: &[Puppet], clip: &Clip) -> Result<(Clip, Treated), Refusal> {
        let Some(first) = puppets.first() else {
            return Err(Refusal { fault: "moves no skeleton".into(), hint: "this edit needs a body, with joints" });
        };
        let (mut clip, mut done) = (clip.clone(), Treated::default());
        let mut take = Take::of(scene, &clip);
        for puppet in puppets {
            done.cleaned.extend(self.clean.map(|cleaning| puppet.upright(&mut take, |it| clean(puppet, it, cleaning))));
            if self.mirror {
                let partners = puppet.upright(&mut take, |take| mirror::mirror(puppet, take));
                mirror_notes(&mut clip, puppet, &partners);
            }
        }
        if self.find_loop {
            let frames = first.upright(&mut take, |take| looping::best_cycle(first, take)).ok_or_else(|| Refusal {
                fault: "has no cycle in it: it never comes back to a pose".into(),
                hint: "give the part to keep as a range, and loop that",
            })?;
            let seconds = take.time(frames.start)..take.time(frames.end);
            take = Take { start: 0.0, fps: take.fps, poses: take.poses.drain(frames.start..=frames.end).collect() };
            (clip, done.cycle) = (cut::part(&clip, seconds.clone()), Some(seconds));
        }
        let mut notes = clip.notes();
        notes.looping |= self.find_loop || self.close_loop;
        for puppet in puppets {
            if self.find_loop || self.close_loop {
                puppet.upright(&mut take, |take| looping::close(puppet, take));
            }
            match self.travel {
                Some(Rooting::InPlace) => {
                    let travel = puppet.upright(&mut take, |take| hold_in_place(puppet, take));
                    let frames = travel.frames.iter().map(|it| it.position.extend(it.heading).to_array()).collect();
                    let actor = puppet.actor().filter(|_| root::travels(&travel));
                    notes.travel.extend(actor.map(|actor| TravelNote { actor: actor.into(), frames }));
                }
                Some(Rooting::OnRoot(named)) => {
                    let holder = holder(puppet, named)?;
                    puppet.upright(&mut take, |take| put_on_root(puppet, take, holder));
                    notes.travel.retain(|note| Some(&*note.actor) != puppet.actor());
                }
                None => {}
            }
        }
        clip.set_notes(&notes);
        take.store(scene, &mut clip);
        Ok((clip, done))
    }
}

/// Takes the travel out. A modelled character goes on facing as its clip began, and a capture is turned to +Z.
fn hold_in_place(puppet: &Puppet, take: &mut Take) -> Travel {
    let (scene, body) = (puppet.scene, &puppet.body);
    let mut travel = root::measure(scene, &puppet.pelvis, &take.poses, take.fps);
    if body.has_mesh {
        let Spot { position, heading, .. } = travel.frames[0];
        let facing = if position == DVec3::ZERO { heading } else { libm::atan2(body.forward.x, body.forward.z) };
        travel.frames.iter_mut().for_each(|spot| spot.heading -= (facing / FRAC_PI_2).round() * FRAC_PI_2);
    }
    let back: Vec<_> = travel.frames.iter().map(|spot| spot.matrix().inverse()).collect();
    root::carry(scene, &puppet.pelvis, &mut take.poses, &back);
    travel
}

/// Moves the travel to a node above the body. That of a cycle in place comes from its feet.
pub(crate) fn put_on_root(puppet: &Puppet, take: &mut Take, holder: NodeId) {
    let treadmill = puppet.contacts(take).treadmill;
    let travel = hold_in_place(puppet, take);
    root::put_on(puppet.scene, holder, &mut take.poses, &hold::on_treadmill(&travel, treadmill));
}

fn holder(puppet: &Puppet, named: Option<NodeId>) -> Result<NodeId, Refusal> {
    let (scene, hint) = (puppet.scene, "name a node that the hips and the feet hang from");
    let holder = named.or(puppet.root()).ok_or(Refusal { fault: "has no root to put its travel on".into(), hint })?;
    if puppet.body.carriers.iter().all(|&carrier| scene.ancestors(carrier).any(|above| above == holder)) {
        return Ok(holder);
    }
    Err(Refusal {
        fault: format!("cannot have its travel on '{}', which is not above the body", scene[holder].name),
        hint,
    })
}

/// Mirrors what a bake has noted of an actor's footfalls and travel.
fn mirror_notes(clip: &mut Clip, puppet: &Puppet, partners: &[Option<NodeId>]) {
    let (scene, actor, mut notes) = (puppet.scene, puppet.actor(), clip.notes());
    let across = 2.0 * puppet.pelvis.place(&puppet.body.stand.world(scene)).x;
    for footfall in notes.footfalls.iter_mut().filter(|it| Some(&*it.actor) == actor) {
        let foot = puppet.skeleton.nodes().iter().find(|&&node| scene[node].name == footfall.foot);
        footfall.foot =
            foot.and_then(|foot| partners[foot.index()]).map_or(&footfall.foot, |it| &scene[it].name).clone();
        footfall.place[0] = across - footfall.place[0];
    }
    let frames = notes.travel.iter_mut().filter(|it| Some(&*it.actor) == actor).flat_map(|it| &mut it.frames);
    frames.for_each(|[x, _, _, heading]| (*x, *heading) = (-*x, -*heading));
    clip.set_notes(&notes);
}
