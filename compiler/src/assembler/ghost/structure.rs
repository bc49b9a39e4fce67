//! Lowers `if` and `while`, whose conditions become nothing but jumps.
//!
//! ```text
//! if a < 3 || b >= c                jlt then, a, 3
//!     inc d                         jlt other, b, c
//! else                 =>    then:  inc d
//!     dec d                         mov pc, end
//! endif                      other: dec d
//!                            end:
//! ```

use super::draft::Operand;
use super::lower::Lowerer;
use crate::assembler::origin::Origin;
use crate::assembler::problem::Problem;
use crate::assembler::symbols::{Place, Scoped};
use crate::assembler::syntax::{BinaryOperator, ExpressionKind, Relation, UnaryOperator};
use crate::assembler::unit::Step;
use crate::assembler::value::{MAX_DEPTH, too_deep};

/// A macro can double a condition at no cost in tokens, so conditions have a limit of their own.
const MAX_COMPARISONS: usize = 10_000;

/// An `if` or a `while` that has not ended yet.
pub(super) struct Structure {
    kind: Kind,
    end: Place,
    /// The top and the end of the innermost `while`, which may be this structure.
    innermost_loop: Option<(Place, Place)>,
    pub(super) origin: Origin,
}

#[derive(Clone, Copy)]
enum Kind {
    /// An arm with a condition, and where to go if that fails.
    Arm {
        otherwise: Place,
    },
    Else,
    While {
        top: Place,
    },
}

impl Structure {
    pub(super) fn unclosed(&self) -> Problem {
        let message = match self.kind {
            Kind::Arm { .. } | Kind::Else => "this `if` has no `endif`",
            Kind::While { .. } => "this `while` has no `endwhile`",
        };
        Problem::new(self.origin.span, message)
    }
}

impl Lowerer<'_> {
    pub(super) fn begin_if(&mut self, step: &Step) -> Result<(), Problem> {
        let (otherwise, end) = (self.symbols.new_place(), self.symbols.new_place());
        self.begin(Kind::Arm { otherwise }, end, &step.origin);
        let [condition] = step.exactly()?;
        self.branch(&condition, false, otherwise, &step.origin, 0)
    }

    pub(super) fn begin_else(
        &mut self,
        condition: Option<[Scoped; 1]>,
        step: &Step,
    ) -> Result<(), Problem> {
        let Some((Kind::Arm { otherwise }, end)) = self.innermost() else {
            return Err(self.misplaced(step, "`if` or `elif`"));
        };
        self.glue(Operand::address(end), &step.origin);
        self.label(otherwise);
        let otherwise = self.symbols.new_place();
        if let Some(structure) = self.structures.last_mut() {
            structure.kind = condition
                .as_ref()
                .map_or(Kind::Else, |_| Kind::Arm { otherwise });
        }
        condition.map_or(Ok(()), |[condition]| {
            self.branch(&condition, false, otherwise, &step.origin, 0)
        })
    }

    pub(super) fn end_if(&mut self, step: &Step) -> Result<(), Problem> {
        match self.innermost() {
            Some((Kind::Arm { otherwise }, _)) => self.label(otherwise),
            Some((Kind::Else, _)) => {}
            _ => return Err(self.misplaced(step, "`if`")),
        }
        self.end(step)
    }

    pub(super) fn begin_while(&mut self, step: &Step) -> Result<(), Problem> {
        let (top, end) = (self.symbols.new_place(), self.symbols.new_place());
        self.begin(Kind::While { top }, end, &step.origin);
        self.label(top);
        let [condition] = step.exactly()?;
        self.branch(&condition, false, end, &step.origin, 0)
    }

    pub(super) fn end_while(&mut self, step: &Step) -> Result<(), Problem> {
        let Some((Kind::While { top }, _)) = self.innermost() else {
            return Err(self.misplaced(step, "`while`"));
        };
        self.glue(Operand::address(top), &step.origin);
        self.end(step)
    }

    /// Jumps to whichever `choose` picks of the innermost loop's top and end.
    pub(super) fn leave_round(
        &mut self,
        choose: fn(Place, Place) -> Place,
        step: &Step,
    ) -> Result<(), Problem> {
        let [] = step.exactly()?;
        let target = self.innermost_loop().map(|(top, end)| choose(top, end));
        let outside = || {
            let message = format!("`{}` belongs in a `while`", step.mnemonic.text);
            Problem::new(step.origin.span, message)
        };
        self.jump(Operand::address(target.ok_or_else(outside)?), &step.origin)
    }

    fn innermost(&self) -> Option<(Kind, Place)> {
        self.structures
            .last()
            .map(|structure| (structure.kind, structure.end))
    }

    fn innermost_loop(&self) -> Option<(Place, Place)> {
        self.structures.last()?.innermost_loop
    }

    fn begin(&mut self, kind: Kind, end: Place, origin: &Origin) {
        let origin = origin.clone();
        let innermost_loop = match kind {
            Kind::While { top } => Some((top, end)),
            Kind::Arm { .. } | Kind::Else => self.innermost_loop(),
        };
        self.structures.push(Structure {
            kind,
            end,
            innermost_loop,
            origin,
        });
    }

    fn end(&mut self, step: &Step) -> Result<(), Problem> {
        if let Some(structure) = self.structures.pop() {
            self.label(structure.end);
        }
        step.exactly().map(|[]| ())
    }

    fn misplaced(&self, step: &Step, opener: &str) -> Problem {
        let message = format!("this `{}` follows no {opener}", step.mnemonic.text);
        let problem = Problem::new(step.origin.span, message);
        match self.structures.last() {
            Some(open) => problem.with_related(open.origin.span, "the innermost open structure"),
            None => problem,
        }
    }

    /// Jumps to `target` if the condition's truth is `wanted`, and otherwise falls through.
    fn branch(
        &mut self,
        condition: &Scoped,
        wanted: bool,
        target: Place,
        origin: &Origin,
        depth: usize,
    ) -> Result<(), Problem> {
        let condition = self.symbols.as_written(condition);
        if depth > MAX_DEPTH {
            return Err(too_deep(condition.expression.span));
        }
        let part = |expression| Scoped::new(expression, condition.scope);
        let (relation, x, y) = match &condition.expression.kind {
            ExpressionKind::Unary(UnaryOperator::Not, inner) => {
                return self.branch(&part(inner), !wanted, target, origin, depth + 1);
            }
            ExpressionKind::Binary(operator @ (BinaryOperator::And | BinaryOperator::Or), x, y) => {
                // One truth of the first part settles the whole, and skips the second.
                let settling = *operator == BinaryOperator::Or;
                let after = self.symbols.new_place();
                let settled = if settling == wanted { target } else { after };
                self.branch(&part(x), settling, settled, origin, depth + 1)?;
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
                self.glue(Operand::address(target), origin)
            }
            (Some(_), Some(_)) => {}
            _ => self.jump_if(relation, Operand::address(target), x, y, origin)?,
        }
        Ok(())
    }
}
