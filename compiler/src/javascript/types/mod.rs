//! Infers a type for every expression, and refuses whatever would need a tag at run time.
//!
//! Functions that never change are generic, as in ML. Every value is one machine word, and a field
//! has the same slot in every object, so each function is still compiled once.

mod call;
mod expression;
mod family;
mod field_use;
mod function;
mod member;
mod results;
mod routine;
mod shapes;
mod statement;
mod store;
mod wording;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::family::Traits;
use self::function::FunctionState;
use self::member::{Deferred, Receivers};
pub(super) use self::results::ResultContext;
use self::results::ResultUses;
pub(super) use self::store::Kinds;
use self::store::{Type, TypeStore};
use self::wording::Requirement;
use super::errors::refusal;
use super::limits;
use super::routines::Routine;
use super::tree::{Expression, LambdaId, NodeId, Tree, VariableId};
use crate::diagnostic::Diagnostic;
use crate::frontend::Problems;
use crate::source::Span;

/// What lowering needs to know of the types.
#[derive(Default)]
pub(super) struct Typing {
    store: TypeStore,
    types: FxHashMap<NodeId, Type>,
    variables: FxHashMap<VariableId, Type>,
    /// What each field is taken from, and what each pattern takes apart.
    owners: FxHashMap<Span, Type>,
    results: FxHashMap<LambdaId, Type>,
    result_contexts: FxHashMap<LambdaId, ResultContext>,
    /// The functions of which some call may use the result.
    used_results: FxHashSet<LambdaId>,
    /// The kinds of which some value may be `null`.
    pub nullable: Kinds,
    /// The calls that are of arrays' methods.
    pub methods: FxHashMap<NodeId, &'static Routine>,
    /// The `entries` in `for...of` loops that are of arrays.
    pub entries: FxHashSet<Span>,
    /// The `length`s that are of arrays.
    pub lengths: FxHashSet<Span>,
    /// The Lisp lists that are iterated over like arrays.
    pub lists: FxHashSet<NodeId>,
    /// The fields of each object literal, and of each object that is spread into one.
    pub fields: FxHashMap<NodeId, Vec<Rc<str>>>,
}

impl Typing {
    pub(super) fn kinds(&self, expression: &Expression) -> Kinds {
        self.store.kinds(self.types[&expression.id])
    }

    pub(super) fn traits(&self, expression: &Expression) -> Traits {
        self.store.traits(self.types[&expression.id])
    }

    /// The traits of what the field's name or the pattern at `span` is applied to.
    pub(super) fn traits_of_owner(&self, span: Span) -> Traits {
        self.store.traits(self.owners[&span])
    }

    pub(super) fn result_context(&self, lambda: LambdaId) -> ResultContext {
        self.result_contexts[&lambda]
    }

    /// Whether a caller could mistake the `undefined` at a function's end for another value.
    pub(super) fn must_return(&self, lambda: LambdaId) -> bool {
        self.used_results.contains(&lambda)
            && self.store.kinds(self.results[&lambda]) != Kinds::UNDEFINED
    }
}

struct Inference<'a> {
    tree: &'a Tree,
    problems: &'a mut Problems,
    typing: Typing,
    store: TypeStore,
    variables: FxHashMap<VariableId, Type>,
    functions: FxHashMap<LambdaId, FunctionState>,
    /// The generic functions that have been inferred while another is still under way.
    finished: Vec<LambdaId>,
    /// The functions around the current expression.
    open: Vec<LambdaId>,
    /// The kinds of value that each `return` of a function gives, for messages.
    returns: FxHashMap<LambdaId, Vec<(Span, Kinds)>>,
    result_uses: ResultUses,
    deferred: Vec<Deferred<'a>>,
    receivers: Receivers,
    /// The conditions that are variables declared without a value.
    undefined_tests: Vec<(VariableId, Span)>,
    nulls: Vec<Type>,
    /// What a bot carries from move to move.
    state: Type,
    depth: usize,
}

/// The typing is complete only if no error has been reported.
pub(super) fn infer(tree: &Tree, problems: &mut Problems) -> Typing {
    let mut found = Problems::default();
    let (mut typing, receivers) = attempt(tree, Receivers::default(), &mut found);
    if found.has_errors() && !found.has_given_up() && receivers.were_ambiguous {
        found = Problems::default();
        (typing, _) = attempt(tree, receivers.known(), &mut found);
    }
    for problem in found.finish() {
        problems.add(problem);
    }
    typing
}

fn attempt(tree: &Tree, receivers: Receivers, problems: &mut Problems) -> (Typing, Receivers) {
    let mut store = TypeStore::default();
    let mut inference = Inference {
        tree,
        problems,
        typing: Typing::default(),
        state: store.unknown(Kinds::ANY),
        store,
        variables: FxHashMap::default(),
        functions: FxHashMap::default(),
        finished: Vec::new(),
        open: Vec::new(),
        returns: FxHashMap::default(),
        result_uses: ResultUses::default(),
        deferred: Vec::new(),
        receivers,
        undefined_tests: Vec::new(),
        nulls: Vec::new(),
        depth: 0,
    };
    for module in &tree.modules {
        inference.block(module);
    }
    if let Some(main) = tree.main {
        inference.main(main);
    }
    inference.solve_deferred();
    inference.check_undefined_tests();
    inference.check_field_uses();
    let nulls = inference.nulls.iter();
    let typing = Typing {
        nullable: nulls.map(|&null| inference.store.kinds(null)).collect(),
        store: inference.store,
        variables: inference.variables,
        used_results: inference.result_uses.finish(),
        ..inference.typing
    };
    (typing, inference.receivers)
}

impl Inference<'_> {
    fn refuse(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        self.problems.add(refusal(span, message, hint));
    }

    /// Whether a limit has been passed, here or before.
    fn is_exhausted(&mut self, span: Span) -> bool {
        if self.store.work > limits::INFERENCE_WORK {
            let hint = "does each of a chain of functions use the type of the last twice?";
            self.problems
                .give_up(refusal(span, "the types have grown too large", hint));
        } else if self.depth > limits::INFERENCE_DEPTH.get() {
            let hint = "shorten the chain of functions that each call the next";
            let message = "the calls that lead here nest too deeply";
            self.problems.give_up(refusal(span, message, hint));
        }
        self.problems.has_given_up()
    }

    fn any(&mut self) -> Type {
        self.store.unknown(Kinds::ANY)
    }

    /// Requires the value at `span` to have the type `wanted`. `target` says what wants it, for the error.
    fn expect(&mut self, found: Type, wanted: Type, target: &str, span: Span) {
        if let Some(error) = self.mismatch(found, wanted, target, span) {
            self.problems.add(error);
        }
    }

    /// The same, but gives the error for the caller to add to.
    fn mismatch(
        &mut self,
        found: Type,
        wanted: Type,
        target: &str,
        span: Span,
    ) -> Option<Diagnostic> {
        let error = self.store.unify(found, wanted).err()?;
        let [found, wanted] = [found, wanted].map(|side| self.store.describe(side));
        let message = format!("this is {found}, but {target} is {wanted}");
        Some(refusal(span, message, error.hint()))
    }

    /// Requires the value at `span` to suit an operation, and says whether it does.
    fn require(&mut self, found: Type, requirement: Requirement, span: Span) -> bool {
        let kinds = match requirement {
            Requirement::Condition if self.tree.has_null => Kinds::TESTABLE,
            Requirement::Number | Requirement::Condition | Requirement::Comparable => Kinds::SCALAR,
            Requirement::Index => Kinds::INTEGER,
            Requirement::Nullable => Kinds::REFERENCE,
            Requirement::Array => Kinds::ARRAY,
            Requirement::Object => Kinds::OBJECT,
            Requirement::Function => Kinds::FUNCTION,
            Requirement::Printable => Kinds::FOREIGN,
            Requirement::ForLisp => Kinds::FOR_LISP,
            Requirement::ResultOfMain => Kinds::RESULT_FOR_LISP,
        };
        let suits = self.store.narrow(found, kinds);
        if !suits {
            let (complaint, hint) = requirement.wording(self.store.kinds(found));
            let message = format!("this is {}, which {complaint}", self.store.describe(found));
            self.refuse(span, message, hint);
        }
        suits
    }
}
