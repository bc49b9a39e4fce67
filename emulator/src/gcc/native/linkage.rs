//! The calling convention of regions: the trampoline that enters them, and their exits.
//!
//! A region's arguments are the processor, the current frame and the four
//! [`Register`](super::state::Register)s. It passes them to the next region by a tail call. The
//! chain ends in the [`stub`], which returns to the host. A bailout returns directly.

use std::mem::offset_of;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Function, InstBuilder, MemFlagsData, Signature, Value};
use cranelift_codegen::isa::CallConv;

use super::emitter::{Emitter, FUEL, in_heap};
use super::plan::Plan;
use super::state::State;
use crate::gcc::Address;
use crate::gcc::heap::{Heap, Stack, Word};
use crate::gcc::processor::Processor;

/// Why native code returned. Its status word is a code address plus the variant's number.
pub(super) enum ExitReason {
    /// It jumped to an address that has no code.
    Uncompiled,
    /// The next instruction is one that only the interpreter knows.
    Unsupported,
    OutOfFuel,
    /// The region with this root bailed out. The processor is unusable until it is rolled back.
    Bail(Address),
}

impl ExitReason {
    pub(super) const UNSUPPORTED: i64 = 1;
    pub(super) const OUT_OF_FUEL: i64 = 2;
    pub(super) const BAIL: i64 = 3;
}

/// The offset of the status word, which says where a region exits to and why. See [`ExitReason`].
const STATUS: i32 = offset_of!(Processor, status) as i32;

/// Where the processor keeps a region's arguments after the first.
const STATE_OFFSETS: [i32; 5] = [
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
    signature(CallConv::Tail, 1 + STATE_OFFSETS.len())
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
    for (argument, offset) in arguments.into_iter().zip(STATE_OFFSETS) {
        cursor
            .ins()
            .store(MemFlagsData::trusted(), argument, processor, offset);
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
    arguments.extend(STATE_OFFSETS.map(|offset| {
        cursor
            .ins()
            .load(I64, MemFlagsData::trusted(), processor, offset)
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
        let status = Word::code(plan.nodes[0].address).bits() + ExitReason::BAIL;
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
            speculation: plan.speculation,
            size_checks: Vec::new(),
            unguarded_integers: None,
        }
    }

    /// Tail-calls the region at an address.
    pub(super) fn exit(&mut self, address: Address) {
        let (arguments, code) = (self.flush_state(), Word::code(address).bits());
        let entry = self.constant(self.links.entries + code);
        let region = self.load(entry, 0);
        self.tail_call(region, code, arguments);
    }

    /// Tail-calls the region at a computed address. Each expected target gets an indirect jump of
    /// its own, since hosts predict comparisons far better than one jump with several targets.
    pub(super) fn exit_to(&mut self, code: Value, mut expected: Vec<Address>) {
        let (arguments, signature) = (self.flush_state(), self.signature);
        let entry = self.add(code, self.links.entries);
        let region = self.load(entry, 0);
        self.store(code, self.processor, STATUS);
        expected.pop();
        for address in expected {
            let matches = self.equals(code, Word::code(address));
            let (known, other) = (self.new_block(), self.new_block());
            self.ins().brif(matches, known, &[], other, &[]);
            self.switch_to(known);
            self.ins()
                .return_call_indirect(signature, region, &arguments);
            self.switch_to(other);
        }
        self.ins()
            .return_call_indirect(signature, region, &arguments);
    }

    /// Returns to the host.
    pub(super) fn exit_to_host(&mut self, address: Address, reason: i64) {
        let (arguments, stub) = (self.flush_state(), self.constant(self.links.stub));
        self.tail_call(stub, Word::code(address).bits() + reason, arguments);
    }

    fn tail_call(&mut self, region: Value, status: i64, arguments: [Value; 6]) {
        let (status, signature) = (self.constant(status), self.signature);
        self.store(status, self.processor, STATUS);
        self.ins()
            .return_call_indirect(signature, region, &arguments);
    }
}
