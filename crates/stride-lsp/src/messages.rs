//! Errors and warnings, as the editor shows them.

use std::ops::Range;

use lsp_server::Notification;
use lsp_types::notification::{Notification as _, PublishDiagnostics};
use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, PublishDiagnosticsParams, Url};
use stride_host::{Diagnostic, Severity};
use stride_lang::editing::{Draft, Location};

use crate::LanguageServer;
use crate::documents::OpenText;
use crate::lines::Lines;

impl LanguageServer {
    /// Notes what was found in a version of a text, and shows all that is known of it, unless it is out of date.
    pub(crate) fn publish(&self, uri: &Url, version: &OpenText, note: impl Fn(&mut OpenText)) {
        let Some(mut found) = self.documents.get(uri).filter(|open| open.version == version.version) else { return };
        note(&mut found);
        let draft = self.workspace.draft(&found.path, &found.text);
        let source = draft.source();
        let lines = Lines::of(&source.text);
        let shown = messages(&found).filter_map(|message| self.show(message, &draft, &lines)).collect();
        self.documents.update(uri, |open| {
            if open.version == version.version {
                note(open);
                // A bake that has ended meanwhile has more to say, and says it itself.
                let bakes = [&*open, &found].map(|it| it.current_bake().map(std::ptr::from_ref));
                if bakes[0] == bakes[1] {
                    self.notify(PublishDiagnosticsParams::new(uri.clone(), shown, Some(open.version)));
                }
            }
        });
    }

    /// Takes back the messages of a text that has been closed.
    pub(crate) fn withdraw(&self, uri: &Url) {
        self.notify(PublishDiagnosticsParams::new(uri.clone(), Vec::new(), None));
    }

    /// A message about another file is put where this one names that. Nothing, for a warning about text that is gone.
    pub(crate) fn show(&self, message: &Diagnostic, draft: &Draft, lines: &Lines) -> Option<lsp_types::Diagnostic> {
        let own = draft.source();
        let hints: String = message.hints.iter().map(|hint| format!("\nhelp: {hint}")).collect();
        let (mut text, mut related) = (format!("{}{hints}", message.message), None);
        let bytes = match &message.span {
            Some((source, bytes)) if source.path == own.path => carried(bytes, &source.text, &own.text)?,
            Some((source, bytes)) => {
                let (name, (line, _)) = (source.path.file_name().unwrap_or_default(), message.position()?);
                text = format!("{}:{line}: {text}", name.display());
                let location = self.location(&Location { source: source.clone(), bytes: bytes.clone() });
                related =
                    location.map(|location| vec![DiagnosticRelatedInformation { location, message: "here".into() }]);
                draft.naming(&source.path).unwrap_or_default()
            }
            None => 0..0,
        };
        let is_error = message.severity == Severity::Error;
        Some(lsp_types::Diagnostic {
            severity: Some(if is_error { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
            code: message.code.clone().map(NumberOrString::String),
            source: Some("stride".into()),
            related_information: related,
            ..lsp_types::Diagnostic::new_simple(lines.range(&bytes), text)
        })
    }

    pub(crate) fn location(&self, Location { source, bytes }: &Location) -> Option<lsp_types::Location> {
        Some(lsp_types::Location::new(self.documents.uri_of(&source.path)?, Lines::of(&source.text).range(bytes)))
    }

    fn notify(&self, params: PublishDiagnosticsParams) {
        self.send(Notification::new(PublishDiagnostics::METHOD.into(), params));
    }
}

/// A text's errors, and the warnings of its last bake. An error that only a whole bake finds goes at the next key.
pub(crate) fn messages(open: &OpenText) -> impl Iterator<Item = &Diagnostic> {
    let is_current = open.current_bake().is_some() && open.errors.is_empty();
    let baked = open.bake.iter().flat_map(|bake| &bake.messages);
    open.errors.iter().chain(baked.filter(move |message| is_current || message.severity == Severity::Warning))
}

/// Where some bytes of an earlier text are now, if they are before or after all that has changed.
fn carried(bytes: &Range<usize>, then: &str, now: &str) -> Option<Range<usize>> {
    let tail = then.get(bytes.start..)?;
    if now.starts_with(then.get(..bytes.end)?) {
        Some(bytes.clone())
    } else {
        now.strip_suffix(tail).map(|head| head.len()..head.len() + bytes.len())
    }
}
