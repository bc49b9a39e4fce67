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
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Fail a .lm test after this many cycles
    #[arg(long, value_name = "N", default_value_t = 200_000_000)]
    max_cycles: u64,
    #[command(flatten)]
    optimisation: Optimisation,
}

/// The cycles of a test that passes, or the report of its failure.
type Verdict = Result<u64, String>;

struct Runner<'a> {
    filter: &'a str,
    max_cycles: u64,
    options: Options,
    passed: u64,
    failed: u64,
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    let mut runner = Runner {
        filter: arguments.filter.as_deref().unwrap_or_default(),
        max_cycles: arguments.max_cycles,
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
        let name = file.name.clone();
        match Language::of(&name, &file.text, Language::Lisp) {
            Language::Lisp => self.lisp(&name, file),
            language if language.is_for_ghosts() => self.ghost(file),
            _ => bail!("{name} cannot hold tests: only .lm and .gasm files do"),
        }
    }

    fn ghost(&mut self, file: SourceFile) -> Result<()> {
        let ghost = Ghost::from_file(file, &files::loader(), terminal::show)?;
        for scenario in ghost.assembly.tests() {
            if scenario.title().contains(self.filter) {
                let mut events = VecDeque::new();
                let mut keep = |event: &Event| {
                    events.push_back(event.clone());
                    events.drain(..events.len().saturating_sub(SHOWN_TRACES));
                };
                let verdict = ghost.assembly.run_traced(scenario, &mut keep);
                let verdict = verdict.map_err(|error| terminal::render(&ghost.sources, &error));
                let traces = events.iter().filter_map(trace::traced).collect();
                self.record(&ghost.name, scenario.title(), verdict, traces)?;
            }
        }
        Ok(())
    }

    fn lisp(&mut self, name: &str, file: SourceFile) -> Result<()> {
        let (sources, suite) = program::with_sources(file, |sources, file| {
            compiler::find_tests(sources, file, &files::loader())
        })?;
        terminal::show(&sources, &suite.warnings);
        for test in &suite.tests {
            if test.name().contains(self.filter) {
                let mut traces = Vec::new();
                let verdict = self.run(test, &sources, &mut traces);
                self.record(name, test.name(), verdict, traces)?;
            }
        }
        Ok(())
    }

    fn run(&self, test: &Test, sources: &Sources, traces: &mut Vec<String>) -> Verdict {
        let render = |error| terminal::render(sources, &error);
        let build = test.build(sources, &self.options).map_err(render)?;
        let program = Program::new(build.instructions().to_vec())
            .map_err(|error| render(Diagnostic::error(test.span(), error.to_string())))?;
        let mut machine = Machine::new(&program, Engine::Auto);
        machine.start_run(&[], Some(self.max_cycles));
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

    fn record(
        &mut self,
        file: &str,
        name: &str,
        verdict: Verdict,
        traces: Vec<String>,
    ) -> Result<()> {
        let (file, name) = (printable(file), name.replace(char::is_control, " "));
        match verdict {
            Ok(cycles) => {
                self.passed += 1;
                let cycles = counted(cycles, "cycle");
                terminal::print(format_args!("ok      {file}: {name} ({cycles})\n"))?;
            }
            Err(failure) => {
                self.failed += 1;
                terminal::print(format_args!("FAILED  {file}: {name}\n"))?;
                terminal::note_styled(format_args!("{failure}\n"));
                for trace in traces {
                    terminal::note(format_args!("trace: {trace}"));
                }
            }
        }
        Ok(())
    }
}
