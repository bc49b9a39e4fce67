//! The one place that reads and writes files.

mod decode;
mod examples;
mod input;
mod output;

pub(crate) use input::{Disk, read};
pub(crate) use output::{Output, write};
