//! GHC instructions before the layout, whose operands may refer to labels and variables.

use std::sync::Arc;

use lambdaman_emulator::ghc::{Argument, Instruction, ProgramError};

use crate::assembler::origin::Origin;
use crate::assembler::problem::Problem;
use crate::assembler::symbols::{ScopedExpression, Symbols};
use crate::assembler::value::{AddressId, Number, Value};

pub(super) enum Entry {
    /// A label. Those that the assembler generates have no name.
    Label(AddressId, Option<Arc<str>>),
    Instruction(SymbolicInstruction),
}

#[derive(Clone)]
pub(super) struct SymbolicInstruction {
    pub(super) mnemonic: &'static str,
    pub(super) operands: Vec<Operand>,
    pub(super) origin: Origin,
    /// Whether the assembler generated it, such as the jump over an `else`. Only these may be removed.
    pub(super) is_synthetic: bool,
}

#[derive(Clone)]
pub(super) struct Operand {
    pub(super) value: Value,
    source: Option<ScopedExpression>,
}

impl Operand {
    pub(super) const PROGRAM_COUNTER: Self = Self::of(Value::ProgramCounter);

    pub(super) const fn of(value: Value) -> Self {
        Self {
            value,
            source: None,
        }
    }

    pub(super) fn constant(number: i64) -> Self {
        Self::of(Value::Number(Number::Known(number)))
    }

    pub(super) fn address(id: AddressId) -> Self {
        Self::of(Value::Number(Number::Address(id)))
    }

    pub(super) fn evaluate(operand: ScopedExpression, symbols: &Symbols) -> Result<Self, Problem> {
        let value = symbols.value(&operand)?;
        Ok(Self {
            value,
            source: Some(operand),
        })
    }

    pub(super) fn known(&self) -> Option<i64> {
        match self.value {
            Value::Number(Number::Known(number)) => Some(number),
            _ => None,
        }
    }

    pub(super) fn address_id(&self) -> Option<AddressId> {
        match self.value {
            Value::Number(Number::Address(id)) => Some(id),
            _ => None,
        }
    }

    fn problem(&self, message: String, origin: &Origin) -> Problem {
        let source = self.source.as_ref();
        let span = source.map_or(origin.span, |operand| operand.expression.span);
        Problem::new(span, message)
    }

    /// Before the layout, unknown addresses are encoded as 0.
    pub(super) fn encode(&self, symbols: &Symbols, origin: &Origin) -> Result<Argument, Problem> {
        let byte = |number| {
            let number = match number {
                Number::Known(number) => number,
                Number::Address(id) => symbols.address(id).unwrap_or(0) as i64,
                Number::Pending => 0,
            };
            u8::try_from(number).map_err(|_| {
                let message = format!("{number} does not fit in a byte, which holds 0 to 255");
                let problem = self.problem(message, origin);
                if !(-255..0).contains(&number) {
                    return problem;
                }
                let wrapped = number + 256;
                let hint = format!("adding {wrapped} has the same effect as adding {number}");
                problem.with_hint(hint)
            })
        };
        let value = match &self.source {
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

impl SymbolicInstruction {
    pub(super) fn synthetic(mnemonic: &'static str, operands: Vec<Operand>, at: &Origin) -> Self {
        Self {
            mnemonic,
            operands,
            origin: at.clone(),
            is_synthetic: true,
        }
    }

    pub(super) fn encode(&self, symbols: &Symbols) -> Result<Instruction, Problem> {
        let encode = |operand: &Operand| operand.encode(symbols, &self.origin);
        let arguments: Vec<Argument> = Result::from_iter(self.operands.iter().map(encode))?;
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

    /// The index of the operand that is the jump target.
    fn target_index(&self) -> Option<usize> {
        match self.mnemonic {
            "jlt" | "jeq" | "jgt" => Some(0),
            _ => self.always_jumps().then_some(1),
        }
    }

    /// The label that it jumps to. A jump to a number or a computed address has none.
    pub(super) fn target(&self) -> Option<AddressId> {
        self.operands[self.target_index()?].address_id()
    }

    pub(super) fn retarget(&mut self, id: AddressId) {
        if let Some(index) = self.target_index() {
            self.operands[index] = Operand::address(id);
        }
    }
}

impl Entry {
    pub(super) fn target(&self) -> Option<AddressId> {
        self.instruction()?.target()
    }

    pub(super) fn instruction(&self) -> Option<&SymbolicInstruction> {
        match self {
            Self::Instruction(instruction) => Some(instruction),
            Self::Label(..) => None,
        }
    }
}
