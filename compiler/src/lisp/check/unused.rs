//! Warns of variables and definitions that nothing uses.

use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostic, Mistake};
use crate::frontend::Problems;
use crate::lisp::syntax::Context;
use crate::lisp::tree::{Tree, VariableId};
use crate::source::Sources;

/// The parameters of `main` are spared, since the game passes them whether or not they are wanted.
pub(in crate::lisp) fn warn_of_unused_variables(
    tree: &Tree,
    main: Option<VariableId>,
    sources: &Sources,
    problems: &mut Problems,
) {
    let main = main.and_then(|main| tree.top_level_function(main));
    let given = main
        .iter()
        .flat_map(|main| &main.parameters)
        .map(|&id| &tree.variables[id]);
    // A macro may make several variables of one name in the source. One use is enough.
    let used = tree.variables.iter().filter(|variable| variable.is_used);
    let used: FxHashSet<_> = used
        .chain(given)
        .map(|variable| variable.name.place.span)
        .collect();
    for variable in &tree.variables {
        let (name, place) = (&variable.name.name, variable.name.place);
        let is_written = !name.is_empty()
            && place.context == Context::Source
            && !sources.is_library(place.span.file());
        if is_written && !name.starts_with('_') && !used.contains(&place.span) {
            let verb = if variable.assignments > 0 {
                "read"
            } else {
                "used"
            };
            let warning = Diagnostic::warning(place.span, format!("`{name}` is never {verb}"));
            let warning = warning.with_mistake(Mistake::UnusedName);
            problems.add(warning.with_hint(format!("remove it, or call it `_{name}` to keep it")));
        }
    }
}
