//! The back end for the ghosts' processor.

mod calls;
mod jump_threading;
mod layout;
mod lower;
mod output;
mod ranges;
mod run_bound;
mod scenario;
mod size;
mod structure;
mod symbolic;
mod test_run;
mod warnings;

pub use output::{GhostAssembly, Routine, Variable};
pub use scenario::Scenario;

use lambdaman_emulator::ghc::Program;

use super::assembly::Assembly;
use super::problem::{Errors, Problem, Stopped};
use super::unit::{MAIN, SectionKind, Unit};
use lower::{Body, Linkage, Lowerer};

pub(super) fn assemble(mut unit: Unit, errors: &mut Errors) -> Result<GhostAssembly, Stopped> {
    let new_linkage = |_| Linkage {
        entry: unit.symbols.new_address_id(),
        return_address: unit.symbols.new_address_id(),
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

    let reachable = calls::reachable(&unit.sections, &bodies, errors)?;
    let layout = layout::lay_out(&mut unit, bodies, &linkages, &reachable, errors)?;
    unit.symbols.evaluate_definitions(errors)?;
    let (mut instructions, mut origins, mut tests) = (Vec::new(), Vec::new(), Vec::new());
    for instruction in &layout.code {
        let encoded = instruction.encode(&unit.symbols);
        instructions.extend(errors.catch(encoded, &instruction.origin.trail)?);
        origins.push(instruction.origin.clone());
    }
    for section in &unit.sections {
        if section.kind == SectionKind::Test {
            tests.extend(Scenario::read(section, &unit.symbols, errors)?);
        }
    }
    errors.checkpoint()?;
    let program = Program::new(instructions.clone()).map_err(|error| {
        let start = &unit.sections[MAIN].origin;
        errors.stop(Problem::new(start.span, error.to_string()), &start.trail)
    })?;

    let mut warnings = unit.unused_overrides();
    warnings.extend(warnings::compared_addresses(&layout.code, &unit.sections));
    warnings.extend(warnings::jumps_to_themselves(&instructions, &origins));
    Ok(GhostAssembly {
        program,
        code: Assembly {
            comments: Default::default(),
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
