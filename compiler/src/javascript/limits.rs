//! The bounds that keep any source from exhausting the stack, the memory or the user's patience.

/// How many tokens a file may hold.
pub(super) const TOKENS: usize = 250_000;

/// How many bytes a name may have. Messages about types quote many names.
pub(super) const NAME_BYTES: usize = 1_000;

/// How deeply brackets may nest.
pub(super) const BRACKETS: usize = 256;

/// How deeply statements and expressions may nest. Each `else if` or operator of a chain is a level.
pub(super) const NESTING: usize = 2_000;

/// How many arguments a call may have, and how many fields an object literal.
pub(super) const PARTS: usize = 256;

/// How long a chain of modules, each importing the next, may be.
pub(super) const IMPORTS: usize = 200;

/// How deeply inference may nest, where it goes into each function at its first use.
pub(super) const INFERENCE_DEPTH: usize = 20_000;

/// How many types inference may copy. Generic functions can double a type at each use.
pub(super) const INFERENCE_WORK: usize = 1_000_000;
