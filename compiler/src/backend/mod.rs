//! Turns the IR into GCC code.
//!
//! The global frame holds the globals, a closure for each function, and *scratch* slots. Every
//! closure's frame descends straight from it, so it is always a known number of parents up, and no
//! closure keeps its maker's frame alive. A value stays on the data stack if it can. Failing that it
//! takes a scratch slot above those of all the functions that it is live across, and only if it is
//! live across a recursive call does it need a slot in its own function's frame.

mod assembler;
mod convention;
mod counting;
mod emit;
mod frameless;
mod labelled;
mod layout;
mod liveness;
mod locations;
mod runtime;
mod slots;
mod spill_info;
mod spills;
mod stack;

use lambdaman_emulator::gcc;

pub(crate) use self::assembler::Symbols;
use self::convention::{Convention, Conventions, Kind};
pub use self::counting::Cost;
pub(crate) use self::counting::ProcedureCost;
pub(crate) use self::labelled::labelled;
use self::liveness::Liveness;
use self::slots::Slots;
use self::spill_info::SpillInfo;
use self::stack::Step;
use crate::ir::{BlockId, Function, FunctionId, Graph, Loops, Program, Variable};
use crate::source_map::Tables;

/// Which of the back end's optimisations are on.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub(crate) use_stack: bool,
    pub(crate) share_slots: bool,
    pub(crate) fix_parameters: bool,
    pub(crate) frameless: bool,
    pub(crate) copy_blocks: bool,
    /// Whether to work out the costs of the code, which is then not meant to run.
    pub(crate) measures: bool,
}

/// A function after stack scheduling and slot allocation.
struct AllocatedFunction {
    convention: Convention,
    /// The code of each block, up to its transfer.
    steps: Vec<Vec<Step>>,
    slots: Slots,
    /// If the function is called by `SEL`, the blocks that lead to its first branch.
    opening_test: Option<Vec<BlockId>>,
    frequency: Vec<f64>,
    /// The named variables that slots hold at the start of each block.
    held: Vec<Vec<Variable>>,
}

/// Gives the instructions, the tables of their source map, and what [`labelled`] needs to name.
pub(crate) fn generate(
    program: &mut Program,
    settings: Settings,
) -> (Vec<gcc::Instruction>, Tables, Symbols) {
    let conventions = Conventions::establish(program, settings);
    if conventions.calls.has_barriers() {
        for function in program
            .functions
            .iter_mut()
            .filter(|function| function.has_loops())
        {
            counting::mark_counted_loops(function, &conventions.calls);
        }
    }
    let mut allocated_functions: Vec<_> = program
        .function_ids()
        .map(|id| AllocatedFunction::new(id, &mut program.functions[id], &conventions, settings))
        .collect();
    let calls = &conventions.calls;
    let mut tops = vec![0; calls.groups.len()];
    for (index, group) in calls.groups.iter().enumerate() {
        let callees = group.iter().flat_map(|&member| &calls.edges[member]);
        let base = callees
            .map(|&callee| tops[calls.group_of[callee]])
            .max()
            .unwrap_or(0);
        tops[index] = base;
        for member in group {
            if let Some(allocated) = allocated_functions.get_mut(member.index()) {
                allocated.slots.scratch_base = base;
                tops[index] = tops[index].max(base + allocated.slots.scratch_count);
            }
        }
    }
    emit::emit(program, &allocated_functions, calls, settings)
}

impl AllocatedFunction {
    fn new(
        id: FunctionId,
        function: &mut Function,
        conventions: &Conventions,
        settings: Settings,
    ) -> Self {
        let graph = Graph::new(function);
        let loops = Loops::new(function, &graph);
        let attempt = |function: &mut Function, convention| {
            let schedule = |function: &mut Function| {
                let spill_info = SpillInfo::new(
                    id,
                    function,
                    &graph,
                    &loops,
                    convention,
                    &conventions.calls,
                    settings,
                );
                spill_info.order_operands(function, &graph);
                stack::schedule(function, &graph, &loops, spill_info)
            };
            let scheduled = match settings.use_stack {
                true => spills::improve(function, &graph, &loops, schedule),
                false => schedule(function),
            };
            let liveness = Liveness::new(function, &graph, &scheduled, convention);
            (scheduled, liveness)
        };
        let mut convention = conventions.of[id];
        convention.frameless =
            settings.frameless && frameless::would_pay(id, function, convention, &loops);
        let (mut scheduled, mut liveness) = attempt(function, convention);
        let is_possible = convention.frameless && liveness.live_across_recursion().next().is_none();
        let opening_test =
            frameless::opening_test(function, &scheduled.steps).filter(|_| is_possible);
        if convention.frameless && opening_test.is_none() {
            convention.frameless = false;
            (scheduled, liveness) = attempt(function, convention);
        }
        let slots = Slots::allocate(function, &scheduled, &liveness, convention, settings);
        let steps = scheduled.finish(function, &slots);
        let held = locations::held(function, &graph, &steps, &slots, &liveness);
        Self {
            convention,
            steps,
            slots,
            opening_test,
            frequency: loops.frequency,
            held,
        }
    }
}
