//! Builds and runs texts.

use lambdaman_compiler::{Build, Diagnostic, FileId, Loader, Options, SourceFile, Sources};
use lambdaman_emulator::gcc::{self, Engine, Machine, Program, Report};

const MAX_CYCLES: u64 = 20_000_000;

/// The names and texts of the files that a program may import.
pub(crate) type Modules = [(String, String)];

struct Beside<'a>(&'a Modules);

impl Loader for Beside<'_> {
    fn load(&self, _: &str, path: &str) -> Result<Option<SourceFile>, String> {
        let found = self.0.iter().find(|(name, _)| name == path).cloned();
        Ok(found.map(|(name, text)| SourceFile { name, text }))
    }
}

/// The modules that a text holds, each from a line `; file NAME` to the next, and what precedes them.
pub(crate) fn split(text: &str) -> (&str, Vec<(String, String)>) {
    let mut parts = text.split("; file ");
    let program = parts.next().unwrap();
    let modules = parts.map(|part| part.split_once('\n').unwrap());
    (
        program,
        modules
            .map(|(name, text)| (name.into(), text.into()))
            .collect(),
    )
}

fn open(text: &str) -> (Sources, FileId) {
    let mut sources = Sources::default();
    let (name, text) = ("main.lm".into(), text.into());
    let file = sources.add(SourceFile { name, text });
    (sources, file)
}

fn render(sources: &Sources, diagnostics: &[Diagnostic]) -> String {
    diagnostics
        .iter()
        .map(|diagnostic| diagnostic.render(sources, false))
        .collect()
}

/// The errors and warnings of a text, as a terminal shows them.
pub(crate) fn check(text: &str, modules: &Modules) -> String {
    let (mut sources, file) = open(text);
    let diagnostics = lambdaman_compiler::check(&mut sources, file, &Beside(modules));
    render(&sources, &diagnostics)
}

pub(crate) fn build(text: &str, modules: &Modules, options: &Options) -> Result<Build, String> {
    let (mut sources, file) = open(text);
    let build = lambdaman_compiler::compile(&mut sources, file, &Beside(modules), options);
    build.map_err(|diagnostics| render(&sources, &diagnostics))
}

fn program(build: &Build) -> Program {
    Program::new(build.instructions().to_vec()).unwrap()
}

pub(crate) fn run(build: &Build, arguments: &[i32]) -> Report {
    gcc::run(
        &program(build),
        arguments,
        Engine::Interpreter,
        Some(MAX_CYCLES),
    )
}

/// Requires a text's tests to pass, optimised and not, and says how many there are.
pub(crate) fn pass_tests(text: &str, modules: &Modules) -> usize {
    let (count, failures) = test_failures(text, modules);
    assert_eq!(failures, "");
    count
}

/// How many tests a text has, and what is said of those that fail, optimised or not.
pub(crate) fn test_failures(text: &str, modules: &Modules) -> (usize, String) {
    let mut failures = Vec::new();
    let (mut sources, file) = open(text);
    let suite = lambdaman_compiler::find_tests(&mut sources, file, &Beside(modules));
    let suite = suite.unwrap_or_else(|errors| panic!("{}", render(&sources, &errors)));
    for options in [Options::unoptimised(), Options::default()] {
        for test in &suite.tests {
            let build = test.build(&sources, &options).unwrap();
            let mut machine = Machine::new(&program(&build), Engine::Interpreter);
            let outcome = machine.run(&[], Some(MAX_CYCLES));
            failures.extend(test.verdict(&machine, &outcome).err());
        }
    }
    (suite.tests.len(), render(&sources, &failures))
}
