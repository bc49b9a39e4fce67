//! Call stacks boiled down to what a profile needs, so that a recursion of any depth is one stack.

use std::collections::BTreeSet;

use lambdaman_emulator::gcc::Address;
use rustc_hash::FxHashMap;

use crate::symbols::{Frame, Function, Line, Symbols};

/// What a row of the table by line stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Site<'a> {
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
    pub(super) sites: BTreeSet<Site<'a>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct ContextId(u32);

/// Numbers the contexts. The default number is that of no call at all.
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

    /// A context, with the functions and lines of one more instruction.
    pub(super) fn at(&self, outer: ContextId, address: Address) -> Context<'a> {
        let mut context = self.all[outer.0 as usize].clone();
        for frame in self.symbols.frames(address).iter().rev() {
            context.sites.insert(self.site(frame, address));
            if !context.functions.contains(&frame.function) {
                context.functions.push(frame.function);
            }
        }
        context
    }

    pub(super) fn site(&self, frame: &Frame<'a>, address: Address) -> Site<'a> {
        match (frame.span, self.symbols) {
            (Some(span), symbols) => Site::Line(symbols.line(span)),
            (None, Symbols::Compiled(_)) => Site::Routine(frame.function),
            (None, Symbols::Listed(_)) => Site::Address(address),
        }
    }
}
