//! The commands. Each has a file with its `Arguments` and an `execute` function, which
//! returns an exit status only if the command can fail without an error.
//!
//! `runner` and `opposition` are not commands: they serve those that play many games.

mod asm;
mod build;
mod check;
mod compare;
mod completions;
mod debug;
mod doc;
mod fmt;
mod lsp;
mod map;
mod new;
mod opposition;
mod pack;
mod play;
mod profile;
mod repl;
mod run;
mod runner;
mod snapshot;
mod solve;
mod test;
mod tournament;
mod tune;

use std::process::ExitCode;

use clap::CommandFactory;

/// Compiler, assembler and emulator for the Lambda-Man game of the ICFP 2014 contest
#[derive(clap::Parser)]
#[command(name = "lman", version)]
#[command(after_help = "\
Examples:
  lman play                       Play a game with the built-in bot, ghosts and map
  lman play --lambdaman bot.lm    Play with a bot of your own
  lman new team                   Start a project, in which commands need no arguments

Wherever a file is read, `-` is standard input and `example:NAME` is a built-in example.
Exit status: 0 done (a lost game too), 1 bad input, a fault or a failed test, 2 wrong usage.")]
pub(crate) enum Command {
    New(new::Arguments),
    Build(build::Arguments),
    Asm(asm::Arguments),
    Check(check::Arguments),
    Fmt(fmt::Arguments),
    Doc(doc::Arguments),
    Test(test::Arguments),
    Snapshot(snapshot::Arguments),
    Repl(repl::Arguments),
    Run(run::Arguments),
    Play(play::Arguments),
    Profile(profile::Arguments),
    Debug(debug::Arguments),
    Tournament(tournament::Arguments),
    Compare(compare::Arguments),
    Tune(tune::Arguments),
    #[command(subcommand)]
    Map(map::Arguments),
    Pack(pack::Arguments),
    Solve(solve::Arguments),
    Lsp(lsp::Arguments),
    Completions(completions::Arguments),
}

impl Command {
    pub(crate) fn execute(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::New(arguments) => new::execute(arguments)?,
            Self::Build(arguments) => build::execute(arguments)?,
            Self::Asm(arguments) => asm::execute(arguments)?,
            Self::Check(arguments) => return check::execute(arguments),
            Self::Fmt(arguments) => return fmt::execute(arguments),
            Self::Doc(arguments) => doc::execute(arguments)?,
            Self::Lsp(arguments) => return lsp::execute(arguments),
            Self::Test(arguments) => return test::execute(arguments),
            Self::Snapshot(arguments) => return snapshot::execute(arguments),
            Self::Repl(arguments) => return repl::execute(arguments),
            Self::Run(arguments) => return run::execute(arguments),
            Self::Play(arguments) => play::execute(arguments)?,
            Self::Profile(arguments) => return profile::execute(arguments),
            Self::Debug(arguments) => return debug::execute(arguments),
            Self::Tournament(arguments) => tournament::execute(arguments)?,
            Self::Compare(arguments) => compare::execute(arguments)?,
            Self::Tune(arguments) => tune::execute(arguments)?,
            Self::Map(arguments) => return map::execute(arguments),
            Self::Pack(arguments) => pack::execute(arguments)?,
            Self::Solve(arguments) => solve::execute(arguments)?,
            Self::Completions(arguments) => completions::execute(arguments, Self::command())?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
