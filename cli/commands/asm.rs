//! `lman asm`: assembly with names and directives to plain machine code.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use lambdaman_compiler::{Language, Options, Translation};

use crate::files::{self, load};
use crate::terminal::{self, usage_error};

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
    /// Print the room that a ghost's routines, macros and variables take
    #[arg(long)]
    size: bool,
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    let file = load::read_program(&arguments.file, Language::GhostAssembly)?;
    let name = file.name.clone();
    let language = Language::of(&name, &file.text, Language::GhostAssembly);
    if arguments.size && language == Language::Gcc {
        return Err(usage_error("--size is for ghosts"));
    }
    let assemble =
        || load::translation(file, language, &Options::default(), &arguments.definitions);
    let (code, listing, size) = match language.is_assembly().then(assemble).transpose()? {
        Some((sources, Translation::Gcc(code))) => {
            let listing = arguments.listing.then(|| code.listing(&sources));
            (code.to_string(), listing, None)
        }
        Some((sources, Translation::Ghost(ghost))) => {
            let listing = arguments.listing.then(|| ghost.code().listing(&sources));
            let size = arguments.size.then(|| ghost.size_report());
            (ghost.code().to_string(), listing, size)
        }
        _ => bail!("{name} is not assembly; `lman build` compiles it"),
    };
    let reports: Vec<String> = listing.into_iter().chain(size).collect();
    match &arguments.output {
        Some(path) => files::write(path, code)?,
        None if reports.is_empty() => terminal::print(code)?,
        None => {}
    }
    terminal::print(reports.join("\n"))?;
    Ok(ExitCode::SUCCESS)
}
