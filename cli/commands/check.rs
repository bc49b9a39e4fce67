//! `lman check`: the compiler's errors and warnings, without building anything.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use lambdaman_compiler::{self as compiler, Diagnostic, Sources, Span};
use serde::Serialize;
use serde_json::json;

use crate::files;
use crate::language::{Language, read_program};
use crate::terminal::{self, counted};

/// Look for mistakes in source files, without building them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman check bot.lm search.lm ghost.gasm
  lman check bot.lm --json")]
pub(crate) struct Arguments {
    /// The files, which may be modules without a `main`
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Print the errors and warnings as JSON, for an editor
    #[arg(long)]
    json: bool,
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    let mut sources = Sources::default();
    let mut found = Vec::new();
    for path in &arguments.files {
        found.extend(check(path, &mut sources)?);
    }
    // Several of the files may import the same faulty one.
    let mut seen = std::collections::HashSet::new();
    found.retain(|each| seen.insert((Place::of(each.span(), &sources), each.message().to_owned())));

    let errors = found.iter().filter(|each| each.is_error()).count() as u64;
    if arguments.json {
        let reports: Vec<_> = found
            .iter()
            .map(|each| Report::of(each, &sources))
            .collect();
        terminal::print_json(&json!({ "diagnostics": reports }))?;
    } else {
        terminal::show(&sources, &found);
        let warnings = counted(found.len() as u64 - errors, "warning");
        terminal::note(format_args!("{}, {warnings}", counted(errors, "error")));
    }
    Ok(ExitCode::from(u8::from(errors > 0)))
}

fn check(path: &Path, sources: &mut Sources) -> Result<Vec<Diagnostic>> {
    let file = sources.add(read_program(path, Language::GhostAssembly)?);
    let warnings = match Language::of(sources.name(file)).unwrap_or(Language::Lisp) {
        Language::Lisp | Language::JavaScript => {
            return Ok(compiler::check(sources, file, &files::loader()));
        }
        Language::Gcc => compiler::assemble_gcc(sources, file, &files::loader(), &[])
            .map(|code| code.warnings().to_vec()),
        Language::GhostAssembly | Language::Ghc => {
            compiler::assemble_ghost(sources, file, &files::loader(), &[])
                .map(|ghost| ghost.code().warnings().to_vec())
        }
    };
    Ok(warnings.unwrap_or_else(|errors| errors))
}

#[derive(Serialize)]
struct Report<'a> {
    severity: &'static str,
    message: &'a str,
    hint: Option<&'a str>,
    #[serde(flatten)]
    place: Place<'a>,
    related: Vec<Related<'a>>,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
}

#[derive(Serialize, PartialEq, Eq, Hash)]
struct Place<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

impl<'a> Report<'a> {
    fn of(diagnostic: &'a Diagnostic, sources: &'a Sources) -> Self {
        let related = diagnostic.related().map(|(span, message)| Related {
            message,
            place: Place::of(span, sources),
        });
        Self {
            severity: if diagnostic.is_error() {
                "error"
            } else {
                "warning"
            },
            message: diagnostic.message(),
            hint: diagnostic.hint(),
            place: Place::of(diagnostic.span(), sources),
            related: related.collect(),
        }
    }
}

impl<'a> Place<'a> {
    fn of(span: Span, sources: &'a Sources) -> Self {
        let (file, end) = (span.file(), span.bytes().end);
        let (line, column) = sources.line_and_column(span);
        let (end_line, end_column) = sources.line_and_column(Span::new(file, end..end));
        Self {
            file: sources.name(file),
            line,
            column,
            end_line,
            end_column,
        }
    }
}
