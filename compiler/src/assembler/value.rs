//! What an operand evaluates to.

use lambdaman_emulator::ghc::Register;

/// Identifies the address of a label or variable, which is not known until the program is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct AddressId(pub(super) usize);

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
    /// The address of a label or variable, before the layout.
    Address(AddressId),
    /// The result of arithmetic on such addresses.
    Pending,
}

impl Value {
    pub(super) fn needs_layout(self) -> bool {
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
    Some(Value::Register(*Register::ALL.get(usize::from(index))?))
}
