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

use super::draft::{Draft, Entry, Operand};
use crate::assembler::origin::Origin;
use crate::assembler::problem::{Errors, Problem, Stopped};
use crate::assembler::symbols::{Meaning, Place, Scoped, Symbols};
use crate::assembler::syntax::{ExpressionKind, Relation};
use crate::assembler::unit::{Item, MAIN, Section, Step};
use crate::assembler::value::{Number, Value};

const MNEMONICS: [&str; 29] = [
    "mov", "inc", "dec", "add", "sub", "mul", "div", "and", "or", "xor", "jlt", "jeq", "jgt",
    "int", "hlt", "jmp", "jne", "jle", "jge", "call", "ret", "if", "elif", "else", "endif",
    "while", "endwhile", "break", "continue",
];

/// How a routine is reached. None is recursive, so one byte each holds every return address.
#[derive(Clone, Copy)]
pub(super) struct Linkage {
    pub(super) entry: Place,
    pub(super) return_address: Place,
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
                Item::Label(place, name) => {
                    self.body
                        .entries
                        .push(Entry::Label(*place, Some(name.clone())));
                }
                Item::Step(step) => _ = errors.catch(self.step(step), &step.origin.trail)?,
                Item::Row(..) => {}
            }
        }
        for structure in self.structures.drain(..) {
            errors.report(structure.unclosed(), &structure.origin.trail)?;
        }
        if index != MAIN {
            self.glue(self.linkages[index].return_byte(), &section.origin);
        }
        Ok(std::mem::take(&mut self.body))
    }

    fn step(&mut self, step: &Step) -> Result<(), Problem> {
        let written = &step.mnemonic;
        let known = MNEMONICS
            .iter()
            .find(|known| known.eq_ignore_ascii_case(&written.text));
        match *known.ok_or_else(|| self.symbols.unknown_instruction(written, &MNEMONICS))? {
            "jmp" => {
                let [target] = step.exactly()?;
                self.jump(self.operand(target)?, &step.origin)
            }
            "jne" => self.comparing_jump(Relation::NotEqual, step),
            "jle" => self.comparing_jump(Relation::LessOrEqual, step),
            "jge" => self.comparing_jump(Relation::GreaterOrEqual, step),
            "call" => self.call(step),
            "ret" if self.section == MAIN => {
                Err(Problem::new(written.span, "`ret` belongs in a `.routine`")
                    .with_hint("`hlt` ends the run"))
            }
            "ret" => {
                let [] = step.exactly()?;
                self.jump(self.linkages[self.section].return_byte(), &step.origin)
            }
            "if" => self.begin_if(step),
            "elif" => self.begin_else(Some(step.exactly()?), step),
            "else" => step.exactly().and_then(|[]| self.begin_else(None, step)),
            "endif" => self.end_if(step),
            "while" => self.begin_while(step),
            "endwhile" => self.end_while(step),
            "break" => self.leave_round(|_top, exit| exit, step),
            "continue" => self.leave_round(|top, _exit| top, step),
            mnemonic => {
                let operands = step.operands().map(|operand| self.operand(operand));
                let operands = operands.collect::<Result<_, _>>()?;
                self.emit(mnemonic, operands, &step.origin)
            }
        }
    }

    fn call(&mut self, step: &Step) -> Result<(), Problem> {
        let [routine] = step.exactly()?;
        let callee = self.routine(&routine)?;
        let linkage = self.linkages[callee];
        let back = self.symbols.new_place();
        self.body.calls.push((callee, step.origin.clone()));
        self.emit(
            "mov",
            vec![linkage.return_byte(), Operand::address(back)],
            &step.origin,
        )?;
        self.jump(Operand::address(linkage.entry), &step.origin)?;
        self.label(back);
        Ok(())
    }

    fn routine(&self, operand: &Scoped) -> Result<usize, Problem> {
        let Scoped { expression, scope } = self.symbols.as_written(operand);
        if let ExpressionKind::Name(name) = &expression.kind {
            match self
                .symbols
                .find(&name.text, scope)
                .map(|symbol| &symbol.meaning)
            {
                Some(Meaning::Routine(section)) => return Ok(*section),
                Some(_) => {}
                None => return Err(self.symbols.unknown(name, scope)),
            }
        }
        Err(
            Problem::new(expression.span, "only a routine can be called")
                .with_hint("put its code between `.routine name` and `.endroutine`"),
        )
    }

    fn comparing_jump(&mut self, relation: Relation, step: &Step) -> Result<(), Problem> {
        let [target, x, y] = step.exactly()?.map(|operand| self.operand(operand));
        self.jump_if(relation, target?, x?, y?, &step.origin)
    }

    /// The processor tests only `<`, `==` and `>`. The other relations take two instructions,
    /// unless a constant lets one of those three say the same.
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

    pub(super) fn operand(&self, operand: Scoped) -> Result<Operand, Problem> {
        Operand::written(operand, self.symbols)
    }

    pub(super) fn label(&mut self, place: Place) {
        self.body.entries.push(Entry::Label(place, None));
    }

    pub(super) fn jump(&mut self, target: Operand, origin: &Origin) -> Result<(), Problem> {
        self.emit("mov", vec![Operand::PROGRAM_COUNTER, target], origin)
    }

    /// Adds a jump that is dropped if nothing turns out to need it.
    pub(super) fn glue(&mut self, target: Operand, origin: &Origin) {
        self.body.entries.push(Entry::Instruction(Draft {
            mnemonic: "mov",
            operands: vec![Operand::PROGRAM_COUNTER, target],
            origin: origin.clone(),
            is_glue: true,
        }));
    }

    fn emit(
        &mut self,
        mnemonic: &'static str,
        operands: Vec<Operand>,
        origin: &Origin,
    ) -> Result<(), Problem> {
        let draft = Draft {
            mnemonic,
            operands,
            origin: origin.clone(),
            is_glue: false,
        };
        // Checking now finds the mistakes of routines that are never laid out, too.
        draft.encode(self.symbols)?;
        self.body.entries.push(Entry::Instruction(draft));
        Ok(())
    }
}
