//! Merges a pure function that builds a list with the function that walks it, so that the list is
//! never made. This is the first-order case of Wadler, "Deforestation" (1990).
//!
//! ```text
//! (define (range a b) (if (< a b) (cons a (range (+ a 1) b)) 0))
//! (define (sum xs t) (if (atom? xs) t (sum (cdr xs) (+ t (car xs)))))
//! (sum (range 0 n) 0)
//!
//! (define (sum' a b t) (if (< a b) (sum' (+ a 1) b (+ t a)) t))
//! (sum' 0 n 0)
//! ```
//!
//! If the merged function builds a list in its turn, a whole pipeline becomes one loop. A builder
//! that may fail is merged only with a walker that is sure to ask for every element.

use rustc_hash::FxHashMap;

use super::{Context, next_id};
use crate::ir::{
    Barriers, BlockId, Effect, Exit, Function, FunctionId, Instruction, Loops, Operand, Operands,
    Operation, Program, START, Transfer, Variable,
};

/// The producer, the consumer, and which of the consumer's arguments the list is.
type Pipe = (FunctionId, FunctionId, usize);

pub(super) fn run(program: &mut Program, context: &mut Context) {
    let mut fused = FxHashMap::default();
    // The merged functions are looked at in their turn.
    for id in (0..).map(FunctionId::new) {
        let Some(function) = program.functions.get(id.index()) else {
            break;
        };
        if function.callees().nth(1).is_none() {
            continue;
        }
        let (uses, loops) = (function.use_counts(), Loops::of(function));
        let barriers = Barriers::of(function, &loops, &context.calls);
        let mut function = function.clone();
        // The calls whose results are used once, as they now stand.
        let mut producers = function.per_variable(None::<(BlockId, Instruction)>);
        let mut changed = false;
        for block in function.block_ids() {
            let instructions = function.blocks[block].instructions.iter_mut();
            for call in instructions.filter(|call| call.callee().is_some()) {
                let fusion = call
                    .operands
                    .iter()
                    .enumerate()
                    .find_map(|(position, operand)| {
                        let (home, list) = producers[operand.variable()?].as_ref()?;
                        let pipe = (list.callee()?, call.callee()?, position);
                        if !builds_list(pipe.0, &program.functions[pipe.0]) {
                            return None;
                        }
                        let merged = if context.effects[pipe.0] == Effect::Fails && *home != block {
                            Err("the list is walked only on some paths, and building it may fail")
                        } else if barriers.are_between(list.result, call.result) {
                            Err("the cycle counter is read between them")
                        } else if loops.repeats_under(block, *home) {
                            Err("the list is built once, and walked in a loop")
                        } else {
                            *fused
                                .entry(pipe)
                                .or_insert_with(|| merge(pipe, program, context))
                        };
                        context
                            .remarks
                            .add(call.origin, || remark(pipe, merged, program));
                        Some((
                            merged.ok()?,
                            arguments(&list.operands, &call.operands, position),
                        ))
                    });
                if let Some((merged, arguments)) = fusion {
                    (call.operation, call.operands) = (Operation::Call(merged), arguments);
                    changed = true;
                }
                producers[call.result] = (uses[call.result] == 1).then(|| (block, call.clone()));
            }
        }
        if changed {
            context.clean_up(id, &mut function);
            program.functions[id] = function;
        }
    }
}

fn builds_list(id: FunctionId, function: &Function) -> bool {
    function.calls(id) && yields(id, function).iter().any(Option::is_some)
}

fn remark((from, to, _): Pipe, merged: Result<FunctionId, &str>, program: &Program) -> String {
    let pair = format!("`{}` with `{}`", program.name(from), program.name(to));
    match merged {
        Ok(_) => format!("fused {pair}: the list is never built"),
        Err(reason) => format!("did not fuse {pair}: {reason}"),
    }
}

/// The merged function takes the producer's arguments, then the consumer's apart from the list.
fn arguments(producer: &[Operand], consumer: &[Operand], position: usize) -> Operands {
    [producer, &consumer[..position], &consumer[position + 1..]]
        .concat()
        .into()
}

fn merge(
    (from, to, position): Pipe,
    program: &mut Program,
    context: &mut Context,
) -> Result<FunctionId, &'static str> {
    let (producer, consumer) = (&program.functions[from], &program.functions[to]);
    let effect = context.effects[from];
    if !effect.is_deterministic() {
        return Err("building the list has effects, or reads what may change");
    } else if !walks_once(to, consumer, position) {
        return Err("the second does more with the list than walk it once");
    } else if effect == Effect::Fails && !walks_to_the_end(to, consumer, position) {
        return Err("building the list may fail, and the walk may stop before that");
    } else if !context
        .specialising
        .spend(producer.size() + consumer.size())
    {
        return Err("copies have grown the program as much as they may");
    }
    let yields = yields(from, producer);
    let (id, origin) = (next_id(program), consumer.origin());
    let mut merged = Function {
        name: consumer.name,
        ..producer.clone()
    };
    let others = merged.new_variables(consumer.parameters().len() - 1);
    merged.blocks[START].parameters.extend(&others);
    let others = crate::ir::operands(&others);
    let with_list =
        |list| Operands::from([&others[..position], &[list], &others[position..]].concat());

    // The consumer's body for an element, given the producer's arguments for the rest of the list.
    let (step, values) = merged.add_join(1 + producer.parameters().len(), origin);
    let halves = [values[0], Operand::Integer(0)];
    let pair = merged.append(step, Operation::Cons, &halves, origin);
    let body = merged.graft(consumer);
    let list = merged.blocks[body].parameters[position];
    merged.blocks[step].exit = Exit::jump(body, with_list(pair), origin);
    for block in &mut merged.blocks[body.index()..] {
        // A failure cannot show the list, which is never made.
        if let Transfer::Fail(_) = block.exit.transfer {
            block
                .exit
                .operands
                .retain(|culprit| *culprit != list.into());
        }
        let instructions = block.instructions.iter_mut();
        for call in instructions.filter(|call| call.callee() == Some(to)) {
            call.operands = arguments(&values[1..], &call.operands, position);
            call.operation = Operation::Call(id);
        }
    }
    let (ending, homes) = (merged.graft(consumer), producer.homes());
    // The list that the consumer's variables speak of no longer exists.
    merged.variable_names.clear();

    for (block, yielded) in producer.block_ids().zip(yields) {
        let Exit {
            transfer,
            ref operands,
            origin,
        } = producer.blocks[block].exit;
        if let Some((rest, values)) = yielded {
            merged.blocks[block].instructions.pop();
            merged.blocks[homes[rest]]
                .instructions
                .retain(|instruction| instruction.result != rest);
            merged.blocks[block].exit = Exit::jump(step, values, origin);
        } else if let Some(call) = producer.blocks[block]
            .returned()
            .filter(|last| last.callee() == Some(from))
        {
            merged.blocks[block].instructions.pop();
            merged.end_with_call(block, id, &[&call.operands[..], &others].concat(), origin);
        } else if transfer == Transfer::Return && matches!(operands[0], Operand::Integer(_)) {
            merged.blocks[block].exit = Exit::jump(ending, with_list(operands[0]), origin);
        } else if transfer == Transfer::Return {
            merged.end_with_call(block, to, &with_list(operands[0]), origin);
        }
    }
    context.add(merged, effect.and(context.effects[to]), program);
    // The walker's test for the end of a proper list has gone, and perhaps with it every failure.
    if context.effects[id] == Effect::Fails && !may_fail(id, &program.functions[id], context) {
        context.effects[id] = Effect::Pure;
    }
    Ok(id)
}

fn may_fail(id: FunctionId, function: &Function, context: &Context) -> bool {
    let mut exits = function.blocks.iter().map(|block| block.exit.transfer);
    exits.any(|transfer| matches!(transfer, Transfer::Fail(_)))
        || function.instructions().any(|instruction| {
            let effect = instruction.operation.effect_among(&context.effects);
            instruction.callee() != Some(id) && effect != Effect::Pure
        })
}

/// For each block that returns `(cons element (producer arguments..))`: the call's result,
/// and the element followed by the arguments.
fn yields(id: FunctionId, producer: &Function) -> Vec<Option<(Variable, Operands)>> {
    let (definitions, uses) = (producer.definitions(), producer.use_counts());
    let yielded = |pair: &Instruction| {
        let is_pair = pair.operation == Operation::Cons;
        let rest = pair.operands.get(1)?.variable().filter(|_| is_pair)?;
        let call = definitions[rest]
            .filter(|instruction| instruction.callee() == Some(id) && uses[rest] == 1)?;
        Some((rest, [&pair.operands[..1], &call.operands].concat().into()))
    };
    let returned = producer.blocks.iter().map(|block| block.returned());
    returned.map(|last| last.and_then(yielded)).collect()
}

/// Whether the function only tests the list, takes its head, and recurs at most once on its tail.
fn walks_once(id: FunctionId, consumer: &Function, position: usize) -> bool {
    let (list, uses) = (consumer.parameters()[position], consumer.use_counts());
    let on_list = || {
        consumer
            .instructions()
            .filter(|instruction| instruction.operands[..] == [list.into()])
    };
    let inspections = on_list().filter(|instruction| instruction.operation.inspects_pair());
    let tests = consumer.blocks.iter().filter(|block| {
        matches!(
            block.exit.transfer,
            Transfer::Branch(..) | Transfer::Fail(_)
        ) && block.exit.passes(list)
    });
    let tails: Vec<_> = on_list()
        .filter(|instruction| instruction.operation == Operation::Cdr)
        .map(|instruction| instruction.result)
        .collect();
    let calls: Vec<_> = consumer.calls_of(id).collect();
    let passes_tail = |call: &&Instruction| {
        call.operands[position]
            .variable()
            .is_some_and(|variable| tails.contains(&variable))
    };
    !calls.is_empty()
        && inspections.count() + tests.count() == uses[list] as usize
        && calls.iter().all(passes_tail)
        && tails.iter().map(|&tail| uses[tail] as usize).sum::<usize>() == calls.len()
        && consumer.most_calls_in_a_run(id) == 1
}

/// Whether the function returns only after it has called itself or found the list empty.
fn walks_to_the_end(id: FunctionId, consumer: &Function, position: usize) -> bool {
    let (list, definitions) = (consumer.parameters()[position], consumer.definitions());
    let is_end =
        |test: &Instruction| test.operation == Operation::Atom && test.operands[0] == list.into();
    let mut may_stop_early = vec![false; consumer.blocks.len()];
    for (index, block) in consumer.blocks.iter().enumerate().rev() {
        let condition = || definitions[block.exit.operands[0].variable()?];
        may_stop_early[index] = match block.exit.transfer {
            _ if block.calls_of(id).next().is_some() => false,
            Transfer::Return => true,
            Transfer::Branch(_, goes_on) if condition().is_some_and(is_end) => {
                may_stop_early[goes_on]
            }
            transfer => transfer
                .targets()
                .any(|next| next.index() <= index || may_stop_early[next]),
        };
    }
    !may_stop_early[START]
}
