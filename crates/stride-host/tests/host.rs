//! The host, with a toy format, on a real disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use stride_host::{
    Diagnostic, Disk, Files, Format, FormatInfo, Host, Limit, OptionInfo, Options, Output, ReadContext, Result,
    WriteContext,
};
use stride_scene::{Node, Scene, Transform};
use tempfile::TempDir;

/// One red pixel.
const TGA: &[u8] = b"\0\0\x02\0\0\0\0\0\0\0\0\0\x01\0\x01\0\x18\0\0\0\xff";

/// Each line of a file is a request to the host, and becomes a node that is named for the answer.
struct Toy(FormatInfo);

impl Format for Toy {
    fn info(&self) -> &FormatInfo {
        &self.0
    }

    fn recognises(&self, bytes: &[u8]) -> bool {
        bytes.starts_with(self.0.name.as_bytes())
    }

    fn read(&self, bytes: &[u8], context: &ReadContext) -> Result<Scene> {
        let answer = |line: &str| -> Result<String> {
            Ok(match line.split_once(' ') {
                Some(("data", name)) => String::from_utf8_lossy(&context.side_file(name)?).into(),
                Some(("image", name)) => context.texture(&[name]).map(|image| image.media_type).unwrap_or_default(),
                Some(("load", name)) => context.load(&context.path().with_file_name(name))?.nodes[0].name.clone(),
                _ => format!("{} {}", self.0.name, context.option("units").unwrap_or("m")),
            })
        };
        let text = String::from_utf8_lossy(bytes);
        let nodes = text.lines().map(|line| Ok(Node::new(answer(line)?, None, Transform::IDENTITY)));
        Ok(Scene { nodes: nodes.collect::<Result<_>>()?, ..Scene::default() })
    }

    fn write(&self, _: &Scene, context: &WriteContext) -> Result<Vec<u8>> {
        context.side_file("side.bin", b"new side".into())?;
        Ok(b"new main".into())
    }
}

struct Bench {
    folder: TempDir,
    host: Host,
    options: Options,
}

impl Bench {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let toy = |name: &str| {
            let units = OptionInfo { name: "units".into(), values: vec!["m".into(), "cm".into()], help: String::new() };
            let (name, extensions, options) = (name.into(), vec![name.into()], vec![units]);
            Arc::new(Toy(FormatInfo { name, extensions, options, reads: true, writes: true, summary: String::new() }))
        };
        let host = Host::new(Arc::new(Disk), vec![toy("toy"), toy("other")]);
        let bench = Self { folder: tempfile::tempdir().unwrap(), host, options: Options::default() };
        for (name, bytes) in files {
            Disk.commit(&[bench.output(name, bytes)]).unwrap();
        }
        bench
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn output(&self, name: &str, bytes: &[u8]) -> Output {
        Output { path: self.path(name), bytes: bytes.into() }
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The first answer, then the name of each warning; or the error.
    fn load(&self, name: &str) -> String {
        let job = self.host.job(&self.options);
        match job.load(&self.path(name)) {
            Ok(scene) => {
                let codes = job.take_warnings().into_iter().filter_map(|warning| warning.code);
                codes.fold(scene.nodes[0].name.clone(), |all, code| format!("{all} [{code}]"))
            }
            Err(error) => error.0[0].message.clone(),
        }
    }
}

#[test]
fn data_comes_from_the_files_own_folder_and_below() {
    let bench = Bench::with(&[("secret", b"secret"), ("in/deep/a.bin", b"mine")]);
    let ask = |name: &str| {
        std::fs::write(bench.path("in/a.toy"), format!("data {name}")).unwrap();
        bench.load("in/a.toy")
    };
    for name in ["deep/a.bin", "deep\\a.bin", "../in/deep/a.bin", "DEEP/A.bin"] {
        assert_eq!(ask(name), "mine");
    }
    for name in ["../secret", "..\\secret", "../SECRET", "deep/../../secret", bench.path("secret").to_str().unwrap()] {
        assert_eq!(ask(name), format!("'{name}' is outside this file's folder"));
    }
    assert_eq!(ask("deep"), "cannot read: it is not an ordinary file");
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_data_out_of_the_folder() {
    let bench = Bench::with(&[("secret", b"secret"), ("in/a.toy", b"data a.bin"), ("in/b.toy", b"data up/secret")]);
    std::os::unix::fs::symlink("../secret", bench.path("in/a.bin")).unwrap();
    std::os::unix::fs::symlink("..", bench.path("in/up")).unwrap();
    assert_eq!(bench.load("in/a.toy"), "'a.bin' is outside this file's folder");
    assert_eq!(bench.load("in/b.toy"), "'up/secret' is outside this file's folder");
}

#[test]
fn a_texture_from_elsewhere_must_be_an_image_and_is_named() {
    let bench = Bench::with(&[
        ("Textures/Skin.TGA", TGA),
        ("Textures/notes.png", b"a private note, which is long enough to have a header"),
        ("in/a.toy", b"image ..\\textures\\skin.tga"),
        ("in/b.toy", b"image ../Textures/notes.png"),
        ("c.toy", b"image Textures/Skin.TGA"),
    ]);
    assert_eq!(bench.load("in/a.toy"), "image/x-targa [outside-texture]");
    assert_eq!(bench.load("in/b.toy"), " [missing-texture]");
    assert_eq!(bench.load("c.toy"), "image/x-targa");
}

#[test]
fn files_load_files_but_not_themselves() {
    let mut bench = Bench::with(&[
        ("a.toy", b"load b.toy"),
        ("b.toy", b"load c.other"),
        ("c.other", b"-"),
        ("hen.toy", b"load egg.toy"),
        ("egg.toy", b"load ./hen.toy"),
    ]);
    assert_eq!(bench.load("a.toy"), "other m");
    assert!(bench.load("hen.toy").ends_with("hen.toy' ends up loading itself"));
    bench.host.limits.set(Limit::Nesting, 1);
    assert_eq!(bench.load("a.toy"), "2 levels of nesting is over the limit of 1");
}

#[test]
fn content_decides_before_the_ending_in_any_case() {
    let bench = Bench::with(&[("a.TOY", b"-"), ("b.toy", b"other"), ("c.dat", b"toy"), ("d.dat", b"-")]);
    let found = ["a.TOY", "b.toy", "c.dat", "d.dat"].map(|name| bench.load(name));
    assert_eq!(found, ["toy m", "other m", "toy m", "unknown file format"]);
}

#[test]
fn empty_unfetched_and_oversized_files_are_named_as_such() {
    let mut bench = Bench::with(&[("a.toy", b""), ("b.toy", b"version https://git-lfs.github.com/spec/v1\nsize 9\n")]);
    assert_eq!(bench.load("a.toy"), "the file is empty");
    assert_eq!(bench.load("b.toy"), "this is a Git LFS pointer, not the file itself");
    bench.host.limits.set(Limit::FileSize, 10);
    assert_eq!(bench.load("b.toy"), "50 bytes in a file is over the limit of 10");
}

#[test]
fn a_missing_file_suggests_its_nearest_neighbour() {
    let bench = Bench::with(&[("Fox.toy", b"-")]);
    let hints = |name| bench.host.job(&bench.options).read(&bench.path(name)).unwrap_err().0.remove(0).hints;
    assert_eq!(hints("fxo.toy"), ["did you mean 'Fox.toy'?"]);
    assert!(hints("elephant.toy").is_empty());
}

#[test]
fn a_size_that_no_memory_holds_is_refused_whatever_the_limit() {
    let mut limits = stride_host::Limits::default();
    limits.set(Limit::DecodedSize, u64::MAX);
    assert!(
        limits.check(Limit::DecodedSize, 1 << 60).unwrap_err().0[0].message.starts_with("there is not enough memory")
    );
}

#[test]
fn options_are_checked_and_reach_only_their_own_format() {
    let mut bench = Bench::with(&[("a.toy", b"-"), ("a.other", b"-")]);
    let mut check = |key: &str, value: &str| {
        bench.options.formats = vec![(key.into(), value.into())];
        let described = |Diagnostic { message, hints, .. }: &Diagnostic| format!("{message}: {}", hints[0]);
        bench.host.check_options(&bench.options).map_err(|error| described(&error.0[0]))
    };
    assert_eq!(check("toy.unit", "m").unwrap_err(), "unknown option 'toy.unit': did you mean 'toy.units'?");
    assert_eq!(check("units", "m").unwrap_err(), "unknown option 'units': the options are: toy.units, other.units");
    assert_eq!(check("toy.units", "yards").unwrap_err(), "toy.units cannot be 'yards': the values are: m, cm");
    assert_eq!(check("toy.units", "cm"), Ok(()));
    assert_eq!([bench.load("a.toy"), bench.load("a.other")], ["toy cm", "other m"]);
}

#[test]
fn outputs_are_stored_all_together_or_not_at_all() {
    let bench = Bench::with(&[("side.bin", b"old"), ("taken.toy/file", b"")]);
    let job = bench.host.job(&bench.options);
    let save = |name: &str| job.commit(&job.encode(&Scene::default(), &bench.path(name))?);
    assert_eq!(save("taken.toy").unwrap_err().0[0].message, "cannot write: it is not an ordinary file");
    assert_eq!(bench.text("side.bin"), "old");
    assert_eq!(Disk.list(bench.folder.path()).unwrap(), ["side.bin", "taken.toy"].map(Path::new));
    save("a.toy").unwrap();
    assert_eq!([bench.text("a.toy"), bench.text("side.bin")], ["new main", "new side"]);
}

#[cfg(unix)]
#[test]
fn only_the_named_output_is_written_through_a_link_and_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let bench = Bench::with(&[("real", b"old"), ("unrelated", b"old")]);
    std::fs::set_permissions(bench.path("real"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real", bench.path("a.toy")).unwrap();
    symlink("unrelated", bench.path("side.bin")).unwrap();
    Disk.commit(&[bench.output("side.bin", b"side"), bench.output("a.toy", b"main")]).unwrap();
    assert_eq!(["real", "unrelated", "side.bin"].map(|name| bench.text(name)), ["main", "old", "side"]);
    assert_eq!(bench.path("real").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
