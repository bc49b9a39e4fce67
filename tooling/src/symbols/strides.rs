//! Advancing a machine by several instructions at a time.

use lambdaman_emulator::gcc::{Address, Instruction};

/// How far a machine can be advanced from each address in one go.
pub(crate) struct Strides(Vec<u32>);

impl Strides {
    /// A stride ends after a jump, or before an address that `matters`.
    pub(crate) fn new(program: &[Instruction], matters: impl Fn(Address) -> bool) -> Self {
        let mut strides = vec![1; program.len()];
        for next in (1..program.len()).rev() {
            if !program[next - 1].transfers_control() && !matters(next as Address) {
                strides[next - 1] = strides[next] + 1;
            }
        }
        Self(strides)
    }

    pub(crate) fn at(&self, address: Address) -> u64 {
        self.0.get(address as usize).map_or(1, |&n| n.into())
    }
}
