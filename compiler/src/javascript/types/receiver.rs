//! Members that several kinds of value have.
//!
//! `stack.push(x)` may call an array's method or an object's field. If the program has such a field and
//! the receiver's type is still unknown, the constraint is deferred. So is spreading an object of
//! unknown type. The types in a deferred constraint are not generic, so that any use can decide them.
//! If that leads to errors, inference runs again, knowing the kinds of the receivers.

use rustc_hash::FxHashMap;

use super::Inference;
use super::call::Argument;
use super::kinds::Kinds;
use super::store::Type;
use crate::diagnostic::Diagnostic;
use crate::javascript::routines::{self, METHODS, PROPERTIES, Routine};
use crate::javascript::syntax::Name;
use crate::javascript::tree::{Expression, Property};
use crate::source::Span;

/// For each member access that could be of several kinds of receiver, which it is.
#[derive(Default)]
pub(super) struct Receivers {
    found: FxHashMap<Span, Kinds>,
    /// What an earlier attempt has found.
    known: FxHashMap<Span, Kinds>,
    pub were_ambiguous: bool,
}

impl Receivers {
    pub(super) fn known(self) -> Self {
        Self {
            known: self.found,
            ..Self::default()
        }
    }
}

pub(super) struct Deferred<'a> {
    constraint: Constraint<'a>,
    result: Type,
}

pub(super) enum Constraint<'a> {
    /// A name such as `length`, and the kinds that have it built in.
    Property(Type, &'a Name, Kinds),
    /// The receiver is the first argument.
    Method(MethodCall<'a>, Vec<Argument<'a>>),
    Literal(&'a Expression, Vec<(&'a Property, Type)>),
}

#[derive(Clone)]
pub(super) struct MethodCall<'a> {
    call: &'a Expression,
    callee: &'a Expression,
    name: &'a Name,
    /// The built-in methods that fit its arguments, with the receivers of each.
    candidates: Vec<(Kinds, &'static Routine)>,
}

impl MethodCall<'_> {
    fn receivers(&self) -> Vec<Kinds> {
        self.candidates.iter().map(|&(kinds, _)| kinds).collect()
    }
}

impl Constraint<'_> {
    fn types(&self) -> Vec<Type> {
        match self {
            Self::Property(receiver, ..) => vec![*receiver],
            Self::Method(_, arguments) => arguments.iter().map(|argument| argument.found).collect(),
            Self::Literal(_, properties) => properties.iter().map(|&(_, found)| found).collect(),
        }
    }
}

impl<'a> Inference<'a> {
    /// A field of the object at `span`, or a built-in property.
    pub(super) fn field(&mut self, object: Type, name: &'a Name, span: Span) -> Type {
        self.note_owner(object, name.span);
        match PROPERTIES
            .iter()
            .find(|&&(own, kinds)| *own == *name.text && self.may_exist(kinds))
        {
            Some(&(_, kinds)) => {
                self.apply_known_receiver(object, name, &[kinds]);
                self.constrain(Constraint::Property(object, name, kinds))
            }
            None => self.own_field(object, name, span),
        }
    }

    /// Whether the program may have values of one of these kinds.
    fn may_exist(&self, kinds: Kinds) -> bool {
        kinds.intersects(self.tree.constructed | Kinds::ARRAY | Kinds::FOREIGN)
    }

    /// Whether a call by this name may be of a built-in method. An iterator must be used at once.
    pub(super) fn may_be_built_in(&self, call: &Expression, name: &Name) -> bool {
        let may_iterate =
            self.tree.iterated.contains(&call.id) || !self.tree.fields.contains_key(&name.text);
        METHODS.iter().any(|method| {
            *method.name == *name.text
                && method.receivers.iter().any(|&kinds| self.may_exist(kinds))
                && (may_iterate || method.view.is_none())
        })
    }

    /// A call that may be of a built-in method. `callee` is `receiver.name`.
    pub(super) fn method(
        &mut self,
        [call, callee, receiver]: [&'a Expression; 3],
        name: &'a Name,
        arguments: &'a [Expression],
    ) -> Type {
        let receiver = self.argument(receiver);
        let spreads = Vec::from_iter(
            [false]
                .into_iter()
                .chain(arguments.iter().map(Expression::is_spread)),
        );
        let mut candidates = Vec::new();
        for routine in routines::fitting(METHODS, &name.text, &spreads) {
            for &kinds in routine.receivers {
                if self.may_exist(kinds) && candidates.iter().all(|&(known, _)| known != kinds) {
                    candidates.push((kinds, routine));
                }
            }
        }
        let method = MethodCall {
            call,
            callee,
            name,
            candidates,
        };
        self.apply_known_receiver(receiver.found, name, &method.receivers());
        if self
            .choices(receiver.found, name, &method.receivers())
            .len()
            == 1
            && let Some(routine) = self.choose_method(&method, receiver.found)
        {
            return self.built_in_method(call, routine, &[receiver], arguments);
        }
        let all = [vec![receiver], self.arguments(arguments)].concat();
        self.constrain(Constraint::Method(method, all))
    }

    fn apply_known_receiver(&mut self, receiver: Type, name: &Name, built_in: &[Kinds]) {
        if let Some(&kinds) = self.receivers.known.get(&name.span)
            && self.choices(receiver, name, built_in).len() > 1
        {
            self.store.narrow(receiver, kinds);
        }
    }

    /// Those of the kinds with this member that a receiver may still be.
    fn choices(&self, receiver: Type, name: &Name, built_in: &[Kinds]) -> Vec<Kinds> {
        let object = self
            .tree
            .fields
            .contains_key(&name.text)
            .then_some(Kinds::OBJECT);
        let all = built_in.iter().copied().chain(object);
        all.filter(|&kinds| kinds.intersects(self.store.kinds(receiver)))
            .collect()
    }

    /// Decides what a receiver is. One that could still be several things is the first.
    fn choose(&mut self, receiver: Type, name: &Name, built_in: &[Kinds]) -> Option<Kinds> {
        let kinds = *self.choices(receiver, name, built_in).first()?;
        self.receivers.found.insert(name.span, kinds);
        self.store.narrow(receiver, kinds);
        Some(kinds)
    }

    fn choose_method(&mut self, method: &MethodCall, receiver: Type) -> Option<&'static Routine> {
        let chosen = self.choose(receiver, method.name, &method.receivers())?;
        Some(
            method
                .candidates
                .iter()
                .find(|&&(kinds, _)| kinds == chosen)?
                .1,
        )
    }

    /// Adds the cause to an error, if a parameter is not generic because it is spread.
    pub(super) fn with_spread_of(&self, parameter: Type, error: Diagnostic) -> Diagnostic {
        let is_its_spread = |&&(property, found): &&(&Property, Type)| {
            matches!(property, Property::Spread(_)) && self.store.is_same(found, parameter)
        };
        for deferred in &self.deferred {
            if let Constraint::Literal(_, properties) = &deferred.constraint
                && let Some((Property::Spread(source), _)) = properties.iter().find(is_its_spread)
            {
                let hint = "`...` copies a fixed set of fields, so its function is not generic: write one for each kind of object";
                return error
                    .with_related(source.span, "it is spread here")
                    .with_hint(hint);
            }
        }
        error
    }

    pub(super) fn constrain(&mut self, constraint: Constraint<'a>) -> Type {
        if self.is_solvable(&constraint) {
            return self.solve(&constraint);
        }
        let result = self.any();
        for involved in constraint.types().into_iter().chain([result]) {
            self.store.lower_level(involved, 0);
        }
        self.receivers.were_ambiguous = true;
        self.deferred.push(Deferred { constraint, result });
        result
    }

    fn is_solvable(&self, constraint: &Constraint) -> bool {
        match constraint {
            Constraint::Property(receiver, name, kinds) => {
                self.choices(*receiver, name, &[*kinds]).len() <= 1
            }
            Constraint::Method(method, arguments) => {
                self.choices(arguments[0].found, method.name, &method.receivers())
                    .len()
                    <= 1
            }
            Constraint::Literal(_, properties) => (properties.iter()).all(|&(property, found)| {
                matches!(property, Property::Field(..)) || self.store.node(found).is_closed
            }),
        }
    }

    fn solve(&mut self, constraint: &Constraint<'a>) -> Type {
        match *constraint {
            Constraint::Property(owner, name, kinds) => match self.choose(owner, name, &[kinds]) {
                Some(chosen) if chosen == kinds => self.store.unknown(Kinds::INTEGER),
                _ => self.own_field(owner, name, name.span),
            },
            Constraint::Method(ref method, ref arguments) => {
                match self.choose_method(method, arguments[0].found) {
                    Some(routine) => self.built_in_method(method.call, routine, arguments, &[]),
                    None => self.own_method(method, arguments),
                }
            }
            Constraint::Literal(literal, ref properties) => self.literal(literal, properties),
        }
    }

    /// A call that no built-in method fits.
    fn own_method(
        &mut self,
        &MethodCall {
            call, callee, name, ..
        }: &MethodCall,
        arguments: &[Argument],
    ) -> Type {
        let (receiver, text) = (arguments[0].found, &*name.text);
        let kinds = self.store.kinds(receiver);
        let is_built_in = routines::members(kinds).any(|member| member == text);
        if is_built_in || text.starts_with("new ") {
            let hint = routines::usage(METHODS, text, 1);
            self.refuse(
                call.span,
                format!("`{text}` cannot take these arguments"),
                hint,
            );
            return self.any();
        }
        let function = self.own_field(receiver, name, name.span);
        self.typing.types.insert(callee.id, function);
        self.apply(function, &arguments[1..], text, call)
    }

    /// Solving one constraint may make others solvable. If none is, the first is solved by its default.
    pub(super) fn solve_deferred(&mut self) {
        while !self.deferred.is_empty() && !self.problems.has_given_up() {
            let mut waiting = std::mem::take(&mut self.deferred);
            self.store.work += waiting.len() / 16;
            let is_solvable = |deferred: &Deferred| self.is_solvable(&deferred.constraint);
            if !waiting.iter().any(is_solvable) {
                self.solve_one(&waiting.remove(0));
            }
            for deferred in waiting {
                match self.is_solvable(&deferred.constraint) {
                    true => self.solve_one(&deferred),
                    false => self.deferred.push(deferred),
                }
            }
        }
    }

    fn solve_one(&mut self, Deferred { constraint, result }: &Deferred<'a>) {
        let span = match constraint {
            Constraint::Property(_, name, _) => name.span,
            Constraint::Method(MethodCall { call, .. }, _) | Constraint::Literal(call, _) => {
                call.span
            }
        };
        let found = if self.is_exhausted(span) {
            self.any()
        } else {
            self.solve(constraint)
        };
        self.expect(found, *result, "what is wanted of it", span);
    }
}
