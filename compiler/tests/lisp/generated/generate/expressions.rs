//! Random expressions and statements of a given type and rough size.

use super::types::Type::{self, Integer};
use super::{Access, COMMON_NAMES, Generator};

const EDGES: [i32; 6] = [i32::MIN, i32::MAX, i32::MAX - 1, -1, 65_536, 1 << 30];

impl Generator {
    pub(super) fn expression(&mut self, wanted: &Type, size: usize) -> String {
        let half = size / 2;
        if size <= 1 || self.rng.u8(..12) == 0 {
            return self.leaf(wanted);
        }
        match self.rng.u8(..24) {
            0 | 1 => {
                let test = self.test(half);
                format!(
                    "(if {test} {} {})",
                    self.expression(wanted, half),
                    self.expression(wanted, half)
                )
            }
            2..5 => self.let_around(half, |this| this.expression(wanted, half + 1)),
            5 | 6 => format!(
                "(begin {} {})",
                self.statement(half),
                self.expression(wanted, half)
            ),
            7 => self.scoped(|this| {
                let definitions = this.several(1..3, |this| this.definition(half));
                let call = this.known_call(wanted, half);
                let statement = this.statement(half);
                format!(
                    "(let () {definitions} {statement} {})",
                    call.unwrap_or_else(|| this.expression(wanted, half))
                )
            }),
            8 => self.named_let(wanted, size - 1),
            9 => self.choice(wanted, half),
            10 => self.folding(wanted, half),
            11 => self.projection(wanted, size - 1),
            12 if wanted.is_printable() => format!("(trace {})", self.expression(wanted, size - 1)),
            17 if self.rng.u8(..3) == 0 => self.long_match(wanted, half),
            13..17 => self
                .known_call(wanted, size)
                .unwrap_or_else(|| self.construction(wanted, size)),
            _ => self.construction(wanted, size),
        }
    }

    fn leaf(&mut self, wanted: &Type) -> String {
        let is_value = |access: &Access| !matches!(access, Access::Recursive(_));
        match (
            self.pick(|variable| variable.holds == *wanted && is_value(&variable.access)),
            wanted,
        ) {
            (Some(variable), _) if self.rng.u8(..5) > 0 => variable.text,
            (_, Integer) => self.constant().to_string(),
            (_, Type::List(item)) => {
                format!("(list {})", self.several(0..4, |this| this.leaf(item)))
            }
            _ => self.construction(wanted, 0),
        }
    }

    pub(super) fn constant(&mut self) -> i32 {
        match self.rng.u8(..12) {
            0 => self.rng.choice(EDGES).unwrap(),
            _ => self.rng.i32(-2..8),
        }
    }

    fn known_call(&mut self, wanted: &Type, size: usize) -> Option<String> {
        let callee = self.pick(
            |variable| matches!(&variable.holds, Type::Function(_, result) if **result == *wanted),
        )?;
        Some(self.call(&callee, size))
    }

    /// Makes a value by one of the means that belong to its type.
    fn construction(&mut self, wanted: &Type, size: usize) -> String {
        let half = size / 2;
        match wanted {
            Integer => self.integer(size),
            Type::Pair(first, second) => format!(
                "(cons {} {})",
                self.expression(first, half),
                self.expression(second, half)
            ),
            Type::List(item) => self.list(item, half),
            Type::Function(parameters, result) => self.scoped(|this| {
                let patterns = this.joined(parameters, Self::binder);
                let statements = this.several(0..2, |this| this.statement(half / 2));
                format!(
                    "(lambda ({patterns}) {statements} {})",
                    this.expression(result, half)
                )
            }),
            Type::Table => format!(
                "(make-table 4 1 4 {} {})",
                self.expression(&Integer.list(), half),
                self.leaf(&Integer)
            ),
            Type::Box => format!("(make-box {})", self.expression(&Integer, half)),
            &Type::Array(length @ ..6) if self.rng.bool() => {
                let items = self.arguments(&vec![Integer; length], size);
                format!("(list->array (list {items}))")
            }
            Type::Array(length) => {
                format!("(make-array {length} {})", self.expression(&Integer, half))
            }
        }
    }

    fn integer(&mut self, size: usize) -> String {
        let operand = |this: &mut Self| this.expression(&Integer, size / 2);
        match self.rng.u8(..17) {
            14 => format!(
                "({} {} {})",
                self.one_of(&["bit-and", "bit-or", "bit-xor"]),
                operand(self),
                operand(self)
            ),
            15 => format!("(box-ref {})", self.expression(&Type::Box, size / 2)),
            16 if size > 2 => {
                let step = Type::function(&[&Integer, &Integer], &Integer);
                let types = [step, Integer, Type::Array(self.rng.usize(1..6))];
                format!("(array-fold {})", self.arguments(&types, size))
            }
            12 | 13 if size > 2 => self.kernel(size),
            0 | 1 => self.test(size),
            2 => format!(
                "(/ {} {})",
                operand(self),
                self.one_of(&["1", "2", "3", "-1", "-2", "256"])
            ),
            3 => format!("(/ {} (or {} 7))", operand(self), operand(self)),
            4 => format!("(modulo {} {})", operand(self), self.rng.u8(1..9)),
            5 => {
                let (kind, element) = self.element(size / 3);
                format!("({kind}-ref {element})")
            }
            _ => format!(
                "({} {} {})",
                self.one_of(&["+", "+", "-", "*"]),
                operand(self),
                operand(self)
            ),
        }
    }

    fn list(&mut self, item: &Type, size: usize) -> String {
        let (other, list) = (self.any_type(), item.list());
        match self.rng.u8(..9) {
            0 | 1 if *item == Integer => {
                format!("(range {} {})", self.rng.i32(-2..2), self.small(size))
            }
            0..3 => format!(
                "(cons {} {})",
                self.expression(item, size),
                self.expression(&list, size)
            ),
            3 | 4 => format!(
                "(map {})",
                self.arguments(&[Type::function(&[&other], item), other.list()], 3 * size)
            ),
            5 => format!(
                "(filter {})",
                self.arguments(&[Type::function(&[item], &Integer), list], 3 * size)
            ),
            6 if self.rng.bool() => format!("(reverse {})", self.expression(&list, size)),
            6 => format!(
                "(append {} {})",
                self.expression(&list, size),
                self.expression(&list, size)
            ),
            _ => self.scoped(|this| {
                format!(
                    "(for/list {} {})",
                    this.clause(size),
                    this.expression(item, size)
                )
            }),
        }
    }

    pub(super) fn let_around(
        &mut self,
        size: usize,
        body: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let types: Vec<_> = (0..self.rng.usize(1..4)).map(|_| self.any_type()).collect();
        let values: Vec<_> = types
            .iter()
            .map(|holds| self.expression(holds, size / types.len() + 1))
            .collect();
        self.scoped(|this| {
            let common = this.one_of(&COMMON_NAMES).to_owned();
            let mut patterns = vec![this.new_variable(common, &types[0])];
            patterns.extend(types[1..].iter().map(|holds| this.binder(holds)));
            format!("(let ({}) {})", bindings(&patterns, &values), body(this))
        })
    }

    fn named_let(&mut self, wanted: &Type, size: usize) -> String {
        let mut types = self.some_types();
        types.push(wanted.clone());
        let values: Vec<_> = types
            .iter()
            .map(|holds| self.expression(holds, 2))
            .collect();
        let (names, measure) = ([self.fresh("loop")], self.measure());
        let (patterns, body) = self.recursion(
            &names,
            &Type::Function(types, Box::new(wanted.clone())),
            &measure,
            size,
        );
        format!(
            "(let {} (({} {}) {}) {body})",
            names[0],
            measure.name,
            measure.start,
            bindings(&patterns, &values)
        )
    }

    fn choice(&mut self, wanted: &Type, size: usize) -> String {
        let holds = self.any_type();
        let subject = self.expression(&holds, size);
        let arm = |this: &mut Self, pattern: &dyn Fn(&mut Self) -> String| {
            this.scoped(|this| format!("({} {})", pattern(this), this.expression(wanted, size / 2)))
        };
        let guarded = |this: &mut Self| match this.rng.u8(..4) {
            0 => format!("{} when {}", this.pattern(&holds), this.test(2)),
            _ => this.pattern(&holds),
        };
        let arms = self.several(0..4, |this| arm(this, &guarded));
        let last = match &holds {
            Type::List(item) => {
                let pair = arm(self, &|this| {
                    format!("(cons {} {})", this.binder(item), this.binder(&holds))
                });
                format!("{} {pair}", arm(self, &|_| "()".to_owned()))
            }
            _ => arm(self, &|this| this.binder(&holds)),
        };
        format!("(match {subject} {arms} {last})")
    }

    fn folding(&mut self, wanted: &Type, size: usize) -> String {
        if self.rng.bool() {
            let item = self.any_type();
            let types = [
                Type::function(&[wanted, &item], wanted),
                wanted.clone(),
                item.list(),
            ];
            return format!(
                "({} {})",
                self.one_of(&["fold", "fold-right"]),
                self.arguments(&types, 4 * size)
            );
        }
        let initial = self.expression(wanted, size / 2);
        self.scoped(|this| {
            let clause = this.clause(size);
            format!(
                "(for/fold ({} {initial}) {clause} {})",
                this.binder(wanted),
                this.expression(wanted, size)
            )
        })
    }

    /// Takes the value out of a pair or a function that is made for the purpose.
    fn projection(&mut self, wanted: &Type, size: usize) -> String {
        let (inner, other) = (Box::new(wanted.clone()), Box::new(self.any_type()));
        match self.rng.u8(..3) {
            0 => format!("(car {})", self.expression(&Type::Pair(inner, other), size)),
            1 => format!("(cdr {})", self.expression(&Type::Pair(other, inner), size)),
            _ => format!(
                "({})",
                self.arguments(&[Type::function(&[&other], wanted), *other], size)
            ),
        }
    }

    /// A clause of a `for`, whose variable it adds to the scope.
    fn clause(&mut self, size: usize) -> String {
        let item = self.any_type();
        let (source, item) = match self.rng.u8(..5) {
            0 => (format!("from 0 below {}", self.small(size / 2)), Integer),
            1 => (format!("from {} to 4", self.small(size / 2)), Integer),
            2 => (format!("from {} down-to 1", self.small(size / 2)), Integer),
            3 if self.rng.bool() => {
                let items = self.several(1..5, |this| this.constant().to_string());
                (format!("in (list {items})"), Integer)
            }
            _ => (format!("in {}", self.expression(&item.list(), size)), item),
        };
        format!("({} {source})", self.binder(&item))
    }

    pub(super) fn statement(&mut self, size: usize) -> String {
        let half = size / 2;
        let target = self.pick(|variable| variable.access == Access::Mutable);
        match (self.rng.u8(..12), target) {
            (0..4, Some(target)) if size > 0 => format!(
                "(set! {} {})",
                target.text,
                self.expression(&target.holds, size)
            ),
            (0..4, Some(target)) if target.holds == Integer => {
                format!("(set! {0} (+ {0} 1))", target.text)
            }
            (4, _) if size > 1 => format!("(when {} {})", self.test(half), self.statement(half)),
            (5, _) if size > 1 => {
                self.scoped(|this| format!("(for {} {})", this.clause(half), this.statement(half)))
            }
            (6, _) if size > 1 => self.scoped(|this| this.while_loop(half)),
            (7, _) if size > 1 => {
                let (kind, element) = self.element(1);
                format!(
                    "({kind}-set! {element} {})",
                    self.expression(&Integer, half)
                )
            }
            (11, _) if size > 1 => {
                let (store, holds) = match self.rng.u8(..3) {
                    0 => ("array-fill!", self.array_type()),
                    _ => ("box-set!", Type::Box),
                };
                format!("({store} {})", self.arguments(&[holds, Integer], size))
            }
            (10, _) if size > 1 && self.rng.u8(..8) == 0 => self.failure(half),
            (8, _) if size > 1 => {
                let ignored = self.any_type();
                self.expression(&ignored, half)
            }
            (9, _) if size > 1 => self.scoped(|this| this.closures_from_loop(half)),
            _ => {
                let callee = self.pick(|variable| matches!(variable.holds, Type::Function(..)));
                let (holds, text) = match callee.filter(|_| size > 1) {
                    Some(
                        ref callee @ super::Variable {
                            holds: Type::Function(_, ref result),
                            ..
                        },
                    ) => ((**result).clone(), self.call(callee, half)),
                    _ => (Integer, self.expression(&Integer, half)),
                };
                format!("(trace {})", self.observed(&holds, &text))
            }
        }
    }

    fn while_loop(&mut self, size: usize) -> String {
        let (counter, start) = (self.fresh("w"), self.small(size / 2));
        self.define(&counter, &Integer, Access::Constant);
        let body = self.several(1..3, |this| this.statement(size));
        format!(
            "(let (({counter} {start})) (while (> {counter} 0) {body} (set! {counter} (- {counter} 1))))"
        )
    }

    /// Each closure must keep the variables of its own turn.
    fn closures_from_loop(&mut self, size: usize) -> String {
        let (kept, function) = (self.fresh("k"), Type::function(&[], &Integer));
        let turn = self.scoped(|this| {
            let clause = this.clause(size);
            let keep = |this: &mut Self| {
                let closure = this.construction(&function, size + 2);
                format!(
                    "(set! {kept} (cons {closure} {kept})) {}",
                    this.statement(size / 2)
                )
            };
            format!("(for {clause} {})", this.let_around(size, keep))
        });
        format!(
            "(let (({kept} 0)) {turn} (trace {}))",
            self.observed(&function.list(), &kept)
        )
    }
}

fn bindings(patterns: &[String], values: &[String]) -> String {
    let pairs = patterns.iter().zip(values);
    pairs
        .map(|(pattern, value)| format!("({pattern} {value})"))
        .collect()
}
