//! `lman asm`: assembly with names and directives to plain machine code.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use lambdaman_compiler::SourceFile;
use lambdaman_emulator::gcc;

use crate::files;
use crate::language::{Language, read_program};
use crate::load;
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

/// The plain code, and the reports that were asked for.
type Assembled = (String, Vec<String>);

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    let file = read_program(&arguments.file, Language::GhostAssembly)?;
    let (code, reports) = match Language::of(&file.name).unwrap_or(Language::GhostAssembly) {
        Language::GhostAssembly | Language::Ghc => ghost(file, &arguments)?,
        Language::Gcc => lambda_man(file, &arguments)?,
        Language::Lisp | Language::JavaScript => {
            bail!("{} is not assembly; `lman build` compiles it", file.name)
        }
    };
    match &arguments.output {
        Some(path) => files::write(path, code)?,
        None if reports.is_empty() => terminal::print(code)?,
        None => {}
    }
    terminal::print(reports.join("\n"))?;
    Ok(ExitCode::SUCCESS)
}

fn ghost(file: SourceFile, arguments: &Arguments) -> Result<Assembled> {
    let (sources, ghost) = load::assemble_ghost(file, &files::loader(), &arguments.definitions)?;
    let listing = arguments.listing.then(|| ghost.code().listing(&sources));
    let size = arguments.size.then(|| ghost.size_report());
    Ok((
        ghost.code().to_string(),
        listing.into_iter().chain(size).collect(),
    ))
}

fn lambda_man(file: SourceFile, arguments: &Arguments) -> Result<Assembled> {
    if arguments.size {
        return Err(usage_error("--size is for ghosts"));
    }
    // The plain reader takes labels that are no names here, such as `sort-by-x`.
    if arguments.definitions.is_empty()
        && !arguments.listing
        && let Ok(instructions) = gcc::read(&file.text)
    {
        return Ok((load::gcc_text(&instructions), Vec::new()));
    }
    let (sources, code) = load::assemble_gcc(file, &files::loader(), &arguments.definitions)?;
    let listing = arguments.listing.then(|| code.listing(&sources));
    Ok((code.to_string(), listing.into_iter().collect()))
}
