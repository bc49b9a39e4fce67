//! How regions are entered and left.
//!
//! A region takes the processor, the current frame and the four [`Register`](super::state::Register)s,
//! and hands them to the next by a tail call. The last is always the [`stub`], unless one bails.

use std::mem::offset_of;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Function, InstBuilder, MemFlagsData, Signature, Value};
use cranelift_codegen::isa::CallConv;

use super::code::Departure;
use super::emitter::{Emitter, FUEL, in_heap};
use super::plan::Plan;
use super::state::State;
use crate::gcc::Address;
use crate::gcc::heap::{Heap, Stack, Word};
use crate::gcc::processor::Processor;

/// Where a region writes the address that it leaves for, and why. See `Departure`.
const STATUS: i32 = offset_of!(Processor, status) as i32;

/// Where the processor keeps a region's arguments after the first.
const HOMES: [i32; 5] = [
    offset_of!(Processor, frame) as i32,
    (offset_of!(Processor, data) + Stack::TOP) as i32,
    (offset_of!(Processor, control) + Stack::TOP) as i32,
    in_heap(Heap::TOP),
    FUEL,
];

/// The addresses of the program's table of entries and of its stub.
#[derive(Clone, Copy)]
pub(super) struct Links {
    pub(super) entries: i64,
    pub(super) stub: i64,
}

fn region_signature() -> Signature {
    signature(CallConv::Tail, 1 + HOMES.len())
}

fn signature(convention: CallConv, parameters: usize) -> Signature {
    Signature {
        params: vec![AbiParam::new(I64); parameters],
        returns: vec![AbiParam::new(I64)],
        ..Signature::new(convention)
    }
}

/// Starts a function afresh, and returns a cursor in its first block and its parameters.
fn begin<const N: usize>(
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

/// Returns the status to the host. It also stands in for each region that has not been compiled.
pub(super) fn stub(function: &mut Function) {
    let (mut cursor, [processor, arguments @ ..]) = begin::<6>(function, CallConv::Tail);
    for (argument, home) in arguments.into_iter().zip(HOMES) {
        cursor
            .ins()
            .store(MemFlagsData::trusted(), argument, processor, home);
    }
    let status = cursor
        .ins()
        .load(I64, MemFlagsData::trusted(), processor, STATUS);
    cursor.ins().return_(&[status]);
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
    let call = cursor.ins().call_indirect(signature, region, &arguments);
    let status = cursor.func.dfg.first_result(call);
    cursor.ins().return_(&[status]);
}

impl<'a> Emitter<'a> {
    /// Starts a region's function afresh.
    pub(super) fn begin(function: &'a mut Function, plan: &Plan, links: Links) -> Self {
        let (mut cursor, [processor, frame, registers @ ..]) = begin::<6>(function, CallConv::Tail);
        let [start, bail] = [(); 2].map(|()| cursor.func.dfg.make_block());
        cursor.ins().jump(start, &[]);
        cursor.insert_block(bail);
        cursor.func.layout.set_cold(bail);
        let status = Word::code(plan.nodes[0].address).bits() + Departure::BAIL;
        let status = cursor.ins().iconst(I64, status);
        cursor.ins().return_(&[status]);
        cursor.insert_block(start);
        Self {
            signature: cursor.func.import_signature(region_signature()),
            cursor,
            state: State::new(start, frame, registers),
            processor,
            bail,
            links,
            daring: plan.daring,
            size_checks: Vec::new(),
            unchecked: None,
        }
    }

    /// Leaves for the region of an address.
    pub(super) fn exit(&mut self, address: Address) {
        let (arguments, code) = (self.write_out(), Word::code(address).bits());
        let entry = self.constant(self.links.entries + code);
        let region = self.load(entry, 0);
        self.tail_call(region, code, arguments);
    }

    /// Leaves for the region of a computed address. Hosts predict comparisons far better than a
    /// jump with several targets, so each expected target has a jump of its own.
    pub(super) fn exit_to(&mut self, code: Value, mut expected: Vec<Address>) {
        let (arguments, signature) = (self.write_out(), self.signature);
        let entry = self.add(code, self.links.entries);
        let region = self.load(entry, 0);
        self.store(code, self.processor, STATUS);
        expected.pop();
        for address in expected {
            let matches = self.equals(code, Word::code(address));
            let (known, other) = (self.new_block(), self.new_block());
            self.cursor.ins().brif(matches, known, &[], other, &[]);
            self.switch_to(known);
            self.cursor
                .ins()
                .return_call_indirect(signature, region, &arguments);
            self.switch_to(other);
        }
        self.cursor
            .ins()
            .return_call_indirect(signature, region, &arguments);
    }

    /// Returns to the host.
    pub(super) fn depart(&mut self, address: Address, reason: i64) {
        let (arguments, stub) = (self.write_out(), self.constant(self.links.stub));
        self.tail_call(stub, Word::code(address).bits() + reason, arguments);
    }

    fn tail_call(&mut self, region: Value, status: i64, arguments: [Value; 6]) {
        let (status, signature) = (self.constant(status), self.signature);
        self.store(status, self.processor, STATUS);
        self.cursor
            .ins()
            .return_call_indirect(signature, region, &arguments);
    }
}
