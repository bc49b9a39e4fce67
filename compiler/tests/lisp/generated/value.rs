//! The evaluator's values and variables.

use std::cell::RefCell;
use std::rc::Rc;

use super::term::Term;

#[derive(Clone)]
pub(super) enum Value {
    Integer(i32),
    Pair(Rc<(Value, Value)>),
    /// Its parameters, its body and its scope.
    Function(Rc<(Vec<Term>, Vec<Term>, Scope)>),
    /// A table, an array or a box.
    Table(Rc<[Slot]>),
}

/// Empty until its definition has run.
pub(super) type Slot = Rc<RefCell<Option<Value>>>;

use Value::Integer;

#[derive(Clone, Default)]
pub(super) struct Scope(Option<Rc<Variable>>);

struct Variable {
    name: String,
    value: Slot,
    outer: Scope,
}

impl Value {
    pub(super) fn pair(first: Self, second: Self) -> Self {
        Self::Pair(Rc::new((first, second)))
    }

    pub(super) fn list(items: Vec<Self>) -> Self {
        items
            .into_iter()
            .rfold(Integer(0), |rest, item| Self::pair(item, rest))
    }

    pub(super) fn function(parameters: &[Term], body: &[Term], scope: &Scope) -> Self {
        Self::Function(Rc::new((parameters.to_vec(), body.to_vec(), scope.clone())))
    }

    pub(super) fn table(items: Vec<Self>) -> Self {
        Self::Table(
            items
                .into_iter()
                .map(|item| Rc::new(Some(item).into()))
                .collect(),
        )
    }

    pub(super) fn integer(&self) -> Option<i32> {
        match self {
            Integer(integer) => Some(*integer),
            _ => None,
        }
    }

    pub(super) fn halves(&self) -> Option<(Self, Self)> {
        match self {
            Self::Pair(halves) => Some((**halves).clone()),
            _ => None,
        }
    }

    pub(super) fn items(&self) -> Vec<Self> {
        let pairs = std::iter::successors(self.halves(), |(_, rest)| rest.halves());
        pairs.map(|(item, _)| item).collect()
    }

    /// A function prints as its address, which only the compiler knows.
    pub(super) fn printed(&self) -> Option<String> {
        match self.halves() {
            Some((first, second)) => Some(format!("({}, {})", first.printed()?, second.printed()?)),
            None => Some(self.integer()?.to_string()),
        }
    }
}

impl Scope {
    pub(super) fn with(&self, name: &str, value: Option<Value>) -> Self {
        Self(Some(Rc::new(Variable {
            name: name.to_owned(),
            value: Rc::new(value.into()),
            outer: self.clone(),
        })))
    }

    pub(super) fn find(&self, name: &str) -> Option<&Slot> {
        let mut variables =
            std::iter::successors(self.0.as_deref(), |variable| variable.outer.0.as_deref());
        Some(&variables.find(|variable| variable.name == name)?.value)
    }

    pub(super) fn set(&self, name: &str, value: Value) -> Option<Value> {
        self.find(name)?.replace(Some(value));
        Some(Integer(0))
    }

    /// This scope with a pattern's variables, if the value fits it.
    pub(super) fn matching(&self, pattern: &Term, value: &Value) -> Option<Self> {
        match (pattern, pattern.form()) {
            (Term::Name(name), _) => Some(self.with(name, Some(value.clone()))),
            (Term::Integer(wanted), _) => (value.integer()? == *wanted).then(|| self.clone()),
            (_, ("cons", [first, second])) => {
                let (head, tail) = value.halves()?;
                self.matching(first, &head)?.matching(second, &tail)
            }
            (_, ("or", alternatives)) => alternatives
                .iter()
                .find_map(|one| self.matching(one, value)),
            _ => (pattern.items().is_empty() && value.integer()? == 0).then(|| self.clone()),
        }
    }

    pub(super) fn matching_all(&self, patterns: &[Term], values: &[Value]) -> Option<Self> {
        let mut pairs = (patterns.len() == values.len()).then(|| patterns.iter().zip(values))?;
        pairs.try_fold(self.clone(), |scope, (pattern, value)| {
            scope.matching(pattern, value)
        })
    }
}
