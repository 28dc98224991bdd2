//! The parsers, their seeds, and what must hold for any input.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
use stride_engine::retarget::{MapSource, Retarget};
use stride_host::{Host, Limit, Memory, Options, Plugins};
use stride_review::snapshot::Snapshot;
use stride_scene::{Properties, Scene};

use crate::workspace;

/// A parser that is written in this project.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(super) enum Target {
    Stride,
    Bvh,
    Gltf,
    Vrm,
    Usd,
    Snapshot,
    Map,
}

const GLTF: &[u8] = include_bytes!("../../../fixtures/formats/everything.gltf");
const BVH: &[u8] = include_bytes!("../../../fixtures/formats/everything.bvh");
/// The extensions of each kind of VRM file, for the glTF seed.
const VRM: &[u8] = include_bytes!("seed.vrm.json");
/// A clip, a character of another build, and maps from the one to the other in several spellings.
const BIPED: &[u8] = include_bytes!("../../../examples/biped.stride");
const OGRE: &[u8] = include_bytes!("../../../fixtures/rigs/ogre.stride");
const MAPS: [&str; 3] = [
    "# The trunk\nhips = seat\nchest -> ribs\nnose =\n",
    "{\n  \"head\": \"nape\",\n  \"thigh_l\": \"ham_r\",\n  \"thigh_r\": \"ham_l\"\n}\n",
    "shin_l\tcalf_l\r\nfoot_l,clog_l\r\narm_l_1; biceps_l\r\n",
];

impl Target {
    /// The endings of its files. A case is stored under the first.
    pub(super) fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Stride => &["stride"],
            Self::Bvh => &["bvh"],
            Self::Gltf => &["glb", "gltf"],
            Self::Vrm => &["vrm", "vrma"],
            Self::Usd => &["usd", "usda", "usdc", "usdz"],
            Self::Snapshot => &["snap"],
            Self::Map => &["map"],
        }
    }

    /// Sound inputs to start from.
    pub(super) fn seeds(self, host: &Host) -> Result<Vec<Vec<u8>>> {
        let examples = files(&workspace::root().join("examples"), &["stride"])?;
        let wheel = || std::fs::read(workspace::root().join("examples/wheel.stride"));
        Ok(match self {
            Self::Stride => examples,
            Self::Bvh => vec![BVH.into(), write(host, &read(host, "gltf", GLTF)?, "bvh")?],
            Self::Gltf => vec![GLTF.into(), write(host, &read(host, "gltf", GLTF)?, "glb")?],
            Self::Vrm => avatars()?,
            Self::Usd => {
                let (mut seeds, scene) =
                    (files(&workspace::root().join("fixtures/usd"), self.endings())?, read(host, "gltf", GLTF)?);
                for ending in ["usda", "usdc", "usdz"] {
                    seeds.push(write(host, &scene, ending)?);
                }
                seeds
            }
            Self::Snapshot => {
                let scenes = [read(host, "bvh", BVH)?, read(host, "gltf", GLTF)?, read(host, "stride", &wheel()?)?];
                scenes.iter().map(|scene| Snapshot::of(scene).to_string().into_bytes()).collect()
            }
            Self::Map => MAPS.map(Vec::from).into(),
        })
    }

    /// Returns whether the input is accepted. To refuse it is no failure; to panic, or to break a promise, is.
    pub(super) fn check(self, host: &Host, input: &[u8]) -> Result<bool> {
        if self == Self::Snapshot {
            let Ok(snapshot) = Snapshot::parse(&String::from_utf8_lossy(input)) else { return Ok(false) };
            let again = Snapshot::parse(&snapshot.to_string()).context("a printed snapshot cannot be parsed")?;
            again.mismatches(&snapshot);
            return Ok(true);
        }
        if self == Self::Map {
            return check_map(input);
        }
        if self == Self::Stride {
            check_formatter(host, input)?;
        }
        // Rendering is a part of refusing.
        let Ok(scene) = read(host, self.endings()[0], input).map_err(|error| error.to_string()) else {
            return Ok(false);
        };
        let endings: &[&str] = match self {
            Self::Stride => &["glb"],
            Self::Vrm => &["glb", "vrm", "vrma"],
            Self::Usd => &["glb", "usda", "usdc"],
            _ => &["glb", "fbx", "bvh", "usdc"],
        };
        for ending in endings {
            let Ok(written) = write(host, &scene, ending) else { continue };
            let roomy = Host::new(Arc::clone(&host.files), host.formats.clone());
            read(&roomy, ending, &written).with_context(|| format!("the .{ending} output cannot be read"))?;
        }
        Ok(true)
    }
}

fn avatars() -> Result<Vec<Vec<u8>>> {
    let kinds: Properties = serde_json::from_slice(VRM)?;
    let avatar = |(name, extension)| {
        let mut file: serde_json::Value = serde_json::from_slice(GLTF)?;
        file["extensions"][name] = extension;
        Ok(serde_json::to_vec_pretty(&file)?)
    };
    kinds.into_iter().map(avatar).collect()
}

/// The built-in formats, with limits low enough that any case which keeps to them is quick.
pub(super) fn host() -> Host {
    let mut host = Host { plugins: Plugins::default(), ..stride_engine::host(Arc::new(Memory::default())) };
    for (limit, most) in
        [(Limit::DecodedSize, 32 << 20), (Limit::Loops, 300), (Limit::Nodes, 2000), (Limit::Frames, 2000)]
    {
        host.limits.set(limit, most);
    }
    host
}

/// What the files with these endings hold, in a folder and below, in the order of their names.
pub(super) fn files(folder: &Path, endings: &[&str]) -> Result<Vec<Vec<u8>>> {
    let entries = std::fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            found.extend(files(&path, endings)?);
        } else if endings.iter().any(|ending| path.extension().is_some_and(|own| own == *ending)) {
            found.push(std::fs::read(path)?);
        }
    }
    Ok(found)
}

fn check_map(input: &[u8]) -> Result<bool> {
    static SCENES: LazyLock<[Scene; 2]> = LazyLock::new(|| {
        let [mut clip, character] =
            [BIPED, OGRE].map(|text| read(&host(), "stride", text).expect("the seeds are sound"));
        clip.clips.iter_mut().for_each(|clip| clip.duration = 0.5);
        [clip, character]
    });
    let (files, [clip, character]) = (Arc::new(Memory::default()), SCENES.clone());
    files.insert("case.map", input);
    let (host, options) = (stride_engine::host(files), Options::default());
    let retarget = Retarget { map: vec![MapSource::File("case.map".into())], ..Retarget::default() };
    let made = retarget.apply(character, [Ok((Path::new("clip.glb"), clip))].into_iter(), &host.job(&options));
    match made.map_err(|error| error.to_string()) {
        Err(error) if error.contains("after retargeting") => anyhow::bail!(error),
        made => Ok(made.is_ok()),
    }
}

fn check_formatter(host: &Host, input: &[u8]) -> Result<()> {
    let format = |text: &[u8]| stride_lang::format(Path::new("case.stride"), text, &host.limits);
    let Ok(once) = format(input) else { return Ok(()) };
    let twice = format(once.as_bytes()).context("formatted text cannot be parsed")?;
    anyhow::ensure!(once == twice, "formatting twice changes the text");
    Ok(())
}

fn read(host: &Host, ending: &str, bytes: &[u8]) -> stride_host::Result<Scene> {
    host.job(&Options::default()).decode(&Path::new("case").with_extension(ending), bytes)
}

fn write(host: &Host, scene: &Scene, ending: &str) -> stride_host::Result<Vec<u8>> {
    let mut outputs = host.job(&Options::default()).encode(scene, &Path::new("out").with_extension(ending))?;
    Ok(outputs.pop().map(|output| output.bytes).unwrap_or_default())
}
