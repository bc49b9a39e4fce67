//! What the optimiser did and did not do at each place of the user's source, and why.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::ir::{Filter, FunctionId, NameId, Operation, Origin, Program};
use crate::source::{Sources, Span};

/// Collects nothing unless it is enabled.
#[derive(Debug, Default)]
pub(super) struct Remarks {
    is_enabled: bool,
    remarks: Vec<(Origin, String)>,
    /// Why each call was last left alone, by its place and its callee. A later run may inline it.
    not_inlined: FxHashMap<(Option<Span>, NameId), String>,
}

impl Remarks {
    pub(super) fn new(is_enabled: bool) -> Self {
        Self {
            is_enabled,
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, origin: Origin, text: impl FnOnce() -> String) {
        if self.is_enabled {
            self.remarks.push((origin, text()));
        }
    }

    pub(super) fn not_inlined(
        &mut self,
        call: Origin,
        callee: FunctionId,
        program: &Program,
        reason: impl ToString,
    ) {
        if self.is_enabled {
            self.not_inlined
                .insert(call_site(call, callee, program), reason.to_string());
        }
    }

    /// Adds the calls that are left in the optimised program, and gives a line for each remark.
    pub(super) fn finish(
        mut self,
        program: &Program,
        sources: &Sources,
        filter: &Filter,
    ) -> String {
        let is_own = |origin| {
            program
                .debug
                .chain(origin)
                .take(1)
                .all(|(_, span)| !sources.is_library(span.file()))
        };
        for call in program
            .functions
            .iter()
            .flat_map(|function| function.instructions())
        {
            let text = match call.operation {
                Operation::Call(callee) => {
                    let reason = self.reason_for_call(call.origin, callee, program);
                    format!("did not inline `{}`: {reason}", program.name(callee))
                }
                Operation::Apply if is_own(call.origin) => {
                    "did not inline a call: its function is not known before the run".into()
                }
                _ => continue,
            };
            self.remarks.push((call.origin, text));
        }
        let quoted = filter.name().map(|name| format!("`{name}`"));
        let lines = self.remarks.into_iter().filter_map(|(origin, text)| {
            let span = program.debug.own_place(origin, sources)?;
            let is_named = quoted.as_ref().is_some_and(|name| text.contains(name));
            let is_shown = !sources.is_library(span.file()) && (is_named || filter.contains(span));
            is_shown.then(|| {
                (
                    sources.name(span.file()),
                    sources.line_and_column(span),
                    text,
                )
            })
        });
        let line = |(file, (line, column), text)| format!("{file}:{line}:{column}: {text}\n");
        BTreeSet::from_iter(lines).into_iter().map(line).collect()
    }

    fn reason_for_call(&self, call: Origin, callee: FunctionId, program: &Program) -> &str {
        let function = &program.functions[callee];
        match self.not_inlined.get(&call_site(call, callee, program)) {
            _ if function.calls(callee) => "it calls itself",
            _ if function.is_cold => "the library marks it as rarely called",
            Some(reason) => reason,
            None => "it could not be inlined yet when `inline` last ran",
        }
    }
}

fn call_site(call: Origin, callee: FunctionId, program: &Program) -> (Option<Span>, NameId) {
    let place = program.debug.chain(call).next().map(|(_, span)| span);
    (place, program.functions[callee].name)
}
