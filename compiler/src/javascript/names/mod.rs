//! From syntax to a [`Tree`]: loads the modules, resolves the names, and recognises the parts of
//! JavaScript's library that the machine can provide.

mod arithmetic;
mod built_in;
mod class;
mod constructor;
mod dead_zone;
mod expression;
mod function;
mod label;
mod module;
mod node;
mod overflow;
mod pattern;
mod scope;
mod statement;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::class::{PrivateNames, Statics};
use self::dead_zone::DeadZone;
use self::function::FunctionContext;
use self::module::Module;
pub use self::module::spellings;
use self::scope::Scopes;
use super::errors::{refusal, unsupported};
use super::limits;
use super::syntax::File;
use super::tree::{Expression, ExpressionKind, NodeId, Tree, VariableId};
use crate::frontend::{Problems, Reported};
use crate::lisp::foreign::Modules;
use crate::source::{FileId, Loader, Span};

type Result<T> = std::result::Result<T, Reported>;

struct Resolver<'a, 'b> {
    lisp: &'a mut Modules<'b>,
    loader: &'a dyn Loader,
    problems: &'a mut Problems,
    tree: Tree,
    modules: Vec<Module>,
    import_depth: usize,
    main: Option<VariableId>,
    /// The file being resolved.
    file: Rc<File>,
    scopes: Scopes,
    /// The functions around the current expression. The first stands for the top level.
    functions: Vec<FunctionContext>,
    /// The static members of the class that each variable names.
    classes: FxHashMap<VariableId, Rc<Statics>>,
    /// The classes around the current expression.
    private_names: Vec<PrivateNames>,
    /// The names of the `describe` calls around the current expression.
    suites: Vec<String>,
    root: FileId,
    dead_zone: DeadZone,
    nesting: usize,
    node_count: usize,
    target_count: usize,
}

/// Where an error has been reported, the tree has an `Invalid` node or lacks a statement.
pub(super) fn resolve(
    root: FileId,
    lisp: &mut Modules,
    loader: &dyn Loader,
    problems: &mut Problems,
) -> Tree {
    let mut resolver = Resolver {
        lisp,
        loader,
        problems,
        tree: Tree::default(),
        modules: Vec::new(),
        import_depth: 0,
        main: None,
        file: Rc::default(),
        scopes: Scopes::default(),
        functions: vec![FunctionContext::default()],
        classes: FxHashMap::default(),
        private_names: Vec::new(),
        suites: Vec::new(),
        root,
        dead_zone: DeadZone::default(),
        nesting: 0,
        node_count: 0,
        target_count: 0,
    };
    let _ = resolver.load(root);
    let used = std::mem::take(&mut resolver.dead_zone).mark_early(&mut resolver.tree);
    // A program that calls its own `main` is a script, so `main` is not called again.
    if let Some(main) = resolver.main.filter(|main| !used.contains(main)) {
        let main = &resolver.tree.variables[main];
        resolver.tree.main = main.lambda;
        if main.lambda.is_none() {
            let hint = "write `function main() { ... }`, or `const main = () => ...`";
            let message = "`main` must be a function that never changes";
            resolver.refuse(main.name.span, message, hint);
        }
    }
    resolver.tree
}

impl Resolver<'_, '_> {
    fn refuse(
        &mut self,
        span: Span,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Reported {
        self.problems.add(refusal(span, message, hint))
    }

    fn unsupported(&mut self, span: Span, feature: &str, hint: &str) -> Reported {
        self.problems.add(unsupported(span, feature, hint))
    }

    fn node(&mut self, kind: ExpressionKind, span: Span) -> Expression {
        let id = self.new_node_id();
        Expression { id, kind, span }
    }

    fn new_node_id(&mut self) -> NodeId {
        self.node_count += 1;
        NodeId::new(self.node_count - 1)
    }

    /// The node of an expression that may have had an error.
    fn node_or_invalid(&mut self, kind: Result<ExpressionKind>, span: Span) -> Expression {
        self.node(kind.unwrap_or(ExpressionKind::Invalid(Vec::new())), span)
    }

    /// Does `work` one level deeper, within the limit on nesting.
    fn nested<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.problems.has_given_up() {
            return Err(Reported);
        }
        if self.nesting >= limits::NESTING.get() {
            let message = format!("this nests more than {} deep", limits::NESTING);
            let hint = "each operator of a chain and each `else if` is a level: split it up";
            return Err(self.problems.give_up(refusal(span, message, hint)));
        }
        self.nesting += 1;
        let result = work(self);
        self.nesting -= 1;
        result
    }

    /// Refuses a list that is too long for the machine's frames.
    fn limit_count(&mut self, count: usize, what: &str, span: Span) -> Result<()> {
        let limit = limits::ARGUMENTS_OR_FIELDS;
        if count <= limit {
            return Ok(());
        }
        let message = format!("there are more than {limit} {what} here");
        Err(self.refuse(span, message, "put them in an array"))
    }
}
