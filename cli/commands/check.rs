//! `lman check`: the compiler's errors and warnings, without building anything.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use lambdaman_compiler::{self as compiler, Diagnostic, Sources, Span};
use lambdaman_tooling::text::counted;
use serde_json::{Value, json};

use crate::files::SourceSet;
use crate::options::Definitions;
use crate::terminal;

/// Look for mistakes in source files, without building them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman check bot.lm search.lm ghost.gasm
  lman check bot.lm --json")]
pub(crate) struct Arguments {
    /// Files, which may be modules without a `main`, or folders [default: the project]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    definitions: Definitions,
    /// Print the errors and warnings as JSON, for an editor
    #[arg(long)]
    json: bool,
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    let mut sources = Sources::default();
    let mut found = Vec::new();
    let mut set = SourceSet::of(&arguments.files)?;
    arguments.definitions.apply(set.sources_mut())?;
    if set.files.is_empty() {
        terminal::warn("there is no .lm, .js or .gasm file to check");
    }
    for member in set.files {
        let source = member.source?;
        let file = sources.add(source.file);
        found.extend(compiler::check(&mut sources, file, &source.loader));
    }
    // Several of the files may import the same faulty one.
    let mut seen = std::collections::HashSet::new();
    found.retain(|diagnostic| {
        seen.insert(located(diagnostic.message(), diagnostic.span(), &sources))
    });

    let errors = found.iter().filter(|diagnostic| diagnostic.is_error());
    let errors = errors.count() as u64;
    if arguments.json {
        let report = |diagnostic| to_json(diagnostic, &sources);
        let reports: Vec<_> = found.iter().map(report).collect();
        terminal::print_json(&json!({ "diagnostics": reports }))?;
    } else {
        terminal::show(&sources, &found);
        let warnings = counted(found.len() as u64 - errors, "warning");
        terminal::note(format_args!("{}, {warnings}", counted(errors, "error")));
    }
    Ok(ExitCode::from(u8::from(errors > 0)))
}

fn to_json(diagnostic: &Diagnostic, sources: &Sources) -> Value {
    let mut report = located(diagnostic.message(), diagnostic.span(), sources);
    report["severity"] = match diagnostic.is_error() {
        true => "error".into(),
        false => "warning".into(),
    };
    report["hint"] = diagnostic.hint().into();
    report["related"] = (diagnostic.related())
        .map(|(span, message)| located(message, span, sources))
        .collect();
    report
}

/// A message with its place.
fn located(message: &str, span: Span, sources: &Sources) -> Value {
    let (file, end) = (span.file(), span.bytes().end);
    let (line, column) = sources.line_and_column(span);
    let (end_line, end_column) = sources.line_and_column(Span::new(file, end..end));
    json!({
        "message": message,
        "file": sources.name(file),
        "line": line,
        "column": column,
        "end_line": end_line,
        "end_column": end_column,
    })
}
