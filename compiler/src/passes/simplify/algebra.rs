//! Identities. Integers wrap, so sums may be regrouped freely, but a comparison may lose a term only
//! where the facts rule out an overflow.

use smallvec::smallvec;

use super::Simplifier;
use crate::ir::Operand::{self, Integer};
use crate::ir::Operands;
use crate::ir::Operation::{self, *};

pub(super) type Expression = (Operation, Operands);

enum Rewrite {
    Value(Operand),
    Binary(Operation, Operand, Operand),
}

impl Simplifier<'_> {
    /// Puts the expression in its simplest form, and gives its value if that needs no instruction.
    pub(super) fn reduce(&self, expression: &mut Expression) -> Option<Operand> {
        loop {
            let rewrite = match (expression.0, &expression.1[..]) {
                (Apply, _) => {
                    *expression = self.direct_call(&expression.1)?;
                    return None;
                }
                (NewTable(shape), &[length, ..]) => {
                    expression.0 = NewTable(shape.with_length_from(self.fact(length).least()));
                    return None;
                }
                (Closure(function), []) => Rewrite::Value(Operand::Function(function)),
                (operation, &[operand]) => Rewrite::Value(self.unary(operation, operand)?),
                (Cons, &[first, second]) => Rewrite::Value(self.rebuilt_pair(first, second)?),
                (operation, &[x, y]) if operation.is_arithmetic() => {
                    self.binary(operation, x, y)?
                }
                _ => return None,
            };
            match rewrite {
                Rewrite::Value(value) => return Some(value),
                Rewrite::Binary(operation, x, y) => *expression = (operation, smallvec![x, y]),
            }
        }
    }

    fn direct_call(&self, operands: &[Operand]) -> Option<Expression> {
        let (&closure, arguments) = operands.split_last()?;
        let (function, bound) = match (closure, self.definition(closure)) {
            (Operand::Function(function), _) => (function, &[][..]),
            (_, Some((Closure(function), bound))) => (function, bound),
            _ => return None,
        };
        // A function never looks at spare arguments.
        let arity = self.context.arities[function];
        let passed = bound.iter().chain(arguments).copied().take(arity);
        (passed.clone().count() == arity).then(|| (Call(function), passed.collect()))
    }

    fn unary(&self, operation: Operation, operand: Operand) -> Option<Operand> {
        match (operation, self.definition(operand)) {
            (Copy, _) => Some(operand),
            (Car, Some((Cons, &[half, _]))) | (Cdr, Some((Cons, &[_, half]))) => Some(half),
            (Atom, _) => self.fact(operand).is_integer.map(|is| Integer(is.into())),
            _ => None,
        }
    }

    fn rebuilt_pair(&self, first: Operand, second: Operand) -> Option<Operand> {
        match (self.definition(first)?, self.definition(second)?) {
            ((Car, pair), (Cdr, same)) if pair == same => Some(pair[0]),
            _ => None,
        }
    }

    fn binary(&self, operation: Operation, x: Operand, y: Operand) -> Option<Rewrite> {
        use Rewrite::{Binary, Value};
        if let (Integer(x), Integer(y)) = (x, y) {
            return operation
                .evaluate(x, y)
                .map(|result| Value(Integer(result)));
        }
        if operation.is_test() {
            return self.comparison(operation, x, y);
        }
        let ((x_base, x_offset), (y_base, y_offset)) = (self.offset(x), self.offset(y));
        Some(match (operation, x, y) {
            (Add | Multiply | BitAnd, Integer(_), _) => Binary(operation, y, x),
            (Add, _, Integer(0)) | (Multiply | Divide, _, Integer(1)) => Value(x),
            (BitAnd, _, Integer(-1)) => Value(x),
            (Multiply | BitAnd, _, Integer(0)) => Value(y),
            (Add, _, Integer(term)) if x_base != x => {
                Binary(Add, x_base, Integer(x_offset.wrapping_add(term)))
            }
            (Subtract, _, Integer(term)) => Binary(Add, x, Integer(term.wrapping_neg())),
            (Subtract, ..) if x_base == y_base => Value(Integer(x_offset.wrapping_sub(y_offset))),
            (Subtract, Integer(from), _) if y_base != y => {
                Binary(Subtract, Integer(from.wrapping_sub(y_offset)), y_base)
            }
            (Multiply, _, Integer(factor)) => match self.definition(x)? {
                (Multiply, &[base, Integer(other)]) => {
                    Binary(Multiply, base, Integer(factor.wrapping_mul(other)))
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    fn comparison(&self, operation: Operation, x: Operand, y: Operand) -> Option<Rewrite> {
        use Rewrite::{Binary, Value};
        let truth = |holds: bool| Value(Integer(holds.into()));
        if let Some(holds) = self.fact(x).compare(operation, self.fact(y)) {
            return Some(truth(holds));
        }
        // Moves the offset of `sum` over to the constant that it is compared with.
        let shifted = |sum: Operand, constant: i32| {
            let (base, offset) = self.offset(sum);
            let moved = match operation {
                Equal => Some(constant.wrapping_sub(offset)),
                _ => constant
                    .checked_sub(offset)
                    .filter(|_| self.fact(base).can_add(offset)),
            };
            Some((base, Integer(moved?))).filter(|_| base != sum)
        };
        Some(match (operation, x, y) {
            _ if x == y => truth(operation != Greater),
            (Equal, Integer(_), _) => Binary(Equal, y, x),
            // The facts have decided any comparison whose constant would overflow here.
            (GreaterOrEqual, _, Integer(bound)) => {
                Binary(Greater, x, Integer(bound.checked_sub(1)?))
            }
            (GreaterOrEqual, Integer(bound), _) => {
                Binary(Greater, Integer(bound.checked_add(1)?), y)
            }
            (Equal, _, Integer(1)) if self.fact(x).is_boolean() => Value(x),
            (Equal, _, Integer(0)) if self.offset(x).0 == x => match self.definition(x)? {
                (Equal, &[test, Integer(0)]) if self.fact(test).is_boolean() => Value(test),
                (test, &[left, right]) => Binary(test.opposite()?, right, left),
                _ => return None,
            },
            // A branch tests for 0 by itself, so such a test keeps its form.
            (Equal, _, Integer(0)) => return None,
            (_, _, Integer(constant)) => {
                shifted(x, constant).map(|(x, y)| Binary(operation, x, y))?
            }
            (_, Integer(constant), _) => {
                shifted(y, constant).map(|(y, x)| Binary(operation, x, y))?
            }
            _ => return None,
        })
    }

    /// The operand as something plus a constant.
    fn offset(&self, operand: Operand) -> (Operand, i32) {
        match self.definition(operand) {
            Some((Add, &[base, Integer(offset)])) => (base, offset),
            _ => (operand, 0),
        }
    }
}
