//! Evaluates expressions. Each operand is evaluated twice: before the layout, to learn what kind of
//! operand it is, and after it, when labels and variables have addresses.

use super::{Evaluation, Scope, ScopedExpression, Symbol, SymbolKind, Symbols};
use crate::assembler::problem::{Errors, Problem, Stopped};
use crate::assembler::syntax::{
    BinaryOperator, Expression, ExpressionKind, Name, Processor, UnaryOperator,
};
use crate::assembler::value::{Number, Value, register_named};
use crate::source::Span;

/// Bounds the recursion through operators and the names that stand for expressions.
pub(crate) const MAX_DEPTH: usize = 300;

impl Symbols {
    pub(crate) fn value(&self, operand: &ScopedExpression) -> Result<Value, Problem> {
        self.evaluate(&operand.expression, operand.scope, 0)
    }

    /// The value of an expression. It is an error if that depends on an address which is still unknown.
    pub(crate) fn constant(&self, operand: &ScopedExpression) -> Result<i64, Problem> {
        match self.number(&operand.expression, operand.scope, 0)? {
            Number::Known(number) => Ok(number),
            _ => Err(Problem::new(
                operand.expression.span,
                "this value is needed before labels and variables have addresses",
            )),
        }
    }

    /// Evaluates every constant and alias again, used or not. Call it after adding names or
    /// addresses. They are evaluated in source order, so a long chain needs no deep recursion.
    pub(crate) fn evaluate_definitions(&self, errors: &mut Errors) -> Result<(), Stopped> {
        self.iter()
            .for_each(|symbol| symbol.evaluation.set(Evaluation::NotStarted));
        for symbol in self.iter() {
            if let SymbolKind::Constant(_) | SymbolKind::Alias(_) = symbol.kind {
                let value = self.symbol(symbol, symbol.origin.span, 0);
                errors.catch(value, &symbol.origin.trail)?;
            }
        }
        errors.checkpoint()
    }

    fn evaluate(
        &self,
        expression: &Expression,
        scope: Scope,
        depth: usize,
    ) -> Result<Value, Problem> {
        let span = expression.span;
        if depth > MAX_DEPTH {
            return Err(too_deep(span));
        }
        let number = |operand| self.number(operand, scope, depth + 1);
        let result = match &expression.kind {
            ExpressionKind::Name(name) => return self.name(name, scope, depth + 1),
            ExpressionKind::Memory(address) => {
                return memory(self.evaluate(address, scope, depth + 1)?, span);
            }
            ExpressionKind::Number(number) => Number::Known(*number),
            ExpressionKind::Call(function, name) => self.call(function, name, scope)?,
            ExpressionKind::Unary(operator, operand) => unary(*operator, number(operand)?),
            ExpressionKind::Binary(operator, left, right) => match (operator, number(left)?) {
                (BinaryOperator::And, Number::Known(0)) => Number::Known(0),
                (BinaryOperator::Or, Number::Known(left)) if left != 0 => Number::Known(1),
                (_, left) => binary(*operator, left, number(right)?, span)?,
            },
        };
        Ok(Value::Number(result))
    }

    fn number(
        &self,
        expression: &Expression,
        scope: Scope,
        depth: usize,
    ) -> Result<Number, Problem> {
        match self.evaluate(expression, scope, depth)? {
            Value::Number(number) => Ok(number),
            _ => Err(Problem::new(expression.span, "expected a constant")
                .with_hint("registers and memory have no value until the ghost runs")),
        }
    }

    fn call(&self, function: &Name, name: &Name, scope: Scope) -> Result<Number, Problem> {
        if &*function.text != "defined" {
            let message = format!("unknown function `{}`", function.text);
            return Err(Problem::new(function.span, message).with_hint("the only one is `defined`"));
        }
        let symbol = self
            .find(&name.text, scope)
            .inspect(|symbol| symbol.used.set(true));
        let defined = symbol.is_some() || self.find_macro(&name.text, scope).is_some();
        Ok(Number::Known(defined.into()))
    }

    fn name(&self, name: &Name, scope: Scope, depth: usize) -> Result<Value, Problem> {
        if let Some(symbol) = self.find(&name.text, scope) {
            symbol.used.set(true);
            return self.symbol(symbol, name.span, depth);
        }
        register_named(&name.text)
            .filter(|_| self.processor == Processor::Ghc)
            .ok_or_else(|| self.unknown(name, scope))
    }

    fn symbol(&self, symbol: &Symbol, span: Span, depth: usize) -> Result<Value, Problem> {
        let misuse = |what: &str| Problem::new(span, format!("`{}` {what}", symbol.name));
        match symbol.evaluation.get() {
            Evaluation::Done(value) => return Ok(value),
            Evaluation::InProgress => return Err(misuse("is defined in terms of itself")),
            Evaluation::NotStarted => symbol.evaluation.set(Evaluation::InProgress),
        }
        let value = match &symbol.kind {
            SymbolKind::Constant(ScopedExpression { expression, scope }) => {
                self.number(expression, *scope, depth).map(Value::Number)
            }
            SymbolKind::Alias(operand) | SymbolKind::Argument(operand) => {
                self.evaluate(&operand.expression, operand.scope, depth)
            }
            SymbolKind::Counter(number) => Ok(Value::Number(Number::Known(*number))),
            SymbolKind::Address(id) => Ok(Value::Number(match self.address(*id) {
                Some(address) => Number::Known(address as i64),
                None => Number::Address(*id),
            })),
            SymbolKind::Routine(_) => {
                Err(misuse("is a routine, so it can only be used with `call`"))
            }
        };
        let evaluation = value
            .as_ref()
            .map_or(Evaluation::NotStarted, |value| Evaluation::Done(*value));
        symbol.evaluation.set(evaluation);
        value
    }
}

pub(crate) fn too_deep(span: Span) -> Problem {
    let message = format!("this expression nests more than {MAX_DEPTH} deep");
    Problem::new(span, message)
}

fn memory(address: Value, span: Span) -> Result<Value, Problem> {
    let message = match address {
        Value::Number(address) => return Ok(Value::Memory(address)),
        Value::Register(register) => return Ok(Value::Indirect(register)),
        Value::ProgramCounter => "`[pc]` is not an operand: `pc` cannot point at data",
        Value::Indirect(_) | Value::Memory(_) => "an address must be a register or a constant",
    };
    Err(Problem::new(span, message).with_hint("copy it to a register first"))
}

fn unary(operator: UnaryOperator, operand: Number) -> Number {
    let Number::Known(number) = operand else {
        return Number::Pending;
    };
    Number::Known(match operator {
        UnaryOperator::Negate => number.saturating_neg(),
        UnaryOperator::Complement => !number,
        UnaryOperator::Not => (number == 0).into(),
    })
}

fn binary(operator: BinaryOperator, x: Number, y: Number, span: Span) -> Result<Number, Problem> {
    use BinaryOperator::*;
    let (Number::Known(x), Number::Known(y)) = (x, y) else {
        return Ok(Number::Pending);
    };
    let power_of_two = || 2_i64.checked_pow(y.try_into().ok()?);
    let result = match operator {
        Divide | Remainder if y == 0 => return Err(Problem::new(span, "division by zero")),
        Add => x.checked_add(y),
        Subtract => x.checked_sub(y),
        Multiply => x.checked_mul(y),
        Divide => x.checked_div_euclid(y),
        Remainder => x.checked_rem_euclid(y),
        ShiftLeft => power_of_two().and_then(|factor| x.checked_mul(factor)),
        ShiftRight => power_of_two().map(|divisor| x.div_euclid(divisor)),
        BitAnd => Some(x & y),
        BitOr => Some(x | y),
        BitXor => Some(x ^ y),
        Compare(relation) => Some(relation.holds(x, y).into()),
        And => Some((x != 0 && y != 0).into()),
        Or => Some((x != 0 || y != 0).into()),
    };
    let overflow = || Problem::new(span, "this does not fit in a 64-bit integer");
    result.map(Number::Known).ok_or_else(overflow)
}
