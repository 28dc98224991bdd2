//! What each word of a tree is, and which `let` or `for` each variable comes from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Draft;
use crate::eval::Function;
use crate::report::Span;
use crate::schema::{BlockKind, FILE, Naming, PropertySchema, Referent, Type};
use crate::syntax::{self, Expr, ExprKind, Item, ItemKind, StringPiece, Word};

/// A word or a string that stands for something.
pub(super) struct Mention {
    pub(super) span: Span,
    pub(super) sense: Sense,
    /// What it says, unless that is worked out.
    pub(super) literal: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) enum Sense {
    Keyword(&'static BlockKind),
    Key(&'static PropertySchema),
    Function(&'static Function),
    /// With the place where it is declared.
    Variable(Span),
    /// The name that a block gives to what it declares.
    Declaration(&'static BlockKind),
    Name(Referent),
    File,
}

/// The variables of one pair of braces, with where each is declared.
pub(super) type Variables = BTreeMap<String, Span>;

impl Draft<'_> {
    pub(super) fn mentions(&self) -> Vec<Mention> {
        let mut walk = MentionFinder { draft: self, scopes: Vec::new(), used: BTreeMap::new(), mentions: Vec::new() };
        walk.items(&self.tree.items, Some(&FILE), Variables::new());
        walk.mentions
    }

    /// The innermost at an offset, which may be just after it.
    pub(super) fn mention_at(&self, at: usize) -> Option<Mention> {
        let here = self.mentions().into_iter().filter(|mention| (mention.span.start..=mention.span.end).contains(&at));
        here.min_by_key(|mention| (mention.span.end == at, mention.span.end - mention.span.start))
    }

    /// Where the text names a file or, failing that, first names any `.stride` file, which may lead to it.
    pub fn naming(&self, path: &Path) -> Option<std::ops::Range<usize>> {
        let files = self.mentions().into_iter().filter(|mention| matches!(mention.sense, Sense::File));
        let files: Vec<(Span, PathBuf)> =
            files.filter_map(|file| Some((file.span, self.beside(file.span, &file.literal?)))).collect();
        let is_source = |(_, file): &&(Span, PathBuf)| file.extension().is_some_and(|ending| ending == "stride");
        let (span, _) = files.iter().find(|(_, file)| file == path).or_else(|| files.iter().find(is_source))?;
        Some(span.start..span.end)
    }

    /// The file that a name at some place means.
    pub(super) fn beside(&self, span: Span, name: &str) -> PathBuf {
        self.report.source(span.source).path.with_file_name(name.replace('\\', "/"))
    }

    /// Adds the variables that an item declares for those after it. `used` has those of the files read so far.
    pub(super) fn declare(&self, item: &Item, variables: &mut Variables, used: &mut BTreeMap<PathBuf, Variables>) {
        match &item.kind {
            ItemKind::Let { name, .. } => drop(variables.insert(name.text.clone(), name.span)),
            ItemKind::Use(file) if let Some(name) = literal(file) => {
                let path = self.beside(file.span, &name);
                let resolved = self.context.resolve(&path);
                let is_shallow = syntax::check_depth(used.len(), file.span, self.context.limits()).is_ok();
                if !used.contains_key(&resolved) && is_shallow {
                    // So that a file that ends up using itself finds nothing there.
                    used.insert(resolved.clone(), Variables::new());
                    let (bytes, mut theirs) = (self.context.named_file(&path).unwrap_or_default(), Variables::new());
                    let tree =
                        syntax::parse(&self.report, self.report.add_source(&path, &bytes), self.context.limits());
                    tree.items.iter().for_each(|item| self.declare(item, &mut theirs, used));
                    used.insert(resolved.clone(), theirs);
                }
                variables.extend(used.get(&resolved).cloned().unwrap_or_default());
            }
            _ => {}
        }
    }
}

/// The text of a bare word, or of a string that fills nothing in.
pub(super) fn literal(expr: &Expr) -> Option<String> {
    match &expr.kind {
        ExprKind::Word(word) => Some(word.clone()),
        ExprKind::String(pieces) if let [StringPiece::Text(text)] = &pieces[..] => Some(text.to_string()),
        _ => None,
    }
}

struct MentionFinder<'d> {
    draft: &'d Draft<'d>,
    scopes: Vec<Variables>,
    used: BTreeMap<PathBuf, Variables>,
    mentions: Vec<Mention>,
}

impl MentionFinder<'_> {
    /// `holder` is none in an unknown block, whose variables still count.
    fn items(&mut self, items: &[Item], holder: Option<&'static BlockKind>, scope: Variables) {
        self.scopes.push(scope);
        for item in items {
            match &item.kind {
                ItemKind::Use(file) => self.file(file),
                ItemKind::Let { name, value } => {
                    self.value(value);
                    self.word(name, Sense::Variable(name.span));
                }
                ItemKind::For { variable, over, body } => {
                    let scope = self.counter(variable, over);
                    self.items(&body.items, holder, scope);
                }
                ItemKind::Mirror { body, .. } => self.items(&body.items, holder, Variables::new()),
                ItemKind::Block { keyword, name, body } => {
                    let kind = holder.and_then(|holder| holder.block(&keyword.text));
                    self.header(keyword, name.as_ref(), kind);
                    self.items(&body.items, kind, Variables::new());
                }
                ItemKind::Property { key, value } => {
                    self.property(key, value, holder.and_then(|holder| holder.property(&key.text)));
                }
                ItemKind::Version | ItemKind::Broken => {}
            }
            if let Some(scope) = self.scopes.last_mut() {
                self.draft.declare(item, scope, &mut self.used);
            }
        }
        self.scopes.pop();
    }

    fn header(&mut self, keyword: &Word, name: Option<&Expr>, kind: Option<&'static BlockKind>) {
        kind.into_iter().for_each(|kind| self.word(keyword, Sense::Keyword(kind)));
        let sense = |kind: &'static BlockKind| match kind.naming {
            Naming::Bone => Sense::Name(Referent::Bone),
            _ => Sense::Declaration(kind),
        };
        name.into_iter().for_each(|name| self.name(name, kind.map(sense)));
    }

    fn property(&mut self, key: &Word, value: &Expr, property: Option<&'static PropertySchema>) {
        let Some(property) = property else { return self.value(value) };
        self.word(key, Sense::Key(property));
        match property.value {
            Type::File => self.file(value),
            Type::Target if matches!(&value.kind, ExprKind::Word(word) if self.variable(word).is_some()) => {
                self.value(value)
            }
            wanted if wanted.takes_words() => self.name(value, wanted.referent().map(Sense::Name)),
            _ => self.value(value),
        }
    }

    fn file(&mut self, expr: &Expr) {
        let literal = literal(expr).filter(|_| matches!(expr.kind, ExprKind::String(_)));
        self.value(expr);
        self.mentions.push(Mention { span: expr.span, sense: Sense::File, literal });
    }

    /// A value in which a bare word is itself, as `Evaluator::naming` has it.
    fn name(&mut self, expr: &Expr, sense: Option<Sense>) {
        match &expr.kind {
            ExprKind::Word(_) => {}
            ExprKind::Signed(_, operand) if matches!(operand.kind, ExprKind::Word(_)) => return,
            ExprKind::List(items) => return items.iter().for_each(|item| self.name(item, sense)),
            ExprKind::WithUnit(list, _) if matches!(list.kind, ExprKind::List(_)) => return self.name(list, sense),
            ExprKind::Key(halves) => {
                self.name(&halves[0], sense);
                return self.value(&halves[1]);
            }
            ExprKind::Each { value, variable, over } => {
                return self.each(variable, over, |walk| walk.name(value, sense));
            }
            ExprKind::String(_) | ExprKind::Index(_) => self.value(expr),
            _ => return self.value(expr),
        }
        self.mentions.extend(sense.map(|sense| Mention { span: expr.span, sense, literal: literal(expr) }));
    }

    fn value(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Word(name) => {
                let declared = self.variable(name);
                let mention = |at| Mention { span: expr.span, sense: Sense::Variable(at), literal: literal(expr) };
                self.mentions.extend(declared.map(mention));
            }
            ExprKind::String(pieces) => {
                let fills = pieces
                    .iter()
                    .filter_map(|piece| if let StringPiece::Fill(fill) = piece { Some(fill) } else { None });
                self.values(fills);
            }
            ExprKind::Signed(_, operand) | ExprKind::WithUnit(operand, _) => self.value(operand),
            ExprKind::Chain(first, others) => self.values(others.iter().map(|(_, other)| other).chain([&**first])),
            ExprKind::Range(halves) | ExprKind::Key(halves) | ExprKind::Index(halves) => self.values(halves.iter()),
            ExprKind::Tuple(items) | ExprKind::List(items) => self.values(items.iter()),
            ExprKind::Call(name, arguments) => {
                Function::named(&name.text).into_iter().for_each(|function| self.word(name, Sense::Function(function)));
                self.values(arguments.iter());
            }
            ExprKind::Each { value, variable, over } => self.each(variable, over, |walk| walk.value(value)),
            ExprKind::Number(_) | ExprKind::Broken => {}
        }
    }

    /// Where the variable of this name is declared.
    fn variable(&self, name: &str) -> Option<Span> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name)).copied()
    }

    fn values<'e>(&mut self, exprs: impl Iterator<Item = &'e Expr>) {
        exprs.for_each(|expr| self.value(expr));
    }

    fn each(&mut self, variable: &Word, over: &Expr, within: impl FnOnce(&mut Self)) {
        let scope = self.counter(variable, over);
        self.scopes.push(scope);
        within(self);
        self.scopes.pop();
    }

    /// The head of a loop, and the scope that it makes.
    fn counter(&mut self, variable: &Word, over: &Expr) -> Variables {
        self.value(over);
        self.word(variable, Sense::Variable(variable.span));
        Variables::from([(variable.text.clone(), variable.span)])
    }

    fn word(&mut self, word: &Word, sense: Sense) {
        self.mentions.push(Mention { span: word.span, sense, literal: Some(word.text.clone()) });
    }
}
