//! Warnings for what a file holds and a scene cannot.

use std::collections::BTreeSet;

use stride_host::ReadContext;
use ufbx::{Element, ElementType, SkinningMethod, WarningType};

use super::{morphs, motion, timeline};
use crate::warn_of;

pub(super) fn report(file: &ufbx::Scene, context: &ReadContext) {
    let meshes = |test: fn(&ufbx::Mesh) -> bool| {
        names(file.meshes.iter().filter(move |mesh| test(mesh)).map(|mesh| &mesh.element))
    };
    let of_kind = |kinds: &[ElementType]| {
        names(file.elements.iter().map(|element| &**element).filter(|element| kinds.contains(&element.type_)))
    };
    let warn = |code, what, names| warn_of(context, code, what, names);

    warn("dual-quaternion-skin", "dual-quaternion skinning became linear", meshes(has_dual_quaternions));
    warn("extra-skin", "only the first of several skins was kept", meshes(|mesh| mesh.skin_deformers.len() > 1));
    let is_instanced_skin = |mesh: &ufbx::Mesh| !mesh.skin_deformers.is_empty() && mesh.element.instances.len() > 1;
    warn("instanced-skin", "the instances of a skinned mesh all follow its bones", meshes(is_instanced_skin));
    warn("geometry-cache", "geometry caches were dropped", meshes(|mesh| !mesh.cache_deformers.is_empty()));
    if !context.wants_curves {
        warn("points-and-lines", "points and lines were dropped", meshes(has_points_or_lines));
        warn("curve", "curves were dropped", of_kind(&[ElementType::LineCurve, ElementType::NurbsCurve]));
    }
    warn("trimmed-surface", "trimmed NURBS surfaces were dropped", of_kind(&[ElementType::NurbsTrimSurface]));
    warn("level-of-detail", "all levels of detail are shown at once", of_kind(&[ElementType::LodGroup]));
    warn("audio", "audio was dropped", of_kind(&[ElementType::AudioClip]));

    let aimed = file.nodes.iter().map(|node| &node.element).filter(|node| is_aimed(node));
    let constraints = of_kind(&[ElementType::Constraint]).into_iter().chain(names(aimed)).collect();
    warn("constraint", "constraints were dropped, so only keyed motion is kept", constraints);
    warn("dropped-channel", "animation of other than transforms, blend shapes and lenses was dropped", animated(file));

    let loose = file.anim_values.iter().filter(|value| is_loose(value)).map(|value| &value.element);
    warn("dropped-channel", "curves that are connected to nothing were dropped", names(loose));

    // ufbx warns of any string, and MotionBuilder keeps binary data in some.
    let garbled = file
        .elements
        .iter()
        .map(|element| &**element)
        .filter(|element| element.name.contains(char::REPLACEMENT_CHARACTER));
    warn("damaged-data", "names that are not UTF-8 lost some letters", names(garbled));

    let repairs = file.metadata.warnings.iter().filter(|warning| is_damage(warning.type_));
    warn(
        "damaged-data",
        "faults in the file were worked round",
        repairs.map(|fault| fault.description.to_string()).collect(),
    );
}

/// Attributes are mostly unnamed, and users know them by their nodes.
fn name(element: &Element) -> &str {
    element.instances.first().map_or(&element.name, |node| &node.element.name)
}

fn names<'a>(elements: impl Iterator<Item = &'a Element>) -> BTreeSet<String> {
    elements.map(|element| name(element).to_owned()).collect()
}

fn has_dual_quaternions(mesh: &ufbx::Mesh) -> bool {
    mesh.skin_deformers.iter().any(|skin| match skin.skinning_method {
        SkinningMethod::DualQuaternion => true,
        SkinningMethod::BlendedDqLinear => skin.dq_weights.iter().any(|&weight| weight > 0.0),
        SkinningMethod::Linear | SkinningMethod::Rigid => false,
    })
}

fn has_points_or_lines(mesh: &ufbx::Mesh) -> bool {
    mesh.num_point_faces + mesh.num_line_faces > 0 || mesh.num_triangles == 0 && mesh.num_vertices > 0
}

fn is_aimed(node: &Element) -> bool {
    node.connections_dst.iter().any(|connection| *connection.dst_prop == *"LookAtProperty")
}

/// The properties that move to no effect on the scene.
fn animated(file: &ufbx::Scene) -> BTreeSet<String> {
    let is_sampled = |prop: &ufbx::AnimProp| {
        let mut links = prop.element.connections_src.iter().filter(|link| *link.src_prop == *prop.prop_name);
        motion::is_sampled(&prop.element, &prop.prop_name)
            || links.any(|link| motion::is_sampled(&link.dst, &link.dst_prop))
    };
    // Blender keys a shape both on its channel and on a property of its mesh.
    let is_echo = |prop: &ufbx::AnimProp| {
        let mut channels = ufbx::as_mesh(&prop.element).into_iter().flat_map(morphs::channels);
        channels.any(|channel| *channel.element.name == *prop.prop_name)
    };
    let props = file.anim_layers.iter().flat_map(|layer| &layer.anim_props);
    let lost = props.filter(|prop| !is_sampled(prop) && !is_echo(prop) && moves(&prop.anim_value));
    lost.map(|prop| format!("{}.{}", name(&prop.element), prop.prop_name)).collect()
}

fn moves(value: &ufbx::AnimValue) -> bool {
    value.curves.iter().flatten().any(|curve| timeline::moves(curve))
}

/// Whether a take plays curves whose target is gone. Those in no take, as in Mixamo's downloads, were never seen.
fn is_loose(value: &ufbx::AnimValue) -> bool {
    let links = &value.element.connections_src;
    let is_played = links.iter().any(|link| link.dst.type_ == ElementType::AnimLayer);
    is_played && links.iter().all(|link| link.dst_prop.is_empty()) && moves(value)
}

fn is_damage(warning: WarningType) -> bool {
    use WarningType::*;
    matches!(
        warning,
        TruncatedArray | MissingGeometryData | IndexClamped | BadBase64Content | DuplicateObjectId | UnsupportedVersion
    )
}
