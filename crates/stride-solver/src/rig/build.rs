//! The order in which a rig is put together.

use glam::DQuat;
use stride_anatomy::{Body, Given, Skeleton};
use stride_motion::retarget::Fit;
use stride_motion::space::Handles;
use stride_scene::{Pose, Scene};

use super::ball::Ball;
use super::figure::SquashNode;
use super::{Rig, body, clips, declare, import, stretch};
use crate::problem::OrReport;
use crate::spec::{self, Size};
use crate::{Problem, Settings};

impl Rig {
    /// `actors` are all that use it. A rig that has errors is still made as far as it can be, so that the
    /// names in its actors can be checked.
    pub(crate) fn build(
        spec: &spec::Rig,
        actors: &[&spec::Actor],
        settings: &Settings,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let scene = spec.import.as_ref().map_or_else(Scene::default, |import| crate::world::shown(&import.scene));
        let mut rig =
            Self { scene, forward_given: spec.forward.is_some(), imported: spec.import.is_some(), ..Self::default() };

        // What is added to an import is written for the finished rig; in a declared rig it is the data to be fitted.
        // A ball keeps its own measures, so nothing is fitted after one.
        let fits_first = spec.import.is_some() || spec.ball.is_some();
        let fit = if fits_first { fit_data(&mut rig.scene, spec, problems) } else { Fit::NONE };
        rig.ball = spec.ball.as_ref().and_then(|ball| Ball::build(&sized(ball, spec), &mut rig.scene, problems));
        declare::add_parts(&mut rig, spec, settings, problems);
        let legs: Vec<_> = spec.legs.iter().filter_map(|leg| declare::leg_over(&rig, leg, problems)).collect();
        rig.legs.extend(legs);
        body::note_parts(&mut rig, spec, problems);
        clips::add(&mut rig, spec, fit, settings, problems);
        if !fits_first {
            fit_data(&mut rig.scene, spec, problems);
        }

        if spec.ball.is_none() && !rig.scene.nodes.is_empty() && actors.iter().any(|actor| actor.squashes()) {
            rig.figure = Some(SquashNode::add(&mut rig));
        }
        let stretches: Vec<_> = actors.iter().flat_map(|actor| &actor.stretches).collect();
        stretch::prepare(&mut rig, spec, &stretches, problems);
        rig.handles = rig.figure.map_or_else(|| Handles::of(&rig.scene), |figure| figure.handles(&rig));
        rig.bounds = rig.scene.bounds(&Pose::rest(&rig.scene));
        if !problems.iter().any(Problem::is_error) {
            problems.extend(rig.fault(spec));
        }
        rig
    }

    fn fault(&self, spec: &spec::Rig) -> Option<Problem> {
        let error = |fault: String| Problem::error(spec.name.origin, format!("rig '{}' {fault}", spec.name.text));
        if self.scene.nodes.is_empty() {
            return Some(error("is empty".into()).hint("give it a `from:`, a `bone`, a `chain` or a `ball`"));
        }
        self.scene.validate().err().map(|invalid| error(format!("is too large or too small to store: {invalid}")))
    }
}

/// Resizes the data, and turns it upright and to face +Z.
fn fit_data(scene: &mut Scene, spec: &spec::Rig, problems: &mut Vec<Problem>) -> Fit {
    let size = spec.size.filter(|_| !scene.nodes.is_empty());
    let body = spec.import.as_ref().and_then(|_| Body::of(&Skeleton::new(scene, None), &Given::default()));
    let body = body.filter(|body| !body.legs.is_empty());
    let factor =
        size.and_then(|size| import::resize(scene, size, body.as_ref(), &spec.name).or_report(problems)).unwrap_or(1.0);
    let turn = DQuat::from_rotation_y(spec.forward.map_or(0.0, |forward| -libm::atan2(forward.x, forward.z)))
        * body.map_or(DQuat::IDENTITY, |body| body.righting());
    if turn != DQuat::IDENTITY {
        import::turn(scene, turn);
    }
    Fit { factor, turn }
}

/// A ball that has no import takes the rig's size itself.
fn sized(ball: &spec::Ball, rig: &spec::Rig) -> spec::Ball {
    let radius = match rig.size.filter(|_| rig.import.is_none()) {
        Some(Size::Height(height)) => Some(height / 2.0),
        Some(Size::Scale(factor)) => ball.radius.map(|radius| radius * factor),
        None => ball.radius,
    };
    spec::Ball { radius, ..ball.clone() }
}
