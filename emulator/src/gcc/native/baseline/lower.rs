//! Instruction selection and block layout: lowers Cranelift's IR to the low-level IR.
//!
//! Of a branch's two blocks, the one that was created first is taken to be the likelier. Each path
//! is laid out until it exits or joins an earlier path. The unlikely sides follow, then the
//! bailouts.

use std::collections::VecDeque;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    AbiParam, Block, Function, Inst, InstructionData, Opcode, Signature, Value,
};
use cranelift_codegen::isa::CallConv;

use super::assembler::ARGUMENTS;
use super::lir::{Input, Label, LirFunction, LirInstruction, Operation, Test, ValueRef};

/// `None` if the function uses anything that this back end does not support.
pub(super) fn lower(function: &Function) -> Option<LirFunction<'_>> {
    let graph = &function.dfg;
    let mut signatures = graph.signatures.values().chain([&function.signature]);
    if !signatures.all(is_supported) {
        return None;
    }
    let label = |block| Label {
        parameters: graph.block_params(block),
        ..Label::default()
    };
    let mut lowering = Lowering {
        function,
        lir: LirFunction {
            instructions: Vec::with_capacity(graph.num_insts()),
            inputs: Vec::with_capacity(2 * graph.num_insts()),
            labels: graph.blocks.iter().map(label).collect(),
            values: graph.num_values(),
        },
        unlikely_edges: VecDeque::new(),
        bailout_blocks: Vec::new(),
        is_lowered: vec![false; graph.num_blocks()],
    };
    lowering.lower_path(function.layout.entry_block()?)?;
    while let Some((label, block)) = lowering.unlikely_edges.pop_front() {
        lowering.bind(label)?;
        lowering.push(Operation::Jump(label_of(block)), &[], None)?;
        lowering.lower_path(block)?;
    }
    while let Some(block) = lowering.bailout_blocks.pop() {
        lowering.lower_path(block)?;
    }
    Some(lowering.lir)
}

/// Whether it takes words in the argument registers, and returns one word.
fn is_supported(signature: &Signature) -> bool {
    let word = AbiParam::new(I64);
    matches!(signature.call_conv, CallConv::Tail | CallConv::SystemV)
        && signature.params.len() <= ARGUMENTS.len()
        && signature.params.iter().all(|parameter| *parameter == word)
        && signature.returns == [word]
}

fn label_of(block: Block) -> usize {
    block.as_u32() as usize
}

struct Lowering<'a> {
    function: &'a Function,
    lir: LirFunction<'a>,
    /// Split edges that are still to be laid out: a branch's label, and the block that it leads to.
    unlikely_edges: VecDeque<(usize, Block)>,
    /// The blocks that failed guards go to. They are laid out last.
    bailout_blocks: Vec<Block>,
    /// Indexed by block.
    is_lowered: Vec<bool>,
}

impl Lowering<'_> {
    fn lower_path(&mut self, start: Block) -> Option<()> {
        let layout = &self.function.layout;
        let mut next = Some(start);
        while let Some(block) = next.take() {
            if self.lir.labels[label_of(block)].position.is_none() {
                self.bind(label_of(block))?;
                let mut instruction = self.begin_block(block)?;
                loop {
                    instruction = match self.instruction(instruction)? {
                        Flow::Next => layout.next_inst(instruction)?,
                        Flow::PastGuard(block) => self.begin_block(block)?,
                        Flow::EndOfBlock(block) => break next = block,
                    };
                }
            }
        }
        Some(())
    }

    /// The block's first instruction. `None` the second time, which happens if the block after a
    /// guard has another predecessor.
    fn begin_block(&mut self, block: Block) -> Option<Inst> {
        let is_new = !std::mem::replace(&mut self.is_lowered[label_of(block)], true);
        self.function.layout.first_inst(block).filter(|_| is_new)
    }

    fn instruction(&mut self, instruction: Inst) -> Option<Flow> {
        let graph = &self.function.dfg;
        let (data, arguments) = (&graph.insts[instruction], graph.inst_args(instruction));
        let output = graph.inst_results(instruction).first().copied();
        let offset = || data.load_store_offset();
        use Opcode::*;
        let operation = match data.opcode() {
            // These are folded into the instructions that use them.
            Iconst | Icmp => return Some(Flow::Next),
            Load => Operation::Load(offset()?),
            Sload32 => Operation::LoadSigned32(offset()?),
            Store => Operation::Store(offset()?),
            opcode @ (Iadd | Isub | Imul | Umulhi | Sdiv | Band | Bor | Smin | Smax) => {
                Operation::Compute(opcode)
            }
            opcode @ (Ishl | Sshr) if matches!(self.constant(arguments[1]), Some(0..64)) => {
                Operation::Compute(opcode)
            }
            Uextend if self.definition(arguments[0])?.opcode() == Icmp => {
                let (test, inputs) = self.test(arguments[0]);
                self.push(Operation::SetIf(test), &inputs, output)?;
                return Some(Flow::Next);
            }
            Jump | Brif => return self.branch(data),
            CallIndirect => Operation::Call,
            ReturnCallIndirect => Operation::TailCall,
            Return => Operation::Return,
            _ => return None,
        };
        self.push(operation, arguments, output)?;
        let leaves = matches!(operation, Operation::TailCall | Operation::Return);
        Some(if leaves {
            Flow::EndOfBlock(None)
        } else {
            Flow::Next
        })
    }

    fn branch(&mut self, data: &InstructionData) -> Option<Flow> {
        let lists = &self.function.dfg.value_lists;
        let (block, arguments) = match *data {
            InstructionData::Jump { destination, .. } => {
                let arguments = destination.args(lists).map(|argument| argument.as_value());
                (destination.block(lists), arguments.collect::<Option<_>>()?)
            }
            InstructionData::Brif { arg, blocks, .. }
                if blocks.iter().all(|call| call.len(lists) == 0) =>
            {
                let [yes, no] = blocks.map(|call| call.block(lists));
                let rank = |block| (self.function.layout.is_cold(block), block);
                let is_likely = rank(yes) < rank(no);
                let (main, side) = if is_likely { (yes, no) } else { (no, yes) };
                let (test, inputs) = self.test(arg);
                let test = test.negated_if(is_likely);
                if self.is_bailout_block(side) {
                    self.push(Operation::Branch(test, label_of(side)), &inputs, None)?;
                    if !self.bailout_blocks.contains(&side) {
                        self.bailout_blocks.push(side);
                    }
                    return Some(Flow::PastGuard(main));
                }
                let label = self.lir.labels.len();
                self.lir.labels.push(Label::default());
                self.unlikely_edges.push_back((label, side));
                self.push(Operation::Branch(test, label), &inputs, None)?;
                (main, Vec::new())
            }
            _ => return None,
        };
        self.push(Operation::Jump(label_of(block)), &arguments, None)?;
        Some(Flow::EndOfBlock(Some(block)))
    }

    /// Whether the block only returns a constant, so that guards can share it without edge moves.
    fn is_bailout_block(&self, block: Block) -> bool {
        let graph = &self.function.dfg;
        self.function.layout.block_insts(block).all(|instruction| {
            let is_constant = |&value| self.constant(value).is_some();
            let opcode = graph.insts[instruction].opcode();
            matches!(opcode, Opcode::Iconst | Opcode::Return)
                && graph.inst_args(instruction).iter().all(is_constant)
        })
    }

    /// The test that holds if the value is not 0, and its inputs.
    fn test(&self, value: Value) -> (Test, [Value; 2]) {
        match self.definition(value) {
            Some(&InstructionData::IntCompare {
                cond: condition @ (IntCC::Equal | IntCC::NotEqual),
                args: [x, y],
                ..
            }) if self.constant(y) == Some(0) => {
                let (test, inputs) = self.test(x);
                (test.negated_if(condition == IntCC::Equal), inputs)
            }
            Some(&InstructionData::IntCompare { cond, args, .. }) => (Test::Compare(cond), args),
            Some(&InstructionData::Binary {
                opcode: Opcode::Band,
                args,
            }) => (Test::BitTest(true), args),
            _ => (Test::BitTest(true), [value, value]),
        }
    }

    fn definition(&self, value: Value) -> Option<&InstructionData> {
        let graph = &self.function.dfg;
        Some(&graph.insts[graph.value_def(value).inst()?])
    }

    fn constant(&self, value: Value) -> Option<i64> {
        match self.definition(value)? {
            InstructionData::UnaryImm { imm, .. } => Some(imm.bits()),
            _ => None,
        }
    }

    fn bind(&mut self, label: usize) -> Option<()> {
        self.lir.labels[label].position = Some(self.lir.instructions.len());
        self.push(Operation::Label(label), &[], None)
    }

    /// Adds an instruction, unless one of its values is not a 64-bit word.
    fn push(
        &mut self,
        operation: Operation,
        inputs: &[Value],
        output: Option<Value>,
    ) -> Option<()> {
        let is_word = |&value: &Value| self.function.dfg.value_type(value) == I64;
        if !inputs.iter().chain(&output).all(is_word) {
            return None;
        }
        let start = self.lir.inputs.len();
        for &value in inputs {
            let variable = Input::Value(ValueRef::new(value));
            let input = self.constant(value).map_or(variable, Input::Constant);
            self.lir.inputs.push(input);
        }
        self.lir.instructions.push(LirInstruction {
            operation,
            inputs: start..self.lir.inputs.len(),
            output: output.map(ValueRef::new),
        });
        Some(())
    }
}

/// Where a path goes after an instruction.
enum Flow {
    Next,
    /// Into the block after a guard, which needs no label since it has no other predecessor.
    PastGuard(Block),
    EndOfBlock(Option<Block>),
}
