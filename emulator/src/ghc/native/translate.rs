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

use crate::ghc::decode::{REGISTERS, destination};
use crate::ghc::{Argument, Comparison, Instruction, Operation, Processor, Program};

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
    let blocks = leaders.map(|leads| leads.then(|| new_block(&mut function, &[I32])));
    let mut translator = Translator {
        at: FuncCursor::new(&mut function).at_bottom(entry),
        instructions,
        blocks,
        cells,
        services,
        closure,
        service,
    };
    let left = translator.number(I32, Processor::MAX_CYCLES.into());
    translator.go_to(0, left);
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
fn leaders(instructions: &[Instruction]) -> [bool; Program::MAX_INSTRUCTIONS] {
    let mut leads = [false; Program::MAX_INSTRUCTIONS];
    leads[0] = true;
    for (address, instruction) in (0..=u8::MAX).zip(instructions) {
        if let Some(target) = instruction.jump_target(address) {
            leads[usize::from(target)] = true;
        }
        leads[usize::from(address.wrapping_add(1))] |= ends_block(instruction);
    }
    leads[instructions.len()..].fill(false);
    leads
}

fn ends_block(instruction: &Instruction) -> bool {
    use Instruction::{Hlt, Jump, Mov};
    matches!(
        instruction,
        Jump(..) | Mov(Argument::ProgramCounter, _) | Hlt
    )
}

struct Translator<'a> {
    at: FuncCursor<'a>,
    instructions: &'a [Instruction],
    /// The block that begins at each address, whose parameter is the cycles left.
    blocks: [Option<Block>; Program::MAX_INSTRUCTIONS],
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
        self.at.goto_bottom(block);
        let before = self.at.func.dfg.block_params(block)[0];
        let is_short = (self.at.ins()).icmp_imm_u(IntCC::UnsignedLessThan, before, length as i64);
        self.stop_if(is_short, first, before, 0);

        for (done, &instruction) in (0..=u8::MAX).zip(&self.instructions[start..][..length]) {
            let address = first + done;
            let next = address.wrapping_add(1);
            match instruction {
                Instruction::Hlt => return self.stop(address, before, done.into()),
                Instruction::Jump(comparison, target, x, y) => {
                    let holds = self.compare(comparison, x, y, address);
                    let left = self.spend(before, length);
                    return self.branch(holds, destination(address, target), next, left);
                }
                Instruction::Mov(Argument::ProgramCounter, target) => {
                    let left = self.spend(before, length);
                    return self.jump(address, target, left);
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
                        let is_zero = self.at.ins().icmp_imm_u(IntCC::Equal, y, 0);
                        self.stop_if(is_zero, address, before, done.into());
                    }
                    self.compute(operation, to, y, address);
                }
                Instruction::Int(service) => self.interrupt(service, address),
            }
        }
        let left = self.spend(before, length);
        self.go_to((start + length) as u8, left);
    }

    fn spend(&mut self, left: Value, cycles: usize) -> Value {
        let cycles = self.number(I32, cycles as i64);
        self.at.ins().isub(left, cycles)
    }

    fn go_to(&mut self, address: u8, left: Value) {
        match self.blocks[usize::from(address)] {
            Some(block) => _ = self.at.ins().jump(block, &[left.into()]),
            None => self.stop(address, left, 0),
        }
    }

    fn branch(&mut self, holds: Value, target: u8, next: u8, left: Value) {
        let (yes, no) = self.fork(holds);
        for (block, address) in [(yes, target), (no, next)] {
            self.at.goto_bottom(block);
            self.go_to(address, left);
        }
    }

    /// `MOV PC` at `address`.
    fn jump(&mut self, address: u8, target: Argument, left: Value) {
        if let Argument::Constant(target) = target {
            return self.go_to(destination(address, target), left);
        }
        let target = self.read(target, address);
        let target = self.at.ins().uextend(I32, target);
        let elsewhere = new_block(self.at.func, &[]);
        let dfg = &mut self.at.func.dfg;
        let default = dfg.block_call(elsewhere, &[]);
        let mut entries = [default; Program::MAX_INSTRUCTIONS];
        for (target, entry) in (0..=u8::MAX).zip(&mut entries) {
            *entry = match self.blocks[usize::from(destination(address, target))] {
                Some(block) => dfg.block_call(block, &[left.into()]),
                None => dfg.block_call(elsewhere, &[]),
            };
        }
        let table = JumpTableData::new(default, &entries[..self.instructions.len()]);
        let table = self.at.func.create_jump_table(table);
        self.at.ins().br_table(target, table);

        // The interpreter makes this jump again, so its cycle is given back.
        self.at.goto_bottom(elsewhere);
        self.at.func.layout.set_cold(elsewhere);
        let left = self.at.ins().iadd_imm_u(left, 1);
        self.stop(address, left, 0);
    }

    /// Ends the present block with a branch to two new ones.
    fn fork(&mut self, condition: Value) -> (Block, Block) {
        let (yes, no) = (new_block(self.at.func, &[]), new_block(self.at.func, &[]));
        self.at.ins().brif(condition, yes, &[], no, &[]);
        (yes, no)
    }

    fn stop_if(&mut self, condition: Value, address: u8, left: Value, spent: usize) {
        let (yes, no) = self.fork(condition);
        self.at.func.layout.set_cold(yes);
        self.at.goto_bottom(yes);
        self.stop(address, left, spent);
        self.at.goto_bottom(no);
    }

    /// Leaves the instruction at `address` to the interpreter, with `left - spent` cycles.
    fn stop(&mut self, address: u8, left: Value, spent: usize) {
        let left = self.spend(left, spent);
        let left = self.at.ins().ishl_imm_u(left, 8);
        let status = self.at.ins().bor_imm_u(left, i64::from(address));
        self.at.ins().return_(&[status]);
    }
}

/// Data.
impl Translator<'_> {
    fn number(&mut self, kind: Type, number: i64) -> Value {
        self.at.ins().iconst(kind, number)
    }

    /// The host's address of a register or a byte of data, as a base and an offset.
    fn place(&mut self, argument: Argument) -> (Value, i32) {
        match argument {
            Argument::Register(register) => (self.cells, REGISTERS as i32 + register as i32),
            Argument::Memory(address) => (self.cells, address.into()),
            Argument::Indirect(register) => {
                let (base, offset) = self.place(Argument::Register(register));
                let address = (self.at.ins()).uload8(I64, MemFlagsData::trusted(), base, offset);
                (self.at.ins().iadd(self.cells, address), 0)
            }
            Argument::Constant(_) | Argument::ProgramCounter => {
                unreachable!("a legal program stores only to places")
            }
        }
    }

    fn read(&mut self, argument: Argument, address: u8) -> Value {
        match argument {
            Argument::Constant(constant) => self.number(I8, constant.into()),
            Argument::ProgramCounter => self.number(I8, address.into()),
            _ => {
                let (base, offset) = self.place(argument);
                (self.at.ins()).load(I8, MemFlagsData::trusted(), base, offset)
            }
        }
    }

    fn write(&mut self, argument: Argument, value: Value) {
        let (base, offset) = self.place(argument);
        (self.at.ins()).store(MemFlagsData::trusted(), value, base, offset);
    }

    fn add(&mut self, to: Argument, constant: u8, address: u8) {
        let y = self.number(I8, constant.into());
        self.compute(Operation::Add, to, y, address);
    }

    fn compute(&mut self, operation: Operation, to: Argument, y: Value, address: u8) {
        let x = self.read(to, address);
        let at = self.at.ins();
        let result = match operation {
            Operation::Add => at.iadd(x, y),
            Operation::Sub => at.isub(x, y),
            Operation::Mul => at.imul(x, y),
            Operation::Div => at.udiv(x, y),
            Operation::And => at.band(x, y),
            Operation::Or => at.bor(x, y),
            Operation::Xor => at.bxor(x, y),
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
        self.at.ins().icmp(condition, x, y)
    }

    fn interrupt(&mut self, service: u8, address: u8) {
        let offset = i32::from(service) * I64.bytes() as i32;
        let callee = (self.at.ins()).load(I64, MemFlagsData::trusted(), self.services, offset);
        let address = self.number(I32, address.into());
        let registers = self.at.ins().iadd_imm_u(self.cells, REGISTERS as i64);
        let arguments = [self.closure, address, registers];
        (self.at.ins()).call_indirect(self.service, callee, &arguments);
    }
}
