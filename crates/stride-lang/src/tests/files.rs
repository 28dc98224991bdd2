//! `use`, overrides and images of heights.

use image::{DynamicImage, ImageBuffer};
use stride_host::{Format, picture};
use stride_solver::spec::{Feature, Spec};

use super::{Project, RIG};
use crate::StrideFormat;

fn levels(spec: &Spec) -> Vec<(&str, f64)> {
    spec.paths.iter().map(|path| (path.name.text.as_str(), path.level.unwrap())).collect()
}

fn png(pixels: impl Into<DynamicImage>) -> Vec<u8> {
    picture::encode_png("map", &pixels.into()).unwrap().bytes.to_vec()
}

fn heights(spec: &Spec) -> (usize, Vec<f32>) {
    let Feature::Map(map) = &spec.ground.as_ref().unwrap().features[0] else { panic!() };
    (map.columns, map.samples.to_vec())
}

#[test]
fn use_brings_lets_rigs_and_paths_once() {
    let project = Project::default()
        .with("lib/base.stride", format!("let high = 2m\npath base {{ circle {{ radius: 1m }}, level: high }}\n{RIG}"))
        .with("lib/more.stride", "use \"base.stride\"\nscene { fps: 5 }\nground {}\nactor extra { rig: r }\nrig unused { from: \"gone.glb\" }");
    let spec = project.spec("use \"lib\\more.stride\"\nuse \"lib/../lib/base.stride\"\npath own { circle { radius: 1m }, level: high * 2 }\nactor a { rig: r }");
    assert_eq!(levels(&spec), [("base", 2.0), ("own", 4.0)]);
    assert_eq!((spec.rigs.len(), spec.shots.len(), spec.shots[0].fps, spec.shots[0].actors.len()), (1, 1, 30.0, 1));
    assert!(spec.ground.is_none());
}

#[test]
fn a_file_name_is_relative_to_the_file_that_holds_it() {
    let project = Project::default().with("lib/names.stride", "let map = \"map.png\"").with(
        "lib/map.png",
        png(ImageBuffer::<image::Luma<u8>, _>::from_raw(3, 2, vec![0, 51, 255, 0, 0, 102]).unwrap()),
    );
    let spec = project.spec("use \"lib/names.stride\"\nground { from: map, size: (4, 2)m, height: 1m }");
    assert_eq!(heights(&spec), (3, vec![0.0, 0.2, 1.0, 0.0, 0.0, 0.4]));
}

#[test]
fn an_image_keeps_its_sixteen_bits() {
    let pixels = ImageBuffer::<image::Luma<u16>, _>::from_raw(2, 2, vec![0, 1, 2, 65535]).unwrap();
    let spec =
        Project::default().with("Map.PNG", png(pixels)).spec("ground { from: \"Map.PNG\", size: (4, 2)m, height: 1m }");
    assert_eq!(heights(&spec), (2, vec![0.0, 1.0 / 65535.0, 2.0 / 65535.0, 1.0]));
}

#[test]
fn overrides_replace_top_level_lets() {
    let project = Project::default().with("lib.stride", "let base = 1m");
    let project = project.set("high", "9m").set("high", "base * 3").set("name", "a b").set("base", "2 m");
    let spec = project.spec(
        "use \"lib.stride\"\nlet high = 1m\nlet name = \"p\"
         path \"{name}\" { circle { radius: 1m }, level: high }
         path inner { let high = 5m, circle { radius: 1m }, level: high }",
    );
    assert_eq!(levels(&spec), [("a b", 6.0), ("inner", 5.0)]);
}

#[test]
fn only_a_version_line_is_recognised() {
    let recognises = |text: &str| StrideFormat::default().recognises(text.as_bytes());
    assert_eq!(
        ["\u{feff}stride 1\r\n", "stride 2 # new", "stride snapshot 1\n", "rig r {}", ""].map(recognises),
        [true, true, false, false, false]
    );
}
