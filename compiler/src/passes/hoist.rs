//! Computes before a loop what does not change in it.
//!
//! ```text
//!     jump b1(0)                    n = Call length xs
//! b1(i):                            jump b1(0)
//!     n = Call length xs        b1(i):
//!     t = Greater n, i              t = Greater n, i
//! ```
//!
//! Hoisting must not cause a fault. So an instruction moves only from the loop's header, which is
//! sure to run, or if its operands are known to be of the right kind. `rotate` makes the first block
//! of the body the header, by testing once before the loop.
//!
//! A call stays in a loop that may recur, unless it gives an integer. Its result could be a long
//! list, of which every level of the recursion would then hold one.

use smallvec::SmallVec;

use super::Context;
use super::tail_duplication::{self, TailDuplicator};
use crate::ir::{
    Barriers, BlockId, Effect, Function, FunctionId, Graph, Instruction, Loops, Operand, Operation,
    Program,
};

/// A block that runs on fewer of a loop's iterations than this is left as it is.
const MIN_SHARE: f64 = 0.2;

pub(super) fn run(itself: FunctionId, function: &mut Function, context: &Context) -> bool {
    if !function.has_loops() {
        return false;
    }
    let has_new_blocks = function.add_preheaders();
    let graph = Graph::new(function);
    let loops = Loops::new(function, &graph);
    let mut hoister = Hoister {
        homes: function.homes(),
        evidence: function.per_variable(SmallVec::new()),
        graph: &graph,
        context,
    };
    let recurs = loops.containing(function, |call| context.calls.may_reenter(itself, call));
    let (barriers, is_integer) = (
        Barriers::of(function, &loops, &context.calls),
        integers(function),
    );
    for id in function.block_ids() {
        // A call that may fail must not overtake a trace.
        let mut follows_effect = false;
        for instruction in std::mem::take(&mut function.blocks[id].instructions) {
            let mut home = id;
            let effect = instruction.operation.effect_among(&context.effects);
            let may_be_large = instruction.operation.is_call() && !is_integer[instruction.result];
            while let Some(header) = loops.innermost[home]
                && let Some(entry) = graph.sole_entry(header)
                && loops.frequency[home] >= MIN_SHARE * loops.frequency[header]
                && hoister.is_invariant(&instruction, header)
                && !barriers.are_in_loop(header)
                && !(may_be_large && recurs[header])
                && (effect == Effect::Pure || home == id && !follows_effect)
                && (home == header || hoister.cannot_fault(&instruction, entry))
            {
                home = entry;
            }
            follows_effect |= home == id && !effect.is_removable();
            hoister.note(&instruction, home);
            function.blocks[home].instructions.push(instruction);
        }
    }
    if has_new_blocks {
        context.clean_up(itself, function);
    }
    false
}

/// Whether each variable is used as an integer somewhere.
fn integers(function: &Function) -> Vec<bool> {
    let mut is_integer = function.per_variable(false);
    for instruction in function
        .instructions()
        .filter(|instruction| instruction.operation.is_arithmetic())
    {
        for variable in instruction.variables() {
            is_integer[variable] = true;
        }
    }
    is_integer
}

pub(super) fn rotate(program: &mut Program, context: &mut Context) {
    for id in program.function_ids() {
        let function = &mut program.functions[id];
        if !function.has_loops() {
            continue;
        }
        let graph = Graph::new(function);
        let loops = Loops::new(function, &graph);
        let hoister = Hoister {
            homes: function.homes(),
            evidence: Vec::new(),
            graph: &graph,
            context,
        };
        let entry_to_rotate = |header: BlockId| {
            let body = loops.body(function, header)?;
            let pays = function.blocks[body]
                .instructions
                .iter()
                .any(|instruction| hoister.is_invariant(instruction, header));
            graph
                .sole_entry(header)
                .filter(|_| pays && tail_duplication::is_short(&function.blocks[header]))
        };
        let headers = function.block_ids().filter(|&block| graph.is_header(block));
        let rotated: Vec<_> = headers
            .filter_map(|header| Some((entry_to_rotate(header)?, header)))
            .collect();
        let mut duplicator = TailDuplicator::new(function);
        rotated
            .into_iter()
            .for_each(|(entry, header)| duplicator.copy(function, entry, header));
        if duplicator.finish(function) {
            context.clean_up(id, function);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Integer,
    Pair,
}

struct Hoister<'a> {
    homes: Vec<BlockId>,
    /// The first few blocks by whose end each variable must be of a kind, or have caused a fault.
    evidence: Vec<SmallVec<[(BlockId, Kind); 2]>>,
    graph: &'a Graph,
    context: &'a Context<'a>,
}

impl Hoister<'_> {
    const MAX_EVIDENCE: usize = 8;

    fn is_invariant(&self, instruction: &Instruction, header: BlockId) -> bool {
        let mut variables = instruction.variables();
        let effect = instruction.operation.effect_among(&self.context.effects);
        effect.is_deterministic() && variables.all(|variable| self.homes[variable] < header)
    }

    fn cannot_fault(&self, instruction: &Instruction, block: BlockId) -> bool {
        let is = |kind, operand: &Operand| match *operand {
            Operand::Variable(variable) => {
                let mut evidence = self.evidence[variable].iter();
                evidence.any(|&(shown_in, shown)| {
                    shown == kind && self.graph.dominates(shown_in, block)
                })
            }
            other => kind == Kind::Integer && matches!(other, Operand::Integer(_)),
        };
        match (instruction.operation, &instruction.operands[..]) {
            (Operation::Call(_) | Operation::GetConstantElement, _) => false,
            (Operation::Divide, [_, divisor]) if !matches!(divisor, Operand::Integer(1..)) => false,
            (operation, operands) => {
                needs(operation).is_none_or(|kind| operands.iter().all(|operand| is(kind, operand)))
            }
        }
    }

    fn note(&mut self, instruction: &Instruction, home: BlockId) {
        self.homes[instruction.result] = home;
        if let Some(kind) = needs(instruction.operation) {
            let operands = instruction.variables();
            for variable in operands.chain((kind == Kind::Integer).then_some(instruction.result)) {
                if self.evidence[variable].len() < Self::MAX_EVIDENCE {
                    self.evidence[variable].push((home, kind));
                }
            }
        }
    }
}

/// What an operation's operands must be.
fn needs(operation: Operation) -> Option<Kind> {
    match operation {
        Operation::Car | Operation::Cdr => Some(Kind::Pair),
        _ => operation.is_arithmetic().then_some(Kind::Integer),
    }
}
