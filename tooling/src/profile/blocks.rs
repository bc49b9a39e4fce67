//! Counts how often each block of code runs in each calling context.
//!
//! This is called at every jump of the machine, so it must not hash. Each block remembers the blocks
//! that last came after it.

use lambdaman_emulator::gcc::{Address, Instruction};
use rustc_hash::FxHashMap;

use super::context::{ContextId, Contexts};
use crate::symbols::{Strides, Symbols};

/// Stands for a successor that is not known yet. No jump goes there.
const NOWHERE: Address = Address::MAX;

/// Instructions that run one after another, up to a jump, in one context.
pub(super) struct Block {
    pub(super) context: ContextId,
    pub(super) start: Address,
    pub(super) length: u32,
    /// What its instructions allocate.
    cells: u64,
    exit: Exit,
    /// Two targets of its jump, and their blocks.
    targets: [Address; 2],
    successors: [u32; 2],
    /// The block that its call returns to, once it has.
    resumption: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Jump,
    /// Adds an entry to the control stack.
    Call,
    Return,
}

pub(super) struct BlockCounter<'a> {
    pub(super) contexts: Contexts<'a>,
    pub(super) program: &'a [Instruction],
    strides: Strides,
    pub(super) blocks: Vec<Block>,
    numbers: FxHashMap<(ContextId, Address), u32>,
    /// How often each block has run to its end.
    pub(super) counts: Vec<u64>,
    /// The block that is running, and the one that made each entry of the control stack.
    current: u32,
    callers: Vec<u32>,
    /// The totals of the blocks that have ended in this run.
    pub(super) cycles: u64,
    pub(super) cells: u64,
}

impl<'a> BlockCounter<'a> {
    pub(super) fn new(program: &'a [Instruction], symbols: &'a Symbols<'a>) -> Self {
        Self {
            contexts: Contexts::new(symbols),
            program,
            strides: Strides::new(program, |_| false),
            blocks: Vec::new(),
            numbers: FxHashMap::default(),
            counts: Vec::new(),
            current: 0,
            callers: Vec::new(),
            cycles: 0,
            cells: 0,
        }
    }

    pub(super) fn start_run(&mut self, address: Address) {
        self.callers.clear();
        (self.cycles, self.cells) = (0, 0);
        self.current = self.number(ContextId::default(), address);
    }

    pub(super) fn current(&self) -> &Block {
        &self.blocks[self.current as usize]
    }

    /// Ends the running block, which has jumped to `target`.
    #[inline(always)]
    pub(super) fn jump(&mut self, target: Address) {
        let (number, block) = (self.current, &self.blocks[self.current as usize]);
        self.counts[number as usize] += 1;
        self.cycles += u64::from(block.length);
        self.cells += block.cells;
        let side = usize::from(block.targets[1] == target);
        let known = (block.targets[side] == target).then_some(block.successors[side]);
        self.current = match block.exit {
            Exit::Return => {
                let caller = self
                    .callers
                    .pop()
                    .expect("a return that goes on had a call");
                let known = self.blocks[caller as usize].resumption;
                known.unwrap_or_else(|| self.find_resumption(caller, target))
            }
            exit => {
                if exit == Exit::Call {
                    self.callers.push(number);
                }
                known.unwrap_or_else(|| self.find_successor(number, target))
            }
        };
    }

    #[cold]
    fn find_resumption(&mut self, caller: u32, target: Address) -> u32 {
        let number = self.number(self.blocks[caller as usize].context, target);
        *self.blocks[caller as usize].resumption.insert(number)
    }

    #[cold]
    fn find_successor(&mut self, from: u32, target: Address) -> u32 {
        let Block {
            mut context,
            start,
            length,
            ..
        } = self.blocks[from as usize];
        let last = start + length - 1;
        if self.contexts.symbols.is_call(self.program[last as usize]) {
            context = self.contexts.call(context, last);
        }
        let (number, block) = (
            self.number(context, target),
            &mut self.blocks[from as usize],
        );
        block.targets = [target, block.targets[0]];
        block.successors = [number, block.successors[0]];
        number
    }

    fn number(&mut self, context: ContextId, start: Address) -> u32 {
        *self.numbers.entry((context, start)).or_insert_with(|| {
            let length = self.strides.at(start) as u32;
            let code = self
                .program
                .get(start as usize..(start + length) as usize)
                .unwrap_or_default();
            self.counts.push(0);
            self.blocks.push(Block {
                context,
                start,
                length,
                cells: code
                    .iter()
                    .map(|instruction| instruction.allocated_cells())
                    .sum(),
                exit: match code.last() {
                    Some(Instruction::Ap(_) | Instruction::Rap(_) | Instruction::Sel(..)) => {
                        Exit::Call
                    }
                    Some(Instruction::Rtn | Instruction::Join) => Exit::Return,
                    _ => Exit::Jump,
                },
                targets: [NOWHERE; 2],
                successors: [0; 2],
                resumption: None,
            });
            self.blocks.len() as u32 - 1
        })
    }
}
