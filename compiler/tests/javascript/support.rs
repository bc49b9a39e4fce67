//! Builds and runs texts.

use std::io::Write;
use std::ops::Range;
use std::process::{Command, Stdio};

use lambdaman_compiler::{Build, Loader, Options, SourceFile, Sources};
use lambdaman_emulator::gcc::{self, Engine, Program, Report};
use serde::Serialize;
use serde::de::DeserializeOwned;

const MAX_CYCLES: u64 = 50_000_000;

/// Files that may be imported, by their names. Folders are ignored.
struct Modules<'a>(&'a [(&'a str, &'a str)]);

impl Loader for Modules<'_> {
    fn load(&self, _: &str, path: &str) -> Result<Option<SourceFile>, String> {
        let found = self
            .0
            .iter()
            .find(|(name, _)| path.rsplit('/').next() == Some(name));
        Ok(found.map(|&(name, text)| SourceFile {
            name: name.into(),
            text: text.into(),
        }))
    }
}

/// Builds `main.js`, or gives the errors as a terminal shows them.
pub(crate) fn build(
    text: &str,
    modules: &[(&str, &str)],
    options: &Options,
) -> Result<Build, String> {
    build_file("main.js", text, modules, options)
}

pub(crate) fn build_file(
    name: &str,
    text: &str,
    modules: &[(&str, &str)],
    options: &Options,
) -> Result<Build, String> {
    let mut sources = Sources::default();
    let file = sources.add(SourceFile {
        name: name.into(),
        text: text.into(),
    });
    let build = lambdaman_compiler::compile(&mut sources, file, &Modules(modules), options);
    build.map_err(|errors| {
        errors
            .iter()
            .map(|error| error.render(&sources, false))
            .collect()
    })
}

pub(crate) fn run(build: &Build, arguments: &[i32]) -> Report {
    let program = Program::new(build.instructions().to_vec()).unwrap();
    gcc::run(&program, arguments, Engine::Interpreter, Some(MAX_CYCLES))
}

/// What a text does when it is optimised, and when it is not.
pub(crate) fn run_both_ways(text: &str, modules: &[(&str, &str)]) -> [(Build, Report); 2] {
    [Options::default(), Options::unoptimised()].map(|options| {
        let build = build(text, modules, &options).unwrap_or_else(|errors| panic!("{errors}"));
        let report = run(&build, &[]);
        (build, report)
    })
}

/// The seeds that `LMAN_SEEDS` names, or else the `usual` number of them.
pub(crate) fn seeds(usual: u64) -> Range<u64> {
    let text = std::env::var("LMAN_SEEDS").unwrap_or(usual.to_string());
    let (start, end) = text.split_once("..").unwrap_or(("0", &text));
    start.parse().unwrap()..end.parse().unwrap()
}

/// The command that runs Node, if the tests are to use it.
pub(crate) fn node() -> Option<String> {
    std::env::var("LMAN_NODE").ok()
}

/// Runs a script that reads JSON and writes JSON. Gives `None` if the tests are not to use Node.
pub(crate) fn ask_node<T: DeserializeOwned>(script: &str, input: &impl Serialize) -> Option<T> {
    let mut child = Command::new(node()?)
        .args([
            "--experimental-vm-modules",
            "--no-warnings",
            "--eval",
            script,
        ])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let input = serde_json::to_vec(input).unwrap();
    child.stdin.take().unwrap().write_all(&input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "Node failed: {}", output.status);
    Some(serde_json::from_slice(&output.stdout).unwrap())
}
