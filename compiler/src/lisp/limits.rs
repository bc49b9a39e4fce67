//! The bounds that keep any source from exhausting the stack, the memory or the user's patience.

use lambdaman_emulator::gcc::MAX_INSTRUCTIONS;

use crate::frontend::Depth;

/// How deeply brackets may nest in a source file.
pub(super) const BRACKETS: Depth = Depth {
    on_large_stack: 2_000,
    on_callers_stack: 100,
};

/// How deeply expressions may nest, counting each macro use as one more level.
pub(super) const NESTING: Depth = Depth {
    on_large_stack: 10_000,
    on_callers_stack: 300,
};

/// How many bytes a source file may hold.
pub(super) const FILE_BYTES: usize = 16 << 20;

/// How many names, constants and brackets a source file may hold.
pub(super) const TOKENS: usize = 4_000_000;

/// How many items a constant list, a string or a primitive may have. Each takes two instructions.
pub(super) const ITEMS: usize = MAX_INSTRUCTIONS / 2;

/// How many bytes a name may hold.
pub(super) const NAME_BYTES: usize = 1_000;

/// How many fields a record may have, and how many pairs deep a pattern may reach. The code for
/// either grows with the square of this.
pub(super) const PARTS: usize = 1_000;

/// How long a chain of modules, each importing the next, may be.
pub(super) const IMPORTS: Depth = Depth {
    on_large_stack: 200,
    on_callers_stack: 20,
};

/// How many pieces of syntax expansion may handle in any program.
pub(super) const STEPS: usize = 2_000_000;

/// How many more it may handle for each byte of source.
pub(super) const STEPS_PER_BYTE: usize = 20;

/// The most that the size of the source adds. A program that fills the machine needs less.
pub(super) const STEPS_FOR_SIZE: usize = 12_000_000;
