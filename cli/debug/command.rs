//! What can be typed at the prompt. The comments here are the text of `help`.

use anyhow::{Result, anyhow};
use clap::Parser;
use clap::error::ErrorKind;

use crate::terminal::printable;

#[derive(Parser)]
#[command(multicall = true, infer_subcommands = true, disable_help_flag = true)]
#[command(about = None, help_template = "{subcommands}\n\n`help COMMAND` says more.")]
pub(super) enum Command {
    /// Stop at a function, a line, an address or a tick
    #[command(visible_alias = "b", after_help = BREAK_EXAMPLES)]
    Break {
        #[arg(value_name = "PLACE", allow_hyphen_values = true)]
        words: Vec<String>,
    },
    /// Remove these breakpoints, or all
    #[command(visible_alias = "d")]
    Delete { numbers: Vec<usize> },
    #[command(flatten)]
    Resume(Resume),
    /// Start afresh, and run to a breakpoint
    #[command(visible_alias = "r")]
    Run,
    /// Start afresh, and stop at the first line
    Start,
    /// Go back to the start of the previous move; `back 0` starts this one again
    Back {
        #[arg(default_value_t = 1)]
        moves: u64,
    },
    /// Select a level of the backtrace, or show the selected one
    #[command(visible_alias = "f")]
    Frame { number: Option<usize> },
    /// Select the caller
    Up {
        #[arg(default_value_t = 1)]
        levels: usize,
    },
    /// Select the function that was called
    Down {
        #[arg(default_value_t = 1)]
        levels: usize,
    },
    #[command(flatten)]
    Show(Show),
    /// Leave the debugger
    #[command(visible_alias = "q", alias = "exit")]
    Quit,
}

/// The commands that let the program go on.
#[derive(Clone, Copy, clap::Subcommand)]
pub(super) enum Resume {
    /// Run to a breakpoint, a fault or the end
    #[command(visible_alias = "c")]
    Continue(Count),
    /// Run to another line, entering calls
    #[command(visible_alias = "s")]
    Step(Count),
    /// Run to another line, passing over calls
    #[command(visible_alias = "n")]
    Next(Count),
    /// Run one instruction
    #[command(visible_alias = "si")]
    Stepi(Count),
    /// Run one instruction, or a whole call
    #[command(visible_alias = "ni")]
    Nexti(Count),
    /// Run until the selected function returns
    Finish,
    /// Run to the next move of the same player
    #[command(visible_alias = "m")]
    Move(Count),
    /// Run to a ghost's next move
    Ghost { index: usize },
    /// Run to Lambda-Man's next move
    #[command(alias = "lambda-man")]
    Lambdaman,
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Count {
    /// How many times
    #[arg(default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub(super) times: u32,
}

/// The commands that change nothing.
#[derive(clap::Subcommand)]
pub(super) enum Show {
    /// Show the calls under way
    #[command(visible_alias = "bt", alias = "where")]
    Backtrace {
        /// With all the variables of each
        #[arg(value_parser = ["full"])]
        full: Option<String>,
    },
    /// Show a variable, or a ghost's register or byte
    #[command(visible_alias = "p", after_help = PRINT_EXAMPLES)]
    Print {
        /// Do not cut a long value short
        #[arg(long)]
        full: bool,
        #[arg(value_name = "EXPRESSION", required = true, allow_hyphen_values = true)]
        words: Vec<String>,
    },
    /// Show the locals, globals, stacks, frames, registers, memory or breakpoints
    #[command(visible_alias = "i", subcommand)]
    Info(Info),
    /// Show the source here, or at a place
    #[command(visible_alias = "l")]
    List { place: Option<String> },
    /// Show the instructions here, or at a place
    Disassemble { place: Option<String> },
    /// Draw the game as this tick began
    Board,
}

#[derive(Clone, Copy, clap::Subcommand)]
#[command(infer_subcommands = true)]
pub(super) enum Info {
    /// The variables of the selected function
    #[command(alias = "args")]
    Locals,
    /// The variables of the whole program
    Globals,
    /// Lambda-Man's data stack and control stack
    Stacks,
    /// His current frame and its parents
    Frames,
    /// The registers of the stopped processor, or of a ghost
    Registers { ghost: Option<usize> },
    /// A ghost's data memory
    Memory { ghost: Option<usize> },
    /// The breakpoints
    Breakpoints,
}

const BREAK_EXAMPLES: &str = "\
Examples:
  break walk             a function, a label or a macro
  break 12               a line of this file
  break bot.lm:12        a line of any file
  break *40              an address
  break tick 5000        the first move on or after a tick
  break *3 ghost 1       in one ghost alone
  break walk if n < 0    on a condition, with = != < <= > or >=";

const PRINT_EXAMPLES: &str = "\
Examples:
  print depth
  print (car (cdr world))
  print cadr world       the same
  print grid[y][3]       an element of an array
  print a                a ghost's register
  print [10]             a byte of its memory";

/// A line's meaning.
pub(super) enum Entry {
    Command(Command),
    Help(String),
}

pub(super) fn parse(line: &str) -> Result<Entry> {
    let error = match Command::try_parse_from(line.split_whitespace()) {
        Ok(command) => return Ok(Entry::Command(command)),
        Err(error) => error,
    };
    let text = error.to_string();
    if let ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand =
        error.kind()
    {
        return Ok(Entry::Help(text));
    }
    let lines = text.trim_start_matches("error: ").lines().map(str::trim);
    let cause = lines.take_while(|line| !line.is_empty());
    let cause = cause.collect::<Vec<_>>().join(" ");
    let cause = printable(&cause.replace("subcommand", "command"));
    Err(anyhow!("{cause}; try `help`"))
}
