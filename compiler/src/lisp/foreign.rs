//! `.lm` modules for a program in another language, which shares one IR program with them.
//!
//! Import everything first, then [`Modules::finish`], and lower inside [`Library::program`]. All of
//! it must run within [`on_large_stack`](super::on_large_stack).

use std::collections::BTreeMap;

use super::expand::Expander;
use super::lower::Lowering;
use super::tree::{Tree, VariableId};
use super::unit::{self, Checked, Unit};
use crate::ir::{Builder, Program, Value};
use crate::source::{Loader, Sources, Span};

/// A value that a module exports. Macros are not among them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Export {
    meaning: Meaning,
    /// How many arguments it takes, if it is always the same function.
    pub arity: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    Variable(VariableId),
    /// A variant without fields.
    Integer(i32),
}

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

    /// The exports of the module that the import at `span` names, by their Lisp names. Gives `None`
    /// if there is no such module, which [`finish`](Self::finish) reports.
    pub(crate) fn import(&mut self, path: &str, span: Span) -> Option<BTreeMap<String, Export>> {
        let values = self.0.foreign_import(path, span)?;
        let export = |(name, meaning)| {
            let arity = match meaning {
                Meaning::Variable(variable) => self.0.tree.top_level_function(variable),
                Meaning::Integer(_) => None,
            };
            let arity = arity.map(|function| function.parameters.len());
            (name, Export { meaning, arity })
        };
        Some(values.into_iter().map(export).collect())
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

#[cfg(test)]
mod tests {
    use lambdaman_emulator::gcc::{self, Engine};

    use super::*;
    use crate::{Options, SourceFile, build};

    #[test]
    fn another_language_calls_the_library() {
        let mut sources = Sources::default();
        let (name, text) = ("bot.js".into(), String::new());
        let span = Span::new(sources.add(SourceFile { name, text }), 0..0);
        let mut modules = Modules::new(&mut sources, &());
        let game = modules.import("game", span).unwrap();
        let (opposite, left) = (game["opposite"], game["left"]);
        assert_eq!((opposite.arity, left.arity), (Some(1), None));

        let (library, _) = modules.finish().unwrap();
        let program = library.program(&sources, &[opposite, left], 0, span, |linker, _| {
            let [opposite, left] = [opposite, left].map(|export| linker.read(export, span));
            linker.builder().call(opposite, &[left], span)
        });
        let build = build::generate(program, &sources, &Options::default()).unwrap();
        let program = gcc::Program::new(build.instructions().to_vec()).unwrap();
        assert_eq!(
            gcc::run(&program, &[], Engine::Interpreter, None)
                .result
                .unwrap(),
            "1"
        );
    }
}
