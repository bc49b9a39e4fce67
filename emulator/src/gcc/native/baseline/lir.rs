//! The low-level IR: a function as one list of instructions, in the order of its machine code.

use std::ops::Range;

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{Opcode, Value};

pub(super) struct LirFunction<'a> {
    /// The first is the label of the entry.
    pub(super) instructions: Vec<LirInstruction>,
    pub(super) inputs: Vec<Input>,
    pub(super) labels: Vec<Label<'a>>,
    pub(super) values: usize,
}

pub(super) struct LirInstruction {
    pub(super) operation: Operation,
    /// Its range in [`LirFunction::inputs`].
    pub(super) inputs: Range<usize>,
    pub(super) output: Option<ValueRef>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    /// Reads a word at this offset from its input.
    Load(i32),
    /// Likewise, but 32 bits, whose sign it extends.
    LoadSigned32(i32),
    /// Writes its first input at this offset from the second.
    Store(i32),
    Compute(Opcode),
    /// Gives 1 if the test holds, else 0.
    SetIf(Test),
    /// Goes to a label if the test holds. The label has no other predecessor, or no live values.
    Branch(Test, usize),
    /// Reached only by a branch or a jump, never by falling through.
    Label(usize),
    /// Its inputs are for the label's parameters.
    Jump(usize),
    /// The first input is the callee.
    Call,
    TailCall,
    Return,
}

/// A condition on an instruction's two inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Test {
    Compare(IntCC),
    /// `x & y` is not 0 if this is true, and is 0 if this is false.
    BitTest(bool),
}

impl Test {
    pub(super) fn negated_if(self, negate: bool) -> Self {
        match self {
            Self::Compare(condition) if negate => Self::Compare(condition.complement()),
            Self::Compare(_) => self,
            Self::BitTest(truth) => Self::BitTest(truth != negate),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Input {
    Constant(i64),
    Value(ValueRef),
}

/// A use or a definition of a value, with the position of its next use.
#[derive(Clone, Copy, Debug)]
pub(super) struct ValueRef {
    pub(super) value: Value,
    /// Higher is later. Positions can be compared only within one stretch between two labels.
    pub(super) next_use: u32,
}

impl ValueRef {
    pub(super) const NEVER: u32 = u32::MAX;

    pub(super) fn new(value: Value) -> Self {
        let next_use = Self::NEVER;
        Self { value, next_use }
    }

    pub(super) fn is_dead(self) -> bool {
        self.next_use == Self::NEVER
    }
}

#[derive(Clone, Default)]
pub(super) struct Label<'a> {
    /// The index of its instruction, once it is bound.
    pub(super) position: Option<usize>,
    pub(super) parameters: &'a [Value],
    /// The values that are live here, parameters included.
    pub(super) live: Vec<ValueRef>,
}

impl Label<'_> {
    pub(super) fn is_live(&self, value: Value) -> bool {
        self.live.iter().any(|live| live.value == value)
    }

    /// The live values that are not its parameters.
    pub(super) fn live_through(&self) -> impl Iterator<Item = &ValueRef> {
        let is_older = |live: &&ValueRef| !self.parameters.contains(&live.value);
        self.live.iter().filter(is_older)
    }
}
