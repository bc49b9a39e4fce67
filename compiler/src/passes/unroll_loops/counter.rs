//! Recognises a loop that steps a parameter towards a bound.

use smallvec::smallvec;

use super::Loop;
use crate::ir::{
    self, Block, BlockId, Exit, Function, Instruction, Operand, Operands, Operation, Transfer,
};

/// Keeps the distance that several steps cover well inside 32 bits.
const MAX_STEP: u32 = 1 << 20;

/// When the loop goes on.
#[derive(Clone, Copy, PartialEq)]
enum Test {
    Before,
    UpTo,
    Unequal,
}

pub(super) struct Counter {
    /// Which of the header's parameters it is.
    index: usize,
    first: Operand,
    step: i32,
    test: Test,
    bound: Operand,
}

impl Counter {
    pub(super) fn find(
        found: &Loop,
        function: &Function,
        definitions: &[Option<&Instruction>],
        homes: &[BlockId],
    ) -> Option<Self> {
        let header = &function.blocks[found.header];
        let goes_on_if_true = header.successors().next() == Some(found.body);
        let condition = header.exit.operands[0];
        // The loop goes on while `greater` is above `lesser`, or merely differs from it.
        let (test, greater, lesser) = match definitions[condition.variable()?] {
            None if goes_on_if_true => (Test::Unequal, condition, Operand::Integer(0)),
            None => return None,
            Some(test) => match (test.operation, &test.operands[..], goes_on_if_true) {
                (Operation::Equal, &[x, y], false) => (Test::Unequal, x, y),
                (Operation::Greater, &[x, y], true)
                | (Operation::GreaterOrEqual, &[y, x], false) => (Test::Before, x, y),
                (Operation::GreaterOrEqual, &[x, y], true)
                | (Operation::Greater, &[y, x], false) => (Test::UpTo, x, y),
                _ => return None,
            },
        };
        let counter = |(counted, bound, rises): (Operand, Operand, bool)| {
            let index = header
                .parameters
                .iter()
                .position(|&variable| counted == variable.into())?;
            let step_of = |exit: &Exit| match definitions[exit.operands[index].variable()?]? {
                Instruction {
                    operation: Operation::Add,
                    operands,
                    ..
                } => match operands[..] {
                    [from, Operand::Integer(step)] if from == counted => Some(step),
                    _ => None,
                },
                _ => None,
            };
            let step = found
                .jumps_back(function)
                .map(step_of)
                .reduce(|one, other| one.filter(|_| one == other))??;
            let fits = (1..=MAX_STEP).contains(&step.unsigned_abs())
                && (test == Test::Unequal || rises == (step > 0))
                && bound
                    .variable()
                    .is_none_or(|variable| homes[variable] < found.header);
            let first = function.blocks[found.entry].exit.operands[index];
            fits.then_some(Self {
                index,
                first,
                step,
                test,
                bound,
            })
        };
        [(lesser, greater, true), (greater, lesser, false)]
            .into_iter()
            .find_map(counter)
    }

    /// How often the body runs, if that is constant.
    pub(super) fn trips(&self) -> Option<usize> {
        let (Operand::Integer(first), Operand::Integer(bound)) = (self.first, self.bound) else {
            return None;
        };
        let distance = (i64::from(bound) - i64::from(first)) * i64::from(self.step.signum());
        let stride = i64::from(self.step.abs());
        let trips = match self.test {
            Test::Before => (distance + stride - 1).max(0) / stride,
            Test::UpTo => (distance + stride).max(0) / stride,
            Test::Unequal => Some(distance / stride).filter(|_| distance % stride == 0)?,
        };
        trips.try_into().ok()
    }

    /// Makes the empty block `test` go to `fast` while the next `copies` tests are sure to pass, and
    /// otherwise to the old loop, and sends the way in there.
    pub(super) fn guard(
        &self,
        function: &mut Function,
        found: &Loop,
        test: BlockId,
        fast: BlockId,
        copies: usize,
    ) {
        let origin = function.blocks[test].exit.origin;
        let reach = Operand::Integer(-self.step * (copies as i32 - 1));
        let limit = function.append(found.entry, Operation::Add, &[self.bound, reach], origin);
        let values = ir::operands(&function.blocks[test].parameters);
        let initial = function.blocks[found.entry].exit.operands.clone();
        let mut branch = |block,
                          comparison,
                          mut operands: [Operand; 2],
                          passed: Operands,
                          targets: [BlockId; 2]| {
            if self.step < 0 {
                operands.reverse();
            }
            let condition = function.append(block, comparison, &operands, origin);
            let [yes, no] = targets
                .map(|to| function.add_block(Block::new(Exit::jump(to, passed.clone(), origin))));
            function.blocks[block].exit =
                Exit::new(Transfer::Branch(yes, no), smallvec![condition], origin);
        };
        let comparison = if self.test == Test::UpTo {
            Operation::GreaterOrEqual
        } else {
            Operation::Greater
        };
        let compared = [limit, values[self.index]];
        branch(test, comparison, compared, values, [fast, found.header]);
        // A bound at the very end of the integers would make the limit wrap.
        let (compared, targets) = ([self.bound, limit], [test, found.header]);
        branch(found.entry, Operation::Greater, compared, initial, targets);
    }
}
