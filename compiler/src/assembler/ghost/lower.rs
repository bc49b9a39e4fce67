//! Turns pseudo-instructions, structures and calls into the processor's own instructions.
//!
//! ```text
//! while c < 4                 top:  jgt exit, c, 3
//!     call probe                    mov [return address of probe], back
//!     inc c            =>           mov pc, probe
//! endwhile                    back: inc c
//!                                   mov pc, top
//!                             exit:
//! ```

use super::symbolic::{Entry, Operand, SymbolicInstruction};
use crate::assembler::origin::Origin;
use crate::assembler::problem::{Errors, Problem, Stopped};
use crate::assembler::symbols::{ScopedExpression, SymbolKind, Symbols};
use crate::assembler::syntax::{ExpressionKind, Relation};
use crate::assembler::unit::{Item, MAIN, Operation, Section};
use crate::assembler::value::{AddressId, Number, Value};

const MNEMONICS: [&str; 29] = [
    "mov", "inc", "dec", "add", "sub", "mul", "div", "and", "or", "xor", "jlt", "jeq", "jgt",
    "int", "hlt", "jmp", "jne", "jle", "jge", "call", "ret", "if", "elif", "else", "endif",
    "while", "endwhile", "break", "continue",
];

/// A routine's entry point, and the byte that holds its return address. One byte is enough, since
/// recursion is forbidden.
#[derive(Clone, Copy)]
pub(super) struct Linkage {
    pub(super) entry: AddressId,
    pub(super) return_address: AddressId,
}

impl Linkage {
    fn return_byte(self) -> Operand {
        Operand::of(Value::Memory(Number::Address(self.return_address)))
    }
}

/// The lowered code of the main section or of a routine.
#[derive(Default)]
pub(super) struct Body {
    pub(super) entries: Vec<Entry>,
    /// The sections that it calls, and from where.
    pub(super) calls: Vec<(usize, Origin)>,
}

pub(super) struct Lowerer<'a> {
    pub(super) symbols: &'a mut Symbols,
    pub(super) structures: Vec<super::structure::Structure>,
    /// The comparisons in all conditions so far.
    pub(super) comparisons: usize,
    linkages: &'a [Linkage],
    section: usize,
    body: Body,
}

impl<'a> Lowerer<'a> {
    pub(super) fn new(symbols: &'a mut Symbols, linkages: &'a [Linkage]) -> Self {
        Self {
            symbols,
            structures: Vec::new(),
            comparisons: 0,
            linkages,
            section: MAIN,
            body: Body::default(),
        }
    }

    pub(super) fn section(
        &mut self,
        index: usize,
        section: &Section,
        errors: &mut Errors,
    ) -> Result<Body, Stopped> {
        self.section = index;
        self.label(self.linkages[index].entry);
        for item in &section.items {
            match item {
                Item::Label(id, name) => self.push(Entry::Label(*id, Some(name.clone()))),
                Item::Operation(operation) => {
                    _ = errors.catch(self.operation(operation), &operation.origin.trail)?
                }
                Item::Comment(_) | Item::Row(..) => {}
            }
        }
        for structure in self.structures.drain(..) {
            errors.report(structure.unclosed(), &structure.origin.trail)?;
        }
        if index != MAIN {
            self.synthetic_jump(self.linkages[index].return_byte(), &section.origin);
        }
        Ok(std::mem::take(&mut self.body))
    }

    fn operation(&mut self, operation: &Operation) -> Result<(), Problem> {
        let name = &operation.mnemonic;
        let known = MNEMONICS
            .iter()
            .find(|known| known.eq_ignore_ascii_case(&name.text));
        match *known.ok_or_else(|| self.symbols.unknown_instruction(name, &MNEMONICS))? {
            "jmp" => {
                let [target] = operation.exact_operands()?;
                self.jump(self.operand(target)?, &operation.origin)
            }
            "jne" => self.comparing_jump(Relation::NotEqual, operation),
            "jle" => self.comparing_jump(Relation::LessOrEqual, operation),
            "jge" => self.comparing_jump(Relation::GreaterOrEqual, operation),
            "call" => self.call(operation),
            "ret" if self.section == MAIN => {
                Err(Problem::new(name.span, "`ret` belongs in a `.routine`")
                    .with_hint("`hlt` ends the run"))
            }
            "ret" => {
                let [] = operation.exact_operands()?;
                self.jump(self.linkages[self.section].return_byte(), &operation.origin)
            }
            "if" => self.begin_if(operation),
            "elif" => self.begin_else(Some(operation.exact_operands()?), operation),
            "else" => operation
                .exact_operands()
                .and_then(|[]| self.begin_else(None, operation)),
            "endif" => self.end_if(operation),
            "while" => self.begin_while(operation),
            "endwhile" => self.end_while(operation),
            "break" => self.jump_in_loop(|_top, exit| exit, operation),
            "continue" => self.jump_in_loop(|top, _exit| top, operation),
            mnemonic => {
                let operands = operation.operands().map(|operand| self.operand(operand));
                let operands = operands.collect::<Result<_, _>>()?;
                self.emit(mnemonic, operands, &operation.origin)
            }
        }
    }

    fn call(&mut self, operation: &Operation) -> Result<(), Problem> {
        let [routine] = operation.exact_operands()?;
        let callee = self.routine(&routine)?;
        let linkage = self.linkages[callee];
        let back = self.symbols.new_address_id();
        self.body.calls.push((callee, operation.origin.clone()));
        let operands = vec![linkage.return_byte(), Operand::address(back)];
        self.emit("mov", operands, &operation.origin)?;
        self.jump(Operand::address(linkage.entry), &operation.origin)?;
        self.label(back);
        Ok(())
    }

    fn routine(&self, operand: &ScopedExpression) -> Result<usize, Problem> {
        let ScopedExpression { expression, scope } = self.symbols.resolve_parameters(operand);
        if let ExpressionKind::Name(name) = &expression.kind {
            let symbol = self.symbols.find(&name.text, scope);
            let symbol = symbol.ok_or_else(|| self.symbols.unknown(name, scope))?;
            if let SymbolKind::Routine(section) = symbol.kind {
                return Ok(section);
            }
        }
        let problem = Problem::new(expression.span, "only a routine can be called");
        Err(problem.with_hint("put its code between `.routine name` and `.endroutine`"))
    }

    fn comparing_jump(&mut self, relation: Relation, operation: &Operation) -> Result<(), Problem> {
        let [target, x, y] = operation.exact_operands()?;
        let (target, x, y) = (self.operand(target)?, self.operand(x)?, self.operand(y)?);
        self.jump_if(relation, target, x, y, &operation.origin)
    }

    /// The processor tests only `<`, `==` and `>`. The other relations take two instructions,
    /// unless one side is a constant: `x <= 3` becomes `x < 4`.
    pub(super) fn jump_if(
        &mut self,
        relation: Relation,
        target: Operand,
        x: Operand,
        y: Operand,
        origin: &Origin,
    ) -> Result<(), Problem> {
        use Relation::*;
        if x.known().is_some() && y.known().is_none() {
            return self.jump_if(relation.mirrored(), target, y, x, origin);
        }
        let (mnemonics, y): (&[_], _) = match (relation, y.known()) {
            (LessOrEqual, Some(255)) | (GreaterOrEqual, Some(0)) => {
                return self.jump(target, origin);
            }
            (LessOrEqual, Some(bound @ 0..255)) => (&["jlt"], Operand::constant(bound + 1)),
            (GreaterOrEqual, Some(bound @ 1..256)) => (&["jgt"], Operand::constant(bound - 1)),
            (Less, _) | (NotEqual, Some(255)) => (&["jlt"], y),
            (Greater, _) | (NotEqual, Some(0)) => (&["jgt"], y),
            (Equal, _) => (&["jeq"], y),
            (LessOrEqual, _) => (&["jlt", "jeq"], y),
            (GreaterOrEqual, _) => (&["jgt", "jeq"], y),
            (NotEqual, _) => (&["jlt", "jgt"], y),
        };
        mnemonics.iter().try_for_each(|mnemonic| {
            self.emit(mnemonic, vec![target.clone(), x.clone(), y.clone()], origin)
        })
    }

    pub(super) fn operand(&self, operand: ScopedExpression) -> Result<Operand, Problem> {
        Operand::evaluate(operand, self.symbols)
    }

    fn push(&mut self, entry: Entry) {
        self.body.entries.push(entry);
    }

    pub(super) fn label(&mut self, id: AddressId) {
        self.push(Entry::Label(id, None));
    }

    pub(super) fn jump(&mut self, target: Operand, origin: &Origin) -> Result<(), Problem> {
        self.emit("mov", vec![Operand::PROGRAM_COUNTER, target], origin)
    }

    /// Adds a jump that the optimiser may remove.
    pub(super) fn synthetic_jump(&mut self, target: Operand, origin: &Origin) {
        let operands = vec![Operand::PROGRAM_COUNTER, target];
        let jump = SymbolicInstruction::synthetic("mov", operands, origin);
        self.push(Entry::Instruction(jump));
    }

    fn emit(
        &mut self,
        mnemonic: &'static str,
        operands: Vec<Operand>,
        origin: &Origin,
    ) -> Result<(), Problem> {
        let instruction = SymbolicInstruction {
            mnemonic,
            operands,
            origin: origin.clone(),
            is_synthetic: false,
        };
        // Checking now finds the mistakes of routines that are never laid out, too.
        instruction.encode(self.symbols)?;
        self.push(Entry::Instruction(instruction));
        Ok(())
    }
}
