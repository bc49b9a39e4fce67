//! The IR as text, for people to read.

use std::cell::Cell;
use std::fmt::{self, Display, Formatter};

use super::{
    Block, BlockId, Filter, FunctionId, GlobalId, Instruction, Operand, Operation, Origin, Program,
    START, Transfer, Variable,
};
use crate::source::{FileId, Sources};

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

impl Program {
    /// The chosen functions. A comment gives the source line wherever that changes.
    pub(crate) fn dump(&self, sources: &Sources, filter: &Filter) -> String {
        let shown = self.function_ids().filter(|&id| filter.shows(id, self));
        let texts = shown.map(|id| Printer::new(self, sources, id).to_string());
        Vec::from_iter(texts).join("\n")
    }

    pub(super) fn global(&self, global: GlobalId) -> String {
        match self.globals[global].name {
            Some(name) => format!("@{}", self.debug.names[name].text),
            None => format!("@{}", global.index()),
        }
    }

    /// The function's name, and a number that tells it from its namesakes.
    pub(super) fn title(&self, id: FunctionId) -> String {
        format!("{}#{}", self.name(id), id.index())
    }

    /// What the source calls a function.
    pub(crate) fn name(&self, id: FunctionId) -> &str {
        &self.debug.names[self.functions[id].name].text
    }
}

struct Printer<'a> {
    program: &'a Program,
    sources: &'a Sources,
    id: FunctionId,
    names: Vec<&'a str>,
    /// The source line that was last shown.
    line: Cell<Option<(FileId, usize)>>,
}

impl Display for Printer<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (program, function) = (self.program, &self.program.functions[self.id]);
        let kind = if self.id == program.entry {
            "entry"
        } else {
            "function"
        };
        write!(out, "{kind} {}", program.title(self.id))?;
        for block in function.block_ids() {
            if block != START {
                write!(out, "{block}")?;
            }
            self.block(&function.blocks[block], out)?;
        }
        Ok(())
    }
}

impl<'a> Printer<'a> {
    fn new(program: &'a Program, sources: &'a Sources, id: FunctionId) -> Self {
        let function = &program.functions[id];
        let mut names = function.per_variable("");
        for named in function.variable_names.iter().rev() {
            names[named.variable] = &program.debug.names[named.name].text;
        }
        let line = Cell::new(None);
        Self {
            program,
            sources,
            id,
            names,
            line,
        }
    }

    /// Writes a line of IR, with its source line if that is another than the last one's.
    fn write_line(&self, code: &str, origin: Origin, out: &mut Formatter<'_>) -> fmt::Result {
        let (code, sources) = (code.trim_end(), self.sources);
        if let Some(span) = self.program.debug.own_place(origin, sources) {
            let (file, line) = (span.file(), sources.line_index(span) + 1);
            if self.line.replace(Some((file, line))) != Some((file, line)) {
                let (name, text) = (sources.base_name(file), sources.line_as_comment(span));
                return writeln!(out, "    {code:31} ; {name}:{line}: {text}");
            }
        }
        writeln!(out, "    {code}")
    }

    fn block(&self, block: &Block, out: &mut Formatter<'_>) -> fmt::Result {
        let parameters = super::operands(&block.parameters);
        writeln!(out, "{}:", self.bracketed(&parameters))?;
        for instruction in &block.instructions {
            self.write_line(&self.instruction(instruction), instruction.origin, out)?;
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
        self.write_line(&exit, block.exit.origin, out)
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
            Operation::Log(text) => format!("Log {:?}", self.program.debug.messages[text]),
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
