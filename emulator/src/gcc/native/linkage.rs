//! How regions are entered and left.
//!
//! A region takes the processor, the current frame and the four [`Register`](super::state::Register)s,
//! and hands them to the next by a tail call. The last is always the [`stub`], unless one bails.

use std::mem::offset_of;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Function, InstBuilder, MemFlagsData, Signature, Value};
use cranelift_codegen::isa::CallConv;

use super::emitter::{FUEL, in_heap};
use crate::gcc::heap::{Heap, Stack};
use crate::gcc::processor::Processor;

/// Where a region writes the address that it leaves for, and why. See `Departure`.
pub(super) const STATUS: i32 = offset_of!(Processor, status) as i32;

/// Where the processor keeps a region's arguments after the first.
const HOMES: [i32; 5] = [
    offset_of!(Processor, frame) as i32,
    (offset_of!(Processor, data) + Stack::TOP) as i32,
    (offset_of!(Processor, control) + Stack::TOP) as i32,
    in_heap(Heap::TOP),
    FUEL,
];

pub(super) fn region_signature() -> Signature {
    signature(CallConv::Tail, 1 + HOMES.len())
}

fn signature(convention: CallConv, parameters: usize) -> Signature {
    Signature {
        params: vec![AbiParam::new(I64); parameters],
        ..Signature::new(convention)
    }
}

/// Starts a function afresh, and returns a cursor in its first block and its parameters.
pub(super) fn begin<const N: usize>(
    function: &mut Function,
    convention: CallConv,
) -> (FuncCursor<'_>, [Value; N]) {
    function.clear();
    function.signature = signature(convention, N);
    let block = function.dfg.make_block();
    function.layout.append_block(block);
    let parameters = [(); N].map(|()| function.dfg.append_block_param(block, I64));
    (FuncCursor::new(function).at_bottom(block), parameters)
}

/// Returns to the host. It also stands in for each region that has not been compiled.
pub(super) fn stub(function: &mut Function) {
    let (mut cursor, [processor, arguments @ ..]) = begin::<6>(function, CallConv::Tail);
    for (argument, home) in arguments.into_iter().zip(HOMES) {
        cursor
            .ins()
            .store(MemFlagsData::trusted(), argument, processor, home);
    }
    cursor.ins().return_(&[]);
}

/// Takes a processor and a region in the host's calling convention, and calls the region.
pub(super) fn trampoline(function: &mut Function, convention: CallConv) {
    let (mut cursor, [processor, region]) = begin(function, convention);
    let signature = cursor.func.import_signature(region_signature());
    let mut arguments = vec![processor];
    arguments.extend(HOMES.map(|home| {
        cursor
            .ins()
            .load(I64, MemFlagsData::trusted(), processor, home)
    }));
    cursor.ins().call_indirect(signature, region, &arguments);
    cursor.ins().return_(&[]);
}
