//! Saying what is wrong with the text, and finding where to go on.

use super::token::{self, skip_spaces};
use super::{Expr, Parser, Word};
use crate::report::{Complaint, Span, decimal_comma};
use crate::units::{UNITS, Unit};

impl<'t> Parser<'t> {
    pub(super) fn expected(&self, what: &str, input: &'t str) -> Complaint {
        let span = self.next_token(input);
        let found = match input.chars().next() {
            None => "the end of the text".into(),
            Some('\n') => "the end of the line".into(),
            Some(_) if token::comment(input).is_ok() => "a comment".into(),
            Some(c) if c.is_ascii_graphic() || c.is_alphanumeric() => format!("'{}'", &self.text[span.start..span.end]),
            Some(c) if c.is_control() => format!("the character U+{:04X}", u32::from(c)),
            Some(c) => format!("'{c}' (U+{:04X})", u32::from(c)),
        };
        Complaint::new(span, format!("expected {what}, found {found}")).maybe(self.remedy(input))
    }

    /// A hint for what people bring from other languages.
    fn remedy(&self, input: &'t str) -> Option<String> {
        let before = self.before(input).trim_end_matches(token::is_space);
        let starts = |signs: &[&str]| signs.iter().any(|sign| input.starts_with(sign));
        let hint = match () {
            () if let Some(color) = self.color_as_comment(input) => return Some(format!("write `\"{color}\"`")),
            () if starts(&["/*"]) => "a comment starts with `#` and runs to the end of its line",
            () if starts(&["<<<<<<<", "=======", ">>>>>>>"]) => "this file holds a merge conflict",
            () if starts(&["\x1b"]) => "that is a terminal's colour code",
            () if starts(&["=>"]) => "a key is written `input -> value`",
            () if starts(&["...", "\u{2026}"]) || starts(&["="]) && before.ends_with("..") => {
                "a range is written `start..end`, and leaves out its end"
            }
            () if starts(&["^"]) || starts(&["*"]) && before.ends_with('*') => {
                "there are no powers: multiply, or use `sqrt`"
            }
            () if starts(&["%"]) || before.ends_with('%') && token::number(input).is_ok() => {
                "`%` is a unit; for a remainder, write `mod(a, b)`"
            }
            () if token::unit(input).is_ok() && !token::at_item(input) => {
                "a unit follows a number or a closing bracket, as in `2m` or `(x)m`"
            }
            () => return None,
        };
        Some(hint.into())
    }

    /// A colour with no quotes, which is a comment.
    pub(super) fn color_as_comment(&self, input: &'t str) -> Option<&'t str> {
        let input = skip_spaces(input);
        let digits = input.strip_prefix('#')?.bytes().take_while(u8::is_ascii_hexdigit).count();
        (matches!(digits, 3 | 6) && token::at_item_end(&input[digits + 1..])).then(|| &input[..=digits])
    }

    /// The word, number or character that comes next.
    pub(super) fn next_token(&self, input: &'t str) -> Span {
        let long = token::word(input).map(|(rest, _)| rest).or(token::number(input).map(|(rest, _)| rest));
        let length = input.chars().next().filter(|&c| c != '\n').map_or(0, char::len_utf8);
        self.span(input, long.unwrap_or(&input[length..]))
    }

    fn before(&self, input: &'t str) -> &'t str {
        &self.text[..self.text.len() - input.len()]
    }

    pub(super) fn unknown_unit(&self, word: &Word) -> Complaint {
        let names: Vec<&str> = UNITS.iter().map(|unit| unit.name).collect();
        let hint = match Unit::meant_by(&word.text) {
            Some(unit) => format!("did you mean '{unit}'?"),
            None if word.text.eq_ignore_ascii_case("fps") => "a frame rate is a plain number, as in `fps: 30`".into(),
            None => format!("to multiply, write `* {}`; the units are {}", word.text, names.join(" ")),
        };
        Complaint::new(word.span, format!("unknown unit '{}'", word.text)).hint(hint)
    }

    /// Whether a comma stands between two digits.
    pub(super) fn is_decimal_comma(&self, input: &'t str) -> bool {
        let is_digit = |c: char| c.is_ascii_digit();
        self.before(input).ends_with(is_digit) && input.strip_prefix(',').is_some_and(|rest| rest.starts_with(is_digit))
    }

    /// Notes each comma between two digits, in brackets whose other separators have a space.
    pub(super) fn note_doubtful_commas(&self, values: &[Expr]) {
        let between = |[left, right]: &[Expr; 2]| self.text.get(left.span.end..right.span.start).unwrap_or_default();
        if values.array_windows().all(|pair| between(pair).len() == 1) {
            return;
        }
        let is_decimal = |[left, _]: &&[Expr; 2]| {
            let whole =
                self.text[left.span.start..left.span.end].rsplit(|c: char| !c.is_alphanumeric() && c != '.').next();
            self.is_decimal_comma(&self.text[left.span.end..]) && whole.is_some_and(|it| it.parse::<u64>().is_ok())
        };
        let doubtful = values.array_windows().filter(is_decimal);
        self.doubtful_commas.borrow_mut().extend(doubtful.map(|[left, right]| left.span.to(right.span)));
    }

    /// The fault of something more, at `rest`, after the value that begins at `value`.
    pub(super) fn after_value(&self, value: &'t str, rest: &'t str) -> Complaint {
        if self.is_decimal_comma(rest) {
            let span = self.span(value, rest).to(self.next_token(&rest[1..]));
            let hint = decimal_comma(&self.text[span.start..span.end]);
            return Complaint::new(span, "a comma separates items, and cannot be part of a number").maybe(hint);
        }
        let whole = value[..value.len() - self.skip_value(value).len()].trim_end();
        let is_name =
            token::word(value).is_ok() && !whole.contains(['(', '[', '"', '\n']) && self.remedy(rest).is_none();
        self.expected("',' or a new line", rest).maybe(is_name.then(|| needs_quotes(whole)))
    }

    /// The fault of an item that begins with a word, and goes on at `rest` with no `:` or `{`.
    pub(super) fn neither_block_nor_property(&self, item: &'t str, word: &Word, rest: &'t str) -> Complaint {
        let line = rest.split(['\n', '#', ',', ';', '}']).next().unwrap_or_default().trim_end();
        let Word { text, span } = word;
        let (message, hint) = match (text.to_lowercase().as_str(), line.split_once('{')) {
            ("stride", _)
                if self.indentation(item) == Some(0) && token::number(line).is_ok_and(|(rest, _)| rest.is_empty()) =>
            {
                ("the version must come before all else".into(), "move it to the top of the file".into())
            }
            ("use" | "import" | "include", None) => {
                let file = line.trim_matches(['"', '\'']);
                ("expected `use` and a file name in quotes".into(), format!("write `use \"{file}\"`"))
            }
            ("let" | "var" | "const", _) => ("expected `let` and a name".into(), "write `let name = value`".into()),
            ("for", _) => ("expected a name after 'for'".into(), "write `for i in 0..8 { ... }`".into()),
            ("if" | "else" | "while", _) => {
                (format!("there is no '{text}'"), "pick from a list, as in `[a, b][i]`".into())
            }
            (_, Some((name, _))) => {
                let name = name.trim_end();
                let hint = match name.strip_suffix([':', '=']) {
                    Some(name) => format!("write `{text} {} {{ ... }}`", name.trim_end()),
                    None if skip_spaces(&item[text.len()..]).len() == item.len() - text.len() => {
                        "a block begins `kind name {`".into()
                    }
                    None => needs_quotes(name),
                };
                (format!("expected one name and then '{{' after '{text}'"), hint)
            }
            _ if line.is_empty() => {
                (format!("expected ':' or '{{' after '{text}'"), format!("write `{text}: value` or `{text} {{ ... }}`"))
            }
            _ if token::word(line).is_ok_and(|(rest, _)| rest.is_empty()) || token::quoted(line).is_ok() => {
                let hint = format!("write `{text}: {line}` for a property, or `{text} {line} {{ ... }}` for a block");
                (format!("expected ':' or '{{' after '{text}'"), hint)
            }
            _ if line.len() < 60 && !line.contains([':', '=', '(', '[']) => {
                (format!("expected ':' after '{text}'"), format!("write `{text}: {line}`"))
            }
            _ => (format!("expected ':' after '{text}'"), "a property is written `key: value`".into()),
        };
        Complaint::new(*span, message).hint(hint)
    }

    /// The fault of the bracket at `open`, if what is at `rest` cannot be inside it.
    pub(super) fn unclosed_bracket(&self, open: &'t str, rest: &'t str, close: char) -> Option<Complaint> {
        let follows_value = || self.indentation(rest).is_some() || self.before(rest).trim_end().ends_with(',');
        (rest.is_empty() || rest.starts_with(['{', '}']) || follows_value() && token::at_item(rest)).then(|| {
            let fault = Complaint::new(self.next_token(open), format!("this '{}' is never closed", &open[..1]));
            fault.hint(format!("add a `{close}` after its last value"))
        })
    }

    pub(super) fn mixed_separators(&self, open: &'t str, separator: &'t str) -> Complaint {
        let so_far = self.span(open, separator).to(self.next_token(&separator[1..]));
        let fault = Complaint::new(self.next_token(separator), "these values are separated by both ',' and ';'");
        fault.maybe(decimal_comma(&self.text[so_far.start..so_far.end]))
    }

    /// Where the next item may begin, after a value that is wrong.
    pub(super) fn skip_value(&self, input: &'t str) -> &'t str {
        let (mut rest, mut brackets) = (input, 0_usize);
        while let Some(c) = rest.chars().next() {
            let after = skip_token(rest);
            let ends = match c {
                '}' => true,
                '{' => return skip_braces(rest),
                '\n' | ',' | ';' => token::at_item(skip_spaces(after)) || c == '\n' && brackets == 0,
                '(' | '[' => (brackets += 1, false).1,
                ')' | ']' => (brackets = brackets.saturating_sub(1), false).1,
                _ => false,
            };
            if ends {
                break;
            }
            rest = after;
        }
        rest
    }

    /// Where the next item may begin, after one that is wrong. It always moves on.
    pub(super) fn skip_item(&self, input: &'t str) -> &'t str {
        let rest = self.skip_value(input);
        if rest.len() < input.len() { rest } else { skip_token(input) }
    }

    pub(super) fn count_unclosed(&self) -> usize {
        let (mut rest, mut open) = (self.text, 0_usize);
        while !rest.is_empty() {
            open = (open + usize::from(rest.starts_with('{'))).saturating_sub(usize::from(rest.starts_with('}')));
            rest = skip_token(rest);
        }
        open
    }

    /// Whether a brace is missing, and the item or `}` at `rest` is indented as if the block at `header` had ended.
    pub(super) fn is_outside(&self, header: &'t str, rest: &'t str) -> bool {
        let Some(indentation) = self.indentation(rest).filter(|_| self.unclosed.get() > 0) else { return false };
        let line = self.before(header).rfind('\n').map_or(0, |end| end + 1);
        let of_header = self.text[line..].chars().take_while(|&c| token::is_space(c)).count();
        let is_property = token::word(rest).is_ok_and(|(rest, _)| token::assign(rest).is_ok());
        indentation < of_header
            || indentation == of_header && !rest.starts_with('}') && !(is_property && of_header == 0)
    }

    /// The count of spaces before something that is first on its line.
    fn indentation(&self, input: &'t str) -> Option<usize> {
        let before = self.before(input);
        let rest = before.trim_end_matches(token::is_space);
        (rest.is_empty() || rest.ends_with('\n')).then(|| before[rest.len()..].chars().count())
    }
}

fn needs_quotes(name: &str) -> String {
    format!("a name that is not one plain word goes in quotes: `\"{name}\"`")
}

/// Skips a whole comment, string or word, or else one character.
fn skip_token(input: &str) -> &str {
    let long = token::comment(input).or_else(|_| token::quoted(input)).or_else(|_| token::word(input));
    long.map_or_else(|_| &input[input.chars().next().map_or(0, char::len_utf8)..], |(rest, _)| rest)
}

/// Skips from a `{` to just after its `}`.
fn skip_braces(mut rest: &str) -> &str {
    let mut open = 0_usize;
    loop {
        open = open + usize::from(rest.starts_with('{')) - usize::from(rest.starts_with('}'));
        rest = skip_token(rest);
        if open == 0 || rest.is_empty() {
            return rest;
        }
    }
}
