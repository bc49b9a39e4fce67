//! The commands. Each has a file with its `Arguments` and an `execute` function.
//!
//! `runner` is not a command: it plays the games of `tournament` and `compare`.

mod asm;
mod build;
mod check;
mod compare;
mod completions;
mod debug;
mod map;
mod new;
mod pack;
mod play;
mod profile;
mod repl;
mod run;
mod runner;
mod solve;
mod test;
mod tournament;

use std::process::ExitCode;

use clap::CommandFactory;

/// Compiler, assembler and emulator for the Lambda-Man game of the ICFP 2014 contest
#[derive(clap::Parser)]
#[command(name = "lman", version, after_help = AFTER_HELP)]
pub(crate) struct CommandLine {
    #[command(subcommand)]
    pub(crate) command: Command,
}

const AFTER_HELP: &str = "\
Examples:
  lman play                       Play a game with the built-in bot, ghosts and map
  lman play --lambdaman bot.lm    Play with a bot of your own

Wherever a file is read, `-` is standard input and `example:NAME` is a built-in example.
Exit status: 0 done (a lost game too), 1 bad input, a fault or a failed test, 2 wrong usage.";

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    New(new::Arguments),
    Build(build::Arguments),
    Asm(asm::Arguments),
    Check(check::Arguments),
    Test(test::Arguments),
    Repl(repl::Arguments),
    Run(run::Arguments),
    Play(play::Arguments),
    Profile(profile::Arguments),
    Debug(debug::Arguments),
    Tournament(tournament::Arguments),
    Compare(compare::Arguments),
    Map(map::Arguments),
    Pack(pack::Arguments),
    Solve(solve::Arguments),
    Completions(completions::Arguments),
}

impl Command {
    pub(crate) fn execute(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::New(arguments) => new::execute(arguments),
            Self::Build(arguments) => build::execute(arguments),
            Self::Asm(arguments) => asm::execute(arguments),
            Self::Check(arguments) => check::execute(arguments),
            Self::Test(arguments) => test::execute(arguments),
            Self::Repl(arguments) => repl::execute(arguments),
            Self::Run(arguments) => run::execute(arguments),
            Self::Play(arguments) => play::execute(arguments),
            Self::Profile(arguments) => profile::execute(arguments),
            Self::Debug(arguments) => debug::execute(arguments),
            Self::Tournament(arguments) => tournament::execute(arguments),
            Self::Compare(arguments) => compare::execute(arguments),
            Self::Map(arguments) => map::execute(arguments),
            Self::Pack(arguments) => pack::execute(arguments),
            Self::Solve(arguments) => solve::execute(arguments),
            Self::Completions(arguments) => completions::execute(arguments, CommandLine::command()),
        }
    }
}
