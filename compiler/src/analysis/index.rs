//! The names of a program: where each is defined, and where it is used.

use std::ops::Range;

use crate::source::{FileId, Span};

/// A position in [`Index::symbols`].
pub type SymbolId = usize;

#[derive(Default)]
pub struct Index {
    pub symbols: Vec<Symbol>,
    /// In the order of their spans. A macro may give one span several meanings.
    pub occurrences: Vec<Occurrence>,
    /// The names that the top level of the analysed file can use.
    pub visible: Vec<(String, SymbolId)>,
    pub modules: Vec<Module>,
    /// Each import or include, with the file that it means.
    pub imports: Vec<(Span, FileId)>,
    /// The name and the whole text of each test of the analysed file.
    pub tests: Vec<(String, Span)>,
}

pub struct Module {
    pub file: FileId,
    pub exports: Vec<(String, SymbolId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence {
    /// Its text ends in the symbol's name. An import may have added a prefix.
    pub span: Span,
    pub symbol: SymbolId,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    /// The name in its definition. Built-in forms and primitives have none.
    pub definition: Option<Span>,
    /// The whole definition.
    pub form: Option<Span>,
    /// The text in which it can be used, if it is local.
    pub scope: Option<Span>,
    /// The operands of each way to call it.
    pub signatures: Vec<Vec<String>>,
    /// For a name such as `point-x`, the bytes of it that come from the name of each other symbol.
    pub derived_from: Vec<(Range<usize>, SymbolId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Function,
    Variable,
    Parameter,
    Constant,
    Macro,
    /// A core form, or one that `define-record` has made.
    Form,
    Record,
    Field,
    Enum,
    Variant,
    Label,
    Routine,
}

impl Symbol {
    pub(crate) fn new(name: &str, kind: SymbolKind, definition: Option<Span>) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            definition,
            form: None,
            scope: None,
            signatures: Vec::new(),
            derived_from: Vec::new(),
        }
    }
}

impl Index {
    /// Adds a symbol. Its definition is an occurrence of it, unless its name is derived.
    pub(crate) fn add(&mut self, symbol: Symbol) -> SymbolId {
        let id = self.symbols.len();
        if let Some(span) = symbol.definition.filter(|_| symbol.derived_from.is_empty()) {
            self.occurrences.push(Occurrence { span, symbol: id });
        }
        self.symbols.push(symbol);
        id
    }
}
