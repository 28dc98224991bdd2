//! Layers, arcs and variants.

use stride_scene::{Pose, Scene};

use crate::{Folder, assert_near, at, fixture, layer, node, read, scenes, surface};

fn shot(variants: Option<&str>) -> stride_host::Result<Scene> {
    let mut folder = Folder::with(&[("character.usda", &fixture("character.usda"))]);
    folder.options.formats.extend(variants.map(|variants| ("usd.variants".into(), variants.into())));
    let (text, binary) = (folder.read(&fixture("shot.usda"))?, folder.read(&fixture("shot.usdc"))?);
    assert_eq!(text, binary);
    assert_eq!(text.1, ["dropped-variants"]);
    Ok(text.0)
}

#[test]
fn references_play_at_their_own_rate_and_offset() {
    let scene = shot(None).unwrap();
    let tips = |time| {
        let (pose, skins) = (at(&scene, time), scene.node_ids().filter(|&id| scene[id].name == "Skin"));
        skins.map(|id| scene.surface(id, &pose, &pose.world(&scene))[0].1[2]).collect::<Vec<_>>()
    };
    let (straight, bent) = ([0.0, 2.0, 5.0], [-1.0, 1.0, 5.0]);
    assert_near(&tips(1.0), &[bent, straight]);
    assert_near(&tips(2.0), &[bent, bent]);
    assert_eq!(scene.nodes.iter().filter(|node| node.name == "Prop").count(), 1);
}

#[test]
fn instances_share_a_mesh_unless_their_variants_differ() {
    let scene = shot(None).unwrap();
    let [first, second, third] = ["first", "second", "third"].map(|name| node(&scene, name).mesh.unwrap());
    assert!(first == second && first != third);
    assert_near(&surface(&scene, &Pose::rest(&scene), "second")[1..2], &[[3.0, 0.0, 0.0]]);
    assert_near(&surface(&scene, &Pose::rest(&scene), "third")[1..2], &[[4.0, 0.0, 0.0]]);
}

#[test]
fn an_option_chooses_variants() {
    let scene = shot(Some("size:large")).unwrap();
    assert_near(&surface(&scene, &Pose::rest(&scene), "first")[1..2], &[[4.0, 0.0, 0.0]]);
    let error = &shot(Some("size:huge")).unwrap_err().0[0];
    assert_eq!(
        (&*error.message, &*error.hints[0]),
        ("there is no variant 'size:huge'", "it has size:large, size:small")
    );
}

const MOVING: &str = r#"def Xform "box" {
    double3 xformOp:translate.timeSamples = { 0: (0, 0, 0), 24: (1, 0, 0) }
    uniform token[] xformOpOrder = ["xformOp:translate"]
}"#;

#[test]
fn a_stronger_default_hides_a_sublayer_s_samples() {
    let folder = Folder::with(&[
        ("layers/base.usda", b"#usda 1.0\n(subLayers = [@../moving.usd@])"),
        ("moving.usd", &layer(MOVING)),
    ]);
    let root = |body| format!("#usda 1.0\n(metersPerUnit = 1\nsubLayers = [@layers/base.usda@ (scale = 2)])\n{body}");
    assert_eq!(folder.read(root("").as_bytes()).unwrap().0.clips[0].duration, 2.0);
    let (held, _) = folder.read(root("over \"box\" { double3 xformOp:translate = (0, 9, 0) }").as_bytes()).unwrap();
    assert_eq!((held.clips.len(), node(&held, "box").rest.translation.y), (0, 9.0));
}

#[test]
fn value_clips_join_the_samples_of_their_files() {
    let file = |samples: &str| {
        layer(&format!(
            "over \"cache\" {{ over \"box\" {{ double3 xformOp:translate.timeSamples = {{ {samples} }} }} }}"
        ))
    };
    let (first, second) = (file("0: (0,0,0), 1: (1,0,0), 12: (6,0,0)"), file("0: (7,0,0), 2: (8,0,0), 12: (9,0,0)"));
    let folder = Folder::with(&[("take.01.usda", &first), ("take.02.usda", &second)]);
    let keys = |clips: &str| {
        let text = format!(
            r#"def "shot" (clips = {{ dictionary default = {{ string primPath = "/cache"; {clips} }} }}) {{
                def Xform "box" {{ uniform token[] xformOpOrder = ["xformOp:translate"] }}
            }}"#
        );
        let (scene, warnings) = folder.read(&layer(&text)).unwrap();
        assert_eq!(warnings, [""; 0]);
        let track = &scene.clips[0].tracks[0];
        track
            .times
            .iter()
            .zip(track.values.chunks(3))
            .map(|(time, key)| ((time * 24.0).round(), key[0]))
            .collect::<Vec<_>>()
    };
    let listed = "asset[] assetPaths = [@take.01.usda@, @take.02.usda@]; double2[] active = [(0, 0), (12, 1)]; \
                  double2[] times = [(0, 0), (12, 12), (12, 0), (36, 12)]";
    assert_eq!(keys(listed), [(0.0, 0.0), (1.0, 1.0), (12.0, 7.0), (16.0, 8.0), (36.0, 9.0)]);
    let template = "string templateAssetPath = \"take.##.usda\"; double templateStartTime = 1; \
                    double templateEndTime = 2; double templateStride = 1";
    assert_eq!(keys(template), [(0.0, 0.0), (1.0, 1.0), (2.0, 8.0), (12.0, 9.0)]);
}

#[test]
fn layers_that_are_missing_or_elsewhere_are_warnings() {
    let (package, _) = Folder::with(&[]).write(&scenes::puppet(), "usdz");
    let folder = Folder::with(&[("/assets/box.usda", &layer(MOVING)), ("Puppet.USDZ", &package)]);
    for (reference, expected, nodes) in [
        ("@gone.usda@", &["missing-layer"][..], 1),
        ("@omniverse://server/box.usda@", &["missing-layer"], 1),
        ("@/assets/box.usda@</box>", &["outside-file"], 1),
        ("@/assets/box.usda@", &["outside-file", "broken-reference"], 1),
        ("@puppet.usdz@", &[], 1 + scenes::puppet().nodes.len()),
    ] {
        let (scene, warnings) =
            folder.read(&layer(&format!("def Xform \"it\" (references = {reference}) {{}}"))).unwrap();
        assert_eq!(
            (warnings, scene.nodes.len()),
            (expected.iter().map(|it| it.to_string()).collect(), nodes),
            "{reference}"
        );
    }
}

#[test]
fn variants_that_only_choose_an_animation_are_clips() {
    let animation = |name, end, x| {
        format!(
            r#"def SkelAnimation "{name}" {{
                uniform token[] joints = ["hip"]
                float3[] translations.timeSamples = {{ 0: [(0, 0, 0)], {end}: [({x}, 0, 0)] }}
            }}"#
        )
    };
    let (walk, run) = (animation("walk", 24, 1), animation("run", 12, 3));
    let body = format!(
        r#"def SkelRoot "hero" (variants = {{ string gait = "walk" }}; prepend variantSets = "gait") {{
            def Skeleton "bones" {{ uniform token[] joints = ["hip"] }}
            {walk} {run}
            variantSet "gait" = {{
                "run" {{ rel skel:animationSource = </hero/run> }}
                "walk" {{ rel skel:animationSource = </hero/walk> }}
            }}
        }}"#
    );
    let scene = read(&layer(&body), &[]);
    let clips: Vec<_> = scene.clips.iter().map(|it| (&*it.name, it.duration, it.tracks[0].vector_at(9.0).x)).collect();
    assert_eq!(clips, [("walk", 1.0, 1.0), ("run", 0.5, 3.0)]);
}
