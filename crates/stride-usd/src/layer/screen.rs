//! A pass over text before `openusd` parses it.
//!
//! Its parser recurses without a bound, and fills a short tuple from uninitialised memory, so those are refused here.
//! It also refuses a few things that Pixar's accepts, which are respelled. Lines keep their numbers.

use std::borrow::Cow;
use std::ops::Range;

use crate::DEEPEST;

/// The most words in one prim's body. The parser's time grows with the square of its properties.
const MOST_WORDS: usize = 1 << 16;
/// The memory of a spec or a sample besides its path, in bytes.
const SPEC_SIZE: usize = 200;
/// The most memory that a byte of an array becomes: `1,` is a double, which is copied once.
const GROWTH: usize = 8;

/// Why text is refused, and at which byte.
pub(super) struct TextRefusal {
    pub(super) at: usize,
    pub(super) cause: &'static str,
}

/// Text that is safe to parse, and how many bytes that may take.
pub(super) fn screen(text: &str) -> Result<(Cow<'_, str>, usize), TextRefusal> {
    let size = text.len().saturating_mul(GROWTH);
    let mut screen = TextScreen { text, size, ..TextScreen::default() };
    let start = text.len() - text.trim_start().len();
    screen.at = screen.until(start, "\n").min(screen.until(start, "\r"));
    // Later versions only add to the syntax.
    if &text[start..screen.at] != "#usda 1.0" {
        screen.respell(start..screen.at, "#usda 1.0");
    }
    while screen.at < text.len() {
        let at = screen.at;
        screen.token().map_err(|cause| TextRefusal { at, cause })?;
    }
    if let Some(outermost) = screen.outer.get(1).or(screen.outer.first().map(|_| &screen.bracket)) {
        return Err(TextRefusal { at: outermost.start, cause: "this is never closed: the file may be cut short" });
    }
    let TextScreen { respelled, copied, size, .. } = screen;
    Ok((if copied == 0 { text.into() } else { (respelled + &text[copied..]).into() }, size))
}

#[derive(Default)]
struct TextScreen<'a> {
    text: &'a str,
    at: usize,
    /// The text up to `copied`, with its changes.
    respelled: String,
    copied: usize,
    size: usize,
    bracket: Bracket,
    outer: Vec<Bracket>,
    /// The last token's first byte.
    last: u8,
    last_word: &'a str,
    /// The last word was a type, so the next is a name.
    after_type: bool,
}

#[derive(Clone, Copy, Default)]
struct Bracket {
    opener: u8,
    start: usize,
    is_tuple: bool,
    /// The length of the tuples of the type that was last named.
    arity: usize,
    /// The numbers, words and strings directly within it.
    items: usize,
    words: usize,
    /// Of the prim's path, and of the last string, which may name a child.
    path_length: usize,
    string_length: usize,
}

impl TextScreen<'_> {
    fn token(&mut self) -> Result<(), &'static str> {
        let (start, rest) = (self.at, &self.text.as_bytes()[self.at..]);
        self.at += 1;
        match rest {
            [b' ' | b'\t' | b'\r' | b'\n' | b'+' | b'-', ..] => return Ok(()),
            [b'#', ..] | [b'/', b'/', ..] => {
                self.at = start + rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len());
                self.respell(start..self.at, "");
                return Ok(());
            }
            [b'/', b'*', ..] => {
                self.at = self.past(start + 2, "*/");
                return Ok(());
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number(start),
            [b'(' | b'[' | b'{', ..] => self.open(start, rest[0])?,
            [b')' | b']' | b'}', ..] => self.close()?,
            [b'"' | b'\'', ..] => self.string(start),
            [b'<', ..] => self.at = self.past(start, ">"),
            [b'@', ..] => self.asset(start),
            [b'=', ..] => self.bracket.is_tuple = false,
            [b':', ..] => self.size = self.size.saturating_add(SPEC_SIZE),
            [first, ..] if is_letter(*first) => self.word(start)?,
            _ => {}
        }
        self.last = rest[0];
        Ok(())
    }

    fn number(&mut self, start: usize) {
        let bytes = self.text.as_bytes();
        self.bracket.items += 1;
        if bytes[start] == b'.' {
            self.respell(start..start, "0");
        }
        while let Some(&byte) = bytes.get(self.at) {
            match byte {
                b'.' if !bytes.get(self.at + 1).is_some_and(u8::is_ascii_digit) => {
                    self.respell(self.at..self.at + 1, ".0");
                }
                b'+' | b'-' if bytes[self.at - 1].eq_ignore_ascii_case(&b'e') => {}
                b'0'..=b'9' | b'.' | b'e' | b'E' => {}
                _ => break,
            }
            self.at += 1;
        }
    }

    fn open(&mut self, start: usize, opener: u8) -> Result<(), &'static str> {
        if self.outer.len() >= DEEPEST {
            return Err("brackets are nested more than 1,000 deep");
        }
        if opener == b'{' && self.last == b'=' && self.last_word == "spline" && !self.after_type {
            self.empty_spline(start);
            return Ok(());
        }
        let Bracket { arity, path_length, string_length, .. } = self.bracket;
        let in_value = matches!(self.last, b'=' | b':') || self.bracket.opener == b'[' || self.bracket.is_tuple;
        let (is_tuple, path_length) = (opener == b'(' && in_value, path_length + string_length);
        // A matrix's rows are counted by the parser.
        self.bracket.items += 4;
        self.outer.push(self.bracket);
        self.bracket = Bracket { opener, start, is_tuple, arity, path_length, ..Bracket::default() };
        Ok(())
    }

    fn close(&mut self) -> Result<(), &'static str> {
        if self.bracket.is_tuple && self.bracket.items < self.bracket.arity {
            return Err("a tuple has too few numbers for its type");
        }
        self.bracket = self.outer.pop().ok_or("this closes a bracket that is not open")?;
        Ok(())
    }

    /// Splines are not read, and their syntax changes from one release to the next.
    fn empty_spline(&mut self, start: usize) {
        let mut depth = 0;
        let end = self.text[start..].bytes().position(|byte| {
            depth += isize::from(byte == b'{') - isize::from(byte == b'}');
            depth == 0
        });
        self.at = end.map_or(self.text.len(), |end| start + end + 1);
        let lines = "\n".repeat(self.text[start..self.at].matches('\n').count());
        self.respell(start..self.at, &format!("{{{lines}}}"));
    }

    fn string(&mut self, start: usize) {
        let bytes = self.text.as_bytes();
        let quote = bytes[start];
        if bytes[start..].starts_with(&[quote; 3]) {
            self.at = self.past(start + 3, &self.text[start..start + 3]);
        } else {
            while bytes.get(self.at).is_some_and(|&byte| byte != quote) {
                self.at += if bytes[self.at] == b'\\' { 2 } else { 1 };
            }
            self.at = (self.at + 1).min(bytes.len());
        }
        self.bracket.items += 1;
        self.bracket.string_length = self.at - start;
        self.add_spec();
    }

    fn asset(&mut self, start: usize) {
        let mark = if self.text[start..].starts_with("@@@") { "@@@" } else { "@" };
        self.at = self.past(start + mark.len(), mark);
        let is_arc = matches!(self.last_word, "references" | "payload" | "subLayers");
        if self.last == b':' || (self.last == b'=' && self.bracket.opener == b'(' && !is_arc) {
            let name = self.text[start..self.at].trim_matches('@').replace('\\', "/").replace('"', "\\\"");
            self.respell(start..self.at, &format!("\"{name}\""));
        }
    }

    fn word(&mut self, start: usize) -> Result<(), &'static str> {
        let within = |byte: &u8| is_letter(*byte) || byte.is_ascii_digit() || *byte == b':';
        self.at = start + self.text.as_bytes()[start..].iter().take_while(|byte| within(byte)).count();
        let word = &self.text[start..self.at];
        let is_keyword = |word| matches!(word, "def" | "over" | "class");
        let declares_prim = is_keyword(word) || (is_letter(self.last) && is_keyword(self.last_word));
        if self.bracket.opener == b'{' && self.last != b':' && !declares_prim {
            self.bracket.words += 1;
        }
        if self.bracket.words > MOST_WORDS {
            return Err("a prim has too many properties: over 65,536 words");
        }
        // A name that is also a type is held to the longer tuple, in case the two are mistaken here.
        let (named, arity) = (arity(word).unwrap_or(0), arity(word).filter(|_| !self.after_type));
        match word {
            "uint" | "uint64" if arity.is_some() => self.respell(start..self.at, "double"),
            "pathExpression" if arity.is_some() => self.respell(start..self.at, "string"),
            _ if !word.is_ascii() => self.respell(start..self.at, &word.replace(|it: char| !it.is_ascii(), "_")),
            _ => {}
        }
        self.bracket.arity = arity.unwrap_or(self.bracket.arity.max(named));
        self.bracket.items += 1;
        (self.after_type, self.last_word) = (arity.is_some(), word);
        self.add_spec();
        Ok(())
    }

    fn add_spec(&mut self) {
        let path_length = if self.bracket.opener == b'{' { self.bracket.path_length + SPEC_SIZE } else { 0 };
        self.size = self.size.saturating_add(path_length);
    }

    /// Where `mark` next starts, or the end.
    fn until(&self, from: usize, mark: &str) -> usize {
        self.text[from..].find(mark).map_or(self.text.len(), |found| from + found)
    }

    fn past(&self, from: usize, mark: &str) -> usize {
        (self.until(from, mark) + mark.len()).min(self.text.len())
    }

    fn respell(&mut self, bytes: Range<usize>, with: &str) {
        self.respelled.extend([&self.text[self.copied..bytes.start], with]);
        self.copied = bytes.end;
    }
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_' || !byte.is_ascii()
}

/// If a word is a type, the length of its tuples, which is 0 if it has none.
fn arity(word: &str) -> Option<usize> {
    const TUPLES: &str = "int half float double point normal vector color texCoord matrix frame";
    const SINGLES: &str = "bool uchar int uint int64 uint64 half float double string token asset timecode dictionary \
                           pathExpression rel";
    if let Some(digit) = word.find(['2', '3', '4'])
        && TUPLES.split(' ').any(|stem| stem == &word[..digit])
        && matches!(&word[digit + 1..], "" | "h" | "f" | "d")
    {
        return Some(usize::from(word.as_bytes()[digit] - b'0'));
    }
    matches!(word, "quath" | "quatf" | "quatd").then_some(4).or(SINGLES.split(' ').any(|it| it == word).then_some(0))
}
