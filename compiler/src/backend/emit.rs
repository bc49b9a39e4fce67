//! Writes each function's steps as instructions.

use lambdaman_emulator::gcc::Address;
use lambdaman_emulator::gcc::Instruction::{self, *};
use rustc_hash::FxHashSet;

use super::assembler::{Assembler, GlobalSlot, Label, Symbols, Unit};
use super::counting::{Callee, CounterHelper, Note};
use super::layout::{Layout, PlacedBlock};
use super::runtime::{Helper, TableHelper, TableUses};
use super::slots::Slot;
use super::stack::{Action, Step};
use super::{AllocatedFunction, Kind, Settings, locations};
use crate::ir::{
    BlockId, CallGraph, Function, FunctionId, Operand, Operation, Origin, Program, Transfer,
    Variable,
};
use crate::source_map::{CodePointId, Recorder, Tables};

pub(super) fn emit(
    program: &Program,
    allocated_functions: &[AllocatedFunction],
    calls: &CallGraph,
    settings: Settings,
) -> (Vec<Instruction>, Tables, Symbols) {
    let layout = |(function, allocated)| Layout::new(function, allocated, settings);
    let functions = program.functions.iter().zip(allocated_functions);
    let layouts = functions.map(layout).collect();
    let plan = Plan {
        program,
        allocated_functions,
        layouts,
    };
    let counts = program.reads_counter();
    let scratch = allocated_functions.iter().map(|allocated| {
        let slots = &allocated.slots;
        slots.scratch_base..slots.scratch_base + slots.scratch_count
    });
    let (recorder, table_uses) = (Recorder::new(program), TableUses::of(program));
    let mut assembler = Assembler::new(
        recorder,
        table_uses,
        scratch.collect(),
        counts,
        settings.measures,
    );
    let applied: FxHashSet<_> = calls.applied().iter().copied().collect();
    let is_closure = |id: &FunctionId| allocated_functions[*id].convention.kind == Kind::Closure;
    assembler.unit(Unit::Function(program.entry), 0);
    while let Some((unit, label)) = assembler.next_unit() {
        let address = assembler.address();
        assembler.depth = 1;
        match unit {
            Unit::Function(id) => {
                if is_closure(&id) {
                    assembler.note_closure(unit, applied.contains(&id));
                }
                let first_label = assembler.labels(program.functions[id].blocks.len());
                let depth = allocated_functions[id].depth();
                plan.writer(&mut assembler, id, depth, first_label)
                    .function();
            }
            Unit::Frameless(id, depth) => {
                plan.writer(&mut assembler, id, depth, label + 1).function()
            }
            Unit::ClosureConstructor(id) => {
                assembler.place = assembler.recorder.helper("new closure");
                assembler.recorder.entry(address, assembler.place);
                let body = assembler.unit(Unit::Function(id), 0);
                assembler.write([Ldf(body), Rtn]);
            }
            Unit::Helper(helper) => {
                if helper == Helper::Counter(CounterHelper::Step) {
                    assembler.note_closure(unit, program.may_apply_counted_step());
                }
                assembler.place = assembler.recorder.helper(helper.name());
                assembler.recorder.entry(address, assembler.place);
                assembler.write_helper(helper, label);
            }
        }
    }
    assembler.finish()
}

impl AllocatedFunction {
    /// Unknown callers cannot pad a frame, so the function makes itself a second one.
    fn extends_frame(&self) -> bool {
        self.convention.kind == Kind::Closure && self.slots.padding > 0
    }

    /// How many parents up the global frame is.
    fn depth(&self) -> u32 {
        match self.convention.kind {
            Kind::Entry => 0,
            _ => 1 + u32::from(self.convention.bound > 0) + u32::from(self.extends_frame()),
        }
    }
}

struct Plan<'a> {
    program: &'a Program,
    allocated_functions: &'a [AllocatedFunction],
    layouts: Vec<Layout>,
}

impl<'a> Plan<'a> {
    fn writer<'w>(
        &'w self,
        out: &'w mut Assembler<'a>,
        id: FunctionId,
        depth: u32,
        first_label: Label,
    ) -> Writer<'w, 'a> {
        Writer {
            plan: self,
            out,
            id,
            function: &self.program.functions[id],
            allocated: &self.allocated_functions[id],
            depth,
            first_label,
            caller: None,
            shown: Vec::new(),
            kept: Vec::new(),
            stores_made: 0,
        }
    }
}

/// Writes one function.
struct Writer<'w, 'a> {
    plan: &'w Plan<'a>,
    out: &'w mut Assembler<'a>,
    id: FunctionId,
    function: &'a Function,
    allocated: &'a AllocatedFunction,
    depth: u32,
    first_label: Label,
    /// The call that this code is being copied to, if it is a frameless function's opening test.
    caller: Option<CodePointId>,
    /// The variables that slots hold, and since when.
    shown: Vec<(Variable, Address)>,
    /// The parameters that the coming call leaves as they are.
    kept: Vec<Variable>,
    /// How many of the coming stores a new frame has made already.
    stores_made: usize,
}

impl Writer<'_, '_> {
    fn function(mut self) {
        self.out.place = self.out.recorder.definition(self.function.name);
        self.out.recorder.entry(self.out.address(), self.out.place);
        if self.allocated.extends_frame() {
            self.out.depth = self.depth - 1;
            let (padding, body) = (self.allocated.slots.padding, self.out.label());
            self.out.write((0..padding).map(|_| Ldc(0)));
            self.out.write([Ldf(body)]);
            self.out.write_noted(Tap(padding as u32), Note::Jump(body));
            self.out.define(body);
        }
        self.out.depth = self.depth;
        let placed_blocks = &self.plan.layouts[self.id].placed_blocks;
        for (index, placed_block) in placed_blocks.iter().enumerate() {
            self.placed_block(placed_block, &placed_blocks[index + 1..]);
        }
        self.show(&[]);
    }

    fn placed_block(&mut self, placed_block: &PlacedBlock, later: &[PlacedBlock]) {
        let block = &self.function.blocks[placed_block.block];
        if placed_block.is_target {
            self.out
                .define(self.first_label + placed_block.block.index() as Label);
        }
        let frameless = self.allocated.opening_test.is_some();
        let ends_counted_run = self.id == self.plan.program.entry && self.out.counts();
        let tail_call = block.returned().is_some_and(|last| match last.operation {
            _ if frameless || ends_counted_run => false,
            Operation::Call(callee) => self.plan.allocated_functions[callee].opening_test.is_none(),
            Operation::Closure(_) => !last.operands.is_empty(),
            operation => operation == Operation::Apply,
        });
        let steps = &self.allocated.steps[placed_block.block];
        let mut held = self.allocated.held[placed_block.block].clone();
        self.show(&held);
        // The steps that run next, and that nothing else leads to.
        let (function, allocated) = (self.function, self.allocated);
        let following = std::iter::once(placed_block)
            .chain(later)
            .zip(later)
            .take_while(|(before, next)| {
                let transfer = function.blocks[before.block].exit.transfer;
                matches!(transfer, Transfer::Jump(_)) && !before.jumps && !next.is_target
            })
            .flat_map(|(_, next)| &allocated.steps[next.block]);
        for (index, &step) in steps.iter().enumerate() {
            if let Some(size) = self.frame_filled_by(steps[index..].iter().chain(following.clone()))
            {
                self.attribute(step.origin);
                self.replace_frame(size);
            }
            // A store changes its slot after its instruction, but a recursive call overwrites slots during it.
            locations::advance(&mut held, step.action, self.function, &self.allocated.slots);
            if matches!(step.action, Action::Operate { reenters: true, .. }) {
                self.show(&held);
            }
            self.step(step, tail_call && index + 1 == steps.len());
            if matches!(step.action, Action::Store(_)) {
                self.show(&held);
            }
        }
        self.attribute(block.exit.origin);
        match block.exit.transfer {
            Transfer::Jump(to) if placed_block.jumps => self
                .out
                .write([Ldc(0), Tsel(self.label(to), self.label(to))]),
            Transfer::Branch(yes, no) => {
                let chance = allocated.frequency[yes] / allocated.frequency[placed_block.block];
                let branch = Tsel(self.label(yes), self.label(no));
                self.out.write_noted(branch, Note::Chance(chance.min(1.0)));
            }
            Transfer::Return if frameless => self.out.write([Join]),
            Transfer::Return if !tail_call => {
                if ends_counted_run {
                    self.out.end_run();
                }
                self.out.write([Rtn]);
            }
            Transfer::Fail(message) => {
                let text = &self.plan.program.debug.messages[message];
                self.out.fail(text, !block.exit.operands.is_empty());
            }
            Transfer::Unreachable => self.out.write([Stop]),
            Transfer::Jump(_) | Transfer::Return => {}
        }
    }

    /// The size of the frame, if these steps start by storing all of it, last slot first, and a
    /// new frame takes fewer cycles.
    fn frame_filled_by<'s>(&self, steps: impl Iterator<Item = &'s Step>) -> Option<usize> {
        let slots = &self.allocated.slots;
        let size = slots.arguments + slots.padding;
        let is_copy = |step: &&Step| {
            matches!(
                step.action,
                Action::Operate {
                    operation: Operation::Copy,
                    ..
                }
            )
        };
        let stored = steps
            .filter(|step| !is_copy(step))
            .map(|step| slots.of(step.stored()?));
        let frame = (0..size).rev().map(|index| Some(Slot::Frame(index)));
        let is_below_globals = self.allocated.opening_test.is_none() && self.depth == 1;
        (self.stores_made == 0 && size > 2 && is_below_globals && stored.take(size).eq(frame))
            .then_some(size)
    }

    fn replace_frame(&mut self, size: usize) {
        let rest = self.out.label();
        self.out.access(Ld, GlobalSlot::Continuation(rest));
        self.out.write_noted(Tap(size as u32), Note::Jump(rest));
        self.out.define(rest);
        self.stores_made = size;
    }

    fn step(&mut self, step: Step, is_tail_call: bool) {
        self.attribute(step.origin);
        match step.action {
            Action::Load(Operand::Integer(integer)) => self.out.write([Ldc(integer)]),
            Action::Load(Operand::Function(id)) => self.load_unit(Unit::Function(id)),
            Action::Load(Operand::Global(global)) => {
                self.out.access(Ld, GlobalSlot::Global(global))
            }
            Action::Load(Operand::Variable(variable)) => self.access_variable(Ld, variable),
            Action::Store(_) if self.stores_made > 0 => self.stores_made -= 1,
            Action::Store(variable) => self.access_variable(St, variable),
            Action::Keep(parameter) => self.kept.push(parameter),
            Action::Drop => self.out.access(St, GlobalSlot::Discard),
            Action::Operate {
                operation,
                operand_count,
                ..
            } => {
                let enter = if is_tail_call { Tap } else { Ap };
                self.operate(operation, operand_count, enter);
            }
        }
    }

    fn operate(&mut self, operation: Operation, count: usize, enter: fn(u32) -> Instruction) {
        let instructions: &[_] = match operation {
            Operation::Copy => &[],
            Operation::Add => &[Add],
            Operation::Subtract => &[Sub],
            Operation::Multiply => &[Mul],
            Operation::Divide => &[Div],
            Operation::Equal => &[Ceq],
            Operation::Greater => &[Cgt],
            Operation::GreaterOrEqual => &[Cgte],
            Operation::Atom => &[Atom],
            Operation::Cons => &[Cons],
            Operation::Car => &[Car],
            Operation::Cdr => &[Cdr],
            Operation::Trace => &[Dbug],
            Operation::Log(text) => {
                let text = &self.plan.program.debug.messages[text];
                self.out.place = self.out.recorder.log(self.out.place, text);
                &[Dbug]
            }
            Operation::Breakpoint => &[Brk],
            Operation::GetCell => return self.call_field(&[Car], 0, 2),
            Operation::SetCell => return self.call_field(&[Cdr], 1, 3),
            Operation::GetElement | Operation::GetConstantElement => {
                return self.call_field(&TableHelper::GETTER, 1, 0);
            }
            Operation::SetElement => return self.call_field(&TableHelper::SETTER, 2, 0),
            Operation::FillTable => return self.call_field(&TableHelper::FILLER, 1, 0),
            Operation::CyclesUsed => return self.out.read_cycles_used(),
            Operation::CyclesLeft => return self.out.read_cycles_left(),
            Operation::CountedStep if !self.out.counts() => &[],
            Operation::CountedStep => {
                let helper = Helper::Counter(CounterHelper::NewStep);
                return self.out.enter(Unit::Helper(helper), Ap(1));
            }
            Operation::NextTurn(header) => return self.out.write_noted(Add, Note::Turn(header)),
            Operation::CountTurns(header) => return self.out.count_turns(header),
            Operation::Stop => {
                self.out.end_run();
                &[Stop]
            }
            Operation::TableFolder => &TableHelper::FOLDER,
            Operation::BitAnd => return self.out.enter(Unit::Helper(Helper::BitAnd), Ap(2)),
            Operation::Apply => return self.out.call(enter(count as u32 - 1), Callee::Applied),
            Operation::GetGlobal(global) => return self.out.access(Ld, GlobalSlot::Global(global)),
            Operation::DefineGlobal(global) | Operation::SetGlobal(global) => {
                return self.out.access(St, GlobalSlot::Global(global));
            }
            Operation::Closure(id) if count == 0 => return self.load_unit(Unit::Function(id)),
            Operation::Closure(id) => {
                return self
                    .out
                    .enter(Unit::ClosureConstructor(id), enter(count as u32));
            }
            Operation::NewCell => return self.out.enter(Unit::Helper(Helper::NewCell), Ap(1)),
            Operation::NewTable(shape) => {
                let helper = Helper::Table(TableHelper::New(shape));
                return self.out.enter(Unit::Helper(helper), Ap(3));
            }
            Operation::Call(callee) => return self.call(callee, count, enter),
        };
        self.out.write(instructions.iter().copied());
    }

    /// Calls one of the closures of the cell or table on top of the stack.
    fn call_field(&mut self, field: &[Instruction], arguments: u32, price: u32) {
        self.out.write(field.iter().copied());
        self.out.call(Ap(arguments), Callee::Priced(price));
    }

    fn call(&mut self, callee: FunctionId, count: usize, enter: fn(u32) -> Instruction) {
        let (function, allocated) = (
            &self.plan.program.functions[callee],
            &self.plan.allocated_functions[callee],
        );
        let slots = &allocated.slots;
        let kept = std::mem::take(&mut self.kept);
        for parameter in function.parameters()[..count].iter().rev() {
            if let Some(Slot::Scratch(index)) =
                slots.of(*parameter).filter(|_| !kept.contains(parameter))
            {
                self.out.access(St, GlobalSlot::Scratch(callee, index));
            }
        }
        if let Some(path) = &allocated.opening_test {
            let call = self.out.place;
            let label = self
                .out
                .unit(Unit::Frameless(callee, self.depth), function.blocks.len());
            self.plan
                .writer(self.out, callee, self.depth, label + 1)
                .opening_test(path, call);
        } else {
            let padding = if allocated.extends_frame() {
                0
            } else {
                slots.padding
            };
            self.out.write((0..padding).map(|_| Ldc(0)));
            self.out.enter(
                Unit::Function(callee),
                enter((slots.arguments + padding) as u32),
            );
        }
    }

    /// Calls this frameless function, by running its first test with `SEL`.
    fn opening_test(mut self, path: &[BlockId], call: CodePointId) {
        self.caller = Some(call);
        for &block in path {
            self.allocated.steps[block]
                .iter()
                .for_each(|&step| self.step(step, false));
            if let Transfer::Branch(yes, no) = self.function.blocks[block].exit.transfer {
                self.out.place = call;
                let callee = Callee::Unit(Unit::Frameless(self.id, self.depth));
                self.out.call(Sel(self.label(yes), self.label(no)), callee);
            }
        }
    }

    fn load_unit(&mut self, unit: Unit) {
        self.out.access(Ld, GlobalSlot::Closure(unit));
    }

    fn access_variable(&mut self, instruction: fn(u32, u32) -> Instruction, variable: Variable) {
        if let Some(Slot::Scratch(index)) = self.allocated.slots.of(variable) {
            return self
                .out
                .access(instruction, GlobalSlot::Scratch(self.id, index));
        }
        let (depth, slot) = self.locate(variable);
        self.out.write([instruction(depth, slot)]);
    }

    /// The depth and index of a variable's slot.
    fn locate(&mut self, variable: Variable) -> (u32, u32) {
        let slots = &self.allocated.slots;
        let extended = self.allocated.extends_frame();
        match slots
            .of(variable)
            .expect("a variable that is loaded or stored has a slot")
        {
            Slot::Bound(index) => (1 + u32::from(extended), index as u32),
            Slot::Frame(index) if extended && index >= slots.arguments => {
                (0, (index - slots.arguments) as u32)
            }
            Slot::Frame(index) => (u32::from(extended), index as u32),
            Slot::Scratch(index) => (
                self.depth,
                self.out.slot(GlobalSlot::Scratch(self.id, index)),
            ),
        }
    }

    fn label(&self, block: BlockId) -> Label {
        self.first_label + self.plan.layouts[self.id].destination[block].index() as Label
    }

    fn attribute(&mut self, origin: Origin) {
        self.out.place = self.out.recorder.place(origin, self.caller);
    }

    /// Notes that from here on the slots hold just these variables.
    fn show(&mut self, held: &[Variable]) {
        let (address, mut before) = (self.out.address(), std::mem::take(&mut self.shown));
        // Both lists are oldest first, so a match is nearly always at the front.
        for &variable in held {
            let known = before.iter().position(|&(shown, _)| shown == variable);
            self.shown
                .push(known.map_or((variable, address), |index| before.remove(index)));
        }
        for (variable, since) in before.into_iter().filter(|&(_, since)| since < address) {
            let location = self.locate(variable);
            for named in locations::names(self.function, variable) {
                self.out.recorder.variable(named, since..address, location);
            }
        }
    }
}
