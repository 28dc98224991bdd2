//! The server as an editor meets it. `editors/neovim/test.lua` does the same with a real one.

use std::time::Duration;

use lsp_server::{Connection, Message, Notification, Request};
use lsp_types::Url;
use serde_json::{Value, json};
use stride_host::Limits;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

struct Editor {
    connection: Connection,
    folder: tempfile::TempDir,
}

impl Editor {
    fn start() -> Self {
        let ((connection, server), folder) = (Connection::memory(), tempfile::tempdir().unwrap());
        std::thread::spawn(|| crate::serve_on(server, Limits::default()).unwrap());
        let editor = Self { connection, folder };
        editor.request("initialize", json!({ "capabilities": {}, "rootUri": editor.uri("") })).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    fn uri(&self, name: &str) -> Url {
        Url::from_file_path(self.folder.path().join(name)).unwrap()
    }

    fn store(&self, name: &str, text: &str) {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn open(&self, uri: &Url, text: &str) {
        let document = json!({ "uri": uri, "languageId": "stride", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    fn change(&self, uri: &Url, version: i32, text: &str) {
        let change =
            json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": [{ "text": text }] });
        self.notify("textDocument/didChange", change);
    }

    fn notify(&self, method: &str, params: Value) {
        self.connection.sender.send(Notification::new(method.into(), params).into()).unwrap();
    }

    fn request(&self, method: &str, params: Value) -> Result<Value, String> {
        self.connection.sender.send(Request::new(0.into(), method.into(), params).into()).unwrap();
        loop {
            if let Message::Response(response) = self.connection.receiver.recv_timeout(PATIENCE).unwrap() {
                return response.response_result.map_err(|error| error.message);
            }
        }
    }

    /// Waits until a version of a text has this many messages.
    fn messages(&self, uri: &Url, version: i32, count: usize) -> Value {
        loop {
            let Message::Notification(Notification { params, .. }) =
                self.connection.receiver.recv_timeout(PATIENCE).unwrap()
            else {
                continue;
            };
            let shown = &params["diagnostics"];
            if params["uri"] == uri.as_str() && params["version"] == version && shown.as_array().unwrap().len() == count
            {
                return shown.clone();
            }
        }
    }
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

#[test]
fn a_text_that_was_never_saved_is_checked_in_the_editors_own_columns() {
    let (editor, uri) = (Editor::start(), Url::parse("untitled:Untitled-1").unwrap());
    editor.open(&uri, "rig r { ball {} }\r\nactor \"𝄞é\" { rig: r, sped: 1m/s }\r\n");
    let shown = editor.messages(&uri, 0, 1);
    assert_eq!(shown[0]["range"], range(1, 22, 26));
    assert_eq!(shown[0]["message"], "unknown property 'sped' in 'actor'\nhelp: did you mean 'speed'?");

    let asked = json!({ "textDocument": { "uri": uri }, "range": range(1, 0, 0), "context": { "diagnostics": [] } });
    let actions = editor.request("textDocument/codeAction", asked).unwrap();
    assert_eq!(actions[0]["edit"]["changes"][uri.as_str()], json!([{ "range": range(1, 22, 26), "newText": "speed" }]));
    for (line, character, is_known) in [(1, 14, true), (1, 999, false), (99, 0, false)] {
        let at = json!({ "textDocument": { "uri": uri }, "position": { "line": line, "character": character } });
        assert_eq!(editor.request("textDocument/hover", at).unwrap().is_object(), is_known);
    }
}

#[test]
fn a_text_follows_the_files_that_it_names_whether_open_or_on_the_disk() {
    let editor = Editor::start();
    let (main, library) = (editor.uri("main.stride"), editor.uri("lib.stride"));
    let skeleton = |bone| {
        format!(
            "HIERARCHY\nROOT {bone} {{ OFFSET 0 1 0 CHANNELS 1 Xrotation End Site {{ OFFSET 0 1 0 }} }}\nMOTION\nFrames: 1\nFrame Time: 0.1\n0\n"
        )
    };
    editor.store("lib.stride", "rig r { from: \"r.bvh\" }");
    editor.store("r.bvh", &skeleton("Hip"));
    editor.open(&main, "use \"lib.stride\"\nactor a { rig: r, root: Pelvis }");
    assert_eq!(editor.messages(&main, 0, 1)[0]["range"], range(1, 24, 30));
    editor.store("r.bvh", &skeleton("Pelvis"));
    editor.messages(&main, 0, 0);

    editor.open(&library, "rig r { from: \"r.bvh\" }\nlet x = y");
    let shown = editor.messages(&main, 0, 1);
    assert_eq!(shown[0]["range"], range(0, 4, 16));
    assert_eq!(shown[0]["relatedInformation"][0]["location"], json!({ "uri": library, "range": range(1, 8, 9) }));
    editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": library } }));
    editor.messages(&main, 0, 0);
}

#[test]
fn warnings_come_with_a_save_and_move_with_their_lines() {
    const TIGHT: &str = "path p { through: [(0, 0), (0, 1), (1, 1)]m, corners: 5m }\nactor a { rig: r, follow: p }";
    let editor = Editor::start();
    let uri = editor.uri("main.stride");
    editor.open(&uri, "");
    editor.change(&uri, 1, &format!("rig r {{ ball {{}} }}\n{TIGHT}"));
    editor.messages(&uri, 1, 0);
    editor.notify("textDocument/didSave", json!({ "textDocument": { "uri": uri } }));
    let shown = editor.messages(&uri, 1, 1);
    assert_eq!((&shown[0]["severity"], &shown[0]["range"]), (&json!(2), &range(1, 5, 6)));
    editor.change(&uri, 2, &format!("rig r {{ ball {{}} }}\n\n\n{TIGHT}"));
    assert_eq!(editor.messages(&uri, 2, 1)[0]["range"], range(3, 5, 6));
}

#[test]
fn renaming_reaches_the_files_that_use_this_one() {
    let editor = Editor::start();
    let library = editor.uri("lib.stride");
    editor.store("shots/one.stride", "use \"../lib.stride\"\nactor r { rig: r }");
    editor.store("shots/other.stride", "rig r { ball {} }\nactor user { rig: r }");
    editor.open(&library, "rig r { ball {} }");
    let at = json!({ "textDocument": { "uri": library }, "position": { "line": 0, "character": 4 }, "newName": "toy" });
    let edit = |range| json!([{ "range": range, "newText": "toy" }]);
    let expected = json!({ library.as_str(): edit(range(0, 4, 5)), editor.uri("shots/one.stride").as_str(): edit(range(1, 15, 16)) });
    assert_eq!(editor.request("textDocument/rename", at).unwrap()["changes"], expected);
}

#[test]
fn what_is_unknown_or_garbled_is_refused_and_the_server_goes_on() {
    let editor = Editor::start();
    editor.notify("textDocument/didOpen", json!(7));
    assert_eq!(editor.request("textDocument/moniker", json!({})), Err("stride has no textDocument/moniker".into()));
    assert!(editor.request("textDocument/hover", json!({})).is_err());
    assert_eq!(
        editor.request("textDocument/documentSymbol", json!({ "textDocument": { "uri": "file:///no" } })),
        Ok(Value::Null)
    );
}
