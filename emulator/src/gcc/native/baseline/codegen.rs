//! Emits the machine code for each operation and ending of the IR.

use super::allocator::{Allocator, RegisterState, Use};
use super::assembler::{
    CALL, DIVIDE_WIDE, FRAME, JUMP, Label, MULTIPLY_WIDE, Opcode, Operand, POP, PUSH, RAX, RBP,
    RBX, RCX, RDI, RDX, RSI, RSP, Register, SCRATCH, SHIFT_LEFT, SHIFT_RIGHT, SPILL_SLOTS, fixed,
};
use super::barrier::SlowPath;
use super::liveness::{Liveness, NEVER};
use super::parallel_move::Location;
use crate::gcc::Address;
use crate::gcc::heap::Word;
use crate::gcc::native::ir::{
    self, Arithmetic, Block, Ending, Function, Input, Operation, Test, Value,
};
use crate::gcc::native::linkage::{self, REGISTER_OFFSETS};

const CALLEE_SAVED: [Register; 6] = [RBX, RBP, 12, 13, 14, 15];

/// It is used for one region after another, and keeps its memory.
#[derive(Default)]
pub(super) struct Generator {
    /// The end of each jump to another region, and that region's address.
    pub(super) exits: Vec<(usize, Address)>,
    allocator: Allocator,
    liveness: Liveness,
    /// The first jump or branch to a block decides the register state there.
    expected: Vec<Option<RegisterState>>,
    slow_paths: Vec<SlowPath>,
}

impl Generator {
    pub(super) fn code(&self) -> &[u8] {
        &self.allocator.assembler.bytes
    }

    /// The code address in the scratch register is the status to return.
    pub(super) fn stub(&mut self) {
        self.allocator.assembler.begin(0);
        self.allocator.assembler.ret();
    }

    pub(super) fn trampoline(&mut self) {
        let assembler = &mut self.allocator.assembler;
        let processor = fixed(ir::Register::Processor);
        let registers = ir::Register::CHANGING
            .map(fixed)
            .into_iter()
            .zip(REGISTER_OFFSETS);
        let state = registers
            .chain([(FRAME, linkage::FRAME)])
            .map(|(register, offset)| (register, Operand::Memory(processor, offset)));
        assembler.begin(0);
        CALLEE_SAVED
            .into_iter()
            .for_each(|register| assembler.emit_extended(PUSH, Operand::Register(register)));
        assembler.add_constant(Operand::Register(RSP), -8 * SPILL_SLOTS as i32);
        assembler.copy(processor, RDI);
        state
            .clone()
            .for_each(|(register, field)| assembler.emit(Opcode::Load, register, field));
        assembler.emit_extended(CALL, Operand::Register(RSI));
        state.for_each(|(register, field)| assembler.emit(Opcode::Store, register, field));
        assembler.add_constant(Operand::Register(RSP), 8 * SPILL_SLOTS as i32);
        CALLEE_SAVED
            .into_iter()
            .rev()
            .for_each(|register| assembler.emit_extended(POP, Operand::Register(register)));
        assembler.ret();
    }

    /// Each block's label has its number, and the next label is for bailing out.
    pub(super) fn region(&mut self, function: &Function, entries: i64) -> Option<()> {
        let bail = function.block_count;
        self.liveness.compute(function);
        self.allocator.begin(function.value_count);
        self.allocator.assembler.begin(bail + 1);
        self.exits.clear();
        self.expected.clear();
        self.expected.resize(function.block_count, None);
        self.expected[0] = Some(RegisterState::at_entry(Value(0)));
        for index in 0..self.liveness.order.len() {
            let id = self.liveness.order[index];
            let state = self.expected[id].expect("a block follows one of its predecessors");
            self.allocator.assembler.bind(id);
            self.allocator.enter(state, &self.liveness.live[id]);
            self.instructions(&function.blocks[id], self.liveness.starts[id], bail);
            self.ending(
                function,
                &function.blocks[id],
                self.liveness.order.get(index + 1).copied(),
                entries,
            );
        }
        let assembler = &mut self.allocator.assembler;
        self.slow_paths
            .drain(..)
            .for_each(|path| assembler.slow_path(path, bail));
        assembler.bind(bail);
        assembler.constant(RAX, function.bail_status);
        assembler.ret();
        assembler.resolve_labels();
        self.allocator.has_enough_slots().then_some(())
    }

    fn instructions(&mut self, block: &Block, start: u32, bail: Label) {
        let code = &mut self.allocator;
        for (instruction, &[first, second, next_use]) in block
            .instructions
            .iter()
            .zip(&self.liveness.next_uses[start as usize..])
        {
            let (x, y) = (
                (instruction.inputs[0], first),
                (instruction.inputs[1], second),
            );
            let output = (instruction.output.unwrap_or(Value(0)), next_use);
            code.begin_instruction();
            match instruction.operation {
                _ if next_use == NEVER => {}
                Operation::Load(offset) => code.load(Opcode::Load, x, offset, output),
                Operation::LoadSigned32(offset) => {
                    code.load(Opcode::LoadSigned32, x, offset, output)
                }
                Operation::Store(offset) => code.store(x, offset, y),
                Operation::Compute(operation) => code.compute(operation, x, y, output),
                Operation::SetIf(test) => {
                    let first = code.test(test, x, y);
                    let target = code.write(output, first);
                    code.assembler.set_if(test, target);
                }
                Operation::Advance(register) => match immediate(x) {
                    Some(amount) => code
                        .assembler
                        .add_constant(Operand::Register(fixed(register)), amount),
                    None => {
                        let amount = code.read_last(x);
                        code.assembler.emit(
                            Opcode::Add,
                            fixed(register),
                            Operand::Register(amount),
                        );
                    }
                },
                Operation::Guard(test) => {
                    code.test(test, x, y);
                    code.assembler.jump_if(test.negated_unless(false), bail);
                }
                Operation::GuardWord(test, offset) => {
                    let word = Operand::Memory(code.read(x), offset);
                    code.compare(word, y);
                    code.assembler.jump_if(test.negated_unless(false), bail);
                }
                Operation::Branch(test, side) => {
                    code.test(test, x, y);
                    code.assembler.jump_if(test, side as Label);
                    self.expected[side as usize] = Some(code.state);
                }
                Operation::Journal { is_long_lived } => {
                    let frame = code.read(x);
                    if let Some(index) = immediate(y) {
                        self.slow_paths.push(code.assembler.barrier(
                            frame,
                            index as u32,
                            is_long_lived,
                        ));
                    } else {
                        let index = code.read(y);
                        code.assembler.indexed_barrier(frame, index, bail);
                    }
                    code.release();
                }
                Operation::Call(helper, number) => {
                    code.prepare_call([
                        (RDI, x),
                        (RSI, y),
                        (RDX, (Input::Constant(number.into()), NEVER)),
                    ]);
                    code.assembler.constant(RAX, helper.address());
                    code.assembler.emit_extended(CALL, Operand::Register(RAX));
                    if instruction.output.is_some() {
                        let target = code.write(output, RCX);
                        code.assembler.copy(target, RAX);
                    }
                }
            }
        }
    }

    fn ending(&mut self, function: &Function, block: &Block, next: Option<Label>, entries: i64) {
        let (code, bail) = (&mut self.allocator, function.block_count);
        match (&block.ending, &block.arguments[..]) {
            (&Ending::Jump(target), arguments) => {
                let (live, parameters) = (
                    &self.liveness.live[target],
                    &function.blocks[target].parameters,
                );
                let state = self.expected[target]
                    .get_or_insert_with(|| code.choose_entry_state(live, parameters, arguments));
                code.resolve_edge(state, live, parameters, arguments);
                if next != Some(target) {
                    code.assembler.jump(target);
                }
            }
            (Ending::Exit { .. }, &[frame, Input::Constant(address)]) => {
                code.put_in(FRAME, frame);
                let end = code.assembler.patchable_jump(address as i32, false);
                self.exits.push((end, Word::from_bits(address).as_code()));
            }
            (Ending::Exit { limit, expected }, &[frame, address]) => {
                code.put_in(SCRATCH, address);
                code.put_in(FRAME, frame);
                // The comparisons below look at 32 bits, so the limit comes first.
                code.assembler
                    .compare_constant(Operand::Register(SCRATCH), Word::code(*limit).bits() as i32);
                code.assembler.jump_if(Test::NotBelow, bail);
                for &address in &function.expected[expected.clone()] {
                    let end = code
                        .assembler
                        .patchable_jump(Word::code(address).bits() as i32, true);
                    self.exits.push((end, address));
                }
                code.assembler.constant(RCX, entries);
                code.assembler
                    .emit_extended(JUMP, Operand::Indexed(RCX, SCRATCH, 0, 0));
            }
            (Ending::Return, &[frame, status]) => {
                code.put_in(FRAME, frame);
                code.put_in(RAX, status);
                code.assembler.ret();
            }
            _ => code.assembler.jump(bail),
        }
    }
}

/// The input, if it fits into an instruction.
fn immediate((input, _): Use) -> Option<i32> {
    match input {
        Input::Constant(bits) => bits.try_into().ok(),
        _ => None,
    }
}

impl Allocator {
    /// For a register whose value is not needed any more.
    fn put_in(&mut self, register: Register, input: Input) {
        let source = self.source(input);
        self.assembler
            .move_one(Location::Register(register), source);
    }

    fn read_last(&mut self, input: Use) -> Register {
        let register = self.read(input);
        self.release();
        register
    }

    /// The same, for an input that the instruction only reads. A constant goes into the scratch register.
    fn read_last_or_scratch(&mut self, input: Use) -> Register {
        let Input::Constant(bits) = input.0 else {
            return self.read_last(input);
        };
        self.release();
        self.assembler.constant(SCRATCH, bits);
        SCRATCH
    }

    fn load(&mut self, opcode: Opcode, base: Use, offset: i32, output: (Value, u32)) {
        let base = self.read_last(base);
        let target = self.write(output, base);
        self.assembler
            .emit(opcode, target, Operand::Memory(base, offset));
    }

    fn store(&mut self, base: Use, offset: i32, value: Use) {
        let address = Operand::Memory(self.read(base), offset);
        if let Input::Constant(bits) = value.0 {
            self.assembler.store_constant(address, bits);
        } else {
            let value = self.read(value);
            self.assembler.emit(Opcode::Store, value, address);
        }
        self.release();
    }

    fn compute(&mut self, operation: Arithmetic, x: Use, y: Use, output: (Value, u32)) {
        use Arithmetic::*;
        match (operation, immediate(y)) {
            (MultiplyHigh | Divide, _) => return self.multiply_or_divide(operation, x, y, output),
            (Add, Some(amount)) => return self.load(Opcode::LoadAddress, x, amount, output),
            (Multiply | ShiftLeft | ShiftRight, Some(constant)) => {
                let source = self.read_last(x);
                let target = self.write(output, source);
                if operation == Multiply {
                    return self.assembler.multiply_constant(target, source, constant);
                }
                self.assembler.copy(target, source);
                let shift = if operation == ShiftLeft {
                    SHIFT_LEFT
                } else {
                    SHIFT_RIGHT
                };
                return self.assembler.shift(shift, target, constant as u8);
            }
            _ => {}
        }
        let (mut x, mut y) = (self.read(x), self.read_last_or_scratch(y));
        if operation != Subtract && self.state.is_free(y) && !self.state.is_free(x) {
            (x, y) = (y, x);
        }
        let (target, other) = (self.write(output, x), Operand::Register(y));
        if operation == Add {
            return self
                .assembler
                .emit(Opcode::LoadAddress, target, Operand::Indexed(x, y, 0, 0));
        }
        self.assembler.copy(target, x);
        if let Minimum | Maximum = operation {
            self.assembler.emit(Opcode::Compare, target, other);
        }
        let opcode = match operation {
            Subtract => Opcode::Subtract,
            Multiply => Opcode::Multiply,
            Or => Opcode::Or,
            Minimum => Opcode::LoadIfGreater,
            Maximum => Opcode::LoadIfLess,
            _ => unreachable!("{operation:?} has been emitted above"),
        };
        self.assembler.emit(opcode, target, other);
    }

    /// The operations that work on `rdx` and `rax` together.
    fn multiply_or_divide(&mut self, operation: Arithmetic, x: Use, y: Use, output: (Value, u32)) {
        self.evict(RDX);
        let (x, y) = (self.read(x), Operand::Register(self.read_last(y)));
        self.assembler.copy(RAX, x);
        let result = if operation == Arithmetic::MultiplyHigh {
            self.assembler.emit_extended(MULTIPLY_WIDE, y);
            RDX
        } else {
            self.assembler.extend_sign();
            self.assembler.emit_extended(DIVIDE_WIDE, y);
            RAX
        };
        let target = self.write(output, RDX);
        self.assembler.copy(target, result);
    }

    fn compare(&mut self, x: Operand, y: Use) {
        if let Some(constant) = immediate(y) {
            self.release();
            return self.assembler.compare_constant(x, constant);
        }
        let y = self.read_last_or_scratch(y);
        self.assembler.emit(Opcode::CompareWithRegister, y, x);
    }

    /// Sets the flags, and returns the register of the first input.
    fn test(&mut self, test: Test, x: Use, y: Use) -> Register {
        let x = self.read(x);
        match (test, immediate(y)) {
            (Test::SharesBit | Test::SharesNoBit, Some(mask @ 0..256)) => {
                self.release();
                self.assembler.test_low_byte(x, mask as u8);
            }
            (Test::SharesBit | Test::SharesNoBit, _) => {
                let y = self.read_last_or_scratch(y);
                self.assembler.emit(Opcode::Test, y, Operand::Register(x));
            }
            _ => self.compare(Operand::Register(x), y),
        }
        x
    }
}
