//! Reading a snapshot's text.

use nom::branch::alt;
use nom::bytes::complete::{is_not, take_while1};
use nom::character::complete::{anychar, char, digit1};
use nom::combinator::{map_opt, opt, recognize, value};
use nom::multi::{many0, many0_count};
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::{HEADER, Line, Listing, REMARK, Snapshot, VERSION};
use crate::facts::{Datum, Fact};

/// Why a text is not a snapshot.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// It lacks the first line.
    #[error("it is not a snapshot: it does not begin with '{HEADER} {VERSION}'")]
    NoHeader,
    /// It is of a version that this release does not know.
    #[error("it is a snapshot of version {0}, which needs a newer stride")]
    Version(u32),
    /// Git left both sides of a merge in it.
    #[error("line {0} is the marker of a merge conflict")]
    Conflict(usize),
    /// A line is malformed.
    #[error("line {line} cannot be read from column {column}")]
    Syntax {
        /// From 1.
        line: usize,
        /// From 1.
        column: usize,
    },
}

impl Snapshot {
    /// Reads the text of a `.snap` file.
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let ending = if text.contains('\n') { '\n' } else { '\r' };
        let mut lines = text.split_terminator(ending).map(str::trim_end).zip(1..).skip_while(|line| line.0.is_empty());
        let version = lines.next().and_then(|(header, _)| header.trim().strip_prefix(HEADER)?.trim().parse().ok());
        match version.ok_or(ParseError::NoHeader)? {
            VERSION => Ok(Self { lines: lines.map(|(text, number)| line(text, number)).collect::<Result<_, _>>()? }),
            other => Err(ParseError::Version(other)),
        }
    }
}

fn line(text: &str, number: usize) -> Result<Line, ParseError> {
    let content = text.trim_start();
    if content.is_empty() {
        return Ok(Line::Blank);
    }
    if let Some(remark) = content.strip_prefix(REMARK) {
        return Ok(Line::Remark(remark.trim_start().into()));
    }
    if content.starts_with("<<<<<<<") {
        return Err(ParseError::Conflict(number));
    }
    let column = |rest: &str| text[..text.len() - rest.len()].chars().count();
    let facts = many0(preceded(gap, fact));
    let rest = match (label, preceded(gap, quoted), facts).parse(content) {
        Ok(("", (kind, name, facts))) => return Ok(Line::Entry(Listing::new(column(content), kind, &name, facts))),
        Ok((rest, _)) | Err(nom::Err::Error(nom::error::Error { input: rest, .. })) => rest,
        Err(_) => content,
    };
    Err(ParseError::Syntax { line: number, column: column(rest.trim_start()) + 1 })
}

fn fact(input: &str) -> IResult<&str, Fact> {
    let one = alt((number, quoted.map(Datum::Text), value(Datum::Bar, char('|'))));
    (label, many0(preceded(gap, one))).map(|(label, values)| Fact::new(label, values)).parse(input)
}

fn label(input: &str) -> IResult<&str, &str> {
    take_while1(|c: char| c.is_ascii_lowercase() || c == '-').parse(input)
}

fn number(input: &str) -> IResult<&str, Datum> {
    let digits = recognize((opt(char('-')), digit1, opt((char('.'), digit1))));
    let decimals = |text: &str| text.split_once('.').map_or(0, |(_, fraction)| fraction.len().min(17));
    map_opt(digits, |text: &str| Some(Datum::number(text.parse().ok()?, decimals(text)))).parse(input)
}

/// A string as JSON writes it.
fn quoted(input: &str) -> IResult<&str, String> {
    let piece = alt((is_not("\\\""), recognize((char('\\'), anychar))));
    map_opt(recognize((char('"'), many0_count(piece), char('"'))), |text| serde_json::from_str(text).ok()).parse(input)
}

fn gap(input: &str) -> IResult<&str, &str> {
    take_while1(char::is_whitespace).parse(input)
}
