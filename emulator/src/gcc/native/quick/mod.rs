//! A back end that turns the few kinds of Cranelift instruction that regions use into x86-64.
//!
//! Cranelift's own takes so long that a short game spends more time compiling and waiting to
//! compile than in compiled code. This one lays the likely path out straight, and gives out
//! registers in one pass over it. Its regions have no prologue, since the trampoline saves every
//! register and makes room for their spills. Otherwise the calling convention is Cranelift's, so
//! regions from the two back ends can jump to each other.

mod allocator;
mod assembler;
mod generate;
mod listing;
mod liveness;
mod lower;
mod moves;
#[cfg(test)]
mod tests;

use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::CallConv;

/// Whether the host runs its code, and calls the trampoline as System V says.
pub(in crate::gcc) const SUITS_HOST: bool = cfg!(all(target_arch = "x86_64", unix));

/// Position-independent code, or `None` if the function needs Cranelift after all.
///
/// A function in the tail convention is a region: it may spill and make tail calls. One in the
/// System V convention is a trampoline: it may make calls, if no value is live across them.
pub(super) fn compile(function: &Function) -> Option<Vec<u8>> {
    let mut listing = lower::lower(function)?;
    liveness::annotate(&mut listing);
    let is_region = function.signature.call_conv == CallConv::Tail;
    generate::generate(&listing, is_region)
}
