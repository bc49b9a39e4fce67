//! Counts of what was compiled and run on this thread.
//!
//! An engine that cannot compile falls back silently and gives the same results, so the tests need
//! these counts to know what they have tested.

use std::cell::RefCell;

#[derive(Debug, Default)]
pub(crate) struct Usage {
    pub(crate) baseline_functions: u64,
    pub(crate) cranelift_functions: u64,
    /// The emulated cycles that native code ran.
    pub(crate) cycles: u64,
}

thread_local! {
    static USAGE: RefCell<Usage> = RefCell::default();
}

impl Usage {
    /// Gives the action's result, and what it compiled and ran.
    pub(crate) fn of<T>(action: impl FnOnce() -> T) -> (T, Self) {
        USAGE.take();
        (action(), USAGE.take())
    }

    pub(crate) fn count_function(is_baseline: bool) {
        USAGE.with_borrow_mut(|usage| {
            usage.baseline_functions += u64::from(is_baseline);
            usage.cranelift_functions += u64::from(!is_baseline);
        });
    }

    pub(crate) fn count_cycles(cycles: u64) {
        USAGE.with_borrow_mut(|usage| usage.cycles += cycles);
    }
}
