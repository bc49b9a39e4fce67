//! `lman asm`: assembly with names and directives to plain machine code.

use std::path::PathBuf;

use anyhow::{Result, bail};
use lambdaman_compiler::{Language, Options, Translation};
use lambdaman_tooling::program::translate;

use crate::files::{self, load};
use crate::terminal::{self, refuse_if, show};

/// Assemble a ghost, or GCC code with labels and directives, to plain text
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman asm ghost.gasm -o ghost0.ghc
  lman asm ghost.gasm -D PATIENCE=30 --listing --size
  lman asm labelled.gcc -o lambdaman.gcc")]
pub(crate) struct Arguments {
    /// The program: .gasm or .ghc for a ghost, .gcc for Lambda-Man
    file: PathBuf,
    /// Write the code to this file [default: standard output, unless a report goes there]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Define a constant, in place of the program's own; without a value it is 1
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE")]
    definitions: Vec<String>,
    /// Print each address with its instruction and its source line
    #[arg(long)]
    listing: bool,
    /// Print the room that a ghost's routines, macros and variables take, and a bound on a run
    #[arg(long)]
    size: bool,
}

pub(crate) fn execute(arguments: Arguments) -> Result<()> {
    let source = load::source(&arguments.file, Language::GhostAssembly)?;
    let (name, definitions) = (&source.title, &arguments.definitions);
    let language = source.language(Language::GhostAssembly);
    let is_gcc = language == Language::Gcc;
    refuse_if(arguments.size && is_gcc, "--size is for ghosts")?;
    let assembled = (language.is_assembly())
        .then(|| translate(&source, language, &Options::default(), definitions, show));
    let mut reports = Vec::new();
    let code = match assembled.transpose()? {
        Some((sources, Translation::Gcc(code))) => {
            reports.extend(arguments.listing.then(|| code.listing(&sources)));
            code.to_string()
        }
        Some((sources, Translation::Ghost(ghost))) => {
            reports.extend(arguments.listing.then(|| ghost.code().listing(&sources)));
            reports.extend(arguments.size.then(|| ghost.size_report()));
            reports.extend(arguments.size.then(|| ghost.run_report(&sources)));
            ghost.code().to_string()
        }
        _ => bail!("{name} is not assembly; `lman build` compiles it"),
    };
    match &arguments.output {
        Some(path) => files::write(path, code)?,
        None if reports.is_empty() => terminal::print(code)?,
        None => {}
    }
    terminal::print(reports.join("\n"))
}
