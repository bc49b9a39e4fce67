//! Emits the machine code for each instruction of the low-level IR.

use std::num::NonZeroU8;

use cranelift_assembler_x64::gpr::enc::{R11, RAX, RDX};
use cranelift_assembler_x64::{TrapCode, inst};
use cranelift_codegen::ir::Opcode;

use super::allocator::{Allocator, RegisterState};
use super::assembler::{ARGUMENTS, Assembler, Register, SCRATCH, SPILL_SLOTS, emit, memory};
use super::lir::{Input, LirFunction, Operation, Test, ValueRef};
use super::parallel_move::Location;

/// The encoder asks what to call a division's trap, though regions check before they divide.
const NO_TRAP: TrapCode = TrapCode(NonZeroU8::MAX);

pub(super) fn generate(lir: &LirFunction, is_region: bool) -> Option<Vec<u8>> {
    let LirFunction {
        instructions,
        labels,
        ..
    } = lir;
    let mut code = Allocator::new(Assembler::new(labels.len()));
    // The first jump or branch to a label decides the register state there.
    let mut expected = vec![None; labels.len()];
    if let Operation::Label(entry) = instructions[0].operation {
        // A value that is live into the entry has no definition: its instruction was folded away.
        if labels[entry].live_through().next().is_some() {
            return None;
        }
        expected[entry] = Some(RegisterState::of_arguments(labels[entry].parameters));
    }
    if !is_region {
        code.assembler.prologue();
    }
    for (index, instruction) in instructions.iter().enumerate() {
        let inputs = &lir.inputs[instruction.inputs.clone()];
        code.begin_instruction();
        match (instruction.operation, instruction.output) {
            (Operation::Call, Some(output)) if !is_region && !output.is_dead() => {
                code.call(inputs, output);
            }
            (Operation::Call, _) => return None,
            (_, Some(output)) if output.is_dead() => {}
            (operation, Some(output)) => code.emit_with_output(operation, inputs, output),
            (Operation::Store(offset), _) => code.store(inputs, offset),
            (Operation::Branch(test, label), _) => {
                code.test(test, inputs);
                code.assembler.jump_if(test, label);
                expected[label].get_or_insert(code.state);
            }
            (Operation::Label(label), _) => {
                code.assembler.bind(label);
                code.enter_label(&labels[label], expected[label]?);
            }
            (Operation::Jump(number), _) => {
                let label = &labels[number];
                let state =
                    expected[number].get_or_insert_with(|| code.choose_entry_state(label, inputs));
                code.resolve_edge(label, state, inputs);
                if label.position? != index + 1 {
                    code.assembler.jump(number);
                }
            }
            (Operation::TailCall, _) if is_region => {
                let callee = code.move_arguments(inputs);
                emit!(code.assembler, jmpq_m(callee));
            }
            (Operation::Return, _) => {
                let result = code.source(inputs[0]);
                code.assembler.move_one(Location::Register(RAX), result);
                if !is_region {
                    code.assembler.epilogue();
                }
                inst::retq_zo::new().encode(&mut code.assembler.bytes);
            }
            _ => return None,
        }
    }
    // Slots are addressed from a region's stack pointer, so a trampoline cannot use them.
    code.finish(if is_region { SPILL_SLOTS - 1 } else { 0 })
}

/// The input, if it fits into an instruction.
fn immediate(input: Input) -> Option<i32> {
    match input {
        Input::Constant(bits) => bits.try_into().ok(),
        Input::Value(_) => None,
    }
}

impl Allocator {
    fn emit_with_output(&mut self, operation: Operation, inputs: &[Input], output: ValueRef) {
        match operation {
            Operation::Load(offset) => {
                let [base, target] = self.unary(inputs, output);
                emit!(self.assembler, movq_rm(target, memory(base, offset)));
            }
            Operation::LoadSigned32(offset) => {
                let [base, target] = self.unary(inputs, output);
                emit!(self.assembler, movslq_rm(target, memory(base, offset)));
            }
            Operation::SetIf(test) => {
                let first = self.test(test, inputs);
                let target = self.write(output, first);
                self.assembler.set_if(test, target);
            }
            Operation::Compute(opcode @ (Opcode::Umulhi | Opcode::Sdiv)) => {
                self.multiply_or_divide(opcode, inputs, output);
            }
            Operation::Compute(opcode) => self.compute(opcode, inputs, output),
            _ => unreachable!("{operation:?} has no output"),
        }
    }

    /// The callee may overwrite any register. A value that is live across the call is looked for
    /// in a slot afterwards, so the trampoline is refused.
    fn call(&mut self, inputs: &[Input], output: ValueRef) {
        let callee = self.move_arguments(inputs);
        emit!(self.assembler, callq_m(callee));
        self.state = RegisterState::default();
        let target = self.write(output, callee);
        self.assembler.copy(target, RAX);
    }

    /// The registers of the first input and of the output, which may be the same.
    fn unary(&mut self, inputs: &[Input], output: ValueRef) -> [Register; 2] {
        let source = self.read(inputs[0]);
        self.release(inputs);
        [source, self.write(output, source)]
    }

    /// A register with an input that the instruction only reads. A constant goes into the scratch
    /// register.
    fn read_or_scratch(&mut self, input: Input) -> Register {
        let Input::Constant(bits) = input else {
            return self.read(input);
        };
        self.assembler.constant(SCRATCH, bits);
        SCRATCH
    }

    fn compute(&mut self, opcode: Opcode, inputs: &[Input], output: ValueRef) {
        if let Some(amount) = immediate(inputs[1])
            && let Opcode::Iadd | Opcode::Ishl | Opcode::Sshr = opcode
        {
            let [source, target] = self.unary(inputs, output);
            if opcode == Opcode::Iadd {
                return emit!(self.assembler, leaq_rm(target, memory(source, amount)));
            }
            self.assembler.copy(target, source);
            return match opcode {
                Opcode::Ishl => emit!(self.assembler, shlq_mi(target, amount as u8)),
                _ => emit!(self.assembler, sarq_mi(target, amount as u8)),
            };
        }
        let (mut x, mut y) = (self.read(inputs[0]), self.read_or_scratch(inputs[1]));
        self.release(inputs);
        if opcode != Opcode::Isub && y != SCRATCH && !self.state.is_free(x) {
            (x, y) = (y, x);
        }
        let target = self.write(output, x);
        let assembler = &mut self.assembler;
        assembler.copy(target, x);
        match opcode {
            Opcode::Iadd => emit!(assembler, addq_rm(target, y)),
            Opcode::Isub => emit!(assembler, subq_rm(target, y)),
            Opcode::Imul => emit!(assembler, imulq_rm(target, y)),
            Opcode::Band => emit!(assembler, andq_rm(target, y)),
            Opcode::Bor => emit!(assembler, orq_rm(target, y)),
            Opcode::Smin => {
                emit!(assembler, cmpq_rm(target, y));
                emit!(assembler, cmovgq_rm(target, y));
            }
            Opcode::Smax => {
                emit!(assembler, cmpq_rm(target, y));
                emit!(assembler, cmovlq_rm(target, y));
            }
            _ => unreachable!("{opcode} is not lowered to this"),
        }
    }

    /// The operations that work on `rdx` and `rax` together.
    fn multiply_or_divide(&mut self, opcode: Opcode, inputs: &[Input], output: ValueRef) {
        self.evict(RDX);
        let (x, y) = (self.read(inputs[0]), self.read(inputs[1]));
        self.release(inputs);
        self.assembler.copy(RAX, x);
        let result = if opcode == Opcode::Umulhi {
            emit!(self.assembler, mulq_m(RAX, RDX, y));
            RDX
        } else {
            emit!(self.assembler, cqto_zo(RDX, RAX));
            emit!(self.assembler, idivq_m(RAX, RDX, y, NO_TRAP));
            RAX
        };
        let target = self.write(output, RDX);
        self.assembler.copy(target, result);
    }

    fn store(&mut self, inputs: &[Input], offset: i32) {
        let address = memory(self.read(inputs[1]), offset);
        if let Input::Constant(bits) = inputs[0] {
            self.assembler.store_constant(address, bits);
        } else {
            let value = self.read(inputs[0]);
            emit!(self.assembler, movq_mr(address, value));
        }
        self.release(inputs);
    }

    /// Sets the flags, and returns the register of the first input.
    fn test(&mut self, test: Test, inputs: &[Input]) -> Register {
        let x = self.read(inputs[0]);
        match (test, immediate(inputs[1])) {
            (Test::Compare(_), Some(small @ -128..128)) => {
                emit!(self.assembler, cmpq_mi_sxb(x, small as i8));
            }
            (Test::Compare(_), Some(bits)) => emit!(self.assembler, cmpq_mi(x, bits)),
            (Test::Compare(_), None) => {
                let y = self.read_or_scratch(inputs[1]);
                emit!(self.assembler, cmpq_rm(x, y));
            }
            (Test::BitTest(_), Some(mask @ 0..256)) => {
                emit!(self.assembler, testb_mi(x, mask as u8));
            }
            (Test::BitTest(_), Some(mask)) => emit!(self.assembler, testq_mi(x, mask)),
            (Test::BitTest(_), None) => {
                let y = self.read_or_scratch(inputs[1]);
                emit!(self.assembler, testq_mr(x, y));
            }
        }
        self.release(inputs);
        x
    }

    /// Puts a call's arguments in place, and returns the register that has the callee.
    fn move_arguments(&mut self, inputs: &[Input]) -> Register {
        let registers = [R11].into_iter().chain(ARGUMENTS).map(Location::Register);
        let sources = inputs.iter().map(|&input| self.source(input));
        let moves = registers.zip(sources).collect();
        self.assembler.parallel_move(moves);
        R11
    }
}
