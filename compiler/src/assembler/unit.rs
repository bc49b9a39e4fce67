//! A program after expansion: flat lists of labels and operations, and the symbol table.

use std::rc::Rc;
use std::sync::Arc;

use super::origin::Origin;
use super::problem::Problem;
use super::symbols::{Scope, ScopedExpression, Symbol, SymbolKind, Symbols};
use super::syntax::{Expression, Name};
use super::value::AddressId;
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::frontend::counted;
use crate::source::Span;

/// The position of the main code among a unit's sections.
pub(super) const MAIN: usize = 0;

pub(super) struct Unit {
    pub(super) symbols: Symbols,
    /// The main code, then the routines and tests in the order of their definitions.
    pub(super) sections: Vec<Section>,
    /// How many of the first symbols were defined with `-D`.
    pub(super) override_count: usize,
}

pub(super) struct Section {
    pub(super) kind: SectionKind,
    pub(super) name: Arc<str>,
    pub(super) origin: Origin,
    pub(super) items: Vec<Item>,
    pub(super) data: Vec<DataDeclaration>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SectionKind {
    Main,
    Routine,
    Test,
}

pub(super) enum Item {
    Label(AddressId, Arc<str>),
    Operation(Operation),
    /// A comment for the next instruction, which the output keeps.
    Comment(String),
    /// A row of a test's map.
    Row(String, Span),
}

/// A statement for the back end: an instruction, a pseudo-instruction or a step of a test.
pub(super) struct Operation {
    pub(super) mnemonic: Name,
    pub(super) operands: Rc<[Rc<Expression>]>,
    pub(super) scope: Scope,
    pub(super) origin: Origin,
}

/// A `.var`, before it has an address.
pub(super) struct DataDeclaration {
    pub(super) name: Arc<str>,
    pub(super) id: AddressId,
    pub(super) size: usize,
    pub(super) origin: Origin,
}

impl Unit {
    pub(super) fn overrides(&self) -> impl Iterator<Item = &Symbol> {
        self.symbols.iter().take(self.override_count)
    }

    /// The integers that the program names outside its routines, tests and macros.
    pub(super) fn constants(&self) -> Vec<Constant> {
        let constants = self.symbols.iter().filter_map(|symbol| {
            let (SymbolKind::Constant(value) | SymbolKind::Alias(value)) = &symbol.kind else {
                return None;
            };
            let is_top_level = value.scope.without_local_labels() == Scope::PROGRAM;
            Some(Constant {
                name: symbol.name.to_string(),
                expression: value.expression.span,
                value: self.symbols.constant(value).ok().filter(|_| is_top_level)?,
            })
        });
        constants.collect()
    }

    /// Warns about each `-D` constant that the program never uses, since it is probably misspelt.
    pub(super) fn unused_overrides(&self) -> Vec<Diagnostic> {
        let warning = |Symbol { name, origin, .. }: &Symbol| {
            Diagnostic::warning(origin.span, format!("the program does not use `{name}`"))
        };
        let unused = self.overrides().filter(|symbol| !symbol.used.get());
        unused.map(warning).collect()
    }
}

impl Section {
    pub(super) fn new(kind: SectionKind, name: Arc<str>, origin: Origin) -> Self {
        Self {
            kind,
            name,
            origin,
            items: Vec::new(),
            data: Vec::new(),
        }
    }
}

impl Operation {
    pub(super) fn operands(&self) -> impl Iterator<Item = ScopedExpression> {
        self.operands
            .iter()
            .map(|operand| ScopedExpression::new(operand, self.scope))
    }

    pub(super) fn exact_operands<const N: usize>(&self) -> Result<[ScopedExpression; N], Problem> {
        let operands: Vec<ScopedExpression> = self.operands().collect();
        operands.try_into().map_err(|_| self.wrong_operand_count(N))
    }

    pub(super) fn wrong_operand_count(&self, wanted: usize) -> Problem {
        let (name, found) = (&self.mnemonic.text, self.operands.len());
        let wanted = counted(wanted, "operand");
        self.problem(format!("`{name}` takes {wanted}, not {found}"))
    }

    pub(super) fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(self.origin.span, message)
    }
}
