//! Choosing steps for Cranelift's instructions, and their order.
//!
//! Of a branch's two blocks, the one that was made first is taken for the likelier. Each path
//! is followed until it leaves or meets an earlier one, and the other sides come afterwards.

use std::collections::VecDeque;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    AbiParam, Block, Function, Inst, InstructionData, Opcode, Signature, Value,
};
use cranelift_codegen::isa::CallConv;

use super::assembler::ARGUMENTS;
use super::listing::{Action, Input, Label, Listing, Mention, Step, Test};

/// `None` if the function has anything that the later steps would get wrong.
pub(super) fn lower(function: &Function) -> Option<Listing<'_>> {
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
        listing: Listing {
            steps: Vec::with_capacity(graph.num_insts()),
            inputs: Vec::with_capacity(2 * graph.num_insts()),
            labels: graph.blocks.iter().map(label).collect(),
            values: graph.num_values(),
        },
        sides: VecDeque::new(),
        last: Vec::new(),
        is_lowered: vec![false; graph.num_blocks()],
    };
    lowering.path(function.layout.entry_block()?)?;
    while let Some((label, block)) = lowering.sides.pop_front() {
        lowering.place(label)?;
        lowering.push(Action::Jump(label_of(block)), &[], None)?;
        lowering.path(block)?;
    }
    while let Some(block) = lowering.last.pop() {
        lowering.path(block)?;
    }
    Some(lowering.listing)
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
    listing: Listing<'a>,
    /// Labels that branches go to, and the blocks that they lead on to.
    sides: VecDeque<(usize, Block)>,
    /// The blocks that failed checks go to.
    last: Vec<Block>,
    /// Indexed by block.
    is_lowered: Vec<bool>,
}

impl Lowering<'_> {
    fn path(&mut self, start: Block) -> Option<()> {
        let layout = &self.function.layout;
        let mut next = Some(start);
        while let Some(block) = next.take() {
            if self.listing.labels[label_of(block)].step.is_none() {
                self.place(label_of(block))?;
                let mut instruction = self.begin_block(block)?;
                loop {
                    instruction = match self.instruction(instruction)? {
                        Flow::On => layout.next_inst(instruction)?,
                        Flow::Checked(block) => self.begin_block(block)?,
                        Flow::Away(block) => break next = block,
                    };
                }
            }
        }
        Some(())
    }

    /// The block's first instruction. `None` the second time, which means that something other
    /// than a check leads to the block after that check.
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
        let action = match data.opcode() {
            // These become part of the steps that use them.
            Iconst | Icmp => return Some(Flow::On),
            Load => Action::Load(offset()?),
            Sload32 => Action::LoadNarrow(offset()?),
            Store => Action::Store(offset()?),
            opcode @ (Iadd | Isub | Imul | Umulhi | Sdiv | Band | Bor | Smin | Smax) => {
                Action::Compute(opcode)
            }
            opcode @ (Ishl | Sshr) if matches!(self.constant(arguments[1]), Some(0..64)) => {
                Action::Compute(opcode)
            }
            Uextend if self.definition(arguments[0])?.opcode() == Icmp => {
                let (test, inputs) = self.test(arguments[0]);
                self.push(Action::Flag(test), &inputs, output)?;
                return Some(Flow::On);
            }
            Jump | Brif => return self.branch(data),
            CallIndirect => Action::Call,
            ReturnCallIndirect => Action::TailCall,
            Return => Action::Return,
            _ => return None,
        };
        self.push(action, arguments, output)?;
        let leaves = matches!(action, Action::TailCall | Action::Return);
        Some(if leaves { Flow::Away(None) } else { Flow::On })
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
                if self.gives_up(side) {
                    self.push(Action::Branch(test, label_of(side)), &inputs, None)?;
                    if !self.last.contains(&side) {
                        self.last.push(side);
                    }
                    return Some(Flow::Checked(main));
                }
                let label = self.listing.labels.len();
                self.listing.labels.push(Label::default());
                self.sides.push_back((label, side));
                self.push(Action::Branch(test, label), &inputs, None)?;
                (main, Vec::new())
            }
            _ => return None,
        };
        self.push(Action::Jump(label_of(block)), &arguments, None)?;
        Some(Flow::Away(Some(block)))
    }

    /// Whether the block only returns a constant, so that checks can share it as it is.
    fn gives_up(&self, block: Block) -> bool {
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
            }) => (Test::Overlap(true), args),
            _ => (Test::Overlap(true), [value, value]),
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

    fn place(&mut self, label: usize) -> Option<()> {
        self.listing.labels[label].step = Some(self.listing.steps.len());
        self.push(Action::Label(label), &[], None)
    }

    /// Adds a step, unless one of its values is not a 64-bit word.
    fn push(&mut self, action: Action, inputs: &[Value], output: Option<Value>) -> Option<()> {
        let is_word = |&value: &Value| self.function.dfg.value_type(value) == I64;
        if !inputs.iter().chain(&output).all(is_word) {
            return None;
        }
        let start = self.listing.inputs.len();
        for &value in inputs {
            let variable = Input::Value(Mention::new(value));
            let input = self.constant(value).map_or(variable, Input::Constant);
            self.listing.inputs.push(input);
        }
        self.listing.steps.push(Step {
            action,
            inputs: start..self.listing.inputs.len(),
            output: output.map(Mention::new),
        });
        Some(())
    }
}

/// Where a path goes after an instruction.
enum Flow {
    On,
    /// Into a block that needs no label, since only this check leads to it.
    Checked(Block),
    Away(Option<Block>),
}
