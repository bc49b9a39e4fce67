//! Chooses the functions that a dump shows.

use super::{FunctionId, NameId, Program};
use crate::source::{Sources, Span};

/// Every function, or those of one name together with the functions that are defined inside them.
pub(crate) struct Filter {
    /// The name, and the definitions that have it.
    wanted: Option<(String, Vec<Span>)>,
    entry: NameId,
}

impl Filter {
    /// A function of the user's hides the library's of the same name.
    pub(crate) fn new(name: Option<&str>, program: &Program, sources: &Sources) -> Self {
        let wanted = name.map(|name| {
            let names = program
                .functions
                .iter()
                .map(|function| &program.debug.names[function.name]);
            let namesakes = names.filter(|own| own.text == name).map(|own| own.span);
            let (library, own): (Vec<_>, Vec<_>) =
                namesakes.partition(|span| sources.is_library(span.file()));
            (name.to_owned(), if own.is_empty() { library } else { own })
        });
        let entry = program.functions[program.entry].name;
        Self { wanted, entry }
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.wanted.as_ref().map(|(name, _)| name.as_str())
    }

    pub(crate) fn contains(&self, span: Span) -> bool {
        let mut wanted = self.wanted.iter().map(|(_, definitions)| definitions);
        wanted.all(|definitions| definitions.iter().any(|own| own.contains(span)))
    }

    pub(crate) fn shows(&self, id: FunctionId, program: &Program) -> bool {
        let name = program.functions[id].name;
        // The entry has no definition of its own. Its span is a part of `main`.
        match name == self.entry {
            true => self.name().is_none() || self.has_name(id, program),
            false => self.contains(program.debug.names[name].span),
        }
    }

    /// Whether this is the function that was asked for, or a copy of it.
    pub(crate) fn has_name(&self, id: FunctionId, program: &Program) -> bool {
        let name = &program.debug.names[program.functions[id].name];
        self.name() == Some(&name.text) && self.contains(name.span)
    }
}
