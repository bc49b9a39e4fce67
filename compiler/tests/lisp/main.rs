//! The Lisp front end's tests. To add a case, add a file to `programs/` or `errors/`.

mod cases;
mod damaged;
mod generated;
mod limits;
mod manual;
mod support;
