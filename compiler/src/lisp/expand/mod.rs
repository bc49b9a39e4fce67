//! From syntax to a [`Tree`]: loads modules, expands macros and resolves names.

mod binder;
mod body;
mod built_in;
mod expression;
mod import;
mod index;
mod macro_use;
mod module;
mod pattern;
mod record;
mod scope;
mod suggest;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub(super) use self::built_in::primitive_name;
pub(super) use self::index::Indexer;
use self::module::Module;
use self::scope::{Binding, Locals, Namespace};
use super::limits;
use super::macros::History;
use super::syntax::{Identifier, Place};
use super::tree::{Tree, Variable, VariableId};
use crate::frontend::{Problems, Reported};
use crate::source::{Loader, Sources};

type Result<T> = std::result::Result<T, Reported>;

/// Names that come from elsewhere, and so have no context.
type Table<T> = FxHashMap<(Namespace, Rc<str>), T>;

pub(super) struct Expander<'a> {
    pub sources: &'a mut Sources,
    pub problems: Problems,
    pub history: History,
    pub tree: Tree,
    indexer: Option<Indexer>,
    loader: &'a dyn Loader,
    /// The core forms, the primitives and what the prelude exports.
    built_in: Table<Binding>,
    /// The primitives that only the library sees.
    internal: Table<Binding>,
    modules: Vec<Module>,
    /// The module being expanded.
    module: usize,
    /// The imports that led to it, each with the module that holds it.
    import_chain: Vec<(usize, Place)>,
    locals: Locals,
    /// The form that has opened the innermost scope.
    scope: Option<Place>,
    /// The blocks around the current expression, the top level first.
    open_blocks: Vec<OpenBlock>,
    /// The variants that the arms around it name, without brackets, inside their patterns.
    bare_variants: Vec<Identifier>,
    nesting: usize,
    /// The work that expansion may still do, and how much more further files may bring.
    steps: usize,
    steps_for_size: usize,
    /// Which library module exports each name. Only an unknown name makes this worth finding out.
    library_index: Option<Table<&'static str>>,
}

/// Which statement of a block is being expanded, and which others it has mentioned.
#[derive(Default)]
struct OpenBlock {
    statement: Option<usize>,
    mentions: Vec<usize>,
}

impl<'a> Expander<'a> {
    /// An expander that has loaded the prelude.
    pub(super) fn new(sources: &'a mut Sources, loader: &'a dyn Loader) -> Self {
        Self::with_indexer(sources, loader, None)
    }

    pub(super) fn with_indexer(
        sources: &'a mut Sources,
        loader: &'a dyn Loader,
        indexer: Option<Indexer>,
    ) -> Self {
        let mut expander = Self {
            sources,
            problems: Problems::default(),
            history: History::default(),
            tree: Tree::default(),
            indexer,
            loader,
            built_in: built_in::table(),
            internal: built_in::internal_table(),
            modules: Vec::new(),
            module: 0,
            import_chain: Vec::new(),
            locals: Locals::default(),
            scope: None,
            open_blocks: vec![OpenBlock::default()],
            bare_variants: Vec::new(),
            nesting: 0,
            steps: limits::STEPS,
            steps_for_size: limits::STEPS_FOR_SIZE,
            library_index: None,
        };
        expander.load_prelude();
        expander
    }

    fn error(
        &mut self,
        place: Place,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Reported {
        let error = self.history.error(place, message).with_hint(hint);
        self.problems.add(error)
    }

    fn new_variable(&mut self, name: Identifier) -> VariableId {
        self.tree.variables.push(Variable {
            name,
            home: None,
            assignments: 0,
            is_used: false,
        });
        VariableId::new(self.tree.variables.len() - 1)
    }

    /// A variable of the compiler's own, which has no name.
    fn temporary(&mut self, place: Place) -> VariableId {
        let name = "".into();
        self.new_variable(Identifier { name, place })
    }

    /// Notes that the current expression refers to a variable, and says whether that counts as a
    /// use: a function that only calls itself is still unused.
    fn mention(&mut self, variable: VariableId) -> bool {
        let Some(home) = self.tree.variables[variable].home else {
            return true;
        };
        let block = &mut self.open_blocks[home.depth];
        block.mentions.push(home.statement);
        block.statement != Some(home.statement)
    }

    fn read_variable(&mut self, variable: VariableId) {
        self.tree.variables[variable].is_used |= self.mention(variable);
    }
}
