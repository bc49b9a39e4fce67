//! The `test` forms of a file, each as a program of its own.

use std::sync::Arc;

use lambdaman_emulator::gcc::{Cause, Machine, Outcome, ValueView};

use super::lower::Claim;
use super::tree::{self, Comparison, Tree};
use super::unit::{self, Unit};
use crate::build::{self, Build, Options};
use crate::diagnostic::Diagnostic;
use crate::frontend::{Checked, on_large_stack};
use crate::ir::Program;
use crate::source::{FileId, Loader, Sources, Span};
use crate::source_map::SourceMap;

/// How many pairs of a value a failure shows.
const SHOWN_PAIRS: usize = 60;

/// The tests of one file.
#[derive(Debug)]
#[non_exhaustive]
pub struct TestSuite {
    /// The tests, in the order written.
    pub tests: Vec<Test>,
    /// What the checks found.
    pub warnings: Vec<Diagnostic>,
}

/// A `test`, `test-cycles` or `test-fault` form, or a test of JavaScript's `node:test`.
#[derive(Debug)]
pub struct Test {
    name: String,
    span: Span,
    expects_fault: bool,
    most_cycles: Option<u64>,
    program: Program,
    claims: Vec<Claim>,
}

pub(crate) fn tests(
    sources: &mut Sources,
    file: FileId,
    loader: &dyn Loader,
) -> Checked<Vec<Test>> {
    on_large_stack(|| {
        Unit::new(sources, file, loader).then(|tree| {
            let shapes = Arc::new(super::shapes::infer(tree, sources));
            let mut tests =
                Vec::from_iter(tree.tests.iter().map(|test| Test::new(tree, sources, test)));
            for test in &mut tests {
                test.program.debug.shapes = Arc::clone(&shapes);
            }
            tests
        })
    })
}

impl Test {
    fn new(tree: &Tree, sources: &Sources, test: &tree::Test) -> Self {
        let mut claims = Vec::new();
        let program = unit::program(tree, &test.name, 0, test.place.span, |lowering, _| {
            lowering.top_level(tree.own_values(sources).chain(test.body.mentions.clone()));
            if test.expects_fault {
                return lowering.value(&test.body.value);
            }
            let result;
            (result, claims) = lowering.test(&test.body.value);
            result
        });
        Self {
            name: test.name.to_string(),
            span: test.place.span,
            expects_fault: test.expects_fault,
            most_cycles: test.most_cycles,
            program,
            claims,
        }
    }

    /// A test that passes if its program gives an integer.
    pub(crate) fn of_program(name: &str, span: Span, program: Program) -> Self {
        Self {
            name: name.to_owned(),
            span,
            expects_fault: false,
            most_cycles: None,
            program,
            claims: Vec::new(),
        }
    }

    /// The name that the source gives it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole form.
    pub fn span(&self) -> Span {
        self.span
    }

    /// Whether it passes by faulting.
    pub fn expects_fault(&self) -> bool {
        self.expects_fault
    }

    /// Its code, which takes no arguments. Optimising may drop a fault, so a test that expects one
    /// is never optimised. One that bounds its cycles always is.
    pub fn build(&self, sources: &Sources, options: &Options) -> Result<Build, Diagnostic> {
        let options = match self.most_cycles {
            _ if self.expects_fault => &Options::unoptimised(),
            Some(_) => &Options::default(),
            None => options,
        };
        build::generate(self.program.clone(), sources, options)
    }

    /// Whether a run of that code passes, however it ended, and if not, why. Running out of cycles
    /// does not count as the fault that a `test-fault` expects.
    pub fn verdict(&self, machine: &Machine, outcome: &Outcome) -> Result<(), Diagnostic> {
        self.verdict_with(machine, outcome, None)
    }

    /// The same. With the source map of that code, values are shown as the source would write them.
    pub fn verdict_with(
        &self,
        machine: &Machine,
        outcome: &Outcome,
        map: Option<&SourceMap>,
    ) -> Result<(), Diagnostic> {
        match &outcome.result {
            Ok(Some(result)) => {
                self.judge_with(machine.view(result), map)?;
                self.judge_cycles(outcome.cycles)
            }
            Ok(None) => Err(Diagnostic::error(self.span, "the test gave no value")),
            Err(fault)
                if self.expects_fault && !matches!(fault.cause, Cause::CycleLimit { .. }) =>
            {
                Ok(())
            }
            Err(fault) => Err(Diagnostic::error(self.span, fault.to_string())),
        }
    }

    fn judge_cycles(&self, cycles: u64) -> Result<(), Diagnostic> {
        match self.most_cycles {
            Some(most) if cycles > most => {
                let message = format!("expected at most {most} cycles, but it took {cycles}");
                Err(Diagnostic::error(self.span, message))
            }
            _ => Ok(()),
        }
    }

    /// Whether a run of that code which ended in `result` passes, and if not, why.
    pub fn judge(&self, result: ValueView) -> Result<(), Diagnostic> {
        self.judge_with(result, None)
    }

    fn judge_with(&self, result: ValueView, map: Option<&SourceMap>) -> Result<(), Diagnostic> {
        let show = |value, place| match map {
            Some(map) => format!("{:.SHOWN_PAIRS$}", map.value(value, place)),
            None => format!("{value:.SHOWN_PAIRS$}"),
        };
        if self.expects_fault {
            let label = format!("it gave {}", show(result, None));
            return Err(Diagnostic::error(self.span, "expected a fault").with_label(label));
        }
        let Some((number, operands)) = result.as_pair() else {
            return Ok(());
        };
        let claim = number
            .as_integer()
            .and_then(|number| self.claims.get(number as usize));
        let (span, comparison) =
            claim.map_or((self.span, None), |claim| (claim.span, claim.comparison));
        let Some((comparison, (actual, expected))) = comparison.zip(operands.as_pair()) else {
            return Err(Diagnostic::error(span, "expected a true value, but got 0"));
        };
        let relation = match comparison {
            Comparison::Equal => "",
            Comparison::Less => "less than ",
            Comparison::LessOrEqual => "at most ",
            Comparison::Greater => "more than ",
            Comparison::GreaterOrEqual => "at least ",
        };
        let [got, wanted] = [actual, expected].map(|value| show(value, Some(span)));
        let error = Diagnostic::error(span, format!("expected {relation}{wanted}, but got {got}"));
        let difference = map.and_then(|map| {
            map.value(actual, Some(span))
                .first_difference(map.value(expected, Some(span)))
        });
        Err(match difference {
            Some((path, [got, wanted])) => error.with_label(format!(
                "they first differ at {path}: expected {wanted:.SHOWN_PAIRS$}, but got {got:.SHOWN_PAIRS$}"
            )),
            None => error,
        })
    }
}
