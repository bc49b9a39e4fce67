//! A stack on which the front ends can recurse as deeply as their limits allow.

use std::cell::Cell;
use std::fmt::{self, Display};
use std::{panic, thread};

/// Room for the deepest nesting in a debug build. Only the part in use is ever mapped.
const STACK_BYTES: usize = 256 << 20;

thread_local! {
    static IS_ON_CALLERS_STACK: Cell<bool> = const { Cell::new(false) };
}

/// A limit on recursion. It is lower where no thread can be had, as in WebAssembly.
#[derive(Clone, Copy)]
pub(crate) struct Depth {
    pub(crate) on_large_stack: usize,
    /// An optimised build then needs less than a megabyte.
    pub(crate) on_callers_stack: usize,
}

impl Depth {
    pub(crate) fn get(self) -> usize {
        if IS_ON_CALLERS_STACK.get() {
            self.on_callers_stack
        } else {
            self.on_large_stack
        }
    }
}

impl Display for Depth {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(out)
    }
}

/// Runs a front end on a stack of its own, so that it does not depend on its caller's.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let mut work = Some(work);
    let mut run = || work.take().map(|work| work());
    let done = thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        let worker = builder.spawn_scoped(scope, &mut run).ok()?;
        worker
            .join()
            .unwrap_or_else(|cause| panic::resume_unwind(cause))
    });
    let on_callers_stack = || {
        let before = IS_ON_CALLERS_STACK.replace(true);
        let done = run();
        IS_ON_CALLERS_STACK.set(before);
        done
    };
    done.or_else(on_callers_stack)
        .expect("the work runs on one thread or the other")
}
