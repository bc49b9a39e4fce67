//! Runs the tests that are written in source files.

use std::collections::VecDeque;

use anyhow::{Result, bail};
use lambdaman_compiler::{self as compiler, Diagnostic, Language, Options, Sources, Test};
use lambdaman_emulator::game::Event;
use lambdaman_emulator::gcc::{Engine, Machine, Program};

use crate::fault;
use crate::program::{Ghost, Warn};
use crate::report::trace;
use crate::source::ProgramSource;
use crate::symbols::Symbols;

pub const DEFAULT_MAX_CYCLES: u64 = 200_000_000;

/// A test keeps this many of its last traces.
const KEPT_TRACES: usize = 20;

/// Traces are taken this often, so that a long run can show them as it goes, and holds few.
pub const CYCLES_BETWEEN_TRACES: u64 = 1 << 20;

pub struct Tester<'a> {
    /// Only the tests whose names contain this are run.
    pub filter: &'a str,
    pub max_cycles: u64,
    pub options: Options,
    /// Whether the reports of failures are for a terminal with colour.
    pub colour: bool,
    pub warn: Warn,
}

pub struct TestResult {
    pub name: String,
    /// The cycles of a test that passes, or the report of its failure.
    pub verdict: Result<u64, String>,
    pub traces: Vec<String>,
}

impl Tester<'_> {
    /// Gives each result to `report` as soon as it is known. Fails if the file cannot be built.
    pub fn run(
        &self,
        source: &ProgramSource,
        mut report: impl FnMut(TestResult) -> Result<()>,
    ) -> Result<()> {
        match source.language(Language::Lisp) {
            Language::Lisp => {
                let (sources, suite) = source.read(compiler::find_tests)?;
                (self.warn)(&sources, &suite.warnings);
                let mut chosen = suite
                    .tests
                    .iter()
                    .filter(|test| test.name().contains(self.filter));
                chosen.try_for_each(|test| {
                    let (name, mut traces) = (test.name().into(), Vec::new());
                    let verdict = self.lisp_test(test, &sources, &mut traces);
                    report(TestResult {
                        name,
                        verdict,
                        traces,
                    })
                })
            }
            language if language.is_for_ghosts() => self.ghost(source, report),
            _ => bail!(
                "{} cannot hold tests: only .lm and .gasm files do",
                source.title
            ),
        }
    }

    fn ghost(
        &self,
        source: &ProgramSource,
        mut report: impl FnMut(TestResult) -> Result<()>,
    ) -> Result<()> {
        let ghost = Ghost::build(source, self.warn)?;
        for scenario in ghost.assembly.tests() {
            if scenario.title().contains(self.filter) {
                let mut events = VecDeque::new();
                let mut keep = |event: &Event| {
                    events.push_back(event.clone());
                    events.drain(..events.len().saturating_sub(KEPT_TRACES));
                };
                let verdict = ghost.assembly.run_traced(scenario, &mut keep);
                report(TestResult {
                    name: scenario.title().into(),
                    verdict: verdict.map_err(|error| self.render(&error, &ghost.sources)),
                    traces: events.iter().filter_map(trace::traced).collect(),
                })?;
            }
        }
        Ok(())
    }

    fn lisp_test(
        &self,
        test: &Test,
        sources: &Sources,
        traces: &mut Vec<String>,
    ) -> Result<u64, String> {
        let render = |error| self.render(&error, sources);
        let build = test.build(sources, &self.options).map_err(render)?;
        let program = Program::new(build.instructions().to_vec())
            .map_err(|error| render(Diagnostic::error(test.span(), error.to_string())))?;
        let mut machine = Machine::new(&program, Engine::Auto);
        machine.start_run(&[], Some(self.max_cycles));
        let outcome = loop {
            let outcome = machine.advance(CYCLES_BETWEEN_TRACES);
            traces.extend(machine.take_traces());
            traces.drain(..traces.len().saturating_sub(KEPT_TRACES));
            if let Some(outcome) = outcome {
                break outcome;
            }
        };
        match (test.verdict(&machine, &outcome), &outcome.result) {
            (Ok(()), _) => Ok(outcome.cycles),
            (Err(error), Ok(_)) => Err(render(error)),
            (Err(_), Err(fault)) => {
                let symbols = Symbols::Compiled(build.source_map());
                Err(fault::report(fault, &machine, &symbols, self.colour))
            }
        }
    }

    fn render(&self, error: &Diagnostic, sources: &Sources) -> String {
        error
            .render(sources, self.colour)
            .trim_end_matches('\n')
            .into()
    }
}
