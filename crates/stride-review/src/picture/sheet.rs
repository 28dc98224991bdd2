//! Still pictures: frames side by side, or over each other.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use rayon::prelude::*;
use tiny_skia::{Color, Pixmap, PixmapPaint, Transform};

use super::film::{Film, Framing};
use super::render::{Layer, blank};
use super::stage::Moment;
use super::{Choice, Error, label};

/// The pixels between frames.
const GAP: u32 = 2;
const CAPTION_HEIGHT: u32 = 24;

/// A PNG with the frames in rows, one view after another.
pub(super) fn contact(film: &Film) -> Result<Vec<u8>, Error> {
    let count = film.times.len();
    let columns = film.options.columns.unwrap_or_else(|| columns(count, film.size[0])).min(count);
    let rows = count.div_ceil(columns);
    let mut sheet = Sheet::new(film, columns, rows * film.framings.len(), true)?;
    let frames: Vec<Vec<Pixmap>> = film.times.par_iter().map(|&time| frames_at(film, time)).collect();
    for (index, views) in frames.iter().enumerate() {
        for (view, frame) in views.iter().enumerate() {
            sheet.put(frame, index % columns, view * rows + index / columns, 1.0);
        }
    }
    png(&sheet.picture)
}

/// As many columns as fit a screen, or a few less where that fills the last row.
fn columns(frames: usize, width: u32) -> usize {
    let most = (1600 / width as usize).max(1);
    frames.div_ceil(frames.div_ceil(most))
}

/// One labelled frame for each view.
pub(super) fn frames_at(film: &Film, time: f64) -> Vec<Pixmap> {
    let moment = film.stage.at(time);
    let draw = |framing: &Framing| {
        let mut frame = film.shot(framing, time).draw(&moment, Layer::All);
        if let Some(clip) = film.stage.clip.filter(|_| !film.options.plain) {
            label::write(&mut frame, [6, 4], &format!("{time:.2} s  f{:.0}", time * clip.frame_rate()));
        }
        frame
    };
    film.framings.iter().map(draw).collect()
}

/// A PNG with one row for each view, in which earlier moments are fainter.
pub(super) fn onion(film: &Film) -> Result<Vec<u8>, Error> {
    let mut sheet = Sheet::new(film, 1, film.framings.len(), true)?;
    let last = film.times.len() - 1;
    for (row, framing) in film.framings.iter().enumerate() {
        // Only a camera that stands still sees the shadows of earlier moments where they fell.
        let mut setting: Moment = film.stage.at(film.times[last]);
        let earlier = film.times[..last].iter().step_by(last.div_ceil(32).max(1)).filter(|_| film.is_fixed());
        setting.subject.extend(earlier.flat_map(|&time| film.stage.at(time).subject));
        sheet.put(&film.shot(framing, film.times[last]).draw(&setting, Layer::Setting), 0, row, 1.0);

        for batch in film.times.iter().enumerate().collect::<Vec<_>>().chunks(8) {
            let draw =
                |&(_, &time): &(usize, &f64)| film.shot(framing, time).draw(&film.stage.at(time), Layer::Subject);
            for (&(index, _), layer) in batch.iter().zip(batch.par_iter().map(draw).collect::<Vec<_>>()) {
                sheet.put(&layer, 0, row, if index == last { 1.0 } else { 0.3 + 0.45 * index as f32 / last as f32 });
            }
        }
    }
    png(&sheet.picture)
}

/// A grid of frames.
pub(super) struct Sheet {
    pub(super) picture: Pixmap,
    pitch: [u32; 2],
}

impl Sheet {
    pub(super) fn new(film: &Film, columns: usize, rows: usize, captioned: bool) -> Result<Self, Error> {
        const MOST_PIXELS: u64 = 50_000_000;
        let caption_height = if captioned && !film.options.plain { CAPTION_HEIGHT } else { 0 };
        let pitch = film.size.map(|side| side + GAP);
        let width = columns as u64 * u64::from(pitch[0]) - u64::from(GAP);
        let height = rows as u64 * u64::from(pitch[1]) - u64::from(GAP) + u64::from(caption_height);
        if width * height > MOST_PIXELS || width.max(height) > u16::MAX.into() {
            let refusal = Error::new(format!("a picture of {width} by {height} pixels is too large"));
            return Err(refusal.hint("ask for fewer frames or views, or a smaller size"));
        }
        let mut picture = blank([width as u32, height as u32]);
        picture.fill(Color::WHITE);
        if caption_height > 0 {
            label::write(&mut picture, [6, (height as u32 - CAPTION_HEIGHT + 4) as usize], &caption(film));
        }
        Ok(Self { picture, pitch })
    }

    pub(super) fn put(&mut self, frame: &Pixmap, column: usize, row: usize, opacity: f32) {
        let (left, top) = (column as u32 * self.pitch[0], row as u32 * self.pitch[1]);
        let paint = PixmapPaint { opacity, ..PixmapPaint::default() };
        self.picture.draw_pixmap(left as i32, top as i32, frame.as_ref(), &paint, Transform::identity(), None);
    }
}

fn caption(film: &Film) -> String {
    let (first, last) = (film.times[0], film.times[film.times.len() - 1]);
    let clip = film.stage.clip.map_or("at rest".into(), |clip| format!("{} {first:.2} to {last:.2} s", clip.name));
    let views = film.framings.iter().map(|framing| {
        let decimals = (2.0 - libm::log10(framing.scale).floor()) as usize;
        format!("{}, {:.decimals$} px/m", framing.view.name(), framing.scale)
    });
    let squares = film.tile.map(|tile| format!("squares of {}", label::length(tile)));
    let parts = film.options.actor.iter().cloned().chain([clip.trim().into()]).chain(views).chain(squares);
    parts.collect::<Vec<_>>().join("  |  ")
}

fn png(picture: &Pixmap) -> Result<Vec<u8>, Error> {
    let rgb: Vec<u8> = picture.pixels().iter().flat_map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect();
    let mut bytes = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Default, FilterType::Adaptive);
    encoder.write_image(&rgb, picture.width(), picture.height(), ExtendedColorType::Rgb8).map_err(Error::new)?;
    Ok(bytes)
}
