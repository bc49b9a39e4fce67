//! The back end for Lambda-Man's processor, where every step is one instruction.

use lambdaman_emulator::ReadError;
use lambdaman_emulator::gcc::{self, Instruction, InstructionError, MAX_INSTRUCTIONS};

use super::assembly::Assembly;
use super::origin::Trail;
use super::problem::{Errors, Problem, Stopped};
use super::symbols::Symbols;
use super::unit::{Item, MAIN, Step, Unit};
use crate::source::{FileId, Sources, Span};

/// Reads a file that has instructions and labels, but no directives or expressions.
pub(super) fn read_plain(
    sources: &Sources,
    file: FileId,
) -> Result<Assembly<Instruction>, ReadError> {
    let listing = gcc::read_listing(sources.text(file))?;
    let origin = |bytes| Trail::default().at(Span::new(file, bytes));
    let label = |(name, address): (&str, u32)| (name.into(), address as usize);
    Ok(Assembly {
        instructions: listing.instructions,
        origins: listing.bytes.into_iter().map(origin).collect(),
        labels: listing.labels.into_iter().map(label).collect(),
        warnings: Vec::new(),
    })
}

pub(super) fn assemble(
    mut unit: Unit,
    errors: &mut Errors,
) -> Result<Assembly<Instruction>, Stopped> {
    let mut steps = Vec::new();
    let mut labels = Vec::new();
    for item in std::mem::take(&mut unit.sections[MAIN].items) {
        match item {
            Item::Label(place, name) => {
                unit.symbols.set_address(place, steps.len());
                labels.push((name, steps.len()));
            }
            Item::Step(Step { origin, .. }) if steps.len() == MAX_INSTRUCTIONS => {
                let message = format!("a program has at most {MAX_INSTRUCTIONS} instructions");
                return Err(errors.stop(Problem::new(origin.span, message), &origin.trail));
            }
            Item::Step(step) => steps.push(step),
            Item::Row(..) => {}
        }
    }
    unit.symbols.refresh(errors)?;

    let mut instructions = Vec::new();
    for step in &steps {
        instructions.extend(errors.catch(encode(step, &unit.symbols), &step.origin.trail)?);
    }
    errors.checkpoint()?;
    Ok(Assembly {
        instructions,
        origins: steps.into_iter().map(|step| step.origin).collect(),
        labels,
        warnings: unit.unused_overrides(),
    })
}

fn encode(step: &Step, symbols: &Symbols) -> Result<Instruction, Problem> {
    let mnemonic = &step.mnemonic;
    if Instruction::operand_count(&mnemonic.text).is_none() {
        return Err(symbols.unknown_instruction(mnemonic, &[]));
    }
    let operands = step.operands().map(|operand| symbols.known(&operand));
    let operands: Vec<i64> = operands.collect::<Result<_, _>>()?;
    Instruction::new(&mnemonic.text, &operands).map_err(|error| match error {
        InstructionError::OperandCount { wanted, .. } => step.miscounted(wanted),
        InstructionError::OutOfRange(index) => {
            Problem::new(step.operands[index].span, error.to_string())
        }
        _ => Problem::new(step.origin.span, error.to_string()),
    })
}
