//! Tests ranges, differences and remainders in fewer cycles than comparing takes.
//!
//! ```text
//! if x > -1 and 6 > x then a else b       if x / 6 then b else a
//!
//! if x = y then a else b                  d = x - y
//! b: d = x - y                            if d then b else a
//!
//! if x mod 4 = 0 then a else b            if x * 2^30 then b else a
//! ```
//!
//! It runs late, since `simplify` learns from a comparison what it cannot learn from these.

use super::{Context, dead_code};
use crate::ir::Operand::{self, Integer};
use crate::ir::Operation::{self, Add, Divide, Equal, Greater, Multiply, Subtract};
use crate::ir::{Block, BlockId, Function, FunctionId, Instruction, Transfer};

pub(super) fn run(id: FunctionId, function: &mut Function, context: &Context) -> bool {
    let values = Values::of(function);
    let mut changed = false;
    for block in function.block_ids() {
        changed |= merge_range_tests(function, block, &values)
            .or_else(|| test_difference(function, block, &values.uses))
            .or_else(|| test_remainder(function, block, &values))
            .is_some();
    }
    if changed {
        function.tidy();
        dead_code::run(id, function, context);
    }
    false
}

/// How the variables were computed and used before the pass.
struct Values {
    uses: Vec<u32>,
    arithmetic: Vec<Option<(Operation, Operand, Operand)>>,
}

impl Values {
    fn of(function: &Function) -> Self {
        let mut arithmetic = function.per_variable(None);
        for instruction in function.instructions() {
            if let [x, y] = instruction.operands[..] {
                arithmetic[instruction.result] = Some((instruction.operation, x, y));
            }
        }
        Self {
            uses: function.use_counts(),
            arithmetic,
        }
    }

    /// The operands of the instruction that gives the value, if it has this operation.
    fn operands(&self, value: Operand, wanted: Operation) -> Option<(Operand, Operand)> {
        let (operation, x, y) = (*self.arithmetic.get(value.variable()?.index())?)?;
        (operation == wanted).then_some((x, y))
    }

    /// The value as another and an added constant.
    fn sum(&self, value: Operand) -> (Operand, i32) {
        match self.operands(value, Add) {
            Some((base, Integer(constant))) => (base, constant),
            _ => (value, 0),
        }
    }

    /// The dividend and the divisor, if the value is a remainder that is used once.
    fn remainder(&self, value: Operand) -> Option<(Operand, i32)> {
        let (dividend, multiple) = self.operands(value, Subtract)?;
        let (quotient, Integer(divisor)) = self.operands(multiple, Multiply)? else {
            return None;
        };
        let is_remainder = self.operands(quotient, Divide)? == (dividend, Integer(divisor));
        (is_remainder && self.uses[value.variable()?] == 1).then_some((dividend, divisor))
    }
}

/// The comparison that a block ends with, if only its branch uses it, and the two sides.
fn final_test<'a>(block: &'a Block, uses: &[u32]) -> Option<(&'a Instruction, [BlockId; 2])> {
    let (Transfer::Branch(yes, no), Some(test)) = (block.exit.transfer, block.instructions.last())
    else {
        return None;
    };
    let is_private = block.exit.passes(test.result) && uses[test.result] == 1;
    is_private.then_some((test, [yes, no]))
}

/// A branch on whether a value is at least a constant.
struct Threshold {
    subject: Operand,
    least: i32,
    reached: BlockId,
    missed: BlockId,
}

fn threshold(block: &Block, uses: &[u32]) -> Option<Threshold> {
    let (test, [yes, no]) = final_test(block, uses)?;
    let (subject, least, reached, missed) = match (test.operation, &test.operands[..]) {
        (Greater, &[subject, Integer(bound)]) => (subject, bound.checked_add(1)?, yes, no),
        (Greater, &[Integer(bound), subject]) => (subject, bound, no, yes),
        _ => return None,
    };
    Some(Threshold {
        subject,
        least,
        reached,
        missed,
    })
}

/// Merges the block's test with the next, if they bound one value from both sides.
fn merge_range_tests(function: &mut Function, id: BlockId, values: &Values) -> Option<()> {
    let uses = &values.uses;
    let first = threshold(&function.blocks[id], uses)?;
    let second_at = |side: BlockId| {
        let block = &function.blocks[side];
        let second = threshold(block, uses)?;
        (block.instructions.len() == 1 && second.subject == first.subject).then_some(second)
    };
    let (low, high, inside, outside) = match (second_at(first.reached), second_at(first.missed)) {
        (Some(upper), _) => (
            first.least,
            upper.least,
            upper.missed,
            [first.missed, upper.reached],
        ),
        (_, Some(lower)) => (
            lower.least,
            first.least,
            lower.reached,
            [first.reached, lower.missed],
        ),
        _ => return None,
    };
    let width = high.checked_sub(low).filter(|&width| width > 0)?;
    let [one, other] = outside.map(|side| &function.blocks[side]);
    let are_alike = [one, other].iter().all(|side| side.instructions.is_empty())
        && !matches!(one.exit.transfer, Transfer::Branch(..))
        && (one.exit.transfer, &one.exit.operands) == (other.exit.transfer, &other.exit.operands);
    if !are_alike {
        return None;
    }
    // The subtraction may wrap, but it maps only the values in the range to 0..width.
    let origin = function.blocks[id].instructions.pop()?.origin;
    let (base, added) = values.sum(first.subject);
    let offset = match added.wrapping_sub(low) {
        _ if low == 0 => first.subject,
        0 => base,
        constant => function.append(id, Add, &[base, Integer(constant)], origin),
    };
    let quotient = function.append(id, Divide, &[offset, Integer(width)], origin);
    let exit = &mut function.blocks[id].exit;
    (exit.transfer, exit.operands[0]) = (Transfer::Branch(outside[0], inside), quotient);
    // The second test no longer leads anywhere.
    let second = [first.reached, first.missed]
        .into_iter()
        .find(|&side| side != outside[0])?;
    function.blocks[second].take();
    Some(())
}

/// Branches on the difference of two values, if the code for unequal ones computes it anyway.
fn test_difference(function: &mut Function, id: BlockId, uses: &[u32]) -> Option<()> {
    let (test, [equal, unequal]) = final_test(&function.blocks[id], uses)?;
    let (Equal, &[x, y]) = (test.operation, &test.operands[..]) else {
        return None;
    };
    let is_difference = |later: &Instruction| {
        later.operation == Subtract
            && (later.operands[..] == [x, y] || later.operands[..] == [y, x])
    };
    let (origin, later) = (test.origin, &mut function.blocks[unequal].instructions);
    let difference = later.remove(later.iter().position(is_difference)?);
    let block = &mut function.blocks[id];
    block.exit.transfer = Transfer::Branch(unequal, equal);
    block.exit.operands[0] = difference.result.into();
    *block.instructions.last_mut()? = Instruction {
        origin,
        ..difference
    };
    Some(())
}

/// Tests a remainder by multiplying, if the divisor is a power of two or odd.
fn test_remainder(function: &mut Function, id: BlockId, values: &Values) -> Option<()> {
    let block = &function.blocks[id];
    let Transfer::Branch(yes, no) = block.exit.transfer else {
        return None;
    };
    let (condition, origin) = (block.exit.operands[0], block.exit.origin);
    let (subject, wanted, equal, unequal) = match values.operands(condition, Equal) {
        Some((subject, Integer(wanted))) => (subject, wanted, yes, no),
        _ => (condition, 0, no, yes),
    };
    let (dividend, divisor) = values.remainder(subject)?;
    let is_private = values.uses[condition.variable()?] == 1;
    if !is_private || divisor < 2 || !(0..divisor).contains(&wanted) {
        return None;
    }
    let (base, added) = values.sum(dividend);
    let mut apply = |operation, x, y| function.append(id, operation, &[x, y], origin);
    let (condition, transfer) = if divisor.count_ones() == 1 {
        // The product keeps just the bits of the remainder.
        let factor = 1 << (32 - divisor.ilog2());
        let product = apply(Multiply, base, Integer(factor));
        match wanted.wrapping_sub(added).wrapping_mul(factor) {
            0 => (product, Transfer::Branch(unequal, equal)),
            bits => (
                apply(Equal, product, Integer(bits)),
                Transfer::Branch(equal, unequal),
            ),
        }
    } else if divisor % 2 == 1 {
        // The divisor's inverse maps `wanted + divisor * m` to consecutive numbers, one for each m
        // (Granlund and Montgomery, "Division by invariant integers using multiplication", 1994).
        let factor = inverse(divisor);
        let quotient = |n: i32| (i64::from(n) - i64::from(wanted)).div_euclid(divisor.into());
        let least = -(i64::from(wanted) - i64::from(i32::MIN)).div_euclid(divisor.into());
        let count = (quotient(i32::MAX) - least + 1) as i32;
        let start = (wanted.wrapping_sub(added).wrapping_mul(factor)).wrapping_add(least as i32);
        let product = apply(Multiply, base, Integer(factor));
        let shifted = match i32::MIN.wrapping_sub(start) {
            0 => product,
            constant => apply(Add, product, Integer(constant)),
        };
        let test = apply(Greater, Integer(i32::MIN + count), shifted);
        (test, Transfer::Branch(equal, unequal))
    } else {
        return None;
    };
    let exit = &mut function.blocks[id].exit;
    (exit.transfer, exit.operands[0]) = (transfer, condition);
    Some(())
}

/// The number whose product with an odd one is 1, modulo 2^32. Each round doubles the right bits.
fn inverse(odd: i32) -> i32 {
    (0..4).fold(odd, |guess, _| {
        guess.wrapping_mul(2_i32.wrapping_sub(odd.wrapping_mul(guess)))
    })
}
