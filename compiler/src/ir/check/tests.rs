//! The checker refuses each way of breaking the rules about globals, tables and effects.

use crate::ir::{Builder, Effect, Function, Operand, Operation, Program, START, TableShape, Value};
use crate::source::{SourceFile, Sources, Span};

/// The entry defines a global, then calls a function that reads and traces it.
fn program() -> Program {
    let (name, text) = ("main.lm".into(), String::new());
    let span = Span::new(Sources::default().add(SourceFile { name, text }), 0..0);
    let mut builder = Builder::default();
    let [entry, reader] = ["entry", "reader"].map(|name| builder.declare_function(name, span));
    let global = builder.declare_global("depth", span);
    builder.begin_function(reader, 0);
    let value = builder.read_global(global, span);
    builder.operate(Operation::Trace, &[value], span);
    builder.end_function(value, span);
    builder.begin_function(entry, 0);
    builder.define_global(global, Value::integer(10), span);
    let result = builder.operate(Operation::Call(reader), &[], span);
    builder.end_function(result, span);
    builder.finish(entry)
}

#[track_caller]
fn refused(expected: &str, damage: impl FnOnce(&mut Program)) {
    let mut program = program();
    assert_eq!(program.check(), Ok(()));
    damage(&mut program);
    let problem = program.check().unwrap_err();
    assert!(problem.contains(expected), "{problem}");
}

#[test]
fn a_copied_definition_is_refused() {
    refused("@depth is defined more than once", |program| {
        let entry = &mut program.functions[0];
        let definition = entry.blocks[START].instructions[0].clone();
        entry.append(
            START,
            definition.operation,
            &[Operand::Integer(20)],
            definition.origin,
        );
    });
}

#[test]
fn a_call_before_the_definition_is_refused() {
    refused("@depth is used before its definition", |program| {
        program.functions[0].blocks[START].instructions.reverse();
    });
}

#[test]
fn a_store_into_a_constant_is_refused() {
    refused("@depth is set, but is not mutable", |program| {
        let definition = &mut program.functions[0].blocks[START].instructions[0];
        if let Operation::DefineGlobal(global) = definition.operation {
            definition.operation = Operation::SetGlobal(global);
        }
    });
}

/// Adds a table of length 2 to the entry, and gives it.
fn add_table(entry: &mut Function, least_length: i32) -> Operand {
    let shape = TableShape::new(4, 1)
        .unwrap()
        .with_length_from(least_length);
    let operands = [2, 0, 0].map(Operand::Integer);
    entry.append(START, Operation::NewTable(shape), &operands, entry.origin())
}

#[test]
fn an_overstated_length_is_refused() {
    refused("a table of length 2 claims 3", |program| {
        add_table(&mut program.functions[0], 3);
    });
}

#[test]
fn a_store_into_a_constant_table_is_refused() {
    refused("a constant table is set", |program| {
        let entry = &mut program.functions[0];
        let (operands, origin) = ([Operand::Integer(0), add_table(entry, 2)], entry.origin());
        entry.append(START, Operation::GetConstantElement, &operands, origin);
        entry.append(START, Operation::FillTable, &operands, origin);
    });
}

#[test]
fn an_understated_effect_is_refused() {
    let program = program();
    assert_eq!(program.check_effects(&[Effect::Writes; 2]), Ok(()));
    assert!(
        program
            .check_effects(&[Effect::Writes, Effect::Pure])
            .is_err()
    );
}
