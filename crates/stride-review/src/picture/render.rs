//! Drawing one moment through one camera.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles, Vec4};
use tiny_skia::{ColorU8, Pixmap, PremultipliedColorU8};

use super::bones;
use super::camera::PictureCamera;
use super::paint::{Paint, linear, srgb};
use super::raster::Raster;
use super::shadow::Shadow;
use super::stage::{PictureStage, StageMoment, StagePart};

/// The sRGB colour behind everything.
const BACKGROUND: [u8; 3] = [246, 247, 249];
const BARE_GROUND: [u8; 3] = [216, 221, 228];
const BARE_MESH: [u8; 3] = [150, 165, 190];
const CUT_GROUND: [u8; 3] = [186, 191, 199];

/// Visibility is found at this many samples each way in a pixel. Each triangle seen there is shaded once.
const SAMPLES: usize = 3;
/// The samples of a pixel. The middle one comes first, so that most pixels are shaded at their centres.
const PATTERN: [(usize, usize); SAMPLES * SAMPLES] =
    [(1, 1), (1, 0), (0, 1), (2, 1), (1, 2), (0, 0), (2, 0), (0, 2), (2, 2)];
/// How opaque a blended surface must be to cover each sample of a pixel.
const THRESHOLDS: [[f32; SAMPLES]; SAMPLES] = [[0.28, 0.72, 0.39], [0.83, 0.06, 0.61], [0.5, 0.94, 0.17]];

/// A camera on a stage.
pub(super) struct Viewpoint<'a> {
    pub(super) stage: &'a PictureStage<'a>,
    pub(super) camera: PictureCamera,
    /// A level floor, which has no edge, fades out from about `reach` round this point. So does terrain that is
    /// cut, whose far hills would clutter the subject's outline.
    pub(super) centre: DVec3,
    pub(super) reach: f64,
    /// Terrain that is nearer than this point is cut away, as in an architect's section.
    pub(super) cut: Option<DVec3>,
    /// The side of the ground's squares, if it is given any.
    pub(super) tile: Option<f64>,
    pub(super) skeleton: bool,
}

/// Which parts of a moment are drawn. The others still hide what is behind them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PictureLayer {
    All,
    Subject,
    Setting,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Subject,
    Scenery,
    Ground,
}

/// A part as the camera sees it.
struct Seen<'a> {
    part: &'a StagePart<'a>,
    role: Role,
    paint: Paint<'a>,
    pixels: Vec<DVec3>,
    /// The id of its first triangle.
    first: u32,
}

/// What one sample shows.
#[derive(Clone, Copy, PartialEq)]
enum Hit {
    Nothing,
    /// The face of the section, whose top edge is at this row and depth.
    Cut(DVec2),
    Triangle(u32),
}

struct Frame<'a> {
    shot: &'a Viewpoint<'a>,
    layer: PictureLayer,
    parts: Vec<Seen<'a>>,
    shadow: Option<Shadow>,
    /// For each column of samples, the row and the depth in pixels at which the terrain is cut.
    section: Vec<Option<DVec2>>,
}

impl Viewpoint<'_> {
    pub(super) fn draw(&self, moment: &StageMoment, layer: PictureLayer) -> Pixmap {
        let floor = self.stage.terrain.is_empty().then(|| self.floor());
        let ground = self.stage.terrain.iter().chain(&floor).map(|part| (part, Role::Ground));
        let scenery = moment.scenery.iter().map(|part| (part, Role::Scenery));
        let subject =
            moment.subject.iter().filter(|_| layer != PictureLayer::Setting).map(|part| (part, Role::Subject));
        let casters: Vec<&StagePart> = moment.subject.iter().filter(|_| layer != PictureLayer::Subject).collect();
        let frame = Frame {
            shot: self,
            layer,
            parts: self.see(subject.chain(scenery).chain(ground)),
            shadow: Shadow::cast(&casters, &self.camera, self.stage.size),
            section: self.section(),
        };
        let mut picture = blank(self.camera.size);
        // In bands, so that the samples of a large picture stay in the cache.
        let width = picture.width() as usize;
        let rows = (100_000 / width).max(1);
        for (band, pixels) in picture.pixels_mut().chunks_mut(rows * width).enumerate() {
            frame.draw_band(band * rows, pixels);
        }
        if self.skeleton && layer != PictureLayer::Setting {
            bones::overlay(&mut picture, &moment.bones, &self.camera);
        }
        picture
    }

    fn floor(&self) -> StagePart<'static> {
        // Just low enough that a floor in the scene itself is the one that shows.
        let centre = self.centre.with_y(self.stage.floor - 1e-4 * self.stage.size);
        let [a, b, c, d] = [DVec3::X, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z].map(|way| centre + way * 3.0 * self.reach);
        StagePart::of_triangles(&[[a, b, c], [a, c, d]])
    }

    fn see<'p>(&'p self, parts: impl Iterator<Item = (&'p StagePart<'p>, Role)>) -> Vec<Seen<'p>> {
        let mut next = 0;
        let see = |(part, role): (&'p StagePart, Role)| {
            let bare = linear(if role == Role::Ground { BARE_GROUND } else { BARE_MESH });
            let pixels = part.points.iter().map(|&point| self.camera.project(point)).collect();
            let first = next;
            next += part.primitive.triangles().len() as u32;
            Seen { part, role, paint: self.stage.textures.paint(&part.primitive, bare), pixels, first }
        };
        parts.map(see).collect()
    }

    fn section(&self) -> Vec<Option<DVec2>> {
        let (camera, ground) = (&self.camera, &self.stage.ground);
        let column = |column: usize| {
            let cut = self.cut.filter(|_| !ground.is_plane())?;
            let point = camera.unproject(camera.project(cut).with_x((column as f64 + 0.5) / SAMPLES as f64));
            Some(camera.project(point.with_y(ground.nearest(point)?.height)).yz())
        };
        (0..camera.size[0] as usize * SAMPLES).map(column).collect()
    }
}

impl Frame<'_> {
    fn draw_band(&self, top: usize, pixels: &mut [PremultipliedColorU8]) {
        let width = self.shot.camera.size[0] as usize;
        let mut raster = Raster::new(width * SAMPLES, pixels.len() / width * SAMPLES);
        self.parts.iter().for_each(|seen| self.rasterise(seen, top, &mut raster));
        for (row, pixels) in pixels.chunks_mut(width).enumerate() {
            for (column, pixel) in pixels.iter_mut().enumerate() {
                let color = self.resolve(&raster, column, row, top);
                let [red, green, blue] = srgb(color.truncate() / color.w.max(f32::MIN_POSITIVE));
                *pixel = ColorU8::from_rgba(red, green, blue, (color.w * 255.0 + 0.5) as u8).premultiply();
            }
        }
    }

    fn rasterise(&self, seen: &Seen, top: usize, raster: &mut Raster) {
        let camera = &self.shot.camera;
        let into_band = |corner: DVec3| (corner - DVec3::Y * top as f64) * SAMPLES as f64;
        for (id, &corners) in (seen.first..).zip(seen.part.primitive.triangles()) {
            let whole = corners.map(|corner| seen.pixels[corner as usize]);
            camera.clip(whole, |piece| {
                let piece = piece.map(into_band);
                if seen.role == Role::Ground {
                    let is_kept = |cut: DVec2, depth: f64| depth >= cut.y * SAMPLES as f64;
                    raster.fill(piece, id, |x, _, depth| self.section[x].is_none_or(|cut| is_kept(cut, depth)));
                } else if seen.paint.is_opaque() {
                    raster.fill(piece, id, |_, _, _| true);
                } else {
                    raster.fill(piece, id, |x, y, _| {
                        let at = DVec2::new(x as f64 + 0.5, y as f64 + 0.5) / SAMPLES as f64 + DVec2::Y * top as f64;
                        let color = seen.paint.color(corners, camera.shares(whole, at).as_vec3());
                        seen.paint.covers(color.w, THRESHOLDS[y % SAMPLES][x % SAMPLES])
                    });
                }
            });
        }
    }

    /// The premultiplied linear colour of one pixel of a band.
    fn resolve(&self, raster: &Raster, column: usize, row: usize, top: usize) -> Vec4 {
        let middle = |sample: usize| (sample as f64 + 0.5) / SAMPLES as f64;
        let (left, upper) = (column * SAMPLES, row * SAMPLES);
        let mut hits = [Hit::Nothing; SAMPLES * SAMPLES];
        for (hit, &(right, down)) in hits.iter_mut().zip(&PATTERN) {
            *hit = match self.section[left + right] {
                Some(cut) if top as f64 + middle(upper + down) > cut.x => Hit::Cut(cut),
                _ => raster.id(left + right, upper + down).map_or(Hit::Nothing, Hit::Triangle),
            };
        }
        let (mut color, mut done) = (Vec4::ZERO, 0);
        for (index, (hit, &(right, down))) in hits.iter().zip(&PATTERN).enumerate() {
            if done == hits.len() || hits[..index].contains(hit) {
                continue;
            }
            let count = hits[index..].iter().filter(|other| *other == hit).count();
            let at = DVec2::new(middle(left + right), top as f64 + middle(upper + down));
            let shaded = match *hit {
                Hit::Nothing => self.setting(linear(BACKGROUND)),
                Hit::Cut(cut) => {
                    self.faded(linear(CUT_GROUND), self.shot.camera.unproject(DVec3::new(at.x, cut.x, cut.y)))
                }
                Hit::Triangle(id) => self.shade(id, at),
            };
            (color, done) = (color + shaded * count as f32, done + count);
        }
        color / hits.len() as f32
    }

    fn shade(&self, id: u32, at: DVec2) -> Vec4 {
        let seen = &self.parts[self.parts.partition_point(|seen| seen.first <= id) - 1];
        if self.layer == PictureLayer::Subject && seen.role != Role::Subject {
            return Vec4::ZERO;
        }
        let corners = seen.part.primitive.triangles()[(id - seen.first) as usize];
        let shares = self.shot.camera.shares(corners.map(|corner| seen.pixels[corner as usize]), at);
        let [a, b, c] = corners.map(|corner| seen.part.points[corner as usize]);
        let point = a * shares.x + b * shares.y + c * shares.z;
        let flat = (b - a).cross(c - a);
        let facing = flat * -flat.dot(self.shot.camera.sight(point).0).signum();
        let normal = Self::normal(seen.part, corners, shares.as_vec3(), facing);
        let color = seen.paint.color(corners, shares.as_vec3()).truncate();
        if seen.role != Role::Ground {
            return self.light(color, normal).extend(1.0);
        }
        let darkness = self.shadow.as_ref().map_or(0.0, |shadow| shadow.darkness(point));
        let slope = 0.45 + 0.62 * normal.dot(self.key_light()).max(0.0);
        let squares = self.shot.tile.map_or(0.0, |tile| self.checker(point, tile));
        self.faded(color * slope * (1.0 + 0.06 * squares) * (1.0 - darkness), point)
    }

    /// The normal on the same side as `flat`, which faces the camera whatever the winding.
    fn normal(part: &StagePart, corners: [u32; 3], shares: Vec3, flat: DVec3) -> Vec3 {
        let flat = flat.normalize_or(DVec3::Y).as_vec3();
        if part.normals.is_empty() {
            return flat;
        }
        let [a, b, c] = corners.map(|corner| part.normals[corner as usize]);
        let smooth = (a * shares.x + b * shares.y + c * shares.z).normalize_or(flat);
        smooth * smooth.dot(flat).signum()
    }

    /// Towards the main light, which is over the viewer's left shoulder.
    fn key_light(&self) -> Vec3 {
        let right = self.shot.camera.axes.x_axis.as_vec3();
        0.76 * Vec3::Y - 0.42 * right + 0.5 * right.cross(Vec3::Y)
    }

    fn light(&self, color: Vec3, normal: Vec3) -> Vec3 {
        let (key, eye) = (self.key_light(), -self.shot.camera.axes.z_axis.as_vec3());
        let diffuse = 0.17 + 0.07 * normal.y + 0.58 * normal.dot(key).max(0.0) + 0.27 * normal.dot(eye).max(0.0);
        // A little gloss, so that the form of a black surface shows too.
        let gloss = (0..4).fold(normal.dot((key + eye).normalize()).max(0.0), |power, _| power * power);
        (color + 0.012) * diffuse + 0.05 * gloss
    }

    /// From -1 to 1: the ground's squares, averaged over what a pixel covers of level ground.
    fn checker(&self, point: DVec3, tile: f64) -> f32 {
        let (right, (sight, scale)) = (self.shot.camera.axes.x_axis, self.shot.camera.sight(point));
        let pixel = (right.xz().abs() + sight.cross(right).xz().abs() / sight.y.powi(2).max(1e-9)) / (scale * tile);
        let integral = |at: DVec2| ((at * 0.5).fract_gl() - 0.5).abs() * 2.0;
        let at = point.xz() / tile;
        ((integral(at + 0.5 * pixel) - integral(at - 0.5 * pixel)) / pixel).element_product() as f32
    }

    fn faded(&self, color: Vec3, point: DVec3) -> Vec4 {
        if self.shot.cut.is_none() && !self.shot.stage.terrain.is_empty() {
            return self.setting(color);
        }
        let out = ((point.xz().distance(self.shot.centre.xz()) / self.shot.reach - 0.6) / 1.2).clamp(0.0, 1.0) as f32;
        self.setting(color.lerp(linear(BACKGROUND), out * out * (3.0 - 2.0 * out)))
    }

    fn setting(&self, color: Vec3) -> Vec4 {
        if self.layer == PictureLayer::Subject { Vec4::ZERO } else { color.extend(1.0) }
    }
}

/// A clear picture.
pub(super) fn blank([width, height]: [u32; 2]) -> Pixmap {
    Pixmap::new(width, height).expect("the options bound every picture's size")
}
