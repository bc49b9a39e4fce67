//! Crab Cups, from day 23 of Advent of Code 2020.
//!
//! ```
//! use lambdaman_solvers::cups::Ring;
//!
//! let mut ring = Ring::new(&[3, 8, 9, 1, 2, 5, 4, 6, 7], 9)?;
//! ring.play(10);
//! assert!(ring.after_one().eq([9, 2, 6, 5, 8, 3, 7, 4]));
//! assert_eq!(ring.product(), 18);
//! # Ok::<(), lambdaman_solvers::Error>(())
//! ```

use std::collections::VecDeque;
use std::{hint, iter};

use crate::Error;

/// A move lifts three cups and leaves the current one.
const MIN_CUPS: u32 = 4;
/// A table of 400 MB.
const MAX_CUPS: u32 = 100_000_000;

/// Cups in a ring, one of them current.
#[derive(Clone, Debug)]
pub struct Ring {
    /// For each label, the next one clockwise. Entry 0 is spare.
    successors: Vec<u32>,
    current: u32,
}

impl Ring {
    /// A ring of the labels 1 to `cups`: first those given, then the others in rising order.
    ///
    /// Fails unless there are 4 to 100,000,000 cups, and the labels are different ones of those.
    pub fn new(labels: &[u32], cups: u32) -> Result<Self, Error> {
        if !(MIN_CUPS..=MAX_CUPS).contains(&cups) {
            return Err(Error::new(format!(
                "a ring has {MIN_CUPS} to {MAX_CUPS} cups, not {cups}"
            )));
        }
        let mut given = vec![false; cups as usize + 1];
        for &label in labels {
            if !(1..=cups).contains(&label) {
                return Err(Error::new(format!(
                    "no cup is labelled {label}: the labels of {cups} cups are 1 to {cups}"
                )));
            }
            if std::mem::replace(&mut given[label as usize], true) {
                return Err(Error::new(format!("two cups are labelled {label}")));
            }
        }
        let others = (1..cups + 1).filter(|&label| !given[label as usize]);
        let mut successors = vec![0; given.len()];
        let order = labels.iter().copied().chain(others);
        let last = order.fold(0, |previous, label| {
            successors[previous] = label;
            label as usize
        });
        let current = successors[0];
        successors[last] = current;
        Ok(Self {
            successors,
            current,
        })
    }

    /// Makes that many moves.
    pub fn play(&mut self, moves: u64) {
        if self.successors.len() < Prefetcher::MIN_CUPS {
            for _ in 0..moves {
                self.make_move();
            }
            return;
        }
        let mut prefetcher = Prefetcher::default();
        for number in 0..moves {
            if number % Prefetcher::MOVES_APART == 0 {
                prefetcher.start_cups.push_back(self.current);
            }
            let passed = self.make_move();
            if prefetcher
                .trigger
                .is_none_or(|trigger| passed.contains(&trigger))
            {
                prefetcher.prefetch(self);
            }
        }
    }

    /// The other labels, clockwise from cup 1.
    pub fn after_one(&self) -> impl Iterator<Item = u32> {
        let clockwise = iter::successors(Some(1), |&label| Some(self.after(label)));
        clockwise.skip(1).take_while(|&label| label != 1)
    }

    /// The product of the two labels after cup 1.
    pub fn product(&self) -> u64 {
        self.after_one().take(2).map(u64::from).product()
    }

    fn after(&self, label: u32) -> u32 {
        self.successors[label as usize]
    }

    /// Makes one move, and returns the current cup and the three that it lifted.
    fn make_move(&mut self) -> [u32; 4] {
        let current = self.current;
        let first = self.after(current);
        let second = self.after(first);
        let third = self.after(second);
        let highest = self.successors.len() as u32 - 1;
        let below = |label| if label == 1 { highest } else { label - 1 };
        let mut destination = below(current);
        while destination == first || destination == second || destination == third {
            destination = below(destination);
        }
        self.successors[current as usize] = self.after(third);
        self.successors[third as usize] = self.after(destination);
        self.successors[destination as usize] = first;
        self.current = self.after(current);
        [current, first, second, third]
    }
}

/// Software prefetching of the cups that the game is about to reach. It changes no result.
///
/// On a large ring, a move is a chain of dependent loads that all miss the cache. But cups that
/// have been current keep their order until the game comes round again. So several independent
/// walks can start from such cups at once, and their cache misses overlap.
#[derive(Default)]
struct Prefetcher {
    /// Cups that were current, in the order in which the game will meet them.
    start_cups: VecDeque<u32>,
    /// When the game reaches this cup, the next walks start.
    trigger: Option<u32>,
}

impl Prefetcher {
    /// Smaller rings stay in the cache anyway.
    const MIN_CUPS: usize = 1 << 18;
    const WALKS: usize = 32;
    const MOVES_APART: u64 = 16;
    /// The cups between two start cups: each move leaves one cup behind and inserts three on
    /// average.
    const STEPS: u64 = 4 * Self::MOVES_APART;

    fn prefetch(&mut self, ring: &Ring) {
        self.trigger = self.start_cups.get(Self::WALKS - 1).copied();
        if self.trigger.is_some() {
            let mut cups: [u32; Self::WALKS] = std::array::from_fn(|walk| self.start_cups[walk]);
            self.start_cups.drain(..Self::WALKS);
            for _ in 0..Self::STEPS {
                cups = cups.map(|cup| ring.after(cup));
            }
            hint::black_box(cups);
        }
    }
}
