//! Reading curves, for a file that asks for them.

use std::path::Path;
use std::sync::Arc;

use stride_host::{Format, FormatInfo, Options, ReadContext, Result};
use stride_scene::{Scene, Topology};

use crate::ascii::{Ascii, ROOT, array};
use crate::{PATH, host, read_with};

/// A format whose scene is the FBX file's, with its curves.
struct Asker(FormatInfo);

impl Format for Asker {
    fn info(&self) -> &FormatInfo {
        &self.0
    }

    fn recognises(&self, bytes: &[u8]) -> bool {
        bytes == b"ask"
    }

    fn read(&self, _: &[u8], context: &ReadContext) -> Result<Scene> {
        Ok(Arc::unwrap_or_clone(context.load_with_curves(Path::new(PATH))?))
    }
}

#[test]
fn curves_and_loose_edges_are_lines_only_when_they_are_asked_for() {
    let mut file = Ascii::new();
    file.centimetres_in_unit = 50.0;
    let arch = "Order: 3\nDimension: 3\nForm: \"Open\"\n".to_owned()
        + &array("Points", &[0, 0, 0, 1, 2, 4, 0, 1, 4, 0, 0, 1])
        + &array("KnotVector", &[0, 0, 0, 1, 1, 1]);
    let bend = array("Points", &[0, 0, 0, 2, 2, 0, 4, 0, 0]) + &array("PointsIndex", &[0, 1, -3]);
    for (kind, body) in [("NurbsCurve", arch), ("Line", bend)] {
        let (node, curve) = (file.model(kind, ROOT, &[]), file.object("Geometry", "", kind, &body));
        file.connect(curve, node);
    }
    let edge = file.model("edge", ROOT, &[]);
    file.polygon(edge, &[[0.0; 3], [2.0, 2.0, 0.0]], "");

    let mut host = host(&[(PATH, file.text().as_bytes())]);
    let (plain, warnings) = read_with(&host, file.text().as_bytes()).unwrap();
    assert_eq!((plain.meshes.len(), warnings), (0, vec!["points-and-lines".into(), "curve".into()]));

    host.formats.push(Arc::new(Asker(FormatInfo { reads: true, ..FormatInfo::default() })));
    let options = Options::default();
    let job = host.job(&options);
    let scene = job.decode(Path::new("asker"), b"ask").unwrap();
    assert!(job.take_warnings().is_empty());
    for (node, lines) in scene.nodes.iter().zip([32, 2, 1]) {
        let curve = &scene[node.mesh.unwrap()].primitives[0];
        assert_eq!((curve.topology, curve.indices.len()), (Topology::Lines, 2 * lines));
        assert!(curve.positions.contains(&[1.0, 1.0, 0.0]), "{:?}", curve.positions);
    }
}
