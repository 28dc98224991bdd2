//! The language server: `stride_lang::editing`, spoken in the Language Server Protocol.
//!
//! This crate is internal to stride and may change in any release: run `stride lsp`.
//!
//! Three threads share one `LanguageServer`. The first answers `requests` in order. `checking` has the other two: one finds
//! errors as the user types, and one bakes what is saved. So no bake holds up an answer.

mod checking;
mod documents;
mod lines;
mod messages;
mod requests;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use lsp_server::{Connection, Message, Notification};
use lsp_types::notification::{
    DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument, DidSaveTextDocument, Exit, Notification as Kind,
};
use lsp_types::{InitializeParams, Url};
use serde_json::json;
use stride_host::{Diagnostic, Host, Limits, Options};
use stride_lang::editing::Workspace;

use checking::TextChange;
use documents::Documents;

/// Serves one editor on standard input and output, until it leaves. Says whether it asked to shut down first.
pub fn serve(limits: Limits) -> stride_host::Result<bool> {
    let failed = |error| Diagnostic::error(format!("cannot talk to the editor: {error}")).into();
    serve_on(Connection::stdio().0, limits).map_err(failed)
}

fn serve_on(connection: Connection, limits: Limits) -> Result<bool, Box<dyn Error>> {
    let (id, editor) = connection.initialize_start()?;
    let editor: InitializeParams = serde_json::from_value(editor)?;
    let about = json!({ "name": "stride", "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(id, json!({ "capabilities": requests::capabilities(), "serverInfo": about }))?;

    // A bake cannot be stopped, and an editor that leaves must not wait for one. So what it borrows is never freed.
    let documents = Arc::new(Documents::default());
    let host: &Host = Box::leak(Box::new(Host { limits, ..stride_engine::host(documents.clone()) }));
    let workspace = Workspace::new(host, Box::leak(Box::<Options>::default()));
    let server: &LanguageServer = Box::leak(Box::new(LanguageServer { connection, editor, documents, workspace }));
    let changes = checking::start(server)?;
    for message in &server.connection.receiver {
        match message {
            Message::Request(request) if server.connection.handle_shutdown(&request)? => return Ok(true),
            Message::Request(request) => server.send(server.answer(request)),
            Message::Notification(notice) if notice.method == Exit::METHOD => break,
            Message::Notification(notice) => drop(server.notice(notice, &changes)),
            Message::Response(_) => {}
        }
    }
    Ok(false)
}

struct LanguageServer {
    connection: Connection,
    editor: InitializeParams,
    documents: Arc<Documents>,
    workspace: Workspace<'static>,
}

impl LanguageServer {
    /// Nothing, for one that is unknown or garbled, to which the protocol allows no reply.
    fn notice(&self, Notification { method, params }: Notification, changes: &Sender<TextChange>) -> Option<()> {
        fn read<K: Kind>(params: serde_json::Value) -> Option<K::Params> {
            serde_json::from_value(params).ok()
        }
        let (uri, is_saved) = match method.as_str() {
            DidOpenTextDocument::METHOD => {
                let opened = read::<DidOpenTextDocument>(params)?.text_document;
                self.documents.open(opened.uri.clone(), self.path_of(&opened.uri), opened.version, &opened.text);
                (opened.uri, true)
            }
            DidChangeTextDocument::METHOD => {
                let mut changed = read::<DidChangeTextDocument>(params)?;
                let (id, text) = (changed.text_document, changed.content_changes.pop()?.text);
                self.documents.change(&id.uri, id.version, &text);
                (id.uri, false)
            }
            DidSaveTextDocument::METHOD => (read::<DidSaveTextDocument>(params)?.text_document.uri, true),
            DidCloseTextDocument::METHOD => {
                let uri = read::<DidCloseTextDocument>(params)?.text_document.uri;
                self.documents.close(&uri);
                (uri, false)
            }
            _ => return None,
        };
        changes.send(TextChange { uri, is_saved }).ok()
    }

    /// A text that has never been saved is taken to be in the first folder that the editor has open.
    fn path_of(&self, uri: &Url) -> PathBuf {
        let saved = (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten();
        saved.unwrap_or_else(|| self.folders().into_iter().next().unwrap_or_default().join("untitled.stride"))
    }

    fn folders(&self) -> Vec<PathBuf> {
        let folders = self.editor.workspace_folders.iter().flatten().map(|folder| &folder.uri);
        #[expect(deprecated, reason = "some editors send nothing else")]
        folders.chain(&self.editor.root_uri).filter_map(|uri| uri.to_file_path().ok()).collect()
    }

    fn send(&self, message: impl Into<Message>) {
        // If the editor has gone, the loop that reads from it is about to end.
        drop(self.connection.sender.send(message.into()));
    }
}
