//! GHC instructions whose operands may still wait for addresses.

use std::sync::Arc;

use lambdaman_emulator::ghc::{Argument, Instruction, ProgramError};

use crate::assembler::origin::Origin;
use crate::assembler::problem::Problem;
use crate::assembler::symbols::{Place, Scoped, Symbols};
use crate::assembler::value::{Number, Value};

pub(super) enum Entry {
    /// A place in the code, with its name if the source gave it one.
    Label(Place, Option<Arc<str>>),
    Instruction(Draft),
}

#[derive(Clone)]
pub(super) struct Draft {
    pub(super) mnemonic: &'static str,
    pub(super) operands: Vec<Operand>,
    pub(super) origin: Origin,
    /// Whether the assembler added it to join the parts of a structure, and so may take it away.
    pub(super) is_glue: bool,
}

#[derive(Clone)]
pub(super) struct Operand {
    pub(super) value: Value,
    written: Option<Scoped>,
}

impl Operand {
    pub(super) const PROGRAM_COUNTER: Self = Self::of(Value::ProgramCounter);

    pub(super) const fn of(value: Value) -> Self {
        Self {
            value,
            written: None,
        }
    }

    pub(super) fn constant(number: i64) -> Self {
        Self::of(Value::Number(Number::Known(number)))
    }

    pub(super) fn address(place: Place) -> Self {
        Self::of(Value::Number(Number::Address(place)))
    }

    pub(super) fn written(operand: Scoped, symbols: &Symbols) -> Result<Self, Problem> {
        let value = symbols.value(&operand)?;
        Ok(Self {
            value,
            written: Some(operand),
        })
    }

    pub(super) fn known(&self) -> Option<i64> {
        match self.value {
            Value::Number(Number::Known(number)) => Some(number),
            _ => None,
        }
    }

    pub(super) fn place(&self) -> Option<Place> {
        match self.value {
            Value::Number(Number::Address(place)) => Some(place),
            _ => None,
        }
    }

    fn problem(&self, message: String, origin: &Origin) -> Problem {
        let written = self.written.as_ref();
        Problem::new(
            written.map_or(origin.span, |operand| operand.expression.span),
            message,
        )
    }

    /// Before the layout, 0 stands in for whatever is not yet known.
    pub(super) fn encode(&self, symbols: &Symbols, origin: &Origin) -> Result<Argument, Problem> {
        let byte = |number| {
            let number = match number {
                Number::Known(number) => number,
                Number::Address(place) => symbols.address(place).unwrap_or(0) as i64,
                Number::Pending => 0,
            };
            u8::try_from(number).map_err(|_| {
                let message = format!("{number} does not fit in a byte, which holds 0 to 255");
                let problem = self.problem(message, origin);
                match number {
                    -255..0 => problem.with_hint(format!(
                        "adding {} has the same effect as adding {number}",
                        number + 256
                    )),
                    _ => problem,
                }
            })
        };
        let value = match &self.written {
            Some(operand) => symbols.value(operand)?,
            None => self.value,
        };
        Ok(match value {
            Value::Number(number) => Argument::Constant(byte(number)?),
            Value::Register(register) => Argument::Register(register),
            Value::ProgramCounter => Argument::ProgramCounter,
            Value::Indirect(register) => Argument::Indirect(register),
            Value::Memory(address) => Argument::Memory(byte(address)?),
        })
    }
}

impl Draft {
    pub(super) fn encode(&self, symbols: &Symbols) -> Result<Instruction, Problem> {
        let arguments = self
            .operands
            .iter()
            .map(|operand| operand.encode(symbols, &self.origin));
        let arguments: Vec<Argument> = arguments.collect::<Result<_, _>>()?;
        Instruction::new(self.mnemonic, &arguments).map_err(|error| match self.operands.first() {
            Some(first) if !matches!(error, ProgramError::ArgumentCount { .. }) => {
                first.problem(error.to_string(), &self.origin)
            }
            _ => Problem::new(self.origin.span, error.to_string()),
        })
    }

    /// Whether this is `mov pc, target`.
    pub(super) fn always_jumps(&self) -> bool {
        self.mnemonic == "mov" && self.operands[0].value == Value::ProgramCounter
    }

    pub(super) fn falls_through(&self) -> bool {
        self.mnemonic != "hlt" && !self.always_jumps()
    }

    /// The two sides, if this is a conditional jump.
    pub(super) fn compared(&self) -> Option<&[Operand]> {
        (self.target_index()? == 0).then(|| &self.operands[1..])
    }

    /// Which operand says where it jumps.
    fn target_index(&self) -> Option<usize> {
        match self.mnemonic {
            "jlt" | "jeq" | "jgt" => Some(0),
            _ => self.always_jumps().then_some(1),
        }
    }

    /// The label that it jumps to. A jump to a number or a computed address has none.
    pub(super) fn target(&self) -> Option<Place> {
        self.operands[self.target_index()?].place()
    }

    pub(super) fn retarget(&mut self, place: Place) {
        if let Some(index) = self.target_index() {
            self.operands[index] = Operand::address(place);
        }
    }
}

impl Entry {
    pub(super) fn draft(&self) -> Option<&Draft> {
        match self {
            Self::Instruction(draft) => Some(draft),
            Self::Label(..) => None,
        }
    }
}
