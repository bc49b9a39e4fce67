//! A ghost's processor. The game supplies the handler for its interrupts.

use std::hint::cold_path;
use std::ops::ControlFlow::{self, Break, Continue};

use super::decode::{
    CELLS, CONSTANTS, Decoded, REGISTERS, RareOperation, effective_target, flag, order_bit,
};
use super::{Program, limits};
use crate::gcc::Engine;

/// Why a run ended. Its stores and its request stand in every case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It reached `HLT`, or passed the program's end.
    Halted,
    /// It divided by zero.
    DividedByZero,
    /// It would have gone on after [`Processor::MAX_CYCLES`] instructions.
    OutOfCycles,
}

/// One ghost's program, with the registers and data that it keeps for a whole game.
#[derive(Clone, Debug)]
pub struct Processor {
    program: Program,
    cells: [u8; CELLS],
    address: u8,
    cycles: u32,
}

impl Processor {
    /// The most instructions in one run.
    pub const MAX_CYCLES: u32 = limits::MAX_CYCLES;

    /// A processor whose registers and data are all 0.
    pub fn new(program: &Program) -> Self {
        let mut cells = [0; CELLS];
        for (constant, cell) in (0..=u8::MAX).zip(&mut cells[CONSTANTS..]) {
            *cell = constant;
        }
        Self {
            program: program.clone(),
            cells,
            address: 0,
            cycles: 0,
        }
    }

    /// The program that it runs.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The registers `A` to `H`.
    pub fn registers(&self) -> &[u8] {
        &self.cells[REGISTERS..][..8]
    }

    /// The 256 bytes of data.
    pub fn memory(&self) -> &[u8] {
        &self.cells[..REGISTERS]
    }

    /// The data, so that a test can set it up.
    pub fn memory_mut(&mut self) -> &mut [u8] {
        &mut self.cells[..REGISTERS]
    }

    /// The address of the next instruction, or of the one at which the run ended.
    pub fn address(&self) -> u8 {
        self.address
    }

    /// The instructions begun in the present or the latest run.
    pub fn cycles(&self) -> u32 {
        self.cycles
    }

    /// Starts a run.
    pub(crate) fn restart(&mut self) {
        self.address = 0;
        self.cycles = 0;
    }

    /// Makes a whole run. `interrupt` is as for [`resume`](Self::resume).
    #[inline]
    #[cfg_attr(not(feature = "native"), expect(unused_variables))]
    pub(crate) fn run(
        &mut self,
        engine: Engine,
        mut interrupt: impl FnMut(u8, u8, &mut [u8]),
    ) -> Option<Ending> {
        let latest = self.cycles;
        self.restart();
        #[cfg(feature = "native")]
        if let Some(code) = (self.program.native).code(self.program.instructions(), engine, latest)
        {
            let (address, left) = code.run(&mut self.cells, &mut interrupt);
            (self.address, self.cycles) = (address, Self::MAX_CYCLES - left);
            #[cfg(test)]
            crate::jit::Usage::count_cycles(self.cycles.into());
        }
        self.resume(Self::MAX_CYCLES, &mut interrupt)
    }

    /// Carries on until the run ends, or else until it has used `until` cycles.
    ///
    /// `interrupt` is given the number of each interrupt, its address and the registers.
    #[inline]
    pub(crate) fn resume(
        &mut self,
        until: u32,
        mut interrupt: impl FnMut(u8, u8, &mut [u8]),
    ) -> Option<Ending> {
        let (code, cells) = (&*self.program.code, &mut self.cells);
        let until = until.clamp(self.cycles, Self::MAX_CYCLES);
        let mut left = until - self.cycles;
        let mut address = self.address;
        let stop = loop {
            if left == 0 {
                break None;
            }
            left -= 1;
            match execute(&code[usize::from(address)], address, cells, &mut interrupt) {
                Continue(next) => address = next,
                Break(ending) => break Some(ending),
            }
        };
        self.address = address;
        self.cycles = until - left;
        if usize::from(address) >= self.program.instructions().len() {
            // The `HLT` that stands past the end is not the program's, and costs nothing.
            self.cycles -= u32::from(stop.is_some());
            return Some(Ending::Halted);
        }
        stop.or((until == Self::MAX_CYCLES).then_some(Ending::OutOfCycles))
    }
}

/// Carries out one instruction, and gives the address of the next.
#[inline(always)]
fn execute(
    decoded: &Decoded,
    address: u8,
    cells: &mut [u8; CELLS],
    interrupt: &mut impl FnMut(u8, u8, &mut [u8]),
) -> ControlFlow<Ending, u8> {
    let has = |flags| decoded.flags & flags != 0;
    let mut x = usize::from(decoded.x) % CELLS;
    let mut y = cells[usize::from(decoded.y) % CELLS];
    if has(flag::INDIRECT_X | flag::INDIRECT_Y) {
        cold_path();
        if has(flag::INDIRECT_X) {
            x = cells[x].into();
        }
        if has(flag::INDIRECT_Y) {
            y = cells[usize::from(y)];
        }
    }
    if has(flag::MOV) {
        cells[x] = y;
    } else if has(flag::BRANCH) {
        if order_bit(cells[x], y) & decoded.modifier != 0 {
            // The hint keeps this a branch, which the host can predict. A conditional move would
            // stall it.
            cold_path();
            return Continue(decoded.constant);
        }
    } else if has(flag::ADD) {
        cells[x] = cells[x].wrapping_add(y.wrapping_mul(decoded.modifier));
    } else if has(flag::INT) {
        interrupt(decoded.constant, address, &mut cells[REGISTERS..][..8]);
    } else {
        match decoded.rare {
            RareOperation::Mul => cells[x] = cells[x].wrapping_mul(y),
            RareOperation::Div if y == 0 => return Break(Ending::DividedByZero),
            RareOperation::Div => cells[x] /= y,
            RareOperation::And => cells[x] &= y,
            RareOperation::Or => cells[x] |= y,
            RareOperation::Xor => cells[x] ^= y,
            RareOperation::Jump => return Continue(effective_target(address, y)),
            RareOperation::Halt => return Break(Ending::Halted),
        }
    }
    Continue(address.wrapping_add(1))
}
