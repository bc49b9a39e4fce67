//! How each function is entered and given its arguments.

use rustc_hash::FxHashMap;

use super::Settings;
use crate::ir::{CallGraph, Function, FunctionId, Operation, Program, START, Variable};

/// A function that is both called and closed over is copied up to this size, and wrapped beyond it.
const MAX_COPIED: usize = 30;

/// Who may call a function. That decides whether its callers can pad its frame or store its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Runs in the global frame itself.
    Entry,
    /// Anyone may, through a closure.
    Closure,
    /// Only code that knows it, and so can pad its frame.
    Direct,
    /// As `Direct`, and while it runs, only itself.
    SelfRecursive,
}

#[derive(Clone, Copy)]
pub(super) struct Convention {
    pub(super) kind: Kind,
    /// The leading parameters that are in the parent frame, which must not change.
    pub(super) bound: usize,
    /// The trailing parameters that recursion never changes. They are in scratch slots, and the
    /// function's calls of itself leave them out.
    pub(super) fixed: usize,
    pub(super) recursive: bool,
    /// Whether it is called by `SEL`, with every parameter in a scratch slot.
    pub(super) frameless: bool,
}

impl Convention {
    /// The bound and fixed parameters, whose slots are safe from any call.
    pub(super) fn settled(self, function: &Function) -> impl Iterator<Item = Variable> {
        let parameters = function.parameters().iter().copied();
        parameters
            .clone()
            .take(self.bound)
            .chain(parameters.rev().take(self.fixed))
    }
}

pub(super) struct Conventions {
    pub(super) of: Vec<Convention>,
    /// See [`CallGraph::of_possible_calls`].
    pub(super) calls: CallGraph,
}

impl Conventions {
    /// Changes the program so that each function is entered in one way only.
    pub(super) fn establish(program: &mut Program, settings: Settings) -> Self {
        let bound = separate_closures(program);
        let calls = CallGraph::of_possible_calls(program);
        let convention = |id| {
            let recursive = calls.is_recursive(id);
            let (kind, bound) = match bound[id] {
                _ if id == program.entry => (Kind::Entry, program.functions[id].parameters().len()),
                Some(bound) => (Kind::Closure, bound),
                None if recursive && calls.is_alone(id) => (Kind::SelfRecursive, 0),
                None => (Kind::Direct, 0),
            };
            Convention {
                kind,
                bound,
                fixed: 0,
                recursive,
                frameless: false,
            }
        };
        let mut of: Vec<_> = program.function_ids().map(convention).collect();
        if settings.fix_parameters {
            fix_parameters(program, &mut of);
        }
        Self { of, calls }
    }
}

/// Gives closures functions of their own where calls need others, and says how much each binds.
fn separate_closures(program: &mut Program) -> Vec<Option<usize>> {
    let mut called = vec![false; program.functions.len()];
    for callee in program.functions.iter().flat_map(Function::callees) {
        called[callee] = true;
    }
    let mut closures = Vec::from_iter(program.functions.iter().flat_map(Function::closures));
    closures.sort_unstable();
    closures.dedup();
    let mut bound = vec![None; program.functions.len()];
    let mut entries = FxHashMap::default();
    for (id, count) in closures {
        let function = &program.functions[id];
        let recursive = function.calls(id);
        if bound[id].is_none() && (!called[id] || (count == 0 && !recursive)) {
            bound[id] = Some(count);
            continue;
        }
        let copied = !called[id] || (!recursive && function.size() <= MAX_COPIED);
        let entry = if copied {
            function.clone()
        } else {
            wrapper(id, function)
        };
        entries.insert((id, Some(count)), program.add_function(entry));
        bound.push(Some(count));
    }
    for function in &mut program.functions {
        function.redirect(|id, count| *entries.get(&(id, count)).unwrap_or(&id));
    }
    bound
}

/// A function that only calls another.
fn wrapper(id: FunctionId, function: &Function) -> Function {
    let origin = function.origin();
    let mut wrapper = Function::empty(function.name);
    let (start, arguments) = wrapper.add_join(function.parameters().len(), origin);
    wrapper.end_with_call(start, id, &arguments, origin);
    wrapper
}

/// Moves the parameters that recursion leaves alone to the end, and drops them from its calls.
fn fix_parameters(program: &mut Program, conventions: &mut [Convention]) {
    let invariant = |id: FunctionId| match conventions[id].kind {
        Kind::SelfRecursive => program.functions[id].invariant_parameters(id),
        _ => Vec::new(),
    };
    let invariant: Vec<_> = program.function_ids().map(invariant).collect();
    for id in program.function_ids() {
        let function = &mut program.functions[id];
        conventions[id].fixed = move_last(&mut function.blocks[START].parameters, &invariant[id]);
        for instruction in function.instructions_mut() {
            if let Operation::Call(callee) = instruction.operation {
                let moved = move_last(&mut instruction.operands, &invariant[callee]);
                if callee == id {
                    instruction
                        .operands
                        .truncate(instruction.operands.len() - moved);
                }
            }
        }
    }
}

/// Moves the marked items to the end, and counts them.
fn move_last<T: Copy>(items: &mut [T], marks: &[bool]) -> usize {
    let mut marked: Vec<_> = marks.iter().copied().zip(items.iter().copied()).collect();
    marked.sort_by_key(|&(mark, _)| mark);
    for (item, &(_, sorted)) in items.iter_mut().zip(&marked) {
        *item = sorted;
    }
    marks.iter().filter(|&&mark| mark).count()
}
