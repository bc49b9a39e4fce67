//! `.lm` modules for a program in another language, which shares one IR program with them.
//!
//! Import everything first, then [`Modules::finish`], and lower inside [`Library::program`]. All of
//! it must run within [`on_large_stack`](crate::frontend::on_large_stack).

use std::collections::BTreeMap;

use super::expand::Expander;
use super::lower::Lowering;
use super::tree::{Tree, VariableId};
use super::unit::{self, Unit};
use crate::constant::Constant;
use crate::frontend::Checked;
use crate::ir::{Builder, Program, Value};
use crate::source::{Loader, SourceFile, Sources, Span};
use crate::source_map::shape::Shapes;

/// A value that a module exports. Macros are not among them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Export {
    meaning: Meaning,
    /// How many arguments it takes, if it is always the same function.
    pub arity: Option<usize>,
}

impl Export {
    /// Whether it is known to be an integer.
    pub(crate) fn is_integer(self) -> bool {
        matches!(self.meaning, Meaning::Integer(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    Variable(VariableId),
    /// A variant without fields.
    Integer(i32),
}

/// A module's exports, by their Lisp names.
pub(crate) type Exports = BTreeMap<String, Export>;

/// Loads modules, each once however often it is imported.
pub(crate) struct Modules<'a>(Expander<'a>);

/// The modules that have been loaded, checked.
pub(crate) struct Library(Tree);

/// A program under construction, whose code may use exports.
pub(crate) struct Linker<'a, 'b>(&'b mut Lowering<'a>);

impl<'a> Modules<'a> {
    pub(crate) fn new(sources: &'a mut Sources, loader: &'a dyn Loader) -> Self {
        Self(Expander::new(sources, loader))
    }

    pub(crate) fn sources(&mut self) -> &mut Sources {
        self.0.sources
    }

    /// The exports of the module that the import at `span` names. Gives `None` if there is no such
    /// module, which [`finish`](Self::finish) reports.
    pub(crate) fn import(&mut self, path: &str, span: Span) -> Option<Exports> {
        let values = self.0.foreign_import(path, span)?;
        Some(self.exports(values))
    }

    /// Loads a module that is part of the compiler.
    pub(crate) fn embed(&mut self, source: SourceFile) -> Exports {
        let values = self.0.embed(source);
        self.exports(values)
    }

    fn exports(&self, values: Vec<(String, Meaning)>) -> Exports {
        let export = |(name, meaning)| {
            let arity = match meaning {
                Meaning::Variable(variable) => self.0.tree.top_level_function(variable),
                Meaning::Integer(_) => None,
            };
            let arity = arity.map(|function| function.parameters.len());
            (name, Export { meaning, arity })
        };
        values.into_iter().map(export).collect()
    }

    pub(crate) fn finish(self) -> Checked<Library> {
        let Unit { tree, problems, .. } = Unit::checked(self.0);
        match problems.has_errors() {
            true => Err(problems.finish()),
            false => Ok((Library(tree), problems.finish())),
        }
    }
}

impl Library {
    pub(crate) fn shapes(&self, sources: &Sources) -> Shapes {
        super::shapes::infer(&self.0, sources)
    }

    pub(crate) fn constants(&self) -> Vec<Constant> {
        self.0.constants()
    }

    /// A program whose entry takes `arity` arguments, sets up the `used` exports, and gives what
    /// `body` makes of the arguments.
    pub(crate) fn program(
        &self,
        sources: &Sources,
        used: &[Export],
        arity: usize,
        span: Span,
        body: impl FnOnce(&mut Linker, &[Value]) -> Value,
    ) -> Program {
        let tree = &self.0;
        let needed = used.iter().filter_map(|export| match export.meaning {
            Meaning::Variable(variable) => tree.top_level_home(variable),
            Meaning::Integer(_) => None,
        });
        unit::program(tree, unit::TOP_LEVEL, arity, span, |lowering, arguments| {
            lowering.top_level(tree.own_values(sources).chain(needed));
            body(&mut Linker(lowering), arguments)
        })
    }
}

impl Linker<'_, '_> {
    pub(crate) fn builder(&mut self) -> &mut Builder {
        &mut self.0.builder
    }

    /// The value of one of the `used` exports, in whichever function is open.
    pub(crate) fn read(&mut self, export: Export, span: Span) -> Value {
        match export.meaning {
            Meaning::Variable(variable) => self.0.read(variable, span),
            Meaning::Integer(integer) => Value::integer(integer),
        }
    }
}
