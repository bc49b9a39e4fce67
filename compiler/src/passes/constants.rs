//! Builds each constant pair or list once, as the program starts, unless that is where it is anyway.
//!
//! ```text
//! a = Cons 2, 0
//! b = Cons 1, a                 r = Call pick @constant
//! r = Call pick b
//! ```

use rustc_hash::FxHashMap;

use super::Context;
use super::globals::is_constant;
use crate::ir::{GlobalId, Instruction, Loops, Operand, Operation, Program, START, Substitution};

pub(super) fn run(program: &mut Program, _: &mut Context) {
    let mut pool = Pool::default();
    for id in program.function_ids() {
        let function = &program.functions[id];
        if !function.has(Operation::Cons) {
            continue;
        }
        let loops = Loops::of(function);
        let mut substitution = Substitution::new(function);
        // The pool's entry for each of the function's constant pairs.
        let mut entries = function.per_variable(None);
        for block in function
            .block_ids()
            .filter(|&block| id != program.entry || loops.innermost[block].is_some())
        {
            program.functions[id].blocks[block]
                .instructions
                .retain(|pair| {
                    entries[pair.result] = pool.add(pair, &entries);
                    entries[pair.result].is_none()
                });
        }
        let used: Vec<_> = program.functions[id].variables().collect();
        for variable in used {
            if let Some(entry) = entries[variable] {
                substitution.set(variable, pool.global(entry, program));
            }
        }
        substitution.apply(&mut program.functions[id]);
    }
    pool.define(program);
}

/// Half of a constant pair.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Half {
    Plain(Operand),
    Entry(usize),
}

#[derive(Default)]
struct Pool {
    /// Each pair comes after its halves. Only one that the code mentions gets a global.
    pairs: Vec<([Half; 2], Option<GlobalId>)>,
    entries: FxHashMap<[Half; 2], usize>,
}

impl Pool {
    fn add(&mut self, pair: &Instruction, entries: &[Option<usize>]) -> Option<usize> {
        let half = |operand: Operand| match operand.variable() {
            Some(variable) => entries[variable].map(Half::Entry),
            None => is_constant(operand).then_some(Half::Plain(operand)),
        };
        let (Operation::Cons, &[first, second]) = (pair.operation, &pair.operands[..]) else {
            return None;
        };
        let halves = [half(first)?, half(second)?];
        Some(*self.entries.entry(halves).or_insert_with(|| {
            self.pairs.push((halves, None));
            self.pairs.len() - 1
        }))
    }

    fn global(&mut self, entry: usize, program: &mut Program) -> Operand {
        let global = self.pairs[entry]
            .1
            .get_or_insert_with(|| program.add_global(None, false));
        Operand::Global(*global)
    }

    fn define(self, program: &mut Program) {
        let entry = &mut program.functions[program.entry];
        let origin = entry.origin();
        let rest = std::mem::take(&mut entry.blocks[START].instructions);
        let mut values = Vec::new();
        for (halves, global) in self.pairs {
            let halves = halves.map(|half| match half {
                Half::Plain(operand) => operand,
                Half::Entry(entry) => values[entry],
            });
            let pair = entry.append(START, Operation::Cons, &halves, origin);
            if let Some(global) = global {
                entry.append(START, Operation::DefineGlobal(global), &[pair], origin);
            }
            values.push(global.map_or(pair, Operand::Global));
        }
        entry.blocks[START].instructions.extend(rest);
    }
}
