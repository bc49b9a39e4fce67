//! A direct evaluator: the plainest reading of the language, sharing nothing with the compiler.
//!
//! It gives `None` for a program that is malformed, takes too long, or has a fault that
//! optimising may lose.

use super::term::Term;
use super::value::Value::{self, Integer};
use super::value::{Scope, Slot};
use super::{MOVES, Run};

const STEPS: usize = 30_000;
const DEPTH: usize = 400;

/// The run of `main` on `arguments`, and then a run for each move if it gives a step function.
pub(super) fn evaluate(program: &Term, arguments: &[i32]) -> Option<Vec<Run>> {
    let mut evaluator = Evaluator::default();
    let arguments: Vec<_> = arguments.iter().copied().map(Integer).collect();
    let result = (evaluator.sequence(program.items(), &Scope::default())).and_then(|(scope, _)| {
        let main = scope.find("main")?.borrow().clone()?;
        evaluator.call(&main, &arguments)
    });
    let Some((mut state, step @ Value::Function(_))) = result.as_ref().and_then(Value::halves)
    else {
        return Some(vec![evaluator.finish(result)?]);
    };
    let mut runs = vec![evaluator.finish(Some(Integer(0)))?];
    for world in 0..MOVES {
        let result = evaluator.call(&step, &[state.clone(), Integer(world)]);
        let (next, answer) = result.as_ref().and_then(Value::halves).unzip();
        state = next.unwrap_or(state);
        runs.push(evaluator.finish(answer)?);
    }
    Some(runs)
}

/// The state of one run.
#[derive(Default)]
struct Evaluator {
    steps: usize,
    depth: usize,
    traces: Vec<String>,
    /// Each store so far, with the value that it replaced.
    undo_log: Vec<(Slot, Option<Value>)>,
    /// Whether the run has ended in a fault that the manual promises.
    has_failed: bool,
}

impl Evaluator {
    /// Ends a run, and undoes its stores if it failed.
    fn finish(&mut self, result: Option<Value>) -> Option<Run> {
        let run = std::mem::take(self);
        if !run.has_failed {
            return Some(Run::Gave(result?.printed()?, run.traces));
        }
        for (slot, old) in run.undo_log.into_iter().rev() {
            slot.replace(old);
        }
        Some(Run::Failed)
    }

    fn fail<T>(&mut self) -> Option<T> {
        self.has_failed = true;
        None
    }

    fn store(&mut self, slot: &Slot, value: Value) -> Option<Value> {
        self.undo_log
            .push((slot.clone(), slot.replace(Some(value))));
        Some(Integer(0))
    }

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
            ("module", []) => Some(Integer(0)),
            ("error", [message]) if message.name().starts_with('"') => self.fail(),
            ("set!", [name, value]) => {
                let value = self.value(value, scope)?;
                self.store(scope.find(name.name())?, value)
            }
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
        self.fail()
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
                Value::table(slots)
            }
            ("make-array", [Integer(length @ 0..2000), fill]) => {
                Value::table(vec![fill.clone(); *length as usize])
            }
            ("make-box", [value]) => Value::table(vec![value.clone()]),
            ("box-ref", [Value::Table(slots)]) => slots.first()?.borrow().clone()?,
            ("box-set!" | "array-fill!", [Value::Table(slots), value]) => {
                for slot in slots.iter() {
                    self.store(slot, value.clone());
                }
                Integer(0)
            }
            ("array-fold", [function, state, Value::Table(slots)]) => {
                slots.iter().try_fold(state.clone(), |state, slot| {
                    let element = slot.borrow().clone()?;
                    self.call(function, &[state, element])
                })?
            }
            ("list->array", [items]) => Value::table(items.items()),
            ("array->list", [Value::Table(slots)]) => Value::list(
                slots
                    .iter()
                    .flat_map(|slot| slot.borrow().clone())
                    .collect(),
            ),
            ("table-ref" | "array-ref", [Value::Table(slots), Integer(index)]) => {
                let slot = slots.get(*index as usize).or_else(|| self.fail())?;
                slot.borrow().clone()?
            }
            ("table-set!" | "array-set!", [Value::Table(slots), Integer(index), value]) => {
                let slot = slots.get(*index as usize).or_else(|| self.fail())?;
                self.store(slot, value.clone())?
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
        "bit-and" => left & right,
        "bit-or" => left | right,
        "bit-xor" => left ^ right,
        "=" => (left == right).into(),
        "<" => (left < right).into(),
        "<=" => (left <= right).into(),
        ">" => (left > right).into(),
        ">=" => (left >= right).into(),
        _ => return None,
    })
}
