//! The actors of all shots, each once.

use std::collections::HashMap;

use stride_scene::NodeId;

use crate::problem::OrReport;
use crate::rig::Rig;
use crate::spec::{Actor, Spec};
use crate::{Bound, Problem, Settings};

/// The skeletons of the output. Actors of one name share one.
pub(crate) struct SharedRigs<'a> {
    /// In the order of their first appearances, which is that of their nodes.
    pub(super) members: Vec<Member<'a>>,
    by_name: HashMap<&'a str, usize>,
}

/// One skeleton of the output: its top node, and after it the nodes of its rig.
pub(super) struct Member<'a> {
    pub(super) actor: &'a Actor,
    pub(super) rig: &'a Rig,
    pub(super) top: NodeId,
}

impl<'a> SharedRigs<'a> {
    /// None if there are too many nodes.
    pub(crate) fn new(
        spec: &'a Spec,
        rigs: &[&'a Rig],
        settings: &Settings,
        problems: &mut Vec<Problem>,
    ) -> Option<Self> {
        let (mut shared, mut nodes) = (Self { members: Vec::new(), by_name: HashMap::new() }, 0);
        for actor in spec.shots.iter().flat_map(|shot| &shot.actors) {
            let index = *shared.by_name.entry(&actor.name.text).or_insert(shared.members.len());
            if index == shared.members.len() {
                shared.members.push(Member { actor, rig: rigs[actor.rig], top: NodeId::new(nodes) });
                nodes += 1 + rigs[actor.rig].scene.nodes.len();
            }
            problems.extend(conflict(shared.members[index].actor, actor));
        }
        problems.extend(clashes(spec));
        let origin = shared.members.last().map(|member| member.actor.name.origin).unwrap_or_default();
        settings.check(Bound::Nodes, nodes as f64, origin).or_report(problems).map(|()| shared)
    }

    pub(super) fn member(&self, actor: &Actor) -> &Member<'a> {
        &self.members[self.by_name[actor.name.text.as_str()]]
    }
}

impl Member<'_> {
    /// The output's copy of one of the rig's nodes.
    pub(super) fn node(&self, in_rig: NodeId) -> NodeId {
        NodeId::new(self.top.index() + 1 + in_rig.index())
    }
}

/// Each top node has one name, whichever shots it is in.
fn clashes(spec: &Spec) -> Vec<Problem> {
    let mut kinds: HashMap<&str, &str> = HashMap::new();
    kinds.extend(spec.ground.iter().filter(|ground| ground.export).map(|_| ("ground", "ground")));
    let named = spec.shots.iter().flat_map(|shot| {
        let (actors, props) =
            (shot.actors.iter().map(|it| (&it.name, "actor")), shot.props.iter().map(|it| (&it.name, "prop")));
        actors.chain(props).chain(shot.cameras.iter().map(|it| (&it.name, "camera")))
    });
    let clash = named.filter_map(|(name, kind)| {
        let owner = match *kinds.entry(&name.text).or_insert(kind) {
            first if first == kind => return None,
            "ground" => "the ground's node",
            "actor" => "an actor",
            "prop" => "a prop",
            _ => "a camera",
        };
        Some(
            Problem::error(name.origin, format!("'{}' is the name of {owner}", name.text))
                .hint(format!("rename the {kind}")),
        )
    });
    clash.collect()
}

fn conflict(first: &Actor, actor: &Actor) -> Option<Problem> {
    let name = &actor.name;
    let difference =
        [("rig", first.rig != actor.rig), ("prefix", first.prefix != actor.prefix)].into_iter().find(|it| it.1)?.0;
    let message = format!("actor '{}' has a different {difference} in an earlier scene", name.text);
    Some(
        Problem::error(name.origin, message)
            .hint("actors of one name share a skeleton; rename one, or make them agree"),
    )
}
