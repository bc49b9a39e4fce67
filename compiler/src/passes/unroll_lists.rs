//! Copies a function that walks a short constant list, once for each item.
//!
//! ```text
//! (for (way in '(0 1)) (work way))        (define (for-0) (work 0) (for-1))
//!                                         (define (for-1) (work 1) (for-2))
//!                                         (define (for-2) 0)
//! ```
//!
//! Whatever depends on the item then folds, and `inline` joins the copies. The function need not be
//! a loop: it may as well build a list. The busiest calls go first, while the budget lasts.

use rustc_hash::FxHashMap;

use super::Context;
use super::known_values::{Known, KnownId, KnownValues};
use crate::ir::{
    self, BlockId, CallGraph, Function, FunctionId, Loops, Operand, Operation, Origin, Program,
    START, Variable,
};

const MAX_ITEMS: usize = 8;
/// The most pairs in a list and its items.
const MAX_PAIRS: usize = 40;
/// The most that the copies of one function may come to.
const MAX_SIZE: usize = 800;
/// A function that is thought to run less often than this keeps its calls.
const MIN_RUNS: f64 = 2.0;
/// The copies may start walks of their own. This many layers are followed.
const MAX_ROUNDS: usize = 3;

/// A function, the position of the list among its parameters, and that list.
type Walk = (FunctionId, usize, Constant);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Constant {
    Integer(i32),
    Pair(Box<[Constant; 2]>),
}

/// A call that starts a walk.
struct Site {
    runs: f64,
    caller: FunctionId,
    result: Variable,
    origin: Origin,
    walk: Walk,
}

pub(super) fn run(program: &mut Program, context: &mut Context) {
    let mut first_copies = FxHashMap::default();
    for _ in 0..MAX_ROUNDS {
        if !round(&mut first_copies, program, context) {
            break;
        }
    }
}

/// Says whether any call has changed.
fn round(
    first_copies: &mut FxHashMap<Walk, Result<FunctionId, &'static str>>,
    program: &mut Program,
    context: &mut Context,
) -> bool {
    let mut sites = sites(program, context);
    sites.sort_by(|one, other| other.runs.total_cmp(&one.runs));
    let mut redirected = vec![FxHashMap::default(); program.functions.len()];
    for site in sites {
        let (walker, position, _) = site.walk;
        let first = *first_copies
            .entry(site.walk)
            .or_insert_with_key(|walk| unroll(walk, program, context));
        context.remarks.add(site.origin, || match first {
            Ok(_) => format!(
                "unrolled `{}`: it walks a short constant list",
                program.name(walker)
            ),
            Err(reason) => format!("did not unroll `{}`: {reason}", program.name(walker)),
        });
        redirected[site.caller].extend(first.map(|first| (site.result, (first, position))));
    }
    let changed = redirected.iter().any(|calls| !calls.is_empty());
    for (index, calls) in redirected.into_iter().enumerate() {
        let (id, function) = (FunctionId::new(index), &mut program.functions[index]);
        if calls.is_empty() {
            continue;
        }
        for call in function.instructions_mut() {
            if let Some(&(first, position)) = calls.get(&call.result) {
                call.operation = Operation::Call(first);
                call.operands.remove(position);
            }
        }
        context.clean_up(id, function);
    }
    changed
}

fn sites(program: &Program, context: &Context) -> Vec<Site> {
    let walked = |id| walked_parameter(id, &program.functions[id]);
    let walked: Vec<_> = program.function_ids().map(walked).collect();
    let runs = ir::runs(program, &CallGraph::of_references(program));
    let mut known = context.known.clone();
    let mut sites = Vec::new();
    for caller in program.function_ids() {
        let function = &program.functions[caller];
        if runs[caller] < MIN_RUNS || function.callees().all(|callee| walked[callee].is_none()) {
            continue;
        }
        let variables = known.add_variables(function, program);
        for (block, frequency) in function.blocks.iter().zip(Loops::of(function).frequency) {
            sites.extend(block.instructions.iter().filter_map(|call| {
                let callee = call.callee()?;
                let position = walked[callee]?;
                let list = match call.operands[position] {
                    Operand::Variable(variable) => variables[variable],
                    other => known.global(other),
                };
                let list = Constant::new(list?, &known, &mut { MAX_PAIRS })?;
                Some(Site {
                    runs: runs[caller] * frequency,
                    caller,
                    result: call.result,
                    origin: call.origin,
                    walk: (callee, position, list),
                })
            }));
        }
    }
    sites
}

/// The position of a parameter whose `cdr` the function passes on in every call of itself.
fn walked_parameter(id: FunctionId, function: &Function) -> Option<usize> {
    if !function.calls(id) || function.size() > MAX_SIZE {
        return None;
    }
    let definitions = function.definitions();
    let mut parameters = function.parameters().iter().enumerate();
    parameters.position(|(position, &list)| {
        function.calls_of(id).all(|call| {
            let rest = call.operands[position].variable();
            rest.and_then(|rest| definitions[rest]).is_some_and(|rest| {
                rest.operation == Operation::Cdr && rest.operands[0] == list.into()
            })
        })
    })
}

/// Adds a copy for each tail of the list, and gives the one for the whole list.
fn unroll(
    &(id, position, ref list): &Walk,
    program: &mut Program,
    context: &mut Context,
) -> Result<FunctionId, &'static str> {
    let tails: Vec<_> = std::iter::successors(Some(list), |list| list.tail()).collect();
    let size = (tails.len() - 1) * program.functions[id].size();
    if tails.len() > MAX_ITEMS + 1 {
        return Err("its constant list is too long");
    } else if size > MAX_SIZE {
        return Err("a copy for each item would be too large");
    } else if !context.unrolling_lists.spend(size) {
        return Err("unrolling has grown the program as much as it may");
    }
    let origin = program.functions[id].origin();
    program.debug.reshape(origin, true);
    let mut next = None;
    for tail in tails.into_iter().rev() {
        let mut copy = program.functions[id].clone();
        for call in copy.instructions_mut() {
            if let Some(next) = next.filter(|_| call.callee() == Some(id)) {
                call.operation = Operation::Call(next);
                call.operands.remove(position);
            }
        }
        let body = copy.detach_start(copy.parameters().len() - 1);
        let mut arguments = ir::operands(copy.parameters());
        arguments.insert(position, tail.build(&mut copy, START, origin));
        copy.blocks[START].exit = ir::Exit::jump(body, arguments, origin);
        next = Some(context.add(copy, context.effects[id], program));
    }
    Ok(next.expect("a list is its own first tail"))
}

impl Constant {
    /// The value, if all of it is known and it has at most `room` pairs.
    fn new(id: KnownId, known: &KnownValues, room: &mut usize) -> Option<Self> {
        match known.get(id) {
            Known::Integer(integer) => Some(Self::Integer(integer)),
            Known::Pair([first, rest]) => {
                *room = room.checked_sub(1)?;
                let halves = [
                    Self::new(first?, known, room)?,
                    Self::new(rest?, known, room)?,
                ];
                Some(Self::Pair(Box::new(halves)))
            }
            Known::TableReader(..) => None,
        }
    }

    fn tail(&self) -> Option<&Self> {
        match self {
            Self::Integer(_) => None,
            Self::Pair(halves) => Some(&halves[1]),
        }
    }

    fn build(&self, function: &mut Function, block: BlockId, origin: Origin) -> Operand {
        match self {
            Self::Integer(integer) => Operand::Integer(*integer),
            Self::Pair(halves) => {
                let halves = halves
                    .each_ref()
                    .map(|half| half.build(function, block, origin));
                function.append(block, Operation::Cons, &halves, origin)
            }
        }
    }
}
