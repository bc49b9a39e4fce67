//! The native engine for ghosts, which compiles a whole program once it has run for long enough.
//!
//! Native code never ends a run. It stops just before a `HLT`, a division by zero, or a block for
//! which too few cycles are left, and the interpreter finishes the run.
#![allow(unsafe_code)]

mod translate;

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock};

use super::Instruction;
use super::decode::CELLS;
use crate::gcc::Engine;
use crate::jit::Jit;

/// An instruction must run about this often to repay compiling it.
const BREAK_EVEN: u32 = 8000;

/// Serves one interrupt, given the game's closure, the interrupt's address and the registers.
type Service = unsafe extern "C" fn(*mut (), u32, *mut [u8; 8]);

/// Takes the cells, a [`Service`] for each interrupt and their closure. Returns the cycles that are
/// left times 256, plus the address at which it stopped.
type Entry = unsafe extern "C" fn(*mut [u8; CELLS], *const [Service; 9], *mut ()) -> u32;

/// The compiled code, which all processors that run one program share.
#[derive(Default)]
pub(super) struct Shared {
    /// The cycles that have been interpreted so far.
    interpreted: AtomicU32,
    /// `None` if Cranelift cannot serve this host.
    code: OnceLock<Option<Code>>,
}

impl Shared {
    /// The program's code, which is compiled now if the engine calls for it. `cycles` are those of
    /// the latest run.
    #[inline]
    pub(super) fn code(
        &self,
        program: &[Instruction],
        engine: Engine,
        cycles: u32,
    ) -> Option<&Code> {
        let is_wanted = match engine {
            Engine::Interpreter => false,
            Engine::Auto => self.code.get().is_some() || self.is_hot_after(cycles, program.len()),
            Engine::Native => true,
        };
        is_wanted
            .then(|| self.code.get_or_init(|| Code::new(program)))?
            .as_ref()
    }

    /// Counts interpreted cycles, and says whether they have cost as much as compiling would.
    fn is_hot_after(&self, cycles: u32, instructions: usize) -> bool {
        /// Setting Cranelift up costs as much as compiling so many instructions.
        const OVERHEAD: u32 = 32;
        // Threads may lose each other's counts, which only delays the code.
        let total = self.interpreted.load(Ordering::Relaxed) + cycles;
        let is_hot = total >= BREAK_EVEN * (instructions as u32 + OVERHEAD);
        if !is_hot {
            self.interpreted.store(total, Ordering::Relaxed);
        }
        is_hot
    }
}

pub(super) struct Code {
    entry: Entry,
    /// Never locked: the mutex only lets threads share the owner of `entry`.
    _owner: Mutex<Jit>,
}

impl Code {
    #[cold]
    fn new(program: &[Instruction]) -> Option<Self> {
        let mut jit = Jit::new()?;
        let function = translate::program(program, jit.host_convention());
        let entry = jit.define(function)?;
        Some(Self {
            // SAFETY: it was compiled with this signature, in the host's calling convention.
            entry: unsafe { std::mem::transmute::<*mut u8, Entry>(entry) },
            _owner: Mutex::new(jit),
        })
    }

    /// Begins a run. Gives the address at which it stopped, and the cycles that are left.
    #[inline]
    pub(super) fn run<F: FnMut(u8, u8, &mut [u8])>(
        &self,
        cells: &mut [u8; CELLS],
        interrupt: &mut F,
    ) -> (u8, u32) {
        // A copy for each interrupt, so that none has to test its number.
        let services: &[Service; 9] = &[
            serve::<F, 0>,
            serve::<F, 1>,
            serve::<F, 2>,
            serve::<F, 3>,
            serve::<F, 4>,
            serve::<F, 5>,
            serve::<F, 6>,
            serve::<F, 7>,
            serve::<F, 8>,
        ];
        // SAFETY: the code reaches cells only by a byte's offset from the data or the registers,
        // and a legal program has no interrupt above 8. The services are for this closure's type.
        let stop = unsafe { (self.entry)(cells, services, std::ptr::from_mut(interrupt).cast()) };
        (stop as u8, stop >> 8)
    }
}

/// # Safety
/// `interrupt` must point to an `F`, and nothing else may be using that or the registers.
unsafe extern "C" fn serve<F: FnMut(u8, u8, &mut [u8]), const SERVICE: u8>(
    interrupt: *mut (),
    address: u32,
    registers: *mut [u8; 8],
) {
    // SAFETY: by this function's contract.
    let (interrupt, registers) = unsafe { (&mut *interrupt.cast::<F>(), &mut *registers) };
    interrupt(SERVICE, address as u8, registers);
}
