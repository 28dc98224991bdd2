//! A scene at one moment.

use stride_scene::NodeId;

/// Every node of a scene at one moment. Lengths are in metres, in right-handed axes with +Y up.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose(Vec<NodePose>);

impl Pose {
    pub(crate) fn new(scene: &stride_scene::Scene, pose: &stride_scene::Pose) -> Self {
        let world = pose.world(scene);
        let node = |id: NodeId| NodePose {
            name: scene[id].name.clone(),
            parent: scene[id].parent.map(NodeId::index),
            translation: pose[id].translation.into(),
            rotation: pose[id].rotation.to_array(),
            scale: pose[id].scale.into(),
            position: world[id.index()].translation.into(),
            axes: world[id.index()].matrix3.to_cols_array_2d(),
            weights: pose.weights_of(scene, id).into(),
        };
        Self(scene.node_ids().map(node).collect())
    }

    /// In the order of [`Scene::node_names`](crate::Scene::node_names).
    pub fn nodes(&self) -> &[NodePose] {
        &self.0
    }

    /// The first node of exactly this name.
    pub fn node(&self, name: &str) -> Option<&NodePose> {
        self.0.iter().find(|node| node.name == name)
    }
}

/// One node at one moment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NodePose {
    /// May be empty.
    pub name: String,
    /// Its parent's place in [`Pose::nodes`], which is before its own.
    pub parent: Option<usize>,
    /// From its parent.
    pub translation: [f64; 3],
    /// From its parent, as a quaternion: x, y, z, w.
    pub rotation: [f64; 4],
    /// From its parent.
    pub scale: [f64; 3],
    /// Where it is in the world.
    pub position: [f64; 3],
    /// Its X, Y and Z axes in the world, with their scale. With `position`, they are the columns of its matrix.
    pub axes: [[f64; 3]; 3],
    /// Of its mesh's morph targets. Any that are missing at the end are 0.
    pub weights: Vec<f32>,
}
