//! The commands. Each has a file with its `Arguments` and an `execute` function.

mod asm;
mod play;
mod run;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Asm(asm::Arguments),
    Run(run::Arguments),
    Play(play::Arguments),
}

impl Command {
    pub(crate) fn execute(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Asm(arguments) => asm::execute(arguments),
            Self::Run(arguments) => run::execute(arguments),
            Self::Play(arguments) => play::execute(arguments),
        }
    }
}
