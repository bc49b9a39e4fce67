//! The back end for Lambda-Man's processor, where every operation is one instruction.

use lambdaman_emulator::ReadError;
use lambdaman_emulator::gcc::{self, Instruction, InstructionError, MAX_INSTRUCTIONS};
use rustc_hash::FxHashMap;

use super::assembly::Assembly;
use super::origin::Trail;
use super::problem::{Errors, Problem, Stopped};
use super::symbols::Symbols;
use super::unit::{Item, MAIN, Operation, Unit};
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
        comments: FxHashMap::default(),
        warnings: Vec::new(),
    })
}

pub(super) fn assemble(
    mut unit: Unit,
    errors: &mut Errors,
) -> Result<Assembly<Instruction>, Stopped> {
    let mut operations = Vec::new();
    let (mut labels, mut comments) = (Vec::new(), FxHashMap::default());
    for item in std::mem::take(&mut unit.sections[MAIN].items) {
        match item {
            Item::Label(id, name) => {
                unit.symbols.set_address(id, operations.len());
                labels.push((name, operations.len()));
            }
            Item::Operation(extra) if operations.len() == MAX_INSTRUCTIONS => {
                let message = format!("a program has at most {MAX_INSTRUCTIONS} instructions");
                return Err(errors.stop(extra.problem(message), &extra.origin.trail));
            }
            Item::Operation(operation) => operations.push(operation),
            Item::Comment(text) => _ = comments.insert(operations.len(), text),
            Item::Row(..) => {}
        }
    }
    unit.symbols.evaluate_definitions(errors)?;

    let (mut instructions, mut origins) = (Vec::new(), Vec::new());
    for operation in operations {
        let instruction = encode(&operation, &unit.symbols);
        instructions.extend(errors.catch(instruction, &operation.origin.trail)?);
        origins.push(operation.origin);
    }
    errors.checkpoint()?;
    Ok(Assembly {
        instructions,
        origins,
        labels,
        comments,
        warnings: unit.unused_overrides(),
    })
}

fn encode(operation: &Operation, symbols: &Symbols) -> Result<Instruction, Problem> {
    let mnemonic = &operation.mnemonic;
    if Instruction::operand_count(&mnemonic.text).is_none() {
        return Err(symbols.unknown_instruction(mnemonic, &[]));
    }
    let evaluate = |operand| symbols.constant(&operand);
    let operands: Vec<i64> = Result::from_iter(operation.operands().map(evaluate))?;
    Instruction::new(&mnemonic.text, &operands).map_err(|error| match error {
        InstructionError::OperandCount { wanted, .. } => operation.wrong_operand_count(wanted),
        InstructionError::OutOfRange(index) => {
            Problem::new(operation.operands[index].span, error.to_string())
        }
        _ => operation.problem(error.to_string()),
    })
}
