//! Turns the IR into GCC code.
//!
//! The global frame holds the globals, a closure for each function, and *scratch* slots. Every
//! closure's frame descends straight from it, so it is always a known number of parents up, and no
//! closure keeps its maker's frame alive. A value stays on the data stack if it can. Failing that it
//! takes a scratch slot above those of all the functions that it is live across, and only if it is
//! live across a recursive call does it need a slot in its own function's frame.

mod assembler;
mod convention;
mod emit;
mod layout;
mod liveness;
mod locations;
mod residence;
mod runtime;
mod slots;
mod stack;

use lambdaman_emulator::gcc;

use self::convention::{Convention, Conventions, Kind};
use self::liveness::Liveness;
use self::residence::Residence;
use self::slots::Slots;
use self::stack::{Action, Step};
use crate::ir::{BlockId, Function, FunctionId, Graph, Loops, Program, START, Transfer, Variable};
use crate::source_map::Tables;

/// Which of the back end's optimisations are on.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub(crate) use_stack: bool,
    pub(crate) share_slots: bool,
    pub(crate) fix_parameters: bool,
    pub(crate) frameless: bool,
    pub(crate) copy_blocks: bool,
}

/// The most steps that each call of a frameless function may copy from its start.
const MAX_COPIED_TEST: usize = 16;

/// A function whose values all have their places.
struct Routine {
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

/// Gives the instructions and the tables of their source map.
pub(crate) fn generate(
    mut program: Program,
    settings: Settings,
) -> (Vec<gcc::Instruction>, Tables) {
    let conventions = Conventions::establish(&mut program, settings);
    let mut routines: Vec<_> = program
        .function_ids()
        .map(|id| Routine::new(id, &mut program.functions[id], &conventions, settings))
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
            if let Some(routine) = routines.get_mut(member.index()) {
                routine.slots.scratch_base = base;
                tops[index] = tops[index].max(base + routine.slots.scratch_count);
            }
        }
    }
    emit::emit(&program, &routines, settings)
}

impl Routine {
    fn new(
        id: FunctionId,
        function: &mut Function,
        conventions: &Conventions,
        settings: Settings,
    ) -> Self {
        let convention = conventions.of[id];
        let graph = Graph::new(function);
        let loops = Loops::new(function, &graph);
        let reenters = |operation| conventions.reenters(id, operation);
        let residence = Residence::new(function, &graph, &loops, convention, &reenters, settings);
        residence.order_operands(function, &graph);
        let listing = stack::schedule(function, &graph, &loops, residence);
        let liveness = Liveness::new(function, &graph, &listing, convention);

        let changing = function.parameters().len() - convention.fixed;
        let needs_frame = liveness.crossing().next().is_some();
        let is_tail_recursive = || {
            let mut returned = function.blocks.iter().filter_map(|block| block.returned());
            returned.any(|call| reenters(call.operation))
        };
        // A call by `SEL` costs a store for each argument, against 2 for `LD` and `AP`.
        let may_be_frameless = settings.frameless
            && convention.kind == Kind::SelfRecursive
            && changing < 2
            && !needs_frame
            && !is_tail_recursive();
        let opening_test = may_be_frameless
            .then(|| opening_test(function, &listing.steps))
            .flatten();

        let frameless = opening_test.is_some();
        let slots = Slots::allocate(
            function, &listing, &liveness, convention, frameless, settings,
        );
        let steps = listing.finish(function, &slots);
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

/// The blocks from the start to the first branch, if they are few enough steps to copy.
fn opening_test(function: &Function, steps: &[Vec<Step>]) -> Option<Vec<BlockId>> {
    let next = |&block: &BlockId| match function.blocks[block].exit.transfer {
        Transfer::Jump(target) if target > block => Some(target),
        _ => None,
    };
    let path: Vec<_> = std::iter::successors(Some(START), next).collect();
    let copied = || path.iter().flat_map(|&block| &steps[block]);
    let calls = |step: &Step| matches!(step.action, Action::Operate { operation, .. } if operation.is_call());
    let branches = matches!(
        function.blocks[*path.last()?].exit.transfer,
        Transfer::Branch(..)
    );
    (branches && copied().count() <= MAX_COPIED_TEST && !copied().any(calls)).then_some(path)
}
