//! Writes random programs that nearly always end, and that fault only on purpose.

mod conditions;
mod expressions;
mod kernels;
mod top_level;
mod types;

use fastrand::Rng;

use self::types::Type::{self, Integer};

/// These hide each other, and the names that the prelude's macros use for themselves.
const COMMON_NAMES: [&str; 7] = ["x", "y", "rest", "index", "state", "limit", "next"];

pub(super) fn generate(seed: u64) -> String {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        scope: Vec::new(),
        names: 0,
    };
    generator.program()
}

#[derive(Clone, PartialEq)]
enum Access {
    Constant,
    Mutable,
    /// A recursive function, whose first argument must be this text for it to end.
    Recursive(String),
}

#[derive(Clone)]
struct Variable {
    text: String,
    holds: Type,
    access: Access,
}

/// What makes a recursion end: its first parameter, and the texts that use it.
struct Measure {
    name: String,
    start: String,
    is_over: String,
    next: String,
    /// What the recursive case may use of it.
    current: (String, Type),
}

struct Generator {
    rng: Rng,
    scope: Vec<Variable>,
    names: usize,
}

impl Generator {
    fn any_type(&mut self) -> Type {
        Type::random(&mut self.rng, 2)
    }

    fn array_type(&mut self) -> Type {
        let held = self.pick(|variable| matches!(variable.holds, Type::Array(_)));
        held.map_or_else(|| Type::random_array(&mut self.rng), |array| array.holds)
    }

    fn some_types(&mut self) -> Vec<Type> {
        (0..self.rng.u8(..4)).map(|_| self.any_type()).collect()
    }

    fn one_of<'a>(&mut self, words: &[&'a str]) -> &'a str {
        words[self.rng.usize(..words.len())]
    }

    fn several(
        &mut self,
        count: std::ops::Range<usize>,
        mut write: impl FnMut(&mut Self) -> String,
    ) -> String {
        let count = self.rng.usize(count);
        self.joined(&vec![(); count], |this, ()| write(this))
    }

    fn joined<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T) -> String) -> String {
        items
            .iter()
            .map(|item| write(self, item))
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn scoped(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.scope.clone();
        let text = write(self);
        self.scope = outer;
        text
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn define(&mut self, text: &str, holds: &Type, access: Access) {
        self.scope.retain(|variable| variable.text != text);
        let (text, holds) = (text.to_owned(), holds.clone());
        self.scope.push(Variable {
            text,
            holds,
            access,
        });
    }

    fn pick(&mut self, wanted: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let fitting: Vec<_> = self
            .scope
            .iter()
            .filter(|variable| wanted(variable))
            .collect();
        // The later of two, since inner variables make the more interesting programs.
        let index = (0..2)
            .filter_map(|_| self.rng.choice(0..fitting.len()))
            .max()?;
        Some(fitting[index].clone())
    }

    fn new_variable(&mut self, name: String, holds: &Type) -> String {
        let access = if self.rng.u8(..3) == 0 {
            Access::Mutable
        } else {
            Access::Constant
        };
        self.define(&name, holds, access);
        name
    }

    /// A pattern that fits every value of a type.
    fn binder(&mut self, holds: &Type) -> String {
        match holds {
            Type::Pair(first, second) if self.rng.bool() => {
                format!("(cons {} {})", self.binder(first), self.binder(second))
            }
            _ => {
                let name = self.fresh("v");
                self.new_variable(name, holds)
            }
        }
    }

    fn pattern(&mut self, holds: &Type) -> String {
        match (holds, self.rng.u8(..5)) {
            (Integer, 0..2) => self.rng.i32(0..3).to_string(),
            (Integer, 2) => format!("(or {} {})", self.rng.i32(0..3), self.rng.i32(-1..5)),
            (Type::Pair(first, second), 0..4) => {
                format!("(cons {} {})", self.pattern(first), self.pattern(second))
            }
            (Type::List(_), 0) => "()".to_owned(),
            (Type::List(item), 1..4) => {
                format!("(cons {} {})", self.pattern(item), self.pattern(holds))
            }
            _ => self.binder(holds),
        }
    }

    fn definition(&mut self, size: usize) -> String {
        let holds = self.any_type();
        let parameters = self.some_types();
        let name = self.fresh("d");
        match self.rng.u8(..4) {
            0 => {
                let value = self.expression(&holds, size / 2);
                format!("(define {} {value})", self.new_variable(name, &holds))
            }
            1 => {
                let text = self.scoped(|this| {
                    let patterns = this.joined(&parameters, Self::binder);
                    format!(
                        "(define ({name} {patterns}) {})",
                        this.expression(&holds, size)
                    )
                });
                self.define(
                    &name,
                    &Type::Function(parameters, Box::new(holds)),
                    Access::Constant,
                );
                text
            }
            _ => self.recursive_definitions(Type::Function(parameters, Box::new(holds)), size),
        }
    }

    /// One recursive function, or two that call each other.
    fn recursive_definitions(&mut self, function: Type, size: usize) -> String {
        let names: Vec<_> = (0..self.rng.choice([1, 1, 2]).unwrap())
            .map(|_| self.fresh("r"))
            .collect();
        let measure = self.measure();
        let text = self.joined(&names, |this, name| {
            let (patterns, body) = this.recursion(&names, &function, &measure, size);
            format!(
                "(define ({name} {} {}) {body})",
                measure.name,
                patterns.join(" ")
            )
        });
        self.define(&names[0], &function, Access::Recursive(measure.start));
        text
    }

    fn measure(&mut self) -> Measure {
        let name = self.fresh("n");
        // The start may be used in any later scope, so it may not depend on this one.
        let outer = std::mem::take(&mut self.scope);
        self.scope.extend(
            outer
                .iter()
                .filter(|variable| variable.text.starts_with(['b', 'd', 'v']))
                .cloned(),
        );
        let mut current = (name.clone(), Integer);
        let (start, is_over, next) = match self.rng.u8(..4) {
            0 => (
                self.small(2),
                format!("(= {name} 0)"),
                format!("(- {name} 1)"),
            ),
            1 => (
                self.small(2),
                format!("(< {name} 2)"),
                format!("(- {name} {})", self.rng.u8(1..3)),
            ),
            2 => (
                "0".to_owned(),
                format!("(>= {name} {})", self.small(0)),
                format!("(+ {name} 1)"),
            ),
            _ => {
                current = (format!("(car {name})"), self.any_type());
                (
                    self.expression(&current.1.list(), 4),
                    format!("(atom? {name})"),
                    format!("(cdr {name})"),
                )
            }
        };
        self.scope = outer;
        Measure {
            name,
            start,
            is_over,
            next,
            current,
        }
    }

    /// The parameters and body of a function that may call any of `names`.
    fn recursion(
        &mut self,
        names: &[String],
        function: &Type,
        measure: &Measure,
        size: usize,
    ) -> (Vec<String>, String) {
        let Type::Function(parameters, result) = function else {
            unreachable!("only a function recurs");
        };
        let mut patterns = Vec::new();
        let body = self.scoped(|this| {
            patterns.extend(parameters.iter().map(|holds| this.binder(holds)));
            let base = this.expression(result, size / 4);
            this.define(&measure.current.0, &measure.current.1, Access::Constant);
            for name in names {
                this.define(name, function, Access::Recursive(measure.next.clone()));
            }
            let step = this.recursive_case(names, result, size);
            format!("(if {} {base} {step})", measure.is_over)
        });
        (patterns, body)
    }

    fn recursive_case(&mut self, names: &[String], result: &Type, size: usize) -> String {
        let again = |this: &mut Self| this.recursive_case(names, result, size / 2);
        match (self.rng.u8(..8), result) {
            (0, _) if size > 1 => format!(
                "(if {} {} {})",
                self.test(size / 3),
                again(self),
                again(self)
            ),
            (1, _) if size > 1 => format!("(begin {} {})", self.statement(size / 2), again(self)),
            (2, _) if size > 1 => self.let_around(size / 2, again),
            (3, _) => self.expression(result, size),
            (4, Integer) if size > 1 => format!(
                "({} {} {})",
                self.one_of(&["+", "-", "*"]),
                again(self),
                again(self)
            ),
            (5, Integer) => format!(
                "(+ {} {})",
                self.expression(&Integer, size / 3),
                again(self)
            ),
            (4 | 5, Type::List(item)) => {
                format!("(cons {} {})", self.expression(item, size / 3), again(self))
            }
            _ => {
                let callee = self.pick(|variable| names.contains(&variable.text));
                self.call(&callee.unwrap(), size)
            }
        }
    }

    fn call(&mut self, callee: &Variable, size: usize) -> String {
        let Type::Function(parameters, _) = &callee.holds else {
            unreachable!("only a function is called");
        };
        let measure = match &callee.access {
            Access::Recursive(measure) => measure,
            _ => "",
        };
        format!(
            "({} {measure} {})",
            callee.text,
            self.arguments(parameters, size)
        )
    }

    fn arguments(&mut self, types: &[Type], size: usize) -> String {
        self.joined(types, |this, holds| {
            this.expression(holds, size / (types.len() + 1))
        })
    }

    /// An integer from 0 to 4.
    fn small(&mut self, size: usize) -> String {
        match self.rng.u8(..3) {
            0 => self.rng.u8(..5).to_string(),
            _ => format!("(modulo {} 5)", self.expression(&Integer, size)),
        }
    }

    /// Either `table` or `array`, and the operands that name one element of such a value.
    fn element(&mut self, size: usize) -> (&'static str, String) {
        let (kind, holds) = match self.rng.bool() {
            true => ("table", Type::Table),
            false => ("array", self.array_type()),
        };
        let length = if let Type::Array(length) = holds {
            length
        } else {
            4
        };
        let (elements, index) = (
            self.expression(&holds, size),
            self.expression(&Integer, size),
        );
        (kind, format!("{elements} (modulo {index} {length})"))
    }

    /// A printable value that depends on all of `text`.
    fn observed(&mut self, holds: &Type, text: &str) -> String {
        let name = self.fresh("o");
        let inside = match holds {
            _ if holds.is_printable() => return text.to_owned(),
            Type::Pair(first, second) => {
                let first = self.observed(first, &format!("(car {name})"));
                format!(
                    "(cons {first} {})",
                    self.observed(second, &format!("(cdr {name})"))
                )
            }
            Type::List(item) => format!(
                "(for/list ({name} in {name}) {})",
                self.observed(item, &name)
            ),
            Type::Function(parameters, result) => self.twice(result, &name, parameters),
            Type::Box => format!("(box-ref {name})"),
            Type::Array(_) => {
                format!("(for/fold (sum 0) (x in (array->list {name})) (+ (* sum 3) x))")
            }
            _ => format!("(for/list (i from 0 below 4) (table-ref {name} i))"),
        };
        format!("(let (({name} {text})) {inside})")
    }

    /// Calls a function twice, to show any state that it keeps.
    fn twice(&mut self, result: &Type, name: &str, parameters: &[Type]) -> String {
        let calls = self.joined(&[1, 2], |this, _| {
            let call = format!("({name} {})", this.arguments(parameters, 0));
            this.observed(result, &call)
        });
        format!("(cons {calls})")
    }
}
