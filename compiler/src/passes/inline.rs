//! Replaces calls by the bodies of their functions.
//!
//! ```text
//! q = Call square x             q = Multiply x, x
//! ```
//!
//! Callees go first, so that their sizes are final. A function that is hardly bigger than a call is
//! always inlined, and so is one that is called from one place. Several calls that all return to
//! one place count as one, which makes the function a join point (Fluet and Weeks, "Contification
//! using dominators", 2001). Others are inlined where they are busy, while the budget lasts.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use crate::ir::{
    self, Block, BlockId, CallGraph, DebugTables, Exit, Function, FunctionId, Instruction, Loops,
    Operand, Operation, Program, Transfer,
};

/// Up to this size, and one more for each argument, a function is always inlined.
const TINY: usize = 8;
/// A call that is thought to run n times may take in n times this size, up to the limit.
const SIZE_PER_RUN: f64 = 12.0;
const MAX_BUSY: f64 = 120.0;
/// The largest function that is moved into its only caller.
const MAX_MOVED: usize = 600;
/// Inlining uncovers more calls, as closures become known. This many layers are followed.
const MAX_ROUNDS: usize = 6;

pub(super) fn run(program: &mut Program, context: &mut Context) {
    let graph = CallGraph::of_references(program);
    let mut inliner = Inliner {
        mentions: vec![0; program.functions.len()],
        runs: ir::runs(program, &graph),
        sizes: program
            .function_ids()
            .map(|id| inlinable_size(id, &program.functions[id]))
            .collect(),
        is_loop_header: vec![false; program.functions.len()],
    };
    inliner.mentions[program.entry] = 1;
    let mut escapes = vec![false; program.functions.len()];
    let is_leaf = |id: FunctionId| graph.edges[id].is_empty();
    for id in program.function_ids().filter(|&id| !is_leaf(id)) {
        for &other in graph.edges[id].iter().filter(|&&other| other != id) {
            inliner.mentions[other] += 1;
            inliner.is_loop_header[other] |=
                !graph.is_alone(other) && graph.group_of[other] != graph.group_of[id];
        }
        for (closure, _) in program.functions[id].closures() {
            escapes[closure] = true;
        }
    }
    for id in graph.bottom_up().filter(|&id| !is_leaf(id)) {
        // Moving each link of a chain into the next would take quadratic time, so a function that
        // will be moved itself leaves the moving of its callees to its new home.
        let will_move = id != program.entry
            && inliner.mentions[id] == 1
            && !escapes[id]
            && !graph.is_recursive(id);
        let waits = will_move && inliner.size_with_callees(id, &program.functions[id]) <= MAX_MOVED;
        let mut has_moved = false;
        for _ in 0..MAX_ROUNDS {
            if inliner.mentions[id] == 0 || !inliner.round(id, waits, program, context) {
                break;
            }
            has_moved = true;
        }
        if will_move && !waits && has_moved {
            // It moves on only if it is small. Otherwise every link of a chain would be copied again.
            inliner.sizes[id] = inliner.sizes[id].filter(|&size| size <= MAX_MOVED / 2);
        } else if waits {
            let size = inliner.size_with_callees(id, &program.functions[id]);
            inliner.sizes[id] = inliner.sizes[id].map(|_| size.min(MAX_MOVED));
        }
    }
}

fn inlinable_size(id: FunctionId, function: &Function) -> Option<usize> {
    (!function.calls(id) && !function.is_cold).then(|| function.size())
}

fn others_mentioned(id: FunctionId, function: &Function) -> Vec<FunctionId> {
    let mut mentioned = function.references();
    mentioned.retain(|&other| other != id);
    mentioned
}

/// A call that may be inlined.
struct Site {
    caller: FunctionId,
    arguments: usize,
    /// How often it runs for each run of the caller, unless it has only just been copied there.
    frequency: Option<f64>,
    /// Whether the caller is about to be moved into its own caller.
    waits: bool,
}

/// Why a call is or is not inlined.
#[derive(Clone, Copy, thiserror::Error, Debug)]
enum Reason {
    #[error("it is hardly larger than a call")]
    Tiny,
    #[error("this is its only call")]
    OnlyCall,
    #[error("this call runs often")]
    Busy,
    #[error("it is recursive, or has grown too large by inlining")]
    Excluded,
    #[error("its caller was to be inlined first")]
    CallerMoves,
    #[error("its size is {size}, and a call that runs this often needs less than {limit}")]
    TooLarge { size: usize, limit: usize },
    #[error("it leads into a group of functions that call each other")]
    MutualRecursion,
    #[error("inlining has grown the program as much as it may")]
    BudgetSpent,
}

impl Reason {
    fn is_for_inlining(self) -> bool {
        matches!(self, Self::Tiny | Self::OnlyCall | Self::Busy)
    }
}

struct Inliner {
    /// How often other functions that are still in use mention each.
    mentions: Vec<usize>,
    runs: Vec<f64>,
    /// `None` for a function that calls itself, or is cold.
    sizes: Vec<Option<usize>>,
    /// Whether it is a way into a group of functions that call each other. Copies of it in the
    /// others would make those recursive too, and so keep them from being inlined into it.
    is_loop_header: Vec<bool>,
}

impl Inliner {
    /// Takes back mentions, and those made by any function that so falls out of use.
    fn discount(&mut self, mut pending: Vec<FunctionId>, program: &Program) {
        while let Some(mentioned) = pending.pop() {
            self.mentions[mentioned] -= 1;
            if self.mentions[mentioned] == 0 {
                pending.extend(others_mentioned(mentioned, &program.functions[mentioned]));
            }
        }
    }

    fn movable_size(&self, id: FunctionId) -> Option<usize> {
        self.sizes[id].filter(|&size| self.mentions[id] == 1 && size <= MAX_MOVED)
    }

    fn size_with_callees(&self, id: FunctionId, function: &Function) -> usize {
        let moved = function
            .callees()
            .filter(|&callee| callee != id)
            .filter_map(|callee| self.movable_size(callee));
        function.size() + moved.sum::<usize>()
    }

    /// Takes the callee's size from the budget, if it is inlined for being busy.
    fn decide(
        &self,
        callee: FunctionId,
        site: &Site,
        has_moved: bool,
        context: &mut Context,
    ) -> Reason {
        let Some(size) = self.sizes[callee].filter(|_| callee != site.caller) else {
            return Reason::Excluded;
        };
        let runs = site.frequency.unwrap_or(0.0) * self.runs[site.caller];
        let limit = (runs * SIZE_PER_RUN).min(MAX_BUSY);
        let is_movable = self.movable_size(callee).is_some() && !has_moved;
        if site.frequency.is_some() && size <= TINY + site.arguments {
            Reason::Tiny
        } else if is_movable && site.waits {
            Reason::CallerMoves
        } else if is_movable {
            Reason::OnlyCall
        } else if size as f64 >= limit {
            Reason::TooLarge {
                size,
                limit: limit.ceil() as usize,
            }
        } else if self.is_loop_header[callee] {
            Reason::MutualRecursion
        } else if context.inlining.spend(size) {
            Reason::Busy
        } else {
            Reason::BudgetSpent
        }
    }

    /// Inlines the calls that pay, and says whether there were any.
    fn round(
        &mut self,
        id: FunctionId,
        waits: bool,
        program: &mut Program,
        context: &mut Context,
    ) -> bool {
        let original = &program.functions[id];
        if original
            .callees()
            .all(|callee| self.sizes[callee].is_none())
        {
            return false;
        }
        let mentioned = others_mentioned(id, original);
        let mut function = program.functions[id].take();
        let mut changed = self.join_calls(&mut function, program, context);
        let frequency = Loops::of(&function).frequency;
        let mut moved = FxHashSet::default();
        // A block of the original has a frequency. One that has been copied in has none, and only
        // the calls that waited for a new home are looked at.
        let blocks = function.block_ids().rev();
        let mut pending = Vec::from_iter(blocks.map(|block| (block, Some(frequency[block]))));
        while let Some((mut block, frequency)) = pending.pop() {
            let instructions = &mut function.blocks[block].instructions;
            let Some(first_call) = instructions
                .iter()
                .position(|instruction| instruction.callee().is_some())
            else {
                continue;
            };
            for instruction in instructions.split_off(first_call) {
                let site = Site {
                    caller: id,
                    arguments: instruction.operands.len(),
                    frequency,
                    waits,
                };
                let mut pays = |&callee: &FunctionId| {
                    let reason = self.decide(callee, &site, moved.contains(&callee), context);
                    let (origin, remarks) = (instruction.origin, &mut context.remarks);
                    match reason.is_for_inlining() {
                        true => remarks.add(origin, || {
                            format!("inlined `{}`: {reason}", program.name(callee))
                        }),
                        false => remarks.not_inlined(origin, callee, program, reason),
                    }
                    reason.is_for_inlining()
                };
                let Some(callee) = instruction.callee().filter(|callee| pays(callee)) else {
                    function.blocks[block].instructions.push(instruction);
                    continue;
                };
                let first = function.blocks.len();
                let (body, debug) = (&program.functions[callee], &mut program.debug);
                block = inline(&mut function, block, instruction, body, debug);
                if self.movable_size(callee).is_some() {
                    moved.insert(callee);
                    pending.extend((first..block.index()).map(|index| (BlockId::new(index), None)));
                }
                changed = true;
            }
        }
        program.functions[id] = function;
        if changed {
            let function = &mut program.functions[id];
            context.clean_up(id, function);
            self.sizes[id] = inlinable_size(id, function);
            for other in others_mentioned(id, function) {
                self.mentions[other] += 1;
            }
            self.discount(mentioned, program);
        }
        changed
    }

    /// Merges all the calls of a function into one, if they are here and return to one place.
    fn join_calls(&self, function: &mut Function, program: &Program, context: &Context) -> bool {
        let mut sites: FxHashMap<_, Vec<BlockId>> = FxHashMap::default();
        for id in function.block_ids() {
            let block = &function.blocks[id];
            if let Some(call) = block.instructions.last()
                && let Some(callee) = call.callee()
                && self.sizes[callee].is_some_and(|size| {
                    (TINY + call.operands.len() + 1..=MAX_MOVED).contains(&size)
                })
                && block.exit.passes(call.result)
                && matches!(block.exit.transfer, Transfer::Return | Transfer::Jump(_))
            {
                sites
                    .entry((callee, block.successors().next()))
                    .or_default()
                    .push(id);
            }
        }
        sites.retain(|&(callee, _), blocks| {
            blocks.len() > 1 && blocks.len() == self.mentions[callee]
        });
        // Joining would hide from `specialise` which closure each call passes.
        if !context.makes_loops && !sites.is_empty() {
            let definitions = function.definitions();
            let is_closure = |operand: &Operand| match *operand {
                Operand::Variable(variable) => definitions[variable]
                    .is_some_and(|made| matches!(made.operation, Operation::Closure(_))),
                other => matches!(other, Operand::Function(_)),
            };
            let passes_closure = |&id: &BlockId| {
                let call = function.blocks[id].instructions.last();
                call.is_some_and(|call| call.operands.iter().any(is_closure))
            };
            sites.retain(|&(callee, _), blocks| {
                !(blocks.iter().any(passes_closure)
                    && program.functions[callee].has(Operation::Apply))
            });
        }
        let mut groups: Vec<_> = sites.into_values().collect();
        groups.sort_unstable();
        groups
            .iter()
            .for_each(|blocks| share_call(function, blocks));
        if !groups.is_empty() {
            function.tidy();
        }
        !groups.is_empty()
    }
}

/// Makes the blocks, which all end in the same call and exit, jump to one copy of those.
fn share_call(function: &mut Function, blocks: &[BlockId]) {
    let shared = function.add_block(Block::new(function.blocks[blocks[0]].exit.clone()));
    for &id in blocks {
        let Some(call) = function.blocks[id].instructions.pop() else {
            continue;
        };
        if id == blocks[0] {
            let parameters = function.new_variables(call.operands.len());
            let operands = ir::operands(&parameters);
            function.blocks[shared]
                .instructions
                .push(Instruction { operands, ..call });
            function.blocks[shared].parameters = parameters;
        }
        function.blocks[id].exit = Exit::jump(shared, call.operands, call.origin);
    }
}

/// Ends `block` with the body of `callee` in place of `call`. Gives the block where the result
/// arrives, which takes over the exit and is the function's last.
fn inline(
    function: &mut Function,
    block: BlockId,
    call: Instruction,
    callee: &Function,
    debug: &mut DebugTables,
) -> BlockId {
    let own_names = function.variable_names.len();
    let start = function.graft(callee);
    for named in &mut function.variable_names[own_names..] {
        let inlined = |inner| debug.inlined(call.origin, inner);
        named.call = Some(named.call.map_or(call.origin, inlined));
    }
    let after = BlockId::new(function.blocks.len());
    for copied in &mut function.blocks[start.index()..] {
        for origin in copied.origins_mut() {
            *origin = debug.inlined(call.origin, *origin);
        }
        if copied.exit.transfer == Transfer::Return {
            copied.exit.transfer = Transfer::Jump(after);
        }
    }
    let exit = std::mem::replace(
        &mut function.blocks[block].exit,
        Exit::jump(start, call.operands, call.origin),
    );
    function.add_block(Block {
        parameters: vec![call.result],
        ..Block::new(exit)
    })
}

/// Inlines every call of `id`, whose body is `callee`, but not the calls in the copies.
pub(super) fn inline_all(
    function: &mut Function,
    id: FunctionId,
    callee: &Function,
    debug: &mut DebugTables,
) {
    for mut block in function.block_ids() {
        for instruction in std::mem::take(&mut function.blocks[block].instructions) {
            if instruction.callee() == Some(id) {
                block = inline(function, block, instruction, callee, debug);
            } else {
                function.blocks[block].instructions.push(instruction);
            }
        }
    }
}
