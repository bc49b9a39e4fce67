//! A direct evaluator: the plainest reading of the language, sharing nothing with the compiler.
//!
//! It gives `None` for a program that faults, is malformed or takes too long.

use std::cell::RefCell;
use std::rc::Rc;

use super::Behaviour;
use super::term::Term;

const STEPS: usize = 30_000;
const DEPTH: usize = 400;

#[derive(Clone)]
enum Value {
    Integer(i32),
    Pair(Rc<(Value, Value)>),
    /// Its parameters, its body and its scope.
    Function(Rc<(Vec<Term>, Vec<Term>, Scope)>),
    Table(Rc<RefCell<Vec<Value>>>),
}

use Value::Integer;

#[derive(Clone, Default)]
struct Scope(Option<Rc<Variable>>);

struct Variable {
    name: String,
    value: RefCell<Option<Value>>,
    outer: Scope,
}

impl Value {
    fn pair(first: Self, second: Self) -> Self {
        Self::Pair(Rc::new((first, second)))
    }

    fn list(items: Vec<Self>) -> Self {
        items
            .into_iter()
            .rfold(Integer(0), |rest, item| Self::pair(item, rest))
    }

    fn function(parameters: &[Term], body: &[Term], scope: &Scope) -> Self {
        Self::Function(Rc::new((parameters.to_vec(), body.to_vec(), scope.clone())))
    }

    fn integer(&self) -> Option<i32> {
        match self {
            Integer(integer) => Some(*integer),
            _ => None,
        }
    }

    fn halves(&self) -> Option<(Self, Self)> {
        match self {
            Self::Pair(halves) => Some((**halves).clone()),
            _ => None,
        }
    }

    fn items(&self) -> Vec<Self> {
        let pairs = std::iter::successors(self.halves(), |(_, rest)| rest.halves());
        pairs.map(|(item, _)| item).collect()
    }

    /// A function prints as its address, which only the compiler knows.
    fn printed(&self) -> Option<String> {
        match self.halves() {
            Some((first, second)) => Some(format!("({}, {})", first.printed()?, second.printed()?)),
            None => Some(self.integer()?.to_string()),
        }
    }
}

impl Scope {
    fn with(&self, name: &str, value: Option<Value>) -> Self {
        Self(Some(Rc::new(Variable {
            name: name.to_owned(),
            value: RefCell::new(value),
            outer: self.clone(),
        })))
    }

    fn find(&self, name: &str) -> Option<&RefCell<Option<Value>>> {
        let mut variables =
            std::iter::successors(self.0.as_deref(), |each| each.outer.0.as_deref());
        Some(&variables.find(|each| each.name == name)?.value)
    }

    fn set(&self, name: &str, value: Value) -> Option<Value> {
        self.find(name)?.replace(Some(value));
        Some(Integer(0))
    }

    /// This scope with a pattern's variables, if the value fits it.
    fn matching(&self, pattern: &Term, value: &Value) -> Option<Self> {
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

    fn matching_all(&self, patterns: &[Term], values: &[Value]) -> Option<Self> {
        let mut pairs = (patterns.len() == values.len()).then(|| patterns.iter().zip(values))?;
        pairs.try_fold(self.clone(), |scope, (pattern, value)| {
            scope.matching(pattern, value)
        })
    }
}

/// What a program does when its `main` is given `arguments`.
pub(super) fn evaluate(program: &Term, arguments: &[i32]) -> Option<Behaviour> {
    let mut evaluator = Evaluator::default();
    let (scope, _) = evaluator.sequence(program.items(), &Scope::default())?;
    let main = scope.find("main")?.borrow().clone()?;
    let arguments: Vec<_> = arguments.iter().copied().map(Integer).collect();
    Some(Behaviour {
        result: evaluator.call(&main, &arguments)?.printed()?,
        traces: evaluator.traces,
    })
}

#[derive(Default)]
struct Evaluator {
    steps: usize,
    depth: usize,
    traces: Vec<String>,
}

impl Evaluator {
    fn value(&mut self, term: &Term, scope: &Scope) -> Option<Value> {
        self.steps += 1;
        self.depth += 1;
        let value = match term {
            _ if self.steps > STEPS || self.depth > DEPTH => None,
            Term::Integer(integer) => Some(Integer(*integer)),
            Term::Name(name) => scope.find(name)?.borrow().clone(),
            Term::List(_) => self.form(term, scope),
        };
        self.depth -= 1;
        value
    }

    fn values(&mut self, terms: &[Term], scope: &Scope) -> Option<Vec<Value>> {
        terms.iter().map(|term| self.value(term, scope)).collect()
    }

    fn holds(&mut self, test: &Term, scope: &Scope) -> Option<bool> {
        Some(self.value(test, scope)?.integer()? != 0)
    }

    fn body(&mut self, forms: &[Term], scope: &Scope) -> Option<Value> {
        Some(self.sequence(forms, scope)?.1)
    }

    fn sequence(&mut self, forms: &[Term], outer: &Scope) -> Option<(Scope, Value)> {
        let definitions = || {
            forms
                .iter()
                .map(Term::form)
                .filter(|(head, _)| *head == "define")
        };
        let mut scope = outer.clone();
        for (_, operands) in definitions() {
            let target = operands.first()?;
            scope = scope.with(target.items().first().unwrap_or(target).name(), None);
        }
        for (_, operands) in definitions() {
            if let (name @ [_, ..], parameters) =
                operands[0].items().split_at_checked(1).unwrap_or_default()
            {
                scope.set(
                    name[0].name(),
                    Value::function(parameters, &operands[1..], &scope),
                );
            }
        }
        let mut last = Integer(0);
        for form in forms {
            last = match form.form() {
                ("define", [Term::Name(name), value]) => {
                    scope.set(name, self.value(value, &scope)?)?
                }
                ("define", _) => Integer(0),
                _ => self.value(form, &scope)?,
            };
        }
        Some((scope, last))
    }

    fn call(&mut self, function: &Value, arguments: &[Value]) -> Option<Value> {
        let Value::Function(function) = function else {
            return None;
        };
        let (parameters, body, scope) = &**function;
        self.body(body, &scope.matching_all(parameters, arguments)?)
    }

    fn form(&mut self, term: &Term, scope: &Scope) -> Option<Value> {
        match term.form() {
            ("begin", body) => self.body(body, scope),
            ("lambda", [parameters, body @ ..]) => {
                Some(Value::function(parameters.items(), body, scope))
            }
            ("set!", [name, value]) => scope.set(name.name(), self.value(value, scope)?),
            ("if", [test, then, otherwise]) => {
                let branch = if self.holds(test, scope)? {
                    then
                } else {
                    otherwise
                };
                self.value(branch, scope)
            }
            ("when", [test, body @ ..]) => match self.holds(test, scope)? {
                true => self.body(body, scope),
                false => Some(Integer(0)),
            },
            (head @ ("and" | "or"), [first, second]) => {
                let first = self.value(first, scope)?;
                match (first.integer()? != 0) == (head == "or") {
                    true => Some(first),
                    false => self.value(second, scope),
                }
            }
            ("let", [Term::Name(name), bindings, body @ ..]) => {
                let (patterns, values) = self.bindings(bindings, scope)?;
                let scope = scope.with(name, None);
                let function = Value::function(&patterns, body, &scope);
                scope.set(name, function.clone());
                self.call(&function, &values)
            }
            ("let", [bindings, body @ ..]) => {
                let (patterns, values) = self.bindings(bindings, scope)?;
                self.body(body, &scope.matching_all(&patterns, &values)?)
            }
            ("match", [subject, arms @ ..]) => self.choose(subject, arms, scope),
            ("while", [test, body @ ..]) => {
                while self.holds(test, scope)? {
                    self.body(body, scope)?;
                }
                Some(Integer(0))
            }
            (head @ ("for" | "for/list"), [clause, body @ ..]) => {
                let turns = self.turns(clause, scope)?;
                let values = turns
                    .iter()
                    .map(|turn| self.body(body, turn))
                    .collect::<Option<_>>()?;
                Some(if head == "for" {
                    Integer(0)
                } else {
                    Value::list(values)
                })
            }
            ("for/fold", [state, clause, body @ ..]) => {
                let [pattern, initial] = state.items() else {
                    return None;
                };
                let initial = self.value(initial, scope)?;
                let turns = self.turns(clause, scope)?;
                turns.iter().try_fold(initial, |state, turn| {
                    self.body(body, &turn.matching(pattern, &state)?)
                })
            }
            (head, operands) if !head.is_empty() && scope.find(head).is_none() => {
                let operands = self.values(operands, scope)?;
                self.primitive(head, operands)
            }
            _ => {
                let values = self.values(term.items(), scope)?;
                self.call(values.first()?, &values[1..])
            }
        }
    }

    fn bindings(&mut self, bindings: &Term, scope: &Scope) -> Option<(Vec<Term>, Vec<Value>)> {
        let binding = |binding: &Term| match binding.items() {
            [pattern, value] => Some((pattern.clone(), self.value(value, scope)?)),
            _ => None,
        };
        bindings.items().iter().map(binding).collect()
    }

    fn choose(&mut self, subject: &Term, arms: &[Term], scope: &Scope) -> Option<Value> {
        let subject = self.value(subject, scope)?;
        for arm in arms {
            let (pattern, rest) = arm.items().split_first()?;
            match (scope.matching(pattern, &subject), rest) {
                (None, _) => {}
                (Some(scope), [word, guard, body @ ..]) if word.name() == "when" => {
                    if self.holds(guard, &scope)? {
                        return self.body(body, &scope);
                    }
                }
                (Some(scope), body) => return self.body(body, &scope),
            }
        }
        None
    }

    /// The scope of each turn of a `for`.
    fn turns(&mut self, clause: &Term, scope: &Scope) -> Option<Vec<Scope>> {
        let (pattern, values) = match clause.items() {
            [pattern, word, items] if word.name() == "in" => {
                (pattern, self.value(items, scope)?.items())
            }
            [name, _, start, way, end] => {
                let (start, end) = (
                    self.value(start, scope)?.integer()?,
                    self.value(end, scope)?.integer()?,
                );
                let range: Vec<_> = match way.name() {
                    _ if start.abs_diff(end) > 100 => return None,
                    "below" => (start..end).collect(),
                    "to" => (start..end.checked_add(1)?).collect(),
                    _ => (end.checked_sub(1)? + 1..=start).rev().collect(),
                };
                (name, range.into_iter().map(Integer).collect())
            }
            _ => return None,
        };
        values
            .iter()
            .map(|value| scope.matching(pattern, value))
            .collect()
    }

    fn primitive(&mut self, name: &str, operands: Vec<Value>) -> Option<Value> {
        Some(match (name, &operands[..]) {
            ("list", _) => Value::list(operands),
            ("cons", [first, second]) => Value::pair(first.clone(), second.clone()),
            ("car", [pair]) => pair.halves()?.0,
            ("cdr", [pair]) => pair.halves()?.1,
            ("atom?", [value]) => Integer(value.integer().is_some().into()),
            ("not", [Integer(value)]) => Integer((*value == 0).into()),
            ("trace", [value]) => {
                self.traces.push(value.printed()?);
                value.clone()
            }
            ("make-table", [Integer(4), Integer(1), Integer(4), items, fill]) => {
                let mut slots = items.items();
                slots.resize(4, fill.clone());
                Value::Table(Rc::new(slots.into()))
            }
            ("table-ref", [Value::Table(slots), Integer(index)]) => {
                slots.borrow().get(*index as usize)?.clone()
            }
            ("table-set!", [Value::Table(slots), Integer(index), value]) => {
                *slots.borrow_mut().get_mut(*index as usize)? = value.clone();
                Integer(0)
            }
            (_, &[Integer(left), Integer(right)]) => Integer(arithmetic(name, left, right)?),
            _ => return None,
        })
    }
}

fn arithmetic(name: &str, left: i32, right: i32) -> Option<i32> {
    Some(match name {
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" if right != 0 => (f64::from(left) / f64::from(right)).floor() as i64 as i32,
        "=" => (left == right).into(),
        "<" => (left < right).into(),
        "<=" => (left <= right).into(),
        ">" => (left > right).into(),
        ">=" => (left >= right).into(),
        _ => return None,
    })
}
