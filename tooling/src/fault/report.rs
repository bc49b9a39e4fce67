//! Shows a fault at its place in the source, with the offending value and the call stack.

use std::fmt::Write;

use lambdaman_compiler::{Diagnostic, SourceMap, SourceValue};
use lambdaman_emulator::gcc::{Cause, Fault, Machine};

use crate::symbols::{self, Binding, CallStack, Level, Symbols};
use crate::text::printable;

/// A value is printed up to this many pairs.
const SHOWN_PAIRS: usize = 20;

/// How a value is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    /// As nested pairs, which the JSON and `--trace` promise.
    Machine,
    Source,
}

/// All about the fault that has just stopped `machine`.
pub fn report(fault: &Fault, machine: &Machine, symbols: &Symbols, colour: bool) -> String {
    let map = symbols.source_map();
    let stack = CallStack::of_machine(symbols, machine);
    let variables =
        |level: &Level| map.map_or(Vec::new(), |map| symbols::locals(map, machine, level));
    let blamed = stack.blamed();
    let message = match map {
        Some(_) => format!(
            "fault: {}",
            cause(fault, Some(machine), map, Notation::Source)
        ),
        None => format!("fault: {fault}"),
    };
    let mut text = match blamed.frame.span {
        Some(span) => {
            let text = Diagnostic::error(span, message).render(symbols.sources(), colour);
            text.trim_end_matches('\n').to_owned()
        }
        None => format!("error: {message}"),
    };
    let is_long = |binding: &&Binding| binding.value.is_some() && !binding.is_short();
    for binding in variables(&blamed).iter().filter(is_long) {
        _ = write!(text, "\n  where {binding:.SHOWN_PAIRS$}");
    }
    let rows = stack.render(|level| format!("  {}", stack.describe(level, &variables(level))));
    format!("{text}\ncall stack, innermost first:\n{}", rows.trim_end())
}

/// A fault in one line. The machine, if it has just stopped there, knows the callers and the value.
pub fn explain(
    fault: &Fault,
    machine: Option<&Machine>,
    map: Option<&SourceMap>,
    notation: Notation,
) -> String {
    let Some(map) = map else {
        return fault.to_string();
    };
    let symbols = Symbols::Compiled(map);
    let stack = match machine {
        Some(machine) => CallStack::of_machine(&symbols, machine),
        None => CallStack::new(&symbols, vec![fault.address]),
    };
    let Level { frame, address, .. } = stack.blamed();
    let cause = cause(fault, machine, Some(map), notation);
    let place = symbols.place(&frame, address);
    format!("{cause}, in {} at {place}", frame.function)
}

/// The program's own words if it failed on purpose, and otherwise the machine's.
pub(super) fn cause(
    fault: &Fault,
    machine: Option<&Machine>,
    map: Option<&SourceMap>,
    notation: Notation,
) -> String {
    // A limit can strike at a deliberate failure's address too.
    let (Cause::WrongKind { found, .. }, Some(map)) = (&fault.cause, map) else {
        return fault.cause.to_string();
    };
    let show = |value: SourceValue| match notation {
        Notation::Machine => format!("{:.SHOWN_PAIRS$}", value.view()),
        Notation::Source => printable(&format!("{value:.SHOWN_PAIRS$}")),
    };
    let Some(failure) = map.failure(fault.address) else {
        let text = fault.cause.to_string();
        return match (text.strip_suffix(found), machine.and_then(Machine::culprit)) {
            (Some(start), Some(culprit)) => start.to_owned() + &show(map.value(culprit, None)),
            _ => text,
        };
    };
    let message = printable(failure.message);
    let culprit = machine.and_then(|machine| machine.data_stack().next());
    match culprit.filter(|_| failure.has_culprit) {
        Some(culprit)
            if let Some(whole) = map.failure_message(culprit, fault.address, SHOWN_PAIRS) =>
        {
            printable(&whole)
        }
        Some(culprit) => format!("{message}: {}", show(map.value_at(culprit, fault.address))),
        None => message,
    }
}
