//! What an instruction can do.

use super::{BlockId, FunctionId, GlobalId, MessageId};

/// An instruction's action. Operands are listed in the order in which the machine pushes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    /// Its operand.
    Copy,
    Add,
    Subtract,
    Multiply,
    /// Rounds towards minus infinity.
    Divide,
    BitAnd,
    Equal,
    Greater,
    GreaterOrEqual,
    Atom,
    Cons,
    Car,
    Cdr,
    /// The function, with its first parameters bound to the operands.
    Closure(FunctionId),
    /// Calls the function on the operands.
    Call(FunctionId),
    /// `(arguments.., closure)`
    Apply,
    GetGlobal(GlobalId),
    /// `(value)` gives a global its first value. Each global has at most one such instruction, so
    /// no pass may copy it.
    DefineGlobal(GlobalId),
    /// `(value)` changes a mutable global.
    SetGlobal(GlobalId),
    /// `(value)` makes the home of a mutable local.
    NewCell,
    /// `(cell)`
    GetCell,
    /// `(value, cell)`
    SetCell,
    /// `(length, items, fill)` makes a frame that can be indexed. Its slots take the elements of
    /// the list `items`, then `fill` once that runs out.
    NewTable(TableShape),
    /// `(index, table)`
    GetElement,
    /// The same, for a table whose elements are never set.
    GetConstantElement,
    /// `(index, value, table)`
    SetElement,
    /// `(value, table)` sets every element.
    FillTable,
    /// `(table)` gives the closure of `(state, f)` that folds `f` over the table's elements.
    TableFolder,
    /// `(value)`
    Trace,
    /// A trace whose labels go into the source map.
    Log(MessageId),
    /// Stops a debugger.
    Breakpoint,
    /// Readings of the cycle counter. No work may move past one: see [`Barriers`](super::Barriers).
    CyclesUsed,
    CyclesLeft,
    /// `(step)` gives a closure that calls `step`, and first restarts the counter if it begins a move.
    CountedStep,
    /// The back end's own: an `Add` that steps the index of the loop with this header.
    NextTurn(BlockId),
    /// The back end's own: `(turns)` adds their cycles to the counter.
    CountTurns(BlockId),
    /// `(result)` ends the run.
    Stop,
}

/// The constants of a table, the primitive under the library's arrays.
///
/// With a stride of 1 the slots are the elements, and an index outside `0..length` fails; `length`
/// must not exceed `slots`. With a greater stride each slot is a table for that many indices, to
/// which the access goes on; `slots` must then be a power of two, and an access ignores `length`.
/// Spare slots should hold a table of length 0, so that the one bounds check comes at the last level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct TableShape {
    slots: u32,
    stride: u32,
    /// What the length is known to reach. An access need not check an index below this.
    least_length: u32,
}

impl TableShape {
    /// Each slot costs about 20 instructions of shared code.
    const MAX_SLOTS: u32 = 4096;

    /// Fails with the rule that the numbers break.
    pub(crate) fn new(slots: i32, stride: i32) -> Result<Self, String> {
        let (slots, stride) = (slots.max(0) as u32, stride.max(0) as u32);
        if !(1..=Self::MAX_SLOTS).contains(&slots) {
            Err(format!("a table has 1 to {} slots", Self::MAX_SLOTS))
        } else if stride == 0 || u64::from(slots) * u64::from(stride) > 1 << 31 {
            Err("a table's stride must be positive, and its indices fit in 32 bits".into())
        } else if stride > 1 && !slots.is_power_of_two() {
            Err("a table of tables needs a power of two of slots".into())
        } else {
            Ok(Self {
                slots,
                stride,
                least_length: 0,
            })
        }
    }

    pub(crate) fn slots(self) -> u32 {
        self.slots
    }

    pub(crate) fn stride(self) -> u32 {
        self.stride
    }

    pub(crate) fn least_length(self) -> u32 {
        self.least_length
    }

    /// The shape for a length that is known to be at least this.
    pub(crate) fn with_length_from(self, length: i32) -> Self {
        let length = length.clamp(0, self.slots as i32) as u32;
        Self {
            least_length: self
                .least_length
                .max(if self.stride == 1 { length } else { 0 }),
            ..self
        }
    }
}

/// How freely something may be moved, repeated or dropped.
///
/// Faults of the machine's own, such as `car` of a number, are no effect: optimising may lose them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Depends on its operands alone.
    Pure,
    /// Depends on its operands alone, but may fail. Equal ones may be merged, and none dropped.
    Fails,
    /// Reads or allocates something mutable. It may be dropped, but not moved past a write.
    Reads,
    /// Writes or traces, or both reads and may fail.
    Writes,
}

impl Effect {
    /// The effect of doing both.
    pub(crate) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Pure, effect) | (effect, Self::Pure) => effect,
            _ if self == other => self,
            _ => Self::Writes,
        }
    }

    /// Whether the same operands always give the same outcome.
    pub(crate) fn is_deterministic(self) -> bool {
        matches!(self, Self::Pure | Self::Fails)
    }

    /// Whether it may be left out if its result is not used.
    pub(crate) fn is_removable(self) -> bool {
        matches!(self, Self::Pure | Self::Reads)
    }
}

impl Operation {
    /// Whether the instruction leaves a result.
    pub(crate) fn has_value(self) -> bool {
        use Operation::*;
        let is_store = matches!(
            self,
            DefineGlobal(_) | SetGlobal(_) | SetCell | SetElement | FillTable
        );
        !is_store && !matches!(self, Trace | Log(_) | Breakpoint | CountTurns(_) | Stop)
    }

    /// Whether other code of the program runs.
    pub(crate) fn is_call(self) -> bool {
        matches!(self, Self::Call(_) | Self::Apply)
    }

    pub(crate) fn reads_counter(self) -> bool {
        matches!(self, Self::CyclesUsed | Self::CyclesLeft)
    }

    /// Whether this looks into a pair, and so may be the last thing that keeps a list alive.
    pub(crate) fn inspects_pair(self) -> bool {
        matches!(self, Self::Atom | Self::Car | Self::Cdr)
    }

    pub(crate) fn is_commutative(self) -> bool {
        matches!(
            self,
            Self::Add | Self::Multiply | Self::BitAnd | Self::Equal
        )
    }

    /// Whether the result is always 0 or 1.
    pub(crate) fn is_test(self) -> bool {
        matches!(
            self,
            Self::Equal | Self::Greater | Self::GreaterOrEqual | Self::Atom
        )
    }

    /// Whether the operands must be integers. The result then is one too.
    pub(crate) fn is_arithmetic(self) -> bool {
        matches!(
            self,
            Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::BitAnd
        ) || (self.is_test() && self != Self::Atom)
    }

    /// What the machine would compute of two integers, unless it would fault.
    pub(crate) fn evaluate(self, x: i32, y: i32) -> Option<i32> {
        Some(match self {
            Self::Add => x.wrapping_add(y),
            Self::Subtract => x.wrapping_sub(y),
            Self::Multiply => x.wrapping_mul(y),
            Self::Divide if y != 0 => {
                (i64::from(x) * i64::from(y.signum())).div_euclid(i64::from(y).abs()) as i32
            }
            Self::BitAnd => x & y,
            Self::Equal => (x == y).into(),
            Self::Greater => (x > y).into(),
            Self::GreaterOrEqual => (x >= y).into(),
            _ => return None,
        })
    }

    /// The comparison that gives the opposite answer on swapped operands.
    pub(crate) fn opposite(self) -> Option<Self> {
        match self {
            Self::Greater => Some(Self::GreaterOrEqual),
            Self::GreaterOrEqual => Some(Self::Greater),
            _ => None,
        }
    }

    /// The effect, given that of each function.
    pub(crate) fn effect_among(self, functions: &[Effect]) -> Effect {
        match self {
            Self::Call(callee) => functions[callee],
            _ => self.effect(),
        }
    }

    /// The effect, assuming the worst of calls.
    pub(crate) fn effect(self) -> Effect {
        match self {
            Self::GetGlobal(_)
            | Self::NewCell
            | Self::GetCell
            | Self::NewTable(_)
            | Self::TableFolder
            | Self::CountedStep => Effect::Reads,
            Self::GetConstantElement => Effect::Fails,
            Self::Call(_) | Self::Apply | Self::GetElement => Effect::Writes,
            Self::CyclesUsed | Self::CyclesLeft => Effect::Writes,
            _ if self.has_value() => Effect::Pure,
            _ => Effect::Writes,
        }
    }
}
