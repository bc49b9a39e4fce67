//! Infers a type for every expression, and refuses whatever would need a tag at run time.
//!
//! Functions that never change are generic, as in ML. All values of a class look alike to the
//! machine, so each function is still compiled once.

mod call;
mod expression;
mod field_use;
mod function;
mod member;
mod results;
mod routine;
mod statement;
mod store;
mod wording;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::function::Progress;
use self::member::{Receivers, Undecided};
pub(super) use self::results::Purpose;
use self::results::ResultUses;
pub(super) use self::store::Classes;
use self::store::{Store, Type};
use self::wording::Need;
use super::routines::Routine;
use super::tree::{Expression, LambdaId, NodeId, Tree, VariableId};
use super::{limits, refusal};
use crate::diagnostic::Diagnostic;
use crate::problems::Problems;
use crate::source::Span;

/// What lowering needs to know of the types.
#[derive(Default)]
pub(super) struct Typing {
    store: Store,
    types: FxHashMap<NodeId, Type>,
    results: FxHashMap<LambdaId, Type>,
    purposes: FxHashMap<LambdaId, Purpose>,
    /// The functions of which some call may use the result.
    used_results: FxHashSet<LambdaId>,
    /// The classes of which some value may be `null`.
    pub nullable: Classes,
    /// The calls that are of arrays' methods.
    pub methods: FxHashMap<NodeId, &'static Routine>,
    /// The `entries` in `for...of` loops that are of arrays.
    pub entries: FxHashSet<Span>,
    /// The `length`s that are of arrays.
    pub lengths: FxHashSet<Span>,
    /// The Lisp lists that are gone through like arrays.
    pub lists: FxHashSet<NodeId>,
    /// The fields of each object literal, and of each object that is spread into one.
    pub fields: FxHashMap<NodeId, Vec<Rc<str>>>,
}

impl Typing {
    pub(super) fn classes(&self, expression: &Expression) -> Classes {
        self.store.classes(self.types[&expression.id])
    }

    pub(super) fn purpose(&self, lambda: LambdaId) -> Purpose {
        self.purposes[&lambda]
    }

    /// Whether a caller could mistake the `undefined` at a function's end for another value.
    pub(super) fn must_return(&self, lambda: LambdaId) -> bool {
        self.used_results.contains(&lambda)
            && self.store.classes(self.results[&lambda]) != Classes::NOTHING
    }
}

struct Inference<'a> {
    tree: &'a Tree,
    problems: &'a mut Problems,
    typing: Typing,
    store: Store,
    variables: FxHashMap<VariableId, Type>,
    functions: FxHashMap<LambdaId, Progress>,
    /// The generic functions that have been inferred while another is still under way.
    finished: Vec<LambdaId>,
    /// The functions around the current expression.
    open: Vec<LambdaId>,
    /// What each function's `return`s give, each taken by itself.
    returns: FxHashMap<LambdaId, Vec<(Span, Classes)>>,
    result_uses: ResultUses,
    undecided: Vec<Undecided<'a>>,
    receivers: Receivers,
    /// The conditions that are variables declared without a value.
    empty_tests: Vec<(VariableId, Span)>,
    nulls: Vec<Type>,
    /// What a bot carries from move to move.
    state: Type,
    depth: usize,
}

/// The typing is whole only if no error has been reported.
pub(super) fn infer(tree: &Tree, problems: &mut Problems) -> Typing {
    let mut found = Problems::default();
    let (mut typing, receivers) = attempt(tree, Receivers::default(), &mut found);
    if found.has_errors() && !found.has_given_up() && receivers.were_in_doubt {
        found = Problems::default();
        (typing, _) = attempt(tree, receivers.settled(), &mut found);
    }
    for problem in found.finish() {
        problems.add(problem);
    }
    typing
}

fn attempt(tree: &Tree, receivers: Receivers, problems: &mut Problems) -> (Typing, Receivers) {
    let mut store = Store::default();
    let mut inference = Inference {
        tree,
        problems,
        typing: Typing::default(),
        state: store.unknown(Classes::ANY),
        store,
        variables: FxHashMap::default(),
        functions: FxHashMap::default(),
        finished: Vec::new(),
        open: Vec::new(),
        returns: FxHashMap::default(),
        result_uses: ResultUses::default(),
        undecided: Vec::new(),
        receivers,
        empty_tests: Vec::new(),
        nulls: Vec::new(),
        depth: 0,
    };
    for module in &tree.modules {
        inference.block(module);
    }
    if let Some(main) = tree.main {
        inference.main(main);
    }
    inference.decide_all();
    inference.check_empty_tests();
    inference.check_field_uses();
    let nulls = inference.nulls.iter();
    let nullable = nulls.fold(Classes::default(), |all, &null| {
        all | inference.store.classes(null)
    });
    let typing = Typing {
        store: inference.store,
        nullable,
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
        } else if self.depth > limits::INFERENCE_DEPTH {
            let hint = "shorten the chain of functions that each call the next";
            self.problems.give_up(refusal(
                span,
                "the calls that lead here nest too deeply",
                hint,
            ));
        }
        self.problems.has_given_up()
    }

    fn any(&mut self) -> Type {
        self.store.unknown(Classes::ANY)
    }

    /// Requires what is at `span` to be of the type that `place` has.
    fn expect(&mut self, found: Type, wanted: Type, place: &str, span: Span) {
        if let Some(error) = self.mismatch(found, wanted, place, span) {
            self.problems.add(error);
        }
    }

    /// The same, but gives the error for the caller to add to.
    fn mismatch(
        &mut self,
        found: Type,
        wanted: Type,
        place: &str,
        span: Span,
    ) -> Option<Diagnostic> {
        let clash = self.store.unify(found, wanted).err()?;
        let [found, wanted] = [found, wanted].map(|each| self.store.describe(each));
        Some(refusal(
            span,
            format!("this is {found}, but {place} is {wanted}"),
            clash.hint(),
        ))
    }

    /// Requires what is at `span` to suit an operation, and says whether it does.
    fn require(&mut self, found: Type, need: Need, span: Span) -> bool {
        let classes = match need {
            Need::Condition if self.tree.has_null => Classes::TESTABLE,
            Need::Number | Need::Condition | Need::Comparable => Classes::SCALAR,
            Need::Index => Classes::INTEGER,
            Need::Nullable => Classes::REFERENCE,
            Need::Array => Classes::ARRAY,
            Need::Object => Classes::OBJECT,
            Need::Function => Classes::FUNCTION,
            Need::Printable => Classes::FOREIGN,
            Need::ForLisp => Classes::FOREIGN | Classes::BOOLEAN,
            Need::ResultOfMain => Classes::FOREIGN | Classes::BOOLEAN | Classes::NOTHING,
        };
        let suits = self.store.narrow(found, classes);
        if !suits {
            let (fault, hint) = need.wording(self.store.classes(found));
            self.refuse(
                span,
                format!("this is {}, which {fault}", self.store.describe(found)),
                hint,
            );
        }
        suits
    }
}
