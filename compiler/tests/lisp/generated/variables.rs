//! A debugger may find a variable optimised out, but must never be given a wrong value for it.
//!
//! Traces come in the same order at both levels, so each is a moment at which the two can be compared.

use std::collections::BTreeMap;

use lambdaman_compiler::{Build, Options, SourceMap, SourceVariable, Span};
use lambdaman_emulator::gcc::{
    Address, ControlEntry, Engine, FrameView, Instruction, Machine, Program, ValueView,
};

use super::{build, seeds, source};

const MOST_CYCLES: u64 = 20_000;
const MOST_TRACES: usize = 40;
const MOST_CALLS: usize = 6;
const MOST_NESTING: usize = 4;

/// A function at a place, and the values that are shown for its variables.
type Level = (Option<Span>, BTreeMap<(Span, String), String>);

#[test]
fn optimised_code_shows_the_values_of_unoptimised_code() {
    let mut compared = 0;
    for seed in seeds().step_by(4) {
        let text = source(seed);
        let [plain, optimised] = [Options::unoptimised(), Options::default()]
            .map(|options| stacks(&build(&text, &options).unwrap()));
        for (plain, optimised) in plain.iter().zip(&optimised) {
            // Further out, the stacks correspond only as long as they have the same calls.
            let levels = plain.iter().zip(optimised);
            for ((_, truth), (_, shown)) in levels.take_while(|(one, other)| one.0 == other.0) {
                for (variable, value) in shown {
                    let Some(expected) = truth.get(variable) else {
                        continue;
                    };
                    assert_eq!(value, expected, "{variable:?} of seed {seed}:\n{text}");
                    compared += 1;
                }
            }
        }
    }
    assert!(compared > 50, "only {compared} values were shown");
}

/// The call stack at each trace.
fn stacks(build: &Build) -> Vec<Vec<Level>> {
    let code = build.instructions();
    let mut machine = Machine::new(&Program::new(code.to_vec()).unwrap(), Engine::Interpreter);
    machine.start_run(&[3.into(), 4.into()], Some(MOST_CYCLES));
    let mut stacks = Vec::new();
    while stacks.len() < MOST_TRACES && machine.advance(1).is_none() {
        if code[machine.address() as usize] == Instruction::Dbug {
            let innermost = (machine.address(), machine.frame());
            let callers = machine
                .control_stack()
                .scan(machine.frame(), |frame, entry| {
                    let (ControlEntry::Join(next) | ControlEntry::Return(next, _)) = entry;
                    if let ControlEntry::Return(_, own) = entry {
                        *frame = own;
                    }
                    Some((next - 1, *frame))
                });
            let calls = std::iter::once(innermost).chain(callers).take(MOST_CALLS);
            let levels = calls.flat_map(|call| levels(build.source_map(), call));
            stacks.push(levels.collect());
        }
    }
    stacks
}

fn levels(map: &SourceMap, (address, frame): (Address, FrameView)) -> Vec<Level> {
    let frames = map.frames(address);
    let mut levels: Vec<Level> = frames.map(|frame| (frame.span, BTreeMap::new())).collect();
    for variable in map.variables(address) {
        let value = spell(read(variable, frame).unwrap(), MOST_NESTING);
        let key = (variable.definition, variable.name.to_owned());
        levels[variable.level].1.insert(key, value);
    }
    levels
}

fn read<'a>(variable: SourceVariable, frame: FrameView<'a>) -> Option<ValueView<'a>> {
    let value = frame.ancestor(variable.depth)?.slot(variable.slot)?;
    match variable.in_cell {
        true => value.as_pair()?.0.as_closure()?.1.slot(0),
        false => Some(value),
    }
}

/// Without the addresses of closures, which differ.
fn spell(value: ValueView, nesting: usize) -> String {
    match (value.as_integer(), value.as_pair()) {
        (Some(integer), _) => integer.to_string(),
        (_, Some((first, second))) if nesting > 0 => {
            format!(
                "({}, {})",
                spell(first, nesting - 1),
                spell(second, nesting - 1)
            )
        }
        _ => "_".into(),
    }
}
