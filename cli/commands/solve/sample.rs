//! Runs the programs in `examples/puzzles`, and carries values in and out of them.

use std::path::Path;

use anyhow::{Context, Result, bail};
use lambdaman_compiler::Options;
use lambdaman_emulator::gcc::{Engine, Machine, Outcome, Program, Value};

use super::common::Solver;
use lambdaman_tooling::program::LambdaMan;

use crate::files::load;
use crate::terminal;

/// The sample program of this name, unless the native solver is wanted.
pub(super) fn compile(solver: Solver, name: &str) -> Result<Option<Program>> {
    if solver == Solver::Native {
        return Ok(None);
    }
    let path = format!("example:puzzles/{name}.lm");
    let sample = LambdaMan::build(
        &load::bot(Path::new(&path))?,
        &Options::default(),
        terminal::show,
    )?;
    Ok(Some(sample.program))
}

/// A machine that runs a sample.
pub(super) struct SampleRun {
    pub(super) machine: Machine,
    /// The cycles of all calls so far.
    pub(super) cycles: u64,
}

impl SampleRun {
    pub(super) fn new(sample: &Program) -> Self {
        let machine = Machine::new(sample, Engine::Auto);
        Self { machine, cycles: 0 }
    }

    pub(super) fn main(&mut self, arguments: &[Value]) -> Result<Value> {
        let outcome = self.machine.run(arguments, None);
        self.result_of(outcome)
    }

    pub(super) fn call(&mut self, function: &Value) -> Result<Value> {
        let outcome = self.machine.call(function, &[], None);
        self.result_of(outcome)
    }

    fn result_of(&mut self, outcome: Outcome) -> Result<Value> {
        self.cycles += outcome.cycles;
        match outcome.result {
            Ok(value) => value.context(WRONG_SHAPE),
            Err(fault) => bail!("the sample faulted: {fault}"),
        }
    }

    pub(super) fn list(&mut self, integers: impl IntoIterator<Item = i32>) -> Value {
        let items: Vec<_> = integers.into_iter().map(Value::from).collect();
        self.machine.list(&items)
    }

    pub(super) fn string(&mut self, text: &str) -> Value {
        self.list(text.bytes().map(i32::from))
    }

    pub(super) fn split_pair(&mut self, pair: &Value) -> Result<(Value, Value)> {
        self.machine.split(pair).context(WRONG_SHAPE)
    }

    pub(super) fn items(&mut self, mut list: Value) -> Vec<Value> {
        let mut items = Vec::new();
        while let Some((item, rest)) = self.machine.split(&list) {
            items.push(item);
            list = rest;
        }
        items
    }

    /// The items of a list of integers.
    pub(super) fn integers<T: TryFrom<i32>>(&mut self, list: Value) -> Result<Vec<T>> {
        self.items(list).iter().map(integer).collect()
    }
}

pub(super) const WRONG_SHAPE: &str = "the sample's answer has the wrong shape";

pub(super) fn integer<T: TryFrom<i32>>(value: &Value) -> Result<T> {
    let integer = value.as_integer().context(WRONG_SHAPE)?;
    integer.try_into().ok().context(WRONG_SHAPE)
}

/// Where a sample gives a list of moves, -1 says that there is no solution.
pub(super) fn solution(value: Value) -> Option<Value> {
    (value.as_integer() != Some(-1)).then_some(value)
}
