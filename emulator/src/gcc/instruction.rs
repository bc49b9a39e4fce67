//! The GCC instruction set.

use std::fmt;

use super::cells;

/// The position of an instruction in its program, counted from 0.
pub type Address = u32;

/// One instruction, named as in the specification. Binary operations pop `y`, then `x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Instruction {
    /// Pushes a constant.
    Ldc(i32),
    /// `LD depth slot` pushes a slot of the frame `depth` parents up.
    Ld(u32, u32),
    /// `ST depth slot` pops into a slot of the frame `depth` parents up.
    St(u32, u32),
    /// Pushes `x + y`, wrapping.
    Add,
    /// Pushes `x - y`, wrapping.
    Sub,
    /// Pushes `x * y`, wrapping.
    Mul,
    /// Pushes `x / y`, rounded towards minus infinity.
    Div,
    /// Pushes 1 if `x = y`, else 0.
    Ceq,
    /// Pushes 1 if `x > y`, else 0.
    Cgt,
    /// Pushes 1 if `x >= y`, else 0.
    Cgte,
    /// Pops a value and pushes 1 if it is an integer, else 0.
    Atom,
    /// Pushes the pair `(x, y)`.
    Cons,
    /// Pops a pair and pushes its first half.
    Car,
    /// Pops a pair and pushes its second half.
    Cdr,
    /// Pushes a join entry, then branches like [`Tsel`](Self::Tsel).
    Sel(Address, Address),
    /// Pops a join entry and goes there.
    Join,
    /// Pops an integer and goes to the first address, or to the second if it is 0.
    Tsel(Address, Address),
    /// Pushes a closure of the address and the current frame.
    Ldf(Address),
    /// Pushes a return entry, then calls like [`Tap`](Self::Tap).
    Ap(u32),
    /// Pops a closure and that many arguments, and enters it in a new frame.
    Tap(u32),
    /// Pops a return entry and resumes there, or stops if the control stack is empty.
    Rtn,
    /// Makes the current frame a new dummy frame of that size.
    Dum(u32),
    /// Pushes a return entry, then calls like [`Trap`](Self::Trap).
    Rap(u32),
    /// Pops a closure, fills the current dummy frame with that many values, and enters it there.
    Trap(u32),
    /// Stops.
    Stop,
    /// Pops a value and traces it.
    Dbug,
    /// Does nothing, unless a debugger is attached.
    Brk,
}

impl Instruction {
    /// Whether it branches, calls, returns or stops, and so ends a basic block.
    pub fn transfers_control(self) -> bool {
        use Instruction::*;
        matches!(
            self,
            Sel(..) | Tsel(..) | Join | Ap(_) | Tap(_) | Rap(_) | Trap(_) | Rtn | Stop
        )
    }

    /// The addresses that can follow it within its function, if it stands at `address`. A call or
    /// a `SEL` is taken to come back to the next address.
    pub fn successors(self, address: Address) -> Vec<Address> {
        use Instruction::*;
        let next = address.wrapping_add(1);
        match self {
            Join | Rtn | Stop | Tap(_) | Trap(_) => Vec::new(),
            Tsel(yes, no) => vec![yes, no],
            Sel(yes, no) => vec![yes, no, next],
            _ => vec![next],
        }
    }

    /// The same instruction with each of its code addresses changed.
    #[must_use]
    pub fn map_addresses(self, mut change: impl FnMut(Address) -> Address) -> Self {
        match self {
            Self::Sel(yes, no) => Self::Sel(change(yes), change(no)),
            Self::Tsel(yes, no) => Self::Tsel(change(yes), change(no)),
            Self::Ldf(address) => Self::Ldf(change(address)),
            other => other,
        }
    }

    /// The heap cells that it allocates, as the memory limit counts them.
    pub fn allocated_cells(self) -> u64 {
        match self {
            Self::Cons | Self::Ldf(_) => cells::PAIR_OR_CLOSURE,
            Self::Ap(size) | Self::Tap(size) | Self::Dum(size) => cells::frame(size),
            _ => 0,
        }
    }
}

impl fmt::Display for Instruction {
    /// Writes the only spelling that the organisers' parser accepts.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Ldc(constant) => write!(out, "LDC {constant}"),
            Self::Ld(depth, slot) => write!(out, "LD {depth} {slot}"),
            Self::St(depth, slot) => write!(out, "ST {depth} {slot}"),
            Self::Add => out.write_str("ADD"),
            Self::Sub => out.write_str("SUB"),
            Self::Mul => out.write_str("MUL"),
            Self::Div => out.write_str("DIV"),
            Self::Ceq => out.write_str("CEQ"),
            Self::Cgt => out.write_str("CGT"),
            Self::Cgte => out.write_str("CGTE"),
            Self::Atom => out.write_str("ATOM"),
            Self::Cons => out.write_str("CONS"),
            Self::Car => out.write_str("CAR"),
            Self::Cdr => out.write_str("CDR"),
            Self::Sel(yes, no) => write!(out, "SEL {yes} {no}"),
            Self::Join => out.write_str("JOIN"),
            Self::Tsel(yes, no) => write!(out, "TSEL {yes} {no}"),
            Self::Ldf(address) => write!(out, "LDF {address}"),
            Self::Ap(count) => write!(out, "AP {count}"),
            Self::Tap(count) => write!(out, "TAP {count}"),
            Self::Rtn => out.write_str("RTN"),
            Self::Dum(size) => write!(out, "DUM {size}"),
            Self::Rap(count) => write!(out, "RAP {count}"),
            Self::Trap(count) => write!(out, "TRAP {count}"),
            Self::Stop => out.write_str("STOP"),
            Self::Dbug => out.write_str("DBUG"),
            Self::Brk => out.write_str("BRK"),
        }
    }
}
