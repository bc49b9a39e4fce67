//! The JavaScript front end's tests. To add a case, add a file to `programs/`, `faults/` or `errors/`.

mod cases;
mod damaged;
mod generated;
mod limits;
mod support;
mod testing;
