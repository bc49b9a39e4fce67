//! The assembler's tests. To add a case, add a file to `programs/` or `errors/`.

mod cases;
mod limits;
mod properties;
mod support;
