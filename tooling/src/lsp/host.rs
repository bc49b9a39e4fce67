//! What the language server needs of the file system.

use lambdaman_compiler::Loader;
use lsp_types::Url;

/// A file's name is its absolute path, with the links among its folders resolved.
pub trait Host: Loader + Send {
    /// The name that a path has, whether or not the file exists.
    fn name_of_path(&self, path: &str) -> String;

    /// The same for a `file:` URI. One from [`library_uri`](Self::library_uri) gives the library's name.
    fn name_of_uri(&self, uri: &Url) -> Option<String>;

    fn uri(&self, name: &str) -> Option<Url>;

    /// The URI of a copy of one of the library's files, which an editor can open.
    fn library_uri(&self, name: &str, text: &str) -> Option<Url>;

    fn read(&self, name: &str) -> Option<String>;

    /// The folder of the project that holds a file.
    fn project_of(&self, name: &str) -> Option<String>;

    /// The names of the source files in a folder and below it. Fails if there are too many.
    fn sources_in(&self, folder: &str) -> anyhow::Result<Vec<String>>;
}
