//! The files under `examples`, which are built into `lman`.

use std::path::Path;

use anyhow::{Result, anyhow};
use include_dir::{Dir, include_dir};
use lambdaman_compiler::SourceFile;

use super::decode::decode;

/// Marks a path as an example's.
pub(super) const PREFIX: &str = "example:";

static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples");

/// The example at exactly this path under `examples`.
pub(super) fn at(path: &str) -> Option<SourceFile> {
    let bytes = EXAMPLES.get_file(path)?.contents();
    Some(SourceFile {
        name: format!("{PREFIX}{path}"),
        text: decode(bytes),
    })
}

/// The example that a user means by `bots/wave.lm`, `wave.lm` or `wave`.
pub(super) fn named(name: &str) -> Result<SourceFile> {
    let matches = |path: &&str| {
        let path = Path::new(path);
        path.ends_with(name) || path.with_extension("").ends_with(name)
    };
    // A bot that exists in both languages goes by its bare name in Lisp.
    let best = programs_and_maps()
        .filter(matches)
        .min_by_key(|path| path.ends_with(".js"));
    at(best.unwrap_or(name)).ok_or_else(|| {
        let names = programs_and_maps().collect::<Vec<_>>().join(", ");
        anyhow!("there is no example `{name}`; these are built in: {names}")
    })
}

/// Files in deeper folders are parts of these.
fn programs_and_maps() -> impl Iterator<Item = &'static str> {
    let files = EXAMPLES.dirs().flat_map(Dir::files);
    let paths = files.filter_map(|file| file.path().to_str());
    paths.filter(|path| !path.contains("/."))
}

/// The full name, with its extension, of the example that a path such as `example:wave` means.
pub(super) fn example_name(path: &Path) -> Option<String> {
    Some(named(path.to_str()?.strip_prefix(PREFIX)?).ok()?.name)
}
