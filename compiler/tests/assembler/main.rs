//! The assembler's tests. To add a case, add a file to `programs/` or `errors/`.

mod cases;
mod library;
mod limits;
mod manual;
mod properties;
mod run_bound;
mod support;
