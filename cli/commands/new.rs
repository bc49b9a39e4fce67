//! `lman new`: a folder to start from.

use std::path::{Path, PathBuf};

use anyhow::Result;
use lambdaman_tooling::text::printable;

use crate::files;
use crate::terminal;

/// Each file, and the example that it is a copy of. The names make the folder a tournament entry.
const FILES: [(&str, &str); 3] = [
    ("lambdaman.lm", "example:starter"),
    ("ghost0.gasm", "example:tiny"),
    ("map.txt", "example:small"),
];

/// Write a working bot, ghost and map to start from
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman new team
  lman new .")]
pub(crate) struct Arguments {
    /// The folder. It is made if need be, and no file in it is replaced
    name: PathBuf,
}

pub(crate) fn execute(arguments: Arguments) -> Result<()> {
    let mut contents = Vec::new();
    for (name, example) in FILES {
        contents.push((name, files::read(Path::new(example))?.text));
    }
    files::write_new(&arguments.name, &contents)?;
    terminal::print(format_args!(
        "Wrote a bot, a ghost and a map to {}. From there, try:
  lman play --lambdaman lambdaman.lm --ghost ghost0.gasm --map map.txt
  lman test lambdaman.lm ghost0.gasm
",
        printable(&arguments.name.to_string_lossy())
    ))
}
