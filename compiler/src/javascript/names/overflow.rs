//! Warns of the usual ways in which a product leaves 32 bits unawares: hashes, random numbers, and
//! counting by a large modulus.

use super::Resolver;
use crate::diagnostic::Diagnostic;
use crate::javascript::syntax::Operator;
use crate::javascript::tree::{Expression, Kind, Pattern, Place, Statement};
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

    /// A factor that is not a constant is taken to be a remainder itself.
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
            Kind::Binary(Operator::Add | Operator::Subtract, terms) => {
                terms.iter().flat_map(|term| self.products(term)).collect()
            }
            Kind::Binary(Operator::Multiply, factors) => vec![(sum.span, self.constants(factors))],
            _ => Vec::new(),
        }
    }

    /// The products that an expression leaves in a place.
    fn products_stored(&self, expression: &Expression, wanted: &Place) -> Vec<Product> {
        match &expression.kind {
            Kind::Update {
                place,
                operator,
                operand,
                ..
            } if is_alike(place, wanted) => match operator {
                Operator::Multiply => vec![(expression.span, [None, self.tree.constant(operand)])],
                Operator::Add | Operator::Subtract => self.products(operand),
                _ => Vec::new(),
            },
            Kind::Assign(target, value) if matches!(&**target, Pattern::Place(place) if is_alike(place, wanted)) => {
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
fn reduction(expression: &Expression) -> Option<(&Place, &Expression)> {
    match &expression.kind {
        Kind::Update {
            place,
            operator: Operator::Remainder,
            operand,
            ..
        } => Some((place, operand)),
        Kind::Assign(_, value) => match &value.kind {
            Kind::Binary(Operator::Remainder, sides) => Some((sides[0].place()?, &sides[1])),
            _ => None,
        },
        _ => None,
    }
}

/// Whether two places are the same, but for their indices.
fn is_alike(one: &Place, other: &Place) -> bool {
    match (one, other) {
        (Place::Variable(one, _), Place::Variable(other, _)) => one == other,
        (Place::Field(_, one), Place::Field(_, other)) => one.text == other.text,
        (Place::Element(one, _), Place::Element(other, _)) => {
            (one[0].place().zip(other[0].place())).is_some_and(|(one, other)| is_alike(one, other))
        }
        _ => false,
    }
}
