//! A ghost's processor. What its interrupts do is the game's business.

use std::ops::ControlFlow::{self, Break, Continue};

use super::Program;
use super::decode::{CELLS, CONSTANTS, Decoded, Indirection, Opcode, REGISTERS, destination};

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
    pub const MAX_CYCLES: u32 = 1024;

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

    /// The data, to set a scene with.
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
        match (code[usize::from(address)].opcode, stop) {
            (Opcode::End, _) => {
                // Finding the end is no instruction.
                self.cycles -= u32::from(stop.is_some());
                Some(Ending::Halted)
            }
            (_, None) => (until == Self::MAX_CYCLES).then_some(Ending::OutOfCycles),
            _ => stop,
        }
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
    let mut x = usize::from(decoded.x) % CELLS;
    let mut y = usize::from(decoded.y) % CELLS;
    let mut opcode = decoded.dispatch;
    loop {
        match opcode {
            Opcode::Mov => cells[x] = cells[y],
            Opcode::Add => cells[x] = cells[x].wrapping_add(cells[y]),
            Opcode::Sub => cells[x] = cells[x].wrapping_sub(cells[y]),
            Opcode::Mul => cells[x] = cells[x].wrapping_mul(cells[y]),
            Opcode::Div if cells[y] == 0 => return Break(Ending::DividedByZero),
            Opcode::Div => cells[x] /= cells[y],
            Opcode::And => cells[x] &= cells[y],
            Opcode::Or => cells[x] |= cells[y],
            Opcode::Xor => cells[x] ^= cells[y],
            Opcode::Jlt if cells[x] < cells[y] => return Continue(decoded.constant),
            Opcode::Jeq if cells[x] == cells[y] => return Continue(decoded.constant),
            Opcode::Jgt if cells[x] > cells[y] => return Continue(decoded.constant),
            Opcode::Jlt | Opcode::Jeq | Opcode::Jgt => {}
            Opcode::Jump => return Continue(destination(address, cells[y])),
            Opcode::Int => interrupt(decoded.constant, address, &mut cells[REGISTERS..][..8]),
            Opcode::Hlt | Opcode::End => return Break(Ending::Halted),
            Opcode::Indirect => {
                if decoded.indirect != Indirection::Y {
                    x = cells[x].into();
                }
                if decoded.indirect != Indirection::X {
                    y = cells[y].into();
                }
                opcode = decoded.opcode;
                continue;
            }
        }
        return Continue(address.wrapping_add(1));
    }
}
