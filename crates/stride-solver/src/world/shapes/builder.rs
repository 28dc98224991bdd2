//! Gathering polygons into a primitive, and the materials of a chequer.

use glam::DVec3;
use rustc_hash::FxHashMap;
use stride_scene::{Material, Primitive, srgb};

/// Black has no darker shade. So a colour whose linear channels are all below the first is paired with one that is
/// lighter by the second.
const DARK: (f32, f32) = (0.05, 0.2);

/// A corner of a polygon.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PolygonCorner {
    pub(crate) position: DVec3,
    pub(crate) normal: DVec3,
}

/// Polygons of one material. Equal vertices are stored once.
#[derive(Default)]
pub(crate) struct MeshBuilder {
    primitive: Primitive,
    known: FxHashMap<[[u32; 3]; 2], u32>,
}

impl MeshBuilder {
    /// Adds a convex polygon that runs counter-clockwise. Corners may coincide, as they do at a pole.
    pub(crate) fn add_polygon(&mut self, corners: &[PolygonCorner]) {
        for pair in corners[1..].windows(2) {
            let triangle = [corners[0], pair[0], pair[1]];
            let [a, b, c] = triangle.map(|vertex| vertex.position.as_vec3());
            if a != b && b != c && c != a {
                let indices = triangle.map(|vertex| self.index(vertex));
                self.primitive.indices.extend(indices);
            }
        }
    }

    fn index(&mut self, vertex: PolygonCorner) -> u32 {
        let [position, normal] = [vertex.position, vertex.normal].map(|vector| vector.as_vec3().to_array());
        *self.known.entry([position.map(f32::to_bits), normal.map(f32::to_bits)]).or_insert_with(|| {
            self.primitive.positions.push(position);
            self.primitive.normals.push(normal);
            self.primitive.positions.len() as u32 - 1
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.primitive.indices.is_empty()
    }

    pub(crate) fn into_primitive(self) -> Primitive {
        self.primitive
    }
}

/// A material of an sRGB colour, and one that is `shade` times as bright. Every format and viewer shows two
/// materials, which is not so of vertex colours.
pub(crate) fn chequer(name: &str, color: [u8; 3], shade: f32) -> [Material; 2] {
    let linear = color.map(|channel| srgb::to_linear(f64::from(channel) / 255.0) as f32);
    let dark = linear.iter().all(|&channel| channel < DARK.0);
    let other = linear.map(|channel| if dark { channel + DARK.1 } else { channel * shade });
    [(name.to_owned(), linear), (format!("{name}_chequer"), other)].map(|(name, [red, green, blue])| Material {
        name,
        base_color: [red, green, blue, 1.0],
        metallic: 0.0,
        roughness: 0.7,
        ..Material::default()
    })
}
