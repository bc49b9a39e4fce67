//! Runs the tests that are written in source files.

use std::collections::VecDeque;

use anyhow::{Result, bail, ensure};
use lambdaman_compiler::{self as compiler, Diagnostic, Language, Options, Sources, Test};
use lambdaman_emulator::game::Event;
use lambdaman_emulator::gcc::{Engine, Machine};

use crate::fault;
use crate::program::{Ghost, LambdaMan, Warn};
use crate::report::trace;
use crate::setup::{GhostTestSetup, RunSetup};
use crate::source::ProgramSource;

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
            Language::Lisp | Language::JavaScript => {
                let (sources, suite) = source.read(compiler::find_tests)?;
                (self.warn)(&sources, &suite.warnings);
                let mut chosen = suite
                    .tests
                    .iter()
                    .filter(|test| test.name().contains(self.filter));
                chosen.try_for_each(|test| {
                    let (name, mut traces) = (test.name().into(), Vec::new());
                    let verdict = self.compiled_test(test, &sources, &mut traces);
                    report(TestResult {
                        name,
                        verdict,
                        traces,
                    })
                })
            }
            language if language.is_for_ghosts() => self.ghost(source, report),
            _ => bail!(
                "{} cannot hold tests: only .lm, .js and .gasm files do",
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

    fn compiled_test(
        &self,
        test: &Test,
        sources: &Sources,
        traces: &mut Vec<String>,
    ) -> Result<u64, String> {
        let render = |error| self.render(&error, sources);
        let build = test.build(sources, &self.options).map_err(render)?;
        let code = LambdaMan::of_build(test.name(), &build)
            .map_err(|error| render(Diagnostic::error(test.span(), error.to_string())))?;
        let mut machine = Machine::new(&code.program, Engine::Auto);
        code.describe_traces(&mut machine, true);
        machine.start_run(&[], Some(self.max_cycles));
        let outcome = loop {
            let outcome = machine.advance(CYCLES_BETWEEN_TRACES);
            traces.extend(trace::take_described(&mut machine));
            traces.drain(..traces.len().saturating_sub(KEPT_TRACES));
            if let Some(outcome) = outcome {
                break outcome;
            }
        };
        match (
            test.verdict_with(&machine, &outcome, code.source_map()),
            &outcome.result,
        ) {
            (Ok(()), _) => Ok(outcome.cycles),
            (Err(error), Ok(_)) => Err(render(error)),
            (Err(_), Err(fault)) => {
                Err(fault::report(fault, &machine, &code.symbols(), self.colour))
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

/// A test, ready for the debugger.
pub enum TestSetup {
    Lisp(Box<RunSetup>),
    Ghost(Box<GhostTestSetup>),
}

/// The test with this name, or else the only one whose name contains it.
pub fn find(sources: &[ProgramSource], wanted: &str, options: &Options) -> Result<TestSetup> {
    let mut found = Vec::new();
    for source in sources {
        let names: Vec<String> = match source.language(Language::Lisp) {
            Language::Lisp | Language::JavaScript => source
                .read(compiler::find_tests)?
                .1
                .tests
                .iter()
                .map(|test| test.name().into())
                .collect(),
            Language::Gcc => Vec::new(),
            _ => Ghost::build(source, |_, _| {})?
                .assembly
                .tests()
                .iter()
                .map(|test| test.title().into())
                .collect(),
        };
        found.extend(
            names
                .into_iter()
                .enumerate()
                .map(|(index, name)| (source, index, name)),
        );
    }
    let is_exact = found.iter().any(|(.., name)| name == wanted);
    found.retain(|(.., name)| {
        if is_exact {
            name == wanted
        } else {
            name.contains(wanted)
        }
    });
    let [(source, index, _)] = found[..] else {
        ensure!(
            !found.is_empty(),
            "there is no test with `{wanted}` in its name"
        );
        let names = found
            .iter()
            .map(|(source, _, name)| format!("`{name}` in {}", source.title));
        bail!("several tests fit: {}", Vec::from_iter(names).join(", "));
    };
    if source.language(Language::Lisp).is_for_ghosts() {
        let ghost = Ghost::build(source, |_, _| {})?;
        return Ok(TestSetup::Ghost(Box::new(GhostTestSetup { ghost, index })));
    }
    let (_, (test, build)) = source.read(|sources, file, loader| {
        let test = compiler::find_tests(sources, file, loader)?
            .tests
            .swap_remove(index);
        let build = test.build(sources, options).map_err(|error| vec![error])?;
        Ok((test, build))
    })?;
    Ok(TestSetup::Lisp(Box::new(RunSetup {
        lambda_man: LambdaMan::of_build(&source.title, &build)?,
        arguments: Vec::new(),
        max_cycles: Some(DEFAULT_MAX_CYCLES),
        engine: Engine::Auto,
        test: Some(test.into()),
    })))
}
