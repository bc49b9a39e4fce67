//! A client of `lman lsp`, for the tests and the benchmark.

use std::collections::HashMap;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request, ResponseError};
use lsp_types::Url;
use serde_json::{Value, json};

pub(crate) struct Client {
    pub(crate) server: Child,
    pub(crate) output: BufReader<ChildStdout>,
    root: PathBuf,
    /// The text of each open document, by its path within the root.
    pub(crate) texts: HashMap<String, String>,
    /// The notifications and requests that have arrived, and have not been asked for.
    pub(crate) received: Vec<Value>,
    /// Numbers the requests and the versions of documents.
    counter: i32,
}

impl Client {
    /// A server that has not been initialised. It keeps its copies of the library in `home`.
    pub(crate) fn spawn(root: &Path, home: &Path) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lman"));
        command
            .arg("lsp")
            .env("HOME", home)
            .env_remove("XDG_CACHE_HOME");
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            output: BufReader::new(server.stdout.take().unwrap()),
            server,
            root: root.canonicalize().unwrap(),
            texts: HashMap::new(),
            received: Vec::new(),
            counter: 0,
        }
    }

    pub(crate) fn initialise(&mut self, capabilities: Value) {
        self.request(
            "initialize",
            json!({ "rootUri": self.uri(""), "capabilities": capabilities }),
        )
        .unwrap();
        self.notify("initialized", json!({}));
    }

    pub(crate) fn uri(&self, name: &str) -> Url {
        name.parse()
            .unwrap_or_else(|_| Url::from_file_path(self.root.join(name)).unwrap())
    }

    pub(crate) fn input(&mut self) -> &mut impl Write {
        self.server.stdin.as_mut().unwrap()
    }

    pub(crate) fn notify(&mut self, method: &str, parameters: Value) {
        Message::from(Notification::new(method.into(), parameters))
            .write(self.input())
            .unwrap();
    }

    pub(crate) fn request(
        &mut self,
        method: &str,
        parameters: Value,
    ) -> Result<Value, ResponseError> {
        self.counter += 1;
        Message::from(Request::new(self.counter.into(), method.into(), parameters))
            .write(self.input())
            .unwrap();
        loop {
            match self.read() {
                Message::Response(response) => {
                    assert_eq!(response.id, self.counter.into());
                    return response.response_result;
                }
                other => self.received.push(json!(other)),
            }
        }
    }

    fn read(&mut self) -> Message {
        Message::read(&mut self.output)
            .unwrap()
            .expect("the server has ended")
    }

    /// The first message of the server's that passes the test, be it old or still to come.
    pub(crate) fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(position) = self.received.iter().position(&is_wanted) {
                return self.received.drain(..=position).next_back().unwrap();
            }
            let message = self.read();
            self.received.push(json!(message));
        }
    }

    /// Opens a document or replaces its text, and gives its diagnostics.
    pub(crate) fn edit(&mut self, name: &str, text: &str) -> Vec<Value> {
        self.counter += 1;
        let (uri, version) = (self.uri(name), self.counter);
        match self.texts.insert(name.into(), text.into()) {
            None => self.notify(
                "textDocument/didOpen",
                json!({ "textDocument": { "uri": uri, "languageId": "", "version": version, "text": text } }),
            ),
            Some(_) => self.notify(
                "textDocument/didChange",
                json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": [{ "text": text }] }),
            ),
        }
        let published = self.wait_for(|message| message["params"]["version"] == version);
        published["params"]["diagnostics"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// A `textDocument/` request for a whole document, with the cursor at a byte offset.
    pub(crate) fn ask_at(
        &mut self,
        method: &str,
        name: &str,
        offset: usize,
        mut parameters: Value,
    ) -> Result<Value, ResponseError> {
        let before = &self.texts[name][..offset];
        let line = before.rsplit('\n').next().unwrap();
        parameters["textDocument"] = json!({ "uri": self.uri(name) });
        parameters["position"] = json!({ "line": before.matches('\n').count(), "character": line.encode_utf16().count() });
        parameters["range"] = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 1_000_000, "character": 0 } });
        parameters["context"] = json!({ "includeDeclaration": true, "diagnostics": [] });
        self.request(&format!("textDocument/{method}"), parameters)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
