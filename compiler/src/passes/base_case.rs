//! Tests for a recursion's base case before calling. In a tree of calls, half or more are leaves.
//!
//! ```text
//! (define (depth t) (if (atom? t) 0 (+ 1 (max (depth (car t)) (depth (cdr t))))))
//!
//! (define (depth t) (if (atom? t) 0 (depth' t)))
//! (define (depth' t)
//!   (+ 1 (max (if (atom? (car t)) 0 (depth' (car t)))
//!             (if (atom? (cdr t)) 0 (depth' (cdr t))))))
//! ```

use rustc_hash::FxHashMap;

use super::tail_duplication::TailDuplicator;
use super::{Context, inline, next_id};
use crate::ir::{
    self, Block, BlockId, Exit, Function, FunctionId, Loops, Operation, Program, START, Transfer,
};

/// The most that the tests and their results may add to each call.
const MAX_HEAD: usize = 14;

pub(super) fn run(program: &mut Program, context: &mut Context) {
    let mut heads = FxHashMap::default();
    for id in program.function_ids() {
        let function = &program.functions[id];
        let calls = function.calls_of(id).count();
        if calls == 0 {
            continue;
        }
        let mut rest = function.clone();
        peel_first_test(&mut rest);
        let Some((bases, body)) = base_cases(&rest) else {
            continue;
        };
        if function.most_calls_in_a_run(id) < 2 && !calls_skip_a_test(id, &rest, &bases) {
            continue;
        }
        let mut head = rest.clone();
        head.blocks[body].instructions.clear();
        let arguments = ir::operands(head.parameters());
        // The source has no such call, so it must not pass for a line of the function.
        let origin = program
            .debug
            .place(head.name, program.debug.names[head.name].span);
        head.end_with_call(body, next_id(program), &arguments, origin);
        head.tidy();
        if !context.unrolling.spend(calls * head.size()) {
            continue;
        }
        program.debug.reshape(function.origin(), true);
        // The tests stay for now, with their other sides marked, so that what they show is known.
        for base in bases {
            rest.blocks[base].take();
        }
        inline::inline_all(&mut rest, id, &head, &mut program.debug);
        let rest = context.add(rest, context.effects[id], program);
        drop_assumptions(&mut program.functions[rest]);
        context.clean_up(rest, &mut program.functions[rest]);
        context.clean_up(id, &mut head);
        program.functions[id] = head.clone();
        heads.insert(id, head);
    }
    inline_heads(&heads, program, context);
}

/// Gives the recursions' other callers the tests too, which saves each of them a call.
fn inline_heads(
    heads: &FxHashMap<FunctionId, Function>,
    program: &mut Program,
    context: &mut Context,
) {
    for id in program.function_ids() {
        let function = &mut program.functions[id];
        let called = function
            .callees()
            .filter(|callee| heads.contains_key(callee));
        let mut called: Vec<_> = called.collect();
        called.sort_unstable();
        called.dedup();
        called.retain(|callee| {
            let growth = function.calls_of(*callee).count() * heads[callee].size();
            context.unrolling.spend(growth)
        });
        for callee in &called {
            inline::inline_all(function, *callee, &heads[callee], &mut program.debug);
        }
        if !called.is_empty() {
            context.clean_up(id, function);
        }
    }
}

/// If the function starts with a loop, gives its start a copy of the loop's test.
fn peel_first_test(function: &mut Function) {
    if let Transfer::Jump(header) = function.blocks[START].exit.transfer
        && is_cheap(&function.blocks[header])
        && Loops::of(function).body(function, header).is_some()
    {
        let mut duplicator = TailDuplicator::new(function);
        duplicator.copy(function, START, header);
        duplicator.finish(function);
    }
}

/// The edges that lead from the opening tests to a return, and the block that follows the tests.
fn base_cases(function: &Function) -> Option<(Vec<BlockId>, BlockId)> {
    let result_size = |side: BlockId| {
        let mut block = &function.blocks[side];
        if let (Transfer::Jump(target), []) = (block.exit.transfer, &block.instructions[..]) {
            block = &function.blocks[target];
        }
        (is_cheap(block) && block.exit.transfer == Transfer::Return).then(|| block.size())
    };
    let (mut bases, mut body, mut size) = (Vec::new(), START, 0);
    while let Transfer::Branch(yes, no) = function.blocks[body].exit.transfer
        && is_cheap(&function.blocks[body])
    {
        let cheap = |(base, other)| Some((base, other, result_size(base)?));
        let Some((base, other, result)) = [(yes, no), (no, yes)].into_iter().find_map(cheap) else {
            break;
        };
        size += function.blocks[body].size() + result;
        if size > MAX_HEAD {
            break;
        }
        bases.push(base);
        body = other;
    }
    (!bases.is_empty()).then_some((bases, body))
}

/// Whether each call passes on an argument that one of the opening tests has already found to be a
/// pair, as in a merge of two lists. That test then drops out of the call's copy.
fn calls_skip_a_test(id: FunctionId, function: &Function, bases: &[BlockId]) -> bool {
    let is_opening = |block: &&Block| block.successors().any(|side| bases.contains(&side));
    let opening = function.blocks.iter().filter(is_opening);
    let tests = opening.flat_map(|block| &block.instructions);
    let tested: Vec<_> = tests
        .filter(|test| test.operation == Operation::Atom)
        .map(|test| test.operands[0])
        .collect();
    function.calls_of(id).all(|call| {
        let mut passed = call.operands.iter().zip(function.parameters());
        passed.any(|(argument, &own)| *argument == own.into() && tested.contains(argument))
    })
}

fn is_cheap(block: &Block) -> bool {
    block.size() <= MAX_HEAD && block.is_pure()
}

/// Removes the branches that have an unreachable side.
fn drop_assumptions(function: &mut Function) {
    for id in function.block_ids().rev() {
        let Exit {
            transfer, origin, ..
        } = function.blocks[id].exit;
        let Transfer::Branch(yes, no) = transfer else {
            continue;
        };
        let is_unreachable =
            |side: BlockId| function.blocks[side].exit.transfer == Transfer::Unreachable;
        if let Some((_, other)) = [(yes, no), (no, yes)]
            .into_iter()
            .find(|&(side, _)| is_unreachable(side))
        {
            function.blocks[id].exit = Exit::goto(other, origin);
        }
    }
}
