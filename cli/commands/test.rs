//! `lman test`: the tests that are written in `.lm` and `.gasm` files.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use lambdaman_compiler::{
    self as compiler, Diagnostic, Language, Options, SourceFile, Sources, Test,
};
use lambdaman_emulator::game::Event;
use lambdaman_emulator::gcc::{Engine, Machine, Program};
use lambdaman_tooling::program::{self, Ghost};
use lambdaman_tooling::report::trace;
use lambdaman_tooling::symbols::Symbols;
use lambdaman_tooling::text::{counted, printable};

use super::run::CYCLES_BETWEEN_TRACES;
use crate::files::{self, load};
use crate::options::Optimisation;
use crate::terminal;

/// A failing test shows this many of its last traces.
const SHOWN_TRACES: usize = 20;

/// Run the tests in source files, and show the expected and actual values of those that fail
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman test bot.lm search.lm ghost.gasm
  lman test search.lm --filter flood -O0")]
pub(crate) struct Arguments {
    /// The files: .lm with `(test ...)` forms, or .gasm with `.test` scenarios
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Run only the tests whose names contain this
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    filter: String,
    /// Fail a .lm test after this many cycles
    #[arg(long, value_name = "N", default_value_t = 200_000_000)]
    max_cycles: u64,
    #[command(flatten)]
    optimisation: Optimisation,
}

struct Runner<'a> {
    arguments: &'a Arguments,
    options: Options,
    passed: u64,
    failed: u64,
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    let mut runner = Runner {
        arguments: &arguments,
        options: arguments.optimisation.options()?,
        passed: 0,
        failed: 0,
    };
    let mut broken = 0;
    for path in &arguments.files {
        // After a file that cannot be built, the other files are still tested.
        if let Err(error) = runner.file(path) {
            terminal::report(&error);
            broken += 1;
        }
    }
    let mut summary = format!("{} passed, {} failed", runner.passed, runner.failed);
    if broken > 0 {
        summary += &format!(", {} not built", counted(broken, "file"));
    }
    terminal::print(format_args!("{summary}\n"))?;
    Ok(ExitCode::from(u8::from(runner.failed + broken > 0)))
}

impl Runner<'_> {
    fn file(&mut self, path: &Path) -> Result<()> {
        let file = load::read_program(path, Language::GhostAssembly)?;
        match Language::of(&file.name, &file.text, Language::Lisp) {
            Language::Lisp => self.lisp(file),
            language if language.is_for_ghosts() => self.ghost(file),
            _ => bail!(
                "{} cannot hold tests: only .lm and .gasm files do",
                file.name
            ),
        }
    }

    fn ghost(&mut self, file: SourceFile) -> Result<()> {
        let Ghost {
            name,
            sources,
            assembly: ghost,
            ..
        } = Ghost::from_file(file, &files::loader(), terminal::show)?;
        for scenario in ghost.tests() {
            if scenario.title().contains(&self.arguments.filter) {
                let mut traces = VecDeque::new();
                let mut keep = |event: &Event| {
                    traces.push_back(event.clone());
                    traces.drain(..traces.len().saturating_sub(SHOWN_TRACES));
                };
                let verdict = ghost
                    .run_traced(scenario, &mut keep)
                    .map_err(|error| terminal::render(&sources, &error));
                traces.retain(|_| verdict.is_err());
                self.record(&name, scenario.title(), verdict)?;
                for line in traces.iter().filter_map(trace::traced) {
                    terminal::note(format_args!("trace: {line}"));
                }
            }
        }
        Ok(())
    }

    fn lisp(&mut self, file: SourceFile) -> Result<()> {
        let name = file.name.clone();
        let (sources, suite) = program::with_sources(file, |sources, file| {
            compiler::find_tests(sources, file, &files::loader())
        })?;
        terminal::show(&sources, &suite.warnings);
        for test in &suite.tests {
            if test.name().contains(&self.arguments.filter) {
                let mut traces = Vec::new();
                let verdict = self.run(test, &sources, &mut traces);
                let shown = if verdict.is_err() { &traces[..] } else { &[] };
                self.record(&name, test.name(), verdict)?;
                shown
                    .iter()
                    .for_each(|trace| terminal::note(format_args!("trace: {trace}")));
            }
        }
        Ok(())
    }

    /// The cycles of a test that passes, or the report of its failure.
    fn run(&self, test: &Test, sources: &Sources, traces: &mut Vec<String>) -> Result<u64, String> {
        let render = |error| terminal::render(sources, &error);
        let build = test.build(sources, &self.options).map_err(render)?;
        let program = Program::new(build.instructions().to_vec())
            .map_err(|error| render(Diagnostic::error(test.span(), error.to_string())))?;
        let mut machine = Machine::new(&program, Engine::Auto);
        machine.start_run(&[], Some(self.arguments.max_cycles));
        let outcome = loop {
            let outcome = machine.advance(CYCLES_BETWEEN_TRACES);
            traces.extend(machine.take_traces());
            traces.drain(..traces.len().saturating_sub(SHOWN_TRACES));
            if let Some(outcome) = outcome {
                break outcome;
            }
        };
        match (test.verdict(&machine, &outcome), &outcome.result) {
            (Ok(()), _) => Ok(outcome.cycles),
            (Err(error), Ok(_)) => Err(render(error)),
            (Err(_), Err(fault)) => {
                let symbols = Symbols::Compiled(build.source_map());
                Err(terminal::render_fault(fault, &machine, &symbols))
            }
        }
    }

    fn record(&mut self, file: &str, name: &str, verdict: Result<u64, String>) -> Result<()> {
        let (file, name) = (printable(file), name.replace(char::is_control, " "));
        match verdict {
            Ok(cycles) => {
                self.passed += 1;
                terminal::print(format_args!(
                    "ok      {file}: {name} ({})\n",
                    counted(cycles, "cycle")
                ))
            }
            Err(failure) => {
                self.failed += 1;
                terminal::print(format_args!("FAILED  {file}: {name}\n"))?;
                terminal::note_styled(format_args!("{failure}\n"));
                Ok(())
            }
        }
    }
}
