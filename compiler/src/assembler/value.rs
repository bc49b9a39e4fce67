//! Evaluates expressions. Before the layout an address is only known to be one, so the same
//! operands are evaluated twice: first for their shape, then for their numbers.

use lambdaman_emulator::ghc::Register;

use super::Processor;
use super::problem::{Errors, Problem, Stopped};
use super::symbols::{Meaning, Place, Progress, Scope, Scoped, Symbol, Symbols};
use super::syntax::{BinaryOperator, Expression, ExpressionKind, Name, UnaryOperator};
use crate::source::Span;

/// Bounds the recursion through operators and the names that stand for expressions.
pub(super) const MAX_DEPTH: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Value {
    Number(Number),
    Register(Register),
    ProgramCounter,
    Indirect(Register),
    Memory(Number),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Number {
    Known(i64),
    /// Exactly the address of this place, which has none yet.
    Address(Place),
    /// Computed from such addresses.
    Pending,
}

impl Value {
    pub(super) fn awaits_layout(self) -> bool {
        matches!(self, Self::Number(number) | Self::Memory(number) if !matches!(number, Number::Known(_)))
    }
}

pub(super) fn register_named(name: &str) -> Option<Value> {
    if name.eq_ignore_ascii_case("pc") {
        return Some(Value::ProgramCounter);
    }
    let [letter] = name.as_bytes() else {
        return None;
    };
    let index = letter.to_ascii_lowercase().checked_sub(b'a')?;
    Register::ALL
        .get(usize::from(index))
        .copied()
        .map(Value::Register)
}

impl Symbols {
    pub(super) fn value(&self, operand: &Scoped) -> Result<Value, Problem> {
        self.evaluate(&operand.expression, operand.scope, 0)
    }

    /// The value of an expression that may not wait for the layout.
    pub(super) fn known(&self, operand: &Scoped) -> Result<i64, Problem> {
        match self.number(&operand.expression, operand.scope, 0)? {
            Number::Known(number) => Ok(number),
            _ => Err(Problem::new(
                operand.expression.span,
                "this value is needed before labels and variables have addresses",
            )),
        }
    }

    pub(super) fn number_at(&self, place: Place) -> Number {
        self.address(place)
            .map_or(Number::Address(place), |address| {
                Number::Known(address as i64)
            })
    }

    /// Evaluates every constant and alias afresh, used or not, after new names or addresses.
    /// Going in order keeps a long chain of definitions from becoming a deep recursion.
    pub(super) fn refresh(&self, errors: &mut Errors) -> Result<(), Stopped> {
        self.iter()
            .for_each(|symbol| symbol.progress.set(Progress::NotBegun));
        for symbol in self.iter() {
            if let Meaning::Constant(_) | Meaning::Alias(_) = symbol.meaning {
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
        match symbol.progress.get() {
            Progress::Done(value) => return Ok(value),
            Progress::Begun => return Err(misuse("is defined in terms of itself")),
            Progress::NotBegun => symbol.progress.set(Progress::Begun),
        }
        let value = match &symbol.meaning {
            Meaning::Constant(Scoped { expression, scope }) => {
                self.number(expression, *scope, depth).map(Value::Number)
            }
            Meaning::Alias(operand) | Meaning::Argument(operand) => {
                self.evaluate(&operand.expression, operand.scope, depth)
            }
            Meaning::Counter(number) => Ok(Value::Number(Number::Known(*number))),
            Meaning::Place(place) => Ok(Value::Number(self.number_at(*place))),
            Meaning::Routine(_) => Err(misuse("is a routine, so it can only be used with `call`")),
        };
        let progress = value
            .as_ref()
            .map_or(Progress::NotBegun, |value| Progress::Done(*value));
        symbol.progress.set(progress);
        value
    }
}

pub(super) fn too_deep(span: Span) -> Problem {
    Problem::new(
        span,
        format!("this expression nests more than {MAX_DEPTH} deep"),
    )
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
