//! `lman test`: the tests that are written in `.lm`, `.js` and `.gasm` files.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use lambdaman_tooling::program::Rejected;
use lambdaman_tooling::testing::{DEFAULT_MAX_CYCLES, TestResult, Tester};
use lambdaman_tooling::text::{counted, printable};
use serde_json::{Value, json};

use crate::files::{Project, SourceSet};
use crate::options::{Definitions, Optimisation};
use crate::terminal;

/// Run the tests in source files, and show the expected and actual values of those that fail
#[derive(clap::Args)]
#[command(after_help = "\
In a project, a file's tests include those of the modules that it imports.

Examples:
  lman test
  lman test bot.lm ghosts/ --json
  lman test search.lm --filter flood -O0")]
pub(crate) struct Arguments {
    /// .lm files with `(test ...)` forms, .js files that use `node:test`, .gasm files with `.test` scenarios, or folders
    /// [default: the project]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Run only the tests whose names contain this
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Fail a .lm or .js test after this many cycles
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_CYCLES)]
    max_cycles: u64,
    #[command(flatten)]
    optimisation: Optimisation,
    #[command(flatten)]
    definitions: Definitions,
    /// Print each test's result as JSON
    #[arg(long)]
    json: bool,
}

/// The results so far, as `--json` prints them.
#[derive(Default, serde::Serialize)]
struct Tally {
    passed: u64,
    failed: u64,
    tests: Vec<Value>,
    /// Why each file that was not built was not.
    errors: Vec<String>,
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    let tester = Tester {
        filter: arguments.filter.as_deref().unwrap_or_default(),
        max_cycles: arguments.max_cycles,
        options: arguments.optimisation.options()?,
        colour: !arguments.json && terminal::has_colour(&std::io::stderr()),
        warn: terminal::show_new,
    };
    let mut set = SourceSet::of(&arguments.files)?;
    let is_in_project = Project::find_root().is_some();
    if is_in_project && !arguments.files.is_empty() {
        set.add_imports();
    }
    arguments.definitions.apply(set.sources_mut())?;
    let mut tally = Tally::default();
    for member in set.files {
        let tested = member.source.and_then(|source| {
            tester.run(&source, |result| {
                tally.add(&source.title, &result);
                if arguments.json {
                    Ok(())
                } else {
                    show(&source.title, result)
                }
            })
        });
        // After a file that cannot be built, the other files are still tested.
        if let Err(error) = tested {
            match error.downcast_ref::<Rejected>() {
                Some(rejected) => terminal::show_new(&rejected.sources, &rejected.diagnostics),
                None => _ = terminal::report(&error),
            }
            tally.errors.push(format!("{error:#}").trim_end().into());
        }
    }
    if tally.tests.is_empty() && tally.errors.is_empty() {
        terminal::warn(match arguments.filter {
            Some(filter) => format!("found no test with `{filter}` in its name"),
            None if is_in_project => "found no test".into(),
            None => {
                "found no test; to run those of a file's modules, name them or their folder".into()
            }
        });
    }
    match arguments.json {
        true => terminal::print_json(&tally)?,
        false => terminal::print(tally.summary())?,
    }
    Ok(ExitCode::from(u8::from(
        tally.failed > 0 || !tally.errors.is_empty(),
    )))
}

impl Tally {
    fn add(&mut self, file: &str, result: &TestResult) {
        match result.verdict {
            Ok(_) => self.passed += 1,
            Err(_) => self.failed += 1,
        }
        self.tests.push(json!({
            "file": file,
            "name": result.name,
            "passed": result.verdict.is_ok(),
            "cycles": result.verdict.as_ref().ok(),
            "failure": result.verdict.as_ref().err(),
            "traces": result.traces,
        }));
    }

    fn summary(&self) -> String {
        let mut summary = format!("{} passed, {} failed", self.passed, self.failed);
        if !self.errors.is_empty() {
            summary += &format!(", {} not built", counted(self.errors.len() as u64, "file"));
        }
        summary + "\n"
    }
}

/// The line that says how a test went.
pub(super) fn result_line(file: &str, result: &TestResult) -> String {
    let (file, name) = (printable(file), result.name.replace(char::is_control, " "));
    match result.verdict {
        Ok(cycles) => format!("ok      {file}: {name} ({})\n", counted(cycles, "cycle")),
        Err(_) => format!("FAILED  {file}: {name}\n"),
    }
}

fn show(file: &str, result: TestResult) -> Result<()> {
    terminal::print(result_line(file, &result))?;
    if let Err(failure) = result.verdict {
        terminal::note_styled(format_args!("{failure}\n"));
        for trace in result.traces {
            terminal::note(format_args!("trace: {trace}"));
        }
    }
    Ok(())
}
