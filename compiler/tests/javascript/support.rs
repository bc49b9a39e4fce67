//! Builds and runs texts.

use lambdaman_compiler::{Build, Loader, Options, SourceFile, Sources};
use lambdaman_emulator::gcc::{self, Engine, Program, Report};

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
