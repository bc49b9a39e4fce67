//! The back end for the ghosts' processor.

mod calls;
mod draft;
mod layout;
mod lower;
mod scenario;
mod size;
mod stage;
mod structure;
mod thread;
mod warnings;

pub use scenario::Scenario;

use std::ops::Range;
use std::sync::Arc;

use lambdaman_emulator::ghc::{Instruction, Program};

use super::assembly::Assembly;
use super::origin::Origin;
use super::problem::{Errors, Problem, Stopped};
use super::unit::{MAIN, SectionKind, Unit};
use lower::{Body, Linkage, Lowerer};

/// An assembled ghost: its program, and what a listing, a test or a debugger wants to know of it.
#[derive(Clone, Debug)]
pub struct GhostAssembly {
    program: Program,
    code: Assembly<Instruction>,
    routines: Vec<Routine>,
    variables: Vec<Variable>,
    tests: Vec<Scenario>,
}

/// The main code of a ghost, or one of its routines.
#[derive(Clone, Debug)]
pub struct Routine {
    name: Arc<str>,
    addresses: Range<usize>,
    bytes: usize,
    return_address: Option<usize>,
}

/// A named byte or array in a ghost's data memory.
#[derive(Clone, Debug)]
pub struct Variable {
    name: String,
    addresses: Range<usize>,
}

impl GhostAssembly {
    /// The program, ready to play.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The instructions with their sources, the labels and the warnings.
    pub fn code(&self) -> &Assembly<Instruction> {
        &self.code
    }

    /// The main code, called `main`, and then each routine that it needs.
    pub fn routines(&self) -> &[Routine] {
        &self.routines
    }

    /// The variables, in the order of their addresses.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The `.test` blocks of the file that was assembled.
    pub fn tests(&self) -> &[Scenario] {
        &self.tests
    }
}

impl Routine {
    /// Its name in the source.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where its instructions are.
    pub fn addresses(&self) -> Range<usize> {
        self.addresses.clone()
    }

    /// The address of the byte that says where it will return to. The main code has none.
    pub fn return_address(&self) -> Option<usize> {
        self.return_address
    }
}

impl Variable {
    /// Its name in the source, after `routine.` if it is a routine's own.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where its bytes are.
    pub fn addresses(&self) -> Range<usize> {
        self.addresses.clone()
    }
}

pub(super) fn assemble(mut unit: Unit, errors: &mut Errors) -> Result<GhostAssembly, Stopped> {
    let new_linkage = |_| Linkage {
        entry: unit.symbols.new_place(),
        return_address: unit.symbols.new_place(),
    };
    let linkages: Vec<Linkage> = (0..unit.sections.len()).map(new_linkage).collect();
    let mut lowerer = Lowerer::new(&mut unit.symbols, &linkages);
    let mut bodies = Vec::new();
    for (index, section) in unit.sections.iter().enumerate() {
        bodies.push(match section.kind {
            SectionKind::Main | SectionKind::Routine => lowerer.section(index, section, errors)?,
            SectionKind::Test => Body::default(),
        });
    }
    errors.checkpoint()?;

    let needed = calls::needed(&unit.sections, &bodies, errors)?;
    let layout = layout::lay_out(&mut unit, bodies, &linkages, &needed, errors)?;
    unit.symbols.refresh(errors)?;
    let mut instructions = Vec::new();
    for draft in &layout.drafts {
        instructions.extend(errors.catch(draft.encode(&unit.symbols), &draft.origin.trail)?);
    }
    let mut tests = Vec::new();
    for section in unit
        .sections
        .iter()
        .filter(|section| section.kind == SectionKind::Test)
    {
        tests.extend(Scenario::read(section, &unit.symbols, errors)?);
    }
    errors.checkpoint()?;
    let program = Program::new(instructions.clone()).map_err(|error| {
        let start = &unit.sections[MAIN].origin;
        errors.stop(Problem::new(start.span, error.to_string()), &start.trail)
    })?;

    let mut warnings = unit.unused_overrides();
    warnings.extend(warnings::compared_addresses(&layout.drafts, &unit.sections));
    let origins: Vec<Origin> = layout
        .drafts
        .into_iter()
        .map(|draft| draft.origin)
        .collect();
    warnings.extend(warnings::jumps_to_themselves(&instructions, &origins));
    Ok(GhostAssembly {
        program,
        code: Assembly {
            instructions,
            origins,
            labels: layout.labels,
            warnings,
        },
        routines: layout.routines,
        variables: layout.variables,
        tests,
    })
}
