//! The intermediate representation of a region: blocks of operations on 64-bit words, in SSA form.
//!
//! A block may have guards and branches in its middle, so the likely path is one straight list.
//! The [`Register`]s are the only variables that change.

use std::ops::Range;

use super::helpers::Helper;
use crate::gcc::Address;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Value(pub(super) u32);

/// An index into [`Function::blocks`].
pub(super) type BlockId = usize;

/// The parts of the processor that all regions keep in the host's registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Register {
    DataTop,
    ControlTop,
    HeapTop,
    Fuel,
    /// The address of the processor itself, which never changes.
    Processor,
}

impl Register {
    pub(super) const CHANGING: [Self; 4] =
        [Self::DataTop, Self::ControlTop, Self::HeapTop, Self::Fuel];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Input {
    Constant(i64),
    Value(Value),
    Register(Register),
}

/// Fills the inputs that an operation does not use.
pub(super) const UNUSED: Input = Input::Constant(0);

impl From<Value> for Input {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<i64> for Input {
    fn from(bits: i64) -> Self {
        Self::Constant(bits)
    }
}

impl From<Register> for Input {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

/// A condition on two words. `Below` and `NotBelow` are unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Test {
    Equal,
    NotEqual,
    Less,
    NotLess,
    Greater,
    NotGreater,
    Below,
    NotBelow,
    SharesBit,
    SharesNoBit,
}

impl Test {
    pub(super) fn negated_unless(self, is_kept: bool) -> Self {
        use Test::*;
        match self {
            _ if is_kept => self,
            Equal => NotEqual,
            NotEqual => Equal,
            Less => NotLess,
            NotLess => Less,
            Greater => NotGreater,
            NotGreater => Greater,
            Below => NotBelow,
            NotBelow => Below,
            SharesBit => SharesNoBit,
            SharesNoBit => SharesBit,
        }
    }
}

/// The amount of a shift is a constant. All but `MultiplyHigh` are signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    MultiplyHigh,
    Divide,
    Or,
    ShiftLeft,
    ShiftRight,
    Minimum,
    Maximum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    /// Reads the word at this offset from its input.
    Load(i32),
    /// Likewise, but 32 bits, whose sign it extends.
    LoadSigned32(i32),
    /// Writes its second input at this offset from the first.
    Store(i32),
    Compute(Arithmetic),
    /// Gives 1 if the test holds, else 0.
    SetIf(Test),
    /// Adds its input to the register.
    Advance(Register),
    /// Bails out unless the test holds.
    Guard(Test),
    /// The same, for the word at this offset from the first input.
    GuardWord(Test, i32),
    /// Goes to a block, which has no other predecessor, if the test holds.
    Branch(Test, u32),
    /// The write barrier, for a frame and the index of a word in it. A constant index is journalled once
    /// in a slice. The flag says whether the frame is likely to be older than the slice.
    Journal {
        is_long_lived: bool,
    },
    /// Passes its inputs and this number.
    Call(Helper, u32),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction {
    pub(super) operation: Operation,
    pub(super) inputs: [Input; 2],
    /// If it is never used, the instruction is left out.
    pub(super) output: Option<Value>,
}

/// How a block ends. Its arguments are for the parameters of a jump's target, or else they are the
/// frame and the code address.
#[derive(Clone, Debug, Default)]
pub(super) enum Ending {
    #[default]
    Bail,
    Jump(BlockId),
    /// Goes on in the region at the address. A computed one bails out unless it is below `limit`. The
    /// range has the likeliest addresses, in [`Function::expected`].
    Exit {
        limit: Address,
        expected: Range<usize>,
    },
    /// Returns to the host, with the second argument as the status.
    Return,
}

#[derive(Default)]
pub(super) struct Block {
    /// They are numbered in a row.
    pub(super) parameters: Range<u32>,
    pub(super) instructions: Vec<Instruction>,
    pub(super) ending: Ending,
    pub(super) arguments: Vec<Input>,
    pub(super) is_cold: bool,
}

/// It is used for one region after another, and keeps its memory.
#[derive(Default)]
pub(super) struct Function {
    /// The first is the entry, whose one parameter is the frame. Those from `block_count` on are spare.
    pub(super) blocks: Vec<Block>,
    pub(super) block_count: usize,
    pub(super) value_count: u32,
    pub(super) expected: Vec<Address>,
    /// What a bailout returns to the host.
    pub(super) bail_status: i64,
}

impl Function {
    pub(super) fn clear(&mut self) {
        (self.block_count, self.value_count) = (0, 0);
        self.expected.clear();
    }

    pub(super) fn new_block(&mut self) -> BlockId {
        if self.block_count == self.blocks.len() {
            self.blocks.push(Block::default());
        }
        let block = &mut self.blocks[self.block_count];
        (block.parameters, block.ending, block.is_cold) = (0..0, Ending::Bail, false);
        block.instructions.clear();
        block.arguments.clear();
        self.block_count += 1;
        self.block_count - 1
    }

    pub(super) fn new_value(&mut self) -> Value {
        self.value_count += 1;
        Value(self.value_count - 1)
    }

    /// No other value may be made between two parameters of one block.
    pub(super) fn new_parameter(&mut self, block: BlockId) -> Value {
        let (value, parameters) = (self.new_value(), &mut self.blocks[block].parameters);
        let first = if parameters.start == parameters.end {
            value.0
        } else {
            parameters.start
        };
        debug_assert!(first == value.0 || parameters.end == value.0);
        *parameters = first..value.0 + 1;
        value
    }

    /// The blocks in the order of the machine code. Each path goes on until it exits or joins an earlier
    /// one. The sides of its branches follow, and the cold ones come last.
    pub(super) fn layout(&self, order: &mut Vec<BlockId>) {
        let mut is_placed = vec![false; self.block_count];
        let mut pending = [vec![0], Vec::new()];
        order.clear();
        for list in 0..pending.len() {
            let mut done = 0;
            while let Some(mut next) = pending[list].get(done).copied() {
                done += 1;
                while !std::mem::replace(&mut is_placed[next], true) {
                    order.push(next);
                    for instruction in &self.blocks[next].instructions {
                        if let Operation::Branch(_, side) = instruction.operation {
                            pending[list.max(self.blocks[side as usize].is_cold.into())]
                                .push(side as usize);
                        }
                    }
                    if let Ending::Jump(target) = self.blocks[next].ending {
                        next = target;
                    }
                }
            }
        }
    }
}
