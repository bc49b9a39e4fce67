//! Finds what assembles, but cannot be what its writer meant.

use lambdaman_emulator::ghc::{Argument, Instruction};
use rustc_hash::FxHashSet;

use super::draft::{Draft, Operand};
use crate::assembler::origin::Origin;
use crate::assembler::unit::Section;
use crate::assembler::value::Value;
use crate::diagnostic::Diagnostic;

/// Comparisons of a variable's bare name with another constant, each place once.
pub(super) fn compared_addresses(drafts: &[Draft], sections: &[Section]) -> Vec<Diagnostic> {
    let variable = |operand: &Operand| {
        let mut variables = sections.iter().flat_map(|section| &section.storage);
        variables.find(|variable| Some(variable.place) == operand.place())
    };
    let mut seen = FxHashSet::default();
    let warning = |draft: &Draft| {
        let sides = draft.compared()?;
        let name = &sides.iter().find_map(variable)?.name;
        let is_constant = sides
            .iter()
            .all(|side| matches!(side.value, Value::Number(_)));
        (is_constant && seen.insert(draft.origin.span)).then(|| {
            let message = format!("this compares the address of `{name}`, which never changes");
            let hint = format!("what the variable holds is `[{name}]`");
            draft.origin.warning(message).with_hint(hint)
        })
    };
    drafts.iter().filter_map(warning).collect()
}

pub(super) fn jumps_to_themselves(
    instructions: &[Instruction],
    origins: &[Origin],
) -> Vec<Diagnostic> {
    let is_own_target = |address: usize| match instructions[address] {
        Instruction::Jump(_, target, ..)
        | Instruction::Mov(Argument::ProgramCounter, Argument::Constant(target)) => {
            usize::from(target) == address
        }
        other => other == Instruction::Mov(Argument::ProgramCounter, Argument::ProgramCounter),
    };
    let warning = |address: usize| {
        origins[address]
            .warning("this jump goes to itself")
            .with_hint("the processor does not loop on it, but goes on to the next instruction")
    };
    (0..instructions.len())
        .filter(|&address| is_own_target(address))
        .map(warning)
        .collect()
}
