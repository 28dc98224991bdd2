//! Numbers, lengths and times on the command line.

use std::ops::Range;

use stride_engine::edit::Moment;

const METRES: [(&str, f64); 6] =
    [("mm", 0.001), ("cm", 0.01), ("km", 1000.0), ("m", 1.0), ("in", 0.0254), ("ft", 0.3048)];

/// Reads a length that is not negative, such as `1mm`, in metres. Only 0 needs no unit.
pub(crate) fn length(text: &str) -> Result<f64, String> {
    let text = text.trim().to_lowercase();
    let (digits, metres) = match METRES.iter().find_map(|&(unit, metres)| Some((text.strip_suffix(unit)?, metres))) {
        Some(split) => split,
        None if number(&text) == Ok(0.0) => return Ok(0.0),
        None => return Err("write a length with its unit (mm, cm, m, km, in or ft), such as 0.5mm".into()),
    };
    Some(number(digits)? * metres).filter(|length| *length >= 0.0).ok_or_else(|| "it cannot be negative".into())
}

/// Reads a time in seconds, such as `1.5`, `1.5s` or `250ms`.
pub(crate) fn time(text: &str) -> Result<f64, String> {
    let text = text.trim().to_lowercase();
    match text.strip_suffix("ms") {
        Some(digits) => Ok(number(digits)? / 1000.0),
        None => number(text.strip_suffix('s').unwrap_or(&text)),
    }
}

/// Reads a range of a clip, such as `2s..9s`, `60f..270f`, `2..9s` or `2s..`. A bare number could be either seconds or
/// frames, so only 0 and one before a unit need none.
pub(crate) fn range(text: &str) -> Result<Range<Moment>, String> {
    const HOW: &str = "write two times with `..` between them, in s, ms or f for frames, such as 2s..9s or 60f..270f";
    let text = text.to_lowercase();
    let (start, end) = text.split_once("..").filter(|(_, end)| !end.starts_with('.')).ok_or(HOW)?;
    let (start, end) = (start.trim(), end.trim());
    let moment = |text: &str| match text.strip_suffix('f') {
        Some(frames) => Ok(Moment { seconds: 0.0, frames: number(frames)? }),
        None if text.ends_with('s') || number(text)? == 0.0 => Ok(Moment { seconds: time(text)?, frames: 0.0 }),
        None => Err(String::from(HOW)),
    };
    let unit = if number(start).is_ok() { end.trim_start_matches(|it: char| !it.is_alphabetic()) } else { "" };
    let start = if start.is_empty() { Moment::default() } else { moment(&format!("{start}{unit}"))? };
    Ok(start..if end.is_empty() { Moment { seconds: f64::INFINITY, frames: 0.0 } } else { moment(end)? })
}

/// Reads a number above 0.
pub(crate) fn positive(text: &str) -> Result<f64, String> {
    Some(number(text)?).filter(|number| *number > 0.0).ok_or_else(|| "it must be above 0".into())
}

fn number(text: &str) -> Result<f64, String> {
    if text.contains(',') {
        return Err("a comma in a number is ambiguous: write decimals with a point".into());
    }
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("'{text}' is not a number"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_read_as_people_type_them() {
        assert_eq!(["1mm", ".5 CM", "2m", "1in", "0"].map(length), [0.001, 0.005, 2.0, 0.0254, 0.0].map(Ok));
    }

    #[test]
    fn a_time_needs_no_unit() {
        assert_eq!(["1.5", "1.5 S", "250ms"].map(time), [1.5, 1.5, 0.25].map(Ok));
    }

    #[test]
    fn a_range_is_in_seconds_or_in_frames() {
        let ends = |text| range(text).map(|it| [it.start.seconds, it.start.frames, it.end.seconds, it.end.frames]);
        assert_eq!(["2s..9s", " 2 .. 9 S", "2000ms..9s"].map(ends), [[2.0, 0.0, 9.0, 0.0]; 3].map(Ok));
        assert_eq!(["0..60f", "..60f"].map(ends), [[0.0, 0.0, 0.0, 60.0]; 2].map(Ok));
        assert_eq!(ends("30f.."), Ok([0.0, 30.0, f64::INFINITY, 0.0]));
        assert!(["60..270", "2s-9s", "1,5s..2s", "1s...5s", "2.."].map(range).iter().all(Result::is_err));
    }

    #[test]
    fn what_is_unclear_is_refused() {
        for text in ["1", "0,5mm", "-1mm", "infm", "mm", "1s"] {
            assert!(length(text).is_err(), "{text}");
        }
        assert!(["0", "-2", "nan", "1e999"].map(positive).iter().all(Result::is_err));
    }
}
