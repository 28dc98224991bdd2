//! Making glTF files, and running the format on files in memory.

use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use bytemuck::Pod;
use serde_json::{Value, json};
use stride_gltf::{Gltf, Vrm, Vrma};
use stride_host::{Files, Host, Job, Memory, Options, Result, picture};
use stride_scene::{Image, Scene};

pub(crate) const BYTE: u32 = 5120;
pub(crate) const UNSIGNED_BYTE: u32 = 5121;
pub(crate) const SHORT: u32 = 5122;
pub(crate) const UNSIGNED_SHORT: u32 = 5123;
pub(crate) const FLOAT: u32 = 5126;

pub(crate) const CORNERS: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// A file being made. Its one buffer is embedded.
pub(crate) struct Fixture {
    pub(crate) json: Value,
    pub(crate) buffer: Vec<u8>,
}

impl Fixture {
    pub(crate) fn new() -> Self {
        Self { json: json!({ "asset": { "version": "2.0" }, "accessors": [], "bufferViews": [] }), buffer: Vec::new() }
    }

    /// One node with a mesh, whose positions are accessor 0.
    pub(crate) fn triangle() -> Self {
        let mut fixture = Self::new();
        let positions = fixture.floats(&CORNERS);
        fixture.json["meshes"] = json!([{ "primitives": [{ "attributes": { "POSITION": positions } }] }]);
        fixture.json["nodes"] = json!([{ "name": "shape", "mesh": 0 }]);
        fixture
    }

    pub(crate) fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub(crate) fn push(&mut self, list: &str, item: Value) -> usize {
        let items = self.json[list].as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    pub(crate) fn view<T: Pod>(&mut self, data: &[T]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(data) });
        self.buffer.extend_from_slice(bytemuck::cast_slice(data));
        self.push("bufferViews", view)
    }

    pub(crate) fn accessor<T: Pod, const N: usize>(
        &mut self,
        rows: &[[T; N]],
        component: u32,
        normalized: bool,
    ) -> usize {
        let (view, shape) = (self.view(rows.as_flattened()), if N == 1 { "SCALAR".into() } else { format!("VEC{N}") });
        let accessor = json!({
            "bufferView": view, "componentType": component, "normalized": normalized, "count": rows.len(), "type": shape,
        });
        self.push("accessors", accessor)
    }

    pub(crate) fn floats<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        self.accessor(rows, FLOAT, false)
    }

    pub(crate) fn text(&self) -> String {
        let mut json = self.json.clone();
        if json["buffers"].is_null() {
            json["buffers"] = json!([{ "byteLength": self.buffer.len(), "uri": data_uri(&self.buffer) }]);
        }
        json.to_string()
    }

    /// The scene, and the names of the warnings.
    #[track_caller]
    pub(crate) fn read(&self) -> (Scene, Vec<String>) {
        Shelf::new().read(self.text()).unwrap_or_else(|error| panic!("{error}"))
    }

    /// The scene of a file that gives no warning, and that is the same once written and read again.
    #[track_caller]
    pub(crate) fn scene(&self) -> Scene {
        let (scene, warnings) = self.read();
        assert!(warnings.is_empty(), "{warnings:?}");
        assert_eq!(through(&scene), scene);
        scene
    }

    #[track_caller]
    pub(crate) fn error(&self) -> String {
        Shelf::new().read(self.text()).unwrap_err().0.remove(0).message
    }
}

pub(crate) fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

/// One red pixel.
pub(crate) fn png() -> Image {
    picture::encode_png("", &image::RgbImage::from_pixel(1, 1, [255, 0, 0].into()).into()).unwrap()
}

/// Files in memory, with a host.
pub(crate) struct Shelf {
    pub(crate) files: Arc<Memory>,
    pub(crate) options: Options,
}

impl Shelf {
    pub(crate) fn new() -> Self {
        Self { files: Arc::default(), options: Options::default() }
    }

    /// Reads bytes as `in/a.gltf`.
    pub(crate) fn read(&self, bytes: impl AsRef<[u8]>) -> Result<(Scene, Vec<String>)> {
        self.run(|job| job.decode(Path::new("in/a.gltf"), bytes.as_ref()))
    }

    /// Stores a scene. Gives the main file, and the names of the warnings.
    pub(crate) fn write(&self, scene: &Scene, path: &str) -> (Vec<u8>, Vec<String>) {
        scene.validate().unwrap();
        let ((), warnings) = self.run(|job| job.commit(&job.encode(scene, Path::new(path))?)).unwrap();
        (self.files.read(Path::new(path)).unwrap(), warnings)
    }

    pub(crate) fn run<T>(&self, work: impl FnOnce(&Job) -> Result<T>) -> Result<(T, Vec<String>)> {
        let host = Host::new(
            self.files.clone(),
            vec![Arc::new(Gltf::default()), Arc::new(Vrm::default()), Arc::new(Vrma::default())],
        );
        let job = host.job(&self.options);
        Ok((work(&job)?, job.take_warnings().into_iter().filter_map(|warning| warning.code).collect()))
    }
}

pub(crate) fn glb(scene: &Scene) -> Vec<u8> {
    Shelf::new().write(scene, "a.glb").0
}

/// A scene after it is written and read.
#[track_caller]
pub(crate) fn through(scene: &Scene) -> Scene {
    Shelf::new().read(glb(scene)).unwrap_or_else(|error| panic!("{error}")).0
}

/// The JSON that a scene is written as, and the names of the warnings.
pub(crate) fn written(scene: &Scene) -> (Value, Vec<String>) {
    let (text, warnings) = Shelf::new().write(scene, "a.gltf");
    (serde_json::from_slice(&text).unwrap(), warnings)
}
