//! Limits that bound the stack, the memory and the time that any source can take.

use crate::frontend::Depth;

/// How many tokens a file may hold.
pub(super) const TOKENS: usize = 250_000;

/// How many bytes a name may have. Messages about types quote many names.
pub(super) const NAME_BYTES: usize = 1_000;

/// How deeply brackets may nest.
pub(super) const BRACKETS: Depth = Depth {
    on_large_stack: 256,
    on_callers_stack: 50,
};

/// How deeply statements and expressions may nest. Each `else if` or operator of a chain is a level.
pub(super) const NESTING: Depth = Depth {
    on_large_stack: 2_000,
    on_callers_stack: 100,
};

/// How many arguments a call may have, and how many fields an object literal.
pub(super) const ARGUMENTS_OR_FIELDS: usize = 256;

/// How long a chain of modules, each importing the next, may be.
pub(super) const IMPORTS: Depth = Depth {
    on_large_stack: 200,
    on_callers_stack: 20,
};

/// How deeply inference may recurse. It enters a function's body at the function's first use.
pub(super) const INFERENCE_DEPTH: Depth = Depth {
    on_large_stack: 20_000,
    on_callers_stack: 400,
};

/// How many types inference may copy. Generic functions can double a type at each use.
pub(super) const INFERENCE_WORK: usize = 1_000_000;

/// How many syntax errors of a file are reported.
pub(super) const SYNTAX_ERRORS: usize = 20;
