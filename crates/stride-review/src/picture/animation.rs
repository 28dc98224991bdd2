//! Moving pictures, as GIFs that loop.

use std::borrow::Cow;

use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use rayon::prelude::*;
use tiny_skia::{Pixmap, PremultipliedColorU8};

use super::PictureError;
use super::film::Film;
use super::sheet::{Sheet, frames_at};

/// The index of a pixel that is as it was in the frame before.
const UNCHANGED: u8 = 255;
/// Browsers slow down frames that are shorter than this, in hundredths of a second.
const SHORTEST_DELAY: f64 = 2.0;

/// A GIF with the views and the films side by side, which plays in real time.
pub(super) fn gif(films: &[Film]) -> Result<Vec<u8>, PictureError> {
    let (film, times) = (&films[0], &films[0].times);
    let draw = |&time: &f64| {
        let mut sheet = Sheet::new(film, film.framings.len() * films.len(), 1, false)?;
        frames_at(films, time).iter().enumerate().for_each(|(column, frame)| sheet.put(frame, column, 0, 1.0));
        Ok(sheet.picture)
    };
    let samples: Vec<Pixmap> = times.par_iter().step_by(times.len().div_ceil(4)).map(draw).collect::<Result<_, _>>()?;
    let (width, height) = (samples[0].width() as u16, samples[0].height() as u16);
    let mut palette = Palette::new(&samples);
    let mut encoder =
        Encoder::new(Vec::new(), width, height, &palette.colors.color_map_rgb()).map_err(PictureError::new)?;
    encoder.set_repeat(Repeat::Infinite).map_err(PictureError::new)?;

    // Delays are whole hundredths, so each frame ends at the one nearest to its true end.
    let step = times.get(1).map_or(100.0, |second| (second - times[0]) * 100.0).max(SHORTEST_DELAY);
    let mut delays =
        (0..).map(|frame| ((f64::from(frame + 1) * step).round() - (f64::from(frame) * step).round()) as u16);
    let mut shown = vec![UNCHANGED; usize::from(width) * usize::from(height)];
    for batch in times.chunks(16) {
        let pictures: Vec<Pixmap> = batch.par_iter().map(draw).collect::<Result<_, PictureError>>()?;
        for (picture, delay) in pictures.iter().zip(&mut delays) {
            let (buffer, transparent) = (Cow::Owned(palette.changes(picture, &mut shown)), Some(UNCHANGED));
            let frame =
                Frame { width, height, delay, buffer, transparent, dispose: DisposalMethod::Keep, ..Frame::default() };
            encoder.write_frame(&frame).map_err(PictureError::new)?;
        }
    }
    encoder.into_inner().map_err(PictureError::new)
}

/// One set of colours for all frames, so that what stands still neither flickers nor is stored again.
struct Palette {
    colors: NeuQuant,
    /// For each bucket of like colours, its index once that has been looked up.
    indices: Vec<Option<u8>>,
}

impl Palette {
    const BUCKETS: usize = 1 << 21;

    fn new(samples: &[Pixmap]) -> Self {
        let mut counts = vec![0_u32; Self::BUCKETS];
        samples.iter().flat_map(Pixmap::pixels).for_each(|&pixel| counts[Self::bucket(pixel)] += 1);
        // Counting by the square root keeps the background from taking the colours that a small actor needs.
        let weighed = counts.iter().enumerate().flat_map(|(bucket, count)| vec![bucket; count.isqrt() as usize]);
        let once: Vec<u8> = weighed.flat_map(Self::color).collect();
        let training = once.repeat(400_000_usize.div_ceil(once.len()));
        Self { colors: NeuQuant::new(1, UNCHANGED.into(), &training), indices: vec![None; Self::BUCKETS] }
    }

    /// The indices that turn what is `shown` into a picture. Where that looks the same, a pixel is left as it was or
    /// repeats its neighbour, because long runs compress far better.
    fn changes(&mut self, picture: &Pixmap, shown: &mut [u8]) -> Vec<u8> {
        const UNSEEN: u8 = 3;
        let mut run = UNCHANGED;
        let change = |(&pixel, shown): (&PremultipliedColorU8, &mut u8)| {
            let best = self.index(pixel);
            let will_do = |index: u8| {
                let is_near = |[red, green, blue, _]: [u8; 4]| {
                    red.abs_diff(pixel.red()).max(green.abs_diff(pixel.green())).max(blue.abs_diff(pixel.blue()))
                        <= UNSEEN
                };
                index == best || self.colors.lookup(index.into()).is_some_and(is_near)
            };
            if run == UNCHANGED || !will_do(run) {
                run = if will_do(*shown) { UNCHANGED } else { best };
            }
            if run != UNCHANGED {
                *shown = run;
            }
            run
        };
        picture.pixels().iter().zip(shown).map(change).collect()
    }

    fn index(&mut self, pixel: PremultipliedColorU8) -> u8 {
        let bucket = Self::bucket(pixel);
        *self.indices[bucket].get_or_insert_with(|| self.colors.index_of(&Self::color(bucket)) as u8)
    }

    fn bucket(pixel: PremultipliedColorU8) -> usize {
        [pixel.red(), pixel.green(), pixel.blue()]
            .into_iter()
            .fold(0, |bucket, level| bucket << 7 | usize::from(level >> 1))
    }

    fn color(bucket: usize) -> [u8; 4] {
        let [red, green, blue] = [14, 7, 0].map(|shift| ((bucket >> shift) << 1) as u8);
        [red, green, blue, 255]
    }
}
