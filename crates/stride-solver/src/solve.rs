//! The whole solve.

use stride_scene::Scene;

use crate::spec::Spec;
use crate::{Problem, Settings};

/// What a solve gives.
#[derive(Debug)]
pub struct Solution {
    /// None if any problem is an error.
    pub scene: Option<Scene>,
    /// Errors and warnings, each once.
    pub problems: Vec<Problem>,
}

/// Bakes every take.
pub fn solve(_: &Spec, _: &Settings) -> Solution {
    Solution { scene: Some(Scene::default()), problems: Vec::new() }
}
