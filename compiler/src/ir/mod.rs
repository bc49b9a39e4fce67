//! The intermediate representation, which every front end lowers to through a [`Builder`].
//!
//! A function is a flat graph of blocks. Each variable is defined once, by an instruction or as a
//! block's parameter, and that definition dominates its uses. A block with parameters is a join
//! point, or a loop's header if something jumps back to it. Functions are closed: a closure is a
//! function whose first parameters are already bound. A mutable local is a cell until a pass turns
//! it into block parameters. A call whose result is returned at once is a tail call.

mod builder;
mod captures;
mod debug;
mod operation;

pub(crate) use builder::{Builder, Label, Local, Value};
pub(crate) use debug::{DebugTables, MessageId, NameId, Origin};
pub(crate) use operation::{Effect, Operation, TableShape};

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

        impl<T> std::ops::Index<$name> for Vec<T> {
            type Output = T;

            fn index(&self, id: $name) -> &T {
                &self.as_slice()[id.index()]
            }
        }

        impl<T> std::ops::IndexMut<$name> for Vec<T> {
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self.as_mut_slice()[id.index()]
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
    pub(crate) name: NameId,
    /// Whether anything but its definition sets it.
    pub(crate) mutable: bool,
}

/// A graph of blocks, entered at [`START`].
#[derive(Clone, Debug)]
pub(crate) struct Function {
    /// The definition that this is, or is a copy of.
    pub(crate) name: NameId,
    pub(crate) blocks: Vec<Block>,
    pub(crate) variable_count: usize,
    /// What the source calls the variables. One may have several names, or none.
    pub(crate) variable_names: Vec<(Variable, NameId)>,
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
    pub(crate) operands: Vec<Operand>,
    pub(crate) origin: Origin,
}

/// The end of a block.
#[derive(Clone, Debug)]
pub(crate) struct Exit {
    pub(crate) transfer: Transfer,
    pub(crate) operands: Vec<Operand>,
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

impl Function {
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

impl Block {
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
    pub(crate) fn new(transfer: Transfer, operands: Vec<Operand>, origin: Origin) -> Self {
        Self {
            transfer,
            operands,
            origin,
        }
    }

    pub(crate) fn jump(target: BlockId, arguments: Vec<Operand>, origin: Origin) -> Self {
        Self::new(Transfer::Jump(target), arguments, origin)
    }

    pub(crate) fn unreachable(origin: Origin) -> Self {
        Self::new(Transfer::Unreachable, Vec::new(), origin)
    }
}
