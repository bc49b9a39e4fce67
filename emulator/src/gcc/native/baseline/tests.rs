//! The back end must refuse whatever it would compile wrongly, so that Cranelift takes over.
//!
//! Each test pairs a refused function with a similar one that is accepted.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, Function, InstBuilder, MemFlagsData, Signature, Type, Value,
};
use cranelift_codegen::isa::CallConv::{self, SystemV, Tail, WindowsFastcall};

fn signature(convention: CallConv, parameters: usize) -> Signature {
    Signature {
        params: vec![AbiParam::new(I64); parameters],
        returns: vec![AbiParam::new(I64)],
        call_conv: convention,
    }
}

fn new_block(cursor: &mut FuncCursor) -> Block {
    let block = cursor.func.dfg.make_block();
    cursor.func.layout.append_block(block);
    block
}

/// Whether a function is compiled. `body` is given the last parameter.
fn accepts(signature: Signature, body: impl FnOnce(&mut FuncCursor, Value)) -> bool {
    let mut function = Function::with_name_signature(Default::default(), signature.clone());
    let mut cursor = FuncCursor::new(&mut function);
    let entry = new_block(&mut cursor);
    cursor.goto_bottom(entry);
    let parameters = signature.params.iter();
    let parameters = parameters.map(|_| cursor.func.dfg.append_block_param(entry, I64));
    let last = *Vec::from_iter(parameters).last().unwrap();
    body(&mut cursor, last);
    super::compile(&function).is_some()
}

fn return_it(cursor: &mut FuncCursor, value: Value) {
    cursor.ins().return_(&[value]);
}

#[test]
fn only_64_bit_values_are_accepted() {
    let flags = MemFlagsData::trusted();
    let copy = |kind: Type| {
        accepts(signature(Tail, 1), |cursor, address| {
            let value = cursor.ins().load(kind, flags, address, 0);
            cursor.ins().store(flags, value, address, 8);
            return_it(cursor, address);
        })
    };
    let store_constant = |kind: Type| {
        accepts(signature(Tail, 1), |cursor, address| {
            let value = cursor.ins().iconst(kind, 1);
            cursor.ins().store(flags, value, address, 0);
            return_it(cursor, address);
        })
    };
    let compare_constants = |kind: Type| {
        accepts(signature(Tail, 1), |cursor, _| {
            let [x, y] = [0xffff_ffff, 1].map(|bits| cursor.ins().iconst(kind, bits));
            let is_less = cursor.ins().icmp(IntCC::SignedLessThan, x, y);
            let result = cursor.ins().uextend(I64, is_less);
            return_it(cursor, result);
        })
    };
    assert_eq!([I64, I32].map(copy), [true, false]);
    assert_eq!([I64, I32].map(store_constant), [true, false]);
    assert_eq!([I64, I32].map(compare_constants), [true, false]);
}

#[test]
fn a_shift_needs_a_constant_below_64() {
    let shift = |amount: i64| {
        accepts(signature(Tail, 1), |cursor, value| {
            let amount = cursor.ins().iconst(I64, amount);
            let result = cursor.ins().ishl(value, amount);
            return_it(cursor, result);
        })
    };
    assert_eq!([63, 1 << 40].map(shift), [true, false]);
}

#[test]
fn a_conditional_branch_takes_no_arguments() {
    let branch = |live_through: Option<usize>| {
        accepts(signature(Tail, 1), |cursor, value| {
            let blocks = [(); 2].map(|()| new_block(cursor));
            let (mut arguments, mut results) = ([vec![], vec![]], [value; 2]);
            if let Some(side) = live_through {
                arguments[side].push(value.into());
                results[side] = cursor.func.dfg.append_block_param(blocks[side], I64);
            }
            let [yes, no] = &arguments;
            cursor.ins().brif(value, blocks[0], yes, blocks[1], no);
            for (block, result) in blocks.into_iter().zip(results) {
                cursor.goto_bottom(block);
                return_it(cursor, result);
            }
        })
    };
    assert_eq!([None, Some(0), Some(1)].map(branch), [true, false, false]);
}

#[test]
fn the_block_after_a_check_has_no_other_predecessor() {
    let check = |loops: bool| {
        accepts(signature(Tail, 1), |cursor, value| {
            let [start, next, bail] = [(); 3].map(|()| new_block(cursor));
            cursor.ins().jump(start, &[]);
            cursor.goto_bottom(start);
            let passed = if loops { start } else { next };
            cursor.ins().brif(value, passed, &[], bail, &[]);
            cursor.goto_bottom(next);
            return_it(cursor, value);
            cursor.goto_bottom(bail);
            let status = cursor.ins().iconst(I64, 3);
            return_it(cursor, status);
        })
    };
    assert_eq!([false, true].map(check), [true, false]);
}

#[test]
fn arguments_must_fit_the_registers_of_system_v() {
    assert!(accepts(signature(Tail, 6), return_it));
    assert!(accepts(signature(SystemV, 6), return_it));
    assert!(!accepts(signature(Tail, 7), return_it));
    assert!(!accepts(signature(WindowsFastcall, 2), return_it));
    let tail_call = |count: usize| {
        accepts(signature(Tail, 1), |cursor, value| {
            let callee = cursor.func.import_signature(signature(Tail, count));
            let arguments = vec![value; count];
            cursor.ins().return_call_indirect(callee, value, &arguments);
        })
    };
    assert_eq!([6, 7].map(tail_call), [true, false]);
}

#[test]
fn only_a_trampoline_calls_and_it_keeps_nothing_but_the_result() {
    type Finish = fn(&mut FuncCursor, Value, Value) -> Value;
    let call = |convention, finish: Finish| {
        accepts(signature(convention, 1), |cursor, value| {
            let callee = cursor.func.import_signature(signature(Tail, 1));
            let call = cursor.ins().call_indirect(callee, value, &[value]);
            let result = cursor.func.dfg.first_result(call);
            let result = finish(cursor, value, result);
            return_it(cursor, result);
        })
    };
    assert!(call(SystemV, |_, _, result| result));
    assert!(!call(Tail, |_, _, result| result));
    assert!(!call(SystemV, |cursor, older, result| cursor
        .ins()
        .iadd(older, result)));
    assert!(!call(SystemV, |cursor, _, _| cursor.ins().iconst(I64, 0)));
}
