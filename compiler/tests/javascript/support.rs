//! Builds and runs texts.

use std::io::Write;
use std::ops::Range;
use std::process::{Command, Stdio};

use lambdaman_compiler::{Build, Loader, Options, SourceFile, Sources};
use lambdaman_emulator::gcc::{self, Engine, Machine, Program, Report};
use serde::Serialize;
use serde::de::DeserializeOwned;

const MAX_CYCLES: u64 = 50_000_000;

/// Files that may be imported, by their names. Folders are ignored.
pub(crate) struct Modules<'a>(pub &'a [(&'a str, &'a str)]);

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

/// A machine that describes each trace as the tools show it.
pub(crate) fn machine(build: &Build, engine: Engine) -> Machine {
    let mut machine = Machine::new(
        &Program::new(build.instructions().to_vec()).unwrap(),
        engine,
    );
    let map = build.source_map().clone();
    machine.describe_traces(move |address, value| map.log(value, address, usize::from(u8::MAX)));
    machine
}

/// The traces since the last time, with their labels.
pub(crate) fn take_logs(machine: &mut Machine) -> Vec<String> {
    let labelled = Vec::from_iter(
        machine
            .traces()
            .iter()
            .map(|trace| trace.description.clone()),
    );
    let all = labelled.into_iter().zip(machine.take_traces());
    all.map(|(labelled, plain)| labelled.unwrap_or(plain))
        .collect()
}

/// The message of a deliberate fault, with its values.
pub(crate) fn failure(build: &Build, machine: &Machine, fault: &gcc::Fault) -> Option<String> {
    let (map, culprit) = (build.source_map(), machine.data_stack().next());
    let filled = culprit
        .and_then(|culprit| map.failure_message(culprit, fault.address, usize::from(u8::MAX)));
    filled.or(Some(map.failure(fault.address)?.message.to_owned()))
}

pub(crate) fn run(build: &Build, arguments: &[i32]) -> Report {
    let program = Program::new(build.instructions().to_vec()).unwrap();
    gcc::run(&program, arguments, Engine::Interpreter, Some(MAX_CYCLES))
}

/// What a text logs and how it faults, which must not depend on whether it is optimised.
pub(crate) fn logs_and_failure(
    text: &str,
    modules: &[(&str, &str)],
) -> (Vec<String>, Option<String>) {
    let [optimised, unoptimised] = [Options::default(), Options::unoptimised()].map(|options| {
        let build = build(text, modules, &options).unwrap_or_else(|errors| panic!("{errors}"));
        let mut machine = machine(&build, Engine::Interpreter);
        let fault = machine.run(&[], Some(MAX_CYCLES)).result.err();
        let failure =
            fault.map(|fault| failure(&build, &machine, &fault).unwrap_or(fault.to_string()));
        (take_logs(&mut machine), failure)
    });
    assert_eq!(optimised, unoptimised, "{text}");
    optimised
}

/// What a text logs. It must not fault.
pub(crate) fn logs(text: &str, modules: &[(&str, &str)]) -> Vec<String> {
    let (logs, failure) = logs_and_failure(text, modules);
    assert_eq!(failure, None, "{text}");
    logs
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
