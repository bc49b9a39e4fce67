//! `lman new`: a project to start from.

use std::path::{Path, PathBuf};

use anyhow::Result;
use lambdaman_tooling::documentation;
use lambdaman_tooling::text::printable;

use crate::files::{self, MANIFEST};
use crate::terminal;

/// Makes an editor read `library.d.ts`, and leave out the names of a browser.
const JAVASCRIPT_SETTINGS: &str = r#"{
  "compilerOptions": { "target": "es2023", "module": "preserve", "lib": ["es2023"], "types": [] }
}
"#;

/// Write a project with a working bot, ghost and map
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman new team
  lman new . --js")]
pub(crate) struct Arguments {
    /// The folder. It is made if need be, and no file in it is replaced
    name: PathBuf,
    /// Write the bot in JavaScript
    #[arg(long)]
    js: bool,
}

pub(crate) fn execute(arguments: Arguments) -> Result<()> {
    let (bot, starter, constant) = match arguments.js {
        true => ("lambdaman.js", "example:starter.js", "CLEARANCE"),
        false => ("lambdaman.lm", "example:starter.lm", "clearance"),
    };
    let mut contents = vec![(MANIFEST, manifest(bot, constant))];
    for (name, example) in [
        (bot, starter),
        ("ghost0.gasm", "example:tiny"),
        ("map.txt", "example:small"),
    ] {
        contents.push((name, files::read(Path::new(example))?.text));
    }
    if arguments.js {
        contents.push(("library.d.ts", documentation::typescript_declarations()));
        contents.push(("jsconfig.json", JAVASCRIPT_SETTINGS.into()));
    }
    files::write_new(&arguments.name, &contents)?;
    terminal::print(format_args!(
        "Wrote a bot, a ghost, a map and {MANIFEST} to {}. From there, try:
  lman play
  lman test
  lman compare
",
        printable(&arguments.name.to_string_lossy())
    ))
}

fn manifest(bot: &str, constant: &str) -> String {
    format!(
        r#"version = 1

bot = "{bot}"
ghosts = ["ghost0.gasm"]

# `lman play` uses the first map. `compare` and `tune` use all, and generate more.
maps = ["map.txt"]

# Bots, teams of ghosts or whole entries, for `compare` and `tune`.
opponents = ["example:wave", "example:patrol"]

# The constants and values that `lman tune` tries.
vary = ["{constant}=0..3"]
"#
    )
}
