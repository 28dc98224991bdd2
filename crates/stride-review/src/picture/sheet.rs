//! Still pictures: frames side by side, or over each other.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use rayon::prelude::*;
use tiny_skia::{Color, Pixmap, PixmapPaint, Transform};

use super::film::Film;
use super::render::{PictureLayer, blank};
use super::stage::StageMoment;
use super::{Choice, PictureError, label};

/// The pixels between frames.
const GAP: u32 = 2;
const CAPTION_HEIGHT: u32 = 24;

/// A PNG with the frames in rows, one view after another. Under each row of the first film is that of any other.
pub(super) fn contact(films: &[Film]) -> Result<Vec<u8>, PictureError> {
    let film = &films[0];
    let count = film.times.len();
    let columns = film.options.columns.unwrap_or_else(|| columns(count, film.size[0])).min(count);
    let rows = count.div_ceil(columns);
    let mut sheet = Sheet::new(film, columns, rows * film.framings.len() * films.len(), true)?;
    let frames: Vec<Vec<Pixmap>> = film.times.par_iter().map(|&time| frames_at(films, time)).collect();
    for (index, views) in frames.iter().enumerate() {
        for (place, frame) in views.iter().enumerate() {
            let (view, file) = (place / films.len(), place % films.len());
            sheet.put(frame, index % columns, (view * rows + index / columns) * films.len() + file, 1.0);
        }
    }
    png(&sheet.picture)
}

/// As many columns as fit a screen, or a few less where that fills the last row.
fn columns(frames: usize, width: u32) -> usize {
    let most = (1600 / width as usize).max(1);
    frames.div_ceil(frames.div_ceil(most))
}

/// One labelled frame for each view, of each film in turn.
pub(super) fn frames_at(films: &[Film], time: f64) -> Vec<Pixmap> {
    let moments: Vec<StageMoment> = films.iter().map(|film| film.stage.at(time)).collect();
    let draw = |view: usize, film: &Film, moment| {
        let mut frame = film.shot(&film.framings[view], time).draw(moment, PictureLayer::All);
        if let Some(clip) = film.stage.clip.filter(|_| !film.options.plain) {
            label::write(&mut frame, [6, 4], &format!("{time:.2} s  f{:.0}", time * clip.frame_rate()));
        }
        entitle(&mut frame, film);
        frame
    };
    let views = 0..films[0].framings.len();
    views.flat_map(|view| films.iter().zip(&moments).map(move |(film, moment)| draw(view, film, moment))).collect()
}

fn entitle(frame: &mut Pixmap, film: &Film) {
    if !film.options.plain {
        label::write(frame, [6, frame.height().saturating_sub(CAPTION_HEIGHT - 4) as usize], film.title);
    }
}

/// A PNG with one row for each view of each film, in which earlier moments are fainter.
pub(super) fn onion(films: &[Film]) -> Result<Vec<u8>, PictureError> {
    let (views, last) = (films[0].framings.len(), films[0].times.len() - 1);
    let mut sheet = Sheet::new(&films[0], 1, views * films.len(), true)?;
    let rows = (0..views).flat_map(|view| films.iter().map(move |film| (film, &film.framings[view])));
    for (row, (film, framing)) in rows.enumerate() {
        // Only a camera that stands still sees the shadows of earlier moments where they fell.
        let mut setting: StageMoment = film.stage.at(film.times[last]);
        let earlier = film.times[..last].iter().step_by(last.div_ceil(32).max(1)).filter(|_| film.is_fixed());
        setting.subject.extend(earlier.flat_map(|&time| film.stage.at(time).subject));
        let mut backdrop = film.shot(framing, film.times[last]).draw(&setting, PictureLayer::Setting);
        entitle(&mut backdrop, film);
        sheet.put(&backdrop, 0, row, 1.0);

        for batch in film.times.iter().enumerate().collect::<Vec<_>>().chunks(8) {
            let draw = |&(_, &time): &(usize, &f64)| {
                film.shot(framing, time).draw(&film.stage.at(time), PictureLayer::Subject)
            };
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
    pub(super) fn new(film: &Film, columns: usize, rows: usize, captioned: bool) -> Result<Self, PictureError> {
        const MOST_PIXELS: u64 = 50_000_000;
        let caption_height = if captioned && !film.options.plain { CAPTION_HEIGHT } else { 0 };
        let pitch = film.size.map(|side| side + GAP);
        let width = columns as u64 * u64::from(pitch[0]) - u64::from(GAP);
        let height = rows as u64 * u64::from(pitch[1]) - u64::from(GAP) + u64::from(caption_height);
        if width * height > MOST_PIXELS || width.max(height) > u16::MAX.into() {
            let refusal = PictureError::new(format!("a picture of {width} by {height} pixels is too large"));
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
        let own = || format!("{}, {:.decimals$} px/m", framing.view.name(), framing.scale);
        film.lens.as_ref().map_or_else(own, |lens| format!("through {}", lens.name))
    });
    let squares = film.tile.map(|tile| format!("squares of {}", label::length(tile)));
    let parts = film.options.actor.iter().cloned().chain([clip.trim().into()]).chain(views).chain(squares);
    parts.collect::<Vec<_>>().join("  |  ")
}

fn png(picture: &Pixmap) -> Result<Vec<u8>, PictureError> {
    let rgb: Vec<u8> = picture.pixels().iter().flat_map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect();
    let mut bytes = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Default, FilterType::Adaptive);
    encoder.write_image(&rgb, picture.width(), picture.height(), ExtendedColorType::Rgb8).map_err(PictureError::new)?;
    Ok(bytes)
}
