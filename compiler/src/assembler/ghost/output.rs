//! What assembling a ghost produces.

use std::ops::Range;
use std::sync::Arc;

use lambdaman_emulator::ghc::{Instruction, Program};

use super::scenario::Scenario;
use crate::assembler::assembly::Assembly;

/// An assembled ghost: its program, and the information for listings, tests and the debugger.
#[derive(Clone, Debug)]
pub struct GhostAssembly {
    pub(super) program: Program,
    pub(super) code: Assembly<Instruction>,
    pub(super) routines: Vec<Routine>,
    pub(super) variables: Vec<Variable>,
    pub(super) tests: Vec<Scenario>,
}

/// The main code of a ghost, or one of its routines.
#[derive(Clone, Debug)]
pub struct Routine {
    pub(super) name: Arc<str>,
    pub(super) addresses: Range<usize>,
    pub(super) bytes: usize,
    pub(super) return_address: Option<usize>,
}

/// A named byte or array in a ghost's data memory.
#[derive(Clone, Debug)]
pub struct Variable {
    pub(super) name: String,
    pub(super) addresses: Range<usize>,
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

    /// The address of the byte that holds its return address. The main code has none.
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
