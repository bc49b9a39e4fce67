//! Values that code can refer to before they are computed.
//!
//! Each starts as 0, and is then assigned. If such code may also run by then, the value has a flag
//! beside it, which every use tests.

use rustc_hash::FxHashSet;

use super::{Lowering, Storage, ZERO};
use crate::ir::Value;
use crate::lisp::reach::reach;
use crate::lisp::tree::{Statement, Tree, VariableId};
use crate::source::Span;

/// The values that a closure may refer to before they are computed, if that is in the given order.
pub(super) fn mentioned_early(
    tree: &Tree,
    statements: &[Statement],
    order: &[usize],
) -> Vec<usize> {
    let mut seen = FxHashSet::default();
    let mut early = Vec::new();
    for &current in order {
        let mut pending = statements[current].mentions.clone();
        while let Some(index) = pending.pop() {
            match tree.function(&statements[index]) {
                _ if !seen.insert(index) => {}
                Some(_) => pending.extend(&statements[index].mentions),
                None => early.push(index),
            }
        }
        seen.insert(current);
    }
    early
}

/// The variables that may be used before they are computed, if that is in the given order.
pub(super) fn used_early(
    tree: &Tree,
    statements: &[Statement],
    order: &[usize],
) -> Vec<VariableId> {
    let defined = |index: usize| statements[index].pattern.variables();
    let mut awaited: FxHashSet<_> = order.iter().copied().flat_map(defined).collect();
    let mut seen = FxHashSet::default();
    let mut early = Vec::new();
    for &current in order {
        let Statement {
            value, mentions, ..
        } = &statements[current];
        if !mentions.is_empty() {
            let used = tree.ingredients(value).unwrap_or_else(|| {
                let reached = reach(statements, mentions.iter().copied(), &mut seen);
                reached.into_iter().flat_map(defined).collect()
            });
            early.extend(used.into_iter().filter(|each| awaited.remove(each)));
        }
        for variable in defined(current) {
            awaited.remove(&variable);
        }
    }
    early
}

impl Lowering<'_> {
    /// Gives a variable the flag that says whether it has been defined.
    pub(super) fn add_flag(&mut self, variable: VariableId) {
        let name = &self.tree.variables[variable].name;
        let (text, span) = (format!("{name} is defined"), name.place.span);
        let flag = if self.tree.top_level_home(variable).is_some() {
            let global = self.builder.declare_global(&text, span);
            self.builder.define_global(global, ZERO, span);
            Storage::Global(global)
        } else {
            // An empty scope hides it from debuggers.
            self.builder.scope(Some(Span::new(span.file(), 0..0)));
            Storage::Local(self.builder.local(&text, ZERO, span))
        };
        self.flags.insert(variable, flag);
    }

    pub(super) fn raise_flag(&mut self, variable: VariableId, span: Span) {
        if let Some(&flag) = self.flags.get(&variable) {
            self.store(flag, Value::integer(1), span);
        }
    }

    pub(super) fn check_flag(&mut self, variable: VariableId, span: Span) {
        let Some(&flag) = self.flags.get(&variable) else {
            return;
        };
        let is_defined = self.load(flag, span);
        let (defined, undefined) = (self.builder.label(0), self.builder.label(0));
        self.builder.branch(is_defined, defined, undefined, span);
        self.builder.place(undefined);
        let name = &self.tree.variables[variable].name;
        let message = format!("`{name}` is used before it is defined");
        self.builder.fail(&message, None, span);
        self.builder.place(defined);
    }
}
