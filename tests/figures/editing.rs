//! How fast the language server answers after an edit in the champion, and how much memory it keeps.

use std::collections::BTreeMap;
use std::fs;
use std::time::Instant;

use serde_json::json;

use crate::client::Client;
use crate::support::{Scratch, repository};

const EDITS: usize = 1_000;

/// The main file, the module with the most imports, and one that most others import. Each has the
/// name of a function that is used in it.
const FILES: [(&str, &str); 3] = [
    ("bots/champion.lm", "next-move"),
    ("bots/champion/simulation.lm", "place-id"),
    ("bots/champion/maze.lm", "maze-width"),
];

const METHODS: [&str; 12] = [
    "codeAction",
    "codeLens",
    "completion",
    "definition",
    "documentSymbol",
    "formatting",
    "hover",
    "inlayHint",
    "references",
    "rename",
    "semanticTokens/full",
    "signatureHelp",
];

pub(crate) fn editing() {
    let home = Scratch::new();
    let mut client = Client::spawn(&repository("examples"), &home.path(""));
    client.initialise(json!({ "workspace": { "inlayHint": { "refreshSupport": true } } }));
    let texts =
        FILES.map(|(name, _)| fs::read_to_string(repository("examples").join(name)).unwrap());
    let mut times = BTreeMap::<_, Vec<f64>>::new();
    let mut record = |what, start: Instant| {
        times
            .entry(what)
            .or_default()
            .push(start.elapsed().as_secs_f64() * 1e3)
    };
    for edit in 0..EDITS {
        let ((name, word), text) = (FILES[edit % FILES.len()], &texts[edit % FILES.len()]);
        let start = Instant::now();
        client.edit(name, &format!("{text}(define (_added n) (+ n {edit}))\n"));
        record("diagnostics", start);

        // One request follows each edit, so none gains from the work of another.
        let method = METHODS[edit / FILES.len() % METHODS.len()];
        let offset = text.rfind(&format!("({word}")).unwrap() + 2;
        let start = Instant::now();
        client
            .ask_at(method, name, offset, json!({ "newName": "another-name" }))
            .unwrap();
        record(method, start);
        if method == "inlayHint" && edit >= FILES.len() * METHODS.len() {
            client.wait_for(|message| message["method"] == "workspace/inlayHint/refresh");
            record("inlayHint, afresh", start);
        }
        client.received.clear();
        if [100, 500, EDITS].contains(&(edit + 1)) {
            let status = fs::read_to_string(format!("/proc/{}/status", client.server.id()))
                .unwrap_or_default();
            let resident = status
                .lines()
                .find(|line| line.starts_with("VmRSS"))
                .unwrap_or_default();
            println!("after {} edits: {resident}", edit + 1);
        }
    }
    println!("| Answer | Median, ms | 95th percentile | Worst |");
    for (what, mut all) in times {
        all.sort_by(f64::total_cmp);
        let [median, high, worst] = [50, 95, 100].map(|share| all[(all.len() - 1) * share / 100]);
        println!("| {what} | {median:.1} | {high:.1} | {worst:.1} |");
    }
}
