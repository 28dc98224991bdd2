//! Prints a tree in the one tidy spelling.
//!
//! The author decides what goes on one line: a block or a list stays on one if it was written so and fits. Comments
//! are not in the tree; each is printed at the first line break that the output has after its place.

mod value;

use std::path::Path;

use stride_host::{Limits, Result};

use crate::report::{Span, TextReport};
use crate::schema::{BlockKind, FILE, Type};
use crate::syntax::{self, Contents, Item, ItemKind, is_space};
use value::Words;

const WIDTH: usize = 120;
const INDENT: &str = "  ";

/// The tidy text of a `.stride` file, with its comments and its meaning kept. Only its syntax need be right.
pub fn format(path: &Path, bytes: &[u8], limits: &Limits) -> Result<String> {
    let report = TextReport::default();
    let number = report.add_source(path, bytes);
    let file = syntax::parse(&report, number, limits);
    if report.has_errors() {
        return Err(report.take_errors());
    }
    let text = &report.source(number).text;
    let mut printer = Printer::new(text, !may_bind_pi(&file.items));
    (printer.comments, printer.doubtful_commas) = (&file.comments, &file.doubtful_commas);
    printer.lines(&file.items, Some(&FILE), text.len());
    Ok(if printer.out.is_empty() { printer.out } else { printer.out + "\n" })
}

struct Printer<'a> {
    text: &'a str,
    /// Those not yet printed.
    comments: &'a [Span],
    doubtful_commas: &'a [Span],
    /// Whether `PI` can be nothing but the constant.
    pi_is_constant: bool,
    /// Whether all goes on one line.
    flat: bool,
    depth: usize,
    out: String,
    /// Whether nothing but a comment has come since the last opening bracket or brace.
    just_opened: bool,
    /// Whether the last line ends in a comment.
    commented: bool,
}

impl<'a> Printer<'a> {
    fn new(text: &'a str, pi_is_constant: bool) -> Self {
        Self {
            text,
            comments: &[],
            doubtful_commas: &[],
            pi_is_constant,
            flat: false,
            depth: 0,
            out: String::new(),
            just_opened: true,
            commented: false,
        }
    }

    /// Each item on its own line, and then the comments up to `end`. `kind` is that of their block, if it is known.
    fn lines(&mut self, items: &[Item], kind: Option<&BlockKind>, end: usize) {
        for item in items {
            self.begin_line(item.span.start);
            self.item(item, kind);
        }
        self.comments_before(end);
    }

    fn item(&mut self, item: &Item, holder: Option<&BlockKind>) {
        match &item.kind {
            ItemKind::Version => self.push(&format!("stride {}", syntax::VERSION)),
            ItemKind::Use(file) => {
                self.push("use ");
                self.value_of(file, Some(Type::File));
            }
            ItemKind::Let { name, value } => {
                self.push(&format!("let {} = ", name.text));
                self.value(value, Words::Values);
            }
            ItemKind::For { variable, over, body } => {
                self.push(&format!("for {} in ", variable.text));
                self.value(over, Words::Values);
                self.body(body, holder);
            }
            ItemKind::Mirror { body, .. } => {
                self.push("mirror");
                self.body(body, holder);
            }
            ItemKind::Block { keyword, name, body } => {
                self.push(&keyword.text.to_ascii_lowercase());
                if let Some(name) = name {
                    self.push(" ");
                    self.value(name, Words::Names);
                }
                self.body(body, holder.and_then(|holder| holder.block(&keyword.text)));
            }
            ItemKind::Property { key, value } => {
                self.push(&format!("{}: ", key.text.to_ascii_lowercase()));
                self.value_of(
                    value,
                    holder.and_then(|holder| holder.property(&key.text)).map(|property| property.value),
                );
            }
            ItemKind::Broken => self.push(self.source(item.span)),
        }
    }

    fn body(&mut self, body: &Contents, kind: Option<&BlockKind>) {
        if body.items.is_empty() && !self.has_comment_before(body.span.end) {
            return self.push(" {}");
        }
        if self.flat || !self.source(body.span).contains('\n') && !body.items.is_empty() {
            let line = self.on_one_line(|printer| {
                for (index, item) in body.items.iter().enumerate() {
                    printer.push(if index == 0 { " { " } else { ", " });
                    printer.item(item, kind);
                }
                printer.push(" }");
            });
            if self.flat || self.fits(&line) {
                return self.push(&line);
            }
        }
        self.open(" {");
        self.lines(&body.items, kind, body.span.end);
        self.close("}", true);
    }

    fn on_one_line(&self, print: impl FnOnce(&mut Self)) -> String {
        let mut printer =
            Self { flat: true, doubtful_commas: self.doubtful_commas, ..Self::new(self.text, self.pi_is_constant) };
        print(&mut printer);
        printer.out
    }

    fn fits(&self, more: &str) -> bool {
        self.out.chars().rev().take_while(|&c| c != '\n').chain(more.chars()).nth(WIDTH).is_none()
    }

    fn source(&self, span: Span) -> &'a str {
        &self.text[span.start..span.end]
    }

    fn push(&mut self, text: &str) {
        self.out.push_str(text);
        (self.just_opened, self.commented) = (false, false);
    }

    fn open(&mut self, bracket: &str) {
        self.push(bracket);
        self.depth += 1;
        self.just_opened = true;
    }

    fn close(&mut self, bracket: &str, on_own_line: bool) {
        self.depth -= 1;
        if on_own_line || self.commented {
            self.break_line(false);
        }
        self.push(bracket);
    }

    /// Begins the line of what is at `start` in the text, after the comments before it.
    fn begin_line(&mut self, start: usize) {
        self.comments_before(start);
        self.break_line(self.line_ends_before(start) > 1);
    }

    fn break_line(&mut self, with_blank: bool) {
        if !self.out.is_empty() {
            self.out.push_str(if with_blank && !self.just_opened { "\n\n" } else { "\n" });
        }
        self.push(&INDENT.repeat(self.depth));
    }

    fn has_comment_before(&self, end: usize) -> bool {
        self.comments.first().is_some_and(|comment| comment.start < end)
    }

    fn comments_before(&mut self, end: usize) {
        while let Some((comment, later)) = self.comments.split_first().filter(|_| self.has_comment_before(end)) {
            let line_ends = self.line_ends_before(comment.start);
            if line_ends > 0 || self.commented || self.out.is_empty() {
                self.break_line(line_ends > 1);
            } else {
                self.out.push(' ');
            }
            let text = self.source(*comment).trim_end_matches(is_space);
            self.out.push('#');
            self.out.push_str(text.strip_prefix("//").unwrap_or(&text[1..]));
            (self.comments, self.commented) = (later, true);
        }
    }

    /// The count of line ends in the blank space just before a place in the text.
    fn line_ends_before(&self, start: usize) -> usize {
        self.text[..start].chars().rev().take_while(|&c| c == '\n' || is_space(c)).filter(|&c| c == '\n').count()
    }
}

/// Whether a variable may be called `pi`, in any letter case.
fn may_bind_pi(items: &[Item]) -> bool {
    items.iter().any(|item| match &item.kind {
        ItemKind::Use(_) => true,
        ItemKind::Let { name, .. } => name.text.eq_ignore_ascii_case("pi"),
        ItemKind::For { variable, body, .. } => variable.text.eq_ignore_ascii_case("pi") || may_bind_pi(&body.items),
        ItemKind::Mirror { body, .. } | ItemKind::Block { body, .. } => may_bind_pi(&body.items),
        _ => false,
    })
}
