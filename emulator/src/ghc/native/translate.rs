//! Translates a ghost's program into one function in Cranelift's IR, a basic block at a time.
//!
//! Registers and data stay in the processor's cells, so the only value that passes from block to
//! block is the number of cycles left.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, Function, InstBuilder, JumpTableData, MemFlagsData, SigRef, Signature, Type,
    Value,
};
use cranelift_codegen::isa::CallConv;

use crate::ghc::decode::{REGISTERS, effective_target};
use crate::ghc::limits::{MAX_CYCLES, MAX_INSTRUCTIONS};
use crate::ghc::{Argument, Comparison, Instruction, Operation};

/// A function with the signature of [`Entry`](super::Entry).
pub(super) fn program(instructions: &[Instruction], convention: CallConv) -> Function {
    let signature = |parameters: [Type; 3], results: &[Type]| Signature {
        params: parameters.map(AbiParam::new).into(),
        returns: results.iter().copied().map(AbiParam::new).collect(),
        call_conv: convention,
    };
    let mut function = Function::new();
    function.signature = signature([I64; 3], &[I32]);
    let service = function.import_signature(signature([I64, I32, I64], &[]));

    let entry = new_block(&mut function, &[I64; 3]);
    let parameters = function.dfg.block_params(entry);
    let [cells, services, closure] = [0, 1, 2].map(|index| parameters[index]);
    let leaders = leaders(instructions);
    let blocks = leaders.map(|is_leader| is_leader.then(|| new_block(&mut function, &[I32])));
    let mut translator = Translator {
        cursor: FuncCursor::new(&mut function).at_bottom(entry),
        instructions,
        blocks,
        cells,
        services,
        closure,
        service,
    };
    let fuel = translator.number(I32, MAX_CYCLES.into());
    translator.go_to(0, fuel);
    (0..=u8::MAX).for_each(|address| translator.block(address));
    function
}

fn new_block(function: &mut Function, parameters: &[Type]) -> Block {
    let block = function.dfg.make_block();
    function.layout.append_block(block);
    for &parameter in parameters {
        function.dfg.append_block_param(block, parameter);
    }
    block
}

/// Which addresses begin a block. A computed jump to any other goes back to the interpreter, but a
/// routine's return never does: it lands just after the jump that called it.
fn leaders(instructions: &[Instruction]) -> [bool; MAX_INSTRUCTIONS] {
    let mut is_leader = [false; MAX_INSTRUCTIONS];
    is_leader[0] = true;
    for (address, instruction) in (0..=u8::MAX).zip(instructions) {
        if let Some(target) = instruction.jump_target(address) {
            is_leader[usize::from(target)] = true;
        }
        is_leader[usize::from(address.wrapping_add(1))] |= ends_block(instruction);
    }
    is_leader[instructions.len()..].fill(false);
    is_leader
}

fn ends_block(instruction: &Instruction) -> bool {
    use Instruction::{Hlt, Jump, Mov};
    matches!(
        instruction,
        Jump(..) | Mov(Argument::ProgramCounter, _) | Hlt
    )
}

struct Translator<'a> {
    cursor: FuncCursor<'a>,
    instructions: &'a [Instruction],
    /// The block that begins at each address, whose parameter is the cycles left.
    blocks: [Option<Block>; MAX_INSTRUCTIONS],
    cells: Value,
    services: Value,
    closure: Value,
    service: SigRef,
}

/// Control.
impl Translator<'_> {
    /// Translates the block that begins at an address, if one does.
    fn block(&mut self, first: u8) {
        let start = usize::from(first);
        let Some(block) = self.blocks[start] else {
            return;
        };
        let rest = start + 1..self.instructions.len();
        let length = 1 + rest.take_while(|&next| self.blocks[next].is_none()).count();
        self.cursor.goto_bottom(block);
        let fuel_at_entry = self.cursor.func.dfg.block_params(block)[0];
        let is_short =
            (self.cursor.ins()).icmp_imm_u(IntCC::UnsignedLessThan, fuel_at_entry, length as i64);
        self.stop_if(is_short, first, fuel_at_entry, 0);

        for (done, &instruction) in (0..=u8::MAX).zip(&self.instructions[start..][..length]) {
            let address = first + done;
            let next = address.wrapping_add(1);
            match instruction {
                Instruction::Hlt => return self.stop(address, fuel_at_entry, done.into()),
                Instruction::Jump(comparison, target, x, y) => {
                    let holds = self.compare(comparison, x, y, address);
                    let fuel = self.subtract_fuel(fuel_at_entry, length);
                    return self.branch(holds, effective_target(address, target), next, fuel);
                }
                Instruction::Mov(Argument::ProgramCounter, target) => {
                    let fuel = self.subtract_fuel(fuel_at_entry, length);
                    return self.jump(address, target, fuel);
                }
                Instruction::Mov(to, source) => {
                    let value = self.read(source, address);
                    self.write(to, value);
                }
                Instruction::Inc(to) => self.add(to, 1, address),
                Instruction::Dec(to) => self.add(to, u8::MAX, address),
                Instruction::Arithmetic(operation, to, source) => {
                    let y = self.read(source, address);
                    if operation == Operation::Div {
                        let is_zero = self.cursor.ins().icmp_imm_u(IntCC::Equal, y, 0);
                        self.stop_if(is_zero, address, fuel_at_entry, done.into());
                    }
                    self.compute(operation, to, y, address);
                }
                Instruction::Int(service) => self.interrupt(service, address),
            }
        }
        let fuel = self.subtract_fuel(fuel_at_entry, length);
        self.go_to((start + length) as u8, fuel);
    }

    fn subtract_fuel(&mut self, fuel: Value, cycles: usize) -> Value {
        let cycles = self.number(I32, cycles as i64);
        self.cursor.ins().isub(fuel, cycles)
    }

    fn go_to(&mut self, address: u8, fuel: Value) {
        match self.blocks[usize::from(address)] {
            Some(block) => _ = self.cursor.ins().jump(block, &[fuel.into()]),
            None => self.stop(address, fuel, 0),
        }
    }

    fn branch(&mut self, holds: Value, target: u8, next: u8, fuel: Value) {
        let (yes, no) = self.fork(holds);
        for (block, address) in [(yes, target), (no, next)] {
            self.cursor.goto_bottom(block);
            self.go_to(address, fuel);
        }
    }

    /// `MOV PC` at `address`.
    fn jump(&mut self, address: u8, target: Argument, fuel: Value) {
        if let Argument::Constant(target) = target {
            return self.go_to(effective_target(address, target), fuel);
        }
        let target = self.read(target, address);
        let target = self.cursor.ins().uextend(I32, target);
        let not_a_leader = new_block(self.cursor.func, &[]);
        let dfg = &mut self.cursor.func.dfg;
        let default = dfg.block_call(not_a_leader, &[]);
        let mut entries = [default; MAX_INSTRUCTIONS];
        for (target, entry) in (0..=u8::MAX).zip(&mut entries) {
            *entry = match self.blocks[usize::from(effective_target(address, target))] {
                Some(block) => dfg.block_call(block, &[fuel.into()]),
                None => dfg.block_call(not_a_leader, &[]),
            };
        }
        let table = JumpTableData::new(default, &entries[..self.instructions.len()]);
        let table = self.cursor.func.create_jump_table(table);
        self.cursor.ins().br_table(target, table);

        // The interpreter makes this jump again, so its cycle is given back.
        self.cursor.goto_bottom(not_a_leader);
        self.cursor.func.layout.set_cold(not_a_leader);
        let fuel = self.cursor.ins().iadd_imm_u(fuel, 1);
        self.stop(address, fuel, 0);
    }

    /// Ends the present block with a branch to two new ones.
    fn fork(&mut self, condition: Value) -> (Block, Block) {
        let (yes, no) = (
            new_block(self.cursor.func, &[]),
            new_block(self.cursor.func, &[]),
        );
        self.cursor.ins().brif(condition, yes, &[], no, &[]);
        (yes, no)
    }

    fn stop_if(&mut self, condition: Value, address: u8, fuel: Value, spent: usize) {
        let (yes, no) = self.fork(condition);
        self.cursor.func.layout.set_cold(yes);
        self.cursor.goto_bottom(yes);
        self.stop(address, fuel, spent);
        self.cursor.goto_bottom(no);
    }

    /// Leaves the instruction at `address` to the interpreter, with `fuel - spent` cycles.
    fn stop(&mut self, address: u8, fuel: Value, spent: usize) {
        let fuel = self.subtract_fuel(fuel, spent);
        let fuel = self.cursor.ins().ishl_imm_u(fuel, 8);
        let status = self.cursor.ins().bor_imm_u(fuel, i64::from(address));
        self.cursor.ins().return_(&[status]);
    }
}

/// Data.
impl Translator<'_> {
    fn number(&mut self, kind: Type, number: i64) -> Value {
        self.cursor.ins().iconst(kind, number)
    }

    /// The host's address of a register or a byte of data, as a base and an offset.
    fn host_address(&mut self, argument: Argument) -> (Value, i32) {
        match argument {
            Argument::Register(register) => (self.cells, REGISTERS as i32 + register as i32),
            Argument::Memory(address) => (self.cells, address.into()),
            Argument::Indirect(register) => {
                let (base, offset) = self.host_address(Argument::Register(register));
                let address =
                    (self.cursor.ins()).uload8(I64, MemFlagsData::trusted(), base, offset);
                (self.cursor.ins().iadd(self.cells, address), 0)
            }
            Argument::Constant(_) | Argument::ProgramCounter => {
                unreachable!("a legal program stores only to registers and data")
            }
        }
    }

    fn read(&mut self, argument: Argument, address: u8) -> Value {
        match argument {
            Argument::Constant(constant) => self.number(I8, constant.into()),
            Argument::ProgramCounter => self.number(I8, address.into()),
            _ => {
                let (base, offset) = self.host_address(argument);
                (self.cursor.ins()).load(I8, MemFlagsData::trusted(), base, offset)
            }
        }
    }

    fn write(&mut self, argument: Argument, value: Value) {
        let (base, offset) = self.host_address(argument);
        (self.cursor.ins()).store(MemFlagsData::trusted(), value, base, offset);
    }

    fn add(&mut self, to: Argument, constant: u8, address: u8) {
        let y = self.number(I8, constant.into());
        self.compute(Operation::Add, to, y, address);
    }

    fn compute(&mut self, operation: Operation, to: Argument, y: Value, address: u8) {
        let x = self.read(to, address);
        let cursor = self.cursor.ins();
        let result = match operation {
            Operation::Add => cursor.iadd(x, y),
            Operation::Sub => cursor.isub(x, y),
            Operation::Mul => cursor.imul(x, y),
            Operation::Div => cursor.udiv(x, y),
            Operation::And => cursor.band(x, y),
            Operation::Or => cursor.bor(x, y),
            Operation::Xor => cursor.bxor(x, y),
        };
        self.write(to, result);
    }

    fn compare(&mut self, comparison: Comparison, x: Argument, y: Argument, address: u8) -> Value {
        let (x, y) = (self.read(x, address), self.read(y, address));
        let condition = match comparison {
            Comparison::Less => IntCC::UnsignedLessThan,
            Comparison::Equal => IntCC::Equal,
            Comparison::Greater => IntCC::UnsignedGreaterThan,
        };
        self.cursor.ins().icmp(condition, x, y)
    }

    fn interrupt(&mut self, service: u8, address: u8) {
        let offset = i32::from(service) * I64.bytes() as i32;
        let callee = (self.cursor.ins()).load(I64, MemFlagsData::trusted(), self.services, offset);
        let address = self.number(I32, address.into());
        let registers = self.cursor.ins().iadd_imm_u(self.cells, REGISTERS as i64);
        let arguments = [self.closure, address, registers];
        (self.cursor.ins()).call_indirect(self.service, callee, &arguments);
    }
}
