//! Materials and their textures.

use image::{DynamicImage, Rgba, RgbaImage};
use stride_host::{Limits, picture};
use stride_scene::{AlphaMode, Image, Material, Mesh, Node, Primitive, Scene, Texture, TextureUse, UvTransform, Wrap};

use crate::scenes::triangle;
use crate::{Folder, layer, node, read, through};

fn png(color: [u8; 4]) -> Image {
    picture::encode_png("", &DynamicImage::from(RgbaImage::from_pixel(2, 2, Rgba(color)))).unwrap()
}

fn color_of(scene: &Scene, slot: &Option<TextureUse>) -> [u8; 4] {
    let image = &scene[scene[slot.as_ref().unwrap().texture].image];
    picture::decode(&image.bytes, &Limits::default()).unwrap().to_rgba8()[(0, 0)].0
}

#[test]
fn a_material_comes_back_with_its_images_untouched() {
    let mut scene = Scene::default();
    let mut slot = |level: u8, strength| {
        let image = scene.add_image(png([level; 4]));
        let texture = scene.add_texture(Texture { wrap: [Wrap::Mirror, Wrap::Clamp], ..Texture::new(image) });
        Some(TextureUse { strength, uv_set: usize::from(level % 2), ..TextureUse::new(texture) })
    };
    let mut material = Material {
        name: "old paint".into(),
        base_color: [0.5, 0.25, 1.0, 0.75],
        base_color_texture: slot(1, 1.0),
        roughness: 0.25,
        metallic_roughness_texture: slot(2, 1.0),
        normal_texture: slot(3, 0.5),
        occlusion_texture: slot(4, 0.75),
        emissive: [1.0, 0.5, 0.0],
        emissive_texture: slot(5, 1.0),
        alpha: AlphaMode::Mask(0.5),
        double_sided: true,
        ..Material::default()
    };
    material.base_color_texture.as_mut().unwrap().transform =
        Some(UvTransform { offset: [0.5, 0.25], rotation: 0.0, scale: [2.0, 4.0] });
    let materials = [material, Material { name: "plain".into(), double_sided: true, ..Material::default() }];
    let part = |material| Primitive {
        material: Some(scene.add_material(material)),
        uvs: vec![vec![[0.0; 2]; 3]; 2],
        ..triangle()
    };
    let primitives = materials.map(part).into();
    let mesh = Some(scene.add_mesh(Mesh { primitives, ..Mesh::default() }));
    scene.add_node(Node { mesh, ..Node::default() });
    assert_eq!(through(&scene, &[]), scene);
}

/// A material whose surface has these inputs, and textures `a` and `b` to connect them to.
fn read_material(id: &str, inputs: &str) -> (Scene, Vec<String>) {
    let texture = |name, more| {
        format!(
            "def Shader \"{name}\" {{ uniform token info:id = \"UsdUVTexture\"\n asset inputs:file = @maps\\{name}.png@\n {more} }}"
        )
    };
    let (a, b) = (texture("a", ""), texture("b", "float4 inputs:scale = (-1,1,1,1)\n float4 inputs:bias = (1,0,0,0)"));
    let surface = format!("def Shader \"s\" {{ uniform token info:id = \"{id}\"\n {inputs} }}");
    let text = layer(&format!(
        "def Material \"m\" {{ token outputs:surface.connect = </m/s.outputs:out>\n {surface} {a} {b} }}"
    ));
    let folder = Folder::with(&[("maps/a.png", &png([10, 20, 30, 40]).bytes), ("maps/b.png", &png([55; 4]).bytes)]);
    folder.read(&text).unwrap()
}

#[test]
fn separate_maps_are_packed_into_the_channels_that_a_scene_reads() {
    let (scene, warnings) = read_material(
        "UsdPreviewSurface",
        "color3f inputs:diffuseColor.connect = </m/a.outputs:rgb>\n float inputs:opacity.connect = </m/b.outputs:g>\n\
         float inputs:roughness.connect = </m/b.outputs:r>\n float inputs:metallic.connect = </m/a.outputs:r>",
    );
    let material = &scene.materials[0];
    assert_eq!(
        (material.alpha, material.roughness, material.metallic, warnings.len()),
        (AlphaMode::Blend, 1.0, 1.0, 0)
    );
    assert_eq!(color_of(&scene, &material.base_color_texture), [10, 20, 30, 55]);
    // The roughness is a gloss map, turned over.
    assert_eq!(color_of(&scene, &material.metallic_roughness_texture)[1..3], [200, 10]);
}

#[test]
fn other_surfaces_give_their_main_inputs() {
    let inputs = "asset inputs:diffuse_texture = @maps/a.png@\n float inputs:metallic_constant = 0.5\n asset inputs:normalmap_texture = @gone.png@";
    let (scene, warnings) = read_material("OmniPBR", inputs);
    assert_eq!(warnings, ["missing-texture", "material-feature"]);
    assert_eq!(
        (color_of(&scene, &scene.materials[0].base_color_texture), scene.materials[0].metallic),
        ([10, 20, 30, 40], 0.5)
    );
}

#[test]
fn the_nearest_binding_wins_unless_one_above_is_stronger() {
    let text = layer(
        r#"def Xform "set" {
            rel material:binding = </plain>
            rel material:binding:collection:gilt = [</set.collection:gilt>, </gold>]
            rel collection:gilt:includes = </set/throne>
            rel collection:gilt:excludes = </set/throne/seat>
            def Cube "floor" {}
            def Scope "throne" { def Cube "back" {} def Cube "seat" {} def Cube "arm" { rel material:binding = </red> } }
            def Scope "midas" {
                rel material:binding = </gold> (bindMaterialAs = "strongerThanDescendants")
                def Cube "apple" { rel material:binding = </red> }
            }
        }
        def Material "plain" {} def Material "gold" {} def Material "red" {}"#,
    );
    let scene = read(&text, &["material-feature"]);
    let material = |name| &*scene[scene[node(&scene, name).mesh.unwrap()].primitives[0].material.unwrap()].name;
    assert_eq!(["floor", "back", "seat", "arm", "apple"].map(material), ["plain", "gold", "plain", "red", "gold"]);
}
