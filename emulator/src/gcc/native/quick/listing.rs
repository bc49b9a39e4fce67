//! A function as one row of steps, in the order of its machine code.

use std::ops::Range;

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{Opcode, Value};

pub(super) struct Listing<'a> {
    /// The first is the label of the entry.
    pub(super) steps: Vec<Step>,
    pub(super) inputs: Vec<Input>,
    pub(super) labels: Vec<Label<'a>>,
    pub(super) values: usize,
}

pub(super) struct Step {
    pub(super) action: Action,
    /// Its part of [`Listing::inputs`].
    pub(super) inputs: Range<usize>,
    pub(super) output: Option<Mention>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// Reads a word at this offset from its input.
    Load(i32),
    /// Likewise, but 32 bits, whose sign it extends.
    LoadNarrow(i32),
    /// Writes its first input at this offset from the second.
    Store(i32),
    Compute(Opcode),
    /// Gives 1 if the test holds, else 0.
    Flag(Test),
    /// Goes to a label if the test holds. Either no other step goes there, or nothing is live there.
    Branch(Test, usize),
    /// Never reached but by a branch or a jump.
    Label(usize),
    /// Its inputs are for the label's parameters.
    Jump(usize),
    /// The first input is the callee.
    Call,
    TailCall,
    Return,
}

/// A question about a step's two inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Test {
    Compare(IntCC),
    /// Whether they have a bit in common is as given.
    Overlap(bool),
}

impl Test {
    pub(super) fn negated_if(self, negate: bool) -> Self {
        match self {
            Self::Compare(condition) if negate => Self::Compare(condition.complement()),
            Self::Compare(_) => self,
            Self::Overlap(truth) => Self::Overlap(truth != negate),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Input {
    Constant(i64),
    Value(Mention),
}

/// A value, and when it is needed after this point.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mention {
    pub(super) value: Value,
    /// Higher is later. Only those between the same two labels can be compared.
    pub(super) next_use: u32,
}

impl Mention {
    pub(super) const NEVER: u32 = u32::MAX;

    pub(super) fn new(value: Value) -> Self {
        let next_use = Self::NEVER;
        Self { value, next_use }
    }

    pub(super) fn is_last(self) -> bool {
        self.next_use == Self::NEVER
    }
}

#[derive(Clone, Default)]
pub(super) struct Label<'a> {
    /// The index of its step, once it has one.
    pub(super) step: Option<usize>,
    pub(super) parameters: &'a [Value],
    /// The values that are live here, parameters included.
    pub(super) live: Vec<Mention>,
}

impl Label<'_> {
    pub(super) fn needs(&self, value: Value) -> bool {
        self.live.iter().any(|live| live.value == value)
    }

    /// The live values that come from before it.
    pub(super) fn passing(&self) -> impl Iterator<Item = &Mention> {
        let is_older = |live: &&Mention| !self.parameters.contains(&live.value);
        self.live.iter().filter(is_older)
    }
}
