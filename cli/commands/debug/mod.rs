//! `lman debug`: a run or a game under the debugger.

mod prompt;

use std::process::ExitCode;

use anyhow::Result;
use lambdaman_tooling::debug;

use self::prompt::Prompt;
use crate::files;
use crate::options::TargetOptions;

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
    target: TargetOptions,
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    files::reserve_stdin("the commands come from there");
    let target = arguments.target.load(true)?;
    let mut prompt = Prompt::open()?;
    debug::debug(&target, &mut prompt)?;
    Ok(ExitCode::from(u8::from(prompt.has_failed())))
}
