//! Infers a type for every expression, and refuses whatever would need a tag at run time.
//!
//! Functions that never change are generic, as in ML. All values of a class look alike to the
//! machine, so each function is still compiled once.

mod call;
mod expression;
mod function;
mod member;
mod statement;
mod store;
mod wording;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::function::Progress;
use self::member::Undecided;
pub(super) use self::store::Classes;
use self::store::{Store, Type};
use self::wording::Need;
use super::routines::Routine;
use super::tree::{Expression, LambdaId, NodeId, Tree, VariableId};
use super::{limits, refusal};
use crate::problems::Problems;
use crate::source::Span;

/// What lowering needs to know of the types.
#[derive(Default)]
pub(super) struct Typing {
    store: Store,
    types: FxHashMap<NodeId, Type>,
    results: FxHashMap<LambdaId, Type>,
    /// The classes of which some value may be `null`.
    pub nullable: Classes,
    /// The calls that are of arrays' methods.
    pub methods: FxHashMap<NodeId, &'static Routine>,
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

    pub(super) fn result_classes(&self, lambda: LambdaId) -> Classes {
        self.store.classes(self.results[&lambda])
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
    /// The results of the functions around the current expression.
    results: Vec<Type>,
    undecided: Vec<Undecided<'a>>,
    nulls: Vec<Type>,
    /// What a bot carries from move to move.
    state: Type,
    depth: usize,
}

/// The typing is whole only if no error has been reported.
pub(super) fn infer(tree: &Tree, problems: &mut Problems) -> Typing {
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
        results: Vec::new(),
        undecided: Vec::new(),
        nulls: Vec::new(),
        depth: 0,
    };
    tree.modules
        .iter()
        .for_each(|module| inference.block(module));
    if let Some(main) = tree.main {
        inference.main(main);
    }
    inference.decide_all();
    let Inference {
        typing,
        store,
        nulls,
        ..
    } = inference;
    let nullable = nulls
        .iter()
        .fold(Classes::default(), |all, &null| all | store.classes(null));
    Typing {
        store,
        nullable,
        ..typing
    }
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
        if let Err(clash) = self.store.unify(found, wanted) {
            let [found, wanted] = [found, wanted].map(|each| self.store.describe(each));
            self.refuse(
                span,
                format!("this is {found}, but {place} is {wanted}"),
                clash.hint(),
            );
        }
    }

    /// Requires what is at `span` to suit an operation, and says whether it does.
    fn require(&mut self, found: Type, need: Need, span: Span) -> bool {
        let classes = match need {
            Need::Condition if self.tree.has_null => {
                Classes::SCALAR | Classes::OBJECT | Classes::FUNCTION
            }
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
