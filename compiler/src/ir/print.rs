//! The IR as text, for people to read.

use std::fmt::{self, Display, Formatter};

use super::{
    Block, BlockId, FunctionId, GlobalId, Instruction, Operand, Operation, Program, START,
    Transfer, Variable,
};

impl Display for BlockId {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "b{}", self.index())
    }
}

impl Display for Variable {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "%{}", self.index())
    }
}

impl Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for id in self.function_ids() {
            let function = &self.functions[id];
            let mut names = function.per_variable("");
            for named in function.variable_names.iter().rev() {
                names[named.variable] = &self.debug.names[named.name].text;
            }
            let printer = Printer {
                program: self,
                names,
            };
            let gap = if id.index() == 0 { "" } else { "\n" };
            let kind = if id == self.entry {
                "entry"
            } else {
                "function"
            };
            write!(out, "{gap}{kind} {}", self.title(id))?;
            for block in function.block_ids() {
                if block != START {
                    write!(out, "{block}")?;
                }
                printer.block(&function.blocks[block], out)?;
            }
        }
        Ok(())
    }
}

impl Program {
    pub(super) fn global(&self, global: GlobalId) -> String {
        match self.globals[global].name {
            Some(name) => format!("@{}", self.debug.names[name].text),
            None => format!("@{}", global.index()),
        }
    }

    /// The function's name, and a number that tells it from its namesakes.
    pub(super) fn title(&self, id: FunctionId) -> String {
        let name = &self.debug.names[self.functions[id].name].text;
        format!("{name}#{}", id.index())
    }
}

struct Printer<'a> {
    program: &'a Program,
    names: Vec<&'a str>,
}

impl Printer<'_> {
    fn block(&self, block: &Block, out: &mut Formatter<'_>) -> fmt::Result {
        let parameters = super::operands(&block.parameters);
        writeln!(out, "{}:", self.bracketed(&parameters))?;
        for instruction in &block.instructions {
            writeln!(out, "    {}", self.instruction(instruction).trim_end())?;
        }
        let operands = &block.exit.operands;
        let exit = match block.exit.transfer {
            Transfer::Jump(target) => format!("jump {target}{}", self.bracketed(operands)),
            Transfer::Branch(yes, no) => format!("if {} then {yes} else {no}", self.list(operands)),
            Transfer::Return => format!("return {}", self.list(operands)),
            Transfer::Fail(message) => {
                let message = &self.program.debug.messages[message];
                format!("fail {message:?} {}", self.list(operands))
            }
            Transfer::Unreachable => "unreachable".to_owned(),
        };
        writeln!(out, "    {}", exit.trim_end())
    }

    fn instruction(&self, instruction: &Instruction) -> String {
        let operation = match instruction.operation {
            Operation::Closure(function) => format!("Closure {}", self.program.title(function)),
            Operation::Call(function) => format!("Call {}", self.program.title(function)),
            Operation::GetGlobal(global) => format!("GetGlobal {}", self.program.global(global)),
            Operation::DefineGlobal(global) => {
                format!("DefineGlobal {}", self.program.global(global))
            }
            Operation::SetGlobal(global) => format!("SetGlobal {}", self.program.global(global)),
            Operation::NewTable(shape) => format!("NewTable {}x{}", shape.slots(), shape.stride()),
            other => format!("{other:?}"),
        };
        let action = format!("{operation} {}", self.list(&instruction.operands));
        if instruction.operation.has_value() {
            format!("{} = {action}", self.operand(instruction.result.into()))
        } else {
            action
        }
    }

    fn bracketed(&self, operands: &[Operand]) -> String {
        if operands.is_empty() {
            String::new()
        } else {
            format!("({})", self.list(operands))
        }
    }

    fn list(&self, operands: &[Operand]) -> String {
        let words: Vec<_> = operands
            .iter()
            .map(|&operand| self.operand(operand))
            .collect();
        words.join(", ")
    }

    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Variable(variable) => format!("{}{variable}", self.names[variable]),
            Operand::Global(global) => self.program.global(global),
            Operand::Function(function) => self.program.title(function),
            Operand::Integer(integer) => integer.to_string(),
        }
    }
}
