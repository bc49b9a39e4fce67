//! Gives addresses to the code and data that are needed, and checks that they fit.

use std::sync::Arc;

use lambdaman_emulator::ghc::Program;

use super::draft::{Draft, Entry};
use super::lower::{Body, Linkage};
use super::size::{self, DATA_BYTES};
use super::{Routine, Variable, thread};
use crate::assembler::origin::Origin;
use crate::assembler::problem::{Errors, Problem, Stopped};
use crate::assembler::symbols::{Place, Symbols};
use crate::assembler::unit::{MAIN, Unit};

/// Tidying takes quadratic time, and cannot rescue code that is this far over the limit.
const MAX_ENTRIES_TO_TIDY: usize = 16 * Program::MAX_INSTRUCTIONS;

#[derive(Default)]
pub(super) struct Layout {
    pub(super) drafts: Vec<Draft>,
    pub(super) labels: Vec<(Arc<str>, usize)>,
    pub(super) routines: Vec<Routine>,
    pub(super) variables: Vec<Variable>,
    /// The first declaration that does not fit in the data memory.
    overflow: Option<Origin>,
}

pub(super) fn lay_out(
    unit: &mut Unit,
    mut bodies: Vec<Body>,
    linkages: &[Linkage],
    needed: &[usize],
    errors: &mut Errors,
) -> Result<Layout, Stopped> {
    let mut entries = Vec::new();
    for &index in needed {
        entries.append(&mut bodies[index].entries);
        if index == MAIN && needed.len() > 1 {
            entries.extend(final_halt(&entries));
        }
    }
    if entries.len() <= MAX_ENTRIES_TO_TIDY {
        thread::tidy(&mut entries);
    }
    let mut layout = Layout::default();
    layout.place_code(entries, &mut unit.symbols);

    let start =
        |symbols: &Symbols, index: usize| symbols.address(linkages[index].entry).unwrap_or(0);
    for (position, &index) in needed.iter().enumerate() {
        let (section, symbols) = (&unit.sections[index], &mut unit.symbols);
        let end = needed
            .get(position + 1)
            .map_or(layout.drafts.len(), |&next| start(symbols, next));
        let first_byte = layout.data_size();
        let mut routine = Routine {
            name: Arc::clone(&section.name),
            addresses: start(symbols, index)..end,
            bytes: 0,
            return_address: None,
        };
        for storage in &section.storage {
            let name = match index {
                MAIN => storage.name.to_string(),
                _ => format!("{}.{}", section.name, storage.name),
            };
            layout.place_data(name, storage.place, storage.size, &storage.origin, symbols);
        }
        if index != MAIN {
            routine.return_address = Some(layout.data_size());
            let (name, place) = (
                format!("{}.return", section.name),
                linkages[index].return_address,
            );
            layout.place_data(name, place, 1, &section.origin, symbols);
            layout
                .labels
                .push((Arc::clone(&section.name), routine.addresses.start));
        }
        routine.bytes = layout.data_size() - first_byte;
        layout.routines.push(routine);
    }
    layout.labels.sort_by_key(|(_, address)| *address);
    layout.check_room(&unit.symbols, errors)?;
    Ok(layout)
}

/// Passing the end of the main code ends the run, and must still do so when routines follow it.
fn final_halt(entries: &[Entry]) -> Option<Entry> {
    let last = entries.iter().rev().find_map(Entry::draft)?;
    Some(Entry::Instruction(Draft {
        mnemonic: "hlt",
        operands: Vec::new(),
        origin: last.origin.clone(),
        is_glue: true,
    }))
}

impl Layout {
    fn place_code(&mut self, entries: Vec<Entry>, symbols: &mut Symbols) {
        for entry in entries {
            match entry {
                Entry::Instruction(draft) => self.drafts.push(draft),
                Entry::Label(place, name) => {
                    symbols.set_address(place, self.drafts.len());
                    self.labels
                        .extend(name.map(|name| (name, self.drafts.len())));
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
        place: Place,
        size: usize,
        origin: &Origin,
        symbols: &mut Symbols,
    ) {
        let addresses = self.data_size()..self.data_size() + size;
        symbols.set_address(place, addresses.start);
        if addresses.end > DATA_BYTES {
            self.overflow.get_or_insert_with(|| origin.clone());
        }
        self.variables.push(Variable { name, addresses });
    }

    /// Where the code stops fitting, and how.
    fn crowding(&self, symbols: &Symbols) -> Option<(&Origin, String)> {
        let (size, most) = (self.drafts.len(), Program::MAX_INSTRUCTIONS);
        if let Some(draft) = self.drafts.get(most) {
            let message =
                format!("the program has {size} instructions, and a ghost has room for {most}");
            return Some((&draft.origin, message));
        }
        let leaves =
            |draft: &&Draft| draft.target().and_then(|place| symbols.address(place)) == Some(most);
        let message = format!(
            "the program is full: after its {most} instructions, there is no address for this to jump to"
        );
        Some((&self.drafts.iter().find(leaves)?.origin, message))
    }

    fn check_room(&self, symbols: &Symbols, errors: &mut Errors) -> Result<(), Stopped> {
        if let Some((origin, message)) = self.crowding(symbols) {
            let origins = self.drafts.iter().map(|draft| &draft.origin);
            let hint = size::what_takes_the_code(&self.routines, origins);
            errors.report(
                Problem::new(origin.span, message).with_hint(hint),
                &origin.trail,
            )?;
        }
        if let Some(origin) = &self.overflow {
            let size = self.data_size();
            let message =
                format!("the data takes {size} bytes, and a ghost has room for {DATA_BYTES}");
            let hint = size::what_takes_the_data(&self.variables);
            errors.report(
                Problem::new(origin.span, message).with_hint(hint),
                &origin.trail,
            )?;
        }
        errors.checkpoint()
    }
}
