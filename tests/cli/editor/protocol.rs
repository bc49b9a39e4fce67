//! The server's life cycle, and requests that make no sense.

use std::fs;
use std::io::{BufRead, Read, Write};

use serde_json::{Value, json};

use super::client::Client;
use super::{Editor, items};
use crate::support::{Scratch, repository};

const METHODS: [&str; 14] = [
    "codeAction",
    "codeLens",
    "completion",
    "definition",
    "documentHighlight",
    "documentSymbol",
    "formatting",
    "hover",
    "inlayHint",
    "prepareRename",
    "references",
    "rename",
    "semanticTokens/full",
    "signatureHelp",
];

#[test]
fn the_exit_status_tells_whether_it_was_shut_down() {
    let scratch = Scratch::new();
    for (is_shut_down, status) in [(true, 0), (false, 1)] {
        let mut client = Client::spawn(&scratch.path(""), &scratch.path(""));
        assert_eq!(
            client
                .request("textDocument/hover", json!({}))
                .unwrap_err()
                .code,
            -32002
        );
        client.initialise(json!({}));
        if is_shut_down {
            assert_eq!(
                client.request("shutdown", Value::Null).unwrap(),
                Value::Null
            );
            assert_eq!(
                client
                    .request("workspace/symbol", json!({ "query": "" }))
                    .unwrap_err()
                    .code,
                -32600
            );
        }
        client.notify("exit", Value::Null);
        assert_eq!(client.server.wait().unwrap().code(), Some(status));
    }
}

#[test]
fn malformed_messages_are_refused_one_by_one() {
    let mut editor = Editor::new(&[("a.lm", "(define x 1)")]);
    let client = &mut editor.client;
    client
        .input()
        .write_all(b"Content-Length: 99999999999999999\r\n\r\nnoise\r\n")
        .unwrap();
    for (body, code) in [
        (&b"{\"id\": 1,"[..], -32700),
        (b"\xff", -32700),
        (b"[]", -32600),
        (b"{\"id\":1.5,\"method\":\"x\"}", -32600),
    ] {
        write!(client.input(), "Content-Length: {}\r\n\r\n", body.len()).unwrap();
        client.input().write_all(body).unwrap();
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert_ne!(client.output.read_line(&mut header).unwrap(), 0);
        }
        let length = header.trim().rsplit(' ').next().unwrap().parse().unwrap();
        let reply: Value = serde_json::from_reader((&mut client.output).take(length)).unwrap();
        assert_eq!(reply["error"]["code"], code);
    }
    client.notify("textDocument/didChange", json!(7));
    assert_eq!(
        client.request("no/such", Value::Null).unwrap_err().code,
        -32601
    );
    let far = json!({ "line": u32::MAX, "character": u32::MAX });
    let range = json!({ "start": far, "end": { "line": 0, "character": 0 } });
    for method in METHODS.map(|method| format!("textDocument/{method}")) {
        assert_eq!(
            client
                .request(&method, json!({ "position": -1 }))
                .unwrap_err()
                .code,
            -32602
        );
        for name in ["a.lm", "missing.lm", "other:thing"] {
            let context = json!({ "includeDeclaration": true, "diagnostics": [] });
            let parameters = json!({ "textDocument": { "uri": client.uri(name) }, "position": far, "range": range, "context": context, "newName": "" });
            if let Err(error) = client.request(&method, parameters) {
                assert!(
                    error.code == -32803 && !error.message.contains("internal"),
                    "{method}: {error:?}"
                );
            }
        }
    }
    assert_eq!(items(&editor.ask("documentSymbol", "a.lm", "")).len(), 1);
}

#[test]
fn a_document_without_a_file_takes_changes_by_range() {
    let mut client = Editor::new(&[("a.lm", "")]).client;
    client.edit("untitled:Untitled-1", "(define (main) (+ \"😀\" 1))");
    let range =
        json!({ "start": { "line": 0, "character": 23 }, "end": { "line": 0, "character": 24 } });
    let document = json!({ "uri": "untitled:Untitled-1", "version": 99 });
    client.notify(
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": [{ "range": range, "text": "n" }] }),
    );
    let published = client.wait_for(|message| message["params"]["version"] == 99);
    let mut found = items(&published["params"]["diagnostics"]).iter();
    assert!(
        found.any(|diagnostic| diagnostic["range"] == range),
        "{published}"
    );
}

#[test]
fn damaged_text_gets_an_answer_to_every_request() {
    let mut random = fastrand::Rng::with_seed(2014);
    for path in [
        "bots/starter.lm",
        "bots/starter.js",
        "ghosts/right-hand.gasm",
        "ghosts/patrol/temperament.gasm",
    ] {
        let (name, original) = (
            path.rsplit('/').next().unwrap(),
            fs::read_to_string(repository("examples").join(path)).unwrap(),
        );
        let mut editor = Editor::new(&[(name, &original)]);
        for _ in 0..25 {
            let mut text = original.clone();
            let start = random.usize(..text.len());
            let end = if random.bool() {
                text.len()
            } else {
                (start + random.usize(..12)).min(text.len())
            };
            text.replace_range(
                start..end,
                random
                    .choice(["", "(", ")", "}", "\"", "😀", "\n", " . ", "#|", ":", "'"])
                    .unwrap(),
            );
            editor.client.edit(name, &text);
            for method in METHODS {
                let offset = text.floor_char_boundary(if random.bool() {
                    start
                } else {
                    random.usize(..=text.len())
                });
                if let Err(error) =
                    editor
                        .client
                        .ask_at(method, name, offset, json!({ "newName": "other" }))
                {
                    assert!(
                        method.ends_with("ename") && !error.message.contains("internal"),
                        "{method}: {error:?}\n{text}"
                    );
                }
            }
        }
    }
}
