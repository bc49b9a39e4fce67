//! Calling contexts: call stacks in which each function and line appears only once, so that a
//! recursion of any depth is one context.

use std::collections::BTreeSet;

use lambdaman_emulator::gcc::Address;
use rustc_hash::FxHashMap;

use crate::symbols::{Frame, Function, Line, Symbols};

/// What a row of the table by line stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Location<'a> {
    Line(Line<'a>),
    /// One of the compiler's own routines.
    Routine(Function<'a>),
    /// An instruction whose line is unknown.
    Address(Address),
}

/// The functions and the lines that are under way, each only once.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Context<'a> {
    /// In the order of their outermost calls.
    pub(super) functions: Vec<Function<'a>>,
    pub(super) locations: BTreeSet<Location<'a>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct ContextId(u32);

/// Interns the contexts. The default id is that of the empty context.
pub(super) struct Contexts<'a> {
    pub(super) symbols: &'a Symbols<'a>,
    all: Vec<Context<'a>>,
    numbers: FxHashMap<Context<'a>, ContextId>,
    calls: FxHashMap<(ContextId, Address), ContextId>,
}

impl<'a> Contexts<'a> {
    pub(super) fn new(symbols: &'a Symbols<'a>) -> Self {
        Self {
            symbols,
            all: vec![Context::default()],
            numbers: FxHashMap::default(),
            calls: FxHashMap::default(),
        }
    }

    /// The context inside a call that the instruction at `address` makes.
    pub(super) fn call(&mut self, caller: ContextId, address: Address) -> ContextId {
        if let Some(&known) = self.calls.get(&(caller, address)) {
            return known;
        }
        let entry = self.numbers.entry(self.at(caller, address));
        let number = *entry.or_insert_with_key(|context| {
            self.all.push(context.clone());
            ContextId(self.all.len() as u32 - 1)
        });
        self.calls.insert((caller, address), number);
        number
    }

    pub(super) fn get(&self, id: ContextId) -> &Context<'a> {
        &self.all[id.0 as usize]
    }

    /// A context, with the functions and lines of one more instruction.
    fn at(&self, outer: ContextId, address: Address) -> Context<'a> {
        let mut context = self.get(outer).clone();
        for frame in self.symbols.frames(address).iter().rev() {
            context.locations.insert(self.location(frame, address));
            if !context.functions.contains(&frame.function) {
                context.functions.push(frame.function);
            }
        }
        context
    }

    pub(super) fn location(&self, frame: &Frame<'a>, address: Address) -> Location<'a> {
        match (frame.span, self.symbols) {
            (Some(span), symbols) => Location::Line(symbols.line(span)),
            (None, Symbols::Compiled(_)) => Location::Routine(frame.function),
            (None, Symbols::Listed(_)) => Location::Address(address),
        }
    }
}
