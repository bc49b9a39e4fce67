//! `lman debug`: a run or a game under the debugger.

use std::process::ExitCode;

use anyhow::Result;

use crate::debug::debug;
use crate::files;
use crate::subject::{Subject, SubjectOptions};

/// Step through a run or a game, on either processor, with gdb's commands
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman debug fibonacci.lm 25 -O0
  lman debug --lambdaman bot.lm --ghost chaser.gasm
  printf 'break tick 5000\\ncontinue\\nboard\\n' | lman debug --lambdaman bot.gcc

Commands come from standard input, and `help` lists them. With -O0 no variable is optimised out.")]
pub(crate) struct Arguments {
    #[command(flatten)]
    subject: SubjectOptions,
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    files::withhold_stdin("the commands come from there");
    let mut subject = arguments.subject.load()?;
    if let Subject::Game(setup) = &mut subject {
        setup.settings.traces = true;
    }
    debug(&subject)
}
