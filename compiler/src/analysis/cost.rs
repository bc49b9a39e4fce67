//! The cycles of each function of a file, read off its machine code.

use lambdaman_emulator::gcc::Address;

use crate::backend;
pub use crate::backend::Cost;
use crate::build::Options;
use crate::lisp;
use crate::source::{FileId, Loader, Sources, Span};
use crate::source_map::SourceMap;

#[derive(Clone, Debug)]
pub struct FunctionCost {
    /// The whole definition.
    pub form: Span,
    /// From its first instruction to its return. A function with a loop of its own has none.
    pub call: Option<Cost>,
    /// One turn of each loop, with the text that the loop comes from.
    pub turns: Vec<(Span, Cost)>,
}

/// The top-level functions of a `.lm` file, each compiled for arguments that are not known.
/// A file with errors gives none.
pub fn costs(sources: &mut Sources, file: FileId, loader: &dyn Loader) -> Vec<FunctionCost> {
    let Ok((program, _)) = lisp::lower_all_functions(sources, file, loader) else {
        return Vec::new();
    };
    // An unrolled loop would have several turns of the source in each of its own.
    let mut options = Options::default();
    for pass in ["unroll-loops", "unroll-recursion"] {
        options = options.without(pass).expect("the pass exists");
    }
    let Some((map, procedures)) = crate::build::measure(program, sources, &options) else {
        return Vec::new();
    };
    let cost = |procedure: backend::ProcedureCost| {
        let form = map.frames(procedure.start).last()?.definition?;
        let turns = procedure.turns.iter();
        let turns = turns.map(|(branches, cost)| (loop_span(&map, branches, form), *cost));
        (form.file() == file).then(|| FunctionCost {
            form,
            call: procedure.call.filter(|_| procedure.turns.is_empty()),
            turns: turns.collect(),
        })
    };
    procedures.into_iter().filter_map(cost).collect()
}

/// The innermost loop or local function within `form` that has all the branches, or else the call
/// there of the function that has them.
fn loop_span(map: &SourceMap, branches: &[Address], form: Span) -> Span {
    let outermost_first = |&address: &Address| {
        Vec::from_iter(map.frames(address))
            .into_iter()
            .rev()
            .collect()
    };
    let shared = branches
        .iter()
        .map(outermost_first)
        .reduce(|mut shared: Vec<_>, frames| {
            let same = shared
                .iter()
                .zip(frames)
                .take_while(|(one, other)| one.definition == other.definition);
            shared.truncate(same.count());
            shared
        });
    let mut frames = shared.unwrap_or_default().into_iter().rev().enumerate();
    let inside = frames.find_map(|(level, frame)| {
        let span = frame.span.filter(|&span| form.contains(span))?;
        Some(
            frame
                .definition
                .filter(|&own| level == 0 && form.contains(own))
                .unwrap_or(span),
        )
    });
    inside.unwrap_or(form)
}
