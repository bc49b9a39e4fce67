//! The one place that reads and writes files.

mod archive;
mod changes;
mod decode;
mod examples;
mod input;
pub(crate) mod load;
mod loader;
mod log;
mod output;
mod paths;
mod results;
mod submission;

pub(crate) use archive::ArchiveFormat;
pub(crate) use changes::repeat_on_change;
pub(crate) use decode::decode;
pub(crate) use examples::example_name;
pub(crate) use input::{file_name, files_read, loader, read, read_bytes, reserve_stdin};
pub(crate) use output::{Output, create_folder, is_stream, write, write_new};
pub(crate) use paths::is_dash;
pub(crate) use results::Results;
pub(crate) use submission::{Submission, load_entries};
