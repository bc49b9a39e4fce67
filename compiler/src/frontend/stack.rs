//! A stack on which the front ends can recurse as deeply as their limits allow.

use std::{panic, thread};

/// Room for the deepest nesting in a debug build. Only the part in use is ever mapped.
const STACK_BYTES: usize = 256 << 20;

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
    // Where no thread can be had, the caller's stack is enough for all ordinary programs.
    done.or_else(run)
        .expect("the work runs on one thread or the other")
}
