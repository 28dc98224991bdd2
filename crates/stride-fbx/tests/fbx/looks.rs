//! Reading materials, textures, cameras and lights.

use glam::DVec3;
use image::ImageFormat;
use stride_scene::{AlphaMode, LightKind, Pose, Projection, Scene, UvTransform};

use crate::ascii::{Ascii, Id, ROOT, TRIANGLE, prop, props};
use crate::scenes::{picture, pixel};
use crate::{assert_near, host, place, read, read_with};

fn with_material(model: &str, own: &[String]) -> (Ascii, Id) {
    let mut file = Ascii::new();
    let node = file.model("node", ROOT, &[]);
    file.polygon(node, &TRIANGLE, "");
    let material = file.object("Material", "paint", "", &format!("ShadingModel: \"{model}\"\n{}", props(own)));
    file.connect(material, node);
    (file, material)
}

fn add_texture(file: &mut Ascii, material: Id, slot: &str, path: &str, own: &[String]) {
    let body = format!("FileName: \"{path}\"\nRelativeFilename: \"{path}\"\n{}", props(own));
    let texture = file.object("Texture", "map", "", &body);
    file.drive(texture, material, slot);
}

fn read_beside(file: &Ascii, files: &[(&str, &[u8])]) -> (Scene, Vec<String>) {
    read_with(&host(files), file.text().as_bytes()).unwrap()
}

#[test]
fn lambert_is_rough_and_its_colour_is_made_legal() {
    let (file, _) = with_material("lambert", &[prop("DiffuseColor", [1.0, -1.0, 8.0]), prop("DiffuseFactor", [0.5])]);
    let material = read(file.text()).materials.remove(0);
    assert_eq!((material.base_color, material.roughness, material.metallic), ([0.5, 0.0, 1.0, 1.0], 1.0, 0.0));
    assert_eq!(material.alpha, AlphaMode::Opaque);
}

#[test]
fn phong_gives_roughness_transparency_and_emission() {
    let own = [
        prop("ShininessExponent", [25.0]),
        prop("TransparencyFactor", [1.0]),
        prop("TransparentColor", [0.25; 3]),
        prop("EmissiveColor", [1.0, 0.5, 0.0]),
        prop("EmissiveFactor", [4.0]),
    ];
    let material = read(with_material("phong", &own).0.text()).materials.remove(0);
    assert_eq!((material.roughness, material.base_color[3], material.alpha), (0.5, 0.75, AlphaMode::Blend));
    assert_eq!(material.emissive, [1.0, 0.5, 0.0]);
    assert_eq!(material.extensions["KHR_materials_emissive_strength"].values["emissiveStrength"], 4.0);
}

#[test]
fn blenders_phong_is_its_principled_material() {
    let own = [prop("ReflectionFactor", [0.75]), prop("Shininess", [25.0]), prop("SpecularFactor", [0.125])];
    let (mut file, _) = with_material("phong", &own);
    file.creator = "Blender (stable FBX IO) - 4.2.0 - 5.12.3";
    let material = read(file.text()).materials.remove(0);
    assert_eq!((material.metallic, material.roughness), (0.75, 0.5));
    assert_eq!(material.extensions["KHR_materials_specular"].values["specularFactor"], 0.5);
}

#[test]
fn separate_metal_and_roughness_maps_are_packed() {
    let physical_material = [("a", 0x3d6b_1cec_u32), ("b", 0xdead_c001)];
    let own = physical_material.map(|(half, id)| prop(&format!("3dsMax|ClassID{half}"), [id.into()]));
    let (mut file, material) = with_material("unknown", &own);
    add_texture(&mut file, material, "3dsMax|Parameters|roughness_map", "rough.png", &[]);
    add_texture(&mut file, material, "3dsMax|Parameters|metalness_map", "metal.png", &[]);
    let grey = |value| picture([value, value, value, 255], ImageFormat::Png);
    let (scene, _) = read_beside(&file, &[("/art/rough.png", &grey(40)), ("/art/metal.png", &grey(200))]);
    let material = &scene.materials[0];
    assert_eq!((material.roughness, material.metallic), (1.0, 1.0));
    assert_eq!(pixel(&scene, &material.metallic_roughness_texture), [255, 40, 200, 255]);
}

#[test]
fn an_opacity_map_goes_into_the_colours_alpha() {
    let (mut file, material) = with_material("phong", &[]);
    add_texture(&mut file, material, "DiffuseColor", "leaf.png", &[]);
    add_texture(&mut file, material, "TransparentColor", "mask.png", &[]);
    let (leaf, mask) = (picture([10, 200, 30, 255], ImageFormat::Png), picture([90, 90, 90, 255], ImageFormat::Png));
    let (scene, _) = read_beside(&file, &[("/art/leaf.png", &leaf), ("/art/mask.png", &mask)]);
    assert_eq!(pixel(&scene, &scene.materials[0].base_color_texture), [10, 200, 30, 90]);
    assert_eq!(scene.materials[0].alpha, AlphaMode::Blend);
}

#[test]
fn a_mask_that_lets_nothing_through_is_no_reason_to_blend() {
    let cases = [
        ("leaf.png", [10, 200, 30, 255], AlphaMode::Opaque),
        ("leaf.png", [10, 200, 30, 254], AlphaMode::Blend),
        ("white.png", [10, 200, 30, 255], AlphaMode::Opaque),
    ];
    for (mask, leaf, expected) in cases {
        let (mut file, material) = with_material("phong", &[]);
        add_texture(&mut file, material, "DiffuseColor", "leaf.png", &[]);
        add_texture(&mut file, material, "TransparentColor", mask, &[]);
        let [leaf, white] = [leaf, [255; 4]].map(|color| picture(color, ImageFormat::Png));
        let (scene, warnings) = read_beside(&file, &[("/art/leaf.png", &leaf), ("/art/white.png", &white)]);
        assert_eq!((scene.materials[0].alpha, scene.images.len(), warnings.len()), (expected, 1, 0));
    }
}

#[test]
fn a_texture_is_found_though_its_path_is_another_machines() {
    let (mut file, material) = with_material("phong", &[prop("DiffuseColor", [0.0; 3])]);
    add_texture(&mut file, material, "DiffuseColor", r"C:\Users\artist\maps\skin.tga", &[]);
    let skin = picture([1, 2, 3, 255], ImageFormat::Tga);
    for path in ["/art/skin.tga", "/art/maps/skin.tga", "/art/model.fbm/skin.tga", "/art/textures/skin.tga"] {
        let (scene, warnings) = read_beside(&file, &[(path, &skin)]);
        assert_eq!(pixel(&scene, &scene.materials[0].base_color_texture), [1, 2, 3, 255], "{path}");
        assert_eq!((scene.materials[0].base_color, warnings), ([1.0; 4], Vec::new()));
    }
    assert_eq!(read_beside(&file, &[]).1, ["missing-texture"]);
}

#[test]
fn a_bump_map_is_kept_only_if_it_holds_normals() {
    let (mut file, material) = with_material("phong", &[]);
    add_texture(&mut file, material, "Bump", "bump.png", &[]);
    for (color, expected) in [([128, 128, 255, 255], None), ([128, 128, 128, 255], Some("texture-slot"))] {
        let (scene, warnings) = read_beside(&file, &[("/art/bump.png", &picture(color, ImageFormat::Png))]);
        assert_eq!(warnings.first().map(String::as_str), expected);
        assert_eq!(scene.materials[0].normal_texture.is_some(), expected.is_none());
    }
}

#[test]
fn a_textures_placement_is_restated_from_the_top_left() {
    let (mut file, material) = with_material("phong", &[]);
    let own = [prop("Translation", [0.25, 0.5, 0.0]), prop("Scaling", [2.0, 3.0, 1.0])];
    add_texture(&mut file, material, "DiffuseColor", "tile.png", &own);
    let (scene, _) = read_beside(&file, &[("/art/tile.png", &picture([0; 4], ImageFormat::Png))]);
    let transform = scene.materials[0].base_color_texture.as_ref().unwrap().transform;
    assert_eq!(transform, Some(UvTransform { offset: [0.25, -2.5], rotation: 0.0, scale: [2.0, 3.0] }));
}

fn with_attribute(kind: &str, own: &[String]) -> Scene {
    let mut file = Ascii::new();
    file.centimetres_in_unit = 1.0;
    let node = file.model("node", ROOT, &[]);
    let attribute = file.object("NodeAttribute", "", kind, &props(own));
    file.connect(attribute, node);
    file.model("child", node, &[prop("Lcl Translation", [100.0, 200.0, 300.0])]);
    read(file.text())
}

#[test]
fn a_camera_looks_the_same_way_and_its_far_plane_is_never_before_its_near_one() {
    let own =
        [prop("ApertureMode", [2.0]), prop("FieldOfView", [30.0]), prop("NearPlane", [50.0]), prop("FarPlane", [10.0])];
    let scene = with_attribute("Camera", &own);
    let Projection::Perspective { vertical_fov, .. } = scene.cameras[0].projection else { panic!("it is flat") };
    assert_eq!((vertical_fov, scene.cameras[0].near, scene.cameras[0].far), (30_f64.to_radians(), 0.5, None));
    assert_near(place(&scene, &Pose::rest(&scene), "node", -DVec3::Z), DVec3::X);
    assert_near(place(&scene, &Pose::rest(&scene), "child", DVec3::X), [2.0, 2.0, 3.0]);
}

#[test]
fn a_spot_light_shines_the_same_way_in_the_same_cone() {
    let own =
        [prop("LightType", [2.0]), prop("InnerAngle", [40.0]), prop("OuterAngle", [60.0]), prop("Intensity", [250.0])];
    let scene = with_attribute("Light", &own);
    let cone = LightKind::Spot { inner: 20_f64.to_radians(), outer: 30_f64.to_radians() };
    assert_eq!((scene.lights[0].kind, scene.lights[0].intensity), (cone, 2.5));
    assert_near(place(&scene, &Pose::rest(&scene), "node", -DVec3::Z), -DVec3::Y);
}
