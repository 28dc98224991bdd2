//! Damaged and hostile files.

use stride_host::Limit;

use crate::{Folder, fixture, layer, scenes};

#[track_caller]
fn assert_refused(folder: &Folder, bytes: &[u8], cause: &str) {
    let error = folder.read(bytes).map(|_| ()).unwrap_err();
    assert!(error.0[0].message.contains(cause) && error.0[0].file.is_some(), "{error}");
}

#[test]
fn no_cut_or_changed_byte_panics() {
    let mut folder = Folder::with(&[]);
    folder.host.limits.set(Limit::DecodedSize, 32 << 20);
    let package = folder.write(&scenes::puppet(), "usdz").0;
    for sound in [fixture("surfaces.usdc"), fixture("shot.usdc"), fixture("character.usda"), package] {
        for at in (1..sound.len()).step_by(sound.len() / 150) {
            // Text that is cut between two prims is whole.
            assert!(folder.read(&sound[..at]).is_err() || sound.starts_with(b"#usda"), "cut at {at}");
            for byte in [0xff, b'7'] {
                let mut changed = sound.clone();
                changed[at] = byte;
                drop(folder.read(&changed));
            }
        }
    }
}

#[test]
fn malformed_files_name_their_fault() {
    let mesh = |counts, indices| {
        let points = "point3f[] points = [(0,0,0), (1,0,0), (0,1,0)]";
        layer(&format!(
            "def Mesh \"m\" {{ {points} int[] faceVertexCounts = {counts} int[] faceVertexIndices = {indices} }}"
        ))
    };
    for (bytes, cause) in [
        (b"solid cube".to_vec(), "not a USD file"),
        (b"PK\x03\x04 and no more".to_vec(), "the package is damaged"),
        (b"#usda 1.0\n(metersPerUnit = 0)".to_vec(), "metersPerUnit is 0"),
        (layer("def \"a\" { float3 b = (1, 2) }"), "too few numbers"),
        (layer("def \"a\" { float3[] b = [(1, 2, 3) ()] }"), "too few numbers"),
        (layer("def \"a\" { float b = }"), "not valid USD"),
        (layer("def \"a\" { def \"b\" {}"), "never closed"),
        (layer(&"def \"a\" {".repeat(100_000)), "nested more than 1,000 deep"),
        (mesh("[3]", "[0, 1, 3]"), "/m has 3 points, but a face uses point 3"),
        (mesh("[2000000000, -1]", "[0, 1, 2]"), "do not add up"),
        (layer("def \"a\" (references = </b>) {} def \"b\" (references = </a>) {}"), "referring to itself"),
        (b"#usda 1.0\n(subLayers = [@model.usd@])".to_vec(), "sublayer of itself"),
    ] {
        assert_refused(&Folder::with(&[]), &bytes, cause);
    }
}

#[test]
fn classes_that_lead_back_to_their_prim_are_refused() {
    let folder = Folder::with(&[(
        "asset.usda",
        &layer("def \"a\" { def \"m\" (inherits = </x>) {} def \"n\" (inherits = </a/y>) {} }"),
    )]);
    let brings = "def \"w\" (references = @asset.usda@</a>)";
    for body in [
        "def \"a\" (inherits = </a>) {}".into(),
        "def \"a\" (inherits = </b/c>) {} class \"b\" (specializes = </a>) { class \"c\" {} }".into(),
        format!("{brings} {{}} class \"x\" (inherits = </w/m>) {{}}"),
        format!("{brings} {{ class \"y\" (inherits = </w/n>) {{}} }}"),
    ] {
        assert_refused(&folder, &layer(&body), "referring to itself");
    }
    assert!(folder.read(&layer(&format!("{brings} {{}} class \"x\" {{}}"))).is_ok());
}

#[test]
fn a_damaged_layer_is_named_and_a_file_that_is_none_is_not_quoted() {
    let folder = Folder::with(&[("notes.usda", b"a secret")]);
    let error = folder.read(&layer("def \"a\" (references = @notes.usda@) {}")).unwrap_err().to_string();
    assert!(error.contains("notes.usda") && !error.contains("secret"), "{error}");
}

#[test]
fn a_few_lines_cannot_compose_to_billions() {
    let chain = |link: &dyn Fn(usize) -> String| layer(&(0..40).map(link).collect::<String>());
    let wide = chain(&|at| {
        let next = format!("(references = </p{}>)", at + 1);
        format!("def \"p{at}\" {{ def \"a\" {next} {{}} def \"b\" {next} {{}} }}\n")
    });
    assert_refused(&Folder::with(&[]), &wide, "nodes is over the limit");
    let others = |at| (0..14).filter(|&it| it != at).map(|it| format!("</p{it}>")).collect::<Vec<_>>().join(", ");
    let knot: String = (0..14).map(|at| format!("def \"p{at}\" (references = [{}]) {{}}\n", others(at))).collect();
    assert_refused(&Folder::with(&[]), &layer(&knot), "more than 4,096 layers and arcs");

    let doubling = |at: usize| format!("#usda 1.0\n(subLayers = [@{0}.usda@, @./{0}.usda@])", at + 1);
    let files: Vec<(String, String)> = (1..40).map(|at| (format!("{at}.usda"), doubling(at))).collect();
    let folder = Folder::with(&files.iter().map(|(name, text)| (name.as_str(), text.as_bytes())).collect::<Vec<_>>());
    assert_refused(&folder, doubling(0).as_bytes(), "more than 4,096 sublayers");
}

#[test]
fn the_host_s_limits_hold() {
    let endless = b"#usda 1.0\ndef Xform \"a\" { float xformOp:rotateX.timeSamples = { 0: 0, 1e15: 1 }\n\
                    uniform token[] xformOpOrder = [\"xformOp:rotateX\"] }";
    assert_refused(&Folder::with(&[]), endless, "frames in a clip is over the limit");
    let own = "def PointInstancer \"a\" { rel prototypes = </a>\n int[] protoIndices = [0]\n point3f[] positions = [(0,0,0)] }";
    assert_refused(&Folder::with(&[]), &layer(own), "levels of nesting is over the limit");
    for (limit, most) in [(Limit::DecodedSize, 1000), (Limit::Nodes, 3), (Limit::FileSize, 100), (Limit::Nesting, 0)] {
        let mut folder = Folder::with(&[("character.usda", &fixture("character.usda"))]);
        folder.host.limits.set(limit, most);
        assert_refused(&folder, &fixture("shot.usdc"), &format!("{} is over the limit", limit.counted()));
    }
}
