//! The one place that reads and writes files.

mod archive;
mod changes;
mod decode;
mod examples;
mod input;
mod log;
mod output;

pub(crate) use archive::{Archive, ArchiveFormat};
pub(crate) use changes::repeat_on_change;
pub(crate) use examples::example_name;
pub(crate) use input::{Disk, file_name, files_read, list, read, read_bytes};
pub(crate) use log::{Log, read_log};
pub(crate) use output::{Output, write, write_new};
