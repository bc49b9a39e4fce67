//! The intermediate representation, which every front end lowers to through a [`Builder`].
//!
//! A function is a flat graph of blocks. Each variable is defined once, by an instruction or as a
//! block's parameter, and that definition dominates its uses. A block with parameters is a join
//! point, or a loop's header if something jumps back to it. Functions are closed: a closure is a
//! function whose first parameters are already bound. A mutable local is a cell until a pass turns
//! it into block parameters. A call whose result is returned at once is a tail call.

mod barriers;
mod builder;
mod calls;
mod captures;
mod check;
mod debug;
mod edit;
mod environments;
mod filter;
mod frequency;
mod graph;
mod loops;
mod mask;
mod operation;
mod print;
mod ssa_repair;
mod temporaries;

use smallvec::{SmallVec, smallvec};

pub(crate) use barriers::Barriers;
pub(crate) use builder::{Builder, Label, Local, Value};
pub(crate) use calls::{CallGraph, effects};
pub(crate) use debug::{DebugTables, MessageId, NameId, Origin, Round};
pub(crate) use edit::{Substitution, keep_marked, operands};
pub(crate) use filter::Filter;
pub(crate) use frequency::runs;
pub(crate) use graph::{Graph, Scopes};
pub(crate) use loops::Loops;
pub(crate) use mask::{MaskTerm, mask_terms};
pub(crate) use operation::{Effect, Operation, TableShape};
pub(crate) use temporaries::Temporaries;

/// Defines a small number that indexes a `Vec`.
macro_rules! identifier {
    ($(#[$comment:meta])* $name:ident) => {
        $(#[$comment])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $name(u32);

        impl $name {
            pub(crate) const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub(crate) const fn index(self) -> usize {
                self.0 as usize
            }
        }

        $crate::ir::identifier!($name indexes Vec<T>);
        $crate::ir::identifier!($name indexes [T]);
    };
    ($name:ident indexes $table:ty) => {
        impl<T> std::ops::Index<$name> for $table {
            type Output = T;

            fn index(&self, id: $name) -> &T {
                &self[id.index()]
            }
        }

        impl<T> std::ops::IndexMut<$name> for $table {
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.index()]
            }
        }
    };
}
pub(crate) use identifier;

identifier! {
    /// One of a program's functions.
    FunctionId
}
identifier! {
    /// One of a program's global variables.
    GlobalId
}
identifier! {
    /// One of a function's blocks.
    BlockId
}
identifier! {
    /// One of a function's variables.
    Variable
}

/// Most instructions have at most two operands, which so need no allocation.
pub(crate) type Operands = SmallVec<[Operand; 2]>;

/// Where a function starts. Its parameters are the function's, and nothing jumps to it.
pub(crate) const START: BlockId = BlockId::new(0);

/// A whole program.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub(crate) functions: Vec<Function>,
    pub(crate) globals: Vec<Global>,
    /// Runs once, on the entry frame's arguments. It defines the globals, and nothing calls it.
    pub(crate) entry: FunctionId,
    pub(crate) debug: DebugTables,
}

/// A variable that lasts as long as the program.
#[derive(Clone, Debug)]
pub(crate) struct Global {
    /// One that a pass has made may have none.
    pub(crate) name: Option<NameId>,
    /// Whether anything but its definition sets it.
    pub(crate) mutable: bool,
}

/// A graph of blocks, entered at [`START`].
///
/// Between passes it is *tidy*: see [`Function::tidy`]. A loop is entered only at its header.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    /// The definition that this is, or is a copy of.
    pub(crate) name: NameId,
    pub(crate) blocks: Vec<Block>,
    pub(crate) variable_count: usize,
    /// What the source calls the variables. One may have several names, or none.
    pub(crate) variable_names: Vec<Named>,
    /// Whether the library says that it seldom runs, so that it is not worth inlining.
    pub(crate) is_cold: bool,
}

/// A variable's name in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Named {
    pub(crate) variable: Variable,
    pub(crate) name: NameId,
    /// Whether the variable is a cell, whose contents are what the source means.
    pub(crate) cell: bool,
    /// The call at which its function was inlined, which tells it from the other copies.
    pub(crate) call: Option<Origin>,
}

/// Instructions that run in order, and what happens after them.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) parameters: Vec<Variable>,
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) exit: Exit,
}

/// `result = operation(operands)`.
#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    /// Never used, if the operation has no value.
    pub(crate) result: Variable,
    pub(crate) operation: Operation,
    pub(crate) operands: Operands,
    pub(crate) origin: Origin,
}

/// The end of a block.
#[derive(Clone, Debug)]
pub(crate) struct Exit {
    pub(crate) transfer: Transfer,
    pub(crate) operands: Operands,
    pub(crate) origin: Origin,
}

/// Where control goes from the end of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transfer {
    /// To a block, whose parameters become the operands.
    Jump(BlockId),
    /// To the first block, or to the second if the operand is 0. Neither has parameters or any
    /// other predecessor, so what the test shows holds throughout them.
    Branch(BlockId, BlockId),
    /// To the caller, with the operand.
    Return,
    /// Nowhere: the machine faults. The operand, if there is one, is the value to blame.
    Fail(MessageId),
    /// Control never gets here.
    Unreachable,
}

/// A value that one instruction of the machine can push.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Operand {
    Variable(Variable),
    /// A global that is not mutable.
    Global(GlobalId),
    /// A closure that binds nothing.
    Function(FunctionId),
    Integer(i32),
}

impl Operand {
    pub(crate) fn variable(self) -> Option<Variable> {
        match self {
            Self::Variable(variable) => Some(variable),
            _ => None,
        }
    }
}

impl From<Variable> for Operand {
    fn from(variable: Variable) -> Self {
        Self::Variable(variable)
    }
}

impl Transfer {
    pub(crate) fn targets(self) -> impl DoubleEndedIterator<Item = BlockId> {
        let targets = match self {
            Self::Jump(target) => [Some(target), None],
            Self::Branch(yes, no) => [Some(yes), Some(no)],
            _ => [None, None],
        };
        targets.into_iter().flatten()
    }

    pub(crate) fn map_targets(self, mut map: impl FnMut(BlockId) -> BlockId) -> Self {
        match self {
            Self::Jump(target) => Self::Jump(map(target)),
            Self::Branch(yes, no) => Self::Branch(map(yes), map(no)),
            other => other,
        }
    }
}

impl Program {
    pub(crate) fn function_ids(&self) -> impl DoubleEndedIterator<Item = FunctionId> + use<> {
        (0..self.functions.len()).map(FunctionId::new)
    }

    pub(crate) fn reads_counter(&self) -> bool {
        self.functions.iter().any(Function::reads_counter)
    }

    pub(crate) fn add_global(&mut self, name: Option<NameId>, mutable: bool) -> GlobalId {
        self.globals.push(Global { name, mutable });
        GlobalId::new(self.globals.len() - 1)
    }

    pub(crate) fn add_function(&mut self, function: Function) -> FunctionId {
        self.functions.push(function);
        FunctionId::new(self.functions.len() - 1)
    }
}

impl Function {
    pub(crate) fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len()).map(BlockId::new)
    }

    pub(crate) fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    pub(crate) fn instructions_mut(&mut self) -> impl Iterator<Item = &mut Instruction> {
        self.blocks
            .iter_mut()
            .flat_map(|block| &mut block.instructions)
    }

    pub(crate) fn operands(&self) -> impl Iterator<Item = Operand> {
        self.blocks.iter().flat_map(Block::operands)
    }

    pub(crate) fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        self.blocks.iter_mut().flat_map(Block::operands_mut)
    }

    /// The variables among the operands, once for each use.
    pub(crate) fn variables(&self) -> impl Iterator<Item = Variable> {
        self.blocks.iter().flat_map(Block::variables)
    }

    pub(crate) fn variable_ids(&self) -> impl Iterator<Item = Variable> + use<> {
        (0..self.variable_count).map(Variable::new)
    }

    pub(crate) fn has(&self, operation: Operation) -> bool {
        self.instructions()
            .any(|found| found.operation == operation)
    }

    pub(crate) fn reads_counter(&self) -> bool {
        self.instructions()
            .any(|found| found.operation.reads_counter())
    }

    /// A table with an entry for each variable.
    pub(crate) fn per_variable<T: Clone>(&self, initial: T) -> Vec<T> {
        vec![initial; self.variable_count]
    }

    pub(crate) fn use_counts(&self) -> Vec<u32> {
        let mut counts = self.per_variable(0);
        self.variables().for_each(|variable| counts[variable] += 1);
        counts
    }

    /// The instruction that defines each variable, or `None` for a parameter.
    pub(crate) fn definitions(&self) -> Vec<Option<&Instruction>> {
        let mut definitions = self.per_variable(None);
        self.instructions()
            .for_each(|instruction| definitions[instruction.result] = Some(instruction));
        definitions
    }

    /// What jumps pass to each block parameter.
    pub(crate) fn arguments(&self) -> Vec<Operands> {
        let mut arguments = self.per_variable(Operands::new());
        for block in &self.blocks {
            if let Transfer::Jump(target) = block.exit.transfer {
                let passed = self.blocks[target]
                    .parameters
                    .iter()
                    .zip(&block.exit.operands);
                passed.for_each(|(&parameter, &argument)| arguments[parameter].push(argument));
            }
        }
        arguments
    }

    /// The block that defines each variable.
    pub(crate) fn homes(&self) -> Vec<BlockId> {
        let mut homes = self.per_variable(START);
        for id in self.block_ids() {
            self.blocks[id]
                .defined()
                .for_each(|variable| homes[variable] = id);
        }
        homes
    }

    /// What the limits on growth count: one unit becomes about two of the machine's instructions.
    pub(crate) fn size(&self) -> usize {
        self.blocks.iter().map(Block::size).sum()
    }

    /// Where the function's own housekeeping is said to come from.
    pub(crate) fn origin(&self) -> Origin {
        let start = &self.blocks[START];
        start
            .instructions
            .first()
            .map_or(start.exit.origin, |first| first.origin)
    }

    pub(crate) fn parameters(&self) -> &[Variable] {
        &self.blocks[START].parameters
    }

    pub(crate) fn new_variable(&mut self) -> Variable {
        self.variable_count += 1;
        Variable::new(self.variable_count - 1)
    }

    pub(crate) fn add_block(&mut self, block: Block) -> BlockId {
        self.blocks.push(block);
        BlockId::new(self.blocks.len() - 1)
    }
}

impl Instruction {
    pub(crate) fn new(
        result: Variable,
        operation: Operation,
        operands: Operands,
        origin: Origin,
    ) -> Self {
        Self {
            result,
            operation,
            operands,
            origin,
        }
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = Variable> {
        self.operands.iter().copied().filter_map(Operand::variable)
    }

    pub(crate) fn copy(result: Variable, operand: Operand, origin: Origin) -> Self {
        Self::new(result, Operation::Copy, smallvec![operand], origin)
    }
}

impl Block {
    pub(crate) fn operands(&self) -> impl Iterator<Item = Operand> {
        let inner = self
            .instructions
            .iter()
            .flat_map(|instruction| &instruction.operands);
        inner.chain(&self.exit.operands).copied()
    }

    pub(crate) fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        let inner = self
            .instructions
            .iter_mut()
            .flat_map(|instruction| &mut instruction.operands);
        inner.chain(&mut self.exit.operands)
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = Variable> {
        self.operands().filter_map(Operand::variable)
    }

    pub(crate) fn successors(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        self.exit.transfer.targets()
    }

    pub(crate) fn origins_mut(&mut self) -> impl Iterator<Item = &mut Origin> {
        let inner = self
            .instructions
            .iter_mut()
            .map(|instruction| &mut instruction.origin);
        inner.chain([&mut self.exit.origin])
    }

    /// The block's parameters, then its instructions' results.
    pub(crate) fn defined(&self) -> impl Iterator<Item = Variable> {
        let results = self
            .instructions
            .iter()
            .map(|instruction| instruction.result);
        self.parameters.iter().copied().chain(results)
    }

    /// The last instruction, if the block returns its result.
    pub(crate) fn returned(&self) -> Option<&Instruction> {
        let last = self.instructions.last()?;
        let returns = self.exit.transfer == Transfer::Return;
        (returns && self.exit.passes(last.result)).then_some(last)
    }

    pub(crate) fn size(&self) -> usize {
        let size = |instruction: &Instruction| 1 + instruction.operands.len() / 3;
        self.instructions.iter().map(size).sum::<usize>() + self.exit.operands.len()
    }

    /// A block that does nothing but leave.
    pub(crate) fn new(exit: Exit) -> Self {
        Self {
            parameters: Vec::new(),
            instructions: Vec::new(),
            exit,
        }
    }
}

impl Exit {
    pub(crate) fn new(transfer: Transfer, operands: Operands, origin: Origin) -> Self {
        Self {
            transfer,
            operands,
            origin,
        }
    }

    pub(crate) fn jump(target: BlockId, arguments: Operands, origin: Origin) -> Self {
        Self::new(Transfer::Jump(target), arguments, origin)
    }

    /// A jump to a block without parameters.
    pub(crate) fn goto(target: BlockId, origin: Origin) -> Self {
        Self::jump(target, Operands::new(), origin)
    }

    pub(crate) fn returning(result: Operand, origin: Origin) -> Self {
        Self::new(Transfer::Return, smallvec![result], origin)
    }

    /// Whether the variable is the only operand.
    pub(crate) fn passes(&self, variable: Variable) -> bool {
        self.operands[..] == [variable.into()]
    }

    pub(crate) fn unreachable(origin: Origin) -> Self {
        Self::new(Transfer::Unreachable, Operands::new(), origin)
    }
}
