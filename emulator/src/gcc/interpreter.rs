//! The plain interpreter: the definition of the machine, and the only source of faults.

use super::heap::Word;
use super::processor::{JOIN_FLAG, Processor, stop_address};
use super::slice::LARGE_DUMMY;
use super::{Address, Cause, Instruction, Kind};

/// Why execution came back without a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pause {
    /// The program can go on: the fuel ran out, or the caller asked for the pause.
    Resumable,
    /// The next instruction makes a dummy frame of this size, and room must be found for it first.
    LargeDummy(u32),
    Stopped,
    /// The caller of [`Machine::interpret`](super::Machine::interpret) wants control back.
    Requested,
}

/// Boxed to keep results in registers.
pub(super) type Fallible<T> = Result<T, Box<Cause>>;

/// How a straight run of instructions ended.
enum Flow {
    /// The fuel or the program ran out.
    End,
    Jump(Address),
    Pause(Pause),
}

impl Processor {
    /// Runs until the fuel is spent, or `pause_after(from, to)` is true of a jump.
    /// A fault leaves the counter on its instruction.
    pub(super) fn interpret(
        &mut self,
        program: &[Instruction],
        mut pause_after: impl FnMut(Address, Address) -> bool,
    ) -> Fallible<Pause> {
        loop {
            let start = self.program_counter;
            let code = program.get(start as usize..).unwrap_or_default();
            let mut done = 0;
            let flow = self.execute(code, &mut done, stop_address(program.len()));
            self.fuel -= u64::from(done);
            self.program_counter = start + done;
            match flow {
                Ok(Flow::End) if self.fuel == 0 => return Ok(Pause::Resumable),
                Ok(Flow::End) => return Err(Cause::OutsideProgram.into()),
                Ok(Flow::Jump(target)) => {
                    self.program_counter = target;
                    if pause_after(start + done - 1, target) {
                        return Ok(Pause::Resumable);
                    }
                }
                Ok(Flow::Pause(pause)) => {
                    self.program_counter -= 1;
                    return Ok(pause);
                }
                Err(cause) => {
                    self.program_counter -= 1;
                    return Err(cause);
                }
            }
        }
    }

    /// Executes up to the first jump, or until the code or the fuel runs out, counting the
    /// instructions that it begins.
    #[inline(always)]
    fn execute(&mut self, code: &[Instruction], done: &mut u32, stop: Address) -> Fallible<Flow> {
        use Instruction::*;
        for instruction in &code[..code.len().min(self.fuel as usize)] {
            *done += 1;
            let next = self.program_counter + *done;
            match *instruction {
                Ldc(constant) => self.data.push(Word::integer(constant)),
                Ld(depth, slot) => self.load(depth, slot)?,
                St(depth, slot) => self.store(depth, slot)?,
                Add => self.binary(Add)?,
                Sub => self.binary(Sub)?,
                Mul => self.binary(Mul)?,
                Div => self.binary(Div)?,
                Ceq => self.binary(Ceq)?,
                Cgt => self.binary(Cgt)?,
                Cgte => self.binary(Cgte)?,
                Atom => self.atom()?,
                Cons => self.cons()?,
                Car => self.pop_pair().map(|(first, _)| self.data.push(first))?,
                Cdr => self.pop_pair().map(|(_, second)| self.data.push(second))?,
                Sel(yes, no) => return self.select(yes, no, Some(next)),
                Tsel(yes, no) => return self.select(yes, no, None),
                Join => return self.join(),
                Ldf(address) => self.data.push(self.heap.new_closure(address, self.frame)),
                Ap(count) => return self.apply(count, Some(next)),
                Tap(count) => return self.apply(count, None),
                Rtn => return self.return_to_caller(stop),
                Dum(size @ LARGE_DUMMY..) => return Ok(Flow::Pause(Pause::LargeDummy(size))),
                Dum(size) => self.frame = self.heap.new_dummy(self.frame, size),
                Rap(count) => return self.apply_in_dummy(count, Some(next)),
                Trap(count) => return self.apply_in_dummy(count, None),
                Stop => return Ok(Flow::Pause(Pause::Stopped)),
                Dbug => self.pop().map(|value| self.trace(next - 1, value))?,
                Brk => {}
            }
        }
        Ok(Flow::End)
    }

    #[inline(always)]
    fn load(&mut self, depth: u32, slot: u32) -> Fallible<()> {
        let value = self.heap.slot(self.ancestor(depth)?, slot);
        let value = value.ok_or_else(|| self.bad_slot(depth, slot))?;
        self.data.push(value);
        Ok(())
    }

    #[inline(always)]
    fn store(&mut self, depth: u32, slot: u32) -> Fallible<()> {
        let (value, frame) = (self.pop()?, self.ancestor(depth)?);
        let stored = self.heap.set_slot(frame, slot, value);
        stored.ok_or_else(|| self.bad_slot(depth, slot))
    }

    #[inline(always)]
    fn cons(&mut self) -> Fallible<()> {
        let (y, x) = (self.pop()?, self.pop()?);
        self.data.push(self.heap.new_pair(x, y));
        Ok(())
    }

    #[inline(always)]
    fn atom(&mut self) -> Fallible<()> {
        let is_integer = self.pop()?.as_integer().is_some();
        self.data.push(Word::integer(is_integer.into()));
        Ok(())
    }

    #[inline(always)]
    fn binary(&mut self, operation: Instruction) -> Fallible<()> {
        let (y, x) = (self.pop_integer()?, self.pop_integer()?);
        let result = calculate(operation, x, y).ok_or_else(|| Box::new(Cause::DivisionByZero))?;
        self.data.push(Word::integer(result));
        Ok(())
    }

    #[inline(always)]
    fn select(&mut self, yes: Address, no: Address, join: Option<Address>) -> Fallible<Flow> {
        let condition = self.pop_integer()?;
        if let Some(address) = join {
            self.push_control(Word::ZERO, address + JOIN_FLAG);
        }
        Ok(Flow::Jump(if condition != 0 { yes } else { no }))
    }

    #[inline(always)]
    fn apply(&mut self, count: u32, resume: Option<Address>) -> Fallible<Flow> {
        let (target, parent) = self.pop_closure()?;
        let arguments = self
            .data
            .pop_many(count as usize)
            .ok_or_else(|| Box::new(Cause::EmptyStack))?;
        let frame = self.heap.new_frame(parent, arguments);
        if let Some(address) = resume {
            self.push_control(self.frame, address);
        }
        self.frame = frame;
        Ok(Flow::Jump(target))
    }

    fn apply_in_dummy(&mut self, size: u32, resume: Option<Address>) -> Fallible<Flow> {
        let (target, frame) = self.pop_closure()?;
        if frame != self.frame || self.heap.header(frame) != (size, true) {
            return Err(Cause::FrameMismatch { size }.into());
        }
        let arguments = self
            .data
            .pop_many(size as usize)
            .ok_or_else(|| Box::new(Cause::EmptyStack))?;
        self.heap.fill(frame, arguments);
        if let Some(address) = resume {
            self.push_control(self.ancestor(1)?, address);
        }
        Ok(Flow::Jump(target))
    }

    #[inline(always)]
    fn join(&mut self) -> Fallible<Flow> {
        let target = self
            .control_address()
            .checked_sub(JOIN_FLAG)
            .ok_or_else(|| Box::new(Cause::NoJoinEntry))?;
        self.control.pop_many(2);
        Ok(Flow::Jump(target))
    }

    #[inline(always)]
    fn return_to_caller(&mut self, stop: Address) -> Fallible<Flow> {
        match self.control_address() {
            JOIN_FLAG.. => Err(Cause::NoReturnEntry.into()),
            target if target == stop => Ok(Flow::Pause(Pause::Stopped)),
            target => {
                self.frame = self
                    .control
                    .pop_many(2)
                    .ok_or_else(|| Box::new(Cause::NoReturnEntry))?[0];
                Ok(Flow::Jump(target))
            }
        }
    }

    #[inline(always)]
    fn control_address(&self) -> Address {
        let words = self.control.words();
        words[words.len() - 1].as_code()
    }

    #[inline(always)]
    fn ancestor(&self, depth: u32) -> Fallible<Word> {
        self.heap
            .ancestor(self.frame, depth)
            .ok_or_else(|| Box::new(Cause::MissingFrame { depth }))
    }

    #[inline(always)]
    fn pop(&mut self) -> Fallible<Word> {
        self.data.pop().ok_or_else(|| Box::new(Cause::EmptyStack))
    }

    #[inline(always)]
    fn pop_integer(&mut self) -> Fallible<i32> {
        let value = self.pop()?;
        value
            .as_integer()
            .ok_or_else(|| self.wrong_kind(Kind::Integer, value))
    }

    #[inline(always)]
    fn pop_pair(&mut self) -> Fallible<(Word, Word)> {
        let value = self.pop()?;
        self.heap
            .pair(value)
            .ok_or_else(|| self.wrong_kind(Kind::Pair, value))
    }

    #[inline(always)]
    fn pop_closure(&mut self) -> Fallible<(Address, Word)> {
        let value = self.pop()?;
        self.heap
            .closure(value)
            .ok_or_else(|| self.wrong_kind(Kind::Closure, value))
    }

    #[cold]
    pub(super) fn wrong_kind(&self, expected: Kind, value: Word) -> Box<Cause> {
        self.culprit.set(value);
        let found = format!("{:.20}", self.view(value));
        Box::new(Cause::WrongKind { expected, found })
    }

    #[cold]
    fn bad_slot(&self, depth: u32, slot: u32) -> Box<Cause> {
        match self.ancestor(depth).map(|frame| self.heap.header(frame)) {
            Ok((_, true)) => Box::new(Cause::DummyFrame),
            Ok((size, false)) => Box::new(Cause::MissingSlot { slot, size }),
            Err(cause) => cause,
        }
    }
}

/// The result of a binary operation on integers, unless it divides by zero.
#[inline(always)]
pub(super) fn calculate(operation: Instruction, x: i32, y: i32) -> Option<i32> {
    match operation {
        Instruction::Add => Some(x.wrapping_add(y)),
        Instruction::Sub => Some(x.wrapping_sub(y)),
        Instruction::Mul => Some(x.wrapping_mul(y)),
        Instruction::Div if y != 0 => {
            let rounded_up = x.wrapping_rem(y) != 0 && (x < 0) != (y < 0);
            Some(x.wrapping_div(y) - i32::from(rounded_up))
        }
        Instruction::Ceq => Some((x == y).into()),
        Instruction::Cgt => Some((x > y).into()),
        Instruction::Cgte => Some((x >= y).into()),
        _ => None,
    }
}
