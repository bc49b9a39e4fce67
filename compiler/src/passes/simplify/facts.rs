//! What is known of a value: its kind and its bounds, from its definition and from tests passed.

use smallvec::smallvec;

use super::Simplifier;
use super::algebra::Expression;
use crate::ir::Operation::{self, *};
use crate::ir::{Operand, Variable};
use crate::passes::known_values::{Known, KnownId};

const MIN: i64 = i32::MIN as i64;
const MAX: i64 = i32::MAX as i64;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Fact {
    pub(super) is_integer: Option<bool>,
    /// Both inclusive. Only an integer has narrower bounds than 32 bits give.
    low: i64,
    high: i64,
    is_not_zero: bool,
    /// For a pair that is, or is a part of, a global.
    known: Option<KnownId>,
}

impl Fact {
    pub(super) const UNKNOWN: Self = Self {
        is_integer: None,
        low: MIN,
        high: MAX,
        is_not_zero: false,
        known: None,
    };
    pub(super) const NO_INTEGER: Self = Self {
        is_integer: Some(false),
        ..Self::UNKNOWN
    };
    const INTEGER: Self = Self::within(MIN, MAX);
    pub(super) const NOT_ZERO: Self = Self {
        is_not_zero: true,
        ..Self::INTEGER
    };

    const fn within(low: i64, high: i64) -> Self {
        Self {
            is_integer: Some(true),
            low,
            high,
            ..Self::UNKNOWN
        }
    }

    /// The wrapped result of a calculation whose true result has these bounds.
    fn wrapped(low: i64, high: i64) -> Self {
        if MIN <= low && high <= MAX {
            Self::within(low, high)
        } else {
            Self::INTEGER
        }
    }

    pub(super) fn constant(self) -> Option<i32> {
        (self.low == self.high).then_some(self.low as i32)
    }

    pub(super) fn least(self) -> i32 {
        self.low as i32
    }

    pub(super) fn is_boolean(self) -> bool {
        self.low >= 0 && self.high <= 1
    }

    pub(super) fn can_add(self, offset: i32) -> bool {
        MIN <= self.low + i64::from(offset) && self.high + i64::from(offset) <= MAX
    }

    /// Which way a branch on the value goes.
    pub(super) fn truth(self) -> Option<bool> {
        if self.is_not_zero || self.low > 0 || self.high < 0 {
            Some(true)
        } else {
            self.constant().map(|_| false)
        }
    }

    pub(super) fn compare(self, operation: Operation, other: Self) -> Option<bool> {
        let (always, never) = match operation {
            Greater => (self.low > other.high, self.high <= other.low),
            GreaterOrEqual => (self.low >= other.high, self.high < other.low),
            _ => (
                self.constant().is_some() && self.constant() == other.constant(),
                self.low > other.high
                    || self.high < other.low
                    || (self.is_not_zero && other.constant() == Some(0)),
            ),
        };
        (always || never).then_some(always)
    }

    /// What holds of a value of which one of the two holds.
    pub(super) fn either(self, other: Self) -> Self {
        Self {
            is_integer: self
                .is_integer
                .filter(|_| self.is_integer == other.is_integer),
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            is_not_zero: self.truth() == Some(true) && other.truth() == Some(true),
            known: self.known.filter(|_| self.known == other.known),
        }
    }

    fn both(self, other: Self) -> Self {
        Self {
            is_integer: self.is_integer.or(other.is_integer),
            low: self.low.max(other.low),
            high: self.high.min(other.high),
            is_not_zero: self.is_not_zero || other.is_not_zero,
            known: self.known.or(other.known),
        }
    }

    fn except(self, integer: i32) -> Self {
        let is = |bound: i64| i64::from(bound == i64::from(integer));
        Self {
            is_not_zero: integer == 0,
            ..Self::within(self.low + is(self.low), self.high - is(self.high))
        }
    }

    fn calculated(operation: Operation, x: Self, y: Self) -> Self {
        match operation {
            Add => Self::wrapped(x.low + y.low, x.high + y.high),
            Subtract => Self::wrapped(x.low - y.high, x.high - y.low),
            Multiply => {
                let mut corners = [
                    x.low * y.low,
                    x.low * y.high,
                    x.high * y.low,
                    x.high * y.high,
                ];
                corners.sort_unstable();
                Self::wrapped(corners[0], corners[3])
            }
            Divide if y.low > 0 && y.low == y.high => {
                Self::wrapped(x.low.div_euclid(y.low), x.high.div_euclid(y.low))
            }
            BitAnd if x.low >= 0 && y.low >= 0 => Self::within(0, x.high.min(y.high)),
            BitAnd if x.low >= 0 => Self::within(0, x.high),
            BitAnd if y.low >= 0 => Self::within(0, y.high),
            Divide | BitAnd => Self::INTEGER,
            _ => Self::within(0, 1),
        }
    }
}

impl Simplifier<'_> {
    pub(super) fn fact(&self, operand: Operand) -> Fact {
        match operand {
            Operand::Variable(variable) => self.facts[variable],
            Operand::Integer(integer) => Fact::within(integer.into(), integer.into()),
            Operand::Function(_) => Fact::NO_INTEGER,
            Operand::Global(_) => self.fact_of_known(self.context.known.global(operand)),
        }
    }

    fn fact_of_known(&self, known: Option<KnownId>) -> Fact {
        match known.map(|known| self.context.known.get(known)) {
            Some(Known::Integer(integer)) => Fact::within(integer.into(), integer.into()),
            Some(_) => Fact {
                known,
                ..Fact::NO_INTEGER
            },
            None => Fact::UNKNOWN,
        }
    }

    /// Learns from an instruction: about its result, and that its operands did not make it fault.
    pub(super) fn observe(&mut self, result: Variable, (operation, operands): &Expression) {
        self.facts[result] = match (*operation, &operands[..]) {
            (operation, &[x, y]) if operation.is_arithmetic() => {
                self.learn(x, Fact::INTEGER);
                self.learn(y, Fact::INTEGER);
                Fact::calculated(operation, self.fact(x), self.fact(y))
            }
            (Car | Cdr, &[pair]) => {
                self.learn(pair, Fact::NO_INTEGER);
                let half = |pair| {
                    self.context
                        .known
                        .half(pair, usize::from(*operation == Cdr))
                };
                self.fact_of_known(self.fact(pair).known.and_then(half))
            }
            (GetConstantElement, &[Operand::Integer(index), table]) => {
                let element = |table| self.context.known.element(table, index);
                self.fact_of_known(self.fact(table).known.and_then(element))
            }
            (Atom, _) => Fact::within(0, 1),
            (Cons | Closure(_), _) => Fact::NO_INTEGER,
            _ => Fact::UNKNOWN,
        };
    }

    /// Learns from the way that a branch went.
    pub(super) fn assume(&mut self, condition: Operand, held: bool) {
        let truth = match held {
            true => self.fact(condition).except(0),
            false => Fact::within(0, 0),
        };
        self.learn(condition, truth);
        match self.definition(condition) {
            Some((Atom, &[value])) if held => self.learn(value, Fact::INTEGER),
            Some((Atom, &[value])) => self.learn(value, Fact::NO_INTEGER),
            Some((Equal, &[x, y])) if held => {
                self.learn(x, self.fact(y));
                self.learn(y, self.fact(x));
            }
            Some((Equal, &[x, Operand::Integer(y)])) => self.learn(x, self.fact(x).except(y)),
            Some((test @ (Greater | GreaterOrEqual), &[x, y])) => {
                let (greater, lesser) = if held { (x, y) } else { (y, x) };
                self.assume_order(greater, lesser, (test == Greater) == held);
            }
            _ => {}
        }
    }

    fn assume_order(&mut self, greater: Operand, lesser: Operand, strictly: bool) {
        self.learn(
            greater,
            Fact::within(self.fact(lesser).low + i64::from(strictly), MAX),
        );
        self.learn(
            lesser,
            Fact::within(MIN, self.fact(greater).high - i64::from(strictly)),
        );
        if [greater, lesser]
            .iter()
            .any(|operand| matches!(operand, Operand::Integer(_)))
        {
            return;
        }
        let outcomes = [
            (GreaterOrEqual, greater, lesser, 1),
            (Greater, lesser, greater, 0),
            (Greater, greater, lesser, 1),
            (GreaterOrEqual, lesser, greater, 0),
            (Equal, greater, lesser, 0),
        ];
        for (test, x, y, outcome) in outcomes.into_iter().take(if strictly { 5 } else { 2 }) {
            self.reuse(&(test, smallvec![x, y]), Operand::Integer(outcome));
        }
    }

    fn learn(&mut self, operand: Operand, fact: Fact) {
        let Operand::Variable(variable) = operand else {
            return;
        };
        let (before, now) = (self.facts[variable], self.facts[variable].both(fact));
        // Bounds that cross would mean that this code never runs. It is left as it is.
        if now != before && now.low <= now.high {
            self.earlier_facts.note(self.block, (variable, before));
            self.facts[variable] = now;
        }
    }
}
