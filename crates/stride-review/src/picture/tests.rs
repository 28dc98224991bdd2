//! Whole pictures of a cube, whose pixels are known beforehand.

use glam::{DAffine3, DQuat, DVec3};
use image::{AnimationDecoder, RgbImage, RgbaImage};
use stride_scene::notes::{ActorNote, ClipNotes, NodeNotes, TravelNote};
use stride_scene::{
    AlphaMode, Camera, CameraId, Clip, Image, Influences, Interpolation, Material, Mesh, Node, NodeId, Primitive,
    Projection, Property, SettingTrack, Skin, Texture, TextureUse, Track, Transform,
};

use super::*;

/// A red actor, a metre each way, that goes `distance` along +Z in two seconds.
fn cube(distance: f32) -> Scene {
    let corner = |bits: u32| [0, 1, 2].map(|axis| (bits >> axis & 1) as f32 - [0.5, 0.0, 0.5][axis]);
    let positions: Vec<[f32; 3]> = (0..8).map(corner).collect();
    let faces = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
    let indices = faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).collect();
    let uvs = vec![positions.iter().map(|&[x, y, _]| [x + 0.5, 1.0 - y]).collect()];
    let mut scene = Scene::default();
    let material = Some(scene.add_material(Material { base_color: [1.0, 0.0, 0.0, 1.0], ..Material::default() }));
    let primitives = vec![Primitive { positions, indices, uvs, material, ..Primitive::default() }];
    let mesh = Some(scene.add_mesh(Mesh { primitives, ..Mesh::default() }));
    scene.add_node(Node { mesh, ..Node::new("cube", None, Transform::IDENTITY) });
    scene.nodes[0].set_notes(&NodeNotes { actor: Some(ActorNote::default()), ..NodeNotes::default() });
    let (times, values) = ([0.0, 2.0].into(), vec![0.0, 0.0, 0.0, 0.0, 0.0, distance]);
    let track = Track {
        node: NodeId::new(0),
        property: Property::Translation,
        interpolation: Interpolation::Linear,
        times,
        values,
    };
    scene.clips.push(Clip { name: "go".into(), duration: 2.0, tracks: vec![track], ..Clip::default() });
    scene
}

fn one_frame(view: View) -> PictureOptions {
    PictureOptions {
        views: vec![view],
        frames: Some(1),
        size: Some([120, 120]),
        plain: true,
        ..PictureOptions::default()
    }
}

fn pixels(scene: &Scene, beside: Option<&Scene>, kind: PictureKind, options: &PictureOptions) -> RgbImage {
    scene.validate().unwrap();
    image::load_from_memory(&draw(scene, beside, kind, options).unwrap()).unwrap().into_rgb8()
}

fn is_red(&image::Rgb([red, green, blue]): &image::Rgb<u8>) -> bool {
    red > green.max(blue).saturating_add(50)
}

/// The first column that shows the cube, and the width of all that do.
fn red_columns(picture: &RgbImage) -> (u32, u32) {
    let columns = || picture.enumerate_pixels().filter(|(_, _, pixel)| is_red(pixel)).map(|(x, ..)| x);
    let first = columns().min().unwrap();
    (first, columns().max().unwrap() + 1 - first)
}

#[test]
fn a_metre_is_as_many_pixels_as_the_scale_says() {
    for view in [View::Side, View::Front, View::Top] {
        let picture =
            pixels(&cube(4.0), None, PictureKind::Sheet, &PictureOptions { scale: Some(60.0), ..one_frame(view) });
        assert_eq!(red_columns(&picture), (30, 60), "{view:?}");
    }
}

#[test]
fn two_versions_share_their_camera() {
    let (slow, fast) = (cube(4.0), cube(8.0));
    let options = PictureOptions { frames: Some(3), size: Some([300, 100]), ..one_frame(View::Side) };
    let slow_alone = red_columns(&pixels(&slow, None, PictureKind::Onion, &options));
    let slow_beside = red_columns(&pixels(&slow, Some(&fast), PictureKind::Onion, &options));
    let fast_beside = red_columns(&pixels(&fast, Some(&slow), PictureKind::Onion, &options));
    assert_ne!(slow_alone, slow_beside);
    assert!(slow_beside.0.abs_diff(fast_beside.0) <= 1);
    assert!((f64::from(fast_beside.1) / f64::from(slow_beside.1) - 9.0 / 5.0).abs() < 0.03);
}

#[test]
fn an_edit_within_one_step_does_not_move_the_camera() {
    let options = PictureOptions { camera: Some(Follow::Never), frames: Some(2), ..one_frame(View::Side) };
    let start = |distance| {
        red_columns(
            &image::imageops::crop_imm(&pixels(&cube(distance), None, PictureKind::Sheet, &options), 0, 0, 120, 120)
                .to_image(),
        )
    };
    assert_eq!(start(3.9), start(3.95));
}

#[test]
fn travel_that_was_taken_out_is_put_back() {
    let mut held = cube(0.0);
    let travel = vec![TravelNote { actor: "cube".into(), frames: vec![[0.0; 4], [0.0, 0.0, 4.0, 0.0]] }];
    held.clips[0].set_notes(&ClipNotes { travel, ..ClipNotes::default() });
    let options = PictureOptions { frames: Some(3), ..one_frame(View::Side) };
    assert!(draw(&held, None, PictureKind::Onion, &options) == draw(&cube(4.0), None, PictureKind::Onion, &options));
}

#[test]
fn a_texture_is_the_right_way_round_and_can_cut_holes() {
    let texels = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]];
    let quarters = RgbaImage::from_fn(32, 32, |x, y| texels[(x / 16 + y / 16 * 2) as usize].into());
    let mut png = std::io::Cursor::new(Vec::new());
    quarters.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let mut scene = cube(0.0);
    let image =
        scene.add_image(Image { name: String::new(), media_type: "image/png".into(), bytes: png.into_inner().into() });
    let base_color_texture = Some(TextureUse::new(scene.add_texture(Texture::new(image))));
    scene.materials[0] = Material { base_color_texture, alpha: AlphaMode::Mask(0.5), ..Material::default() };

    let picture =
        pixels(&scene, None, PictureKind::Sheet, &PictureOptions { scale: Some(100.0), ..one_frame(View::Front) });
    let lit = [(35, 40), (85, 40), (35, 90), (85, 90)].map(|at| picture[at].0.map(|level| level > 90));
    assert_eq!(lit, [[true, false, false], [false, true, false], [false, false, true], [true; 3]]);
}

#[test]
fn the_floor_meets_a_model_that_does_not_stand_at_zero() {
    let floor = |from: f32, to: f32| {
        let mut scene = cube(0.0);
        scene.nodes[0].properties.clear();
        scene.clips[0].tracks[0].values = vec![0.0, from, 0.0, 0.0, to, 0.0];
        PictureStage::new(&scene, scene.clips.first(), None).unwrap().floor
    };
    assert_eq!([floor(-0.01, 0.0), floor(9.0, 0.0), floor(0.0, -2.0), floor(50.0, 60.0)], [0.0, 0.0, -2.0, 50.0]);
}

#[test]
fn what_a_character_holds_does_not_lower_the_floor() {
    let (mut scene, bone) = (cube(0.0), NodeId::new(0));
    let mut body = scene.meshes[0].clone();
    body.primitives[0].influences = Influences { per_vertex: 1, joints: vec![0; 8], weights: vec![1.0; 8] };
    let skin = Skin { name: String::new(), joints: vec![bone], inverse_binds: [DAffine3::IDENTITY].into() };
    let (mesh, skin) = (Some(scene.add_mesh(body)), Some(scene.add_skin(skin)));
    let sword = std::mem::take(&mut scene[bone].mesh);
    scene[bone].properties.clear();
    scene.add_node(Node { mesh, skin, ..Node::new("body", None, Transform::IDENTITY) });
    let below = Transform { translation: DVec3::NEG_Y, ..Transform::IDENTITY };
    scene.add_node(Node { mesh: sword, ..Node::new("sword", Some(bone), below) });
    assert_eq!(PictureStage::new(&scene, scene.clips.first(), None).unwrap().floor, 0.0);
}

#[test]
fn an_actor_that_the_clip_does_not_move_is_scenery_and_is_left_out_for_a_chosen_one() {
    let mut scene = cube(4.0);
    let idle = scene.add_node(Node { name: "idle".into(), ..scene.nodes[0].clone() });
    let sorted = |actor| {
        let subject = PictureStage::new(&scene, scene.clips.first(), actor).unwrap().subject;
        (subject.meshes, subject.scenery)
    };
    assert_eq!(sorted(None), (vec![NodeId::new(0)], vec![idle]));
    assert_eq!(sorted(Some("idle")), (vec![idle], vec![]));
}

#[test]
fn a_hill_in_front_does_not_hide_the_actor() {
    let mut scene = cube(0.0);
    let corner = |x: f64, y: f64, z: f64| [x, y, z];
    let slope = [corner(-2.0, 0.0, -9.0), corner(-2.0, 0.0, 9.0), corner(-3.0, 9.0, 0.0)];
    let flat = [corner(-2.0, 0.0, -9.0), corner(-2.0, 0.0, 9.0), corner(9.0, 0.0, 0.0)];
    scene.clips[0].set_notes(&ClipNotes { ground: vec![slope, flat], ..ClipNotes::default() });
    let red = |scene: &Scene| {
        pixels(scene, None, PictureKind::Sheet, &one_frame(View::Side)).pixels().filter(|pixel| is_red(pixel)).count()
    };
    assert_eq!(red(&scene), red(&cube(0.0)));
}

#[test]
fn a_shadow_is_darker_the_nearer_its_caster_is_to_the_ground() {
    let stage = |scene| PictureStage::new(scene, PictureOptions::default().clip_of(scene), None).unwrap();
    let scene = cube(0.0);
    let (moment, axes) = (stage(&scene).at(0.0), View::Top.axes(DVec3::Z));
    let camera = camera::PictureCamera::aimed(axes, DVec3::ZERO, 100.0, [1, 1]);
    let shadow = shadow::Shadow::cast(&[&moment.subject[0]], &camera, 1.0).unwrap();
    let [touching, below, beside] = [DVec3::ZERO, DVec3::NEG_Y * 0.3, DVec3::Z].map(|point| shadow.darkness(point));
    assert!(touching > 0.7 && (0.3..0.45).contains(&below) && beside == 0.0, "{touching} {below} {beside}");
}

#[test]
fn bones_show_where_there_is_no_mesh() {
    let mut scene = Scene::default();
    let hip = scene.add_node(Node::new("hip", None, Transform::from_translation(DVec3::Y)));
    scene.add_node(Node::new("right", Some(hip), Transform::from_translation(DVec3::new(-0.5, -1.0, 0.0))));
    scene.add_node(Node::new("left", Some(hip), Transform::from_translation(DVec3::new(0.5, -1.0, 0.0))));
    let (first, width) = red_columns(&pixels(&scene, None, PictureKind::Sheet, &one_frame(View::Front)));
    assert!(width > 25 && first + width <= 62, "seen from the front, the orange right leg is on the left");
}

#[test]
fn a_gif_plays_in_real_time_and_ends_as_the_still_does() {
    let options =
        PictureOptions { frames: Some(7), camera: Some(Follow::Never), scale: Some(20.0), ..one_frame(View::Side) };
    let gif = draw(&cube(3.5), None, PictureKind::Animation, &options).unwrap();
    let frames =
        image::codecs::gif::GifDecoder::new(std::io::Cursor::new(gif)).unwrap().into_frames().collect_frames().unwrap();
    assert_eq!(frames.iter().map(|frame| frame.delay().numer_denom_ms().0).sum::<u32>(), 2000);
    let cubes =
        frames.into_iter().map(|frame| red_columns(&image::DynamicImage::from(frame.into_buffer()).into_rgb8()));
    let cubes: Vec<_> = cubes.collect();
    assert!(cubes.windows(2).all(|pair| pair[1] == (pair[0].0 + 10, pair[0].1)), "{cubes:?}");
}

#[test]
fn the_bytes_do_not_depend_on_the_number_of_threads() {
    let options = PictureOptions { frames: Some(5), ..one_frame(View::ThreeQuarter) };
    for kind in [PictureKind::Sheet, PictureKind::Onion, PictureKind::Animation] {
        let on = |threads| {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| draw(&cube(4.0), None, kind, &options))
        };
        assert!(on(1) == on(3), "{kind:?}");
    }
}

#[test]
fn what_cannot_be_drawn_is_refused_with_its_cause() {
    let refusal = |scene: &Scene, options| draw(scene, None, PictureKind::Sheet, &options).unwrap_err();
    let usual = PictureOptions::default;
    for (options, cause) in [
        (PictureOptions { actor: Some("ball".into()), ..usual() }, "unknown actor 'ball'"),
        (PictureOptions { from: Some(3.0), ..usual() }, "the first time must be from 0 to 2, not 3"),
        (PictureOptions { from: Some(1.0), to: Some(0.5), ..usual() }, "the last time, 0.5, is before the first"),
        (PictureOptions { frames: Some(0), ..usual() }, "the number of frames must be from 1 to 10000, not 0"),
        (PictureOptions { size: Some([4096, 4096]), ..usual() }, "a picture of 4096 by 49198 pixels is too large"),
    ] {
        assert_eq!(refusal(&cube(1.0), options).message, cause);
    }
    assert!(refusal(&Scene::default(), usual()).message.starts_with("there is nothing to draw"));
}

#[test]
fn extreme_scenes_give_a_picture_or_an_error() {
    let options = PictureOptions { frames: Some(2), skeleton: true, ..one_frame(View::ThreeQuarter) };
    for (scale, distance, drawable) in [(0.0, 0.0, true), (1e-30, 1.0, true), (1.0, 3e38, true), (1e200, 1.0, false)] {
        let mut scene = cube(distance);
        scene.nodes[0].rest.scale = DVec3::splat(scale);
        for kind in [PictureKind::Sheet, PictureKind::Onion, PictureKind::Animation, PictureKind::Chart] {
            assert_eq!(draw(&scene, None, kind, &options).is_ok(), drawable, "{scale} {distance} {kind:?}");
        }
    }
    let mut hollow = cube(1.0);
    hollow.meshes[0].primitives[0].indices.clear();
    assert!(draw(&hollow, None, PictureKind::Sheet, &options).is_err());
}

#[test]
fn names_stay_text_in_the_chart_and_the_page() {
    const NAME: &str = "</script></text><b>&amp;\u{1}{{imports}}<!--";
    let mut scene = cube(4.0);
    (scene.nodes[0].name, scene.clips[0].name) = (NAME.into(), NAME.into());
    let svg = String::from_utf8(draw(&scene, None, PictureKind::Chart, &PictureOptions::default()).unwrap()).unwrap();
    assert!(svg.contains("&lt;/script&gt;&lt;/text&gt;&lt;b&gt;&amp;amp;\\u{1}{{imports}}&lt;!-- travels 4.00 m"));
    assert!(!svg.contains("<b>") && !svg.contains('\u{1}'));

    let html =
        EmptyPage::online().html(Some(&PageScene::new(NAME, &scene, b"glTF", &PictureOptions::default()).unwrap()));
    let (_, from_model) = html.split_once("type=\"application/json\">").unwrap();
    let model: serde_json::Value = serde_json::from_str(from_model.split('<').next().unwrap()).unwrap();
    assert_eq!([&model["name"], &model["takes"][0]["name"]], [NAME; 2]);
}

#[test]
fn the_page_is_tested_with_the_three_js_that_it_loads() {
    let package: serde_json::Value = serde_json::from_str(include_str!("../../web/package.json")).unwrap();
    assert_eq!(package["devDependencies"]["three"], three_version());
}

/// The cube, and a camera that looks along +Z from `back` metres behind its nearest face, half a metre up.
fn filmed(projection: Projection, back: f64) -> Scene {
    let mut scene = cube(0.0);
    let camera = Camera { name: String::new(), projection, near: 0.01, far: None, properties: Default::default() };
    let (translation, rotation) = (DVec3::new(0.0, 0.5, -0.5 - back), DQuat::from_rotation_y(std::f64::consts::PI));
    let camera = Some(scene.add_camera(camera));
    scene.add_node(Node {
        camera,
        ..Node::new("main", None, Transform { translation, rotation, scale: DVec3::splat(3.0) })
    });
    scene
}

#[test]
fn a_camera_of_the_scene_sees_what_its_lens_says() {
    // At 90 degrees, a frame is twice as high as the way to what it shows.
    let square = Projection::Perspective { vertical_fov: std::f64::consts::FRAC_PI_2, aspect: None };
    let through = |name: &str| PictureOptions { through: Some(name.into()), ..one_frame(View::Side) };
    let seen = |scene: &Scene| red_columns(&pixels(scene, None, PictureKind::Sheet, &through("main")));
    assert_eq!([1.0, 2.0].map(|back| seen(&filmed(square, back))), [(30, 60), (45, 30)]);
    assert_eq!(seen(&filmed(Projection::Orthographic { half_width: 3.0, half_height: 3.0 }, 9.0)), (50, 20));

    let mut zoomed = filmed(square, 2.0);
    let (subject, path) = (stride_scene::Subject::Camera(CameraId::new(0)), "perspective/yfov".into());
    let (times, values) = ([0.0].into(), vec![2.0 * libm::atanf(0.5)]);
    zoomed.clips[0].settings.push(SettingTrack { subject, path, interpolation: Interpolation::Linear, times, values });
    assert_eq!(seen(&zoomed), (30, 60));

    let hint = draw(&zoomed, None, PictureKind::Sheet, &through("mian")).unwrap_err().hint.unwrap();
    assert_eq!(hint, "this file has 'main'; any file has follow, track, fixed");
}

#[test]
fn what_is_behind_a_camera_is_not_seen_and_what_passes_it_is() {
    let lens = Projection::Perspective { vertical_fov: 2.0, aspect: Some(2.0) };
    let options =
        PictureOptions { through: Some("1".into()), frames: Some(1), plain: true, ..PictureOptions::default() };
    let [inside, past] = [-0.1, -3.0].map(|back| pixels(&filmed(lens, back), None, PictureKind::Sheet, &options));
    assert_eq!(inside.dimensions(), (480, 240));
    assert!(inside.pixels().all(is_red) && !past.pixels().any(is_red));
}

#[test]
fn two_files_are_shown_at_one_size_whatever_their_own() {
    let mut giant = cube(0.0);
    giant.nodes[0].rest.scale = DVec3::splat(64.0);
    let bytes =
        draw_pair([("small", &cube(0.0)), ("giant", &giant)], PictureKind::Sheet, &one_frame(View::Front)).unwrap();
    let both = image::load_from_memory(&bytes).unwrap();
    assert_eq!((both.width(), both.height()), (120, 242));
    let [upper, lower] = [0, 122].map(|top| red_columns(&both.crop_imm(0, top, 120, 120).into_rgb8()));
    assert_eq!(upper, lower);
}

#[test]
fn of_many_objects_with_a_clip_each_the_page_follows_the_one_that_moves() {
    let mut scene = cube(4.0);
    scene.nodes[0].properties.clear();
    for index in 1..40 {
        let (node, mut clip) = (scene.add_node(scene.nodes[0].clone()), scene.clips[0].clone());
        (clip.tracks[0].node, clip.tracks[0].values[5]) = (node, index as f32);
        scene.clips.push(clip);
    }
    let model = PageScene::new("many", &scene, b"glTF", &PictureOptions::default()).unwrap().json();
    let take = &serde_json::from_str::<serde_json::Value>(&model).unwrap()["takes"][39];
    let end = take["subjects"][0]["places"].as_array().unwrap().last().unwrap();
    assert_eq!((take["animation"].as_u64(), end[2].as_f64()), (Some(39), Some(39.0)));
}
