//! What ties the IR to the source: names, places and chains of inlined calls.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::identifier;
use crate::source::{Sources, Span};
use crate::source_map::SourceRecursion;
use crate::source_map::shape::Shapes;

identifier! {
    /// The definition of a function or variable in the source.
    NameId
}
identifier! {
    /// The text of a failure or of a `log`.
    MessageId
}
identifier! {
    /// A place in the source, with the inlined calls that lead to it.
    Origin
}

/// A definition in the source.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub(crate) text: String,
    pub(crate) span: Span,
    /// The function that a local variable belongs to.
    pub(crate) owner: Option<NameId>,
    /// The text in which a local variable can be used.
    pub(crate) scope: Option<Span>,
    /// What has become of a function's calls of itself.
    pub(crate) recursion: Option<SourceRecursion>,
}

/// Which copy of an unrolled loop's body some code belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Round {
    /// How many rounds come between it and the loop's own test.
    pub(crate) number: usize,
    /// How many places of the code's chain, from the innermost, are within the loop.
    pub(crate) levels: usize,
}

/// A chain is a tree of joins, so that inlining costs the same however deep it goes.
#[derive(Clone, Copy, Debug)]
enum Chain {
    Source { function: NameId, span: Span },
    Inlined { call: Origin, inner: Origin },
    Repeated { round: Round, inner: Origin },
}

/// The tables that [`NameId`], [`MessageId`] and [`Origin`] index.
#[derive(Clone, Debug, Default)]
pub(crate) struct DebugTables {
    pub(crate) names: Vec<Name>,
    pub(crate) messages: Vec<String>,
    /// The tests of one file share them.
    pub(crate) shapes: Arc<Shapes>,
    /// Whether any pass has run.
    pub(crate) is_optimised: bool,
    chains: Vec<Chain>,
}

impl DebugTables {
    /// A chain longer than this loses its outer calls.
    const MAX_CHAIN: usize = 64;

    pub(crate) fn name(&mut self, text: &str, span: Span) -> NameId {
        self.names.push(Name {
            text: text.to_owned(),
            span,
            owner: None,
            scope: None,
            recursion: None,
        });
        NameId::new(self.names.len() - 1)
    }

    /// A variable that can be used after its definition, in `block` or else in all of its function.
    pub(crate) fn local(
        &mut self,
        text: &str,
        span: Span,
        owner: NameId,
        block: Option<Span>,
    ) -> NameId {
        let (id, function) = (self.name(text, span), self.names[owner].span);
        let block = block.filter(|&block| function.contains(block));
        self.names[id].owner = Some(owner);
        self.names[id].scope = Some(block.unwrap_or(function).after(span));
        id
    }

    pub(crate) fn message(&mut self, text: &str) -> MessageId {
        self.messages.push(text.to_owned());
        MessageId::new(self.messages.len() - 1)
    }

    pub(crate) fn place(&mut self, function: NameId, span: Span) -> Origin {
        self.add(Chain::Source { function, span })
    }

    /// The origin of code from `inner`, once it has been inlined at `call`.
    pub(crate) fn inlined(&mut self, call: Origin, inner: Origin) -> Origin {
        self.add(Chain::Inlined { call, inner })
    }

    /// The origin of a copy of code from `inner`, in a loop that has `callers` inlined calls around it.
    pub(crate) fn repeated(&mut self, inner: Origin, number: usize, callers: usize) -> Origin {
        let levels = self.chain(inner).count().saturating_sub(callers);
        let round = Round { number, levels };
        self.add(Chain::Repeated { round, inner })
    }

    /// Loops are unrolled after all inlining, so a round is never inside a chain.
    pub(crate) fn round(&self, origin: Origin) -> Option<Round> {
        match self.chains[origin] {
            Chain::Repeated { round, .. } => Some(round),
            Chain::Source { .. } | Chain::Inlined { .. } => None,
        }
    }

    /// How many inlined calls, from the outermost, all these origins have in common.
    pub(crate) fn shared_calls(
        &self,
        first: Origin,
        others: impl Iterator<Item = Origin>,
    ) -> usize {
        let calls = |origin| Vec::from_iter(self.chain(origin).skip(1)).into_iter().rev();
        let shared = |other| {
            let pairs = calls(first).zip(calls(other));
            pairs.take_while(|(one, other)| one == other).count()
        };
        others.map(shared).fold(calls(first).len(), usize::min)
    }

    /// Notes that the function that starts at `opening` no longer makes all its calls of itself.
    pub(crate) fn reshape(&mut self, opening: Origin, is_merged: bool) {
        if let Some((function, opening)) = self.chain(opening).last() {
            let first = SourceRecursion { opening, is_merged };
            let recursion = self.names[function].recursion.get_or_insert(first);
            recursion.is_merged |= is_merged;
        }
    }

    /// The function and place of the code itself, then of each inlined call around it.
    pub(crate) fn chain(&self, origin: Origin) -> impl Iterator<Item = (NameId, Span)> {
        let mut pending = vec![origin];
        let places = std::iter::from_fn(move || {
            loop {
                match self.chains[pending.pop()?] {
                    Chain::Source { function, span } => return Some((function, span)),
                    Chain::Inlined { call, inner } => pending.extend([call, inner]),
                    Chain::Repeated { inner, .. } => pending.push(inner),
                }
            }
        });
        places.take(Self::MAX_CHAIN)
    }

    /// The innermost place of a chain that the user wrote, or else the place of the code itself.
    pub(crate) fn own_place(&self, origin: Origin, sources: &Sources) -> Option<Span> {
        sources.innermost_own(self.chain(origin).map(|(_, span)| span))
    }

    fn add(&mut self, chain: Chain) -> Origin {
        self.chains.push(chain);
        Origin::new(self.chains.len() - 1)
    }
}
