//! The plain interpreter: the definition of the machine, and the only source of faults.

use super::heap::Word;
use super::limits::LARGE_DUMMY;
use super::processor::{JOIN_FLAG, Processor, stop_address};
use super::{Address, Cause, Instruction, Kind};

/// Why execution came back without a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pause {
    /// The program can go on: the fuel ran out, or the caller asked for the pause.
    Resumable,
    /// The next instruction makes a dummy frame of this size, and room must be found for it first.
    LargeDummy(u32),
    Stopped,
}

/// Boxed to keep results in registers.
pub(super) type Fallible<T> = Result<T, Box<Cause>>;

/// Where to go after an instruction.
enum Flow {
    Next,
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
        let (mut counter, mut fuel) = (self.counter, self.fuel);
        let ending = loop {
            if fuel == 0 {
                break Ok(Pause::Resumable);
            }
            let Some(instruction) = program.get(counter as usize) else {
                break Err(Cause::OutsideProgram.into());
            };
            fuel -= 1;
            match self.execute(instruction, counter + 1, stop_address(program.len())) {
                Ok(Flow::Next) => counter += 1,
                Ok(Flow::Jump(target)) => {
                    if pause_after(std::mem::replace(&mut counter, target), target) {
                        break Ok(Pause::Resumable);
                    }
                }
                Ok(Flow::Pause(pause)) => break Ok(pause),
                Err(cause) => break Err(cause),
            }
        };
        (self.counter, self.fuel) = (counter, fuel);
        ending
    }

    #[inline(always)]
    fn execute(
        &mut self,
        instruction: &Instruction,
        next: Address,
        stop: Address,
    ) -> Fallible<Flow> {
        use Instruction::*;
        match *instruction {
            Ldc(constant) => self.data.push(Word::integer(constant)),
            Ld(depth, slot) => {
                let value = self.heap.slot(self.ancestor(depth)?, slot);
                self.data
                    .push(value.ok_or_else(|| self.bad_slot(depth, slot))?);
            }
            St(depth, slot) => {
                let (value, frame) = (self.pop()?, self.ancestor(depth)?);
                let stored = self.heap.set_slot(frame, slot, value);
                stored.ok_or_else(|| self.bad_slot(depth, slot))?;
            }
            Add => self.binary(|x, y| Some(x.wrapping_add(y)))?,
            Sub => self.binary(|x, y| Some(x.wrapping_sub(y)))?,
            Mul => self.binary(|x, y| Some(x.wrapping_mul(y)))?,
            Div => self.binary(divide)?,
            Ceq => self.binary(|x, y| Some((x == y).into()))?,
            Cgt => self.binary(|x, y| Some((x > y).into()))?,
            Cgte => self.binary(|x, y| Some((x >= y).into()))?,
            Atom => {
                let is_integer = self.pop()?.as_integer().is_some();
                self.data.push(Word::integer(is_integer.into()));
            }
            Cons => {
                let (y, x) = (self.pop()?, self.pop()?);
                self.data.push(self.heap.new_pair(x, y));
            }
            Car => self.pop_pair().map(|(first, _)| self.data.push(first))?,
            Cdr => self.pop_pair().map(|(_, second)| self.data.push(second))?,
            Ldf(address) => self.data.push(self.heap.new_closure(address, self.frame)),
            Dum(size) if size >= LARGE_DUMMY => return Ok(Flow::Pause(Pause::LargeDummy(size))),
            Dum(size) => self.frame = self.heap.new_dummy(self.frame, size),
            Dbug => self.pop().map(|value| self.trace(value))?,
            Brk => {}
            Sel(yes, no) => return self.select(yes, no, Some(next)),
            Tsel(yes, no) => return self.select(yes, no, None),
            Ap(count) => return self.apply(count, Some(next)),
            Tap(count) => return self.apply(count, None),
            Rap(count) => return self.apply_in_dummy(count, Some(next)),
            Trap(count) => return self.apply_in_dummy(count, None),
            Join => return self.join(),
            Rtn => return self.return_to_caller(stop),
            Stop => return Ok(Flow::Pause(Pause::Stopped)),
        }
        Ok(Flow::Next)
    }

    #[inline(always)]
    fn binary(&mut self, operation: impl Fn(i32, i32) -> Option<i32>) -> Fallible<()> {
        let (y, x) = (self.pop_integer()?, self.pop_integer()?);
        self.data.push(Word::integer(
            operation(x, y).ok_or_else(|| Box::new(Cause::DivisionByZero))?,
        ));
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
    fn trace(&mut self, value: Word) {
        if let Some(mut traces) = self.traces.take() {
            traces.push(self.view(value).to_string());
            self.traces = Some(traces);
        }
    }

    #[cold]
    pub(super) fn wrong_kind(&self, expected: Kind, value: Word) -> Box<Cause> {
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

/// Division that rounds towards minus infinity, and wraps.
pub(super) fn divide(x: i32, y: i32) -> Option<i32> {
    (y != 0).then(|| {
        let rounded_up = x.wrapping_rem(y) != 0 && (x < 0) != (y < 0);
        x.wrapping_div(y) - i32::from(rounded_up)
    })
}
