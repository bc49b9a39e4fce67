//! The edge profile: where the interpreter has seen each jump go, and how often.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::gcc::Address;

/// How many targets of one instruction are told apart.
const MAX_TARGETS: usize = 8;

/// Added to the entry count of an address that has a region.
const COMPILED: u32 = 1 << 31;

/// Counts that threads update without locking. A lost update costs only a little speed.
pub(super) struct Profile {
    /// For each address, how often a jump has landed there.
    entry_counts: Box<[AtomicU32]>,
    /// For each address, its row in `edges`, or 0 if it has not jumped yet. So the rows in use lie
    /// together, on few pages.
    rows: Box<[AtomicU32]>,
    last_row: AtomicU32,
    /// A jump's first few targets, and how often each was taken. Row 0 stays empty.
    edges: Box<[[Edge; MAX_TARGETS]]>,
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
                entry_counts: Box::new_zeroed_slice(instructions).assume_init(),
                rows: Box::new_zeroed_slice(instructions).assume_init(),
                last_row: AtomicU32::new(0),
                edges: Box::new_zeroed_slice(instructions + 1).assume_init(),
            }
        }
    }

    /// Counts a jump, and returns its target's entry count.
    #[inline(always)]
    pub(super) fn record(&self, from: Address, to: Address) -> u32 {
        let edges = &self.edges[match self.rows[from as usize].load(Relaxed) {
            0 => self.add_row(from),
            row => row as usize,
        }];
        // Choosing between the first two without a branch spares the host a misprediction.
        let likely = &edges[usize::from(edges[0].target.load(Relaxed) != to)];
        if likely.target.load(Relaxed) == to {
            increment(&likely.count);
        } else {
            record_other(edges, to);
        }
        self.count_entry(to)
    }

    /// Threads that race here waste a row each, so the last may be shared.
    #[cold]
    fn add_row(&self, from: Address) -> usize {
        let row = (self.last_row.fetch_add(1, Relaxed) + 1).min(self.rows.len() as u32);
        self.rows[from as usize].store(row, Relaxed);
        row as usize
    }

    /// Raises an address's entry count to at least this.
    pub(super) fn count_entries(&self, address: Address, count: u32) {
        self.entry_counts[address as usize].fetch_max(count, Relaxed);
    }

    /// Adds 1 to an address's entry count, and returns the count.
    #[inline(always)]
    pub(super) fn count_entry(&self, address: Address) -> u32 {
        self.entry_counts.get(address as usize).map_or(0, increment)
    }

    pub(super) fn entry_count(&self, address: Address) -> u32 {
        self.entry_counts
            .get(address as usize)
            .map_or(0, |count| count.load(Relaxed) % COMPILED)
    }

    /// Makes the address's entry count pass any threshold from now on.
    pub(super) fn mark_compiled(&self, address: Address) {
        self.entry_counts[address as usize].fetch_or(COMPILED, Relaxed);
    }

    /// The known targets of the instruction at an address, and their counts.
    pub(super) fn targets(&self, from: Address) -> impl Iterator<Item = (Address, u32)> {
        let edges = self.edges[self.rows[from as usize].load(Relaxed) as usize].iter();
        let edges = edges.map(|edge| (edge.target.load(Relaxed), edge.count.load(Relaxed)));
        edges.filter(|&(_, count)| count > 0)
    }

    /// Whether the instruction may have had more targets than are known.
    pub(super) fn is_megamorphic(&self, from: Address) -> bool {
        self.targets(from).count() == MAX_TARGETS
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
