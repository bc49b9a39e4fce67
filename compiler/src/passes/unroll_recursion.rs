//! Inlines a branching recursion into itself, where its arguments only count up or down.
//!
//! ```text
//! (define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))
//!
//! (define (fib n)
//!   (cond ((< n 2) n)
//!         ((< n 3) 1)
//!         (else (let ((a (fib (- n 2))) (b (fib (- n 3))))
//!                 (+ a b (if (< n 4) (- n 2) (+ b (fib (- n 4)))))))))
//! ```
//!
//! The offsets fold, so the copies need no slots. If the function is pure, `simplify` then merges
//! equal calls, which can lower the base of an exponential running time.

use super::{Context, inline};
use crate::ir::{Function, FunctionId, Operand, Operation, Program};

/// The size at which unrolling stops.
const MAX_SIZE: usize = 120;
const MAX_LEVELS: usize = 3;

pub(super) fn run(program: &mut Program, context: &mut Context) {
    for id in program.function_ids() {
        let function = &program.functions[id];
        if !function.calls(id) || function.most_calls_in_a_run(id) < 2 {
            continue;
        }
        let origin = function.origin();
        let unrolled = unroll(id, program, context);
        context.remarks.add(origin, || match unrolled {
            Ok(()) => format!(
                "unrolled the recursion of `{}`: it branches, and its arguments only count",
                program.name(id)
            ),
            Err(reason) => format!(
                "did not unroll the recursion of `{}`: {reason}",
                program.name(id)
            ),
        });
    }
}

fn unroll(
    id: FunctionId,
    program: &mut Program,
    context: &mut Context,
) -> Result<(), &'static str> {
    let function = &mut program.functions[id];
    if function.has_loops() {
        return Err("it has a loop");
    } else if !only_counts(id, function) {
        return Err("its arguments do more than count up or down");
    }
    let original = function.clone();
    let mut unrolled = Err("it would grow too large");
    for _ in 0..MAX_LEVELS {
        let growth = function.calls_of(id).count() * original.size();
        if function.size() + growth > MAX_SIZE || !context.unrolling.spend(growth) {
            break;
        }
        program.debug.reshape(original.origin(), true);
        inline::inline_all(function, id, &original, &mut program.debug);
        context.clean_up(id, function);
        unrolled = Ok(());
    }
    unrolled
}

/// Whether each argument of each recursive call is a constant, or a parameter plus a constant.
fn only_counts(id: FunctionId, function: &Function) -> bool {
    let definitions = function.definitions();
    let is_given = |operand: Operand| {
        operand
            .variable()
            .is_none_or(|variable| function.parameters().contains(&variable))
    };
    let is_free = |&argument: &Operand| match argument
        .variable()
        .and_then(|variable| definitions[variable])
    {
        Some(sum) => {
            sum.operation == Operation::Add
                && is_given(sum.operands[0])
                && matches!(sum.operands[1], Operand::Integer(_))
        }
        None => is_given(argument),
    };
    (function.calls_of(id)).all(|call| call.operands.iter().all(is_free))
}
