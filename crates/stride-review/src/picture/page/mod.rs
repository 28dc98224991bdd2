//! A web page that plays a scene with three.js. Its markup and scripts are in the crate's `web` folder.

mod model;
mod trees;

use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::{Map, Value, json};

pub use model::PageScene;

/// Where a page finds three.js, unless it holds a copy.
pub const CDN: &str = "cdn.jsdelivr.net";

/// The release of three.js that the page is tested with, and the files of its npm package that the page needs.
static THREE: LazyLock<NpmPackage> =
    LazyLock::new(|| serde_json::from_str(include_str!("../../../web/three.json")).expect("`npm run pin` writes it"));

#[derive(Deserialize)]
struct NpmPackage {
    version: String,
    files: Vec<Pinned>,
}

#[derive(Deserialize)]
struct Pinned {
    /// What it is imported by.
    name: String,
    path: String,
    /// Its hash. A browser refuses a file that has another.
    integrity: String,
    /// Whether only KTX2 textures need it.
    ktx2: bool,
}

macro_rules! modules {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../web/", $name)))),*] };
}

const OWN_MODULES: [(&str, &str); 10] = modules![
    "start.js",
    "page.js",
    "dom.js",
    "watch.js",
    "model.js",
    "viewer.js",
    "load.js",
    "orbit.js",
    "settings.js",
    "marks.js"
];

/// The release of three.js that the page is tested with.
pub fn three_version() -> &'static str {
    &THREE.version
}

/// The page without a scene: where each file of three.js comes from.
pub struct EmptyPage(Vec<(&'static Pinned, String)>);

impl EmptyPage {
    /// One that loads three.js from the CDN.
    pub fn online() -> Self {
        let address = |file: &Pinned| format!("https://{CDN}/npm/three@{}/{}", THREE.version, file.path);
        Self(THREE.files.iter().map(|file| (file, address(file))).collect())
    }

    /// One that holds three.js. `read` gives a file of the npm package.
    pub fn offline<E>(read: impl Fn(&str) -> Result<Vec<u8>, E>) -> Result<Self, E> {
        let mut held = Vec::new();
        for file in &THREE.files {
            match read(&file.path) {
                Ok(bytes) => held.push((
                    file,
                    std::str::from_utf8(&bytes).map_or_else(|_| data("application/wasm", &bytes), inline),
                )),
                // A copy that was cut down to what most pages need still serves those.
                Err(_) if file.ktx2 => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Self(held))
    }

    /// The whole page. With no model, it asks its server for `status.json` and `model.json`.
    pub fn html(&self, model: Option<&PageScene>) -> String {
        let three = self.0.iter().filter(|(file, _)| !file.ktx2 || model.is_none_or(|model| model.has_ktx2));
        let remote = three.clone().filter(|(_, address)| !address.starts_with("data:"));
        let integrity: Map<_, _> = remote.map(|(file, address)| (address.clone(), json!(file.integrity))).collect();
        let own = OWN_MODULES
            .map(|(name, source)| (name.to_owned(), json!(inline(&source.replace("{{three}}", &THREE.version)))));
        let imports: Map<String, Value> =
            three.map(|(file, address)| (file.name.clone(), json!(address))).chain(own).collect();
        let imports = json!({ "imports": imports, "integrity": integrity }).to_string();
        // `<` occurs in JSON only within strings. Written as an escape, no name can close the script element.
        let model = model.map_or("null".into(), |model| model.json().replace('<', "\\u003c"));
        include_str!("../../../web/page.html").replace("{{imports}}", &imports).replace("{{model}}", &model)
    }
}

/// A module as a `data:` address. Such a module has no folder, so its relative imports are made bare names, and it is
/// told of a folder that is never read.
fn inline(source: &str) -> String {
    let changes = [
        ("from './", "from '"),
        ("from '../", "from '"),
        ("import('./", "import('"),
        ("import.meta.url", "'file:///'"),
    ];
    data(
        "text/javascript",
        changes.iter().fold(source.to_owned(), |source, (old, new)| source.replace(old, new)).as_bytes(),
    )
}

fn data(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}
