//! Skins and their bind poses.

use std::collections::BTreeMap;

use glam::DAffine3;
use stride_scene::{NodeId, Scene};

use super::document::{FbxDocument, Id};
use super::element::{doubles, element, ints, matrix};
use super::geometry::Faces;
use super::models::{FbxModel, Models};

/// Binds a node's geometry to the joints of its skin, if it has one.
pub(super) fn write(
    scene: &Scene,
    node: NodeId,
    faces: Faces,
    geometry: Id,
    models: &Models,
    document: &mut FbxDocument,
) {
    let Some(skin) = scene[node].skin.map(|skin| &scene[skin]) else { return };
    let model = models.get(node);
    let from_mesh = model.basis.matrix().inverse();
    let bind = |(&joint, &inverse_bind): (&NodeId, &DAffine3)| {
        let bone = models.get(joint);
        (bone, bone.basis.matrix() * inverse_bind * from_mesh)
    };
    let bones: Vec<(&FbxModel, DAffine3)> = skin.joints.iter().zip(&*skin.inverse_binds).map(bind).collect();
    let mesh_world = mesh_at_bind(model, &bones);

    let head = [element!("Version", 101), element!("Link_DeformAcuracy", 50.0)];
    let deformer = document.add(["Deformer", "Deformer", "Skin"], &skin.name, head);
    document.connect(deformer, geometry);
    let mut pose = BTreeMap::new();
    for (((bone, to_bone), (points, weights)), &joint) in bones.iter().zip(pulls(faces, bones.len())).zip(&skin.joints)
    {
        let link = Some(mesh_world * to_bone.inverse()).filter(DAffine3::is_finite).unwrap_or(bone.world);
        let mut children = vec![element!("Version", 100), element!("UserData", "", "")];
        if !points.is_empty() {
            children.push(element!("Indexes", ints(points)));
            children.push(element!("Weights", doubles(weights.into_iter().map(f64::from))));
        }
        // In the file, unlike in the SDK's interface, `Transform` goes from the mesh to the bone.
        children.extend([element!("Transform", matrix(*to_bone)), element!("TransformLink", matrix(link))]);
        // Blender takes the model above the top bone for the armature, and misplaces the mesh without its matrix.
        children.push(element!("TransformAssociateModel", matrix(bone.armature)));
        let cluster = document.add(["Deformer", "SubDeformer", "Cluster"], &scene[joint].name, children);
        document.connect(cluster, deformer);
        document.connect(bone.id, cluster);
        pose.insert(bone.id, link);
    }
    pose.extend(model.mesh_holder.map(|holder| (holder, mesh_world)));
    // The SDK takes a bind pose for valid only if it has every ancestor.
    for &start in skin.joints.iter().chain([&node]) {
        for above in scene.ancestors(start).map(|above| models.get(above)) {
            if pose.contains_key(&above.id) {
                break;
            }
            pose.insert(above.id, above.world);
        }
    }
    add_pose(&scene[node].name, pose, document);
}

/// Where the mesh was when it was bound. Any matrix gives the same skin, but importers build their skeleton from
/// the bind pose, so it is the one that makes that the rest pose, if there is one.
fn mesh_at_bind(mesh: &FbxModel, bones: &[(&FbxModel, DAffine3)]) -> DAffine3 {
    let places: Vec<DAffine3> = bones.iter().map(|(bone, to_bone)| bone.world * *to_bone).collect();
    let agrees = |a: &DAffine3, b: &DAffine3| a.matrix3.abs_diff_eq(b.matrix3, 1e-3 * a.matrix3.x_axis.length());
    let shared = places.first().filter(|first| places.iter().all(|place| agrees(first, place)));
    shared.into_iter().chain([&mesh.world]).copied().find(|place| place.inverse().is_finite()).unwrap_or_default()
}

/// For each joint, the control points that it moves and by how much.
fn pulls(faces: Faces, joints: usize) -> Vec<(Vec<i32>, Vec<f32>)> {
    let mut pulls = vec![(Vec::new(), Vec::new()); joints];
    for (first, primitive) in faces.numbered() {
        for vertex in 0..primitive.positions.len() {
            let point = first + vertex as i32;
            for (joint, weight) in primitive.influences.of(vertex) {
                let (points, weights) = &mut pulls[joint];
                if let Some(total) = weights.last_mut().filter(|_| points.last() == Some(&point)) {
                    *total += weight;
                } else {
                    points.push(point);
                    weights.push(weight);
                }
            }
        }
    }
    pulls
}

fn add_pose(name: &str, pose: BTreeMap<Id, DAffine3>, document: &mut FbxDocument) {
    let head = [element!("Type", "BindPose"), element!("Version", 100), element!("NbPoseNodes", pose.len() as i32)];
    let nodes = pose
        .into_iter()
        .map(|(id, world)| element!("PoseNode").with([element!("Node", id), element!("Matrix", matrix(world))]));
    document.add(["Pose", "Pose", "BindPose"], name, head.into_iter().chain(nodes));
}
