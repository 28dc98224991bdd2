//! Outlines, definitions, references and renaming.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use lsp_types::{
    DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, GotoDefinitionParams, GotoDefinitionResponse,
    Location, PrepareRenameResponse, ReferenceParams, RenameParams, SymbolKind, TextDocumentPositionParams, Url,
    WorkspaceEdit,
};
use stride_host::{Files, text};
use stride_lang::editing::{Draft, Heading, HeadingKind, Symbol};

use super::Answer;
use crate::LanguageServer;
use crate::documents::resolved;
use crate::lines::Lines;

impl LanguageServer {
    pub(super) fn outline(&self, params: DocumentSymbolParams) -> Answer<DocumentSymbolResponse> {
        self.ask(&params.text_document.uri, |draft, lines, _| Ok(Some(headings(draft.outline(), lines).into())))
    }

    pub(super) fn definitions(&self, params: GotoDefinitionParams) -> Answer<GotoDefinitionResponse> {
        let at = params.text_document_position_params;
        self.ask(&at.text_document.uri, |draft, lines, _| {
            let found = draft.definitions(lines.offset(at.position));
            Ok(Some(found.iter().filter_map(|location| self.location(location)).collect::<Vec<_>>().into()))
        })
    }

    pub(super) fn references(&self, params: ReferenceParams) -> Answer<Vec<Location>> {
        let Ok(Some(symbol)) = self.symbol(&params.text_document_position) else { return Ok(None) };
        let mut found = Vec::new();
        self.visit_users(&symbol, |uri, draft, lines| {
            let is_wanted = |bytes: &_| params.context.include_declaration || !draft.declares(&symbol, bytes);
            let references = draft.references(&symbol).into_iter().filter(is_wanted);
            found.extend(references.map(|bytes| Location::new(uri.clone(), lines.range(&bytes))));
            Ok(())
        })?;
        Ok(Some(found))
    }

    pub(super) fn prepare_rename(&self, at: TextDocumentPositionParams) -> Answer<PrepareRenameResponse> {
        self.ask(&at.text_document.uri, |draft, lines, _| {
            let (bytes, symbol) = draft.symbol(lines.offset(at.position))?;
            Ok(Some(PrepareRenameResponse::RangeWithPlaceholder {
                range: lines.range(&bytes),
                placeholder: symbol.name,
            }))
        })
    }

    pub(super) fn rename(&self, params: RenameParams) -> Answer<WorkspaceEdit> {
        let Some(symbol) = self.symbol(&params.text_document_position)? else { return Ok(None) };
        // Quotes are put where they are needed, whether or not the user typed any.
        let (name, mut changes) = (params.new_name.trim().trim_matches('"'), HashMap::new());
        self.visit_users(&symbol, |uri, draft, lines| {
            let edits: Vec<_> = draft.rename(&symbol, name)?.into_iter().map(|edit| lines.edit(edit)).collect();
            changes.extend((!edits.is_empty()).then_some((uri, edits)));
            Ok(())
        })?;
        Ok(Some(WorkspaceEdit::new(changes)))
    }

    fn symbol(&self, at: &TextDocumentPositionParams) -> Answer<Symbol> {
        self.ask(&at.text_document.uri, |draft, lines, _| Ok(Some(draft.symbol(lines.offset(at.position))?.1)))
    }

    /// Visits each text that may see a symbol, of those that are open, that they use, or that are in the editor's
    /// folders or beside the symbol's own file.
    fn visit_users(
        &self,
        symbol: &Symbol,
        mut visit: impl FnMut(Url, &Draft, &Lines) -> Result<(), String>,
    ) -> Result<(), String> {
        let search = |folder: PathBuf| stride_engine::sources::find(&[folder], &|ending| ending == "stride", None);
        let found = self.folders().into_iter().flat_map(|folder| search(folder).unwrap_or_default()).map(|it| it.path);
        let beside = self.documents.list(&symbol.file.with_file_name("")).unwrap_or_default();
        let near = beside.into_iter().map(|name| symbol.file.with_file_name(name)).chain(self.workspace.job.inputs());
        let near = near.filter(|path| path.extension().is_some_and(|ending| ending == "stride"));
        let open = self.documents.opened().into_iter().map(|(_, open)| open.path);
        let paths: BTreeMap<_, _> = near.chain(found).chain(open).map(|path| (resolved(&path), path)).collect();
        for (file, path) in paths {
            let (Ok(bytes), Some(uri)) = (self.documents.read(&path), self.documents.uri_of(&path)) else { continue };
            let text = text::decode(&bytes);
            if file == symbol.file || text.to_lowercase().contains("use") {
                let draft = self.workspace.draft(&path, &text);
                visit(uri, &draft, &Lines::of(&draft.source().text))?;
            }
        }
        Ok(())
    }
}

fn headings(outline: Vec<Heading>, lines: &Lines) -> Vec<DocumentSymbol> {
    #[expect(deprecated, reason = "the type has no default to leave the field to")]
    let symbol = |heading: Heading| DocumentSymbol {
        name: heading.title,
        detail: None,
        kind: match heading.kind {
            HeadingKind::Block => SymbolKind::STRUCT,
            HeadingKind::Variable => SymbolKind::VARIABLE,
            HeadingKind::Repeat => SymbolKind::NAMESPACE,
        },
        tags: None,
        deprecated: None,
        range: lines.range(&heading.bytes),
        selection_range: lines.range(&heading.focus),
        children: Some(headings(heading.inner, lines)),
    };
    outline.into_iter().map(symbol).collect()
}
