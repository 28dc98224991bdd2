//! The questions that an editor may ask, and their answers in the protocol's types.

mod completion;
mod symbols;

use lsp_server::{ErrorCode, Request, Response};
use lsp_types::request::{
    CodeActionRequest, Completion, DocumentSymbolRequest, Formatting, GotoDefinition, HoverRequest,
    PrepareRenameRequest, References, Rename, Request as Kind,
};
use lsp_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, DocumentFormattingParams, Hover, HoverContents,
    HoverParams, MarkupContent, MarkupKind, TextEdit, Url, WorkspaceEdit,
};
use serde_json::{Value, json};
use stride_lang::editing::{Draft, Measurements};
use stride_review::inspect::Inspection;
use stride_scene::Scene;

use crate::LanguageServer;
use crate::documents::OpenText;
use crate::lines::Lines;
use crate::messages::messages;

/// An answer, or why there is none, in words for the user.
type Answer<T> = Result<Option<T>, String>;

/// What [`LanguageServer::answer`] answers.
pub(crate) fn capabilities() -> Value {
    json!({
        // Whole texts: each is parsed whole anyway.
        "textDocumentSync": { "openClose": true, "change": 1, "save": {} },
        "codeActionProvider": { "codeActionKinds": [CodeActionKind::QUICKFIX] },
        "completionProvider": { "triggerCharacters": completion::TRIGGERS },
        "definitionProvider": true,
        "documentFormattingProvider": true,
        "documentSymbolProvider": true,
        "hoverProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
    })
}

impl LanguageServer {
    pub(crate) fn answer(&self, request: Request) -> Response {
        match request.method.as_str() {
            CodeActionRequest::METHOD => self.reply::<CodeActionRequest, _>(request, Self::fixes),
            Completion::METHOD => self.reply::<Completion, _>(request, Self::completions),
            DocumentSymbolRequest::METHOD => self.reply::<DocumentSymbolRequest, _>(request, Self::outline),
            Formatting::METHOD => self.reply::<Formatting, _>(request, Self::format),
            GotoDefinition::METHOD => self.reply::<GotoDefinition, _>(request, Self::definitions),
            HoverRequest::METHOD => self.reply::<HoverRequest, _>(request, Self::hover),
            PrepareRenameRequest::METHOD => self.reply::<PrepareRenameRequest, _>(request, Self::prepare_rename),
            References::METHOD => self.reply::<References, _>(request, Self::references),
            Rename::METHOD => self.reply::<Rename, _>(request, Self::rename),
            other => Response::new_err(request.id, ErrorCode::MethodNotFound as i32, format!("stride has no {other}")),
        }
    }

    fn reply<K: Kind<Result = Option<T>>, T: serde::Serialize>(
        &self,
        request: Request,
        answer: fn(&Self, K::Params) -> Answer<T>,
    ) -> Response {
        match serde_json::from_value(request.params).map(|params| answer(self, params)) {
            Ok(Ok(answer)) => Response::new_ok::<K::Result>(request.id, answer),
            Ok(Err(refusal)) => Response::new_err(request.id, ErrorCode::RequestFailed as i32, refusal),
            Err(error) => Response::new_err(request.id, ErrorCode::InvalidParams as i32, error.to_string()),
        }
    }

    /// Asks something of an open text.
    fn ask<T>(&self, uri: &Url, question: impl FnOnce(&Draft, &Lines, &OpenText) -> Answer<T>) -> Answer<T> {
        let Some(open) = self.documents.get(uri) else { return Ok(None) };
        let draft = self.workspace.draft(&open.path, &open.text);
        question(&draft, &Lines::of(&draft.source().text), &open)
    }

    fn hover(&self, HoverParams { text_document_position_params: at, .. }: HoverParams) -> Answer<Hover> {
        self.ask(&at.text_document.uri, |draft, lines, open| {
            let baked = open.current_bake().and_then(|bake| bake.scene.as_ref());
            let hover = draft.hover(lines.offset(at.position), &Measurements { travel: &travel, baked });
            Ok(hover.map(|(bytes, text)| Hover {
                contents: HoverContents::Markup(markdown(text)),
                range: Some(lines.range(&bytes)),
            }))
        })
    }

    fn format(&self, params: DocumentFormattingParams) -> Answer<Vec<TextEdit>> {
        self.ask(&params.text_document.uri, |draft, lines, _| Ok(draft.formatted().map(|edit| vec![lines.edit(edit)])))
    }

    fn fixes(
        &self,
        CodeActionParams { text_document, range, .. }: CodeActionParams,
    ) -> Answer<Vec<CodeActionOrCommand>> {
        /// Each fix is tried before it is offered, and a selection may hold hundreds of errors.
        const MOST_MESSAGES: usize = 8;
        self.ask(&text_document.uri, |draft, lines, open| {
            let shown = messages(open).filter_map(|message| Some((message, self.show(message, draft, lines)?)));
            let near =
                shown.filter(|(_, it)| it.range.start.line <= range.end.line && range.start.line <= it.range.end.line);
            let mut actions = Vec::new();
            for (message, shown) in near.take(MOST_MESSAGES) {
                let fixes = draft.fixes(message);
                let is_preferred = Some(fixes.len() == 1);
                actions.extend(fixes.into_iter().map(|fix| CodeAction {
                    title: fix.title,
                    kind: Some(CodeActionKind::QUICKFIX),
                    diagnostics: Some(vec![shown.clone()]),
                    edit: Some(WorkspaceEdit::new([(text_document.uri.clone(), vec![lines.edit(fix.edit)])].into())),
                    is_preferred,
                    ..CodeAction::default()
                }));
            }
            Ok(Some(actions.into_iter().map(CodeActionOrCommand::CodeAction).collect()))
        })
    }
}

/// The stride and speed of a scene's first clip, as `stride inspect --json` gives them.
fn travel(scene: &Scene) -> Option<String> {
    let inspection = serde_json::to_value(Inspection::of(scene)).ok()?;
    let actor = &inspection["clips"][0]["actors"][0];
    match actor["stride"]["length"].as_f64().zip(actor["stride"]["speed"].as_f64()) {
        Some((stride, speed)) => Some(format!("a stride of {stride:.3} m at {speed:.2} m/s")),
        None => actor["travel"]
            .as_f64()
            .map(|way| format!("travels {way:.3} m at {:.2} m/s", way / scene.clips[0].duration)),
    }
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}
