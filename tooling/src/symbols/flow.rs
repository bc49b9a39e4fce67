//! Where GCC code can go from each instruction.

use lambdaman_emulator::gcc::{Address, Instruction};

/// The addresses that can follow this one within its function. A call is taken to return.
pub(crate) fn successors(program: &[Instruction], address: Address) -> Vec<Address> {
    use Instruction::*;
    match program.get(address as usize) {
        None | Some(Join | Rtn | Stop | Tap(_) | Trap(_)) => Vec::new(),
        Some(&Tsel(yes, no)) => vec![yes, no],
        Some(&Sel(yes, no)) => vec![yes, no, address + 1],
        Some(_) => vec![address + 1],
    }
}

/// How far a machine can be advanced from each address with nothing to look at on the way.
pub(crate) struct Strides(Vec<u32>);

impl Strides {
    /// A stride ends after a jump, or before an address that `matters`.
    pub(crate) fn new(program: &[Instruction], matters: impl Fn(Address) -> bool) -> Self {
        let mut strides = vec![1; program.len()];
        for next in (1..program.len()).rev() {
            if !jumps(program[next - 1]) && !matters(next as Address) {
                strides[next - 1] = strides[next] + 1;
            }
        }
        Self(strides)
    }

    pub(crate) fn at(&self, address: Address) -> u64 {
        self.0.get(address as usize).map_or(1, |&n| n.into())
    }
}

fn jumps(instruction: Instruction) -> bool {
    use Instruction::*;
    matches!(
        instruction,
        Sel(..) | Tsel(..) | Join | Ap(_) | Tap(_) | Rap(_) | Trap(_) | Rtn | Stop
    )
}
