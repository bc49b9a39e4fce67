//! Lowers `if` and `while`, whose conditions become jumps and change no register.
//!
//! ```text
//! if a < 3 || b >= c                jlt then, a, 3
//!     inc d                         jlt other, b, c
//! else                 =>    then:  inc d
//!     dec d                         mov pc, end
//! endif                      other: dec d
//!                            end:
//! ```

use super::lower::Lowerer;
use super::symbolic::Operand;
use crate::assembler::origin::Origin;
use crate::assembler::problem::Problem;
use crate::assembler::symbols::{MAX_DEPTH, ScopedExpression, too_deep};
use crate::assembler::syntax::{BinaryOperator, ExpressionKind, Relation, UnaryOperator};
use crate::assembler::unit::Operation;
use crate::assembler::value::AddressId;

/// Nested macros can double a condition at each level with few tokens, so comparisons have their own limit.
const MAX_COMPARISONS: usize = 10_000;

/// An `if` or a `while` that has not ended yet.
pub(super) struct Structure {
    kind: Kind,
    end: AddressId,
    /// The top and the end of the innermost `while`, which may be this structure.
    innermost_loop: Option<(AddressId, AddressId)>,
    pub(super) origin: Origin,
}

#[derive(Clone, Copy)]
enum Kind {
    /// An `if` or `elif` branch, and where to jump if its condition fails.
    Branch {
        otherwise: AddressId,
    },
    Else,
    While {
        top: AddressId,
    },
}

impl Structure {
    pub(super) fn unclosed(&self) -> Problem {
        let message = match self.kind {
            Kind::Branch { .. } | Kind::Else => "this `if` has no `endif`",
            Kind::While { .. } => "this `while` has no `endwhile`",
        };
        Problem::new(self.origin.span, message)
    }
}

impl Lowerer<'_> {
    pub(super) fn begin_if(&mut self, operation: &Operation) -> Result<(), Problem> {
        let (otherwise, end) = (self.symbols.new_address_id(), self.symbols.new_address_id());
        self.begin(Kind::Branch { otherwise }, end, &operation.origin);
        let [condition] = operation.exact_operands()?;
        self.branch(&condition, false, otherwise, &operation.origin, 0)
    }

    pub(super) fn begin_else(
        &mut self,
        condition: Option<[ScopedExpression; 1]>,
        operation: &Operation,
    ) -> Result<(), Problem> {
        let Some((Kind::Branch { otherwise }, end)) = self.innermost() else {
            return Err(self.misplaced(operation, "`if` or `elif`"));
        };
        self.synthetic_jump(Operand::address(end), &operation.origin);
        self.label(otherwise);
        let otherwise = self.symbols.new_address_id();
        if let Some(structure) = self.structures.last_mut() {
            structure.kind = condition
                .as_ref()
                .map_or(Kind::Else, |_| Kind::Branch { otherwise });
        }
        condition.map_or(Ok(()), |[condition]| {
            self.branch(&condition, false, otherwise, &operation.origin, 0)
        })
    }

    pub(super) fn end_if(&mut self, operation: &Operation) -> Result<(), Problem> {
        match self.innermost() {
            Some((Kind::Branch { otherwise }, _)) => self.label(otherwise),
            Some((Kind::Else, _)) => {}
            _ => return Err(self.misplaced(operation, "`if`")),
        }
        self.end(operation)
    }

    pub(super) fn begin_while(&mut self, operation: &Operation) -> Result<(), Problem> {
        let (top, end) = (self.symbols.new_address_id(), self.symbols.new_address_id());
        self.begin(Kind::While { top }, end, &operation.origin);
        self.label(top);
        let [condition] = operation.exact_operands()?;
        self.branch(&condition, false, end, &operation.origin, 0)
    }

    pub(super) fn end_while(&mut self, operation: &Operation) -> Result<(), Problem> {
        let Some((Kind::While { top }, _)) = self.innermost() else {
            return Err(self.misplaced(operation, "`while`"));
        };
        self.synthetic_jump(Operand::address(top), &operation.origin);
        self.end(operation)
    }

    /// Lowers `break` or `continue`. `choose` picks the target from the innermost loop's top and end.
    pub(super) fn jump_in_loop(
        &mut self,
        choose: fn(AddressId, AddressId) -> AddressId,
        operation: &Operation,
    ) -> Result<(), Problem> {
        let [] = operation.exact_operands()?;
        let Some((top, end)) = self.innermost_loop() else {
            let message = format!("`{}` belongs in a `while`", operation.mnemonic.text);
            return Err(operation.problem(message));
        };
        self.jump(Operand::address(choose(top, end)), &operation.origin)
    }

    fn innermost(&self) -> Option<(Kind, AddressId)> {
        let structure = self.structures.last()?;
        Some((structure.kind, structure.end))
    }

    fn innermost_loop(&self) -> Option<(AddressId, AddressId)> {
        self.structures.last()?.innermost_loop
    }

    fn begin(&mut self, kind: Kind, end: AddressId, origin: &Origin) {
        let origin = origin.clone();
        let innermost_loop = match kind {
            Kind::While { top } => Some((top, end)),
            Kind::Branch { .. } | Kind::Else => self.innermost_loop(),
        };
        self.structures.push(Structure {
            kind,
            end,
            innermost_loop,
            origin,
        });
    }

    fn end(&mut self, operation: &Operation) -> Result<(), Problem> {
        if let Some(structure) = self.structures.pop() {
            self.label(structure.end);
        }
        operation.exact_operands().map(|[]| ())
    }

    fn misplaced(&self, operation: &Operation, opener: &str) -> Problem {
        let message = format!("this `{}` follows no {opener}", operation.mnemonic.text);
        let problem = operation.problem(message);
        match self.structures.last() {
            Some(open) => problem.with_related(open.origin.span, "the innermost open structure"),
            None => problem,
        }
    }

    /// Jumps to `target` if the condition evaluates to `wanted`, and otherwise falls through.
    fn branch(
        &mut self,
        condition: &ScopedExpression,
        wanted: bool,
        target: AddressId,
        origin: &Origin,
        depth: usize,
    ) -> Result<(), Problem> {
        let condition = self.symbols.resolve_parameters(condition);
        if depth > MAX_DEPTH {
            return Err(too_deep(condition.expression.span));
        }
        let part = |expression| ScopedExpression::new(expression, condition.scope);
        let (relation, x, y) = match &condition.expression.kind {
            ExpressionKind::Unary(UnaryOperator::Not, inner) => {
                return self.branch(&part(inner), !wanted, target, origin, depth + 1);
            }
            ExpressionKind::Binary(operator @ (BinaryOperator::And | BinaryOperator::Or), x, y) => {
                // `||` skips its right side if the left is true, and `&&` if it is false.
                let short_circuit = *operator == BinaryOperator::Or;
                let after = self.symbols.new_address_id();
                let skips_to_target = short_circuit == wanted;
                let skip_to = if skips_to_target { target } else { after };
                self.branch(&part(x), short_circuit, skip_to, origin, depth + 1)?;
                self.branch(&part(y), wanted, target, origin, depth + 1)?;
                self.label(after);
                return Ok(());
            }
            ExpressionKind::Binary(BinaryOperator::Compare(relation), x, y) => {
                (*relation, self.operand(part(x))?, self.operand(part(y))?)
            }
            _ => (
                Relation::NotEqual,
                self.operand(condition.clone())?,
                Operand::constant(0),
            ),
        };
        self.comparisons += 1;
        if self.comparisons > MAX_COMPARISONS {
            let message = format!("conditions have more than {MAX_COMPARISONS} comparisons");
            return Err(Problem::new(origin.span, message));
        }
        let relation = if wanted { relation } else { relation.negated() };
        match (x.known(), y.known()) {
            (Some(x), Some(y)) if relation.holds(x, y) => {
                self.synthetic_jump(Operand::address(target), origin)
            }
            (Some(_), Some(_)) => {}
            _ => self.jump_if(relation, Operand::address(target), x, y, origin)?,
        }
        Ok(())
    }
}
