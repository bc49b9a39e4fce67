//! The one place that reads and writes files.

mod archive;
mod changes;
mod decode;
mod examples;
mod input;
mod loader;
mod log;
mod output;
mod paths;

pub(crate) use archive::{Archive, ArchiveFormat};
pub(crate) use changes::repeat_on_change;
pub(crate) use examples::example_name;
pub(crate) use input::{
    file_name, files_read, list, loader, read, read_bytes, require_plain, withhold_stdin,
};
pub(crate) use loader::FileLoader;
pub(crate) use log::{Log, read_log};
pub(crate) use output::{Output, is_stream, write, write_new};
pub(crate) use paths::is_dash;
