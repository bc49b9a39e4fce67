//! What later stages ask of the tree.

use super::*;
use crate::constant::Constant;

impl Tree {
    /// Whether the program only defines functions, and calls none.
    pub(in crate::javascript) fn does_nothing(&self) -> bool {
        let mut statements = self.modules.iter().flat_map(|module| &module.statements);
        self.main.is_none()
            && statements.all(|statement| matches!(statement, Statement::MarkDeclared(_)))
    }

    /// The value of a simple constant expression, such as `1e9 + 7` or `(1 << 8) - 1`.
    pub(in crate::javascript) fn constant(&self, expression: &Expression) -> Option<i32> {
        match &expression.kind {
            ExpressionKind::Integer(integer) => Some(*integer),
            ExpressionKind::Read(LValue::Variable(variable, _)) => {
                self.variables[*variable].constant
            }
            ExpressionKind::Binary(operator, sides) => {
                let (right, left) = (self.constant(&sides[1])?, self.constant(&sides[0])?);
                match operator {
                    Operator::Add => left.checked_add(right),
                    Operator::Subtract => left.checked_sub(right),
                    Operator::Multiply => left.checked_mul(right),
                    Operator::Power => left.checked_pow(right.try_into().ok()?),
                    Operator::ShiftLeft => Some(left.wrapping_shl(right as u32)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The top-level variables that are never assigned, and start with a constant expression.
    pub(in crate::javascript) fn constants(&self) -> impl Iterator<Item = Constant> {
        let statements = self.modules.iter().flat_map(|module| &module.statements);
        statements.filter_map(|statement| match statement {
            &Statement::Declare(Pattern::Declare(id), ref value)
                if !self.variables[id].is_assigned =>
            {
                Some(Constant {
                    name: self.variables[id].name.text.to_string(),
                    expression: value.span,
                    value: self.constant(value)?.into(),
                })
            }
            _ => None,
        })
    }

    /// The functions that top-level variables always hold, those of imported files first.
    pub(in crate::javascript) fn top_level_functions(
        &self,
    ) -> impl Iterator<Item = (&str, LambdaId)> {
        let variables = self.modules.iter().flat_map(|module| &module.variables);
        let variables = variables.map(|&id| &self.variables[id]);
        variables.filter_map(|variable| Some((&*variable.name.text, variable.lambda?)))
    }

    /// The function that an expression names, if it is a variable that always holds the same one.
    pub(in crate::javascript) fn named_function(
        &self,
        expression: &Expression,
    ) -> Option<LambdaId> {
        match expression.lvalue()? {
            LValue::Variable(variable, _) => self.variables[*variable].lambda,
            _ => None,
        }
    }
}

impl ArrayPattern {
    pub(in crate::javascript) fn takes_at_most(&self, count: usize) -> bool {
        self.rest.is_none() && self.items.len() <= count
    }
}

impl LispValue {
    pub(in crate::javascript) fn is_predicate(self) -> bool {
        self.role == LispRole::Predicate
    }
}

impl Lambda {
    /// How many arguments a call must have, since the rest have defaults.
    pub(in crate::javascript) fn required(&self) -> usize {
        let mut defaults = self.parameters.iter().map(|part| &part.default);
        let last = defaults.rposition(Option::is_none);
        last.map_or(0, |index| index + 1)
    }
}

impl Statement {
    /// Whether control might reach its end. In doubt, the answer is yes.
    pub(in crate::javascript) fn may_complete(&self) -> bool {
        match self {
            Self::Return(_) => false,
            Self::Expression(Expression {
                kind: ExpressionKind::Report(report),
                ..
            }) => report.unless.is_some() || report.outcome == Outcome::Log,
            Self::Block(block) => block.statements.iter().all(Self::may_complete),
            Self::If(_, branches) => branches.iter().any(Self::may_complete),
            _ => true,
        }
    }
}

impl Expression {
    /// Whether its value is that of one of its operands: `&&`, `||`, `??`, `,` or `?:`.
    pub(in crate::javascript) fn yields_operand(&self) -> bool {
        matches!(
            self.kind,
            ExpressionKind::Binary(
                Operator::And | Operator::Or | Operator::Coalesce | Operator::Comma,
                _
            ) | ExpressionKind::Conditional(_)
        )
    }

    /// The lvalue that it reads, if it is a plain read.
    pub(in crate::javascript) fn lvalue(&self) -> Option<&LValue> {
        match &self.kind {
            ExpressionKind::Read(lvalue) => Some(lvalue),
            _ => None,
        }
    }

    /// Whether it is written as `null` or `undefined`.
    pub(in crate::javascript) fn is_missing_literal(&self) -> bool {
        matches!(self.kind, ExpressionKind::Missing(_))
    }

    pub(in crate::javascript) fn is_spread(&self) -> bool {
        matches!(self.kind, ExpressionKind::Spread(_))
    }
}
