//! `lman lsp`, as an editor uses it. In a marker such as `(foo ‸bar`, `‸` stands for the cursor.

mod client;
mod completion;
mod diagnostics;
mod hints;
mod navigation;
mod protocol;
mod rename;

use std::fs;

use lsp_server::ResponseError;
use lsp_types::Url;
use serde_json::{Value, json};

use self::client::Client;
use crate::support::Scratch;

/// Every test runs in a folder with a blank and an accent in its name.
const FOLDER: &str = "my équipe";

struct Editor {
    client: Client,
    scratch: Scratch,
}

impl Editor {
    /// Saves the files, and opens the first.
    fn new(files: &[(&str, &str)]) -> Self {
        Self::with_capabilities(files, json!({}))
    }

    fn with_capabilities(files: &[(&str, &str)], capabilities: Value) -> Self {
        let scratch = Scratch::new();
        for (name, text) in files {
            scratch.write(&format!("{FOLDER}/{name}"), text);
        }
        let mut client = Client::spawn(&scratch.path(FOLDER), &scratch.path("home"));
        client.initialise(capabilities);
        client.edit(files[0].0, files[0].1);
        Self { client, scratch }
    }

    fn try_ask(
        &mut self,
        method: &str,
        name: &str,
        marker: &str,
        parameters: Value,
    ) -> Result<Value, ResponseError> {
        let start = self.client.texts[name]
            .find(&marker.replace('‸', ""))
            .expect(marker);
        self.client.ask_at(
            method,
            name,
            start + marker.find('‸').unwrap_or(0),
            parameters,
        )
    }

    #[track_caller]
    fn ask(&mut self, method: &str, name: &str, marker: &str) -> Value {
        self.try_ask(method, name, marker, json!({})).unwrap()
    }

    /// The name of a file, and its text in the editor or else on the disk.
    fn file(&self, uri: &str) -> (String, String) {
        let path = Url::parse(uri).unwrap().to_file_path().unwrap();
        let whole = path.to_string_lossy().replace('\\', "/");
        let name = whole
            .split_once(&format!("{FOLDER}/"))
            .unwrap_or_else(|| whole.rsplit_once('/').unwrap())
            .1;
        let text = self.client.texts.get(name).cloned();
        (
            name.into(),
            text.unwrap_or_else(|| fs::read_to_string(&path).unwrap()),
        )
    }

    /// A location as `file:line text`.
    fn place(&self, location: &Value) -> String {
        let (name, text) = self.file(location["uri"].as_str().unwrap());
        format!("{name}:{}", covered(&text, &location["range"]))
    }

    /// Each file that a workspace edit changes, with its new text.
    fn apply(&self, edit: &Value) -> Vec<(String, String)> {
        let changes = edit["changes"].as_object().unwrap().iter();
        let mut files = Vec::from_iter(changes.map(|(uri, edits)| {
            let (name, text) = self.file(uri);
            (name, edited(&text, items(edits)))
        }));
        files.sort();
        files
    }
}

fn items(array: &Value) -> &[Value] {
    array
        .as_array()
        .unwrap_or_else(|| panic!("{array} is no array"))
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let units = Vec::from_iter(text[start..].encode_utf16().take(column));
    start + String::from_utf16(&units).unwrap().len()
}

/// A range as `line text`, with lines counted from 1.
fn covered(text: &str, range: &Value) -> String {
    let bytes = offset(text, &range["start"])..offset(text, &range["end"]);
    format!(
        "{} {}",
        range["start"]["line"].as_u64().unwrap() + 1,
        &text[bytes]
    )
}

fn edited(text: &str, edits: &[Value]) -> String {
    let (mut new, mut edits) = (text.to_owned(), edits.to_vec());
    edits.sort_by_key(|edit| offset(text, &edit["range"]["start"]));
    for edit in edits.iter().rev() {
        let bytes = offset(text, &edit["range"]["start"])..offset(text, &edit["range"]["end"]);
        new.replace_range(bytes, edit["newText"].as_str().unwrap());
    }
    new
}
