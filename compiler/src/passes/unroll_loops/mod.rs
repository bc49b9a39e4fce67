//! Repeats the body of a short innermost loop, in one of three ways.
//!
//! ```text
//! for i in 0..n: work(i)        while i < n - 3: work(i) .. work(i + 3); i += 4
//!                               for i in i..n: work(i)
//!
//! for d in '(0 1): work(d)      work(0); work(1)
//!
//! while b: a, b = b, a mod b    while b: a = a mod b; if not a: break; b = b mod a
//! ```
//!
//! The first saves tests, the second lets constants fold, and the third saves moving values from
//! slot to slot. The busiest loops go first, while the budget lasts.

mod counter;

use rustc_hash::FxHashMap;

use self::counter::Counter;
use super::Context;
use crate::ir::{
    self, BlockId, CallGraph, DebugTables, Exit, Function, Graph, Instruction, Loops, Operand,
    Operation, Origin, Program, Transfer,
};

/// The most that one loop may grow to.
const MAX_SIZE: usize = 800;
/// The most iterations that replace a loop, or that run for each test.
const MAX_COPIES: usize = 8;
/// A counted loop that is bigger than this spends too little on its test.
const MAX_COUNTED: usize = 24;

/// A loop with none inside it, one way in, and a test at the top.
struct Loop {
    header: BlockId,
    entry: BlockId,
    /// The side of the header's branch that stays in the loop.
    body: BlockId,
    /// In order.
    blocks: Vec<BlockId>,
    size: usize,
}

enum Plan {
    /// Runs this many iterations before the loop, after which it ends.
    Replace(usize),
    /// Runs this many iterations for each test, in a new loop before the old one.
    Count(Counter, usize),
    Double,
}

pub(super) fn run(program: &mut Program, context: &mut Context) {
    let runs = ir::runs(program, &CallGraph::of_references(program));
    let is_cold = Vec::from_iter(program.functions.iter().map(|function| function.is_cold));
    let mut plans = Vec::new();
    let mut changed = vec![false; program.functions.len()];
    for id in program.function_ids() {
        let function = &mut program.functions[id];
        if !function.has_loops() {
            continue;
        }
        changed[id] = function.add_preheaders();
        let function = &*function;
        let graph = Graph::new(function);
        let loops = Loops::new(function, &graph);
        let (definitions, homes) = (function.definitions(), function.homes());
        for &outer in loops.outer.iter().flatten() {
            let test = function.blocks[outer].exit.origin;
            context
                .remarks
                .add(test, || refusal("it has another loop inside"));
        }
        for found in innermost_loops(function, &graph, &loops) {
            let heat = runs[id] * loops.frequency[found.header];
            match found.plan(function, &definitions, &homes, &is_cold) {
                Ok(plan) => plans.push((heat, id, found, plan)),
                Err(reason) => context
                    .remarks
                    .add(found.origin(function), || refusal(reason)),
            }
        }
    }
    plans.sort_by(|one, other| other.0.total_cmp(&one.0));
    for (_, id, found, plan) in plans {
        let copies = match plan {
            Plan::Replace(copies) | Plan::Count(_, copies) => copies,
            Plan::Double => 1,
        };
        let origin = found.origin(&program.functions[id]);
        if context.unrolling.spend(copies * found.size) {
            context.remarks.add(origin, || plan.remark());
            found.unroll(&mut program.functions[id], plan, &mut program.debug);
            changed[id] = true;
        } else {
            let reason = "unrolling has grown the program as much as it may";
            context.remarks.add(origin, || refusal(reason));
        }
    }
    for id in program.function_ids().filter(|&id| changed[id]) {
        let function = &mut program.functions[id];
        function.order_blocks();
        function.restore_single_assignment();
        context.clean_up(id, function);
    }
}

impl Plan {
    fn remark(&self) -> String {
        match self {
            Self::Replace(trips) => {
                format!("unrolled a loop wholly: it always has {trips} iterations")
            }
            Self::Count(_, copies) => {
                format!("unrolled a loop: it counts, so one test serves {copies} iterations")
            }
            Self::Double => "unrolled a loop twice: that saves moving its variables".into(),
        }
    }
}

fn refusal(reason: &str) -> String {
    format!("did not unroll a loop: {reason}")
}

fn innermost_loops(function: &Function, graph: &Graph, loops: &Loops) -> Vec<Loop> {
    let mut members = vec![Vec::new(); function.blocks.len()];
    for id in function.block_ids() {
        loops.innermost[id]
            .into_iter()
            .for_each(|header| members[header].push(id));
    }
    for &outer in loops.outer.iter().flatten() {
        members[outer].clear();
    }
    let found = |blocks: Vec<BlockId>| {
        let header = *blocks.first()?;
        Some(Loop {
            header,
            entry: graph.sole_entry(header)?,
            body: loops.body(function, header)?,
            size: blocks.iter().map(|&id| function.blocks[id].size()).sum(),
            blocks,
        })
    };
    let all = members.into_iter().filter_map(found);
    all.filter(|inner| inner.size <= MAX_SIZE).collect()
}

impl Loop {
    /// Where its test is.
    fn origin(&self, function: &Function) -> Origin {
        function.blocks[self.header].exit.origin
    }

    fn plan(
        &self,
        function: &Function,
        definitions: &[Option<&Instruction>],
        homes: &[BlockId],
        is_cold: &[bool],
    ) -> Result<Plan, &'static str> {
        let counter = Counter::find(self, function, definitions, homes);
        let trips = counter
            .as_ref()
            .and_then(Counter::trips)
            .or_else(|| self.list_length(function, definitions));
        if let Some(trips) =
            trips.filter(|&trips| trips <= MAX_COPIES && trips * self.size <= MAX_SIZE)
        {
            return Ok(Plan::Replace(trips));
        }
        // A loop that may stop early, or that has few trips, would not repay the extra tests.
        let is_ending = |side: &BlockId| {
            !self.contains(*side)
                && !matches!(function.blocks[*side].exit.transfer, Transfer::Fail(_))
        };
        let blocks = || self.blocks.iter().map(|&id| &function.blocks[id]);
        let exits = blocks().flat_map(ir::Block::successors).filter(is_ending);
        let mut instructions = blocks().flat_map(|block| &block.instructions);
        let calls = instructions.any(|call| {
            call.operation.is_call() && call.callee().is_none_or(|callee| !is_cold[callee])
        });
        if calls {
            return Err("its calls cost far more than its test");
        } else if self.size > MAX_COUNTED {
            return Err("its body costs far more than its test");
        } else if trips.is_some_and(|trips| trips < 2 * MAX_COPIES) {
            return Err("it has too many iterations to copy, and too few to group");
        }
        if let Some(counter) = counter.filter(|_| exits.count() == 1) {
            return Ok(Plan::Count(counter, MAX_COPIES / 2));
        }
        let parameters = &function.blocks[self.header].parameters;
        let is_moved = |(argument, own): (&Operand, _)| {
            argument
                .variable()
                .is_some_and(|variable| &variable != own && parameters.contains(&variable))
        };
        self.jumps_back(function)
            .all(|exit| exit.operands.iter().zip(parameters).any(is_moved))
            .then_some(Plan::Double)
            .ok_or("it does not count to a bound, or may stop early")
    }

    /// The number of trips, if the loop walks a list that is made in this function.
    fn list_length(
        &self,
        function: &Function,
        definitions: &[Option<&Instruction>],
    ) -> Option<usize> {
        let made_by = |operand: Operand, operation| {
            definitions[operand.variable()?]
                .filter(|instruction| instruction.operation == operation)
        };
        let header = &function.blocks[self.header];
        let list = made_by(header.exit.operands[0], Operation::Atom)?.operands[0];
        let index = header
            .parameters
            .iter()
            .position(|&variable| list == variable.into())?;
        let advances = |exit: &Exit| {
            made_by(exit.operands[index], Operation::Cdr)
                .is_some_and(|rest| rest.operands[..] == [list])
        };
        let first = function.blocks[self.entry].exit.operands[index];
        let tails = std::iter::successors(Some(first), |&pair| {
            Some(made_by(pair, Operation::Cons)?.operands[1])
        });
        let length = tails
            .take(MAX_COPIES + 1)
            .position(|tail| matches!(tail, Operand::Integer(_)));
        length.filter(|_| self.jumps_back(function).all(advances))
    }

    fn contains(&self, block: BlockId) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }

    fn jumps_back<'a>(&self, function: &'a Function) -> impl Iterator<Item = &'a Exit> {
        let exits = self.blocks.iter().map(|&id| &function.blocks[id].exit);
        exits.filter(|exit| exit.transfer == Transfer::Jump(self.header))
    }

    /// How many inlined calls are around the whole loop.
    fn callers(&self, function: &Function, debug: &DebugTables) -> usize {
        let blocks = self.blocks.iter().map(|&id| &function.blocks[id]);
        let instructions = blocks.flat_map(|block| &block.instructions);
        let test = self.origin(function);
        debug.shared_calls(test, instructions.map(|instruction| instruction.origin))
    }

    /// The copies define the same variables as the original.
    fn unroll(&self, function: &mut Function, plan: Plan, debug: &mut DebugTables) {
        let callers = self.callers(function, debug);
        // A breakpoint has to tell the rounds apart.
        let mut round = |function: &mut Function, number, next, tested| {
            let first = self.copy(function, next, tested);
            let blocks = function.blocks[first.index()..].iter_mut();
            for origin in blocks.flat_map(ir::Block::origins_mut) {
                *origin = debug.repeated(*origin, number, callers);
            }
            first
        };
        // Each way out becomes a join, for the copies to share.
        for &id in &self.blocks {
            let Exit {
                transfer, origin, ..
            } = function.blocks[id].exit;
            let own_edge = |side| {
                if self.contains(side) {
                    side
                } else {
                    function.add_edge(side, origin)
                }
            };
            function.blocks[id].exit.transfer = transfer.map_targets(own_edge);
        }
        match plan {
            Plan::Replace(trips) => {
                let first = (1..=trips + 1).rfold(self.header, |next, number| {
                    round(function, number, next, true)
                });
                function.blocks[self.entry].exit.transfer = Transfer::Jump(first);
            }
            Plan::Count(counter, copies) => {
                let header = &function.blocks[self.header];
                let (test, _) = function.add_join(header.parameters.len(), header.exit.origin);
                let first =
                    (0..copies).rfold(test, |next, number| round(function, number, next, false));
                counter.guard(function, self, test, first, copies);
            }
            Plan::Double => {
                let second = round(function, 1, self.header, true);
                for &id in &self.blocks {
                    let transfer = &mut function.blocks[id].exit.transfer;
                    *transfer =
                        transfer.map_targets(|to| if to == self.header { second } else { to });
                }
            }
        }
    }

    /// Adds an iteration that goes on to `next`, and gives its first block.
    fn copy(&self, function: &mut Function, next: BlockId, tested: bool) -> BlockId {
        let first = BlockId::new(function.blocks.len());
        let copy = |&id: &BlockId| (id, function.add_block(function.blocks[id].clone()));
        let mut copies: FxHashMap<_, _> = self.blocks.iter().map(copy).collect();
        if !tested {
            let exit = &mut function.blocks[first].exit;
            *exit = Exit::goto(self.body, exit.origin);
        }
        copies.insert(self.header, next);
        for id in (first.index()..function.blocks.len()).map(BlockId::new) {
            let transfer = function.blocks[id].exit.transfer;
            let copy_of = |to| {
                copies
                    .get(&to)
                    .copied()
                    .unwrap_or_else(|| function.add_block(function.blocks[to].clone()))
            };
            function.blocks[id].exit.transfer = transfer.map_targets(copy_of);
        }
        first
    }
}
