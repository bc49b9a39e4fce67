//! The one place that reads and writes files.

mod archive;
mod changes;
mod decode;
mod editor;
mod examples;
mod input;
pub(crate) mod load;
mod loader;
mod output;
mod project;
mod results;
mod sources;
mod submission;

pub(crate) use archive::{ArchiveFormat, Member};
pub(crate) use changes::repeat_on_change;
pub(crate) use decode::decode;
pub(crate) use editor::EditorFiles;
pub(crate) use input::{
    file_name, files_read, is_dash, list, loader, read, read_bytes, reserve_stdin,
};
pub(crate) use loader::links_followed;
pub(crate) use output::{Output, create_folder, is_stream, remove, rewrite, write, write_new};
pub(crate) use project::{MANIFEST, Project};
pub(crate) use results::Results;
pub(crate) use sources::SourceSet;
pub(crate) use submission::load_entries;
