//! A body in a scene, with all that the jobs on its takes need.

use glam::{DAffine3, DQuat, DVec3};
use stride_anatomy::{Body, Contacts, Given, Skeleton};
use stride_scene::{NodeId, Pose, Scene};

use crate::legs::Creature;
use crate::root::Pelvis;
use crate::space::Handles;
use crate::take::Take;

/// How many of a take's poses show the way that its legs bend.
const TYPICAL: usize = 24;
/// A pose whose sides differ by more than this, in leg lengths, was not made to be stood in.
const LOPSIDED: f64 = 0.08;

/// One who acts in takes.
pub struct Puppet<'a> {
    /// Where it is.
    pub scene: &'a Scene,
    /// Its joints and their flesh.
    pub skeleton: Skeleton<'a>,
    /// Its parts.
    pub body: Body,
    /// The world matrices of its standing pose, turned to face +Z on y = 0.
    pub stand: Vec<DAffine3>,
    /// What tells its travel.
    pub pelvis: Pelvis,
}

impl<'a> Puppet<'a> {
    /// The body below `top` or, with none, that of the whole scene.
    pub fn of(scene: &'a Scene, top: Option<NodeId>, given: &Given) -> Option<Self> {
        let skeleton = Skeleton::new(scene, top);
        let body = Body::of(&skeleton, given).filter(|body| body.scale().is_normal())?;
        let stand: Vec<DAffine3> = body.stand.world(scene).into_iter().map(|world| body.squaring() * world).collect();
        Some(Self { scene, pelvis: Pelvis::of_body(&body, &stand), skeleton, body, stand })
    }

    /// Each actor of a baked scene, or the one body of any other.
    pub fn all(scene: &'a Scene) -> Vec<Self> {
        let actors: Vec<_> = scene.node_ids().filter(|&node| scene[node].notes().actor.is_some()).map(Some).collect();
        let tops = if actors.is_empty() { vec![None] } else { actors };
        tops.into_iter().filter_map(|top| Self::of(scene, top, &Given::default())).collect()
    }

    /// The node that is meant to hold its travel: the nearest that is above all of the body.
    pub fn root(&self) -> Option<NodeId> {
        let (scene, carriers) = (self.scene, &self.body.carriers);
        let holds_all = |&node: &NodeId| carriers.iter().all(|&it| scene.ancestors(it).any(|above| above == node));
        let is_joint = |node: NodeId| scene[node].bone || scene.skins.iter().any(|skin| skin.joints.contains(&node));
        scene
            .ancestors(self.body.root)
            .filter(holds_all)
            .find(|&node| is_joint(node) || scene[node].notes().actor.is_some())
    }

    /// The name of its top node, if it is an actor of a bake.
    pub fn actor(&self) -> Option<&'a str> {
        let (scene, root) = (self.scene, self.body.root);
        let top = [root].into_iter().chain(scene.ancestors(root)).find(|&node| scene[node].notes().actor.is_some());
        top.map(|top| &*scene[top].name)
    }

    /// Where a joint is when it stands.
    pub fn at(&self, joint: NodeId) -> DVec3 {
        self.stand[joint.index()].translation
    }

    /// Whether it stands in a frame of some motion, for want of a pose that was made for that.
    pub fn is_lopsided(&self) -> bool {
        let (body, middle) = (&self.body, self.pelvis.place(&self.stand));
        let ends = body.legs.iter().map(|leg| leg.foot).chain(body.arms.iter().flat_map(|arm| arm.hand));
        let off = |joint: NodeId| {
            let other = self.at(body.partner(joint)?) - middle;
            Some((self.at(joint) - middle).distance(other.with_x(-other.x)))
        };
        ends.filter_map(off).any(|off| off > LOPSIDED * body.scale())
    }

    /// Its legs, as they bend in some poses that face +Z. None if it has none.
    pub fn creature(&self, poses: &[Pose]) -> Option<Creature> {
        let typical = poses.iter().step_by(poses.len().div_ceil(TYPICAL).max(1)).map(|pose| pose.world(self.scene));
        let worlds: Vec<Vec<DAffine3>> = [self.stand.clone()].into_iter().chain(typical).collect();
        Creature::new(self.scene, &self.skeleton, self.body.legs.clone(), &worlds)
    }

    /// When its feet are still and its hands are down in a take that has +Y up.
    pub fn contacts(&self, take: &Take) -> Contacts {
        crate::hold::treads::contacts(&self.body, &take.worlds(self.scene), take.fps)
    }

    /// Does a job on one of the file's own takes with +Y up, and then turns it back.
    pub fn upright<T>(&self, take: &mut Take, job: impl FnOnce(&mut Take) -> T) -> T {
        let turn = |take: &mut Take, turn: DQuat| {
            if self.body.up != DVec3::Y {
                let handles = Handles::of(self.scene);
                take.poses.iter_mut().for_each(|pose| handles.carry(self.scene, pose, turn, DVec3::ZERO));
            }
        };
        turn(take, self.body.righting());
        let done = job(take);
        turn(take, self.body.righting().inverse());
        done
    }

    /// Moves the body in each pose, and leaves any root above it where it is.
    pub fn shift(&self, poses: &mut [Pose], shifts: impl IntoIterator<Item = DVec3>) {
        for (pose, shift) in poses.iter_mut().zip(shifts) {
            for &carrier in &self.body.carriers {
                let offset = crate::space::ParentSpace::of(carrier, self.scene, pose).offset(shift);
                pose[carrier].translation += offset;
            }
        }
    }
}
