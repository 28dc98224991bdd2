//! Completion.

use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionParams, CompletionResponse, CompletionTextEdit, Documentation,
    InsertTextFormat,
};
use stride_lang::editing::{Completion, CompletionKind, Edit};

use super::{Answer, markdown};
use crate::LanguageServer;
use crate::lines::Lines;

/// What opens the list before any letter is typed: the space after a key, and the start of a file's name.
pub(super) const TRIGGERS: [&str; 3] = [" ", "\"", "/"];

impl LanguageServer {
    pub(super) fn completions(&self, params: CompletionParams) -> Answer<CompletionResponse> {
        use CompletionKind::{Choice, File, Folder, Name};
        let (at, is_unasked) =
            (params.text_document_position, params.context.and_then(|it| it.trigger_character).is_some());
        self.ask(&at.text_document.uri, |draft, lines, _| {
            // A list after every space would be in the way, unless it has the only words that can come next.
            let is_wanted = |offer: &Completion| !is_unasked || matches!(offer.kind, Choice | Name | File | Folder);
            let offers = draft.completions(lines.offset(at.position)).into_iter().filter(is_wanted);
            Ok(Some(offers.enumerate().map(|(rank, offer)| self.item(rank, offer, lines)).collect::<Vec<_>>().into()))
        })
    }

    fn item(&self, rank: usize, offer: Completion, lines: &Lines) -> CompletionItem {
        let snippet = offer.snippet.filter(|_| self.takes_snippets() == Some(true));
        CompletionItem {
            label: offer.label,
            kind: Some(kind(offer.kind)),
            detail: Some(offer.detail).filter(|detail| !detail.is_empty()),
            documentation: (!offer.help.is_empty()).then(|| Documentation::MarkupContent(markdown(offer.help.into()))),
            sort_text: Some(format!("{rank:06}")),
            insert_text_format: snippet.as_ref().map(|_| InsertTextFormat::SNIPPET),
            text_edit: Some(CompletionTextEdit::Edit(
                lines.edit(Edit { text: snippet.unwrap_or(offer.edit.text), ..offer.edit }),
            )),
            ..CompletionItem::default()
        }
    }

    fn takes_snippets(&self) -> Option<bool> {
        self.editor.capabilities.text_document.as_ref()?.completion.as_ref()?.completion_item.as_ref()?.snippet_support
    }
}

fn kind(kind: CompletionKind) -> CompletionItemKind {
    match kind {
        CompletionKind::Block => CompletionItemKind::STRUCT,
        CompletionKind::Property => CompletionItemKind::PROPERTY,
        CompletionKind::Keyword => CompletionItemKind::KEYWORD,
        CompletionKind::Choice => CompletionItemKind::ENUM_MEMBER,
        CompletionKind::Name => CompletionItemKind::REFERENCE,
        CompletionKind::Variable => CompletionItemKind::VARIABLE,
        CompletionKind::Function => CompletionItemKind::FUNCTION,
        CompletionKind::Unit => CompletionItemKind::UNIT,
        CompletionKind::File => CompletionItemKind::FILE,
        CompletionKind::Folder => CompletionItemKind::FOLDER,
    }
}
