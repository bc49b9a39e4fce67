//! Gives addresses to the reachable code and data, and checks that they fit.

use std::sync::Arc;

use lambdaman_emulator::ghc::{DATA_BYTES, Program};

use super::jump_threading;
use super::lower::{Body, Linkage};
use super::output::{Routine, Variable};
use super::size;
use super::symbolic::{Entry, SymbolicInstruction};
use crate::assembler::origin::Origin;
use crate::assembler::problem::{Errors, Problem, Stopped};
use crate::assembler::symbols::Symbols;
use crate::assembler::unit::{MAIN, Unit};
use crate::assembler::value::AddressId;

/// Optimising jumps takes quadratic time, and cannot make code of this size fit anyway.
const MAX_ENTRIES_TO_OPTIMISE: usize = 16 * Program::MAX_INSTRUCTIONS;

#[derive(Default)]
pub(super) struct Layout {
    pub(super) code: Vec<SymbolicInstruction>,
    pub(super) labels: Vec<(Arc<str>, usize)>,
    pub(super) routines: Vec<Routine>,
    pub(super) variables: Vec<Variable>,
    /// The first declaration that does not fit in the data memory.
    data_overflow: Option<Origin>,
}

pub(super) fn lay_out(
    unit: &mut Unit,
    mut bodies: Vec<Body>,
    linkages: &[Linkage],
    reachable: &[usize],
    errors: &mut Errors,
) -> Result<Layout, Stopped> {
    let mut entries = Vec::new();
    for &index in reachable {
        entries.append(&mut bodies[index].entries);
        if index == MAIN && reachable.len() > 1 {
            // A `hlt` keeps the main code from running into the routines after it.
            let last = entries.iter().rev().find_map(Entry::instruction);
            let halt = last.map(|last| SymbolicInstruction::synthetic("hlt", vec![], &last.origin));
            entries.extend(halt.map(Entry::Instruction));
        }
    }
    if entries.len() <= MAX_ENTRIES_TO_OPTIMISE {
        jump_threading::optimise(&mut entries);
    }
    let mut layout = Layout::default();
    layout.place_code(entries, &mut unit.symbols);

    let start =
        |symbols: &Symbols, index: usize| symbols.address(linkages[index].entry).unwrap_or(0);
    for (position, &index) in reachable.iter().enumerate() {
        let (section, symbols) = (&unit.sections[index], &mut unit.symbols);
        let end = reachable
            .get(position + 1)
            .map_or(layout.code.len(), |&next| start(symbols, next));
        let first_byte = layout.data_size();
        let mut routine = Routine {
            name: Arc::clone(&section.name),
            addresses: start(symbols, index)..end,
            bytes: 0,
            return_address: None,
        };
        for variable in &section.data {
            let name = match index {
                MAIN => variable.name.to_string(),
                _ => format!("{}.{}", section.name, variable.name),
            };
            layout.place_data(name, variable.id, variable.size, &variable.origin, symbols);
        }
        if index != MAIN {
            routine.return_address = Some(layout.data_size());
            let name = format!("{}.return", section.name);
            let id = linkages[index].return_address;
            layout.place_data(name, id, 1, &section.origin, symbols);
            let label = (Arc::clone(&section.name), routine.addresses.start);
            layout.labels.push(label);
        }
        routine.bytes = layout.data_size() - first_byte;
        layout.routines.push(routine);
    }
    layout.labels.sort_by_key(|(_, address)| *address);
    layout.check_capacity(&unit.symbols, errors)?;
    Ok(layout)
}

impl Layout {
    fn place_code(&mut self, entries: Vec<Entry>, symbols: &mut Symbols) {
        for entry in entries {
            match entry {
                Entry::Instruction(instruction) => self.code.push(instruction),
                Entry::Label(id, name) => {
                    symbols.set_address(id, self.code.len());
                    self.labels.extend(name.map(|name| (name, self.code.len())));
                }
            }
        }
    }

    fn data_size(&self) -> usize {
        self.variables
            .last()
            .map_or(0, |variable| variable.addresses.end)
    }

    fn place_data(
        &mut self,
        name: String,
        id: AddressId,
        size: usize,
        origin: &Origin,
        symbols: &mut Symbols,
    ) {
        let addresses = self.data_size()..self.data_size() + size;
        symbols.set_address(id, addresses.start);
        if addresses.end > DATA_BYTES {
            self.data_overflow.get_or_insert_with(|| origin.clone());
        }
        self.variables.push(Variable { name, addresses });
    }

    /// The origin and the message of the error, if the code does not fit.
    fn code_overflow(&self, symbols: &Symbols) -> Option<(&Origin, String)> {
        let (size, limit) = (self.code.len(), Program::MAX_INSTRUCTIONS);
        if let Some(instruction) = self.code.get(limit) {
            let message =
                format!("the program has {size} instructions, and a ghost has room for {limit}");
            return Some((&instruction.origin, message));
        }
        let jumps_past_the_end = |instruction: &&SymbolicInstruction| {
            instruction.target().and_then(|id| symbols.address(id)) == Some(limit)
        };
        let message = format!(
            "the program is full: after its {limit} instructions, there is no address for this to jump to"
        );
        Some((&self.code.iter().find(jumps_past_the_end)?.origin, message))
    }

    fn check_capacity(&self, symbols: &Symbols, errors: &mut Errors) -> Result<(), Stopped> {
        if let Some((origin, message)) = self.code_overflow(symbols) {
            let origins = self.code.iter().map(|instruction| &instruction.origin);
            let hint = size::code_size_hint(&self.routines, origins);
            let problem = Problem::new(origin.span, message).with_hint(hint);
            errors.report(problem, &origin.trail)?;
        }
        if let Some(origin) = &self.data_overflow {
            let size = self.data_size();
            let message =
                format!("the data takes {size} bytes, and a ghost has room for {DATA_BYTES}");
            let hint = size::data_size_hint(&self.variables);
            let problem = Problem::new(origin.span, message).with_hint(hint);
            errors.report(problem, &origin.trail)?;
        }
        errors.checkpoint()
    }
}
