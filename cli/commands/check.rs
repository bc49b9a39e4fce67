//! `lman check`: the compiler's errors and warnings, without building anything.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use lambdaman_compiler::{self as compiler, Diagnostic, Language, Sources, Span};
use lambdaman_tooling::text::counted;
use serde::Serialize;
use serde_json::json;

use crate::files::{self, load};
use crate::terminal;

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
        let file = sources.add(load::read_program(path, Language::GhostAssembly)?);
        found.extend(compiler::check(&mut sources, file, &files::loader()));
    }
    // Several of the files may import the same faulty one.
    let mut seen = std::collections::HashSet::new();
    found.retain(|diagnostic| {
        seen.insert((
            Location::of(diagnostic.span(), &sources),
            diagnostic.message().to_owned(),
        ))
    });

    let errors = found
        .iter()
        .filter(|diagnostic| diagnostic.is_error())
        .count() as u64;
    if arguments.json {
        let reports: Vec<_> = found
            .iter()
            .map(|diagnostic| Report::of(diagnostic, &sources))
            .collect();
        terminal::print_json(&json!({ "diagnostics": reports }))?;
    } else {
        terminal::show(&sources, &found);
        let warnings = counted(found.len() as u64 - errors, "warning");
        terminal::note(format_args!("{}, {warnings}", counted(errors, "error")));
    }
    Ok(ExitCode::from(u8::from(errors > 0)))
}

#[derive(Serialize)]
struct Report<'a> {
    severity: &'static str,
    message: &'a str,
    hint: Option<&'a str>,
    #[serde(flatten)]
    location: Location<'a>,
    related: Vec<Related<'a>>,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    #[serde(flatten)]
    location: Location<'a>,
}

#[derive(Serialize, PartialEq, Eq, Hash)]
struct Location<'a> {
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
            location: Location::of(span, sources),
        });
        Self {
            severity: if diagnostic.is_error() {
                "error"
            } else {
                "warning"
            },
            message: diagnostic.message(),
            hint: diagnostic.hint(),
            location: Location::of(diagnostic.span(), sources),
            related: related.collect(),
        }
    }
}

impl<'a> Location<'a> {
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
