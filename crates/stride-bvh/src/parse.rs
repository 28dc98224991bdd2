//! The grammar. Keywords may be in any case, and line breaks matter only after a name and after a frame.

use glam::DVec3;
use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_till, take_till1, take_while, take_while1};
use nom::character::complete::{char, one_of};
use nom::combinator::{cut, map_opt, opt, value};
use nom::error::{ErrorKind, ParseError};
use nom::multi::{length_count, many0_count};
use nom::sequence::preceded;
use nom::{Err, Parser};

/// One `ROOT`, `JOINT` or `End Site`.
pub(crate) struct Joint<'a> {
    /// None for an `End Site`.
    pub(crate) name: Option<&'a str>,
    pub(crate) parent: Option<usize>,
    pub(crate) offset: DVec3,
    pub(crate) channels: Vec<Column>,
}

/// One column of the motion, with its axis from 0 to 2.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Column {
    Position(usize),
    Rotation(usize),
    Scale(usize),
}

/// What stands between `MOTION` and the first frame.
pub(crate) struct Timing {
    pub(crate) frames: usize,
    pub(crate) frame_time: f64,
    /// Whether the frame time ends in a 0, and so has lost no digits.
    pub(crate) is_padded: bool,
}

/// What was wanted, and the text from where it was not found.
pub(crate) struct Expected<'a> {
    pub(crate) what: &'static str,
    pub(crate) at: &'a str,
}

impl<'a> ParseError<&'a str> for Expected<'a> {
    fn from_error_kind(at: &'a str, _: ErrorKind) -> Self {
        Self { what: "something else", at }
    }

    fn append(_: &'a str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

pub(crate) type ParsedBvh<'a, T> = nom::IResult<&'a str, T, Expected<'a>>;

pub(crate) fn is_bvh(start: &str) -> bool {
    (keyword("HIERARCHY"), keyword("ROOT")).parse(start).is_ok()
}

/// The joints, parents first, up to and with `MOTION`. It gives up on `most` joints, returning one more.
/// Open joints are kept on a list, so no depth can overflow the stack.
pub(crate) fn hierarchy(text: &str, most: u64) -> ParsedBvh<'_, Vec<Joint<'_>>> {
    let (mut text, _) = token("HIERARCHY", tag_no_case("HIERARCHY")).parse(text)?;
    let (mut joints, mut open) = (Vec::new(), Vec::new());
    while joints.len() as u64 <= most {
        let closer = if open.is_empty() { "MOTION" } else { "}" };
        if let (Ok((rest, _)), false) = (keyword(closer).parse(text), joints.is_empty()) {
            text = rest;
            match open.pop() {
                Some(_) => continue,
                None => break,
            }
        }
        let wanted = match (joints.is_empty(), open.is_empty()) {
            (true, _) => "ROOT",
            (false, true) => "MOTION",
            (false, false) => "JOINT, End Site or '}'",
        };
        let (rest, joint) = joint(text, wanted, open.last().copied())?;
        open.push(joints.len());
        joints.push(joint);
        text = rest;
    }
    Ok((text, joints))
}

/// A joint, up to its children.
fn joint<'a>(text: &'a str, wanted: &'static str, parent: Option<usize>) -> ParsedBvh<'a, Joint<'a>> {
    let named = preceded(alt((tag_no_case("ROOT"), tag_no_case("JOINT"))), name).map(Some);
    let (text, name) = token(wanted, alt((named, value(None, (tag_no_case("End"), name))))).parse(text)?;
    let (text, _) = (token("'{'", char('{')), token("OFFSET", tag_no_case("OFFSET"))).parse(text)?;
    let (text, offset) = (number, number, number).parse(text)?;
    let count =
        token("a number of channels up to 9", map_opt(word, |word| word.parse::<u8>().ok().filter(|n| *n <= 9)));
    let (text, channels) = opt(preceded(keyword("CHANNELS"), cut(length_count(count, channel)))).parse(text)?;
    Ok((text, Joint { name, parent, offset: offset.into(), channels: channels.unwrap_or_default() }))
}

/// The rest of a line, up to a brace or a comment. 3ds Max's `Bone #2` is a name.
fn name(text: &str) -> ParsedBvh<'_, &str> {
    let is_end = |&(at, letter): &(usize, char)| match letter {
        '#' => {
            let is_number = text[at + 1..].starts_with(|next: char| next.is_ascii_digit());
            text[..at].ends_with(is_blank) && !text[..at].trim().is_empty() && !is_number
        }
        '/' => text[at..].starts_with("//"),
        _ => letter == '{' || is_break(letter),
    };
    let (name, rest) = text.split_at(text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at));
    Ok((rest, name.trim()))
}

fn channel(text: &str) -> ParsedBvh<'_, Column> {
    let axis = one_of("XYZxyz").map(|letter| usize::from(letter.to_ascii_lowercase() as u8 - b'x'));
    let kind = |name, kind: fn(usize) -> Column| value(kind, tag_no_case(name));
    let kinds = (kind("position", Column::Position), kind("rotation", Column::Rotation), kind("scale", Column::Scale));
    token("a channel, such as Xrotation", (axis, alt(kinds))).map(|(axis, kind)| kind(axis)).parse(text)
}

pub(crate) fn timing(text: &str) -> ParsedBvh<'_, Timing> {
    let count = token("a number of frames", map_opt(word, |word| word.parse().ok()));
    let (text, frames) = preceded((token("'Frames:'", tag_no_case("Frames")), opt(keyword(":"))), count).parse(text)?;
    let label = token("'Frame Time:'", (tag_no_case("Frame"), keyword("Time"), opt(keyword(":"))));
    // A still pose is often given no time at all.
    let is_sound = |time: &f64| (1e-6..1e6).contains(time) || (frames < 2 && *time == 0.0);
    let time = token("a frame time above 0", map_opt(word, |word| Some((finite(word).filter(is_sound)?, word))));
    preceded(label, time)
        .map(|(frame_time, word)| Timing { frames, frame_time, is_padded: word.ends_with('0') })
        .parse(text)
}

/// Appends one frame's numbers. They may be wrapped over lines, but the last must end its line, or one number
/// too few would shift every joint of every later frame.
pub(crate) fn frame<'a>(start: &'a str, columns: usize, numbers: &mut Vec<f64>) -> ParsedBvh<'a, ()> {
    let mut text = start;
    for _ in 0..columns {
        let (rest, number) = number(text)?;
        numbers.push(number);
        text = rest;
    }
    let (text, _) = (take_while(|letter| is_blank(letter) && !is_break(letter)), opt(comment)).parse(text)?;
    if !text.is_empty() && !text.starts_with(is_break) {
        return Err(Err::Failure(Expected { what: "a frame with one number for each channel", at: skip(start) }));
    }
    Ok((skip(text), ()))
}

fn number(text: &str) -> ParsedBvh<'_, f64> {
    token("a finite number", map_opt(word, finite)).parse(text)
}

/// Exporters that print in their user's locale write a decimal comma.
fn finite(word: &str) -> Option<f64> {
    let number: f64 = word.parse().or_else(|_| word.replace(',', ".").parse()).ok()?;
    (number as f32).is_finite().then_some(number)
}

pub(crate) fn word(text: &str) -> ParsedBvh<'_, &str> {
    take_till1(|letter| is_blank(letter) || matches!(letter, '}' | '#' | '/'))(text)
}

fn keyword<'a>(word: &'static str) -> impl Parser<&'a str, Output = &'a str, Error = Expected<'a>> {
    token(word, tag_no_case(word))
}

/// Skips blanks, then parses. A failure is reported at the start of the token, as a lack of `what`.
fn token<'a, T>(
    what: &'static str,
    mut parser: impl Parser<&'a str, Output = T, Error = Expected<'a>>,
) -> impl Parser<&'a str, Output = T, Error = Expected<'a>> {
    move |text: &'a str| {
        let at = skip(text);
        parser.parse(at).map_err(|_| Err::Error(Expected { what, at }))
    }
}

/// Skips blanks, and the comments that some tools add.
pub(crate) fn skip(text: &str) -> &str {
    let skipped: ParsedBvh<_> = many0_count(alt((take_while1(is_blank), comment))).parse(text);
    skipped.map_or(text, |(rest, _)| rest)
}

fn comment(text: &str) -> ParsedBvh<'_, &str> {
    preceded(alt((tag("#"), tag("//"))), take_till(is_break)).parse(text)
}

/// With the padding and the end-of-file mark that old tools leave.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\0' | '\x1a')
}

fn is_break(letter: char) -> bool {
    matches!(letter, '\n' | '\r')
}
