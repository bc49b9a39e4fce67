//! The optimiser: a table of named passes, and the order in which they run.
//!
//! Every pass keeps the result and the traces of a program that does not fault, and leaves each
//! function tidy. Any of them can be left out.

mod arguments;
mod cells;
mod dead_code;
mod globals;
mod inline;
mod prune;
mod simplify;
mod sink;
mod specialise;
mod tail_calls;
mod thread;

use crate::backend::Settings;
use crate::ir::{self, Effect, Function, FunctionId, Program};

pub(crate) const LOWERED: &str = "lowered";
pub(crate) const OPTIMISED: &str = "optimised";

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
    Function(fn(&mut Function, &Context) -> bool),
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
    LOOPS "loops" "Turns a function's tail calls of itself into a loop" Scope::Program(tail_calls::make_loops);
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
    LOOPS, INLINE, SPECIALISE, ARGUMENTS, INLINE, GLOBALS,
    SIMPLIFY, DEAD_CODE,
    // Last, since simplifying would merge again what it has chosen to repeat.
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
        }
    }

    fn has(&self, pass: &Pass) -> bool {
        !self.disabled.contains(&pass.name)
    }
}

/// What passes know of the program beyond the function in hand.
#[derive(Debug)]
struct Context<'a> {
    selection: &'a Selection,
    /// Both as of the start of the pass. Functions added since are assumed to have any effect.
    effects: Vec<Effect>,
    arities: Vec<usize>,
    /// Whether recursion that a pass uncovers is to become a loop at once.
    makes_loops: bool,
    /// What is left of the growth that inlining and specialising are allowed.
    inlining: Budget,
    specialising: Budget,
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
        function.tidy();
        for _ in 0..MAX_CLEAN_UPS {
            let mut again = false;
            for pass in CLEAN_UP.iter().filter(|pass| self.selection.has(pass)) {
                if let Scope::Function(run) = pass.scope {
                    again |= run(function, self);
                }
            }
            tail_calls::expose(function);
            again |= self.makes_loops && tail_calls::make_loop(id, function);
            if !again {
                break;
            }
        }
    }

    fn run(&mut self, pass: &Pass, program: &mut Program) {
        self.effects = ir::effects(program);
        self.arities = program
            .functions
            .iter()
            .map(|each| each.parameters().len())
            .collect();
        match pass.scope {
            Scope::Function(run) => program
                .functions
                .iter_mut()
                .for_each(|each| _ = run(each, self)),
            Scope::Program(run) => {
                run(program, self);
                prune::run(program);
            }
            Scope::BackEnd => {}
        }
    }
}

/// Runs the schedule, and gives the dumps. Fails only if a check finds that a pass broke the IR.
pub(crate) fn optimise(
    program: &mut Program,
    selection: &Selection,
) -> Result<Vec<(&'static str, String)>, String> {
    let mut dumps = Vec::new();
    let mut reached = |stage: &'static str, program: &Program| {
        if selection.dumped.contains(&stage) {
            dumps.push((stage, program.to_string()));
        }
        let checked = selection.checked || cfg!(debug_assertions);
        let verdict = if checked { program.check() } else { Ok(()) };
        verdict.map_err(|problem| format!("after `{stage}`, {problem}"))
    };
    prune::run(program);
    program.functions.iter_mut().for_each(tail_calls::expose);
    reached(LOWERED, program)?;
    let size: usize = program.functions.iter().map(Function::size).sum();
    let mut context = Context {
        selection,
        effects: Vec::new(),
        arities: Vec::new(),
        makes_loops: false,
        inlining: Budget(300 + size / 3),
        specialising: Budget(200 + size / 3),
    };
    for pass in SCHEDULE.iter().filter(|pass| selection.has(pass)) {
        context.run(pass, program);
        reached(pass.name, program)?;
    }
    prune::run(program);
    program.functions.iter_mut().for_each(tail_calls::expose);
    reached(OPTIMISED, program)?;
    for pass in PASSES
        .iter()
        .filter(|pass| matches!(pass.scope, Scope::BackEnd))
    {
        if selection.dumped.contains(&pass.name) {
            dumps.push((pass.name, program.to_string()));
        }
    }
    Ok(dumps)
}
