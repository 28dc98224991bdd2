//! The ground and paths.

use stride_solver::spec::{Feature, Ground, Import, Path, PathShape};

use super::Lowering;
use crate::check::{Block, NamedFile, Placed};
use crate::files;
use crate::report::Complaint;

impl Lowering<'_> {
    pub(super) fn ground(&self, block: &Block) -> Option<Ground> {
        let (origin, features) = (self.report.origin(block.span), block.blocks.iter().filter_map(feature).collect());
        let mut ground =
            Ground { origin, size: block.get("size"), export: block.get("export")?, features, import: None };
        match block.get::<NamedFile>("from") {
            Some(file) if files::is_image(&file) => ground.features.push(self.height_map(block, &file)?),
            Some(file) => {
                if let Some(span) = block.written("height") {
                    self.report.add(Complaint::new(span, "'height' is for an image of heights, and this is a model"));
                }
                let scene = files::scene(&file, self.context, self.report)?;
                ground.import = Some((scene, block.get("nodes").unwrap_or_default()));
            }
            None => {}
        }
        Some(ground)
    }

    pub(super) fn path(&self, block: &Block) -> Option<Path> {
        let closed: bool = block.get("closed")?;
        let shape = if let Some(circle) = block.one("circle") {
            if let Some(span) = block.written("closed").filter(|_| !closed && block.is_sound) {
                self.report.add(Complaint::new(span, "a circle is always closed"));
            }
            let Placed { at: center, grounded } = circle.get("center")?;
            PathShape::Circle { center, grounded, radius: circle.get("radius")? }
        } else if let Some(file) = block.get::<NamedFile>("from") {
            let from = Import {
                origin: self.report.origin(file.span),
                scene: files::curves(&file, self.context, self.report)?,
            };
            let grounded = !block.get::<bool>("free")?;
            PathShape::Drawn { from, node: block.get("node"), grounded, corners: block.get("corners"), closed }
        } else {
            let Placed { at: points, grounded } = block.get("through")?;
            PathShape::Through { points, grounded, corners: block.get("corners"), closed }
        };
        Some(Path { name: block.name.clone()?, shape, level: block.get("level") })
    }

    fn height_map(&self, block: &Block, file: &NamedFile) -> Option<Feature> {
        if ["size", "height"].iter().any(|key| block.lacks(key, self.report)) {
            let fault = Complaint::new(file.span, "an image of heights needs 'size' and 'height' beside it");
            self.report.add(fault.hint("for example, `size: (40, 40)m, height: 2m`"));
        }
        files::height_map(file, block.get("size")?, block.get("height")?, self.context, self.report).map(Feature::Map)
    }
}

fn feature(block: &Block) -> Option<Feature> {
    Some(match block.kind.keyword {
        "slope" => Feature::Slope { angle: block.get("angle")?, toward: block.get("toward")? },
        "hills" => Feature::Hills {
            height: block.get("height")?,
            wavelength: block.get("wavelength")?,
            seed: block.get("seed")?,
        },
        _ => Feature::Stairs {
            at: block.get("at")?,
            toward: block.get("toward")?,
            count: block.get::<i64>("count")?.try_into().ok()?,
            rise: block.get("rise")?,
            run: block.get("run")?,
            width: block.get("width"),
        },
    })
}
