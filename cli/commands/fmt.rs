//! `lman fmt`: puts source files into the standard style.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use lambdaman_compiler::{Language, SourceFile};
use lambdaman_tooling::format::format;
use lambdaman_tooling::text::printable;

use crate::files::{self, SourceSet};
use crate::terminal;

/// Format .lm and .gasm files
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman fmt bot.lm ghost.gasm
  lman fmt --check .
  lman fmt - < bot.lm")]
pub(crate) struct Arguments {
    /// Files to rewrite, or folders; `-` goes from standard input to standard output [default: the project]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change nothing, but list the files that would change, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    let mut has_failed = false;
    // After a file that cannot be formatted, the others still are.
    for member in SourceSet::with_included_parts(&arguments.files)?.files {
        let outcome = member
            .source
            .and_then(|source| match source.language(Language::Lisp) {
                Language::JavaScript if !member.is_named => Ok(true),
                language => format_file(&source.file, language, arguments.check),
            });
        has_failed |= !outcome
            .inspect_err(|error| _ = terminal::report(error))
            .unwrap_or(false);
    }
    Ok(ExitCode::from(u8::from(has_failed)))
}

/// Says whether the file is in the standard style now.
fn format_file(file: &SourceFile, language: Language, only_checks: bool) -> Result<bool> {
    let text = format(file, language)?;
    let is_unchanged = text == file.text;
    if only_checks {
        if !is_unchanged {
            terminal::print(format_args!("{}\n", printable(&file.name)))?;
        }
        return Ok(is_unchanged);
    }
    if file.name.starts_with("<stdin>") {
        terminal::print_source(&text)?;
    } else if !is_unchanged {
        ensure!(
            Path::new(&file.name).is_file(),
            "cannot rewrite {}: it is not a plain file",
            file.name
        );
        files::rewrite(Path::new(&file.name), &text)?;
    }
    Ok(true)
}
