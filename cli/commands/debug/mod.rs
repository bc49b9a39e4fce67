//! `lman debug`: a run or a game under the debugger.

mod prompt;

use std::process::ExitCode;

use anyhow::Result;
use lambdaman_tooling::debug;
use lambdaman_tooling::setup::Target;
use lambdaman_tooling::testing::TestSetup;

use self::prompt::Prompt;
use crate::files;
use crate::options::TargetOptions;

/// Step through a run or a game, on either processor, with gdb's commands
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman debug fibonacci.lm 25 -O0
  lman debug --lambdaman bot.lm --ghost chaser.gasm
  lman debug search.lm --test flood -O0
  printf 'break tick 5000\\ncontinue\\nboard\\n' | lman debug --lambdaman bot.gcc

Commands come from standard input, and `help` lists them. With -O0 no variable is optimised out.")]
pub(crate) struct Arguments {
    /// Step through the test with this name, or part of one, in FILE or else in the project
    #[arg(long, value_name = "NAME")]
    #[arg(conflicts_with_all = ["map", "lambdaman", "team", "rules", "until_tick", "source_map", "RecipeOptions"])]
    test: Option<String>,
    #[command(flatten)]
    target: TargetOptions,
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    files::reserve_stdin("the commands come from there");
    let test = arguments.test.map(|name| arguments.target.find_test(&name));
    let target = match test.transpose()? {
        None => arguments.target.load(true)?,
        Some(TestSetup::Lisp(run)) => Target::Run(*run),
        Some(TestSetup::Ghost(test)) => {
            return with_prompt(|prompt| debug::debug_ghost_test(&test, prompt));
        }
    };
    with_prompt(|prompt| debug::debug(&target, prompt))
}

fn with_prompt(debug: impl FnOnce(&mut Prompt) -> Result<()>) -> Result<ExitCode> {
    let mut prompt = Prompt::open()?;
    debug(&mut prompt)?;
    Ok(ExitCode::from(u8::from(prompt.has_failed())))
}
