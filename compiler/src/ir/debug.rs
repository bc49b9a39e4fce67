//! What ties the IR to the source: names, places and chains of inlined calls.

use super::identifier;
use crate::source::Span;

identifier! {
    /// The definition of a function or variable in the source.
    NameId
}
identifier! {
    /// The text of a failure.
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
}

/// A chain is a tree of joins, so that inlining costs the same however deep it goes.
#[derive(Clone, Copy, Debug)]
enum Chain {
    Place { function: NameId, span: Span },
    Inlined { call: Origin, inner: Origin },
}

/// The tables that [`NameId`], [`MessageId`] and [`Origin`] index.
#[derive(Clone, Debug, Default)]
pub(crate) struct DebugTables {
    pub(crate) names: Vec<Name>,
    pub(crate) messages: Vec<String>,
    chains: Vec<Chain>,
}

impl DebugTables {
    /// A chain longer than this loses its outer calls.
    const MAX_CHAIN: usize = 64;

    pub(crate) fn name(&mut self, text: &str, span: Span, owner: Option<NameId>) -> NameId {
        let text = text.to_owned();
        self.names.push(Name { text, span, owner });
        NameId::new(self.names.len() - 1)
    }

    pub(crate) fn message(&mut self, text: &str) -> MessageId {
        self.messages.push(text.to_owned());
        MessageId::new(self.messages.len() - 1)
    }

    pub(crate) fn place(&mut self, function: NameId, span: Span) -> Origin {
        self.add(Chain::Place { function, span })
    }

    /// The origin of code from `inner`, once it has been inlined at `call`.
    pub(crate) fn inlined(&mut self, call: Origin, inner: Origin) -> Origin {
        self.add(Chain::Inlined { call, inner })
    }

    /// The function and place of the code itself, then of each inlined call around it.
    pub(crate) fn chain(&self, origin: Origin) -> impl Iterator<Item = (NameId, Span)> {
        let mut pending = vec![origin];
        let places = std::iter::from_fn(move || {
            loop {
                match self.chains[pending.pop()?] {
                    Chain::Place { function, span } => return Some((function, span)),
                    Chain::Inlined { call, inner } => pending.extend([call, inner]),
                }
            }
        });
        places.take(Self::MAX_CHAIN)
    }

    fn add(&mut self, chain: Chain) -> Origin {
        self.chains.push(chain);
        Origin::new(self.chains.len() - 1)
    }
}
