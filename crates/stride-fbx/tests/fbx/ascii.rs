//! Writes small ASCII files as other tools would, sharing nothing with the crate's own writer.

use std::fmt::Display;

pub(crate) type Id = usize;

pub(crate) const ROOT: Id = 0;

/// The flags of a curve's keys.
pub(crate) const STEP: u32 = 2;
pub(crate) const LINEAR: u32 = 4;
/// With flat tangents.
pub(crate) const EASED: u32 = 0x408;

/// A right triangle that faces +Z.
pub(crate) const TRIANGLE: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// A file in metres at 30 frames a second with +Y up, until it is told otherwise.
pub(crate) struct Ascii {
    pub(crate) creator: &'static str,
    pub(crate) centimetres_in_unit: f64,
    pub(crate) time_mode: u32,
    /// The up, front and right axes, each as its number and sign.
    pub(crate) axes: [(u32, i32); 3],
    objects: Vec<String>,
    connections: String,
}

/// A property of numbers.
pub(crate) fn prop(name: &str, values: impl AsRef<[f64]>) -> String {
    format!("P: \"{name}\", \"\", \"\", \"A\", {}\n", list(values.as_ref()))
}

pub(crate) fn props(props: &[String]) -> String {
    format!("Properties70: {{\n{}}}\n", props.concat())
}

pub(crate) fn array(name: &str, values: &[impl Display]) -> String {
    format!("{name}: *{} {{\na: {}\n}}\n", values.len(), list(values))
}

/// An attribute of a mesh, with a value for each corner.
pub(crate) fn by_corner(kind: &str, name: &str, values: &[f64]) -> String {
    let how = "MappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: \"Direct\"";
    format!("LayerElement{kind}: 0 {{\n{how}\n{}}}\n", array(name, values))
}

fn list(values: &[impl Display]) -> String {
    values.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}

fn ticks(seconds: f64) -> i64 {
    (seconds * 46_186_158_000.0).round() as i64
}

fn translation([x, y, z]: [f64; 3]) -> [f64; 16] {
    [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, x, y, z, 1.0]
}

impl Ascii {
    pub(crate) fn new() -> Self {
        let (objects, connections) = Default::default();
        let axes = [(1, 1), (2, 1), (0, 1)];
        Self { creator: "a test", centimetres_in_unit: 100.0, time_mode: 6, axes, objects, connections }
    }

    pub(crate) fn object(&mut self, kind: &str, name: &str, subclass: &str, body: &str) -> Id {
        let id = self.objects.len() + 1;
        self.objects.push(format!("{kind}: {id}, \"{kind}::{name}\", \"{subclass}\" {{\n{body}}}\n"));
        id
    }

    pub(crate) fn connect(&mut self, child: Id, parent: Id) -> Id {
        self.connections += &format!("C: \"OO\",{child},{parent}\n");
        child
    }

    pub(crate) fn drive(&mut self, child: Id, parent: Id, property: &str) {
        self.connections += &format!("C: \"OP\",{child},{parent},\"{property}\"\n");
    }

    /// It inherits its parent's whole transform unless `own` says otherwise.
    pub(crate) fn model(&mut self, name: &str, parent: Id, own: &[String]) -> Id {
        let inherits = (!own.concat().contains("InheritType")).then(|| prop("InheritType", [1.0]));
        let own: Vec<String> = own.iter().cloned().chain(inherits).collect();
        let model = self.object("Model", name, "Null", &props(&own));
        self.connect(model, parent)
    }

    /// One polygon.
    pub(crate) fn polygon(&mut self, model: Id, points: &[[f64; 3]], attributes: &str) -> Id {
        let last = points.len() as i32 - 1;
        let corners: Vec<i32> = (0..last).chain([!last]).collect();
        let body = array("Vertices", points.as_flattened()) + &array("PolygonVertexIndex", &corners) + attributes;
        let geometry = self.object("Geometry", "", "Mesh", &body);
        self.connect(geometry, model)
    }

    pub(crate) fn skin(&mut self, geometry: Id, body: &str) -> Id {
        let skin = self.object("Deformer", "", "Skin", body);
        self.connect(skin, geometry)
    }

    /// Weights the first control points to a bone that was at `bound` when the mesh was at the origin.
    pub(crate) fn cluster(&mut self, skin: Id, bone: Id, bound: [f64; 3], weights: &[f64]) {
        let body = array("Indexes", &(0..weights.len()).collect::<Vec<_>>())
            + &array("Weights", weights)
            + &array("Transform", &translation(bound.map(|value| -value)))
            + &array("TransformLink", &translation(bound));
        let cluster = self.object("Deformer", "", "Cluster", &body);
        self.connect(cluster, skin);
        self.connect(bone, cluster);
    }

    /// A channel whose shapes move the first control point, each fully at its percentage.
    pub(crate) fn channel(&mut self, geometry: Id, name: &str, shapes: &[(f64, [f64; 3])]) -> Id {
        let deformer = self.object("Deformer", "", "BlendShape", "");
        self.connect(deformer, geometry);
        let full: Vec<f64> = shapes.iter().map(|&(percent, _)| percent).collect();
        let body = props(&[prop("DeformPercent", [0.0])]) + &array("FullWeights", &full);
        let channel = self.object("Deformer", name, "BlendShapeChannel", &body);
        for (_, offset) in shapes {
            let shape = self.object("Geometry", name, "Shape", &(array("Indexes", &[0]) + &array("Vertices", offset)));
            self.connect(shape, channel);
        }
        self.connect(channel, deformer)
    }

    /// Adds a take, and gives its stack and its layer.
    pub(crate) fn take(&mut self, name: &str, begin: f64, end: f64) -> (Id, Id) {
        let time = |name, seconds| format!("P: \"{name}\", \"KTime\", \"Time\", \"\",{}\n", ticks(seconds));
        let stack =
            self.object("AnimationStack", name, "", &props(&[time("LocalStart", begin), time("LocalStop", end)]));
        (stack, self.layer(stack, &[]))
    }

    pub(crate) fn layer(&mut self, stack: Id, own: &[String]) -> Id {
        let layer = self.object("AnimationLayer", "", "", &props(own));
        self.connect(layer, stack)
    }

    /// Keys a property, such as `Lcl Rotation.Y`, with pairs of seconds and values.
    pub(crate) fn key(&mut self, layer: Id, owner: Id, channel: &str, flags: u32, keys: &[(f64, f64)]) {
        let (property, part) = channel.split_once('.').unwrap_or((channel, channel));
        let others = if property == "Lcl Scaling" { 1.0 } else { 0.0 };
        let defaults = ["d|X", "d|Y", "d|Z"].map(|name| prop(name, [others]));
        let node = self.object("AnimationCurveNode", "", "", &props(&defaults));
        self.connect(node, layer);
        self.drive(node, owner, property);
        let (times, values): (Vec<i64>, Vec<f64>) = keys.iter().map(|&(time, value)| (ticks(time), value)).unzip();
        let body = array("KeyTime", &times)
            + &array("KeyValueFloat", &values)
            + &array("KeyAttrFlags", &[flags])
            + &array("KeyAttrDataFloat", &[0, 0, 218_434_821, 0])
            + &array("KeyAttrRefCount", &[keys.len()]);
        let curve = self.object("AnimationCurve", "", "", &body);
        self.drive(curve, node, &format!("d|{part}"));
    }

    pub(crate) fn text(&self) -> String {
        let axes = ["UpAxis", "FrontAxis", "CoordAxis"]
            .into_iter()
            .zip(self.axes)
            .map(|(name, (axis, sign))| prop(name, [axis.into()]) + &prop(&format!("{name}Sign"), [sign.into()]));
        let others = [prop("UnitScaleFactor", [self.centimetres_in_unit]), prop("TimeMode", [self.time_mode.into()])];
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\nCreator: \"{}\"\n}}\n\
             GlobalSettings: {{\n{}}}\nObjects: {{\n{}}}\nConnections: {{\n{}}}\n",
            self.creator,
            props(&axes.chain(others).collect::<Vec<_>>()),
            self.objects.concat(),
            self.connections,
        )
    }
}
