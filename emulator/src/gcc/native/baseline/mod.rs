//! The baseline back end: a fast compiler to x86-64 for the subset of Cranelift's IR that regions
//! use.
//!
//! With Cranelift's back end, a short game spends more time compiling than in compiled code. This
//! one lays the likely path out in a straight line, and allocates registers in one pass over it.
//!
//! Its regions have no prologue: its trampoline saves every register and reserves their spill
//! slots. Otherwise the calling convention is Cranelift's, so regions from the two back ends can
//! tail-call each other.

mod allocator;
mod assembler;
mod codegen;
mod lir;
mod liveness;
mod lower;
mod parallel_move;
#[cfg(test)]
mod tests;

use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::CallConv;

/// Whether the host runs its code, and calls the trampoline as System V says.
pub(in crate::gcc) const SUPPORTS_HOST: bool = cfg!(all(target_arch = "x86_64", unix));

/// Position-independent code, or `None` if the function needs Cranelift after all.
///
/// A function in the tail convention is a region: it may spill and make tail calls. One in the
/// System V convention is a trampoline: it may make calls, if no value is live across them.
pub(super) fn compile(function: &Function) -> Option<Vec<u8>> {
    let mut lir = lower::lower(function)?;
    liveness::annotate(&mut lir);
    let is_region = function.signature.call_conv == CallConv::Tail;
    codegen::generate(&lir, is_region)
}
