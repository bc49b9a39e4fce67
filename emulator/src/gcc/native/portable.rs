//! The portable back end, which hands the IR to Cranelift.
//!
//! Regions are functions in Cranelift's tail convention. Their arguments are the processor, the frame,
//! the code address and the registers that change, and they tail-call each other through the table.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    self as clif, AbiParam, BlockArg, InstBuilder, MemFlagsData, Signature,
};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};

use super::emitter::{WORD, in_heap};
use super::frames::offset;
use super::ir::{
    Arithmetic, Block, Ending, Function, Input, Instruction, Operation, Register, Test,
};
use super::linkage::{FRAME, REGISTER_OFFSETS};
use crate::gcc::heap::{Heap, JOURNAL_ENTRY_BYTES, Word, journal_filter_entry};
use crate::jit::Jit;

const REGION_PARAMETERS: usize = 3 + Register::CHANGING.len();

pub(super) struct Portable {
    jit: Jit,
}

impl Portable {
    /// The back end, its stub and its trampoline. `None` unless the host is one of Cranelift's, with
    /// 64-bit pointers.
    pub(super) fn new() -> Option<(Self, *mut u8, *mut u8)> {
        let mut portable = Self { jit: Jit::new()? };
        let host = portable.jit.host_convention();
        let stub = portable.define(CallConv::Tail, REGION_PARAMETERS, |builder, parameters| {
            Lowering::new(builder, parameters).return_to_host(parameters[1], parameters[2]);
        })?;
        let trampoline = portable.define(host, 2, |builder, parameters| {
            let (processor, region) = (parameters[0], parameters[1]);
            let mut load = |offset| {
                builder
                    .ins()
                    .load(I64, MemFlagsData::trusted(), processor, offset)
            };
            // A region ignores the code address, which only the stub needs.
            let mut arguments = vec![processor, load(FRAME), region];
            arguments.extend(REGISTER_OFFSETS.map(load));
            let signature = builder.import_signature(signature(CallConv::Tail, REGION_PARAMETERS));
            let call = builder.ins().call_indirect(signature, region, &arguments);
            let status = builder.inst_results(call)[0];
            builder.ins().return_(&[status]);
        })?;
        Some((portable, stub, trampoline))
    }

    /// `entries` is the address of the table of regions.
    pub(super) fn compile(&mut self, function: &Function, entries: i64) -> Option<*mut u8> {
        let host = self.jit.host_convention();
        self.define(CallConv::Tail, REGION_PARAMETERS, |builder, parameters| {
            Lowering::new(builder, parameters).region(function, parameters[1], entries, host);
        })
    }

    fn define(
        &mut self,
        convention: CallConv,
        parameters: usize,
        body: impl FnOnce(&mut FunctionBuilder, &[clif::Value]),
    ) -> Option<*mut u8> {
        let (mut function, mut scratch) = (clif::Function::new(), FunctionBuilderContext::new());
        function.signature = signature(convention, parameters);
        let mut builder = FunctionBuilder::new(&mut function, &mut scratch);
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        let parameters = builder.block_params(entry).to_vec();
        body(&mut builder, &parameters);
        builder.seal_all_blocks();
        builder.finalize(self.jit.target());
        self.jit.define(function)
    }
}

fn signature(convention: CallConv, parameters: usize) -> Signature {
    Signature {
        params: vec![AbiParam::new(I64); parameters],
        returns: vec![AbiParam::new(I64)],
        ..Signature::new(convention)
    }
}

struct Lowering<'a, 'b> {
    builder: &'a mut FunctionBuilder<'b>,
    processor: clif::Value,
    registers: [Variable; 4],
    values: Vec<clif::Value>,
    /// Those of the IR, and then the one that bails out.
    blocks: Vec<clif::Block>,
}

impl<'a, 'b> Lowering<'a, 'b> {
    fn new(builder: &'a mut FunctionBuilder<'b>, parameters: &[clif::Value]) -> Self {
        let registers = std::array::from_fn(|index| {
            let variable = builder.declare_var(I64);
            builder.def_var(variable, parameters[3 + index]);
            variable
        });
        Self {
            builder,
            processor: parameters[0],
            registers,
            values: Vec::new(),
            blocks: Vec::new(),
        }
    }

    fn region(&mut self, function: &Function, frame: clif::Value, entries: i64, host: CallConv) {
        self.values = vec![frame; function.value_count as usize];
        self.blocks = (0..=function.block_count)
            .map(|_| self.builder.create_block())
            .collect();
        let mut order = Vec::new();
        function.layout(&mut order);
        for &id in &order {
            for parameter in function.blocks[id].parameters.clone() {
                self.values[parameter as usize] =
                    self.builder.append_block_param(self.blocks[id], I64);
            }
        }
        self.builder.ins().jump(self.blocks[0], &[frame.into()]);
        for id in order {
            let block = &function.blocks[id];
            self.enter(self.blocks[id], block.is_cold);
            block
                .instructions
                .iter()
                .for_each(|instruction| self.instruction(instruction, host));
            self.ending(function, block, entries);
        }
        self.enter(self.bail(), true);
        // The fuel tells how far the slice got.
        let (fuel, status) = (
            self.input(Register::Fuel.into()),
            self.input(function.bail_status.into()),
        );
        self.store(
            fuel,
            self.processor,
            REGISTER_OFFSETS[Register::Fuel as usize],
        );
        self.builder.ins().return_(&[status]);
    }

    fn bail(&self) -> clif::Block {
        self.blocks[self.blocks.len() - 1]
    }

    fn enter(&mut self, block: clif::Block, is_cold: bool) {
        self.builder.switch_to_block(block);
        if is_cold {
            self.builder.set_cold_block(block);
        }
    }

    fn input(&mut self, input: Input) -> clif::Value {
        match input {
            Input::Constant(bits) => self.builder.ins().iconst(I64, bits),
            Input::Value(value) => self.values[value.0 as usize],
            Input::Register(Register::Processor) => self.processor,
            Input::Register(register) => self.builder.use_var(self.registers[register as usize]),
        }
    }

    fn load(&mut self, base: clif::Value, offset: i32) -> clif::Value {
        self.builder
            .ins()
            .load(I64, MemFlagsData::trusted(), base, offset)
    }

    fn store(&mut self, value: clif::Value, base: clif::Value, offset: i32) {
        self.builder
            .ins()
            .store(MemFlagsData::trusted(), value, base, offset);
    }

    fn test(&mut self, test: Test, x: clif::Value, y: clif::Value) -> clif::Value {
        let condition = match test {
            Test::Equal | Test::SharesNoBit => IntCC::Equal,
            Test::NotEqual | Test::SharesBit => IntCC::NotEqual,
            Test::Less => IntCC::SignedLessThan,
            Test::NotLess => IntCC::SignedGreaterThanOrEqual,
            Test::Greater => IntCC::SignedGreaterThan,
            Test::NotGreater => IntCC::SignedLessThanOrEqual,
            Test::Below => IntCC::UnsignedLessThan,
            Test::NotBelow => IntCC::UnsignedGreaterThanOrEqual,
        };
        if let Test::SharesBit | Test::SharesNoBit = test {
            let bits = self.builder.ins().band(x, y);
            return self.builder.ins().icmp_imm_s(condition, bits, 0);
        }
        self.builder.ins().icmp(condition, x, y)
    }

    /// Goes to `target` if the test holds, and otherwise continues in a new block.
    fn branch(&mut self, x: clif::Value, test: Test, y: clif::Value, target: clif::Block) {
        let (holds, next) = (self.test(test, x, y), self.builder.create_block());
        self.builder.ins().brif(holds, target, &[], next, &[]);
        self.builder.seal_block(next);
        self.builder.switch_to_block(next);
    }

    fn instruction(&mut self, instruction: &Instruction, host: CallConv) {
        let [x, y] = instruction.inputs.map(|input| self.input(input));
        let output = match instruction.operation {
            Operation::Load(offset) => self.load(x, offset),
            Operation::LoadSigned32(offset) => {
                self.builder
                    .ins()
                    .sload32(MemFlagsData::trusted(), x, offset)
            }
            Operation::Store(offset) => return self.store(y, x, offset),
            Operation::Compute(operation) => self.compute(operation, x, y),
            Operation::SetIf(test) => {
                let holds = self.test(test, x, y);
                self.builder.ins().uextend(I64, holds)
            }
            Operation::Advance(register) => {
                let old = self.input(register.into());
                let new = self.builder.ins().iadd(old, x);
                return self.builder.def_var(self.registers[register as usize], new);
            }
            Operation::Guard(test) => {
                return self.branch(x, test.negated_unless(false), y, self.bail());
            }
            Operation::GuardWord(test, offset) => {
                let word = self.load(x, offset);
                return self.branch(word, test.negated_unless(false), y, self.bail());
            }
            Operation::Branch(test, side) => {
                return self.branch(x, test, y, self.blocks[side as usize]);
            }
            Operation::Journal { .. } => return self.barrier(x, y, instruction.inputs[1]),
            Operation::Call(helper, number) => {
                let [function, number] =
                    [helper.address(), number.into()].map(|bits| self.input(bits.into()));
                let signature = self.builder.import_signature(signature(host, 3));
                let call = self
                    .builder
                    .ins()
                    .call_indirect(signature, function, &[x, y, number]);
                self.builder.inst_results(call)[0]
            }
        };
        instruction
            .output
            .inspect(|value| self.values[value.0 as usize] = output);
    }

    fn compute(&mut self, operation: Arithmetic, x: clif::Value, y: clif::Value) -> clif::Value {
        let builder = self.builder.ins();
        match operation {
            Arithmetic::Add => builder.iadd(x, y),
            Arithmetic::Subtract => builder.isub(x, y),
            Arithmetic::Multiply => builder.imul(x, y),
            Arithmetic::MultiplyHigh => builder.umulhi(x, y),
            Arithmetic::Divide => builder.sdiv(x, y),
            Arithmetic::Or => builder.bor(x, y),
            Arithmetic::ShiftLeft => builder.ishl(x, y),
            Arithmetic::ShiftRight => builder.sshr(x, y),
            Arithmetic::Minimum => builder.smin(x, y),
            Arithmetic::Maximum => builder.smax(x, y),
        }
    }

    fn barrier(&mut self, frame: clif::Value, index: clif::Value, written_index: Input) {
        let (end, processor) = (self.builder.create_block(), self.processor);
        if let Input::Constant(index) = written_index {
            let (key_offset, entry) = journal_filter_entry(index as u32);
            let (key, known) = (
                self.builder.ins().iadd_imm_s(frame, i64::from(key_offset)),
                self.load(processor, in_heap(entry)),
            );
            self.branch(key, Test::Equal, known, end);
            self.store(key, processor, in_heap(entry));
        }
        let (checkpoint, top) = (
            self.load(processor, in_heap(Heap::CHECKPOINT)),
            self.input(Register::HeapTop.into()),
        );
        // The register may lag behind the heap's top, and even be below the checkpoint.
        let top = self.builder.ins().umax(top, checkpoint);
        let [distance, allocated] =
            [frame, top].map(|address| self.builder.ins().isub(address, checkpoint));
        self.branch(distance, Test::Below, allocated, end);

        let [entry, limit] =
            [Heap::JOURNAL, Heap::JOURNAL_LIMIT].map(|field| self.load(processor, in_heap(field)));
        self.branch(entry, Test::NotBelow, limit, self.bail());
        let bytes = self.builder.ins().imul_imm_s(index, i64::from(WORD));
        let address = self.builder.ins().iadd(frame, bytes);
        for (number, word) in (0..).zip([frame, index, self.load(address, offset(0))]) {
            self.store(word, entry, WORD * number);
        }
        let next = self
            .builder
            .ins()
            .iadd_imm_s(entry, i64::from(JOURNAL_ENTRY_BYTES));
        self.store(next, processor, in_heap(Heap::JOURNAL));
        self.builder.ins().jump(end, &[]);
        self.builder.switch_to_block(end);
    }

    fn ending(&mut self, function: &Function, block: &Block, entries: i64) {
        let arguments = Vec::from_iter(block.arguments.iter().map(|&input| self.input(input)));
        match (&block.ending, &arguments[..]) {
            (&Ending::Jump(target), _) => {
                let arguments = Vec::from_iter(arguments.into_iter().map(BlockArg::Value));
                self.builder.ins().jump(self.blocks[target], &arguments);
            }
            (Ending::Exit { limit, expected }, &[frame, code]) => {
                if let Input::Value(_) = block.arguments[1] {
                    let limit = self.input(Word::code(*limit).bits().into());
                    self.branch(code, Test::NotBelow, limit, self.bail());
                }
                let entry = self.builder.ins().iadd_imm_s(code, entries);
                let region = self.load(entry, 0);
                let mut arguments = vec![self.processor, frame, code];
                arguments.extend(Register::CHANGING.map(|register| self.input(register.into())));
                let signature = self
                    .builder
                    .import_signature(signature(CallConv::Tail, REGION_PARAMETERS));
                // Each expected address gets an indirect jump of its own, which the host can predict.
                for &address in &function.expected[expected.clone()] {
                    let (address, other) = (
                        self.input(Word::code(address).bits().into()),
                        self.builder.create_block(),
                    );
                    self.branch(code, Test::NotEqual, address, other);
                    self.builder
                        .ins()
                        .return_call_indirect(signature, region, &arguments);
                    self.builder.switch_to_block(other);
                }
                self.builder
                    .ins()
                    .return_call_indirect(signature, region, &arguments);
            }
            (Ending::Return, &[frame, status]) => self.return_to_host(frame, status),
            _ => {
                let bail = self.bail();
                self.builder.ins().jump(bail, &[]);
            }
        }
    }

    fn return_to_host(&mut self, frame: clif::Value, status: clif::Value) {
        self.store(frame, self.processor, FRAME);
        for (register, offset) in Register::CHANGING.into_iter().zip(REGISTER_OFFSETS) {
            let value = self.input(register.into());
            self.store(value, self.processor, offset);
        }
        self.builder.ins().return_(&[status]);
    }
}
