//! Infers a type for every expression, and refuses whatever would need a tag at run time.
//!
//! Functions that never change are generic, as in ML. Every value is one machine word, and a field
//! has the same slot in every object, so each function is still compiled once.

mod call;
mod checks;
mod expression;
mod family;
mod field_use;
mod flow;
mod function;
mod generic;
mod kinds;
mod layout;
mod member;
mod missing;
mod object;
mod pattern;
mod receiver;
mod report;
mod results;
mod routine;
mod shapes;
mod statement;
mod store;
mod typing;
mod wording;

use rustc_hash::FxHashMap;

use self::checks::Check;
pub(super) use self::family::Traits;
use self::function::FunctionState;
pub(super) use self::kinds::Kinds;
pub(super) use self::layout::Member;
pub(super) use self::missing::Source;
use self::missing::{MissingValues, Sites, Test};
use self::receiver::{Deferred, Receivers};
pub(super) use self::results::ResultContext;
use self::results::ResultUses;
use self::store::TypeStore;
pub(super) use self::store::{Part, Type, TypeId};
pub(super) use self::typing::Typing;
use self::wording::Requirement;
use super::errors::refusal;
use super::limits;
use super::tree::{Expression, LambdaId, Method, Missing, NodeId, Object, Tree, VariableId};
use crate::diagnostic::Diagnostic;
use crate::frontend::Problems;
use crate::source::Span;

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
    /// Every object that the program makes.
    literals: Vec<(&'a Expression, &'a Object)>,
    /// The methods that are inferred after their constructor, each with the type of `this`.
    waiting_methods: Vec<(&'a Method, Type)>,
    sites: Sites,
    /// The expressions that are dropped or compared where they stand.
    harmless: Vec<NodeId>,
    checks: Vec<(Check<'a>, Type, Span)>,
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
    store.optional_fields = tree.optional_fields.clone();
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
        literals: Vec::new(),
        waiting_methods: Vec::new(),
        sites: Sites::default(),
        harmless: Vec::new(),
        checks: Vec::new(),
        depth: 0,
    };
    for module in &tree.modules {
        inference.block(module);
    }
    if let Some(main) = tree.main {
        inference.main(main);
    }
    inference.solve_deferred();
    if !inference.problems.has_given_up() {
        inference.store.gather_instance_kinds();
        inference.lay_out_objects();
        inference.find_missing_values();
        inference.run_checks();
        inference.check_field_uses();
    }
    let typing = Typing {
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

    /// The type of a value that is copied to a new place.
    fn copy(&mut self, of: Type) -> Type {
        self.store.occurrence(of, Missing::all())
    }

    /// The type of a value that has been checked not to be missing.
    fn present(&mut self, of: Type) -> Type {
        self.store.occurrence(of, Missing::empty())
    }

    /// The type of something that is either a value of this type, or missing.
    fn or_missing(&mut self, of: Type, source: Source, span: Span) -> Type {
        let either = self.copy(of);
        self.sites.sources.push((either, source, span));
        either
    }

    /// Notes a test, which cannot be of the result of a function that never returns a value.
    fn test(&mut self, of: Type, test: Test, span: Span) {
        if self.require(of, Requirement::Value, span) {
            self.sites.tests.push((of, test, span));
        }
    }

    fn find_missing_values(&mut self) {
        let harmless = self
            .harmless
            .iter()
            .filter_map(|id| self.typing.sources.get(id));
        self.sites.harmless = harmless.map(|source| source.qualifier).collect();
        let conflicts;
        (self.typing.missing, conflicts) = MissingValues::new(&self.sites, &self.store);
        for span in conflicts {
            let hint = "a missing function has an encoding of its own: write a copy of this code for functions";
            self.refuse(
                span,
                "this may be missing, and is a function in only some calls",
                hint,
            );
        }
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
            Requirement::Value | Requirement::Condition => Kinds::DEFINED,
            Requirement::Number | Requirement::Comparable => Kinds::SCALAR,
            Requirement::Index => Kinds::INTEGER,
            Requirement::Array => Kinds::ARRAYS,
            Requirement::Iterable => Kinds::ITERABLE,
            Requirement::Object => Kinds::OBJECT,
            Requirement::Function => Kinds::FUNCTION,
            Requirement::Printable | Requirement::ForLisp => Kinds::FOR_LISP,
            Requirement::ResultOfMain => Kinds::RESULT_FOR_LISP,
        };
        let suits = self.store.narrow(found, kinds);
        if !suits {
            self.refuse_unsuitable(found, requirement, span);
        }
        suits
    }

    fn refuse_unsuitable(&mut self, found: Type, requirement: Requirement, span: Span) {
        let (complaint, hint) = requirement.wording(self.store.kinds(found));
        let message = format!("this is {}, which {complaint}", self.store.describe(found));
        self.refuse(span, message, hint);
    }
}
