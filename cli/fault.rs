//! Shows a fault of compiled code at its place in the source.

use lambdaman_compiler::{Diagnostic, SourceMap, Span};
use lambdaman_emulator::gcc::{ControlEntry, Fault, Machine};

/// How many of the calls that led to a fault are shown.
const SHOWN_CALLS: usize = 4;

/// The fault that has just stopped `machine`, at `otherwise` if its code is not the user's.
pub(crate) fn diagnose(
    fault: &Fault,
    machine: &Machine,
    map: &SourceMap,
    otherwise: Span,
) -> Diagnostic {
    let entries = machine.control_stack().map(|entry| match entry {
        ControlEntry::Join(address) | ControlEntry::Return(address, _) => address,
    });
    let mut places: Vec<Span> = Vec::new();
    for span in map
        .call_stack(fault.address, entries)
        .filter_map(|frame| frame.span)
    {
        if !map.sources().is_library(span.file())
            && !places.contains(&span)
            && places.len() <= SHOWN_CALLS
        {
            places.push(span);
        }
    }
    let message = match map.failure(fault.address) {
        None => fault.cause.to_string(),
        Some(failure) => match machine.data_stack().next().filter(|_| failure.has_culprit) {
            Some(culprit) => format!("{}: {culprit:.20}", failure.message),
            None => failure.message.to_owned(),
        },
    };
    let error = Diagnostic::error(
        places.first().copied().unwrap_or(otherwise),
        format!("fault: {message}"),
    );
    (places.iter().skip(1)).fold(error, |error, &call| {
        error.with_related(call, "called from here")
    })
}
