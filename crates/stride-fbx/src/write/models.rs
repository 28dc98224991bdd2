//! Nodes, which FBX calls models.

use glam::{DAffine3, DQuat, DVec3};
use stride_host::{Diagnostic, WriteContext};
use stride_scene::{Node, NodeId, Scene, Transform};

use super::document::{FbxDocument, Id, ROOT};
use super::element::{Attribute, element};
use super::names::Namer;
use super::properties::Props;
use super::{attachments, euler};
use crate::DEEPEST_NODE;
use crate::record::Record;
use crate::space::{Basis, Rebase, X_TO_MINUS_Z, Y_TO_Z};

/// Roughly what a node takes, in the file and on the way there.
pub(super) const BYTES_EACH: u64 = 1024;

/// Where each node went. FBX has one scene, so a node that only another stage shows is hidden and holds nothing.
pub(super) struct Models(Vec<FbxModel>);

#[derive(Clone, Copy)]
pub(super) struct FbxModel {
    pub(super) id: Id,
    /// The model that shows the node's mesh, which is at the same place.
    pub(super) mesh_holder: Option<Id>,
    /// The attribute that is its camera.
    pub(super) lens: Option<Id>,
    pub(super) basis: Basis,
    pub(super) rebase: Rebase,
    /// At rest, in the file's space.
    pub(super) world: DAffine3,
    /// The `world` of the nearest model at or above it that is no limb.
    pub(super) armature: DAffine3,
    /// Its Euler angles at rest, in radians.
    pub(super) angles: DVec3,
    hidden: bool,
    /// 1 for a top model.
    depth: u32,
}

/// A model has one of these. A node that has more gets a child for each of the others.
#[derive(Clone, Copy, PartialEq)]
enum ModelRole {
    Limb,
    Mesh,
    Camera,
    Light,
    Null,
}

impl ModelRole {
    fn subclass(self) -> &'static str {
        match self {
            Self::Limb => "LimbNode",
            Self::Mesh => "Mesh",
            Self::Camera => "Camera",
            Self::Light => "Light",
            Self::Null => "Null",
        }
    }

    fn basis(self, factor: f64) -> Basis {
        let turn = match self {
            Self::Camera => X_TO_MINUS_Z.inverse(),
            Self::Light => Y_TO_Z.inverse(),
            _ => DQuat::IDENTITY,
        };
        Basis { turn, factor }
    }
}

impl Models {
    pub(super) fn write(scene: &Scene, space: Basis, document: &mut FbxDocument, context: &WriteContext) -> Self {
        let shown = scene.shown();
        let mut joints = vec![false; scene.nodes.len()];
        scene.skins.iter().flat_map(|skin| &skin.joints).for_each(|joint| joints[joint.index()] = true);
        let root = FbxModel {
            id: ROOT,
            mesh_holder: None,
            lens: None,
            basis: space,
            rebase: Rebase::new(space, space),
            world: DAffine3::IDENTITY,
            armature: DAffine3::IDENTITY,
            angles: DVec3::ZERO,
            hidden: false,
            depth: 0,
        };
        // Every name that can stay is taken first, so that none is given to another node.
        let mut names = (context.option("names") == Some("unique")).then(Namer::default);
        let is_free = |node: &Node| !node.name.is_empty() && names.as_mut().is_none_or(|names| names.take(&node.name));
        let keeps_name: Vec<bool> = scene.nodes.iter().map(is_free).collect();
        let mut writer = ModelWriter { scene, document, names, deepest: 0 };
        let mut models = Self(Vec::with_capacity(scene.nodes.len()));
        for (index, node) in scene.nodes.iter().enumerate() {
            let parent = node.parent.map_or(&root, |parent| models.get(parent));
            let roles = roles(scene, node, joints[index], shown[index]);
            let name = match &*node.name {
                own if keeps_name[index] => own.to_owned(),
                "" => writer.made_up(format!("node_{index}")),
                own => writer.made_up(own.to_owned()),
            };
            let model = writer.write(ModelSource { node, hidden: node.hidden || !shown[index] }, &name, &roles, parent);
            models.0.push(model);
        }
        if writer.deepest > DEEPEST_NODE {
            let message =
                format!("nodes are nested {} deep, and stride reads FBX only to {DEEPEST_NODE}", writer.deepest);
            context.warn(Diagnostic::warning("deep-hierarchy", message).hint("glTF has no such bound"));
        }
        models
    }

    pub(super) fn get(&self, node: NodeId) -> &FbxModel {
        &self.0[node.index()]
    }
}

fn roles(scene: &Scene, node: &Node, is_joint: bool, is_shown: bool) -> Vec<ModelRole> {
    let has_faces =
        node.mesh.is_some_and(|mesh| scene[mesh].primitives.iter().any(|part| !part.triangles().is_empty()));
    let roles = [
        (ModelRole::Limb, node.bone || is_joint),
        (ModelRole::Mesh, is_shown && has_faces),
        (ModelRole::Camera, is_shown && node.camera.is_some()),
        (ModelRole::Light, is_shown && node.light.is_some()),
    ];
    roles.into_iter().filter_map(|(role, has)| has.then_some(role)).collect()
}

/// What some models stand for.
#[derive(Clone, Copy)]
struct ModelSource<'a> {
    node: &'a Node,
    hidden: bool,
}

struct ModelWriter<'a, 'b> {
    scene: &'a Scene,
    document: &'a mut FbxDocument<'b>,
    /// None if names may repeat.
    names: Option<Namer>,
    deepest: u32,
}

impl<'a> ModelWriter<'a, '_> {
    fn made_up(&mut self, name: String) -> String {
        self.names.as_mut().map(|names| names.unique(&name, "").0).unwrap_or(name)
    }

    fn write(&mut self, source: ModelSource<'a>, name: &str, roles: &[ModelRole], parent: &FbxModel) -> FbxModel {
        let node = source.node;
        let (&role, others) = roles.split_first().unwrap_or((&ModelRole::Null, &[]));
        let record = Record {
            name: (node.name != name).then(|| node.name.clone()),
            unmarked_bone: role == ModelRole::Limb && !node.bone,
            ..Record::default()
        };
        let mut model = self.add(source, name, role, node.rest, parent, |props| props.custom(&node.properties, record));
        for &role in others {
            let name = self.made_up(format!("{name}_{}", role.subclass().to_lowercase()));
            let record = Record { stand_in: true, ..Record::default() };
            let holder = self.add(source, &name, role, Transform::IDENTITY, &model, |props| props.record(record));
            model.mesh_holder = model.mesh_holder.or(holder.mesh_holder);
            model.lens = model.lens.or(holder.lens);
        }
        model
    }

    fn add(
        &mut self,
        ModelSource { node, hidden }: ModelSource,
        name: &str,
        role: ModelRole,
        rest: Transform,
        parent: &FbxModel,
        custom: impl FnOnce(Props<'a>) -> Props<'a>,
    ) -> FbxModel {
        let basis = role.basis(parent.basis.factor);
        let rebase = Rebase::new(parent.basis, basis);
        let local = rebase.transform(rest);
        let angles = euler::nearest(local.rotation, DVec3::ZERO);
        let props = Props::default()
            // The parent's whole matrix applies. The default, 0, scales after the child's rotation.
            .choice("InheritType", 1)
            // Without it the SDK gives the model no attribute.
            .int("DefaultAttributeIndex", 0)
            .own_type("Lcl Translation", local.translation.to_array())
            .own_type("Lcl Rotation", angles.to_array().map(f64::to_degrees))
            .own_type("Lcl Scaling", local.scale.to_array());
        let props = match (hidden, parent.hidden) {
            (true, _) => props.own_type("Visibility", [0.0]),
            (false, true) => props.own_type("Visibility Inheritance", [0]),
            (false, false) => props,
        };
        let children = [
            element!("Version", 232),
            custom(props).finish(),
            element!("Shading", Attribute::True),
            element!("Culling", "CullingOff"),
        ];
        let id = self.document.add(["Model", "Model", role.subclass()], name, children);
        self.document.connect(id, parent.id);
        let lens = self.add_attribute(node, id, name, role, basis.factor).filter(|_| role == ModelRole::Camera);
        let mesh_holder = (role == ModelRole::Mesh).then_some(id);
        let world = parent.world * local.matrix();
        let armature = if role == ModelRole::Limb { parent.armature } else { world };
        let depth = parent.depth + 1;
        self.deepest = self.deepest.max(depth);
        FbxModel { id, mesh_holder, lens, basis, rebase, world, armature, angles, hidden, depth }
    }

    fn add_attribute(&mut self, node: &Node, model: Id, name: &str, role: ModelRole, factor: f64) -> Option<Id> {
        let scene = self.scene;
        let (name, children) = match (role, node.camera, node.light) {
            (ModelRole::Mesh, ..) => return None,
            (ModelRole::Camera, Some(camera), _) => (&*scene[camera].name, attachments::camera(&scene[camera], factor)),
            (ModelRole::Light, _, Some(light)) => (&*scene[light].name, attachments::light(&scene[light], factor)),
            (ModelRole::Limb, ..) => (name, vec![element!("TypeFlags", "Skeleton")]),
            _ => (name, vec![element!("TypeFlags", "Null")]),
        };
        let attribute = self.document.add(["NodeAttribute", "NodeAttribute", role.subclass()], name, children);
        self.document.connect(attribute, model);
        Some(attribute)
    }
}
