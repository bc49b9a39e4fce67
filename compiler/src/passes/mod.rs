//! The optimiser: a table of named passes, and the order in which they run.
//!
//! Every pass keeps the result and the traces of a program that does not fault, and leaves each
//! function tidy. Any of them can be left out. The exception is a program that reads the cycle
//! counter. There a pass must move no work past a reading: see [`ir::Barriers`].

mod accumulate;
mod arguments;
mod base_case;
mod cells;
mod comparisons;
mod constants;
mod counted_steps;
mod dead_code;
mod fields;
mod fuse;
mod globals;
mod hoist;
mod inline;
mod known_values;
mod masks;
mod pairs;
mod prune;
mod remarks;
mod simplify;
mod sink;
mod specialise;
mod static_cells;
mod switch;
mod tail_calls;
mod tail_duplication;
mod thread;
mod unroll_lists;
mod unroll_loops;
mod unroll_recursion;

use std::cell::{Cell, RefCell};

use self::known_values::KnownValues;
use self::remarks::Remarks;
use crate::backend::Settings;
use crate::ir::{self, CallGraph, Effect, Filter, Function, FunctionId, Origin, Program};
use crate::source::Sources;

pub(crate) const LOWERED: &str = "lowered";
pub(crate) const OPTIMISED: &str = "optimised";
pub(crate) const REMARKS: &str = "remarks";

/// Passes of earlier releases. Options may still name them.
pub(crate) const REMOVED: [&str; 1] = ["implicit-checks"];

/// An optimisation that can be switched off.
#[derive(Debug)]
pub struct Pass {
    name: &'static str,
    summary: &'static str,
    scope: Scope,
}

#[derive(Debug)]
enum Scope {
    /// Changes one function, and says whether that may have left work for the others of its kind.
    Function(fn(FunctionId, &mut Function, &Context) -> bool),
    Program(fn(&mut Program, &mut Context)),
    /// A choice of the back end's, which leaves the IR as it is.
    BackEnd,
}

macro_rules! pass_table {
    ($($constant:ident $name:literal $summary:literal $scope:expr;)*) => {
        $(const $constant: Pass = Pass { name: $name, summary: $summary, scope: $scope };)*
        const PASSES: &[Pass] = &[$($constant),*];
    };
}

pass_table! {
    CELLS "cells" "Turns mutable locals into plain variables" Scope::Function(cells::run);
    SIMPLIFY "simplify" "Folds constants, known tests and common subexpressions" Scope::Function(simplify::run);
    DEAD_CODE "dead-code" "Drops what is computed and never used" Scope::Function(dead_code::run);
    THREAD "thread" "Turns conditions into jumps" Scope::Function(thread::run);
    GLOBALS "globals" "Spreads constant globals, and drops unread ones" Scope::Program(globals::run);
    INLINE "inline" "Inlines functions that are small, busy or called from one place" Scope::Program(inline::run);
    SPECIALISE "specialise" "Copies a function for each closure that it is given" Scope::Program(specialise::run);
    ARGUMENTS "arguments" "Drops unused and constant arguments and captures" Scope::Program(arguments::run);
    FUSE "fuse" "Merges a function that builds a list with the one that walks it" Scope::Program(fuse::run);
    UNROLL_LISTS "unroll-lists" "Copies a walk of a short constant list for each item" Scope::Program(unroll_lists::run);
    LOOPS "loops" "Turns a function's tail calls of itself into a loop" Scope::Program(tail_calls::make_loops);
    UNROLL_RECURSION "unroll-recursion" "Inlines a branching recursion into itself" Scope::Program(unroll_recursion::run);
    ACCUMULATE "accumulate" "Turns a recursion that adds or multiplies its result into a loop" Scope::Program(accumulate::run);
    STATIC_CELLS "static-cells" "Makes a global of a mutable local that exists once at a time" Scope::Program(static_cells::run);
    FIELDS "fields" "Passes the halves of a pair to a function that takes it apart" Scope::Program(fields::run);
    PAIRS "pairs" "Passes the halves of a pair through joins and loops" Scope::Program(pairs::run);
    BASE_CASE "base-case" "Tests for a recursion's base case before calling" Scope::Program(base_case::run);
    MASKS "masks" "Turns a bitwise and with a constant into arithmetic" Scope::Program(masks::run);
    SWITCH "switch" "Turns a long row of tests for equality into a binary search" Scope::Program(switch::run);
    HOIST "hoist" "Computes before a loop what does not change in it" Scope::Function(hoist::run);
    UNROLL_LOOPS "unroll-loops" "Repeats the body of a short loop" Scope::Program(unroll_loops::run);
    ROTATE "rotate" "Tests a loop once beforehand, so that more can be hoisted" Scope::Program(hoist::rotate);
    CONSTANTS "constants" "Builds constant lists once" Scope::Program(constants::run);
    COMPARISONS "comparisons" "Tests ranges, differences and remainders in fewer cycles" Scope::Function(comparisons::run);
    SINK "sink" "Computes a value only where it is needed, or again if that is cheaper" Scope::Function(sink::run);
    STACK "stack" "Keeps named values on the data stack" Scope::BackEnd;
    SHARE_SLOTS "share-slots" "Gives one slot to variables that are never live together" Scope::BackEnd;
    FIX_PARAMETERS "fix-parameters" "Passes once what a recursion never changes" Scope::BackEnd;
    FRAMELESS "frameless" "Calls a recursion by SEL, with no frame" Scope::BackEnd;
    COPY_BLOCKS "copy-blocks" "Copies a short block instead of jumping to it" Scope::BackEnd;
}

/// Run on a function whenever a pass has changed it, until nothing more is gained.
const CLEAN_UP: &[Pass] = &[CELLS, SIMPLIFY, DEAD_CODE, THREAD];
const MAX_CLEAN_UPS: usize = 6;

#[rustfmt::skip]
const SCHEDULE: &[Pass] = &[
    CELLS, SIMPLIFY, DEAD_CODE, THREAD, GLOBALS,
    INLINE, SPECIALISE, GLOBALS, ARGUMENTS, INLINE,
    // Fusing recognises recursion, so it comes before that is turned into loops.
    FUSE, UNROLL_LISTS, LOOPS, INLINE, SPECIALISE, ARGUMENTS, UNROLL_RECURSION, INLINE,
    GLOBALS, STATIC_CELLS, ARGUMENTS, FIELDS, PAIRS, BASE_CASE, ACCUMULATE,
    // Unrolling needs its loop's bound hoisted, and its test still at the top.
    HOIST, UNROLL_LOOPS, MASKS, SWITCH, ROTATE, HOIST, SIMPLIFY, DEAD_CODE, CONSTANTS, COMPARISONS,
    // Late, since simplifying would merge again what it has chosen to repeat.
    SINK,
];

/// Every pass, in the order in which they first run.
pub fn passes() -> &'static [Pass] {
    PASSES
}

impl Pass {
    /// What options call it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in a line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }
}

/// Which passes run, and what is kept of their work.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    pub(crate) disabled: Vec<&'static str>,
    pub(crate) dumped: Vec<&'static str>,
    pub(crate) checked: bool,
}

impl Selection {
    pub(crate) fn back_end(&self) -> Settings {
        Settings {
            use_stack: self.has(&STACK),
            share_slots: self.has(&SHARE_SLOTS),
            fix_parameters: self.has(&FIX_PARAMETERS),
            frameless: self.has(&FRAMELESS),
            copy_blocks: self.has(&COPY_BLOCKS),
            measures: false,
        }
    }

    fn is_checked(&self) -> bool {
        self.checked || cfg!(debug_assertions)
    }

    fn has(&self, pass: &Pass) -> bool {
        !self.disabled.contains(&pass.name)
    }
}

/// What passes know of the program beyond the function in hand.
#[derive(Debug)]
struct Context<'a> {
    selection: &'a Selection,
    /// Of each function, as of the start of the pass.
    effects: Vec<Effect>,
    arities: Vec<usize>,
    calls: CallGraph,
    known: KnownValues,
    /// Whether some function has been simplified since then, and so may call or do less.
    is_stale: Cell<bool>,
    /// Whether recursion that a pass uncovers is to become a loop at once.
    makes_loops: bool,
    /// Where each recursion that has become a loop starts, for the source map.
    looped: RefCell<Vec<Origin>>,
    remarks: Remarks,
    /// What is left of the growth that each kind of pass is allowed.
    inlining: Budget,
    specialising: Budget,
    unrolling: Budget,
    unrolling_lists: Budget,
}

/// An amount of [`Function::size`] that a pass may add to the program.
#[derive(Debug)]
struct Budget(usize);

impl Budget {
    /// Takes `size`, if there is that much left.
    fn spend(&mut self, size: usize) -> bool {
        self.0.checked_sub(size).map(|left| self.0 = left).is_some()
    }
}

impl Context<'_> {
    fn clean_up(&self, id: FunctionId, function: &mut Function) {
        self.is_stale.set(true);
        function.tidy();
        for _ in 0..MAX_CLEAN_UPS {
            let mut again = false;
            for pass in CLEAN_UP.iter().filter(|pass| self.selection.has(pass)) {
                if let Scope::Function(run) = pass.scope {
                    again |= run(id, function, self);
                }
            }
            tail_calls::expose(function);
            again |= self.makes_loops && tail_calls::make_loop(id, function, self);
            if !again {
                break;
            }
        }
    }

    /// Cleans up a new function and adds it to the program. It may call itself as [`next_id`].
    fn add(&mut self, mut function: Function, effect: Effect, program: &mut Program) -> FunctionId {
        self.arities.push(function.parameters().len());
        self.effects.push(effect);
        self.clean_up(next_id(program), &mut function);
        program.add_function(function)
    }

    fn run(&mut self, pass: &Pass, program: &mut Program) -> Result<(), String> {
        match pass.scope {
            Scope::Function(run) => {
                for id in program.function_ids() {
                    run(id, &mut program.functions[id], self);
                }
            }
            Scope::Program(run) => run(program, self),
            Scope::BackEnd => {}
        }
        if self.selection.is_checked() {
            program.check_effects(&self.effects)?;
        }
        if self.is_stale.take() || pass.name == SIMPLIFY.name {
            prune::run(program);
            self.survey(program);
        }
        Ok(())
    }

    fn survey(&mut self, program: &Program) {
        let functions = program.functions.iter();
        self.arities = functions
            .map(|function| function.parameters().len())
            .collect();
        self.calls = CallGraph::of_possible_calls(program);
        self.effects = ir::effects(program, &self.calls);
        self.known = KnownValues::of_globals(program);
    }
}

/// What the next function to be added will be known as.
fn next_id(program: &Program) -> FunctionId {
    FunctionId::new(program.functions.len())
}

/// Runs the schedule, and gives the dumps. Fails only if a check finds that a pass broke the IR.
pub(crate) fn optimise(
    program: &mut Program,
    selection: &Selection,
    sources: &Sources,
    filter: &Filter,
) -> Result<Vec<(&'static str, String)>, String> {
    let mut dumps = Vec::new();
    let mut reached = |stage: &'static str, program: &Program| {
        if selection.dumped.contains(&stage) {
            dumps.push((stage, program.dump(sources, filter)));
        }
        let verdict = selection.is_checked().then(|| program.check());
        verdict
            .unwrap_or(Ok(()))
            .map_err(|problem| format!("after `{stage}`, {problem}"))
    };
    prune::run(program);
    counted_steps::run(program);
    program.functions.iter_mut().for_each(tail_calls::expose);
    reached(LOWERED, program)?;
    let size: usize = program.functions.iter().map(Function::size).sum();
    let mut context = Context {
        selection,
        effects: Vec::new(),
        arities: Vec::new(),
        calls: CallGraph::default(),
        known: KnownValues::default(),
        is_stale: Cell::new(false),
        makes_loops: false,
        looped: RefCell::default(),
        remarks: Remarks::new(selection.dumped.contains(&REMARKS)),
        inlining: Budget(2000 + size / 3),
        specialising: Budget(3000 + size / 3),
        unrolling: Budget(3000 + size / 3),
        unrolling_lists: Budget(2000 + size / 3),
    };
    context.survey(program);
    for pass in SCHEDULE.iter().filter(|pass| selection.has(pass)) {
        (context.run(pass, program)).map_err(|problem| format!("in `{}`, {problem}", pass.name))?;
        reached(pass.name, program)?;
        program.debug.is_optimised = true;
    }
    for opening in context.looped.take() {
        program.debug.reshape(opening, false);
    }
    prune::run(program);
    program.functions.iter_mut().for_each(tail_calls::expose);
    reached(OPTIMISED, program)?;
    let choices = PASSES
        .iter()
        .filter(|pass| matches!(pass.scope, Scope::BackEnd));
    for name in choices.map(Pass::name).chain(REMOVED) {
        if selection.dumped.contains(&name) {
            dumps.push((name, program.dump(sources, filter)));
        }
    }
    if selection.dumped.contains(&REMARKS) {
        dumps.push((REMARKS, context.remarks.finish(program, sources, filter)));
    }
    Ok(dumps)
}
