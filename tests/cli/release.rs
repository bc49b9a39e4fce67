//! What the release promised, checked against the files in `tests/release`, which it wrote.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;
use std::{env, fs};

use flate2::read::GzDecoder;
use lambdaman_compiler::SourceMap;
use lambdaman_emulator::gcc;
use lambdaman_solvers::twenty48::Network;
use serde_json::Value;

use crate::support::{Finished, Scratch, entries, repository};

/// The lines of a list in `tests/release`, without comments and blank lines.
fn listed(name: &str) -> Vec<String> {
    let text = fs::read_to_string(repository("tests/release").join(name)).unwrap();
    let lines = text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let lines: Vec<_> = lines.map(String::from).collect();
    assert!(!lines.is_empty(), "{name} is empty");
    lines
}

/// A copy of `tests/release/files`, with the weights unpacked.
fn released_files() -> Scratch {
    let (scratch, root) = (Scratch::new(), repository("tests/release/files"));
    let mut pending = entries(&root);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(entries(&path));
            continue;
        }
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
        scratch.write(name, fs::read(&path).unwrap());
    }
    let (packed, mut weights) = (fs::read(root.join("2048.weights.gz")).unwrap(), Vec::new());
    GzDecoder::new(&packed[..])
        .read_to_end(&mut weights)
        .unwrap();
    scratch.write("2048.weights", weights);
    scratch
}

/// Describes a value that is no array or object, given the path to it.
type Describe = fn(&str, &Value) -> String;

/// A description of each leaf of a JSON value.
fn leaves(path: &str, value: &Value, describe: Describe) -> BTreeSet<String> {
    match value {
        Value::Array(items) => (items.iter().enumerate())
            .flat_map(|(index, item)| leaves(&format!("{path}[{index}]"), item, describe))
            .chain([describe(path, &items.len().into())])
            .collect(),
        Value::Object(fields) => (fields.iter())
            .flat_map(|(key, field)| leaves(&format!("{path}.{key}"), field, describe))
            .collect(),
        leaf => [describe(path, leaf)].into(),
    }
}

fn by_value(path: &str, leaf: &Value) -> String {
    format!("{path} = {leaf}")
}

/// Leaves out the indices, since a list may have become longer or shorter.
fn by_type(path: &str, leaf: &Value) -> String {
    let path = path.replace(|character: char| character.is_ascii_digit(), "");
    let kind = match leaf {
        Value::Null => "null",
        Value::Bool(_) => "a Boolean",
        Value::Number(_) => "a number",
        _ => "a string",
    };
    format!("{path} is {kind}")
}

/// Today's value must have all that the released one had, and may have more keys.
#[track_caller]
fn assert_keeps(released: &Value, today: &Value, describe: Describe, context: &str) {
    let lost = &leaves("", released, describe) - &leaves("", today, describe);
    assert!(lost.is_empty(), "{context} has lost {lost:#?}\nin {today}");
}

/// Runs each `$ lman ...` line of a list, and compares its output with the line after it.
fn check_transcript(scratch: &Scratch, name: &str, describe: Describe) {
    // The referee's player is `lman` too.
    let binaries = Path::new(env!("CARGO_BIN_EXE_lman")).parent().unwrap();
    let others = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(
        [binaries.into()]
            .into_iter()
            .chain(env::split_paths(&others)),
    )
    .unwrap();
    for case in listed(name).chunks(2) {
        let mut command = scratch.command(case[0].strip_prefix("$ lman ").unwrap());
        let today = Finished::run(command.env("PATH", &path)).json();
        let released = serde_json::from_str(&case[1]).unwrap();
        assert_keeps(&released, &today, describe, &case[0]);
    }
}

#[test]
fn json_keeps_its_keys() {
    check_transcript(&released_files(), "keys.txt", by_type);
}

#[test]
fn stored_files_give_the_same_answers_and_no_game_is_played_again() {
    let scratch = released_files();
    let results = || ["spec.jsonl", "reference.jsonl"].map(|name| scratch.read(name));
    let before = results();
    check_transcript(&scratch, "answers.txt", by_value);
    assert_eq!(results(), before, "a game was played again, and added");
}

#[test]
fn a_source_map_opens_whole() {
    let scratch = released_files();
    let code = gcc::read(&scratch.read("mapped.gcc")).unwrap();
    let stored = scratch.read("mapped.gcc.map");
    let rewritten = SourceMap::from_json(&stored, &code).unwrap().to_json(&code);
    let [stored, rewritten] = [stored, rewritten].map(|json| serde_json::from_str(&json).unwrap());
    assert_keeps(&stored, &rewritten, by_value, "the source map");

    let fault = scratch.lman("run mapped.gcc -- -3").failure(1);
    let commands = "break fibonacci\nrun\ninfo globals\nbacktrace\n";
    let session = scratch
        .lman_reading("debug mapped.gcc 6", commands)
        .success();
    for (output, expected) in [
        (&fault, "negative argument: -3"),
        (&fault, "mapped.lm:17:15"),
        (&session, "fibonacci (n = 6) at mapped.lm:6"),
        (&session, "main (n = 6) at mapped.lm:21"),
        (&session, "calls = 1"),
    ] {
        assert!(output.contains(expected), "no `{expected}` in {output}");
    }
}

#[test]
fn weights_open_whole() {
    let stored = fs::read(released_files().path("2048.weights")).unwrap();
    let network = Network::from_bytes(&stored).unwrap();
    assert_eq!(network.games(), 2);
    assert!(network.to_bytes() == stored);
}

/// The parser is asked, since the help may leave things out. It refuses a wrong flag or value
/// before it comes to `--help`.
#[test]
fn commands_and_flags_are_still_accepted() {
    let scratch = Scratch::new();
    for gone in [
        "gone",
        "map gone",
        "play --gone",
        "play --rules=gone",
        "play --without=gone",
        "completions gone",
    ] {
        scratch.lman(&format!("{gone} --help")).failure(2);
    }
    for line in listed("flags.txt") {
        let (start, values) = line.split_at(line.rfind([' ', '=']).map_or(0, |at| at + 1));
        for value in values.split('|') {
            scratch.lman(&format!("{start}{value} --help")).success();
        }
    }
}

#[test]
fn the_debugger_keeps_its_commands() {
    let topics = listed("debugger.txt");
    let topics = topics.iter().flat_map(|line| line.split(", "));
    let commands: String = topics.map(|topic| format!("help {topic}\n")).collect();
    let ask = |commands| Scratch::new().lman_reading("debug", commands);
    assert_eq!(ask(&commands).stderr, "");
    assert_ne!(ask("help gone\n").stderr, "");
}

#[test]
fn the_examples_keep_their_names() {
    let scratch = Scratch::new();
    for line in listed("examples.txt") {
        scratch.lman(&line).success();
    }
}

#[test]
fn the_library_keeps_its_names() {
    let scratch = released_files();
    scratch.lman("asm ghost-library.gasm").success();
    for line in listed("library.txt") {
        scratch.write("user.lm", format!("(import (only {line}))"));
        scratch.lman("check user.lm").success();
    }
}

/// A new name could clash with one that a user's module exports. The prelude's names cannot, since
/// imports hide them.
#[test]
fn released_modules_export_nothing_new() {
    for line in listed("library.txt") {
        let (module, released) = line.split_once(' ').unwrap();
        let source =
            fs::read_to_string(repository(&format!("stdlib/library/{module}.lm"))).unwrap();
        let exports = source.split("\n(export").skip(1);
        let names = exports.flat_map(|rest| rest[..rest.find(')').unwrap()].split_whitespace());
        let (names, released) = (
            BTreeSet::from_iter(names),
            BTreeSet::from_iter(released.split(' ')),
        );
        assert!(!names.is_empty(), "{module} has no `export`");
        assert!(
            module == "prelude" || names.is_subset(&released),
            "{module} now exports {:?}",
            &names - &released
        );
    }
}
