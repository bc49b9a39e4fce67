//! What the Lisp, JavaScript and assembler front ends share.

mod problems;
mod stack;
mod storage;
mod wording;

pub(crate) use self::problems::{Checked, Problems, Reported};
pub(crate) use self::stack::Depth;
pub use self::stack::on_large_stack;
pub(crate) use self::storage::Storage;
pub use self::wording::closest;
pub(crate) use self::wording::{counted, did_you_mean, no_such_function};
