//! Warns of products that probably overflow 32 bits, as is common in hashes, random number generators
//! and arithmetic with a large modulus.

use super::Resolver;
use crate::diagnostic::Diagnostic;
use crate::javascript::syntax::Operator;
use crate::javascript::tree::{Expression, ExpressionKind, LValue, Pattern, Statement};
use crate::source::Span;

/// Where a product is, and those of its factors that are constants.
type Product = (Span, [Option<i32>; 2]);

impl Resolver<'_, '_> {
    /// For `(hash * 31 + n) % 1000000007`.
    pub(super) fn warn_of_wrapping(&mut self, [dividend, divisor]: &[Expression; 2]) {
        if let Some(modulus) = self.tree.constant(divisor) {
            self.check_products(self.products(dividend), modulus);
        }
    }

    /// For the same in two statements: `hash *= 31; hash %= 1000000007`.
    pub(super) fn warn_of_wrapping_in_steps(&mut self, statements: &[Statement]) {
        for pair in statements.windows(2) {
            if let [Statement::Expression(first), Statement::Expression(second)] = pair
                && let Some((reduced, divisor)) = reduction(second)
                && let Some(modulus) = self.tree.constant(divisor)
            {
                self.check_products(self.products_stored(first, reduced), modulus);
            }
        }
    }

    /// For `(seed * 1103515245) & mask`. Wrapping keeps the lowest bits, but Node's product loses them.
    pub(super) fn warn_of_rounding(&mut self, factors: &[Expression; 2], span: Span) {
        const LARGEST_EXACT: i64 = 1 << 53;
        let constants = self.constants(factors);
        let [left, right] = constants.map(|factor| i64::from(factor.unwrap_or(i32::MAX)));
        if constants != [None; 2] && (left * right).abs() > LARGEST_EXACT {
            let warning = Diagnostic::warning(span, "this product may not fit in 53 bits");
            let hint = "Node would round it, and give another answer: write `Math.imul(a, b)`";
            self.problems.add(warning.with_hint(hint));
        }
    }

    /// A factor that is not a constant is assumed to be as large as `modulus - 1`.
    fn check_products(&mut self, products: Vec<Product>, modulus: i32) {
        for (span, constants) in products {
            let [left, right] = constants.map(|factor| factor.unwrap_or(modulus.saturating_sub(1)));
            if left.checked_mul(right).is_none() {
                let warning = Diagnostic::warning(span, "this product may not fit in 32 bits");
                let hint = "it would wrap before the `%`, and give another answer than Node's: use a smaller modulus";
                self.problems.add(warning.with_hint(hint));
            }
        }
    }

    /// The terms of a sum that are products.
    fn products(&self, sum: &Expression) -> Vec<Product> {
        match &sum.kind {
            ExpressionKind::Binary(Operator::Add | Operator::Subtract, terms) => {
                terms.iter().flat_map(|term| self.products(term)).collect()
            }
            ExpressionKind::Binary(Operator::Multiply, factors) => {
                vec![(sum.span, self.constants(factors))]
            }
            _ => Vec::new(),
        }
    }

    /// The products that an expression assigns or adds to `wanted`.
    fn products_stored(&self, expression: &Expression, wanted: &LValue) -> Vec<Product> {
        match &expression.kind {
            ExpressionKind::Update(update) if is_same_lvalue(&update.lvalue, wanted) => {
                let operand = &update.operand;
                match update.operator {
                    Operator::Multiply => {
                        vec![(expression.span, [None, self.tree.constant(operand)])]
                    }
                    Operator::Add | Operator::Subtract => self.products(operand),
                    _ => Vec::new(),
                }
            }
            ExpressionKind::Assign(target, value) if matches!(&**target, Pattern::Assign(lvalue) if is_same_lvalue(lvalue, wanted)) => {
                self.products(value)
            }
            _ => Vec::new(),
        }
    }

    fn constants(&self, factors: &[Expression; 2]) -> [Option<i32>; 2] {
        factors.each_ref().map(|factor| self.tree.constant(factor))
    }
}

/// The `x` and the `m` of `x %= m` or `y = x % m`.
fn reduction(expression: &Expression) -> Option<(&LValue, &Expression)> {
    match &expression.kind {
        ExpressionKind::Update(update) if update.operator == Operator::Remainder => {
            Some((&update.lvalue, &update.operand))
        }
        ExpressionKind::Assign(_, value) => match &value.kind {
            ExpressionKind::Binary(Operator::Remainder, sides) => {
                Some((sides[0].lvalue()?, &sides[1]))
            }
            _ => None,
        },
        _ => None,
    }
}

/// Whether two lvalues are the same, ignoring indices and the objects of fields.
fn is_same_lvalue(one: &LValue, other: &LValue) -> bool {
    match (one, other) {
        (LValue::Variable(one, _), LValue::Variable(other, _)) => one == other,
        (LValue::Field(_, one), LValue::Field(_, other)) => one.text == other.text,
        (LValue::Element(one, _), LValue::Element(other, _)) => {
            (one[0].lvalue().zip(other[0].lvalue()))
                .is_some_and(|(one, other)| is_same_lvalue(one, other))
        }
        _ => false,
    }
}
