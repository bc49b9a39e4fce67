//! Where the interpreter has seen jumps go.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::gcc::Address;

/// How many targets of one instruction are told apart.
const WAYS: usize = 8;

/// Added to the arrivals at an address that has a region.
const COMPILED: u32 = 1 << 31;

/// Counts that threads update without locking. A lost update costs only a little speed.
pub(super) struct Profile {
    /// For each address, how often a jump has landed there.
    arrivals: Box<[AtomicU32]>,
    /// For each address, its first few targets and how often each was taken.
    edges: Box<[[Edge; WAYS]]>,
}

struct Edge {
    target: AtomicU32,
    count: AtomicU32,
}

impl Profile {
    #[allow(unsafe_code)]
    pub(super) fn new(instructions: usize) -> Self {
        // SAFETY: zero is a valid atomic integer. Zeroed memory costs nothing until it is used.
        unsafe {
            Self {
                arrivals: Box::new_zeroed_slice(instructions).assume_init(),
                edges: Box::new_zeroed_slice(instructions).assume_init(),
            }
        }
    }

    /// Counts a jump, and returns the arrivals at its target.
    #[inline(always)]
    pub(super) fn record(&self, from: Address, to: Address) -> u32 {
        let edges = &self.edges[from as usize];
        // Choosing between the first two without a branch spares the host a misprediction.
        let likely = &edges[usize::from(edges[0].target.load(Relaxed) != to)];
        if likely.target.load(Relaxed) == to {
            increment(&likely.count);
        } else {
            record_other(edges, to);
        }
        self.arrive(to)
    }

    /// Counts an arrival, and returns how many there have been.
    #[inline(always)]
    pub(super) fn arrive(&self, address: Address) -> u32 {
        self.arrivals.get(address as usize).map_or(0, increment)
    }

    pub(super) fn arrivals(&self, address: Address) -> u32 {
        self.arrivals
            .get(address as usize)
            .map_or(0, |count| count.load(Relaxed) % COMPILED)
    }

    /// Makes later arrivals at the address pass any threshold.
    pub(super) fn mark_compiled(&self, address: Address) {
        self.arrivals[address as usize].fetch_or(COMPILED, Relaxed);
    }

    /// The known targets of the instruction at an address, and their counts.
    pub(super) fn targets(&self, from: Address) -> impl Iterator<Item = (Address, u32)> {
        let edges = self.edges[from as usize].iter();
        let edges = edges.map(|edge| (edge.target.load(Relaxed), edge.count.load(Relaxed)));
        edges.filter(|&(_, count)| count > 0)
    }

    /// Whether the instruction may have had more targets than are known.
    pub(super) fn is_crowded(&self, from: Address) -> bool {
        self.targets(from).count() == WAYS
    }
}

#[inline(never)]
fn record_other(edges: &[Edge], to: Address) {
    let fits = |edge: &&Edge| edge.target.load(Relaxed) == to || edge.count.load(Relaxed) == 0;
    if let Some(edge) = edges.iter().find(fits) {
        edge.target.store(to, Relaxed);
        increment(&edge.count);
    }
}

#[inline(always)]
fn increment(counter: &AtomicU32) -> u32 {
    let count = counter.load(Relaxed).saturating_add(1);
    counter.store(count, Relaxed);
    count
}
