//! Warnings about valid code that is almost certainly a mistake.

use lambdaman_emulator::ghc::Instruction;
use rustc_hash::FxHashSet;

use super::symbolic::{Operand, SymbolicInstruction};
use crate::assembler::origin::Origin;
use crate::assembler::unit::Section;
use crate::assembler::value::Value;
use crate::diagnostic::Diagnostic;

/// Warns where a variable's address is compared with a constant, once for each source span.
pub(super) fn compared_addresses(
    code: &[SymbolicInstruction],
    sections: &[Section],
) -> Vec<Diagnostic> {
    let variable = |operand: &Operand| {
        let mut variables = sections.iter().flat_map(|section| &section.data);
        variables.find(|variable| Some(variable.id) == operand.address_id())
    };
    let mut seen = FxHashSet::default();
    let warning = |instruction: &SymbolicInstruction| {
        let sides = instruction.compared()?;
        let name = &sides.iter().find_map(variable)?.name;
        let is_constant = sides
            .iter()
            .all(|side| matches!(side.value, Value::Number(_)));
        (is_constant && seen.insert(instruction.origin.span)).then(|| {
            let message = format!("this compares the address of `{name}`, which never changes");
            let hint = format!("what the variable holds is `[{name}]`");
            instruction.origin.warning(message).with_hint(hint)
        })
    };
    code.iter().filter_map(warning).collect()
}

pub(super) fn jumps_to_themselves(
    instructions: &[Instruction],
    origins: &[Origin],
) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (address, (instruction, origin)) in (0..=u8::MAX).zip(instructions.iter().zip(origins)) {
        if instruction.jump_target(address) == Some(address) {
            let hint = "the processor does not loop on it, but goes on to the next instruction";
            warnings.push(origin.warning("this jump goes to itself").with_hint(hint));
        }
    }
    warnings
}
