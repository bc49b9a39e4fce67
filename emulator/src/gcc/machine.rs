//! The public interface of the processor: load a program, build values, run and inspect.

use std::rc::Rc;

use super::heap::{FIRST_SLOT, Word};
use super::interpreter::{Fallible, Pause};
#[cfg(feature = "native")]
use super::native::{Runner, Tuning};
use super::processor::{JOIN_FLAG, Processor, stop_address};
use super::{
    Address, Cause, ControlEntry, Fault, FrameView, Kind, Program, Trace, Value, ValueView,
};

/// 3.5 MB. With what the last slice allocates past that, it usually fits in two huge pages.
const NURSERY_WORDS: usize = 7 << 16;

/// What executes a program. The choice changes only the speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Interprets, and compiles the code that proves hot.
    #[default]
    Auto,
    /// Only interprets.
    Interpreter,
    /// Compiles everything on first sight. Without the `native` feature, or on a host that
    /// Cranelift does not support, it interprets.
    Native,
}

/// How a run ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The top of the data stack at the stop, if it had one, or the fault.
    pub result: Result<Option<Value>, Fault>,
    /// The cycles that the run took, a faulting instruction included.
    pub cycles: u64,
}

/// A GCC processor with its program and heap.
///
/// [`run`](Self::run) and [`call`](Self::call) go to the end at once. A debugger instead uses
/// [`start_run`](Self::start_run) or [`start_call`](Self::start_call), then
/// [`advance`](Self::advance). After a fault the stacks and frames can be inspected until the
/// next run starts.
pub struct Machine {
    program: Program,
    processor: Processor,
    #[cfg(feature = "native")]
    engine: Engine,
    /// Overrides the engine's own tuning.
    #[cfg(all(test, feature = "native"))]
    pub(super) tuning: Option<Tuning>,
    /// Of all runs so far.
    total_cycles: u64,
    /// Of the present run.
    cycles: u64,
    cycle_limit: u64,
    /// How the present run ended, once it has.
    ending: Option<Result<(), Fault>>,
    culprit: Option<Value>,
}

impl Machine {
    /// A machine that has run nothing yet.
    pub fn new(program: &Program, engine: Engine) -> Self {
        Self::with_nursery(program, engine, NURSERY_WORDS)
    }

    pub(super) fn with_nursery(program: &Program, engine: Engine, words: usize) -> Self {
        #[cfg(not(feature = "native"))]
        let _ = engine;
        Self {
            #[cfg(feature = "native")]
            engine,
            #[cfg(all(test, feature = "native"))]
            tuning: None,
            program: program.clone(),
            processor: Processor::new(words),
            total_cycles: 0,
            cycles: 0,
            cycle_limit: 0,
            ending: Some(Ok(())),
            culprit: None,
        }
    }

    /// Runs from address 0 in a parentless frame of the arguments.
    pub fn run(&mut self, arguments: &[Value], cycle_limit: Option<u64>) -> Outcome {
        self.start_run(arguments, cycle_limit);
        self.finish()
    }

    /// Calls a closure on empty stacks. Its stores stand unless [`undo`](Self::undo) follows.
    pub fn call(
        &mut self,
        closure: &Value,
        arguments: &[Value],
        cycle_limit: Option<u64>,
    ) -> Outcome {
        self.start_call(closure, arguments, cycle_limit);
        self.finish()
    }

    /// Takes back every store into a frame that the latest call made, and ends that call.
    pub fn undo(&mut self) {
        self.ending.get_or_insert(Ok(()));
        self.processor.heap.undo();
    }

    /// Like [`run`](Self::run), but stops before the first instruction.
    ///
    /// # Panics
    /// If a value belongs to another machine. This machine is then unchanged.
    pub fn start_run(&mut self, arguments: &[Value], cycle_limit: Option<u64>) {
        self.reset(arguments, cycle_limit);
        self.enter(0, self.processor.heap.no_frame(), arguments);
    }

    /// Like [`call`](Self::call), but stops before the first instruction.
    ///
    /// # Panics
    /// If a value belongs to another machine. This machine is then unchanged.
    pub fn start_call(&mut self, closure: &Value, arguments: &[Value], cycle_limit: Option<u64>) {
        self.processor.handles.assert_owns(closure);
        self.reset(arguments, cycle_limit);
        self.processor.heap.commit(true);
        let closure = self.processor.handles.word(closure);
        match self.processor.heap.closure(closure) {
            Some((address, parent)) => self.enter(address, parent, arguments),
            None => {
                self.enter(0, self.processor.heap.no_frame(), arguments);
                self.fail(*self.processor.wrong_kind(Kind::Closure, closure));
            }
        }
    }

    /// Runs that many more cycles, or fewer if the run ends, and then says how it ended.
    pub fn advance(&mut self, cycles: u64) -> Option<Outcome> {
        self.advance_by(cycles, Self::execute)
    }

    /// Like [`advance`](Self::advance), for profilers and debuggers. It always interprets, calls
    /// `on_jump` with the target of each jump, call or return, and comes back early if that gives
    /// true.
    pub fn interpret(
        &mut self,
        cycles: u64,
        mut on_jump: impl FnMut(Address) -> bool,
    ) -> Option<Outcome> {
        self.advance_by(cycles, |machine| {
            let mut is_requested = false;
            let pause = machine
                .processor
                .interpret(machine.program.instructions(), |_, target| {
                    is_requested = on_jump(target);
                    is_requested
                });
            if is_requested {
                Ok(Pause::Requested)
            } else {
                pause
            }
        })
    }

    fn advance_by(
        &mut self,
        cycles: u64,
        mut execute: impl FnMut(&mut Self) -> Fallible<Pause>,
    ) -> Option<Outcome> {
        let goal = self.cycles.saturating_add(cycles);
        while self.ending.is_none() && self.cycles < goal {
            match self.run_slice(goal.min(self.cycle_limit) - self.cycles, &mut execute) {
                Ok(Pause::Stopped) => self.ending = Some(Ok(())),
                Ok(Pause::Requested) => break,
                Ok(_) => {}
                Err(cause) => self.fail(*cause),
            }
        }
        let top = self.processor.data.words().last();
        let ending = self.ending.clone()?;
        let result = ending.map(|()| top.map(|&word| self.processor.handles.new_handle(word)));
        Some(Outcome {
            result,
            cycles: self.cycles,
        })
    }

    /// Runs to the end.
    pub fn finish(&mut self) -> Outcome {
        loop {
            if let Some(outcome) = self.advance(u64::MAX) {
                return outcome;
            }
        }
    }

    /// The values that `DBUG` has traced since the last time, printed.
    pub fn take_traces(&mut self) -> Vec<String> {
        let traces = self.processor.traces.as_mut();
        let traces = traces.map(std::mem::take).unwrap_or_default();
        traces.into_iter().map(|trace| trace.value).collect()
    }

    /// The traces that have not been [taken](Self::take_traces) yet.
    pub fn traces(&self) -> &[Trace] {
        self.processor.traces.as_deref().unwrap_or_default()
    }

    /// From now on, each [`Trace`] also keeps what `describe` says of the `DBUG`'s address and value.
    pub fn describe_traces(
        &mut self,
        describe: impl Fn(Address, ValueView) -> Option<String> + 'static,
    ) {
        self.processor.describer = Some(Rc::new(describe));
    }

    /// Makes `DBUG` drop its value from now on, which saves printing it.
    pub fn discard_traces(&mut self) {
        self.processor.traces = None;
    }

    /// Ends the present run and empties the stacks. Nothing can run until [`Self::enter`].
    fn reset(&mut self, arguments: &[Value], cycle_limit: Option<u64>) {
        for argument in arguments {
            self.processor.handles.assert_owns(argument);
        }
        self.ending = Some(Ok(()));
        self.culprit = None;
        self.processor.clear();
        self.processor.heap.commit(false);
        self.processor.collect(false, FIRST_SLOT + arguments.len());
        self.cycles = 0;
        self.cycle_limit = cycle_limit.unwrap_or(u64::MAX);
    }

    fn enter(&mut self, address: Address, parent: Word, arguments: &[Value]) {
        let processor = &mut self.processor;
        let slots: Vec<_> = arguments
            .iter()
            .map(|value| processor.handles.word(value))
            .collect();
        processor.frame = processor.heap.new_frame(parent, &slots);
        processor.program_counter = address;
        processor.control.checkpoint(2);
        let stop = stop_address(self.program.instructions().len());
        processor.push_control(processor.heap.no_frame(), stop);
        // Last, because native code takes the bottom control entry for granted.
        self.ending = None;
    }

    fn fail(&mut self, cause: Cause) {
        if let Cause::WrongKind { .. } = cause {
            self.culprit = Some(
                self.processor
                    .handles
                    .new_handle(self.processor.culprit.get()),
            );
        }
        self.ending = Some(Err(Fault {
            address: self.processor.program_counter,
            cause,
        }));
    }

    fn run_slice(
        &mut self,
        cycles_left: u64,
        execute: impl FnOnce(&mut Self) -> Fallible<Pause>,
    ) -> Fallible<Pause> {
        if cycles_left == 0 {
            return Err(Cause::CycleLimit {
                limit: self.cycle_limit,
            }
            .into());
        }
        self.processor.begin_slice(cycles_left, self.total_cycles)?;
        let fuel = self.processor.fuel;
        let pause = execute(self);
        let spent = fuel - self.processor.fuel;
        self.cycles += spent;
        self.total_cycles += spent;
        self.processor.cycles_since_bailout += spent;
        if let Ok(Pause::LargeDummy(size)) = pause {
            self.processor.make_large_dummy(size)?;
        }
        pause
    }

    fn execute(&mut self) -> Fallible<Pause> {
        let program = self.program.instructions();
        #[cfg(feature = "native")]
        if self.engine != Engine::Interpreter {
            let tuning = if self.engine == Engine::Native {
                Tuning::EAGER
            } else {
                Tuning::after(self.total_cycles)
            };
            #[cfg(test)]
            let tuning = self.tuning.unwrap_or(tuning);
            let shared = &self.program.shared;
            return Runner {
                program,
                shared,
                tuning,
            }
            .run_slice(&mut self.processor);
        }
        self.processor.interpret(program, |_, _| false)
    }
}

/// Building values and taking them apart.
impl Machine {
    /// The pair `(first, second)`.
    pub fn pair(&mut self, first: &Value, second: &Value) -> Value {
        self.prepend(std::slice::from_ref(first), second)
    }

    /// The items as right-nested pairs that end in 0.
    pub fn list(&mut self, items: &[Value]) -> Value {
        self.prepend(items, &Value::from(0))
    }

    /// The items as right-nested pairs that end in the last one. No items make 0.
    pub fn tuple(&mut self, items: &[Value]) -> Value {
        items
            .split_last()
            .map_or(Value::from(0), |(last, rest)| self.prepend(rest, last))
    }

    /// The items as right-nested pairs that end in `tail`.
    pub fn prepend(&mut self, items: &[Value], tail: &Value) -> Value {
        self.processor.reserve(2 * items.len());
        let Processor { heap, handles, .. } = &mut self.processor;
        let link = |rest, item| heap.new_pair(handles.word(item), rest);
        let word = items.iter().rev().fold(handles.word(tail), link);
        handles.new_handle(word)
    }

    /// A value of many pairs, without the cost of a handle for each. In `postfix`, an integer is
    /// pushed and `None` makes a pair of the top two; one value must be left.
    pub(crate) fn build_from_postfix(&mut self, postfix: &[Option<i32>]) -> Value {
        self.processor.reserve(postfix.len());
        let Processor { heap, handles, .. } = &mut self.processor;
        let mut below = Vec::with_capacity(postfix.len() / 2 + 1);
        let top = postfix
            .iter()
            .fold(Word::integer(0), |top, token| match *token {
                Some(integer) => {
                    below.push(top);
                    Word::integer(integer)
                }
                None => heap.new_pair(below.pop().expect("a pair has two halves"), top),
            });
        handles.new_handle(top)
    }

    /// The halves of a value, if it is a pair.
    pub fn split(&mut self, value: &Value) -> Option<(Value, Value)> {
        let Processor { heap, handles, .. } = &mut self.processor;
        let (first, second) = heap.pair(handles.word(value))?;
        Some((handles.new_handle(first), handles.new_handle(second)))
    }

    /// A view that can be printed or walked.
    pub fn view(&self, value: &Value) -> ValueView<'_> {
        self.processor.view(self.processor.handles.word(value))
    }
}

/// Looking inside a run.
impl Machine {
    /// The program that it runs.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The address of the next instruction, or of the one that faulted.
    pub fn address(&self) -> Address {
        self.processor.program_counter
    }

    /// The cycles of the present run so far.
    pub fn cycles(&self) -> u64 {
        self.cycles
    }

    /// After a fault of [`Cause::WrongKind`], the value that was of that kind.
    pub fn culprit(&self) -> Option<ValueView<'_>> {
        self.culprit.as_ref().map(|value| self.view(value))
    }

    /// The current frame.
    pub fn frame(&self) -> FrameView<'_> {
        FrameView {
            heap: &self.processor.heap,
            word: self.processor.frame,
        }
    }

    /// The data stack, top first.
    pub fn data_stack(&self) -> impl ExactSizeIterator<Item = ValueView<'_>> {
        let words = self.processor.data.words().iter().rev();
        words.map(|&word| self.processor.view(word))
    }

    /// The control stack, top first.
    pub fn control_stack(&self) -> impl ExactSizeIterator<Item = ControlEntry<'_>> {
        let heap = &self.processor.heap;
        let (entries, _) = self.processor.control.words().as_chunks();
        let entries = entries.iter().skip(1).rev();
        entries.map(move |&[word, code]| match code.as_code() {
            address @ JOIN_FLAG.. => ControlEntry::Join(address - JOIN_FLAG),
            address => ControlEntry::Return(address, FrameView { heap, word }),
        })
    }

    /// The cells that the two stacks themselves take, without what they point to.
    pub fn stack_cells(&self) -> u64 {
        self.processor.stack_cells()
    }

    /// Counts the cells that the stacks, the current frame and all [`Value`]s keep alive, in time
    /// proportional to their number.
    pub fn live_cells(&mut self) -> u64 {
        self.processor.collect(true, 0);
        self.processor.cells_upper_bound()
    }

    /// At least the [live cells](Self::live_cells). It takes time only for those that are new.
    pub fn live_cells_bound(&mut self) -> u64 {
        self.processor.collect(false, 0);
        self.processor.cells_upper_bound()
    }

    /// Makes a call whose stores, traces and cycles leave nothing behind, and inspects its result.
    pub(crate) fn trial_call<T>(
        &mut self,
        closure: &Value,
        arguments: &[Value],
        cycle_limit: Option<u64>,
        inspect: impl FnOnce(ValueView) -> Option<T>,
    ) -> Option<T> {
        let (total_cycles, traces) = (self.total_cycles, self.processor.traces.take());
        let result = self.call(closure, arguments, cycle_limit).result;
        let found = result
            .ok()
            .flatten()
            .and_then(|value| inspect(self.view(&value)));
        self.undo();
        (self.total_cycles, self.processor.traces) = (total_cycles, traces);
        found
    }
}
