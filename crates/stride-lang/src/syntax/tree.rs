//! The tree that the parser yields.

use std::rc::Rc;

use crate::report::Span;
use crate::units::Unit;

/// One source.
#[derive(Debug)]
pub(crate) struct File {
    pub(crate) items: Vec<Item>,
    /// In order, each with its `#` or `//`.
    pub(crate) comments: Vec<Span>,
    /// In order, each pair of values whose comma may be meant as a decimal point, as in `(1,5, 2)`.
    pub(crate) doubtful_commas: Vec<Span>,
}

/// One thing in a file or a block.
#[derive(Debug)]
pub(crate) struct Item {
    pub(crate) span: Span,
    pub(crate) kind: ItemKind,
}

#[derive(Debug)]
pub(crate) enum ItemKind {
    /// `stride 1`
    Version,
    /// `use "file"`
    Use(Expr),
    /// `let name = value`
    Let { name: Word, value: Expr },
    /// `for variable in over { ... }`
    For { variable: Word, over: Expr, body: Contents },
    /// `mirror { ... }`
    Mirror { keyword: Word, body: Contents },
    /// `keyword name { ... }`, where the name is a word or a string.
    Block { keyword: Word, name: Option<Expr>, body: Contents },
    /// `key: value`
    Property { key: Word, value: Expr },
    /// Text that could not be read.
    Broken,
}

/// What is in braces.
#[derive(Debug)]
pub(crate) struct Contents {
    pub(crate) span: Span,
    pub(crate) items: Vec<Item>,
}

/// An identifier, as it was typed.
#[derive(Debug)]
pub(crate) struct Word {
    pub(crate) text: String,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub(crate) span: Span,
    pub(crate) kind: ExprKind,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Number(f64),
    /// A variable, a constant, a name or a keyword: its place decides.
    Word(String),
    String(Vec<StringPiece>),
    /// `-value` or `+value`
    Signed(Operator, Box<Expr>),
    /// Operators of one precedence, from left to right. It is flat, so that a long sum is not a deep tree.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    /// `start..end`
    Range(Box<[Expr; 2]>),
    /// `input -> value`
    Key(Box<[Expr; 2]>),
    /// `list[index]`
    Index(Box<[Expr; 2]>),
    /// A number or a closing bracket, then a unit.
    WithUnit(Box<Expr>, &'static Unit),
    /// Round brackets, which only group when they hold one value.
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Call(Word, Vec<Expr>),
    /// `value for variable in over`, which stands for many values among those in brackets.
    Each {
        value: Box<Expr>,
        variable: Word,
        over: Box<Expr>,
    },
    /// Text that could not be read.
    Broken,
}

/// A part of a string.
#[derive(Debug)]
pub(crate) enum StringPiece {
    /// With its doubled quotes and braces made single.
    Text(Rc<str>),
    /// `{value}`
    Fill(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Operator {
    pub(crate) fn symbol(self) -> char {
        match self {
            Self::Add => '+',
            Self::Subtract => '-',
            Self::Multiply => '*',
            Self::Divide => '/',
        }
    }
}
