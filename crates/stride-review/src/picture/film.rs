//! Choosing the moments to show, and a camera for each.

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use stride_scene::Bounds;

use super::camera::PictureCamera;
use super::lens::Lens;
use super::options::within;
use super::render::Viewpoint;
use super::stage::PictureStage;
use super::{Follow, PictureError, PictureKind, PictureOptions, View};

/// A stage with cameras on it.
pub(super) struct Film<'a> {
    pub(super) stage: &'a PictureStage<'a>,
    pub(super) options: &'a PictureOptions,
    pub(super) times: Vec<f64>,
    /// The size of one frame.
    pub(super) size: [u32; 2],
    pub(super) framings: Vec<Framing>,
    pub(super) tile: Option<f64>,
    /// The camera of the scene that it looks through, if any. It then has one framing, of which nothing else counts.
    pub(super) lens: Option<Lens>,
    /// Written on each frame, to tell it from those of another file.
    pub(super) title: &'a str,
    mount: Tripod,
}

/// The part of one view that is drawn.
pub(super) struct Framing {
    pub(super) view: View,
    /// The box round the subject at all times, along the camera's axes and from the mount's place.
    extent: Bounds,
    middle: DVec3,
    pub(super) scale: f64,
}

/// What a camera stands on.
#[derive(Clone, Copy)]
struct Tripod {
    follow: Follow,
    course: DVec3,
}

impl Tripod {
    /// Its place and heading.
    fn at(self, stage: &PictureStage, time: f64) -> (DVec3, DVec3) {
        match self.follow {
            Follow::Closely => (stage.place(time), stage.heading(time)),
            Follow::Loosely => (stage.place(time), self.course),
            Follow::Never => (DVec3::ZERO, self.course),
        }
    }
}

impl<'a> Film<'a> {
    pub(super) fn new(
        stage: &'a PictureStage,
        others: &[PictureStage],
        kind: PictureKind,
        options: &'a PictureOptions,
    ) -> Result<Self, PictureError> {
        // Nothing below depends on which of the stages is the one drawn.
        let stages: Vec<&PictureStage> = others.iter().chain([stage]).collect();
        let (from, to) = range(&stages, options)?;
        let lens = options.through.as_deref().map(|name| Lens::named(stage.scene, name)).transpose()?;
        let times = times(from, to, kind, options.frames);
        let crowded = stages.iter().any(|stage| stage.subject.actors.len() > 1);
        let usual = if crowded || kind == PictureKind::Onion { Follow::Never } else { Follow::Closely };
        let mount = Tripod { follow: options.camera.unwrap_or(usual), course: course(&stages, from, to) };
        let (view, size) = match (kind, mount.follow) {
            (PictureKind::Onion, Follow::Never) => (View::Side, [1280, 400]),
            (PictureKind::Onion, _) => (View::Side, [640, 640]),
            (PictureKind::Animation, Follow::Never) => (View::ThreeQuarter, [640, 360]),
            (PictureKind::Animation, _) => (View::ThreeQuarter, [400, 400]),
            (_, Follow::Never) => (View::ThreeQuarter, [480, 270]),
            _ => (View::Side, [320, 320]),
        };
        let own_shape =
            lens.as_ref().map(|lens| lens.frame(stage.scene, if kind == PictureKind::Sheet { 480 } else { 640 }));
        let size = options.size.or(own_shape).unwrap_or(size);
        let views = if options.views.is_empty() || lens.is_some() { &[view] } else { &options.views[..] };
        Ok(Self { stage, options, times, size, framings: Vec::new(), tile: None, lens, title: "", mount }
            .framed(&stages, views))
    }

    /// The same moments and views of another file's stage, framed to its own size.
    pub(super) fn companion(&self, stage: &'a PictureStage, title: &'a str) -> Self {
        let views: Vec<View> = self.framings.iter().map(|framing| framing.view).collect();
        let mount = Tripod { course: course(&[stage], stage.span.0, stage.span.1), ..self.mount };
        let times = self.times.clone();
        Self { stage, times, framings: Vec::new(), lens: None, title, mount, ..*self }.framed(&[stage], &views)
    }

    fn framed(self, stages: &[&PictureStage], views: &[View]) -> Self {
        let frame = |(&view, extent)| Framing::new(view, extent, self.size, self.options.scale);
        let framings: Vec<Framing> =
            views.iter().zip(extents(stages, &self.times, views, self.mount)).map(frame).collect();
        // Squares of a few pixels would be noise.
        let widest = framings.iter().map(|framing| framing.scale).fold(f64::INFINITY, f64::min);
        let least = if self.lens.is_some() { 0.0 } else { round_length(30.0 / widest) };
        Self { framings, tile: tile(stages).map(|tile| tile.max(least)), ..self }
    }

    pub(super) fn is_fixed(&self) -> bool {
        self.mount.follow == Follow::Never && self.lens.is_none()
    }

    pub(super) fn shot(&self, framing: &Framing, time: f64) -> Viewpoint<'a> {
        let (stage, tile, skeleton) = (self.stage, self.tile, self.options.skeleton);
        if let Some(lens) = &self.lens {
            /// How far the floor runs, as a multiple of the way from the camera to the subject.
            const HORIZON: f64 = 6.0;
            let centre = stage.place(time);
            let camera = lens.at(stage, time, centre, self.size);
            let reach = HORIZON * camera.corner.distance(centre).max(stage.size);
            return Viewpoint { stage, camera, centre, reach, cut: None, tile, skeleton };
        }
        let (place, heading) = self.mount.at(stage, time);
        let axes = framing.view.axes(heading);
        let camera = framing.camera(axes, place, self.size);
        let reach = framing.extent.size().length().max(self.stage.size);
        let cut = framing.view.is_level().then(|| place + axes.z_axis * (framing.extent.min.z - 0.1 * self.stage.size));
        let centre = place + axes * framing.extent.center();
        Viewpoint { stage, camera, centre, reach, cut, tile, skeleton }
    }
}

impl Framing {
    /// The scale and the middle move in steps, so that most small edits leave them exactly as they were.
    pub(super) fn new(view: View, extent: Bounds, size: [u32; 2], scale: Option<f64>) -> Self {
        const STEPS_TO_DOUBLE: f64 = 6.0;
        const STEP_PIXELS: f64 = 0.04;
        let pixels = DVec2::from(size.map(f64::from));
        let fits = (0.88 * pixels / extent.size().xy().max(DVec2::splat(1e-6))).min_element();
        let scale = scale.unwrap_or(libm::exp2((libm::log2(fits) * STEPS_TO_DOUBLE).floor() / STEPS_TO_DOUBLE));
        let step = STEP_PIXELS * pixels.min_element() / scale;
        Self { view, extent, middle: (extent.center() / step).round() * step, scale }
    }

    pub(super) fn camera(&self, axes: DMat3, place: DVec3, size: [u32; 2]) -> PictureCamera {
        PictureCamera::aimed(axes, place + axes * self.middle, self.scale, size)
    }
}

/// The way that the subjects mostly go.
pub(super) fn course(stages: &[&PictureStage], from: f64, to: f64) -> DVec3 {
    stages.iter().map(|stage| stage.course(from, to)).sum::<DVec3>().normalize_or(DVec3::Z)
}

/// The side of the ground's squares, in metres. A ground that has a pattern of its own gets none.
pub(super) fn tile(stages: &[&PictureStage]) -> Option<f64> {
    stages.iter().all(|stage| stage.has_plain_ground()).then(|| round_length(0.25 * size(stages)))
}

/// The size of the largest actor.
pub(super) fn size(stages: &[&PictureStage]) -> f64 {
    stages.iter().map(|stage| stage.size).fold(0.0, f64::max)
}

/// The first and last times to show.
pub(super) fn range(stages: &[&PictureStage], options: &PictureOptions) -> Result<(f64, f64), PictureError> {
    let spans = stages.iter().map(|stage| stage.span);
    let (start, end) = spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    // The end is rounded up, so that the length that a user reads in a report is allowed.
    within("the first time", options.from, 0.0..=(end * 1000.0).ceil() / 1000.0)?;
    if let Some(to) = options.to.filter(|&to| to < options.from.unwrap_or(0.0)) {
        return Err(PictureError::new(format!("the last time, {to}, is before the first")));
    }
    let to = options.to.map_or(end, |to| to.min(end));
    Ok((options.from.unwrap_or(start).min(to), to))
}

fn times(from: f64, to: f64, kind: PictureKind, frames: Option<usize>) -> Vec<f64> {
    let usual =
        if kind == PictureKind::Animation { ((to - from) * 25.0).round().clamp(1.0, 500.0) as usize } else { 12 };
    let count = if to > from { frames.unwrap_or(usual) } else { 1 };
    // A GIF leaves out the last moment, which in a loop is the first again.
    let steps = if kind == PictureKind::Animation { count } else { (count - 1).max(1) };
    (0..count).map(|frame| from + (to - from) * frame as f64 / steps as f64).collect()
}

/// For each view, the box round the subjects of all the stages.
fn extents(stages: &[&PictureStage], times: &[f64], views: &[View], mount: Tripod) -> Vec<Bounds> {
    const MOST_SAMPLES: usize = 100;
    let sampled = times.iter().step_by(times.len().div_ceil(MOST_SAMPLES)).chain(times.last());
    let moments: Vec<(&PictureStage, f64)> =
        sampled.flat_map(|&time| stages.iter().map(move |&stage| (stage, time))).collect();
    let measure = |&(stage, time): &(&PictureStage, f64)| -> Vec<Option<Bounds>> {
        let (moment, (place, heading)) = (stage.at(time), mount.at(stage, time));
        // The ground under a subject in the air is kept in the picture.
        let points = || moment.points().chain(stage.subject.actors.is_empty().then(|| stage.place(time)));
        let seen = |into: DMat3| Bounds::of(points().map(|point| into * (point - place)).filter(|p| p.is_finite()));
        views.iter().map(|view| seen(view.axes(heading).transpose())).collect()
    };
    let boxes: Vec<_> = moments.par_iter().map(measure).collect();
    let whole = |view: usize| boxes.iter().filter_map(|boxes| boxes[view]).reduce(Bounds::union);
    (0..views.len()).map(|view| whole(view).unwrap_or(Bounds { min: DVec3::NEG_ONE, max: DVec3::ONE })).collect()
}

/// The largest of 1, 2 and 5 times a power of ten that is at most `length`.
pub(super) fn round_length(length: f64) -> f64 {
    let power = libm::exp10(libm::log10(length).floor());
    [5.0, 2.0].into_iter().map(|digit| digit * power).find(|&round| round <= length).unwrap_or(power)
}
