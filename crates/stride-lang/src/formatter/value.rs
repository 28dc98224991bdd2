//! Prints expressions.

use super::{INDENT, Printer};
use crate::report::Span;
use crate::schema::Type;
use crate::syntax::{DOUBLE_QUOTES, Expr, ExprKind, StringPiece, Word, plain_number};

/// What the bare words of an expression are, which decides whether their letter case matters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Words {
    Values,
    Names,
    Keywords,
}

impl Printer<'_> {
    /// The value of a property, whose type may not be known.
    pub(super) fn value_of(&mut self, expr: &Expr, wanted: Option<Type>) {
        let unsigned = if let ExprKind::Signed(_, operand) = &expr.kind { operand } else { expr };
        let is_word = matches!(unsigned.kind, ExprKind::Word(_));
        match (wanted, &expr.kind) {
            (Some(Type::File), ExprKind::String(pieces)) => self.string(pieces, "/"),
            (Some(wanted), _) if is_word && !wanted.keywords().is_empty() => self.value(expr, Words::Keywords),
            (Some(wanted), _) if !wanted.takes_words() => self.value(expr, Words::Values),
            _ => self.value(expr, Words::Names),
        }
    }

    pub(super) fn value(&mut self, expr: &Expr, words: Words) {
        match &expr.kind {
            ExprKind::Number(_) => self.push(&plain_number(self.source(expr.span))),
            ExprKind::Word(word) => self.word(word, words),
            ExprKind::String(pieces) => self.string(pieces, "\\"),
            ExprKind::Signed(sign, operand) => {
                self.push(&sign.symbol().to_string());
                self.value(operand, words);
            }
            ExprKind::Chain(first, others) => {
                self.value(first, words);
                for (operator, operand) in others {
                    self.push(&format!(" {} ", operator.symbol()));
                    self.value(operand, words);
                }
            }
            ExprKind::Range(halves) => self.pair(halves, "..", words),
            ExprKind::Key(halves) => self.pair(halves, " -> ", words),
            ExprKind::Index(halves) => {
                self.value(&halves[0], words);
                self.sequence(["[", "]"], &halves[1..], Span { start: halves[0].span.end, ..expr.span }, words);
            }
            ExprKind::WithUnit(operand, unit) => {
                self.value(operand, words);
                self.push(unit.name);
            }
            ExprKind::Tuple(items) => self.sequence(["(", ")"], items, expr.span, words),
            ExprKind::List(items) => self.sequence(["[", "]"], items, expr.span, words),
            ExprKind::Call(name, arguments) => {
                self.push(&name.text.to_ascii_lowercase());
                self.sequence(["(", ")"], arguments, expr.span, words);
            }
            ExprKind::Each { value, variable, over } => self.each(value, variable, over, words),
            ExprKind::Broken => self.push(self.source(expr.span)),
        }
    }

    fn word(&mut self, word: &str, words: Words) {
        let lower = word.to_ascii_lowercase();
        let is_constant = lower == "true" || lower == "false" || lower == "pi" && self.pi_is_constant;
        self.push(if words == Words::Keywords || words == Words::Values && is_constant { &lower } else { word });
    }

    fn string(&mut self, pieces: &[StringPiece], backslash: &str) {
        self.push("\"");
        for piece in pieces {
            let text = match piece {
                StringPiece::Fill(expr) => {
                    format!("{{{}}}", self.on_one_line(|printer| printer.value(expr, Words::Values)))
                }
                StringPiece::Text(text) => {
                    let times = |c| if c == '{' || c == '}' || DOUBLE_QUOTES.contains(c) { 2 } else { 1 };
                    text.replace('\\', backslash).chars().flat_map(|c| std::iter::repeat_n(c, times(c))).collect()
                }
            };
            self.push(&text);
        }
        self.push("\"");
    }

    fn each(&mut self, value: &Expr, variable: &Word, over: &Expr, words: Words) {
        let outside = self.pi_is_constant;
        self.pi_is_constant &= !variable.text.eq_ignore_ascii_case("pi");
        self.value(value, words);
        self.pi_is_constant = outside;
        if !self.flat && self.text[value.span.end..variable.span.start].contains('\n') {
            self.comments_before(variable.span.start);
            self.break_line(false);
            self.push(INDENT);
        } else {
            self.push(" ");
        }
        self.push(&format!("for {} in ", variable.text));
        self.value(over, words);
    }

    fn pair(&mut self, [left, right]: &[Expr; 2], sign: &str, words: Words) {
        self.value(left, words);
        self.push(sign);
        self.value(right, words);
    }

    /// Values in brackets. Those that began a line still do; a list or a curve too long for one line gets one each.
    fn sequence(&mut self, brackets: [&str; 2], items: &[Expr], span: Span, words: Words) {
        let ends = [span.start].into_iter().chain(items.iter().map(|item| item.span.end));
        let began_line = |(end, item): (usize, &Expr)| !self.flat && self.text[end..item.span.start].contains('\n');
        let mut breaks: Vec<bool> = ends.zip(items).map(began_line).collect();
        let is_key = |item: &Expr| matches!(item.kind, ExprKind::Key(_));
        let may_break = !self.flat && items.len() > 1 && (brackets[0] == "[" || items.iter().all(is_key));
        if may_break
            && !breaks.contains(&true)
            && !self.fits(&self.on_one_line(|line| line.sequence(brackets, items, span, words)))
        {
            breaks.fill(true);
        }
        // Brackets that only hold another pair, as in `box((`, add no indentation of their own.
        if !breaks.contains(&true) && !self.has_comment_after(items, span) {
            self.push(brackets[0]);
            for (index, item) in items.iter().enumerate() {
                self.push(if index == 0 { "" } else { self.separator(&items[index - 1], item) });
                self.value(item, words);
            }
            return self.push(brackets[1]);
        }
        self.open(brackets[0]);
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.push(if breaks[index] { "," } else { self.separator(&items[index - 1], item) });
            }
            if breaks[index] {
                self.begin_line(item.span.start);
            }
            self.value(item, words);
        }
        self.comments_before(span.end);
        self.close(brackets[1], breaks.first() == Some(&true));
    }

    /// A space after what may be a decimal comma would hide the doubt.
    fn separator(&self, left: &Expr, right: &Expr) -> &'static str {
        if self.doubtful_commas.binary_search(&left.span.to(right.span)).is_ok() { "," } else { ", " }
    }

    /// Whether there is a comment between the last of some values and their closing bracket.
    fn has_comment_after(&self, items: &[Expr], span: Span) -> bool {
        let last = items.last().map_or(span.start, |item| item.span.end);
        let later = &self.comments[self.comments.partition_point(|comment| comment.start < last)..];
        later.first().is_some_and(|comment| comment.start < span.end)
    }
}
